"""Turns a recipe into a base: plans its grid, and runs every stage on that."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..core.elevation import Elevation
from ..core.grid import Grid
from ..core.stage import Arrays, Stage
from ..core.strips import is_large
from ..gameplay.pins.table import has_pins
from ..gameplay.sites.pins import PIN_STAGE
from ..terrain.heightmap.open_water import OPEN_WATER, SEA
from ..terrain.layers.stage import EARLY_LAYERS
from ..terrain.shape.stage import plan_grid
from .cache import Cache
from .memory import check_base_fits
from .pinning import finish_with_pins
from .recipe import Recipe
from .run import PipelineRun
from .stages import STAGES
from .world import World

# Told the label of the stage that starts, and roughly the share of the time that is over.
Progress = Callable[[str, float], None]

# The grid's sea level depends on `OPEN_WATER`, so that runs before all others.
_ON_FINAL_GRID = [stage for stage in STAGES if stage is not OPEN_WATER]
_BEFORE_EROSION = _ON_FINAL_GRID[: _ON_FINAL_GRID.index(EARLY_LAYERS) + 1]
_FIRST_PINNED = _ON_FINAL_GRID.index(PIN_STAGE)


def part_of(progress: Progress | None, start: float, end: float) -> Progress | None:
    """Return the progress of a step that takes from `start` to `end` of the whole."""
    if progress is None:
        return None
    return lambda label, done: progress(label, start + (end - start) * done)


def file_arrays(elevation: Elevation | None, masks: Arrays) -> dict[str, np.ndarray]:
    """Return the group `file`: what stages may read of the files that a recipe names."""
    arrays = {f"file.{key}": values for key, values in masks.items()}
    if elevation is not None:
        arrays["file.height"] = elevation.height
        arrays["file.origin"] = np.array(elevation.origin, np.uint8)
        arrays["file.landlocked"] = np.array(elevation.landlocked, bool)
    return arrays


def _reaches_sea(recipe: Recipe, grid: Grid, run: PipelineRun) -> bool:
    """Tell whether the world has a sea, although no noise of its shape lies below sea level.

    A heightmap may show one. Biomes and layers may dig below the level, which a trial run of the
    early stages on the coarse grid finds out.
    """
    level_m = recipe["shape.sea_level_m"]
    if SEA in run.arrays:
        if run.arrays[SEA].any():
            return True
        # A heightmap's own dry basins stay dry.
        if (run.arrays["file.height"] < level_m).any():
            return False
    is_reshaped = recipe["biomes.shaping"] or recipe.section("layers").acting(after_erosion=False)
    if not (recipe["shape.sea"] and is_reshaped):
        return False
    trial = run.fork("sea trial")
    for stage in _BEFORE_EROSION:
        trial.advance(stage, grid.coarse())
    return bool(trial.arrays["height"].min() < level_m)


def build(
    recipe: Recipe,
    elevation: Elevation | None = None,
    masks: Arrays | None = None,
    *,
    cache: Cache | None = None,
    progress: Progress | None = None,
) -> World:
    """Run the stages at the recipe's resolution, and return the world, which is a base.

    `elevation` and `masks` hold the files that the recipe names. A large base empties the `cache`
    to make room.
    """
    grid = plan_grid(recipe.section("shape"), recipe["resolution"], elevation)
    if cache and is_large(grid.shape):
        cache.clear()
        cache = None
    check_base_fits(recipe, grid)
    run = PipelineRun(recipe, file_arrays(elevation, masks or {}), cache)
    run.advance(OPEN_WATER, grid)
    if grid.sea_level_m is None and _reaches_sea(recipe, grid, run):
        grid = replace(grid, sea_level_m=recipe["shape.sea_level_m"])
    costs = {stage.id: stage.cost for stage in _ON_FINAL_GRID if stage.switch(recipe)}
    total = sum(costs.values())

    def advance(stages: list[Stage], run: PipelineRun) -> None:
        for stage in stages:
            # A stage that runs again, for want of a pin, is not reported again.
            if progress and stage.id in costs:
                progress(stage.label, 1 - sum(costs.values()) / total)
                del costs[stage.id]
            run.advance(stage, grid)

    advance(_ON_FINAL_GRID[:_FIRST_PINNED], run)
    if has_pins(recipe):
        run = finish_with_pins(recipe, run, partial(advance, _ON_FINAL_GRID[_FIRST_PINNED:]))
    else:
        advance(_ON_FINAL_GRID[_FIRST_PINNED:], run)
    source = "" if elevation is None else elevation.summary()
    return World(recipe, grid.closed(), run.finish(grid), dict(run.seconds), source)
