"""Cells of even size, by moving each site to the middle of its cell (Lloyd 1982)."""

import numpy as np

from ...core.grid import Grid
from ..noise.voronoi import nearest_sites, random_sites


def relaxed_sites(grid: Grid, count: int, rounds: int, seed: int) -> np.ndarray:
    """Return rows of x and y, in metres from the middle of the map."""
    sites, (x, y) = random_sites(grid, count, seed), grid.axes_m()
    x, y = np.meshgrid(x, y)
    for _ in range(rounds):
        cell, _, _ = nearest_sites(sites, grid, x, y)
        sizes = np.maximum(np.bincount(cell.ravel(), minlength=count), 1)
        offsets = grid.shortest(x - sites[cell, 0], y - sites[cell, 1])
        east, north = (np.bincount(cell.ravel(), each.ravel(), count) / sizes for each in offsets)
        sites = np.column_stack(grid.shortest(sites[:, 0] + east, sites[:, 1] + north))
    return sites.astype(np.float32)


def far_apart(
    sites: np.ndarray, grid: Grid, count: int, room_m: np.ndarray, seed: int
) -> np.ndarray:
    """Choose sites at random, each with much room: from those before it, and within `room_m`."""
    random, chosen = np.random.default_rng(seed), []
    for _ in range(min(count, len(sites))):
        best = int((room_m * random.uniform(0.5, 1, len(sites))).argmax())
        chosen.append(best)
        room_m = np.minimum(room_m, np.hypot(*grid.shortest(*(sites - sites[best]).T)))
    return sites[chosen]
