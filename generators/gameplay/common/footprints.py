"""The ground that paths, buildings, walls and gates cover."""

from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance_to_segments
from ...core import portable
from ...core.grid import Grid
from ...core.stage import Arrays
from ...schema.play_kinds import Site
from ...schema.play_tables import SITES, WALLS

# The fraction of a building's radius that blocks walking.
_SOLID_FRACTION = 0.8
# The half-width of walls and gates in cells: enough that no step between samples can cross one.
_BARRIER_CELLS = 0.75


def wings_of(gates: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return each gate's centre, and the offset to one wing's tip. The other is opposite."""
    return gates.x + 1j * gates.y, gates.radius_m * portable.cis(gates.yaw)


def under_gates(gates: Any, grid: Grid) -> np.ndarray:
    """Tell which samples lie under gates, from the tip of one wing to that of the other."""
    places, wings = wings_of(gates)
    half_m = _BARRIER_CELLS * grid.cell_m
    return distance_to_segments(grid, places - wings, places + wings, half_m, grid.cell_m) <= 0


def barriers(grid: Grid, arrays: Arrays) -> np.ndarray:
    """Tell which samples lie under buildings, walls and gates."""
    sites, (starts, ends, _) = SITES.read(arrays), WALLS.steps(arrays)
    houses = sites[sites.kind == Site.BUILDING]
    homes, (places, wings) = houses.x + 1j * houses.y, wings_of(sites[sites.kind == Site.GATE])
    starts, ends = np.r_[homes, places - wings, starts], np.r_[homes, places + wings, ends]
    half_m = np.full(len(starts), _BARRIER_CELLS * grid.cell_m)
    half_m[: len(houses)] = _SOLID_FRACTION * houses.radius_m
    return distance_to_segments(grid, starts, ends, half_m, grid.cell_m) <= 0
