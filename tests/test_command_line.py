import io
import json
import re
import shlex
import sys
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image
from support import PRESETS, assert_same_world, contents, run, write_coast
from survey_files import survey

import orogen
from orogen.cli import main
from orogen.formats.worlds import base_plan


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def orogen_command(line):
    return run(sys.executable, "-m", "orogen", *shlex.split(line))


def test_presets_are_listed_name_first(capsys):
    assert main(["presets"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == PRESETS


def test_generate_writes_the_world_folder_of_the_contract(tmp_path):
    folder = tmp_path / "new" / "Île #1"
    options = ["--seed", "5", "--resolution", "65", "--set", "shape.size_m=3200"]
    assert main(["generate", *options, "--out", str(folder)]) == 0
    about = json.loads((folder / "world.json").read_text())
    assert [about[key] for key in ("format", "cell_m", "sea_level_m", "wrap")] == [1, 50, 0, False]
    assert {"shape", "climate", "erosion", "water", "colour", "scatter"} <= set(about["timings"])
    for name in ("height", "water_depth", "drainage", "rain", "temperature", "biome", "colour"):
        assert np.load(folder / "fields" / f"{name}.npy").shape[:2] == (65, 65)
    assert {"rivers", "paths", "sites"} <= set(json.loads((folder / "features.json").read_text()))
    rows = np.load(folder / "scatter" / "bush.npy")
    assert (rows.dtype, rows.shape[1]) == (np.float32, 5)
    from_python = orogen.generate(seed=5, resolution=65, settings={"shape.size_m": 3200})
    assert_same_world(orogen.load(folder), from_python)


def assert_sea_below_green_land(path, land_rows, sea_rows):
    picture = np.asarray(Image.open(path).convert("RGB"), float)
    rows, columns, _ = picture.shape
    land, sea = (
        picture[int(share * rows), columns * 9 // 20 : columns * 11 // 20].mean(axis=0)
        for share in (land_rows, sea_rows)
    )
    assert land[1] > land[2] + 5
    assert sea[2] > sea[0] + 20


def test_the_preview_has_north_up(tmp_path):
    assert main(["generate", "--heightmap", str(write_coast(tmp_path)), "--out", "w"]) == 0
    assert_sea_below_green_land("w/preview.png", 0.3, 0.9)


def test_the_command_says_what_it_read_and_reads_it_once(tmp_path, capsys, monkeypatch):
    in_feet = np.linspace(1000, 2000, 21 * 31).reshape(21, 31)
    survey(tmp_path / "tiles" / "a.tif", in_feet, units=["ft"])
    monkeypatch.setattr(base_plan, "read_heightmap", reader := Mock(wraps=base_plan.read_heightmap))
    assert main(["generate", "--heightmap", "tiles", "--out", "w"]) == 0
    assert capsys.readouterr().out.startswith(
        "Read 31 by 21 samples in cells of 30 m: 0.9 by 0.6 km, from 304.8 to 609.6 m high."
        " Its heights are feet, as the file states."
    )
    assert reader.call_count == 1


def test_render_shows_a_coast_from_the_south_and_saves_its_scene(tmp_path, blender):
    options = f"--heightmap {write_coast(tmp_path).name} --set scatter.limit=500 --samples 2"
    orogen_command(f"render {options} --size 160x90 --out 'a #1.png' --blend a.blend")
    assert Image.open("a #1.png").size == (160, 90)
    assert_sea_below_green_land("a #1.png", 0.35, 0.92)
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert blender.context.scene.camera
    assert blender.context.scene.orogen.scatter.limit == 500


@pytest.mark.parametrize("target", ["glb", "fbx"])
def test_export_writes_its_file_and_exits(tmp_path, target):
    options = "--preset low-poly-island --resolution 33 --set export.name=007"
    orogen_command(f"export {options} --target {target} --out x")
    assert (tmp_path / "x" / f"world.{target}").stat().st_size > 100_000
    assert json.loads((tmp_path / "x/level.json").read_bytes())["name"] == "007"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("generat", "Did you mean 'generate'?"),
        ("generate --preset iland", "Did you mean 'island'?"),
        ("generate --set shape.octavs=3", "Did you mean 'shape.octaves'?"),
        ("generate --set shape.kind=iland", "Did you mean 'island'?"),
        ("generate --set shape.octaves", "STAGE.FIELD=VALUE"),
        ("generate --set shape.octaves=99", "shape.octaves must be between 1 and 16"),
        ("generate --set shape.octaves=2.5", "whole number"),
        ("generate --set erosion.strength=nan", "erosion.strength must be a finite number"),
        ("generate --set shape.curve=[[0,0],[1,NaN]]", "shape.curve must be"),
        ("generate --set colour.sand=yellowish", "colour.sand must be a colour"),
        ("generate --set shape.floor_m=900", "below shape.floor_m"),
        ("generate --seed -1", "seed must be between"),
        ("generate --resolution 200000", "GB on the disk"),
        ("generate --preset island --recipe cut.json", "not both"),
        ("generate --recipe missing.json", "missing.json does not exist"),
        ("generate --recipe cut.json", "not valid JSON at line 1"),
        ("generate --recipe empty", "is empty"),
        ("generate --heightmap missing.tif", "missing.tif does not exist"),
        ("generate --heightmap empty", "is empty"),
        ("generate --heightmap cut.json", "not a GeoTIFF or another grid"),
        ("generate --heightmap old", "holds no elevation file"),
        ("generate --out empty/world", "is a file, not a folder"),
        ("render --out a.jpg", "must end in .png"),
        ("render --out a.png --size big", "--size"),
        ("export --target gbl", "Did you mean 'glb'?"),
        ("export --target maps --preset nowhere", "Unknown preset"),
        ("export --target glb --set export.eror_m=1", "Did you mean 'export.error_m'?"),
        ("export --target glb --set export.error_m=-1", "export.error_m must be between"),
        ("export --target unity --set export.hole_mask=empty", "is empty"),
        ("generate --set export.chunk_m=100", "is for orogen export"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(tmp_path, capfd, line, message):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "world.json").write_text("earlier")
    (tmp_path / "cut.json").write_text('{"seed": ')
    (tmp_path / "empty").touch()
    before = contents(tmp_path)
    assert main(line.split() + ([] if "--out" in line else ["--out", "old"])) == 2
    printed = capfd.readouterr()
    assert message in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert contents(tmp_path) == before


def test_a_write_that_cannot_finish_replaces_nothing(tmp_path, island):
    (tmp_path / "world.json").write_text("earlier")
    (tmp_path / "scatter").write_text("a file in the way")
    before = contents(tmp_path)
    with pytest.raises(orogen.OrogenError, match="is a file"):
        orogen.save(island, tmp_path)
    assert contents(tmp_path) == before


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_a_rising_bar_that_is_wiped_and_a_pipe_gets_none(capsys, monkeypatch):
    line = shlex.split("export --target glb --resolution 33 --out level")
    assert main(line) == 0
    assert "%" not in capsys.readouterr().err
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    assert main(line) == 0
    shares = [int(each) for each in re.findall(r"\] +(\d+)% \w+", terminal.getvalue())]
    assert shares == sorted(shares) and shares[0] == 0 and shares[-1] > 50
    assert "erosion" in terminal.getvalue()
    assert terminal.getvalue().split("\r")[-2].isspace()
