"""Runs the stages in order, and skips those whose settings and inputs have not changed."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.elevation import Elevation, Origin
from ..core.grid import Grid
from ..core.memory import require_memory, sample_bytes
from ..core.seeds import derive
from ..core.stage import NOTHING, Arrays, Stage
from ..core.strips import is_large
from ..terrain.layers.stage import LAYERS
from ..terrain.shape.open_water import open_water
from ..terrain.shape.stage import plan_grid
from .recipe import MASK_KEYS, Recipe
from .stages import SHARE_BEFORE, STAGES
from .world import World

# Told the name of the stage that starts, and roughly the share of the time that is over.
Progress = Callable[[str, float], None]

# Groups of arrays that only pass between stages.
_SCAFFOLDING = ("file.", "coarse.", "work.")
# Where in the pipeline each name is last read or written.
_LAST_USE = {
    name: index for index, stage in enumerate(STAGES) for name in (*stage.reads, *stage.writes)
}

_last_results: dict[Stage, tuple[str, Arrays]] = {}


def forget() -> None:
    """Free the results kept for the next run."""
    _last_results.clear()


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def check_fits(recipe: Recipe, grid: Grid, use: str) -> None:
    """Refuse a world that is too large for a use named in `BYTES_PER_SAMPLE`."""
    each = sample_bytes(use, grid.shape, recipe.__getitem__)
    require_memory(grid.rows * grid.columns, each, f"Resolution {grid.resolution}")


def file_arrays(elevation: Elevation | None, masks: Arrays) -> dict[str, np.ndarray]:
    """Return what stages may read of the user's files. One that is not named is empty."""
    arrays = {f"file.{key}": masks.get(key, NOTHING) for key in (*MASK_KEYS, *masks)}
    return arrays | {
        "file.height": NOTHING if elevation is None else elevation.height,
        "file.sea": NOTHING,
        "file.origin": np.array(Origin.MADE if elevation is None else elevation.origin),
    }


def _floods(recipe: Recipe, grid: Grid, files: Arrays) -> bool:
    """Tell whether biomes or layers take land below sea level, where the shape alone has no sea."""
    stack, level_m = recipe.section("layers"), recipe["shape.sea_level_m"]
    # A heightmap's own dry basins stay dry.
    if (files["file.height"] < level_m).any():
        return False
    if not recipe["shape.sea"] or not (
        stack.acting(after_erosion=False) or recipe["biomes.shaping"]
    ):
        return False
    arrays = dict(files)
    for stage in STAGES[: STAGES.index(LAYERS) + 1]:
        settings = recipe.section(stage.name)
        arrays |= stage.run(settings, grid.coarse(), derive(recipe["seed"], stage.name), arrays)
    return bool(arrays["height"].min() < level_m)


def _result(stage: Stage, origin: str, *arguments: Any) -> Arrays:
    if stage not in _last_results or _last_results[stage][0] != origin:
        _last_results.pop(stage, None)
        written = stage.run(*arguments)
        for values in written.values():
            values.flags.writeable = False
        _last_results[stage] = origin, written
    return _last_results[stage][1]


class _Run:
    """The arrays between one stage and the next."""

    def __init__(self, recipe: Recipe, grid: Grid, files: Arrays) -> None:
        self._recipe, self._grid, self._arrays = recipe, grid, dict(files)
        # A stage's array is known by the hash of all that made it, so its content is never hashed.
        self._origins = {
            name: _digest(values.shape, hashlib.sha256(values.tobytes()).digest())
            for name, values in files.items()
        }

    def advance(self, index: int) -> None:
        stage, arrays, origins = STAGES[index], self._arrays, self._origins
        settings = self._recipe.section(stage.settings.section) if stage.settings else None
        seed, inputs = derive(self._recipe["seed"], stage.name), stage.inputs(arrays)
        sources = {name: origins[name] for name in inputs}
        origin = _digest(stage.depends_on(settings), self._grid, seed, stage.writes, sources)
        for name, values in _result(stage, origin, settings, self._grid, seed, inputs).items():
            # What a stage leaves as it was, or empty, gives later ones no cause to run again.
            if values is not arrays.get(name):
                arrays[name], origins[name] = values, origin if values.size else ""
        for name in {*stage.reads, *stage.writes}:
            if name.startswith("work.") and _LAST_USE[name] == index:
                del arrays[name]

    def finish(self) -> Arrays:
        """Hand over what a world holds. One field at a time, since closing it makes a copy."""
        kept = {}
        for name in list(self._arrays):
            values = self._arrays.pop(name)
            if not name.startswith(_SCAFFOLDING) and values is not NOTHING:
                kept[name] = values if "." in name else self._grid.wrap.close(values)
                kept[name].flags.writeable = False
        return kept


def build(
    recipe: Recipe,
    elevation: Elevation | None = None,
    progress: Progress | None = None,
    use: str = "arrays",
    masks: Arrays | None = None,
) -> World:
    """Return a recipe's world. `elevation` and `masks` hold the files that it names."""
    grid = plan_grid(recipe.section("shape"), recipe["resolution"], elevation)
    if is_large(grid.shape):
        forget()
    check_fits(recipe, grid, use)
    files = file_arrays(elevation, masks or {})
    if elevation is not None:
        files["file.sea"] = open_water(elevation, recipe.section("shape"))
        # Then no beds are dug for a survey's lakes either.
        if not recipe["water.lakes"]:
            files["file.origin"] = np.array(Origin.MADE)
    if grid.sea_level_m is None and (files["file.sea"].any() or _floods(recipe, grid, files)):
        grid = replace(grid, sea_level_m=recipe["shape.sea_level_m"])
    run = _Run(recipe, grid, files)
    timings: dict[str, float] = {}
    for index, stage in enumerate(STAGES):
        if progress:
            progress(stage.name, SHARE_BEFORE[index])
        started = time.perf_counter()
        run.advance(index)
        if is_large(grid.shape):
            forget()
        timings[stage.name] = timings.get(stage.name, 0) + time.perf_counter() - started
    source = "" if elevation is None else elevation.summary()
    return World(recipe, grid.closed(), run.finish(), timings, source)
