"""Finds out why a box yields no caves, and says so to the user.

A world stores each cause as a row of `IDLE`, so that a cached or a stored world still tells it.
"""

from enum import IntEnum
from typing import Any

import numpy as np

from ..core.grid import Grid
from ..core.stage import Arrays
from ..schema.play_tables import Table
from .columns import Columns
from .settings import CaveSettings
from .zone_map import COARSEST_CELL_M
from .zones import Origin, within_m

IDLE = Table(
    "caves.idle",
    "cause origin x y size_m",
    "Why boxes yielded no caves. `x` and `y` count from the map's middle",
)


class Cause(IntEnum):
    """The values of the column `cause` of `IDLE`. Worlds store them, so they never change."""

    OFF_MAP = 0
    NARROW = 1
    SWITCHED_OFF = 2
    GUARDED = 3
    SUBMERGED = 4
    SHALLOW = 5
    COARSE = 6
    GENTLE = 7
    NO_CLIFFS = 8


_FINER = "raise the resolution or lower caves.voxel_m"
# Each may name the row's `size_m`.
_REASONS = {
    Cause.OFF_MAP: "it lies off the map or at its very edge. Move it inward",
    Cause.NARROW: f"it must be at least {{:,.0f}} m across on the map. Enlarge it, {_FINER}",
    Cause.SWITCHED_OFF: "Rain, Overhangs, Arches and all else in the Caves panel are at 0",
    Cause.GUARDED: "masks, protected land, buildings or fresh water leave no ground to carve",
    Cause.SUBMERGED: "it lies under the sea. Move it to a cliff",
    Cause.SHALLOW: "it must reach at least {:,.0f} m under the ground. Make it deeper",
    Cause.COARSE: f"its voxels of {{:,.0f}} m are larger than caves. Carve less land, {_FINER}",
    Cause.GENTLE: "its land is too gentle, with {:,.0f} m of relief. Caves need cliffs or steep"
    " hillsides",
    Cause.NO_CLIFFS: "there is no cliff where a zone may lie. Add a Caves layer to choose a place",
}
_SUBJECTS = {
    Origin.LAYER: "The Caves box at x = {:.0f} m, y = {:.0f} m",
    Origin.CLIFF: "The cave zone at x = {:.0f} m, y = {:.0f} m",
    Origin.WHOLE: "Caves > Whole World",
}


def idle_row(box: Any, grid: Grid, cause: Cause, size_m: float = 0) -> np.ndarray:
    """Return the row of `IDLE` for a record of `BOXES`."""
    x, y = box.x - grid.centre_m[0], box.y - grid.centre_m[1]
    return IDLE.rows(cause=cause, origin=box.origin, x=x, y=y, size_m=size_m)


def diagnose(settings: CaveSettings, grid: Grid, columns: Columns, box: Any) -> tuple[Cause, float]:
    """Return the likeliest cause for a box in which nothing was carved, and its `size_m`."""
    cell_m, sea_m = columns.cell_m, grid.sea_level_m
    counts = settings.arches, settings.streams, settings.slots
    if not (
        settings.rain or settings.ledges or any(counts) or (settings.waves and sea_m is not None)
    ):
        return Cause.SWITCHED_OFF, 0
    if cell_m > COARSEST_CELL_M:
        return Cause.COARSE, cell_m / 2
    if box.depth_m < cell_m:
        return Cause.SHALLOW, cell_m
    if not (inside := within_m(box, columns.places) > cell_m).any():
        return Cause.NARROW, 4 * cell_m
    if not (top := columns.top[::2, ::2][inside & (columns.free_m > cell_m)]).size:
        return Cause.GUARDED, 0
    if sea_m is not None and top.max() <= sea_m:
        return Cause.SUBMERGED, 0
    return Cause.GENTLE, float(np.ptp(top.clip(grid.base_m(top))))


def cave_notes(arrays: Arrays) -> list[str]:
    """Return a message for each box of a base that yielded no caves."""
    notes = []
    for row in IDLE.read(arrays):
        subject = _SUBJECTS[Origin(int(row.origin))].format(row.x, row.y)
        subject = "Caves > Zones" if row.cause == Cause.NO_CLIFFS else subject
        reason = _REASONS[Cause(int(row.cause))].format(np.ceil(row.size_m))
        notes.append(f"{subject} made nothing: {reason}.")
    return notes
