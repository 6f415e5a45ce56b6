"""Waves cut exposed shores back into cliffs, and lay the sand in bays, on spits and on a shelf."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...algorithms.noise.perlin import perlin
from ...core.filtering import LazyUpsample, gaussian
from ...core.grid import Grid, smoothstep
from ...core.seeds import derive
from ...core.settings import Settings, number
from ...core.stage import Arrays, Stage, all_of
from ...core.strips import in_strips, strips
from ...core.wrapping import NO_WRAP, Wrap
from ..erosion.sediment import apply_height_change
from .exposure import exposure
from .spits import spits

# Coastal forms are sized by a hundredth of the map's width, up to the size that real ones have.
_LARGEST_UNIT_M = 200
_BEACH_SLOPE = 0.07
_SEA = {"only_if": (("shape.sea", True),)}


@dataclass(frozen=True)
class CoastSettings(Settings):
    section = "coast"

    waves: float = number(
        0.5, 0, 1, "Waves", "How far exposed shores are cut back. Hard rock leaves cliffs", **_SEA
    )
    beaches: float = number(0.5, 0, 1, "Beaches", "How much sand gathers in bays", **_SEA)
    spits: float = number(
        0.8, 0, 1, "Spits", "How much of a bay's mouth drifting sand closes", **_SEA
    )
    shelf: float = number(0.5, 0, 1, "Shelf", "The width of the shallows off the shore", **_SEA)


def _inland_cells(height: np.ndarray) -> np.ndarray:
    """Return the distance from the shore, negative at sea. `height` counts from sea level."""
    sea = height < 0
    distance = ndimage.distance_transform_edt(~sea) - ndimage.distance_transform_edt(sea)
    return gaussian(distance + np.where(sea, 0.5, -0.5), 0.8, NO_WRAP)


def _cliff(
    inland_m: np.ndarray, retreat_m: np.ndarray, hardness: np.ndarray, joints: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights that waves cut to, and the most that they take."""
    retreat_m = retreat_m * np.maximum(1 + np.float32(0.25) * (joints - hardness), 0)
    behind_m = inland_m - retreat_m
    steep = np.float32(1.7) * np.exp(np.float32(1.1) * hardness)
    # In front of the cliff lies the platform that the waves have planed.
    cut = np.maximum(np.where(behind_m > 0, steep, np.float32(0.1)) * behind_m, -0.1 * retreat_m)
    # The slope behind gives way only as far as it is undercut.
    return cut, np.maximum(2 * retreat_m - np.float32(0.7) * np.maximum(behind_m, 0), 0)


def _cut_cliffs(height: np.ndarray, cut: np.ndarray, undercut_m: np.ndarray, wrap: Wrap) -> None:
    # A cliff that is narrower than a cell would show the grid's steps.
    cut = gaussian(cut, 0.7, wrap)
    for rows in strips(height.shape):
        height[rows] -= (height[rows] - cut[rows]).clip(0, undercut_m[rows])


def _heap_sand(height: np.ndarray, ashore_m: np.ndarray, unit_m: float) -> None:
    """Raise `height` to a beach, which climbs to a berm and falls away behind it."""
    near = abs(ashore_m) < 12 * unit_m
    rise, berm_m = np.float32(_BEACH_SLOPE) * ashore_m[near], np.float32(0.035 * unit_m)
    behind = np.maximum(rise - np.float32(1.5 * unit_m * _BEACH_SLOPE), 0)
    dry, wet = berm_m * np.tanh(rise / berm_m) - behind, rise * (1 - rise / berm_m / 6)
    height[near] = np.maximum(height[near], np.where(rise > 0, dry, wet))


def _shelf(offshore_m: np.ndarray, width_m: float, unit_m: float) -> np.ndarray:
    """Return a bed that deepens as distance^(2/3) (Dean 1977), and drops off at its edge."""
    offshore_m = np.maximum(offshore_m, 0)
    beyond_m = np.maximum(offshore_m - np.float32(width_m), 0)
    depth = np.float32(0.075) * np.cbrt(offshore_m * offshore_m * np.float32(unit_m))
    return -depth - np.float32(0.2) * beyond_m * beyond_m / (beyond_m + np.float32(4 * unit_m))


def _run(settings: CoastSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if grid.sea_level_m is None or not arrays["work.erosion_mask"].any():
        return {}
    level, coarse, wind = np.float32(grid.sea_level_m), grid.coarse(), arrays["coarse.wind"]
    outline = arrays["coarse.eroded"] - level
    if (sea := outline < 0).all() or not sea.any():
        return {}

    def in_metres(cells: np.ndarray) -> np.ndarray | LazyUpsample:
        return grid.lazy_resample(cells * np.float32(coarse.cell_m))

    wrap = grid.wrap
    unit_m = min(grid.size_m / 100, _LARGEST_UNIT_M)
    unit = unit_m / coarse.cell_m
    inland, exposed = wrap.around(_inland_cells, outline), exposure(sea, wind, wrap)
    retreat = np.float32(2.6 * settings.waves * unit) * smoothstep(0.32, 0.55, exposed)
    # Low, sandy shores get back what they lose.
    retreat *= smoothstep(0, 0.08 * unit_m, gaussian(outline.clip(0), 1.5 * unit, wrap))
    height = arrays["height"] - level
    if settings.waves:
        joints = perlin(grid, derive(seed, "joints"), 3 * unit_m, 4, 0.5)
        fields = in_metres(inland), in_metres(retreat), arrays["hardness"], joints
        cut, undercut_m = in_strips(_cliff, grid.shape, *fields)
        _cut_cliffs(height, cut, undercut_m, wrap)
    inland = inland - retreat
    banks = perlin(coarse, derive(seed, "banks"), 9 * unit_m, 4)
    if settings.shelf:
        offshore = -gaussian(inland, 2 * unit, wrap) * np.exp(np.float32(0.22) * banks)
        shelf = _shelf(offshore * np.float32(coarse.cell_m), 8 * settings.shelf * unit_m, unit_m)
        bed = grid.lazy_resample(shelf)
        for rows in strips(grid.shape):
            height[rows] = np.maximum(height[rows], bed[rows] - np.float32(0.04 * unit_m))
    if settings.beaches:
        # Drift smooths the shoreline, which fills its hollows and leaves its points bare.
        smoothed = gaussian(inland, 0.8 * unit, wrap)
        advance = settings.beaches * (1.5 + 0.4 * banks) - 0.75 - 3 * smoothstep(0.3, 0.55, exposed)
        ashore_m = in_metres(smoothed + advance * unit)
        for rows in strips(grid.shape):
            _heap_sand(height[rows], ashore_m[rows], unit_m)
    if settings.spits:
        width, length = max(0.8 * unit, 1), 0.85 * settings.spits
        across, girth = wrap.around(lambda framed: spits(framed, wind, width, length), -inland)
        girth += np.float32(0.07 * unit) * banks
        girth_m, across_m = in_metres(girth), in_metres(across)
        for rows in strips(grid.shape):
            _heap_sand(height[rows], 1.5 * (girth_m[rows] - abs(across_m[rows])), unit_m)
    return apply_height_change(arrays, height + level)


COAST = Stage(
    id="coast",
    label="Coast",
    seed_key="coast",
    run=_run,
    settings=(CoastSettings,),
    reads=("hardness", "work.erosion_mask", "coarse.eroded", "coarse.wind"),
    updates=("height", "deposit"),
    cost=8,
    switch=all_of("shape.sea", "erosion.strength"),
)
