"""Layers, objects and hand edits in Blender."""

import numpy as np
import pytest
from editing import add, add_level, generate, hill, paint, recipe, sculpt, select, summit
from handiwork import dig
from support import data_blocks, vertices

import orogen
from orogen.generators.terrain.layers.stack import KINDS
from orogen.generators.terrain.layers.things import Thing


def test_layers_are_added_reordered_duplicated_muted_and_removed(blender, plain):
    operators = blender.ops.orogen
    add(blender, "ridged").settings.weight = 0.3
    add(blender, "curve")
    operators.move_layer(direction="UP")
    operators.move_layer(direction="UP")
    operators.duplicate_layer()
    plain.layers[1].settings.mute = True
    layers = recipe(generate(blender))["layers"]
    assert [(each["kind"], each["mute"], each["weight"]) for each in layers] == [
        ("curve", False, 1),
        ("curve", True, 1),
        ("ridged", False, 0.3),
    ]
    assert plain.layers[0].settings.curve != plain.layers[1].settings.curve
    for _ in range(3):
        operators.remove_layer()
    assert not operators.remove_layer.poll()
    assert recipe(generate(blender))["layers"] == ()


def test_new_ridges_leave_the_sea_alone(blender, sidebar):
    sidebar.erosion.strength = 0
    before = vertices(generate(blender).data)[:, 2]
    add(blender, "ridged")
    rise = vertices(generate(blender).data)[:, 2] - before
    assert rise[before < 0].max() == 0 < 100 < rise.max()


def test_every_kind_makes_the_same_world_in_the_sidebar_and_from_its_recipe(blender, sidebar):
    for kind in (e for e in KINDS if not issubclass(KINDS[e], Thing)):
        add(blender, kind).settings.mute = kind in ("image", "mesh", "sculpt")
    terrain = generate(blender)
    world = orogen.generate(recipe=(made := recipe(terrain)))
    np.testing.assert_array_equal(vertices(terrain.data)[:, 2], world.fields["height"].ravel())
    blender.ops.wm.read_homefile(use_empty=True)
    orogen.add_to_scene(world).location = 7001, 33, 5
    assert recipe(generate(blender)) == made
    assert sum(each.type in ("EMPTY", "CURVE") for each in blender.data.objects) == 9


def test_a_brush_follows_its_object_on_a_terrain_that_stands_anywhere(blender, plain):
    handle = add(blender, "brush").target
    terrain = generate(blender)
    terrain.location.x, terrain.rotation_euler.z = 9000, 1
    handle.location.xy, handle.scale = (625, -1250), (300, 300, 80)
    assert handle.parent == terrain
    np.testing.assert_allclose(summit(generate(blender)), (625, -1250, 80))
    plain.layers[0].settings.x_m = -625
    assert summit(generate(blender))[0] == handle.location.x == -625


def test_copying_or_deleting_an_object_does_so_to_its_layer(blender, plain):
    generate(blender)
    add(blender, "plateau").settings.roughness = 0.25
    blender.ops.object.duplicate()
    blender.context.active_object.location.x = 1250
    layers = recipe(generate(blender))["layers"]
    assert [(each["x_m"], each["roughness"]) for each in layers] == [(0, 0.25), (1250, 0.25)]
    blender.ops.object.delete()
    assert [each["x_m"] for each in recipe(generate(blender))["layers"]] == [0]
    blender.ops.orogen.remove_layer()
    assert not any(each.type == "EMPTY" for each in blender.data.objects)


@pytest.mark.parametrize("primitive", ["bezier_circle", "nurbs_circle"])
def test_the_users_own_curve_becomes_a_ridge_and_stays_theirs(blender, plain, primitive):
    getattr(blender.ops.curve, f"primitive_{primitive}_add")(radius=1500, location=(300, 0, 0))
    (curve := blender.context.active_object).data.bevel_depth = 200
    add(blender, "ridge")
    x, y, z = vertices(generate(blender).data).T
    away = np.hypot(x - 300, y)
    assert z[abs(away - 1400) < 100].min() > 0
    assert not z[(away < 700) | (away > 2150)].any()
    blender.ops.orogen.remove_layer()
    assert list(blender.data.curves) == [curve.data]


