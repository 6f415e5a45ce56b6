"""Each kind of prop's points, its hidden models, and the modifier that joins the two."""

from typing import Any

import bpy
import numpy as np

from ....generators.views.display import Display
from ....generators.views.prop_models import prop_sheet
from ....generators.views.props import POSES, PROPS, props_of
from ...data.instancers import INSTANCER
from ...data.parts import ROLE, ensure_part, find_part, find_parts, role_of, set_mesh_and_material
from ..materials.plain import plain_material
from ..materials.props import prop_material
from ..models import assign_models, drop_models, ensure_models
from ..points.ground import Ground
from ..points.hand_work import read_hand_work
from ..points.own_data import has_own_data, release_converted
from ..points.world_points import Points
from ..points.writing import write_points
from .lining import lining_material
from .prop_nodes import prop_kind_tree
from .retiring import remove_or_empty

PROP_ROLES = {role_of(kind): kind for kind in PROPS}
# The columns of `POSES` that become attributes of the same name. The three scale columns become one
# vector, `scale`.
ATTRIBUTES = ("yaw", "pitch", "variant", "year", "site")
_NO_POSES = POSES.read({})


def is_replaced(points: bpy.types.Object) -> bool:
    """Tell whether the modifier draws anything other than Orogen's models for this kind."""
    model, members = (INSTANCER.sockets(points, node) for node in ("Model", "Collection"))
    if members and members["Collection"].default_value:
        return True
    chosen = model and model["Object"].default_value
    return bool(chosen and chosen.get(ROLE) != f"{points[ROLE]} model")


def _points(display: Display, poses: Any) -> Points:
    values = {"scale": np.c_[poses.scale_x, poses.scale_y, poses.scale_z]}
    values |= {name: poses[name] for name in ATTRIBUTES}
    places = np.c_[poses.x, poses.y, poses.z] - display.world.grid.centre_m
    return Points(places, values, display.world.recipe["seed"], display.is_kept)


def _holds_hand_work(points: bpy.types.Object, made: Points, ground: Ground) -> bool:
    return has_own_data(points, made.values) or not read_hand_work(points, ground).is_empty


def show_props(scene: bpy.types.Scene, terrain: bpy.types.Object, display: Display) -> None:
    """Create, update or remove the points and the models of each kind of prop.

    A kind that the world lacks keeps its object for as long as that holds hand work.
    """
    found, ground = props_of(display.world), Ground(scene, terrain)
    material = plain_material if display.world.low_poly else prop_material
    for role, kind in PROP_ROLES.items():
        release_converted(scene, terrain, role)
        made = _points(display, found.get(kind, _NO_POSES))
        if points := (ensure_part if kind in found else find_part)(scene, terrain, role):
            write_points(points, made, ground)
        if points and (kind in found or _holds_hand_work(points, made, ground)):
            models = ensure_models(scene, terrain, points)
            set_mesh_and_material(
                models, prop_sheet(kind), lining_material if kind == "tunnel" else material
            )
            INSTANCER.ensure(points, prop_kind_tree)
            assign_models(points, models)
        elif points:
            # Without the original, a duplicate would be taken for it.
            has_duplicate = len(find_parts(scene, terrain, [role])) > 1
            remove_or_empty(points, INSTANCER, is_replaced(points) or has_duplicate)
        if not find_part(scene, terrain, role):
            drop_models(scene, terrain, role)
