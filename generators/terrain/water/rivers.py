"""Lays each river on the land: its curve, its width, its falling level and where it ends."""

from dataclasses import dataclass

import numpy as np

from ...algorithms.flow.routing import Flow
from ...algorithms.flow.tracing import trace_rivers
from ...algorithms.planar.polylines import (
    arc_lengths,
    cells_to_polyline,
    clamp_to_map,
    nearest_to,
    resample,
    sample_at,
    smooth,
    wrap_onto_map,
)
from ...core.grid import Grid, smoothstep
from ...schema.water import Water, half_width
from .channels import Channels, depth_of
from .meanders import meander, without_loops
from .settings import WaterSettings

# The shortest tributary, as a share of the map's width.
_SHORTEST = 1 / 45
# Rivers run this far above the sea, or they would have no depth near their mouths.
_TIDAL_M = 0.25


@dataclass(frozen=True)
class Valleys:
    """What rivers run over."""

    grid: Grid
    # Heights without basins, and how far each may be cut.
    filled: np.ndarray
    freedom: np.ndarray
    # The kind and the level of standing water.
    kind: np.ndarray
    level: np.ndarray


@dataclass(frozen=True)
class RiverCourse:
    line: np.ndarray
    level_m: np.ndarray
    width_m: np.ndarray
    # What it ends in, which is NONE at the map's edge, and the number of the river that it joins.
    mouth: Water
    joins: int = -1


def _curve(
    path: np.ndarray, width_m: np.ndarray, land: Valleys, swing: float, random: np.random.Generator
) -> list[np.ndarray]:
    """Return a smooth line along a course of cells, with the ground's level and the width."""
    grid, free = land.grid, land.freedom.flat[path]
    # A river that may not cut its banks has to keep closer to the lowest cells.
    sigma = 1.3 + free.mean() * (0.7 + 0.5 * np.median(width_m) / grid.cell_m)
    line = clamp_to_map(smooth(cells_to_polyline(path, grid), sigma), grid)
    ground_m = smooth(land.filled.flat[path].astype(float), 1)
    line, ground_m, width_m, free = resample(
        line, grid.cell_m / 2, ground_m, smooth(width_m, 3), free
    )
    bent = meander(line, ground_m, width_m, swing * free, land.filled, grid, random)
    straight = bent is line
    line, ground_m, width_m = resample(bent, grid.cell_m, ground_m, width_m)
    if straight:
        return [line, ground_m, width_m]
    half_m = half_width(width_m, grid.cell_m)
    kept = without_loops(line, 2.6 * half_m)
    line, ground_m, width_m = resample(line[kept], grid.cell_m, ground_m[kept], width_m[kept])
    line = clamp_to_map(smooth(line, 1.5 * np.median(half_m) / grid.cell_m), grid)
    return resample(line, grid.cell_m, ground_m, width_m)


def _levels(
    line: np.ndarray, ground_m: np.ndarray, width_m: np.ndarray, land: Valleys
) -> np.ndarray:
    """Return the water's level: below its banks where it may cut, and on the ground elsewhere."""
    grid, free = land.grid, sample_at(land.freedom, land.grid, line)
    level_m = ground_m + depth_of(width_m) * (0.6 - 1.1 * free)
    if sample_at(land.kind, grid, line[:1]) == Water.LAKE:
        lake_m = sample_at(land.level, grid, line[:1])
        leaving = smoothstep(0, 1, (arc_lengths(line) - 2 * grid.cell_m) / (4 * width_m[0]))
        level_m = np.minimum(lake_m + leaving * (level_m - lake_m), lake_m)
    if grid.sea_level_m is not None:
        level_m = np.maximum(level_m, min(grid.sea_level_m + _TIDAL_M, level_m[0]))
    return np.minimum.accumulate(level_m)


def _join(river: RiverCourse, trunk: RiverCourse, channels: Channels, grid: Grid) -> RiverCourse:
    """Lead a river from its trunk's bank to the middle of the trunk."""
    line, width_m = river.line, river.width_m
    middle = nearest_to(line[-1], trunk.line, grid)
    target = abs(middle - (2 * line[-1] - line[-3:][0])).argmin()
    line, level_m, width_m = resample(
        np.r_[line, middle[target]],
        grid.cell_m,
        np.r_[river.level_m, trunk.level_m[target]],
        np.r_[width_m, width_m[-1]],
    )
    line = smooth(line, 1.5)
    # A steep trunk stands higher at its bank than further down, and backs its tributary up.
    met_m = np.where(
        sample_at(channels.gap, grid, line) < 0, sample_at(channels.level, grid, line), -np.inf
    )
    backed_m = np.maximum.accumulate(np.minimum(met_m, level_m[0])[::-1])[::-1]
    level_m[:-1] = np.maximum(np.maximum(level_m, level_m[-1]), backed_m)[:-1]
    return RiverCourse(line, level_m, width_m, Water.RIVER, river.joins)


