"""Files that earlier releases wrote."""

import json
import shutil
import warnings

import numpy as np
import pytest
from editing import generate, recipe, select
from readers import Level
from support import ROOT, assert_same_world, flat, vertices

import orogen
from orogen.formats.exports.delivery import SET_ASIDE
from orogen.formats.recipes import read_recipe, to_document

STORED = ROOT / "tests/stored"


@pytest.mark.parametrize("name", ["world-1", "world-1-playable.zip", "world-1-caves.zip"])
def test_a_world_folder_keeps_every_array(tmp_path, name):
    if (folder := STORED / name).is_file():
        shutil.unpack_archive(folder, folder := tmp_path)
    world, files = orogen.load(folder), list(folder.glob("*/*.npy"))
    assert len(files) > 10
    for path in files:
        key = f"{path.parent.name}.{path.stem}".removeprefix("fields.")
        np.testing.assert_array_equal(world.arrays[key], np.load(path), err_msg=key)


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


@pytest.mark.parametrize(
    ("name", "objects", "links", "plants"),
    [("scene-1", 9, 43, 40), ("scene-1-layers", 22, 78, 0), ("scene-1-from-4.2", 25, 889, 48)],
)
def test_a_blend_keeps_its_objects_nodes_and_plants(blender, name, objects, links, plants):
    blender.ops.wm.open_mainfile(filepath=str(STORED / f"{name}.blend"))
    assert len(blender.data.objects) == objects
    trees = [*blender.data.node_groups, *(each.node_tree for each in blender.data.materials)]
    assert "NodeUndefined" not in {node.bl_idname for tree in trees for node in tree.nodes}
    # A later Blender may add nodes as it converts a file.
    assert sum(link.is_valid for tree in trees for link in tree.links) >= links
    shown = blender.context.evaluated_depsgraph_get().object_instances
    assert sum(each.is_instance for each in shown) == plants


@pytest.mark.parametrize("name", ["scene-1", "scene-1-from-4.2"])
def test_a_blend_keeps_its_settings_and_generates_in_place(blender, name):
    blender.ops.wm.open_mainfile(filepath=str(STORED / f"{name}.blend"))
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


def test_a_recipe_generates_with_every_setting_that_it_holds():
    stored = json.loads((path := STORED / "recipe-1.json").read_bytes())
    world = orogen.generate(recipe=path, resolution=65)
    used = json.loads(json.dumps(to_document(world.recipe)))
    for name, section in stored.items():
        assert not isinstance(section, dict) or section.items() <= used[name].items(), name
    assert world.cell_m * 64 == stored["shape"]["size_m"]
    assert world.fields["height"].min() < 0
    assert world.fields["height"].max() > stored["shape"]["height_m"] / 2


@pytest.mark.parametrize(("target", "part"), [("unity", "heights"), ("glb", "instances")])
def test_an_export_is_known_as_orogens_own_and_replaced(tmp_path, target, part):
    before = Level(shutil.copytree(STORED / f"level-1-{target}", tmp_path / "level"))
    earlier = (before.folder / before.chunks[0][part]).read_bytes()
    with warnings.catch_warnings():
        # An export warns of the files in its way that it does not know.
        warnings.simplefilter("error", UserWarning)
        orogen.export(orogen.load(STORED / "world-1"), target, before.folder)
    assert not (before.folder / SET_ASIDE).exists()
    assert (before.folder / before.chunks[0][part]).read_bytes() != earlier
