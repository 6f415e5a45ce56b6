"""The low-poly mesh and the navigation mesh within a box."""

import numpy as np

from ...algorithms.mesh.cropping import clip_to_map
from ...algorithms.mesh.geometry import concatenate_faces
from ...core.stage import Arrays
from ...schema.play_tables import NAVIGATION_TRIANGLES, NAVIGATION_VERTICES
from ..world import World
from .clipper import Clipper

# In lattice spacings. No facet that reaches into a box has a corner further outside it.
_FACET_REACH = 3


def clip_copies(
    copies: list[tuple[np.ndarray, np.ndarray]], columns: int, clipper: Clipper
) -> tuple[np.ndarray, np.ndarray]:
    """Join meshes that are given from the box's corner, and cut them at its edges.

    Vertices have `columns` values each, of which those after x, y and z are interpolated.
    """
    if not copies:
        return np.empty((0, columns), np.float32), np.empty((0, 3), np.int32)
    vertices, triangles = zip(*copies, strict=True)
    joined = clipper.snapped(np.vstack(vertices)).astype(np.float32)
    return clip_to_map(joined, concatenate_faces(vertices, triangles), clipper.grid)[:2]


def crop_navigation(arrays: Arrays, clipper: Clipper) -> dict[str, np.ndarray]:
    if NAVIGATION_TRIANGLES not in arrays:
        return {}
    vertices, triangles = arrays[NAVIGATION_VERTICES], arrays[NAVIGATION_TRIANGLES]
    if clipper.is_whole:
        vertices = clipper.moved(vertices).astype(np.float32)
    else:
        copies = [(vertices + shift, triangles) for shift in clipper.shifts(vertices)]
        vertices, triangles = clip_copies(copies, 3, clipper)
    return {NAVIGATION_VERTICES: vertices, NAVIGATION_TRIANGLES: triangles}


def crop_facets(base: World, clipper: Clipper) -> dict[str, np.ndarray]:
    """Return the vertices in and around the box, whose Delaunay triangles are its facets."""
    vertices, period = base.arrays["mesh.vertices"], base.period
    if base.low_poly and not clipper.is_whole:
        # A wrapping map stores copies of the vertices beyond its edges. The shifts remake them.
        for axis, side_m in enumerate((period.width_m, period.length_m)):
            if period.wrap[1 - axis]:
                vertices = vertices[(vertices[:, axis] >= 0) & (vertices[:, axis] < side_m)]
        margin_m = _FACET_REACH * period.size_m / base.recipe["mesh.detail"]
        vertices = np.vstack([vertices + shift for shift in clipper.shifts(vertices, margin_m)])
        vertices = clipper.snapped(vertices[clipper.holds(vertices, margin_m)]).astype(np.float32)
    return {"mesh.vertices": vertices}
