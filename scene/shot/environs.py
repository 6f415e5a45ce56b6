"""The rest of the world around a terrain that is a box. It takes the place of the backdrop."""

import bpy

from ...generators.pipeline.world import World
from ...generators.views.environs import environs_of
from ..builders.apply_display import apply_display
from ..builders.models import drop_models, models_of
from ..data.parts import ROLE, ensure_part, find_part, remove_object

ENVIRONS = "environs"


def show_environs(scene: bpy.types.Scene, terrain: bpy.types.Object, box: World) -> None:
    """Add the base's land as a child of the terrain, with its water and plants as its own."""
    apply_display(ensure_part(scene, terrain, ENVIRONS), environs_of(box), scene)


def remove_environs(scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
    if not (root := find_part(scene, terrain, ENVIRONS)):
        return
    for child in [each for each in root.children if ROLE in each and each.type == "MESH"]:
        remove_object(child)
    for role in models_of(root):
        drop_models(scene, root, role)
    remove_object(root)
