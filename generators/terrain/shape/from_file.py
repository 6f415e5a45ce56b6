"""The first heights from a heightmap, and what it shows of the water."""

import numpy as np
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...core.elevation import Origin
from ...core.grid import Grid, nearest
from ...core.stage import NOTHING, Arrays
from ...core.tiling import overlapped, overlaps
from .dem_repair import fill_voids, sink_flat_sea
from .gorges import behind_gorges, breaches
from .level_lakes import dig_lake_beds, level_lakes

# `inland` is low land that the sea does not reach. The others are the levels of a survey's lakes,
# NaN elsewhere, and the basins that get no lake but those.
WATER_CLUES = ("inland", "work.lake_m", "work.false_basins")
# How deep erosion must cut first, to open the gorges that are too narrow for the cells.
GORGES = "coarse.gorges"
# Land that is this far above the sea's level needs no shelter from it.
_LOWLAND_M = 10
# Level land that lies less far below the sea is a polder, and not a lake.
_POLDER_M = 7


def _inland(height: np.ndarray, sea: np.ndarray, level_m: float) -> np.ndarray | None:
    """Return the dry land below sea level, and the lowland that is nearer to it than to the sea."""
    if not (dry := (height < level_m) & ~sea).any():
        return None
    nearest = ndimage.distance_transform_edt(
        ~(dry | sea), return_distances=False, return_indices=True
    )
    return dry[tuple(nearest)] & (height < level_m + _LOWLAND_M)


def _with_lakes(
    height: np.ndarray, filled: np.ndarray, lake_m: np.ndarray, grid: Grid
) -> np.ndarray:
    """Return the basins that have a surveyed lake in them."""
    labels, _ = grid.wrap.label(filled > height)
    wet = labels[np.isfinite(nearest(lake_m, grid.shape))] if lake_m.size else []
    return np.isin(labels, wet) & (labels > 0)


def _false_basins(
    height: np.ndarray, lake_m: np.ndarray, grid: Grid, origin: np.ndarray, file_cell_m: float
) -> np.ndarray:
    filled = fill_depressions(height, grid.base_m(height), grid.wrap)
    # A survey shows each of its lakes, so any other basin in it is dry.
    if origin == Origin.SURVEY:
        return filled > height
    return behind_gorges(height, filled, grid, file_cell_m) | _with_lakes(
        height, filled, lake_m, grid
    )


def _gorges(broad: np.ndarray, lake_m: np.ndarray, coarse: Grid, file_cell_m: float) -> np.ndarray:
    filled = fill_depressions(broad, coarse.base_m(broad), coarse.wrap)
    dammed = behind_gorges(broad, filled, coarse, file_cell_m)
    return breaches(broad, filled, dammed & ~_with_lakes(broad, filled, lake_m, coarse), coarse)


def from_file(grid: Grid, sea_level_m: float, arrays: Arrays) -> Arrays:
    measured, sea, origin = (arrays[f"file.{name}"] for name in ("height", "sea", "origin"))

    def draped(values: np.ndarray) -> np.ndarray:
        values = values.astype(np.float32, copy=False)
        return grid.drape(overlapped(values, *overlaps(measured, grid.wrap)))

    height, cell_m = fill_voids(measured), grid.size_m / (max(measured.shape) - 1)
    clues = dict.fromkeys(WATER_CLUES, NOTHING)
    if sea.any():
        sea = sea & (height <= sea_level_m)
        height = sink_flat_sea(height, sea, cell_m, sea_level_m)
    if origin != Origin.MADE:
        is_polder = (measured < 0) & (measured > -_POLDER_M)
        level = level_lakes(np.where(sea | is_polder, np.float32("nan"), measured), cell_m)
        if (lake := np.isfinite(level)).any():
            height = dig_lake_beds(height, level, cell_m)
            share = draped(lake)
            level = draped(np.nan_to_num(level)) / share.clip(0.05)
            clues["work.lake_m"] = np.where(share > 0.05, level, np.float32("nan"))
    if sea.any() and (inland := _inland(height, sea, sea_level_m)) is not None:
        clues["inland"] = (draped(inland) > draped(sea).clip(0.01)).astype(np.uint8)
    height = draped(height).copy()
    broad, lake_m = grid.coarse().resample(height), clues["work.lake_m"]
    clues["work.false_basins"] = _false_basins(height, lake_m, grid, origin, cell_m)
    gorges = _gorges(broad, lake_m, grid.coarse(), cell_m)
    return {"height": height, "coarse.height": broad, GORGES: gorges, **clues}
