"""Checks a playable world again after edits, and names the paths and sites that they cut off."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..algorithms.planar.distances import distance_to_segments
from ..gameplay.common.footprints import under_gates
from ..gameplay.common.links import links_of, on_links, on_paths, passes, unbarred
from ..gameplay.common.walking import open_ground, reachable_from
from ..pipeline.world import World
from ..schema.play_kinds import Site, Way
from ..schema.play_tables import NONE, PATHS, SITES
from ..schema.site_sizes import RADII_M
from ..schema.water import half_width
from ..views.lines import shown_year
from .blocked_paths import Blockage, blocked_paths
from .obstacles import Obstacles, obstructed_samples
from .walkability import solid_samples, start_sites, walking_inputs

# The sites that a player must get to, and what a message calls them.
_GOALS = {each: each.key for each in (Site.START, Site.TOWN, Site.DUNGEON, Site.KEY, Site.GATE)}
_GOALS[Site.FACTION] = "faction's start"
# A site is reached from within its model's radius, or from this many cells if that is more.
_REACH_CELLS = 1.5


def _samples_by(world: World, site: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns of the samples from which a site is reached, nearest first."""
    grid = world.period
    radius = max(RADII_M[Site(int(site.kind))] * site.scale / grid.cell_m, _REACH_CELLS)
    middle = np.array([site.y, site.x]) / grid.cell_m
    side = np.arange(-int(radius) - 1, int(radius) + 2)
    near = np.rint(middle).astype(int) + np.dstack(np.meshgrid(side, side)).reshape(-1, 2)
    away = np.linalg.norm(near - middle, axis=1)
    near = near[np.argsort(away, kind="stable")[: (away <= radius).sum()]]
    near = np.where([grid.wrap.y, grid.wrap.x], near % grid.shape, near)
    rows, columns = near[((near >= 0) & (near < grid.shape)).all(axis=1)].T
    return rows, columns


def _sites_reached(
    world: World, year: int, closed: np.ndarray, blockages: list[Blockage]
) -> set[int]:
    """Return the rows of `SITES` that a player gets to from the start, opening gates with keys.

    `closed` samples are impassable, except on a path away from its blockages.
    """
    grid, arrays, walking = world.period, walking_inputs(world), world.recipe.section("walking")
    paths, sites = PATHS.read(arrays), SITES.read(arrays)
    on_path = on_paths(grid, arrays, links := links_of(grid, arrays), paths.year <= year)
    links = [each for each in links if paths.year[each.path] <= year]
    for path, _, stretches in blockages:
        links = [e for e in links if e.path != path or not passes(e, stretches, 0.5, grid)]
    if blockages:
        places = np.concatenate([each.stretches for each in blockages])
        reach_m = half_width(paths.width_m.max(), grid.cell_m) + 2 * grid.cell_m
        on_path &= distance_to_segments(grid, places, places, float(reach_m), grid.cell_m) > 0
    walkable = on_path | (open_ground(walking, grid, arrays) & ~grid.wrap.open(closed))
    goals = np.flatnonzero(np.isin(sites.kind, list(_GOALS)) & (sites.year <= year)).tolist()
    near = {number: _samples_by(world, sites[number]) for number in goals}
    start = start_sites(world)[:1]
    if len(start):
        rows, columns = _samples_by(world, start[0])
        if not (free := walkable[rows, columns]).any():
            return set()
        start.y, start.x = rows[free][0] * grid.cell_m, columns[free][0] * grid.cell_m
    shut = sites[sites.kind == Site.GATE]
    while True:
        free = walkable & ~under_gates(shut, grid)
        reached = reachable_from(free, start, walking, grid, arrays, unbarred(links, shut, grid))
        # A gate may stand on a viaduct.
        reached |= on_links(grid, arrays, [e for e in links if reached.flat[list(e.ends)].any()])
        found = [number for number in goals if reached[near[number]].any()]
        keys = sites[found][sites.kind[found] == Site.KEY]
        if not (opens := np.isin(shut.variant, keys.variant)).any():
            return set(found)
        shut = shut[~opens]


def _near(world: World, place: complex) -> str:
    west, south = world.origin_m
    return f"near {round(place.real + west)}, {round(place.imag + south)}"


def _site_name(world: World, site: Any) -> str:
    region = f" in region {int(site.region)}" if site.region > 0 else ""
    return f"the {_GOALS[Site(int(site.kind))]}{region} {_near(world, complex(site.x, site.y))}"


def _path_name(world: World, path: Any) -> str:
    ends = int(path.start), int(path.end)
    if path.kind == Way.PATH:
        return "the path from region {} to region {}".format(*ends)
    # A road may end at a hub without a town, or beyond the edge of a box.
    towns = [_site_name(world, SITES.read(world.arrays)[each]) for each in ends if each != NONE]
    if path.kind == Way.STREET:
        return " of ".join(["a street", *towns[:1]])
    return " to ".join([" from ".join(["the road", *towns[:1]]), *towns[1:]])


def cut_off(
    world: World,
    unedited: World,
    solid: np.ndarray | None = None,
    obstacles: Obstacles = Obstacles(),  # noqa: B008
) -> list[str]:
    """Return a sentence for each path or site that a player could use in `unedited`, and now not.

    Places are named in metres from the middle of the map. A world without play gives none.

    Args:
        unedited: The world before any edit, with as many samples and the same first rows.
        solid: Whether each cell is ground, and not a hole. By default all are.
    """
    if "walkable" not in world.arrays or not (
        SITES.name in world.arrays or PATHS.name in world.arrays
    ):
        return []
    if solid is None:
        solid = np.broadcast_to(True, np.subtract(world.grid.shape, 1))
    cell_m, year = world.cell_m, shown_year(world)
    world, unedited = (replace(e, refined_from=e.base).overview() for e in (world, unedited))
    paths, sites = PATHS.read(world.arrays), SITES.read(world.arrays)
    # The artist's own roads and streets come last, and `unedited` may lack them.
    chosen = (paths.year <= year) & (np.arange(len(paths)) < len(PATHS.read(unedited.arrays)))
    blockages = blocked_paths(world, unedited, solid, obstacles, chosen)
    step = round(world.cell_m / cell_m)
    holes = ~solid_samples(solid, beyond=True)[::step, ::step]
    lost = _sites_reached(unedited, year, np.zeros_like(holes), [])
    lost -= _sites_reached(world, year, holes | obstructed_samples(world, obstacles), blockages)
    notes = [
        f"{_path_name(world, paths[each.path])} is cut off {_near(world, each.place)}."
        for each in blockages
    ]
    for site in sites[sorted(lost)]:
        fault = "not on walkable ground" if site.kind == Site.START else "cut off from the start"
        notes.append(f"{_site_name(world, site)} is {fault}.")
    return [each[0].upper() + each[1:] for each in dict.fromkeys(notes)]


def cut_off_by_edits(world: World) -> list[str]:
    """Return `cut_off` for the local edits in a world's recipe."""
    return cut_off(world.base, world.land) if world.base.unedited else []
