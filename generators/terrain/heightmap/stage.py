"""The initial heights from a heightmap, with the lakes, polders and dry basins that it records."""

import numpy as np
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...core.elevation import Origin
from ...core.fields import COARSE_MAP, Field
from ...core.grid import Grid, resample_nearest
from ...core.settings import Selection
from ...core.stage import Arrays, Stage, all_of, any_of
from ...core.tiling import crossfade_edges, crossfade_widths
from ..shape.dem_repair import fill_voids, sink_flat_sea
from ..shape.settings import ShapeSettings
from ..water.settings import WaterSettings
from .gorges import breach_depths, falsely_dammed
from .level_lakes import dig_lake_beds, level_lakes
from .open_water import DEEPEST_POLDER_M, SEA

# Land up to this height above sea level can be marked as `inland`. Set by eye.
_LOWLAND_M = 10


def _inland(height: np.ndarray, sea: np.ndarray, level_m: float) -> np.ndarray | None:
    """Return the dry land below sea level, and the lowland that is nearer to it than to the sea."""
    if not (dry := (height < level_m) & ~sea).any():
        return None
    closest = ndimage.distance_transform_edt(
        ~(dry | sea), return_distances=False, return_indices=True
    )
    return dry[tuple(closest)] & (height < level_m + _LOWLAND_M)


def _basins_with_lakes(
    height: np.ndarray, filled: np.ndarray, lake_m: np.ndarray | None, grid: Grid
) -> np.ndarray:
    """Return a mask of the depressions that contain a lake detected in the heightmap."""
    labels, _ = grid.wrap.label(filled > height)
    wet = labels[np.isfinite(resample_nearest(lake_m, grid.shape))] if lake_m is not None else []
    return np.isin(labels, wet) & (labels > 0)


def _false_basins(
    height: np.ndarray, lake_m: np.ndarray | None, grid: Grid, origin: Origin, file_cell_m: float
) -> np.ndarray:
    """Return a mask of the depressions that the water stage must not fill with a lake."""
    filled = fill_depressions(height, grid.base_m(height), grid.wrap)
    # A real DEM records its lakes as flat surfaces, so any depression left in it is dry.
    if origin == Origin.SURVEY:
        return filled > height
    return falsely_dammed(height, filled, grid, file_cell_m) | _basins_with_lakes(
        height, filled, lake_m, grid
    )


def _file_cell_m(grid: Grid, arrays: Arrays) -> float:
    return grid.size_m / (max(arrays["file.height"].shape) - 1)


def _breach_gorges(grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    coarse_height, coarse = arrays["coarse.height"], grid.coarse()
    filled = fill_depressions(coarse_height, coarse.base_m(coarse_height), coarse.wrap)
    dammed = falsely_dammed(coarse_height, filled, coarse, _file_cell_m(grid, arrays))
    dry = ~_basins_with_lakes(coarse_height, filled, arrays.get("work.surveyed_lake_m"), coarse)
    return {"coarse.breach_depth_m": breach_depths(coarse_height, filled, dammed & dry, coarse)}


def _run(settings: ShapeSettings, has_lakes: bool, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    measured, sea, sea_level_m = arrays["file.height"], arrays[SEA], settings.sea_level_m
    # With lakes off, treat the file like a painted image, in which flat ground is not water.
    origin = Origin(int(arrays["file.origin"])) if has_lakes else Origin.MADE

    def to_grid(values: np.ndarray) -> np.ndarray:
        values = values.astype(np.float32, copy=False)
        return grid.drape(crossfade_edges(values, *crossfade_widths(measured, grid.wrap)))

    height, cell_m = fill_voids(measured), _file_cell_m(grid, arrays)
    water_arrays = {}
    if sea.any():
        sea = sea & (height <= sea_level_m)
        height = sink_flat_sea(height, sea, cell_m, sea_level_m)
    if origin != Origin.MADE:
        is_polder = (measured < 0) & (measured > -DEEPEST_POLDER_M)
        level = level_lakes(np.where(sea | is_polder, np.float32("nan"), measured), cell_m)
        if (lake := np.isfinite(level)).any():
            height = dig_lake_beds(height, level, cell_m)
            share = to_grid(lake)
            level = to_grid(np.nan_to_num(level)) / share.clip(0.05)
            water_arrays["work.surveyed_lake_m"] = np.where(share > 0.05, level, np.float32("nan"))
    if sea.any() and (inland := _inland(height, sea, sea_level_m)) is not None:
        water_arrays["inland"] = (to_grid(inland) > to_grid(sea).clip(0.01)).astype(np.uint8)
    height = to_grid(height).copy()
    coarse_height, lake_m = grid.coarse().resample(height), water_arrays.get("work.surveyed_lake_m")
    water_arrays["work.false_basins"] = _false_basins(height, lake_m, grid, origin, cell_m)
    return {"height": height, "coarse.height": coarse_height, **water_arrays}


HEIGHTMAP_SHAPE = Stage(
    id="shape.heightmap",
    label="Heightmap",
    seed_key="shape",
    run=_run,
    settings=(
        ShapeSettings.only("sea_level_m"),
        Selection(WaterSettings, lambda water: water.lakes > 0),
    ),
    reads=("file.height", "file.origin", SEA),
    updates=("height", "coarse.height"),
    creates=(
        Field(
            "inland",
            "1 on low land that the sea does not reach, such as a polder. Only a heightmap with "
            "both has it",
            dtype=np.uint8,
            image="none",
            classes=(("Open to the sea", "#50545c"), ("Inland", "#58c048")),
        ),
        Field(
            "work.surveyed_lake_m",
            "The level of the lakes that a survey shows, and NaN elsewhere",
            "m",
        ),
        Field(
            "work.false_basins",
            "The basins of a heightmap that get no lake but a surveyed one",
            dtype=np.bool_,
        ),
    ),
    cost=30,
    switch=any_of("heightmap"),
)
GORGE_BREACHING = Stage(
    id="shape.gorges",
    label="Gorges",
    seed_key="shape",
    run=_breach_gorges,
    reads=("file.height", "coarse.height", "work.surveyed_lake_m"),
    creates=(
        Field(
            "coarse.breach_depth_m",
            "How deep erosion must cut first, to open gorges that are narrower than a cell",
            "m",
            shape=COARSE_MAP,
        ),
    ),
    switch=all_of("heightmap", "erosion.strength"),
)
