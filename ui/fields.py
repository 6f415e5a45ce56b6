"""Draws settings as rows of a panel."""

import textwrap
from typing import Any

import bpy

from ..generators.core.settings import Spec
from ..operators.status import STATUS
from ..scene.data.curves import curve_node

# Two choices are drawn side by side if their names total fewer letters, or else as a menu.
_MAX_INLINE_LETTERS = 20
_LETTER_PIXELS = 6.2
_MARGIN_PIXELS = 75
_ICON_PIXELS = 20


class InSidebar:
    """Mixin for a panel in the Orogen tab of the 3D viewport's sidebar."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Orogen"


class AmongStages(InSidebar):
    """Mixin for a subpanel of Stages."""

    bl_parent_id = "OROGEN_PT_stages"
    bl_options = {"DEFAULT_CLOSED"}


def _free_pixels(context: bpy.types.Context) -> float:
    return context.region.width / context.preferences.system.ui_scale - _MARGIN_PIXELS


def region_units(context: bpy.types.Context) -> float:
    """Return the usable width of a panel, in icon widths."""
    return _free_pixels(context) / _ICON_PIXELS


def labelled(layout: bpy.types.UILayout, label: str, share: float = 0.4) -> bpy.types.UILayout:
    """Draw a label in the left `share` of a row, and return the row for its field."""
    row = layout.split(factor=share)
    row.label(text=label)
    return row


def draw_message(
    layout: bpy.types.UILayout, context: bpy.types.Context, text: str, alert: bool
) -> None:
    """Draw text wrapped to the panel's width, in red if `alert`."""
    # A label is cut off at the panel's edge, not wrapped.
    column = layout.column(align=True)
    column.alert, column.scale_y = alert, 0.8
    for line in textwrap.wrap(text, max(12, int(_free_pixels(context) / _LETTER_PIXELS))):
        column.label(text=line)


def draw_status(layout: bpy.types.UILayout, context: bpy.types.Context, panel: str) -> None:
    """Draw the progress bar and the last message, if they belong to `panel`."""
    if STATUS.panel != panel:
        return
    if STATUS.running:
        row = layout.row(align=True)
        row.progress(factor=STATUS.done, text=f"{STATUS.stage}  {STATUS.done:.0%}")
        row.operator("orogen.cancel", text="", icon="X")
    draw_message(layout, context, STATUS.message, STATUS.failed)


def draw_setting(layout: bpy.types.UILayout, group: Any, name: str, spec: Spec) -> None:
    """Draw the property `name` of `group` with the widget that suits its kind."""
    if spec.kind == "curve":
        if node := curve_node(getattr(group, name)):
            layout.label(text=spec.label)
            layout.template_curve_mapping(node, "mapping")
        else:
            layout.operator("orogen.edit_curves", text=f"Edit {spec.label}", icon="FCURVE")
    elif (
        spec.kind == "choice"
        and len(spec.choices) == 2
        and len("".join(spec.choices)) < _MAX_INLINE_LETTERS
    ):
        layout.row().prop(group, name, expand=True)
    elif spec.kind in ("choice", "colour"):
        labelled(layout, spec.label, 0.55 if spec.kind == "colour" else 0.4).prop(
            group, name, text=""
        )
    elif spec.kind == "file":
        layout.prop(group, name, text="", placeholder=spec.label)
    else:
        layout.prop(group, name)
