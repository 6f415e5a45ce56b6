"""A box is rendered amid the rest of its world."""

import numpy as np
import pytest
from bases import base_of
from PIL import Image
from support import vertices

import orogen
from orogen.generators.algorithms.mesh.render_mesh import area_normals
from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.views.environs import environs_of
from orogen.generators.views.waters import sea_geometry


def on_the_shore(cells, zoom):
    base = base_of("stored-smooth")
    row, column = np.argwhere(base.fields["height"] > base.sea_level_m)[0]
    middle = np.array([column, row]) * base.cell_m + base.origin_m
    corners = (middle + cells * base.cell_m * np.array([[-0.5], [0.5]])).clip(base.origin_m)
    return orogen.generate(base=base, box=corners.ravel(), zoom=zoom)


def heights(world, places):
    return Lattice(world.fields["height"], world.cell_m).heights(*places.T[:2])


@pytest.mark.parametrize(("cells", "zoom"), [(0.5, 6), (12, 2)])
def test_the_environs_meet_a_box_and_are_its_world_further_off(cells, zoom):
    box = on_the_shore(cells, zoom)
    base, shown, half = box.base, environs_of(box), box.grid.centre_m[:2]
    land, shift = shown.land.vertices, half + np.subtract(box.origin_m, box.base.origin_m)
    outside_m = (abs(land[:, :2]) - half).max(axis=1)
    edge = land[abs(outside_m) < 1e-3]
    assert len(edge)
    np.testing.assert_allclose(edge[:, 2], heights(box, edge[:, :2] + half), atol=0.01)
    assert (land[outside_m < -1e-3, 2] < box.fields["height"].min()).all()
    assert (area_normals(land.astype(float), shown.land.faces)[:, 2] > 0).all()
    on_map = (abs(land[:, :2] + shift - base.grid.centre_m[:2]) < base.grid.centre_m[:2]).all(
        axis=1
    )
    on_map &= outside_m > 0
    errors_m = land[on_map, 2] - heights(base, land[on_map, :2] + shift)
    assert abs(errors_m).mean() < 0.01 * np.ptp(base.fields["height"])
    assert (abs(shown.sea.vertices[:, :2]) > half - 1e-3).any(axis=1).all()
    plants = np.vstack([each.rows for each in shown.stands.values()])
    assert (abs(plants[:, :2]) > half).any(axis=1).all()
    assert 0.9 * base.instance_count < len(plants) <= base.instance_count - box.instance_count


def test_the_sea_of_a_box_keeps_its_depth_and_knows_of_the_shore_outside_it():
    base = base_of("stored-smooth")
    west, south = on_the_shore(0.1, 0).origin_m
    edges = np.array([west, south] * 2) + base.cell_m * np.array([0, -2, 2, -1])
    box = orogen.generate(base=base, box=edges, zoom=3)
    assert box.below_the_sea.all()
    sea = sea_geometry(box, to_horizon=False)
    beds = heights(box, sea.vertices + box.grid.centre_m)
    np.testing.assert_allclose(sea.attributes["depth"], box.sea_level_m - beds, atol=0.01)
    assert np.ptp(sea.attributes["shore"]) > 0


@pytest.mark.parametrize("view", ["auto", "ground", "model"])
def test_a_render_looks_at_a_small_box_from_above_the_ground(blender, view, tmp_path):
    from bpy_extras.object_utils import world_to_camera_view
    from mathutils import Vector

    from orogen.scene.shot.render import render_world
    from orogen.scene.shot.surroundings import refit_surroundings

    box, scene = on_the_shore(1, 5), blender.context.scene
    render_world(box, scene, tmp_path / "a.png", None, (32, 18), 1, view)
    assert np.asarray(Image.open(tmp_path / "a.png")).std() > 10
    names = set(scene.objects.keys())
    assert ("Orogen Environs" in names) == ("Orogen Plinth" not in names) == (view != "model")
    assert "Orogen Backdrop" not in names
    eye = scene.camera.matrix_world.translation
    if view != "ground":
        land = vertices(scene.objects["Orogen Terrain"].data)
        seen = world_to_camera_view(scene, scene.camera, Vector(land[len(land) // 2]))
        extent_m = np.ptp(land, axis=0).max()
        assert 0.2 < seen.x < 0.8 and 0.1 < seen.y < 0.9 and 0 < seen.z < 4 * extent_m
    if view == "model":
        return
    around = vertices(scene.objects["Orogen Environs"].data)
    assert scene.camera.data.clip_end > abs(around).max()
    if view == "auto":
        assert eye.z > around[np.linalg.norm(around[:, :2] - eye[:2], axis=1).argmin(), 2]
    refit_surroundings(scene)
    assert all(
        each.parent == scene.objects["Orogen Terrain"] for each in scene.objects if each.parent
    )
    assert "Orogen Environs" not in scene.objects
