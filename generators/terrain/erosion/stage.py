"""Multi-scale erosion: valleys on the coarse grid, then detail by doubling (Schott et al. 2024).

Each finer grid adds only what the one before could not resolve, so the resolution changes the
detail but not the landscape. Lake basins are subtracted at the end, since every erosion step fills
depressions.

Base level, in metres, is the higher of:

    lowest uneroded height - downcut_m
    sea level - 0.02 * (1 - old_age) * (height of the top above the sea) * hillslope share

The second applies only if there is a sea. A map that wraps both ways drains to an inland basin
(sink.py). All constants are set by eye.
"""

import numpy as np
from scipy import ndimage

from ...core.fields import COARSE_MAP, Field
from ...core.grid import Grid, smoothstep
from ...core.stage import Arrays, Stage
from ...schema.protection import PROTECT_MASK
from .detail import apply_droplet_erosion, carve_gullies, expose_rock
from .model import ErosionModel, hillslope_share
from .rock import Rock
from .sediment import SurfaceState, blend
from .settings import ErosionSettings
from .sink import endorheic_basin
from .valleys import carve_valleys

# A lowstand: rivers cut to this fraction of the relief below sea level, which drowns valleys.
_LOW_STAND = 0.02
# The width, in coarse cells, of the transition from protected land to eroded land.
_FEATHER_CELLS = 4
# The fractions of droplet erosion that run on each grid but the last, and on the last.
_EARLY_DROPLET_SHARE, _LAST_DROPLET_SHARE = 0.175, 0.525
# See `Rock.layers`.
STRATA, STRATA_OFFSET = "work.strata", "coarse.strata_offset"


def _finer_grids(grid: Grid) -> list[Grid]:
    """Return the grids after the coarse one, each about twice as fine, ending with `grid`."""
    grids, resolution = [], 2 * grid.coarse().resolution - 1
    while resolution * 1.4 < grid.resolution:
        grids.append(grid.at(resolution))
        resolution = 2 * resolution - 1
    return [*grids, grid] if grid.resolution > grid.coarse().resolution else []


def _erosion_mask(settings: ErosionSettings, grid: Grid, mask: np.ndarray | None) -> np.ndarray:
    """Return how far this and later stages may change each sample, from 0 to 1."""
    erosion_mask = np.full(grid.shape, min(10 * settings.strength, 1), np.float32)
    if mask is None:
        return erosion_mask
    modes = grid.wrap.modes()
    around = ndimage.maximum_filter(grid.coarse().drape(mask), 2 * _FEATHER_CELLS + 1, mode=modes)
    around = grid.resample(ndimage.gaussian_filter(around, _FEATHER_CELLS / 2, mode=modes))
    return erosion_mask * smoothstep(0.98, 0.02, np.maximum(grid.drape(mask), around))


def _with_polders_protected(grid: Grid, arrays: Arrays) -> Arrays:
    """Add any polders to the user's protect mask, since their dykes must stand."""
    if "inland" not in arrays:
        return arrays
    low = (arrays["inland"] > 0) & (arrays["height"] < grid.sea_level_m)
    own = grid.drape(arrays[PROTECT_MASK]) if PROTECT_MASK in arrays else 0
    return {**arrays, PROTECT_MASK: np.maximum(low.astype(np.float32), own)}


