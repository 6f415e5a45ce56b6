"""Plants and props that were moved, added or deleted by hand outlast Generate."""

import numpy as np
import pytest
from editing import generate, sculpt, select
from scipy.spatial import KDTree
from support import ROOT, vertices
from surfaces import reopened

import orogen
from orogen.generators.views.land import attribute_name
from orogen.operators.status import STATUS

WOOD = {"shape.size_m": 1600, "shape.height_m": 90, "shape.floor_m": -20, "scatter.limit": 1500}


@pytest.fixture
def wood(blender):
    return orogen.add_to_scene(orogen.generate(resolution=65, settings=WOOD))


@pytest.fixture
def town(blender):
    blender.ops.wm.open_mainfile(filepath=str(ROOT / "tests/stored/scene-1-smooth.blend"))
    select(blender, terrain := blender.data.objects["Orogen Terrain"])
    return terrain


def part(blender, name="Broadleaf"):
    return blender.data.objects[f"Orogen {name}"]


def places(blender, name="Broadleaf"):
    return vertices(part(blender, name).data)


def ground(blender, place):
    from mathutils.bvhtree import BVHTree

    land = BVHTree.FromObject(part(blender, "Terrain"), blender.context.evaluated_depsgraph_get())
    return land.ray_cast((*place[:2], 5000), (0, 0, -1))[0].z


def lift(blender, place):
    return place[2] - ground(blender, place)


def count_at(points, place, within_m=0.05):
    return int((np.linalg.norm(points[:, :2] - place[:2], axis=1) < within_m).sum())


def edit(blender, points, chosen, action):
    """Run an operator of Edit Mode on some vertices."""
    select(blender, points)
    flags = np.zeros(len(points.data.vertices), bool)
    flags[chosen] = True
    points.data.vertices.foreach_set("select", flags)
    blender.ops.object.mode_set(mode="EDIT")
    action()
    blender.ops.object.mode_set(mode="OBJECT")


def delete(blender, points, chosen):
    edit(blender, points, chosen, lambda: blender.ops.mesh.delete(type="VERT"))


def test_edited_plants_keep_their_places_and_follow_the_ground(blender, wood, tmp_path):
    made, mesh = places(blender), part(blender).data
    mesh.vertices[0].co.x += 37
    mesh.vertices[1].co.z += 5
    mesh.attributes["scale"].data[2].value = 4
    edit(blender, part(blender), [3], blender.ops.mesh.duplicate)
    mesh.vertices[-1].co.y += 21
    mesh.vertices.add(1)
    mesh.vertices[-1].co = 11, 12, ground(blender, (11, 12)) + 2
    wanted = places(blender)[[0, 1, 2, -2, -1]]
    delete(blender, part(blender), [4])
    # Sculpting after the edits must not pass for a lift.
    sculpt(wood, 30, x=made[1, 0], y=made[1, 1])
    for arguments in ({}, {"resolution": 129}, {"seed": 5}, {"seed": 1, "resolution": 65}):
        generate(blender, **arguments)
        now = places(blender)
        away_m, found = KDTree(now[:, :2]).query(wanted[:, :2])
        assert not away_m.any()
        lifts = [lift(blender, each) for each in now[found]]
        np.testing.assert_allclose(lifts, [0, 5, 0, 0, 0], atol=0.01)
        scales = part(blender).data.attributes["scale"].data
        assert (scales[found[2]].value, scales[found[4]].value) == (4, 1)
        assert [count_at(now, made[each]) for each in (0, 1, 2, 4)] == [0, 1, 1, 0]
        reopened(blender, tmp_path)


def test_a_deleted_plant_stays_away_after_a_world_without_it_until_reverted(blender, wood):
    made, scatter = places(blender), blender.context.scene.orogen.scatter
    blender.ops.ed.undo_push()
    part(blender).data.vertices[0].co.x += 9
    delete(blender, part(blender), [7])
    for scatter.limit in (0, 1500):
        generate(blender)
    edited = places(blender)
    assert (len(edited), count_at(edited, made[7])) == (len(made) - 1, 0)
    blender.ops.ed.undo_push()
    blender.ops.orogen.revert_points("EXEC_DEFAULT", True)
    np.testing.assert_array_equal(places(blender), made)
    blender.ops.ed.undo()
    generate(blender)
    np.testing.assert_array_equal(places(blender), edited)


