"""Each kind of prop's points, its hidden models, and the modifier that joins the two."""

from typing import Any

import bpy
import numpy as np

from ....generators.pipeline.world import World
from ....generators.views.prop_models import prop_sheet
from ....generators.views.props import PROPS, props_of
from ...data.instancers import INSTANCER
from ...data.meshes import add_point_values, set_points
from ...data.parts import ROLE, ensure_part, find_parts, role_of, set_mesh_and_material
from ..materials.plain import plain_material
from ..materials.props import prop_material
from ..models import assign_models, drop_models, ensure_models
from .prop_nodes import prop_kind_tree
from .retiring import remove_or_empty

PROP_ROLES = {role_of(kind): kind for kind in PROPS}
# The columns of `POSES` that become attributes of the same name. The three scale columns become one
# vector, `scale`.
ATTRIBUTES = ("yaw", "pitch", "variant", "year", "site")


def is_replaced(points: bpy.types.Object) -> bool:
    """Tell whether the modifier draws anything other than Orogen's models for this kind."""
    model, members = (INSTANCER.sockets(points, node) for node in ("Model", "Collection"))
    if members and members["Collection"].default_value:
        return True
    chosen = model and model["Object"].default_value
    return bool(chosen and chosen.get(ROLE) != f"{points[ROLE]} model")


def _show_kind(
    scene: bpy.types.Scene, terrain: bpy.types.Object, world: World, kind: str, poses: Any
) -> None:
    points = ensure_part(scene, terrain, role_of(kind))
    models = ensure_models(scene, terrain, points)
    set_mesh_and_material(
        models, prop_sheet(kind), plain_material if world.low_poly else prop_material
    )
    set_points(points.data, np.c_[poses.x, poses.y, poses.z] - world.grid.centre_m)
    add_point_values(points.data, "scale", np.c_[poses.scale_x, poses.scale_y, poses.scale_z])
    for name in ATTRIBUTES:
        add_point_values(points.data, name, poses[name])
    points.data.update()
    INSTANCER.ensure(points, prop_kind_tree)
    assign_models(points, models)


def show_props(scene: bpy.types.Scene, terrain: bpy.types.Object, world: World) -> None:
    """Create, update or remove the points and the models of each kind of prop."""
    found = props_of(world)
    for kind, poses in found.items():
        _show_kind(scene, terrain, world, kind, poses)
    for points in find_parts(scene, terrain, PROP_ROLES):
        if PROP_ROLES[points[ROLE]] not in found:
            remove_or_empty(points, INSTANCER, is_replaced(points))
    for role in PROP_ROLES.keys() - {e[ROLE] for e in find_parts(scene, terrain, PROP_ROLES)}:
        drop_models(scene, terrain, role)
