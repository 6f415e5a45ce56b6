"""The Generate button. A click runs in the worker; a script gets its world before it returns."""

import time
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty

from ..formats.choices import choose_recipe, make_world
from ..generators.errors import OUT_OF_MEMORY, OrogenError
from ..generators.jit import FIRST_RUN_NOTICE
from ..generators.recipe import SPECS, Recipe
from ..generators.world import World
from ..scene.sidebar import adopt_terrain, preset_of, sidebar_recipe, write_settings
from ..scene.terrain import find_terrain, show_world
from ..scene.viewport import frame_world, redraw_sidebars
from .jobs import Job
from .status import STATUS

_POLL_SECONDS = 0.05
# Left-out arguments come from the sidebar, not from the last call.
_FRESH = {"options": {"SKIP_SAVE"}}


def _described(key: str) -> dict[str, Any]:
    return {"name": SPECS[key].label, "description": SPECS[key].help, **_FRESH}


class Generate(bpy.types.Operator):
    """Make the world that these settings describe, in place of the scene's last one"""

    bl_idname = "orogen.generate"
    bl_label = "Generate Terrain"
    bl_options = {"UNDO"}
    # Free text and unbounded numbers: Blender would clamp a mistake, where Orogen explains it.
    __annotations__ = {
        "preset": StringProperty(name="Preset", description="Start from this preset", **_FRESH),
        "seed": IntProperty(**_described("seed")),
        "resolution": IntProperty(**_described("resolution")),
        "heightmap": StringProperty(**_described("heightmap")),
    }

    def _given_numbers(self) -> dict[str, Any]:
        given = filter(self.properties.is_property_set, ("seed", "resolution"))
        return {key: getattr(self, key) for key in given}

    def _choose(self, scene: bpy.types.Scene) -> Recipe:
        self._started = time.perf_counter()
        changes = self._given_numbers()
        if self.heightmap:
            changes["heightmap"] = bpy.path.abspath(self.heightmap)
        if self.preset or self.heightmap:
            return choose_recipe(self.preset or None, None, changes)
        adopt_terrain(scene)
        return choose_recipe(None, sidebar_recipe(scene), changes)

    def _show(self, context: bpy.types.Context, scene: bpy.types.Scene, world: World) -> set[str]:
        before = find_terrain(scene)
        size_before = max(before.dimensions) if before else 0
        terrain = show_world(world, scene)
        if self.preset or self.heightmap:
            write_settings(scene, world.recipe, preset_of(world.recipe))
        else:
            # The user may have edited the sidebar meanwhile, so only the arguments go into it.
            write_settings(scene, self._given_numbers())
            adopt_terrain(scene)
        similar = size_before / 2 < world.grid.size_m * max(terrain.scale) < size_before * 2
        if not similar and context.screen and context.scene == scene:
            frame_world(context.screen, terrain, world)
        STATUS.say(f"Made in {time.perf_counter() - self._started:.1f} s: {world.summary()}")
        return {"FINISHED"}

    def _refuse(self, error: Exception) -> set[str]:
        STATUS.say(OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error), failed=True)
        redraw_sidebars()
        self.report({"ERROR"}, STATUS.message)
        return {"CANCELLED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not context.scene.library

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            world = make_world(self._choose(context.scene), use="scene")
        except (OrogenError, MemoryError) as error:
            return self._refuse(error)
        return self._show(context, context.scene, world)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        # Not in poll(): a button that is greyed out under the pointer stays so until it moves.
        if STATUS.running:
            self.report({"INFO"}, "A world is on its way. Esc cancels it")
            return {"CANCELLED"}
        try:
            self._job = Job(self._choose(context.scene))
        except OrogenError as error:
            return self._refuse(error)
        # An undo during the run would make a reference to the scene invalid.
        self._scene_id = context.scene.session_uid
        self._timer = context.window_manager.event_timer_add(_POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        STATUS.running, STATUS.cancel_asked, STATUS.done = True, False, 0
        STATUS.say("Starting")
        redraw_sidebars()
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        scene = next((each for each in bpy.data.scenes if each.session_uid == self._scene_id), None)
        if STATUS.cancel_asked or scene is None or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        try:
            world = self._job.poll()
        except (OrogenError, MemoryError) as error:
            self.cancel(context)
            return self._refuse(error)
        if world is None:
            self._tell_progress()
            return {"PASS_THROUGH"}
        self.cancel(context)
        return self._show(context, scene, world)

    def _tell_progress(self) -> None:
        job = self._job
        message = FIRST_RUN_NOTICE if job.compiling else job.stage.title() or STATUS.message
        if (message, job.done) != (STATUS.message, STATUS.done):
            STATUS.done = job.done
            STATUS.say(message)
            redraw_sidebars()

    def cancel(self, context: bpy.types.Context) -> None:
        """End the run. Blender also calls this when it loads another file or quits."""
        context.window_manager.event_timer_remove(self._timer)
        self._job.close()
        STATUS.running = False
        STATUS.say("Cancelled")
        redraw_sidebars()


class Cancel(bpy.types.Operator):
    """Stop generating and keep the scene as it is (Esc)"""

    bl_idname = "orogen.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return STATUS.running

    def execute(self, context: bpy.types.Context) -> set[str]:
        STATUS.cancel_asked = True
        return {"FINISHED"}
