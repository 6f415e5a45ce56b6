"""Plays the scenarios in a real Blender window: `python tools/run.py window`."""

import ast
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest


def scenarios(module):
    tree = ast.parse(Path(__file__).with_name(f"{module}.py").read_bytes())
    names = (each.name for each in tree.body if isinstance(each, ast.FunctionDef))
    return [f"{module}.{name}" for name in names if not name.startswith("_")]


@pytest.mark.parametrize(
    "scenario",
    [e for each in ("everyday", "directing", "brief", "mishaps") for e in scenarios(each)],
)
def test_in_a_window(window, scenario):
    if figures := window.play(scenario):
        print(figures)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("ending", ["quit", "crash"])
def test_no_worker_outlives_blender(window, ending):
    workers = list(map(psutil.Process, window.play("mishaps._start_a_long_run")))
    assert len(workers) == 2
    if ending == "quit":
        window.ask_for("mishaps._quit")
        assert window.process.wait(60) == 0
    else:
        window.close()
    for _ in range(100):
        time.sleep(0.1 * any(map(is_alive, workers)))
    assert not any(map(is_alive, workers))
    assert not list(window.folder.glob("temporary/orogen-*"))
