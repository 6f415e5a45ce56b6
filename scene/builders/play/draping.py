"""Drapes lines over the land, so that a ribbon along them neither sinks into a slope nor hovers.

The surface is sampled at the ribbon's left edge, middle and right edge, in metres:

    z    = max(middle, (left + right) / 2) + lift
    bank = atan2(left - right, width)

Points beyond the map take the height at its edge. The lifts were set by eye.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ....generators.algorithms.mesh.surface import surface_of
from ....generators.core.grid import sample
from ....generators.pipeline.world import World
from ....generators.schema.play_tables import PATHS
from ....generators.schema.structures import structures_of
from ....generators.views.lines import LINES, WAYS, Stroke

# A ribbon's height above the land, as a fraction of its width. Ways (paths, roads and streets) lie
# lower, since they are seen from close by.
_LIFT, _WAY_LIFT = 0.05, 0.025
# Enough to keep a curve without a ribbon visible above the land.
_WIRE_LIFT_M = 0.1


class DrapedLines(NamedTuple):
    """The points of several lines, concatenated."""

    points: np.ndarray
    # The index of the line that each point belongs to.
    line: np.ndarray
    # The roll around the line, in radians. Positive raises its left side.
    bank: np.ndarray


def _joined(strokes: list[Stroke]) -> tuple[np.ndarray, np.ndarray]:
    points = np.concatenate([each.points for each in strokes], dtype=float)
    return points, np.arange(len(strokes)).repeat([len(each.points) for each in strokes])


def as_wires(strokes: list[Stroke]) -> DrapedLines:
    """Return the lines as they are, slightly raised, for curves that get no ribbon."""
    points, line = _joined(strokes)
    return DrapedLines(points + np.array([0, 0, _WIRE_LIFT_M]), line, np.zeros(len(line)))


def _steps(points: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Return the vector from each point to the next, which is zero at the end of a line."""
    return np.diff(points, axis=0, append=points[-1:]) * (np.diff(line, append=-1) == 0)[:, None]


def _subdivided(strokes: list[Stroke], longest_m: float) -> tuple[np.ndarray, np.ndarray]:
    points, line = _joined(strokes)
    steps = _steps(points, line)
    counts = np.ceil(np.hypot(*steps[:, :2].T) / longest_m).clip(1).astype(int)
    start = np.arange(len(points)).repeat(counts)
    share = (np.arange(len(start)) - (counts.cumsum() - counts)[start]) / counts[start]
    return points[start] + share[:, None] * steps[start], line[start]


def _surface_heights(world: World, places: np.ndarray, over_water: bool) -> np.ndarray:
    """Return the height of the land, or of any water over it, at positions given as x + iy."""
    grid = world.grid
    x, y = places.real.ravel().clip(0, grid.width_m), places.imag.ravel().clip(0, grid.length_m)
    z = surface_of(grid, world.arrays).ground(x, y)[0]
    if over_water:
        depth = sample(world.arrays["water_depth"], grid, x, y)
        level = sample(world.arrays["height"], grid, x, y) + depth
        z = np.where(depth > 0, np.maximum(z, level), z)
        z = z if grid.sea_level_m is None else np.maximum(z, grid.sea_level_m)
    return z.reshape(places.shape)


def _on_structures(points: np.ndarray, world: World) -> np.ndarray:
    """Tell which points of ways lie in a tunnel or on a viaduct."""
    lines = PATHS.lines(world.arrays)
    own = [lines[e.path][e.first : e.last + 1] for e in structures_of(world.arrays)]
    if not own:
        return np.zeros(len(points), bool)
    reach_m = max(float(np.median(np.linalg.norm(np.diff(e, axis=0), axis=1))) for e in own)
    return np.isfinite(KDTree(np.vstack(own)).query(points, distance_upper_bound=0.6 * reach_m)[0])


def as_ribbons(strokes: list[Stroke], world: World, kind: str) -> DrapedLines:
    """Subdivide and drape lines. A way keeps its height on bridges and in tunnels; others float."""
    is_way = kind in WAYS
    widths = np.array([each.width_m for each in strokes])
    points, line = _subdivided(strokes, max(world.cell_m, widths.min()))
    steps, width = _steps(points, line), widths[line]
    ahead = steps + np.roll(steps, 1, axis=0)
    half = 0.5 * width * np.exp(1j * np.arctan2(ahead[:, 1], ahead[:, 0]))
    if not is_way:
        # Extend both ends by half the width, to close the corners where lines meet.
        onward = half * np.subtract(
            np.diff(line, append=-1) != 0, np.diff(line, prepend=-1) != 0, dtype=int
        )
        points[:, :2] += np.c_[onward.real, onward.imag]
    places = points[:, 0] + 1j * points[:, 1] + half * np.array([[1j], [0], [-1j]])
    left, middle, right = _surface_heights(world, places, not is_way)
    # Coplanar ribbons would render black, so each colour and line gets its own offset.
    level = np.unique([each.colour for each in strokes], return_inverse=True)[1][line]
    level = (level + (0.618 * line + 0.27 * LINES.index(kind)) % 1) / (level.max() + 1)
    lift = (_WAY_LIFT if is_way else _LIFT) * width * (1 + 0.5 * level)
    z = np.maximum(middle, (left + right) / 2) + lift
    is_raised = is_way & (points[:, 2] > z)
    if is_way and (built := _on_structures(points, world)).any():
        points[built, 2] += lift[built]
        is_raised |= built
    points[:, 2] = np.where(is_raised, points[:, 2] - 0.02 * lift, z)
    return DrapedLines(points, line, np.arctan2(left - right, width) * ~is_raised)
