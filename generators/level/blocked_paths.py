"""Finds the paths that edits have blocked, by walking along each within its own width.

A path is sampled as a strip of stations by lanes, far finer than the map's cells. Each sample has
the ground as a floor, and the top of any obstacle that is level enough, as in Recast. Paths are
walkable as they are made, so ground is only refused where an edit has made it worse.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..algorithms.mesh.render_mesh import normalised
from ..algorithms.mesh.surface import Lattice
from ..algorithms.planar.polylines import arc_lengths, clamp_to_map, unwrapped, wrap_onto_map
from ..core.grid import Grid
from ..pipeline.world import World
from ..schema.play_tables import CROSSINGS, PATHS, places_of
from ..schema.structure_sizes import DEEPEST_SPUR_M
from ..schema.structures import structures_of
from .obstacles import HEADROOM_M, STEP_M, Obstacles, subdivided

# The distance between a strip's samples, and the radius of a player, who so misses no thin wall.
_SPACING_M, _BODY_M = 0.5, 0.45
# Ground that was too steep or too deep already may get this much steeper or deeper. Set by eye.
_SLOPE_MARGIN, _DEPTH_MARGIN_M = 0.2, 0.1
# More than any obstacle's height over the ground, so that one number sorts by sample and height.
_COLUMN_M = 1e4
# Obstacles are looked for five times as far above and below a path as beside it.
_FLATTENING = np.array([1, 1, 0.2])


class Blockage(NamedTuple):
    """Places are x + iy, in metres from the south-west corner."""

    # A row of `PATHS`.
    path: int
    # How far a player gets from the path's start.
    place: complex
    # The middle of the path wherever any of its width is impassable.
    stretches: np.ndarray


class _Strip(NamedTuple):
    """Arrays [station, lane], or [station, 1]. Places and directions are x + iy."""

    places: np.ndarray
    forward: np.ndarray
    # The position in the path's line, as a fractional index of its points.
    point: np.ndarray


class _Ground(NamedTuple):
    """Arrays [station, lane]. The ground of a bridge, viaduct or tunnel is its deck or floor."""

    height: np.ndarray
    # The height of the water's surface, or minus infinity.
    water: np.ndarray
    slope: np.ndarray
    # The slope along the path.
    grade: np.ndarray
    is_deck: np.ndarray


def _strip(world: World, points: np.ndarray, width_m: float) -> _Strip:
    grid = world.period
    along = arc_lengths(line := unwrapped(places_of(points), grid))
    stations = np.linspace(0, along[-1], int(along[-1] / _SPACING_M) + 2)
    middle = np.interp(stations, along, line)
    # The direction turns over the path's width, or the outer lanes would jump at each corner.
    ahead, behind = (np.interp(stations + side * width_m, along, line) for side in (1, -1))
    forward = np.exp(1j * np.angle(ahead - behind))[:, None]
    half = int(width_m / 2 / _SPACING_M)
    places = middle[:, None] + 1j * forward * np.arange(-half, half + 1) * _SPACING_M
    places = wrap_onto_map(clamp_to_map(places, grid), grid)
    return _Strip(places, forward, np.interp(stations, along, np.arange(len(line)))[:, None])


def _highest_water(world: World, places: np.ndarray) -> np.ndarray:
    """Return the highest water at the corners of each place's cell, or minus infinity."""
    axes = zip((places.imag, places.real), world.grid.shape, strict=True)
    row, column = ((each / world.cell_m).astype(int).clip(0, count - 2) for each, count in axes)
    corners = np.stack([row, row, row + 1, row + 1]), np.stack([column, column + 1] * 2)
    height, depth = (world.arrays[name][corners] for name in ("height", "water_depth"))
    return np.where(depth > 0, height + depth, -np.inf).max(axis=0)


