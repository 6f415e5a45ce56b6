"""The settings of rivers, lakes and wetlands."""

from dataclasses import dataclass

from ...core.settings import Settings, metres, number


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
        only_if=(("shape.wrap", ("none", "east-west", "north-south")),),
    )
    meanders: float = number(0.7, 0, 1, "Meanders", "How widely rivers swing on level ground")
    lakes: float = number(
        0.3, 0, 1, "Lakes", "How many valleys sink and flood. At 0, every basin silts up"
    )
    wetlands: float = number(
        0.25, 0, 1, "Wetlands", "The share of level, rainy ground that is marsh and pools"
    )
