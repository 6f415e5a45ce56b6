import ast
import re
import runpy
import tomllib
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from support import ROOT, run_python

# Each may import only from those before it.
LAYERS = ("generators", "formats", "scene", "operators", "ui")
WITHIN = {
    "generators": (
        *("core", "algorithms", "schema", "terrain", "caves", "ecology", "gameplay", "pipeline"),
        *("assets", "views", "level", "edits"),
    ),
    "scene": ("data", "builders", "edit", "shot", "readback", "editing", "single_user"),
}
# The folders of tests/ that stand for no folder of the source.
OWN_TEST_FOLDERS = ("helpers", "stored", "window", "windows")


def imports(layer):
    """Yield each import's module, whether it is relative, and the module that it reaches."""
    for path in (ROOT / layer).rglob("*.py"):
        module = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((module, False, tuple(each.name.split("."))) for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = module[: -node.level] if node.level else ()
                for name in [node.module] if node.module else [each.name for each in node.names]:
                    yield module, bool(node.level), (*base, *name.split("."))


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way_and_are_relative(layer):
    banned = {"orogen", "bpy", "mathutils"} if layer in ("generators", "formats") else {"orogen"}
    found = list(imports(layer))
    assert found
    for module, relative, reached in found:
        if not relative:
            assert reached[0] not in banned, (module, reached)
        elif reached[0] == layer and (order := WITHIN.get(layer)):
            assert order.index(reached[1]) <= order.index(module[1]), (module, reached)
        else:
            assert LAYERS.index(reached[0]) <= LAYERS.index(layer), (module, reached)


@pytest.mark.parametrize("layer", LAYERS)
def test_no_files_or_folders_import_each_other_in_a_circle(layer):
    uses = defaultdict(set)
    for module, relative, reached in imports(layer):
        # The two files or folders that lie side by side where the paths part.
        depth = next((n for n in range(1, 9) if module[:n] != reached[:n]), 0)
        if relative and depth and module[-1] != "__init__":
            uses[module[:depth]].add(reached[:depth])
    assert list(TopologicalSorter(uses).static_order())


@pytest.mark.parametrize("layer", WITHIN)
def test_a_folder_holds_what_its_order_lists_and_the_tour_names_it(layer):
    entries = {path.stem for path in (ROOT / layer).iterdir() if path.name[0] not in "_."}
    assert entries == set(WITHIN[layer])
    assert len(entries) < 14
    tour = (ROOT / "docs/development.md").read_text(encoding="utf-8")
    assert [name for name in entries if not re.search(rf"\b{name}(/|\.py)", tour)] == []


def test_the_tests_mirror_the_source():
    folders = {
        path.parent.relative_to(ROOT / "tests") for path in ROOT.glob("tests/*/**/test_*.py")
    }
    mirrored = [each for each in folders if each.parts[0] not in OWN_TEST_FOLDERS]
    assert [each for each in mirrored if not (ROOT / each).is_dir()] == []
    assert {each.parts[0] for each in mirrored} >= set(LAYERS)


def test_generating_and_the_worker_never_load_blender():
    code = "import sys, orogen, orogen.operators.worker, orogen.operators.tasks\n"
    code += "orogen.generate(resolution=17)\n"
    assert run_python(code + "print('bpy' in sys.modules)").strip() == "False"


def test_every_source_file_is_packaged():
    packaged = runpy.run_path(str(ROOT / "tools/build_extension.py"))["source_files"]()
    assert {path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")} <= set(packaged)


def test_pip_and_blender_see_one_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    assert manifest["version"] == project["version"]


def test_the_reference_is_current():
    writer = runpy.run_path(str(ROOT / "tools/write_reference.py"))
    for path, text in writer["PAGES"].items():
        assert path.read_text(encoding="utf-8") == text(), "Run: python tools/run.py reference"
