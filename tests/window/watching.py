"""What the scenarios look at, and the steps that they share."""

import tempfile
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
import psutil
from hands import click, own, point_at_viewport, push_undo, settle, status

KINDS = "objects", "meshes", "curves", "materials", "node_groups", "images", "collections"


def sidebar():
    return bpy.context.scene.orogen


def terrain():
    return own("scene.builders.terrain").find_terrain(bpy.context.scene)


def stand_in():
    return own("scene.edit.preview_object").find_preview_object(bpy.context.scene)


def made(key):
    return own("scene.builders.terrain").stored_recipe(terrain())[key]


def points(target):
    return own("scene.data.meshes").read_points(target.data)


def data_blocks():
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in KINDS}


def workers():
    found = []
    for each in psutil.Process().children():
        with suppress(psutil.Error):
            found += [each] * ("worker_start" in str(each.cmdline()))
    return found


def job_folders():
    return list(Path(tempfile.gettempdir()).glob("orogen-*"))


def choose(resolution=65, seed=1):
    # Without a graphics card, a forest takes most of a minute to draw.
    bpy.context.scene.orogen_view.plant_limit = 100
    own("scene.edit.sidebar").write_settings(
        bpy.context.scene, {"resolution": resolution, "seed": seed}
    )
    push_undo()


def press_generate():
    yield from click("orogen.generate()")
    yield from settle()
    assert status().message.startswith("Made"), status()


def generate(resolution=65, seed=1):
    choose(resolution, seed)
    yield from press_generate()
    yield from point_at_viewport()


class HeldRun:
    """A run whose worker is paused, so that what follows is sure to happen in the middle of it."""

    def begin(self, resolution=129, seed=2):
        # A preview of the new seed would hide the terrain from the user's hands.
        bpy.context.scene.orogen_view.live_preview = False
        choose(resolution, seed)
        self.worker = psutil.Process(own("operators.processes").FULL.start().pid)
        self.worker.suspend()
        yield from click("orogen.generate()")
        assert status().running
        yield from point_at_viewport()

    def finish(self):
        self.worker.resume()
        yield from settle()
        assert not status().failed and not job_folders(), status()


def sculpt_a_peak(height_m=3000):
    found = points(terrain())
    found[np.hypot(*(found[:, :2] - (600, -400)).T) < 200, 2] = height_m
    terrain().data.vertices.foreach_set("co", found.ravel())
    terrain().data.update()
    push_undo()


def select_terrain():
    own("scene.builders.terrain").select_only(terrain(), bpy.context.view_layer)
    push_undo()
