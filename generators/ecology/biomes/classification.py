"""Gives each place the biome whose ideal climate is nearest to its own (after Whittaker 1975).

Unlike a table of ranges, this leaves no gap and no overlap, however the table is edited. The
squared distance to a biome b is

    ((T - T_b) / 4.5)^2 + smoothstep(-5, 9, T) * (ln(P / P_b) / 0.5)^2

T is the yearly mean temperature in degrees Celsius, and P the yearly rain in mm. Wooded biomes get
a penalty of 100 where it is colder than the tree line. The constants were set by eye.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...core import portable
from ...core.grid import Grid, blur, resample_nearest, smoothstep
from ...core.packing import unpack
from ...core.stage import Arrays
from ...schema.biomes import LANDS, Biome
from .settings import BiomeSettings

BIOME_MAP = "file.biomes.map"
# The differences in temperature and in ln(rain) that each count as a distance of 1.
_STEP_C, _STEP_RAIN = 4.5, 0.5
# The axes of the lookup table (a Whittaker diagram): temperature and ln(rain).
_CHART_C = np.linspace(-40, 50, 241, dtype=np.float32)
_CHART_RAIN = np.linspace(portable.log(10.0), portable.log(20_000.0), 121, dtype=np.float32)
_IDS = np.array(LANDS, np.uint8)


def _chart(settings: BiomeSettings, excluded: tuple[Biome, ...]) -> np.ndarray:
    """Return the lookup table of biomes, indexed [temperature, rain]."""
    allowed = settings.column("occurs").astype(bool) & ~np.isin(_IDS, excluded)
    if not allowed.any():
        return np.full((len(_CHART_C), len(_CHART_RAIN)), Biome.GRASSLAND, np.uint8)
    ideal_c, ideal_mm, woods = (
        settings.column(name)[allowed].astype(np.float32)
        for name in ("temperature_c", "rain_mm", "woods")
    )
    warmth = _CHART_C[:, None, None]
    by_warmth = ((warmth - ideal_c) / _STEP_C) ** 2
    by_warmth += np.float32(100) * ((woods > 0.5) & (warmth < settings.tree_line_c))
    by_rain = ((_CHART_RAIN[:, None] - portable.log(ideal_mm)) / _STEP_RAIN) ** 2
    # In the cold, little evaporates and little grows, so the rain hardly matters.
    return _IDS[allowed][(by_warmth + smoothstep(-5, 9, warmth) * by_rain).argmin(axis=2)]


def climate_classifier(
    settings: BiomeSettings, excluded: tuple[Biome, ...] = ()
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Return a function from maps of temperature (Celsius) and rain (mm) to a map of biomes."""
    return partial(_look_up, _chart(settings, excluded))


def _look_up(chart: np.ndarray, temperature: np.ndarray, rain: np.ndarray) -> np.ndarray:
    row, column = (
        ((values - axis[0]) / (axis[1] - axis[0]) + np.float32(0.5))
        .clip(0, len(axis) - 1)
        .astype(np.int32)
        for values, axis in ((temperature, _CHART_C), (portable.log(rain.clip(1)), _CHART_RAIN))
    )
    return chart.take(row * len(_CHART_RAIN) + column)


def painted_biomes(
    settings: BiomeSettings, grid: Grid, arrays: Arrays, under: np.ndarray | None = None
) -> np.ndarray:
    """Return the biome assigned to each sample, or 0 where the climate decides.

    Paint overrides the biome map's image, which overrides `under`.
    """
    chosen = np.zeros(grid.shape, np.uint8)
    paint = unpack(settings.paint) if settings.paint else None
    for source in (under, arrays.get(BIOME_MAP), paint):
        if source is not None:
            ids = grid.wrap.open(resample_nearest(source, grid.closed().shape))
            ids = np.where(np.isin(ids, _IDS), ids, 0).astype(np.uint8)
            np.copyto(chosen, ids, where=ids > 0)
    return chosen


def biome_weights(biome: np.ndarray, coarse: Grid, radius_m: float) -> np.ndarray:
    """Return weights [biome, y, x] for `LANDS` that sum to 1: each biome's mask, blurred."""
    found = np.zeros((len(LANDS), *coarse.shape), np.float32)
    for share, each in zip(found, LANDS, strict=True):
        if (inside := biome == each).any():
            share[:] = blur(inside.astype(np.float32), radius_m, coarse)
    return found / found.sum(axis=0).clip(1e-6)


def blend_by_biome(column: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return a map of one value per biome, averaged by the `weights` from `biome_weights`."""
    total = np.zeros(weights.shape[1:], np.float32)
    for value, weight in zip(column, weights, strict=True):
        if value:
            total += np.float32(value) * weight
    return total
