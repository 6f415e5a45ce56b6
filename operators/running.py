"""What the buttons share that hand their work to the worker: progress, and Esc to cancel."""

from typing import Any

import bpy

from ..generators.errors import OrogenError
from ..generators.jit import FIRST_RUN_NOTICE
from ..scene.viewport import redraw_sidebars
from .jobs import Job
from .refusal import refuse
from .status import STATUS

_POLL_SECONDS = 0.02

_timers: list[bpy.types.Timer] = []


def end_run() -> None:
    """Blender drops an operator without a word when its add-on is disabled."""
    while _timers:
        bpy.context.window_manager.event_timer_remove(_timers.pop())
    STATUS.running = False


class WorkerOperator:
    """A click runs in the worker. A script calls `execute`, which is done when it returns."""

    # The panel that shows its progress and its messages.
    panel = "world"
    _job: Job

    def start(self, scene: bpy.types.Scene) -> Job:
        raise NotImplementedError

    def collect(self, scene: bpy.types.Scene) -> Any:
        """Return the job's result, or None while it runs."""
        raise NotImplementedError

    def conclude(
        self, context: bpy.types.Context, scene: bpy.types.Scene, result: Any, /
    ) -> set[str]:
        raise NotImplementedError

    def progress(self) -> tuple[str, float]:
        return self._job.stage.title() or "Starting", self._job.done

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not context.scene.library

    def invoke(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        # Not in poll(): a button that is greyed out under the pointer stays so until it moves.
        if STATUS.running:
            self.report({"INFO"}, "Orogen is still at work. Esc cancels it")
            return {"CANCELLED"}
        try:
            self._job = self.start(context.scene)
        except (OrogenError, MemoryError) as error:
            return refuse(self, error, self.panel)
        # An undo during the run would make a reference to the scene invalid.
        self._scene_id = context.scene.session_uid
        _timers.append(context.window_manager.event_timer_add(_POLL_SECONDS, window=context.window))
        context.window_manager.modal_handler_add(self)
        STATUS.running, STATUS.cancel_asked = True, False
        STATUS.stage, STATUS.done = "Starting", 0
        STATUS.say("", panel=self.panel)
        redraw_sidebars()
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        scene = next((each for each in bpy.data.scenes if each.session_uid == self._scene_id), None)
        if STATUS.cancel_asked or scene is None or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        try:
            result = self.collect(scene)
        except (OrogenError, MemoryError) as error:
            self.cancel(context)
            return refuse(self, error, self.panel)
        except BaseException:
            self.cancel(context)
            raise
        if result is None:
            self._tell_progress()
            return {"PASS_THROUGH"}
        self.cancel(context)
        return self.conclude(context, scene, result)

    def _tell_progress(self) -> None:
        job = self._job
        stage, done = self.progress()
        message = FIRST_RUN_NOTICE if job.compiling else ""
        if (stage, done, message) != (STATUS.stage, STATUS.done, STATUS.message):
            STATUS.stage, STATUS.done = stage, done
            STATUS.say(message, panel=self.panel)
            redraw_sidebars()

    def cancel(self: Any, context: bpy.types.Context) -> None:
        """End the run. Blender also calls this when it loads another file or quits."""
        end_run()
        self._job.close()
        STATUS.say("Cancelled", panel=self.panel)
        redraw_sidebars()


class Cancel(bpy.types.Operator):
    """Stop, and keep the scene and any earlier export as they are (Esc)"""

    bl_idname = "orogen.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return STATUS.running

    def execute(self, context: bpy.types.Context) -> set[str]:
        STATUS.cancel_asked = True
        return {"FINISHED"}
