"""What the buttons share: a mistake is shown in the sidebar, and cancels the operator."""

import bpy

from ..generators.core.errors import OUT_OF_MEMORY, OrogenError
from ..scene.builders.terrain import find_terrain
from ..scene.data.viewport import redraw_sidebars
from ..scene.edit.sidebar import Owner
from ..scene.single_user import settled_owner
from .previewing import PREVIEW
from .status import STATUS


def explain(error: Exception, panel: str = "world") -> None:
    STATUS.say(OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error), True, panel)
    redraw_sidebars()


def refuse(operator: bpy.types.Operator, error: Exception, panel: str = "world") -> set[str]:
    explain(error, panel)
    operator.report({"ERROR"}, STATUS.message)
    return {"CANCELLED"}


class SidebarOperator:
    """Acts on the settings that the sidebar shows."""

    bl_options = {"UNDO"}
    # Whether it works on the terrain itself, which a preview hides.
    needs_terrain = False

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not context.scene.library

    def execute(self, context: bpy.types.Context) -> set[str]:
        if STATUS.failed:
            STATUS.say("")
        if self.needs_terrain:
            PREVIEW.dismiss()
        try:
            self.act(context, settled_owner(find_terrain(context.scene), context.scene))
        except (OrogenError, MemoryError) as error:
            return refuse(self, error)
        PREVIEW.nudge(quietly=self.needs_terrain)
        redraw_sidebars()
        return {"FINISHED"}
