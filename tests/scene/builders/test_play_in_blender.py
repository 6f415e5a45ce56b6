from dataclasses import replace

import numpy as np
import pytest
from editing import add, generate, recipe, select
from support import data_blocks, run_python, vertices

import orogen
from orogen.generators.algorithms.mesh.surface import surface_of
from orogen.generators.assets.props.models import prop_model
from orogen.generators.schema.play_tables import CROSSINGS, PATHS
from orogen.generators.views.lines import navigation_of, shown_year, strokes_of
from orogen.generators.views.props import POSES, props_of

FEW_PLANTS = {"scatter.limit": 50}


@pytest.fixture(scope="module")
def rpg():
    return orogen.generate("rpg-world", resolution=257, settings=FEW_PLANTS)


@pytest.fixture(scope="module")
def strategy():
    return orogen.generate("strategy-map", resolution=257, settings=FEW_PLANTS)


@pytest.fixture(scope="module")
def bare():
    return orogen.generate(resolution=33, settings=FEW_PLANTS)


def show(blender, world, terrain=None):
    from orogen.scene.builders.terrain import show_world
    from orogen.scene.edit.sidebar import adopt_terrain

    terrain = show_world(world, blender.context.scene, terrain)
    adopt_terrain(blender.context.scene)
    return terrain


def part(terrain, kind):
    return next(
        (e for e in terrain.children if e.get("orogen_role") == kind.replace("_", " ")), None
    )


def drawn(blender, points):
    """Return the face count and the matrix of each instance."""
    return [
        (len(each.object.data.polygons), np.array(each.matrix_world))
        for each in blender.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.object.type == "MESH" and each.parent.original == points
    ]


def surface(blender, curve):
    """Return a copy of the mesh that a curve object draws, or None."""
    for each in blender.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance and each.parent.original == curve and each.object.type == "MESH":
            return each.object.data.copy()


def ribbon_count(blender, curve):
    # Each has two vertices more than twice its faces.
    mesh = curve and surface(blender, curve)
    return len(mesh.vertices) // 2 - len(mesh.polygons) if mesh else 0


def shown_props(blender, terrain):
    from orogen.scene.readback.props import read_props

    return read_props(blender.context.scene, terrain)


def cube(blender, name="Hut"):
    blender.ops.mesh.primitive_cube_add(location=(7, 8, 9))
    blender.context.object.name = name
    return blender.context.object


def with_a_sloping_bridge(world):
    lines = PATHS.lines(world.arrays)
    path = np.argmax([len(line) > 8 and abs(line[8, 2] - line[0, 2]) for line in lines])
    row = CROSSINGS.rows(path=path, first=0, last=8, is_bridge=1)
    return replace(world, arrays={**world.arrays, CROSSINGS.name: row})


@pytest.mark.parametrize("name", ["rpg", "strategy"])
def test_each_pose_draws_its_variant_in_its_place(blender, request, name):
    from mathutils import Euler, Matrix

    world = request.getfixturevalue(name)
    terrain = show(blender, world := with_a_sloping_bridge(world))
    for kind, poses in props_of(world).items():
        for pose, (faces, matrix) in zip(poses, drawn(blender, part(terrain, kind)), strict=True):
            assert faces == len(prop_model(kind, int(pose.variant)).faces)
            place = np.array([pose.x, pose.y, pose.z]) - world.grid.centre_m
            scale = pose.scale_x, pose.scale_y, pose.scale_z
            wanted = Matrix.LocRotScale(place, Euler((pose.pitch, 0, pose.yaw)), scale)
            np.testing.assert_allclose(matrix, np.array(wanted), atol=2e-3)


def test_parts_come_and_go_with_the_world_and_leak_nothing(blender, rpg, strategy, bare):
    def blocks():
        return data_blocks(blender) | {"curves": sorted(blender.data.curves.keys())}

    terrain = show(blender, bare)
    first = blocks()
    assert not first["curves"] and not part(terrain, "building")
    rounds = []
    for world in (rpg, strategy, bare) * 2:
        show(blender, world, terrain)
        rounds.append(blocks())
    assert rounds[1:3] == rounds[4:]
    assert all(rounds[-1][kind] == first[kind] for kind in ("objects", "meshes", "curves"))
    assert set(rounds[-1]["node_groups"]) - set(first["node_groups"]) == {
        "Orogen Props",
        "Orogen Lines",
    }


