"""Writes a world into Blender."""

import atexit
import typing


@atexit.register
def _release_blender() -> None:
    # The bpy module hangs at exit if anything still refers to it. Blender's glTF add-on leaves its
    # classes in the caches of `typing`, and Numba keeps those caches alive.
    for clear in getattr(typing, "_cleanups", ()):
        clear()
