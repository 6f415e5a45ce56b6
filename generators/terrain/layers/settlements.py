"""Layers for ground that people have made their own: the pad and the village."""

from dataclasses import dataclass

from ...core.settings import number
from .layer import HIGHEST_M, height_setting, with_default
from .stamps import Placed
from .things import PlacedThing

# The `level_m` of a pad that was given none.
ON_THE_GROUND = -HIGHEST_M


@dataclass(frozen=True)
class Pad(PlacedThing):
    """Level, dry ground to build on"""

    kind = "pad"

    radius_m: float = with_default("radius_m", 40, Placed)
    level_m: float = height_setting(
        ON_THE_GROUND,
        "Level",
        "The height of its ground. At its lowest, it is that of the land under its middle",
        captured=True,
    )


@dataclass(frozen=True)
class Village(PlacedThing):
    """Streets and houses, on the ground that suits them"""

    kind = "village"
    uses = (*PlacedThing.uses, "seed")

    radius_m: float = with_default("radius_m", 120, Placed)
    density: float = number(
        0.5, 0, 1, "Density", "From a few scattered farms to close rows of houses"
    )
