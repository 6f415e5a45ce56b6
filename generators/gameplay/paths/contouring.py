"""Slides lines sideways, round the spurs and into the gullies that their plan did not see."""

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
from ...core.grid import blur
from ...schema.protection import protected
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid
from .grading import heights_at, lattice_weights
from .profile import Network

_ROUNDS = 4
# In cells of the plan: the furthest that a round moves a point, and the width of a bend.
_STRIDE, _BEND = 0.4, 0.3
# On a gentler side slope, moving gains too little.
_GENTLE = 0.25


def contoured(lines: list[np.ndarray], plan: PlanningGrid, grade: float) -> list[np.ndarray]:
    """Return lines that lie nearer to the heights which their grade allows."""
    grid, cell_m = plan.fine, plan.grid.cell_m
    if grid == plan.grid or not lines:
        return lines
    height = blur(plan.arrays["height"], _BEND * cell_m, grid)
    shunned = (plan.arrays["water_kind"] != Water.NONE) | protected(grid, plan.arrays)
    shunned = ndimage.maximum_filter(shunned, 7, mode=grid.wrap.modes())

    def ground(places: np.ndarray) -> np.ndarray:
        return heights_at(
            height, lattice_weights(grid, wrap_onto_map(clamp_to_map(places, grid), grid))[1]
        )

    for _ in range(_ROUNDS):
        network = Network(grid, lines, grid.cell_m)
        points, under = network.points, ground(network.points)
        ahead = np.concatenate([np.gradient(line) for line in lines])
        aside = 1j * _STRIDE * cell_m * ahead / abs(ahead).clip(1e-9)
        rise = (ground(points + aside) - ground(points - aside)) / 2
        share = (network.balanced(under, grade) - under) * rise
        share /= rise * rise + (_GENTLE * _STRIDE * cell_m) ** 2
        shift = aside * share.clip(-1, 1)
        shift *= ~(
            sample_at(shunned, grid, points)
            | sample_at(shunned, grid, clamp_to_map(points + shift, grid))
        )
        moved = []
        for line, own in zip(lines, network.split(shift), strict=True):
            along = arc_lengths(line)
            own = own * (np.minimum(along, along[-1] - along) / (2 * cell_m)).clip(max=1)
            line = smooth(line + own, _BEND * cell_m / max(along[1], 1e-6))
            moved.append(resample(clamp_to_map(line, grid), grid.cell_m)[0])
        lines = moved
    return lines
