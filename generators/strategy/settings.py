"""The settings of cells, resources, factions and history."""

from dataclasses import dataclass
from typing import Any

from ..settings import Settings, integer, metres, number, setting


def _with(key: str) -> dict[str, Any]:
    return {"only_if": ((key, True),)}


@dataclass(frozen=True)
class CellSettings(Settings):
    section = "cells"

    count: int = integer(
        0, 0, 20_000, "Cells", "Over the whole map. At 0, resources and history make 1500"
    )
    relaxation: int = integer(3, 0, 20, "Relaxation", "Rounds that even out the cells")


@dataclass(frozen=True)
class ResourceSettings(Settings):
    section = "resources"

    provinces: int = integer(
        0, 0, 6, "Provinces", "For each type of resource. No two have the same variant"
    )
    twice: bool = setting(
        "switch",
        False,
        "Twice",
        "Lay a second set of provinces, so that each place has two variants of a type",
        **_with("resources.provinces"),
    )
    nodes: int = integer(
        60,
        0,
        5000,
        "Nodes",
        "Of each of grass, bush, tree, metal and stone, beyond those in the factions' homes",
        **_with("resources.provinces"),
    )
    home_nodes: int = integer(
        2, 0, 50, "Nodes at Home", "Of each type, for each faction", **_with("resources.provinces")
    )
    herds: int = integer(
        12, 0, 200, "Herds", "Each has a route to its other pasture", **_with("resources.provinces")
    )


@dataclass(frozen=True)
class FactionSettings(Settings):
    section = "factions"

    count: int = integer(0, 0, 100, "Factions", "The number of fair starts")
    home_m: float = metres(
        300,
        1,
        1e6,
        "Home Radius",
        "The land around a start that counts as its own. Homes never overlap",
        **_with("factions.count"),
    )
    tolerance: float = number(
        0.15,
        0.01,
        1,
        "Tolerance",
        "The share by which the best home may exceed the worst in land, water and resources",
        **_with("factions.count"),
    )


@dataclass(frozen=True)
class HistorySettings(Settings):
    section = "history"

    peoples: int = integer(0, 0, 100, "Peoples", "They settle, spread and build. 0 has no history")
    years: int = integer(1000, 1, 10_000, "Years", "Its length", **_with("history.peoples"))
    year: int = integer(
        10_000,
        0,
        10_000,
        "Year",
        "The one that is shown and exported. A later one stands for the last",
        **_with("history.peoples"),
    )
    towns: int = integer(
        18, 0, 200, "Towns", "The most that they found, all together", **_with("history.peoples")
    )
    reach: float = number(
        0.85,
        0,
        1,
        "Reach",
        "The share of the habitable land that is settled in the end",
        **_with("history.peoples"),
    )
    inertia: float = number(
        0.6,
        0,
        1,
        "Climate Barrier",
        "How much more slowly a people spreads into another climate",
        **_with("history.peoples"),
    )
