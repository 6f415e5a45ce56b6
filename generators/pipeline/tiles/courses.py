"""Prepares the base's river lines for cutting into fine ground.

Where erosion has shaped the base, its rivers have beds, and their levels stay as they are. On a
survey they lie on the ground, and pass over the hollows behind gorges that its cells were too wide
to show. There a river is sunk below its banks, and keeps to the floor of each hollow, so that the
tiles cut the gorge (depression breaching) and need not fill the valley.
"""

import numpy as np

from ...algorithms.planar.distances import distance
from ...core.grid import Grid, sample
from ...core.stage import Arrays
from ...schema.play_tables import places_of
from ...schema.water import Water
from ...terrain.water.channels import channel_depth
from ...terrain.water.falls.profile import Profile
from ...terrain.water.falls.steps import Units, units_of
from ...terrain.water.rivers import TIDAL_M
from .tile import catmull_rom

# How far a river without a bed is sunk, in its own depths. The water stage sinks others as far.
_SUNK = 1.1
# The columns of `river_steps` after x and y.
LEVEL, WIDTH, DEPTH, NUMBER, UNITS = range(2, 7)


def _is_standing(kind: np.ndarray) -> np.ndarray:
    return (kind != Water.NONE) & (kind != Water.RIVER)


def _surface_under(grid: Grid, arrays: Arrays, points: np.ndarray) -> np.ndarray:
    """Interpolate the ground, or the standing water on it, at rows of x and y on the map."""
    cells, steps = points[:, :2] / grid.cell_m, np.array(list(np.ndindex(2, 2)))[:, None]
    corners = np.floor(cells).clip(max=np.subtract(grid.closed().shape[::-1], 2)) + steps
    columns, rows = np.moveaxis(corners.astype(int) % grid.shape[::-1], -1, 0)
    kind, level, height = (
        arrays[n][rows, columns] for n in ("water_kind", "water_level", "height")
    )
    east, north = np.moveaxis(1 - abs(cells - corners), -1, 0)
    first, second, third, fourth = east * north * np.where(_is_standing(kind), level, height)
    return (first + second) + (third + fourth)


def _fitted_levels(
    grid: Grid, arrays: Arrays, points: np.ndarray, free: np.ndarray, eroded: float
) -> np.ndarray:
    """Return each point's level. It never rises downstream, or falls below the river's mouth."""
    depth = channel_depth(points[:, 3])
    levels = np.minimum(points[:, 2], _surface_under(grid, arrays, points) + depth)
    # The base's cells round a fall's lip off, which is no hollow.
    profile = Profile(points, arrays["rivers.table"][:, 0], grid)
    for lip, foot in zip(*profile.waterfalls, strict=True):
        brink = np.s_[profile.further(lip, -1.5 * grid.cell_m) : foot]
        levels[brink] += eroded * (points[brink, 2] - levels[brink])
    levels -= _SUNK * (1 - eroded) * depth
    levels = np.where(
        free & ~_is_standing(sample(arrays["water_kind"], grid, *points.T[:2])),
        levels,
        points[:, 2],
    )
    counts, mouths, trunks = arrays["rivers.table"].astype(int).T
    ends, places = counts.cumsum(), places_of(points)
    # An outlet keeps its lake's level over the sill, or its banks would lie below the lake.
    sources = points[ends - counts].repeat(counts, axis=0)
    is_sill = sample(arrays["water_kind"], grid, *sources.T[:2]) == Water.LAKE
    levels = np.where(is_sill & (points[:, 2] == sources[:, 2]), points[:, 2], levels)
    for end, count, mouth, trunk in zip(ends, counts, mouths, trunks, strict=True):
        own, mouth_m = np.minimum.accumulate(levels[end - count : end]), points[end - 1, 2]
        if trunk >= 0:
            along = np.s_[ends[trunk] - counts[trunk] : ends[trunk]]
            own[-1] = mouth_m = levels[along][
                distance(places[along], places[end - 1], grid).argmin()
            ]
        lowest_m = own[-1] if mouth == Water.NONE else mouth_m
        if grid.sea_level_m is not None:
            # Like the base's, it keeps some depth above the sea up to its mouth.
            lowest_m = np.maximum(
                lowest_m, points[end - count : end, 2].clip(max=grid.sea_level_m + TIDAL_M)
            )
        levels[end - count : end] = np.maximum(own, lowest_m)
    return levels


