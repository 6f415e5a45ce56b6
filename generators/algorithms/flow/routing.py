"""Single-direction flow routing and flow accumulation.

Each cell drains to one of its eight neighbours, its receiver. With the slope S = drop / distance:

    D8:          the neighbour with the largest S (O'Callaghan and Mark 1984)
    stochastic:  a random lower neighbour, with probability S^2 / sum(S^2)
    discharge[cell] = runoff[cell] + sum(discharge[donor] for each donor that drains to it)

Finished terrain is measured with D8. Erosion uses the stochastic rule, because D8 would align the
valleys that it cuts with the grid's eight directions (Fairfield and Leymarie 1991). The exponent 2
is set by eye. Discharge has the unit of the runoff.

A cell at or below base level, or with no lower neighbour, is an outlet. Flow crosses an edge that
wraps, and no other.
"""

from dataclasses import dataclass

import numpy as np
from numba import float32, int32, prange, uint8, uint32

from ...core.jit import kernel, parallel_kernel
from ...core.wrapping import NO_WRAP, Wrap

# Offsets by heading: E, N, W, S, NE, NW, SW, SE, and last `OUTLET`, which has no receiver.
STEP_Y = np.array([0, 1, 0, -1, 1, 1, -1, -1, 0])
STEP_X = np.array([1, 0, -1, 0, 1, -1, -1, 1, 0])
OUTLET = 8
# `direction & HEADING` is the heading. The two higher bits flag a step across a wrapping edge.
HEADING, _ACROSS_X, _ACROSS_Y = 15, 16, 32


