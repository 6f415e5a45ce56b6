"""Scenarios in which the user, or bad luck, gets in a run's way."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
import psutil
from hands import (
    PACKAGE,
    drag,
    in_region,
    point_at_viewport,
    press,
    settle,
    status,
    turns,
    until,
)
from watching import (
    HeldRun,
    choose,
    data_blocks,
    generate,
    job_folders,
    made,
    points,
    sculpt_a_peak,
    select_terrain,
    sidebar,
    stand_in,
    terrain,
    workers,
)


def _undo(redo=False):
    yield from point_at_viewport()
    yield from press("Z", ctrl=True, shift=redo)
    yield from turns()


def undo_and_redo_step_through_worlds():
    yield from generate(seed=1)
    first = points(terrain())
    yield from generate(seed=2)
    second = points(terrain())
    for _ in range(2):
        yield from _undo()
        yield from settle()
        assert np.array_equal(points(terrain()), first) and terrain().visible_get()
        yield from _undo(redo=True)
        yield from settle()
        assert np.array_equal(points(terrain()), second) and not stand_in()


def undo_and_redo_step_through_previews():
    yield from generate()
    blocks, sizes = data_blocks(), []
    for _ in range(3):
        yield from drag("size_m", 40)
        yield from settle()
        sizes.append(sidebar().shape.size_m)
    for size_m in sizes[1::-1]:
        yield from _undo()
        yield from settle()
        assert abs(np.ptp(points(stand_in())[:, 0]) - size_m) < 0.1
    yield from _undo()
    yield from settle()
    assert data_blocks() == blocks and terrain().visible_get()
    yield from _undo(redo=True)
    yield from settle()
    assert abs(np.ptp(points(stand_in())[:, 0]) - sizes[0]) < 0.1


def undo_in_a_run_keeps_the_sculpting():
    yield from generate()
    sculpt_a_peak()
    yield from (run := HeldRun()).begin(65, seed=1)
    assert len(sidebar().layers) == 1
    yield from _undo()
    assert not sidebar().layers
    yield from run.finish()
    assert len(sidebar().layers) == len(made("layers")) == 1
    assert 2900 < points(terrain())[:, 2].max() < 3100


def sculpting_in_a_run_is_kept():
    yield from generate()
    yield from (run := HeldRun()).begin()
    sculpt_a_peak()
    yield from run.finish()
    assert made("seed") == 2 and points(terrain())[:, 2].max() > 2500


def the_terrain_is_deleted_in_a_run():
    yield from generate()
    blocks = data_blocks()["objects"]
    yield from (run := HeldRun()).begin()
    select_terrain()
    yield from press("DEL")
    yield from until(lambda: not terrain())
    yield from run.finish()
    assert made("seed") == 2 and data_blocks()["objects"] == blocks


def the_terrain_is_deleted_under_its_preview():
    yield from generate()
    sidebar().seed = 3
    yield from settle()
    assert stand_in()
    bpy.data.objects.remove(terrain())
    yield from settle()
    assert not stand_in() and bpy.data.objects["Orogen Sea"].visible_get()


def the_terrain_is_renamed_and_duplicated_in_a_run():
    yield from generate()
    before = points(terrain())
    yield from (run := HeldRun()).begin()
    terrain().name = "Skye"
    select_terrain()
    yield from press("D", shift=True)
    yield from press("RET")
    yield from run.finish()
    assert len(points(bpy.data.objects["Skye"])) == 129**2
    assert np.array_equal(points(bpy.data.objects["Skye.001"]), before)


def another_file_is_loaded_in_a_run():
    with tempfile.TemporaryDirectory() as folder:
        yield from generate()
        with in_region():
            bpy.ops.wm.save_as_mainfile(filepath=(path := str(Path(folder, "a.blend"))))
        yield from (run := HeldRun()).begin(513)
        yield from until(stand_in)
        with in_region():
            bpy.ops.wm.open_mainfile(filepath=path)
        yield from settle()
    yield from until(lambda: not run.worker.is_running(), 5)
    assert made("seed") == 1 and terrain().visible_get() and not stand_in() and not job_folders()
    yield from generate(seed=3)


def the_add_on_is_disabled_in_a_run():
    yield from generate()
    blocks = data_blocks()
    yield from HeldRun().begin(513)
    yield from until(stand_in)
    with in_region():
        bpy.ops.preferences.addon_disable(module=PACKAGE)
    yield from turns(30)
    assert not psutil.Process().children() and not job_folders()
    assert data_blocks() == blocks and bpy.data.objects["Orogen Terrain"].visible_get()
    with in_region():
        bpy.ops.preferences.addon_enable(module=PACKAGE)
        bpy.ops.orogen.generate("INVOKE_DEFAULT", resolution=65)
    yield from press("G")
    yield from press("RET")
    yield from settle()
    assert made("seed") == 2


def a_killed_worker_is_reported_and_replaced():
    yield from generate()
    sculpt_a_peak()
    yield from (run := HeldRun()).begin()
    run.worker.kill()
    yield from settle()
    assert status().failed and "worker process ended" in status().message
    assert made("seed") == 1 and terrain().visible_get() and not job_folders()
    yield from generate(seed=2)
    assert points(terrain())[:, 2].max() > 2500


def a_hundred_regenerations_leak_nothing():
    def regenerate(seeds):
        for seed in seeds:
            sidebar().seed = seed
            yield from settle()
            with in_region():
                bpy.ops.orogen.generate("INVOKE_DEFAULT")
            yield from settle()
            assert made("seed") == seed
        return data_blocks(), [each.memory_info().rss for each in (psutil.Process(), *workers())]

    yield from generate()
    # Undo holds a world for each of its steps.
    bpy.context.preferences.edit.undo_steps = 4
    blocks, before = yield from regenerate(range(2, 12))
    later_blocks, after = yield from regenerate(range(12, 112))
    bpy.context.preferences.edit.undo_steps = 32
    growth_mb = (np.array(after) - before) / 1e6
    assert later_blocks == blocks and not job_folders()
    assert growth_mb.max() < 50, growth_mb
    return {"Growth of Blender and its workers in MB": growth_mb.round().tolist()}


def _start_a_long_run():
    choose(4097)
    with in_region():
        bpy.ops.orogen.generate("INVOKE_DEFAULT")
    yield from until(stand_in)
    return [each.pid for each in workers()]


def _quit():
    with in_region():
        bpy.ops.wm.quit_blender()
    yield
