"""Keeps the plants that a render adds near the camera out of patches that were cleared by hand."""

import bpy

from ...data.fields import point_values
from ...data.meshes import read_points
from ..points.matching import is_cleared
from ..points.record import read_record


def clear_abundance(land: bpy.types.Mesh, name: str, points: bpy.types.Mesh, seed: int) -> None:
    """Set the land's attribute `name` to 0 within the clearings that `points` has recorded."""
    if (record := read_record(points)) is None:
        return
    discs = (table := record[0])[(table["clearing_m"] > 0) & (table["seed"] == seed)]
    if len(discs) and (values := point_values(land, name)) is not None:
        grows = values[:, 0] != 0
        grows[grows] = ~is_cleared(read_points(land)[grows, :2], discs["home"], discs["clearing_m"])
        land.attributes[name].data.foreach_set("value", values[:, 0] * grows)
