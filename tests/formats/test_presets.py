"""Presets that users save and share."""

import os
import shutil
import sys

import numpy as np
import pytest
from editing import add, add_level, generate, hill, paint, recipe, sculpt, summit
from PIL import Image
from support import PRESETS, contents, vertices, write_coast

import orogen
from orogen.cli import main
from orogen.formats import preset_folders
from orogen.formats.presets import read_preset, remove_preset


def test_a_saved_preset_is_listed_and_generates(capsys):
    flags = ["--preset", "alpine", "--seed", "9", "--set", "layers.1.kind=crater"]
    assert main(["save-preset", "My Alps", *flags, "--description", 'A "big"\nhole']) == 0
    assert list(orogen.list_presets()) == [*PRESETS, "my-alps"]
    main(["presets"])
    assert capsys.readouterr().out.splitlines()[-1].split(None, 1) == ["my-alps", 'A "big" hole']
    expected = read_preset("alpine").changed(
        {"seed": 9, "layers.1.kind": "crater", "resolution": 17}
    )
    assert orogen.generate("My Alps", resolution=17).recipe == expected


def test_a_shared_preset_brings_its_files_along(tmp_path):
    (mine := tmp_path / "mine").mkdir()
    Image.fromarray(np.eye(9, dtype=np.uint8) * 255).save(mine / "a.png")
    layers = [{"kind": "image", "image": mine / "a.png"}]
    world = orogen.generate(heightmap=write_coast(mine), settings={"layers": layers})
    orogen.save_preset(world.recipe, "coast", folder=tmp_path / "out")
    shutil.rmtree(mine)
    theirs = (tmp_path / "out").rename(tmp_path / "theirs")
    assert main(["save-preset", "gift", "--recipe", str(theirs / "coast.json")]) == 0
    shutil.rmtree(theirs)
    np.testing.assert_array_equal(orogen.generate("gift").fields["height"], world.fields["height"])


def test_a_preset_keeps_the_scale_of_a_world_folders_heights(tmp_path):
    orogen.save(orogen.generate(resolution=17), tmp_path)
    world = orogen.generate(heightmap=tmp_path / "fields/height.npy")
    orogen.save_preset(world.recipe, "again")
    assert orogen.generate("again").cell_m == world.cell_m == 5000 / 16


@pytest.mark.parametrize("name", ["../../up", "C:\\a/b", "Île d'Yeu", "山"])
def test_any_name_stays_in_the_folder(preset_folder, name):
    assert orogen.save_preset(orogen.Recipe(), name).parent == preset_folder
    assert read_preset(name) == orogen.Recipe()


@pytest.mark.parametrize("name", ["", "..", "Alpine", "none", "NUL", "x" * 300])
def test_a_name_that_cannot_be_used_is_refused(preset_folder, name):
    with pytest.raises(orogen.OrogenError, match="name"):
        orogen.save_preset(orogen.Recipe(), name)
    assert not preset_folder.exists()


