"""The settings of the map's extent and its initial heights."""

from dataclasses import dataclass
from typing import Any

from ...core.settings import Curve, choice, degrees, integer, metres, number, setting
from ...core.wrapping import WRAPS
from .file_settings import FileSettings

_NOISE = {"only_if": (("heightmap", False),)}


def _of_kind(*kinds: str) -> dict[str, Any]:
    return {"only_if": (("heightmap", False), ("shape.kind", kinds))}


_HILLS, _COASTS = (
    _of_kind("island", "landscape", "coast"),
    _of_kind("island", "continents", "coast"),
)
_SHORE = _of_kind("island", "coast")
_ISLAND, _CONTINENTS = _of_kind("island"), _of_kind("continents")
_LANDSCAPE = _of_kind("landscape")


@dataclass(frozen=True)
class ShapeSettings(FileSettings):
    kind: str = choice(
        ("island", "landscape", "continents", "coast"),
        "Kind",
        "Land in open sea, land that fills the map, lands in an ocean, or a western seaboard",
        **_NOISE,
    )
    size_m: float = metres(
        5000,
        10,
        1e6,
        "Size",
        "The map's side from west to east, unless a heightmap has its own scale",
    )
    length_m: float = metres(
        0, 0, 1e6, "Length", "The map's side from south to north. 0 makes it square", **_NOISE
    )
    wrap: str = choice(tuple(WRAPS), "Wrap", "The edges at which the world runs on into itself")
    height_m: float = metres(
        560,
        0,
        20_000,
        "Height",
        "The highest that land can start, before erosion. It is white in a plain image",
    )
    floor_m: float = metres(
        -60,
        -12_000,
        9000,
        "Floor",
        "The lowest that land or sea bed can start. It is black in a plain image",
    )
    curve: Curve = setting(
        "curve",
        ((0, 0), (0.17, 0.09), (0.36, 0.18), (0.65, 0.5), (1, 1)),
        "Height Curve",
        "Turns noise, from left to right, into height, from the floor to the top",
        **_HILLS,
    )
    scale_m: float = metres(
        1900, 1, 1e6, "Scale", "The width of the largest hills. It zooms about the centre", **_HILLS
    )
    octaves: int = integer(7, 1, 16, "Octaves", "Layers of ever finer noise", **_HILLS)
    persistence: float = number(
        0.45, 0, 1, "Persistence", "Each octave's strength against the one before", **_HILLS
    )
    lacunarity: float = number(
        2, 1, 4, "Lacunarity", "How much finer each octave is than the one before", **_HILLS
    )
    offset_x_m: float = metres(0, -1e7, 1e7, "Offset East", "Pans the map eastward", **_HILLS)
    offset_y_m: float = metres(0, -1e7, 1e7, "Offset North", "Pans the map northward", **_HILLS)
    tilt: float = number(
        0, 0, 1, "Tilt", "How far an even slope across the map replaces the hills", **_LANDSCAPE
    )
    tilt_degrees: float = degrees(
        180, 0, 360, "Tilt Toward", "The bearing in which it falls: 0 is north", **_LANDSCAPE
    )
    outline: str = choice(("round", "square"), "Outline", "The island's rough form", **_ISLAND)
    falloff_a: float = number(
        1.6, 0.5, 10, "Falloff Steepness", "How abruptly the land falls to the sea", **_SHORE
    )
    falloff_b: float = number(
        1.6, 0.1, 10, "Falloff Reach", "How far out the land reaches", **_SHORE
    )
    unevenness: float = number(
        0.7,
        0,
        1,
        "Unevenness",
        "How far noise raises and lowers the land. 0 is a cone",
        **_SHORE,
    )
    raggedness: float = number(
        0.8, 0, 1, "Ragged Coast", "The depth of bays and the length of capes", **_COASTS
    )
    continents: int = integer(
        4,
        1,
        100,
        "Continents",
        "How many land masses there are. Neighbours may join",
        **_CONTINENTS,
    )
    ocean: float = number(
        0.66, 0.05, 0.98, "Ocean", "The share of the map under the sea", **_CONTINENTS
    )
    mountains: float = number(
        0.2,
        0,
        0.95,
        "Mountains",
        "The share of the land in the upper three quarters of its height",
        **_CONTINENTS,
    )
    cells: int = integer(700, 16, 20_000, "Cells", "More cells draw finer outlines", **_CONTINENTS)
    relaxation: int = integer(
        2, 0, 20, "Relaxation", "Rounds that even out the cells", **_CONTINENTS
    )
    plates: int = integer(9, 1, 100, "Plates", "Tectonic plates. One meets no other", **_CONTINENTS)
    collision: float = number(
        0.5, 0, 1, "Collision", "How strongly plates raise ranges and island arcs", **_CONTINENTS
    )
    sea: bool = setting("switch", True, "Sea", "Flood all land below sea level")
    sea_level_m: float = metres(
        0, -12_000, 9000, "Sea Level", "The height of the sea, and of the coasts of continents"
    )
