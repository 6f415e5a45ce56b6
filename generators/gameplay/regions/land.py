"""Gives each region a floor, and raises ranges between them.

Every border has a saddle. Where a region has no shore, the saddle toward a lower one is a gorge,
through which its rivers leave.
"""

from dataclasses import dataclass

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...algorithms.flow.tracing import trace_downstream
from ...algorithms.noise.perlin import perlin
from ...algorithms.planar.distances import distance_transform
from ...algorithms.planar.earthworks import cut_and_fill
from ...algorithms.planar.polylines import arc_lengths, cells_to_polyline, nearest_to, smooth
from ...core.grid import blur, smoothstep
from ...core.seeds import derive
from .layout import Layout, borders
from .settings import RegionSettings

# The share of a range's height that is left in a saddle.
_SADDLE = 0.34
# In regions' widths.
_DEEPEST_POND = 0.004
# Rise over run along a gorge's bed.
_FALL = 0.012


@dataclass(frozen=True)
class Lands:
    """Regions on the coarse grid."""

    layout: Layout
    numbers: np.ndarray
    land: np.ndarray
    # The distance from the sea, or from an edge by which rivers leave.
    inland_m: np.ndarray
    # The flat indices along the border of each pair of neighbours.
    sides: dict[tuple[int, int], np.ndarray]

    @staticmethod
    def of(layout: Layout, land: np.ndarray) -> "Lands":
        numbers = layout.numbers(layout.coarse)
        one, other = borders(numbers, land, layout.coarse)
        pairs = np.column_stack([numbers.flat[one], numbers.flat[other]])
        sides = {(a, b): one[(pairs == (a, b)).all(axis=1)] for a, b in np.unique(pairs, axis=0)}
        return Lands(
            layout, numbers, land, distance_transform(land, layout.coarse, bool(land.all())), sides
        )

    def outlets(self, seed: int) -> dict[int, int]:
        """Return the region that each drains through, or itself, from the lowest to the highest."""
        layout, count = self.layout, len(self.layout.centres)
        shore = self.land & (self.inland_m < 1.5 * layout.coarse.cell_m)
        shore_m = np.bincount(self.numbers[shore], minlength=count) * layout.coarse.cell_m
        open_to_sea = shore_m > 0.5 * layout.width_m
        # The land rises toward the north and the interior.
        rank = layout.centres.imag / layout.width_m - 1.2 * open_to_sea
        rank = rank + np.random.default_rng(seed).normal(0, 0.4, count)
        found: dict[int, int] = {}
        while len(found) < count:
            ways = [(rank[n], 0, n, n) for n in np.flatnonzero(open_to_sea) if n not in found]
            for pair, side in self.sides.items():
                for own, lower in (pair, pair[::-1]):
                    if lower in found and own not in found and not open_to_sea[own]:
                        ways.append((rank[own], -len(side), own, lower))
            left = [(rank[n], 0, n, n) for n in range(count) if n not in found]
            *_, own, lower = min(ways or left)
            found[int(own)] = int(lower)
        return found

    def slopes(self, openness: float, seed: int) -> np.ndarray:
        """Return 1 on the borders, falling to 0 where the floors begin."""
        coarse, count = self.layout.coarse, len(self.layout.centres)
        if not self.sides:
            return np.zeros(coarse.shape, np.float32)
        clear = np.ones(coarse.shape, bool)
        clear.flat[np.concatenate(list(self.sides.values()))] = False
        spurs = perlin(coarse, derive(seed, "spurs"), 0.45 * self.layout.width_m, 3)
        away_m = distance_transform(clear, coarse, edges=False) * np.exp(
            np.float32(0.25) * np.tanh(spurs)
        )
        own = (away_m[self.land & (self.numbers == n)] for n in range(count))
        foot_m = np.array([np.quantile(each, 1 - openness) if each.size else 0 for each in own])
        # An open shore would otherwise give its region a far wider range than the others have.
        foot_m = np.minimum(foot_m, 1.15 * np.median(foot_m)).clip(1.5 * coarse.cell_m)
        foot = blur(foot_m.astype(np.float32)[self.numbers], self.layout.width_m / 10, coarse)
        return (1 - away_m / foot).clip(0, 1)


def _from_line(places: np.ndarray, start: complex, end: complex, lands: Lands) -> np.ndarray:
    offsets = nearest_to(0, places - np.complex64(start), lands.layout.coarse)
    run = complex(nearest_to(0, np.array(end - start), lands.layout.coarse))
    return abs(offsets - run * (offsets / (run or 1)).real.clip(0, 1))


