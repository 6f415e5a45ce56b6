"""Says in the viewport that it shows a preview, since the sidebar may be scrolled or closed."""

import bpy
import blf

from ..operators.status import STATUS
from ..scene.edit.preview_object import find_preview_object

# In pixels at a scale of 1.
_LETTERS, _ABOVE_EDGE = 13, 18


def draw_notice() -> None:
    context = bpy.context
    if not find_preview_object(context.scene):
        return
    text = "Coarse preview. " + ("Esc cancels" if STATUS.running else "Generate makes the terrain")
    scale = context.preferences.system.ui_scale
    covered = sum(each.width for each in context.area.regions if each.type == "UI")
    blf.size(0, scale * _LETTERS)
    left = (context.region.width - covered - blf.dimensions(0, text)[0]) / 2
    blf.position(0, left, scale * _ABOVE_EDGE, 0)
    blf.color(0, 1, 1, 1, 1)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 5, 0, 0, 0, 1)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)