@dataclass(frozen=True)
class Flow:
    """A drainage network, in which each cell has at most one receiver."""

    # uint8 [y, x]: the heading to the receiver, and the flags for crossing a seam.
    direction: np.ndarray
    # Flat indices of all cells in topological order: each comes before its receiver.
    order: np.ndarray
    # float32 [y, x]: the runoff of each cell plus that of all cells upstream.
    discharge: np.ndarray

    @property
    def steps(self) -> np.ndarray:
        """Offsets by direction: the receiver of a flat index is `cell + steps[direction]`."""
        return _flat_steps(*self.direction.shape)

    @property
    def paths(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The network as arguments for a kernel: flattened directions, `order` and `steps`."""
        return self.direction.ravel(), self.order, self.steps

    def accumulate(self, gains: np.ndarray) -> np.ndarray:
        """Return the sum of `gains` [y, x] over each cell and all cells upstream of it.

        Gains may be negative. The running total is clamped at zero in every cell.
        """
        total = np.array(gains, np.float32, order="C")
        _accumulate_in_order(total.ravel(), *self.paths)
        return total


def _flat_steps(rows: int, columns: int) -> np.ndarray:
    direction = np.arange(2 * _ACROSS_Y)
    heading = np.minimum(direction & HEADING, OUTLET)
    north = STEP_Y[heading] * np.where(direction & _ACROSS_Y, 1 - rows, 1)
    return north * columns + STEP_X[heading] * np.where(direction & _ACROSS_X, 1 - columns, 1)


def _mark_crossings(lines: np.ndarray, step: np.ndarray, across: int) -> None:
    """Set the flag `across` on the cells of the first and last line that drain outward."""
    for edge, outward in ((0, -1), (-1, 1)):
        lines[edge, step[lines[edge] & HEADING] == outward] |= across


@kernel
def step_length(direction: int) -> float:
    """Return the distance to the receiver in cells: 1, or sqrt(2) on a diagonal."""
    return float32(1 if direction & HEADING < 4 else np.sqrt(2.0))


@kernel
def _slope_squared(drop: float, per_length_squared: float) -> float:
    fall = max(drop, float32(0))
    return fall * fall * float32(per_length_squared)


@kernel
def _choose_random_row(
    south: np.ndarray, here: np.ndarray, north: np.ndarray, base: float, salt: int, out: np.ndarray
) -> None:
    """Draw the receivers of one row from cumulative weights. The three input rows are padded."""
    for x in range(out.size):
        level = here[x + 1]
        w0 = _slope_squared(level - here[x + 2], 1)
        w1 = w0 + _slope_squared(level - north[x + 1], 1)
        w2 = w1 + _slope_squared(level - here[x], 1)
        w3 = w2 + _slope_squared(level - south[x + 1], 1)
        w4 = w3 + _slope_squared(level - north[x + 2], 0.5)
        w5 = w4 + _slope_squared(level - north[x], 0.5)
        w6 = w5 + _slope_squared(level - south[x], 0.5)
        total = w6 + _slope_squared(level - south[x + 2], 0.5)
        # Hash the cell's position, so that the draw does not depend on the order of threads.
        bits = uint32(uint32(uint32(x) + salt) * uint32(0x9E3779B1))
        bits = uint32(uint32(bits ^ uint32(bits >> uint32(15))) * uint32(0x85EBCA6B))
        bits = uint32(uint32(bits ^ uint32(bits >> uint32(13))) * uint32(0xC2B2AE35))
        # Clear of 0 and 1, so that rounding never picks a neighbour with no weight.
        pick = total * (float32(int32(bits >> uint32(20))) + float32(0.5)) * float32(1 / 4096)
        passed = (w0 <= pick) + (w1 <= pick) + (w2 <= pick) + (w3 <= pick)
        passed += (w4 <= pick) + (w5 <= pick) + (w6 <= pick)
        out[x] = uint8(passed) if (total > 0) & (level > base) else uint8(OUTLET)


@parallel_kernel
def _choose_random(padded: np.ndarray, base: float, seed: int, direction: np.ndarray) -> None:
    for y in prange(direction.shape[0]):
        salt = uint32(seed + np.int64(y) * 0x632BE5AB)
        _choose_random_row(padded[y], padded[y + 1], padded[y + 2], base, salt, direction[y])


@parallel_kernel
def _choose_steepest(padded: np.ndarray, base: float, direction: np.ndarray) -> None:
    for y in prange(direction.shape[0]):
        for x in range(direction.shape[1]):
            level, steepest, best = padded[y + 1, x + 1], float32(0), OUTLET
            for heading in range(OUTLET):
                drop = level - padded[np.int64(y) + 1 + STEP_Y[heading], x + 1 + STEP_X[heading]]
                slope = drop if heading < 4 else drop * float32(np.sqrt(0.5))
                best = heading if slope > steepest else best
                steepest = max(slope, steepest)
            direction[y, x] = best if level > base else OUTLET


@kernel
def _accumulate_in_order(
    total: np.ndarray, direction: np.ndarray, order: np.ndarray, steps: np.ndarray
) -> None:
    for here in order:
        total[here] = max(total[here], float32(0))
        if direction[here] != OUTLET:
            total[uint32(here + steps[direction[here]])] += total[here]


@kernel
def _sort_and_accumulate(
    direction: np.ndarray, steps: np.ndarray, discharge: np.ndarray
) -> np.ndarray:
    """Accumulate `discharge` in place, and return the cells in topological order."""
    donors_left = np.zeros(direction.size, np.uint8)
    for cell in range(direction.size):
        donors_left[uint32(cell + steps[direction[cell]])] += direction[cell] != OUTLET
    order = np.empty(direction.size, np.uint32)
    placed = uint32(0)
    for source in range(direction.size):
        if donors_left[source]:
            continue
        here = uint32(source)
        # Go on downstream while the receiver has no donors left and lies behind the scan.
        while True:
            order[placed] = here
            placed = uint32(placed + 1)
            if direction[here] == OUTLET:
                break
            below = uint32(here + steps[direction[here]])
            discharge[below] += discharge[here]
            donors_left[below] -= 1
            if (donors_left[below] != 0) | (below > source):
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
    """Choose each cell's receiver, and accumulate runoff downstream.

    Args:
        filled: Heights in metres, [y, x], from `fill_depressions`.
        base_m: The base level. Cells at or below it are outlets.
        runoff: The water that each cell contributes, [y, x], in any unit.
        seed: Selects stochastic routing. Without it, routing is D8.
        wrap: The axes that are periodic.
    """
    padded = wrap.pad(filled, 1, constant_values=1e9)
    direction = np.empty(filled.shape, np.uint8)
    if seed is None:
        _choose_steepest(padded, np.float32(base_m), direction)
    else:
        _choose_random(padded, np.float32(base_m), seed, direction)
    return network(direction, runoff, wrap)


def network(direction: np.ndarray, runoff: np.ndarray, wrap: Wrap) -> Flow:
    """Order the cells by their headings [y, x], which it takes over, and accumulate the runoff."""
    if wrap.y:
        _mark_crossings(direction, STEP_Y, _ACROSS_Y)
    if wrap.x:
        _mark_crossings(direction.T, STEP_X, _ACROSS_X)
    discharge = np.array(runoff, np.float32, order="C")
    order = _sort_and_accumulate(
        direction.ravel(), _flat_steps(*direction.shape), discharge.ravel()
    )
    return Flow(direction, order, discharge)
