"""Shows a field on the terrain in the viewport. Materials and renders do not use it."""

import json

import bpy
import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.srgb import to_linear
from ...generators.views.legends import OVERLAYS, Legend, colourise
from ..data.fields import vertex_field
from ..data.meshes import remove_colours, set_point_colours
from .caves import shown_caves

OVERLAY = "orogen_overlay"
NO_OVERLAY = "none"
_LEGEND, LABELS = "orogen_legend", "orogen_labels"


def remember_labels(mesh: bpy.types.Mesh, labels: dict[str, Legend]) -> None:
    """Store on the mesh the world's own legend labels, by field, for later overlays."""
    mesh.pop(LABELS, None)
    if labels:
        mesh[LABELS] = json.dumps(labels)


def show_overlay(terrain: bpy.types.Object, field: str) -> None:
    """Colour the terrain and its caves by a field, or remove the overlay for `NO_OVERLAY`."""
    mesh, caves = terrain.data, shown_caves(terrain)
    meshes = [mesh, caves.data] if caves else [mesh]
    mesh.pop(_LEGEND, None)
    for each in meshes:
        remove_colours(each, OVERLAY)
    if field == NO_OVERLAY:
        return
    if (rows := vertex_field(mesh, field)) is None or not len(rows):
        raise OrogenError(
            f"This terrain has no {OVERLAYS[field].title}. Generate it again, with its stage on."
        )
    if caves and (within := vertex_field(caves.data, field)) is not None:
        rows = np.vstack([rows, within])
    colours, legend = colourise(
        OVERLAYS[field], rows, json.loads(mesh.get(LABELS, "{}")).get(field, [])
    )
    for each, own in zip(meshes, np.split(colours, [len(mesh.vertices)]), strict=False):
        if len(own):
            set_point_colours(each, OVERLAY, to_linear(own))
            each.color_attributes.active_color_name = OVERLAY
    mesh[_LEGEND] = json.dumps([OVERLAYS[field].title, legend])


def legend_of(mesh: bpy.types.Mesh) -> tuple[str, Legend] | None:
    """Return the title and the entries for the overlay, while the viewport shows it."""
    shown = mesh.color_attributes.active_color_name == OVERLAY and _LEGEND in mesh
    return tuple(json.loads(mesh[_LEGEND])) if shown else None
