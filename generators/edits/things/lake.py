"""Lays a lake into the land, with its shore, its bed and its outlet.

The lake covers the lowest values of

    potential = height - a share of the land's tilt + steepness * distance^2 / radius + noise

so its shore follows the land's spurs and bays. Of several such outlines it takes the one that needs
the least cut and fill. The land around it is then raised or lowered smoothly, until the shore is
level. All constants are set by eye.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...algorithms.planar.distances import distance
from ...algorithms.planar.polylines import (
    arc_lengths,
    resample,
    smooth,
    unwrap_near,
)
from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import smoothstep
from ...schema.water import Water
from ...terrain.layers.things import CannotPlace
from ...terrain.layers.waters import Lake
from ...terrain.water.course import stretches
from ..area import Area
from ..worksite import Worksite
from .stream_network import Stream
from .waterworks import FREEBOARD_M, Waterworks

_F = np.float32
# How far from its place a lake may reach, in radii, and its least radius in cells or facets.
_REACH, _SMALLEST = 2.8, 1.5
# The outlines are compared on samples that are about this many to a radius.
_SKETCH = 12
# A shore may be this many metres and radii higher on one side than on the other, before levelling.
_UNEVEN_M, _UNEVEN = 15, 0.85
# What levelling adds to the slope of the land above the shore, and the slope of a dam's back.
_CUT_SLOPE, _DAM_SLOPE = 0.3, 0.16
# The least level above the sea, which leaves room for a bed.
_ABOVE_SEA_M = 1.5
# What is left of a river beside the lake dries up, unless it has more points than this.
_STUMP = 12


class _Site(NamedTuple):
    """Samples around the lake's place, which count in radii east and north of it."""

    east: np.ndarray
    north: np.ndarray
    height: np.ndarray
    noise: np.ndarray
    is_free: np.ndarray


def _outline(
    site: _Site, count: float, middle: complex, tilt: complex, rise_m: float
) -> np.ndarray:
    """Return the mask of about `count` connected samples with the lowest potential."""
    east, north = site.east - _F(middle.real), site.north - _F(middle.imag)
    squared = east * east + north * north
    bowl = squared + site.noise + 4 * (squared - _F(3)).clip(0)
    potential = site.height - _F(tilt.real) * east - _F(tilt.imag) * north + _F(rise_m) * bowl
    potential[~site.is_free] = np.inf
    ranked, lake = np.sort(potential[site.is_free]), site.is_free
    # Parts that lie apart do not count, so search for the level that gives the largest enough.
    low, high, wanted = count, 3 * count, count
    for _ in range(7):
        labels, _ = ndimage.label(potential <= ranked[min(int(wanted), len(ranked) - 1)])
        sizes = np.bincount(labels.ravel())[1:]
        if abs(sizes.max() - count) <= abs(lake.sum() - count):
            lake = labels == sizes.argmax() + 1
        if abs(sizes.max() - count) < 0.06 * count + 1:
            break
        low, high = (wanted, high) if sizes.max() < count else (low, wanted)
        wanted = min((low + high) / 2, 1.4 * low)
    return ndimage.binary_fill_holes(lake) & site.is_free


def _shore_of(lake: np.ndarray) -> np.ndarray:
    return ndimage.binary_dilation(lake) & ~lake


