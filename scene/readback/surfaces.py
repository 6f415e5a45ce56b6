"""Blender's meshes as triangles with colours."""

import bpy
import numpy as np

from ...generators.algorithms.mesh.geometry import Geometry
from ..data.meshes import COLOUR_ATTRIBUTE, read_points, read_triangles, read_values


def is_flat(mesh: bpy.types.Mesh) -> bool:
    """Tell whether the whole mesh is flat-shaded."""
    return mesh.normals_domain == "FACE"


def read_colours(mesh: bpy.types.Mesh, name: str, vertex_at: np.ndarray) -> np.ndarray | None:
    """Return the linear RGBA of each corner."""
    if (attribute := mesh.color_attributes.get(name)) is None:
        return None
    colours = read_values(attribute, "color", 4)
    return colours[vertex_at] if attribute.domain == "POINT" else colours


def _vertex_colours(mesh: bpy.types.Mesh, name: str, vertex_at: np.ndarray) -> np.ndarray:
    attribute = mesh.color_attributes.get(name)
    if attribute and attribute.domain == "POINT":
        return read_values(attribute, "color", 4)
    colours = np.full((len(mesh.vertices), 4), np.nan, np.float32)
    if attribute:
        colours[vertex_at] = read_values(attribute, "color", 4)
    return colours


def read_geometry(
    mesh: bpy.types.Mesh, flat: bool, *attributes: str, colour_name: str = COLOUR_ATTRIBUTE
) -> Geometry:
    """Return a mesh's triangles, with those of the named point attributes that it has.

    Colours are per triangle if `flat`, or else per vertex, and NaN if the mesh has lost them.
    """
    (corners, vertex_at), vertices = read_triangles(mesh), read_points(mesh)
    if not flat:
        colours = _vertex_colours(mesh, colour_name, vertex_at)
    elif (at_corners := read_colours(mesh, colour_name, vertex_at)) is None:
        colours = np.full((len(corners), 4), np.nan, np.float32)
    else:
        colours = at_corners[corners].mean(axis=1)
    values = {
        each.name: read_values(each, "vector", 3)
        if each.data_type == "FLOAT_VECTOR"
        else read_values(each, "value", 1).ravel()
        for each in filter(None, map(mesh.attributes.get, attributes))
        if each.domain == "POINT" and each.data_type in ("FLOAT", "FLOAT_VECTOR")
    }
    return Geometry(vertices, vertex_at[corners], colours, flat, attributes=values)


def read_per_triangle(mesh: bpy.types.Mesh, name: str) -> np.ndarray:
    """Return an integer attribute of the faces for each triangle, or else zeros."""
    faces = np.zeros(len(mesh.loop_triangles), np.int32)
    if (attribute := mesh.attributes.get(name)) is None:
        return faces
    mesh.loop_triangle_polygons.foreach_get("value", faces)
    return read_values(attribute, "value", 1, np.int32).ravel()[faces]
