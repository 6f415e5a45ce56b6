"""Routes paths between points. It works on a whole map, or on a window of one."""

from dataclasses import dataclass

import numpy as np

from ...algorithms.planar.distances import distance, distance_to_segments
from ...algorithms.planar.polylines import clamp_to_map, resample, wrap_onto_map
from ...core import filtering, portable
from ...core.errors import OrogenError
from ...core.grid import Grid, resample_nearest, steepness
from ...core.stage import Arrays
from ...schema.play_tables import places_of
from .curves import curve_through
from .moves import BARRED, Land, Limits
from .search import Bins, States, search, way_back
from .settings import PathSettings

# The fraction of the maximum grade that the search uses, on a grid and on a surface of the
# path's own. The rest is a margin for the curves and the profile.
_GRID_FRACTION, _SURFACE_FRACTION = 0.76, 0.85
# The side of a square of the search, unless the map is small or too many bins would come of it.
_SQUARE_M, _FEWEST_SQUARES, _MOST_BINS = 28, 64, 270_000
# A step's length in squares, and the longest tunnel or viaduct in steps.
_STEP_SQUARES, _SPAN_STEPS = 1.2, 14
_HEADINGS = 20
# A hairpin's radius in widths of the path, and at least in cells.
_HAIRPIN_WIDTHS, _HAIRPIN_CELLS = 1.8, 0.3
# While some hubs stay apart, the search is repeated with the grade this many times as steep.
_CONCESSIONS = 1, 2, 6, 30
# How far a road may miss a point between its ends.
_NEAR_M = 100
_WATER_TOLL, _RETRACING_TOLL, _AVOIDED_TOLL = 30, 30, 1000


@dataclass
class Router:
    """Finds ways over one piece of land.

    Attributes:
        settings: The grade and the width.
        grid: The grid of `height` and `toll`.
        height: The surface of the ground or the water, in metres.
        toll: The cost of a metre of level path, about 1 on open ground, or `BARRED`.
        cell_m: The cell of the grid on which the grade must hold, or 0 for none.
        has_structures: Whether tunnels and viaducts may be used.
    """

    settings: PathSettings
    grid: Grid
    height: np.ndarray
    toll: np.ndarray
    cell_m: float = 0
    has_structures: bool = True

    def __post_init__(self) -> None:
        grid = self.grid
        maps = (
            np.ascontiguousarray(grid.wrap.close(e), np.float32) for e in (self.height, self.toll)
        )
        self._land = Land(next(maps), next(maps), 1 / grid.cell_m, grid.wrap.x, grid.wrap.y)

    def _bins(self, square_m: float, grade: float, territory: np.ndarray) -> Bins:
        grid, land = self.grid, self._land
        rows, columns = (max(round(side / square_m), 1) for side in (grid.length_m, grid.width_m))
        # The corners, the middles of the sides and the centre of each square.
        shape, inside = (2 * rows + 1, 2 * columns + 1), np.s_[1::2, 1::2]
        wrap = grid.closed().wrap
        height = filtering.resample(land.height, shape, wrap)
        toll = resample_nearest(land.toll, shape)
        # A step at the full grade must always reach another band, or a climb could stall.
        per_band = 1.04 / (grade * _STEP_SQUARES * square_m)
        high, low = (
            s * filtering.maximum_filter_3x3(s * height, wrap)[inside] * per_band for s in (1, -1)
        )
        is_steep = (high - low > 0.8) & (
            -filtering.maximum_filter_3x3(-toll, wrap)[inside] < BARRED / 2
        )
        high, low = high + 0.5, low - 0.5
        counts = np.where(is_steep, 2 * (np.floor(high) - np.floor(low) + 1), 1).astype(np.int64)
        # The far edge of a map that does not wrap belongs to the last square.
        per_y, per_x = (
            (count - 1e-6 * (not wraps)) / side
            for count, side, wraps in zip(
                (rows, columns), (grid.length_m, grid.width_m), grid.wrap, strict=True
            )
        )
        labels = np.ascontiguousarray(resample_nearest(territory, shape)[inside], np.int64)
        lowest = np.floor(low).astype(np.int64).ravel()
        return Bins(np.r_[0, counts.cumsum()], lowest, labels, per_x, per_y, per_band)

    def _prepare(self, grade: float, territory: np.ndarray) -> tuple[Limits, Bins]:
        radius_m = max(_HAIRPIN_WIDTHS * self.settings.width_m, _HAIRPIN_CELLS * self.cell_m)
        size_m = self.grid.size_m
        square_m = max(min(_SQUARE_M, size_m / _FEWEST_SQUARES), size_m / 320, 0.7 * self.cell_m)
        bins = self._bins(square_m, grade, territory)
        if (excess := int(bins.first[-1]) / _MOST_BINS) > 1:
            square_m *= float(np.sqrt(excess))
            bins = self._bins(square_m, grade, territory)
        step_m = _STEP_SQUARES * square_m
        span_m = _SPAN_STEPS * step_m * self.has_structures
        values = grade, step_m, min(radius_m, 0.6 * step_m), self.cell_m, span_m
        return Limits(*map(float, values)), bins

    def link(
        self,
        hubs: np.ndarray,
        patience: float,
        territory: np.ndarray | None = None,
        linked: int = 0,
        heading: complex = 0,
    ) -> dict[tuple[int, int], float]:
        """Return the cost of the way between each two hubs that have one, the lower index first.

        Args:
            hubs: Places as x + iy in metres.
            patience: How far the search goes on, as a factor of the cost at which it joined all
                hubs. The further, the more links it finds.
            territory: Labels over the map, at any resolution, negative for unclaimed land. A way
                pays extra in a territory other than its hub's.
            linked: How many of the first hubs count as joined already.
            heading: The unit direction of a way that arrives at the first hub, and goes on.
        """
        territory = np.full((2, 2), -1) if territory is None else territory
        turns = portable.cis(2 * np.pi / _HEADINGS * np.arange(_HEADINGS))
        turns = np.column_stack([turns.real, turns.imag])
        fraction = _GRID_FRACTION if self.cell_m else _SURFACE_FRACTION
        for factor in _CONCESSIONS:
            grade = factor * fraction * self.settings.max_grade
            self.limits, bins = self._prepare(grade, territory)
            found = search(self._land, self.limits, bins, hubs, heading, turns, linked, patience)
            self._states: States = found[0]
            if found[1]:
                break
        costs = self._states.link_cost
        return {
            (a, b): float(costs[a, b]) for a, b in np.argwhere(np.triu(costs < BARRED)).tolist()
        }

    def pegs(self, one: int, other: int) -> np.ndarray:
        """Return the x, y and z of the corners of the way between two hubs of the last `link`."""
        states = self._states
        first = way_back(states, states.link_state[one, other])[::-1]
        second = way_back(states, states.link_state[other, one])
        gap = (second[0] - first[-1])[:2]
        second[:, :2] += np.array(self.grid.shortest(*gap)) - gap
        return np.vstack([first, second])

    def curve(self, pegs: np.ndarray) -> np.ndarray:
        """Return a smooth line along some pegs. Its points are uneven."""
        return clamp_to_map(curve_through(pegs, self._land, self.limits), self.grid)


