"""Temporary data-blocks and scenes, which leave the user's file as it was."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

_KINDS = (
    "cameras",
    "collections",
    "curves",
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
def temporary_data() -> Iterator[None]:
    """On exit, remove every data-block that was created inside the `with` block."""
    before = _data_blocks()
    try:
        yield
    finally:
        bpy.data.batch_remove(_data_blocks() - before)


@contextmanager
def scratch_scene() -> Iterator[bpy.types.Scene]:
    """Yield an empty, active scene, whose data is temporary."""
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    with temporary_data():
        shown, window.scene = window.scene, bpy.data.scenes.new("Orogen")
        try:
            with bpy.context.temp_override(window=window):
                yield window.scene
        finally:
            window.scene = shown
