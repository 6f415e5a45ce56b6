"""How much memory and disk a world needs, so that one that cannot fit is refused at once."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.grid import Grid
from ..core.memory import require_memory
from ..core.strips import is_large
from ..gameplay.common.walking import PLAYABLE_KEYS
from .recipe import Recipe
from .stages import STAGES
from .world import BASE_RESOLUTION

# Peak bytes per sample, to make a world and then use it so. From benchmarks/memory.py, rounded up.
# An export target has a figure of its own.
BYTES_PER_SAMPLE = {"arrays": 275, "scene": 530, "render": 1000}
# In place of "arrays" for a large base, of which no stage's results are cached.
LARGE_BASE_BYTES = 170
# For a world whose maps stay in files, per sample of the largest usual base. It includes the tiles.
TILED_BYTES = 550
# What the stages of a playable world add to each.
PLAYABLE_BYTES = 150
# What local edits add to a base: a second copy of its maps.
EDITED_BYTES = 100


def is_playable(value_of: Callable[[str], Any]) -> bool:
    return any(map(value_of, PLAYABLE_KEYS))


def world_bytes(shape: tuple[int, int], value_of: Callable[[str], Any]) -> int:
    """Return the peak memory for making a world with this shape and these settings."""
    playable = PLAYABLE_BYTES * is_playable(value_of)
    if is_large(shape):
        return BASE_RESOLUTION**2 * (TILED_BYTES + playable)
    return math.prod(shape) * (BYTES_PER_SAMPLE["arrays"] + playable)


def check_base_fits(recipe: Recipe, grid: Grid, has_edits: bool = False) -> None:
    """Refuse a grid on which the stages would need more memory than is available."""
    each = LARGE_BASE_BYTES if is_large(grid.shape) else BYTES_PER_SAMPLE["arrays"]
    each += PLAYABLE_BYTES * is_playable(recipe.__getitem__) + EDITED_BYTES * has_edits
    require_memory(grid.rows * grid.columns, each, f"Resolution {grid.resolution}")


def check_fits(recipe: Recipe, grid: Grid, peak_bytes: int = 0) -> None:
    """Refuse a world that is too large for the memory that is available.

    `peak_bytes` is the figure per sample for a job that follows, such as a render, or 0 for none.
    """
    samples, what = grid.rows * grid.columns, f"Resolution {grid.resolution}"
    if grid.resolution != recipe["resolution"]:
        what = f"A world of {grid.columns} by {grid.rows} samples"
    # A low-poly mesh does not grow with the resolution.
    if peak_bytes and recipe["mesh.style"] == "smooth":
        each = peak_bytes + PLAYABLE_BYTES * is_playable(recipe.__getitem__)
    else:
        samples = BASE_RESOLUTION**2 if is_large(grid.shape) else samples
        each = world_bytes(grid.shape, recipe.__getitem__) // samples
    require_memory(samples, each, what)


def map_bytes(recipe: Recipe, grid: Grid) -> int:
    """Return the size of all the maps that a recipe's world keeps on `grid`."""
    fields = (field for stage in STAGES if stage.switch(recipe) for field in stage.creates)
    maps = (field for field in fields if field.is_kept and field.is_on_grid)
    channels = ((e.dtype, math.prod(n for n in e.shape if isinstance(n, int))) for e in maps)
    return grid.rows * grid.columns * sum(np.dtype(dtype).itemsize * n for dtype, n in channels)
