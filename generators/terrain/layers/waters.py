"""Layers that place water: the lake and the waterfall."""

from dataclasses import dataclass

from ...core.settings import metres, number
from .layer import with_default
from .stamps import Placed
from .things import PlacedThing


@dataclass(frozen=True)
class Lake(PlacedThing):
    """A lake, with a shore and an outlet"""

    kind = "lake"
    uses = (*PlacedThing.uses, "seed")

    radius_m: float = with_default("radius_m", 150, Placed)
    depth: float = number(1, 0.2, 5, "Depth", "Against the usual depth of a lake of its size")


@dataclass(frozen=True)
class Waterfall(PlacedThing):
    """A waterfall, with its stream, lip and plunge pool"""

    kind = "waterfall"
    uses = (*PlacedThing.uses, "seed")

    drop_m: float = metres(30, 4, 2000, "Drop", "From the lip to the pool")
    flow: float = number(
        1, 0.2, 4, "Flow", "How much water falls. At 1, it is about a tenth as wide as it is tall"
    )
