"""World folders hold their base, and give boxes and new colours on the land that they hold."""

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, assert_same_world, contents, hills
from survey_files import survey

import orogen
from orogen.cli import main
from orogen.formats.worlds import base_plan, map_files
from orogen.generators.core import strips
from orogen.generators.pipeline import assembly

BOX = ["--box", "-3e2", "-200", "250", "100"]
LAND = ("fields/height", "fields/water_depth", "fields/drainage", "rivers/points", "mesh/vertices")


@pytest.fixture(scope="module")
def base():
    return orogen.generate(resolution=65, settings={"scatter.limit": 2000})


@pytest.fixture(autouse=True)
def _stored_in_w(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orogen.save(base, "w")


@pytest.fixture
def no_stages(monkeypatch):
    monkeypatch.delattr(base_plan, "build")


def generate(folder, out, *options):
    assert main(["generate", "--recipe", f"{folder}/world.json", "--out", out, *options]) == 0
    return orogen.load(out)


def about(folder):
    return json.loads(Path(folder, "world.json").read_bytes())


def test_a_box_comes_from_a_folder_without_the_stages_and_holds_its_base(base, no_stages):
    box = generate("w", "box", *BOX, "--zoom", "2")
    assert_same_world(box, orogen.generate(base=base, box=(-300, -200, 250, 100), zoom=2))
    assert about("w")["origin_m"] == [-2500, -2500]
    assert about("box")["origin_m"] == list(box.origin_m) == [-312.5, -214.84375]
    assert about("box")["cell_m"] == base.cell_m / 4
    shutil.rmtree("w")
    assert_same_world(generate("box", "whole"), base)


def test_a_whole_world_replaces_a_box_with_all_its_files(no_stages):
    before = contents(Path("w")).keys()
    generate("w", "w", *BOX)
    assert Path("w/base/fields/height.npy").is_file()
    generate("w", "w")
    assert contents(Path("w")).keys() == before


def test_a_large_world_is_made_straight_in_its_folder(base, monkeypatch):
    expected = orogen.generate(base=base, resolution=129)
    monkeypatch.setattr(strips, "_LARGE_SAMPLES", 65**2)
    monkeypatch.setattr(assembly, "TILE_SIDE", 70)
    assert_same_world(generate("w", "w", "--resolution", "129"), expected)


def test_the_heights_of_a_box_read_back_as_a_heightmap():
    box = generate("w", "box", *BOX, "--zoom", "2")
    read = orogen.generate(heightmap="box")
    assert (read.grid.shape, read.cell_m) == (box.grid.shape, box.cell_m)


def test_a_stored_survey_is_zoomed_without_its_file(monkeypatch):
    survey(Path("land.tif"), hills(1, 21, 31))
    assert main(["generate", "--heightmap", "land.tif", "--out", "w"]) == 0
    expected = orogen.generate(heightmap="land.tif", box=(-300, -200, 250, 100), zoom=2)
    Path("land.tif").unlink()
    monkeypatch.delattr(base_plan, "read_heightmap")
    box = generate("w", "box", *BOX, "--zoom", "2")
    np.testing.assert_array_equal(box.fields["height"], expected.fields["height"])


@pytest.mark.parametrize("name", ["smooth", "playable", "low-poly", "caves"])
def test_a_released_folder_keeps_its_land_in_boxes_and_under_new_colours(name, no_stages):
    shutil.unpack_archive(ROOT / f"tests/stored/world-1-{name}.zip", "old")
    old = orogen.load("old")
    assert_same_world(generate("old", "same"), old)
    assert_same_world(generate("old", "box", *BOX, "--zoom", "2").base, old)
    red = generate("old", "old", "--set", "colour.rock=#ff0000", "--set", "colour.sand=#ff0000")
    assert (red.fields["colour"] != old.fields["colour"]).any()
    for each in LAND:
        assert Path(f"old/{each}.npy").read_bytes() == Path(f"same/{each}.npy").read_bytes(), each
    assert red.features == old.features


def test_a_large_released_folder_serves_from_its_files_and_is_replaced(no_stages, monkeypatch):
    shutil.unpack_archive(ROOT / "tests/stored/world-1-smooth.zip", "old")
    options = *BOX, "--zoom", "1", "--set", "colour.rock=#ff0000"
    expected = generate("old", "box", *options)
    monkeypatch.setattr(strips, "_LARGE_SAMPLES", 0)
    assert_same_world(found := generate("old", "old", *options), expected)
    assert_same_world(found.base, expected.base)


@pytest.mark.parametrize("change", [{"seed": 2}, {"erosion.strength": 0.2}, {"resolution": 33}])
def test_a_change_to_the_land_makes_it_anew(base, change):
    anew = orogen.generate(recipe=base.recipe, settings=change)
    assert_same_world(orogen.generate(recipe="w/world.json", settings=change), anew)
    assert_same_world(orogen.generate(base=base, settings=change), anew)


def test_a_recipe_that_was_edited_in_world_json_is_followed(base):
    edited = about("w")
    edited["recipe"]["seed"] = 2
    Path("w/world.json").write_text(json.dumps(edited))
    with pytest.warns(UserWarning, match="has changed since"):
        world = orogen.generate(recipe="w/world.json")
    assert_same_world(world, orogen.generate(recipe=base.recipe, seed=2))


def test_a_damaged_base_is_made_again_with_a_message(base, capsys):
    generate("w", "box", *BOX)
    os.truncate("box/base/fields/rain.npy", 200)
    with pytest.raises(orogen.OrogenError, match=r"base/fields/rain\.npy"):
        orogen.load("box")
    assert_same_world(generate("box", "whole"), base)
    assert "The land is made again from the recipe" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["generate --out w", "export --target maps --out new"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--box 0 0 3000 100", "off the map"),
        ("--box 0 0 10 10 --zoom 12", "too deep"),
        ("--box 0 0 10", "expected 4 arguments"),
        ("--resolution 1000001", "GB on the disk"),
    ],
)
def test_a_refusal_leaves_every_folder_as_it_was(command, options, message, no_stages, capsys):
    before = contents(Path())
    assert main(f"{command} --recipe w/world.json {options}".split()) == 2
    assert message in capsys.readouterr().err
    assert contents(Path()) == before


def test_a_disk_that_fills_midway_leaves_the_earlier_world(monkeypatch, capsys):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = contents(Path())
    monkeypatch.setattr(strips, "_LARGE_SAMPLES", 65**2)
    monkeypatch.setattr(map_files, "_write_header", full)
    assert main(["generate", "--recipe", "w/world.json", "--zoom", "1", "--out", "w"]) == 2
    assert "Cannot write to w: No space left" in capsys.readouterr().err
    assert contents(Path()) == before


def test_an_export_takes_a_box_from_a_folder(base, no_stages):
    options = ["--recipe", "w/world.json", *BOX, "--zoom", "2", "--target", "maps", "--out", "m"]
    assert main(["export", *options]) == 0
    written = json.loads(Path("m/maps.json").read_bytes())
    assert (written["origin_m"], written["cell_m"]) == ([-312.5, -214.84375], base.cell_m / 4)
