"""Keeps a world's sites, paths and objects together with land and objects that were edited."""

from collections.abc import Callable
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
from ..views.props import POSES, props_of
from .objects import CROSSING_KINDS, Objects, positions_of

# Gives a height, or a change in height, for rows that start with x and y.
Heights = Callable[[np.ndarray], np.ndarray]
# Less is a rounding error.
_MOVED_M = 0.02


def lifted(world: World, lift: Heights) -> World:
    """Return a world whose places and lines have risen and sunk with the land."""
    arrays = dict(world.arrays)
    for table in (REGIONS, SITES, CELLS, PROVINCES, PEOPLES):
        if len(rows := table.read(arrays)):
            rows.z += lift(positions_of(rows))
            arrays[table.name] = table.stored(rows)
    for lines in (PATHS, WALLS, MIGRATIONS, BORDERS):
        if (name := lines.names[1]) in arrays:
            rise = lift(points := arrays[name].copy())
            points[:, 2] += _spanning(rise, world) if lines is PATHS else rise
            arrays[name] = points
    return replace(world, arrays=arrays)


def _spanning(rise: np.ndarray, world: World) -> np.ndarray:
    """A bridge follows its two ends, and not the bed between them."""
    firsts = np.r_[0, PATHS.read(world.arrays).length.astype(int).cumsum()]
    for path, first, last, is_bridge in CROSSINGS.extended(world.arrays).astype(int).tolist():
        if is_bridge:
            own = rise[firsts[path] + first : firsts[path] + last + 1]
            own[:] = np.linspace(own[0], own[-1], len(own))
    return rise


def _owned(kind: str, poses: Any, sites: Any) -> np.ndarray:
    """Return each pose's site. A point that was added by hand may name any."""
    own = [n for n, each in enumerate(sites.kind) if Site(int(each)).key == kind]
    return np.where(np.isin(poses.site, own), poses.site, NONE)


def is_on_map(places: np.ndarray, grid: Grid) -> np.ndarray:
    """`places` count from the middle of the map."""
    return (abs(places[:, :2]) <= grid.centre_m[:2] + _MOVED_M).all(axis=1)


def placed(shown: Objects, made: World, edited: World, lift: Heights, ground: Heights) -> Objects:
    """Return a scene's objects from the map's corner, and without those beyond the map.

    One that is where it was made follows the land. Any other is stood on it, but for a crossing.
    """
    before, after, sites = props_of(made), props_of(edited), SITES.read(made.arrays)
    centre, found, kept = made.grid.centre_m, {}, {}
    for kind, given in shown.poses.items():
        poses = found[kind] = given[np.isfinite(POSES.stored(given)).all(axis=1)]
        poses.x, poses.y, poses.z = (places := positions_of(poses) + centre).T
        poses.site = _owned(kind, poses, sites)
        kept[kind] = is_on_map(places - centre, made.grid)
        away_m, twin = np.full(len(poses), np.inf), np.zeros(len(poses), int)
        if kind in before:
            away_m, twin = KDTree(positions_of(before[kind])).query(places)
        stays = away_m < _MOVED_M
        if kind not in CROSSING_KINDS:
            under = ground(places)
            stood = np.where(np.isnan(under), poses.z, under)
            poses.z = np.where(stays, poses.z + lift(places), stood)
        elif stays.any():
            for name in ("z", "pitch", "scale_y"):
                poses[name][stays] += (after[kind][name] - before[kind][name])[twin[stays]]
    return replace(shown, poses=found).only(kept)


def _follow(site: Any, made: Any, shown: Any) -> bool:
    """Give a site the changes of its objects, and tell whether it has moved."""
    away_m = np.linalg.norm((positions_of(shown)[:, None] - positions_of(made))[..., :2], axis=2)
    if len(made) == 1:
        # Of an object and its copies, the site keeps the nearest.
        one = shown[away_m.argmin()]
        site.radius_m *= one.scale_x / site.scale
        site.x, site.y, site.z, site.yaw, site.scale = one.x, one.y, one.z, one.yaw, one.scale_x
    elif away_m.min() > _MOVED_M:
        site.x, site.y, site.z = positions_of(shown).mean(axis=0)
    return bool(away_m.min() > _MOVED_M)


def with_sites_at(world: World, objects: Objects) -> World:
    """Move each site to its object. A herd's stays until all of its animals have left."""
    if not len(sites := SITES.read(world.arrays)):
        return world
    made, regions = props_of(world), world.arrays.get("region")
    for kind, poses in objects.poses.items():
        for number in np.unique(poses.site[poses.site != NONE]).astype(int):
            site, own = sites[number], made[kind][made[kind].site == number]
            if _follow(site, own, poses[poses.site == number]) and regions is not None:
                site.region = sample(regions, world.grid, site.x, site.y)
    return replace(world, arrays={**world.arrays, SITES.name: SITES.stored(sites)})


def scaled_objects(objects: Objects, across: float, upward: float) -> Objects:
    """Models keep their shape, as plants do, but a crossing's modules must still meet."""
    found = {kind: poses.copy() for kind, poses in objects.poses.items()}
    for poses in found.values():
        for name in ("x", "y", "scale_x", "scale_z"):
            poses[name] *= across
        poses.z *= upward
        along = poses.scale_y * (across * np.cos(poses.pitch) + 1j * upward * np.sin(poses.pitch))
        poses.scale_y, poses.pitch = abs(along), np.angle(along)
    return replace(objects, poses=found)
