"""The settings of snow and of glaciers. The snow line itself is `colour.ice_m`."""

from dataclasses import dataclass

from ...core.settings import Settings, metres, number, setting


@dataclass(frozen=True)
class SnowSettings(Settings):
    section = "snow"

    depth_m: float = metres(
        3, 0.1, 30, "Snowfall", "A winter's snow on level ground above Colours > Ice From"
    )
    drift: float = number(0.5, 0, 1, "Drift", "How far the wind bares crests and fills their lees")
    avalanches: float = number(
        0.7, 0, 1, "Avalanches", "How much of the snow from steep rock gathers in gullies and cones"
    )
    shade: float = number(
        0.5, 0, 1, "Shade", "How much longer snow lasts in shade than on slopes that face the sun"
    )
    mask: str = setting(
        "file", "", "Snow Mask", "An image over the map. White gets all of its snow, and black none"
    )


@dataclass(frozen=True)
class IceSettings(Settings):
    section = "ice"

    cover: float = number(
        0, 0, 1, "Snowfields", "The share of the land, from the top, that feeds glaciers. 0 is none"
    )
    thickness_m: float = metres(90, 5, 1000, "Thickness", "About the depth of a large tongue")
    tongues: float = number(
        0.5, 0, 1, "Tongues", "How far the ice flows down the valleys before it melts"
    )
    crevasses: float = number(
        0.5, 0, 1, "Crevasses", "How readily the ice cracks where it steepens"
    )
    moraines: float = number(0.5, 0, 1, "Moraines", "How much rubble stripes and lines the tongues")
    mask: str = setting(
        "file", "", "Glacier Mask", "An image over the map. Ice lies only where it is white"
    )
