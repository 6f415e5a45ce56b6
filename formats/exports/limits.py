"""Refuses an export that its formats, the memory or the disk cannot hold, before any is written."""

from pathlib import Path

from ...generators.core.errors import OrogenError
from ...generators.core.grid import Grid
from ...generators.core.memory import require_memory
from ...generators.core.strips import is_large
from ...generators.level.chunks import plan_chunks
from ...generators.pipeline.memory import check_fits, map_bytes
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.world import BASE_RESOLUTION
from ..worlds.map_files import MapFolder
from .settings import ExportSettings
from .targets import TARGETS

# Little more fits the 4 GB of a TIFF, or the 1 GB of an image that the Unity package reads.
_LARGEST_SIDE = 32_000


def _check_large(settings: ExportSettings, recipe: Recipe, grid: Grid, base: Grid) -> None:
    """Check the memory for a large world, which is read a window at a time."""
    samples, target = grid.rows * grid.columns, TARGETS[settings.target]
    if samples > _LARGEST_SIDE**2:
        raise OrogenError(
            f"An export holds at most {_LARGEST_SIDE:,} by {_LARGEST_SIDE:,} samples, and this"
            f" world has {grid.columns:,} by {grid.rows:,}. Export it in boxes, or lower the zoom."
        )
    require_memory(BASE_RESOLUTION**2, settings.peak_bytes, "This export")
    if settings.whole and "whole" in target.options and recipe["mesh.style"] == "smooth":
        # The one file is never coarser than the base.
        samples = round(samples * (grid.cell_m / base.cell_m) ** 2)
        what = "The one file of this world, which export.whole=false leaves out,"
        require_memory(samples, settings.peak_bytes, what)


def _disk_bytes(settings: ExportSettings, recipe: Recipe, grid: Grid) -> int:
    each = TARGETS[settings.target].disk_bytes_per_sample(settings)
    return grid.rows * grid.columns * each * (recipe["mesh.style"] == "smooth")


def check_size(
    settings: ExportSettings, folder: Path, recipe: Recipe, grid: Grid, base: Grid
) -> None:
    """Refuse to export a world on `grid`, whose base is on `base`, if that cannot be done."""
    if is_large(grid.shape):
        _check_large(settings, recipe, grid, base)
    else:
        check_fits(recipe, grid, settings.peak_bytes)
    if sizes := TARGETS[settings.target].chunk_sizes:
        plan_chunks(grid, recipe, sizes, settings.chunk_m)
    MapFolder(folder).check_room(_disk_bytes(settings, recipe, grid))


def check_planned_export(
    settings: ExportSettings, folder: Path, recipe: Recipe, grid: Grid, base: Grid
) -> None:
    """Like `check_size`, for a world whose maps have yet to be written to the same disk."""
    check_size(settings, folder, recipe, grid, base)
    if is_large(grid.shape) and grid.cell_m < base.cell_m:
        MapFolder(folder).check_room(_disk_bytes(settings, recipe, grid) + map_bytes(recipe, grid))
