"""The layer that builds a road along a curve."""

from dataclasses import dataclass

from .curves import CurveLayer
from .layer import with_default
from .things import Thing


@dataclass(frozen=True)
class Road(Thing, CurveLayer):
    """A road through the points of a curve, with its cuttings, banks and bridges"""

    kind = "road"

    width_m: float = with_default("width_m", 5, CurveLayer)
