"""Builds worlds in a process of its own, so that Blender stays responsive and can cancel.

A request is a line of JSON on stdin. The answer is a world folder with a file of reports, one per
line. The process lives on between requests, to keep the results of stages that need not rerun.
"""

import json
import sys
from pathlib import Path

from ..formats.choices import make_world
from ..formats.recipes import from_document
from ..formats.world_folder import write_arrays
from ..generators.errors import OUT_OF_MEMORY, OrogenError
from ..generators.jit import is_first_run

REPORTS = "reports.jsonl"


def _answer(document: object, folder: Path) -> None:
    compiling = is_first_run()
    with (folder / REPORTS).open("w", encoding="utf-8") as stream:

        def report(**news: object) -> None:
            print(json.dumps(news), file=stream, flush=True)

        def progress(stage: str, done: float) -> None:
            report(stage=stage, done=done, compiling=compiling)

        try:
            write_arrays(make_world(from_document(document), progress, "scene"), folder)
        except OrogenError as error:
            report(error=str(error))
        except MemoryError:
            report(error=OUT_OF_MEMORY)
        except OSError as error:
            report(error=f"Cannot write to {folder}: {error.strerror or error}.")
        else:
            report(finished=True)


def serve() -> None:
    """Answer requests until Blender closes the pipe."""
    for line in sys.stdin:
        request = json.loads(line)
        _answer(request["recipe"], Path(request["folder"]))
