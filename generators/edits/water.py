"""The water of an edit's area: lakes, rivers and their beds, and the drainage."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..algorithms.flow.depressions import fill_depressions
from ..algorithms.flow.routing import OUTLET, Flow, route
from ..algorithms.planar.polylines import cells_at, clamp_to_map
from ..core.filtering import gaussian, maximum_filter_3x3
from ..core.grid import Grid, smoothstep
from ..schema.water import DRY_BED, Water, half_width
from ..terrain.water.channels import Channels, channel_depth
from ..terrain.water.settings import WaterSettings
from ..terrain.water.stage import YEAR_S, water_surface
from .courses import Course, Splice
from .draft import Maps
from .lakes import NO_WATER, Hollows, Standing, former_water, remaining_water, with_banks
from .rivers import Ground, Reach, Rivers
from .strokes import Stroke

_F = np.float32
# The usual slope of a new gorge's walls, and the steepest that the margin may force on them.
_WALL_SLOPE, _STEEPEST_WALL = 0.9, 2.5
# Where the ground lies this far above a river and may not be cut, the river runs under it.
_ROOF_M = 3


def _gathered(flow: Flow, free: np.ndarray, own: np.ndarray, former: np.ndarray) -> np.ndarray:
    """Accumulate what each `free` sample adds, and the `former` totals of those that feed them."""
    direction = flow.direction.ravel()
    feeds = free.ravel()[np.arange(free.size) + flow.steps[direction]].reshape(free.shape)
    inward = replace(flow, direction=np.where(free | feeds, flow.direction, np.uint8(OUTLET)))
    return inward.accumulate(np.where(free, own, former * feeds))


def drainage(stroke: Stroke, old: Maps, height: np.ndarray, grid: Grid) -> tuple[Flow, np.ndarray]:
    """Return the flow in cubic metres a year, and the drained area."""
    base_m, cell_m2 = grid.base_m(height), _F(grid.cell_m * grid.cell_m)
    filled = fill_depressions(height, base_m, grid.wrap)
    flow = route(filled, base_m, np.zeros_like(height), wrap=grid.wrap)
    runoff = old["rain"] * (cell_m2 / _F(1000))
    yearly = _gathered(flow, stroke.free, runoff, old["flow"] * _F(YEAR_S))
    area_m2 = _gathered(flow, stroke.free, np.full_like(height, cell_m2), old["drainage"])
    return replace(flow, discharge=yearly), area_m2


def _gorges(stroke: Stroke, height: np.ndarray, dug: list[Reach], spared: np.ndarray) -> np.ndarray:
    """Return how deep the land must be cut beside new reaches, for its walls to stand."""
    area, grid = stroke.area, stroke.area.own
    brink, half_m = np.full(grid.shape, np.inf, _F), np.zeros(grid.shape, _F)
    for line, level_m, width_m in dug:
        cells = cells_at(grid, clamp_to_map(line, grid))
        np.minimum.at(brink.reshape(-1), cells, (level_m + channel_depth(width_m)).astype(_F))
        half_m.flat[cells] = half_width(width_m, grid.cell_m)

    def nearest(brink: np.ndarray, half_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cells, at = ndimage.distance_transform_edt(np.isinf(brink), return_indices=True)
        return brink[tuple(at)], (cells.astype(_F) * _F(grid.cell_m) - half_m[tuple(at)]).clip(0)

    level_m, away_m = grid.wrap.around(nearest, brink, half_m)
    spurs = area.noise(0, "gorge walls", 14 * grid.cell_m, 0.2, 0.1).clip(-0.6, 0.6)
    walls = gaussian(level_m, 1.5, grid.wrap) + _F(_WALL_SLOPE) * (1 + spurs) * away_m
    # Hills that stood over the river before are no part of its gorge.
    deepest_m = _F(max(float((height - brink).max()), 0))
    cut = np.minimum(height - walls, deepest_m - _F(0.3) * away_m).clip(0)
    return np.minimum(cut, area.distance(spared) * _F(_STEEPEST_WALL * grid.cell_m))


def _with_beds(
    stroke: Stroke, height: np.ndarray, rivers: Rivers, water: Standing, freedom: np.ndarray
) -> np.ndarray:
    cut = height
    if rivers.dug:
        cut = height - _gorges(stroke, height, rivers.dug, (freedom == 0) | water.is_wet)
    cut = np.where(rivers.disturbed, rivers.channels.cut(cut, water.is_wet), cut)
    return np.where(freedom == 1, cut, height + freedom * (cut - height))


def water_maps(
    old: Maps,
    height: np.ndarray,
    filled: np.ndarray,
    water: Standing,
    channels: Channels,
    changed: np.ndarray,
    is_level: np.ndarray,
    is_covered: np.ndarray,
    flow: Flow,
    area_m2: np.ndarray,
) -> dict[str, np.ndarray]:
    """Return the maps of the water on finished heights. They are new only within `changed`.

    Rivers run under the ground of `is_covered`.
    """
    was_river = old["water_kind"] == Water.RIVER
    flowing = channels.surface(height, np.maximum(filled, height), water.is_wet)
    flowing[is_covered] = NO_WATER
    flowing = np.where(changed | ~was_river, flowing, old["water_level"])
    kind = np.where(flowing > height, np.uint8(Water.RIVER), water.kind)
    kind = np.where(changed, kind, old["water_kind"])
    near = maximum_filter_3x3(water.level, channels.grid.wrap)
    level, depth = water_surface(height, kind, water.level, near, flowing)
    # Marsh needs level ground and its old water table.
    boggy = smoothstep(2, 0.5, abs(height - old["height"])) * ~is_level
    boggy *= (kind == Water.NONE) | (kind == Water.WETLAND)
    found = {
        "water_level": level,
        "water_depth": depth,
        "wetland": old["wetland"] * boggy,
        "drainage": area_m2,
        "flow": flow.discharge * _F(1 / YEAR_S),
    }
    if DRY_BED in old:
        found[DRY_BED] = channels.dry_bed(kind)
    found = {name: np.where(changed, values, old[name]) for name, values in found.items()}
    return found | {"height": height, "water_kind": kind}


def settled_water(
    stroke: Stroke,
    old: Maps,
    height: np.ndarray,
    is_level: np.ndarray,
    freedom: np.ndarray,
    courses: list[Course],
    settings: WaterSettings,
) -> tuple[dict[str, np.ndarray], list[Splice]]:
    """Return the heights with beds and banks, the water's maps, and the changes to the rivers.

    No lake or river may lie on `is_level`. Water reshapes the land by `freedom`, from 0 to 1.
    """
    area, grid, free = stroke.area, stroke.area.own, stroke.free
    fixed, was_river = is_level | stroke.is_exact, old["water_kind"] == Water.RIVER
    freedom = freedom * (free & ~fixed)
    water = remaining_water(old, height, is_level, grid.sea_level_m)
    hollows = Hollows(stroke, old, height, water, is_level)
    basins = hollows.basins
    if stroke.layer.erosion == "light":
        silts = hollows.silting(height > old["height"], was_river)
        hollows.may_hold_water &= ~(silts & (basins.mean_of(freedom) > 0.5))
        height = height + freedom * silts[basins.labels] * (hollows.filled - height)
    flow, area_m2 = drainage(stroke, old, height, grid)
    surface = np.maximum(
        np.maximum(hollows.filled, water.level), height + was_river * old["water_depth"]
    )
    is_hollow = hollows.may_hold_water[basins.labels]
    ground = Ground(
        height - old["height"], surface, flow, water, is_hollow, was_river, is_level, freedom
    )
    rivers = Rivers(stroke, ground)
    for spring in stroke.springs:
        rivers.add_spring(spring, settings.width_m)
    for course in courses:
        rivers.add(course)
    channels: Channels = rivers.channels
    is_flowing = (channels.gap < 0) & rivers.disturbed
    hollows.flood(water, np.where(is_flowing, channels.level, np.inf), flow, settings.lakes > 0)

    laid, height = height, _with_beds(stroke, height, rivers, water, freedom)
    changed = (height != old["height"]) | (water.kind != former_water(old).kind) | is_level
    changed = free & (area.widened(changed) | rivers.disturbed)
    if freedom.any():
        height = with_banks(stroke, height, water, changed & (channels.gap >= 0), freedom == 0)
    changed |= height != old["height"]
    if rivers.dug or (height != laid).any():
        flow, area_m2 = drainage(stroke, old, height, grid)

    is_covered = is_level | (height > channels.level + _F(_ROOF_M))
    maps = water_maps(
        old, height, hollows.filled, water, channels, changed, is_level, is_covered, flow, area_m2
    )
    return maps, rivers.splices
