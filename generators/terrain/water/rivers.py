"""Turns the flow network into river centre lines, each with a width, a water level and a mouth.

    channel head:  Q >= map area * 1 m a year * 10^(-1.1 - 2.2 rivers)
    width = min(width_m * sqrt(Q / 1e6), size_m / 25)
    level = ground + depth * (0.6 - 1.1 erosion_mask),  and never rising downstream

Q is in cubic metres a year, and lengths are in metres. channels.py gives the depth. A river also
starts at each lake outlet and spring. It ends in the sea, a lake or an earlier river, or at an edge
that does not wrap. Each then meanders, braids and builds its delta, before the next is laid.

The width's exponent 1/2 is that of downstream hydraulic geometry (Leopold and Maddock 1953). All
other constants are set by eye.
"""

import numpy as np

from ...algorithms.flow.routing import Flow
from ...algorithms.flow.tracing import trace_rivers
from ...algorithms.planar.polylines import (
    arc_lengths,
    cells_at,
    cells_to_polyline,
    clamp_to_map,
    line_to_nearest,
    resample,
    sample_at,
    smooth,
    unwrap_near,
    wrap_onto_map,
)
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...core.seeds import derive_seed
from ...schema.water import Water, half_width
from .braids import braid, braided_points
from .channels import Channels, channel_depth
from .course import TIDAL_M, RiverCourse, RiverTerrain
from .deltas import build_delta
from .floodplain import Floodplains
from .meanders import meander
from .settings import WaterSettings

# The shortest tributary, as a fraction of the map's size.
_MIN_LENGTH = 1 / 45


def _across_new_land(path: np.ndarray, plains: Floodplains, channels: Channels) -> np.ndarray:
    """Lead a path of flat indices to the nearest water, from where it meets a plain or a delta.

    An earlier river has laid that land since the path was found, and has moved its own channel.
    """
    land, grid, is_new = plains.land, plains.grid, plains.new_land.flat[path]
    if not is_new[2:].any():
        return path
    last = int(is_new[2:].argmax()) + 2
    water = np.flatnonzero((channels.gap < -0.3) | (land.kind != Water.NONE))
    levels = np.where(land.kind.flat[water], land.level.flat[water], channels.level.flat[water])
    if not (water := water[levels < land.filled.flat[path[last]]]).size:
        return path
    start = cells_to_polyline(path[last : last + 1], grid)[0]
    beyond = cells_at(grid, line_to_nearest(start, water, grid))
    return np.r_[path[: last + 1], beyond[1:][np.diff(beyond) != 0]]


def _centre_line(path: np.ndarray, width_m: np.ndarray, land: RiverTerrain) -> list[np.ndarray]:
    """Smooth a path of flat indices. Return the line, ground heights and widths."""
    grid, erosion_mask = land.grid, land.erosion_mask.flat[path]
    # Smooth less on protected land, where a river cannot cut a bed away from the lowest cells.
    sigma = 1.3 + portable.mean(erosion_mask) * (0.7 + 0.5 * np.median(width_m) / grid.cell_m)
    line = clamp_to_map(smooth(cells_to_polyline(path, grid), sigma), grid)
    ground_m = smooth(land.filled.flat[path].astype(float), 1)
    return resample(line, grid.cell_m, ground_m, smooth(width_m, 3))


def _water_levels(
    line: np.ndarray, ground_m: np.ndarray, width_m: np.ndarray, land: RiverTerrain
) -> np.ndarray:
    """Return the water's level: below its banks where it may cut, and on the ground elsewhere."""
    grid, erosion_mask = land.grid, sample_at(land.erosion_mask, land.grid, line)
    level_m = ground_m + channel_depth(width_m) * (0.6 - 1.1 * erosion_mask)
    if sample_at(land.kind, grid, line[:1]) == Water.LAKE:
        lake_m = sample_at(land.level, grid, line[:1])
        leaving = smoothstep(0, 1, (arc_lengths(line) - 2 * grid.cell_m) / (4 * width_m[0]))
        level_m = np.minimum(lake_m + leaving * (level_m - lake_m), lake_m)
    if grid.sea_level_m is not None:
        level_m = np.maximum(level_m, min(grid.sea_level_m + TIDAL_M, level_m[0]))
    return np.minimum.accumulate(level_m)


def _join(river: RiverCourse, trunk: RiverCourse, channels: Channels, grid: Grid) -> RiverCourse:
    """Extend a tributary from its trunk's bank to the trunk's centre line."""
    line, width_m = river.line, river.width_m
    middle = unwrap_near(line[-1], trunk.line, grid)
    target = portable.absolute(middle - (2 * line[-1] - line[-3:][0])).argmin()
    line, level_m, width_m = resample(
        np.r_[line, middle[target]],
        grid.cell_m,
        np.r_[river.level_m, trunk.level_m[target]],
        np.r_[width_m, width_m[-1]],
    )
    line = smooth(line, 1.5)
    # Backwater: a steep trunk can be higher where the tributary meets its bank than at the
    # junction, so raise the tributary to that level.
    met_m = sample_at(channels.level, grid, line).astype(float)
    met_m[sample_at(channels.gap, grid, line) >= 0] = -np.inf
    backed_m = np.maximum.accumulate(np.minimum(met_m, level_m[0])[::-1])[::-1]
    level_m[:-1] = np.maximum(np.maximum(level_m, level_m[-1]), backed_m)[:-1]
    return RiverCourse(line, level_m, width_m, Water.RIVER, river.joins)


