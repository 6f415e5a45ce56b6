"""Updates a world's sites, paths and objects after edits to the land or to the objects."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ..core.grid import Grid, sample
from ..pipeline.world import World
from ..schema.play_kinds import Site
from ..schema.play_tables import (
    BORDERS,
    CELLS,
    CROSSINGS,
    MIGRATIONS,
    NONE,
    PATHS,
    PEOPLES,
    PROVINCES,
    REGIONS,
    SITES,
    WALLS,
)
from ..schema.structures import structures_of
from ..views.props import POSES, props_of
from .objects import CROSSING_KINDS, Objects, positions_of

# Gives a height, or a change in height, for rows that start with x and y.
Heights = Callable[[np.ndarray], np.ndarray]
# An object counts as moved from this distance. Less is a rounding error.
_MOVED_M = 0.02


def lift_features(world: World, lift: Heights) -> World:
    """Return a world whose sites, paths and other features have `lift` added to their heights."""
    arrays = dict(world.arrays)
    for table in (REGIONS, SITES, CELLS, PROVINCES, PEOPLES):
        if len(rows := table.read(arrays)):
            rows.z += lift(positions_of(rows))
            arrays[table.name] = table.from_records(rows)
    for lines in (PATHS, WALLS, MIGRATIONS, BORDERS):
        if (name := lines.names[1]) in arrays:
            rise = lift(points := arrays[name].copy())
            points[:, 2] += _rise_along_bridges(rise, world) if lines is PATHS else rise
            arrays[name] = points
    return replace(world, arrays=arrays)


def _rise_along_bridges(rise: np.ndarray, world: World) -> np.ndarray:
    """Interpolate the rise between the ends of each bridge, viaduct and tunnel."""
    firsts = np.r_[0, PATHS.read(world.arrays).length.astype(int).cumsum()]
    bridges = [row for row in CROSSINGS.read_rows(world.arrays).astype(int).tolist() if row[3]]
    for path, first, last, *_ in (*bridges, *structures_of(world.arrays)):
        own = rise[firsts[path] + first : firsts[path] + last + 1]
        own[:] = np.linspace(own[0], own[-1], len(own))
    return rise


def _valid_sites(kind: str, poses: Any, sites: Any) -> np.ndarray:
    """Return each pose's site, or NONE if it names none of its kind, as an added point may."""
    own = [n for n, each in enumerate(sites.kind) if Site(int(each)).key == kind]
    return np.where(np.isin(poses.site, own), poses.site, NONE)


def is_on_map(places: np.ndarray, grid: Grid) -> np.ndarray:
    """Tell which positions, in metres from the centre of the map, lie on it."""
    return (abs(places[:, :2]) <= grid.centre_m[:2] + _MOVED_M).all(axis=1)


def _rebuilt(shown: Any, numbers: np.ndarray, before: Any, after: Any) -> Any:
    """Return the modules that stand, on edited land, for the rows `numbers` of those `before`.

    They may be more or fewer, since a pier reaches the ground and a portal seeks its cover.
    """
    if len(before) == len(after) and all((before[e] == after[e]).all() for e in "xy"):
        for name in ("z", "pitch", "scale_y"):
            shown[name] += (after[name] - before[name])[numbers]
        return shown
    return after[np.isin(KDTree(positions_of(before)).query(positions_of(after))[1], numbers)]


def place_objects(
    shown: Objects,
    made: World,
    edited: World,
    lift: Heights,
    ground: Heights,
    above: Mapping[str, np.ndarray],
) -> Objects:
    """Return a scene's objects measured from the south-west corner, less those off the map.

    An object that was not moved rises and sinks with the land. A moved one is snapped to the
    ground, plus its height in `above`, unless it is part of a crossing or a tunnel.
    """
    before, after, sites = props_of(made), props_of(edited), SITES.read(made.arrays)
    centre, found, kept = made.grid.centre_m, {}, {}
    for kind, given in shown.poses.items():
        poses = found[kind] = given[is_finite := np.isfinite(POSES.from_records(given)).all(axis=1)]
        poses.x, poses.y, poses.z = (places := positions_of(poses) + centre).T
        poses.site = _valid_sites(kind, poses, sites)
        kept[kind] = is_on_map(places - centre, made.grid)
        away_m, nearest = np.full(len(poses), np.inf), np.zeros(len(poses), int)
        if kind in before:
            away_m, nearest = KDTree(positions_of(before[kind])).query(places)
        stays = away_m < _MOVED_M
        if kind not in CROSSING_KINDS:
            under = ground(places) + (above[kind][is_finite] if kind in above else 0)
            stood = np.where(np.isnan(under), poses.z, under)
            poses.z = np.where(stays, poses.z + lift(places), stood)
        elif stays.any():
            own = before[kind], after.get(kind, poses[:0])
            found[kind] = np.r_[_rebuilt(poses[stays], nearest[stays], *own), poses[~stays]].view(
                np.recarray
            )
            kept[kind] = np.r_[np.ones(len(found[kind]) - (~stays).sum(), bool), kept[kind][~stays]]
    # Edited land may call for supports where there were none.
    for kind in (after.keys() - before.keys() - found.keys()) & set(CROSSING_KINDS):
        found[kind], kept[kind] = after[kind], np.ones(len(after[kind]), bool)
    return replace(shown, poses=found).only(kept)


def _update_site(site: Any, made: Any, shown: Any) -> bool:
    """Update a site in place from its edited objects, and tell whether it has moved."""
    away_m = np.linalg.norm((positions_of(shown)[:, None] - positions_of(made))[..., :2], axis=2)
    if len(made) == 1:
        # If the object was duplicated, the site follows the nearest copy.
        one = shown[away_m.argmin()]
        site.radius_m *= one.scale_x / site.scale
        site.x, site.y, site.z, site.yaw, site.scale = one.x, one.y, one.z, one.yaw, one.scale_x
    elif away_m.min() > _MOVED_M:
        site.x, site.y, site.z = positions_of(shown).mean(axis=0)
    return bool(away_m.min() > _MOVED_M)


def with_sites_at(world: World, objects: Objects) -> World:
    """Move each site to its object. A herd's site stays until all of its animals have moved."""
    if not len(sites := SITES.read(world.arrays)):
        return world
    made, regions = props_of(world), world.arrays.get("region")
    for kind, poses in objects.poses.items():
        for number in np.unique(poses.site[poses.site != NONE]).astype(int):
            site, own = sites[number], made[kind][made[kind].site == number]
            if _update_site(site, own, poses[poses.site == number]) and regions is not None:
                site.region = sample(regions, world.grid, site.x, site.y)
    return replace(world, arrays={**world.arrays, SITES.name: SITES.from_records(sites)})


def scaled_objects(objects: Objects, across: float, upward: float) -> Objects:
    """Scale objects with the terrain, so that a bridge's or a wall's modules still meet.

    A model's width and height take the horizontal scale. Its length and pitch follow both.
    """
    found = {kind: poses.copy() for kind, poses in objects.poses.items()}
    for poses in found.values():
        for name in ("x", "y", "scale_x", "scale_z"):
            poses[name] *= across
        poses.z *= upward
        along = poses.scale_y * (across * np.cos(poses.pitch) + 1j * upward * np.sin(poses.pitch))
        poses.scale_y, poses.pitch = abs(along), np.angle(along)
    return replace(objects, poses=found)
