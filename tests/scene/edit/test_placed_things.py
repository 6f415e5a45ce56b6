import numpy as np
import pytest
from editing import add, generate, recipe
from support import vertices

import orogen

PLAIN = {"resolution": 129, "scatter.limit": 500}


@pytest.fixture
def spot(blender):
    """Generate the island, put the 3D cursor on gentle ground, and return its x and y."""
    world = orogen.generate(settings=PLAIN)
    orogen.add_to_scene(world)
    fields = world.fields
    is_fit = (fields["height"] > 60) & (fields["water_depth"] == 0)
    y, x = np.unravel_index(np.where(is_fit, fields["slope"], 90).argmin(), is_fit.shape)
    blender.context.scene.cursor.location.xy = np.add(world.origin_m, [x, y] * np.r_[world.cell_m])
    return tuple(blender.context.scene.cursor.location.xy)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["pad", "lake", "waterfall", "village", "road"])
def test_a_thing_is_the_same_in_the_sidebar_and_from_its_recipe_and_goes_with_its_handle(
    blender, spot, kind
):
    bare = vertices(blender.data.objects["Orogen Terrain"].data)
    add(blender, kind)
    made = recipe(terrain := generate(blender))
    world = orogen.generate(recipe=made)
    np.testing.assert_array_equal(vertices(terrain.data)[:, 2], world.fields["height"].ravel())
    assert world.features["paths"] or not np.array_equal(vertices(terrain.data), bare)
    assert recipe(generate(blender)) == made
    blender.data.objects.remove(blender.context.scene.orogen.layers[0].target)
    np.testing.assert_array_equal(vertices(generate(blender).data), bare)


def test_a_pad_follows_the_scale_and_the_height_of_its_handle(blender, spot):
    handle = add(blender, "pad").target
    handle.scale, handle.location.z = (150,) * 3, 90
    points = vertices(generate(blender).data)
    assert set(points[np.hypot(*(points[:, :2] - spot).T) < 150, 2]) == {90}


def test_a_pad_without_a_level_keeps_to_the_ground_with_its_handle(blender, spot):
    pad = {"kind": "pad", "x_m": spot[0], "y_m": spot[1]}
    orogen.add_to_scene(world := orogen.generate(settings=PLAIN | {"layers": [pad]}))
    assert recipe(terrain := generate(blender)) == world.recipe
    place = blender.context.scene.orogen.layers[0].target.location
    assert np.linalg.norm(vertices(terrain.data) - place, axis=1).min() < 0.1


def test_a_script_is_told_of_a_thing_that_was_left_out(blender, spot):
    add(blender, "village").target.location.xy = 2450, 2450
    with pytest.raises(RuntimeError, match=r'village "Village" cannot be placed.*under water'):
        blender.ops.orogen.generate(seed=2)
    assert recipe(blender.data.objects["Orogen Terrain"])["seed"] == 2
