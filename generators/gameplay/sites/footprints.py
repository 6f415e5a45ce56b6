"""Marks the ground that paths and sites take, and clears the forest from it."""

from functools import partial, reduce

import numpy as np

from ...algorithms.planar.distances import distance_to_segments
from ...core import portable
from ...core.fields import Field
from ...core.grid import Grid, smoothstep
from ...core.stage import Arrays, Stage, any_of
from ...schema.paths import distance_to_paths
from ...schema.pavements import paving_covers
from ...schema.play_kinds import Site
from ...schema.play_tables import NONE, PATHS, SITES, STRUCTURES, WALLS
from ...schema.settlements import PADS, are_village_houses, are_villages
from ...schema.site_sizes import WALL_M
from ..common.walking import PLAYABLE_KEYS
from .buildings import SQUARE_M

# The `object_density` of closed forest, and the distance at scale 1 over which an object's fades.
_FOREST_DENSITY, _FALLOFF_M = 0.6, 10
# The radius of the open ground round a village's house, at scale 1.
_YARD_M = 9


def path_cover(
    grid: Grid, arrays: Arrays, years: tuple[float, float], part: tuple[range, range] | None = None
) -> np.ndarray:
    """Return the cover, from 0 to 1, of the paths and town squares made within `years`.

    Both years are included. (NONE, NONE) selects those that history did not make.
    """
    paths, towns = PATHS.read(arrays), SITES.read(arrays)
    first, last = years
    towns = towns[(towns.kind == Site.TOWN) & (towns.year >= first) & (towns.year <= last)]
    places = towns.x + 1j * towns.y
    painted = (paths.year >= first) & (paths.year <= last) & (paths.surface == 0)
    gap_m = np.minimum(
        distance_to_paths(grid, arrays, grid.cell_m, painted, part, on_ground=True),
        distance_to_segments(grid, places, places, SQUARE_M * towns.scale, grid.cell_m, part),
    )
    return smoothstep(0.7 * grid.cell_m, -0.7 * grid.cell_m, gap_m) * (arrays["water_depth"] == 0)


def footprints(
    grid: Grid, arrays: Arrays, base_cell_m: float, part: tuple[range, range] | None = None
) -> Arrays:
    """Return the stage's maps on the rows and columns in `part`, or else on the whole grid."""
    sites, pads = SITES.read(arrays), PADS.read(arrays)
    if not (len(sites) or len(pads) or len(PATHS.read(arrays))):
        return {}
    places, is_town = sites.x + 1j * sites.y, sites.kind == Site.TOWN
    scale = float(sites.scale.max()) if len(sites) else 1
    reach_m = max(min(_FALLOFF_M * scale, 12 * base_cell_m), 2 * base_cell_m)
    distance_m = partial(distance_to_segments, grid, reach_m=reach_m, part=part)
    # Widen each site by half a cell's diagonal, so that it covers at least one sample.
    radius_m = portable.hypot(
        np.where(is_town, SQUARE_M * sites.scale, sites.radius_m), 0.71 * grid.cell_m
    )
    from_sites_m = distance_m(places, places, radius_m)
    clearance_m = np.minimum(
        from_sites_m, distance_to_paths(grid, arrays, reach_m, part=part, on_ground=True)
    )
    starts, ends, _ = WALLS.steps(arrays)
    wall_m = max(WALL_M * scale, grid.cell_m / 2)
    from_walls_m = distance_m(starts, ends, wall_m)
    # A village is cleared yard by yard, and a town as a whole.
    yards_m = np.where(are_village_houses(sites), _YARD_M * sites.scale, sites.radius_m)
    is_cleared = (is_town & ~are_villages(sites)) | are_village_houses(sites)
    towns_m = distance_m(places[is_cleared], places[is_cleared], yards_m[is_cleared])
    clearance_m = np.minimum(clearance_m, from_walls_m)
    glades = smoothstep(reach_m, 0, np.minimum(towns_m, from_sites_m))
    forest = arrays["forest"] * (1 - glades) * smoothstep(0, base_cell_m, clearance_m)
    near = smoothstep(reach_m, 0, np.minimum(towns_m, clearance_m))
    # History's roads come and go with the year, so they are no part of the land's colour.
    found = paving_covers(grid, arrays, part)
    path = reduce(np.maximum, found.values(), path_cover(grid, arrays, (NONE, NONE), part))
    if len(pads):
        middles = pads.x + 1j * pads.y
        pads_m = distance_m(middles, middles, pads.radius_m + 1.42 * grid.cell_m)
        found["work.lawn"] = smoothstep(base_cell_m, 0, pads_m)
        forest = forest * (1 - found["work.lawn"])
    return found | {
        "path": path,
        "object_density": np.maximum(np.float32(_FOREST_DENSITY) * forest, near),
        "forest": forest,
        "work.clearance": np.where(clearance_m < 0.99 * reach_m, clearance_m, np.float32(1e4)),
        "work.glades": glades,
    }


def _run(grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    return footprints(grid, arrays, grid.cell_m)


SITE_FOOTPRINTS = Stage(
    id="sites.footprints",
    label="Clearings",
    seed_key="sites",
    run=_run,
    reads=("water_depth", SITES.name, *PATHS.names, STRUCTURES.name, *WALLS.names),
    updates=("forest",),
    creates=(
        Field(
            "path",
            "The cover of paths, streets and squares, from 0 to 1. History's are left out",
            image="share",
        ),
        Field(
            "object_density",
            "0 on free ground, 0.6 in closed forest, and 1 under paths, walls, towns and sites",
            image="share",
        ),
        Field(
            "work.clearance",
            "The signed distance from the nearest path, wall or site, or 10,000 far from all",
            "m",
        ),
        Field("work.glades", "1 in the clearings around towns and sites, and 0 far from them"),
    ),
    cost=6,
    switch=any_of(*PLAYABLE_KEYS),
)