def _ground(world: World, path: int, strip: _Strip, gaps: np.ndarray) -> _Ground:
    def at(name: str, shift: complex = 0) -> np.ndarray:
        places = (strip.places + shift).ravel()
        found = Lattice(world.arrays[name], world.cell_m).heights(places.real, places.imag)
        return found.reshape(strip.places.shape).astype(float)

    height, depth, step = at("height"), at("water_depth"), _SPACING_M / 2 * strip.forward
    grade, across = ((at("height", e) - at("height", -e)) / _SPACING_M for e in (step, 1j * step))
    z = PATHS.lines(world.arrays)[path][:, 2]
    deck, is_deck = np.interp(strip.point, np.arange(len(z)), z), np.zeros(height.shape, bool)
    for own, first, last, is_bridge in CROSSINGS.read_rows(world.arrays).tolist():
        if is_bridge and own == path:
            is_deck |= (strip.point >= first) & (strip.point <= last)
    # How far the ground may lie over the deck.
    cover_m = np.full(height.shape, STEP_M)
    for each in (each for each in structures_of(world.arrays) if each.path == path):
        within = (strip.point >= each.first) & (strip.point <= each.last)
        is_deck |= within
        cover_m[within[:, 0]] = np.inf if each.is_tunnel else DEEPEST_SPUR_M
    middle = _middle_of(strip.places)[:, None]
    is_deck &= (abs(middle - places_of(gaps)) > gaps[:, 2]).all(axis=1, keepdims=True)
    is_deck &= deck > height - cover_m
    # A lake may lie over a tunnel.
    depth[np.isinf(cover_m) & (height > deck + HEADROOM_M)] = 0
    grade = np.where(is_deck, np.gradient(deck, _SPACING_M, axis=0), grade)
    water, slope = np.where(depth > 0, height + depth, -np.inf), np.hypot(grade, across * ~is_deck)
    # Between a wet sample and a high bank, that sum would climb the bank and flood a deck's end.
    water = np.where(is_deck, np.minimum(water, _highest_water(world, strip.places)), water)
    return _Ground(np.where(is_deck, deck, height), water, slope, abs(grade), is_deck)


def _is_passable(now: _Ground, before: _Ground, walking: Any) -> np.ndarray:
    limit = np.tan(np.radians(walking.slope_degrees))
    deepest_m = np.maximum(walking.wade_m, before.water - before.height + _DEPTH_MARGIN_M)
    passable = now.water - now.height <= deepest_m
    passable &= now.slope <= np.maximum(limit, before.slope + _SLOPE_MARGIN)
    return passable & (now.grade <= np.maximum(limit, before.grade + _SLOPE_MARGIN))


def _points_near(middles: np.ndarray, reach_m: float, obstacles: Obstacles) -> np.ndarray:
    """Return rows of x, y, z and the normal's z for points all over the obstacles by the paths.

    `middles` are rows of x, y and z along the paths.
    """
    tree, found = KDTree(middles * _FLATTENING), [np.empty((0, 4))]

    def is_near(places: np.ndarray, size_m: np.ndarray) -> np.ndarray:
        away_m = tree.query(places * _FLATTENING, distance_upper_bound=reach_m + size_m.max())[0]
        return away_m < reach_m + size_m

    for mesh in obstacles.meshes():
        a, b, c = np.moveaxis(subdivided(mesh, _SPACING_M, is_near), 1, 0)
        points = np.c_[(a + b + c) / 3, abs(normalised(np.cross(b - a, c - a))[:, 2])]
        # A fine mesh gives far more points than are needed.
        found.append(points[np.unique((points * 5).round(), axis=0, return_index=True)[1]])
    return np.concatenate(found)