def test_a_replacement_outlasts_even_a_world_without_its_kind(blender, rpg, bare):
    terrain, count = show(blender, rpg), len(props_of(rpg)["building"])
    cube(blender)
    blender.ops.orogen.replace_prop(kind="Building", object="Hut")
    for world, wanted in ((rpg, count), (bare, 0), (rpg, count)):
        show(blender, world, terrain)
        assert [faces for faces, _ in drawn(blender, part(terrain, "building"))] == [6] * wanted
    blender.ops.orogen.replace_prop(kind="building")
    assert min(faces for faces, _ in drawn(blender, part(terrain, "building"))) > 200


def test_variants_take_a_collections_members_in_turn(blender, rpg):
    terrain, members = show(blender, rpg), blender.data.collections.new("Huts")
    members.objects.link(cube(blender, "A"))
    blender.ops.mesh.primitive_plane_add()
    members.objects.link(blender.context.object)
    blender.ops.orogen.replace_prop(kind="building", collection="Huts")
    poses, found = props_of(rpg)["building"], drawn(blender, part(terrain, "building"))
    assert [faces for faces, _ in found] == [(6, 1)[int(each) % 2] for each in poses.variant]
    np.testing.assert_allclose(
        [m[0, 3] for _, m in found], poses.x - rpg.grid.centre_m[0], atol=0.01
    )
    models = shown_props(blender, terrain).models
    assert len(models.pop("building")) == 2 and not any(models.values())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"kind": "biulding"}, "building"),
        ({"kind": "herd"}, "has no herd"),
        ({"kind": "building", "object": "Nothing"}, "Nothing"),
        ({"kind": "building", "object": "Orogen Path"}, "part of a terrain"),
    ],
)
def test_a_mistaken_replacement_is_explained(blender, rpg, arguments, words):
    show(blender, rpg)
    with pytest.raises(RuntimeError, match=words):
        blender.ops.orogen.replace_prop(**arguments)


def test_paths_are_curves_that_keep_the_users_bevel_and_modifier(blender, rpg, bare):
    terrain = show(blender, rpg)
    path = part(terrain, "path")
    assert path.type == "CURVE" and not path.modifiers and not surface(blender, path)
    for spline, stroke in zip(path.data.splines, strokes_of(rpg)["path"], strict=True):
        points = np.array([each.co[:3] for each in spline.points]) + rpg.grid.centre_m
        np.testing.assert_allclose(points, stroke.points, atol=0.11)
        assert spline.type == "POLY" and spline.points[0].radius == pytest.approx(
            stroke.width_m / 2
        )
    path.data.bevel_depth = 1
    faces = len(surface(blender, path).polygons)
    path.modifiers.new("Mine", "TRIANGULATE")
    for world in (bare, rpg):
        show(blender, world, terrain)
    assert len(surface(blender, part(terrain, "path")).polygons) == 2 * faces


def test_paths_are_ribbons_on_facets_and_bare_curves_again_on_smooth_land(blender, rpg):
    faceted = orogen.generate(recipe=rpg.recipe, settings={"mesh.style": "low-poly"})
    terrain = show(blender, faceted)
    assert len(surface(blender, part(terrain, "path")).polygons) > 100
    assert not surface(blender, part(show(blender, rpg, terrain), "path"))


def test_ribbons_lie_just_above_the_land_in_their_colours(blender, strategy):
    terrain, land = show(blender, strategy), surface_of(strategy.grid, strategy.arrays)
    by_kind, year = strokes_of(strategy), shown_year(strategy)
    for kind in ("road", "street", "border", "home", "migration"):
        strokes = [e for e in by_kind[kind] if e.stands_in(year)]
        mesh, width = surface(blender, part(terrain, kind)), max(each.width_m for each in strokes)
        assert part(terrain, kind).hide_render == (kind == "migration")
        x, y, z = (vertices(mesh) + strategy.grid.centre_m).T
        ground = land.ground(x.clip(0, strategy.grid.width_m), y.clip(0, strategy.grid.length_m))[0]
        assert np.mean(z > ground) > 0.98 and np.median(z - ground) < 0.2 * width
        assert np.median([each.normal.z for each in mesh.polygons]) > 0.8
        assert np.linalg.norm(np.subtract(*vertices(mesh)[:2])) == pytest.approx(width, rel=0.01)
        colours = {tuple(each.color) for each in mesh.color_attributes.active_color.data}
        assert len(colours) == len({each.colour for each in strokes})


