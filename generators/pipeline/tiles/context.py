"""What all tiles of one base share. It is worked out once, from what the base stores."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...algorithms.mesh.surface import Facets
from ...algorithms.planar.roadbeds import Beds
from ...core.filtering import maximum_filter_3x3
from ...core.grid import Grid, convexity
from ...core.patched import Patched, Piece
from ...core.stage import Arrays
from ...ecology.biomes.stage import BIOME_BLEND, BIOME_TINTS
from ...ecology.colour.bands import COLOUR_NOISE, LandMeasures, winter_of
from ...ecology.cover import COVER, shore_noise
from ...ecology.scatter.habitats import meadow_patches
from ...ecology.scatter.stage import SCATTER
from ...gameplay.sites.footprints import footprints
from ...schema.caves import HOLES
from ...schema.pavements import beds_of, paved_lines, without_paved
from ...schema.play_tables import PATHS
from ...schema.water import Water
from ...terrain.snow.pack import Winter
from ..edited import EditedArrays
from ..recipe import Recipe
from ..surface import run_stage, seed_of, stored_arrays
from ..world import World
from .courses import river_steps
from .tile import Tile

# The surface's noise has no finer detail than a map of this resolution holds.
_NOISE_RESOLUTION = 1025
# Land with less slope than this, in degrees, was levelled by hand or by water, and stays level.
_LEVEL_DEGREES = 0.02
# Water this near to land, in the base's cells, is weathered with it.
_SHORE_CELLS = 3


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

    @cached_property
    def roadbeds(self) -> Beds | None:
        return beds_of(roads) if (roads := paved_lines(self.arrays, self.grid)) else None

    @property
    def winter(self) -> Winter:
        colour, snow, climate = (self.recipe.section(e) for e in ("colour", "snow", "climate"))
        return winter_of(colour, snow, climate, self.measures, self.arrays)


def noise_grid(grid: Grid) -> Grid:
    """Return the grid on which the surface's noise is made, for parts of a base."""
    return grid.at(min(grid.resolution, _NOISE_RESOLUTION))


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


def _calm_land(grid: Grid, arrays: Arrays, fixed: np.ndarray | None) -> Arrays:
    """Return the maps that tell `refine` which land to leave alone."""
    calm = arrays["slope"] < _LEVEL_DEGREES
    for mask in (fixed, arrays.get("inland")):
        if mask is not None:
            calm |= mask > 0
    # Shores and banks are weathered like all land, which gives them coves and rocks at every zoom.
    # The tile then fits them to their water, so only open water needs to be left alone.
    kind = arrays["water_kind"]
    near_land = _grown((kind == Water.NONE) | (kind == Water.RIVER), grid, _SHORE_CELLS)
    return {"base.protected": calm, "water_kind": kind * ~near_land}


def _for_refining(grid: Grid, arrays: Arrays, fixed: np.ndarray | None) -> Arrays:
    found = {**arrays, **_calm_land(grid, arrays, fixed)}
    if built := footprints(grid, {**arrays, **without_paved(arrays)}, grid.cell_m):
        found["base.clearance"] = built["work.clearance"]
    # A tile builds paved roads anew, on land that is refined as if they were not there.
    if PATHS.read(arrays).surface.any():
        found["path"] = built.get("path", np.zeros(grid.shape, np.float32))
    if "base.earthworks" in arrays:
        found["height"] = arrays["height"] - arrays["base.earthworks"]
    return found


def _river_steps(base: World, arrays: Arrays, fixed: np.ndarray | None) -> np.ndarray:
    grid, eroded = base.period, base.recipe.section("erosion").freedom
    fixed = np.ones(grid.shape, bool) if base.low_poly else fixed
    return river_steps(grid, arrays, fixed, eroded, base.recipe["falls.pools"], base.recipe["seed"])


def _with_edits(context: Context, base: World, edited: EditedArrays) -> Context:
    """Return what `_prepare` would, from the `context` of the unedited base and only the edits."""
    recipe, grid, maps = base.recipe, base.period, edited.maps
    arrays: dict[str, Any] = {**context.arrays, **edited.others, **maps}
    if maps.keys() & {"base.biome", "base.painted"}:
        rows, columns = (
            np.rint(np.linspace(0, old - 1, new)).astype(int)[: new - wraps]
            for old, new, wraps in zip(
                base.grid.shape, grid.coarse().closed().shape, grid.wrap, strict=True
            )
        )
        names = arrays.keys() & {"base.biome", "base.painted"}
        coarse = {
            name: (maps.get(name) or Patched(grid, arrays[name])).window(rows, columns)
            for name in names
        }
        arrays |= run_stage(BIOME_BLEND, recipe, grid, arrays | coarse)
        arrays |= run_stage(BIOME_TINTS, recipe, grid, arrays)
    calm: dict[str, Any] = {
        n: Patched(grid, context.for_refining[n]) for n in ("base.protected", "water_kind")
    }
    names = arrays.keys() & {"slope", "inland", "water_kind"}
    inside = (slice(_SHORE_CELLS, -_SHORE_CELLS),) * 2
    for rows, columns in {span for name in names & maps.keys() for span in maps[name].spans}:
        tile = Tile(grid, rows, columns).grown(_SHORE_CELLS)
        own = {name: tile.take(arrays[name]) for name in names}
        fixed = None if context.fixed is None else tile.take(context.fixed)
        for name, values in _calm_land(Grid(*tile.shape, grid.cell_m), own, fixed).items():
            calm[name] = calm[name].with_piece(Piece(rows.start, columns.start, values[inside]))
    return replace(
        context,
        recipe=recipe,
        grid=grid,
        arrays=arrays,
        for_refining=arrays | calm,
        river_steps=_river_steps(base, arrays, context.fixed),
        broad={**context.broad, "work.convexity": arrays["base.convexity"]},
        facets=context.facets and context.facets.with_heights(arrays["mesh.vertices"]),
    )


def _prepare(base: World) -> Context:
    # A wide blur of the colours reads their whole map.
    if isinstance(base.arrays, EditedArrays) and base.unedited and not base.recipe["colour.blur_m"]:
        return _with_edits(context_of(base.unedited), base, base.arrays)
    recipe, grid, arrays = base.recipe, base.period, stored_arrays(base, {})
    for stage in (BIOME_BLEND, BIOME_TINTS):
        arrays |= run_stage(stage, recipe, grid, arrays)
    plain = noise_grid(grid)
    broad = run_stage(COLOUR_NOISE, recipe, plain, {})
    broad |= meadow_patches(plain, seed_of(SCATTER, recipe))
    broad["shore_noise"] = shore_noise(plain, seed_of(COVER, recipe))
    edited = "base.convexity" in arrays
    broad["work.convexity"] = (
        arrays["base.convexity"] if edited else convexity(arrays["height"], grid)
    )
    fixed = _fixed_land(grid, arrays)
    return Context(
        recipe,
        grid,
        arrays,
        _for_refining(grid, arrays, fixed),
        fixed,
        _river_steps(base, arrays, fixed),
        broad,
        LandMeasures.of(grid, arrays),
        Facets(arrays["mesh.vertices"]) if base.low_poly else None,
    )


_CONTEXTS: WeakKeyDictionary[World, Context] = WeakKeyDictionary()
_LOCK = threading.RLock()


def context_of(base: World) -> Context:
    """Return a base's context, which is kept for as long as the base is."""
    with _LOCK:
        if base not in _CONTEXTS:
            _CONTEXTS[base] = _prepare(base)
        return _CONTEXTS[base]
