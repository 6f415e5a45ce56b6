"""Materials and modifiers from an earlier release, which stay until the user lets them go."""

import bpy

from ..data.parts import ROLE, is_outdated
from .models import models_of
from .plants.stands import has_plain_tree, renew_tree


def _parts(terrain: bpy.types.Object) -> list[bpy.types.Object]:
    owned = terrain, *terrain.children, *models_of(terrain).values()
    return [each for each in owned if ROLE in each and each.type == "MESH"]


def _has_outdated_material(part: bpy.types.Object) -> bool:
    return bool(part.data.materials) and is_outdated(part.data.materials[0])


def has_outdated_looks(terrain: bpy.types.Object) -> bool:
    return any(_has_outdated_material(each) or has_plain_tree(each) for each in _parts(terrain))


def retire_outdated_looks(terrain: bpy.types.Object) -> None:
    """Make way for the current ones, just before a world is shown. The old stay in the file."""
    for each in _parts(terrain):
        if _has_outdated_material(each):
            each.data.materials[0].use_fake_user, each.data.materials[0] = True, None
        if has_plain_tree(each):
            renew_tree(each)
