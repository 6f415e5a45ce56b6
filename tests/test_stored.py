"""Files that earlier releases wrote."""

import json
import shutil

import numpy as np
import pytest
from editing import generate, recipe, select
from support import ROOT, assert_same_world, flat, vertices

import orogen
from orogen.formats.recipes import read_recipe

STORED = ROOT / "tests/stored"


def test_a_world_folder_without_fresh_water_shows_saves_and_exports(blender, tmp_path):
    world = orogen.load(STORED / "world-1")
    height = np.load(STORED / "world-1/fields/height.npy")
    np.testing.assert_array_equal(vertices(orogen.add_to_scene(world).data)[:, 2], height.ravel())
    assert (world.recipe["erosion.gullies"], world.features["rivers"]) == (0.25, [])
    orogen.save(world, tmp_path / "again")
    assert_same_world(orogen.load(tmp_path / "again"), world)
    for target, written in (("maps", "height.png"), ("glb", "world.glb")):
        orogen.export(world, target, tmp_path / target)
        assert (tmp_path / target / written).stat().st_size


def test_a_playable_world_folder_keeps_its_features_shows_and_exports(blender, tmp_path):
    shutil.unpack_archive(STORED / "world-1-playable.zip", folder := tmp_path / "world")
    world, stored = orogen.load(folder), json.loads((folder / "features.json").read_text())
    found = world.features
    for name in stored.keys() - {"format"}:
        pairs = zip(stored[name], found[name], strict=True)
        assert all(entry == {key: now[key] for key in entry} for entry, now in pairs), name
    orogen.add_to_scene(world)
    houses = blender.data.objects["Orogen Building"].data.vertices
    assert len(houses) == len(stored["buildings"]) > 0
    orogen.export(world, "unity", tmp_path / "level")
    assert json.loads((tmp_path / "level/level.json").read_text())["objects"]


def test_a_world_folder_keeps_its_caves_shows_and_exports_them(blender, tmp_path):
    shutil.unpack_archive(STORED / "world-1-caves.zip", folder := tmp_path / "world")
    world, stored = orogen.load(folder), json.loads((folder / "features.json").read_text())
    assert world.features["caves"] == stored["caves"] != []
    orogen.add_to_scene(world)
    triangles = np.load(folder / "caves/triangles.npy")
    assert len(blender.data.objects["Orogen Caves"].data.polygons) == len(triangles)
    orogen.export(world, "maps", tmp_path / "maps")
    assert (tmp_path / "maps/caves.glb").stat().st_size > triangles.size


def test_a_blend_keeps_its_settings_and_generates_in_place(blender):

    blender.ops.wm.open_mainfile(filepath=str(STORED / "scene-1.blend"))
    before = recipe(terrain := blender.data.objects["Orogen Terrain"])
    assert blender.context.scene.orogen.erosion.gullies == pytest.approx(0.25)
    blender.ops.orogen.generate()
    assert recipe(terrain) == before
    assert "flow" in terrain.data.attributes


def test_a_blend_keeps_the_layers_of_both_its_terrains(blender):
    blender.ops.wm.open_mainfile(filepath=str(STORED / "scene-1-layers.blend"))
    for name, count in (("Orogen Terrain", 5), ("Orogen Terrain.001", 1)):
        select(blender, terrain := blender.data.objects[name])
        before = recipe(terrain)
        assert recipe(generate(blender)) == before
        assert len(before["layers"]) == count


def test_a_recipe_keeps_its_sculpting_and_paint():
    stored = read_recipe(STORED / "recipe-1-layers.json")
    *_, painted, sculpted = stored["layers"]
    for layer, height_m, summit in ((painted, 40, (7, 10)), (sculpted, 80, (7, 5))):
        land = flat([layer], 17)
        assert np.unravel_index(land.argmax(), land.shape) == summit
        assert land.max() == pytest.approx(0.93 * height_m, rel=0.01)
