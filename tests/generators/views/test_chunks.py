"""A large map is shown in chunks with levels of detail. Here a map of 513 counts as large."""

import numpy as np
import pytest
from editing import generate, hill, recipe, sculpt
from hypothesis import given
from hypothesis import strategies as st
from support import vertices

import orogen
from orogen.generators.algorithms.mesh.raycast import heights_on
from orogen.generators.core.grid import Grid
from orogen.generators.level.edits import edited_level
from orogen.generators.level.level import level_of
from orogen.generators.views import chunks


@given(
    st.integers(70, 200),
    st.integers(70, 200),
    st.integers(500, 4_000),
    st.tuples(st.floats(-300, 300), st.floats(-300, 300)),
)
def test_chunks_cover_the_map_once_and_leave_no_crack(rows, columns, budget, focus):
    grid, whole = Grid(rows, columns, 2.0), np.zeros((rows - 1, columns - 1), bool)
    whole[7, 9] = True
    cut = chunks.cut_into_chunks(grid, chunks.Detail(budget, focus), whole)
    triangles = np.r_[cut.quads[:, :3], cut.quads[:, [0, 2, 3]], cut.triangles]
    a, b, c = cut.places[triangles].astype(float).transpose(1, 0, 2)
    areas = ((b - a)[:, 0] * (c - a)[:, 1] - (b - a)[:, 1] * (c - a)[:, 0]) / 2
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(grid.width_m * grid.length_m)
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, 1)], -1).reshape(-1, 2))
    edges, uses = np.unique(edges, axis=0, return_counts=True)
    on_rim = np.isclose(abs(cut.places[edges].mean(axis=1)), grid.centre_m[:2]).any(axis=1)
    assert np.array_equal(uses, 2 - on_rim)
    assert {7 * columns + 9, 8 * columns + 10} <= set(cut.samples)


@pytest.fixture
def terrain(blender, sidebar, monkeypatch):
    monkeypatch.setattr(chunks, "WHOLE_UP_TO", 257)
    sidebar.resolution, sidebar.scatter.limit = 513, 2000
    blender.context.scene.orogen_view.vertices = 100_000
    return generate(blender)


def cell_near(terrain, x, y):
    points = vertices(terrain.data)[:, :2]
    nearest = points[np.hypot(*(points - (x, y)).T).argmin()]
    return np.sort(np.hypot(*(points - nearest).T))[1] / (recipe(terrain)["shape.size_m"] / 512)


def test_every_sample_is_shown_near_the_cursor_and_fewer_further_off(blender, terrain):
    assert 70_000 < len(terrain.data.vertices) < 110_000
    assert not terrain.data.validate()
    assert cell_near(terrain, 0, 0) == pytest.approx(1) and cell_near(terrain, 2200, 2200) > 1.9
    terrain.location.x, blender.context.scene.cursor.location = 500, (2700, 2200, 0)
    blender.context.view_layer.update()
    generate(blender)
    assert cell_near(terrain, 2200, 2200) == pytest.approx(1) and cell_near(terrain, 0, -900) > 1.9


def test_plants_stand_on_the_chunks_as_they_are_drawn(blender, terrain):
    from orogen.scene.readback.surfaces import read_geometry

    land, trees = read_geometry(terrain.data, False), blender.data.objects["Orogen Broadleaf"]
    feet = vertices(trees.data)
    assert len(feet) > 100
    assert np.median(abs(heights_on(land.vertices, land.faces, feet) - feet[:, 2])) < 0.01


def exported(blender, terrain):
    from orogen.scene.readback.edits import read_edits

    world = orogen.generate(recipe=recipe(terrain))
    return level_of(world), edited_level(world, read_edits(blender.context.scene, terrain))


def test_an_export_has_every_sample_that_the_chunks_leave_out(blender, terrain):
    made, level = exported(blender, terrain)
    for name in ("height", "colour"):
        assert np.array_equal(level.world.arrays[name], made.world.arrays[name])
    assert level.fresh_water.matches(made.fresh_water)
    assert level.world.instance_count >= 0.99 * made.world.instance_count


def test_sculpting_and_paint_on_coarse_chunks_reach_an_export_and_the_next_world(blender, terrain):
    place = {"x": -1600, "y": 1500}
    points, attribute = sculpt(terrain, 90, **place), terrain.data.color_attributes["Colour"]
    for index in np.flatnonzero(hill(points, **place) > 0.5):
        attribute.data[index].color = 1, 0, 1, 1
    made, level = exported(blender, terrain)
    samples = np.stack(np.meshgrid(*made.grid.axes_m()), -1).reshape(-1, 2)
    rise = hill(samples, **place).reshape(made.grid.shape)
    change = level.world.arrays["height"] - made.world.arrays["height"]
    assert abs(change - 90 * rise).max() < 2
    painted = (level.world.arrays["colour"] != made.world.arrays["colour"]).any(axis=-1)
    assert painted[rise > 0.7].all() and not painted[rise < 0.3].any()
    again = orogen.generate(recipe=recipe(generate(blender))).fields["height"]
    assert (again - made.world.arrays["height"])[rise > 0.95].mean() == pytest.approx(88, abs=6)
