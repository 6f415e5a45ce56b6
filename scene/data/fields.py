"""Reads a world's fields back from its terrain, so that nothing has to be generated again."""

import bpy
import numpy as np

from ...generators.algorithms.mesh.top_view import top_view
from ...generators.core.errors import OrogenError
from ...generators.views.land import attribute_name
from .meshes import read_points, read_triangles, read_values
from .sculpting import grid_of

_LAYOUTS: dict[str, tuple[str, int, type]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT8": ("value", 1, np.int8),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
}


def point_values(mesh: bpy.types.Mesh, name: str) -> np.ndarray | None:
    """Return a row for each vertex, or None unless the attribute is of a type that fields have."""
    attribute = mesh.attributes.get(name)
    if not attribute or attribute.domain != "POINT" or attribute.data_type not in _LAYOUTS:
        return None
    return read_values(attribute, *_LAYOUTS[attribute.data_type])


def vertex_field(mesh: bpy.types.Mesh, field: str) -> np.ndarray | None:
    """Return a row for each vertex, or None if the terrain lacks the field."""
    if field == "height":
        return read_points(mesh)[:, 2:]
    return point_values(mesh, attribute_name(field))


def rasterise(mesh: bpy.types.Mesh, *columns: np.ndarray) -> list[np.ndarray]:
    """Resample each array of per-vertex values onto the terrain's grid, as seen from above.

    Return one array of the grid's shape for each. Samples that no face covers are 0.
    """
    grid, points = grid_of(mesh), read_points(mesh)
    if not len(mesh.polygons):
        raise OrogenError("The terrain has no faces. Generate it again.")
    if len(points) == grid.rows * grid.columns:
        (x, y), lattice = grid.axes_m(), points.reshape(*grid.shape, 3)
        if (
            max(abs(lattice[..., 0] - x).max(), abs(lattice[..., 1] - y[:, None]).max())
            < grid.cell_m / 4
        ):
            return [each.reshape(grid.shape) for each in columns]
    corners, vertex_at = read_triangles(mesh)
    return [
        np.nan_to_num(top_view(points, vertex_at[corners], grid, each.ravel())) for each in columns
    ]
