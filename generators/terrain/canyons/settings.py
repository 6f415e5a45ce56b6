"""The settings of canyons."""

from dataclasses import dataclass

from ...core.settings import Settings, degrees, metres, number, setting

_ON = {"only_if": (("canyons.depth_m", True),)}


@dataclass(frozen=True)
class CanyonSettings(Settings):
    section = "canyons"

    depth_m: float = metres(
        0, 0, 3000, "Depth", "How far a river that crosses the map has cut down. 0 cuts no canyon"
    )
    course: str = setting(
        "choice",
        "west",
        "Flows Toward",
        "The edge by which the river leaves. It enters by the opposite one",
        choices=("west", "south", "east", "north"),
        **_ON,
    )
    shift: float = number(
        0, -1, 1, "Position", "Moves the river from the middle toward the north or the east", **_ON
    )
    winding: float = number(0.6, 0, 1, "Winding", "From a straight gorge to goosenecks", **_ON)
    floor_m: float = metres(80, 0, 20_000, "Floor Width", "The level ground by the river", **_ON)
    reach_m: float = metres(
        2500, 10, 100_000, "Side Canyons", "How far side canyons reach back from the river", **_ON
    )
    dissection: float = number(
        0.15, 0, 1, "Dissection", "From a few side canyons in a table to a maze of ridges", **_ON
    )
    gully_m: float = metres(
        80, 2, 5000, "Gully Spacing", "The width of the smallest ribs and bays in the walls", **_ON
    )
    bench_m: float = metres(
        150, 0, 5000, "Benches", "The usual width of the shelf on top of each cliff", **_ON
    )
    buttes: float = number(0.5, 0, 1, "Buttes", "How many remnants of the rim still stand", **_ON)
    cliff_degrees: float = degrees(75, 5, 85, "Cliffs", "The slope of the hard beds", **_ON)
    slope_degrees: float = degrees(
        30, 5, 60, "Soft Slopes", "The slope of the soft beds between the cliffs", **_ON
    )
    talus: float = number(0.6, 0, 1, "Talus", "How high fallen rock climbs the cliffs", **_ON)
    rounding_m: float = metres(
        0, 0, 500, "Rounding", "The width over which soil rounds rims, spurs and hollows", **_ON
    )
    mask: str = setting(
        "file", "", "Canyon Mask", "An image over the map. No canyon is cut under black", **_ON
    )