@pytest.mark.parametrize("height_m", [120, -120])
def test_sculpting_survives_generating_a_new_resolution_and_a_preset(blender, sidebar, height_m):
    sidebar.resolution = 129
    wanted = sculpt(terrain := generate(blender), height_m)
    for _ in range(2):
        kept = abs(vertices(generate(blender).data) - wanted)[:, 2] < 0.01
        assert kept[hill(wanted) > 1e-3].all()
        # Elsewhere, only the rivers that it turned aside may change the land.
        assert kept[wanted[:, 1] > 600].all()
    assert [item.kind for item in sidebar.layers] == ["sculpt"]
    for arguments in ({"resolution": 257}, {"preset": "island", "seed": 5, "resolution": 65}):
        points = vertices(generate(blender, **arguments).data)
        bare = orogen.generate(recipe=recipe(terrain).changed({"layers": []}))
        change = points[:, 2] - bare.fields["height"].ravel()
        assert abs(change - height_m * hill(points))[hill(points) > 0.01].max() < 2


def test_strokes_add_up_and_last_through_saving_and_a_coarse_preview(blender, plain, tmp_path):
    sculpt(generate(blender), 50)
    wanted = sculpt(generate(blender), 30, x=300)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    generate(blender, resolution=9)
    np.testing.assert_allclose(vertices(generate(blender, resolution=65).data), wanted, atol=0.01)
    (layer,) = blender.context.scene.orogen.layers
    layer.settings.mute = True
    assert summit(generate(blender))[2] == 0


def test_sculpting_is_found_in_edit_mode_on_a_subdivided_mesh_and_in_a_shape_key(blender, plain):
    terrain = blender.context.view_layer.objects.active = generate(blender)
    blender.ops.object.mode_set(mode="EDIT")
    blender.ops.mesh.select_all(action="SELECT")
    blender.ops.mesh.subdivide()
    blender.ops.transform.translate(value=(0, 0, 7))
    np.testing.assert_allclose(vertices(generate(blender).data)[:, 2], 7, atol=0.01)
    terrain.shape_key_add()
    key = terrain.shape_key_add()
    key.data[70].co.z, key.value = 27, 0.5
    assert vertices(generate(blender).data)[70, 2] == pytest.approx(17, abs=0.01)


def test_a_stroke_that_drags_vertices_sideways_is_kept_where_it_ends(blender, plain):
    terrain = generate(blender)
    points = vertices(terrain.data)
    points += hill(points, 0, 0)[:, None] * np.float32([156.25, 0, 100])
    terrain.data.vertices.foreach_set("co", points.ravel())
    np.testing.assert_allclose(summit(generate(blender)), (156.25, 0, 100), atol=0.01)


def test_applying_a_transform_is_not_taken_for_sculpting(blender, sidebar):
    terrain = blender.context.view_layer.objects.active = generate(blender)
    terrain.select_set(True)
    for height_m in (0, 80):
        wanted = sculpt(terrain, height_m)
        terrain.scale, terrain.location.x = (0.01, 0.01, 0.02), 3
        blender.ops.object.transform_apply()
        misses = abs(vertices(generate(blender).data) - wanted)[:, 2]
        assert misses[(hill(wanted) > 1e-2) | (wanted[:, 1] > 600)].max() < 0.05
        assert len(sidebar.layers) == bool(height_m)


def test_a_painted_mask_confines_its_layer_and_outlasts_a_new_resolution(blender, plain):
    # A coarser grid takes a river's sample in place of a dry one beside it.
    plain.water.rivers = 0
    settings = add_level(blender, 40)
    terrain = generate(blender)
    paint(blender, terrain)
    assert terrain.mode == "VERTEX_PAINT"
    for resolution in (9, 129, 65):
        points = vertices(generate(blender, resolution=resolution).data)
    np.testing.assert_allclose(points[:, 2], 40 * hill(points), atol=0.05)
    shown = [each.color[0] for each in terrain.data.attributes["Mask"].data]
    np.testing.assert_allclose(shown, hill(points), atol=2e-3)
    settings.mask_attribute = "flow"
    with pytest.raises(RuntimeError, match="rewrites the attribute 'flow'"):
        generate(blender)


def test_any_mesh_can_be_the_starting_land(blender, sidebar):
    sidebar.erosion.strength = 0
    blender.ops.mesh.primitive_cone_add(vertices=64, location=(5, 5, 5))
    cone, settings = blender.context.active_object, add(blender, "mesh").settings
    settings.low_m, settings.high_m = 10, 410
    x, y, z = vertices(generate(blender).data).T
    np.testing.assert_allclose(z, 10 + 400 * np.maximum(1 - np.hypot(x, y) / 2500, 0), atol=9)
    settings.placement, cone.location, cone.scale = "in-place", (1250, 0, 900), (500, 500, 100)
    cone.modifiers.new("Twin", "ARRAY").relative_offset_displace = -1.25, 0, 0
    z = vertices(generate(blender).data)[:, 2]
    assert sorted(x[z > 985]) == [0, 1250]
    assert z[np.hypot(abs(x - 625) - 625, y) > 550].max() < 600
    blender.data.objects.remove(cone)
    np.testing.assert_array_equal(vertices(generate(blender).data)[:, 2], z)


