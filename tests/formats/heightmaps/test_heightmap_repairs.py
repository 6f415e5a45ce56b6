import numpy as np
import pytest
from heightmap_files import BYTES, PLACED, exr, npy, picture, png, raw, read, tiff
from numpy.testing import assert_allclose, assert_array_equal
from support import hills

from orogen.formats.heightmaps.terraces import deterrace
from orogen.generators.terrain.shape.dem_repair import fill_voids

NORTH, EAST = np.mgrid[:200, :200].astype(np.float32)
RAMP = 100 + EAST / 30 + NORTH / 70
STEPS = RAMP.round().astype(np.uint8)
WIDENED = STEPS.astype(np.uint16)
# Each container, and the height of white at which a level is a metre.
EIGHT_BIT = {
    "a.png": (png(STEPS, 8), 255),
    "rgb.bmp": (picture(np.dstack([STEPS] * 3), "BMP"), 255),
    "times 257.png": (png(WIDENED * 257, 16), 255),
    "times 256.tif": (tiff(WIDENED * 256), 65535 / 256),
    "times 1.png": (png(WIDENED, 16), 0),
    "geo.tif": (tiff(STEPS, extratags=PLACED), 0),
    "half.exr": (exr({"Y": (STEPS / 255).astype(np.float16)}), 255),
    "a.raw": (raw(STEPS, "u1"), 255),
    "times 257.raw": (raw(WIDENED * 257, "<u2"), 255),
    "a.npy": (npy(STEPS), 255),
}


@pytest.mark.parametrize("name", EIGHT_BIT)
def test_wide_steps_become_an_even_slope_unless_switched_off(tmp_path, name):
    content, white_m = EIGHT_BIT[name]
    smooth, stepped = (
        read(tmp_path, name, content, white_m=white_m, deterrace=on).height for on in (True, False)
    )
    assert_allclose(stepped, STEPS, atol=0.04)
    assert abs(smooth - stepped).max() <= 0.5001
    inner = np.s_[40:-40, 40:-40]
    assert_allclose(smooth[inner], RAMP[inner], atol=0.08)
    assert np.diff(smooth[inner]).min() > 0 or name == "half.exr"


def test_a_cliff_stays_and_the_slopes_beside_it_are_smoothed():
    land = RAMP + 3 * (NORTH >= 100)
    found = deterrace(land.round(), 1)
    assert_allclose((found[100] - found[99])[40:-40], 3, atol=0.25)
    assert abs(np.diff(found[90:110, 40:-40])).max() < 0.1


def test_a_flat_sea_stays_flat_with_its_coves_and_around_a_stray_pixel():
    land = np.maximum(hills(3, 200, 200) / 8 - np.hypot(EAST - 100, NORTH - 100) / 3, 20).round()
    land[3, 3] = 19
    assert (deterrace(land, 1)[land == 20] == 20).all()


def test_voids_stay_voids_and_do_not_drag_their_rims():
    holed = np.where(np.hypot(EAST - 100, NORTH - 100) < 8, np.float32("nan"), RAMP)
    found = deterrace(holed.round(), 1)
    assert_allclose(found[40:-40, 40:-40], holed[40:-40, 40:-40], atol=0.15)


def test_whole_metres_of_a_survey_are_left_alone(tmp_path):
    content = tiff(BYTES.astype(np.int16), extratags=PLACED)
    assert_array_equal(read(tmp_path, "a.tif", content).height, BYTES)


@pytest.mark.parametrize("shape", [(200, 301), (2, 500), (40, 2000)])
def test_a_large_void_beside_a_cliff_is_no_pit(shape):
    east = np.indices(shape)[1]
    land = np.where(east > shape[1] // 2, np.float32(3000), np.float32(0))
    holed = np.where(east > shape[1] // 2 + 2, np.float32("nan"), land)
    assert_allclose(fill_voids(holed), land, atol=0.1)


@pytest.mark.parametrize("shape", [(200, 301), (3, 2000)])
def test_a_large_void_on_a_slope_keeps_sloping(shape):
    land = np.indices(shape, np.float32)[1]
    holed = np.where(abs(land / shape[1] - 0.8) < 0.1, np.float32("nan"), land)
    assert np.diff(fill_voids(holed)).min() > 0
