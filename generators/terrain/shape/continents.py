"""Continents in an ocean: even cells, raised around a few centres and crumpled by plates."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...algorithms.noise.perlin import perlin
from ...algorithms.noise.voronoi import at_sites, nearest_sites, ragged_places, spacing_m
from ...algorithms.planar.lloyd import far_apart, relaxed_sites
from ...core.errors import OrogenError
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive
from .plates import find_borders, tectonics
from .settings import ShapeSettings

# Shares of the height above the sea at which the lowlands end and the mountains begin.
_PLAINS, _FOOTHILLS = 0.08, 0.25


def _from_ends(grid: Grid, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the distance from the nearest edge that does not wrap."""
    across = np.inf if grid.wrap.x else grid.width_m / 2 - abs(x)
    along = np.inf if grid.wrap.y else grid.length_m / 2 - abs(y)
    return np.minimum(np.minimum(across, along), np.full(np.broadcast(x, y).shape, grid.size_m))


def bumps(sites: np.ndarray, centres: np.ndarray, radii_m: np.ndarray, grid: Grid) -> np.ndarray:
    """Return each site's rise, from 0 to 1. Where continents meet, the higher one counts."""
    east, north = grid.shortest(*(sites[:, None] - centres).transpose(2, 0, 1))
    return smoothstep(1.45, 0.35, np.hypot(east, north) / radii_m).max(axis=1)


def _crust(settings: ShapeSettings, coarse: Grid, seed: int) -> np.ndarray:
    """Return a level that is about 1 on continents and 0 on the ocean floor."""
    sites = relaxed_sites(coarse, settings.cells, settings.relaxation, derive(seed, "cells"))
    land_m2 = (1 - settings.ocean) * coarse.width_m * coarse.length_m
    radius_m = max(float(np.sqrt(land_m2 / settings.continents / np.pi)), coarse.cell_m)
    room_m = 3 * _from_ends(coarse, *sites.T).clip(0, 2 * radius_m)
    centres = far_apart(sites, coarse, settings.continents, room_m, derive(seed, "centres"))
    radii_m = radius_m * np.random.default_rng(seed).uniform(0.7, 1.25, len(centres))
    hills = perlin(coarse, derive(seed, "hills"), 1.5 * radius_m, 3, 0.6)
    level = bumps(sites, centres, radii_m, coarse) + 0.27 * at_sites(hills, coarse, sites)
    usual_m = spacing_m(coarse, settings.cells)
    places = ragged_places(coarse, usual_m, 1, derive(seed, "borders"))
    cell, _, _ = nearest_sites(sites, coarse, *places)
    return blur(level.astype(np.float32)[cell], 0.3 * usual_m, coarse)


def _crumpled(settings: ShapeSettings, crust: np.ndarray, coarse: Grid, seed: int) -> np.ndarray:
    above = crust - np.float32(np.quantile(crust, settings.ocean))
    # Level plains and ocean floors leave the mountains to the plates.
    level = np.float32(0.4) * np.tanh(above * np.float32(2.5)) + np.float32(0.15) * above
    if settings.plates < 2:
        return level
    borders = find_borders(coarse, settings.plates, derive(seed, "plates"))
    found = tectonics(coarse, borders, smoothstep(-0.2, 0.05, above), seed)
    force = np.float32(2 * settings.collision)
    level += force * (np.float32(1.1) * found.ranges - np.float32(0.22) * found.troughs)
    return level + np.minimum(force * found.arcs, 1.2) * np.maximum(np.float32(0.3) - level, 0)


def continents(settings: ShapeSettings, grids: tuple[Grid, Grid], seed: int) -> list[np.ndarray]:
    """Return the heights on a grid and on its coarse one."""
    low_m, sea_m, top_m = settings.floor_m, settings.sea_level_m, settings.height_m
    if not low_m < sea_m < top_m:
        raise OrogenError(
            f"Continents need shape.sea_level_m ({sea_m:g}) above shape.floor_m ({low_m:g}) and"
            f" below shape.height_m ({top_m:g})."
        )
    coarse = grids[1]
    broad = _crumpled(settings, _crust(settings, coarse, seed), coarse, seed)
    x, y = coarse.axes_m()
    side_m = min(coarse.width_m, coarse.length_m)
    gulfs = np.exp(0.5 * np.tanh(perlin(coarse, derive(seed, "gulfs"), side_m / 3, 3)))
    offshore = smoothstep(0.14, 0, gulfs * _from_ends(coarse, x, y[:, None]) / side_m)
    broad += offshore.astype(np.float32) * np.minimum(-0.6 - broad, 0)
    capes = np.float32(0.02 + 0.09 * settings.raggedness)
    levels = [
        grid.resample(broad)
        + capes * perlin(grid, derive(seed, "capes"), coarse.size_m / 22, 6, 0.55)
        for grid in grids
    ]
    # Heights go by rank, so that the shares of ocean and of mountains are those asked for.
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
        np.quantile(levels[1], np.clip(list(heights_by_rank), 0, 1)), return_index=True
    )
    steps = np.linspace(knots[0], knots[-1], 4097)
    table = PchipInterpolator(knots, np.array(list(heights_by_rank.values()))[first])(steps)
    return [np.interp(level, steps, table).astype(np.float32) for level in levels]
