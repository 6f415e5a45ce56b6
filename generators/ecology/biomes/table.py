"""The default climate, colours and vegetation of each biome. All values were set by eye."""

from dataclasses import dataclass, field

from ...schema.biomes import Biome

LANDFORMS = ("unchanged", "plains", "mountains", "dunes", "swamp", "islands")


@dataclass(frozen=True)
class BiomeDefaults:
    """One biome's defaults. The help texts in settings.py describe the columns."""

    # Its ideal climate. A beach's is unused, since the climate never chooses it.
    temperature_c: float
    rain_mm: float
    colour: str
    low_poly_colour: str
    tint: float
    woods: float
    # A share from 0 to 1 here, but a percentage in the settings.
    lone_trees: float
    landform: str
    # The factor on each species' density. Species that are left out do not grow here.
    mix: dict[str, float] = field(default_factory=dict)


def _mix(text: str) -> dict[str, float]:
    return {name: float(share) for name, share in map(str.split, text.split(","))}


# fmt: off
TABLE = {
    Biome.ICE: BiomeDefaults(
        -10, 500, "#dfe6ec", "#eaf4fb", 0.3, 0, 0, "mountains", _mix("rock 0.2"),
    ),
    Biome.TUNDRA: BiomeDefaults(
        0, 600, "#6f6c4a", "#a3a878", 0.6, 0, 0, "unchanged",
        _mix("rock 2, bush 0.12, grass 0.6, flowers 0.8, reeds 0.1"),
    ),
    Biome.TAIGA: BiomeDefaults(
        6, 950, "#52613a", "#5a8f58", 0.4, 1.3, 0.015, "mountains",
        _mix("conifer 1.15, birch 0.1, dead_tree 0.02, rock 1.3, bush 0.5, grass 0.9, flowers 1,"
             " reeds 0.4"),
    ),
    Biome.FOREST: BiomeDefaults(
        13.5, 1150, "#5a6e34", "#6f9c44", 0.3, 1, 0.012, "unchanged",
        _mix("broadleaf 0.68, conifer 0.2, birch 0.12, dead_tree 0.008, rock 1, bush 1, grass 1,"
             " flowers 1, reeds 1"),
    ),
    Biome.GRASSLAND: BiomeDefaults(
        14, 560, "#7c8040", "#9ab04e", 0.35, 0.3, 0.008, "plains",
        _mix("broadleaf 0.75, birch 0.2, dead_tree 0.02, rock 0.7, bush 0.7, grass 1, flowers 1.6,"
             " reeds 1"),
    ),
    Biome.SWAMP: BiomeDefaults(
        19, 2400, "#55602f", "#5f8a4a", 0.4, 0.5, 0.03, "swamp",
        _mix("broadleaf 0.5, birch 0.15, dead_tree 0.22, bush 0.8, grass 0.8, flowers 0.3,"
             " reeds 1, rock 0.4"),
    ),
    Biome.BEACH: BiomeDefaults(
        0, 0, "#c4b592", "#e6d29c", 0, 0, 0.14, "unchanged", _mix("palm 1, rock 1, bush 0.05"),
    ),
    Biome.MOOR: BiomeDefaults(
        5, 2500, "#5f4d42", "#8f7a78", 0.55, 0.4, 0.004, "unchanged",
        _mix("conifer 0.6, birch 0.45, dead_tree 0.03, rock 2, bush 0.6, grass 0.9, flowers 1,"
             " reeds 0.5"),
    ),
    Biome.STEPPE: BiomeDefaults(
        9, 300, "#968a58", "#c2b866", 0.55, 0.04, 0.001, "plains",
        _mix("birch 0.6, conifer 0.2, dead_tree 0.1, rock 0.8, bush 0.5, grass 0.75, flowers 0.4,"
             " reeds 0.7"),
    ),
    Biome.COLD_DESERT: BiomeDefaults(
        6, 100, "#8e806a", "#bfae94", 0.7, 0, 0.001, "plains",
        _mix("dead_tree 0.5, birch 0.2, rock 2, bush 0.35, grass 0.05, reeds 0.3"),
    ),
    Biome.SHRUBLAND: BiomeDefaults(
        21, 350, "#8f7e52", "#c4a860", 0.55, 0.07, 0.006, "unchanged",
        _mix("broadleaf 0.6, dead_tree 0.25, cactus 0.6, rock 1.3, bush 2, grass 0.25,"
             " flowers 0.1, reeds 0.7"),
    ),
    Biome.DESERT: BiomeDefaults(
        24, 120, "#b08e62", "#e8c078", 0.7, 0, 0.001, "dunes",
        _mix("palm 0.3, dead_tree 0.5, cactus 1, rock 1.3, bush 0.6, grass 0.015, reeds 0.5"),
    ),
    Biome.SAVANNA: BiomeDefaults(
        25.5, 750, "#9a8a48", "#cdb84e", 0.6, 0.1, 0.025, "plains",
        _mix("broadleaf 0.8, palm 0.1, dead_tree 0.06, cactus 0.04, rock 0.6, bush 1, grass 1,"
             " flowers 0.1, reeds 1"),
    ),
    Biome.MONSOON_FOREST: BiomeDefaults(
        24, 1400, "#667634", "#7cab3c", 0.45, 0.95, 0.02, "unchanged",
        _mix("broadleaf 0.65, palm 0.4, dead_tree 0.01, rock 0.6, bush 1.3, grass 1, flowers 0.5,"
             " reeds 1"),
    ),
    Biome.RAINFOREST: BiomeDefaults(
        25.5, 2700, "#43682a", "#3f9c42", 0.55, 2.2, 0.04, "islands",
        _mix("broadleaf 0.8, palm 0.45, rock 0.4, bush 2, grass 0.9, flowers 0.6, reeds 1"),
    ),
    Biome.CLOUD_FOREST: BiomeDefaults(
        12.5, 2500, "#476334", "#4c9658", 0.45, 1.7, 0.02, "mountains",
        _mix("conifer 0.55, broadleaf 0.5, dead_tree 0.015, rock 1, bush 1.5, grass 1, flowers 0.5,"
             " reeds 0.7"),
    ),
}
# fmt: on
