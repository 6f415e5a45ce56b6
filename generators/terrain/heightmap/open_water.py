"""Separates the sea in a heightmap from polders and dry basins, which also lie below sea level.

`depth` is sea level minus the height, in metres, and NaN in voids. The thresholds are heuristics,
set by eye.
"""

import numpy as np
from scipy import ndimage

from ...algorithms.planar.components import touches_edge
from ...core import portable
from ...core.elevation import Origin
from ...core.fields import Field
from ...core.grid import Grid
from ...core.stage import Arrays, Stage, any_of
from ..shape.settings import ShapeSettings

SEA = "work.sea"
# If this fraction of the map is at exactly sea level, the DEM records the sea's surface.
_FLAT_SEA_SHARE = 0.01
# The depth of the lowest polders, and the fraction of one that may be deeper pits and canals.
DEEPEST_POLDER_M, _MAX_PIT_SHARE = 7, 0.05
_MOSTLY_POLDER = 0.5
# A shallow area is sea if its depth correlates this well with the distance from its shore.
_MIN_DEPTH_CORRELATION = 0.5
# Radar DEMs have specks of noise below zero along coasts, of up to this many samples.
_MAX_SPECK_SAMPLES = 30


def _recorded_surface(depth: np.ndarray) -> np.ndarray:
    """Return the mask of the sea that the DEM records as a flat surface at sea level."""
    flat = depth == 0
    if not _FLAT_SEA_SHARE <= flat.mean() < 1:
        return np.zeros_like(flat)
    # Heights in whole metres leave stray zeros on lowland. Keep only the areas that contain a flat
    # 3 x 3 block and touch the map's edge.
    labels, count = ndimage.label(flat | np.isnan(depth), np.ones((3, 3)))
    broad = np.bincount(labels[ndimage.minimum_filter(flat, 3)], minlength=count + 1) > 0
    return (broad & touches_edge(labels, count))[labels]


def _is_sea_bed(depth: np.ndarray, within: np.ndarray) -> bool:
    """Tell whether the area `within` is sea: deep, or deepening offshore, unlike a polder."""
    if not (depths := depth[known := within & (depth > 0)]).size:
        return False
    # Lidar records the sea as one level, which is that of the tide.
    if (
        np.mean(depths > DEEPEST_POLDER_M) > _MAX_PIT_SHARE
        or np.mean(depths == np.median(depths)) > 0.9
    ):
        return True
    offshore = ndimage.distance_transform_edt(within)[known]
    covariance = portable.mean(
        (offshore - portable.mean(offshore)) * (depths - portable.mean(depths))
    )
    least = _MIN_DEPTH_CORRELATION * portable.std(offshore) * portable.std(depths)
    return bool(np.ptp(offshore)) and covariance > least


def _sea_beds(depth: np.ndarray, surface: np.ndarray, may_be_polders: bool) -> np.ndarray:
    """Return the mask of the areas below sea level that are sea.

    These are the ones that touch the map's edge. If `may_be_polders`, they and the areas next to
    the recorded `surface` are tested one by one.
    """
    # The negated comparisons include NaN, so that water connects to the edge through voids.
    labels, count = ndimage.label(~(depth <= 0) if may_be_polders else ~(depth < 0) | surface)
    is_sea = touches_edge(labels, count) & (np.bincount(labels[depth > 0], minlength=count + 1) > 0)
    at_edge = is_sea.copy()
    if may_be_polders:
        beside = np.bincount(labels[ndimage.maximum_filter(surface, 3)], minlength=count + 1) > 0
        boxes = ndimage.find_objects(labels)
        for label in np.flatnonzero((is_sea | beside)[1:]) + 1:
            box = tuple(slice(max(each.start - 1, 0), each.stop + 1) for each in boxes[label - 1])
            within = labels[box] == label
            is_speck = beside[label] and within.sum() <= _MAX_SPECK_SAMPLES
            is_sea[label] = is_speck or _is_sea_bed(depth[box], within)
    # If no sea was found and most of the map is higher, shallows at the edge are a lagoon: a polder
    # would need a sea to be dyked off from.
    if not (is_sea.any() or surface.any()) and np.mean(depth > 0) < _MOSTLY_POLDER:
        return at_edge[labels]
    return is_sea[labels]


def _open_water(settings: ShapeSettings, arrays: Arrays) -> np.ndarray:
    """Return the samples of a heightmap that the sea covers."""
    depth = np.float32(settings.sea_level_m) - arrays["file.height"]
    if not settings.sea or not (depth >= 0).any():
        return np.zeros(depth.shape, bool)
    surface = _recorded_surface(depth)
    if settings.file_sea == "everywhere":
        return ~(depth <= 0) | surface if (depth > 0).any() else surface
    # Look for polders only in a real DEM at its own sea level. A user who changes the sea level
    # means to flood the land.
    is_survey = bool(arrays["file.origin"] == Origin.SURVEY)
    may_be_polders = settings.file_sea == "auto" and is_survey and not settings.sea_level_m
    if may_be_polders and arrays["file.landlocked"]:
        return surface
    return surface | _sea_beds(depth, surface, may_be_polders)


def _run(settings: ShapeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    return {SEA: _open_water(settings, arrays)}


OPEN_WATER = Stage(
    id="shape.open_water",
    label="Finding the sea",
    seed_key="shape",
    run=_run,
    settings=(ShapeSettings.only("sea", "sea_level_m", "file_sea"),),
    reads=("file.height", "file.origin", "file.landlocked"),
    creates=(
        Field(
            SEA,
            "The samples of the heightmap that the sea covers",
            dtype=np.bool_,
            shape=("file y", "file x"),
        ),
    ),
    switch=any_of("heightmap"),
)
