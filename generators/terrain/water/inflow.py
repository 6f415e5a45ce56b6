"""A river that enters from beyond the map, and the valley by which it crosses.

Its way is a least-cost path from an edge to the sea, or else to the lowest point of an edge. With
z the height as a share of the relief, a step costs 1 + (8 z)^2, and more near an edge. Of the low
points along the edges, the entry is the one with the highest

    merit = span^2 / sqrt(1 + mean cost) / (1 + 40 * mean digging / relief)

where the span is the straight distance to the mouth, less the share along an edge, and digging is
what stands above a bed that falls all the way. The way is found twice. Before erosion a valley is
opened along it, into which the land then drains. On the finished land, any sills are cut through.

The river brings 1000 mm a year from its basin, whatever the map's own climate. Lengths are in
metres, and all constants are set by eye.
"""

import numpy as np
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import HEADING, OUTLET, STEP_X, STEP_Y, Flow, network
from ...algorithms.noise.perlin import perlin
from ...algorithms.planar.distances import distance
from ...algorithms.planar.earthworks import cut_and_fill
from ...algorithms.planar.least_cost import cost_distance
from ...algorithms.planar.polylines import (
    arc_lengths,
    cells_at,
    clamp_to_map,
    line_to_nearest,
    resample,
    sample_at,
    smooth,
)
from ...core import portable
from ...core.fields import Field
from ...core.grid import Grid, blur, smoothstep
from ...core.stage import Arrays, Stage
from ...core.wrapping import Wrap
from ...schema.protection import PROTECT_MASK, protected
from ..erosion.sediment import apply_height_change
from .rivers import river_width
from .settings import WaterSettings

INFLOW, INFLOW_WAY, TRUNK = "work.inflow", "work.inflow_way", "work.trunk"
# The least and the greatest slope of the valley's floor, and the mean slope of its sides.
_FLATTEST, _STEEPEST, _SIDE_SLOPE = 0.001, 0.012, 0.25
# As shares of the map's size: how far from an edge the way keeps, and how far to either side of
# the entry no water leaves.
_CLEARANCE, _CLOSED = 0.2, 0.15
_PROTECTED_COST = 1e3


def _edge_distance_m(grid: Grid) -> np.ndarray:
    """Return each sample's distance from the nearest edge that does not wrap."""
    y, x = (
        np.full(count, np.inf) if wraps else np.minimum(np.arange(count), np.arange(count)[::-1])
        for count, wraps in zip(grid.shape, grid.wrap, strict=True)
    )
    return np.minimum(y[:, None], x) * grid.cell_m


def _falling(ground_m: np.ndarray, along_m: np.ndarray, grid: Grid) -> np.ndarray:
    """Return the highest bed under `ground_m` that falls all the way and stays above the sea."""
    bed_m = np.minimum.accumulate(ground_m + _FLATTEST * along_m) - _FLATTEST * along_m
    if grid.sea_level_m is None:
        return bed_m
    return np.maximum(bed_m, grid.sea_level_m + _FLATTEST * (along_m[-1] - along_m))


