"""Makes lake basins by lowering stretches of valley, so that shores follow the eroded land.

Up to 8 * lakes sites are chosen on gentle, medium-sized streams. Around each:

    a        = r^2 / (2 R^2)
    lowering = R * (2 S + 0.02) * (1 - 1.2 a) * exp(-a)

r is the noise-warped distance from the site and R the basin's radius, both in metres. S is the
valley's mean slope there. Sites keep three nominal radii from the sea and from edges that do not
wrap, and no land is lowered to sea level. This is no tectonic model: all of it is set by eye.
"""

import numpy as np
from scipy.ndimage import distance_transform_edt

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...algorithms.noise.perlin import perlin
from ...algorithms.planar.distances import distance
from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import Grid, steepness
from ...core.seeds import derive_seed
from ...core.stage import Arrays, Stage, any_of
from ..erosion.sediment import apply_height_change
from .inflow import TRUNK
from .settings import WaterSettings

_MAX_LAKES, _MAX_RADIUS_M = 8, 1000
# A basin's radius as a fraction of the map's size, and the range of a site's drainage area as a
# fraction of the map's area.
_RADIUS, _MIN_CATCHMENT, _MAX_CATCHMENT = 1 / 34, 0.004, 0.014


def _subsidence(
    land: np.ndarray, trunk: np.ndarray, coarse: Grid, count: int, seed: int
) -> np.ndarray:
    """Return how far to lower the coarse heights `land` for up to `count` lakes, in metres.

    They keep away from `trunk`, the rows of x and y along the valley of any inflow.
    """
    base_m, random = coarse.base_m(land), np.random.default_rng(seed)
    wrap, cells = coarse.wrap, coarse.in_cells()
    filled = fill_depressions(land, base_m, wrap)
    flow = route(filled, base_m, np.full_like(land, 1 / land.size), wrap=wrap)
    radius = max(min(_RADIUS * coarse.size_m, _MAX_RADIUS_M) / coarse.cell_m, 3)
    inland = wrap.around(
        lambda dry: distance_transform_edt(np.pad(dry[1:-1, 1:-1], 1)), land > base_m
    )
    streams = flow.discharge > _MIN_CATCHMENT
    # A large river would soon fill a lake with its sediment.
    sites = np.argwhere(streams & (flow.discharge < _MAX_CATCHMENT) & (inland > 3 * radius))
    places = (sites[:, 1] + 1j * sites[:, 0]) * coarse.cell_m
    away_m = distance(places[:, None], trunk[::8, 0] + 1j * trunk[::8, 1], coarse)
    sites = sites[away_m.min(axis=1, initial=np.inf) > 5 * radius * coarse.cell_m]
    # The valley's slope in metres per cell, which the lowering must exceed to hold water.
    streams = streams.astype(np.float32)
    fall = gaussian(steepness(land, cells) * streams, radius / 2, wrap)[tuple(sites.T)]
    fall /= gaussian(streams, radius / 2, wrap)[tuple(sites.T)]
    y, x = np.indices(land.shape, np.float32)
    for name, axis in (("x", x), ("y", y)):
        warp = perlin(coarse, derive_seed(seed, name), 3.5 * radius * coarse.cell_m, 4, 0.6)
        axis += np.float32(0.4 * radius) * warp
    lowering, relief_m = np.zeros_like(land), float(land.max()) - base_m
    site_noise = perlin(coarse, derive_seed(seed, "sites"), coarse.size_m / 6, 1)[tuple(sites.T)]
    cost = (fall + 0.1 * relief_m / coarse.resolution) * portable.exp(0.4 * site_noise)
    for _ in range(count):
        if not np.isfinite(cost).any():
            break
        best = cost.argmin()
        (row, column), basin_radius = sites[best], radius * random.uniform(0.75, 1.4)
        east, north = cells.shortest(x - int(column), y - int(row))
        falloff = (east**2 + north**2) * np.float32(0.5 / basin_radius**2)
        # The lowering turns negative at the rim, so that the river below keeps its gradient.
        bowl = (1 - np.float32(1.2) * falloff) * portable.exp(-falloff)
        lowering += np.float32(basin_radius * (2 * float(fall[best]) + 0.02 * coarse.cell_m)) * bowl
        cost[portable.hypot(*cells.shortest(*(sites - sites[best]).T[::-1])) < 6 * radius] = np.inf
    return lowering


def _run(settings: WaterSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height, count = arrays["height"], round(_MAX_LAKES * settings.lakes)
    if not count or not arrays["work.erosion_mask"].any():
        return {}
    trunk = arrays.get(TRUNK, np.empty((0, 2)))
    lowering = grid.resample(
        _subsidence(arrays["coarse.eroded"], trunk, grid.coarse(), count, seed)
    )
    if grid.sea_level_m is not None:
        # Limit the lowering softly to 90% of the height above the sea, so the coast stays put.
        max_lowering = np.maximum(
            height - np.float32(grid.sea_level_m), np.float32(1e-6)
        ) * np.float32(0.9)
        lowering = max_lowering * portable.tanh(lowering / max_lowering)
    return {"height": apply_height_change(arrays, height - lowering)["height"]}


SUBSIDENCE = Stage(
    id="water.subsidence",
    label="Lake basins",
    seed_key="water",
    run=_run,
    settings=(WaterSettings.only("lakes"),),
    reads=("deposit", "work.erosion_mask", "coarse.eroded", TRUNK),
    updates=("height",),
    cost=3,
    switch=any_of("water.lakes"),
)
