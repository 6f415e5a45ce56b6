"""The settings of the regions."""

from dataclasses import dataclass

from ...core.settings import Settings, integer, metres, number, setting

WITH_REGIONS = {"only_if": (("regions.count", True),)}
_SHAPING = {"only_if": (("regions.count", True), ("regions.shaping", True))}


@dataclass(frozen=True)
class RegionSettings(Settings):
    section = "regions"

    count: int = integer(
        0,
        0,
        100,
        "Regions",
        "How many regions divide the main land. They bring paths, towns and sites. 0 has none",
    )
    irregularity: float = number(
        0.6, 0, 1, "Irregularity", "How much regions differ in size and outline", **WITH_REGIONS
    )
    biomes: bool = setting(
        "switch",
        False,
        "Own Biomes",
        "Give each region a biome of its own, whatever the climate",
        **WITH_REGIONS,
    )
    shaping: float = number(
        0,
        0,
        1,
        "Shape the Land",
        "How far the land becomes open floors with mountains between them",
        **WITH_REGIONS,
    )
    openness: float = number(
        0.5, 0, 1, "Openness", "How much of a region its open floor takes", **WITH_REGIONS
    )
    rise_m: float = metres(
        150,
        0,
        9000,
        "Highest Floor",
        "How far the highest floor lies above the lowest. Swamp lies lowest, and ice highest",
        **_SHAPING,
    )
    mountains_m: float = metres(
        170,
        0,
        9000,
        "Mountains",
        "How far the ranges between regions rise above the floors beside them",
        **_SHAPING,
    )
    terraces: float = number(0.5, 0, 1, "Terraces", "How clearly slopes are stepped", **_SHAPING)
    lumps: float = number(0.5, 0, 1, "Lumps", "How hummocky the floors are", **_SHAPING)
