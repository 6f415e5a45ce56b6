"""Blender's side of a task in a worker process: start it, poll it, cancel it."""

import json
import pickle
import tempfile
from pathlib import Path
from typing import Any

from ..formats.bases.stored import StoredBase
from ..formats.exports.delivery import deliver
from ..formats.exports.exporting import inputs_of
from ..formats.files import Staging, writing_to
from ..formats.scratch import Scratch
from ..generators.core.errors import OrogenError
from ..generators.pipeline.recipe import Recipe
from .processes import FULL, Worker
from .tasks import ExportRequest, Task, WriteExport
from .worker import REPORTS, RESULT, TASK

# The exit status after SIGKILL, which Linux and macOS send when memory runs out.
_KILLED = -9


class Job:
    """One task under way. Close it when done, whatever the outcome."""

    def __init__(self, task: Task, worker: Worker = FULL) -> None:
        try:
            self._worker, self._process = worker, worker.start()
            self._scratch = Scratch(Path(tempfile.gettempdir()), "orogen-", private=True)
        except OSError as error:
            raise OrogenError(f"Cannot start the worker process: {error}.") from None
        self._folder = self._scratch.path
        self.stage, self.done, self.compiling = "", 0.0, False
        self._busy, self._read = False, 0
        self._outcome: dict[str, Any] = {}
        try:
            with writing_to(self._folder), (self._folder / TASK).open("wb") as stream:
                pickle.dump(task, stream, pickle.HIGHEST_PROTOCOL)
        except BaseException:
            self.close()
            raise
        worker.send(str(self._folder))
        self._busy = True

    def _new_reports(self) -> list[dict[str, Any]]:
        path = self._folder / REPORTS
        # What follows the last line break is still being written.
        lines = path.read_bytes().split(b"\n")[self._read : -1] if path.exists() else []
        self._read += len(lines)
        return [json.loads(line) for line in lines]

    def poll(self) -> Any:
        """Return the result, or None while the task runs. Raise the error that ended it, if any."""
        if not self._is_finished():
            return None
        with (self._folder / RESULT).open("rb") as stream:
            return pickle.load(stream)

    def _is_finished(self) -> bool:
        exit_status = self._process.poll()
        for report in self._new_reports():
            if "stage" in report:
                self.stage, self.done = report["stage"], report["done"]
            elif "compiling" in report:
                self.compiling = True
            else:
                self._busy, self._outcome = False, report
        if "error" in self._outcome:
            raise OrogenError(self._outcome["error"])
        if not self._outcome and exit_status is not None:
            cause = "The system console has any details"
            if exit_status == _KILLED:
                cause = "It was killed, as happens when the memory runs out"
            elif not (self._folder / REPORTS).exists():
                cause = f"It could not start. {cause}"
            raise OrogenError(f"The worker process ended with status {exit_status}. {cause}.")
        return bool(self._outcome)

    def close(self) -> None:
        """Kill the worker if it is still on this task, and remove the job's files."""
        if self._busy:
            self._busy = False
            self._worker.abort()
        self._scratch.close()


class ExportJob(Job):
    """The worker writes to a staging folder, and Blender moves the files into place.

    So a killed worker cannot damage an earlier export.
    """

    def __init__(
        self, recipe: Recipe, order: ExportRequest, stored: StoredBase | None = None
    ) -> None:
        self._inputs = inputs_of(recipe, order.settings)
        self._staging = Staging(order.destination)
        try:
            super().__init__(WriteExport(recipe, order, self._staging.path, stored))
        except BaseException:
            self._staging.close()
            raise

    def deliver(self) -> str | None:
        """Return None while the task runs. Then move the export into place, and return any note."""
        if (notes := self.poll()) is None:
            return None
        with writing_to(self._staging.folder):
            return " ".join([deliver(self._staging, self._inputs), *notes]).strip()

    def close(self) -> None:
        super().close()
        self._staging.close()