def _erode(
    settings: ErosionSettings, grid: Grid, seed: int, arrays: Arrays, base_m: float
) -> dict[str, np.ndarray]:
    def model_on(level: Grid, uneroded: np.ndarray) -> ErosionModel:
        rain_mm = level.resample(arrays["coarse.rain"])
        return ErosionModel(settings, level, uneroded, base_m, rain_mm, seed)

    uneroded = arrays["coarse.height"]
    model = model_on(grid.coarse(), uneroded)
    land, basins, floors = carve_valleys(
        uneroded - arrays["coarse.breach_depth_m"]
        if "coarse.breach_depth_m" in arrays
        else uneroded,
        model,
        _erosion_mask(settings, grid.coarse(), arrays.get(PROTECT_MASK)),
        arrays["coarse.preserve_shape"],
    )
    valleys = land.height - basins
    for finer in _finer_grids(grid):
        apply_droplet_erosion(land, model, _EARLY_DROPLET_SHARE)
        # Upsample only the change, so that the fine detail of the uneroded heights survives.
        change = finer.resample(land.height - uneroded)
        uneroded = finer.resample(arrays["height"])
        land = SurfaceState(uneroded + change, finer.resample(land.deposit))
        model = model_on(finer, uneroded)
        carve_gullies(land, model, finer.resample(floors))
    expose_rock(land, model)
    apply_droplet_erosion(land, model, _LAST_DROPLET_SHARE)
    return {
        "height": grid.resample(land.height) - grid.resample(basins),
        "deposit": grid.resample(land.deposit),
        "hardness": grid.resample(model.rock.hardness(land.height)),
        "coarse.eroded": valleys,
    }


def _run(settings: ErosionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    uneroded, height = arrays["coarse.height"], arrays["height"]
    base_m, top_m = float(uneroded.min()) - settings.downcut_m, float(uneroded.max())
    if grid.sea_level_m is not None:
        # Old land gets no lowstand, or its worn-down lowlands would all end up under the sea.
        low_stand_m = _LOW_STAND * (1 - settings.old_age) * max(top_m - grid.sea_level_m, 0)
        base_m = max(base_m, grid.sea_level_m - low_stand_m * hillslope_share(grid))
    if all(grid.wrap):
        lowering, base_m = endorheic_basin(uneroded, grid.coarse(), base_m, seed)
        arrays = {
            **arrays,
            "coarse.height": uneroded - lowering,
            "height": height - grid.resample(lowering),
        }
    arrays = _with_polders_protected(grid, arrays)
    erosion_mask = _erosion_mask(settings, grid, arrays.get(PROTECT_MASK))
    if settings.strength and top_m - base_m > 1e-2:
        land = _erode(settings, grid, seed, arrays, base_m)
        land["height"] = blend(height, land["height"], erosion_mask)
        land["deposit"] = erosion_mask * land["deposit"]
    else:
        land = {
            "height": height,
            "deposit": np.zeros_like(height),
            "hardness": Rock(settings, grid, height, seed).hardness(height),
            "coarse.eroded": uneroded,
        }
    strata, strata_offset = Rock(settings, grid.coarse(), uneroded, seed).layers()
    return {
        **land,
        "work.erosion_mask": erosion_mask,
        "work.uneroded": height,
        STRATA: strata,
        STRATA_OFFSET: strata_offset,
    }


EROSION = Stage(
    id="erosion",
    label="Erosion",
    seed_key="erosion",
    run=_run,
    settings=(ErosionSettings,),
    reads=(
        "coarse.height",
        "coarse.preserve_shape",
        "coarse.rain",
        "inland",
        "coarse.breach_depth_m",
        PROTECT_MASK,
    ),
    updates=("height",),
    creates=(
        Field(
            "deposit",
            "The depth of loose sediment on the rock",
            "m",
            scale="percentile",
            attribute="plain",
        ),
        Field(
            "hardness",
            "The hardness of the rock at the surface, from -1 for soft to 1 for hard",
            signed=True,
            ramp="warmer",
            image="none",
        ),
        Field(
            "coarse.eroded",
            "The height after erosion on the coarse grid, without gullies, coast or dunes",
            "m",
            shape=COARSE_MAP,
        ),
        Field("work.erosion_mask", "How far processes may change the height, from 0 to 1"),
        Field("work.uneroded", "The height before erosion", "m"),
        Field(
            STRATA,
            "The thickness of one cycle of strata in metres, and then its hardness profile",
            shape=(None,),
        ),
        Field(
            STRATA_OFFSET,
            "What dip and folding add to a height to give its level in the strata",
            "m",
            shape=COARSE_MAP,
        ),
    ),
    cost=60,
)
