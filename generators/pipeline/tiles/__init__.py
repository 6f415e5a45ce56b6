"""Makes any rectangle of a world at any cell size, as a pure function of its base and the place.

    base -> context.py -> ground.py (lakes.py, rivers.py) -> cover.py -> plants.py

Each step works on the tile and a margin around it, and computes every sample in one fixed order
from its place on the map. So tiles that overlap hold the same bits.
"""

import numpy as np

from ...core.grid import Grid
from ...core.stage import Arrays
from ..edited import lazy_map
from ..surface import is_map
from ..world import World
from .context import context_of
from .cover import cover_margin, surface_maps
from .ground import land_maps
from .plants import plants_within, stand_plants
from .species import listed_abundances
from .tile import Tile


def make_tile(base: World, grid: Grid, rows: range, columns: range) -> Arrays:
    """Return the base's maps on some samples of `grid`, and the plants on their cells.

    Args:
        base: A whole map as the stages made it.
        grid: One period of that map, at the base's resolution or any higher one.
        rows, columns: The samples, counted from the south-west corner. They may run past an edge
            that wraps.

    Returns:
        Every map of the base but the group `base`, and the rows `scatter.NAME`. Those count from
        the map's corner, and run on past an edge that wraps as the ranges do. A plant belongs to
        the sample at the south-west corner of its cell.
    """
    tile = Tile(grid, rows, columns)
    names = [name for name in base.arrays if is_map(name) and not name.startswith("base.")]
    if grid.shape == base.period.shape:
        return {name: tile.take(lazy_map(base.arrays, name)) for name in names} | plants_within(
            base, tile
        )
    context = context_of(base)
    margin = cover_margin(context, grid)
    wider = tile.grown(margin)
    maps = land_maps(context, wider)
    maps |= surface_maps(context, wider, maps)
    maps |= listed_abundances(base, wider, maps)
    inside = np.s_[margin:-margin, margin:-margin]
    found = stand_plants(base, tile, wider, maps)
    for name in names:
        if name in maps:
            found[name] = np.ascontiguousarray(maps.pop(name)[inside])
        else:
            found[name] = tile.nearest(context.arrays[name])
    return found
