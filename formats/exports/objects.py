"""A level's buildings, gates, bridges and other objects: their models, and where each stands."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...generators.algorithms.planar.distances import kd_tree
from ...generators.algorithms.planar.polylines import resample, unwrap_near, wrap_onto_map
from ...generators.level.level import Level
from ...generators.level.objects import Objects, is_obstacle, lod_distances_m, positions_of
from ...generators.pipeline.world import World
from ...generators.schema.play_tables import NONE, PATHS, WALLS, bearing_degrees, int_or_none
from ...generators.schema.structures import is_of_stone, structures_of
from ...generators.views.props import crossings_of
from .axes import facing_forward, in_unity
from .items import Item
from .models import model_items
from .output import Entry, Output
from .own_objects import write_own_objects

# A module (one segment of a wall or bridge) further than this from its line has been moved.
_OFF_LINE_M = 1
# The kind of module whose crossing each kind of support belongs to.
_LAID_WITH = {"trestle": "bridge"} | dict.fromkeys(("parapet", "arch", "pier"), "viaduct")


def _write_model(output: Output, objects: Objects, kind: str, variant: int) -> Entry:
    name, model = f"{kind}_{variant}", objects.model(kind, variant)
    lods = model_items(output, "objects", name, model)
    items = [item for each in lods for item in each]
    colliders = lods[0] if is_obstacle(kind) else []
    if simple := objects.simple_collider(kind):
        colliders = [Item(f"{name}_collider", simple)]
        items += colliders
    turned = [replace(item, mesh=facing_forward(item.mesh)) for item in items]
    meshes = output.meshes(f"objects/{name}", turned)
    return {
        "name": name,
        "kind": kind,
        "variant": variant,
        "lods": [[meshes[item.name] for item in each] for each in lods],
        "distances_m": lod_distances_m(model),
        "colliders": [meshes[item.name] for item in colliders],
    }


def _lines_under(world: World, given: dict[int, np.ndarray], poses: Any) -> np.ndarray:
    """Return the number of the wall or crossing that each pose is a segment of, or NONE."""
    grid, lines = world.period, {}
    for number, points in given.items():
        line = points[:, 0].astype(float) + 1j * points[:, 1]
        lines[number] = wrap_onto_map(
            resample(unwrap_near(line[0], line, grid), _OFF_LINE_M)[0], grid
        )
    if not lines:
        return np.full(len(poses), NONE)
    owners = np.repeat(list(lines), [len(line) for line in lines.values()])
    tree = kd_tree(np.concatenate(list(lines.values())), grid)
    away_m, nearest = tree.query(positions_of(poses)[:, :2])
    # A module is a chord, which cuts the corner of a bend.
    return np.where(away_m < _OFF_LINE_M + 2 * poses.scale_y, owners[nearest], NONE)


def _rounded(values: np.ndarray) -> list[Any]:
    return values.astype(float).round(4).tolist()


def write_objects(output: Output, level: Level) -> Entry:
    """Write the objects' models. Return their part of the manifest, which is empty without any."""
    world, objects, listed = level.world, level.objects, []
    # As `features.crossings` lists them, each with the kind of prop that it is laid of.
    crossings = [
        ("viaduct" if is_stone else each.kind, each.points)
        for each, is_stone in zip(crossings_of(world), is_of_stone(world.arrays), strict=True)
    ]
    lines = PATHS.lines(world.arrays)
    crossings += [
        ("viaduct", lines[each.path][each.first : each.last + 1])
        for each in structures_of(world.arrays)
        if not (each.is_tunnel or each.is_repeat)
    ]
    models: dict[tuple[str, int], int] = {}
    for kind, poses in objects.poses.items():
        variants = objects.variants(kind).tolist()
        for variant in sorted(set(variants)):
            models[kind, variant] = len(models)
        crossed = {
            n: points
            for n, (own, points) in enumerate(crossings)
            if own == _LAID_WITH.get(kind, kind)
        }
        walls = dict(enumerate(WALLS.lines(world.arrays))) if kind == "wall" else {}
        columns = {
            "model": [models[kind, variant] for variant in variants],
            "position": _rounded(in_unity(positions_of(poses))),
            "yaw_degrees": _rounded(bearing_degrees(poses.yaw.astype(float))),
            "pitch_degrees": _rounded(np.degrees(poses.pitch)),
            "scale": _rounded(in_unity(np.c_[poses.scale_x, poses.scale_y, poses.scale_z])),
            "site": list(map(int_or_none, poses.site)),
            "crossing": list(map(int_or_none, _lines_under(world, crossed, poses))),
            "wall": list(map(int_or_none, _lines_under(world, walls, poses))),
        }
        listed += [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
    written = output.each("objects", lambda each: _write_model(output, objects, *each), models)
    own_models, own_listed = write_own_objects(output, level, len(written))
    listed += own_listed
    return {"models": written + own_models, "objects": listed} if listed else {}
