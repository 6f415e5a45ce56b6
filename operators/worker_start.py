"""A script that starts the worker under the module name that Blender gave the add-on.

Compiled kernels are cached by that name, so Blender and its worker share them.
"""

import json
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType


def main() -> None:
    package, sys.path[:], blender_id = json.loads(sys.stdin.readline())
    parts = package.split(".")
    for depth in range(1, len(parts)):
        name = ".".join(parts[:depth])
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = []
    spec = spec_from_file_location(package, Path(__file__).parent.parent / "__init__.py")
    assert spec and spec.loader
    sys.modules[package] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[package])
    import_module(".operators.worker", package).serve(blender_id)


if __name__ == "__main__":
    main()
