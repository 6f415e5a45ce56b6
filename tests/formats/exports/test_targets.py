"""The contract that every record in `TARGETS` must keep."""

import ast
import json
import runpy
import shutil
from dataclasses import replace
from functools import cache
from itertools import product

import pytest
from support import ROOT, contents

import orogen
from orogen.cli import main
from orogen.formats.exports.delivery import LEDGER
from orogen.formats.exports.options import ExportOptions
from orogen.formats.exports.settings import ExportSettings
from orogen.formats.exports.targets import TARGETS
from orogen.generators.core import memory

each_target = pytest.mark.parametrize("target", TARGETS.values(), ids=list(TARGETS))


@cache
def world(larger):
    """The larger one has more chunks and a species more, so its export has files of its own."""
    settings = {"scatter.limit": 0, "scatter.trees": 0, "scatter.rocks": 0}
    made = orogen.generate(resolution=65 if larger else 33, settings=settings)
    arrays = {name: each for name, each in made.arrays.items() if larger or name != "scatter.reeds"}
    return replace(made, arrays=arrays)


def export(key, folder, larger=False, **options):
    options = {"name": "Level", "chunk_m": 32 * world(larger).cell_m} | options
    orogen.export(world(larger), key, folder, settings={f"export.{n}": options[n] for n in options})
    return folder


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """Gives a folder that holds one export and nothing else."""
    return cache(lambda key, larger=False: export(key, tmp_path_factory.mktemp(key), larger))


def files(folder):
    found = {path.relative_to(folder).as_posix(): data for path, data in contents(folder).items()}
    return {name: data for name, data in found.items() if data and name != LEDGER}


@each_target
def test_a_target_writes_the_manifest_of_each_of_its_file_sets(fresh, target):
    assert target.file_sets
    for file_set in target.file_sets:
        about = json.loads((fresh(target.key) / file_set.manifest).read_bytes())
        assert about["cell_m"] == world(False).cell_m


@each_target
def test_a_target_replaces_its_earlier_export_and_keeps_the_users_files(fresh, tmp_path, target):
    folder = shutil.copytree(fresh(target.key, True), tmp_path / "out")
    assert files(folder).keys() - files(fresh(target.key)).keys()
    (folder / "notes.txt").write_bytes(b"mine")
    assert files(export(target.key, folder)) == files(fresh(target.key)) | {"notes.txt": b"mine"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (first.key, second.key)
        for first, second in product(TARGETS.values(), repeat=2)
        if not set(first.file_sets) & set(second.file_sets)
    ],
)
def test_targets_with_no_file_set_in_common_share_a_folder(fresh, tmp_path, first, second):
    folder = shutil.copytree(fresh(first, True), tmp_path / "out")
    assert files(export(second, folder)) == files(fresh(first, True)) | files(fresh(second))


@each_target
def test_options_that_a_target_does_not_list_change_nothing(fresh, tmp_path, target):
    assert set(target.options) <= set(ExportOptions.specs())
    changes = {"name": "Other", "chunk_m": 1, "error_m": 50, "colours": "texture", "whole": False}
    unlisted = {name: value for name, value in changes.items() if name not in target.options}
    assert files(export(target.key, tmp_path, **unlisted)) == files(fresh(target.key))


@each_target
def test_a_target_is_refused_if_its_memory_is_not_available(tmp_path, monkeypatch, target):
    needed = world(False).fields["height"].size * target.bytes_per_sample(ExportOptions())
    monkeypatch.setattr(memory, "available_bytes", lambda: needed - 1)
    with pytest.raises(orogen.OrogenError, match="GB of memory"):
        export(target.key, tmp_path)


def test_the_command_line_lists_every_target(capsys):
    with pytest.raises(SystemExit):
        main(["export", "--help"])
    assert f"--target {'|'.join(TARGETS)}" in capsys.readouterr().out


@each_target
def test_the_panel_lists_a_target_and_the_options_that_apply_to_it(blender, target):
    group = blender.context.scene.orogen_export
    item = group.bl_rna.properties["target"].enum_items[target.key]
    assert (item.name, item.description) == (target.label, target.description)
    specs = ExportSettings.specs()
    shown = {name for name, spec in specs.items() if spec.matters(lambda _: target.key)}
    assert shown == {"target", *target.options}


def test_the_numbers_that_a_blend_file_stores_stay_the_same(blender):
    items = blender.context.scene.orogen_export.bl_rna.properties["target"].enum_items
    released = {"unity": 6659415, "glb": 2957416, "fbx": 958123, "maps": 3016869}
    assert {key: items[key].value for key in released} == released


def comparisons_with_keys(source):
    """Return the lines where a comparison or a `case` spells out a target's key."""
    tests = (e for e in ast.walk(ast.parse(source)) if isinstance(e, ast.Compare | ast.MatchValue))
    return [
        operand.lineno
        for test in tests
        for side in ast.iter_child_nodes(test)
        for operand in getattr(side, "elts", [side])
        if isinstance(operand, ast.Constant) and operand.value in TARGETS
    ]


def test_no_source_file_compares_against_a_targets_key():
    example = 'a == "unity"\na in ("obj", "fbx")\nmatch a:\n    case "maps": pass\nb["maps"] > 1'
    assert comparisons_with_keys(example) == [1, 2, 4]
    packaged = runpy.run_path(str(ROOT / "tools/build_extension.py"))["source_files"]()
    found = {p: comparisons_with_keys(p.read_bytes()) for p in packaged if p.suffix == ".py"}
    assert ROOT / "cli.py" in found
    assert {path: lines for path, lines in found.items() if lines} == {}
