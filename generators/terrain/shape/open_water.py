"""Tells the sea in a heightmap from the polders and dry basins that lie as low."""

import numpy as np
from scipy import ndimage

from ...algorithms.planar.components import touches_edge
from ...core.elevation import Origin
from ...core.fields import Field
from ...core.grid import Grid
from ...core.stage import Arrays, Stage, any_of
from .settings import ShapeSettings

SEA = "work.sea"
# Where this share of a map lies at exactly sea level, the survey saw the sea's surface.
_FLAT_SEA_SHARE = 0.01
# The lowest polders lie just less than this below the sea. Their pits and canals are deeper.
DEEPEST_POLDER_M, _PITS = 7, 0.05
_MOSTLY_POLDER = 0.5
# How closely the depth of a shallow sea follows the distance from its shore.
_SHELVING = 0.5
# A radar survey has specks below zero along its coasts, of up to this many samples.
_SPECK = 30


def _recorded_surface(depth: np.ndarray) -> np.ndarray:
    flat = depth == 0
    if not _FLAT_SEA_SHARE <= flat.mean() < 1:
        return np.zeros_like(flat)
    # In a survey of whole metres, lowland is strewn with zeros that are no water.
    labels, count = ndimage.label(flat | np.isnan(depth), np.ones((3, 3)))
    broad = np.bincount(labels[ndimage.minimum_filter(flat, 3)], minlength=count + 1) > 0
    return (broad & touches_edge(labels, count))[labels]


def _is_sea_bed(depth: np.ndarray, within: np.ndarray) -> bool:
    """A sea bed is deep, or falls away from its shore. A polder is shallow and level."""
    if not (depths := depth[known := within & (depth > 0)]).size:
        return False
    # Lidar records the sea as one level, which is that of the tide.
    if np.mean(depths > DEEPEST_POLDER_M) > _PITS or np.mean(depths == np.median(depths)) > 0.9:
        return True
    offshore = ndimage.distance_transform_edt(within)[known]
    return bool(np.ptp(offshore) and np.corrcoef(offshore, depths)[0, 1] > _SHELVING)


def _sea_beds(depth: np.ndarray, surface: np.ndarray, are_in_doubt: bool) -> np.ndarray:
    # The water may go on through a void, and to the edge beyond it.
    labels, count = ndimage.label(~(depth <= 0) if are_in_doubt else ~(depth < 0) | surface)
    is_sea = touches_edge(labels, count) & (np.bincount(labels[depth > 0], minlength=count + 1) > 0)
    at_edge = is_sea.copy()
    if are_in_doubt:
        beside = np.bincount(labels[ndimage.maximum_filter(surface, 3)], minlength=count + 1) > 0
        boxes = ndimage.find_objects(labels)
        for label in np.flatnonzero((is_sea | beside)[1:]) + 1:
            box = tuple(slice(max(each.start - 1, 0), each.stop + 1) for each in boxes[label - 1])
            within = labels[box] == label
            is_speck = beside[label] and within.sum() <= _SPECK
            is_sea[label] = is_speck or _is_sea_bed(depth[box], within)
    # With no other sea to be dyked off from, shallows beside higher land are a lagoon.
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
    # Whoever moves the sea's level means to flood the land, and an image has no polders.
    is_survey = bool(arrays["file.origin"] == Origin.SURVEY)
    are_in_doubt = settings.file_sea == "auto" and is_survey and not settings.sea_level_m
    if are_in_doubt and arrays["file.landlocked"]:
        return surface
    return surface | _sea_beds(depth, surface, are_in_doubt)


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
