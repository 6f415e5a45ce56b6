"""Builds walls wherever a player could otherwise walk round a gate into a locked region.

Walls follow the contours of a blurred map of locks, and end at gates, cliffs and water.
"""

from collections.abc import Iterator

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from ...algorithms.planar.distances import distance, distance_to_segments, kd_tree
from ...algorithms.planar.polylines import clamp_to_map, sample_at, unwrap_near, wrap_onto_map
from ...core import portable
from ...core.filtering import gaussian, maximum_filter_3x3
from ...schema.play_kinds import Site
from ...schema.play_tables import PATHS, WALLS, places_of
from ..common.footprints import wings_of
from ..common.siting import Siting
from ..paths.grading import lattice_weights

# Ground this near a path takes the path's lock: in gate radii or in cells, whichever is more.
_VERGE, _VERGE_CELLS = 1.6, 4
_SMOOTHING_CELLS = 1.2


def _lock_zones(locks: np.ndarray, by_path: dict[int, np.ndarray], siting: Siting) -> np.ndarray:
    """Return each sample's lock. Beside a path it is the path's, which changes at the gate."""
    grid, arrays, sites = siting.fine, siting.arrays, siting.sites()
    zones, lines = (
        np.r_[0, locks].astype(np.uint8)[arrays["work.unmasked_region"]],
        PATHS.lines(arrays),
    )
    gates, own = sites[sites.kind == Site.GATE], np.concatenate(list(by_path.values()))
    places = places_of(np.vstack([lines[number] for number in by_path]))
    verge_m = max(_VERGE * float(gates.radius_m.max()), _VERGE_CELLS * grid.cell_m)
    side = 2 * int(verge_m / grid.cell_m) + 1
    low, high = (
        sample_at(extreme(zones, side, mode=grid.wrap.modes()), grid, places)
        for extreme in (ndimage.minimum_filter, ndimage.maximum_filter)
    )
    disputed = np.r_[places[(low != own) | (high != own)], gates.x + 1j * gates.y]
    y, x = np.nonzero(distance_to_segments(grid, disputed, disputed, verge_m, grid.cell_m) < 0)
    zones[y, x] = own[kd_tree(places, grid).query(np.c_[x, y] * grid.cell_m)[1]]
    return zones


def _lock_contours(
    zones: np.ndarray, siting: Siting
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Yield each lock with each of its contours, and a mask of the contour's new points.

    A point is new if it borders the previous lock's zone. Elsewhere an earlier wall stands already.
    """
    grid = siting.fine
    for lock in range(1, int(zones.max()) + 1):
        share = gaussian(zones >= lock, _SMOOTHING_CELLS, grid.wrap, mirror=False)
        beside = zones == lock - 1
        for _ in range(4):
            beside = maximum_filter_3x3(beside, grid.wrap)
        for ring in contour_generator(z=grid.wrap.close(share), name="serial").lines(0.5):
            line = places_of(np.asarray(ring)) * grid.cell_m
            yield lock, line, sample_at(beside, grid, line)


def build_walls(
    locks: np.ndarray, by_path: dict[int, np.ndarray], siting: Siting
) -> dict[str, np.ndarray]:
    """Return the arrays of `WALLS`.

    `locks` holds each region's lock, and `by_path` the lock at each point of the paths and roads.
    """
    grid, arrays, sites = siting.fine, siting.arrays, siting.sites()
    gates, lines, numbers = sites[sites.kind == Site.GATE], [], []
    places, wings = wings_of(gates)
    for lock, line, is_new in _lock_contours(_lock_zones(locks, by_path, siting), siting):
        corners = lattice_weights(grid, line)[0][0]
        needed = is_new & ndimage.binary_dilation(arrays["reachable"].ravel()[corners].any(axis=1))
        reach = distance(line[:, None], places, grid) / np.maximum(gates.radius_m, grid.cell_m)
        gate, at_gate = reach.argmin(axis=1), reach.min(axis=1) < 1
        free = np.zeros(len(line), bool)
        asked = np.flatnonzero(needed & ~at_gate)
        free[asked[siting.plots.free(line[asked], 0)]] = True
        for (run,) in ndimage.find_objects(ndimage.label(free)[0]):
            # Where a wall stops at a gate, join it to the tip of the nearer wing.
            ends = []
            for beyond, end in ((run.start - 1, run.start), (run.stop, run.stop - 1)):
                tips = np.empty(0)
                if 0 <= beyond < len(line) and at_gate[beyond]:
                    own = gate[beyond]
                    tips = unwrap_near(
                        line[end], places[own] + wings[own] * np.array([-1, 1]), grid
                    )
                ends.append(
                    tips[np.argsort(portable.absolute(tips - line[end]), kind="stable")[:1]]
                )
            if (
                len(
                    piece := wrap_onto_map(
                        clamp_to_map(np.r_[ends[0], line[run], ends[1]], grid), grid
                    )
                )
                > 1
            ):
                lines.append(np.c_[piece.real, piece.imag, siting.ground(piece)])
                numbers.append(lock)
    return WALLS.to_arrays(lines, lock=numbers, scale=siting.size)
