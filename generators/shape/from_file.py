"""The first heights from a heightmap, and what it shows of the water."""

import numpy as np
from scipy import ndimage

from ..grid import Grid
from ..stage import NOTHING, Arrays
from ..tiling import overlapped, overlaps
from .still_water import dig_lake_beds, false_basins, level_lakes
from .survey import fill_voids, sink_flat_sea

# `inland` is low land that the sea does not reach. The others are the levels of a survey's lakes,
# NaN elsewhere, and the basins that get no lake but those.
WATER_CLUES = ("inland", "work.lake_m", "work.false_basins")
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


def from_file(grid: Grid, sea_level_m: float, arrays: Arrays) -> Arrays:
    measured, sea, surveyed = (arrays[f"file.{name}"] for name in ("height", "sea", "surveyed"))

    def draped(values: np.ndarray) -> np.ndarray:
        values = values.astype(np.float32, copy=False)
        return grid.drape(overlapped(values, *overlaps(measured, grid.wrap)))

    height, cell_m = fill_voids(measured), grid.size_m / (max(measured.shape) - 1)
    clues = dict.fromkeys(WATER_CLUES, NOTHING)
    if sea.any():
        sea = sea & (height <= sea_level_m)
        height = sink_flat_sea(height, sea, cell_m, sea_level_m)
    if surveyed:
        is_polder = (measured < 0) & (measured > -_POLDER_M)
        if (lake := np.isfinite(level := level_lakes(measured, sea | is_polder))).any():
            height = dig_lake_beds(height, level, cell_m)
            share = draped(lake)
            level = draped(np.nan_to_num(level)) / share.clip(0.05)
            clues["work.lake_m"] = np.where(share > 0.05, level, np.float32("nan"))
    if sea.any() and (inland := _inland(height, sea, sea_level_m)) is not None:
        clues["inland"] = (draped(inland) > draped(sea).clip(0.01)).astype(np.uint8)
    height = draped(height).copy()
    clues["work.false_basins"] = false_basins(height, grid, bool(surveyed), cell_m)
    return {"height": height, "coarse.height": grid.coarse().resample(height), **clues}
