"""The Export panel, and `scene.orogen_export` behind it. None of it is part of a recipe."""

import bpy

from ..formats.exports.settings import ExportSettings
from ..formats.exports.targets import TARGETS
from ..operators.export import usual_folder
from .fields import draw_setting, draw_status
from .properties import RELATIVE_PATHS, menu, property_of

_SPECS = ExportSettings.specs()
# The command line keeps this on for the programs that read its one file.
_DEFAULTS = ExportSettings(whole=False)


class OrogenExport(bpy.types.PropertyGroup):
    __annotations__ = {
        **{
            name: property_of(name, spec, getattr(_DEFAULTS, name)) for name, spec in _SPECS.items()
        },
        "target": bpy.props.EnumProperty(
            name=_SPECS["target"].label,
            items=[
                (key, TARGETS[key].label, description, number)
                for key, _, description, number in menu(
                    (e.key, e.description) for e in TARGETS.values()
                )
            ],
            options=set(),
        ),
        "directory": bpy.props.StringProperty(
            name="Folder",
            description="Where to write. Empty is beside the .blend",
            subtype="DIR_PATH",
            options=RELATIVE_PATHS,
        ),
    }


def draw_export(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    group = context.scene.orogen_export
    layout.prop(group, "target", text="")
    layout.prop(group, "directory", text="", placeholder=usual_folder(group.target) or "Folder")
    if "name" in (shown := [n for n, s in _SPECS.items() if s.matters(lambda _: group.target)]):
        layout.prop(group, "name", text="", placeholder="Name in Unity")
    for name in shown:
        if name not in ("target", "name"):
            draw_setting(layout, group, name, _SPECS[name])
    row = layout.row()
    row.scale_y = 1.6
    row.operator("orogen.export", icon="EXPORT")
    draw_status(layout, context, "export")
