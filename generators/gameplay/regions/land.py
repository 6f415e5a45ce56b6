"""Shapes the regions: a flat floor for each, and mountain ranges along their borders.

Every border has a saddle, or pass. Where a region has little or no shore, the saddle toward the
region that it drains into is cut down to the floor, as a gorge for its rivers. This is no physical
model, and all constants are set by eye.
"""

from dataclasses import dataclass

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...algorithms.flow.tracing import trace_downstream
from ...algorithms.noise.perlin import perlin
from ...algorithms.planar.distances import distance_transform
from ...algorithms.planar.earthworks import cut_and_fill
from ...algorithms.planar.polylines import arc_lengths, cells_to_polyline, smooth, unwrap_near
from ...core import portable
from ...core.grid import blur, smoothstep
from ...core.seeds import derive_seed
from .layout import Layout, borders
from .settings import RegionSettings

# The share of a range's height that is left in a saddle.
_SADDLE = 0.34
# A depression deeper than this, in region widths, is drained by a gorge.
_DEEPEST_POND = 0.004
# Rise over run along a gorge's bed.
_GORGE_GRADE = 0.012


@dataclass(frozen=True)
class RegionMap:
    """Regions on the coarse grid. `numbers` counts them from 0, and `land` is the mainland."""

    layout: Layout
    numbers: np.ndarray
    land: np.ndarray
    # The distance from the sea. On a map that is all land, that from the non-wrapping edges.
    inland_m: np.ndarray
    # The flat indices along the border of each pair of neighbours.
    sides: dict[tuple[int, int], np.ndarray]

    @staticmethod
    def of(layout: Layout, land: np.ndarray) -> "RegionMap":
        numbers = layout.numbers(layout.coarse)
        one, other = borders(numbers, land, layout.coarse)
        pairs = np.column_stack([numbers.flat[one], numbers.flat[other]])
        sides = {(a, b): one[(pairs == (a, b)).all(axis=1)] for a, b in np.unique(pairs, axis=0)}
        return RegionMap(
            layout, numbers, land, distance_transform(land, layout.coarse, bool(land.all())), sides
        )

    def outlets(self, seed: int) -> dict[int, int]:
        """Map each region to the one that it drains into, or to itself if it has no need to.

        The keys are in order of height, from the lowest region to the highest.
        """
        layout, count = self.layout, len(self.layout.centres)
        shore = self.land & (self.inland_m < 1.5 * layout.coarse.cell_m)
        shore_m = np.bincount(self.numbers[shore], minlength=count) * layout.coarse.cell_m
        open_to_sea = shore_m > 0.5 * layout.width_m
        # The land rises toward the north and the interior.
        rank = layout.centres.imag / layout.width_m - 1.2 * open_to_sea
        rank = rank + np.random.default_rng(seed).normal(0, 0.4, count)
        found: dict[int, int] = {}
        while len(found) < count:
            candidates = [(rank[n], 0, n, n) for n in np.flatnonzero(open_to_sea) if n not in found]
            for pair, side in self.sides.items():
                for own, lower in (pair, pair[::-1]):
                    if lower in found and own not in found and not open_to_sea[own]:
                        candidates.append((rank[own], -len(side), own, lower))
            remaining = [(rank[n], 0, n, n) for n in range(count) if n not in found]
            *_, own, lower = min(candidates or remaining)
            found[int(own)] = int(lower)
        return found

    def slopes(self, openness: float, seed: int) -> np.ndarray:
        """Return 1 on the borders, falling linearly to 0 where the floors begin.

        `openness` is about the fraction of each region that is floor.
        """
        coarse, count = self.layout.coarse, len(self.layout.centres)
        if not self.sides:
            return np.zeros(coarse.shape, np.float32)
        clear = np.ones(coarse.shape, bool)
        clear.flat[np.concatenate(list(self.sides.values()))] = False
        spurs = perlin(coarse, derive_seed(seed, "spurs"), 0.45 * self.layout.width_m, 3)
        away_m = distance_transform(clear, coarse, edges=False) * portable.exp(
            np.float32(0.25) * portable.tanh(spurs)
        )
        own = (away_m[self.land & (self.numbers == n)] for n in range(count))
        foot_m = np.array(
            [portable.quantile(each, 1 - openness) if each.size else 0 for each in own]
        )
        # An open shore would otherwise give its region a far wider range than the others have.
        foot_m = np.minimum(foot_m, 1.15 * np.median(foot_m)).clip(1.5 * coarse.cell_m)
        foot = blur(foot_m.astype(np.float32)[self.numbers], self.layout.width_m / 10, coarse)
        return (1 - away_m / foot).clip(0, 1)


def _distance_to_segment(
    places: np.ndarray, start: complex, end: complex, region_map: RegionMap
) -> np.ndarray:
    """Return the distance in metres from places to a segment, the shorter way round the map."""
    offsets = unwrap_near(0, places - np.complex64(start), region_map.layout.coarse)
    run = complex(unwrap_near(0, np.array(end - start), region_map.layout.coarse))
    return portable.absolute(offsets - run * (offsets / (run or 1)).real.clip(0, 1))


