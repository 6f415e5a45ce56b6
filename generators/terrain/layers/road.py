"""The layer that builds a road along a curve. generators/edits/things/road.py builds it."""

from dataclasses import dataclass

from ...core.settings import choice, metres, number
from .curves import CurveLayer
from .things import Thing


@dataclass(frozen=True)
class Road(Thing, CurveLayer):
    """A road through the points of a curve, with its cuttings, banks and bridges"""

    kind = "road"

    width_m: float = metres(5, 0.5, 60, "Width", "How wide the roadway is")
    surface: str = choice(
        ("gravel", "dirt", "cobbles", "asphalt"), "Surface", "What the roadway is made of"
    )
    max_grade: float = number(
        0.12,
        0.02,
        1,
        "Steepest Grade",
        "Rise over run: 0.1 climbs 1 m in 10. Lower values give more switchbacks",
    )
    course: str = choice(
        ("auto", "drawn", "routed"),
        "Course",
        "Drawn: along the curve, by tunnels and viaducts if need be. Routed: the best way from"
        " point to point. Auto: along the curve, but routed where that is too steep",
    )
