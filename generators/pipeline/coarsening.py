"""Tiles that are coarser than their base. Each sample is one of the base's own."""

import math
from collections.abc import Generator

import numpy as np
from scipy import ndimage

from ..core.grid import Grid
from ..core.stage import Arrays
from ..schema.water import Water
from ..terrain.layers.stage import composite
from ..terrain.layers.surfaces import Sculpt
from .assembly import Span
from .base import edit_numbers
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


def _under_sculpting(base: World, tile: Tile, height: np.ndarray) -> np.ndarray:
    """Return what must be added to the chosen heights, for sculpting to show as it was made.

    It was made on the samples that were chosen before it turned the rivers aside.
    """
    period, land = base.period, base.land
    layers = (
        base.recipe.section("layers").layers[n] for n in edit_numbers(base.recipe, land.recipe)
    )
    strokes = tuple(
        e for e in layers if isinstance(e, Sculpt) and e.acts(True) and e.mask == "none"
    )
    level = np.zeros(period.shape, np.float32)
    own = np.divmod(tile.nearest(np.arange(level.size).reshape(level.shape)), period.columns)
    is_sculpted = composite(strokes, period, level, 0, {}).handmade[own]
    # A brush may have levelled it since.
    is_sculpted &= base.arrays["slope"][own] > 0
    former = land.arrays["height"]
    wanted = base.arrays["height"][own] + (former[_chosen_samples(land, tile)] - former[own])
    return is_sculpted * (wanted - height)


def any_tile(base: World, grid: Grid, rows: range, columns: range) -> Arrays:
    """Like `make_tile`, for a grid of any resolution."""
    if grid.resolution >= base.period.resolution:
        return make_tile(base, grid, rows, columns)
    wider = (tile := Tile(grid, rows, columns)).grown(_MARGIN)
    at, names = _chosen_samples(base, wider), filter(is_map, base.arrays)
    maps = {name: base.arrays[name][at] for name in names if not name.startswith("base.")}
    if base.unedited:
        shift = _under_sculpting(base, wider, maps["height"])
        maps |= {name: maps[name] + shift for name in ("height", "water_level")}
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
