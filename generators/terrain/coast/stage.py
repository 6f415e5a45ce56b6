"""Coastal landforms: sea cliffs, a shelf, beaches and spits.

Each is a profile over the distance from the coarse grid's shoreline. Cliffs only lower the land,
and beaches only raise it. No sediment is conserved. Lengths are in metres, heights count from
sea level, and all forms scale with u = min(size_m / 100, 200 m). With the wave exposure E:

    cliff retreat = 2.6 * waves * u * smoothstep(0.32, 0.55, E)     less on low shores
    shelf width   = 8 * shelf * u
    beach advance = u * (beaches * (1.5 + 0.4 noise) - 0.75 - 3 * smoothstep(0.3, 0.55, E))

The functions below and sea_bed.py give the profiles. Distances cross edges that wrap, and an edge
that does not wrap is no shore. All constants are set by eye.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.filtering import LazyUpsample, gaussian
from ...core.grid import Grid, smoothstep
from ...core.seeds import derive_seed
from ...core.settings import Settings, number
from ...core.stage import Arrays, Stage, all_of
from ...core.strips import in_strips, strips
from ...core.wrapping import NO_WRAP, Wrap
from ..erosion.sampling import without_new_spikes
from ..erosion.sediment import apply_height_change
from .exposure import exposure
from .sea_bed import sea_bed
from .spits import spits

# The cap on u, which keeps coastal forms at a realistic size on large maps.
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
    """Return the signed distance from the shore in cells, negative where `height` < 0."""
    sea = height < 0
    distance = ndimage.distance_transform_edt(~sea) - ndimage.distance_transform_edt(sea)
    return gaussian(distance + np.where(sea, 0.5, -0.5), 0.8, NO_WRAP)


def _cliff(
    inland_m: np.ndarray, retreat_m: np.ndarray, hardness: np.ndarray, joints: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the cliff's profile, and the most that the land may be lowered toward it.

        R       = retreat * max(1 + 0.25 * (joints - hardness), 0)
        x       = distance inland - R
        profile = 1.7 * exp(1.1 hardness) * x  if x > 0,  else 0.1 * max(x, -R)
        limit   = max(2 R - 0.7 * max(x, 0), 0)

    `joints` is noise that stands for fractures in the rock.
    """
    retreat_m = retreat_m * np.maximum(1 + np.float32(0.25) * (joints - hardness), 0)
    behind_m = inland_m - retreat_m
    cliff_slope = np.float32(1.7) * portable.exp(np.float32(1.1) * hardness)
    # Seaward of the cliff lies the wave-cut platform.
    cut = np.maximum(
        np.where(behind_m > 0, cliff_slope, np.float32(0.1)) * behind_m, -0.1 * retreat_m
    )
    # Limit the lowering, so that a high slope behind the cliff is not cut away whole.
    return cut, np.maximum(2 * retreat_m - np.float32(0.7) * np.maximum(behind_m, 0), 0)


def _cut_cliffs(height: np.ndarray, cut: np.ndarray, undercut_m: np.ndarray, wrap: Wrap) -> None:
    # Blur, because a cliff narrower than a cell would alias.
    cut = gaussian(cut, 0.7, wrap)
    for rows in strips(height.shape):
        height[rows] -= (height[rows] - cut[rows]).clip(0, undercut_m[rows])


def _raise_beach(height: np.ndarray, ashore_m: np.ndarray, unit_m: float) -> None:
    """Raise `height` in place to a beach profile. `ashore_m` is the distance from its waterline.

    With r = 0.07 * ashore_m and the berm's height B = 0.035 u:

        on land:  B * tanh(r / B) - max(r - 0.07 * 1.5 u, 0)
        at sea:   r * (1 - r / (6 B))
    """
    near = abs(ashore_m) < 12 * unit_m
    rise, berm_m = np.float32(_BEACH_SLOPE) * ashore_m[near], np.float32(0.035 * unit_m)
    behind = np.maximum(rise - np.float32(1.5 * unit_m * _BEACH_SLOPE), 0)
    dry, wet = berm_m * portable.tanh(rise / berm_m) - behind, rise * (1 - rise / berm_m / 6)
    height[near] = np.maximum(height[near], np.where(rise > 0, dry, wet))


