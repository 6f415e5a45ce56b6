"""Masks that are painted on the terrain, as attributes of its mesh."""

import zlib

import bpy
import numpy as np
from scipy import ndimage

from ...generators.algorithms.mesh.top_view import top_view
from ...generators.core.errors import OrogenError
from ...generators.core.grid import resample, resample_nearest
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
# A smaller change of a mask is rounding.
_FAINTEST = 0.005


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


def _merged(stored: np.ndarray, seen: np.ndarray) -> np.ndarray | None:
    """Return a stored mask with what was painted over it, or None if nothing was.

    `seen` is NaN in holes, and may have another resolution than the mask.
    """
    # On other samples, a value between those around it is only interpolated.
    side = 1 if stored.shape == seen.shape else 3
    low, high = (
        resample_nearest(spread(stored, side), seen.shape)
        for spread in (ndimage.minimum_filter, ndimage.maximum_filter)
    )
    if not (is_painted := (seen < low - _FAINTEST) | (seen > high + _FAINTEST)).any():
        return None
    if stored.size <= seen.size:
        return np.where(np.isnan(seen), resample(stored, seen.shape), seen)
    seen = np.where(np.isnan(seen), resample_nearest(stored, seen.shape), seen)
    is_painted = resample_nearest(ndimage.maximum_filter(is_painted, 3), stored.shape)
    return np.where(is_painted, resample(seen, stored.shape), stored)


def read_paint(mesh: bpy.types.Mesh, name: str, stored: str) -> str:
    """Return the packed mask `stored`, with what was painted since on the attribute."""
    attribute, points, (corners, vertex_at) = (
        mesh.attributes[name],
        read_points(mesh),
        read_triangles(mesh),
    )
    if attribute.domain == "CORNER":
        points, triangles = points[vertex_at], corners
    else:
        triangles = vertex_at[corners]
    seen = top_view(points, triangles, grid_of(mesh), _values(attribute))
    merged = _merged(np.nan_to_num(unpack(stored)), seen) if stored else np.nan_to_num(seen)
    return stored if merged is None else pack(merged)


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
