"""What a player may bump into or walk on, besides the land: objects that were added or moved."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.surface import Lattice
from ..pipeline.world import World
from ..schema.site_sizes import SPAN_M
from ..views.lines import shown_year
from ..views.props import props_of
from .gameplay_edits import scaled_objects
from .level import Level
from .objects import SPANNING_KINDS, Objects, is_obstacle
from .own_objects import OwnObject, triangles_of_model

# A player steps over what is lower than this, and under what is higher than that.
STEP_M, HEADROOM_M = 0.5, 1.8
# A prop counts as moved from this difference in its place, heading or scale.
_MOVED = 0.1
# The steepest ground, as rise over run, on which obstacles are sure to be found.
_STEEPEST = 2
# The kinds of prop that carry a path.
_FLOORS = {"bridge", "viaduct", "tunnel"}


@dataclass(frozen=True, eq=False)
class Obstacles:
    """Positions are in metres from the south-west corner."""

    # Yields the corners [triangle, corner, axis] of one object at a time, which bounds the memory.
    meshes: Callable[[], Iterator[np.ndarray]] = lambda: iter(())
    # Rows of x, y and radius, within which a bridge, viaduct or tunnel has lost its floor.
    gaps: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))


def subdivided(
    triangles: np.ndarray, edge_m: float, is_near: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """Halve triangles along their longest edge until none is longer than `edge_m`.

    `is_near` takes their middles and their longest edges' lengths, and tells which to keep.
    """
    done = [triangles[:0]]
    while len(triangles):
        lengths = np.linalg.norm(triangles - np.roll(triangles, -1, axis=1), axis=2)
        longest_m = lengths.max(axis=1)
        near, small = is_near(triangles.mean(axis=1), longest_m), longest_m <= edge_m
        done.append(triangles[near & small])
        split = np.flatnonzero(near & ~small)
        first = lengths[split].argmax(axis=1)
        a, b, c = (triangles[split, (first + turn) % 3] for turn in range(3))
        triangles = np.r_[np.stack([a, (a + b) / 2, c], 1), np.stack([(a + b) / 2, b, c], 1)]
    return np.concatenate(done)


def obstructed_samples(world: World, obstacles: Obstacles) -> np.ndarray:
    """Tell which samples have an obstacle between a step and a head's height over the ground."""
    grid, found = world.grid, np.zeros(world.grid.shape, bool)
    land, size = Lattice(world.arrays["height"], grid.cell_m), [grid.width_m, grid.length_m]

    def is_near(middles: np.ndarray, reach_m: np.ndarray) -> np.ndarray:
        places = middles[:, :2].clip(0, size)
        is_on_map = (abs(places - middles[:, :2]) <= reach_m[:, None]).all(axis=1)
        over_m = abs(middles[:, 2] - land.heights(*places.T))
        return is_on_map & (over_m < HEADROOM_M + (1 + _STEEPEST) * reach_m)

    for mesh in obstacles.meshes():
        # Corners are then at most a cell apart, so a wall's samples leave no gap.
        corners = subdivided(mesh, grid.cell_m, is_near)
        places = corners[..., :2].clip(0, size)
        over_m = corners[..., 2] - land.heights(*places.reshape(-1, 2).T).reshape(-1, 3)
        blocks = (over_m.min(axis=1) < HEADROOM_M) & (over_m.max(axis=1) > STEP_M)
        column, row = np.rint(places[blocks].reshape(-1, 2) / grid.cell_m).astype(int).T
        found[row, column] = True
    return found


def _unmatched(poses: Any, among: Any, kind: str) -> np.ndarray:
    """Tell which poses are not `among` the others. Only what spans is moved up or down."""

    def rows(each: Any) -> np.ndarray:
        heading = np.cos(each.yaw), np.sin(each.yaw)
        return np.c_[each.x, each.y, each.z * (kind in SPANNING_KINDS), *heading, each.scale_x]

    if among is None or poses is None:
        return np.ones(0 if poses is None else len(poses), bool)
    return KDTree(rows(among)).query(rows(poses))[0] > _MOVED


def posed(triangles: np.ndarray, pose: Any) -> np.ndarray:
    x, y, z = np.moveaxis(triangles * [pose.scale_x, pose.scale_y, pose.scale_z], -1, 0)
    tilted = (y + 1j * z) * np.exp(1j * pose.pitch)
    turned = (x + 1j * tilted.real) * np.exp(1j * pose.yaw)
    return np.stack([turned.real + pose.x, turned.imag + pose.y, tilted.imag + pose.z], axis=-1)


def obstacles_of(level: Level, unedited: World) -> Obstacles:
    """Return a level's own objects, and those of its props that `unedited` has elsewhere or lacks.

    Gates are no obstacles, since they open.
    """
    world, objects, year = level.world, level.objects, shown_year(level.world)
    made = Objects(props_of(unedited)).in_year(year)
    former = dict(scaled_objects(made, world.cell_m / unedited.cell_m, 1).poses)
    # Bridges, viaducts and tunnels follow the land at their ends.
    spans = Objects(props_of(world)).in_year(year).poses
    former |= {kind: spans.get(kind) for kind in SPANNING_KINDS}

    def meshes() -> Iterator[np.ndarray]:
        yield from (
            each + level.grid.centre_m for each in map(OwnObject.triangles, level.own_objects)
        )
        for kind, poses in objects.poses.items():
            if kind == "gate" or not is_obstacle(kind):
                continue
            moved, box = _unmatched(poses, former.get(kind), kind), objects.simple_collider(kind)
            for pose, variant in zip(poses[moved], objects.variants(kind)[moved], strict=True):
                shape = box.vertices[box.faces] if box else shape_of(kind, int(variant))
                yield posed(shape, pose)

    shape_of = cache(lambda kind, variant: triangles_of_model(objects.model(kind, variant)))
    gaps = [np.empty((0, 3))]
    for kind in spans.keys() & _FLOORS:
        lost = spans[kind][_unmatched(spans[kind], objects.poses.get(kind), kind)]
        gaps.append(np.c_[lost.x, lost.y, lost.scale_y * SPAN_M / 2])
    return Obstacles(meshes, np.vstack(gaps))