def _run(settings: CoastSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if grid.sea_level_m is None or not arrays["work.erosion_mask"].any():
        return {}
    sea_level, coarse, wind = np.float32(grid.sea_level_m), grid.coarse(), arrays["coarse.wind"]
    coarse_height = arrays["coarse.eroded"] - sea_level
    if (sea := coarse_height < 0).all() or not sea.any():
        return {}

    def in_metres(cells: np.ndarray) -> np.ndarray | LazyUpsample:
        return grid.lazy_resample(cells * np.float32(coarse.cell_m))

    wrap = grid.wrap
    unit_m = min(grid.size_m / 100, _LARGEST_UNIT_M)
    unit = unit_m / coarse.cell_m
    inland, exposed = wrap.around(_inland_cells, coarse_height), exposure(sea, wind, wrap)
    retreat = np.float32(2.6 * settings.waves * unit) * smoothstep(0.32, 0.55, exposed)
    # Low shores do not retreat: sand replaces what they lose.
    retreat *= smoothstep(0, 0.08 * unit_m, gaussian(coarse_height.clip(0), 1.5 * unit, wrap))
    height = arrays["height"] - sea_level
    if settings.waves:
        joints = perlin(grid, derive_seed(seed, "joints"), 3 * unit_m, 4, 0.5)
        fields = in_metres(inland), in_metres(retreat), arrays["hardness"], joints
        cut, undercut_m = in_strips(_cliff, grid.shape, *fields)
        _cut_cliffs(height, cut, undercut_m, wrap)
        height = without_new_spikes(height, arrays["height"], grid)
    inland = inland - retreat
    sand_noise = perlin(coarse, derive_seed(seed, "banks"), 9 * unit_m, 4)
    if settings.shelf:
        offshore = -gaussian(inland, 2 * unit, wrap) * portable.exp(np.float32(0.22) * sand_noise)
        offshore_m, width_m = offshore * np.float32(coarse.cell_m), 8 * settings.shelf * unit_m
        top = sea_bed(coarse_height, coarse, offshore_m, width_m, unit_m, seed)
        # Near the shore, rock stands out of the sediment as reefs.
        bed, buried = map(grid.lazy_resample, (top, smoothstep(0, 3 * unit, offshore)))
        for rows in strips(grid.shape):
            cover = bed[rows] - height[rows]
            worn = buried[rows] * smoothstep(0, -0.1 * unit_m, height[rows])
            height[rows] += np.maximum(cover, worn * cover)
    if settings.beaches:
        # Longshore drift smooths the shoreline, so sand fills bays and leaves headlands bare.
        smoothed = gaussian(inland, 0.8 * unit, wrap)
        advance = (
            settings.beaches * (1.5 + 0.4 * sand_noise) - 0.75 - 3 * smoothstep(0.3, 0.55, exposed)
        )
        ashore_m = in_metres(smoothed + advance * unit)
        for rows in strips(grid.shape):
            _raise_beach(height[rows], ashore_m[rows], unit_m)
    if settings.spits:
        width, length = max(0.8 * unit, 1), 0.85 * settings.spits
        across, half_width = wrap.around(lambda padded: spits(padded, wind, width, length), -inland)
        half_width += np.float32(0.07 * unit) * sand_noise
        half_width_m, across_m = in_metres(half_width), in_metres(across)
        for rows in strips(grid.shape):
            _raise_beach(height[rows], 1.5 * (half_width_m[rows] - abs(across_m[rows])), unit_m)
    height += sea_level
    if "coarse.fjords" in arrays:
        # Sand and mud are lost in the depths of a fjord, and no swell reaches its walls.
        height += grid.resample(arrays["coarse.fjords"]) * (arrays["height"] - height)
    return apply_height_change(arrays, height)


COAST = Stage(
    id="coast",
    label="Coast",
    seed_key="coast",
    run=_run,
    settings=(CoastSettings,),
    reads=("hardness", "work.erosion_mask", "coarse.eroded", "coarse.fjords", "coarse.wind"),
    updates=("height", "deposit"),
    cost=8,
    switch=all_of("shape.sea", "erosion.strength"),
)