def test_a_failed_save_keeps_the_earlier_preset(preset_folder):
    orogen.save_preset(orogen.Recipe(), "mine")
    before = contents(preset_folder)
    with pytest.raises(orogen.OrogenError, match="does not exist"):
        orogen.save_preset(orogen.Recipe().changed({"heightmap": "gone.tif"}), "mine")
    assert contents(preset_folder) == before


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """The usual folders of the command line, and of the add-on in two Blenders."""
    monkeypatch.delenv("OROGEN_PRESET_DIR")
    for name in ("HOME", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    places = {
        "win32": "Blender Foundation/Blender",
        "darwin": "Library/Application Support/Blender",
    }
    blenders = tmp_path / places.get(sys.platform, "blender")
    own = "extensions/.user/user_default/orogen/presets"
    return tmp_path / "orogen/presets", blenders / "4.2" / own, blenders / "5.1" / own


def seeded(seed):
    return orogen.Recipe().changed({"seed": seed})


def test_the_add_on_and_the_command_line_write_apart_and_share_all_presets(folders, monkeypatch):
    for seed, folder in enumerate(folders):
        monkeypatch.setattr(preset_folders, "_add_on_folder", folder if seed else None)
        assert orogen.save_preset(seeded(seed), f"mine-{seed}").parent == folder
    for folder in (None, *folders[1:]):
        monkeypatch.setattr(preset_folders, "_add_on_folder", folder)
        assert [read_preset(f"mine-{seed}")["seed"] for seed in range(3)] == [0, 1, 2]


def test_the_copy_that_was_saved_last_counts_and_deleting_takes_them_all(folders):
    paths = [orogen.save_preset(seeded(n), "mine", folder=each) for n, each in enumerate(folders)]
    for seed in (1, 0, 2):
        for path in paths:
            os.utime(path, (0, 10**9 + 60 * (path == paths[seed])))
        assert read_preset("mine")["seed"] == seed
    remove_preset("mine")
    assert "mine" not in orogen.list_presets()


def test_a_broken_preset_spoils_no_other(blender, preset_folder):
    preset_folder.mkdir()
    (preset_folder / "Bad One.JSON").write_text('{\n"seed" 3}')
    assert "line 2" in orogen.list_presets()["bad-one"]
    assert blender.ops.orogen.generate(preset="alpine", resolution=17) == {"FINISHED"}


def test_the_sidebar_saves_exports_imports_and_deletes(blender, tmp_path):
    from orogen.scene.edit.sidebar import sidebar_recipe

    scene, operators = blender.context.scene, blender.ops.orogen
    scene.orogen.shape.octaves = 3
    operators.add_layer(kind="volcano")
    blender.context.active_object.location.x = 700
    operators.save_preset(name="Mine", note="Hot")
    mine = sidebar_recipe(scene)
    assert (scene.orogen.preset, mine["layers"][0]["x_m"]) == ("mine", 700)
    operators.export_preset(filepath=str(tmp_path / "mine.json"))
    scene.orogen.preset = "mine"
    assert sidebar_recipe(scene) == mine
    operators.remove_layer()
    scene.orogen.preset = "alpine"
    operators.import_preset(filepath=str(tmp_path / "mine.json"))
    assert (scene.orogen.preset, orogen.list_presets()["mine-2"]) == ("mine-2", "Hot")
    assert sidebar_recipe(scene) == mine
    operators.remove_preset()
    assert (scene.orogen.preset, list(orogen.list_presets())) == ("none", [*PRESETS, "mine"])
    scene.orogen.preset = "island"
    assert not scene.orogen.layers
    assert not scene.objects


def test_picking_a_saved_preset_again_doubles_and_reorders_nothing(blender, plain):
    blender.ops.mesh.primitive_cone_add()
    add(blender, "mesh")
    add(blender, "ridged")
    handle = add(blender, "brush").target
    sculpt(generate(blender), 100)
    blender.ops.orogen.save_preset(name="mine")
    handle.location.x = 10
    sculpt(generate(blender), 50, x=-1500)
    before = recipe(generate(blender))
    plain.preset = "mine"
    assert recipe(generate(blender)) == before
    assert recipe(generate(blender, preset="mine")) == before


def test_paint_is_kept_through_a_preset_and_each_preset_brings_its_own(blender, plain):
    for name, x in (("west", -1250), ("east", 1250)):
        add_level(blender, 40)
        paint(blender, generate(blender), x=x)
        blender.ops.orogen.save_preset(name=name)
        blender.ops.orogen.remove_layer()
    for name, x in (("west", -1250), ("east", 1250), ("west", -1250)):
        plain.preset = name
        assert summit(generate(blender))[0] == x
    add_level(blender, 90)
    paint(blender, generate(blender), x=0)
    plain.preset = "east"
    points = vertices(generate(blender).data)
    np.testing.assert_allclose(
        points[:, 2], 90 * hill(points, x=0) + 40 * hill(points, x=1250), atol=0.1
    )