def _best_outline(site: _Site, radius_m: float, cells: float) -> np.ndarray:
    """Return the outline that fits best. `cells` is the radius in samples."""
    step = max(int(cells / _SKETCH), 1)
    few = _Site(*(each[::step, ::step] for each in site))
    squared, count = few.east**2 + few.north**2, np.pi * cells * cells
    near = squared < max(1.3, 2.1 / (cells * cells))
    east, north, height = (each[near].astype(float) for each in few[:3])
    height -= portable.mean(height)
    tilt = complex(
        *(portable.mean(e * height) / max(portable.mean(e * e), 1e-9) for e in (east, north))
    )
    steepness = float(portable.hypot(tilt.real, tilt.imag))
    rough_m = portable.std(height - tilt.real * east - tilt.imag * north)
    choices, costs = [], []
    for shift, share, tightness in (
        *product((0, 0.5), (0.4, 0.8, 1), (0.8, 1.8)),
        (0, 1, 4),
        (0, 1, 9),
    ):
        rise_m = tightness * (rough_m + 0.3 * (1 - share) * steepness) + 0.002 * radius_m
        choices.append((-shift * tilt / max(steepness, 1e-6), share * tilt, rise_m))
        lake = _outline(few, count / step**2, *choices[-1])
        uneven_m = portable.std(few.height[_shore_of(lake)]) + 0.005 * radius_m
        # It should cover its place, and not only touch it.
        missed = math.sqrt(squared[lake].min()) + max(0.3 - math.sqrt(squared[~lake].min()), 0)
        is_dry = not lake.flat[squared.argmin()]
        wrong = (
            0.1 * tightness + 2 * missed + 2 * is_dry + 3 * abs(lake.sum() * step**2 / count - 1)
        )
        costs.append((uneven_m + 0.2 * radius_m * missed) * (1 + wrong))
    return _outline(site, count, *choices[int(np.argmin(costs))])


def _is_taken(works: Waterworks, area: Area) -> np.ndarray:
    kind = area.take(works.water.kind)
    return (kind == Water.SEA) | (kind == Water.LAKE) | area.take(works.is_built) | area.on_edge


def _fitted(works: Waterworks, place: complex, radius_m: float) -> tuple[np.ndarray, float] | None:
    """Return a mask of the map and how uneven its shore is, or None if there is no room."""
    grid, area = works.grid, works.site.area(place, _REACH * radius_m)
    is_taken, cells = _is_taken(works, area), radius_m / grid.cell_m
    is_taken[[0, -1]] = is_taken[:, [0, -1]] = True
    room = area.distance(is_taken) - _F(2.5 * works.grain_m / grid.cell_m + 0.22 * cells)
    east, north = (
        np.broadcast_to(e / radius_m, area.shape).astype(_F) for e in works.offsets(area, place)
    )
    is_free = (room > 0) & (east * east + north * north < _REACH**2)
    if (is_free & (east * east + north * north < 4)).sum() < np.pi * cells * cells:
        return None
    noise = works.noise(area, "shore", max(1.7 * radius_m, 4 * works.grain_m), 0.42, 0.2, 0.07)
    # It shies away from what it may not cover, or its shore would run evenly beside that.
    noise += (2.5 + 2 * noise).clip(0.5) * smoothstep(0.9 * cells, 0, room)
    height = gaussian(area.take(works.ground), max(0.05 * cells, 0.7), area.own.wrap)
    lake = _best_outline(_Site(east, north, height, noise, is_free), radius_m, cells)
    if lake.sum() < 0.6 * np.pi * cells * cells:
        return None
    found = np.zeros(grid.shape, bool)
    found[np.ix_(*area.index)] = lake
    low_m, high_m = portable.quantile(height[_shore_of(lake)], (0.03, 0.97))
    return found, float(high_m - low_m)


def _most_uneven_m(radius_m: float) -> float:
    return _UNEVEN_M + _UNEVEN * radius_m


def _fits(works: Waterworks, place: complex, radius_m: float) -> bool:
    found = _fitted(works, place, radius_m)
    return found is not None and found[1] <= _most_uneven_m(radius_m)


def _advice(works: Waterworks, radius_m: float, is_taken: np.ndarray) -> str:
    """Return a smaller radius that fits, or else a place nearby where this one does."""
    grid, smaller_m = works.grid, min(radius_m, works.grid.size_m / 4)
    while (smaller_m := math.floor(0.7 * smaller_m)) >= _SMALLEST * works.grain_m:
        if _fits(works, works.place, smaller_m):
            return f"A radius of {smaller_m:.0f} m fits here."
    works.site.whole_map()
    side, modes = (
        2 * int((min(radius_m, grid.size_m) + 2 * works.grain_m) / grid.cell_m) + 1,
        grid.wrap.modes(),
    )
    relief_m = ndimage.maximum_filter(np.where(is_taken, _F(1e9), works.ground), side, mode=modes)
    relief_m -= ndimage.minimum_filter(works.ground, side, mode=modes)
    rows, columns = np.nonzero(relief_m < _most_uneven_m(radius_m))
    if len(places := (columns + 1j * rows) * grid.cell_m):
        nearest = complex(places[distance(places, works.place, grid).argmin()])
        if _fits(works, nearest, radius_m):
            return f"It fits at {works.site.describe(nearest)}."
    return "Move it to open ground that slopes by less than 25°."


