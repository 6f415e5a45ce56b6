"""Settings for the density, size and spacing of plants and rocks."""

from dataclasses import dataclass
from typing import Any

from ...core.settings import Settings, colour, degrees, integer, number, setting


def _per_hectare(default: float, most: float, label: str, help: str) -> Any:
    return number(default, 0, most, label, help, unit="per ha")


@dataclass(frozen=True)
class ScatterSettings(Settings):
    section = "scatter"

    trees: float = _per_hectare(170, 5000, "Trees", "Trees in a hectare of forest")
    bushes: float = _per_hectare(45, 5000, "Bushes", "Bushes in a hectare at the forest's edge")
    rocks: float = _per_hectare(14, 5000, "Rocks", "Stones in a hectare of bare ground")
    cacti: float = _per_hectare(14, 5000, "Cacti", "Cacti in a hectare of desert")
    grass: float = _per_hectare(40_000, 60_000, "Grass", "Tufts in a hectare of meadow")
    flowers: float = _per_hectare(2500, 60_000, "Flowers", "Clumps in a hectare that is in bloom")
    reeds: float = _per_hectare(4000, 60_000, "Reeds", "Clumps in a hectare of shore or marsh")
    size: float = number(1, 0.05, 100, "Size", "Scales all plants and rocks. 1 is life size")
    clustering: float = number(
        0.5, 0, 1, "Clustering", "How strongly each species keeps together. 0 spreads it evenly"
    )
    spacing: float = number(1, 0, 10, "Spacing", "A factor on the room that each keeps to itself")
    slope_degrees: float = degrees(40, 0, 60, "Steepest Ground", "Nothing stands on steeper land")
    limit: int = integer(
        300_000,
        0,
        5_000_000,
        "Limit",
        "A world that would hold more than this is thinned, trees least",
    )
    nearby: bool = setting(
        "switch",
        True,
        "Fill In Nearby",
        "Around the camera, render the plants that the limit left out",
    )
    needles: str = colour("#2c4526", "Needles", "The colour of conifers")
    leaves: str = colour("#4a652a", "Leaves", "The colour of broadleaf trees and bushes")
    density_mask: str = setting(
        "file", "", "Density Mask", "An image over the map. Nothing stands under black"
    )
    paint: str = setting(
        "raster", "", "Paint", "Density painted in Blender, from -1 for none to 1 for forest"
    )
