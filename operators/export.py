"""The Export button, which writes the current terrain as the viewport shows it."""

import time
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.props import StringProperty

from ..formats.bases.keeping import terrain_world
from ..formats.bases.stored import StoredBase
from ..formats.exports.exporting import check_export, export_world
from ..formats.exports.settings import ExportSettings
from ..formats.exports.targets import TARGETS
from ..formats.files import user_path
from ..generators.core.errors import OrogenError
from ..generators.pipeline.recipe import Recipe
from ..scene.builders.terrain import required_terrain, stored_recipe
from ..scene.data.values import read_value
from ..scene.edit.remains import base_or_remains
from ..scene.edit.sidebar import has_changed_settings, terrain_layers
from ..scene.readback.edits import read_edits
from ..scene.readback.omissions import omissions
from .arguments import SKIP_SAVE
from .jobs import ExportJob
from .previewing import PREVIEW
from .processes import FULL
from .running import Run, WorkerOperator
from .status import STATUS
from .tasks import ExportRequest

_TARGET_HELP = " or ".join(", ".join(TARGETS).rsplit(", ", 1))
_NEWS = "Settings that were changed since Generate are not in it."


def usual_folder(target: str) -> str:
    """Return where an export goes if no folder is chosen, which is nowhere for an unsaved file."""
    return f"//{Path(bpy.data.filepath).stem}-{target}" if bpy.data.filepath else ""


def _folder(name: str) -> Path:
    if not name or (name.startswith("//") and not bpy.data.filepath):
        raise OrogenError("Choose a folder to export to, or save the .blend to export beside it.")
    return user_path(bpy.path.abspath(name)).absolute()


@dataclass
class Exporting(Run):
    target: str
    directory: str
    panel = "export"

    def _begin(self, scene: bpy.types.Scene) -> tuple[Recipe, ExportRequest, StoredBase]:
        self._started = time.perf_counter()
        PREVIEW.dismiss()
        terrain, group = required_terrain(scene), scene.orogen_export
        values = {n: read_value(group, n, spec, None) for n, spec in ExportSettings.specs().items()}
        values["target"] = self.target or group.target
        settings = ExportSettings(**values)
        self._folder = _folder(self.directory or group.directory or usual_folder(settings.target))
        check_export(settings, self._folder)
        recipe = stored_recipe(terrain)
        edits = read_edits(scene, terrain)
        self._notes = omissions(scene, terrain, edits) + [_NEWS] * has_changed_settings(
            terrain, scene
        )
        if not (stored := base_or_remains(terrain_layers(terrain, scene))):
            raise OrogenError(
                f"{terrain.name} has neither its own mesh nor a stored world to export."
                " Give it its mesh back, or press Generate."
            )
        return recipe, ExportRequest(settings, self._folder, edits), stored

    def _conclude(self, note: str) -> None:
        done = f"Exported to {self._folder} in {time.perf_counter() - self._started:.1f} s."
        STATUS.say(" ".join(filter(None, (done, note, *self._notes))), panel=self.panel)

    def run_blocking(self, scene: bpy.types.Scene) -> None:
        recipe, order, stored = self._begin(scene)
        world = terrain_world(recipe, stored, None, FULL.local_cache, order.settings.peak_bytes)
        self._conclude(export_world(world, *order))

    def start(self, scene: bpy.types.Scene) -> ExportJob:
        return ExportJob(*self._begin(scene))

    def advance(self, scene: bpy.types.Scene) -> bool:
        assert isinstance(self.job, ExportJob)
        if (note := self.job.deliver()) is not None:
            self._conclude(note)
        return note is not None


class Export(WorkerOperator, bpy.types.Operator):
    """Write the current terrain, with its water, its plants and your edits, to a folder"""

    bl_idname = "orogen.export"
    bl_label = "Export"
    __annotations__ = {
        "target": StringProperty(name="Target", description=_TARGET_HELP, **SKIP_SAVE),
        "directory": StringProperty(name="Folder", description="Where to write", **SKIP_SAVE),
    }

    def new_run(self) -> Exporting:
        return Exporting(self.target, self.directory)
