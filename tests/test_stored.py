"""Files that the release wrote open whole. docs/releasing.md says how they were made."""

import json
import shutil
import warnings

import numpy as np
import pytest
from editing import generate, select
from readers import Level
from support import ROOT, assert_same_world, flat, vertices

import orogen
from orogen.formats.exports.delivery import SET_ASIDE
from orogen.formats.recipes import read_recipe, to_document

STORED = ROOT / "tests/stored"
WORLDS = ["smooth", "playable", "low-poly", "caves"]
# The role of every material and node group that terrains share, by the scene that holds it.
SHARED_ROLES = {
    "smooth": [
        *("ground", "water", "calm water", "plant", "boulder", "prop", "ribbon", "marking"),
        *("plain", "instances", "nearby plants", "lines", "props"),
    ],
    "low-poly": [
        *("faceted ground", "faceted water", "calm water", "faceted plant", "plain"),
        *("instances", "nearby plants", "waves"),
    ],
}


def unpacked(name, parent):
    shutil.unpack_archive(STORED / f"{name}.zip", parent / name)
    return parent / name


def read_json(path):
    return json.loads(path.read_bytes())


def document_of(recipe):
    return json.loads(json.dumps(to_document(recipe)))


def assert_keeps(now, stored, where="document"):
    """Compare two JSON values. Objects may have gained keys, but lost or changed nothing."""
    if isinstance(stored, dict):
        assert stored.keys() <= now.keys(), where
        for key, value in stored.items():
            assert_keeps(now[key], value, f"{where}.{key}")
    elif isinstance(stored, list):
        assert len(now) == len(stored), where
        for index, value in enumerate(stored):
            assert_keeps(now[index], value, f"{where}.{index}")
    else:
        assert now == stored, where


def sample_at(values, x_m, y_m):
    """Return the sample nearest to a place, counted from the middle of a map of 5 km."""
    row, column = np.rint((np.array([y_m, x_m]) / 5000 + 0.5) * (len(values) - 1)).astype(int)
    return values[row, column]


@pytest.mark.parametrize("name", ["recipe-2", "recipe-2-layers"])
def test_a_recipe_generates_with_every_setting_that_it_holds(name):
    stored = read_json(path := STORED / f"{name}.json")
    del stored["description"]
    world = orogen.generate(recipe=path)
    assert_keeps(document_of(world.recipe), stored)
    assert world.cell_m * (stored["resolution"] - 1) == stored["shape"]["size_m"]
    assert np.ptp(world.fields["height"]) > stored["shape"]["height_m"] / 4


def test_a_recipe_keeps_its_sculpting_painted_mask_and_mesh():
    mesh, *_, painted, sculpted = read_recipe(STORED / "recipe-2-layers.json")["layers"]
    for layer, place, height_m in (
        (painted, (-900, 300), 40),
        (sculpted, (600, -400), 80),
        (mesh, (-1500, 1500), 30),
    ):
        land = flat([layer], 33)
        # They were made on facets 200 m wide, which cut the top off a stroke.
        assert 0.75 * height_m < sample_at(land, *place) < 1.01 * height_m
        assert sample_at(land, 1500, 1500) == 0


def test_a_recipe_keeps_its_painted_biomes_and_plants():
    path, desert = STORED / "recipe-2-layers.json", 14
    painted = orogen.generate(recipe=path).fields
    bare = orogen.generate(recipe=path, settings={"biomes.paint": "", "scatter.paint": ""}).fields
    assert sample_at(painted["biome"], 600, -400) == desert != sample_at(bare["biome"], 600, -400)
    assert sample_at(painted["forest"], -600, -400) == 0 < sample_at(bare["forest"], -600, -400)