def test_dragging_the_year_shows_what_stood_then(blender, strategy):
    from orogen.scene.edit.sidebar import has_changed_settings

    terrain, scene = show(blender, strategy), blender.context.scene
    last, counts = strategy.recipe["history.years"], set()
    props, strokes = props_of(strategy), strokes_of(strategy)
    for year in (0, last // 3, 2 * last // 3, 10_000):
        scene.orogen.history.year = year
        for kind in ("town", "building", "faction"):
            standing = (props[kind].year <= year).sum()
            assert len(drawn(blender, part(terrain, kind))) == standing
        for kind in ("road", "street", "border", "home"):
            standing = sum(each.stands_in(year) for each in strokes[kind])
            assert ribbon_count(blender, part(terrain, kind)) == standing
            counts.add(standing)
        assert shown_props(blender, terrain).year == min(year, last)
        assert recipe(terrain)["history.year"] == year and not has_changed_settings(terrain, scene)
    assert len(counts) > 4
    scene.orogen_view.elapsed = 50
    assert shown_props(blender, terrain).year == last // 2


def test_a_line_keeps_its_years_when_another_is_deleted(blender, strategy):
    border, strokes = part(show(blender, strategy), "border"), strokes_of(strategy)["border"]
    for spline in border.data.splines[:50]:
        border.data.splines.remove(spline)
    blender.context.scene.orogen.history.year = year = strategy.recipe["history.years"] // 2
    assert ribbon_count(blender, border) == sum(each.stands_in(year) for each in strokes[50:])


def test_the_file_shows_its_year_without_the_add_on(blender, strategy, tmp_path):
    terrain = show(blender, strategy)
    blender.context.scene.orogen.history.year = int(np.median(props_of(strategy)["town"].year))
    towns = len(drawn(blender, part(terrain, "town")))
    assert 0 < towns < len(props_of(strategy)["town"])
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "world.blend"), copy=True)
    code = """import bpy, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
found = bpy.context.evaluated_depsgraph_get().object_instances
print("towns", sum(e.is_instance and e.parent.name == "Orogen Town" for e in found), "drawn")"""
    assert f"towns {towns} drawn" in run_python(code, tmp_path / "world.blend")


def test_a_copy_of_the_terrain_has_a_year_of_its_own(blender, strategy):
    terrain = show(blender, strategy)
    select(blender, terrain, *(each for each in terrain.children if not each.hide_viewport))
    blender.ops.object.duplicate(linked=True)
    copy, before = blender.context.object, ribbon_count(blender, part(terrain, "border"))
    blender.ops.orogen.make_independent()
    copy.orogen.history.year = 0
    assert ribbon_count(blender, part(copy, "border")) < before
    assert ribbon_count(blender, part(terrain, "border")) == before
    assert len(drawn(blender, part(copy, "town"))) < len(drawn(blender, part(terrain, "town")))


def test_a_new_terrain_takes_over_the_curves_of_a_deleted_one(blender, rpg):
    blender.data.objects.remove(show(blender, rpg))
    curves = blender.data.curves.keys()
    assert part(show(blender, rpg), "path") and blender.data.curves.keys() == curves


def test_switches_show_the_navigation_mesh_and_the_guides(blender, rpg):
    terrain, view = show(blender, rpg), blender.context.scene.orogen_view
    mesh, borders = part(terrain, "navigation"), part(terrain, "region_border")
    assert len(mesh.data.polygons) == len(navigation_of(rpg)[1])
    assert not mesh.visible_get() and borders.visible_get()
    view.navigation, view.guides = True, False
    show(blender, rpg, terrain)
    assert mesh.visible_get() and not borders.visible_get()
    assert mesh.hide_render and borders.hide_render


def test_the_poses_are_read_back_with_hand_edits(blender, rpg):
    terrain, wanted = show(blender, rpg), props_of(rpg)
    terrain.location.x = 500
    part(terrain, "spawner").data.vertices[0].co.z += 3
    wanted["spawner"].z[0] += 3
    part(terrain, "town").location.y = 20
    wanted["town"].y += 20
    part(terrain, "dungeon").hide_render = True
    blender.data.objects.remove(part(terrain, "start"))
    found = shown_props(blender, terrain).poses
    assert found.keys() == wanted.keys() - {"dungeon", "start"}
    for kind, poses in found.items():
        rows = POSES.from_records(wanted[kind])
        rows[:, :3] -= rpg.grid.centre_m
        np.testing.assert_allclose(POSES.from_records(poses), rows, atol=2e-3)


def test_a_generated_path_cannot_be_a_layer(blender, rpg):
    terrain = show(blender, rpg)
    add(blender, "river").target = part(terrain, "path")
    with pytest.raises(RuntimeError, match="made from the layers"):
        generate(blender)
