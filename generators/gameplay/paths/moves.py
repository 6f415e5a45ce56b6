"""What it costs a path to move in a straight line, and to turn. search.py chains such moves.

Costs are in metres of level path on open ground. A metre of a move costs:

    on the ground   toll + (grade / steepest grade)^2 / 2 + (w / _EARTHWORK_M)^2
                    + max(w - OPEN_M, 0)^2
    in a tunnel     _TUNNEL_COST
    on a viaduct    _VIADUCT_COST + _PIER_COST * e

    e  the path's height above the ground. Beyond `OPEN_M` either way it needs a structure
    w  how far the ground must move: |e|, and on a grid what it takes to tilt a cell to the grade

Each structure also costs `_PORTAL_COST`. All weights are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ...core.jit import inline_kernel, leaf_kernel

# The deepest cut and the highest fill that a path is planned with.
OPEN_M = 7.0
# The cost of a move that cannot be made.
BARRED = 1e20
# A turn whose cosine is below this is a hairpin.
HAIRPIN_COSINE = 0.1
# The depth of cut or fill that doubles the cost of a path.
_EARTHWORK_M = 2.0
_TUNNEL_COST, _VIADUCT_COST, _PIER_COST, _PORTAL_COST = 55.0, 38.0, 1.0, 800.0
# In steps: the cost of a turn for each squared radian, and of a hairpin.
_TURN_COST, _HAIRPIN_COST = 4.0, 18.0
# A toll from which not even a structure may pass for less.
_FORBIDDING_TOLL = 900.0
# A surface that is this level is a lake's, whose bed a tunnel might not clear.
_STILL_SLOPE = 1e-4


class Land(NamedTuple):
    """The ground to cross. Its maps repeat their first row or column where they wrap."""

    height: np.ndarray
    toll: np.ndarray
    per_cell: float
    wraps_x: bool
    wraps_y: bool


class Limits(NamedTuple):
    """What a path may do."""

    grade: float
    step_m: float
    hairpin_radius_m: float
    # The cell of the grid on which the grade must hold, or 0 if the path has a surface of its own.
    cell_m: float
    # The longest tunnel or viaduct, or 0 for none.
    span_m: float


@leaf_kernel
def _onto_axis(place: float, period: float, wraps: bool) -> tuple[float, bool]:
    """Return a coordinate wrapped or clamped onto the map, and whether it lay beyond an edge."""
    if wraps:
        place -= period * np.floor(place / period)
    return min(max(place, 0.0), period), not -1e-6 <= place <= period + 1e-6


@inline_kernel
def probe(land: Land, x: float, y: float) -> tuple[float, float, float, float, float]:
    """Return the ground's height, its slopes along x and y, its cell's twist, and the toll."""
    rows, columns = land.height.shape
    u, v = x * land.per_cell, y * land.per_cell
    outside = False
    if not (0 <= u <= columns - 1 and 0 <= v <= rows - 1):
        u, beyond_x = _onto_axis(u, columns - 1.0, land.wraps_x)
        v, beyond_y = _onto_axis(v, rows - 1.0, land.wraps_y)
        outside = beyond_x or beyond_y
    column, row = np.uint32(min(int(u), columns - 2)), np.uint32(min(int(v), rows - 2))
    toll = BARRED if outside else float(land.toll[np.uint32(v + 0.5), np.uint32(u + 0.5)])
    u, v, first = u - int(column), v - int(row), np.float64(land.height[row, column])
    east, north = land.height[row, column + 1] - first, land.height[row + 1, column] - first
    twist = land.height[row + 1, column + 1] - first - east - north
    east += twist * v
    height = first + east * u + north * v
    return height, east * land.per_cell, (north + twist * u) * land.per_cell, twist, toll


@inline_kernel
def move_cost(
    land: Land,
    limits: Limits,
    start: tuple[float, float, float],
    end: tuple[float, float, float],
    most: float,
) -> float:
    """Return the cost of a straight move between two x, y and z, or `BARRED` if over `most`."""
    dx, dy, rise = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    length = np.sqrt(dx * dx + dy * dy) + 1e-9
    count = int(length / max(0.8 / land.per_cell, limits.step_m / 3.1)) + 1
    per_length, per_count = 1 / length, 1 / count
    total, was_open = 0.5 * rise * rise * per_length / limits.grade**2, True
    for index in range(count, 0, -1):
        t = index * per_count
        height, east, north, twist, toll = probe(land, start[0] + t * dx, start[1] + t * dy)
        above = start[2] + t * rise - height
        is_open = abs(above) <= OPEN_M or limits.span_m == 0
        if is_open:
            work = abs(above)
            if limits.cell_m:
                excess = max(abs(east * dx + north * dy) * per_length - limits.grade, 0.0)
                work += 0.4 * excess * limits.cell_m + 0.15 * abs(twist)
            rate = toll + (work / _EARTHWORK_M) ** 2 + max(work - OPEN_M, 0.0) ** 2
        else:
            rate = _TUNNEL_COST if above < 0 else _VIADUCT_COST + _PIER_COST * above
            if above < 0 and abs(east) + abs(north) < _STILL_SLOPE:
                return BARRED
            rate += toll * (toll >= _FORBIDDING_TOLL)
            # On wide cells all ground is dearer, and structures must not gain by that.
            rate += limits.cell_m
            total += _PORTAL_COST * (1 + limits.cell_m / 15) * was_open
        total, was_open = total + rate * length * per_count, is_open
        if total >= most:
            return BARRED
    return total


@leaf_kernel
def turn_cost(limits: Limits, cosine: float, slope: float) -> float:
    """Return the cost of a turn on ground of this slope, as rise over run."""
    if cosine >= HAIRPIN_COSINE:
        return _TURN_COST * limits.step_m * 2 * (1 - cosine)
    # A hairpin runs straight up the slope at its apex, so it needs a platform.
    reach_m = limits.hairpin_radius_m + limits.cell_m / 2
    work = (max(slope - limits.grade, 0.0) * reach_m / _EARTHWORK_M) ** 2
    return _HAIRPIN_COST * limits.step_m + work * 3 * reach_m * (1 + work / 12)
