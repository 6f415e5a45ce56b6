"""Gathers a river's fall into knickpoints, where hard rock holds its bed up.

    contact = bed hardness 15 m upstream - bed hardness 15 m downstream
    brink   = 2 * (slope of the next 25 m - slope of the last 25 m)
    height  = height_m * min(max(contact, brink), 1) * firmness of the rock * mask

A lip stands at each peak of max(contact, brink) above 0.75 - 0.7 * amount. That is where the river
leaves a hard bed for a soft one, or runs over the edge of a hanging valley, a rim or a sea cliff.
A fall retreats upstream and leaves a gorge, so the river is only ever lowered:

    lowering = 0.85 * (level - level at the gorge's end)

The gorge ends where it has gathered that height, after 20 heights, or before its walls would reach
other water or land that must stay. Lengths are in metres, and all constants are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ....algorithms.planar.distances import distance, kd_tree
from ....algorithms.planar.polylines import clamp_to_map, sample_at
from ....core.grid import smoothstep
from ....core.stage import Arrays
from ....schema.water import half_width
from ...erosion.stage import STRATA, STRATA_OFFSET
from ..rivers import TIDAL_M
from .profile import LEAST_DROP_M, Profile
from .settings import FallSettings

_MASK = "file.falls.mask"
_CONTACT_M, _BRINK_M = 15, 25
# The share of a gorge's fall that its lip takes, and its greatest length in heights of the fall.
_GATHERED, _LONGEST = 0.85, 20
# A gorge's walls reach this many of its depths from the bank, and this many cells further.
WALL_DEPTHS, WALL_CELLS = 1.1, 1.5


class Gorge(NamedTuple):
    # The index of the lip's point, and the lowering there and at each point after it.
    lip: int
    lowering_m: np.ndarray


def _contacts(profile: Profile, arrays: Arrays, places: np.ndarray) -> np.ndarray:
    """Return how much harder the beds are just above each point than just below it."""
    grid, index = profile.grid, np.arange(len(places))
    period_m, column = float(arrays[STRATA][0]), arrays[STRATA][1:].astype(float)
    level_m = profile.level_m + sample_at(grid.resample(arrays[STRATA_OFFSET]), grid, places)
    beds = column[np.floor(level_m * (len(column) / period_m)).astype(int) % len(column)]
    sums = np.r_[0, np.rint(1024 * beds).cumsum()] / 1024
    above, below = profile.further(index, -_CONTACT_M), profile.further(index, _CONTACT_M)
    upstream = (sums[index + 1] - sums[above]) / (index + 1 - above)
    downstream = (sums[below + 1] - sums[index + 1]) / np.maximum(below - index, 1)
    return (upstream - downstream) * (upstream > 0) * (below > index)


def _brinks(profile: Profile) -> np.ndarray:
    index = np.arange(len(profile.places))
    above, below = profile.further(index, -_BRINK_M), profile.further(index, _BRINK_M)
    return 2 * (profile.slope(index, below) - profile.slope(above, index))


def _lips(
    settings: FallSettings, profile: Profile, arrays: Arrays, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the points that may be lips, the likeliest first, and the height of a fall at each."""
    grid, score = profile.grid, np.maximum(_contacts(profile, arrays, places), _brinks(profile))
    height_m = settings.height_m * score.clip(0, 1)
    height_m *= 0.5 + 0.5 * smoothstep(-0.6, 0.4, sample_at(arrays["hardness"], grid, places))
    if _MASK in arrays:
        height_m *= sample_at(grid.drape(arrays[_MASK]), grid, places)
    is_lip = (score >= np.roll(score, 1)) & (score > np.roll(score, -1))
    is_lip &= (score > 0.75 - 0.7 * settings.amount) & (height_m >= LEAST_DROP_M)
    # Gravel holds no step, and a stream needs some way to gather its water.
    is_lip &= sample_at(arrays["deposit"], grid, places) < height_m / 3
    is_lip &= profile.along_m - profile.along_m[profile.first] > _BRINK_M
    lips = np.flatnonzero(is_lip)
    lips = lips[np.argsort(-score[lips], kind="stable")]
    return lips, height_m[lips]


def find_gorges(
    settings: FallSettings, profile: Profile, arrays: Arrays, room_m: np.ndarray
) -> list[Gorge]:
    """Return gorges that do not overlap. `room_m` is a map of the distance from what must stay."""
    grid, level_m = profile.grid, profile.level_m
    places = clamp_to_map(profile.places, grid)
    half_m, tree = half_width(profile.width_m, grid.cell_m), kd_tree(places, grid)
    room_m = sample_at(room_m, grid, places).astype(float)
    lowest_m = -np.inf if grid.sea_level_m is None else grid.sea_level_m + TIDAL_M
    is_taken, gorges = np.zeros(len(places), bool), []
    for lip, height_m in zip(*_lips(settings, profile, arrays, places), strict=True):
        if is_taken[lip]:
            continue
        own = np.arange(lip, profile.further(lip, _LONGEST * height_m) + 1)
        near_m = (_LONGEST + WALL_DEPTHS) * height_m + half_m[own].max() + 4 * grid.cell_m
        near = np.array(tree.query_ball_point((places[lip].real, places[lip].imag), near_m), int)
        near = near[profile.river[near] != profile.river[lip]]
        others_m = distance(places[own, None], places[near], grid) - half_m[near]
        free_m = np.minimum(room_m[own], others_m.min(axis=1, initial=np.inf)) - half_m[own]
        deepest_m = ((free_m - WALL_CELLS * grid.cell_m) / WALL_DEPTHS).clip(0, height_m)
        floor_m = np.maximum.accumulate(level_m[own] - deepest_m * ~is_taken[own] / _GATHERED)
        own = own[: np.count_nonzero(level_m[own] >= np.maximum(floor_m, lowest_m))]
        if len(own) < 2:
            continue
        lowering_m = _GATHERED * (level_m[own] - level_m[own[-1]])
        if lowering_m[0] >= LEAST_DROP_M:
            gorges.append(Gorge(int(lip), lowering_m))
            is_taken[profile.further(lip, -_CONTACT_M) : own[-1] + 1] = True
    return sorted(gorges, key=lambda each: each.lip)
