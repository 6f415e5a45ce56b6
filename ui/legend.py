"""Draws the overlay's legend in a corner of the viewport."""

import bpy
import blf
import gpu

from ..generators.core.srgb import parse
from ..scene.builders.overlays import NO_OVERLAY, legend_of
from ..scene.builders.terrain import find_terrain

# In pixels at a scale of 1.
_LINE, _LETTERS, _MARGIN = 19, 12, 10


def _rectangle(x: float, y: float, width: float, height: float, colour: tuple) -> None:
    # This module needs a graphics card, which a script may not have.
    from gpu_extras.batch import batch_for_shader

    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    corners = [(x, y), (x + width, y), (x, y + height), (x + width, y + height)]
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("color", colour)
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
    gpu.state.blend_set("NONE")


def draw_legend() -> None:
    context = bpy.context
    space, overlay = context.space_data, context.scene.orogen_view.overlay
    if overlay == NO_OVERLAY or space.shading.type != "SOLID" or not space.overlay.show_overlays:
        return
    if not (terrain := find_terrain(context.scene)) or not (legend := legend_of(terrain.data)):
        return
    (title, entries), scale = legend, context.preferences.system.ui_scale
    line, margin = scale * _LINE, scale * _MARGIN
    tools_width = sum(each.width for each in context.area.regions if each.type == "TOOLS")
    blf.size(0, scale * _LETTERS)
    width = line + max(blf.dimensions(0, text)[0] for text in (title, *dict(entries)))
    left, top = tools_width + 2 * margin, 2 * margin + line * len(entries)
    _rectangle(left - margin, margin, width + 2 * margin, top + line, (0.1, 0.1, 0.1, 0.85))
    blf.color(0, 1, 1, 1, 1)
    for row, (text, colour) in enumerate([(title, ""), *entries]):
        if colour:
            _rectangle(left, top - row * line, 0.75 * line, 0.85 * line, (*parse(colour) / 255, 1))
        blf.position(0, left + line * bool(colour), top - (row - 0.2) * line, 0)
        blf.draw(0, text)
