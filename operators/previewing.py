"""The live preview: a change in the sidebar or to a handle is shown at a coarse resolution."""

import bpy

from ..formats.bases.stored import StoredBase
from ..generators.core.errors import OrogenError
from ..generators.pipeline.base import with_land_of
from ..generators.pipeline.preview_recipes import may_move_land, preview_recipe, without_plants
from ..generators.pipeline.recipe import Recipe
from ..generators.views.display import Display
from ..scene.builders.base import has_legacy_land
from ..scene.builders.terrain import INDEPENDENT, find_terrain, is_alone, stored_recipe
from ..scene.data.viewport import in_first_window, redraw_sidebars, redraw_viewports
from ..scene.edit.pending import HandEdits, hand_edits, pending_recipe
from ..scene.edit.preview_object import (
    find_preview_object,
    remove_preview_objects,
    show_preview_object,
)
from ..scene.edit.remains import base_or_remains, may_keep
from ..scene.edit.scrubbing import YEAR_KEY
from ..scene.edit.sidebar import Owner, is_foreign, owner_for, terrain_layers
from .jobs import Job
from .processes import QUICK
from .status import STATUS
from .tasks import Preview

_POLL_SECONDS = 0.005


def _can_preview(context: bpy.types.Context, terrain: bpy.types.Object) -> bool:
    if context.mode != "OBJECT" or STATUS.running or bpy.app.is_job_running("RENDER"):
        return False
    return INDEPENDENT in terrain or not is_foreign(terrain, context.scene)


def _pending(owner: Owner, made: Recipe, edits: HandEdits) -> Recipe:
    recipe = pending_recipe(owner, edits)
    return with_land_of(made, recipe) if owner.orogen.keep_land else recipe


class LivePreview:
    """Runs one preview job at a time. Changes during a job are combined into the next.

    A change that may move the land is shown first without plants, which is quicker, and with them
    once the changes pause.
    """

    def __init__(self) -> None:
        self.job: Job | None = None
        # Whether a check is due, whether it is quiet, and whether the job's result is to be shown.
        self._is_asked = self._is_quiet = self._is_wanted = False
        self._terrain_id = 0
        # The recipe at the last check. A dismissed preview returns only when this changes.
        self._seen: Recipe | None = None
        self._edits: HandEdits | None = None
        self._base: StoredBase | None = None
        # The follow-up task that adds the plants.
        self._planting: Preview | None = None

    @property
    def is_busy(self) -> bool:
        return self._is_asked or self.job is not None

    def schedule_check(self, quietly: bool = False) -> None:
        """Schedule a check for changes. With `quietly`, it records them but starts no preview."""
        self._is_asked, self._is_quiet = True, self._is_quiet or quietly
        if not bpy.app.background and not bpy.app.timers.is_registered(_tick):
            bpy.app.timers.register(_tick, persistent=True)

    def dismiss(self) -> bool:
        """Show the terrain again until something changes. Return whether a preview was shown."""
        # Let a running job finish, since restarting the worker would take longer.
        self._is_asked = self._is_quiet = self._is_wanted = False
        self._edits = self._planting = self._base = None
        if was_shown := remove_preview_objects():
            redraw_viewports()
        return was_shown

    def start_afresh(self) -> bool:
        """Dismiss the preview and forget the last recipe, so that any check may show it again."""
        self._seen = None
        return self.dismiss()

    def stop(self) -> None:
        """Cancel the job and the timer, and remove the preview."""
        if self.job:
            self.job.close()
        self.job = None
        if bpy.app.timers.is_registered(_tick):
            bpy.app.timers.unregister(_tick)
        self.start_afresh()

    def _look_for_changes(
        self, scene: bpy.types.Scene, terrain: bpy.types.Object, quietly: bool
    ) -> None:
        if terrain.session_uid != self._terrain_id:
            self.start_afresh()
            self._terrain_id = terrain.session_uid
        owner, made = owner_for(terrain, scene), stored_recipe(terrain)
        former, self._seen = self._seen, (recipe := _pending(owner, made, HandEdits()))
        if recipe.differences(made).keys() <= {"resolution", YEAR_KEY}:
            self.dismiss()
        elif not quietly and (former is None or recipe.differences(former)):
            # Hand edits are slow to read, and cannot change while a preview hides the terrain.
            if self._edits is None or not find_preview_object(scene):
                self._edits = hand_edits(owner, terrain)
            edited = recipe if self._edits == HandEdits() else _pending(owner, made, self._edits)
            task, self._planting = Preview(preview_recipe(edited, made), is_alone(scene)), None
            if has_legacy_land(terrain) and may_keep(terrain, edited):
                # The recipe alone would show other land than Generate will keep.
                self._base = self._base or base_or_remains(terrain_layers(terrain, scene))
                small = edited.changed({"resolution": task.recipe["resolution"]})
                task = task._replace(recipe=small, stored=self._base)
            elif may_move_land(recipe, former or made):
                task, self._planting = task._replace(recipe=without_plants(task.recipe)), task
            self.job, self._is_wanted = Job(task, QUICK), True

    def _collect(self, job: Job) -> Display | None:
        try:
            if (display := job.poll()) is None:
                return None
        except OrogenError as error:
            display = self._planting = None
            if self._is_wanted:
                STATUS.say(str(error), failed=True)
        job.close()
        self.job = None
        return display

    def advance(self, context: bpy.types.Context) -> None:
        """Show a finished job's result, and start the next job if one is due."""
        display = self.job and self._collect(self.job)
        if self.job:
            return
        scene, is_asked, is_quiet = context.scene, self._is_asked, self._is_quiet
        self._is_asked = self._is_quiet = False
        terrain = not scene.library and scene.orogen_view.live_preview and find_terrain(scene)
        if not terrain and not STATUS.running:
            self.start_afresh()
        if not terrain or not _can_preview(context, terrain):
            return
        is_shown = display and self._is_wanted and terrain.session_uid == self._terrain_id
        if display and is_shown:
            show_preview_object(display, context.view_layer, terrain)
            STATUS.say("")
            STATUS.warning = " ".join(display.notes)
        if is_asked:
            self._look_for_changes(scene, terrain, is_quiet)
        if self._planting and not self.job:
            self.job, self._planting = Job(self._planting, QUICK), None


PREVIEW = LivePreview()


def _state() -> tuple[Job | None, bool, str]:
    return PREVIEW.job, bool(PREVIEW.job and PREVIEW.job.compiling), STATUS.message + STATUS.warning


def _tick() -> float | None:
    before = _state()
    try:
        with in_first_window():
            PREVIEW.advance(bpy.context)
    except OrogenError as error:
        STATUS.say(str(error), failed=True)
    if _state() != before:
        redraw_sidebars()
    return _POLL_SECONDS if PREVIEW.is_busy else None


class DismissPreview(bpy.types.Operator):
    """Show the terrain as it was last generated. The settings stay as they are"""

    bl_idname = "orogen.dismiss_preview"
    bl_label = "Dismiss Preview"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        PREVIEW.dismiss()
        return {"FINISHED"}
