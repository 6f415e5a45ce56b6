"""Caves in a scene: welded into the terrain, placed by a box, framed and exported."""

import json

import numpy as np
import pytest
from caves import open_edges
from editing import add, generate, hill, recipe, sculpt
from support import data_blocks, vertices

import orogen


@pytest.fixture
def carved(blender, sidebar):
    sidebar.preset = "sea-arches"
    sidebar.resolution, sidebar.scatter.limit = 65, 50
    return generate(blender)


def drawn(blender, terrain):
    return terrain.evaluated_get(blender.context.evaluated_depsgraph_get()).data


def assert_whole(blender, terrain):
    from orogen.scene.data.meshes import read_triangles

    corners, vertex_at = read_triangles(mesh := drawn(blender, terrain))
    rim = vertices(mesh)[open_edges(vertex_at[corners])]
    assert (abs(rim[..., :2]).max(axis=2) > 599.9).all()
    assert min(each.normal.z for each in mesh.polygons) < -0.5
    assert {mesh.materials[each.material_index].name for each in mesh.polygons} == {
        terrain.active_material.name
    }


@pytest.mark.parametrize("style", ["smooth", "low-poly"])
def test_the_terrain_and_its_caves_are_one_surface_of_one_material(blender, sidebar, carved, style):
    sidebar.mesh.style, carved.location = style, (9000, -300, 20)
    carved.active_material = blender.data.materials.new("Mine")
    assert_whole(blender, generate(blender))


def test_generating_again_leaks_nothing_and_a_world_without_caves_has_none(
    blender, sidebar, carved
):
    before = data_blocks(blender)
    generate(blender, seed=2)
    assert data_blocks(blender) == before
    sidebar.caves.whole = False
    assert not generate(blender).modifiers
    assert not any("Caves" in name for names in data_blocks(blender).values() for name in names)


def test_sculpting_is_taken_over_holes_too_and_overlays_cover_the_caves(blender, carved):
    wanted = sculpt(carved, 9, x=0, y=-300)
    assert_whole(blender, generate(blender))
    touched = hill(wanted, x=0, y=-300) > 1e-3
    np.testing.assert_allclose(vertices(carved.data)[touched], wanted[touched], atol=0.01)
    blender.context.scene.orogen_view.overlay = "slope"
    colours = drawn(blender, carved).color_attributes.active_color
    assert colours.name == "orogen_overlay"
    assert all(each.color[3] == 1 for each in colours.data)


def test_a_box_is_moved_to_where_the_caves_should_be(blender, sidebar, carved):
    sidebar.caves.whole, sidebar.caves.voxel_m = False, 0.8
    box = add(blender, "caves").target
    assert box.empty_display_type == "CUBE"
    box.location.y, box.scale.x = -300, 200
    assert recipe(generate(blender))["layers"][0]["radius_m"] == 200
    x, y, _ = vertices(blender.data.objects["Orogen Caves"].data).T
    assert abs(x).max() < 250
    assert -510 < y.min() < y.max() < -90
    blender.data.objects.remove(box)
    assert not generate(blender).modifiers


def test_shots_look_through_an_arch_and_out_of_a_cave(blender, carved):
    from mathutils import Vector

    def reach(*way):
        inverse = carved.matrix_world.inverted()
        eye, turn = (inverse @ scene.camera.matrix_world).decompose()[:2]
        hit, place, *_ = carved.ray_cast(eye, turn @ Vector(way))
        return (place - eye).length if hit else np.inf

    scene = blender.context.scene
    blender.ops.orogen.set_up_shot(view="cave")
    assert max(reach(0, 1, 0), reach(1, 0, 0), reach(-1, 0, 0)) < 30 < reach(0, 0, -1)
    assert not scene.objects["Orogen Lantern"].hide_render
    blender.ops.orogen.set_up_shot(view="arch")
    assert reach(0, -0.1, -1) > 200 > min(reach(0, rise, -1) for rise in (0.1, 0.15, 0.2, 0.25))
    assert scene.objects["Orogen Lantern"].hide_render


def test_a_world_without_an_arch_says_so(blender, island, tmp_path):
    with pytest.raises(orogen.OrogenError, match="no arch to show"):
        orogen.render(island, tmp_path / "a.png", view="arch")
    assert not list(tmp_path.iterdir())


def test_the_button_exports_the_caves_as_they_are_shown(blender, carved, tmp_path):
    from PIL import Image

    def exported(name):
        blender.ops.orogen.export(target="maps", directory=str(tmp_path / name))
        holes = np.array(Image.open(tmp_path / name / "holes.png"))[::-1] == 0
        return json.loads((tmp_path / name / "maps.json").read_text()).get("caves"), holes

    world = orogen.generate(recipe=recipe(carved))
    caves, holes = exported("with")
    assert caves
    np.testing.assert_array_equal(holes, world.arrays["caves.holes"])
    assert carved.modifiers[0].show_viewport
    blender.data.objects.remove(blender.data.objects["Orogen Caves"])
    caves, holes = exported("without")
    assert not caves
    assert not holes.any()
    assert len(drawn(blender, carved).polygons) == holes.size
