"""Says in the viewport that it shows a preview or waits for a click, and marks earlier clicks."""

import bpy
import blf
import gpu
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ..operators.placing import CLICKED
from ..operators.status import STATUS
from ..scene.edit.preview_object import find_preview_object

# In pixels at a scale of 1.
_LETTERS, _ABOVE_EDGE = 13, 18
_DOT = (-5, 0), (0, -5), (5, 0), (5, 0), (0, 5), (-5, 0)


def _draw_clicks(context: bpy.types.Context) -> None:
    # This module needs a graphics card, which a script may not have.
    from gpu_extras.batch import batch_for_shader

    pixels = (location_3d_to_region_2d(context.region, context.region_data, e) for e in CLICKED)
    line, shader = [e for e in pixels if e is not None], gpu.shader.from_builtin("UNIFORM_COLOR")
    dots = [(x + dx, y + dy) for x, y in line for dx, dy in _DOT]
    shader.uniform_float("color", (1, 0.6, 0.1, 1))
    for form, corners in (("LINE_STRIP", line), ("TRIS", dots)):
        batch_for_shader(shader, form, {"pos": corners}).draw(shader)


def draw_notice() -> None:
    context = bpy.context
    if not STATUS.prompt and not find_preview_object(context.scene):
        return
    if CLICKED:
        _draw_clicks(context)
    hint = "Esc cancels" if STATUS.running else "Generate makes the terrain"
    text = STATUS.prompt or f"Coarse preview. {hint}"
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
