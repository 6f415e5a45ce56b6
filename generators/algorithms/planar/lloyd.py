"""Evenly spread sites, by Lloyd relaxation (Lloyd 1982) and by farthest-point sampling."""

import numpy as np

from ...core import portable
from ...core.grid import Grid
from ..noise.voronoi import nearest_sites, random_sites


def relaxed_sites(grid: Grid, count: int, rounds: int, seed: int) -> np.ndarray:
    """Draw random sites, and move each to the centroid of its Voronoi cell `rounds` times.

    Return rows of x and y, in metres from the map's centre. Centroids are taken over the grid's
    samples, and across the edges that wrap.
    """
    sites, (x, y) = random_sites(grid, count, seed), grid.axes_m()
    x, y = np.meshgrid(x, y)
    for _ in range(rounds):
        cell, _, _ = nearest_sites(sites, grid, x, y)
        sizes = np.maximum(np.bincount(cell.ravel(), minlength=count), 1)
        offsets = grid.shortest(x - sites[cell, 0], y - sites[cell, 1])
        east, north = (np.bincount(cell.ravel(), each.ravel(), count) / sizes for each in offsets)
        sites = np.column_stack(grid.shortest(sites[:, 0] + east, sites[:, 1] + north))
    return sites.astype(np.float32)


def pick_distant_sites(
    sites: np.ndarray, grid: Grid, count: int, clearance_m: np.ndarray, seed: int
) -> np.ndarray:
    """Return up to `count` of the sites, by randomised farthest-point sampling.

    Each round picks the site with the largest clearance times a random factor from 0.5 to 1. A
    site's clearance starts at `clearance_m`, and shrinks to its distance from the nearest pick.
    """
    random, chosen = np.random.default_rng(seed), []
    for _ in range(min(count, len(sites))):
        best = int((clearance_m * random.uniform(0.5, 1, len(sites))).argmax())
        chosen.append(best)
        clearance_m = np.minimum(
            clearance_m, portable.hypot(*grid.shortest(*(sites - sites[best]).T))
        )
    return sites[chosen]
