"""The land in a Detail Box is finer, and one surface with the rest."""

import time

import numpy as np
import pytest
from editing import generate, recipe, sculpt, select
from scipy.spatial import KDTree
from support import ROOT, data_blocks, vertices
from surfaces import (
    area_from_above,
    colours,
    evaluated,
    exported_heights,
    open_edges,
    reopened,
    triangles,
)

import orogen
from orogen.generators.views import chunks

CELL_M = 5000 / 64


@pytest.fixture
def terrain(blender, sidebar):
    sidebar.scatter.limit = 1500
    return generate(blender)


def add_box(blender, x=0, y=0, reach_m=400, zoom=2):
    # A low cap keeps the automatic zoom of the new box cheap.
    blender.context.scene.orogen_view.detail_vertices = 30_000
    assert blender.ops.orogen.add_detail_box() == {"FINISHED"}
    box = blender.context.active_object
    box.location.xy, box.scale.xy, box.orogen_zoom = (x, y), (reach_m, reach_m), zoom
    return box


def notes(blender, terrain):
    from orogen.scene.builders.detail.showing import notes_of

    blender.context.view_layer.update()
    return notes_of(blender.context.scene, terrain)


def added(blender, terrain):
    """Return the vertices that are drawn, and that the terrain's own mesh lacks."""
    drawn = vertices(evaluated(blender, terrain))
    return drawn[KDTree(vertices(terrain.data)[:, :2]).query(drawn[:, :2])[0] > 0.01]


def assert_one_surface(blender, terrain):
    mesh = evaluated(blender, terrain)
    assert not open_edges(mesh)
    assert len(np.unique(triangles(mesh))) == len(mesh.vertices)
    assert area_from_above(mesh) == pytest.approx(area_from_above(terrain.data), rel=1e-6)


def test_a_box_holds_the_zoomed_world_with_its_colours_water_and_plants(blender, terrain):
    from orogen.generators.core.srgb import to_linear

    # Rivers that are wide enough to lie on the samples.
    blender.context.scene.orogen.water.width_m = 400
    terrain, objects = generate(blender), blender.data.objects
    plain_water = area_from_above(objects["Orogen Fresh Water"].data)
    add_box(blender, reach_m=20 * CELL_M - 1)
    assert_one_surface(blender, terrain)
    edges = np.array([-19, -19, 19, 19]) * CELL_M
    fine = orogen.generate(recipe=recipe(terrain), box=edges, zoom=2)
    mesh, wanted = evaluated(blender, terrain), np.dstack(np.meshgrid(*fine.grid.axes_m()))
    away, at = KDTree(vertices(mesh)[:, :2]).query(wanted)
    ashore = fine.fields["water_kind"] != 1
    assert away.max() < 0.01
    np.testing.assert_allclose(
        vertices(mesh)[at, 2][ashore], fine.fields["height"][ashore], atol=2e-3
    )
    np.testing.assert_allclose(
        colours(mesh)[at][ashore], to_linear(fine.fields["colour"])[ashore], atol=1e-4
    )
    assert {mesh.materials[each.material_index].name for each in mesh.polygons} == {"Orogen Ground"}

    water = evaluated(blender, objects["Orogen Fresh Water"])
    wet = fine.fields["water_kind"] > 1
    surface = np.c_[wanted[wet], fine.fields["water_level"][wet]]
    assert wet.any() and KDTree(vertices(water)).query(surface)[0].max() < 0.01
    corners = vertices(water)[triangles(water)][..., :2]
    is_within = (abs(corners) < edges[2]).all(axis=(1, 2))
    assert np.ptp(corners[is_within], axis=1).max() < CELL_M / 3
    assert 0 < area_from_above(water) < 1.2 * plain_water
    # Where water crosses the box's edge, the plain surface and the fine one share its vertices.
    plain = objects["Orogen Fresh Water"].data
    is_wet = np.array([each.value > 0 for each in plain.attributes["depth"].data])
    # The sea covers the mouths of rivers.
    is_wet &= vertices(plain)[:, 2] > 0
    crossing = vertices(plain)[is_wet & (abs(abs(vertices(plain)[:, :2]).max(1) - 20 * CELL_M) < 1)]
    assert len(crossing) and KDTree(vertices(water)).query(crossing, 2)[0].max() < 0.01

    shown = blender.context.evaluated_depsgraph_get().object_instances
    plants = np.array([each.matrix_world.translation[:] for each in shown if each.is_instance])
    plants = plants[(abs(plants[:, :2]) < edges[2]).all(axis=1)]
    placed = np.vstack(list(fine.scatter.values()))[:, :3] - fine.grid.centre_m
    assert len(plants) == pytest.approx(len(placed), rel=0.1)
    assert np.percentile(KDTree(placed).query(plants)[0], 90) < 0.05


