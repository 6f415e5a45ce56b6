"""Lays a lake into the land, with its shore, its bed and its outlet.

The lake covers the lowest values of

    potential = height - a share of the land's tilt + steepness * distance^2 / radius + noise

so its shore follows the land's spurs and bays. Of several such outlines it takes the one that needs
the least cut and fill. The land around it is then raised or lowered smoothly, until the shore is
level. All constants are set by eye.
"""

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
        missed = np.sqrt(squared[lake].min()) + max(0.3 - np.sqrt(squared[~lake].min()), 0)
        is_dry = not lake.flat[squared.argmin()]
        wrong = (
            0.1 * tightness + 2 * missed + 2 * is_dry + 3 * abs(lake.sum() * step**2 / count - 1)
        )
        costs.append((uneven_m + 0.2 * radius_m * missed) * (1 + wrong))
    return _outline(site, count, *choices[int(np.argmin(costs))])


def _fitted(works: Waterworks, radius_m: float) -> tuple[np.ndarray, float] | None:
    """Return a mask of the map and how uneven its shore is, or None if there is no room."""
    grid, area = works.grid, works.site.area(works.place, _REACH * radius_m)
    kind, cells = area.take(works.water.kind), radius_m / grid.cell_m
    is_taken = (kind == Water.SEA) | (kind == Water.LAKE) | area.take(works.is_built) | area.on_edge
    is_taken[[0, -1]] = is_taken[:, [0, -1]] = True
    room = area.distance(is_taken) - _F(2.5 * works.grain_m / grid.cell_m + 0.22 * cells)
    east, north = (
        np.broadcast_to(e / radius_m, area.shape).astype(_F)
        for e in works.offsets(area, works.place)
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


def _is_even(uneven_m: float, radius_m: float) -> bool:
    return uneven_m <= _UNEVEN_M + _UNEVEN * radius_m


def _where(works: Waterworks, radius_m: float) -> np.ndarray:
    """Return a mask of the map, or say why there is none."""
    least_m = _SMALLEST * works.grain_m
    if radius_m < least_m:
        raise CannotPlace(
            f"A radius of {radius_m:g} m is too small for this land to show. It needs at least"
            f" {np.ceil(least_m):.0f} m."
        )
    found = _fitted(works, radius_m)
    if found and _is_even(found[1], radius_m):
        return found[0]
    cause = "The land has no room for it, between other water, built ground and the map's edge."
    if found:
        cause = (
            f"The land is too steep: one shore would lie {found[1]:.0f} m above the other, and"
            f" {_UNEVEN_M + _UNEVEN * radius_m:.0f} m can be levelled."
        )
    smaller_m = min(radius_m, works.grid.size_m / 3)
    while (smaller_m := np.floor(0.7 * smaller_m)) >= least_m:
        if (found := _fitted(works, smaller_m)) and _is_even(found[1], smaller_m):
            raise CannotPlace(f"{cause} A radius of {smaller_m:.0f} m fits here.")
    raise CannotPlace(f"{cause} Move it to open ground that slopes by less than 25°.")


def _beyond_m(area: Area, lake: np.ndarray) -> np.ndarray:
    """Return the distance beyond a smooth shore around a mask, which is negative inside."""
    cells = np.where(lake, 0.5 - area.distance(~lake), area.distance(lake) - 0.5).astype(_F)
    cells = gaussian(cells, 0.8, area.own.wrap)
    return _F(area.grid.cell_m) * np.where(cells < 0, np.minimum(cells, -0.1), cells.clip(0.1))


def _dig(works: Waterworks, lake: np.ndarray, level_m: float, depth_m: float) -> None:
    """Level the shore around a mask of the map, sink a bed in it, and fill that."""
    grid, grain_m = works.grid, works.grain_m
    rows, columns = np.nonzero(lake)
    radius_m = np.sqrt(len(rows) / np.pi) * grid.cell_m
    places = (columns + 1j * rows) * grid.cell_m
    area = works.site.area(places, 0)
    off_m = area.take(works.ground)[_shore_of(area.take(lake))] - level_m
    widest_m = max(off_m.max() / _CUT_SLOPE, -off_m.min() / _DAM_SLOPE, 0)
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
    works.water.kind[at] = np.where(is_wet, np.uint8(Water.LAKE), works.water.kind[at])
    works.water.level[at] = np.where(is_wet, level, works.water.level[at])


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


def _new_outlet(works: Waterworks, lake: np.ndarray, near: np.ndarray, radius_m: float) -> Stream:
    """Return a stream from the lowest ground around a lake, which `near` covers too."""
    grid, area = works.grid, works.site.area(works.place, _REACH * radius_m + 4 * works.grain_m)
    is_near = area.take(near)
    around = area.widened(is_near) & ~is_near & ~area.take(works.is_built)
    row, column = np.unravel_index(
        np.where(around, area.take(works.ground), np.inf).argmin(), area.shape
    )
    start = area.corner + complex(column, row) * grid.cell_m
    way = works.traced(works.flow(avoided=lake), start)
    # A spring under the lake gives at least the rain of ten times its area.
    flow_m3 = 10 * np.pi * radius_m * radius_m
    width_m = min(works.recipe["water.width_m"] * np.sqrt(flow_m3 / 1e6), 0.1 * radius_m)
    return works.stream_along(np.r_[start, way[max(min(1, len(way) - 1), 0) :]], width_m)


def build_lake(layer: Lake, site: Worksite) -> None:
    works, radius_m = Waterworks(layer, site), layer.radius_m
    works.check_dry()
    grid, network, lake = works.grid, works.network, _where(works, radius_m)
    area = works.site.area(works.place, _REACH * radius_m + 4 * works.grain_m)
    near = np.zeros(grid.shape, bool)
    near[np.ix_(*area.index)] = area.distance(area.take(lake)) < 2.4 * works.grain_m / grid.cell_m
    # Each river that comes near ends in the lake, and the largest of those that went on drains it.
    parts: dict[Stream, tuple[Stream, Stream]] = {}
    for stream in network.streams:
        if len(met := np.flatnonzero(works.at(near, stream.line))):
            parts[stream] = stream.part(np.s_[: met[0]]), stream.part(np.s_[met[-1] + 1 :])
    onward = [lower for _, lower in parts.values() if len(lower.line)]
    outlet = max(onward, key=lambda each: each.width_m[0], default=None)
    if is_new := outlet is None:
        outlet = _new_outlet(works, lake, near, radius_m)
    shore_m = area.take(works.ground)[_shore_of(area.take(lake))]
    low_m, usual_m = portable.quantile(shore_m, (0.02, 0.35))
    level_m = min(usual_m, low_m + 0.16 * radius_m) - FREEBOARD_M
    # A dam needs room, so a lake lies little higher than other water beside it.
    other = area.take(works.water.level)
    is_other = np.isin(area.take(works.water.kind), (Water.SEA, Water.LAKE))
    above_m = other + _F(_DAM_SLOPE * grid.cell_m) * area.distance(area.take(lake))
    level_m = min(level_m, max(float(above_m[is_other].min(initial=np.inf)), low_m - FREEBOARD_M))
    level_m = min(level_m, *(up.level_m[-1] for up, _ in parts.values() if len(up.line)), np.inf)
    level_m = max(level_m, outlet.level_m[-1 if is_new else 0])
    if grid.sea_level_m is not None:
        level_m = max(level_m, grid.sea_level_m + _ABOVE_SEA_M)
    level_m = float(_F(level_m))
    _dig(works, lake, level_m, layer.depth * (1 + 0.75 * np.sqrt(radius_m)))

    is_wet = area.take(works.water.level) == level_m
    if not (is_wet := is_wet & area.take(near)).any():
        raise CannotPlace("The land's facets are too large to hold it. Give it a larger radius.")
    cells = area.distance(~is_wet)
    rows, columns = np.nonzero(cells >= min(cells.max(), 2))
    inside = area.corner + (columns + 1j * rows) * grid.cell_m
    for stream, (upper, lower) in parts.items():
        kept = []
        if lower is outlet:
            kept.append(_leaving(works, inside, lower))
        elif len(lower.line) > 12 or (len(lower.line) > 1 and lower.mouth != Water.RIVER):
            kept.append(lower)
        if len(upper.line):
            kept.append(upper.then(_link(works, inside, upper, -1).part(np.s_[::-1])))
            _round_off(kept[-1].line, len(upper.line))
        network.put(stream, *kept)
    if is_new:
        network.put(None, _leaving(works, inside, outlet))
    works.lay()