def test_a_clearing_outlasts_a_higher_limit_but_not_a_new_seed(blender, wood):
    from orogen.scene.data.fields import point_values

    made = places(blender)
    middle = made[KDTree(made).query(made, 30)[0][:, -1].argmin()]
    delete(blender, part(blender), np.linalg.norm((made - middle)[:, :2], axis=1) < 150)
    blender.context.scene.orogen.scatter.limit = 6000
    for seed in (1, 2):
        generate(blender, seed=seed, resolution=129)
        world = orogen.generate(resolution=129, seed=seed, settings=WOOD | {"scatter.limit": 6000})
        plain, now = world.scatter["broadleaf"][:, :3] - world.grid.centre_m, places(blender)
        if seed == 1:
            assert count_at(plain, middle, 110) > 50 and not count_at(now, middle, 110)
            abundance = point_values(wood.data, attribute_name("broadleaf", "abundance"))
            grows = vertices(wood.data)[abundance[:, 0] != 0]
            assert len(grows) and not count_at(grows, middle, 60)
            beyond = [len(each) - count_at(each, middle, 230) for each in (plain, now)]
            assert beyond[0] == beyond[1]
    assert len(now) == len(plain)


def test_a_species_that_was_deleted_whole_stays_away(blender, wood):
    delete(blender, part(blender), slice(None))
    generate(blender, resolution=129)
    assert not len(places(blender))


def test_own_attributes_and_vertex_groups_stay_with_their_plants(blender, wood):
    points, made = part(blender), places(blender)
    tags = points.data.attributes.new("tag", "INT", "POINT")
    tags.data.foreach_set("value", np.arange(1, len(made) + 1, dtype=np.int32))
    points.vertex_groups.new(name="mine").add(list(range(0, len(made), 2)), 0.5, "REPLACE")
    blender.context.scene.orogen.scatter.limit = 1700
    generate(blender)
    away_m, former = KDTree(made[:, :2]).query(places(blender)[:, :2])
    stayed = away_m < 0.01
    assert 0.5 < stayed.mean() < 1
    assert [e.value for e in points.data.attributes["tag"].data] == list((former + 1) * stayed)
    assert [len(e.groups) for e in points.data.vertices] == list(stayed & (former % 2 == 0))
    before = places(blender)
    generate(blender, seed=9)
    assert "Orogen Broadleaf (Kept)" in STATUS.message
    np.testing.assert_array_equal(places(blender, "Broadleaf (Kept)"), before)


