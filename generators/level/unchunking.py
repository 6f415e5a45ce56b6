"""Transfers edits from a terrain that is shown in coarse chunks to the world's full grid.

A coarse chunk differs from the world between its vertices, so only the vertices are compared.
"""

import numpy as np

from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.surface import Lattice
from ..algorithms.mesh.top_view import top_view
from ..core.srgb import to_linear
from ..pipeline.world import World


def _places(world: World, land: Geometry) -> np.ndarray:
    """Return each vertex's x and y in cells. One that has not moved is exactly on its sample."""
    grid = world.grid
    places = np.nan_to_num(land.vertices[:, :2].astype(float) + grid.centre_m[:2]) / grid.cell_m
    places = np.where(abs(places - np.rint(places)) < 0.01, np.rint(places), places)
    return places.clip(0, [grid.columns - 1, grid.rows - 1])


def sculpted_rise(world: World, land: Geometry) -> np.ndarray:
    """Return the change in height at each sample, interpolated between the mesh's vertices."""
    made = Lattice(world.arrays["height"], 1).heights(*_places(world, land).T)
    return top_view(land.vertices, land.faces, world.grid, land.vertices[:, 2] - made)


def under_paint(world: World, land: Geometry) -> np.ndarray:
    """Tell which samples lie near a vertex whose colour was changed."""
    column, row = np.rint(_places(world, land)).astype(int).T
    made = to_linear(world.arrays["colour"][row, column])
    painted = (abs(land.colours - made)[:, :3] > 1e-3).any(axis=1)
    return top_view(land.vertices, land.faces, world.grid, painted) > 0.25
