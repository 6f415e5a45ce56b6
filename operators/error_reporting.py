"""Shows an operator's error in the sidebar, and cancels the operator."""

import bpy

from ..generators.core.errors import OUT_OF_MEMORY, OrogenError
from ..scene.builders.terrain import find_terrain
from ..scene.data.viewport import redraw_sidebars
from ..scene.edit.sidebar import Owner
from ..scene.single_user import resolve_owner
from .previewing import PREVIEW
from .status import STATUS


def show_error(error: Exception, panel: str = "world") -> None:
    """Show an error in red in one panel of the sidebar."""
    STATUS.say(OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error), True, panel)
    redraw_sidebars()


def cancel_with_error(
    operator: bpy.types.Operator, error: Exception, panel: str = "world"
) -> set[str]:
    """Show and report an error, and return the result for `execute`."""
    show_error(error, panel)
    operator.report({"ERROR"}, STATUS.message)
    return {"CANCELLED"}


class SidebarOperator:
    """Acts on the settings that the sidebar shows."""

    bl_options = {"UNDO"}
    # Whether to dismiss the preview first, since that hides the terrain.
    needs_terrain = False

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        """Do the operator's work. Raise `OrogenError` to cancel it with a message."""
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
            self.act(context, resolve_owner(find_terrain(context.scene), context.scene))
        except (OrogenError, MemoryError) as error:
            return cancel_with_error(self, error)
        PREVIEW.schedule_check(quietly=self.needs_terrain)
        redraw_sidebars()
        return {"FINISHED"}
