"""The settings of waterfalls, rapids and pools."""

from dataclasses import dataclass

from ....core.settings import Settings, metres, number, setting

_CUT = {"only_if": (("falls.amount", True),)}


@dataclass(frozen=True)
class FallSettings(Settings):
    section = "falls"

    amount: float = number(
        0.5,
        0,
        1,
        "Waterfalls",
        "How slight a hard bed or a brink still makes a fall. At 0, rivers fall only over cliffs",
    )
    height_m: float = metres(
        20,
        3,
        200,
        "Fall Height",
        "The tallest step that a river cuts. A cliff may add to it",
        **_CUT,
    )
    pools: float = number(
        1, 0, 1, "Pools and Rapids", "How far rivers break into steps, rapids and pools, seen close"
    )
    mask: str = setting(
        "file",
        "",
        "Waterfall Mask",
        "An image over the map. Rivers cut falls only under white",
        **_CUT,
    )
