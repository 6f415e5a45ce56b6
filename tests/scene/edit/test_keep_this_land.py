"""Keep This Land pins the base."""

import numpy as np
import pytest
from editing import add, generate, recipe
from handiwork import away
from PIL import Image
from support import vertices
from surfaces import colours, exported_heights, reopened

import orogen
from orogen.operators.status import STATUS


def test_no_setting_moves_pinned_land_until_it_is_let_go(blender, sidebar, tmp_path):
    terrain = generate(blender)
    land, before = vertices(terrain.data), colours(terrain.data)
    sidebar.keep_land, sidebar.erosion.strength, sidebar.shape.size_m = True, 0.9, 6000
    sidebar.colour.greenery = (1, 0, 1)
    add(blender, "ridged")
    add(blender, "brush").target.scale = (200, 200, 50)
    terrain = generate(blender, seed=5)
    moved = vertices(terrain.data) != land
    assert moved.any() and not moved[away(land, 0, 0) > 850].any()
    assert (colours(terrain.data) != before).any(axis=1).mean() > 0.2
    assert "Keep This Land" in STATUS.message
    made = orogen.generate(recipe=recipe(terrain))
    np.testing.assert_array_equal(made.fields["height"].ravel(), vertices(terrain.data)[:, 2])
    for arguments in ({"preset": "alpine"}, {"afresh": True}):
        with pytest.raises(RuntimeError, match="Keep This Land is on"):
            generate(blender, **arguments)

    reopened(blender, tmp_path)
    blender.context.scene.orogen.keep_land = False
    wanted = recipe(generate(blender))
    assert (wanted["seed"], wanted["shape.size_m"], len(wanted["layers"])) == (5, 6000, 2)


@pytest.mark.parametrize(("made", "wanted"), [("full", "light"), ("light", "full")])
def test_a_layer_neither_joins_nor_leaves_pinned_land(blender, sidebar, made, wanted):
    add(blender, "brush").settings.erosion = made
    land = vertices(generate(blender).data)
    sidebar.keep_land, sidebar.layers[0].settings.erosion = True, wanted
    np.testing.assert_array_equal(vertices(generate(blender).data), land)


def test_pinned_land_outlasts_its_heightmap_being_changed_and_a_higher_resolution(
    blender, sidebar, tmp_path
):
    slope, path = np.add.outer(np.arange(65), np.arange(65)), tmp_path / "land.png"
    Image.fromarray((slope * 400).astype(np.uint16)).save(path)
    land = vertices(generate(blender, heightmap=str(path), resolution=33).data)[:, 2]
    sidebar.keep_land = True
    Image.fromarray((slope[::-1] * 400).astype(np.uint16)).save(path)
    np.testing.assert_array_equal(vertices(generate(blender).data)[:, 2], land)
    generate(blender, resolution=65)
    finer = exported_heights(blender, tmp_path)
    np.testing.assert_allclose(finer[::2, ::2].ravel(), land, atol=0.01)
    sidebar.keep_land = False
    turned = vertices(generate(blender, resolution=33).data)[:, 2].reshape(33, 33)
    np.testing.assert_allclose(turned[::-1].ravel(), land, atol=0.1)


def test_generate_and_export_name_a_path_that_a_brush_cuts_off(blender, tmp_path):
    world = orogen.generate("rpg-world", resolution=129, settings={"scatter.limit": 0})
    orogen.add_to_scene(world)
    points = next(each for each in world.features["paths"] if each["kind"] == "path")["points"]
    handle = add(blender, "brush").target
    handle.location.xy = np.add(points[len(points) // 2][:2], world.origin_m)
    handle.scale = 100, 100, 300
    terrain = generate(blender)
    assert "is cut off near" in STATUS.message
    exported_heights(blender, tmp_path)
    assert "is cut off near" in STATUS.message
    with pytest.warns(UserWarning, match="is cut off near"):
        orogen.export(orogen.generate(recipe=recipe(terrain)), "maps", tmp_path / "plain")
