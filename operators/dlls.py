"""Adds the DLL folders that Orogen's wheels need to the search path on Windows."""

import os
import sys
from pathlib import Path

# The C++ runtime, in a folder beside the Blender program. Blender finds it there, but its Python,
# which runs the worker, does not, and a fresh Windows has no copy of its own.
_CPP_RUNTIME = "blender.crt"
# Blender 4.2 unpacks this part of a wheel, but does not move it beside the module that needs it.
_OPENEXR_DATA = "openexr-*.data/platlib"

_added: list[str] = []


def add_dll_folders(blender_program: str) -> None:
    """Let this process, and the workers that it starts, find those DLLs."""
    if sys.platform == "win32" and not _added:
        folders = [folder for entry in sys.path for folder in Path(entry).glob(_OPENEXR_DATA)]
        if blender_program:
            folders += Path(blender_program).parent.glob(_CPP_RUNTIME)
        for folder in folders:
            _added.append(os.add_dll_directory(str(folder.absolute())).path)


def dll_folders() -> list[str]:
    """Return the folders that were added, for a worker to add too."""
    return _added
