"""Draws settings as rows of a panel."""

import textwrap
from dataclasses import replace
from typing import Any

import bpy

from ..generators.core.settings import PATH_KINDS, Spec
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


class SubPanel(InSidebar):
    """Mixin for a panel within one of the main ones."""

    bl_options = {"DEFAULT_CLOSED"}


def main_id(name: str) -> str:
    """Return the id of a main panel, such as "water"."""
    return f"OROGEN_PT_main_{name}"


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
    if not text:
        return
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
    draw_message(layout, context, STATUS.warning, alert=True)
    draw_message(layout, context, STATUS.message, STATUS.failed)


def draw_mute(layout: bpy.types.UILayout, group: Any) -> None:
    """Draw the eye at the end of a list's row."""
    layout.prop(group, "mute", text="", emboss=False, icon="HIDE_ON" if group.mute else "HIDE_OFF")


def draw_setting(
    layout: bpy.types.UILayout, group: Any, name: str, spec: Spec, label: str = ""
) -> None:
    """Draw the property `name` of `group` with the widget that suits its kind."""
    spec = replace(spec, label=label) if label else spec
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
    elif spec.kind == "span":
        row = labelled(layout, spec.label, 0.3 if len(spec.label) < 9 else 0.4).row(align=True)
        row.prop(group, name, text="")
    elif spec.kind == "choices":
        chosen = ", ".join(sorted(each.replace("_", " ").title() for each in getattr(group, name)))
        labelled(layout, spec.label).prop_menu_enum(group, name, text=chosen or "Any")
    elif spec.kind in PATH_KINDS:
        layout.prop(group, name, text="", placeholder=spec.label)
    else:
        # Blender's own label has the unit, too.
        layout.prop(group, name, text=label or None)
