"""Where paths meet water, and whether they ford it or bridge it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...algorithms.planar.distances import kd_tree
from ...schema.play_tables import CROSSINGS
from .profile import Network

# In points: a shorter piece of land between two waters is crossed with them.
_SHORTEST_LANDING = 4
_LONGEST_RAMP_M = 25


@dataclass
class Crossing:
    line: int
    # Indices into the network's points.
    points: slice
    is_bridge: bool = True


def find_crossings(network: Network, wet: np.ndarray) -> list[Crossing]:
    found: list[Crossing] = []
    for line, (start, own) in enumerate(zip(network.starts, network.split(wet), strict=False)):
        for (run,) in ndimage.find_objects(ndimage.label(own)[0]):
            first, end = start + run.start, start + run.stop
            if (
                found
                and found[-1].line == line
                and first - found[-1].points.stop < _SHORTEST_LANDING
            ):
                first = found.pop().points.start
            found.append(Crossing(line, slice(first, end)))
    return found


def lengthen(bridge: Crossing, network: Network, lofty: np.ndarray) -> None:
    """Carry a bridge on for as long as its path runs high above the land."""
    first, end = bridge.points.start, bridge.points.stop
    most = int(_LONGEST_RAMP_M / network.runs_m.mean()) + 1
    earliest = max(first - most, network.starts[bridge.line])
    latest = min(end + most, network.starts[bridge.line + 1])
    while first > earliest and lofty[first - 1]:
        first -= 1
    while end < latest and lofty[end]:
        end += 1
    bridge.points = slice(first, end)


def marked(crossings: list[Crossing], count: int, is_bridge: bool) -> np.ndarray:
    found = np.zeros(count, bool)
    for each in crossings:
        found[each.points] |= each.is_bridge == is_bridge
    return found


def _merged(crossings: list[Crossing]) -> list[Crossing]:
    """Make one of bridges that have grown into each other."""
    found: list[Crossing] = []
    for each in crossings:
        last = found[-1] if found else None
        if last and last.line == each.line and each.points.start <= last.points.stop:
            both = slice(last.points.start, max(last.points.stop, each.points.stop))
            found[-1] = Crossing(each.line, both, last.is_bridge or each.is_bridge)
        else:
            found.append(each)
    return found


def as_table(crossings: list[Crossing], network: Network, width_m: float) -> np.ndarray:
    """Return each crossing from land to land. Paths that share one list it once, at the first."""
    rows, taken = [], np.empty(0, complex)
    for each in _merged(crossings):
        start, end = network.starts[each.line : each.line + 2]
        first, last = max(each.points.start - 1, start), min(each.points.stop, end - 1)
        places = network.places[first : last + 1]
        if len(taken):
            away_m = kd_tree(taken, network.grid).query(kd_tree(places, network.grid).data)[0]
            if away_m.max() < max(width_m / 2, 0.6 * network.grid.cell_m):
                continue
        taken = np.r_[taken, places]
        rows.append((each.line, first - start, last - start, each.is_bridge))
    return np.array(rows, np.float32).reshape(-1, len(CROSSINGS.columns.split()))
