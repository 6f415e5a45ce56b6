import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import orogen
from orogen.generators.algorithms.noise.perlin import perlin
from orogen.generators.core.grid import Grid, resample
from orogen.generators.terrain.shape.island import falloff
from orogen.generators.terrain.shape.stage import apply_curve

seeds = st.integers(0, 2**31 - 1)


def land(resolution=129, seed=1, **shape):
    settings = {f"shape.{name}": value for name, value in shape.items()}
    settings |= {"erosion.strength": 0, "scatter.limit": 0}
    return orogen.generate(seed=seed, resolution=resolution, settings=settings).fields["height"]


def test_noise_has_no_bias_and_no_favourite_direction():
    noise = perlin(Grid(513, 513, 1), 3, 16, 3)
    assert abs(noise.mean()) < 0.05
    assert noise.std() == pytest.approx(1, abs=0.1)
    north, east = np.gradient(noise)
    counts, _ = np.histogram(np.arctan2(north, east), 16)
    assert counts.max() / counts.min() < 1.25


def test_the_offset_pans_the_same_land():
    shared = {"kind": "landscape", "size_m": 1280}
    panned = land(**shared, offset_x_m=200, offset_y_m=100)
    np.testing.assert_allclose(panned[:-10, :-20], land(**shared)[10:, 20:], atol=0.1)


def test_the_scale_zooms_about_the_centre():
    near, far = (land(kind="landscape", scale_m=scale_m) for scale_m in (2000, 1000))
    np.testing.assert_allclose(near[::2, ::2], far[32:97, 32:97], atol=0.1)


@pytest.mark.parametrize(
    ("name", "low", "high"), [("octaves", 1, 6), ("persistence", 0.2, 0.7), ("lacunarity", 1.2, 3)]
)
def test_more_of_a_noise_setting_is_rougher(name, low, high):
    smooth, rough = (np.diff(land(kind="landscape", **{name: v}), 2).std() for v in (low, high))
    assert rough > 2 * smooth


@given(st.lists(st.floats(0, 1), min_size=2, max_size=8))
def test_the_curve_meets_its_points_and_never_overshoots(heights):
    x = np.linspace(0, 1, len(heights), dtype=np.float32)
    curve = tuple(zip(x, heights, strict=True))
    np.testing.assert_allclose(apply_curve(curve, x), heights, atol=1e-3)
    line = apply_curve(curve, np.linspace(0, 1, 500, dtype=np.float32))
    assert min(heights) - 1e-6 <= line.min() <= line.max() <= max(heights) + 1e-6


def test_the_curve_sets_the_heights():
    level = land(kind="landscape", floor_m=100, height_m=500, curve=[[0, 0.25], [1, 0.25]])
    np.testing.assert_allclose(level, 200)


def test_the_mask_follows_its_formula():
    found = falloff(np.array([0, 0.5, 1], np.float32), a=3, b=2.2)
    np.testing.assert_allclose(found, [0, 0.125 / (0.125 + 1.331), 1], atol=1e-6)


@given(seeds, st.sampled_from(["round", "square"]))
def test_an_island_is_land_surrounded_by_sea(seed, outline):
    height = land(33, seed, outline=outline)
    assert height[16, 16] > 0
    assert max(height[[0, -1]].max(), height[:, [0, -1]].max()) < 0


def test_outline_and_raggedness_shape_the_coast():
    # One vast hill leaves the mask alone to draw the coast.
    round_, square, ragged = (
        land(outline=outline, raggedness=raggedness, scale_m=1e6, octaves=1) > 0
        for outline, raggedness in (("round", 0), ("square", 0), ("round", 1))
    )
    assert square.sum() / round_.sum() == pytest.approx(4 / np.pi, rel=0.06)
    assert (ragged != ragged.T).sum() > 10 * (round_ != round_.T).sum() + 100


def test_resolution_changes_the_detail_and_not_the_landscape():
    coarse, fine = (orogen.generate(resolution=n).fields["height"] for n in (129, 513))
    assert abs(resample(fine, coarse.shape) - coarse).mean() < 0.01 * np.ptp(coarse)
