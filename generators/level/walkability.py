"""Recomputes the walkable map and the navigation mesh of land that was edited or has holes."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..algorithms.mesh.top_view import top_view
from ..core.lazy_maps import Map, Samples, elementwise, map_of
from ..core.strips import is_large
from ..gameplay.common.links import links_of, on_links
from ..gameplay.common.navigation import navigation_mesh
from ..gameplay.common.walking import walkability_arrays
from ..pipeline.world import BASE_RESOLUTION, World
from ..schema.caves import CARVED
from ..schema.play_kinds import Site
from ..schema.play_tables import NAVIGATION_TRIANGLES, NAVIGATION_VERTICES, SITES
from ..schema.water import Water
from ..terrain.water.surveyed import exclude_inland
from ..views.lines import navigation_of

_WALKING_MAPS = ("height", "slope", "water_depth", "water_kind", "inland", CARVED)


def solid_samples(solid: np.ndarray, beyond: bool) -> Map:
    """Tell which samples have ground in all four cells. Cells off the map count as `beyond`."""

    def read(samples: Samples) -> np.ndarray:
        rows, columns = (slice(max(span.start - 1, 0), span.stop) for span in samples)
        margins = [
            (int(e.start == 0), int(e.stop > n)) for e, n in zip(samples, solid.shape, strict=True)
        ]
        around = np.pad(solid[rows, columns], margins, constant_values=beyond)
        return around[:-1, :-1] & around[1:, :-1] & around[:-1, 1:] & around[1:, 1:]

    return map_of(tuple(side + 1 for side in solid.shape), read)


def start_sites(world: World) -> Any:
    """Return the rows of `SITES` where a player or a faction starts."""
    sites = SITES.read(world.arrays)
    return sites[np.isin(sites.kind, (Site.START, Site.FACTION))]


def walking_inputs(world: World) -> dict[str, np.ndarray]:
    """Return the arrays that walking depends on, over one period, with `water_kind` updated."""
    wrap, arrays = world.period.wrap, world.arrays
    found = {name: wrap.open(arrays[name]) for name in _WALKING_MAPS if name in arrays}
    if world.sea_level_m is not None:
        flooded = exclude_inland(found["height"] < world.sea_level_m, found)
        flooded &= found["water_kind"] == Water.NONE
        found["water_kind"] = np.where(flooded, Water.SEA, found["water_kind"])
    found["water_kind"] = np.where(found["water_depth"] > 0, found["water_kind"], Water.NONE)
    return found | {name: arrays[name] for name in arrays if name.startswith("play.")}


def recompute_walkability(world: World) -> World:
    """Run the walking analysis again on the current heights and water, if the world has one."""
    if "walkable" not in world.arrays:
        return world
    period = world.period
    found = walkability_arrays(
        world.recipe.section("walking"), period, walking_inputs(world), start_sites(world)[:1]
    )
    found |= {name: period.wrap.close(found[name]) for name in ("walkable", "reachable")}
    return replace(world, arrays={**world.arrays, **found})


def _cut_from_large_world(world: World, solid: np.ndarray) -> World:
    """Cut the maps at their own cell, and the mesh at about that of a base."""
    grid, arrays = world.grid, dict(world.arrays)
    coarse = world.period.at(min(grid.resolution, BASE_RESOLUTION)).closed()
    rows, columns = (
        np.rint(np.linspace(0, old - 1, new)).astype(int)
        for old, new in zip(grid.shape, coarse.shape, strict=True)
    )
    maps = {n: arrays[n][rows[:, None], columns] for n in ("height", "walkable", "reachable")}
    pooled = np.logical_and.reduceat(
        np.logical_and.reduceat(solid, rows[:-1]), columns[:-1], axis=1
    )
    cut = _cut(replace(world, grid=coarse, arrays=arrays | maps), pooled).arrays
    ground = solid_samples(solid, beyond=True)
    arrays |= {n: elementwise(np.multiply, arrays[n], ground) for n in ("walkable", "reachable")}
    arrays |= {name: cut[name] for name in (NAVIGATION_VERTICES, NAVIGATION_TRIANGLES)}
    return replace(world, arrays=arrays)


def cut_holes_from_navigation(world: World, solid: np.ndarray) -> World:
    """Remove the cells that are not `solid` from the walkable map and the navigation mesh."""
    if solid.all() or navigation_of(world) is None:
        return world
    return (_cut_from_large_world if is_large(world.grid.shape) else _cut)(world, solid)


def _cut(world: World, solid: np.ndarray) -> World:
    mesh = world.arrays[NAVIGATION_VERTICES], world.arrays[NAVIGATION_TRIANGLES]
    grid, wrap, arrays = world.grid, world.period.wrap, dict(world.arrays)
    ground = wrap.close(wrap.open(solid_samples(solid, beyond=True)[:, :]))
    arrays |= {name: arrays[name] * ground for name in ("walkable", "reachable")}
    # Heights come from the old navigation mesh, since only that includes the decks of bridges.
    centred, height = mesh[0] - grid.centre_m * [1, 1, 0], wrap.open(arrays["height"])
    underfoot = wrap.open(top_view(centred, mesh[1], grid))
    underfoot, inside = (
        np.where(np.isnan(underfoot), height, underfoot),
        wrap.open(arrays["reachable"]) > 0,
    )
    tables = arrays | {"height": height}
    if links := links_of(world.period, tables):
        # The ground under a viaduct is in the mesh only if it was before.
        lowest = -wrap.open(top_view(centred * [1, 1, -1], mesh[1], grid))
        under = on_links(world.period, tables, links)
        under.flat[[end for each in links for end in each.ends if end >= 0]] = False
        inside &= ~under | (abs(lowest - height) < 1 + grid.cell_m / 2)
        underfoot = np.where(under, height, underfoot)
    mesh = navigation_mesh(inside, underfoot, world.period, links)
    arrays[NAVIGATION_VERTICES], arrays[NAVIGATION_TRIANGLES] = mesh
    return replace(world, arrays=arrays)
