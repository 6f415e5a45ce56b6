"""Sends each cell's water to one lower neighbour and adds it up downstream.

Finished land is measured by the steepest descent (O'Callaghan and Mark 1984). Erosion draws the
neighbour at random with weight slope squared, because the steepest would lock the valleys that it
cuts to the grid's eight directions (Fairfield and Leymarie 1991).
"""

from dataclasses import dataclass

import numpy as np
from numba import float32, int32, prange, uint8, uint32

from ...core.jit import kernel, parallel_kernel
from ...core.wrapping import NO_WRAP, Wrap

# A cell's direction indexes these. The first four are one cell long; the last stays in place.
STEP_Y = np.array([0, 1, 0, -1, 1, 1, -1, -1, 0])
STEP_X = np.array([1, 0, -1, 0, 1, -1, -1, 1, 0])
OUTLET = 8
# Above the bits of its heading, a direction says which edges of a wrapping map it crosses.
HEADING, _ACROSS_X, _ACROSS_Y = 15, 16, 32


@dataclass(frozen=True)
class Flow:
    direction: np.ndarray
    # Flat indices of all cells, each before the cell that it drains to.
    order: np.ndarray
    # The runoff of each cell and of all that lies upstream.
    discharge: np.ndarray

    @property
    def steps(self) -> np.ndarray:
        """Return how far each direction moves a flat index."""
        return _flat_steps(*self.direction.shape)

    @property
    def paths(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return what a kernel needs to follow the water: flat directions, order and steps."""
        return self.direction.ravel(), self.order, self.steps

    def accumulate(self, gains: np.ndarray) -> np.ndarray:
        """Return the sum of `gains` upstream of each cell. Losses cannot take it below zero."""
        total = np.array(gains, np.float32, order="C")
        _carry(total.ravel(), *self.paths)
        return total


def _flat_steps(rows: int, columns: int) -> np.ndarray:
    direction = np.arange(2 * _ACROSS_Y)
    heading = np.minimum(direction & HEADING, OUTLET)
    north = STEP_Y[heading] * np.where(direction & _ACROSS_Y, 1 - rows, 1)
    return north * columns + STEP_X[heading] * np.where(direction & _ACROSS_X, 1 - columns, 1)


def _mark_crossings(lines: np.ndarray, step: np.ndarray, across: int) -> None:
    for edge, outward in ((0, -1), (-1, 1)):
        lines[edge, step[lines[edge] & HEADING] == outward] |= across


@kernel
def step_length(direction: int) -> float:
    """In a kernel, return how many cells long a step is."""
    return float32(1 if direction & HEADING < 4 else 2**0.5)


@kernel
def _weight(drop: float, per_length_squared: float) -> float:
    fall = max(drop, float32(0))
    return fall * fall * float32(per_length_squared)


@kernel
def _choose_row(
    south: np.ndarray, here: np.ndarray, north: np.ndarray, base: float, salt: int, out: np.ndarray
) -> None:
    for x in range(out.size):
        level = here[x + 1]
        w0 = _weight(level - here[x + 2], 1)
        w1 = w0 + _weight(level - north[x + 1], 1)
        w2 = w1 + _weight(level - here[x], 1)
        w3 = w2 + _weight(level - south[x + 1], 1)
        w4 = w3 + _weight(level - north[x + 2], 0.5)
        w5 = w4 + _weight(level - north[x], 0.5)
        w6 = w5 + _weight(level - south[x], 0.5)
        total = w6 + _weight(level - south[x + 2], 0.5)
        bits = uint32(uint32(uint32(x) + salt) * uint32(0x9E3779B1))
        bits = uint32(uint32(bits ^ uint32(bits >> uint32(15))) * uint32(0x85EBCA6B))
        bits = uint32(uint32(bits ^ uint32(bits >> uint32(13))) * uint32(0xC2B2AE35))
        # Clear of 0 and 1, so that rounding never picks a neighbour with no weight.
        pick = total * (float32(int32(bits >> uint32(20))) + float32(0.5)) * float32(1 / 4096)
        passed = (w0 <= pick) + (w1 <= pick) + (w2 <= pick) + (w3 <= pick)
        passed += (w4 <= pick) + (w5 <= pick) + (w6 <= pick)
        out[x] = uint8(passed) if (total > 0) & (level > base) else uint8(OUTLET)


@parallel_kernel
def _choose(walled: np.ndarray, base: float, seed: int, direction: np.ndarray) -> None:
    for y in prange(direction.shape[0]):
        salt = uint32(seed + np.int64(y) * 0x632BE5AB)
        _choose_row(walled[y], walled[y + 1], walled[y + 2], base, salt, direction[y])


@parallel_kernel
def _choose_steepest(walled: np.ndarray, base: float, direction: np.ndarray) -> None:
    for y in prange(direction.shape[0]):
        for x in range(direction.shape[1]):
            level, steepest, best = walled[y + 1, x + 1], float32(0), OUTLET
            for heading in range(OUTLET):
                drop = level - walled[np.int64(y) + 1 + STEP_Y[heading], x + 1 + STEP_X[heading]]
                slope = drop if heading < 4 else drop * float32(0.5**0.5)
                best = heading if slope > steepest else best
                steepest = max(slope, steepest)
            direction[y, x] = best if level > base else OUTLET


@kernel
def _carry(total: np.ndarray, direction: np.ndarray, order: np.ndarray, steps: np.ndarray) -> None:
    for here in order:
        total[here] = max(total[here], float32(0))
        if direction[here] != OUTLET:
            total[uint32(here + steps[direction[here]])] += total[here]


@kernel
def _accumulate(direction: np.ndarray, steps: np.ndarray, discharge: np.ndarray) -> np.ndarray:
    waiting = np.zeros(direction.size, np.uint8)
    for cell in range(direction.size):
        waiting[uint32(cell + steps[direction[cell]])] += direction[cell] != OUTLET
    order = np.empty(direction.size, np.uint32)
    placed = uint32(0)
    for source in range(direction.size):
        if waiting[source]:
            continue
        here = uint32(source)
        # Follow the stream while it completes cells that the scan has already passed.
        while True:
            order[placed] = here
            placed = uint32(placed + 1)
            if direction[here] == OUTLET:
                break
            below = uint32(here + steps[direction[here]])
            discharge[below] += discharge[here]
            waiting[below] -= 1
            if (waiting[below] != 0) | (below > source):
                break
            here = below
    return order


def route(
    filled: np.ndarray,
    base_m: float,
    runoff: np.ndarray,
    seed: int | None = None,
    wrap: Wrap = NO_WRAP,
) -> Flow:
    """Route `runoff` over land without basins, by the steepest descent unless there is a `seed`.

    Cells at `base_m` and below swallow it.
    """
    walled = wrap.pad(filled, 1, constant_values=1e9)
    direction = np.empty(filled.shape, np.uint8)
    if seed is None:
        _choose_steepest(walled, np.float32(base_m), direction)
    else:
        _choose(walled, np.float32(base_m), seed, direction)
    if wrap.y:
        _mark_crossings(direction, STEP_Y, _ACROSS_Y)
    if wrap.x:
        _mark_crossings(direction.T, STEP_X, _ACROSS_X)
    discharge = np.array(runoff, np.float32, order="C")
    order = _accumulate(direction.ravel(), _flat_steps(*filled.shape), discharge.ravel())
    return Flow(direction, order, discharge)
