"""Continents in an ocean: Voronoi cells raised around a few centres, then deformed by plates.

    crust = max over centres of smoothstep(1.45, 0.35, r / radius) + 0.27 noise
    a     = crust - its quantile at `ocean`
    level = 0.4 tanh(2.5 a) + 0.15 a + 2 * collision * (1.1 ranges - 0.22 troughs)

r is the distance from a continent's centre to a cell's site. Island arcs and coastal noise are
added to the dimensionless level, which is then mapped to metres by its quantiles. Edges that do not
wrap are pushed down into ocean. All constants are set by eye.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...algorithms.noise.perlin import perlin
from ...algorithms.noise.voronoi import at_sites, nearest_sites, spacing_m, warped_coordinates
from ...algorithms.planar.lloyd import pick_distant_sites, relaxed_sites
from ...core import portable
from ...core.errors import OrogenError
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive_seed
from .plates import find_borders, tectonics
from .settings import ShapeSettings

# The heights at which plains end and mountains begin, as fractions of the top's above the sea.
_PLAINS, _FOOTHILLS = 0.08, 0.25


def _distance_to_edge(grid: Grid, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the distance from the nearest edge that does not wrap."""
    across = np.inf if grid.wrap.x else grid.width_m / 2 - abs(x)
    along = np.inf if grid.wrap.y else grid.length_m / 2 - abs(y)
    return np.minimum(np.minimum(across, along), np.full(np.broadcast(x, y).shape, grid.size_m))


def bumps(sites: np.ndarray, centres: np.ndarray, radii_m: np.ndarray, grid: Grid) -> np.ndarray:
    """Return each site's weight from 0 to 1: the highest of the continents' radial bumps."""
    east, north = grid.shortest(*(sites[:, None] - centres).transpose(2, 0, 1))
    return smoothstep(1.45, 0.35, portable.hypot(east, north) / radii_m).max(axis=1)


def _crust(settings: ShapeSettings, coarse: Grid, seed: int) -> np.ndarray:
    """Return a level that is about 1 on continents and 0 on the ocean floor."""
    sites = relaxed_sites(coarse, settings.cells, settings.relaxation, derive_seed(seed, "cells"))
    land_m2 = (1 - settings.ocean) * coarse.width_m * coarse.length_m
    radius_m = max(float(np.sqrt(land_m2 / settings.continents / np.pi)), coarse.cell_m)
    clearance_m = 3 * _distance_to_edge(coarse, *sites.T).clip(0, 2 * radius_m)
    centres = pick_distant_sites(
        sites, coarse, settings.continents, clearance_m, derive_seed(seed, "centres")
    )
    radii_m = radius_m * np.random.default_rng(seed).uniform(0.7, 1.25, len(centres))
    hills = perlin(coarse, derive_seed(seed, "hills"), 1.5 * radius_m, 3, 0.6)
    level = bumps(sites, centres, radii_m, coarse) + 0.27 * at_sites(hills, coarse, sites)
    cell_spacing_m = spacing_m(coarse, settings.cells)
    places = warped_coordinates(coarse, cell_spacing_m, 1, derive_seed(seed, "borders"))
    cell, _, _ = nearest_sites(sites, coarse, *places)
    return blur(level.astype(np.float32)[cell], 0.3 * cell_spacing_m, coarse)


def _apply_tectonics(
    settings: ShapeSettings, crust: np.ndarray, coarse: Grid, seed: int
) -> np.ndarray:
    """Return the dimensionless level, with ranges, trenches and arcs at the plate boundaries."""
    above = crust - np.float32(portable.quantile(crust, settings.ocean))
    # tanh flattens the plains and the ocean floor, so that mountains come from the plates.
    level = np.float32(0.4) * portable.tanh(above * np.float32(2.5)) + np.float32(0.15) * above
    if settings.plates < 2:
        return level
    borders = find_borders(coarse, settings.plates, derive_seed(seed, "plates"))
    found = tectonics(coarse, borders, smoothstep(-0.2, 0.05, above), seed)
    force = np.float32(2 * settings.collision)
    level += force * (np.float32(1.1) * found.ranges - np.float32(0.22) * found.troughs)
    return level + np.minimum(force * found.arcs, 1.2) * np.maximum(np.float32(0.3) - level, 0)


def continents(settings: ShapeSettings, grids: tuple[Grid, Grid], seed: int) -> list[np.ndarray]:
    """Return the heights in metres on each of `grids`: the world's grid and its coarse grid."""
    low_m, sea_m, top_m = settings.floor_m, settings.sea_level_m, settings.height_m
    if not low_m < sea_m < top_m:
        raise OrogenError(
            f"Continents need shape.sea_level_m ({sea_m:g}) above shape.floor_m ({low_m:g}) and"
            f" below shape.height_m ({top_m:g})."
        )
    coarse = grids[1]
    coarse_level = _apply_tectonics(settings, _crust(settings, coarse, seed), coarse, seed)
    x, y = coarse.axes_m()
    side_m = min(coarse.width_m, coarse.length_m)
    gulfs = portable.exp(
        0.5 * portable.tanh(perlin(coarse, derive_seed(seed, "gulfs"), side_m / 3, 3))
    )
    offshore = smoothstep(0.14, 0, gulfs * _distance_to_edge(coarse, x, y[:, None]) / side_m)
    coarse_level += offshore.astype(np.float32) * np.minimum(-0.6 - coarse_level, 0)
    capes = np.float32(0.02 + 0.09 * settings.raggedness)
    levels = [
        grid.resample(coarse_level)
        + capes * perlin(grid, derive_seed(seed, "capes"), coarse.size_m / 22, 6, 0.55)
        for grid in grids
    ]
    # Map quantiles to heights (a hypsometric curve), so that ocean and mountains cover the
    # requested fractions.
    ocean, land, rise_m = settings.ocean, 1 - settings.ocean, top_m - sea_m
    lowland = land * (1 - settings.mountains)
    heights_by_rank = {
        0: low_m,
        0.55 * ocean: sea_m + 0.7 * (low_m - sea_m),
        0.88 * ocean: sea_m + 0.15 * (low_m - sea_m),
        ocean: sea_m,
        ocean + 0.6 * lowland: sea_m + _PLAINS * rise_m,
        ocean + lowland: sea_m + _FOOTHILLS * rise_m,
    }
    if settings.mountains:
        heights_by_rank[1] = top_m
    knots, first = np.unique(
        portable.quantile(levels[1], np.clip(list(heights_by_rank), 0, 1)), return_index=True
    )
    steps = np.linspace(knots[0], knots[-1], 4097)
    table = PchipInterpolator(knots, np.array(list(heights_by_rank.values()))[first])(steps)
    return [np.interp(level, steps, table).astype(np.float32) for level in levels]
