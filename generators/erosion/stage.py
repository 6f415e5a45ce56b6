"""Carves valleys on a coarse grid, then refines them by doubling (Schott et al. 2024).

While rivers cut, smooth uplift gives back what the land has lost on average. So the user's shape
still decides where the mountains and the coast are, and the rivers decide all that is smaller.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..flow.basins import fill_basins
from ..grid import Grid, blur, resample, smoothstep, steepness
from ..noise.perlin import perlin
from ..seeds import derive
from ..settings import Settings, degrees, number
from ..stage import Arrays, Stage
from .weather import Weather

# Steps and rates at full strength.
_VALLEY_STEPS, _VALLEY_RATE = 60, 0.25
_GULLY_STEPS, _GULLY_RATE = 10, 0.4
# The share of the lost height that uplift returns in a step, and its reach in map widths.
_UPLIFT, _UPLIFT_REACH = 0.3, 1 / 12
# Rivers cut to a sea that stood lower by this share of the relief, which leaves drowned valleys.
_LOW_STAND = 0.012


@dataclass(frozen=True)
class ErosionSettings(Settings):
    section = "erosion"

    strength: float = number(
        0.6, 0, 1, "Strength", "How long rivers have carved the land. 0 leaves it untouched"
    )
    talus_degrees: float = degrees(
        48, 10, 80, "Talus Angle", "The slope at which the hardest rock slides. Soil slides sooner"
    )
    gullies: float = number(0.5, 0, 1, "Gullies", "How deeply small streams cut the slopes")


def _carve_valleys(shape: np.ndarray, weather: Weather, strength: float) -> np.ndarray:
    reach_m, cell_m = _UPLIFT_REACH * weather.grid.size_m, weather.grid.cell_m
    # Uplift fades toward the base level, so that the coast stays where it was drawn.
    above = np.maximum(shape - np.float32(weather.base_m), 0)
    around = np.maximum(blur(above, reach_m, cell_m), np.float32(1e-3 * above.max() + 1e-9))
    uplift = np.float32(_UPLIFT) * np.minimum(above / around, 1)
    height = shape
    for _ in range(math.ceil(_VALLEY_STEPS * strength)):
        height = weather.wear(height, _VALLEY_RATE * strength)
        height += uplift * blur(shape - height, reach_m, cell_m)
    return height


def _carve_gullies(
    height: np.ndarray, weather: Weather, settings: ErosionSettings, seed: int
) -> np.ndarray:
    grid = weather.grid
    # Without some grain, streams on a smooth slope run side by side and never join.
    grain = perlin(grid, derive(seed, "grain"), 5 * grid.cell_m, 2)
    height += (
        np.float32(0.7 * settings.strength * grid.cell_m) * steepness(height, grid.cell_m) * grain
    )
    for _ in range(math.ceil(_GULLY_STEPS * settings.strength)):
        height = weather.wear(height, _GULLY_RATE * settings.gullies * settings.strength)
    # Talus leaves steep faces as flat as glass, where real rock breaks into crags.
    crags = perlin(grid, derive(seed, "crags"), 12 * grid.cell_m, 3, 0.55)
    bare = smoothstep(0.5, 1, steepness(height, grid.cell_m))
    return height + np.float32(0.9 * settings.strength * grid.cell_m) * bare * crags


def _finer_grids(grid: Grid) -> list[Grid]:
    grids, resolution = [], 2 * grid.coarse().resolution - 1
    while resolution * 1.4 < grid.resolution:
        grids.append(grid.at(resolution))
        resolution = 2 * resolution - 1
    return [*grids, grid] if grid.resolution > grid.coarse().resolution else []


def _run(settings: ErosionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    shape, rain = arrays["coarse.height"], arrays["coarse.rain"]
    base_m, top_m = float(shape.min()), float(shape.max())
    if grid.sea_level_m is not None:
        base_m = max(base_m, grid.sea_level_m - _LOW_STAND * (top_m - base_m))
    if settings.strength == 0 or top_m - base_m < 1e-3:
        return {"height": arrays["height"]}
    soil = smoothstep(0.8 * (top_m - base_m), 0, shape - np.float32(base_m))
    conditions = base_m, rain, soil, settings.talus_degrees, seed
    height = _carve_valleys(shape, Weather(grid.coarse(), *conditions), settings.strength)
    for finer in _finer_grids(grid):
        # Only the change is carried over, so that the shape's own fine detail survives.
        change = resample(height - shape, finer.shape)
        shape = resample(arrays["height"], finer.shape)
        level_seed = derive(seed, str(finer.resolution))
        height = _carve_gullies(shape + change, Weather(finer, *conditions), settings, level_seed)
    outlet_m = base_m if grid.sea_level_m is None else grid.sea_level_m
    return {"height": fill_basins(resample(height, grid.shape), outlet_m)}


EROSION = Stage(
    "erosion", ErosionSettings, ("height", "coarse.height", "coarse.rain"), ("height",), _run
)
