"""Each kind of prop's points, its hidden models, and the modifier that joins the two."""

from typing import Any

import bpy
import numpy as np

from ....generators.pipeline.world import World
from ....generators.views.prop_models import prop_sheet
from ....generators.views.props import PROPS, props_of
from ...data.instancers import INSTANCER
from ...data.meshes import add_point_values, set_points
from ...data.parts import ROLE, part, parts_among, role_of, set_look
from ..materials.plain import plain_material
from ..materials.props import prop_material
from ..models import drop_models, hidden_models, offer_models
from .prop_nodes import kind_tree
from .retiring import retire

PROP_ROLES = {role_of(kind): kind for kind in PROPS}
# The columns of `POSES` that are attributes as they are. The three scales are one, `scale`.
ATTRIBUTES = ("yaw", "pitch", "variant", "year", "site")


def is_replaced(points: bpy.types.Object) -> bool:
    model, members = (INSTANCER.sockets(points, node) for node in ("Model", "Collection"))
    if members and members["Collection"].default_value:
        return True
    chosen = model and model["Object"].default_value
    return bool(chosen and chosen.get(ROLE) != f"{points[ROLE]} model")


def _show_kind(
    scene: bpy.types.Scene, terrain: bpy.types.Object, world: World, kind: str, poses: Any
) -> None:
    points = part(scene, terrain, role_of(kind))
    models = hidden_models(scene, terrain, points)
    set_look(models, prop_sheet(kind), plain_material if world.low_poly else prop_material)
    set_points(points.data, np.c_[poses.x, poses.y, poses.z] - world.grid.centre_m)
    add_point_values(points.data, "scale", np.c_[poses.scale_x, poses.scale_y, poses.scale_z])
    for name in ATTRIBUTES:
        add_point_values(points.data, name, poses[name])
    points.data.update()
    INSTANCER.give(points, kind_tree)
    offer_models(points, models)


def show_props(scene: bpy.types.Scene, terrain: bpy.types.Object, world: World) -> None:
    found = props_of(world)
    for kind, poses in found.items():
        _show_kind(scene, terrain, world, kind, poses)
    for points in parts_among(scene, terrain, PROP_ROLES):
        if PROP_ROLES[points[ROLE]] not in found:
            retire(points, INSTANCER, is_replaced(points))
    for role in PROP_ROLES.keys() - {e[ROLE] for e in parts_among(scene, terrain, PROP_ROLES)}:
        drop_models(scene, terrain, role)
