"""Starts and stops the worker processes."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from ..generators.pipeline.cache import Cache
from .dlls import dll_folders

_PACKAGE = __name__.removesuffix(".operators.processes")
# A killed process can take a second to free its memory, and Esc should not wait for that.
_ABORT_WAIT_SECONDS = 0.1


def _environment() -> dict[str, str]:
    """Return variables that give the worker Blender's modules, and no other Python's settings.

    Blender isolates its Python with `-I`, which would also rule out PYTHONPATH.
    """
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    return kept | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}


class Worker:
    """A Python subprocess that starts on demand, with `variables` added to its environment."""

    def __init__(self, **variables: str) -> None:
        self._variables = variables
        # For its tasks when Blender has no window, and so runs them in its own process.
        self.local_cache = Cache()
        self._process: subprocess.Popen[bytes] | None = None
        # Killed processes that had not exited at the last check.
        self._dying: list[subprocess.Popen[bytes]] = []

    def send(self, message: object) -> None:
        """Write one line of JSON to the running process."""
        assert self._process and self._process.stdin
        # A worker that has died is reported by the next poll.
        with suppress(OSError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def start(self) -> subprocess.Popen[bytes]:
        """Return the process, which may be running already."""
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = subprocess.Popen(
                [sys.executable, "-s", "-P", str(Path(__file__).with_name("worker_start.py"))],
                stdin=subprocess.PIPE,
                env=_environment() | self._variables,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self.send([_PACKAGE, dll_folders(), os.getpid()])
        return self._process

    def stop(self, timeout_seconds: float | None = None) -> None:
        """Kill the process, and wait for it to exit: without limit if the timeout is None."""
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=timeout_seconds)
            self._dying.append(process)
        self._dying = [each for each in self._dying if each.poll() is None]

    def abort(self) -> None:
        """Kill the process with hardly any wait."""
        self.stop(_ABORT_WAIT_SECONDS)

    def held_bytes(self) -> int:
        """Return the process's resident memory, or 0 if it is not running."""
        with suppress(psutil.Error):
            return psutil.Process(self._process.pid).memory_info().rss if self._process else 0
        return 0


# Each has its own stage cache, so a preview never evicts the full world's results. A preview gains
# nothing from more threads, which would wait for one another while Blender draws.
FULL, QUICK = Worker(), Worker(NUMBA_NUM_THREADS="1")
# For Detail Boxes, so that neither they nor Generate wait for the other.
FINE = Worker()


def stop_workers() -> None:
    for worker in (FULL, QUICK, FINE):
        worker.stop()
        worker.local_cache.clear()