@pytest.mark.parametrize("name", WORLDS)
def test_a_world_folder_keeps_every_array_feature_and_setting(tmp_path, name):
    world = orogen.load(folder := unpacked(f"world-1-{name}", tmp_path))
    about, features = read_json(folder / "world.json"), read_json(folder / "features.json")
    assert (world.cell_m, world.sea_level_m) == (about["cell_m"], about["sea_level_m"])
    assert_keeps(document_of(world.recipe), about["recipe"])
    assert_keeps({"format": 1, **world.features}, features)
    orogen.save(world, again := tmp_path / "again")
    assert_same_world(orogen.load(again), world)
    files = list(folder.glob("*/*.npy"))
    assert len(files) == len(about["arrays"])
    for path in files:
        stored, saved = np.load(path), np.load(again / path.relative_to(folder))
        np.testing.assert_array_equal(saved, stored, err_msg=path.name, strict=True)


@pytest.mark.parametrize("name", WORLDS)
def test_a_world_folder_shows_and_exports(blender, tmp_path, name):
    world = orogen.load(folder := unpacked(f"world-1-{name}", tmp_path))
    features, objects = read_json(folder / "features.json"), blender.data.objects
    heights = np.load(folder / "fields/height.npy").ravel()
    if name == "low-poly":
        heights = np.load(folder / "mesh/vertices.npy")[:, 2]
    np.testing.assert_array_equal(vertices(orogen.add_to_scene(world).data)[:, 2], heights)
    assert objects["Orogen Fresh Water"].data.polygons
    assert len(objects["Orogen Conifer"].data.vertices) == len(world.scatter["conifer"])
    if name == "playable":
        assert len(objects["Orogen Building"].data.vertices) == len(features["buildings"])
    if name == "caves":
        triangles = np.load(folder / "caves/triangles.npy")
        assert len(objects["Orogen Caves"].data.polygons) == len(triangles)
    orogen.export(world, "glb", tmp_path / "level", settings={"export.whole": False})
    level = Level(tmp_path / "level")
    plants = sum(len(np.load(path)) for path in folder.glob("scatter/*.npy"))
    assert sum(chunk["instance_count"] for chunk in level.chunks) == plants > 0
    assert bool(level.about.get("objects")) == (name == "playable")


def export_without_warnings(world, target, folder):
    with warnings.catch_warnings():
        # An export warns of the files in its way that it does not know.
        warnings.simplefilter("error", UserWarning)
        orogen.export(world, target, folder)
    assert not (folder / SET_ASIDE).exists()


@pytest.mark.parametrize("target", ["unity", "glb"])
def test_a_level_is_known_as_orogens_own_and_replaced(tmp_path, target):
    level = Level(shutil.copytree(STORED / f"level-1-{target}", tmp_path / "level"))
    plants = level.folder / level.chunks[0]["instances"]
    earlier = plants.read_bytes()
    recipe = unpacked("world-1-low-poly", tmp_path) / "world.json"
    export_without_warnings(orogen.generate(recipe=recipe, seed=1), target, level.folder)
    assert plants.read_bytes() != earlier
    assert not (level.folder / "objects").exists()


def test_maps_are_known_as_orogens_own_and_replaced(tmp_path):
    folder = unpacked("maps-1", tmp_path)
    earlier = (folder / "height.png").read_bytes()
    export_without_warnings(orogen.load(unpacked("world-1-smooth", tmp_path)), "maps", folder)
    assert (folder / "height.png").read_bytes() != earlier
    assert not (folder / "walkable.png").exists()


@pytest.mark.parametrize("file", ["height.png", "height.exr", "height.tif"])
def test_the_heights_of_maps_read_back(tmp_path, file):
    heights = np.load(unpacked("world-1-playable", tmp_path) / "fields/height.npy")
    untouched = {"erosion.strength": 0, "water.rivers": 0, "water.lakes": 0, "scatter.limit": 0}
    heightmap = unpacked("maps-1", tmp_path) / file
    world = orogen.generate(heightmap=heightmap, resolution=len(heights), settings=untouched)
    np.testing.assert_allclose(world.fields["height"], heights, atol=np.ptp(heights) / 65535)


def open_scene(blender, name):
    """Return the terrains in a stored .blend."""
    blender.ops.wm.open_mainfile(filepath=str(STORED / f"scene-1-{name}.blend"))
    return [each for each in blender.data.objects if each.get("orogen_role") == "terrain"]


