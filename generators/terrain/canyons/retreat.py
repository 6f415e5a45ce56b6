"""Scarp retreat: the walls wear back from the streams, each bed at its own uneven pace.

    |grad X| = resistance * f(sum over i of blend_i(X) * pattern_i)
    f(n)     = 1 + n + n^2 if n > 0, or else 1 / (1 - n)

X is the setback of profile.py in metres, and is given along the streams. It is solved by the fast
sweeping method (Zhao 2005) on the axial and the diagonal stencil. X only rises away from the
streams, so the walls have no pits. Fronts meet in pointed spurs, and cross the edges that wrap.
"""

from itertools import cycle

import numpy as np
from numba import float32, uint32

from ...core.grid import Grid
from ...core.jit import kernel, leaf_kernel

# The setback of a sample that no front has reached.
UNREACHED = np.float32(1e9)
# A sample settles once it would move by less than this share of a step.
_TOLERANCE = np.float32(0.03)


@leaf_kernel
def _arrival(one: float, other: float, step: float) -> float:
    """Solve for a sample whose upwind neighbours along two axes at right angles are given."""
    gap = abs(one - other)
    if gap >= step:
        return min(one, other) + step
    return float32(0.5) * (one + other + np.sqrt(float32(2) * step * step - gap * gap))


@kernel
def _sweep(
    setback: np.ndarray,
    stale: np.ndarray,
    rock: np.ndarray,
    blend: np.ndarray,
    per_m: float,
    tolerance: float,
    turn: int,
) -> bool:
    """Update the `stale` samples of a padded map from one corner, and tell whether any moved.

    `rock` [y, x] holds the resistance of a cell, followed by the patterns.
    """
    rows, columns, moved = rock.shape[0], rock.shape[1], False
    for j in range(rows):
        y = rows - 1 - j if turn & 1 else j
        south, here, north, waiting = setback[y], setback[y + 1], setback[y + 2], stale[y + 1]
        for i in range(columns):
            x = uint32(columns - 1 - i if turn & 2 else i)
            middle, east = uint32(x + 1), uint32(x + 2)
            if not waiting[middle]:
                continue
            waiting[middle] = False
            a, b = min(here[x], here[east]), min(south[middle], north[middle])
            c, d = min(south[x], north[east]), min(south[east], north[x])
            row, uneven = uint32(min(min(a, b) * per_m, float32(len(blend) - 1))), float32(0)
            for pattern in range(blend.shape[1]):
                uneven += blend[row, pattern] * rock[y, x, pattern + 1]
            step = float32(1) + abs(uneven) + uneven * uneven
            step = step if uneven > 0 else float32(1) / (float32(1) - uneven)
            step *= rock[y, x, 0]
            found = min(_arrival(a, b, step), _arrival(c, d, step * float32(np.sqrt(2.0))))
            if found < here[middle] - tolerance * step:
                here[middle], moved = found, True
                waiting[x] = waiting[east] = True
                for column in (x, middle, east):
                    stale[y, column] = stale[y + 2, column] = True
    return moved


def retreat(
    setback: np.ndarray,
    grid: Grid,
    resistance: np.ndarray,
    patterns: tuple[np.ndarray, ...] = (),
    blend: np.ndarray | None = None,
    per_m: float = 0,
) -> np.ndarray:
    """Return the setback of every sample, given that of some. The others start at `UNREACHED`.

    Row n of `blend` weighs the `patterns` at the setback n / `per_m`.
    """
    rock = np.stack([resistance * np.float32(grid.cell_m), *patterns], axis=-1, dtype=np.float32)
    blend = np.zeros((1, 0), np.float32) if blend is None else blend.astype(np.float32)
    found = grid.wrap.pad(setback.astype(np.float32), 1, constant_values=UNREACHED)
    stale, terms = np.ones(found.shape, bool), (rock, blend, np.float32(per_m), _TOLERANCE)
    for turn in cycle((0, 3, 1, 2)):
        if not _sweep(found, stale, *terms, turn):
            break
        for axis in np.flatnonzero(grid.wrap):
            lines, waiting = np.moveaxis(found, axis, 0), np.moveaxis(stale, axis, 0)
            lines[[0, -1]], waiting[[1, -2]] = lines[[-2, 1]], True
    return found[1:-1, 1:-1].copy()
