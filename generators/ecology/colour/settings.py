"""The colour bands, and the heights and slopes that divide them."""

from dataclasses import dataclass

from ...core.settings import Settings, colour, degrees, metres, number


@dataclass(frozen=True)
class ColourSettings(Settings):
    section = "colour"

    water: str = colour("#3fa6a0", "Shallow Water", "The sea near the shore")
    deep_water: str = colour("#0b3552", "Deep Water", "The open sea")
    deep_m: float = metres(50, 0.1, 12_000, "Deep From", "The depth at which the sea is darkest")
    fresh_water: str = colour("#2f5f68", "Fresh Water", "Rivers, pools and the shallows of lakes")
    sand: str = colour("#c4b592", "Sand", "Beaches and dunes")
    sand_m: float = metres(3, 0, 9000, "Sand Up To", "How far above the sea the sand reaches")
    greenery: str = colour("#5f6c3c", "Greenery", "Open, grassy land")
    dry: str = colour("#867e52", "Dry Greenery", "Grass on ridges and in dry or cold places")
    forest: str = colour("#35472a", "Forest", "The ground where trees grow")
    marsh: str = colour("#5d6234", "Marsh", "The ground in wetlands")
    path: str = colour("#93866a", "Path", "Paths, streets and roads")
    rock: str = colour("#6b6760", "Rock", "Cliffs and bare summits")
    soft_rock: str = colour("#7d766a", "Soft Rock", "The layers between the hard ones")
    rock_m: float = metres(2100, -12_000, 30_000, "Rock From", "Land above this height is bare")
    rock_degrees: float = degrees(40, 0, 90, "Rock Slope", "Land steeper than this is bare")
    ice: str = colour("#eef2f6", "Ice", "Snow and ice")
    ice_m: float = metres(2800, -12_000, 30_000, "Ice From", "Land above this height is frozen")
    ice_degrees: float = degrees(44, 0, 90, "Ice Slope", "Ice slides off land steeper than this")
    blend: float = number(0.4, 0, 1, "Blend", "How softly the bands meet. 0 gives crisp edges")
    variation: float = number(
        0.6, 0, 1, "Variation", "How far noise and relief bend the bands and mottle them"
    )
    sediment: float = number(0.5, 0, 1, "Sediment", "How clearly scree and dry silt show")
    wetness: float = number(0.5, 0, 1, "Wetness", "How much darker wet ground is")
    blur_m: float = metres(0, 0, 100_000, "Blur", "Softens the whole colour map by this radius")
