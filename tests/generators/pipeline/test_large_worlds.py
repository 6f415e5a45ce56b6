import weakref
from itertools import product

import numpy as np
import pytest
from scipy import ndimage
from support import assert_same_world

import orogen
from orogen.formats.presets import read_preset
from orogen.formats.worlds.preview import preview_image
from orogen.generators.core import memory, strips
from orogen.generators.core.filtering import gaussian, maximum_filter_3x3
from orogen.generators.core.grid import Grid, steepness
from orogen.generators.core.wrapping import WRAPS
from orogen.generators.pipeline.memory import check_base_fits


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
        world = orogen.generate(preset, resolution=resolution, settings=settings, cache=None)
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
    assert_same_world(after, orogen.generate(recipe=after.recipe, cache=None))


@pytest.mark.parametrize("wrap", WRAPS.values())
@pytest.mark.parametrize("shape", [(3, 5), (40, 23)])
def test_the_filters_agree_with_scipy(wrap, shape):
    values = np.random.default_rng(1).normal(size=shape).astype(np.float32)
    for sigma, edge in product((0, 0.7, 6), ("reflect", "nearest")):
        expected = ndimage.gaussian_filter(values, sigma, mode=wrap.modes(edge))
        found = gaussian(values, sigma, wrap, mirror=edge == "reflect")
        np.testing.assert_allclose(found, expected, atol=1e-6)
    highest = ndimage.maximum_filter(values, 3, mode=wrap.modes())
    np.testing.assert_array_equal(maximum_filter_3x3(values, wrap), highest)


@pytest.mark.parametrize("wrap", WRAPS.values())
def test_slopes_are_the_same_in_strips_of_one_row(wrap, monkeypatch):
    height = np.random.default_rng(1).normal(size=(6, 5)).astype(np.float32)
    expected = wrap.around(lambda framed: np.hypot(*np.gradient(framed, 3)), height, reach=1)
    monkeypatch.setattr(strips, "_STRIP_SAMPLES", 1)
    np.testing.assert_allclose(steepness(height, Grid(6, 5, 3, wrap=wrap)), expected, rtol=1e-5)


def test_a_large_base_is_refused_by_what_it_takes_without_kept_results(monkeypatch):
    recipe, grid = read_preset("island"), Grid(8193, 8193, 1)
    monkeypatch.setattr(memory, "available_bytes", lambda: 12 * 10**9)
    check_base_fits(recipe, grid)
    monkeypatch.setattr(memory, "available_bytes", lambda: 8 * 10**9)
    with pytest.raises(orogen.OrogenError, match="GB of memory"):
        check_base_fits(recipe, grid)
