"""Runs an operator's work in the worker process, with progress and cancelling.

A timer drives it instead of a modal operator, because Blender crashes at the next drag if an add-on
is disabled while one of its modal operators runs.
"""

import bpy

from ..generators.core.errors import OrogenError
from ..generators.core.jit import FIRST_RUN_NOTICE
from ..scene.data.viewport import in_first_window, redraw_sidebars
from .error_reporting import cancel_with_error, show_error
from .jobs import Job
from .status import STATUS

_POLL_SECONDS = 0.02
# Prefixes of modal operators that hold pointers to the data that a result would replace.
_EDITING_OPERATORS = tuple(
    f"{each}_OT" for each in ("TRANSFORM", "SCULPT", "PAINT", "MESH", "OBJECT")
)


class Run:
    """One use of a `WorkerOperator`. It must hold no Blender data, which undo would invalidate."""

    # The panel that shows its progress and its messages.
    panel = "world"
    job: Job

    def run_blocking(self, scene: bpy.types.Scene) -> None:
        """Do all the work in this process, for a script."""
        raise NotImplementedError

    def start(self, scene: bpy.types.Scene) -> Job:
        """Read the scene, and start the first job in the worker."""
        raise NotImplementedError

    def advance(self, scene: bpy.types.Scene) -> bool:
        """Poll the job and apply any result. Return True once the run is over."""
        raise NotImplementedError

    def progress(self) -> tuple[str, float]:
        """Return the label and the completed fraction for the progress bar."""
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
    """Stop the run under way, if there is one."""
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    if _current:
        STATUS.say("Cancelled", panel=STATUS.panel)
        _end()


def is_blender_busy() -> bool:
    """Tell whether a render or a drag is under way, during which no result may be applied."""
    windows = bpy.context.window_manager.windows
    names = (each.bl_idname for window in windows for each in window.modal_operators if each)
    return bpy.app.is_job_running("RENDER") or any(
        name.startswith(_EDITING_OPERATORS) for name in names
    )


def _show_progress(run: Run) -> None:
    news = (*run.progress(), FIRST_RUN_NOTICE if run.job.compiling else "")
    if news != (STATUS.stage, STATUS.done, STATUS.message):
        STATUS.stage, STATUS.done, message = news
        STATUS.say(message, panel=run.panel)
        redraw_sidebars()


def _advance_run(run: Run, scene_id: int) -> bool:
    """Advance the run by one poll, and return whether it continues."""
    scene = next((each for each in bpy.data.scenes if each.session_uid == scene_id), None)
    if scene is None:
        STATUS.say("Cancelled", panel=run.panel)
        return False
    try:
        with in_first_window():
            if not is_blender_busy() and run.advance(scene):
                return False
    except (OrogenError, MemoryError) as error:
        show_error(error, run.panel)
        return False
    _show_progress(run)
    return True


def _tick() -> float | None:
    goes_on = False
    try:
        goes_on = _advance_run(*_current[0])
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
            run.run_blocking(context.scene)
        except (OrogenError, MemoryError) as error:
            return cancel_with_error(self, error, run.panel)
        if STATUS.warning:
            # A script sees no sidebar, so this raises in it, as the API does.
            self.report({"ERROR"}, STATUS.warning)
        return {"FINISHED"}

    def invoke(
        self: bpy.types.Operator, context: bpy.types.Context, event: bpy.types.Event
    ) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        # Not checked in poll(): a button greyed out under the pointer stays so until that moves.
        if STATUS.running:
            self.report({"INFO"}, "Orogen is still at work. Esc cancels it")
            return {"CANCELLED"}
        run = self.new_run()
        try:
            run.job = run.start(context.scene)
        except (OrogenError, MemoryError) as error:
            return cancel_with_error(self, error, run.panel)
        _current.append((run, context.scene.session_uid))
        bpy.app.timers.register(_tick, persistent=True)
        STATUS.running, STATUS.stage, STATUS.done = True, "Starting", 0
        STATUS.say("", panel=run.panel)
        redraw_sidebars()
        # "FINISHED" would push an undo step before anything has changed.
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