def _floors(
    strip: _Strip,
    ground: _Ground,
    is_solid: np.ndarray,
    tree: KDTree,
    points: np.ndarray,
    walking: Any,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return where the ground has headroom, and the sample and z of each floor on an obstacle."""
    places, height = strip.places.ravel(), ground.height.ravel()
    pairs = KDTree(np.c_[places.real, places.imag]).sparse_distance_matrix(
        tree, _BODY_M, output_type="ndarray"
    )
    samples, (z, upward) = pairs["i"], points[pairs["j"], 2:].T
    over_m = (z - height[samples]).clip(-_COLUMN_M / 3, _COLUMN_M / 3)
    stacked = np.sort(keys := samples * _COLUMN_M + over_m)

    def has_headroom(floors: np.ndarray) -> np.ndarray:
        knee, head = (np.searchsorted(stacked, floors + each) for each in (STEP_M, HEADROOM_M))
        return knee == head

    is_floor = (upward >= np.cos(np.radians(walking.slope_degrees))) & has_headroom(keys)
    is_floor &= (over_m > -STEP_M) | ~is_solid.flat[samples]
    is_floor &= ground.water.flat[samples] - z <= walking.wade_m
    distinct = np.unique((keys[is_floor] * 5).round(), return_index=True)[1]
    is_clear = has_headroom(np.arange(len(places)) * _COLUMN_M).reshape(strip.places.shape)
    return is_clear, samples[is_floor][distinct], z[is_floor][distinct]


def _last_station(
    passable: np.ndarray, height: np.ndarray, samples: np.ndarray, z: np.ndarray
) -> int:
    """Return the last station that can be reached from the first, or -1 if none can be stood on."""
    labels, count = ndimage.label(passable)
    on_ground = np.flatnonzero(passable)
    areas = np.r_[count + 1 + np.arange(len(z)), labels.flat[on_ground]]
    stations, lanes = np.divmod(np.r_[samples, on_ground], passable.shape[1])
    if len(z):
        # Floors are linked if their samples are neighbours, and their heights a step apart.
        nodes = np.c_[stations, lanes, np.r_[z, height.flat[on_ground]] / STEP_M]
        pairs = KDTree(nodes[: len(z)]).sparse_distance_matrix(
            KDTree(nodes), 1.01, np.inf, output_type="ndarray"
        )
        links = np.ones(len(pairs), bool), (areas[pairs["i"]], areas[pairs["j"]])
        graph = sparse.coo_matrix(links, (count + 1 + len(z),) * 2)
        areas = connected_components(graph, directed=False)[1][areas]
    return int(stations[np.isin(areas, areas[stations == 0])].max(initial=-1))


def _has_ground(solid: np.ndarray, grid: Grid, places: np.ndarray) -> np.ndarray:
    rows, columns = solid.shape
    row = (places.imag * rows / grid.length_m).astype(int).clip(0, rows - 1)
    return solid[row, (places.real * columns / grid.width_m).astype(int).clip(0, columns - 1)]


def _middle_of(values: np.ndarray) -> np.ndarray:
    """Return the middle lane of an array [station, lane]."""
    return values[:, values.shape[1] // 2]


def blocked_paths(
    world: World, unedited: World, solid: np.ndarray, obstacles: Obstacles, chosen: np.ndarray
) -> list[Blockage]:
    """Return those of the `chosen` rows of `PATHS` that cannot be walked from end to end.

    `solid` tells which cells are no holes. It may be finer than the world's grid.
    """
    paths, lines = PATHS.read(world.arrays), PATHS.lines(world.arrays)
    walking, measured, middles = world.recipe.section("walking"), [], []
    for path in np.flatnonzero(chosen).tolist():
        strip = _strip(world, lines[path], paths.width_m[path])
        now, middle = _ground(world, path, strip, obstacles.gaps), _middle_of(strip.places)
        unscaled = strip._replace(places=strip.places * unedited.cell_m / world.cell_m)
        before = _ground(unedited, path, unscaled, np.empty((0, 3)))
        measured.append((path, strip, now, _is_passable(now, before, walking)))
        # The user's bridge over a trench lies where the ground was before.
        middles += [np.c_[middle.real, middle.imag, _middle_of(e.height)] for e in (now, before)]
    if not measured:
        return []
    reach_m = float(paths.width_m.max()) / 2 + 2 * _SPACING_M
    points = _points_near(np.vstack(middles), reach_m, obstacles)
    tree, found = KDTree(points[:, :2]), []
    for path, strip, now, is_passable in measured:
        is_solid = _has_ground(solid, world.grid, strip.places) | now.is_deck
        passable, samples, z = is_passable & is_solid, np.empty(0, int), np.empty(0)
        if len(points):
            is_clear, samples, z = _floors(strip, now, is_solid, tree, points, walking)
            passable &= is_clear
        if (last := _last_station(passable, now.height, samples, z)) < len(passable) - 1:
            middle = _middle_of(strip.places)
            found.append(Blockage(path, middle[last + 1], middle[~passable.all(axis=1)]))
    return found
