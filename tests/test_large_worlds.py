import weakref

import numpy as np
import pytest
from support import assert_same_world

import orogen
from orogen.formats.preview import preview_image
from orogen.generators import strips
from orogen.generators.runner import forget


@pytest.mark.parametrize(
    ("preset", "resolution", "settings"),
    [
        ("island", 300, {"colour.blur_m": 30}),
        ("swamp", 270, {"shape.wrap": "both"}),
        ("low-poly-island", 65, {}),
    ],
)
def test_saving_memory_leaves_the_world_as_it_is(preset, resolution, settings, monkeypatch):
    def made(strip_samples, large_samples):
        monkeypatch.setattr(strips, "_STRIP_SAMPLES", strip_samples)
        monkeypatch.setattr(strips, "_LARGE_SAMPLES", large_samples)
        forget()
        world = orogen.generate(preset, resolution=resolution, settings=settings)
        return world, preview_image(world)

    whole, whole_map = made(10**9, 10**9)
    lean, lean_map = made(23 * resolution, 0)
    assert_same_world(lean, whole)
    np.testing.assert_array_equal(lean_map, whole_map)


def test_a_large_world_keeps_nothing_for_the_next_run(monkeypatch):
    small = weakref.ref(orogen.generate(resolution=33).fields["colour"])
    assert small() is not None
    monkeypatch.setattr(strips, "_LARGE_SAMPLES", 33**2)
    large = weakref.ref(orogen.generate(resolution=34).fields["colour"])
    assert small() is None
    assert large() is None


@pytest.mark.parametrize("key", ["colour.rock", "biomes.forest_colour", "scatter.leaves"])
def test_changing_a_colour_leaves_the_plants_standing(key):
    before = orogen.generate(resolution=33)
    after = orogen.generate(resolution=33, settings={key: "#ff0000"})
    assert after.scatter["broadleaf"] is before.scatter["broadleaf"]
    forget()
    assert_same_world(after, orogen.generate(recipe=after.recipe))
