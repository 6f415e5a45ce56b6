"""Nothing that is handed on names the user's folders, and a world can still be made again."""

import json
import shutil

import numpy as np
import pytest
import zstandard
from editing import recipe
from PIL import Image
from support import hills

import orogen
from orogen.cli import main
from orogen.formats.recipes import read_recipe, write_recipe
from orogen.formats.swap import names_in

SECRET = "secret-client"


@pytest.fixture
def private(tmp_path):
    (folder := tmp_path / SECRET).mkdir()
    np.save(folder / "land.npy", hills(1, 17, 17))
    for name in ("mask", "layer", "unused"):
        Image.fromarray(np.tri(9, dtype=np.uint8) * 255).save(folder / f"{name}.png")
    return folder


@pytest.fixture
def world(private):
    image = {"kind": "image", "image": private / "layer.png", "mask_image": private / "unused.png"}
    settings = {
        "scatter.density_mask": private / "mask.png",
        "scatter.limit": 10,
        "layers": [image],
    }
    return orogen.generate(heightmap=private / "land.npy", settings=settings)


def leaks(folder, word=SECRET):
    assert names_in(folder)
    return [name for name in names_in(folder) if word.encode() in (folder / name).read_bytes()]


def assert_remade(path, world):
    # As a `Recipe`, or the stored base would spare it its files.
    remade = orogen.generate(recipe=read_recipe(path))
    np.testing.assert_array_equal(remade.fields["height"], world.fields["height"])


@pytest.mark.parametrize("target", ["unity", "glb", "fbx", "maps"])
def test_an_export_holds_only_the_names_of_its_sources(world, private, tmp_path, target):
    out = tmp_path / "out"
    orogen.export(world, target, out, settings={"export.hole_mask": private / "mask.png"})
    assert leaks(out) == leaks(out, str(tmp_path)) == []
    about = json.loads(
        (out / ("level.json" if target == "unity" else f"{target}.json")).read_text()
    )
    assert about["recipe"]["heightmap"] == "land.npy"
    assert not any(out.rglob("land.npy"))


def test_a_world_folder_remakes_itself_without_its_sources_and_in_place(world, private, tmp_path):
    orogen.save(world, tmp_path / "first")
    shutil.rmtree(private)
    out = (tmp_path / "first").rename(tmp_path / "out")
    copies = names_in(out / "world-files")
    assert main(["generate", "--recipe", str(out / "world.json"), "--out", str(out)]) == 0
    assert names_in(out / "world-files") == copies
    orogen.save(orogen.load(out), tmp_path / "again")
    for folder in (out, tmp_path / "again"):
        assert leaks(folder) == leaks(folder, str(tmp_path)) == []
        assert_remade(folder / "world.json", world)
    orogen.save(orogen.generate(resolution=17), out)
    assert not (out / "world-files").exists()


def test_a_folders_own_heights_can_be_its_heightmap(world, private, tmp_path):
    orogen.save(world, out := tmp_path / "out")
    # As the first release wrote it.
    about = json.loads((out / "world.json").read_text())
    about["recipe"]["heightmap"] = str(private / "land.npy")
    (out / "world.json").write_text(json.dumps(about))
    (out / ".orogen-files.json").unlink()
    shutil.rmtree(out / "world-files")
    eroded = orogen.generate("alpine", heightmap=out / "fields/height.npy", resolution=33)
    orogen.save(eroded, out)
    assert leaks(out) == []
    assert_remade(out / "world.json", eroded)
    assert orogen.generate(recipe=read_recipe(out / "world.json")).cell_m == world.cell_m / 2


def test_a_world_whose_sources_are_gone_is_still_saved(world, private, tmp_path):
    shutil.rmtree(private)
    orogen.save(world, out := tmp_path / "out")
    assert leaks(out) == []
    np.testing.assert_array_equal(orogen.load(out).fields["height"], world.fields["height"])
    with pytest.raises(orogen.OrogenError, match=r"world-files.land\.npy does not exist"):
        orogen.generate(recipe=out / "world.json", seed=99)


@pytest.mark.parametrize("place", ["out", f"{SECRET}/tiles"])
def test_a_recipe_takes_a_folder_of_tiles_along(private, tmp_path, place):
    (tiles := private / "tiles/north").mkdir(parents=True)
    (tiles / "a.hgt").write_bytes(b"heights")
    path = tmp_path / place / "mine.json"
    for _ in range(2):
        path.unlink(missing_ok=True)
        write_recipe(orogen.Recipe().changed({"heightmap": tiles.parent}), path)
    copy = path.parent / json.loads(path.read_text())["heightmap"]
    assert (copy.name, names_in(copy)) == ("tiles", ["north/a.hgt"])
    assert len(names_in(path.parent / "mine-files")) == 1


def test_a_preset_names_no_folder_even_for_an_unused_image(world, tmp_path):
    orogen.save_preset(world.recipe, "mine", folder=tmp_path / "out")
    assert leaks(tmp_path / "out") == []


def test_a_render_and_its_blend_name_no_folder_and_keep_the_sources(blender, world, private):
    blender.ops.wm.save_as_mainfile(filepath=str(private / "open.blend"))
    out = private.parent / "first"
    orogen.render(world, out / "a.png", blend=out / "a.blend", size=(8, 8), samples=1)
    # Blender 5 compresses what it saves, and its module comes with this library.
    if not (saved := (out / "a.blend").read_bytes()).startswith(b"BLENDER"):
        reader = zstandard.ZstdDecompressor().stream_reader(saved, read_across_frames=True)
        (out / "a.blend").write_bytes(reader.read())
    assert b"land.npy" in (out / "a.blend").read_bytes()
    assert leaks(out) == leaks(out, str(private.parent)) == []
    shutil.rmtree(private)
    out = out.rename(private.parent / "out")
    blender.ops.wm.open_mainfile(filepath=str(out / "a.blend"))
    blender.ops.wm.save_as_mainfile(filepath=str(private.parent / "elsewhere.blend"))
    remade = orogen.generate(recipe=recipe(blender.data.objects["Orogen Terrain"]))
    np.testing.assert_array_equal(remade.fields["height"], world.fields["height"])
