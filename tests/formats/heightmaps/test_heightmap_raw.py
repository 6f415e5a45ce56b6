import numpy as np
import pytest
from heightmap_files import LEVELS, METRES, WORDS, npy, raw, read
from numpy.testing import assert_allclose, assert_array_equal
from support import hills

import orogen

SQUARE = np.s_[:48, :48]
NOISE = np.random.default_rng(1).integers(65536, size=(48, 48))


@pytest.mark.parametrize(
    ("name", "kind", "white"),
    [
        ("a.raw", "u1", 255),
        *((name, f"{order}u2", 65535) for name in ("a.RAW", "a.r16") for order in "<>"),
        *((name, f"{order}f4", 1) for name in ("a.raw", "a.r32") for order in "<>"),
    ],
)
def test_a_square_raw_file_shows_its_own_type_and_byte_order(tmp_path, name, kind, white):
    stored = (LEVELS[SQUARE] * white).astype(kind)
    found = read(tmp_path, name, raw(stored, kind), white_m=1, deterrace=False)
    assert_allclose(found.height, stored / white, atol=1e-6)


@pytest.mark.parametrize("kind", ["<i2", ">i2", "<f4"])
def test_raw_metres_may_lie_below_zero_and_have_voids(tmp_path, kind):
    land = METRES[SQUARE].round() - 300
    land[5:9, 5:9] = np.nan
    found = read(tmp_path, "a.raw", raw(np.nan_to_num(land, nan=-32768), kind))
    assert_array_equal(found.height, land)


@pytest.mark.parametrize(("rows", "columns"), [(48, 64), (32, 64), (32, 128), (128, 32), (64, 36)])
def test_an_oblong_raw_file_names_its_width_even_if_it_would_fill_a_square(tmp_path, rows, columns):
    words = (hills(2, rows, columns) * 100).round()
    with pytest.raises(orogen.OrogenError, match=rf"set shape\.file_columns={columns}\."):
        read(tmp_path, "a.raw", raw(words, "<u2"))
    found = read(tmp_path, "a.raw", raw(words, "<u2"), columns=columns, white_m=65535 / 4)
    assert_allclose(found.height, words / 4)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("side", [64, 129])
def test_an_even_ramp_is_a_square(tmp_path, side, axis):
    ramp = np.indices((side, side))[axis] / (side - 1)
    found = read(tmp_path, "a.r16", raw(ramp * 65535, "<u2"), white_m=1)
    assert_allclose(found.height, ramp, atol=1e-4)


@pytest.mark.parametrize(
    ("content", "settings", "advice"),
    [
        (raw(NOISE, "<u2"), {}, "file_byte_order"),
        (raw(WORDS[SQUARE] & 0xFF00, "<u2"), {}, "file_byte_order"),
        (raw(NOISE, "u1"), {}, "file_sample_type"),
        (raw(WORDS, "<u2")[:-3], {}, "truncated.*file_columns"),
        (raw(WORDS, "<u2"), {"columns": 50}, "rows of 50.*file_columns"),
    ],
    ids=["noise", "one byte used", "8-bit noise", "cut", "wrong width"],
)
def test_an_ambiguous_raw_file_says_what_to_set(tmp_path, content, settings, advice):
    with pytest.raises(orogen.OrogenError, match=advice):
        read(tmp_path, "a.raw", content, **settings)


def test_the_name_r16_does_not_outvote_data_that_are_smoother_swapped(tmp_path):
    with pytest.raises(orogen.OrogenError, match="file_byte_order"):
        read(tmp_path, "a.r16", raw(LEVELS[SQUARE] * 90 - 20, ">i2"))


def test_settings_settle_a_raw_file(tmp_path):
    settings = {"byte_order": "big", "sample_type": "int16", "first_row": "south"}
    found = read(tmp_path, "a.raw", (NOISE // 10 - 99).astype(">i2").tobytes(), **settings)
    assert_array_equal(found.height, NOISE // 10 - 99)


@pytest.mark.parametrize("kind", ["<f2", ">f4", "<f8", ">i2", "<u2", "<i4", ">u8", "g"])
@pytest.mark.parametrize("order", "CF")
def test_an_array_of_any_numbers_keeps_its_heights(tmp_path, kind, order):
    stored = METRES.round().astype(kind, order=order)
    assert_array_equal(read(tmp_path, "a.npy", npy(stored)).height, stored)


def test_an_array_may_have_a_band_axis_or_start_in_the_north(tmp_path):
    for stored in (METRES[None], METRES[..., None], np.dstack([METRES] * 3)):
        assert_array_equal(read(tmp_path, "a.npy", npy(stored)).height, METRES)
    assert_array_equal(read(tmp_path, "a.npy", npy(METRES[::-1]), first_row="north").height, METRES)


def test_16_bit_levels_in_a_wider_type_are_not_voids(tmp_path):
    found = read(tmp_path, "a.npy", npy(WORDS.astype(int)))
    assert_allclose(found.height, -60 + 620 * LEVELS, atol=0.01)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (METRES.astype(object), "type object"),
        (METRES.astype(complex), "type complex"),
        (METRES[0], "rows and columns"),
        (METRES[:0], "empty"),
    ],
)
def test_an_array_that_is_no_map_is_refused(tmp_path, stored, cause):
    with pytest.raises(orogen.OrogenError, match=cause):
        read(tmp_path, "a.npy", npy(stored))


def test_the_heights_of_a_world_folder_read_back_in_place(tmp_path):
    world = orogen.generate(resolution=33)
    orogen.save(world, tmp_path)
    again = orogen.generate(heightmap=tmp_path / "fields/height.npy")
    assert again.grid == world.grid
    assert_array_equal(again.fields["height"], world.fields["height"])
