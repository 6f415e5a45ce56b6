import numpy as np
import pytest
from scipy import ndimage

from orogen.generators.core.grid import Grid, slope_degrees
from orogen.generators.terrain.coast.exposure import exposure
from orogen.generators.terrain.coast.stage import COAST, CoastSettings

GRID = Grid(257, 257, 20, sea_level_m=0)
EASTWARD = np.array([1, 0], np.float32)
# A coast that faces south, with a cape in the west and a round bay in the east.
ROW, COLUMN = np.indices(GRID.shape)
LAND = (ROW > 120) | (np.hypot(ROW - 115, COLUMN - 60) < 25)
LAND &= np.hypot(ROW - 131, COLUMN - 180) > 16
INLAND = ndimage.distance_transform_edt(LAND) - ndimage.distance_transform_edt(~LAND)
HEIGHT = (INLAND * 8).clip(-80, 200).astype(np.float32)
CAPE, BAY = np.s_[85:105, 50:70], np.s_[138:152, 170:190]


def shaped(hardness=0, wind=EASTWARD, **amounts):
    arrays = {"height": HEIGHT, "coarse.eroded": HEIGHT, "coarse.wind": wind}
    for name, value in (("deposit", 0), ("hardness", hardness), ("work.erosion_mask", 1)):
        arrays[name] = np.full_like(HEIGHT, value)
    settings = CoastSettings(**{"waves": 0, "beaches": 0, "spits": 0, "shelf": 0, **amounts})
    return COAST.run(settings, GRID, 1, arrays)["height"]


def test_a_cape_is_more_exposed_than_a_straight_coast_and_a_bay_less():
    exposed = exposure(~LAND, EASTWARD)
    assert exposed[90, 60] > exposed[120, 130] > exposed[147, 180]


def test_waves_cut_back_the_cape_and_spare_the_bay():
    height = shaped(waves=1)
    assert (height[CAPE] > 0).sum() < 0.7 * LAND[CAPE].sum()
    np.testing.assert_allclose(height[BAY], HEIGHT[BAY], atol=0.1)


def test_hard_rock_stands_in_cliffs_and_soft_rock_slumps():
    def face_degrees(hardness):
        height = shaped(hardness, waves=1)
        return np.median(slope_degrees(height, GRID)[(height > 0) & (height < HEIGHT - 1)])

    assert face_degrees(1) > 45 > face_degrees(-1)


def test_sand_gathers_in_the_bay_and_not_on_the_cape():
    height = shaped(beaches=1)
    beach = (height > 0) & ~LAND
    assert beach[BAY].sum() > 20
    assert not beach[CAPE].any()
    assert height[beach].max() < 2


def test_the_shelf_is_shallow_and_ends():
    height = shaped(shelf=1)
    assert HEIGHT[110, 130] < -70 < -20 < height[110, 130] < 0
    assert height[20, 130] == HEIGHT[20, 130]


@pytest.mark.parametrize("eastward", [1, -1])
def test_a_spit_grows_downwind_across_the_bay_and_leaves_a_lagoon_with_an_inlet(eastward):
    height = shaped(wind=eastward * EASTWARD, spits=0.8)
    spit = (height > 0) & ~LAND & (COLUMN > 140)
    assert spit.sum() > 20
    assert eastward * (COLUMN[spit].mean() - 180) < 0
    assert ndimage.label(height > 0, np.ones((3, 3)))[1] == 1
    waters, _ = ndimage.label(height < 0)
    assert waters[140, 180] == waters[0, 0]
    sheltered, before = (exposure(sea, EASTWARD)[146, 180] for sea in (height < 0, ~LAND))
    assert sheltered < 0.8 * before
