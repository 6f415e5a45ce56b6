"""The settings of paths, streets and roads."""

from dataclasses import dataclass

from ...core.settings import Settings, metres, number


@dataclass(frozen=True)
class PathSettings(Settings):
    section = "paths"

    max_grade: float = number(
        0.16,
        0.02,
        1,
        "Steepest Grade",
        "Rise over run: 0.1 climbs 1 m in 10. Lower values give more switchbacks and cuttings",
    )
    width_m: float = metres(4, 0.5, 200, "Width", "How wide paths, streets and roads are")
    curves: float = number(0.6, 0, 1, "Curves", "How far paths and roads wander on level ground")
    loops: float = number(
        0.7,
        0,
        1,
        "Loops",
        "At 0 there is one way to each place, and at 1 all neighbours are joined",
    )
    ford_m: float = metres(
        3,
        0,
        500,
        "Fords Up To",
        "The widest river that is forded. A wider one is bridged, as is one between high banks",
    )
