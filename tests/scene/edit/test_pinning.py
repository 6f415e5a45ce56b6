import numpy as np
import pytest
from editing import generate
from surfaces import reopened

import orogen
from orogen.operators.status import STATUS

SETTINGS = {"regions.count": 3, "scatter.limit": 0}


def places_of(blender, name):
    points = blender.data.objects[name].data.vertices
    return np.array([each.co[:2] for each in points])


def test_a_pin_moves_the_start_on_kept_land_and_one_in_the_sea_is_named(blender, tmp_path):
    layers = [{"kind": "pin", "site": "start", "x_m": -2450, "y_m": -2450, "mute": True}]
    world = orogen.generate(resolution=65, settings={**SETTINGS, "layers": layers})
    orogen.add_to_scene(world)
    reopened(blender, tmp_path)
    sidebar, start = blender.context.scene.orogen, places_of(blender, "Orogen Start")
    sidebar.keep_land, sidebar.layers[0].settings.mute = True, False
    with pytest.raises(RuntimeError, match=r"cannot be placed\. It lies in the sea"):
        generate(blender)
    assert STATUS.message.startswith("Made in")
    np.testing.assert_array_equal(places_of(blender, "Orogen Start"), start)

    wanted = max(places_of(blender, "Orogen Spawner"), key=lambda each: np.hypot(*each - start[0]))
    sidebar.layers[0].target.location[:2] = wanted
    blender.context.view_layer.update()
    generate(blender)
    assert not STATUS.warning
    assert np.hypot(*places_of(blender, "Orogen Start")[0] - wanted) < 10
