"""Files that earlier releases wrote."""

import numpy as np
import pytest
from support import ROOT, assert_same_world, vertices

import orogen

STORED = ROOT / "tests/stored"


def test_a_world_folder_without_fresh_water_shows_saves_and_exports(blender, tmp_path):
    world = orogen.load(STORED / "world-1")
    height = np.load(STORED / "world-1/fields/height.npy")
    np.testing.assert_array_equal(vertices(orogen.add_to_scene(world).data)[:, 2], height.ravel())
    assert (world.recipe["erosion.gullies"], world.features["rivers"]) == (0.25, [])
    orogen.save(world, tmp_path / "again")
    assert_same_world(orogen.load(tmp_path / "again"), world)
    for target, written in (("maps", "height.png"), ("glb", "world.glb")):
        orogen.export(world, target, tmp_path / target)
        assert (tmp_path / target / written).stat().st_size


def test_a_blend_keeps_its_settings_and_generates_in_place(blender):
    from orogen.scene.terrain import stored_recipe

    blender.ops.wm.open_mainfile(filepath=str(STORED / "scene-1.blend"))
    recipe = stored_recipe(terrain := blender.data.objects["Orogen Terrain"])
    assert blender.context.scene.orogen.erosion.gullies == pytest.approx(0.25)
    blender.ops.orogen.generate()
    assert stored_recipe(terrain) == recipe
    assert "flow" in terrain.data.attributes
