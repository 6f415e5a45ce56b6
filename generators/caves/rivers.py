"""Lowers rivers into the slot canyons that were cut along them."""

import numpy as np
from scipy.spatial import KDTree

from ..core.grid import Grid
from ..core.stage import Arrays
from ..schema.caves import Passage
from ..schema.water import Water
from .zone_map import CaveCourse

RIVERS = "rivers.table"
RIVER_ARRAYS = ("water_kind", "water_level", "water_depth", "rivers.points")
# Where a slot is shallower than this, the water maps keep their river.
_SHALLOWEST_M = 1.5
# How far the water level of a dry sample lies below the ground.
_UNDER_M = 0.05


def rivers_in_slots(courses: list[CaveCourse], grid: Grid, arrays: Arrays) -> Arrays:
    """Return `RIVER_ARRAYS` with the rivers' points lowered into slots, and the old beds dry."""
    if not (slots := [each for each in courses if each.kind == Passage.SLOT and each.water_m]):
        return {}
    kind, level, depth, points = found = [arrays[name].copy() for name in RIVER_ARRAYS]
    for slot in slots:
        line, surface = KDTree(np.c_[slot.line.real, slot.line.imag]), slot.floor + slot.water_m
        away_m, nearest = line.query(points[:, :2])
        reach_m = (
            max(points[away_m.argmin(), 3], 6 * float(slot.half_width.max())) / 2 + grid.cell_m
        )
        sunk = (away_m < reach_m) & (nearest % (len(surface) - 1) > 0)
        points[sunk, 2] = np.minimum(points[sunk, 2], surface[nearest[sunk]])
        wet = np.argwhere(kind == Water.RIVER)
        away_m, nearest = line.query(wet[:, ::-1] * grid.cell_m)
        cut_m = arrays["height"][tuple(wet.T)] - slot.floor[nearest]
        dry = tuple(wet[(away_m < reach_m) & (cut_m > _SHALLOWEST_M) & (nearest > 0)].T)
        kind[dry], depth[dry], level[dry] = Water.NONE, 0, arrays["height"][dry] - _UNDER_M
    # A slot may end below the river downstream of it. Raise such points, so no river runs uphill.
    for river in np.split(points, arrays[RIVERS][:-1, 0].astype(int).cumsum()):
        river[::-1, 2] = np.maximum.accumulate(river[::-1, 2])
    return dict(zip(RIVER_ARRAYS, found, strict=True))
