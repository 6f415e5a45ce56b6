"""Masks that are painted on the terrain, as attributes of its mesh."""

import zlib

import bpy
import numpy as np
from scipy import ndimage

from ...generators.algorithms.mesh.top_view import top_view
from ...generators.core.errors import OrogenError
from ...generators.core.packing import pack, unpack
from ..builders.hand_work.channels import is_generated
from ..data.meshes import (
    read_points,
    read_triangles,
    read_values,
    set_point_colours,
)
from ..data.sculpting import grid_of
from ..data.texture import UV_MAP

_PARTS = {"FLOAT": ("value", 1), "FLOAT_COLOR": ("color", 4), "BYTE_COLOR": ("color", 4)}


def check_name(name: str) -> None:
    """Refuse the name of an attribute that generating overwrites."""
    if is_generated(name) or name in (UV_MAP, "position") or name.startswith("."):
        raise OrogenError(f"Generating rewrites the attribute {name!r}. Paint a mask of your own.")


def _values(attribute: bpy.types.Attribute) -> np.ndarray:
    if attribute.data_type not in _PARTS or attribute.domain not in ("POINT", "CORNER"):
        raise OrogenError(
            f"The attribute {attribute.name!r} must hold colours or floats, on vertices or corners."
        )
    return read_values(attribute, *_PARTS[attribute.data_type])[:, :3].mean(axis=1)


def fingerprint(mesh: bpy.types.Mesh, name: str) -> str:
    """Return a checksum of an attribute's values, or "" if there is no such attribute."""
    attribute = mesh.attributes.get(name)
    return f"{name} {zlib.crc32(_values(attribute).tobytes())}" if attribute else ""


def read_paint(mesh: bpy.types.Mesh, name: str) -> str:
    """Rasterise a painted attribute onto the terrain's grid, and return it packed as text."""
    attribute, points, (corners, vertex_at) = (
        mesh.attributes[name],
        read_points(mesh),
        read_triangles(mesh),
    )
    if attribute.domain == "CORNER":
        points, triangles = points[vertex_at], corners
    else:
        triangles = vertex_at[corners]
    return pack(np.nan_to_num(top_view(points, triangles, grid_of(mesh), _values(attribute))))


def write_paint(mesh: bpy.types.Mesh, name: str, paint: str) -> str:
    """Add a colour attribute with stored paint, or a black one. Return its name."""
    colours, grid = np.zeros((len(mesh.vertices), 4), np.float32), grid_of(mesh)
    colours[:, 3] = 1
    if paint:
        raster = np.nan_to_num(unpack(paint))
        shares = read_points(mesh)[:, 1::-1] / [grid.length_m, grid.width_m] + 0.5
        places = (shares * np.subtract(raster.shape, 1)).T
        colours[:, :3] = ndimage.map_coordinates(raster, places, order=1, mode="nearest")[:, None]
    return set_point_colours(mesh, name, colours)