def saddle_factor(region_map: RegionMap, outlets: dict[int, int], seed: int) -> np.ndarray:
    """Return the factor on the ranges' height: 0 in a gorge, and 1 away from any saddle."""
    layout, random = region_map.layout, np.random.default_rng(derive_seed(seed, "saddles"))
    x, y = layout.places(layout.coarse)
    places = (x + 1j * y).astype(np.complex64)
    factor = np.ones(places.shape, np.float32)
    for (a, b), side in region_map.sides.items():
        line = places.flat[side]
        detour_m = sum(
            _distance_to_segment(line, layout.centres[n], layout.centres[n], region_map)
            for n in (a, b)
        )
        # Pick among the 40% of the border that makes the shortest route between the two centres.
        saddle = line[np.argsort(detour_m, kind="stable")[int(random.uniform(0, 0.4) * len(line))]]
        is_gorge = outlets[a] == b or outlets[b] == a
        near = (region_map.numbers == a) | (region_map.numbers == b)
        away_m = np.minimum(
            *(
                _distance_to_segment(places[near], saddle, layout.centres[n], region_map)
                for n in (a, b)
            )
        )
        lowest = 0 if is_gorge else _SADDLE * random.uniform(0.8, 1.3)
        notch = lowest + (1 - lowest) * smoothstep(0, 0.2 * layout.width_m, away_m)
        factor[near] = np.minimum(factor[near], notch)
    return blur(factor, layout.coarse.cell_m, layout.coarse)


def relief_m(
    settings: RegionSettings,
    region_map: RegionMap,
    floors_m: np.ndarray,
    ranges: np.ndarray,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights above the lowest floor, and 1 where a high floor drops to the shore.

        floor  = blur(floors_m) + M * (0.18 * blur(ranges) + 0.02 * swell)
        crest  = M * peaks * ranges^1.25
        height = floor * smoothstep(0, 1, d / (0.08 * W + 1.2 * floor))
                 + crest * smoothstep(-0.3, 1, d / (0.7 * M + 1))

    M is `mountains_m`, W a region's width and d the distance from the sea, all in metres. Without a
    sea, both smoothsteps are 1. `ranges` is 1 on a crest and 0 on a floor. `peaks` is noise from
    0.7 to 1.3, and `swell` from 0 to 2.
    """
    coarse, width_m = region_map.layout.coarse, region_map.layout.width_m
    floor = blur(floors_m.astype(np.float32)[region_map.numbers], width_m / 12, coarse)
    peaks = 1 + 0.3 * portable.tanh(perlin(coarse, derive_seed(seed, "peaks"), 0.5 * width_m, 3))
    swell = 1 + portable.tanh(perlin(coarse, derive_seed(seed, "swell"), 0.5 * width_m, 3, 0.4))
    mountains_m = np.float32(settings.mountains_m)
    # Floors rise a little toward the ranges, so that they drain.
    floor += mountains_m * (0.18 * blur(ranges, width_m / 7, coarse) + 0.02 * swell)
    crests = mountains_m * peaks * portable.power(ranges, 1.25)
    if region_map.land.all():
        return floor + crests, np.zeros_like(floor)
    # The higher a floor, the wider its descent to the shore. A range ends there as a headland.
    inland = region_map.inland_m / (0.08 * width_m + 1.2 * floor)
    bluffs = smoothstep(1.1, 0.8, inland) * smoothstep(0.02 * width_m, 0.05 * width_m, floor)
    crests *= smoothstep(-0.3, 1, region_map.inland_m / (0.7 * settings.mountains_m + 1))
    return floor * smoothstep(0, 1, inland) + crests, bluffs


def gorge_depth_m(height: np.ndarray, region_map: RegionMap, seed: int) -> np.ndarray:
    """Return how deep to cut the land, to breach the deepest depression of each region.

    The cut follows the flow out of the depression. At the distance s along it, in metres:

        bed(s) = min over t <= s of (ground(t) - _GORGE_GRADE * (s - t))

    The bed goes no lower than the base level or the lowest land.
    """
    coarse, base_m = region_map.layout.coarse, region_map.layout.coarse.base_m(height)
    filled = fill_depressions(height, base_m, coarse.wrap)
    flow, dammed = route(filled, base_m, np.ones_like(height), wrap=coarse.wrap), filled - height
    # Flow across a filled depression runs straight, so bend it with noise.
    east, north = (
        perlin(coarse, derive_seed(seed, f"gorge {a}"), 16 * coarse.cell_m, 2) for a in "xy"
    )
    cut, bends = height, 1.5 * coarse.cell_m * (east + 1j * north)
    for number in range(len(region_map.layout.centres)):
        deepest = int((dammed * (region_map.numbers == number)).argmax())
        if dammed.flat[deepest] < _DEEPEST_POND * region_map.layout.width_m:
            continue
        cells = trace_downstream(
            deepest, flow.direction.ravel(), flow.steps, (height < base_m).ravel()
        )
        line, ground = (
            smooth(cells_to_polyline(cells, coarse) + bends.flat[cells], 2),
            height.flat[cells],
        )
        fall = _GORGE_GRADE * arc_lengths(line)
        bed = (np.minimum.accumulate(ground + fall) - fall).clip(max(base_m, height.min()))
        ends, levels = (line[:-1], line[1:]), (bed[:-1], bed[1:])
        cut = cut_and_fill(
            cut, coarse, ends, levels, coarse.cell_m, abs(ground - bed)[1:] + 5, fills=False
        )[0]
    return height - cut
