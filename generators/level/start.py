"""Finds the player's spawn point: by the start site, or on open, dry ground with a view.

The distances and the weights of the scores were set by eye.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..algorithms.planar.distances import distance
from ..algorithms.planar.polylines import clamp_to_map, sample_at, wrap_onto_map
from ..core.grid import sample, steepness
from ..core.lazy_maps import bands, filtered
from ..terrain.water.surveyed import exclude_inland
from .level import Level
from .own_objects import top_of
from .walkability import solid_samples, start_sites

# About how many samples along the map are scored, and how many of the best are looked at closely.
_SEARCH_RESOLUTION = 256
_SHORTLIST = 4096
# More clearance than this from the nearest plant or object scores no higher.
_AMPLE_CLEARANCE_M = 12
_EYE_M, _CANOPY_M = 1.8, 20
# The distances at which the line of sight is sampled.
_VIEW_M = np.geomspace(4, 400, 16)
# Candidates around a start site: distances from its model, and turns from its front.
_OFFSETS_M = np.array([2, 4, 8, 16, 32])
_TURNS = np.exp(1j * np.pi / 8 * np.array(sorted(range(-7, 9), key=abs)))
_MIN_CLEARANCE_M = 1.5
# A player may start on paving up to this high.
_KERB_M = 0.2


def _skyline_slopes(level: Level, places: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """Return the slope from the eye to the skyline of land and forest ahead, from 0 to 1."""
    arrays, grid = level.world.arrays, level.grid
    x = (places[:, :1] - np.sin(headings)[:, None] * _VIEW_M).clip(0, grid.width_m)
    y = (places[:, 1:2] + np.cos(headings)[:, None] * _VIEW_M).clip(0, grid.length_m)
    height, forest = (sample(arrays[n], grid, x.ravel(), y.ravel()) for n in ("height", "forest"))
    tops = (height + _CANOPY_M * forest).reshape(x.shape)
    return ((tops - places[:, 2:] - _EYE_M) / _VIEW_M).max(axis=1).clip(0, 1)


def _is_built_over(level: Level, places: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Tell where one of the user's objects rises over the ground, which lies at `heights`."""
    return top_of(level.own_objects, places[:, :2] - level.grid.centre_m[:2]) > heights + _KERB_M


def _by_start_site(level: Level) -> tuple[np.ndarray, float] | None:
    """Return a free place by the first start, in front of it if possible, facing away from it."""
    world, period = level.world, level.world.period
    if not len(starts := start_sites(world)):
        return None
    middle, front = complex(starts.x[0], starts.y[0]), -1j * np.exp(1j * float(starts.yaw[0]))
    x, y, radius_m = level.objects.footprints().T
    reach_m = radius_m[abs(x + 1j * y - middle) < 0.1].max(initial=starts.radius_m[0])
    outward = (front * (reach_m + _OFFSETS_M)[:, None] * _TURNS).ravel()
    spots = wrap_onto_map(clamp_to_map(middle + outward, period), period)
    places = np.c_[spots.real, spots.imag]
    height = level.ground(places)
    fits = np.isfinite(height) & (sample_at(world.arrays["reachable"], world.grid, spots) > 0)
    fits &= (sample_at(world.arrays["water_depth"], world.grid, spots) == 0) & ~level.is_carved(
        places
    )
    is_inland = (
        "inland" in world.arrays and sample_at(world.arrays["inland"], world.grid, spots) > 0
    )
    fits &= is_inland | (height > period.base_m(level.height_range) - 0.01)
    fits &= (distance(spots[:, None], x + 1j * y, period) > radius_m + _MIN_CLEARANCE_M).all(axis=1)
    fits &= ~_is_built_over(level, places, height)
    if not fits.any():
        return None
    chosen = (fits * (1 + (_clearance_m(level, places) > _MIN_CLEARANCE_M))).argmax()
    return np.r_[places[chosen], height[chosen]], float(np.angle(outward[chosen] / 1j))


def _clearance_m(level: Level, places: np.ndarray) -> np.ndarray:
    """Return the distance to the nearest plant, or to the nearest object's bounding circle."""
    plants = np.concatenate([np.empty((0, 5)), *level.world.scatter.values()])[:, :2]
    to_plant_m = KDTree(plants, balanced_tree=False, compact_nodes=False).query(places[:, :2])[0]
    if not len(objects := level.objects.footprints()):
        return to_plant_m
    away_m, nearest = KDTree(objects[:, :2]).query(places[:, :2])
    return np.minimum(to_plant_m, away_m - objects[nearest, 2])


def _summit(level: Level) -> tuple[int, int]:
    """Return the row and column of the highest sample."""
    height, top = level.world.arrays["height"], level.height_range[1]
    rows, columns = next(band for band in bands(height.shape) if height[band].max() == top)
    row, column = divmod(int(height[rows, columns].argmax()), level.grid.columns)
    return rows.start + row, column


def _in_the_open(level: Level) -> tuple[np.ndarray, float]:
    """Return the best of the low, flat, dry and open places, facing the highest peak."""
    arrays, grid = level.world.arrays, level.grid
    step = max(grid.resolution // _SEARCH_RESOLUTION, 1)
    every, (low_m, high_m) = np.s_[::step, ::step], level.height_range
    height, solid = arrays["height"][every], solid_samples(level.solid, beyond=False)[every]
    y, x = np.mgrid[: grid.rows : step, : grid.columns : step] * grid.cell_m
    solid &= ~level.is_carved(np.c_[x.ravel(), y.ravel()]).reshape(x.shape)
    polders = {"inland": arrays["inland"][every]} if "inland" in arrays else {}
    ashore = solid & ~exclude_inland(height < grid.base_m(level.height_range), polders)
    dry = ashore & (arrays["water_depth"][every] == 0)
    inland = ndimage.distance_transform_edt(np.pad(dry, 1))[1:-1, 1:-1]
    labels = ndimage.label(ashore)[0]
    mainland = labels == np.bincount(labels.ravel(), labels.ravel() > 0).argmax()
    rise = (height - low_m) / max(float(high_m - low_m), 1)
    slope = filtered(lambda part: steepness(part, grid), 1, arrays["height"])[every]
    score = 100.0 * solid + 10.0 * dry + 2.0 * mainland + inland.clip(max=6) / 6
    score -= 4 * slope.clip(max=1) + arrays["forest"][every] + 4 * rise
    best = np.argsort(-score, axis=None, kind="stable")[:_SHORTLIST]
    row, column = np.multiply(np.unravel_index(best, score.shape), step)
    places = np.c_[column * grid.cell_m, row * grid.cell_m, height.flat[best]]
    clearance = _clearance_m(level, places).clip(max=_AMPLE_CLEARANCE_M) / _AMPLE_CLEARANCE_M
    north, east = np.multiply(_summit(level), grid.cell_m)
    headings = np.arctan2(places[:, 0] - east, north - places[:, 1])
    openness = clearance - 4 * _skyline_slopes(level, places, headings)
    openness -= 10 * _is_built_over(level, places, places[:, 2])
    chosen = (score.flat[best] + openness).argmax()
    return places[chosen], float(headings[chosen])


def find_start(level: Level) -> tuple[np.ndarray, float]:
    """Return a position in metres, and a heading in radians anticlockwise from north."""
    return _by_start_site(level) or _in_the_open(level)