def test_the_fine_land_follows_its_box_and_goes_with_it(blender, terrain):
    plain, blocks = vertices(terrain.data), data_blocks(blender)
    box = add_box(blender)
    for x, y, reach_m in ((0, 0, 400), (900, -700, 250), (2500, 2400, 500)):
        box.location.xy, box.scale.xy = (x, y), (reach_m, -reach_m)
        fine = added(blender, terrain)[:, :2]
        low, high = (np.clip([x + each, y + each], -2500, 2500) for each in (-reach_m, reach_m))
        np.testing.assert_allclose([fine.min(axis=0), fine.max(axis=0)], [low, high], atol=CELL_M)
        assert_one_surface(blender, terrain)
    box.location.x = 9000
    assert not len(added(blender, terrain)) and notes(blender, terrain) == ["It is off the map"]
    box.location.x = 0
    assert len(added(blender, terrain))
    blender.ops.object.delete()
    np.testing.assert_array_equal(vertices(evaluated(blender, terrain)), plain)
    assert not generate(blender).modifiers
    for kind in ("land", "water", "plants"):
        blender.data.node_groups.remove(blender.data.node_groups[f"Orogen Detail {kind.title()}"])
    assert data_blocks(blender) == blocks


def test_overlapping_boxes_are_one_surface_within_the_vertices_allowed(blender, terrain):
    add_box(blender, 0, 0, 400, zoom=1)
    add_box(blender, 300, 300, 200, zoom=4)
    add_box(blender, -400, 0, 300, zoom=2)
    assert [each[:6] for each in notes(blender, terrain)] == ["Zoom 1", "Zoom 4", "Zoom 2"]
    assert_one_surface(blender, terrain)
    add_box(blender, 0, 0, 2000, zoom=9)
    assert "exceed" in notes(blender, terrain)[-1]
    assert 10_000 < len(added(blender, terrain)) < 30_000
    assert_one_surface(blender, terrain)


def test_sculpting_shows_through_a_box_and_is_stored_as_without_one(blender, terrain, tmp_path):
    add_box(blender, 300, -400)
    before, land = added(blender, terrain), sculpt(terrain, 80)
    terrain.data.update()
    rise = added(blender, terrain)[:, 2] - before[:, 2]
    assert rise.max() == pytest.approx(80, abs=4)
    assert_one_surface(blender, terrain)
    np.testing.assert_array_equal(vertices(terrain.data), land)
    np.testing.assert_allclose(exported_heights(blender, tmp_path).ravel(), land[:, 2], atol=3e-3)
    with_box = vertices(generate(blender).data)
    assert len(added(blender, terrain)) == len(before)
    assert_one_surface(blender, terrain)
    blender.ops.object.delete()
    np.testing.assert_array_equal(vertices(generate(blender).data), with_box)
    assert np.percentile(abs(with_box - land)[:, 2], 90) < 0.01


def test_a_box_lasts_through_undo_and_saving_and_needs_no_add_on(blender, terrain, tmp_path):
    box = add_box(blender)
    first = added(blender, terrain)
    blender.ops.ed.undo_push()
    blender.ops.ed.undo_push()
    box.location.x = 800
    assert not np.array_equal(added(blender, terrain), first)
    blender.ops.ed.undo_push()
    blender.ops.ed.undo()
    np.testing.assert_array_equal(added(blender, blender.data.objects["Orogen Terrain"]), first)
    terrain = reopened(blender, tmp_path)
    blender.data.objects["Orogen Detail Box"].location.x = 800
    assert added(blender, terrain)[:, 0].min() > 300
    orogen.unregister()
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    np.testing.assert_array_equal(added(blender, blender.data.objects["Orogen Terrain"]), first)


