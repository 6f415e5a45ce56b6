"""Small buttons that act on a terrain's settings as a whole."""

import bpy
from bpy.props import IntProperty

from ..generators.core.errors import OrogenError
from ..scene.builders.terrain import find_terrain
from ..scene.edit.sidebar import Owner, shares_settings
from ..scene.single_user import make_independent
from .error_reporting import SidebarOperator


class MakeIndependent(SidebarOperator, bpy.types.Operator):
    """Give this terrain settings and layers of its own"""

    bl_idname = "orogen.make_independent"
    bl_label = "Make Independent"

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        if shares_settings(terrain := find_terrain(context.scene), context.scene):
            make_independent(terrain, context.scene)
        elif terrain != owner:
            raise OrogenError("Select a duplicated or appended terrain.")


class PickResolution(SidebarOperator, bpy.types.Operator):
    """Make the world with this many samples along its longer side"""

    bl_idname = "orogen.pick_resolution"
    bl_label = "Pick Resolution"
    bl_options = {"UNDO", "INTERNAL"}
    __annotations__ = {"resolution": IntProperty(name="Resolution", default=1025)}

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        owner.orogen.resolution = self.resolution
