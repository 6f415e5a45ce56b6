"""The settings of cells, resources, factions and history."""

from dataclasses import dataclass

from ...core.settings import Settings, integer, metres, number, setting

_WITH_PROVINCES = {"only_if": (("resources.provinces", True),)}
_WITH_FACTIONS = {"only_if": (("factions.count", True),)}
_WITH_PEOPLES = {"only_if": (("history.peoples", True),)}


@dataclass(frozen=True)
class CellSettings(Settings):
    section = "cells"

    count: int = integer(
        0,
        0,
        20_000,
        "Cells",
        "How many cells divide the map, sea included. At 0, resources and history make 1500",
    )
    relaxation: int = integer(
        3, 0, 20, "Relaxation", "Higher values make the cells more even in size and shape"
    )


@dataclass(frozen=True)
class ResourceSettings(Settings):
    section = "resources"

    provinces: int = integer(
        0,
        0,
        6,
        "Provinces",
        "Areas for each type of resource, each with a variant such as wheat. 0 has no resources",
    )
    twice: bool = setting(
        "switch",
        False,
        "Twice",
        "Lay a second set of provinces, so that each place has two variants of a type",
        **_WITH_PROVINCES,
    )
    nodes: int = integer(
        60,
        0,
        5000,
        "Nodes",
        "Places to gather each of grass, bush, tree, metal and stone, outside the factions' homes",
        **_WITH_PROVINCES,
    )
    home_nodes: int = integer(
        2,
        0,
        50,
        "Nodes at Home",
        "How many nodes of each type every faction gets in its home",
        **_WITH_PROVINCES,
    )
    herds: int = integer(
        12,
        0,
        200,
        "Herds",
        "How many herds of animals graze, each with a route to a second pasture",
        **_WITH_PROVINCES,
    )


@dataclass(frozen=True)
class FactionSettings(Settings):
    section = "factions"

    count: int = integer(
        0,
        0,
        100,
        "Factions",
        "How many players or sides get a start, each with a home as good as the others",
    )
    home_m: float = metres(
        300,
        1,
        1e6,
        "Home Radius",
        "The land around a start that counts as its own. Homes never overlap",
        **_WITH_FACTIONS,
    )
    tolerance: float = number(
        0.15,
        0.01,
        1,
        "Tolerance",
        "The share by which the best home may exceed the worst in land, water and resources",
        **_WITH_FACTIONS,
    )


@dataclass(frozen=True)
class HistorySettings(Settings):
    section = "history"

    peoples: int = integer(
        0,
        0,
        100,
        "Peoples",
        "How many peoples settle the land, and build towns and roads. 0 has no history",
    )
    years: int = integer(1000, 1, 10_000, "Years", "How long the history lasts", **_WITH_PEOPLES)
    year: int = integer(
        10_000,
        0,
        10_000,
        "Year",
        "The year that is shown and exported. Any year after the history's end shows its last",
        **_WITH_PEOPLES,
    )
    towns: int = integer(
        18, 0, 200, "Towns", "The most towns that all peoples found together", **_WITH_PEOPLES
    )
    reach: float = number(
        0.85,
        0,
        1,
        "Reach",
        "The share of the habitable land that is settled in the end",
        **_WITH_PEOPLES,
    )
    inertia: float = number(
        0.6,
        0,
        1,
        "Climate Barrier",
        "How much more slowly a people spreads into another climate",
        **_WITH_PEOPLES,
    )
