"""Generate leaves the user's duplicates alone, and keeps what it cannot carry over."""

import numpy as np
import pytest
from editing import generate, sculpt, select
from handiwork import dig, is_open, kept, raise_with_multires, shown, with_bmesh
from support import ROOT, vertices
from surfaces import reopened, stored_world

import orogen
from orogen.operators.status import STATUS


@pytest.fixture
def terrain(blender, sidebar):
    sidebar.erosion.strength = 0
    return generate(blender, resolution=33)


def duplicate(blender, original, linked):
    select(blender, original)
    blender.ops.object.duplicate(linked=linked)
    return blender.context.active_object


def add_shape_key(blender, terrain):
    terrain.shape_key_add()
    terrain.shape_key_add().data[500].co.z += 50


def add_overhang(blender, terrain):
    terrain.data.vertices[500].co += type(terrain.location)((400, 0, 300))


def subdivide(blender, terrain):
    with_bmesh(terrain.data, lambda mesh, ops: ops.poke(mesh, faces=mesh.faces[300:305]))


def assign_mesh(blender, terrain):
    terrain.data = blender.data.meshes.new("Mine")
    terrain.data.from_pydata([(0, 0, 0), (9, 0, 0), (0, 9, 0)], [], [(0, 1, 2)])


@pytest.mark.parametrize("edit", [add_shape_key, add_overhang, subdivide, assign_mesh])
def test_what_a_heightfield_cannot_hold_is_kept_once(blender, terrain, edit):
    edit(blender, terrain)
    before = vertices(terrain.data)
    assert len(generate(blender).data.polygons) == 32**2
    (old,) = kept(blender)
    assert old.name in STATUS.message
    np.testing.assert_array_equal(vertices(old.data), before)
    assert (old.hide_render, old.visible_get(), old.get("orogen_role")) == (True, False, None)
    assert bool(old.data.shape_keys) == (edit is add_shape_key)
    generate(blender, seed=2)
    assert kept(blender) == [old]


def test_an_edited_sea_stays_until_the_sea_changes(blender, terrain):
    select(blender, sea := blender.data.objects["Orogen Sea"])
    blender.ops.object.mode_set(mode="EDIT")
    generate(blender, seed=2)
    sea.data.vertices[5].co.z += 7
    edited = vertices(sea.data)
    generate(blender)
    np.testing.assert_array_equal(vertices(sea.data), edited)
    assert (kept(blender), sea.data.name) == ([], "Orogen Sea")
    generate(blender, preset="alpine", resolution=33)
    assert "Orogen Sea (Kept)" in STATUS.message
    np.testing.assert_array_equal(vertices(kept(blender)[0].data), edited)


def test_edited_paths_and_caves_are_kept(blender, tmp_path):
    terrain = orogen.add_to_scene(stored_world("playable", tmp_path))
    blender.data.objects["Orogen Path"].data.splines[0].points[0].co.z = 999
    orogen.add_to_scene(stored_world("caves", tmp_path))
    blender.data.objects["Orogen Caves"].data.vertices[0].co.z = 999
    orogen.add_to_scene(stored_world("smooth", tmp_path))
    caves, path = kept(blender)
    assert caves.data.vertices[0].co.z == path.data.splines[0].points[0].co.z == 999
    assert caves.parent == terrain


def test_a_painted_texture_is_kept(blender, terrain):
    image = terrain.data["orogen_texture"]
    image.pixels[:4] = 1, 0, 0, 1
    assert generate(blender).data["orogen_texture"] != image
    assert image.name in STATUS.message
    assert image.pixels[:3] == (1, 0, 0)


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_of_the_terrain_is_never_changed(blender, terrain, linked):
    terrain.data.materials[0] = material = blender.data.materials.new("Textured")
    material.use_nodes = True
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = image = terrain.data["orogen_texture"]
    before, png = sculpt(terrain, 100), image.packed_file.data
    mesh = (copy := duplicate(blender, terrain, linked)).data
    select(blender, terrain)
    generate(blender, seed=2, resolution=17)
    np.testing.assert_array_equal(vertices(copy.data), before)
    assert (copy.data, mesh.materials[0], node.image.packed_file.data) == (mesh, material, png)
    assert terrain.data.materials[0].node_tree.nodes[node.name].image.size[0] == 17


def test_a_duplicate_keeps_the_caves_that_it_borrowed(blender, tmp_path):
    terrain = orogen.add_to_scene(stored_world("caves", tmp_path))
    before = vertices(shown(blender, copy := duplicate(blender, terrain, False)).data)
    select(blender, terrain)
    orogen.add_to_scene(stored_world("smooth", tmp_path))
    np.testing.assert_array_equal(vertices(shown(blender, copy).data), before)


def test_a_duplicate_of_the_sea_is_the_users_whatever_its_name(blender, terrain, tmp_path):
    copy = duplicate(blender, blender.data.objects["Orogen Sea"], linked=True)
    copy.name, before = "A Pond", vertices(copy.data)
    select(blender, reopened(blender, tmp_path))
    blender.context.scene.orogen.shape.sea_level_m = 25
    generate(blender)
    assert set(vertices(blender.data.objects["Orogen Sea"].data)[:, 2]) == {25}
    for preset in ("alpine", "island"):
        generate(blender, preset=preset, resolution=17)
    np.testing.assert_array_equal(vertices(blender.data.objects["A Pond"].data), before)


def test_caves_arrive_on_a_terrain_with_holes_and_multires(blender, terrain, tmp_path):
    dig(terrain.data)
    raise_with_multires(blender, terrain)
    orogen.add_to_scene(world := stored_world("caves", tmp_path))
    assert [each.name for each in terrain.modifiers] == ["Multires", "Orogen Caves"]
    assert is_open(blender, terrain, -0.18 * world.grid.width_m, 0.14 * world.grid.length_m)


def test_an_edit_to_the_water_in_a_file_of_the_first_release_is_kept(blender):
    blender.ops.wm.open_mainfile(filepath=str(ROOT / "tests/stored/scene-1-low-poly.blend"))
    select(blender, sea := blender.data.objects["Orogen Sea"])
    sea.data.vertices[0].co.x = 12
    generate(blender, preset="alpine", resolution=17)
    assert [each.data.vertices[0].co.x for each in kept(blender)] == [12]
