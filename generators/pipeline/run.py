"""Runs one stage after another, and skips those whose results are in the cache."""

import hashlib
import time
from collections import defaultdict
from copy import copy
from typing import NamedTuple

import numpy as np

from ..core.errors import unknown_name_error
from ..core.fields import axis_lengths
from ..core.grid import Grid
from ..core.seeds import derive_seed
from ..core.stage import Arrays, Stage
from .cache import Cache
from .fields import FIELDS
from .recipe import Recipe
from .stages import STAGES

# The last stage that reads or writes each array.
_LAST_USER = {name: stage for stage in STAGES for name in (*stage.reads, *stage.writes)}


class _Result(NamedTuple):
    arrays: Arrays
    cache_keys: dict[str, str]


class _Inputs(dict[str, np.ndarray]):
    def __missing__(self, name: str) -> np.ndarray:
        if name not in FIELDS:
            raise KeyError(str(unknown_name_error("array", name, FIELDS)))
        raise KeyError(
            f"The stage was not given {name}. List it under `reads`. If the stage that creates"
            f' it may be off, test `"{name}" in arrays`.'
        )


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def content_key(values: np.ndarray) -> str:
    """Return the cache key of an array that no stage has made."""
    return _digest(values.shape, hashlib.sha256(values.tobytes()).digest())


def _as_declared(stage: Stage, written: Arrays, grid: Grid) -> Arrays:
    """Return a stage's arrays in their fields' types. Refuse any other name or shape."""
    lengths = axis_lengths(grid)
    checked: dict[str, np.ndarray] = {}
    for name, values in written.items():
        if name not in stage.writes:
            raise ValueError(
                f"The stage {stage.id} returned {name}, which it lists under neither `creates` nor"
                " `updates`."
            )
        field = FIELDS[name]
        if not field.fits(values, lengths) or not np.can_cast(
            values.dtype, field.dtype, "same_kind"
        ):
            raise ValueError(
                f"The stage {stage.id} returned {name} as {values.dtype} {values.shape}, and its"
                f" field is {np.dtype(field.dtype)} {field.expected_shape(lengths)}."
            )
        checked[name] = values.astype(field.dtype, copy=False)
    return checked


class PipelineRun:
    """The arrays of a recipe between one stage and the next.

    Each array has a cache key: the hash of all that went into the stage that wrote it. So the
    contents of no array are hashed, apart from the user's files.
    """

    def __init__(self, recipe: Recipe, files: Arrays, cache: Cache | None = None) -> None:
        self.arrays = dict(files)
        self.seconds: dict[str, float] = defaultdict(float)
        self._recipe, self._cache, self._slot_prefix = recipe, cache, ""
        self._cache_keys = {name: content_key(values) for name, values in files.items()}

    def with_recipe(self, recipe: Recipe) -> "PipelineRun":
        """Return a run that goes on from here by itself, with a recipe for the later stages."""
        other = copy(self)
        other.arrays, other._cache_keys = dict(self.arrays), dict(self._cache_keys)
        other._recipe = recipe
        return other

    def fork(self, name: str) -> "PipelineRun":
        """Return a run that goes on from here by itself, with its own slots in the cache."""
        other = self.with_recipe(self._recipe)
        other._slot_prefix = f"{name}/"
        return other

    def advance(self, stage: Stage, grid: Grid) -> None:
        """Apply a stage if it is on, and free the scratch arrays that it is the last to use."""
        started = time.perf_counter()
        if stage.switch(self._recipe):
            result = self._result(stage, grid)
            self.arrays |= result.arrays
            self._cache_keys |= result.cache_keys
        elif self._cache:
            self._cache.discard(self._slot_prefix + stage.id)
        for name in (*stage.reads, *stage.writes):
            if FIELDS[name].group == "work" and _LAST_USER[name] is stage:
                self.arrays.pop(name, None)
        self.seconds[stage.timing_key] += time.perf_counter() - started

    def _result(self, stage: Stage, grid: Grid) -> _Result:
        settings = [self._recipe.selected(each) for each in stage.selections]
        seed, inputs = derive_seed(self._recipe["seed"], stage.seed_key), stage.inputs(self.arrays)
        sources = sorted((name, self._cache_keys[name]) for name in inputs)
        slot, key = self._slot_prefix + stage.id, _digest(stage.id, settings, grid, seed, sources)
        if self._cache and (cached := self._cache.find(slot, key)):
            return cached
        written = _as_declared(stage, stage.run(*settings, grid, seed, _Inputs(inputs)), grid)
        # An input that is passed on keeps its key, and an empty array is the same whatever made
        # it. Neither gives later stages cause to run again.
        passed_on = {id(values): self._cache_keys[name] for name, values in inputs.items()}
        keys = {}
        for name, values in written.items():
            values.flags.writeable = False
            own_key = _digest(key, name) if values.size else _digest(values.shape)
            keys[name] = passed_on.get(id(values), own_key)
        result = _Result(written, keys)
        if self._cache:
            self._cache.keep(slot, key, result)
        return result

    def finish(self, grid: Grid) -> Arrays:
        """Hand over the arrays that a world keeps.

        Between stages, a wrapping map holds one period. A world repeats the first row and column
        at the far edges. That makes a copy, so each array is let go of before the next is taken.
        """
        kept = {}
        for name, field in FIELDS.items():
            if (values := self.arrays.pop(name, None)) is not None and field.is_kept:
                kept[name] = grid.wrap.close(values) if field.is_on_grid else values
                kept[name].flags.writeable = False
        return kept
