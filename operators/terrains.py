"""Parts a copy of a terrain from the settings that it shares with the original."""

import bpy

from ..generators.errors import OrogenError
from ..scene.independence import make_independent
from ..scene.sidebar import Owner, shares_settings
from ..scene.terrain import find_terrain
from .refusal import SidebarOperator


class MakeIndependent(SidebarOperator, bpy.types.Operator):
    """Give this terrain settings and layers of its own"""

    bl_idname = "orogen.make_independent"
    bl_label = "Make Independent"

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        if shares_settings(terrain := find_terrain(context.scene), context.scene):
            make_independent(terrain, context.scene)
        elif terrain != owner:
            raise OrogenError("Select a duplicated or appended terrain.")
