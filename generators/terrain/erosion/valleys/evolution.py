"""One implicit step of landscape evolution, by uplift, rivers, landslides and soil creep.

    dz/dt = u - (h + c a / k) S / S_c + D (1 - c) lap z + m (z0 - z),     S <= 1.15 S_c
    c     = A^2 / (A^2 + A_c^2)            1 in a channel, and 0 on a hillside
    a     = 1.15 (A / 1 ha)^(7/16), times (A / 49 ha)^(1/4) above 49 ha

This is the stream-power law, solved from the outlets upstream (Braun and Willett 2013). Time is
counted in metres of uplift at the full rate. S is the slope to the receiver and A the drained area.
`Coefficients` names the rest. The term h lowers hillsides in proportion to their slope, so a small
hollow is only a little gentler than the slope around it, and large valleys dominate. The term m
stands for a limited age: with u = 0, the result is one step of 1 / m from the uneroded heights z0.
Hard beds multiply S_c and k. Beside a river, a floor of the half-width w rises at no more than 4%.

Boundaries: heights count from base level, and nodes at 0 stay there. A node with no lower neighbour
drains toward base level as if that lay some way beyond the map. Eroded rock vanishes. All constants
are set by eye.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, int32, prange, uint8, uint32

from ....algorithms.flow.routing import OUTLET, STEP_X, STEP_Y, Flow, network
from ....core.jit import kernel, parallel_kernel
from .nodes import Nodes

# The steepest hillside as a share of S_c, and how much less a channel's is.
_STEEPEST, _RAVINE = 1.15, 0.3
_FLOOR_SLOPE = 0.04


class Coefficients(NamedTuple):
    """The terms of the equation. All but the last three are float32 maps on the nodes."""

    uneroded: np.ndarray
    # m in 1/m, and how much of the uneroded land's form lasts, from 0 to 1.
    memory: np.ndarray
    retention: np.ndarray
    # A slope may stand at this many times its uneroded steepness, although that is above S_c.
    standing: np.ndarray
    # u from 0 to 1. It falls to a third above the height `upland`, which leaves gentle summits.
    uplift: np.ndarray
    upland: np.ndarray
    # h, S_c, k, D in metres, and A_c in square metres.
    wasting: np.ndarray
    threshold_slope: np.ndarray
    steepness: np.ndarray
    creep: np.ndarray
    channel_area: np.ndarray
    # w for a river that drains 1 km², in metres.
    floor_width: np.ndarray
    # One over the distance to base level, for a node that drains off the map.
    off_map: np.ndarray
    # Each node's area in square metres, weighted by its rain.
    runoff: np.ndarray
    # The place in `beds` at height 0, and how strongly the beds act.
    bed_offset: np.ndarray
    bedding: np.ndarray
    # A periodic table of the beds' factors minus 1, and its entries per metre.
    beds: np.ndarray
    steps_per_m: np.float32
    # How much k grows with each metre below the uneroded surface.
    hardening: np.float32


@parallel_kernel
def _survey(
    padded: np.ndarray,
    preference: np.ndarray,
    weights: np.ndarray,
    direction: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Find the steepest receivers, and `sums` [2, y, x] of the weights and the weighted heights."""
    columns = direction.shape[1]
    for y in prange(direction.shape[0]):
        own, total, weighted = padded[y + 1, 1:], sums[0, y], sums[1, y]
        steepest, best = np.zeros(columns, np.float32), np.full(columns, OUTLET, np.int32)
        total[:] = weighted[:] = 0
        for k in range(OUTLET):
            other = padded[np.int64(y) + 1 + STEP_Y[k], 1 + STEP_X[k] :]
            per_length, weight = preference[k, y], weights[k, y]
            for x in range(columns):
                slope = (own[x] - other[x]) * per_length[x]
                best[x] = int32(k) if slope > steepest[x] else best[x]
                steepest[x] = max(slope, steepest[x])
            for x in range(columns):
                total[x] += weight[x]
                weighted[x] += weight[x] * other[x]
        for x in range(columns):
            direction[y, x] = uint8(best[x])


