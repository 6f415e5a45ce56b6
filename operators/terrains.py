"""Parts a copy of a terrain from the settings that it shares with the original."""

import bpy

from ..generators.errors import OrogenError
from ..scene.editing import show_recipe
from ..scene.sidebar import Owner
from ..scene.terrain import INDEPENDENT, find_terrain, stored_recipe
from .refusal import SidebarOperator


class MakeIndependent(SidebarOperator, bpy.types.Operator):
    """Give this terrain settings of its own: those that it was made with"""

    bl_idname = "orogen.make_independent"
    bl_label = "Make Independent"

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        if (terrain := find_terrain(context.scene)) is None or terrain == owner:
            raise OrogenError("Select a terrain that shares the scene's settings.")
        recipe = stored_recipe(terrain)
        terrain[INDEPENDENT] = True
        show_recipe(terrain, recipe)
