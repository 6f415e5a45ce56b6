"""How much memory a world needs, so that one that cannot fit is refused before it is made."""

from collections.abc import Callable
from typing import Any

from ..core.grid import Grid
from ..core.memory import require_memory
from ..core.strips import is_large
from ..gameplay.common.walking import PLAYABLE_KEYS
from .recipe import Recipe

# Peak bytes per sample, to make a world and then use it so. From benchmarks/memory.py, rounded up.
# An export target has a figure of its own.
BYTES_PER_SAMPLE = {"arrays": 275, "scene": 530, "render": 1000}
# In place of "arrays" for a large world, of which no stage's results are cached.
LARGE_WORLD_BYTES = 170
# What the stages of a playable world add to each.
PLAYABLE_BYTES = 150


def is_playable(value_of: Callable[[str], Any]) -> bool:
    return any(map(value_of, PLAYABLE_KEYS))


def sample_bytes(peak_bytes: int, shape: tuple[int, int], value_of: Callable[[str], Any]) -> int:
    """Return the peak bytes per sample of a world with this shape and these settings.

    `peak_bytes` is the figure per sample for a job that follows, such as a render, or 0 for none.
    """
    # A low-poly mesh does not grow with the resolution.
    if not peak_bytes or value_of("mesh.style") != "smooth":
        peak_bytes = LARGE_WORLD_BYTES if is_large(shape) else BYTES_PER_SAMPLE["arrays"]
    return peak_bytes + PLAYABLE_BYTES * is_playable(value_of)


def check_fits(recipe: Recipe, grid: Grid, peak_bytes: int = 0) -> None:
    """Refuse a world that is too large for the memory that is available."""
    each = sample_bytes(peak_bytes, grid.shape, recipe.__getitem__)
    require_memory(grid.rows * grid.columns, each, f"Resolution {grid.resolution}")
