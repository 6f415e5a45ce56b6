"""Keeps pads and the plots of village houses level and dry on a tile, however fine its cells."""

from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance_to_segments, kd_tree
from ...algorithms.planar.polylines import unwrap_near, wrap_onto_map
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...core.patched import Patched, drawn_heights
from ...schema.play_tables import PATHS, SITES
from ...schema.settlements import PADS, WALLS_SHARE, are_village_houses
from .context import Context
from .tile import Tile, linear

# The verge between a street and a terrace, in radii of a house.
_VERGE = 0.28


def _base_heights(context: Context, places: np.ndarray) -> np.ndarray:
    heights = context.arrays["height"]
    return drawn_heights(
        heights if isinstance(heights, Patched) else Patched(context.grid, heights), places
    )


def _gap_m(tile: Tile, centres: np.ndarray, radii_m: np.ndarray, reach_m: float) -> np.ndarray:
    return distance_to_segments(tile.grid, centres, centres, radii_m, reach_m, tile.spans)


def _clear_of_paths(context: Context, tile: Tile, verge_m: float) -> np.ndarray:
    """Return 0 on paths, whose beds no terrace may cover, and 1 beyond their verges."""
    starts, ends, numbers = PATHS.steps(context.arrays)
    half_m = PATHS.read(context.arrays).width_m[numbers] / 2
    gap_m = distance_to_segments(tile.grid, starts, ends, half_m, 2 * verge_m, tile.spans)
    return smoothstep(verge_m / 3, verge_m, gap_m)


def _places(tile: Tile, share: np.ndarray) -> np.ndarray:
    """Return the places on the map of the samples that have some `share`."""
    y, x = np.nonzero(share)
    places = (x + tile.columns.start + 1j * (y + tile.rows.start)) * tile.grid.cell_m
    return wrap_onto_map(places, tile.grid)


def _nearest_on_pads(places: np.ndarray, pads: Any, grid: Grid) -> np.ndarray:
    """Return the nearest point of any pad to each place."""
    found, least_m = places, np.full(len(places), np.inf)
    for pad in pads:
        offsets = unwrap_near(0, places - complex(pad.x, pad.y), grid)
        away_m = portable.absolute(offsets)
        gap_m = (away_m - pad.radius_m).clip(0)
        found = np.where(gap_m < least_m, places - offsets * (gap_m / away_m.clip(1e-9)), found)
        least_m = np.minimum(least_m, gap_m)
    return found


def _blended(height: np.ndarray, share: np.ndarray, levels: np.ndarray) -> np.ndarray:
    near, height = np.nonzero(share), height.copy()
    height[near] = levels + (1 - share[near]) * (height[near] - levels)
    return height


def _terraced(
    context: Context, tile: Tile, height: np.ndarray, homes: np.ndarray, share: np.ndarray
) -> np.ndarray:
    """Blend each sample toward the level of the nearest house, less so halfway to the next."""
    places, share = _places(tile, share), share.copy()
    away_m, nearest = kd_tree(homes, context.grid).query(np.c_[places.real, places.imag], 2)
    share[share > 0] *= smoothstep(1, 0.7, away_m[:, 0] / away_m[:, 1]).clip(1e-6)
    return _blended(height, share, _base_heights(context, homes)[nearest[:, 0]])


def with_plots(
    context: Context, tile: Tile, height: np.ndarray, free: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray | bool]:
    """Return the heights, how freely water may reshape them, and where no water may lie.

    A pad has the base's own heights, so that any later edit of it shows too. A house gets a
    terrace at the height that the base has at its middle.
    """
    pads, sites, cell_m = PADS.read(context.arrays), SITES.read(context.arrays), tile.grid.cell_m
    houses = sites[are_village_houses(sites)]
    if not len(pads) and not len(houses):
        return height, free, False
    kept = np.zeros(tile.shape, np.float32)
    if len(houses):
        homes = houses.x.astype(float) + 1j * houses.y
        half_m, bank_m = WALLS_SHARE * houses.radius_m, 0.7 * float(houses.radius_m.max())
        gap_m = _gap_m(tile, homes, half_m, bank_m)
        kept = smoothstep(0.9 * bank_m, 0, gap_m)
        if kept.any() and not context.facets:
            share = kept * _clear_of_paths(context, tile, _VERGE * float(houses.radius_m.min()))
            height = _terraced(context, tile, height, homes, share)
    if len(pads):
        # Each cell of the tile that touches a pad is level as a whole.
        fade_m = 1.5 * context.grid.cell_m
        gap_m = _gap_m(tile, pads.x + 1j * pads.y, pads.radius_m + 1.42 * cell_m, fade_m)
        share = smoothstep(0.9 * fade_m, 0, gap_m)
        if not context.facets:
            nearest = _nearest_on_pads(_places(tile, share), pads, context.grid)
            height = _blended(height, share, _base_heights(context, nearest))
        kept = np.maximum(kept, share)
    is_dry = tile.resample(context.arrays["water_depth"], linear) == 0
    return height, free * (1 - kept), (kept == 1) & is_dry
