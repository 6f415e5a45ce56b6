"""Layers that place water: the lake and the waterfall."""

from dataclasses import dataclass

from ...core.settings import metres
from .layer import with_default
from .stamps import Placed
from .things import PlacedThing


@dataclass(frozen=True)
class Lake(PlacedThing):
    """A lake, with a shore and an outlet"""

    kind = "lake"
    uses = (*PlacedThing.uses, "seed")

    radius_m: float = with_default("radius_m", 150, Placed)


@dataclass(frozen=True)
class Waterfall(PlacedThing):
    """A waterfall, with its stream, lip and plunge pool"""

    kind = "waterfall"

    drop_m: float = metres(30, 1, 2000, "Drop", "From the lip to the pool")
