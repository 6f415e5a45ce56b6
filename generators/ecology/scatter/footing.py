"""The ground as plants stand on it: its drawn triangles, its water, and what is built on it."""

import numpy as np

from ...algorithms.mesh.surface import Lattice, surface_of
from ...caves.surface import ground_for_scatter
from ...core.grid import Grid, sample
from ...core.stage import Arrays
from ...schema.caves import VERTICES
from ...schema.ground import GroundClass
from ...schema.species import Species


class Footing:
    def __init__(self, grid: Grid, arrays: Arrays) -> None:
        """`arrays` holds one period of each map, as a stage is given them."""
        self._grid, self._arrays, self._surface = grid, arrays, surface_of(grid, arrays)
        self._water, self._clearance = (
            Lattice(grid.wrap.close(arrays[name]), grid.cell_m) if name in arrays else None
            for name in ("water_level", "work.clearance")
        )

    def ground(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the land's height and its slope in degrees, as if there were no caves."""
        return self._surface.ground(x, y)

    def stand(
        self, species: Species, x: np.ndarray, y: np.ndarray, scale: np.ndarray, steepest: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the height and the slope under some plants, and whether each can stand there."""
        grid, arrays = self._grid, self._arrays
        z, slope = self.ground(x, y)
        fits = slope <= steepest
        fits &= ~np.isin(sample(arrays["band"], grid, x, y), (GroundClass.WATER, GroundClass.ICE))
        if self._water:
            fits &= z > self._water.heights(x, y) + species.freeboard_m
        if VERTICES in arrays:
            sea_m = -np.inf if grid.sea_level_m is None else grid.sea_level_m
            z, slope = ground_for_scatter(arrays, np.c_[x, y], z, slope)
            fits &= (z > sea_m + species.freeboard_m) & (slope <= min(steepest, 89))
        if self._clearance:
            fits &= self._clearance.heights(x, y) > species.exclusion_radius_m * scale
        return z, slope, fits
