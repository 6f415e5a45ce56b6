"""A folder that is written again holds one world, and all of the user's own files."""

import json
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from support import ROOT, assert_same_world

import orogen
from orogen.cli import main
from orogen.formats.ledger import LEDGER, checksum
from orogen.formats.swap import names_in
from orogen.formats.worlds import stored_world

STORED = ROOT / "tests/stored"
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def unpacked(name, folder):
    shutil.unpack_archive(STORED / f"world-1-{name}.zip", folder)
    # As it was written: an archive does not keep the times.
    for path in folder.rglob("*"):
        os.utime(path, (10**9, 10**9))
    return folder


@pytest.fixture(scope="module")
def playable(tmp_path_factory):
    return orogen.load(unpacked("playable", tmp_path_factory.mktemp("playable")))


@pytest.fixture(scope="module")
def simple(tmp_path_factory):
    return orogen.load(unpacked("smooth", tmp_path_factory.mktemp("smooth")))


def write(world, target, folder, **settings):
    if target == "world":
        orogen.save(world, folder)
    else:
        orogen.export(world, target, folder, settings=settings)
    return set(names_in(folder))


@pytest.mark.parametrize("target", ["world", "maps", "unity", "glb", "fbx"])
def test_nothing_of_the_earlier_world_stays(playable, simple, tmp_path, target):
    folder, fresh = tmp_path / "out", write(simple, target, tmp_path / "fresh")
    assert write(playable, target, folder) - fresh
    own = {"notes.txt", "fields/mine.npy", "mine.png", "mine.csv"}
    for name in own:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("mine")
    assert write(simple, target, folder) == fresh | own
    assert all(any(path.iterdir()) for path in folder.rglob("*") if path.is_dir())


@pytest.mark.parametrize(("name", "edited"), [("playable", "walkable"), ("caves", "carved")])
def test_a_folder_without_a_ledger_loses_its_world_but_no_edited_array(
    simple, tmp_path, name, edited
):
    folder, fresh = unpacked(name, tmp_path / "out"), write(simple, "world", tmp_path / "fresh")
    for own in ("mine", edited):
        np.save(folder / f"fields/{own}.npy", np.ones(3))
    assert write(simple, "world", folder) == fresh | {"fields/mine.npy", f"fields/{edited}.npy"}
    assert_same_world(orogen.load(folder), simple)


def test_arrays_that_such_a_folder_kept_from_an_earlier_world_are_set_aside(simple, tmp_path):
    folder, fresh = unpacked("playable", tmp_path / "out"), write(simple, "world", tmp_path / "new")
    left = set(names_in(folder)) - set(names_in(unpacked("caves", tmp_path / "caves")))
    unpacked("caves", folder)
    with pytest.warns(UserWarning, match="Moved"):
        assert write(simple, "world", folder) == fresh | {f"replaced~/{name}" for name in left}


def test_edited_arrays_stay_or_are_set_aside(playable, simple, tmp_path):
    orogen.save(playable, tmp_path)
    for name in ("height", "walkable"):
        np.save(tmp_path / f"fields/{name}.npy", [7])
    with pytest.warns(UserWarning, match="Moved fields/height.npy to replaced~"):
        orogen.save(simple, tmp_path)
    for name in ("replaced~/fields/height.npy", "fields/walkable.npy"):
        assert np.load(tmp_path / name).tolist() == [7]


def test_the_command_line_says_what_it_set_aside(tmp_path, capsys):
    (tmp_path / "preview.png").write_text("mine")
    assert main(["generate", "--resolution", "17", "--out", str(tmp_path)]) == 0
    assert "Moved preview.png to replaced~" in capsys.readouterr().err


def test_a_world_and_its_exports_share_a_folder(simple, tmp_path):
    alone = {each: write(simple, each, tmp_path / each) for each in ("world", "maps", "glb")}
    for target in (*alone, *alone):
        shared = write(simple, target, tmp_path / "shared")
    assert shared == set().union(*alone.values())
    without = write(simple, "glb", tmp_path / "shared", **{"export.whole": False})
    assert shared - without == {"world.glb", "glb.json"}


def test_an_earlier_map_that_is_now_a_mask_stays(playable, tmp_path):
    orogen.export(playable, "maps", tmp_path)
    mask = {"scatter.density_mask": tmp_path / "walkable.png", "scatter.limit": 10}
    left = write(orogen.generate(resolution=17, settings=mask), "maps", tmp_path)
    assert "reachable.png" not in left
    assert Image.open(tmp_path / "walkable.png").size == (41, 41)


def test_no_list_of_files_leads_out_of_its_folder(simple, tmp_path):
    np.save(outside := tmp_path / "mine.npy", [7])
    (folder := tmp_path / "out").mkdir()
    names = ["../mine.npy", str(outside), "fields/../../mine.npy", "\0.npy"]
    (folder / LEDGER).write_text(json.dumps({"files": dict.fromkeys(names, checksum(outside))}))
    (folder / "world.json").write_text(json.dumps({"arrays": [f"{tmp_path}.mine"]}))
    with pytest.warns(UserWarning, match="Moved world.json"):
        orogen.save(simple, folder)
    assert outside.exists()


@pytest.mark.parametrize(
    ("world", "file", "change"),
    [
        ("playable", "fields/rain", lambda values: values[:-1]),
        ("playable", "fields/height", lambda values: values[::2, ::2]),
        ("playable", "fields/height", lambda values: values * np.nan),
        ("playable", "fields/colour", lambda values: values[..., 0]),
        ("playable", "fields/biome", lambda values: values * 0.5),
        ("playable", "surface/soil", lambda values: values[1:]),
        ("playable", "abundance/bush", lambda values: values[1:]),
        ("playable", "scatter/bush", lambda values: values[:, :3]),
        ("playable", "rivers/points", lambda values: values[1:]),
        ("playable", "play/paths", lambda values: values[1:]),
        ("playable", "play/navigation_triangles", lambda values: values + 1),
        ("caves", "caves/normals", lambda values: values[1:]),
        ("caves", "caves/holes", lambda values: values[1:]),
        ("caves", "caves/triangles", lambda values: values - 1),
    ],
)
def test_an_array_that_does_not_fit_is_refused_by_name(tmp_path, world, file, change):
    path = unpacked(world, tmp_path) / f"{file}.npy"
    np.save(path, change(np.load(path)))
    with pytest.raises(orogen.OrogenError, match=f"{file}.npy"):
        orogen.load(tmp_path)


@pytest.mark.parametrize("kept_bytes", [None, 0, 40, 200])
def test_a_missing_or_truncated_array_is_refused_by_name(tmp_path, kept_bytes):
    path = unpacked("caves", tmp_path) / "fields/rain.npy"
    path.unlink() if kept_bytes is None else os.truncate(path, kept_bytes)
    with pytest.raises(orogen.OrogenError, match=r"fields/rain\.npy"):
        orogen.load(tmp_path)


def test_a_world_that_is_replaced_while_it_is_read_is_refused(tmp_path, monkeypatch):
    first, second = (orogen.generate(resolution=17, seed=seed) for seed in (1, 2))
    orogen.save(first, tmp_path)
    real = stored_world._read_array

    def read_array(folder, file, mapped):
        if file == "fields/colour.npy":
            orogen.save(second, tmp_path)
        return real(folder, file, mapped)

    monkeypatch.setattr(stored_world, "_read_array", read_array)
    with pytest.raises(orogen.OrogenError, match="Another run"):
        orogen.load(tmp_path)