def _trim_at_mouth(
    river: RiverCourse, land: RiverTerrain, channels: Channels, earlier: list[RiverCourse]
) -> RiverCourse | None:
    """Cut a river off at the first water that it meets. Return None if nothing is left of it."""
    grid, line, level_m, width_m = land.grid, river.line, river.level_m, river.width_m
    kind, standing_m = sample_at(land.kind, grid, line), sample_at(land.level, grid, line)
    highest_m = level_m + 3 * channel_depth(width_m)
    from_lake = kind[0] == Water.LAKE
    meets_standing = (kind != Water.NONE) & (standing_m < (standing_m[0] if from_lake else np.inf))
    meets_standing[:-1] &= standing_m[:-1] <= highest_m[:-1]
    other_m = sample_at(channels.level, grid, line)
    meets_river = sample_at(channels.gap, grid, line) * grid.cell_m < half_width(
        width_m, grid.cell_m
    )
    meets_river &= (sample_at(channels.owner, grid, line) >= 0) & (other_m <= highest_m)
    meets_river &= other_m < level_m[0]
    if not (meets := meets_standing | meets_river).any():
        return river
    if (last := int(meets.argmax())) == 0 and not from_lake:
        return None
    # Go one point further into standing water, to get clear of the shore.
    last += int(meets_standing[last : last + 2].sum() == 2)
    line, level_m, width_m = line[: last + 1], level_m[: last + 1].copy(), width_m[: last + 1]
    if not meets_standing[last]:
        joins = int(sample_at(channels.owner, grid, line[-1:])[0])
        return _join(
            RiverCourse(line, level_m, width_m, Water.RIVER, joins), earlier[joins], channels, grid
        )
    level_m[-1] = standing_m[last]
    return RiverCourse(line, np.maximum(level_m, level_m[-1]), width_m, Water(kind[last]))


def _course(
    path: np.ndarray,
    width_m: np.ndarray,
    land: RiverTerrain,
    channels: Channels,
    earlier: list[RiverCourse],
) -> RiverCourse | None:
    """Return the river along a path of flat indices. Where `width_m` runs out, its last holds."""
    width_m = np.pad(width_m, (0, len(path)), mode="edge")[: len(path)]
    line, ground_m, width_m = _centre_line(path, width_m + 1e-3, land)
    whole = RiverCourse(line, _water_levels(line, ground_m, width_m, land), width_m, Water.NONE)
    return _trim_at_mouth(whole, land, channels, earlier)


def channel_head_discharge(settings: WaterSettings, grid: Grid) -> float:
    """Return the discharge at which a river starts, in cubic metres a year."""
    map_m2 = grid.width_m * grid.length_m
    return map_m2 * portable.power(10, -1.1 - 2.2 * settings.rivers) if settings.rivers else np.inf


def river_width(discharge: np.ndarray, settings: WaterSettings, grid: Grid) -> np.ndarray:
    """Return the width in metres for a discharge in cubic metres a year."""
    return np.minimum(settings.width_m * np.sqrt(discharge / 1e6), grid.size_m / 25)


def lay_rivers(
    settings: WaterSettings, plains: Floodplains, flow: Flow, outlets: np.ndarray, seed: int
) -> tuple[list[RiverCourse], Channels]:
    """Return the rivers, trunks before their tributaries, and their rasterised channels.

    `outlets` holds the flat indices of lake outlets and springs, which start a river of any size.
    """
    land, grid, standing = plains.land, plains.grid, plains.land.kind != Water.NONE
    rows, columns = np.divmod(outlets, grid.columns)
    # The outlets and mouths that no delta may block.
    openings = list((columns + 1j * rows) * grid.cell_m)
    min_discharge = channel_head_discharge(settings, grid)
    rivers: list[RiverCourse] = []
    channels = Channels(grid)
    for path, own_cells in trace_rivers(
        flow, standing, outlets, min_discharge, int(_MIN_LENGTH * grid.resolution)
    ):
        discharge = flow.discharge.flat[path].astype(float)
        # The path runs on along its trunk to find the junction. Ignore the trunk's discharge there.
        discharge = np.minimum(discharge, discharge[min(own_cells, len(path) - 1) - 1])
        width_m = river_width(discharge, settings, grid)
        if plains.new_land.flat[path[0]] and path[0] not in outlets:
            # The hollow in which it rose is gone.
            continue
        short_cut = _across_new_land(path, plains, channels)
        river = _course(short_cut, width_m, land, channels, rivers)
        if river and river.mouth == Water.NONE and short_cut is not path:
            # The water that it made for lies too high for it.
            river = _course(path, width_m, land, channels, rivers)
        if not river or (river.mouth == Water.NONE and standing.flat[path[-1]]):
            continue
        braided = braided_points(river, settings, plains)
        river, stations = meander(river, braided, settings, plains, channels, seed)
        river, *mouths = build_delta(
            river,
            np.array(openings, complex),
            settings,
            plains,
            derive_seed(seed, f"delta {len(openings)}"),
        )
        braided = np.pad(braided[stations.astype(int)], (0, len(river.line)))[: len(river.line)]
        for each in (*braid(river, braided, len(rivers), plains, seed), *mouths):
            channels.add(len(rivers), each.line, each.level_m, each.width_m)
            rivers.append(each)
            if each.mouth in (Water.SEA, Water.LAKE):
                openings.append(each.line[-1])
    return rivers, channels


def as_arrays(rivers: list[RiverCourse], grid: Grid) -> dict[str, np.ndarray]:
    """Return the fields `rivers.points` and `rivers.table`."""
    lines = [(wrap_onto_map(river.line, grid), river.level_m, river.width_m) for river in rivers]
    points = [np.column_stack([line.real, line.imag, *values]) for line, *values in lines]
    table = [(len(river.line), river.mouth, river.joins) for river in rivers]
    return {
        "rivers.points": np.vstack([np.empty((0, 4)), *points]).astype(np.float32),
        "rivers.table": np.array(table, np.float32).reshape(-1, 3),
    }
