"""The user's own objects go along with the terrain, to every target."""

import json

import numpy as np
import pytest
from csharp import running_core
from editing import add, generate, select, summit
from readers import Level, validator_complaints
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from support import data_blocks, vertices

from orogen.operators.status import STATUS

UP = np.array([0, 0, 1])
ODD_NAME = '../Keep "é", 1\\2'


@pytest.fixture
def terrain(blender, sidebar):
    return generate(blender)


def export(blender, folder, target="glb"):
    assert blender.ops.orogen.export(target=target, directory=str(folder)) == {"FINISHED"}


def cube(blender, name, place, parent=None, size=20):
    blender.ops.mesh.primitive_cube_add(size=size, location=place)
    made = blender.context.object
    made.name, made.parent = name, parent
    return made


def copy_of(blender, source, name, **values):
    blender.context.scene.collection.objects.link(made := source.copy())
    for key, value in (values | {"name": name}).items():
        setattr(made, key, value)
    return made


def drawn_points(blender):
    """Return the vertices that the viewport draws, by the name of their topmost own object."""
    blender.context.view_layer.update()
    found = {}
    for each in blender.context.evaluated_depsgraph_get().object_instances:
        owner = (each.parent or each.object).original
        if (
            owner.parent
            and owner.parent.type == "EMPTY"
            and owner.name.startswith(owner.parent.name)
        ):
            owner = owner.parent
        if each.object.type == "MESH" and "orogen_role" not in owner:
            matrix = np.array(each.matrix_world)
            points = vertices(each.object.data) @ matrix[:3, :3].T + matrix[:3, 3]
            found[owner.name] = np.r_[found.get(owner.name, points[:0]), points]
    return found


def assert_same_points(one, other):
    for points, among in ((one, other), (other, one)):
        assert KDTree(among).query(points)[0].max() < 0.01


@pytest.fixture
def village(blender, terrain):
    """Objects with every kind of transform, on a terrain that is stretched upward."""
    blender.ops.mesh.primitive_monkey_add(size=30, location=(100, -200, 300), rotation=(0.3, 1, 2))
    keep = blender.context.object
    keep.name, keep.parent, keep.scale = ODD_NAME, terrain, (1, 2, 3)
    keep.modifiers.new("Row", "ARRAY")
    for name in ("Stone", "Banner"):
        keep.data.materials.append(material := blender.data.materials.new(name))
        material.use_nodes = True
    keep.data.polygons[0].material_index = 1
    tree = material.node_tree
    (texture := tree.nodes.new("ShaderNodeTexImage")).image = blender.data.images.new("Flag", 4, 2)
    texture.image.pixels = [1, 0, 0, 1] * 4 + [0, 0, 1, 1] * 4
    tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    copy_of(blender, keep, "Twin", location=(-300, 50, 200), rotation_euler=(np.pi / 2, 0, 1))
    copy_of(blender, keep, "Mirrored", scale=(-1, 1, 2))
    copy_of(blender, keep, "Sheared", parent=keep, scale=(1, 1, 1))
    kit = blender.data.collections.new("Kit")
    kit.objects.link(hut := cube(blender, "Hut", (5, 0, 10)))
    blender.context.scene.collection.objects.unlink(hut)
    blender.ops.object.collection_instance_add(collection="Kit", location=(400, 0, 90))
    blender.context.object.name, blender.context.object.parent = "Camp", terrain
    return drawn_points(blender)


@pytest.mark.parametrize("target", ["unity", "fbx"])
def test_a_level_places_each_object_as_the_viewport_does(
    blender, terrain, village, tmp_path, target
):
    if target == "fbx":
        terrain.scale = 0.5, 0.5, 2
        village = drawn_points(blender)
    terrain.location, terrain.rotation_euler.z = (900, 0, 40), 1
    blender.data.objects["Twin"].hide_viewport = True
    before = data_blocks(blender)
    export(blender, tmp_path, target)
    assert data_blocks(blender) == before and STATUS.message.endswith(" s.")
    level = Level(tmp_path)
    entries = {each["name"]: each for each in level.about["objects"]}
    assert entries.keys() == village.keys() and len(village) == 5
    for name, entry in entries.items():
        model = level.about["models"][entry["model"]]
        assert model["colliders"] == model["lods"][0] and min(entry["scale"]) > 0
        meshes = [level.mesh(each) for each in model["lods"][0]]
        # As Unity's Quaternion.Euler: about Z, then X, then Y.
        angles = [entry[f"{axis}_degrees"] for axis in ("roll", "pitch", "yaw")]
        points = np.concatenate([each.vertices for each in meshes]) * entry["scale"]
        points = Rotation.from_euler("zxy", angles, degrees=True).apply(points) + entry["position"]
        assert_same_points(
            points[:, [0, 2, 1]] - np.r_[level.about["size_m"], 0] / 2, village[name]
        )
        assert sum((m.face_normals() * m.vertices[m.faces[:, 0]]).sum() for m in meshes) > 0
    assert (entries["Twin"]["model"] == entries[ODD_NAME]["model"]) == (target == "unity")
    (flag,) = tmp_path.glob("objects/*.png")
    assert level.image(f"objects/{flag.name}")[:, 0, :3].tolist() == [[255, 0, 0], [0, 0, 255]]
    assert not [each for each in tmp_path.rglob("*") if "Keep" in each.name]
    with running_core() as ask:
        ask("Check", level.path)
        poses = {e["Name"]: e["Pose"] for e in ask("Scene", level.path) if e["Pose"]}
    assert {n: e["Roll"] for n, e in poses.items()} == {
        name: entry["roll_degrees"] for name, entry in entries.items()
    }


