"""The folders of DLLs that Orogen's wheels need, and that Windows would not look in."""

import os
import sys
from pathlib import Path

# Beside the Blender program, which loads it from there. Its Python, which runs the worker, does
# not, and a new Windows has no copy of its own.
_CPP_RUNTIME = "blender.crt"
# Blender 4.2 unpacks this part of a wheel, but does not move it beside the module that needs it.
_LEFT_BEHIND = "openexr-*.data/platlib"

_added: list[str] = []


def add_dll_folders(blender_program: str) -> None:
    """Let this process, and the workers that it starts, find those DLLs."""
    if sys.platform == "win32" and not _added:
        folders = [folder for entry in sys.path for folder in Path(entry).glob(_LEFT_BEHIND)]
        if blender_program:
            folders += Path(blender_program).parent.glob(_CPP_RUNTIME)
        for folder in folders:
            _added.append(os.add_dll_directory(str(folder.absolute())).path)


def dll_folders() -> list[str]:
    return _added