def _end(
    river: RiverCourse, land: Valleys, channels: Channels, earlier: list[RiverCourse]
) -> RiverCourse | None:
    """Cut a river off at the first water that it meets."""
    grid, line, level_m, width_m = land.grid, river.line, river.level_m, river.width_m
    kind, still_m = sample_at(land.kind, grid, line), sample_at(land.level, grid, line)
    highest_m = level_m + 3 * depth_of(width_m)
    from_lake = kind[0] == Water.LAKE
    meets_still = (kind != Water.NONE) & (still_m < (still_m[0] if from_lake else np.inf))
    meets_still[:-1] &= still_m[:-1] <= highest_m[:-1]
    other_m = sample_at(channels.level, grid, line)
    meets_river = sample_at(channels.gap, grid, line) * grid.cell_m < half_width(
        width_m, grid.cell_m
    )
    meets_river &= (sample_at(channels.owner, grid, line) >= 0) & (other_m <= highest_m)
    meets_river &= other_m < level_m[0]
    if not (meets := meets_still | meets_river).any():
        return river
    if (last := int(meets.argmax())) == 0 and not from_lake:
        return None
    # One step further lies clear of the shore.
    last += int(meets_still[last : last + 2].sum() == 2)
    line, level_m, width_m = line[: last + 1], level_m[: last + 1].copy(), width_m[: last + 1]
    if not meets_still[last]:
        joins = int(sample_at(channels.owner, grid, line[-1:])[0])
        return _join(
            RiverCourse(line, level_m, width_m, Water.RIVER, joins), earlier[joins], channels, grid
        )
    level_m[-1] = still_m[last]
    return RiverCourse(line, np.maximum(level_m, level_m[-1]), width_m, Water(kind[last]))


def smallest_river(settings: WaterSettings, grid: Grid) -> float:
    """Return the discharge from which a stream shows."""
    map_m2 = grid.width_m * grid.length_m
    return map_m2 * 10 ** (-1.1 - 2.2 * settings.rivers) if settings.rivers else np.inf


def lay_rivers(
    settings: WaterSettings, land: Valleys, flow: Flow, outlets: np.ndarray, seed: int
) -> tuple[list[RiverCourse], Channels]:
    """Return the rivers, trunks first. Discharge counts in square metres with 1000 mm of rain."""
    grid, still = land.grid, land.kind != Water.NONE
    smallest = smallest_river(settings, grid)
    rivers: list[RiverCourse] = []
    channels = Channels(grid)
    for path, own in trace_rivers(flow, still, outlets, smallest, int(_SHORTEST * grid.resolution)):
        discharge = flow.discharge.flat[path].astype(float)
        # It follows its trunk's course only until it finds the trunk, and takes none of its water.
        discharge = np.minimum(discharge, discharge[min(own, len(path) - 1) - 1])
        width_m = np.minimum(settings.width_m * np.sqrt(discharge / 1e6), grid.size_m / 25)
        # Each has its own random numbers, so that an edit to one leaves the others' bends alone.
        random = np.random.default_rng([seed, path[0]])
        line, ground_m, width_m = _curve(path, width_m + 1e-3, land, settings.meanders, random)
        whole = RiverCourse(line, _levels(line, ground_m, width_m, land), width_m, Water.NONE)
        if river := _end(whole, land, channels, rivers):
            channels.add(len(rivers), river.line, river.level_m, river.width_m)
            rivers.append(river)
    return rivers, channels


def as_arrays(rivers: list[RiverCourse], grid: Grid) -> dict[str, np.ndarray]:
    lines = [(wrap_onto_map(river.line, grid), river.level_m, river.width_m) for river in rivers]
    points = [np.column_stack([line.real, line.imag, *values]) for line, *values in lines]
    table = [(len(river.line), river.mouth, river.joins) for river in rivers]
    return {
        "rivers.points": np.vstack([np.empty((0, 4)), *points]).astype(np.float32),
        "rivers.table": np.array(table, np.float32).reshape(-1, 3),
    }
