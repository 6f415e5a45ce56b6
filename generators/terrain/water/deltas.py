"""Deltas: lobes of new land, built by a river that forks as it meets the sea or a lake.

A river of the width W and the depth D, which drains the area A, builds out into water of the mean
depth H as far as

    R = min(W, sqrt(A) / 100) * (4 + 18 deltas) * sqrt(load * min(3 D / H, 1))

and no more than part of the way to the far shore. A bar at each mouth splits the flow, by 30:70 to
50:50, and widths go with the square root of the discharge. Each branch takes its share of the fan,
so that none cross. Along each the floods leave levees, a marshy plain that narrows to the mouth,
and under the water a platform that ends in a steep front. Lengths are in metres. The forks follow
Edmonds and Slingerland (2007), and all constants are set by eye.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...algorithms.noise.simplex import simplex
from ...algorithms.planar.distances import distance
from ...algorithms.planar.polylines import (
    arc_lengths,
    clamp_to_map,
    line_to_nearest,
    resample,
    smooth,
)
from ...core import portable
from ...core.grid import smoothstep
from ...schema.water import Water
from .channels import channel_depth
from .course import TIDAL_M, RiverCourse, attached, headings, stretches, wander
from .floodplain import Floodplains
from .settings import WaterSettings

# The narrowest river that builds a delta and the largest delta, as shares of the map's size.
_NARROWEST, _LARGEST = 1 / 400, 1 / 5
# The directions in which a delta may grow, in radians from the river's own.
_FAN = np.linspace(-1.4, 1.4, 29)
_FRONT_SLOPE = 0.12


@dataclass(frozen=True)
class _Fan:
    """The room for a delta: its reach in metres in some directions from an apex."""

    apex: complex
    angles: np.ndarray
    reach_m: np.ndarray

    def place(self, across: float, out: float) -> complex:
        """Return a point from its share of the way across the fan and out to its rim."""
        angle = self.angles[0] + across * (self.angles[-1] - self.angles[0])
        radius_m = out * np.interp(angle, self.angles, self.reach_m)
        return complex(self.apex + radius_m * portable.cis(np.array([angle]))[0])


def _open_water(
    apex: complex,
    angles: np.ndarray,
    river: RiverCourse,
    wanted_m: float,
    others: np.ndarray,
    plains: Floodplains,
) -> tuple[np.ndarray, float]:
    """Return how far the water lies open in some directions, and its mean depth near by."""
    land, out_m, water_m = plains.land, np.linspace(0, 1.7 * wanted_m, 80), river.level_m[-1]
    places = apex + portable.cis(angles)[:, None] * out_m
    is_open = (plains.at(land.level, places) == water_m) | (out_m < 1.5 * river.width_m[-1])
    is_open &= plains.at(land.erosion_mask, places) > 0.99
    is_open &= clamp_to_map(places, plains.grid) == places
    for other in others[distance(others, apex, plains.grid) < 2 * wanted_m]:
        is_open &= distance(places, other, plains.grid) > 0.25 * wanted_m
    is_open = np.logical_and.accumulate(is_open, axis=1)
    depths_m = (water_m - plains.at(plains.floor, places))[is_open & (out_m < wanted_m)]
    return out_m[1] * is_open.sum(axis=1), portable.mean(np.r_[depths_m.clip(0), 1e-3])


def _fan(
    river: RiverCourse, wanted_m: float, others: np.ndarray, plains: Floodplains
) -> _Fan | None:
    """Find room before a mouth, away from the points `others`. A narrow inlet is filled first."""
    width_m, apex = river.width_m[-1], river.line[-1]
    ahead = portable.angle(headings(river.smoothed(river.line, 2 * width_m))[-1:])
    for _ in range(4):
        fetch_m, water_m = _open_water(apex, ahead + _FAN, river, wanted_m, others, plains)
        radius_m = wanted_m * np.sqrt(min(3 * channel_depth(width_m) / water_m, 1))
        reach_m = np.minimum(0.7 * fetch_m, radius_m * (1 - 0.12 * _FAN**2))
        roomy = stretches(reach_m > max(0.45 * reach_m.max(), 3 * width_m, 6 * plains.grid.cell_m))
        if not roomy:
            return None
        widest = max(roomy, key=lambda each: reach_m[each].sum())
        if widest.stop - widest.start >= 9:
            return _Fan(
                apex, (ahead + _FAN)[widest], np.minimum(smooth(reach_m, 1.5), reach_m)[widest]
            )
        ahead = ahead + (_FAN[widest][0] + _FAN[widest][-1]) / 2
        apex += 0.3 * reach_m[widest].min() * portable.cis(ahead)[0]
    return None


def _branches(
    mouth: complex, fan: _Fan, narrowest: float, random: np.random.Generator
) -> list[tuple[list[complex], list[float], int]]:
    """Return each branch's corners, its share of the flow after each, and the one it leaves.

    No branch is given less than the share `narrowest`.
    """
    found: list[tuple[list[complex], list[float], int]] = []
    waiting = [(mouth, 0.0, 0.0, 1.0, -1)]
    for start, out, low, high, trunk in waiting:
        corners, shares = [start], [high - low]
        while True:
            out += random.uniform(0.16, 0.32) if out else 0.07
            across, minor = (
                low + (high - low) * random.uniform(0.35, 0.65),
                random.uniform(0.3, 0.5),
            )
            if out > 0.78 or minor * (high - low) < narrowest:
                break
            corners.append(fan.place(across, out))
            if random.random() < 0.5:
                own = low, (low := low + minor * (high - low))
            else:
                own = high - minor * (high - low), high
                high = own[0]
            waiting.append((corners[-1], out, *own, len(found)))
            shares.append(high - low)
        corners.append(fan.place(across, random.uniform(0.8, 1.1)))
        found.append((corners, [*shares, shares[-1]], trunk))
    return found


def _build_land(
    branch: RiverCourse, fan: _Fan, others: np.ndarray, plains: Floodplains, seed: int
) -> None:
    """Raise the levees, the plain and the platform along one branch, clear of `others`."""
    land, cell_m, water_m = plains.land, plains.grid.cell_m, branch.level_m[-1]
    radius_m, along_m = float(fan.reach_m.max()), arc_lengths(branch.line)
    every = np.unique(np.linspace(0, len(along_m) - 1, 24).astype(int))
    left = np.sqrt((along_m[-1] - along_m[every]) / radius_m)
    cells, gap_m, places = plains.near(
        branch.line[every], branch.width_m[every] / 2, 0.8 * radius_m
    )
    left, level_m, width_m = (
        np.interp(places, np.arange(len(every)), each)
        for each in (left, branch.level_m[every], branch.width_m[every])
    )
    y, x = np.divmod(cells, plains.grid.columns)
    east, north = plains.grid.shortest(x * cell_m - fan.apex.real, y * cell_m - fan.apex.imag)
    ragged = portable.exp(0.22 * simplex(east, north, seed, radius_m / 3.5, 4, 0.6)[0].clip(-2, 2))
    shore_m = (radius_m * left * (0.12 + 0.2 * left * left) + 0.6 * width_m) * ragged + 1.5 * cell_m
    gap_m, depth_m = gap_m.clip(0), channel_depth(width_m)
    levee_m = (
        0.4 * depth_m * (0.3 + left) * smoothstep(1, 0, gap_m / np.minimum(shore_m, 2 * width_m))
    )
    plain_m = (level_m - water_m + 0.15 * depth_m) * (1 - gap_m / shore_m).clip(0)
    offshore_m = (gap_m - shore_m).clip(0)
    front_m = (offshore_m - 0.1 * radius_m * ragged).clip(0) / (1.001 - gap_m / (0.8 * radius_m))
    top_m = water_m + plain_m + levee_m - 0.012 * offshore_m - _FRONT_SLOPE * front_m
    for other in others[distance(others, fan.apex, plains.grid) < 3 * radius_m]:
        away_m = distance((x + 1j * y) * cell_m, other, plains.grid)
        top_m = np.minimum(top_m, water_m + 0.02 * (away_m - 2 * cell_m - 0.12 * radius_m))
    own = (land.erosion_mask.flat[cells] > 0.99) & (top_m > plains.floor.flat[cells])
    own &= land.filled.flat[cells] >= water_m
    cells, top_m = cells[own], top_m[own].astype(np.float32)
    plains.floor.flat[cells] = top_m
    dry = top_m > water_m
    _emerge(cells[dry], top_m[dry], plains)
    # Plants have yet to bind the sand at the mouths.
    plains.marsh.flat[cells[dry]] = 0.75 * smoothstep(0.1, 0.35, left[own][dry])


def _emerge(cells: np.ndarray, top_m: np.ndarray | float, plains: Floodplains) -> None:
    land = plains.land
    plains.new_land.flat[cells] = True
    land.kind.flat[cells], land.level.flat[cells] = Water.NONE, -np.inf
    land.filled.flat[cells] = plains.floor.flat[cells] = np.maximum(land.filled.flat[cells], top_m)


def _silt_cut_off_bays(water_m: float, others: np.ndarray, plains: Floodplains) -> None:
    """Fill the parts of a lake that a delta has cut off, unless a river starts or ends there."""
    labels, _ = plains.grid.wrap.label(plains.land.level == water_m)
    kept = np.r_[
        0, np.bincount(labels.ravel(), minlength=2)[1:].argmax() + 1, plains.at(labels, others)
    ]
    cells = np.flatnonzero(~np.isin(labels, kept))
    _emerge(cells, water_m + 0.05, plains)
    plains.marsh.flat[cells] = 0.75


def _with_mouth(branch: RiverCourse, plains: Floodplains) -> RiverCourse:
    """Lead a branch on through the end of its own levees, into open water."""
    grid, line = plains.grid, branch.line
    steps_m = 0.5 * grid.cell_m * np.arange(1, 14 + int(3 * branch.width_m[-1] / grid.cell_m))
    beyond = clamp_to_map(line[-1] + headings(line)[-1] * steps_m, grid)
    if not plains.at(plains.land.kind, beyond).any():
        beyond = line_to_nearest(line[-1], np.flatnonzero(plains.land.kind), grid)[1:]
    beyond = beyond[: (plains.at(plains.land.kind, beyond) > 0).argmax() + 1]
    level_m = np.r_[
        branch.level_m[:-1], np.full(len(beyond), branch.level_m[-2]), branch.level_m[-1]
    ]
    width_m = np.pad(branch.width_m, (0, len(beyond)), mode="edge")
    return replace(branch, line=np.r_[line, beyond], level_m=level_m, width_m=width_m)


def build_delta(
    river: RiverCourse, others: np.ndarray, settings: WaterSettings, plains: Floodplains, seed: int
) -> list[RiverCourse]:
    """Return a river, led on across its delta if it builds one, and then its distributaries.

    `others` are the mouths and the lakes' outlets that must stay open.
    """
    grid, width_m, water_m = plains.grid, float(river.width_m[-1]), float(river.level_m[-1])
    size = settings.deltas * float(plains.allowed("delta_mask", river.line[-1:])[0])
    standing = river.mouth in (Water.SEA, Water.LAKE) and len(river.line) > 3
    if not (standing and size > 0.02 and plains.load and width_m > _NARROWEST * grid.size_m):
        return [river]
    others = others[plains.at(plains.land.level, others) == water_m]
    # The side of a square basin that would feed this river.
    basin_m = 1000 * width_m / settings.width_m
    wanted_m = (4 + 18 * size) * min(width_m, 0.01 * basin_m) * np.sqrt(plains.load)
    wanted_m = min(wanted_m, _LARGEST * grid.size_m)
    # A river that falls into the water drops its load in the depths.
    if river.level_m[-3] - water_m > 0.03 * wanted_m or not (
        fan := _fan(river, wanted_m, others, plains)
    ):
        return [river]
    random, radius_m = np.random.default_rng(seed), float(fan.reach_m.max())
    tidal_m = TIDAL_M * (river.mouth == Water.SEA)
    high_m = min(river.level_m[-3], water_m + tidal_m + 0.002 * radius_m)
    low_m = min(high_m, water_m + tidal_m)
    narrowest = max((0.8 * grid.cell_m / width_m) ** 2, 0.7 * width_m / radius_m, 0.05)
    found: list[RiverCourse] = []
    for corners, shares, trunk in _branches(river.line[-1], fan, min(narrowest, 0.29), random):
        line, index = resample(np.array(corners), grid.cell_m, np.arange(len(corners)))
        along_m, own_m = arc_lengths(line), width_m * np.sqrt(shares[0])
        step_m, ends = along_m[1], np.minimum(along_m, along_m[-1] - along_m)
        line = smooth(line, max(own_m / step_m, 1.5))
        sway_m = 0.055 * radius_m * wander(along_m, 0.36 * radius_m, random)
        line += 1j * headings(line) * sway_m * smoothstep(0, 0.15 * radius_m, ends)
        out = (portable.absolute(line - fan.apex) / radius_m).clip(0, 1)
        level_m = high_m + (low_m - high_m) * np.maximum.accumulate(out)
        if trunk >= 0:
            line, level_m = attached(line, level_m, found[trunk], 0)
        level_m[-1] = water_m
        widths_m = smooth(width_m * np.sqrt(shares)[index.astype(int)], max(own_m / step_m, 1))
        found.append(RiverCourse(clamp_to_map(line, grid), level_m, widths_m, river.mouth))
    plains.floor = plains.floor.copy()
    for branch in found:
        _build_land(branch, fan, others, plains, seed)
    if river.mouth == Water.LAKE:
        _silt_cut_off_bays(water_m, others, plains)
    main, *rest = (_with_mouth(each, plains) for each in found)
    line, level_m, widths_m = resample(
        np.r_[river.line[:-1], main.line],
        grid.cell_m,
        np.r_[np.maximum(river.level_m[:-1], high_m), main.level_m],
        np.r_[river.width_m[:-1], main.width_m],
    )
    return [replace(river, line=line, level_m=level_m, width_m=widths_m), *rest]
