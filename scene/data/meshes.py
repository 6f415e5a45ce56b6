"""Copies arrays into Blender's meshes in bulk."""

import bpy
import numpy as np

from ...generators.algorithms.mesh.geometry import Geometry, lattice_edges

COLOUR_ATTRIBUTE = "Colour"


def _fill(attribute: bpy.types.Attribute, part: str, values: np.ndarray, dtype: type) -> None:
    # Any other type or layout would be copied element by element, through Python.
    attribute.data.foreach_set(part, np.ascontiguousarray(values, dtype).ravel())


def read_values(
    attribute: bpy.types.Attribute, part: str, width: int, dtype: type = np.float32
) -> np.ndarray:
    """Return an attribute as an array of shape (elements, `width`).

    `part` is the element's property in Blender, such as "value", "vector" or "color".
    """
    values: np.ndarray = np.empty((len(attribute.data), width), dtype)
    attribute.data.foreach_get(part, values.ravel())
    return values


def read_points(mesh: bpy.types.Mesh) -> np.ndarray:
    """Return the vertex positions, of shape (vertices, 3)."""
    if not mesh.vertices:
        return np.empty((0, 3), np.float32)
    return read_values(mesh.attributes["position"], "vector", 3)


def read_triangles(mesh: bpy.types.Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Return the corner (loop) indices of each triangle, and the vertex index of each corner."""
    corners = np.empty((len(mesh.loop_triangles), 3), np.uint32)
    if not len(corners):
        return corners, np.empty(0, np.int32)
    mesh.loop_triangles.foreach_get("loops", corners.ravel())
    return corners, read_values(mesh.attributes[".corner_vert"], "value", 1, np.int32).ravel()


def set_positions(mesh: bpy.types.Mesh, points: np.ndarray) -> None:
    _fill(mesh.attributes["position"], "vector", points, np.float32)


def set_points(mesh: bpy.types.Mesh, points: np.ndarray) -> None:
    """Replace all of a mesh with loose vertices."""
    mesh.clear_geometry()
    mesh.vertices.add(len(points))
    if len(points):
        set_positions(mesh, points)


def add_point_values(mesh: bpy.types.Mesh, name: str, values: np.ndarray) -> None:
    """Add an attribute with a number, or a row of three, for each vertex."""
    if values.dtype == np.uint8:
        return _fill(mesh.attributes.new(name, "INT8", "POINT"), "value", values, np.int8)
    kind, part = ("FLOAT", "value") if values.ndim == 1 else ("FLOAT_VECTOR", "vector")
    _fill(mesh.attributes.new(name, kind, "POINT"), part, values, np.float32)


def set_point_values(mesh: bpy.types.Mesh, name: str, values: np.ndarray) -> None:
    """Write a flag, a number or a row of three for each vertex, in place of any such attribute."""
    layouts = {"b": ("BOOLEAN", "value", bool), "i": ("INT", "value", np.int32)}
    floats = ("FLOAT", "value") if values.ndim == 1 else ("FLOAT_VECTOR", "vector")
    kind, part, dtype = layouts.get(values.dtype.kind, (*floats, np.float32))
    if (found := mesh.attributes.get(name)) and (found.data_type, found.domain) != (kind, "POINT"):
        mesh.attributes.remove(found)
    if len(values):
        found = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "POINT")
        _fill(found, part, values, dtype)


def add_flags(mesh: bpy.types.Mesh, name: str, domain: str, flags: np.ndarray) -> None:
    """Add a boolean attribute on a domain such as "POINT" or "FACE"."""
    _fill(mesh.attributes.new(name, "BOOLEAN", domain), "value", flags, bool)


def set_point_colours(mesh: bpy.types.Mesh, name: str, colours: np.ndarray) -> str:
    """Add a colour attribute of linear RGBA for each vertex, and return the name that it got."""
    attribute = mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT")
    _fill(attribute, "color", colours, np.float32)
    return attribute.name


def remove_colours(mesh: bpy.types.Mesh, name: str) -> None:
    """Remove a colour attribute. If the viewport showed it, it shows the land's colours again."""
    if attribute := mesh.attributes.get(name):
        was_shown = mesh.color_attributes.active_color_name == name
        mesh.attributes.remove(attribute)
        if was_shown:
            mesh.color_attributes.active_color_name = COLOUR_ATTRIBUTE


def _fill_colours(attribute: bpy.types.Attribute, geometry: Geometry) -> None:
    colours, corners = geometry.colours, geometry.faces.shape[1]
    _fill(attribute, "color", colours.repeat(corners, 0) if geometry.flat else colours, np.float32)


def repaint(mesh: bpy.types.Mesh, geometry: Geometry, former: Geometry) -> None:
    """Update the colours and attributes that differ from `former`, which the mesh holds.

    Both geometries must have the same vertices and faces.
    """
    is_changed = not np.array_equal(geometry.colours, former.colours)
    if is_changed:
        _fill_colours(mesh.attributes[COLOUR_ATTRIBUTE], geometry)
    for name in former.attributes.keys() | geometry.attributes.keys():
        old, new = former.attributes.get(name), geometry.attributes.get(name)
        if old is None or new is None or not np.array_equal(old, new):
            is_changed = True
            if old is not None:
                mesh.attributes.remove(mesh.attributes[name])
            if new is not None:
                add_point_values(mesh, name, new)
    if is_changed:
        mesh.update()


def set_geometry(mesh: bpy.types.Mesh, geometry: Geometry) -> None:
    """Replace all of a mesh but its materials."""
    faces, corners = geometry.faces, geometry.corners
    starts = np.r_[0 : faces.size : faces.shape[1], faces.size : len(corners) : 3]
    set_points(mesh, geometry.vertices)
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(starts))
    mesh.polygons.foreach_set("loop_start", starts.astype(np.int32))
    _fill(mesh.attributes[".corner_vert"], "value", corners, np.int32)
    if edges := lattice_edges(*geometry.lattice) if geometry.lattice else geometry.edges:
        ends, sides = edges
        mesh.edges.add(len(ends))
        _fill(mesh.attributes[".edge_verts"], "value", ends, np.int32)
        _fill(mesh.attributes[".corner_edge"], "value", sides, np.int32)
    mesh.update(calc_edges=not edges)
    if geometry.flat:
        add_flags(mesh, "sharp_face", "FACE", np.ones(len(faces)))
    add_generated(mesh, geometry)


def add_generated(mesh: bpy.types.Mesh, geometry: Geometry) -> None:
    """Add a geometry's colours and attributes to a mesh that has its vertices and faces."""
    domain = "CORNER" if geometry.flat else "POINT"
    _fill_colours(mesh.color_attributes.new(COLOUR_ATTRIBUTE, "FLOAT_COLOR", domain), geometry)
    mesh.color_attributes.active_color_name = COLOUR_ATTRIBUTE
    mesh.color_attributes.default_color_name = COLOUR_ATTRIBUTE
    for name, values in geometry.attributes.items():
        add_point_values(mesh, name, values)
    for name, values in geometry.face_numbers.items():
        _fill(mesh.attributes.new(name, "INT", "FACE"), "value", values, np.int32)
