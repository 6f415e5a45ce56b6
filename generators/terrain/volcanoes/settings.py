"""The settings of volcanoes."""

from dataclasses import dataclass

from ...core.settings import Settings, degrees, integer, metres, number, setting


@dataclass(frozen=True)
class VolcanoSettings(Settings):
    section = "volcanoes"

    count: int = integer(
        0, 0, 8, "Volcanoes", "How many there are. After the first, they are smaller and scattered"
    )
    x_m: float = metres(0, -1e6, 1e6, "East", "The first one's place from the map's middle")
    y_m: float = metres(0, -1e6, 1e6, "North", "The first one's place from the map's middle")
    height_m: float = metres(700, 20, 6000, "Height", "How far the rim rises above the lowland")
    slope_degrees: float = degrees(
        33, 8, 38, "Steepness", "The slope below the rim. A gentler one makes a wider volcano"
    )
    crater_m: float = metres(500, 0, 10_000, "Crater Width", "From rim to rim. 0 leaves a peak")
    ravines: int = integer(5, 0, 20, "Ravines", "How many deep ravines cut the flanks")
    chutes: float = number(
        0.5, 0, 1, "Chutes", "How much of the flanks is furrowed by chutes and small gullies"
    )
    lava_flows: int = integer(3, 0, 20, "Lava Flows", "How many flows are still fresh and bare")
    side_cones: int = integer(4, 0, 30, "Side Cones", "How many cinder cones stand on the flanks")
    mask: str = setting(
        "file", "", "Volcano Mask", "An image over the map. Volcanoes stand only under white"
    )
