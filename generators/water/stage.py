"""Floods the finished land to sea level, and measures the area that drains through each cell."""

import numpy as np

from ..flow.basins import fill_basins
from ..flow.routing import route
from ..grid import Grid
from ..stage import Arrays, Stage


def _run(settings: None, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height = arrays["height"]
    base_m = float(height.min()) - 1 if grid.sea_level_m is None else grid.sea_level_m
    area = np.full(grid.shape, grid.cell_m**2, np.float32)
    return {
        "water_depth": np.maximum(np.float32(base_m) - height, 0),
        "drainage": route(fill_basins(height, base_m), base_m, area, seed).discharge,
    }


WATER = Stage("water", None, ("height",), ("water_depth", "drainage"), _run)