def _way(
    height: np.ndarray, spared: np.ndarray, grid: Grid, seed: int, trunk: np.ndarray | None = None
) -> np.ndarray | None:
    """Return the river's line on `grid`, from maps of the heights and of the land to avoid.

    It favours the valley `trunk`, if one was opened for it. None if the sea lines every edge.
    """
    coarse = grid.coarse()
    height, edge_m = coarse.resample(height), _edge_distance_m(coarse)
    sea, on_edge = height < coarse.base_m(height), edge_m == 0
    # An entry keeps clear of the shore, which lies a little elsewhere on a finer grid.
    ashore = on_edge & ~ndimage.binary_dilation(sea, iterations=3)
    if not ashore.any():
        return None
    low_m = height[~sea].min()
    relief_m = max(float(height.max() - low_m), 1e-3)
    costs = 1 + (8 * (height - low_m).clip(0) / relief_m) ** 2
    # Where the land does not bend the way, differences in the ground do.
    whims = portable.exp(np.float32(0.55) * perlin(coarse, seed, grid.size_m / 7, 2))
    costs += _PROTECTED_COST * coarse.resample(spared.astype(np.float32))
    inland = smoothstep(0, _CLEARANCE * min(grid.width_m, grid.length_m), edge_m)
    rim = np.where(ashore, height, np.inf)
    entries = (rim == ndimage.minimum_filter(rim, 9)) & np.isfinite(rim)
    # An edge that only slopes has no low points, so try it at intervals too.
    entries.flat[np.flatnonzero(np.isfinite(rim))[::24]] = True
    mouths, ends = [np.flatnonzero(sea) if sea.any() else np.array([rim.argmin()])], None
    if trunk is None and not sea.any():
        # The lowest point may lie in a corner, so try that of each edge.
        index = np.arange(rim.size).reshape(rim.shape)
        lows = {int(e[rim.flat[e].argmin()]) for e in (*index[[0, -1]], *index.T[[0, -1]])}
        mouths = [np.array([each]) for each in sorted(lows) if on_edge.flat[each]]
    if trunk is not None:
        ends = trunk[[0, -1], 0] + 1j * trunk[[0, -1], 1]
        mouths.append(cells_at(coarse, clamp_to_map(ends[1:], coarse)))

    def merit(way: tuple[np.ndarray, list[int]]) -> float:
        line, cells = way
        ground_m, cost = height.flat[cells].astype(float), portable.mean(costs.flat[cells])
        digging_m = portable.mean((ground_m - _falling(ground_m, arc_lengths(line), grid)).clip(0))
        span_m = float(portable.absolute(line[-1:] - line[0])[0]) * portable.mean(
            inland.flat[cells]
        )
        if ends is not None and (distance(line[[0, -1]], ends, grid) < grid.size_m / 10).all():
            span_m *= 2
        return span_m * span_m / np.sqrt(1 + cost) / (1 + 40 * digging_m / relief_m)

    found = []
    for each in mouths:
        ways = cost_distance(
            coarse, np.zeros(coarse.shape), (costs + 8 * whims) * (9 - 8 * inland), 1, each
        )
        paths = (ways.back(int(entry)) for entry in np.flatnonzero(entries))
        # A river ends in the first sea that it meets.
        paths = (cells[: np.r_[sea.flat[cells], True].argmax() + 1] for cells in paths)
        found += [(ways.line(cells, grid), cells) for cells in paths if len(cells) > 1]
    line = resample(max(found, key=merit)[0], coarse.cell_m)[0]
    return clamp_to_map(smooth(line, 3), grid)


def _width_m(settings: WaterSettings, grid: Grid) -> float:
    return float(river_width(np.array(settings.inflow_km2 * 1e6), settings, grid))