def test_a_mesh_without_faces_is_refused_and_changes_nothing(blender, sidebar):
    generate(blender)
    blender.ops.mesh.primitive_circle_add()
    add(blender, "mesh")
    before = data_blocks(blender)
    with pytest.raises(RuntimeError, match="Layer Mesh: Circle has no faces"):
        generate(blender)
    assert data_blocks(blender) == before


def test_a_light_stroke_leaves_the_land_around_it_alone(blender, sidebar):
    sidebar.resolution = 129
    wanted = sculpt(generate(blender), 0.05)
    assert abs(vertices(generate(blender).data) - wanted).max() < 1


def test_remeshing_keeps_the_sculpting(blender, plain):
    sculpt(terrain := generate(blender), 100, x=625, y=-625)
    select(blender, terrain)
    remesh = terrain.modifiers.new("Remesh", "REMESH")
    remesh.mode, remesh.octree_depth, remesh.use_remove_disconnected = "SHARP", 7, False
    blender.ops.object.modifier_apply(modifier="Remesh")
    np.testing.assert_allclose(summit(generate(blender)), (625, -625, 100), atol=25)


def test_applying_a_scale_or_unparenting_moves_no_brush(blender, plain):
    handle = add(blender, "brush").target
    before = vertices((terrain := generate(blender)).data)
    terrain.scale, terrain.location.x = (0.01, 0.01, 0.005), 7
    select(blender, terrain)
    blender.ops.object.transform_apply()
    np.testing.assert_allclose(vertices(generate(blender).data), before, atol=0.05)
    assert (len(plain.layers), terrain.scale.x) == (1, pytest.approx(0.01))
    select(blender, handle)
    blender.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    for _ in range(2):
        np.testing.assert_allclose(vertices(generate(blender).data), before, atol=0.05)


def test_moving_a_curves_point_moves_its_ridge(blender, plain):
    knots = add(blender, "ridge").target.data.splines[0].bezier_points
    x, y, before = vertices(generate(blender).data).T
    knots[1].co.y = 1800
    there = np.hypot(x + 500, y - 1800) < 150
    assert before[there].max() == 0 < 100 < vertices(generate(blender).data)[there, 2].max()


def test_another_curve_takes_over_a_layer_and_a_mesh_cannot(blender, plain):
    item = add(blender, "ridge")
    blender.ops.curve.primitive_bezier_circle_add(radius=1500)
    item.target = blender.context.active_object
    (layer,) = recipe(generate(blender))["layers"]
    assert np.hypot(*layer["lines"][0][0]) == pytest.approx(1500)
    blender.ops.object.convert(target="MESH")
    with pytest.raises(RuntimeError, match="no longer a curve"):
        generate(blender)
    blender.ops.orogen.remove_layer()
    assert not plain.layers


@pytest.mark.parametrize("resolution", [33, 65, 129])
def test_a_hole_changes_no_painted_mask(blender, plain, resolution):
    settings = add_level(blender, 40)
    paint(blender, generate(blender))
    terrain, mask = generate(blender, resolution=resolution), settings.mask_paint
    dig(terrain.data, 200, "FACES", 600, -400)
    generate(blender)
    assert settings.mask_paint == mask


def test_sculpting_below_the_bases_resolution_comes_back_exactly(blender, sidebar):
    generate(blender, resolution=129)
    terrain = generate(blender, resolution=65)
    points = vertices(terrain.data)
    points[flat := hill(points) > 0, 2] = 90
    terrain.data.vertices.foreach_set("co", points.ravel())
    np.testing.assert_allclose(vertices(generate(blender).data)[flat, 2], 90, atol=0.01)


def test_neither_a_hidden_nor_a_linked_duplicate_is_touched(blender, plain):
    select(blender, terrain := generate(blender))
    blender.ops.object.duplicate(linked=True)
    (copy := blender.context.active_object).hide_set(True)
    before = vertices(copy.data), set(copy.data.attributes.keys())
    blender.ops.orogen.paint(brush="no_plants")
    plain.shape.height_m = 100
    assert generate(blender) == terrain
    np.testing.assert_array_equal(vertices(copy.data), before[0])
    assert set(copy.data.attributes.keys()) == before[1]