@pytest.mark.parametrize("file", ["world.glb", "world.fbx", "objects.glb"])
def test_a_file_that_stands_alone_gives_the_objects_back(blender, village, tmp_path, file):
    blender.context.scene.orogen_export.whole = True
    export(blender, tmp_path / "out", "maps" if file == "objects.glb" else file[-3:])
    if file == "objects.glb":
        assert json.loads((tmp_path / "out/maps.json").read_bytes())["objects"] == file
        assert not validator_complaints(tmp_path / "out")
    path = (tmp_path / "out" / file).rename(tmp_path / file)
    blender.ops.wm.read_homefile(use_empty=True)
    getattr(blender.ops.import_scene, "fbx" if "fbx" in file else "gltf")(filepath=str(path))
    found = drawn_points(blender)
    for name, points in village.items():
        assert_same_points(found[name], points)
    ends = {(*each.pixels[:4], *each.pixels[-4:]) for each in blender.data.images}
    assert ends == {(1, 0, 0, 1, 0, 0, 1, 1)}


def test_what_stands_on_the_land_goes_and_the_rest_is_named(blender, terrain, tmp_path):
    top = summit(terrain)
    tower = cube(blender, "Tower", top + 50 * UP, size=100)
    cube(blender, "Roof", top + 110 * UP)
    cube(blender, "Flag", (0, 0, 400), tower)
    cube(blender, "Boat", (-2400, -2400, 1))
    blender.ops.object.metaball_add(location=top)
    blender.context.object.name = "Cloud"
    left = {"Aloft": top + 900 * UP, "Buried": top - 200 * UP, "Beside": (9000, 0, 0)}
    objects = {name: cube(blender, name, place) for name, place in left.items()}
    objects |= {"Dome": cube(blender, "Dome", (0, 0, 0), size=20_000)}
    objects |= {n: cube(blender, n, top, terrain) for n in ("Hidden", "Fog", "Mould")}
    objects |= {"Boulder": cube(blender, "Boulder", top)}
    objects["Hidden"].hide_render = True
    objects["Fog"].data.materials.append(fog := blender.data.materials.new("Mist"))
    fog.use_nodes = True
    fog.node_tree.links.clear()
    tree = fog.node_tree
    volume = tree.nodes.new("ShaderNodeVolumeScatter")
    tree.links.new(volume.outputs[0], tree.nodes["Material Output"].inputs["Volume"])
    select(blender, terrain)
    blender.ops.orogen.replace_species(species="rock", object="Boulder")
    add(blender, "mesh").target = objects["Mould"]
    cube(blender, "Tenant", top, copy_of(blender, terrain, "Other Terrain"))
    select(blender, terrain)
    export(blender, tmp_path)
    names = {each["name"] for each in Level(tmp_path).about["objects"]}
    assert names == {"Tower", "Roof", "Flag", "Boat", "Cloud"}
    named = {each.name for each in blender.data.objects if each.name in STATUS.message}
    assert named == objects.keys()


def test_the_player_does_not_start_inside_an_object(blender, terrain, tmp_path):
    export(blender, tmp_path)
    about = Level(tmp_path).about
    start = np.array(about["start"]["position"])
    cube(blender, "Hall", start[[0, 2, 1]] - np.r_[about["size_m"], 0] / 2)
    export(blender, tmp_path)
    assert abs(Level(tmp_path).about["start"]["position"] - start).max() > 10


def test_instances_go_along_unless_they_would_fill_the_memory(blender, terrain, tmp_path):
    from orogen.scene.data.nodes import finish_geometry, geometry_tree, wire

    for name, count in (("Fence", 40), ("Lawn", 1_000_000)):
        tree, given = geometry_tree(name)
        points = wire(tree, "GeometryNodeMeshLine", {"Count": count})
        copies = {"Points": points, "Instance": given["Geometry"]}
        modifier = cube(blender, name, (0, 0, 0), terrain, 0.5).modifiers.new("", "NODES")
        modifier.node_group = finish_geometry(wire(tree, "GeometryNodeInstanceOnPoints", copies))
    export(blender, tmp_path)
    level = Level(tmp_path)
    (model,) = level.about["models"]
    assert len(level.mesh(model["lods"][0][0]).faces) == 40 * 12
    assert "Left out Lawn" in STATUS.message