def test_plants_whose_object_was_moved_stand_on_the_ground(blender, wood):
    part(blender).location.x, count = 25, len(places(blender))
    for _ in range(2):
        generate(blender)
        now = places(blender) + part(blender).location
        assert len(now) == count and part(blender).location.x == 25
        assert max(abs(lift(blender, each)) for each in now[:: count // 10]) < 0.01


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_is_left_alone(blender, town, linked):
    generate(blender)
    copies = {}
    for name in ("Conifer", "Building"):
        select(blender, part(blender, name))
        blender.ops.object.duplicate(linked=linked)
        blender.context.object.name = f"A {name}"
        copies[blender.context.object] = places(blender, name)
    select(blender, town)
    for _ in range(2):
        generate(blender, preset="island", resolution=33)
    assert not len(places(blender, "Building"))
    assert not np.array_equal(places(blender, "Conifer"), next(iter(copies.values())))
    for copy, points in copies.items():
        np.testing.assert_array_equal(vertices(copy.data), points)


def test_a_moved_prop_takes_its_originals_place_wherever_that_shifts(blender):
    generate(blender, preset="rpg-world", resolution=65)
    part(blender, "Start").data.vertices[0].co.x += 50
    part(blender, "Building").data.vertices[0].co.y += 9
    delete(blender, part(blender, "Building"), [5])
    start, house = places(blender, "Start")[0], places(blender, "Building")[0]
    generate(blender, resolution=97)
    world = orogen.generate("rpg-world", resolution=97)
    from orogen.generators.views.props import props_of

    made = props_of(world)
    assert len(places(blender, "Building")) == len(made["building"]) - 1
    np.testing.assert_array_equal(places(blender, "Start")[:, :2], [start[:2]])
    assert part(blender, "Start").data.attributes["site"].data[0].value == made["start"].site[0]
    generate(blender, preset="island", resolution=33)
    (now,) = places(blender, "Building")
    assert (*now[:2], lift(blender, now)) == pytest.approx((*house[:2], 0), abs=0.01)
    assert "Orogen Town" not in blender.data.objects


def test_an_older_terrains_edits_are_neither_doubled_nor_dropped(blender, town):
    from orogen.scene.builders.points.hand_work import instancers_of

    names = [each.name[7:] for each in instancers_of(blender.context.scene, town)]
    for name in ("Conifer", "Building", "Wall"):
        points = part(blender, name)
        points.data.vertices[0].co.x += 60
        edit(blender, points, [1], blender.ops.mesh.duplicate)
        points.data.vertices[-1].co.y += 45
        delete(blender, points, [2])
    before = {name: places(blender, name) for name in names}
    for _ in range(2):
        generate(blender)
        for name, points in before.items():
            assert len(now := places(blender, name)) == len(points), name
            assert not len(now) or KDTree(now).query(points)[0].max() < 0.01, name
    generate(blender, preset="island", resolution=33)
    assert count_at(places(blender, "Conifer"), before["Conifer"][0]) == 1
    assert count_at(places(blender, "Building"), before["Building"][-1]) == 1
    left = {each.name[7:] for each in instancers_of(blender.context.scene, town)}
    assert left & {"Town", "Gate", "Bridge"} == set()


def test_an_export_has_the_heights_that_generate_gives(blender, town, tmp_path):
    from orogen.formats.bases.keeping import terrain_world
    from orogen.generators.level.edits import edited_level
    from orogen.scene.edit.remains import stored_base
    from orogen.scene.readback.edits import read_edits

    generate(blender)
    for name in ("Conifer", "Building"):
        points = part(blender, name).data.vertices
        points[0].co.x += 15
        points[1].co.z += 6
    world = terrain_world((base := stored_base(town)).recipe, base)
    level = edited_level(world, read_edits(blender.context.scene, town))
    houses = level.objects.poses["building"]
    written = level.world.scatter["conifer"][:, :3], np.c_[houses.x, houses.y, houses.z]
    generate(blender)
    for name, points in zip(("Conifer", "Building"), written, strict=True):
        shown = places(blender, name)
        assert lift(blender, shown[1]) == pytest.approx(6, abs=0.5)
        np.testing.assert_allclose(points - world.grid.centre_m, shown, atol=0.01)


def test_a_detail_box_shows_a_plant_that_was_placed_where_none_grows(blender, wood):
    land = vertices(wood.data)
    deep = land[np.where(abs(land[:, :2]).max(axis=1) < 650, land[:, 2], np.inf).argmin()]
    part(blender).data.vertices[0].co.xy = deep[:2] + 3
    blender.context.scene.cursor.location = deep
    blender.ops.orogen.add_detail_box()
    blender.context.object.orogen_zoom = 1
    generate(blender)
    blender.context.view_layer.update()
    shown = blender.context.evaluated_depsgraph_get().object_instances
    feet = np.array([e.matrix_world.translation[:] for e in shown if e.is_instance])
    assert deep[2] < 0 and part(blender, "Detail").data.polygons
    assert count_at(feet, deep + 3) == 1


def test_plants_stand_on_multires_sculpting(blender, wood):
    select(blender, wood)
    wood.modifiers.new("Multires", "MULTIRES")
    # This rounds the land off, as strokes would move it.
    blender.ops.object.multires_subdivide(modifier="Multires")
    made = places(blender)[:40:4]
    assert max(abs(lift(blender, each)) for each in made) > 0.1
    part(blender).data.vertices[0].co = 11, 12, ground(blender, (11, 12))
    generate(blender)
    assert max(abs(lift(blender, each)) for each in places(blender)[:40:4]) < 0.01
