"""The erosion stage: evolves the valleys, finishes their hillsides, and samples the result.

The land is solved on grids of fixed sizes, so the resolution changes its detail and not its form:

    under 257 samples    a quick sketch, on the coarse grid
    up to 1025           valleys on 513 samples, and hillsides on 1025
    more                 those, refined by halving the cell

Base level, in metres, is the higher of:

    lowest uneroded height - downcut_m
    sea level - min(0.085 * (1 - old_age) * (height of the top above the sea), 90 m)

The second applies only if there is a sea, whose rise then drowns the valleys. A map that wraps both
ways drains to an inland basin (sink.py). All constants are set by eye.
"""

import numpy as np
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...core import portable
from ...core.fields import COARSE_MAP, Field
from ...core.filtering import gaussian
from ...core.grid import Grid, smoothstep, steepness
from ...core.stage import Arrays, Stage
from ...schema.protection import PROTECT_MASK
from ..detail.weathering import Ground
from ..geology.rock import Geology
from ..geology.settings import ErosionSettings
from .hillsides import finish_land
from .sampling import ground_on, sampled, without_new_spikes
from .sediment import blend
from .sink import endorheic_basin
from .solved import SOLVED, packed, solved_grid
from .valleys.uplift import Shape, evolve_valleys, retention, without_sinks

# A lowstand: how far below the sea rivers cut, as a fraction of the relief and at most in metres.
_LOW_STAND, _LOWEST_STAND_M = 0.085, 90
# The width, in coarse cells, of the transition from protected land to eroded land.
_FEATHER_CELLS = 4
_ICE_MASK = "file.erosion.ice_mask"
# See `Geology.strata`.
STRATA, STRATA_OFFSET = "work.strata", "coarse.strata_offset"


def _fluvial_likeness(uneroded: np.ndarray, filled: np.ndarray, grid: Grid, base_m: float) -> float:
    """Return how far the input already looks eroded by rivers, as a survey does, from 0 to 1.

    Against its mean rise per cell, it must have many creases and hardly any depressions.
    """
    land = uneroded > base_m
    creases = abs(ndimage.laplace(uneroded, mode=grid.wrap.modes()))
    creases, depth, rise = (
        portable.mean(each[land])
        for each in (creases, filled - uneroded, steepness(uneroded, grid.in_cells()) + 1e-9)
    )
    creased, pitted = np.array(creases / rise), np.array(depth / rise)
    return float(smoothstep(0.35, 0.55, creased) * smoothstep(0.1, 0.03, pitted))


def _erosion_mask(settings: ErosionSettings, grid: Grid, mask: np.ndarray | None) -> np.ndarray:
    """Return how far this and later stages may change each sample, from 0 to 1."""
    erosion_mask = np.full(grid.shape, settings.freedom, np.float32)
    if mask is None:
        return erosion_mask
    modes = grid.wrap.modes()
    around = ndimage.maximum_filter(grid.coarse().drape(mask), 2 * _FEATHER_CELLS + 1, mode=modes)
    around = grid.resample(gaussian(around, _FEATHER_CELLS / 2, grid.wrap))
    return erosion_mask * smoothstep(0.98, 0.02, np.maximum(grid.drape(mask), around))


def _with_polders_protected(grid: Grid, arrays: Arrays) -> Arrays:
    """Add any polders to the user's protect mask, since their dykes must stand."""
    if "inland" not in arrays:
        return arrays
    low = (arrays["inland"] > 0) & (arrays["height"] < grid.sea_level_m)
    own = grid.drape(arrays[PROTECT_MASK]) if PROTECT_MASK in arrays else 0
    return {**arrays, PROTECT_MASK: np.maximum(low.astype(np.float32), own)}


def _rise_to_keep_coast(
    height: np.ndarray, sea_share: float, base_m: float, sea_m: float
) -> np.ndarray:
    """Return the change of height after which the sea covers as much as it does of the shape.

    So for the valleys that it drowns, it gives back the ridges between them.
    """
    depth_m = sea_m - base_m
    shore_m = min(
        max(portable.quantile(height, sea_share), base_m + 0.1 * depth_m), sea_m + depth_m
    )
    heights = [base_m, shore_m, shore_m + 6 * depth_m]
    return np.interp(height, heights, [0, sea_m - shore_m, 0]).astype(np.float32)


def _erode(geology: Geology, grid: Grid, arrays: Arrays, base_m: float) -> dict[str, np.ndarray]:
    settings, coarse, uneroded = geology.settings, geology.grid, arrays["coarse.height"]
    breached = uneroded - arrays.get("coarse.breach_depth_m", np.float32(0))
    above_base = without_sinks(breached - np.float32(base_m), grid.wrap)
    filled = fill_depressions(above_base, 0, grid.wrap) + np.float32(base_m)
    preserved = np.maximum(
        arrays["coarse.preserve_shape"],
        1 - _erosion_mask(settings, coarse, arrays.get(PROTECT_MASK)),
    )
    if "file.origin" in arrays:
        likeness = _fluvial_likeness(breached, filled, coarse, base_m)
        preserved = np.maximum(preserved, np.float32(likeness))
    icy = coarse.drape(arrays[_ICE_MASK]) if _ICE_MASK in arrays else np.ones_like(uneroded)
    shape = Shape(above_base, arrays["coarse.rain"], preserved.clip(0, 1), icy)
    kept = retention(geology, shape.preserved)
    # Depressions in the uneroded land, such as craters, fade with uplift and with silting,
    # unless they were made by hand.
    hollows = np.maximum(
        kept * np.float32(1 - 0.5 * settings.strength), smoothstep(0.3, 0.7, shape.preserved)
    )
    shore_m = base_m if grid.sea_level_m is None else max(grid.sea_level_m, base_m)

    source = solved_grid(grid)
    valleys = coarse.at(min(2 * coarse.resolution - 1, source.resolution))
    height = evolve_valleys(shape, geology, base_m, valleys.resolution) + np.float32(base_m)
    if shore_m > base_m:
        sea_share = np.count_nonzero(breached < shore_m) / breached.size
        rise = _rise_to_keep_coast(height, sea_share, base_m, shore_m)
        height += valleys.resample(1 - kept) * rise
    # Rough land that is to be kept, such as a survey, would lose detail on the jittered nodes.
    height = blend(
        height, valleys.resample(filled), valleys.resample(smoothstep(0.85, 1.04, shape.preserved))
    )
    depths = np.maximum(np.minimum(coarse.resample(height), filled) - breached, 0)
    ground, troughs = finish_land(height, valleys, source, shape, geology, base_m, shore_m)
    ground.height -= source.resample(hollows * depths)
    fjords = {"coarse.fjords": coarse.resample(troughs)} if settings.fjords_m else {}
    return {SOLVED: packed(ground), "coarse.kept": kept, **fjords}