def test_a_duplicated_terrain_follows_its_own_box(blender, terrain):
    add_box(blender)
    first = added(blender, terrain)
    select(blender, terrain, *(each for each in terrain.children if each.visible_get()))
    blender.ops.object.duplicate()
    copy = blender.context.active_object
    (box,) = (each for each in copy.children if each.type == "EMPTY")
    box.location.x = 1200
    assert added(blender, copy)[:, 0].min() > 700
    np.testing.assert_array_equal(added(blender, terrain), first)


def test_a_mesh_with_other_faces_is_shown_plain_until_generate(blender, terrain):
    import bmesh

    add_box(blender)
    (mesh := bmesh.new()).from_mesh(terrain.data)
    bmesh.ops.triangulate(mesh, faces=mesh.faces[:9])
    mesh.to_mesh(terrain.data)
    terrain.data.update()
    assert not len(added(blender, terrain)) and "Press Generate" in notes(blender, terrain)[0]
    assert len(added(blender, generate(blender)))


def test_a_box_joins_chunks_of_any_level(blender, sidebar, monkeypatch):
    from orogen.operators import generation

    generate(blender)
    monkeypatch.setattr(chunks, "WHOLE_UP_TO", 129)
    monkeypatch.setattr(generation, "detail_for", lambda *_: chunks.Detail(12_000))
    terrain = generate(blender, resolution=257)
    assert len({each.value for each in terrain.data.attributes["orogen_level"].data}) > 1
    box = add_box(blender, zoom=1)
    for x, y, reach_m in ((0, 0, 700), (1200, 300, 700), (2300, -2300, 400)):
        box.location.xy, box.scale.xy = (x, y), (reach_m, reach_m)
        assert len(added(blender, terrain)) > 2000
        assert_one_surface(blender, terrain)


def test_a_box_on_an_older_terrain_leaves_its_caves_welded(blender):
    blender.ops.wm.open_mainfile(filepath=str(ROOT / "tests/stored/scene-1-smooth.blend"))
    select(blender, terrain := blender.data.objects["Orogen Terrain"])
    before = len(evaluated(blender, terrain).vertices), open_edges(evaluated(blender, terrain))
    add_box(blender, reach_m=600, zoom=1)
    for _ in range(2):
        assert len(evaluated(blender, terrain).vertices) > 2 * before[0]
        assert open_edges(evaluated(blender, terrain)) == before[1]
        generate(blender)


def test_a_box_needs_a_smooth_terrain(blender, sidebar):
    with pytest.raises(RuntimeError, match="Generate a terrain first"):
        blender.ops.orogen.add_detail_box()
    sidebar.mesh.style, sidebar.mesh.detail = "low-poly", 16
    generate(blender)
    with pytest.raises(RuntimeError, match="no finer detail"):
        blender.ops.orogen.add_detail_box()


def test_the_worker_asks_for_the_base_once_and_a_later_move_wins(blender, terrain):
    from orogen.operators.detailing import BoxFollower

    box, follower, scene = add_box(blender), BoxFollower(), blender.context.scene
    blender.context.view_layer.update()
    # Nothing updates the scene from here on, so only the worker can follow the box.
    box.location.x, follower._is_asked = 500, True
    follower.advance(scene)
    box.location.x = -1000
    while follower.is_busy:
        follower.advance(scene)
        time.sleep(0.02)
    patch = vertices(blender.data.objects["Orogen Detail"].data)
    assert patch[patch[:, 1] != 0, 0].max() < -400


def test_a_narrow_stream_keeps_its_width_through_a_box(blender, terrain):
    water = blender.data.objects["Orogen Fresh Water"]
    plain = vertices(water.data)
    x, y, _ = plain[np.argsort(plain[:, 2])[int(0.8 * len(plain))]]
    add_box(blender, x, y, reach_m=300)
    fine = evaluated(blender, water)
    assert len(fine.vertices) > len(plain)
    assert area_from_above(fine) == pytest.approx(area_from_above(water.data), rel=0.1)