def _where(works: Waterworks, radius_m: float) -> np.ndarray:
    """Return a mask of the map, or say why there is none."""
    if radius_m < (least_m := _SMALLEST * works.grain_m):
        raise CannotPlace(
            f"A radius of {radius_m:g} m is too small for this land to show. It needs at least"
            f" {np.ceil(least_m):.0f} m."
        )
    found = _fitted(works, works.place, radius_m)
    if found and found[1] <= _most_uneven_m(radius_m):
        return found[0]
    is_taken = _is_taken(works, works.whole)
    cause = "The land has no room for it between other water, paths, sites and the map's edge."
    if found:
        is_near = works.cones(works.whole, np.array([works.place]), 1, 0, 0, radius_m) > 0
        land = (
            "The land beside the paths and sites"
            if (works.is_built & is_near).any()
            else "The land"
        )
        cause = (
            f"{land} is too steep: one shore would lie {found[1]:.0f} m above the other, and"
            f" {_most_uneven_m(radius_m):.0f} m can be levelled."
        )
    raise CannotPlace(f"{cause} {_advice(works, radius_m, is_taken)}")


def _beyond_m(area: Area, lake: np.ndarray) -> np.ndarray:
    """Return the distance beyond a smooth shore around a mask, which is negative inside."""
    cells = np.where(lake, 0.5 - area.distance(~lake), area.distance(lake) - 0.5).astype(_F)
    cells = gaussian(cells, 0.8, area.own.wrap)
    return _F(area.grid.cell_m) * np.where(cells < 0, np.minimum(cells, -0.1), cells.clip(0.1))


def _dig(works: Waterworks, lake: np.ndarray, level_m: float, depth_m: float) -> np.ndarray:
    """Level the shore around a mask of the map, sink a bed, and fill it. Return the wet samples."""
    grid, grain_m = works.grid, works.grain_m
    rows, columns = np.nonzero(lake)
    radius_m = math.sqrt(len(rows) / np.pi) * grid.cell_m
    places = (columns + 1j * rows) * grid.cell_m
    area = works.site.area(places, 0)
    off_m = area.take(works.ground)[_shore_of(area.take(lake))] - level_m
    widest_m = max(float(off_m.max()) / _CUT_SLOPE, -float(off_m.min()) / _DAM_SLOPE, 0)
    widest_m = float(min(widest_m, 2.2 * radius_m)) + 5 * grain_m
    area = works.site.area(places, 1.3 * widest_m)
    at, wrap = np.ix_(*area.index), area.own.wrap
    ground, beyond_m, level = works.ground[at], _beyond_m(area, lake[at]), _F(level_m)

    def at_shore(is_shore: np.ndarray, values: np.ndarray) -> np.ndarray:
        return values[tuple(ndimage.distance_transform_edt(~is_shore, None, False, True))]

    # The shore's own error near it, and a broad mean of that further out.
    off_m = wrap.around(at_shore, _shore_of(lake[at]), gaussian(ground, 1, wrap) - level)
    off_m = gaussian(off_m, 1, wrap)
    broad_m = gaussian(off_m, max(0.25 * radius_m / grid.cell_m, 1), wrap)
    off_m += smoothstep(0, 0.5 * radius_m, beyond_m) * (broad_m - off_m)
    width_m = np.maximum(off_m / _F(_CUT_SLOPE), off_m / _F(-_DAM_SLOPE)) + _F(5 * grain_m)
    lumps = works.noise(area, "sill", max(0.9 * radius_m, 9 * grain_m), 0.5, 0.2).clip(-1, 1)
    lobes = works.noise(area, "lobes", 2 * radius_m + 5 * grain_m, 0.12).clip(-0.22, 0.22)
    share = smoothstep(1, 0, beyond_m * (1 + lobes) / width_m.clip(max=widest_m))
    heights = ground - share * off_m
    # Where the land was too low, hummocks like a moraine's hold the water in.
    dam_m = share * (-off_m).clip(0)
    heights += (
        np.minimum(_F(0.2) * dam_m, _F(0.025 * radius_m))
        * (0.8 + lumps)
        * smoothstep(0, 0.25 * radius_m + grain_m, beyond_m)
    )
    crest_m = _F(2 * grain_m)
    rim = level + _F(FREEBOARD_M) + _F(0.02) * np.minimum(beyond_m, crest_m)
    heights = np.maximum(heights, rim - _F(0.5) * (beyond_m - crest_m).clip(0) - 1e6 * (share == 0))
    # A shelf along the shore, and then a slope to a broad floor.
    inward = (beyond_m / beyond_m.min()).clip(0)
    deep = (_F(0.2) * inward + _F(0.8) * smoothstep(0.05, 0.9, inward)) * (1 + _F(0.2) * lumps)
    beach = _F(0.1) * np.minimum(-beyond_m, _F(min(3 * depth_m, grid.cell_m)))
    heights = np.where(beyond_m < 0, level - np.maximum(_F(depth_m) * deep, beach), heights)
    works.reshape(area, heights)
    # Facets move a shore, so the lake is what they leave under water.
    is_wet = (works.shown(area) < level) & (beyond_m < grain_m - grid.cell_m)
    labels, _ = wrap.label(is_wet)
    is_wet &= labels == np.bincount(labels[is_wet], minlength=1).argmax()
    found = np.zeros(grid.shape, bool)
    found[at] = is_wet
    works.water.kind[found], works.water.level[found] = Water.LAKE, level
    return found


