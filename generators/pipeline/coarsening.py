"""Tiles that are coarser than their base. Each sample is one of the base's own."""

import math
from collections.abc import Generator

import numpy as np
from scipy import ndimage

from ..core.grid import Grid
from ..core.stage import Arrays
from ..schema.water import Water
from .assembly import Span
from .surface import is_map
from .tiles import make_tile
from .tiles.plants import stand_plants
from .tiles.tile import Tile
from .world import World

_MARGIN = 3
# How far the water's surface lies under a bank.
_UNDER_BANK_M = np.float32(0.05)


def _chosen_samples(base: World, tile: Tile) -> tuple[np.ndarray, np.ndarray]:
    """Return the nearest rows and columns of the base, or a river's, so that it does not break."""
    period = base.period
    kind = period.wrap.open(base.arrays["water_kind"])
    index = np.arange(kind.size).reshape(kind.shape)
    side = math.ceil(tile.grid.cell_m / period.cell_m)
    river = np.where(kind == Water.RIVER, index, -1)
    river = ndimage.maximum_filter(river, side, mode=period.wrap.modes())
    chosen = tile.nearest(np.where((kind == Water.NONE) & (river >= 0), river, index))
    return np.divmod(chosen, period.columns)


def any_tile(base: World, grid: Grid, rows: range, columns: range) -> Arrays:
    """Like `make_tile`, for a grid of any resolution."""
    if grid.resolution >= base.period.resolution:
        return make_tile(base, grid, rows, columns)
    wider = (tile := Tile(grid, rows, columns)).grown(_MARGIN)
    at, names = _chosen_samples(base, wider), filter(is_map, base.arrays)
    maps = {name: base.arrays[name][at] for name in names if not name.startswith("base.")}
    wet, level = maps["water_kind"] != Water.NONE, maps["water_level"]
    beside = ndimage.maximum_filter(np.where(wet, level, np.float32(-np.inf)), 3)
    banks = ~wet & np.isfinite(beside)
    level[banks] = np.minimum(beside, maps["height"] - _UNDER_BANK_M)[banks]
    inside = np.s_[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    return {n: each[inside] for n, each in maps.items()} | stand_plants(base, tile, wider, maps)


def coarse_tiles(
    base: World, grid: Grid, spans: list[Span]
) -> Generator[tuple[Span, Arrays], None, None]:
    """The `TileSource` for a grid that may be coarser than the base's."""
    yield from ((span, any_tile(base, grid, *span)) for span in spans)
