"""The biomes, and the colours that stand for them on a map."""

from enum import IntEnum

import numpy as np

from ..core.srgb import parse


class Biome(IntEnum):
    """The values of the field `biome`."""

    DEEP_SEA = 0
    ICE = 1
    TUNDRA = 2
    TAIGA = 3
    FOREST = 4
    GRASSLAND = 5
    FRESH_WATER = 6
    SWAMP = 7
    SHALLOW_SEA = 8
    BEACH = 9
    MOOR = 10
    STEPPE = 11
    COLD_DESERT = 12
    SHRUBLAND = 13
    DESERT = 14
    SAVANNA = 15
    MONSOON_FOREST = 16
    RAINFOREST = 17
    CLOUD_FOREST = 18

    @property
    def key(self) -> str:
        return self.name.lower()

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").title()


WATERS = (Biome.DEEP_SEA, Biome.SHALLOW_SEA, Biome.FRESH_WATER)
LANDS = tuple(each for each in Biome if each not in WATERS)
MAP_COLOURS = {
    Biome.DEEP_SEA: "#1b3f8b",
    Biome.ICE: "#c8f4ff",
    Biome.TUNDRA: "#b0a8d0",
    Biome.TAIGA: "#1f7f7f",
    Biome.FOREST: "#2fb040",
    Biome.GRASSLAND: "#b4e650",
    Biome.FRESH_WATER: "#30b4ff",
    Biome.SWAMP: "#604090",
    Biome.SHALLOW_SEA: "#4878d8",
    Biome.BEACH: "#fff8a0",
    Biome.MOOR: "#c060b0",
    Biome.STEPPE: "#e0c890",
    Biome.COLD_DESERT: "#e89898",
    Biome.SHRUBLAND: "#c85028",
    Biome.DESERT: "#ff9820",
    Biome.SAVANNA: "#e8d010",
    Biome.MONSOON_FOREST: "#80a000",
    Biome.RAINFOREST: "#006818",
    Biome.CLOUD_FOREST: "#40e0b0",
}
# sRGB bytes, by value of `biome`.
MAP_PALETTE = np.array([parse(MAP_COLOURS[each]) for each in Biome])
