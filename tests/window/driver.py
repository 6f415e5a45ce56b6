"""Runs in Blender, and plays the scenarios that the tests name.

A scenario is a generator. Each `yield` lets Blender handle its events and draw.
"""

import json
import sys
import traceback
from importlib import import_module
from pathlib import Path

import bpy

sys.path[:0] = str(Path(__file__).parent), str(Path(__file__).parent.parent / "helpers")
FOLDER = Path(sys.argv[-1])


def serve():
    from hands import screenshot, start_afresh

    while True:
        while not (request := FOLDER / "scenario").exists():
            yield
        module, _, name = request.read_text().partition(".")
        request.unlink()
        result = None
        try:
            yield from start_afresh()
            result = yield from getattr(import_module(module), name)()
        except Exception:
            traceback.print_exc()
            yield from screenshot(f"failed-{name}")
        sys.stdout.flush()
        sys.stderr.flush()
        (FOLDER / "partial.json").write_text(json.dumps(result))
        (FOLDER / "partial.json").rename(FOLDER / "answer.json")


def step(steps=serve()):  # noqa: B008
    next(steps)
    return 0.005


bpy.app.timers.register(step, first_interval=0.5, persistent=True)