def _open_valley(settings: WaterSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    # A heightmap has its own valleys.
    if all(grid.wrap) or "file.origin" in arrays:
        return {}
    coarse, height = grid.coarse(), arrays["coarse.height"]
    if (line := _way(height, protected(coarse, arrays), coarse, seed)) is None:
        return {}
    line = clamp_to_map(smooth(line, 12), coarse)
    along_m = arc_lengths(line)
    floor_m = _falling(sample_at(height, coarse, line).astype(float), along_m, coarse)
    floor_m = np.minimum(floor_m, floor_m[-1] + _STEEPEST * (along_m[-1] - along_m))
    level = np.full(coarse.shape, np.inf, np.float32)
    level.flat[cells_at(coarse, line)] = smooth(floor_m, 30)

    def nearest(level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cells, at = ndimage.distance_transform_edt(np.isinf(level), return_indices=True)
        return level[tuple(at)], (cells * coarse.cell_m).astype(np.float32)

    level, away_m = coarse.wrap.around(nearest, level)
    half_m = min(max(2 * _width_m(settings, grid), 2 * coarse.cell_m), grid.size_m / 16)
    depth_m = (height - blur(level, half_m, coarse)).clip(0)
    side_m = np.maximum(blur(depth_m, 3 * half_m, coarse) / _SIDE_SLOPE, 3 * half_m)
    free = ~protected(coarse, arrays)
    lowering = depth_m * smoothstep(1, 0, (away_m - half_m) / side_m) * free
    floor = np.float32(0.75) * smoothstep(4 * half_m, half_m, away_m)
    return {
        "height": arrays["height"] - grid.resample(lowering) * ~protected(grid, arrays),
        "coarse.height": height - lowering,
        "coarse.preserve_shape": np.maximum(arrays["coarse.preserve_shape"], floor),
        TRUNK: np.column_stack([line.real, line.imag]),
    }


def admit_inflow(
    settings: WaterSettings, grid: Grid, seed: int, arrays: Arrays
) -> dict[str, np.ndarray]:
    """Return the inflow's fields, and `height` and `deposit` with the sills on its way cut."""
    if not settings.inflow_km2 or all(grid.wrap):
        return {}
    height, erosion_mask = arrays["height"], arrays["work.erosion_mask"]
    if (points := arrays.get("work.canyon_river")) is None:
        line = _way(height, erosion_mask < erosion_mask.max() / 2, grid, seed, arrays.get(TRUNK))
    else:
        line = points[:, 0].astype(float) + 1j * points[:, 1].astype(float)
    if line is None:
        return {}
    line = resample(line, grid.cell_m)[0]
    if (sea := np.flatnonzero(height < grid.base_m(height))).size:
        # The coarse grid's shore is not quite this one's.
        line = np.r_[line, line_to_nearest(line[-1], sea, grid)[1:]]
        line = line[: np.isin(cells_at(grid, line), sea).argmax() + 1]
    # It passes through lakes, and does not drain them.
    filled = fill_depressions(height, grid.base_m(height), grid.wrap)
    ground_m = sample_at(filled, grid, line).astype(float)
    bed_m = _falling(ground_m, arc_lengths(line), grid)
    half_m = max(_width_m(settings, grid) / 2, grid.cell_m)
    ends, levels_m = (line[:-1], line[1:]), (bed_m[:-1], bed_m[1:])
    cut, _ = cut_and_fill(
        height, grid, ends, levels_m, half_m, (ground_m - bed_m)[1:].clip(0), False
    )
    entry = np.array([[line[0].real, line[0].imag, settings.inflow_km2 * 1e6]])
    return {**apply_height_change(arrays, cut), INFLOW: entry, INFLOW_WAY: cells_at(grid, line)}


def inflow_notes(inflow_km2: float, drainage: np.ndarray, wrap: Wrap) -> list[str]:
    """Return a message if an inflow was asked for, and none crosses the edge of a finished map."""
    edges = (drainage[[0, -1]], drainage[:, [0, -1]])
    # Stored drainage is rounded.
    enters = any(each.max() > 0.99e6 * inflow_km2 for each in edges)
    if not inflow_km2 or (enters and not all(wrap)):
        return []
    cause = "the map wraps both ways" if all(wrap) else "the sea lies along every edge"
    return [f"No river can enter, since {cause}. Set water.inflow_km2 to 0, or give an edge land."]


def with_entry_closed(height: np.ndarray, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Return heights for routing, with a wall on the edge so that the inflow cannot turn back."""
    if INFLOW not in arrays:
        return height
    column, row = np.rint(arrays[INFLOW][0, :2] / grid.cell_m).astype(int)
    y, x = np.indices(grid.shape, sparse=True)
    east, north = grid.in_cells().shortest(x - column, y - row)
    reach = _CLOSED * min(grid.shape)
    wall = (_edge_distance_m(grid) == 0) & (abs(east) <= reach) & (abs(north) <= reach)
    return np.where(wall & (height > grid.base_m(height)), height.max() + 1, height)


def along_the_way(flow: Flow, runoff: np.ndarray, grid: Grid, arrays: Arrays) -> Flow:
    """Keep the inflow on its way, where that crosses a flat or a fan and has no banks yet."""
    if (
        INFLOW_WAY not in arrays
        or not (arrays["work.erosion_mask"].flat[arrays[INFLOW_WAY]] > 0.5).all()
    ):
        return flow
    cells, direction = arrays[INFLOW_WAY], flow.direction & np.uint8(HEADING)
    north, east = (np.diff(each)[:, None] for each in np.divmod(cells, grid.columns))
    east, north = grid.in_cells().shortest(east, north)
    steps = ((east == STEP_X) & (north == STEP_Y)).argmax(axis=1)
    moves = steps != OUTLET
    direction.flat[cells[:-1][moves]] = steps[moves]
    direction.flat[cells[-1]] = OUTLET
    return network(direction, runoff, grid.wrap)


TRUNK_VALLEY = Stage(
    id="water.trunk_valley",
    label="Trunk valley",
    seed_key="water",
    run=_open_valley,
    settings=(WaterSettings.only("inflow_km2", "width_m"),),
    reads=("file.origin", PROTECT_MASK),
    updates=("height", "coarse.height", "coarse.preserve_shape"),
    creates=(
        Field(
            TRUNK, "The x and y along the valley of the inflow, going down", "m", shape=(None, 2)
        ),
    ),
    cost=4,
    # A canyon is the inflow's valley, if there is one.
    switch=lambda recipe: (
        recipe["water.inflow_km2"] and recipe["erosion.strength"] and not recipe["canyons.depth_m"]
    ),
)
