"""Orogen: eroded, planted terrain for Blender, the command line and Python.

The names in `__all__` are the public API. All else may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import (
        Cache,
        OrogenError,
        Recipe,
        World,
        add_to_scene,
        export,
        generate,
        list_presets,
        load,
        render,
        save,
        save_preset,
    )

__all__ = [
    "Cache",
    "OrogenError",
    "Recipe",
    "World",
    "add_to_scene",
    "export",
    "generate",
    "list_presets",
    "load",
    "register",
    "render",
    "save",
    "save_preset",
    "unregister",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that register() can choose the cache folder before Numba sees it.
    if name in __all__:
        return getattr(import_module(".api", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _let_go_of_bpy_at_exit() -> None:
    """Keep Blender 4.2, as a Python module, from crashing after Python has ended.

    It shuts down only when nothing refers to `bpy`. But it leaks unregistered property groups, so
    their callbacks, so the globals of our modules. Python empties the globals of the modules that
    are still alive at exit, and a module that its own globals refer to stays alive with them.
    """
    import sys

    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__name__}."):
            vars(module)["_itself"] = module


def register() -> None:
    """Add the sidebar and the operators to Blender."""
    import os
    from pathlib import Path

    import bpy

    from .formats.preset_folders import use_add_on_folder
    from .operators.dlls import add_dll_folders

    add_dll_folders(bpy.app.binary_path)
    if __name__.startswith("bl_ext."):
        folder = bpy.utils.extension_path_user(__name__, path="kernels")
        os.environ.setdefault("OROGEN_CACHE_DIR", folder)
        use_add_on_folder(Path(bpy.utils.extension_path_user(__name__, path="presets")))
    import_module(".ui", __name__).register()
    if bpy.app.version < (4, 5) and not bpy.app.binary_path:
        _let_go_of_bpy_at_exit()


def unregister() -> None:
    import_module(".ui", __name__).unregister()
