"""Gives an edit the valleys, rock and soil of the land around it.

Water is routed over the new form at ever finer cells, and cuts ravines where it gathers. With the
drained number of cells N and the slope S, at each cell size:

    depth = 4 cells * smoothstep(0, 4, ln(N / 10)) * smoothstep(0.08, 0.55, S)

The base's own weathering follows. All of it is worked out on the cells that the base was solved on,
so every resolution has the same forms. All constants are set by eye.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ..algorithms.flow.routing import route
from ..core import portable
from ..core.filtering import gaussian
from ..core.grid import COARSE_RESOLUTION, Grid, smoothstep, steepness
from ..terrain.detail.patch import Patch
from ..terrain.detail.weathering import BASE_HALO, Ground, weather
from ..terrain.erosion.sampling import SOLVED_RESOLUTION
from ..terrain.geology.rock import Geology
from .area import Area
from .draft import Maps
from .strokes import Stroke

_F = np.float32
# The cells that valleys are cut at, in those of the solved grid.
_VALLEY_STEPS = (4, 2)
# Weathering changes an edit by no more than this share of its own height.
_MOST = 0.3
_BELOW_ALL_M = -1e9


def _covering(area: Area, grid: Grid) -> Area:
    """Return the samples of another grid of the map that cover an area."""
    spans = []
    for span, wraps, own, other, is_whole in zip(
        area.spans, grid.wrap, area.grid.shape, grid.shape, area.own.wrap, strict=True
    ):
        ratio = (other + wraps - 1) / (own + wraps - 1)
        first, last = math.floor(span[0] * ratio), math.ceil(span[-1] * ratio)
        end = min(max(last + 1, first + 3), first + other - 1 if wraps else other)
        spans.append(range(other) if is_whole else range(min(first, end - 3), end))
    return Area(grid, *spans)


def _moved(values: np.ndarray, source: Area, target: Area) -> np.ndarray:
    """Interpolate a map of one area linearly onto the samples of another."""
    for axis, wraps in enumerate(source.grid.wrap if source != target else ()):
        own, other = (each.grid.shape[axis] + wraps - 1 for each in (source, target))
        places = np.array(target.spans[axis]) * (own / other) - source.spans[axis].start
        first = np.floor(places).astype(int)
        take = partial(values.take, axis=axis, mode="wrap" if source.own.wrap[axis] else "clip")
        share = np.expand_dims((places - first).astype(_F), 1 - axis)
        values = take(first) + share * (take(first + 1) - take(first))
    return values


def _ravines(height: np.ndarray, area: Area, seed: int) -> np.ndarray:
    """Return the depth of the ravines that are a few of this area's cells wide."""
    grid, name = area.own, f"edit ravines {area.grid.resolution}"
    slope = steepness(gaussian(height, 1.5, grid.wrap), grid)
    # Lumps turn the water aside, which on a smooth slope would run in parallel lines.
    lumps = slope * area.noise(seed, name, 7 * grid.cell_m, 0.55, 0.3) * _F(grid.cell_m)
    cells = route(height + lumps, _BELOW_ALL_M, np.ones_like(height), wrap=grid.wrap).discharge
    cut = smoothstep(0, 4, portable.log(cells * _F(0.1))) * smoothstep(0.08, 0.55, slope)
    cut = _F(0.3) * gaussian(cut, 0.7, grid.wrap) + _F(0.7) * gaussian(cut, 1.8, grid.wrap)
    return _F(4 * grid.cell_m) * cut


def _weathered(ground: Ground, area: Area, patch: Patch, geology: Geology) -> Ground:
    """Call `weather`, with a halo along each axis on which the area wraps."""
    wrap = area.own.wrap
    halos = [min(BASE_HALO, side) * wraps for side, wraps in zip(area.shape, wrap, strict=True)]
    rows, columns = (range(e.start - n, e.stop + n) for e, n in zip(area.spans, halos, strict=True))
    wider = Ground(*(np.pad(each, [(n, n) for n in halos], "wrap") for each in ground.maps()))
    found = weather(wider, replace(patch, rows=rows, columns=columns), geology)
    inside = tuple(slice(n, n + side) for n, side in zip(halos, area.shape, strict=True))
    return Ground(*(each[inside] for each in found.maps()))


