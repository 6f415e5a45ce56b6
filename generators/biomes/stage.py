"""Names each place's biome by its temperature and rain, and finds where forest stands."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..grid import Grid, convexity, smoothstep
from ..noise.perlin import level_above, perlin
from ..settings import Settings, number
from ..stage import Arrays, Stage
from ..water.kinds import Water

# Yearly means: needles give way to leaves, and the ground never thaws.
BROADLEAF_FROM_C = 10
_FROZEN_BELOW_C = -5
_FOREST_RAIN_MM = 450
_WIDEST_WOOD_M = 4000


class Biome(IntEnum):
    """The values of the field `biome`."""

    SEA = 0
    ICE = 1
    TUNDRA = 2
    TAIGA = 3
    FOREST = 4
    GRASSLAND = 5
    FRESH_WATER = 6
    WETLAND = 7


@dataclass(frozen=True)
class BiomeSettings(Settings):
    section = "biomes"

    forest: float = number(
        0.62, 0, 1, "Forest Cover", "The share of the land that is wooded, where trees can grow"
    )
    tree_line_c: float = number(
        4, -20, 40, "Tree Line", "No tree grows where the year is colder than this", unit="°C"
    )


def _run(settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height, temperature, rain = arrays["height"], arrays["temperature"], arrays["rain"]
    # Woods keep to sheltered hollows, which is what makes them follow the valleys.
    woods = perlin(grid, seed, min(grid.size_m / 7, _WIDEST_WOOD_M), 7, 0.7)
    shelter = 0.75 * woods - 1.3 * convexity(height, grid)
    threshold = level_above(settings.forest)
    forest = smoothstep(threshold - 0.25, threshold + 0.25, shelter)
    forest *= smoothstep(
        0, 1.5, temperature - np.float32(settings.tree_line_c) + shelter.clip(max=0)
    )
    forest *= smoothstep(0.6 * _FOREST_RAIN_MM, 1.4 * _FOREST_RAIN_MM, rain)
    forest *= smoothstep(55, 42, arrays["slope"])
    forest *= (arrays["water_kind"] == Water.NONE) * (1 - np.float32(0.6) * arrays["wetland"])
    biome = np.full(grid.shape, Biome.GRASSLAND, np.uint8)
    biome[forest > 0.5] = Biome.FOREST
    biome[(forest > 0.5) & (temperature < BROADLEAF_FROM_C)] = Biome.TAIGA
    biome[temperature < settings.tree_line_c] = Biome.TUNDRA
    biome[temperature < _FROZEN_BELOW_C] = Biome.ICE
    biome[arrays["water_kind"] != Water.NONE] = Biome.FRESH_WATER
    biome[arrays["wetland"] > 0.5] = Biome.WETLAND
    biome[arrays["water_kind"] == Water.SEA] = Biome.SEA
    return {"biome": biome, "forest": forest}


BIOMES = Stage(
    "biomes",
    BiomeSettings,
    ("height", "slope", "water_kind", "wetland", "temperature", "rain"),
    ("biome", "forest"),
    _run,
)
