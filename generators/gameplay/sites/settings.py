"""The settings of towns and the other sites."""

from dataclasses import dataclass

from ...core.settings import Settings, integer, number, setting
from ..regions.settings import WITH_REGIONS


@dataclass(frozen=True)
class SiteSettings(Settings):
    section = "sites"

    towns: int = integer(
        3, 0, 100, "Towns", "How many regions get a town, where their paths meet", **WITH_REGIONS
    )
    buildings: int = integer(
        24, 1, 200, "Buildings", "The most buildings in a town. More make its ground wider too"
    )
    spawners: int = integer(
        2, 0, 50, "Spawners", "How many lairs of enemies each region gets", **WITH_REGIONS
    )
    dungeons: int = integer(
        4,
        0,
        100,
        "Dungeons",
        "How many dungeon entrances the whole map gets, in hillsides or caves",
        **WITH_REGIONS,
    )
    cave_dungeons: bool = setting(
        "switch",
        True,
        "Dungeons in Caves",
        "Let dungeons take the mouths of real caves first, where a player can reach them",
        only_if=(("regions.count", True), ("sites.dungeons", True)),
    )
    locks: int = integer(
        2,
        0,
        12,
        "Locks",
        "How many keys open the map, each for gates to further regions. Fewer than the regions",
        **WITH_REGIONS,
    )
    walls: bool = setting(
        "switch",
        True,
        "Walls",
        "Close the open ground beside the gates, so that nobody walks round them",
        only_if=(("regions.count", True), ("sites.locks", True)),
    )
    size: float = number(1, 0.05, 100, "Size", "Scales all sites and buildings. 1 is life size")
