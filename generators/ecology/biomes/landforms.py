"""Lets each biome give the land its own form, before erosion.

Each landform f_i maps the normalised height u to a new one. They are blended by weights w_i, which
are the blurred masks of their biomes times the setting `shaping`, so they meet without a step:

    u = clip((h - base) / relief, 0, 2)
    h' = h + relief * sum(w_i * (f_i(u) - u))

h is the height, base the base level and relief the summit's height above it, all in metres. The
landforms' constants were set by eye.
"""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.fields import COARSE_MAP, Field
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive_seed
from ...core.stage import Arrays, Stage, any_of
from ...schema.biomes import LANDS
from .classification import BIOME_MAP, climate_classifier, painted_biomes
from .settings import BiomeSettings, in_columns
from .table import LANDFORMS

# How strongly each lowland form is protected from erosion, from 0 to 1.
_PRESERVED = {"plains": 0.6, "dunes": 0.85, "swamp": 1.0, "islands": 1.0}


def _landform(name: str, land: np.ndarray, grid: Grid, seed: int) -> np.ndarray:
    """Return a landform's heights. As in `land`, 0 is the base level and 1 the uneroded summit."""

    def noise(across: float, octaves: int) -> np.ndarray:
        return perlin(grid, derive_seed(seed, name), grid.size_m / across, octaves, 0.45)

    inland = smoothstep(0, 0.15, land)
    match name:
        case "mountains":
            ridges = 1 - portable.tanh(portable.hypot(noise(5, 5), np.float32(0.2)))
            return 0.55 * land + inland * (0.2 + 0.75 * ridges)
        case "plains":
            return 0.08 * land + inland * (0.025 + 0.012 * portable.tanh(noise(7, 3)))
        case "dunes":
            return 0.06 * land + 0.03 * inland
        case "swamp":
            return 0.006 * land + 0.012 * inland
        case "islands":
            knolls = portable.tanh(noise(14, 5) - np.float32(0.15))
            return inland * knolls * (0.05 + 0.2 * knolls.clip(0)) - 0.015
    return land


def _landform_weights(settings: BiomeSettings, coarse: Grid, seed: int, arrays: Arrays) -> Arrays:
    """Return the coarse map of weights for each landform that occurs."""
    noise = perlin(coarse, derive_seed(seed, "borders"), coarse.size_m / 3, 3)
    rain = arrays["coarse.first_rain"] * portable.exp(np.float32(0.2) * noise)
    chosen = painted_biomes(settings, coarse, arrays)
    biome = np.where(
        chosen, chosen, climate_classifier(settings)(arrays["coarse.temperature"], rain)
    )
    names, radius_m = settings.column("landform"), (settings.shaping_m or coarse.size_m / 6) / 4
    # Warp the biome map by noise, so that a straight stroke of paint makes no straight coast or
    # range.
    for axis, (side, wraps) in enumerate(zip(coarse.shape, coarse.wrap, strict=True)):
        warp_m = 0.6 * radius_m * perlin(coarse, derive_seed(seed, "yx"[axis]), 7 * radius_m, 4)
        index = np.indices(coarse.shape)[axis] + np.rint(warp_m / coarse.cell_m).astype(int)
        biome = np.take_along_axis(biome, index % side if wraps else index.clip(0, side - 1), axis)
    regions = {name: np.isin(biome, np.array(LANDS)[names == name]) for name in LANDFORMS[1:]}
    return {
        name: np.float32(settings.shaping) * blur(inside.astype(np.float32), radius_m, coarse)
        for name, inside in regions.items()
        if inside.any()
    }


def _run(settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    coarse, uneroded = grid.coarse(), arrays["coarse.height"]
    shares = _landform_weights(settings, coarse, seed, arrays)
    base_m = np.float32(coarse.base_m(uneroded))
    relief_m = np.float32(max(uneroded.max() - base_m, 1e-3))

    def apply_landforms(level: Grid, height: np.ndarray) -> np.ndarray:
        land = (np.maximum(height - base_m, 0) / relief_m).clip(max=2)
        for name, share in shares.items():
            change = _landform(name, land, level, seed) - land
            height = height + relief_m * level.resample(share) * change.astype(np.float32)
        return height

    # Protect the lowlands, or the erosion stage's uplift would turn them into mountain ranges.
    lowlands = [_PRESERVED[name] * share for name, share in shares.items() if name in _PRESERVED]
    found = {
        "height": apply_landforms(grid, arrays["height"]),
        "coarse.height": apply_landforms(coarse, uneroded),
    }
    if lowlands:
        found["coarse.preserve_shape"] = sum(lowlands, np.zeros_like(uneroded))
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
            "How strongly the uneroded heights are preserved, from 0 to 1",
            shape=COARSE_MAP,
        ),
        Field("coarse.dunes", "The weight of the landform `dunes`, from 0 to 1", shape=COARSE_MAP),
        Field("coarse.swamp", "The weight of the landform `swamp`, from 0 to 1", shape=COARSE_MAP),
    ),
    cost=8,
    switch=any_of("biomes.shaping"),
)
