"""Says where each element of one layout takes its value from in another, by place on the map."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from .layout import Layout
from .locating import areas, cross, locate, weights_in

# A corner is looked up this share of the way to its face's centre, so that it stays on its own side
# of a seam. An edge is looked up as far off its middle, which may be a vertex of a finer mesh.
_NUDGE = 0.05


class Sources(NamedTuple):
    """For some elements of the target, the source's elements that are mixed, and their weights."""

    elements: np.ndarray
    taken: np.ndarray
    weights: np.ndarray
    # For edges: whether each runs along the one that it takes.
    is_along: np.ndarray | None = None

    def mixed(self, values: np.ndarray) -> np.ndarray:
        """Return the weighted means of the source's values, for the target's `elements`."""
        return np.einsum("ij,ijk->ik", self.weights, values[self.taken])


def _under(source: Layout, places: np.ndarray, holes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the places that have a triangle, and those. In a hole, it is the nearest one."""
    found = locate(source.triangles, places)
    missing = np.flatnonzero(found < 0)
    missing = missing[locate(holes, places[missing]) >= 0]
    usable = np.flatnonzero(abs(areas(source.triangles)) > 1e-14) if len(missing) else missing
    if len(usable):
        centres, lost = source.triangles[usable].mean(axis=1), places[missing]
        tree = KDTree(np.c_[centres.real, centres.imag], balanced_tree=False)
        found[missing] = usable[tree.query(np.c_[lost.real, lost.imag])[1]]
    elements = np.flatnonzero(found >= 0)
    return elements, found[elements]


def _edge_sources(source: Layout, target: Layout, holes: np.ndarray) -> Sources:
    corner_of = np.zeros(target.edge_at.max() + 1, np.int32)
    corner_of[target.edge_at] = np.arange(len(target.edge_at))
    start, end = target.sides(corner_of).T
    middles = start + (0.5 + _NUDGE) * (end - start)
    elements, found = _under(source, middles, holes)
    step, corners = (end - start)[elements, None], source.fans[found]
    a, b = source.sides(corners.ravel()).T.reshape(2, -1, 3)
    length = abs(b - a).clip(1e-12)
    # Both are in units of the target edge's length: how far off it lies, and how far it turns.
    away = abs(cross(b - a, middles[elements, None] - a)) / length / abs(step)
    turn = abs(cross(b - a, step)) / length / abs(step)
    best = (away + 100 * (turn > 0.5)).argmin(axis=1)[:, None]
    is_along = np.take_along_axis((away < 0.49) & (turn <= 0.5), best, 1)
    taken = source.edge_at[np.take_along_axis(corners, best, 1)]
    return Sources(elements, taken, np.ones(taken.shape), is_along.ravel())


def sources_of(source: Layout, target: Layout, domain: str, holes: np.ndarray) -> Sources:
    """Look up the target's elements of one domain. `holes` are triangles that the source lacks."""
    if domain == "EDGE":
        return _edge_sources(source, target, holes)
    if domain == "FACE":
        elements, found = _under(source, target.centres, holes)
        return Sources(elements, source.face_at[source.fans[found, :1]], np.ones((len(found), 1)))
    if domain == "POINT":
        elements, found = _under(source, target.places, holes)
        weights = weights_in(source.triangles[found], target.places[elements])
        return Sources(elements, source.vertex_at[source.fans[found]], weights)
    places = target.places[target.vertex_at]
    nudged = places + _NUDGE * (target.centres[target.face_at] - places)
    elements, found = _under(source, nudged, holes)
    weights = weights_in(source.triangles[found], places[elements], may_leave=True)
    return Sources(elements, source.fans[found], weights)