@parallel_kernel
def _linearise(
    height: np.ndarray,
    area: np.ndarray,
    direction: np.ndarray,
    per_length: np.ndarray,
    sums: np.ndarray,
    c: Coefficients,
    per_step: float,
    terms: np.ndarray,
) -> None:
    """Write each node's equation z = p + q z_receiver to `terms`.

    Its rows hold p, q, the distance to the receiver, the steepest slope and the floor's half-width.
    """
    one, last = float32(1), c.beds.size - 1
    for y in prange(height.shape[0]):
        for x in range(height.shape[1]):
            z, drained, heading = height[y, x], area[y, x], direction[y, x] & 15
            if c.uneroded[y, x] <= 0:
                continue
            bed = c.beds[np.int64(np.floor(z * c.steps_per_m + c.bed_offset[y, x])) & last]
            hard = one + c.bedding[y, x] * bed
            limit = c.threshold_slope[y, x] * hard
            depth = max(c.uneroded[y, x] - z, float32(0))
            k = c.steepness[y, x] * hard * (one + c.hardening * depth)
            ratio = drained / c.channel_area[y, x]
            hillside = one / (one + ratio * ratio)
            root = np.sqrt(drained * float32(1e-4))
            power = np.sqrt(root) * np.sqrt(np.sqrt(root * np.sqrt(root))) * float32(1.15)
            power *= np.sqrt(max(root * float32(1 / 7), one))
            reach = c.off_map[y, x] if heading == OUTLET else per_length[heading, y, x]
            incision = (c.wasting[y, x] + (one - hillside) * power / k) / limit * reach
            creep, memory = c.creep[y, x] * hillside, c.memory[y, x]
            below_upland = min(max((c.upland[y, x] - z) * float32(0.02), float32(0.33)), one)
            sources = z * per_step + c.uplift[y, x] * below_upland + memory * c.uneroded[y, x]
            if heading == OUTLET:
                creep = float32(0)
            scale = one / (per_step + memory + incision + creep * sums[0, y, x])
            row = terms[np.int64(y) * height.shape[1] + x]
            row[0], row[1] = (sources + creep * sums[1, y, x]) * scale, incision * scale
            row[2], row[3] = (
                one / reach,
                (float32(_STEEPEST - _RAVINE) + float32(_RAVINE) * hillside) * limit,
            )
            quarter = np.sqrt(root * float32(0.1))
            # Only a gentle river widens its floor.
            gentle = min(max(float32(1.6) - float32(18) * k * limit / (power + k), float32(0)), one)
            row[4] = c.floor_width[y, x] * quarter * np.sqrt(quarter) * gentle


@kernel
def _solve_upstream(
    height: np.ndarray,
    direction: np.ndarray,
    order: np.ndarray,
    steps: np.ndarray,
    terms: np.ndarray,
    uneroded: np.ndarray,
    retention: np.ndarray,
    standing: np.ndarray,
    min_slope: float,
    min_rise: float,
) -> None:
    for index in range(order.size - 1, -1, -1):
        here = order[uint32(index)]
        if uneroded[here] <= 0:
            continue
        if direction[here] == OUTLET:
            height[here] = terms[here, 0]
            continue
        below = uint32(here + steps[direction[here]])
        foot, run, slope, kept = height[below], terms[here, 2], terms[here, 3], retention[here]
        # What is left of the floor's half-width passes upstream, and so up the valley's sides.
        left = terms[below, 4] - run
        if left > terms[here, 4] * float32(1.6) + run * float32(0.5):
            terms[here, 4], slope = left, float32(_FLOOR_SLOPE)
        highest = max(slope * run, standing[here] * (uneroded[here] - uneroded[below]))
        lowest = min_rise + min_slope * run * (float32(1) - kept)
        wanted = terms[here, 0] + terms[here, 1] * foot
        height[here] = max(min(wanted, foot + highest), foot + lowest)


def evolve(
    height: np.ndarray, nodes: Nodes, coefficients: Coefficients, step_m: float, top_m: float
) -> Flow:
    """Advance `height` in place by `step_m` metres of uplift, and return the flow that it used.

    `height` must have no pits, and gets none. `top_m` is the height of the highest uneroded land.
    """
    grid, single = nodes.grid, np.float32
    direction, sums = np.empty(grid.shape, np.uint8), np.empty((2, *grid.shape), single)
    _survey(grid.wrap.pad(height, 1), nodes.preference, nodes.weights, direction, sums)
    flow, terms = (
        network(direction, coefficients.runoff, grid.wrap),
        np.zeros((height.size, 5), single),
    )
    per_step = single(1 / step_m)
    _linearise(
        height, flow.discharge, direction, nodes.per_length, sums, coefficients, per_step, terms
    )
    _solve_upstream(
        height.ravel(),
        *flow.paths,
        terms,
        coefficients.uneroded.ravel(),
        coefficients.retention.ravel(),
        coefficients.standing.ravel(),
        single(min(0.003, 0.06 * top_m / grid.size_m)),
        single(top_m * 1e-6),
    )
    return flow
