"""The settings of rivers, lakes and wetlands."""

from dataclasses import dataclass

from ...core.settings import Settings, metres, number, setting


@dataclass(frozen=True)
class WaterSettings(Settings):
    section = "water"

    rivers: float = number(
        0.5, 0, 1, "Rivers", "How small a stream still shows. At 0, only lakes have outflows"
    )
    width_m: float = metres(
        6, 0.1, 500, "River Width", "The width of a river that drains 1 km² with 1000 mm of rain"
    )
    inflow_km2: float = number(
        0,
        0,
        1e6,
        "Inflow",
        "A river enters by an edge and crosses the map. It has drained this much land before",
        unit="km²",
    )
    meanders: float = number(
        0.7,
        0,
        1,
        "Meanders",
        "How long rivers have swung across level ground. Above 0.6 they leave oxbows",
    )
    terraces_m: float = metres(
        3, 0, 100, "Terraces", "How far large rivers have cut down as they meandered"
    )
    braids: float = number(
        0.35,
        0,
        1,
        "Braids",
        "How readily large rivers split round gravel bars. At 1, slow ones do too",
    )
    deltas: float = number(
        0.5, 0, 1, "Deltas", "How far large rivers build land out into the sea and lakes"
    )
    lakes: float = number(
        0.3, 0, 1, "Lakes", "How many valleys sink and flood. At 0, every basin silts up"
    )
    wetlands: float = number(
        0.25, 0, 1, "Wetlands", "The share of level, rainy ground that is marsh and pools"
    )
    meander_mask: str = setting(
        "file",
        "",
        "Meander Mask",
        "An image over the map. Rivers meander only under white",
        only_if=(("water.meanders", True),),
    )
    braid_mask: str = setting(
        "file",
        "",
        "Braid Mask",
        "An image over the map. Rivers braid only under white",
        only_if=(("water.braids", True),),
    )
    delta_mask: str = setting(
        "file",
        "",
        "Delta Mask",
        "An image over the map. A river builds a delta only under white",
        only_if=(("water.deltas", True),),
    )
