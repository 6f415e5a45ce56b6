"""Solves the valleys on a coarse grid, then refines them by doubling (Schott et al. 2024).

Each finer grid only adds what is too small for the one before, so the resolution changes the
detail and never the landscape. Lake basins are set aside until the end, because rivers would
fill them.
"""

import numpy as np
from scipy import ndimage

from ...core.fields import COARSE_MAP, Field
from ...core.grid import Grid, smoothstep
from ...core.stage import Arrays, Stage
from ...schema.protection import PROTECT_MASK
from ..shape.from_file import GORGES
from .detail import apply_droplet_erosion, carve_gullies, expose_rock
from .model import ErosionModel, hillside_share
from .rock import Rock
from .sediment import SurfaceState, blend
from .settings import ErosionSettings
from .sink import sink_for
from .valleys import carve_valleys

# Rivers cut to a sea that stood lower by this share of the relief, which leaves drowned valleys.
_LOW_STAND = 0.02
# In coarse cells: the slope that joins protected land to the eroded land around it.
_FEATHER = 4
# The shares of the raindrops that fall on each grid but the last, and on the last.
_EARLY_RAIN, _LAST_RAIN = 0.175, 0.525
# See `Rock.layers`.
STRATA, STRATA_OFFSET = "work.strata", "coarse.strata_offset"


def _finer_grids(grid: Grid) -> list[Grid]:
    grids, resolution = [], 2 * grid.coarse().resolution - 1
    while resolution * 1.4 < grid.resolution:
        grids.append(grid.at(resolution))
        resolution = 2 * resolution - 1
    return [*grids, grid] if grid.resolution > grid.coarse().resolution else []


def _erosion_mask(settings: ErosionSettings, grid: Grid, mask: np.ndarray | None) -> np.ndarray:
    """Return how far this and later stages may change each sample, from 0 to 1."""
    free = np.full(grid.shape, min(10 * settings.strength, 1), np.float32)
    if mask is None:
        return free
    modes = grid.wrap.modes()
    around = ndimage.maximum_filter(grid.coarse().drape(mask), 2 * _FEATHER + 1, mode=modes)
    around = grid.resample(ndimage.gaussian_filter(around, _FEATHER / 2, mode=modes))
    return free * smoothstep(0.98, 0.02, np.maximum(grid.drape(mask), around))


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
    def model_on(level: Grid, shape: np.ndarray) -> ErosionModel:
        rain_mm = level.resample(arrays["coarse.rain"])
        return ErosionModel(settings, level, shape, base_m, rain_mm, seed)

    shape = arrays["coarse.height"]
    model = model_on(grid.coarse(), shape)
    land, basins, floors = carve_valleys(
        shape - arrays[GORGES] if GORGES in arrays else shape,
        model,
        _erosion_mask(settings, grid.coarse(), arrays.get(PROTECT_MASK)),
        arrays["coarse.preserve_shape"],
    )
    valleys = land.height - basins
    for finer in _finer_grids(grid):
        apply_droplet_erosion(land, model, _EARLY_RAIN)
        # Only the change is carried over, so that the shape's own fine detail survives.
        change = finer.resample(land.height - shape)
        shape = finer.resample(arrays["height"])
        land = SurfaceState(shape + change, finer.resample(land.deposit))
        model = model_on(finer, shape)
        carve_gullies(land, model, finer.resample(floors))
    expose_rock(land, model)
    apply_droplet_erosion(land, model, _LAST_RAIN)
    return {
        "height": grid.resample(land.height) - grid.resample(basins),
        "deposit": grid.resample(land.deposit),
        "hardness": grid.resample(model.rock.hardness(land.height)),
        "coarse.eroded": valleys,
    }


def _run(settings: ErosionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    shape, height = arrays["coarse.height"], arrays["height"]
    base_m, top_m = float(shape.min()) - settings.downcut_m, float(shape.max())
    if grid.sea_level_m is not None:
        # Old lowlands would sink whole, if they were worn down to that level.
        low_stand_m = _LOW_STAND * (1 - settings.old_age) * max(top_m - grid.sea_level_m, 0)
        base_m = max(base_m, grid.sea_level_m - low_stand_m * hillside_share(grid))
    if all(grid.wrap):
        sunk, base_m = sink_for(shape, grid.coarse(), base_m, seed)
        arrays = {**arrays, "coarse.height": shape - sunk, "height": height - grid.resample(sunk)}
    arrays = _with_polders_protected(grid, arrays)
    free = _erosion_mask(settings, grid, arrays.get(PROTECT_MASK))
    if settings.strength and top_m - base_m > 1e-2:
        land = _erode(settings, grid, seed, arrays, base_m)
        land["height"] = blend(height, land["height"], free)
        land["deposit"] = free * land["deposit"]
    else:
        land = {
            "height": height,
            "deposit": np.zeros_like(height),
            "hardness": Rock(settings, grid, height, seed).hardness(height),
            "coarse.eroded": shape,
        }
    strata, sag = Rock(settings, grid.coarse(), shape, seed).layers()
    return {
        **land,
        "work.erosion_mask": free,
        "work.uneroded": height,
        STRATA: strata,
        STRATA_OFFSET: sag,
    }


EROSION = Stage(
    id="erosion",
    label="Erosion",
    seed_key="erosion",
    run=_run,
    settings=(ErosionSettings,),
    reads=("coarse.height", "coarse.preserve_shape", "coarse.rain", "inland", GORGES, PROTECT_MASK),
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
            "The rock at the surface, from -1 for soft to 1 for hard",
            signed=True,
            ramp="warmer",
            image="none",
        ),
        Field(
            "coarse.eroded",
            "The land with its valleys, before any finer detail",
            "m",
            shape=COARSE_MAP,
        ),
        Field("work.erosion_mask", "How far processes may change the height, from 0 to 1"),
        Field("work.uneroded", "The land before erosion", "m"),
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
