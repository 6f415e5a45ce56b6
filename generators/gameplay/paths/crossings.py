"""Where paths meet water, and whether they ford it or bridge it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...algorithms.planar.distances import kd_tree
from ...schema.play_tables import CROSSINGS, STRUCTURES
from .profile import Network

# Crossings with fewer dry points than this between them become one.
_SHORTEST_GAP = 4
# About how far a bridge may extend over land at each end.
_LONGEST_RAMP_M = 25


@dataclass
class Crossing:
    """A bridge or a ford on the network's line number `line`."""

    line: int
    # Indices into the network's points.
    points: slice
    is_bridge: bool = True


def find_crossings(network: Network, wet: np.ndarray, gap: int = _SHORTEST_GAP) -> list[Crossing]:
    """Return a crossing for each run of points that are `wet`. All start as bridges."""
    found: list[Crossing] = []
    for line, (start, own) in enumerate(zip(network.starts, network.split(wet), strict=False)):
        for (run,) in ndimage.find_objects(ndimage.label(own)[0]):
            first, end = start + run.start, start + run.stop
            if found and found[-1].line == line and first - found[-1].points.stop < gap:
                first = found.pop().points.start
            found.append(Crossing(line, slice(first, end)))
    return found


def extend_bridge(bridge: Crossing, network: Network, elevated: np.ndarray) -> None:
    """Extend a bridge in place, at both ends, over the points that are `elevated` above land."""
    first, end = bridge.points.start, bridge.points.stop
    most = int(_LONGEST_RAMP_M / network.runs_m.mean()) + 1
    earliest = max(first - most, network.starts[bridge.line])
    latest = min(end + most, network.starts[bridge.line + 1])
    while first > earliest and elevated[first - 1]:
        first -= 1
    while end < latest and elevated[end]:
        end += 1
    bridge.points = slice(first, end)


def crossing_mask(crossings: list[Crossing], count: int, is_bridge: bool) -> np.ndarray:
    """Tell which of `count` points lie on a bridge, or with `is_bridge` false, on a ford."""
    found = np.zeros(count, bool)
    for each in crossings:
        found[each.points] |= each.is_bridge == is_bridge
    return found


def _merge_overlapping(crossings: list[Crossing]) -> list[Crossing]:
    """Merge crossings that touch or overlap. The result is a bridge if either one is."""
    found: list[Crossing] = []
    for each in crossings:
        last = found[-1] if found else None
        if last and last.line == each.line and each.points.start <= last.points.stop:
            both = slice(last.points.start, max(last.points.stop, each.points.stop))
            found[-1] = Crossing(each.line, both, last.is_bridge or each.is_bridge)
        else:
            found.append(each)
    return found


def _stretches(crossings: list[Crossing], network: Network) -> Iterator[tuple[int, int, int, bool]]:
    """Yield each one's line, its points from bank to bank, and whether it repeats earlier ones."""
    taken, grid = np.empty(0, complex), network.grid
    for each in crossings:
        start, end = network.starts[each.line : each.line + 2]
        first, last = max(each.points.start - 1, start), min(each.points.stop, end - 1)
        places, is_repeat = network.places[first : last + 1], False
        if len(taken):
            away_m = kd_tree(taken, grid).query(kd_tree(places, grid).data)[0]
            is_repeat = away_m.max() < max(network.width_m / 2, 1.01 * network.runs_m.max())
        taken = taken if is_repeat else np.r_[taken, places]
        yield each.line, first - start, last - start, is_repeat


def crossings_table(crossings: list[Crossing], network: Network) -> np.ndarray:
    """Return the rows of `CROSSINGS`. One that paths share is listed for the first of them."""
    crossings = _merge_overlapping(crossings)
    both = zip(_stretches(crossings, network), crossings, strict=True)
    rows = [(*stretch, each.is_bridge) for (*stretch, is_repeat), each in both if not is_repeat]
    return np.array(rows, np.float32).reshape(-1, len(CROSSINGS.columns.split()))


def structures_table(tunnel: np.ndarray, viaduct: np.ndarray, network: Network) -> np.ndarray:
    """Return the rows of `STRUCTURES` for the points in tunnels and those on viaducts."""
    rows = [
        (*stretch, is_tunnel, is_repeat)
        for is_tunnel, inside in ((True, tunnel), (False, viaduct))
        for *stretch, is_repeat in _stretches(find_crossings(network, inside, 0), network)
    ]
    return np.array(rows, np.float32).reshape(-1, len(STRUCTURES.columns.split()))
