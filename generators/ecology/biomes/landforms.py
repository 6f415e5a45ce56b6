"""Lets each biome give the land its own form, before erosion.

Every landform is a whole map of heights. Their shares are blurred and add up to 1, so one turns
into the next without a step.
"""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core.fields import COARSE_MAP, Field
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive
from ...core.stage import Arrays, Stage, any_of
from ...schema.biomes import LANDS
from .choosing import BIOME_MAP, by_climate, painted
from .settings import BiomeSettings, in_columns
from .table import LANDFORMS

# How far erosion leaves each landform as it is.
_KEPT = {"plains": 0.7, "dunes": 0.85, "swamp": 1.0, "islands": 1.0}


def _landform(name: str, land: np.ndarray, grid: Grid, seed: int) -> np.ndarray:
    """`land` and the result are 0 at the base level, and 1 at the shape's summit."""

    def noise(across: float, octaves: int) -> np.ndarray:
        return perlin(grid, derive(seed, name), grid.size_m / across, octaves, 0.45)

    inland = smoothstep(0, 0.15, land)
    match name:
        case "mountains":
            ridges = 1 - np.tanh(np.hypot(noise(5, 5), np.float32(0.2)))
            return 0.55 * land + inland * (0.2 + 0.75 * ridges)
        case "plains":
            return 0.08 * land + inland * (0.025 + 0.012 * np.tanh(noise(7, 3)))
        case "dunes":
            return 0.06 * land + 0.03 * inland
        case "swamp":
            return 0.006 * land + 0.012 * inland
        case "islands":
            knolls = np.tanh(noise(14, 5) - np.float32(0.15))
            return inland * knolls * (0.05 + 0.2 * knolls.clip(0)) - 0.015
    return land


def _shares(settings: BiomeSettings, coarse: Grid, seed: int, arrays: Arrays) -> Arrays:
    wander = perlin(coarse, derive(seed, "borders"), coarse.size_m / 3, 3)
    rain = arrays["coarse.first_rain"] * np.exp(np.float32(0.2) * wander)
    chosen = painted(settings, coarse, arrays)
    biome = np.where(chosen, chosen, by_climate(settings)(arrays["coarse.temperature"], rain))
    names, radius_m = settings.column("landform"), (settings.shaping_m or coarse.size_m / 6) / 4
    # Wavering, so that a straight stroke of paint makes no straight coast or range.
    for axis, (side, wraps) in enumerate(zip(coarse.shape, coarse.wrap, strict=True)):
        waver = 0.6 * radius_m * perlin(coarse, derive(seed, "yx"[axis]), 7 * radius_m, 4)
        index = np.indices(coarse.shape)[axis] + np.rint(waver / coarse.cell_m).astype(int)
        biome = np.take_along_axis(biome, index % side if wraps else index.clip(0, side - 1), axis)
    regions = {name: np.isin(biome, np.array(LANDS)[names == name]) for name in LANDFORMS[1:]}
    return {
        name: np.float32(settings.shaping) * blur(inside.astype(np.float32), radius_m, coarse)
        for name, inside in regions.items()
        if inside.any()
    }


def _run(settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    coarse, shape = grid.coarse(), arrays["coarse.height"]
    shares = _shares(settings, coarse, seed, arrays)
    base_m = np.float32(coarse.base_m(shape))
    relief_m = np.float32(max(shape.max() - base_m, 1e-3))

    def shaped(level: Grid, height: np.ndarray) -> np.ndarray:
        land = (np.maximum(height - base_m, 0) / relief_m).clip(max=2)
        for name, share in shares.items():
            change = _landform(name, land, level, seed) - land
            height = height + relief_m * level.resample(share) * change.astype(np.float32)
        return height

    # Erosion would raise ranges from these, as it does from any shape.
    lowlands = [_KEPT[name] * share for name, share in shares.items() if name in _KEPT]
    found = {"height": shaped(grid, arrays["height"]), "coarse.height": shaped(coarse, shape)}
    if lowlands:
        found["coarse.preserve_shape"] = sum(lowlands, np.zeros_like(shape))
    return found | {f"coarse.{name}": shares[name] for name in ("dunes", "swamp") if name in shares}


_COLUMNS = in_columns("occurs", "temperature_c", "rain_mm", "woods", "landform")
BIOME_LANDFORMS = Stage(
    id="biomes.landforms",
    label="Landforms",
    seed_key="biomes",
    run=_run,
    settings=(BiomeSettings.only("shaping", "shaping_m", "tree_line_c", "paint", *_COLUMNS),),
    reads=("coarse.first_rain", "coarse.temperature", BIOME_MAP),
    updates=("height", "coarse.height"),
    creates=(
        Field(
            "coarse.preserve_shape",
            "How far erosion keeps the land's form, from 0 to 1",
            shape=COARSE_MAP,
        ),
        Field("coarse.dunes", "The share of the landform `dunes`", shape=COARSE_MAP),
        Field("coarse.swamp", "The share of the landform `swamp`", shape=COARSE_MAP),
    ),
    cost=8,
    switch=any_of("biomes.shaping"),
)
