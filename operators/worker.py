"""Runs tasks in a separate process, so that Blender stays responsive.

A request is a line of JSON on stdin that names a folder with a pickled task. The answer is a
pickled result in that folder, and a file of progress reports, one per line. The process stays alive
between requests, to keep its cache of stage results.
"""

import json
import os
import pickle
import shutil
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

from ..formats.files import writing_to
from ..generators.core.errors import OUT_OF_MEMORY, OrogenError
from ..generators.pipeline.cache import Cache

TASK, REPORTS, RESULT = "task.pickle", "reports.jsonl", "result.pickle"
_WATCH_SECONDS = 0.2


def _answer(folder: Path, cache: Cache) -> None:
    with (folder / REPORTS).open("w", encoding="utf-8") as stream:

        def report(**news: object) -> None:
            print(json.dumps(news), file=stream, flush=True)

        try:
            # Import inside the `try`, so that a library that fails to load is reported to Blender.
            from ..generators.core.jit import on_first_compile

            with (folder / TASK).open("rb") as given:
                task = pickle.load(given)
            with on_first_compile(lambda: report(compiling=True)):
                result = task.run(lambda stage, done: report(stage=stage, done=done), cache)
            with writing_to(folder), (folder / RESULT).open("wb") as answer:
                pickle.dump(result, answer, pickle.HIGHEST_PROTOCOL)
        except OrogenError as error:
            report(error=str(error))
        except MemoryError:
            report(error=OUT_OF_MEMORY)
        except Exception as error:
            traceback.print_exc()
            report(error=f"The worker process failed: {type(error).__name__}: {error}")
        else:
            report(finished=True)


def _exit_with_blender(blender_id: int, folders: list[Path]) -> None:
    """Wait until Blender's process ends, then delete the current task's folder and exit."""
    with suppress(psutil.Error):
        blender = psutil.Process(blender_id)
        while blender.is_running() and blender.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def serve(blender_id: int) -> None:
    """Answer requests until Blender, whose process id is `blender_id`, closes the pipe."""
    current: list[Path] = []
    cache = Cache()
    threading.Thread(target=_exit_with_blender, args=(blender_id, current), daemon=True).start()
    for line in sys.stdin:
        current[:] = [Path(json.loads(line))]
        _answer(current[0], cache)