def route_through(
    settings: PathSettings, grid: Grid, arrays: Arrays, points: np.ndarray, avoided: np.ndarray
) -> np.ndarray:
    """Return a line by `points` in their order, for a road with a surface of its own.

    Points and line are x + iy in metres from the grid's first sample. `arrays` holds `height` and
    `water_depth`. `avoided` is 1 where the line must keep off if it can, and 0.001 where a metre
    costs double.
    """
    ground, slope = arrays["height"] + arrays["water_depth"], steepness(arrays["height"], grid)
    toll = 1 + (0.3 * settings.width_m * slope.clip(max=3)) ** 2
    toll += _WATER_TOLL * (arrays["water_depth"] > 0) + _AVOIDED_TOLL * avoided
    parts: list[np.ndarray] = []
    start, heading, legs_m = points[0], 0j, distance(points[1:], points[:-1], grid)
    for number, end in enumerate(points[1:], start=1):
        router = Router(settings, grid, ground, toll)
        if not router.link(np.array([start, end]), patience=1, heading=heading):
            raise OrogenError("No way was found between two points of a road.")
        pegs = router.pegs(0, 1)
        if number < len(legs_m):
            # The next leg takes over as soon as this one is near its point.
            near_m = min(_NEAR_M, float(legs_m[number - 1 : number + 1].min()) / 10)
            pegs = pegs[
                : max(int((distance(places_of(pegs), end, grid) <= near_m).argmax()), 1) + 1
            ]
            start, step = (
                wrap_onto_map(places_of(pegs[-1:]), grid)[0],
                np.diff(places_of(pegs[-2:])),
            )
            heading = complex(step[0]) / max(float(portable.absolute(step)[0]), 1e-9)
        if parts:
            pegs[:, :2] += parts[-1][-1, :2] - pegs[0, :2]
        parts.append(pegs[bool(parts) :])
        # Keep the next leg from running back along this one.
        leg, clear_m = places_of(pegs), max(3 * settings.width_m, router.limits.step_m)
        beside = distance_to_segments(grid, leg[:-1], leg[1:], clear_m, grid.cell_m) < 0
        at_end = distance_to_segments(grid, leg[-1:], leg[-1:], 2 * clear_m, grid.cell_m) < 0
        toll = toll + _RETRACING_TOLL * (beside & ~at_end)
    return resample(router.curve(np.vstack(parts)), min(grid.cell_m, settings.width_m))[0]
