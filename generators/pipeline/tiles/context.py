"""What all tiles of one base share. It is worked out once, from what the base stores."""

import threading
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ...algorithms.mesh.surface import Facets
from ...core.filtering import maximum_filter_3x3
from ...core.grid import Grid, convexity
from ...core.stage import Arrays
from ...ecology.biomes.stage import BIOME_BLEND, BIOME_TINTS
from ...ecology.colour.bands import COLOUR_NOISE, LandMeasures
from ...ecology.cover import COVER, shore_noise
from ...ecology.scatter.habitats import meadow_patches
from ...ecology.scatter.stage import SCATTER
from ...gameplay.sites.footprints import footprints
from ...schema.caves import HOLES
from ...schema.water import Water
from ..recipe import Recipe
from ..surface import run_stage, seed_of, stored_arrays
from ..world import World
from .courses import river_steps

# The surface's noise has no finer detail than a map of this resolution holds.
_NOISE_RESOLUTION = 1025
# Land with less slope than this, in degrees, was levelled by hand or by water, and stays level.
_LEVEL_DEGREES = 0.02


@dataclass(frozen=True)
class Context:
    recipe: Recipe
    # One period of the base, and its arrays with the coarse maps of the biomes.
    grid: Grid
    arrays: Arrays
    # What `refine` is given: the same, with the land that it must leave alone.
    for_refining: Arrays
    # 1 where rivers and shores may not reshape the land either, if there is such land.
    fixed: np.ndarray | None
    # See `river_steps`.
    river_steps: np.ndarray
    # Noise and convexity, each on a grid of its own.
    broad: Arrays
    measures: LandMeasures
    facets: Facets | None


def _grown(mask: np.ndarray, grid: Grid, cells: int) -> np.ndarray:
    for _ in range(cells):
        mask = maximum_filter_3x3(mask, grid.wrap)
    return mask


def _fixed_land(grid: Grid, arrays: Arrays) -> np.ndarray | None:
    """Return the land that the user protects, and that which a cave's mesh is joined to."""
    fixed = arrays.get("base.protected")
    if HOLES in arrays:
        corners = grid.wrap.open(np.pad(arrays[HOLES].astype(np.uint8), (0, 1)))
        fixed = np.maximum(_grown(corners, grid, 2), 0 if fixed is None else fixed)
    return fixed


def _for_refining(grid: Grid, arrays: Arrays, fixed: np.ndarray | None) -> Arrays:
    calm = arrays["slope"] < _LEVEL_DEGREES
    for mask in (fixed, arrays.get("inland")):
        if mask is not None:
            calm |= mask > 0
    # Shores and banks are weathered like all land, which gives them coves and rocks at every zoom.
    # The tile then fits them to their water, so only open water needs to be left alone.
    kind = arrays["water_kind"]
    near_land = _grown((kind == Water.NONE) | (kind == Water.RIVER), grid, 3)
    found = {"base.protected": calm, "water_kind": kind * ~near_land}
    if built := footprints(grid, arrays, grid.cell_m):
        found["base.clearance"] = built["work.clearance"]
    return {**arrays, **found}


def _prepare(base: World) -> Context:
    recipe, grid, arrays = base.recipe, base.period, stored_arrays(base, {})
    for stage in (BIOME_BLEND, BIOME_TINTS):
        arrays |= run_stage(stage, recipe, grid, arrays)
    plain = grid.at(min(grid.resolution, _NOISE_RESOLUTION))
    broad = run_stage(COLOUR_NOISE, recipe, plain, {})
    broad |= meadow_patches(plain, seed_of(SCATTER, recipe))
    broad["shore_noise"] = shore_noise(plain, seed_of(COVER, recipe))
    broad["work.convexity"] = convexity(arrays["height"], grid)
    fixed, eroded = _fixed_land(grid, arrays), min(10 * recipe["erosion.strength"], 1)
    return Context(
        recipe,
        grid,
        arrays,
        _for_refining(grid, arrays, fixed),
        fixed,
        river_steps(grid, arrays, np.ones(grid.shape, bool) if base.low_poly else fixed, eroded),
        broad,
        LandMeasures.of(grid, arrays),
        Facets(arrays["mesh.vertices"]) if base.low_poly else None,
    )


_CONTEXTS: WeakKeyDictionary[World, Context] = WeakKeyDictionary()
_LOCK = threading.Lock()


def context_of(base: World) -> Context:
    """Return a base's context, which is kept for as long as the base is."""
    with _LOCK:
        if base not in _CONTEXTS:
            _CONTEXTS[base] = _prepare(base)
        return _CONTEXTS[base]
