"""A scene to work in that leaves the user's file as it was."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

_KINDS = (
    "cameras",
    "collections",
    "images",
    "lights",
    "materials",
    "meshes",
    "node_groups",
    "objects",
    "scenes",
    "worlds",
)


def _data_blocks() -> set[bpy.types.ID]:
    return {block for kind in _KINDS for block in getattr(bpy.data, kind)}


@contextmanager
def scratch_scene() -> Iterator[bpy.types.Scene]:
    """Yield an empty, active scene. Afterwards, remove all that was made meanwhile."""
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    before, shown = _data_blocks(), window.scene
    window.scene = bpy.data.scenes.new("Orogen")
    try:
        with bpy.context.temp_override(window=window):
            yield window.scene
    finally:
        window.scene = shown
        bpy.data.batch_remove(_data_blocks() - before)
