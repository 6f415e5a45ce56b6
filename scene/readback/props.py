"""Where the props stand in a scene, and which of them the user has replaced."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...generators.level.prototypes import Model
from ...generators.schema.play_tables import NONE
from ...generators.views.props import POSES
from ..builders.play.props import ATTRIBUTES, PROP_ROLES, is_replaced
from ..builders.points.ground import Ground
from ..builders.points.hand_work import meant_lifts
from ..builders.terrain import stored_recipe
from ..data.instancers import INSTANCER
from ..data.parts import ROLE
from ..data.spaces import in_map_space, transform_points
from .drawn import drawn_parts
from .plants import is_instancing, read_models
from .surfaces import read_geometry


class ShownProps(NamedTuple):
    """The props as a scene shows them, and the year that it shows."""

    # By kind, the `POSES` of all years, in the terrain's space.
    poses: dict[str, Any]
    # By kind, the user's models, or [] for Orogen's. A pose uses its variant modulo their count.
    models: dict[str, list[Model]]
    year: int
    # By kind, how far above the ground the user has put each pose.
    lifts: dict[str, np.ndarray]


def _rows(points: bpy.types.Object, ground: Ground) -> np.ndarray:
    """Return rows of `POSES`, with each pose's lift as a last column."""
    terrain = ground.terrain
    found = read_geometry(points.data, False, "scale", *ATTRIBUTES)
    matrix, count = in_map_space(points, terrain), len(found.vertices)
    defaults = dict.fromkeys(ATTRIBUTES, 0) | {"year": NONE, "site": NONE, "scale": np.zeros(count)}
    columns: dict[str, Any] = defaults | found.attributes
    scale = np.broadcast_to(columns.pop("scale").reshape(count, -1), (count, 3))
    columns["yaw"] = columns["yaw"] + matrix.to_euler().z
    columns |= zip("xyz", transform_points(found.vertices, matrix).T, strict=True)
    columns |= zip(("scale_x", "scale_y", "scale_z"), scale.T * matrix.median_scale, strict=True)
    return np.c_[POSES.rows(**columns), meant_lifts(points, ground)][(scale > 0).all(axis=1)]


def _year(terrain: bpy.types.Object, parts: list[bpy.types.Object]) -> int:
    # Prefer the modifiers' year, which may have been changed without the add-on.
    groups = filter(None, (INSTANCER.sockets(each, "Instances") for each in parts))
    years = (group["Year"].default_value for group in groups if "Year" in group)
    history = stored_recipe(terrain).section("history")
    return min(next(years, history.year), history.years)


def read_props(scene: bpy.types.Scene, terrain: bpy.types.Object) -> ShownProps:
    """Read all kinds that are not deleted or disabled in renders. Call it in Object Mode."""
    drawn = drawn_parts(scene, terrain)
    parts = [e for e in drawn if e[ROLE] in PROP_ROLES and is_instancing(e) and e.data.vertices]
    poses, models, lifts, ground = {}, {}, {}, Ground(scene, terrain)
    for role, kind in PROP_ROLES.items():
        # The user may have duplicated a kind's object.
        if own := [each for each in parts if each[ROLE] == role]:
            rows = np.vstack([_rows(each, ground) for each in own])
            poses[kind], lifts[kind] = POSES.read({POSES.name: rows[:, :-1].copy()}), rows[:, -1]
            models[kind] = read_models(own[0]) if is_replaced(own[0]) else []
    return ShownProps(poses, models, _year(terrain, parts), lifts)
