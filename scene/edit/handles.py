"""Handles, the objects that position layers, and the conversion between them and settings.

A brush or a stamp is an empty whose X scale is the radius and whose Z scale is the height. "Map
space" is the terrain's local space: metres from the middle of the map.
"""

import math
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...generators.algorithms.mesh.top_view import top_view
from ...generators.core.errors import OrogenError
from ...generators.core.grid import Grid
from ...generators.core.packing import pack
from ...generators.core.settings import Lines
from ...generators.terrain.layers.layer import Layer
from ...generators.terrain.layers.settlements import ON_THE_GROUND
from ...generators.terrain.layers.things import Thing
from ..builders.terrain import ROLE
from ..data.meshes import read_points, read_triangles, read_values
from ..data.spaces import transform_points

HANDLE = "handle"
# A longer line was sampled from a curve, not placed by hand, and becomes a poly spline.
_MAX_BEZIER_POINTS = 40
# How many distances a search for the ground's heights may measure.
_MOST_DISTANCES = 5_000_000
# A mesh is captured at a fixed size, so that the resolution does not change the landscape.
_MESH_SAMPLES, _DENSE_MESH_SAMPLES = 1025, 2049


def ground_heights(terrain: bpy.types.Object | None, places: Any) -> np.ndarray:
    """Return the height of the nearest vertex to each x and y. For many, it is approximate."""
    points = read_points(terrain.data) if terrain else np.empty((0, 3))
    if not len(points):
        return np.zeros(len(places))
    points = points[:: len(points) // max(20_000, _MOST_DISTANCES // max(len(places), 1)) + 1]
    return np.array([points[np.hypot(*(points[:, :2] - at).T).argmin(), 2] for at in places])


def new_handle(
    name: str, data: Any, terrain: bpy.types.Object | None, scene: bpy.types.Scene
) -> bpy.types.Object:
    """Add a handle as a child of the terrain: an empty if `data` is None, or else a curve."""
    handle = bpy.data.objects.new(name, data)
    handle[ROLE], handle.parent = HANDLE, terrain
    handle.show_in_front = handle.hide_render = True
    (terrain.users_collection[0] if terrain else scene.collection).objects.link(handle)
    return handle


def remove_handle(handle: bpy.types.Object) -> None:
    data = handle.data
    bpy.data.objects.remove(handle)
    if data and not data.users:
        bpy.data.batch_remove([data])


def read_placement(matrix: Matrix) -> dict[str, float]:
    """Return the layer settings that a handle's matrix in map space stands for."""
    across, along, up, (x, y, z) = (matrix.col[axis].xyz for axis in range(4))
    found = {
        "x_m": x,
        "y_m": y,
        "level_m": z,
        "radius_m": across.length,
        "stretch": along.length / max(across.length, 1e-9),
        "turn_degrees": math.degrees(math.atan2(across.y, across.x)),
        "height_m": math.copysign(up.length, up.z),
    }
    return {name: round(value, 3) for name, value in found.items()}


def has_level(layer: Any) -> bool:
    """Tell whether the height of a layer's handle is one of its settings."""
    return getattr(layer, "level_m", ON_THE_GROUND) != ON_THE_GROUND


def write_placement(handle: bpy.types.Object, layer: Any, z_m: float) -> None:
    """Move a handle to match a layer's settings. `z_m` is used if the layer has no level."""
    handle.location = layer.x_m, layer.y_m, layer.level_m if has_level(layer) else z_m
    handle.rotation_euler = 0, 0, math.radians(getattr(layer, "turn_degrees", 0))
    radius_m = getattr(layer, "radius_m", 1)
    length_m = radius_m * getattr(layer, "stretch", 1)
    handle.scale = radius_m, length_m, getattr(layer, "height_m", radius_m)


def _add_spline(curve: bpy.types.Curve, points: np.ndarray, kind: type[Layer]) -> None:
    # A thing, such as a road, finds its own way from point to point.
    if len(points) > _MAX_BEZIER_POINTS or issubclass(kind, Thing):
        spline = curve.splines.new("POLY")
        spline.points.add(len(points) - 1)
        spline.points.foreach_set("co", np.c_[points, np.ones(len(points))].ravel())
        return
    knots = curve.splines.new("BEZIER").bezier_points
    knots.add(len(points) - 1)
    for knot, point in zip(knots, points, strict=True):
        knot.co = point
    for knot in knots:
        knot.handle_left_type = knot.handle_right_type = "AUTO"


def set_course(curve: bpy.types.Curve, points: Any, kind: type[Layer]) -> None:
    """Replace a curve's splines by one through these points."""
    curve.splines.clear()
    _add_spline(curve, np.array(points), kind)


def curve_through(
    lines: Lines, name: str, terrain: bpy.types.Object | None, kind: type[Layer]
) -> bpy.types.Curve:
    """Create a curve with one spline through each line, at the height of the ground."""
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    for line in lines:
        _add_spline(curve, np.c_[line, ground_heights(terrain, line)], kind)
    return curve


def curve_controls(target: bpy.types.Object, matrix: Matrix) -> list[Any]:
    """Return a curve's control points and spline options, to detect changes by."""
    if target.type != "CURVE":
        raise OrogenError(f"{target.name} is no longer a curve. Choose one, or remove the layer.")
    found = []
    for spline in target.data.splines:
        knots = [p for k in spline.bezier_points for p in (k.handle_left, k.co, k.handle_right)]
        points = np.reshape(knots or [each.co.xyz for each in spline.points], (-1, 3))
        form = spline.type, spline.use_cyclic_u, spline.use_endpoint_u, spline.order_u
        found.append(
            [form, spline.resolution_u, transform_points(points, matrix)[:, :2].round(2).tolist()]
        )
    return found


def read_lines(target: bpy.types.Object, matrix: Matrix) -> list[list[list[float]]]:
    """Return a curve's splines as polylines of x and y in map space."""
    # Without bevel or fill, any type of spline converts to a plain chain of edges.
    bare = target.data.copy()
    bare.dimensions, bare.bevel_object, bare.bevel_depth, bare.extrude = "3D", None, 0, 0
    holder = bpy.data.objects.new("", bare)
    try:
        if (mesh := holder.to_mesh()) is None or not mesh.edges:
            return []
        points = transform_points(read_points(mesh), matrix)[:, :2].round(2)
        edges = read_values(mesh.attributes[".edge_verts"], "value", 2, np.int32)
    finally:
        remove_handle(holder)
    runs = np.split(edges, np.flatnonzero(edges[1:, 0] != edges[:-1, 1]) + 1)
    return [points[np.r_[run[0, 0], run[:, 1]]].tolist() for run in runs]


def read_surface(target: bpy.types.Object, matrix: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices and the triangles of an object, after its modifiers."""
    shown = target.evaluated_get(bpy.context.evaluated_depsgraph_get())
    try:
        if (mesh := shown.to_mesh()) is None or not mesh.polygons:
            raise OrogenError(f"{target.name} has no faces to make land from.")
        corners, vertex_at = read_triangles(mesh)
        return transform_points(read_points(mesh), matrix), vertex_at[corners]
    finally:
        shown.to_mesh_clear()


def rasterise_mesh(
    vertices: np.ndarray, triangles: np.ndarray, fitted: bool, map_m: tuple[float, float] | None
) -> dict[str, Any]:
    """Rasterise a mesh from above, and return the result as the settings of a mesh layer.

    `fitted` stretches the mesh over the whole raster. Otherwise it stays in place, cropped to
    `map_m`, the map's width and length, if there is a map yet.
    """
    samples = _DENSE_MESH_SAMPLES if len(vertices) > 1.1 * _MESH_SAMPLES**2 else _MESH_SAMPLES
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    if fitted:
        vertices = (vertices - (low + high) / 2) * (1000 / np.maximum(high - low, 1e-9))
        grid = Grid.covering(1000, 1000, samples, None)
    else:
        sides_m = np.maximum(2 * np.maximum(-low, high)[:2], 1e-3)
        width_m, length_m = np.minimum(sides_m, map_m or np.inf).tolist()
        grid = Grid.covering(width_m, length_m, samples, None)
    heights = top_view(vertices, triangles, grid)
    if np.isnan(heights).all():
        raise OrogenError("Seen from above, the mesh covers none of the map. Move or turn it.")
    return {"heights": pack(heights), "width_m": grid.width_m, "length_m": grid.length_m}
