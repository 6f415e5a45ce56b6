"""A script that starts the worker under the module name that Blender gave the add-on.

Tasks are pickled and kernels are cached by that name, so Blender and its worker share them.
"""

import json
import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path


class _AddOnFinder:
    """Finds the add-on as `bl_ext.<repository>.orogen`, whose parents only Blender has."""

    def __init__(self, package: str) -> None:
        self._package = package

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name == self._package:
            return spec_from_file_location(name, Path(__file__).parent.parent / "__init__.py")
        if self._package.startswith(f"{name}."):
            return ModuleSpec(name, None, is_package=True)
        return None


def main() -> None:
    package, dll_folders, blender_id = json.loads(sys.stdin.readline())
    if sys.platform == "win32":
        for folder in dll_folders:
            os.add_dll_directory(folder)
    sys.meta_path.insert(0, _AddOnFinder(package))
    import_module(".operators.worker", package).serve(blender_id)


if __name__ == "__main__":
    main()
