import ast
import runpy
import tomllib

import pytest
from support import ROOT, run_python

MAY_IMPORT = {
    "generators": {"generators"},
    "formats": {"generators", "formats"},
    "scene": {"generators", "formats", "scene"},
    "operators": {"generators", "formats", "scene", "operators"},
    "ui": {"generators", "formats", "scene", "operators", "ui"},
}


def imports(layer):
    """Yield each import's file, whether it is relative, and the top name that it reaches."""
    for path in (ROOT / layer).rglob("*.py"):
        package = path.relative_to(ROOT).parts[:-1]
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, False, each.name.split(".")[0]) for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = package[: len(package) + 1 - node.level] if node.level else ()
                reached = (*base, *(node.module or node.names[0].name).split("."))
                yield path, bool(node.level), reached[0]


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_one_way_and_are_relative(layer):
    banned = {"orogen", "bpy", "mathutils"} if layer in ("generators", "formats") else {"orogen"}
    found = list(imports(layer))
    assert found
    for path, relative, name in found:
        assert name in MAY_IMPORT[layer] if relative else name not in banned, (path, name)


def test_generating_and_the_worker_never_load_blender():
    code = "import sys, orogen, orogen.operators.worker, orogen.operators.tasks\n"
    code += "orogen.generate(resolution=17)\n"
    assert run_python(code + "print('bpy' in sys.modules)").strip() == "False"


def test_every_source_file_is_packaged():
    packaged = runpy.run_path(str(ROOT / "tools/build_extension.py"))["source_files"]()
    assert {path for layer in MAY_IMPORT for path in (ROOT / layer).rglob("*.py")} <= set(packaged)


def test_pip_and_blender_see_one_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    assert manifest["version"] == project["version"]


def test_the_settings_reference_is_current():
    writer = runpy.run_path(str(ROOT / "tools/write_reference.py"))
    assert writer["PAGE"].read_text(encoding="utf-8") == writer["reference"]()
