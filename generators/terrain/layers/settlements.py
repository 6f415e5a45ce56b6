"""Layers for ground that people have made their own: the pad and the village."""

from dataclasses import dataclass

from .layer import height_setting, with_default
from .stamps import Placed
from .things import PlacedThing


@dataclass(frozen=True)
class Pad(PlacedThing):
    """Level, dry ground to build on"""

    kind = "pad"

    radius_m: float = with_default("radius_m", 40, Placed)
    level_m: float = height_setting(100, "Level", "The height of its ground", captured=True)


@dataclass(frozen=True)
class Village(PlacedThing):
    """Streets and houses, on the ground that suits them"""

    kind = "village"
    uses = (*PlacedThing.uses, "seed")

    radius_m: float = with_default("radius_m", 120, Placed)
