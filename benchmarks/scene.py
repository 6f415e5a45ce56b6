"""Times what a user of the sidebar waits for: Generate, a preview and Esc. Weighs a .blend.

Blender has no window here, so the figures end with an evaluated scene, before it is drawn.
Exits with status 1 if a target is missed. docs/benchmarks.md explains each row.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import psutil

import orogen
from orogen.formats.presets import read_preset
from orogen.generators.pipeline.preview_recipes import preview_recipe, without_plants
from orogen.generators.views.chunks import Detail
from orogen.operators.jobs import Job
from orogen.operators.previewing import PREVIEW
from orogen.operators.processes import FULL, QUICK, stop_workers
from orogen.operators.tasks import Preview, Show
from orogen.scene.builders.terrain import find_terrain
from orogen.scene.edit.preview_object import find_preview_object, show_preview_object
from orogen.scene.editing import replace_world

ROUNDS = 5
# What the peer took where the target was set.
PEER_SECONDS = 3.8
BLEND_BYTES = 60_000_000
_seeds = count(2)


def timed(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    bpy.context.view_layer.update()
    return time.perf_counter() - started


def finished(job: Job) -> Any:
    with closing(job):
        while (result := job.poll()) is None:
            time.sleep(0.01)
    return result


def click(resolution: int = 1025) -> None:
    """Do what the button does, for a new seed, so that no stage is reused."""
    recipe = read_preset("island").changed({"seed": next(_seeds), "resolution": resolution})
    full, context = Job(Show(recipe, True, Detail())), bpy.context
    coarse = finished(Job(Preview(without_plants(preview_recipe(recipe)), True), QUICK))
    show_preview_object(coarse, context.view_layer, find_terrain(context.scene))
    context.view_layer.update()
    replace_world(finished(full), context.scene, new=False)


def first_click() -> None:
    stop_workers()
    click()


def script() -> None:
    bpy.ops.orogen.generate(preset="island", seed=next(_seeds))


def bare_noise() -> None:
    bpy.ops.mesh.landscape_add(subdivision_x=1025, subdivision_y=1025, refresh=True)


def report(name: str, seconds: float, target: float | None = None) -> bool:
    is_met = target is None or seconds <= target
    note = "" if target is None else f"  target {target:.2g} s{'' if is_met else ', MISSED'}"
    print(f"{name:44}{seconds:7.2f} s{note}", flush=True)
    return is_met


def islands(has_peer: bool) -> list[bool]:
    jobs = {"Island by the button": click, "Island from a script": script}
    jobs |= {"A.N.T. Landscape's bare mesh": bare_noise} if has_peer else {}
    rounds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(1 + ROUNDS):
        for name, job in jobs.items():
            bpy.ops.wm.read_homefile(use_empty=True)
            rounds[name].append(timed(job))
    ours, scripted, *peer = (statistics.median(each[1:]) for each in rounds.values())
    target, names = min([PEER_SECONDS, *peer]), list(jobs)
    results = [report(names[0], ours, target), report(names[1], scripted, target)]
    results += [report(names[2], each) for each in peer]
    bpy.ops.wm.read_homefile(use_empty=True)
    return [*results, report("The button, while the workers start", timed(first_click))]


def blend_size() -> bool:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.orogen.generate()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "island.blend")
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True, copy=True)
        size = path.stat().st_size
    note = f"target {BLEND_BYTES / 1e6:.0f} MB{'' if size < BLEND_BYTES else ', MISSED'}"
    print(f"{'Compressed .blend of the island':44}{size / 1e6:7.1f} MB  {note}", flush=True)
    return size < BLEND_BYTES


def until(condition: Callable[[], bool]) -> None:
    while not condition():
        PREVIEW.advance(bpy.context)
        time.sleep(0.005)


def preview(change: Callable[[float], None], step: float) -> tuple[float, float]:
    """Return the seconds until the change is shown, and until it is shown with plants."""

    def show() -> None:
        change(step)
        PREVIEW.schedule_check()
        PREVIEW.advance(bpy.context)
        # As in a window, Blender evaluates the changed setting while the worker is busy.
        bpy.context.view_layer.update()
        job = PREVIEW.job
        assert job
        until(lambda: PREVIEW.job is not job)
        assert find_preview_object(bpy.context.scene)

    shown = timed(show)
    return shown, shown + timed(lambda: until(lambda: not PREVIEW.is_busy))


def previews() -> list[bool]:
    sidebar = bpy.context.scene.orogen
    bpy.ops.orogen.add_layer(kind="brush")
    place = sidebar.layers[0].target.location
    # In a window, a timer does this once the file is loaded.
    PREVIEW.advance(bpy.context)
    changes: dict[str, tuple[Callable[[float], None], float]] = {
        "Shape > Persistence": (lambda s: setattr(sidebar.shape, "persistence", s), 0.3),
        "a brush": (lambda s: setattr(place, "x", 1000 * s), 0.2),
        "Erosion > Strength": (lambda s: setattr(sidebar.erosion, "strength", s), 0.3),
        "Biomes > Forest": (lambda s: setattr(sidebar.biomes, "forest", s), 0.3),
        "the colour of sand": (lambda s: setattr(sidebar.colour, "sand", (s, 0.5, 0.3)), 0.1),
        "the colour of grass": (lambda s: setattr(sidebar.colour, "greenery", (s, 0.5, 0.3)), 0.1),
    }
    results = []
    for name, (change, target) in changes.items():
        times = [preview(change, 0.4 + 0.02 * each) for each in range(1 + 2 * ROUNDS)]
        shown, planted = map(statistics.median, zip(*times[1:], strict=True))
        results.append(report(f"Preview of {name}", shown, target))
        report("  with its plants", planted)
    PREVIEW.dismiss()
    return results


def cancelling() -> bool:
    job = Job(Show(read_preset("island").changed({"resolution": 4097}), True, Detail()))
    while job.poll() is None and job.done < 0.3:
        time.sleep(0.05)
    return report("Esc, at 4097", timed(job.close), 0.5)


def large(resolution: int) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    report(f"Island at {resolution} by the button", timed(lambda: click(resolution)))
    status = Path(f"/proc/{FULL.start().pid}/status")
    if status.exists():
        peak = int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024
        own = psutil.Process().memory_info().rss
        print(f"  The worker peaked at {peak / 1e9:.1f} GB, and Blender holds {own / 1e9:.1f} GB")


@contextmanager
def registered(add_on: Path) -> Iterator[None]:
    sys.path.append(str(add_on.resolve().parent))
    (module := import_module(add_on.resolve().name)).register()
    try:
        yield
    finally:
        # Blender would hang at exit.
        module.unregister()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, metavar="FOLDER", help="the add-on A.N.T. Landscape")
    parser.add_argument("--large", type=int, metavar="N", help="time this resolution alone")
    options = parser.parse_args()
    orogen.register()
    if options.large:
        large(options.large)
        return 0
    with registered(options.peer) if options.peer else nullcontext():
        results = islands(bool(options.peer))
    return int(not all([*results, *previews(), cancelling(), blend_size()]))


if __name__ == "__main__":
    sys.exit(main())