def shared_blocks(blender):
    blocks = (*blender.data.materials, *blender.data.node_groups)
    return {each for each in blocks if "orogen_role" in each}


def shared_blocks_of(blender, objects):
    """Return the shared materials and groups that these objects use, however indirectly."""
    users = blender.data.user_map(key_types={"MESH", "CURVE", "MATERIAL", "NODETREE"})
    used = set(objects)
    while more := {block for block in users.keys() - used if users[block] & used}:
        used |= more
    return used & shared_blocks(blender)


@pytest.mark.parametrize(
    ("name", "objects", "points", "links", "instances"),
    [("smooth", 57, 7247, 1111, 782), ("low-poly", 61, 23014, 589, 55)],
)
def test_a_blend_keeps_its_objects_nodes_and_instances(
    blender, name, objects, points, links, instances
):
    open_scene(blender, name)
    assert len(blender.data.objects) == objects
    assert sum(len(mesh.vertices) for mesh in blender.data.meshes) == points
    trees = [*blender.data.node_groups, *(each.node_tree for each in blender.data.materials)]
    assert "NodeUndefined" not in {node.bl_idname for tree in trees for node in tree.nodes}
    # A later Blender may add nodes as it converts a file.
    assert sum(link.is_valid for tree in trees for link in tree.links) >= links
    shown = blender.context.evaluated_depsgraph_get().object_instances
    assert sum(each.is_instance for each in shown) == instances


@pytest.mark.parametrize(("name", "layer_counts"), [("smooth", [1]), ("low-poly", [24, 2])])
def test_a_blend_generates_in_place_with_its_settings_layers_and_paint(blender, name, layer_counts):
    terrains, objects = open_scene(blender, name), set(blender.data.objects)
    for terrain, count in zip(terrains, layer_counts, strict=True):
        stored = json.loads(terrain["orogen_recipe"])
        assert len(stored["layers"]) == count
        select(blender, terrain)
        assert generate(blender) == terrain
        assert_keeps(json.loads(terrain["orogen_recipe"]), stored)
    # Boulders, and trestles under high bridges, are newer than the file, and all that it gains.
    newer = ("Orogen Boulder", "Orogen Trestle")
    assert {e for e in blender.data.objects if not e.name.startswith(newer)} == objects


def test_a_blend_keeps_its_shot_and_edited_haze(blender):
    open_scene(blender, "smooth")
    scene, objects = blender.context.scene, set(blender.data.objects)
    camera, sky = scene.camera, scene.world
    assert blender.ops.orogen.set_up_shot() == {"FINISHED"}
    assert (scene.camera, scene.world, set(blender.data.objects)) == (camera, sky, objects)
    assert "My Edit" in blender.data.objects["Orogen Haze"].active_material.node_tree.nodes


@pytest.mark.parametrize("name", SHARED_ROLES)
def test_a_blend_goes_on_using_its_edited_materials_and_groups(blender, name):
    terrains, edited = open_scene(blender, name), shared_blocks(blender)
    assert sorted(each["orogen_role"] for each in edited) == sorted(SHARED_ROLES[name])
    for terrain in terrains:
        select(blender, terrain)
        generate(blender, renew=True)
    objects = set(blender.data.objects)
    assert shared_blocks_of(blender, objects) == shared_blocks(blender) == edited
    # A modifier keeps the group that it has, so only a new terrain looks each one up by its role.
    generate(blender, new=True)
    added = set(blender.data.objects) - objects
    assert shared_blocks_of(blender, added) == shared_blocks(blender) == edited
    assert all("My Edit" in getattr(each, "node_tree", each).nodes for each in edited)


def test_a_group_that_is_made_anew_uses_the_edited_group_within_it(blender):
    open_scene(blender, "low-poly")
    groups = blender.data.node_groups
    groups.remove(groups["My Instances"])
    generate(blender, new=True)
    within = {node.node_tree for node in groups["Orogen Instances"].nodes if node.type == "GROUP"}
    assert within == {groups["My Nearby Plants"]}