def _ground(maps: list[np.ndarray], area: Area, geology: Geology) -> Ground:
    """Return the ground with these heights, deposit, scree, hardness and freedom."""
    rockiness, offset_m = (area.resample(each) for each in (geology.rockiness, geology.offset_m))
    return Ground(maps[0], maps[1], maps[2], maps[3], rockiness, offset_m, maps[4])


def _strength(stroke: Stroke, rise: np.ndarray, old: Maps) -> tuple[np.ndarray, np.ndarray]:
    """Return how fresh the ground is, from 0 to 1, and how far its height may change."""
    area, grid = stroke.area, stroke.area.own
    around = gaussian(abs(rise), 2, grid.wrap)
    # What is added to the land keeps the land's own forms, and needs more only where it is steep.
    fresh = smoothstep(0.03, 0.3, steepness(rise, grid))
    fresh = np.maximum(fresh, stroke.replaced * smoothstep(0, 1, around))
    spared = ~stroke.footprint | area.widened(stroke.is_level)
    if "path" in old:
        spared |= old["path"] > 0
    return fresh * smoothstep(0, 3, area.distance(spared)), _F(_MOST) * around


def weathered(
    stroke: Stroke, land: dict[str, np.ndarray], old: Maps, geology: Geology, freedom: np.ndarray
) -> dict[str, np.ndarray]:
    """Return `height`, `deposit` and `scree` of a stroke's `land`, weathered by `freedom`."""
    area, height, settings = stroke.area, land["height"], geology.settings
    fresh, most_m = _strength(stroke, height - old["height"], old)
    fresh *= freedom
    if (sea_m := area.grid.sea_level_m) is not None:
        fresh *= smoothstep(0, 0.5 * area.grid.cell_m, height - _F(sea_m))
    if not fresh.any():
        return {}
    is_sketch = area.grid.resolution < COARSE_RESOLUTION
    solved = _covering(area, area.grid.at(COARSE_RESOLUTION if is_sketch else SOLVED_RESOLUTION))
    start, strength, hardness = (_moved(e, area, solved) for e in (height, fresh, land["hardness"]))
    if solved.grid.cell_m < area.grid.cell_m:
        # Interpolation leaves creases, which water would follow.
        start = gaussian(start, 0.6 * area.grid.cell_m / solved.grid.cell_m, solved.own.wrap)
    cut, valleys = start, _F(1.25 - stroke.layer.shape_retention)
    for step in () if is_sketch else _VALLEY_STEPS:
        coarse = _covering(solved, solved.grid.at((SOLVED_RESOLUTION - 1) // step + 1))
        depth = _moved(_ravines(_moved(cut, solved, coarse), coarse, geology.seed), coarse, solved)
        cut = cut - valleys * strength * gaussian(depth, 0.4 * step, solved.own.wrap)
    cut = cut - _F(settings.gullies) * strength * _ravines(cut, solved, geology.seed)
    nothing, free = np.zeros_like(cut), _F(settings.maturity) * strength
    ground = _ground([cut, nothing, nothing, hardness, free], solved, geology)
    ground = _weathered(ground, solved, Patch(solved.grid, 0, *solved.spans, geology.seed), geology)
    change, deposit, scree = (
        _moved(each, solved, area) for each in (ground.height - start, ground.deposit, ground.scree)
    )
    if area.grid.resolution > 1.5 * SOLVED_RESOLUTION:
        halved = replace(solved.grid, cell_m=2 * area.grid.cell_m)
        finer = _ground([height + change, deposit, scree, land["hardness"], fresh], area, geology)
        finer = _weathered(finer, area, Patch(halved, 1, *area.spans, geology.seed), geology)
        change, deposit, scree = finer.height - height, finer.deposit, finer.scree
    is_fresh = fresh > 0
    return {
        "height": height + is_fresh * most_m * portable.tanh(change / (most_m + _F(1e-6))),
        "deposit": land["deposit"] * (1 - fresh) + is_fresh * deposit,
        "scree": np.maximum(land["scree"] * (1 - fresh), is_fresh * scree),
    }