def _into_standing_water(grid: Grid, arrays: Arrays, ends: np.ndarray) -> np.ndarray:
    """Return a step from each end that lies in a lake or the sea to the deepest sample around it.

    A line stops in the first wet cell, which the finer shore may not reach.
    """
    offsets = np.array(list(np.ndindex(3, 3))) - 1
    places = grid.cell_m * (np.rint(ends[:, None, :2] / grid.cell_m) + offsets)
    x, y = np.moveaxis(places, -1, 0)
    on_map = (
        x if grid.wrap.x else x.clip(0, grid.width_m),
        y if grid.wrap.y else y.clip(0, grid.length_m),
    )
    kind, depth = (sample(arrays[name], grid, *on_map) for name in ("water_kind", "water_depth"))
    is_standing = (kind == Water.SEA) | (kind == Water.LAKE)
    steps = ends[:, None].repeat(4, axis=1)
    deepest = (depth * is_standing).argmax(axis=1)
    steps[:, 2:, :2] = places[np.arange(len(ends)), deepest, None]
    return steps[is_standing[:, len(offsets) // 2]]


def _plunge_pools(profile: Profile, points: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Return a step from the middle of each plunge pool to its outlet, where it has narrowed."""
    foot, place, outlet, level_m, radius_m, depth_m = profile.plunge_pools()
    pools = points[foot, None].repeat(4, axis=1)
    depth_m = np.maximum(depth_m, points[foot, DEPTH])
    pools[:, :2, :NUMBER] = np.c_[place.real, place.imag, level_m, 2 * radius_m, depth_m][:, None]
    pools[:, 2:, :WIDTH] = np.c_[outlet.real, outlet.imag, level_m][:, None]
    return pools[free[foot]]


def river_steps(
    grid: Grid,
    arrays: Arrays,
    fixed: np.ndarray | None,
    eroded: float,
    pools: float = 0,
    seed: int = 0,
) -> np.ndarray:
    """Return [step, point, value]: each step of a line, with the points before and after it.

    The values are x, y, level, width, depth, the river's number, and then the step's `Units`. Steps
    that the base shows dry are left out: they run in a slot canyon, or under a causeway. `fixed` is
    the land that may not change, `eroded` how far the base has river beds, from 0 to 1, and `pools`
    the setting `falls.pools`.
    """
    points, counts = arrays["rivers.points"].astype(float), arrays["rivers.table"][:, 0].astype(int)
    if not len(points):
        return np.empty((0, 4, UNITS + len(Units._fields)))
    number, ends = np.arange(len(counts)).repeat(counts), counts.cumsum()
    points[:, :2] = points[:, :2].clip(0, (grid.width_m, grid.length_m))
    kind = sample(arrays["water_kind"], grid, *points.T[:2])
    is_wet = kind != Water.NONE
    free = is_wet if fixed is None else is_wet & (sample(fixed, grid, *points.T[:2]) == 0)
    points[:, 2] = _fitted_levels(grid, arrays, points, free, eroded)
    profile, free = Profile(points, counts, grid), free & (kind == Water.RIVER)
    units = np.column_stack(units_of(profile, free * pools, seed))
    index = np.flatnonzero((number[:-1] == number[1:]) & (is_wet[:-1] | is_wet[1:]))[:, None]
    around = (index + np.arange(-1, 3)).clip(profile.first[index], profile.last[index])
    # Links and plunge pools have units of no strength.
    points = np.c_[points, channel_depth(points[:, 3]), number, np.zeros_like(units)]
    steps = points[around]
    steps[..., UNITS:] = units[index]
    offsets = np.moveaxis(steps[..., :2] - steps[:, 1:2, :2], -1, 0)
    steps[..., :2] = steps[:, 1:2, :2] + np.stack(grid.shortest(*offsets), -1)
    # Beside the short step of a fall, a spline through the plain neighbours would loop.
    lengths = np.sqrt((np.diff(steps[..., :2], axis=1) ** 2).sum(axis=2))
    for outer, inner, own in ((0, 1, lengths[:, 0]), (3, 2, lengths[:, 2])):
        excess = 1 - np.minimum(1.25 * lengths[:, 1] / np.maximum(own, 1e-9), 1)
        steps[:, outer, :2] += excess[:, None] * (steps[:, inner, :2] - steps[:, outer, :2])
    links = _into_standing_water(grid, arrays, points[np.r_[ends - counts, ends - 1]])
    steps = np.r_[steps, links, _plunge_pools(profile, points, free)]
    # Trunks are drawn before their tributaries.
    return steps[steps[:, 0, NUMBER].argsort(kind="stable")]


def smooth_segments(steps: np.ndarray, pieces: int) -> np.ndarray:
    """Split each step into `pieces` along a spline. Return [segment, start or end, value].

    The first value of the units becomes the phase at that end of the segment.
    """
    t = np.linspace(0, 1, pieces + 1)[:, None]
    start = steps[:, 1:2]
    along = start + t * (steps[:, 2:3] - start)
    along[..., :2] = sum(w * steps[:, tap, None, :2] for tap, w in enumerate(catmull_rom(t)))
    along[..., UNITS] += t[:, 0] * (along[..., UNITS + 1] - along[..., UNITS])
    return np.stack([along[:, :-1], along[:, 1:]], axis=2).reshape(-1, 2, steps.shape[2])
