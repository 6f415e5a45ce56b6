"""Saves, shares and removes the user's own presets."""

import bpy
from bpy.props import BoolProperty, StringProperty

from ..formats.files import user_path
from ..formats.presets import (
    NO_PRESET,
    import_preset,
    list_presets,
    preset_name,
    remove_preset,
    save_preset,
    user_presets,
)
from ..formats.recipes import write_recipe
from ..scene.edit.own_work import mark_as_saved
from ..scene.edit.sidebar import Owner, current_owner, layers_of, write_settings
from ..scene.editing import current_recipe
from .error_reporting import SidebarOperator
from .status import STATUS

_FILE = {
    "filepath": StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"}),
    "filter_glob": StringProperty(default="*.json", options={"HIDDEN"}),
}


def _own_preset(owner: Owner) -> str:
    return owner.orogen.preset if owner.orogen.preset in user_presets() else ""


class SavePreset(SidebarOperator, bpy.types.Operator):
    """Keep these settings and layers as a preset, in place of any of yours with that name"""

    bl_idname = "orogen.save_preset"
    bl_label = "Save Preset"
    __annotations__ = {
        "name": StringProperty(name="Name", options={"SKIP_SAVE"}),
        "note": StringProperty(name="Description", options={"SKIP_SAVE"}),
    }

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.name = _own_preset(current_owner(context.scene))
        self.note = list_presets().get(self.name, "")
        return context.window_manager.invoke_props_dialog(self)

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        path = save_preset(current_recipe(owner), self.name, self.note)
        mark_as_saved(layers_of(owner))
        write_settings(owner, {}, preset_name(path.stem))
        STATUS.say(f"Saved {path}")


class RemovePreset(SidebarOperator, bpy.types.Operator):
    """Delete this preset of yours. The settings stay as they are"""

    bl_idname = "orogen.remove_preset"
    bl_label = "Delete Preset"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(_own_preset(current_owner(context.scene)))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_confirm(self, event)

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        remove_preset(owner.orogen.preset)
        write_settings(owner, {}, NO_PRESET)


class _WithFile(SidebarOperator):
    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class ImportPreset(_WithFile, bpy.types.Operator):
    """Add a recipe file to your presets, and pick it"""

    bl_idname = "orogen.import_preset"
    bl_label = "Import Preset"
    __annotations__ = _FILE

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        owner.orogen.preset = import_preset(bpy.path.abspath(self.filepath))


class ExportPreset(_WithFile, bpy.types.Operator):
    """Write these settings and layers to a file that others can import"""

    bl_idname = "orogen.export_preset"
    bl_label = "Export Preset"
    __annotations__ = {**_FILE, "check_existing": BoolProperty(default=True, options={"HIDDEN"})}

    def check(self, context: bpy.types.Context) -> bool:
        before = self.properties.filepath
        self.properties.filepath = bpy.path.ensure_ext(before, ".json")
        return before != self.properties.filepath

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = f"{_own_preset(current_owner(context.scene)) or 'my-world'}.json"
        return super().invoke(context, event)

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        path = user_path(bpy.path.abspath(self.filepath))
        write_recipe(current_recipe(owner), path, list_presets().get(_own_preset(owner), ""))
        mark_as_saved(layers_of(owner))
        STATUS.say(f"Saved {path}")
