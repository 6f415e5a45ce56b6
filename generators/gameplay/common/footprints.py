"""The ground that paths, buildings, walls and gates cover."""

from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance_to_segments
from ...core.grid import Grid
from ...core.stage import Arrays
from ...schema.play_kinds import Site
from ...schema.play_tables import SITES, WALLS

# The share of its radius in which a building is in the way.
_INDOORS = 0.8
# Half the width at which no step passes through a wall.
_BARRIER_CELLS = 0.75


def wings_of(gates: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return each gate's place, and the way from there to a wing's tip. The other lies opposite."""
    return gates.x + 1j * gates.y, gates.radius_m * np.exp(1j * gates.yaw)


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
    half_m[: len(houses)] = _INDOORS * houses.radius_m
    return distance_to_segments(grid, starts, ends, half_m, grid.cell_m) <= 0
