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
def unmodified_copy(source: bpy.types.Object, but: str = "") -> Iterator[bpy.types.Object]:
    """Yield a temporary copy of an object, alone in the context's scene, with the same mesh.

    Its modifiers are switched off, `but` for those of that type.
    """
    with temporary_data():
        scene, copy = bpy.data.scenes.new("Orogen"), source.copy()
        copy.parent, copy.hide_viewport = None, False
        copy.animation_data_clear()
        for modifier in copy.modifiers[:]:
            # Removing a Multires modifier would delete the sculpting in the shared mesh.
            if modifier.type != but:
                modifier.show_viewport = False
        scene.collection.objects.link(copy)
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            yield copy


def evaluated_mesh(target: bpy.types.Object) -> bpy.types.Mesh:
    """Return an object's mesh with its modifiers. It is valid until the scene changes."""
    return target.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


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
