"""Slides paths sideways to follow spurs and gullies that the planning grid is too coarse for.

Each round moves every point along the line's normal by one damped Newton step, toward where the
ground is as high as the path's profile:

    shift = s * clip((z - h) * r / (r^2 + (_DAMPING_SLOPE * s)^2), -1, 1)

    s  the longest move, _STRIDE planning cells
    z  the height of the profile that balances cut and fill (see profile.py)
    h  the height of the blurred ground
    r  the ground's rise over the distance s along the normal

All are in metres. The ends of a line stay put. A point near water or protected land is not shifted,
nor is one shifted there. Lines stay on the map. All constants are set by eye.
"""

import numpy as np
from scipy import ndimage

from ...algorithms.planar.polylines import (
    arc_lengths,
    clamp_to_map,
    resample,
    sample_at,
    smooth,
    wrap_onto_map,
)
from ...core import portable
from ...core.grid import blur
from ...schema.protection import protected
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid
from .grading import heights_at, lattice_weights
from .profile import Network

_ROUNDS = 4
# In planning cells: the longest move in a round, and the blur of both the ground and the lines.
_STRIDE, _BEND = 0.4, 0.3
# Moves fade out on side slopes gentler than this rise over run, where they would gain little.
_DAMPING_SLOPE = 0.25


def follow_contours(lines: list[np.ndarray], plan: PlanningGrid, grade: float) -> list[np.ndarray]:
    """Return the lines, moved so that they need less cut and fill at this grade."""
    grid, cell_m = plan.fine, plan.grid.cell_m
    if grid == plan.grid or not lines:
        return lines
    height = blur(plan.arrays["height"], _BEND * cell_m, grid)
    avoided = (plan.arrays["water_kind"] != Water.NONE) | protected(grid, plan.arrays)
    avoided = ndimage.maximum_filter(avoided, 7, mode=grid.wrap.modes())

    def ground(places: np.ndarray) -> np.ndarray:
        return heights_at(
            height, lattice_weights(grid, wrap_onto_map(clamp_to_map(places, grid), grid))[1]
        )

    for _ in range(_ROUNDS):
        network = Network(grid, lines, grid.cell_m)
        points, ground_m = network.points, ground(network.points)
        tangent = np.concatenate([np.gradient(line) for line in lines])
        stride = 1j * _STRIDE * cell_m * tangent / portable.absolute(tangent).clip(1e-9)
        rise = (ground(points + stride) - ground(points - stride)) / 2
        fraction = (network.balanced(ground_m, grade) - ground_m) * rise
        fraction /= rise * rise + (_DAMPING_SLOPE * _STRIDE * cell_m) ** 2
        shift = stride * fraction.clip(-1, 1)
        shift *= ~(
            sample_at(avoided, grid, points)
            | sample_at(avoided, grid, clamp_to_map(points + shift, grid))
        )
        moved = []
        for line, offsets in zip(lines, network.split(shift), strict=True):
            along = arc_lengths(line)
            offsets = offsets * (np.minimum(along, along[-1] - along) / (2 * cell_m)).clip(max=1)
            line = smooth(line + offsets, _BEND * cell_m / max(along[1], 1e-6))
            moved.append(resample(clamp_to_map(line, grid), grid.cell_m)[0])
        lines = moved
    return lines