def _run(settings: ErosionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    uneroded, height = arrays["coarse.height"], arrays["height"]
    # A hollow that was dug by hand is no outlet, so it leaves the base level as it is.
    dug = arrays["coarse.preserve_shape"] > 0.02
    lowest = np.where(dug, fill_depressions(uneroded, -1e9, grid.wrap), uneroded).min()
    base_m, top_m = float(lowest) - settings.downcut_m, float(uneroded.max())
    if grid.sea_level_m is not None:
        # Old land gets no lowstand, or its worn-down lowlands would all end up under the sea.
        low_stand_m = _LOW_STAND * (1 - settings.old_age) * max(top_m - grid.sea_level_m, 0)
        base_m = max(base_m, grid.sea_level_m - min(low_stand_m, _LOWEST_STAND_M))
    if all(grid.wrap):
        lowering, base_m = endorheic_basin(uneroded, grid.coarse(), base_m, seed)
        arrays = {
            **arrays,
            "coarse.height": uneroded - lowering,
            "height": height - grid.resample(lowering),
        }
    arrays = _with_polders_protected(grid, arrays)
    erosion_mask = _erosion_mask(settings, grid, arrays.get(PROTECT_MASK))
    geology = Geology(settings, grid, seed)
    eroded = settings.strength and top_m - base_m > 1e-2
    return {
        **(_erode(geology, grid, arrays, base_m) if eroded else {}),
        "work.erosion_mask": erosion_mask,
        "work.uneroded": height,
        "coarse.uneroded": arrays["coarse.height"],
        STRATA: geology.strata(),
        STRATA_OFFSET: geology.offset_m,
    }


def _read_off(settings: ErosionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    geology, before = Geology(settings, grid, seed), arrays["work.uneroded"]
    if SOLVED not in arrays:
        return {
            "height": before,
            "deposit": np.zeros_like(before),
            "scree": np.zeros_like(before),
            "hardness": geology.hardness(before, before, grid),
            "coarse.eroded": arrays["coarse.uneroded"],
        }
    ground, erosion_mask = Ground(*arrays[SOLVED]), arrays["work.erosion_mask"]
    land = ground_on(ground, solved_grid(grid), grid, geology)
    # Where the shape lasts, so do its own small forms.
    small_forms = before - sampled(arrays["coarse.uneroded"], grid)
    height = land["height"] + sampled(arrays["coarse.kept"], grid) * small_forms
    return {
        "height": blend(before, without_new_spikes(height, before, grid), erosion_mask),
        "deposit": erosion_mask * np.maximum(land["deposit"], 0),
        "scree": erosion_mask * land["scree"].clip(0, 1),
        "hardness": land["hardness"].clip(-1, 1),
        "coarse.eroded": geology.grid.resample(ground.height),
    }


EROSION = Stage(
    id="erosion",
    label="Erosion",
    seed_key="erosion",
    run=_run,
    settings=(ErosionSettings,),
    reads=(
        "height",
        "coarse.height",
        "coarse.preserve_shape",
        "coarse.rain",
        "inland",
        "file.origin",
        "coarse.breach_depth_m",
        PROTECT_MASK,
        _ICE_MASK,
    ),
    creates=(
        Field(SOLVED, "The maps of the eroded ground, on a fixed grid", shape=(None, None, None)),
        Field("coarse.kept", "How much of the shape's own form outlasts erosion", shape=COARSE_MAP),
        Field("coarse.fjords", "1 in the troughs of a land with fjords", shape=COARSE_MAP),
        Field("coarse.uneroded", "The height before erosion", "m", shape=COARSE_MAP),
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
    cost=55,
)

ERODED_LAND = Stage(
    id="erosion.sampling",
    label="Eroded land",
    seed_key="erosion",
    run=_read_off,
    settings=(ErosionSettings,),
    reads=(SOLVED, "coarse.kept", "coarse.uneroded", "work.uneroded", "work.erosion_mask"),
    updates=("height",),
    creates=(
        Field(
            "deposit",
            "The depth of loose cover on the bedrock: soil, scree, sand and alluvium",
            "m",
            scale="percentile",
            attribute="plain",
        ),
        Field("scree", "The cover of fallen rock below cliffs, from 0 to 1", image="share"),
        Field(
            "hardness",
            "The hardness of the rock at the surface, from -1 for soft to 1 for hard",
            signed=True,
            ramp="warmer",
            image="none",
        ),
        Field(
            "coarse.eroded",
            "The height after erosion on the coarse grid, without coast or dunes",
            "m",
            shape=COARSE_MAP,
        ),
    ),
    cost=5,
)
