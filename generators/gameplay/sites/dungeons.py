"""Places dungeon entrances at the mouths of caves, and in hillsides."""

import numpy as np

from ...algorithms.planar.polylines import clamp_to_map, sample_at
from ...core import portable
from ...core.errors import OrogenError
from ...core.grid import gradient
from ...schema.caves import PASSAGES, Passage
from ...schema.play_kinds import Site
from ...schema.play_tables import places_of
from ..common.siting import Siting

# Rise over run of the hill behind a dungeon's door: the least, and the best.
_GENTLEST_HILL, _BEST_HILL = 0.15, 0.7
# The distances in front of a cave's mouth at which to try an entrance, and the greatest difference
# in height from there to the cave's floor.
_BEFORE_M, _STEP_M = np.arange(0, 16, 2), 1.5
# An entrance that is farther down the cave's open bed would not seem to belong to it.
_FARTHEST_M = 45


def _approach(points: np.ndarray, mouth: int, siting: Siting) -> tuple[np.ndarray, np.ndarray]:
    """Return reachable places outside a cave's mouth, and the offset from each into the cave.

    `points` is the passage's floor, running outward, and `mouth` the index at which its roof ends.
    """
    line = places_of(points[mouth:])
    onward = portable.cis(portable.angle(np.diff(places_of(points[-2:]))))
    places = clamp_to_map(np.r_[line, line[-1] + onward * _BEFORE_M][1:], siting.fine)
    floor = np.r_[points[mouth:, 2], np.full(len(_BEFORE_M), points[-1, 2])][1:]
    reachable, depth = (
        sample_at(siting.arrays[n], siting.fine, places) for n in ("reachable", "water_depth")
    )
    slack_m = _STEP_M + 0.3 * portable.absolute(places - line[-1]) * (
        np.arange(len(places)) >= len(line)
    )
    fits = (reachable > 0) & (depth == 0) & (abs(siting.ground(places) - floor) < slack_m)
    fits &= portable.absolute(places - line[0]) < _FARTHEST_M
    return places[fits], places_of(points[mouth - 1]) - places[fits]


def add_cave_dungeons(siting: Siting, count: int) -> int:
    """Give up to `count` caves a dungeon, at the spring or else at the sink. Return how many."""
    added, rows = 0, PASSAGES.read(siting.arrays)
    for number, (row, points) in enumerate(zip(rows, PASSAGES.lines(siting.arrays), strict=True)):
        if row.kind != Passage.CAVE or added == count:
            continue
        ends = (points, int(row.last)), (points[::-1], len(points) - 1 - int(row.first))
        places, inward = np.hstack([_approach(*end, siting) for end in ends])
        if len(taken := siting.plots.take(places, siting.radius_m(Site.DUNGEON), 1)):
            yaw = portable.angle(inward[taken] / 1j)
            siting.add(Site.DUNGEON, places[taken], yaw=yaw, variant=1, owner=number)
            added += 1
    return added


def add_hill_dungeons(siting: Siting, count: int, score: np.ndarray, apart_m: float) -> None:
    """Add `count` dungeons that face downhill. `score` is a bonus on the planning grid."""
    north, east = gradient(siting.height, siting.grid)
    uphill = (east + 1j * north) / portable.hypot(east, north).clip(1e-9)
    grid, height = siting.fine, siting.arrays["height"]
    depth_m = max(siting.radius_m(Site.DUNGEON), grid.cell_m)

    def rise(ahead_m: float) -> np.ndarray:
        there = clamp_to_map(siting.places + ahead_m * uphill, grid)
        return (sample_at(height, grid, there) - siting.pick(height)) / depth_m

    behind, before = rise(depth_m), rise(-depth_m)
    # The best have a steep hill behind the door, and level ground before it.
    suitability = 3 * np.minimum(behind / _BEST_HILL, 1) - 3 * abs(before) + score
    spots = np.flatnonzero(
        siting.usable & (behind > _GENTLEST_HILL) & (siting.from_water_m > depth_m)
    )
    spots = spots[np.argsort(-suitability.flat[spots], kind="stable")]
    if len(spots := siting.claim(Site.DUNGEON, spots, count, apart_m)) < count:
        raise OrogenError(
            f"The land has hillsides for {len(spots)} of the {count} dungeons. Lower"
            " sites.dungeons or sites.size, or make steeper land."
        )
    yaw = portable.angle(uphill.flat[spots] / 1j)
    siting.add(Site.DUNGEON, siting.places.flat[spots], yaw=yaw, score=suitability.flat[spots])