def standing(lands: Lands, outlets: dict[int, int], seed: int) -> np.ndarray:
    """Return the share of the ranges' height that the saddles and gorges leave."""
    layout, random = lands.layout, np.random.default_rng(derive(seed, "saddles"))
    x, y = layout.places(layout.coarse)
    places = (x + 1j * y).astype(np.complex64)
    left_over = np.ones(places.shape, np.float32)
    for (a, b), side in lands.sides.items():
        line = places.flat[side]
        off_m = sum(_from_line(line, layout.centres[n], layout.centres[n], lands) for n in (a, b))
        saddle = line[np.argsort(off_m)[int(random.uniform(0, 0.4) * len(line))]]
        is_gorge = outlets[a] == b or outlets[b] == a
        near = (lands.numbers == a) | (lands.numbers == b)
        away_m = np.minimum(
            *(_from_line(places[near], saddle, layout.centres[n], lands) for n in (a, b))
        )
        left = 0 if is_gorge else _SADDLE * random.uniform(0.8, 1.3)
        notch = left + (1 - left) * smoothstep(0, 0.2 * layout.width_m, away_m)
        left_over[near] = np.minimum(left_over[near], notch)
    return blur(left_over, layout.coarse.cell_m, layout.coarse)


def relief_m(
    settings: RegionSettings, lands: Lands, floors_m: np.ndarray, ranges: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights above the lowest floor, and 1 where a high floor drops to the shore.

    `ranges` is 1 on a crest and 0 on a floor.
    """
    coarse, width_m = lands.layout.coarse, lands.layout.width_m
    floor = blur(floors_m.astype(np.float32)[lands.numbers], width_m / 12, coarse)
    peaks = 1 + 0.3 * np.tanh(perlin(coarse, derive(seed, "peaks"), 0.5 * width_m, 3))
    swell = 1 + np.tanh(perlin(coarse, derive(seed, "swell"), 0.5 * width_m, 3, 0.4))
    mountains_m = np.float32(settings.mountains_m)
    # Floors rise a little toward the ranges, so that they drain.
    floor += mountains_m * (0.18 * blur(ranges, width_m / 7, coarse) + 0.02 * swell)
    crests = mountains_m * peaks * ranges**1.25
    if lands.land.all():
        return floor + crests, np.zeros_like(floor)
    # A high floor needs long to come down to the shore. A range ends there as a headland.
    inland = lands.inland_m / (0.08 * width_m + 1.2 * floor)
    bluffs = smoothstep(1.1, 0.8, inland) * smoothstep(0.02 * width_m, 0.05 * width_m, floor)
    crests *= smoothstep(-0.3, 1, lands.inland_m / (0.7 * mountains_m + 1))
    return floor * smoothstep(0, 1, inland) + crests, bluffs


def gorges_m(height: np.ndarray, lands: Lands, seed: int) -> np.ndarray:
    """Return how far to cut the land, so that no floor lies under a lake."""
    coarse, base_m = lands.layout.coarse, lands.layout.coarse.base_m(height)
    filled = fill_depressions(height, base_m, coarse.wrap)
    flow, dammed = route(filled, base_m, np.ones_like(height), wrap=coarse.wrap), filled - height
    # The way out over a filled basin is a straight line.
    east, north = (perlin(coarse, derive(seed, f"gorge {a}"), 16 * coarse.cell_m, 2) for a in "xy")
    cut, bends = height, 1.5 * coarse.cell_m * (east + 1j * north)
    for number in range(len(lands.layout.centres)):
        deepest = int((dammed * (lands.numbers == number)).argmax())
        if dammed.flat[deepest] < _DEEPEST_POND * lands.layout.width_m:
            continue
        cells = trace_downstream(
            deepest, flow.direction.ravel(), flow.steps, (height < base_m).ravel()
        )
        line, ground = (
            smooth(cells_to_polyline(cells, coarse) + bends.flat[cells], 2),
            height.flat[cells],
        )
        fall = _FALL * arc_lengths(line)
        bed = (np.minimum.accumulate(ground + fall) - fall).clip(max(base_m, height.min()))
        ends, levels = (line[:-1], line[1:]), (bed[:-1], bed[1:])
        cut = cut_and_fill(
            cut, coarse, ends, levels, coarse.cell_m, abs(ground - bed)[1:] + 5, fills=False
        )[0]
    return height - cut
