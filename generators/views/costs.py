"""Estimates the time and memory that a world takes to make and show, from its settings alone."""

import math
import os
from collections.abc import Callable
from typing import Any, NamedTuple

from ..core.errors import OrogenError
from ..core.grid import Grid
from ..core.memory import available_bytes
from ..pipeline.memory import BYTES_PER_SAMPLE, is_playable, world_bytes
from ..pipeline.recipe import Recipe
from .chunks import Detail

# Measured on two cores with benchmarks/scene.py.
_FIXED_SECONDS, _SECONDS_PER_SAMPLE, _SECONDS_PER_VERTEX = 0.5, 2.3e-6, 0.9e-6
_PLAYABLE_SECONDS_PER_SAMPLE, _SECONDS_PER_ZONE = 1e-6, 1.5
# The fraction of that time which runs in parallel, for Amdahl's law.
_PARALLEL = 0.5
# The interpreter, the kernels and the plants.
_FIXED_BYTES = 500_000_000
# For each sample of a map in chunks, while it is cut and its plants are stood on the chunks.
_CUTTING_BYTES = 100


class Cost(NamedTuple):
    seconds: float
    bytes: int
    in_chunks: bool


def scene_cost(value_of: Callable[[str], Any], detail: Detail) -> Cost:
    """Estimate a world's cost. `value_of` returns a setting by its key.

    A heightmap is assumed to be square, which is the worst case.
    """
    width_m, length_m = value_of("shape.size_m"), value_of("shape.length_m")
    if not math.isfinite(width_m + length_m):
        return Cost(0, 0, False)
    length_m = width_m if value_of("heightmap") or not length_m else length_m
    grid = Grid.covering(width_m, length_m, value_of("resolution"), None)
    samples, is_smooth = grid.rows * grid.columns, value_of("mesh.style") == "smooth"
    in_chunks = is_smooth and detail.splits(grid)
    vertices = detail.vertices if in_chunks else samples * is_smooth
    seconds = _FIXED_SECONDS + vertices * _SECONDS_PER_VERTEX
    seconds += samples * (
        _SECONDS_PER_SAMPLE + is_playable(value_of) * _PLAYABLE_SECONDS_PER_SAMPLE
    )
    seconds += _SECONDS_PER_ZONE * (value_of("caves.whole") or value_of("caves.zones"))
    seconds *= 1 - _PARALLEL + _PARALLEL * 2 / (os.cpu_count() or 2)
    needed = world_bytes(grid.shape, value_of)
    needed += vertices * BYTES_PER_SAMPLE["scene"] + in_chunks * samples * _CUTTING_BYTES
    return Cost(seconds, _FIXED_BYTES + needed, in_chunks)


def memory_shortfall(cost: Cost, held_bytes: int = 0) -> str:
    """Return a message if the world does not fit in memory, or else an empty string.

    `held_bytes` is memory that the worker process holds now, and will free first.
    """
    if cost.bytes <= (available := available_bytes() + held_bytes):
        return ""
    return (
        f"This world needs about {cost.bytes / 2**30:,.1f} GB of memory, and"
        f" {available / 2**30:,.1f} GB is available. Lower the resolution."
    )


def check_scene(recipe: Recipe, detail: Detail, held_bytes: int = 0) -> None:
    """Raise an `OrogenError` if the recipe's world does not fit in memory."""
    if reason := memory_shortfall(scene_cost(recipe.__getitem__, detail), held_bytes):
        raise OrogenError(reason)
