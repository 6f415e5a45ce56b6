"""Several terrains in one scene."""

import numpy as np
import pytest
from editing import add, generate, recipe, sculpt, select
from support import data_blocks, vertices


def test_terrains_in_one_scene_are_independent(blender, sidebar, tmp_path):
    sidebar.erosion.strength = 0
    first = generate(blender)
    before = vertices(first.data)
    second = generate(blender, new=True)
    second.orogen.shape.length_m = 2500
    handle = add(blender, "volcano").target
    assert generate(blender) == handle.parent == second != first
    assert tuple(second.dimensions.xy) == (5000, 2500)
    assert (recipe(second)["seed"], sidebar.seed, len(sidebar.layers)) == (2, 1, 0)
    np.testing.assert_array_equal(vertices(first.data), before)
    blender.context.view_layer.update()
    seas = [each for each in blender.data.objects if "Sea" in each.name]
    assert [each.dimensions.x for each in seas] == [5000, 5000]
    assert second.location.x > 5000
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    blocks = data_blocks(blender)
    for name, layers in (("Orogen Terrain", 0), ("Orogen Terrain.001", 1)):
        blender.context.view_layer.objects.active = blender.data.objects[name]
        terrain = generate(blender)
        assert (terrain.name, len(recipe(terrain)["layers"])) == (name, layers)
    assert data_blocks(blender) == blocks


def test_a_copy_of_a_terrain_can_part_from_its_original(blender, sidebar):
    sidebar.erosion.strength = 0
    original = blender.context.view_layer.objects.active = generate(blender)
    original.select_set(True)
    blender.ops.object.duplicate()
    blender.ops.orogen.make_independent()
    copy = generate(blender, seed=8)
    assert (copy.orogen.seed, copy.orogen.resolution, sidebar.seed) == (8, 65, 1)
    assert recipe(original)["seed"] == 1


@pytest.mark.parametrize("independent", [False, True])
@pytest.mark.parametrize("children", [False, True])
def test_a_duplicate_takes_its_own_brushes_and_sculpting_along(
    blender, plain, independent, children
):
    generate(blender)
    original = generate(blender, new=independent)
    handle = add(blender, "brush").target
    wanted = sculpt(generate(blender), 100, x=-1500)
    select(blender, original, *(original.children if children else ()))
    blender.ops.object.duplicate()
    blender.context.active_object.location.y = 6000
    copy = generate(blender)
    select(blender, handle)
    assert generate(blender) == original != copy
    for terrain in (original, copy):
        np.testing.assert_allclose(vertices(terrain.data), wanted, atol=0.01)
        assert sum(each.type == "EMPTY" for each in terrain.children) == 1


@pytest.mark.parametrize("used", [False, True])
def test_an_appended_terrain_keeps_its_layers(blender, plain, tmp_path, used):
    add(blender, "ridge")
    sculpt(generate(blender), 100)
    made = recipe(generate(blender))
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.wm.read_homefile(use_empty=True)
    if used:
        add(blender, "crater")
    with blender.data.libraries.load(str(tmp_path / "a.blend")) as (_, taken):
        taken.collections = ["Orogen"]
    blender.context.scene.collection.children.link(taken.collections[0])
    assert recipe(generate(blender)) == made
    assert sum(each.type == "CURVE" for each in blender.context.scene.objects) == 1
