"""A button's work in the worker: its progress, its end, and Esc to cancel.

A timer drives it. Blender crashes at the next drag if an add-on is disabled during its own modal
operator.
"""

import bpy

from ..generators.core.errors import OrogenError
from ..generators.core.jit import FIRST_RUN_NOTICE
from ..scene.data.viewport import in_first_window, redraw_sidebars
from .error_reporting import explain, refuse
from .jobs import Job
from .status import STATUS

_POLL_SECONDS = 0.02
# While one of these runs, it holds on to the data that a result would replace.
_GESTURES = tuple(f"{each}_OT" for each in ("TRANSFORM", "SCULPT", "PAINT", "MESH", "OBJECT"))


class Run:
    """It holds no Blender data, which an undo would make invalid."""

    # The panel that shows its progress and its messages.
    panel = "world"
    job: Job

    def do_at_once(self, scene: bpy.types.Scene) -> None:
        """Do all the work in this process, for a script."""
        raise NotImplementedError

    def start(self, scene: bpy.types.Scene) -> Job:
        raise NotImplementedError

    def advance(self, scene: bpy.types.Scene) -> bool:
        """Take what the job has made, and tell whether the run is over."""
        raise NotImplementedError

    def progress(self) -> tuple[str, float]:
        return self.job.stage.title() or "Starting", self.job.done

    def close(self) -> None:
        self.job.close()


# The run under way, and its scene's uid.
_current: list[tuple[Run, int]] = []


def _end() -> None:
    while _current:
        _current.pop()[0].close()
    STATUS.running = False
    redraw_sidebars()


def cancel_run() -> None:
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    if _current:
        STATUS.say("Cancelled", panel=STATUS.panel)
        _end()


def _is_in_use() -> bool:
    windows = bpy.context.window_manager.windows
    names = (each.bl_idname for window in windows for each in window.modal_operators if each)
    return bpy.app.is_job_running("RENDER") or any(name.startswith(_GESTURES) for name in names)


def _tell_progress(run: Run) -> None:
    news = (*run.progress(), FIRST_RUN_NOTICE if run.job.compiling else "")
    if news != (STATUS.stage, STATUS.done, STATUS.message):
        STATUS.stage, STATUS.done, message = news
        STATUS.say(message, panel=run.panel)
        redraw_sidebars()


def _goes_on(run: Run, scene_id: int) -> bool:
    scene = next((each for each in bpy.data.scenes if each.session_uid == scene_id), None)
    if scene is None:
        STATUS.say("Cancelled", panel=run.panel)
        return False
    try:
        with in_first_window():
            if not _is_in_use() and run.advance(scene):
                return False
    except (OrogenError, MemoryError) as error:
        explain(error, run.panel)
        return False
    _tell_progress(run)
    return True


def _tick() -> float | None:
    goes_on = False
    try:
        goes_on = _goes_on(*_current[0])
    finally:
        if not goes_on:
            _end()
    return _POLL_SECONDS if goes_on else None


class WorkerOperator:
    """A click runs in the worker. A script calls `execute`, which is done when it returns."""

    def new_run(self) -> Run:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not context.scene.library

    def execute(self: bpy.types.Operator, context: bpy.types.Context) -> set[str]:
        run = self.new_run()
        try:
            run.do_at_once(context.scene)
        except (OrogenError, MemoryError) as error:
            return refuse(self, error, run.panel)
        return {"FINISHED"}

    def invoke(
        self: bpy.types.Operator, context: bpy.types.Context, event: bpy.types.Event
    ) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        # Not in poll(): a button that is greyed out under the pointer stays so until it moves.
        if STATUS.running:
            self.report({"INFO"}, "Orogen is still at work. Esc cancels it")
            return {"CANCELLED"}
        run = self.new_run()
        try:
            run.job = run.start(context.scene)
        except (OrogenError, MemoryError) as error:
            return refuse(self, error, run.panel)
        _current.append((run, context.scene.session_uid))
        bpy.app.timers.register(_tick, persistent=True)
        STATUS.running, STATUS.stage, STATUS.done = True, "Starting", 0
        STATUS.say("", panel=run.panel)
        redraw_sidebars()
        # Not finished, which would push an undo step before anything has changed.
        return {"INTERFACE"}


class Cancel(bpy.types.Operator):
    """Stop, and keep the scene and any earlier export as they are"""

    bl_idname = "orogen.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return STATUS.running

    def execute(self, context: bpy.types.Context) -> set[str]:
        cancel_run()
        return {"FINISHED"}
