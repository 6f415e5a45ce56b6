"""Adds Detail Boxes, and keeps the fine land in step with them."""

import bpy

from ..generators.core.errors import OUT_OF_MEMORY, OrogenError
from ..generators.views.detail_boxes.patch import Patch
from ..scene.builders.base import base_facts
from ..scene.builders.detail.showing import show_patch, shown_key
from ..scene.builders.terrain import enter_object_mode, required_terrain, terrains
from ..scene.data.viewport import in_first_window, redraw_viewports
from ..scene.edit.detail_boxes import Wanted, add_box, wanted_patch
from ..scene.edit.remains import stored_base
from ..scene.edit.sidebar import Owner, terrain_layers
from ..scene.edit.transforms import restore_map_space
from .error_reporting import SidebarOperator
from .jobs import Job
from .processes import FINE
from .running import is_blender_busy
from .status import STATUS
from .tasks import Refine

_POLL_SECONDS = 0.05


def _stale(scene: bpy.types.Scene) -> list[tuple[bpy.types.Object, Wanted]]:
    found = ((each, wanted_patch(scene, each)) for each in terrains(scene) if not scene.library)
    return [(each, w) for each, w in found if w and w.key != shown_key(scene, each)]


def _task(terrain: bpy.types.Object, wanted: Wanted, with_archive: bool) -> Refine:
    stored = stored_base(terrain, with_archive)
    assert stored
    return Refine(stored, wanted.boxes, wanted.budget, wanted.counts)


def _failure(error: Exception, wanted: Wanted) -> Patch:
    cause = OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)
    return Patch.empty([cause] * len(wanted.boxes))


def _refine_here(terrain: bpy.types.Object, wanted: Wanted) -> Patch:
    if not wanted.boxes:
        return Patch.empty([])
    try:
        patch = _task(terrain, wanted, True).run(lambda *_: None, FINE.local_cache)
        assert patch
        return patch
    except (OrogenError, MemoryError) as error:
        return _failure(error, wanted)


class BoxFollower:
    """Refines one terrain's boxes at a time, in a worker. Without a window it does so at once."""

    def __init__(self) -> None:
        self.job: Job | None = None
        self._is_asked = self._is_refining_here = False
        # The job's terrain, by its uid, and what the job is making for it.
        self._making: tuple[int, Wanted] | None = None

    @property
    def is_busy(self) -> bool:
        return self._is_asked or self.job is not None

    def follow(self, scene: bpy.types.Scene) -> None:
        """See to any box that has changed. It costs little if none has."""
        if not bpy.app.background:
            self._is_asked = True
            if not bpy.app.timers.is_registered(_tick):
                bpy.app.timers.register(_tick, persistent=True)
        elif not self._is_refining_here:
            self._is_refining_here = True
            try:
                for terrain, wanted in _stale(scene):
                    show_patch(scene, terrain, _refine_here(terrain, wanted), wanted.key)
            finally:
                self._is_refining_here = False

    def stop(self) -> None:
        if self.job:
            self.job.close()
        self.job, self._is_asked = None, False
        if bpy.app.timers.is_registered(_tick):
            bpy.app.timers.unregister(_tick)

    def _start(
        self, scene: bpy.types.Scene, terrain: bpy.types.Object, wanted: Wanted, with_archive: bool
    ) -> None:
        try:
            self.job = Job(_task(terrain, wanted, with_archive), FINE)
            self._making = terrain.session_uid, wanted
        except (OrogenError, MemoryError) as error:
            show_patch(scene, terrain, _failure(error, wanted), wanted.key)

    def _collect(self, scene: bpy.types.Scene, job: Job, uid: int, wanted: Wanted) -> None:
        try:
            if (patch := job.poll()) is None:
                return
        except OrogenError as error:
            patch = _failure(error, wanted)
        job.close()
        self.job, self._is_asked = None, True
        # Meanwhile the terrain may have been deleted or made again, or the move undone.
        terrain = next((each for each, _ in _stale(scene) if each.session_uid == uid), None)
        if terrain and (facts := base_facts(terrain)) and facts.id == wanted.base_id:
            if patch:
                show_patch(scene, terrain, patch, wanted.key)
            else:
                self._start(scene, terrain, wanted, with_archive=True)

    def advance(self, scene: bpy.types.Scene) -> None:
        """Show a finished job's patch, or start the next job if one is due."""
        if self.job and self._making:
            self._collect(scene, self.job, *self._making)
        if self.job or not self._is_asked:
            return
        stale = _stale(scene)
        self._is_asked = len(stale) > 1
        for terrain, wanted in stale[:1]:
            if wanted.boxes:
                self._start(scene, terrain, wanted, with_archive=False)
            else:
                show_patch(scene, terrain, Patch.empty([]), wanted.key)


BOXES = BoxFollower()


def _tick() -> float | None:
    before = BOXES.job
    with in_first_window():
        if bpy.context.mode == "OBJECT" and not (STATUS.running or is_blender_busy()):
            BOXES.advance(bpy.context.scene)
    if BOXES.job is not before:
        redraw_viewports()
    return _POLL_SECONDS if BOXES.is_busy else None


class AddDetailBox(SidebarOperator, bpy.types.Operator):
    """Add a box at the 3D cursor in which the land is finer. Move and scale it as you like"""

    bl_idname = "orogen.add_detail_box"
    bl_label = "Add Detail Box"
    needs_terrain = True

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        terrain = required_terrain(context.scene)
        enter_object_mode(context.scene)
        restore_map_space(terrain)
        add_box(terrain_layers(terrain, context.scene), context.view_layer)
        BOXES.follow(context.scene)