def _link(works: Waterworks, inside: np.ndarray, stream: Stream, end: int) -> Stream:
    """Return a level reach from the nearest of some places in the lake to a stream's end."""
    inside = unwrap_near(stream.line[end], inside, works.grid)
    start = inside[distance(inside, stream.line[end], works.grid).argmin()]
    line = resample(np.array([start, stream.line[end]]), works.grid.cell_m)[0][:-1]
    return Stream.new(line, works.at(works.water.level, start), stream.width_m[end], Water.LAKE)


def _round_off(line: np.ndarray, corner: int) -> None:
    """Smooth a line around one of its points, in place."""
    own = np.s_[max(corner - 5, 0) : corner + 6]
    line[own] = smooth(line[own], 2)


def _leaving(works: Waterworks, inside: np.ndarray, stream: Stream) -> Stream:
    """Return a stream that starts in the lake, and comes down from its level by rapids."""
    link = _link(works, inside, stream, 0)
    level_m, along_m = link.level_m[0], arc_lengths(stream.line)
    if (dam_m := level_m - stream.level_m[0]) > 0:
        length_m = min(dam_m / _DAM_SLOPE + 3 * works.grain_m, along_m[-1])
        raised_m = dam_m * smoothstep(max(length_m, 1e-3), 0, along_m)
        stream.level_m = np.minimum.accumulate(np.minimum(stream.level_m + raised_m, level_m))
        stream.is_set |= raised_m > 0
    stream.level_m = np.minimum(stream.level_m, level_m)
    stream.is_set[0] = True
    found = link.then(stream)
    _round_off(found.line, len(link.line))
    return found


def _new_outlet(
    works: Waterworks, lake: np.ndarray, near: np.ndarray, area: Area, radius_m: float
) -> Stream:
    """Return a stream from the lowest ground around a lake, which `near` covers too."""
    grid, is_near = works.grid, area.take(near)
    around = area.widened(is_near) & ~is_near & ~area.take(works.is_built)
    row, column = np.unravel_index(
        np.where(around, area.take(works.ground), np.inf).argmin(), area.shape
    )
    start = area.corner + complex(column, row) * grid.cell_m
    way = works.traced(works.flow(avoided=lake), start)
    # A spring under the lake gives at least the rain of ten times its area.
    flow_m3 = 10 * np.pi * radius_m * radius_m
    width_m = min(works.recipe["water.width_m"] * np.sqrt(flow_m3 / 1e6), 0.1 * radius_m)
    return works.stream_along(np.r_[start, way[min(1, len(way) - 1) :]], width_m)


