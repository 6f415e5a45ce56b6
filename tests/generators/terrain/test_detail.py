import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from orogen.generators.algorithms.noise.perlin import perlin
from orogen.generators.core.grid import Grid, steepness
from orogen.generators.core.wrapping import NO_WRAP, Wrap
from orogen.generators.terrain.detail.joints import blocks
from orogen.generators.terrain.detail.patch import Patch
from orogen.generators.terrain.detail.refine import GROUND, refine
from orogen.generators.terrain.detail.scree import REPOSE, slide
from orogen.generators.terrain.geology.settings import ErosionSettings

ROCKY, SOFT = ErosionSettings(talus_degrees=65, strata=0.8), ErosionSettings(talus_degrees=25)


def refined(rows, columns, zoom, rock=ROCKY, wrap=NO_WRAP, relief_m=60):
    grid = Grid(64, 64, 12, wrap=wrap)
    nothing = np.zeros(grid.shape, np.float32)
    base = dict.fromkeys(("deposit", "hardness", "water_kind"), nothing)
    base["height"] = 300 + relief_m * perlin(grid, 1, 300, 3)
    return refine(rock, grid, 1, base, zoom, rows, columns), base["height"]


@settings(max_examples=15)
@given(st.integers(1, 4), st.integers(-20, 150), st.integers(-20, 150), st.integers(1, 40))
def test_a_sample_is_the_same_in_any_box(zoom, row, column, side):
    small, _ = refined(range(row, row + side), range(column, column + side), zoom)
    large, _ = refined(range(row - 67, row + 110), range(column - 70, column + 107), zoom)
    for name in GROUND:
        np.testing.assert_array_equal(small[name], large[name][67:, 70:][:side, :side], name)


def test_a_wrapping_map_repeats_exactly():
    across, beyond = (
        refined(range(first, first + 60), range(first, first + 60), 2, wrap=Wrap(True, True))[0]
        for first in (-30, 256 - 30)
    )
    for name in GROUND:
        np.testing.assert_array_equal(across[name], beyond[name], name)


def test_detail_keeps_the_far_view_and_is_rough_on_rock_and_smooth_on_soil():
    roughness = []
    for rock in (ROCKY, SOFT):
        ground, base = refined(range(505), range(505), 3, rock, relief_m=45)
        height = ground["height"]
        halved = refined(range(127), range(127), 1, rock, relief_m=45)[0]["height"]
        assert abs(halved[::2, ::2] - base).mean() < 1
        assert abs(ndimage.gaussian_filter(height[::8, ::8] - base, 3)).mean() < 0.15
        roughness.append(np.median(abs(ndimage.laplace(height))))
    assert roughness[0] > 2 * roughness[1]


def test_scree_lies_near_cliffs_and_no_steeper_than_it_can_rest():
    ground, _ = refined(range(253), range(253), 2)
    slope = steepness(ndimage.gaussian_filter(ground["height"], 1), Grid(253, 253, 3))
    scree = ground["scree"] > 0.7
    assert scree.sum() > 100
    assert 0.5 < np.median(slope[scree]) < 0.8
    assert np.median(ndimage.distance_transform_edt(slope < 1)[scree]) < 10


def test_fallen_rock_keeps_its_mass_and_rests_at_its_angle():
    loose = np.zeros((61, 61), np.float32)
    loose[28:33, 28:33] = 40
    heap, depth = slide(loose, loose, 1, 1500)
    assert heap.sum() == pytest.approx(loose.sum(), rel=1e-4)
    np.testing.assert_allclose(depth, heap, atol=1e-3)
    assert abs(np.diff(heap)).max() == pytest.approx(REPOSE, abs=0.03)


def test_patterns_have_the_stated_mean_and_spread():
    patch = Patch.whole(Grid(600, 600, 1), seed=1)
    for pattern in (patch.noise("any", 9), patch.grain("any")):
        assert pattern.mean() == pytest.approx(0, abs=0.03)
        assert pattern.std() == pytest.approx(1, abs=0.05)
    assert blocks(patch, 0.4, 8).mean() == pytest.approx(0, abs=0.01)
