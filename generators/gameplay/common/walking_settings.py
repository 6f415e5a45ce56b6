"""The settings that decide where a character can walk."""

from dataclasses import dataclass

from ...core.settings import Settings, degrees, metres, setting


@dataclass(frozen=True)
class WalkingSettings(Settings):
    section = "walking"

    slope_degrees: float = degrees(35, 1, 80, "Steepest Ground", "Steeper land is not walkable")
    wade_m: float = metres(0.6, 0, 100, "Wading Depth", "Deeper fresh water is not walkable")
    ships: bool = setting(
        "switch", False, "Ships", "Let factions and resources lie overseas, on land with a shore"
    )
    always: bool = setting(
        "switch",
        False,
        "Without Sites",
        "Make the walkable map and the navigation mesh even in a world that has no sites",
    )