def _level_m(
    works: Waterworks, lake: np.ndarray, area: Area, radius_m: float, inlets: list[Stream]
) -> float:
    """Return a level that needs more cut than fill, and that no inlet has to climb to."""
    lake, kind = area.take(lake), area.take(works.water.kind)
    shore_m = area.take(works.ground)[_shore_of(lake)]
    low_m, usual_m = map(float, portable.quantile(shore_m, (0.02, 0.35)))
    # A dam needs room, so a lake lies little higher than other water beside it.
    dam_m = _F(_DAM_SLOPE * works.grid.cell_m) * area.distance(lake)
    beside_m = (area.take(works.water.level) + dam_m)[(kind == Water.SEA) | (kind == Water.LAKE)]
    highest_m = min(max(float(beside_m.min(initial=np.inf)), low_m), low_m + _DAM_SLOPE * radius_m)
    return min([min(usual_m, highest_m) - FREEBOARD_M, *(each.level_m[-1] for each in inlets)])


def _open_water(works: Waterworks, area: Area, is_wet: np.ndarray) -> np.ndarray:
    """Return the places in a mask of the area at which a stream may start or end."""
    if not is_wet.any():
        raise CannotPlace("The land is too coarse to hold it. Give it a larger radius.")
    cells = area.distance(~is_wet)
    rows, columns = np.nonzero(cells >= min(cells.max(), 2))
    return area.corner + (columns + 1j * rows) * works.grid.cell_m


def build_lake(layer: Lake, site: Worksite) -> None:
    works, radius_m = Waterworks(layer, site), layer.radius_m
    works.check_dry()
    grid, network, lake = works.grid, works.network, _where(works, radius_m)
    area = site.area(works.place, _REACH * radius_m + 4 * works.grain_m)
    near = np.zeros(grid.shape, bool)
    near[np.ix_(*area.index)] = area.distance(area.take(lake)) < 2.4 * works.grain_m / grid.cell_m
    # Each river that comes near ends in the lake, and the largest of those that went on drains it.
    parts: dict[Stream, tuple[list[Stream], Stream]] = {}
    for stream in network.streams:
        if (is_met := works.at(near, stream.line)).any():
            last = int(np.flatnonzero(is_met)[-1])
            # A bend that leaves the lake and comes back is an inlet too.
            inlets = [
                e for e in stretches(~is_met[:last]) if not e.start or e.stop - e.start > _STUMP
            ]
            parts[stream] = [stream.part(e) for e in inlets], stream.part(np.s_[last + 1 :])
    onward = [lower for _, lower in parts.values() if len(lower.line)]
    river = max(onward, key=lambda each: each.width_m[0], default=None)
    outlet = river or _new_outlet(works, lake, near, area, radius_m)
    level_m = _level_m(
        works, lake, area, radius_m, [e for own, _ in parts.values() for e in own[:1]]
    )
    level_m = max(level_m, outlet.level_m[0 if river else -1])
    if grid.sea_level_m is not None:
        level_m = max(level_m, grid.sea_level_m + _ABOVE_SEA_M)
    is_wet = _dig(works, lake, float(_F(level_m)), layer.depth * (1 + 0.75 * np.sqrt(radius_m)))

    inside = _open_water(works, area, area.take(is_wet))
    for stream, (above, lower) in parts.items():
        kept = []
        if lower is river:
            kept.append(_leaving(works, inside, lower))
        elif len(lower.line) > (_STUMP if lower.mouth == Water.RIVER else 1):
            kept.append(lower)
        for upper in above:
            kept.append(upper.then(_link(works, inside, upper, -1).part(np.s_[::-1])))
            _round_off(kept[-1].line, len(upper.line))
        network.put(stream, *kept)
    if not river:
        network.put(None, _leaving(works, inside, outlet))
    works.lay()
