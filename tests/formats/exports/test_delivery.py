"""An export appears whole or not at all, and loses no file that it did not write."""

import errno
import json
import os
import time
from contextlib import closing
from pathlib import Path

import pytest
from editing import generate
from levels import exported, lopsided
from support import contents

import orogen
from orogen.formats.exports.delivery import LEDGER, SET_ASIDE
from orogen.formats.exports.package import PACKAGE
from orogen.formats.exports.settings import ExportSettings
from orogen.operators.jobs import ExportJob
from orogen.operators.processes import stop_workers
from orogen.operators.tasks import ExportRequest
from orogen.scene.builders.terrain import stored_recipe
from orogen.scene.readback.edits import read_edits


@pytest.fixture(scope="module")
def bare():
    return orogen.generate(resolution=65, settings={"scatter.limit": 0, "scatter.trees": 0})


@pytest.fixture
def folder(bare, tmp_path):
    """Holds an export of four chunks."""
    return exported(bare, "glb", tmp_path / "level").folder


def files(folder):
    return {p.relative_to(folder).as_posix(): data for p, data in contents(folder).items() if data}


def test_a_new_export_replaces_the_old_and_keeps_the_users_files(bare, folder, tmp_path):
    own = {"notes.txt": b"a", "chunks/mine.glb": b"b", "chunks/land_00_00.glb.meta": b"c"}
    edited = {"chunks/land_01_01.glb": b"edited, and not in the next export"}
    for name, data in (own | edited).items():
        (folder / name).write_bytes(data)
    exported(bare, "glb", folder, cells=64)
    fresh = exported(bare, "glb", tmp_path / "fresh/level", cells=64).folder
    assert "chunks/land_01_00.glb" not in files(fresh)
    assert files(folder) == files(fresh) | own | edited


def test_a_file_in_the_way_is_set_aside_each_time(bare, folder):
    made = (folder / "level.json").read_bytes()
    for version in (b"first", b"second"):
        (folder / "level.json").write_bytes(version)
        with pytest.warns(UserWarning, match="Moved level.json to replaced~"):
            exported(bare, "glb", folder)
    assert files(folder / SET_ASIDE) == {"level.json": b"first", "level 2.json": b"second"}
    assert (folder / "level.json").read_bytes() == made


def test_what_has_not_changed_is_not_touched_so_that_unity_need_not_import_it(bare, folder):
    before = {path: path.stat().st_ino for path in folder.rglob("*.*") if path.name != LEDGER}
    exported(bare, "glb", folder, name="Another")
    assert [p.name for p, inode in before.items() if p.stat().st_ino != inode] == ["level.json"]


@pytest.mark.parametrize("damage", ["cut short", "names a file outside"])
def test_a_damaged_ledger_costs_no_file(bare, folder, damage):
    ledger = json.loads((folder / LEDGER).read_bytes())
    (folder / "../mine.glb").write_bytes((folder / "chunks/land_01_01.glb").read_bytes())
    ledger["files"] = {"../mine.glb": ledger["files"]["chunks/land_01_01.glb"]}
    (folder / LEDGER).write_text(json.dumps(ledger)[: 20 if damage == "cut short" else None])
    before = {data for name, data in files(folder.parent).items() if LEDGER not in name}
    with pytest.warns(UserWarning, match="Moved"):
        exported(bare, "glb", folder, cells=64)
    assert before <= set(files(folder.parent).values())
    assert (folder / "../mine.glb").exists()


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failure_half_way_leaves_the_last_export_whole(folder, monkeypatch, method, failure):
    before, real, calls = contents(folder.parent), getattr(Path, method), iter(range(10**6))

    def failing(*arguments):
        if next(calls) == 25:
            raise failure
        return real(*arguments)

    monkeypatch.setattr(Path, method, failing)
    wanted = orogen.OrogenError if isinstance(failure, OSError) else KeyboardInterrupt
    with pytest.raises(wanted):
        exported(lopsided(), "glb", folder)
    assert contents(folder.parent) == before


@pytest.mark.parametrize("name", ['../a "b"\\c\'s 島/é\n', "CON", "{0}%s"])
def test_a_name_is_text_and_names_no_file(bare, folder, tmp_path, name):
    # Windows allows no double quote in a folder's name.
    place = "Ængel's 島 [1]" if os.name == "nt" else 'Ængel\'s "島" [1]'
    level = exported(bare, "glb", tmp_path / place, name=name)
    assert level.about["name"] == name.strip()
    assert files(level.folder).keys() == files(folder).keys()
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.filterwarnings("ignore:Added Packages")
def test_a_unity_project_gets_one_copy_of_the_package(bare, tmp_path):
    (tmp_path / "ProjectSettings").mkdir()
    for name in ("first", "second", "first"):
        exported(bare, "glb", tmp_path / "Assets" / name)
    assert [each.parent.name for each in tmp_path.rglob(PACKAGE)] == ["first"]
    (tmp_path / "Assets/first" / PACKAGE).rename(tmp_path / "Packages" / PACKAGE)
    exported(bare, "glb", tmp_path / "Assets/first")
    assert [each.parent.name for each in tmp_path.rglob(PACKAGE)] == ["Packages"]


def test_an_export_into_assets_has_unity_install_what_its_scripts_need(bare, tmp_path):
    (tmp_path / "ProjectSettings").mkdir()
    with pytest.warns(UserWarning, match="Added Packages/com.orogen.dependencies"):
        orogen.export(bare, "glb", level := tmp_path / "Assets/level")
    needed, declared = (
        json.loads((folder / "package.json").read_bytes())["dependencies"]
        for folder in (level / PACKAGE, tmp_path / "Packages/com.orogen.dependencies")
    )
    assert declared == {k: v for k, v in needed.items() if not k.startswith("com.unity.modules.")}


@pytest.mark.parametrize(
    ("target", "own_file"),
    [("glb", "Packages/manifest.json"), ("glb", "Assets/Newtonsoft.Json.dll"), ("maps", "a.txt")],
)
def test_a_unity_project_that_needs_nothing_gets_nothing(bare, tmp_path, target, own_file):
    for name in ("ProjectSettings", "Packages", "Assets"):
        (tmp_path / name).mkdir()
    (tmp_path / own_file).write_text('{"dependencies": {"com.unity.nuget.newtonsoft-json": "3"}}')
    orogen.export(bare, target, tmp_path / "Assets/level")
    assert not list(tmp_path.glob("Packages/com.*"))


def test_the_worker_delivers_only_an_export_that_it_finished(blender, sidebar, folder, request):
    request.addfinalizer(stop_workers)
    terrain, before = generate(blender), contents(folder.parent)
    terrain.data.vertices[2000].co.z = 3000
    order = ExportRequest(ExportSettings(), folder, read_edits(blender.context.scene, terrain))

    def run_until(is_far_enough):
        with closing(ExportJob(stored_recipe(terrain), order)) as job:
            for _ in range(60_000):
                if is_far_enough(job):
                    return
                time.sleep(0.002)
        pytest.fail("The worker never got that far.")

    run_until(lambda _: any(folder.glob(".orogen-*/new/*/*")))
    assert contents(folder.parent) == before
    run_until(lambda job: job.deliver() is not None)
    assert json.loads((folder / "level.json").read_bytes())["chunks"][0]["high_m"] == 3000
    assert not (folder / "chunks").exists()
    assert [each.name for each in folder.glob(".orogen-*")] == [LEDGER]
