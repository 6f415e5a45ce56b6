import gzip
import struct
import tracemalloc

import numpy as np
import pytest
from heightmap_files import (
    BYTES,
    LEVELS,
    METRES,
    PLACED,
    WORDS,
    esri,
    exr,
    npy,
    one_of_each,
    picture,
    png,
    raw,
    read,
    saved,
    tiff,
    zipped,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import orogen
from orogen.formats.heightmaps import read_heightmap, read_levels
from orogen.generators.terrain.shape.settings import ShapeSettings

FILES = one_of_each()
HUGE = 20_000


def restated(content, layout, old, new):
    """Return a file whose header states other numbers."""
    assert struct.pack(layout, *old) in content
    return content.replace(struct.pack(layout, *old), struct.pack(layout, *new))


def huge_tiff():
    wide = restated(tiff(METRES), "<HHII", (256, 4, 1, 64), (256, 4, 1, HUGE))
    return restated(wide, "<HHII", (257, 4, 1, 48), (257, 4, 1, HUGE))


def zip_stating(name, size):
    return restated(zipped({name: bytes(777)}), "<I", [777], [size])


TOO_LARGE = {
    "a.png": png(BYTES, 8, size=(HUGE, HUGE)),
    "long.tif": tiff(np.zeros((2, 2_000_000), np.uint8), compression="zlib"),
    "a.tif": huge_tiff(),
    "a.exr": restated(exr({"Y": LEVELS}), "<4i", (0, 0, 63, 47), (0, 0, HUGE, HUGE)) + bytes(HUGE),
    "a.jpg": restated(picture(BYTES, "JPEG"), ">BHH", (8, 48, 64), (8, HUGE, HUGE)),
    "a.asc": b"ncols 20000\nnrows 20000\ncellsize 1\n1 2 3",
    "a.npy": npy(METRES).replace(b"(48, 64), }      ", b"(20000, 20000), }"),
    # So many bytes of zeros.
    **dict.fromkeys(("a.hgt", "a.r16", "a.raw"), 2 * HUGE**2),
    "tif.zip": zip_stating("a.tif", 3 * 2**30),
    "a.png.gz": gzip.compress(png(BYTES, 8, size=(HUGE, HUGE))),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_map_beyond_the_limit_is_refused_before_allocating(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        content = TOO_LARGE[name]
        file.truncate(content) if isinstance(content, int) else file.write(content)
    tracemalloc.start()
    try:
        with pytest.raises(orogen.OrogenError, match=r"too large.*limit is"):
            read_heightmap(str(tmp_path / name), ShapeSettings())
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_a_jpeg_strip_may_not_outgrow_its_tiff(tmp_path):
    content = tiff(BYTES, compression="jpeg")
    assert_allclose(read_levels(saved(tmp_path, "a.tif", content)), LEVELS, atol=0.03)
    with pytest.raises(orogen.OrogenError, match="damaged"):
        read(tmp_path, "a.tif", restated(content, ">BHH", (8, 48, 64), (8, HUGE, HUGE)))


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (1, 50), (300, 2), (3, 700)])
def test_a_tiny_or_thin_map_makes_a_world(tmp_path, shape):
    path = saved(tmp_path, "a.png", png(np.resize(BYTES, shape), 8))
    world = orogen.generate(heightmap=path)
    assert np.isfinite(world.fields["height"]).all()
    assert world.grid.size_m == pytest.approx(5000)


@pytest.mark.parametrize("name", FILES)
def test_any_file_reads_as_levels_with_north_up(tmp_path, name):
    found = read_levels(saved(tmp_path, name, FILES[name]))
    assert found.dtype == np.float32 and found.flags.c_contiguous
    land = LEVELS[:24, :24]
    is_in_metres = (found.min(), found.max()) == (0, 1)
    assert_allclose(found, (land - land.min()) / np.ptp(land) if is_in_metres else land, atol=0.01)


def test_levels_keep_black_white_and_voids_and_metres_span_them(tmp_path):
    dark = read_levels(saved(tmp_path, "a.png", png(WORDS // 10, 16)))
    assert_allclose(dark, LEVELS / 10, atol=1e-4)
    place = "xllcorner 7\nyllcorner 43\ncellsize 0.5\nNODATA_value -1"
    survey = read_levels(saved(tmp_path, "a.asc", esri(np.array([[200, 300], [-1, 600]]), place)))
    assert_allclose(survey, [[0, 0.25], [np.nan, 1]])


def test_an_ambiguous_image_is_not_told_to_use_settings(tmp_path):
    with pytest.raises(orogen.OrogenError, match=r"the image .*not square.*PNG") as refusal:
        read_levels(saved(tmp_path, "a.raw", raw(WORDS, "<u2")))
    assert "shape." not in str(refusal.value)


def test_a_zip_must_hold_one_land(tmp_path):
    place = "xllcorner 500000\nyllcorner 4998800\ncellsize 25"
    with pytest.raises(orogen.OrogenError, match=r"2 maps, such as a\.tif and b\.asc"):
        read(
            tmp_path,
            "a.zip",
            zipped(
                {"a.tif": tiff(METRES, extratags=PLACED), "b.asc": esri(METRES, place), "c.png": ""}
            ),
        )
    with pytest.raises(orogen.OrogenError, match="no elevation file"):
        read(tmp_path, "a.zip", zipped({"notes.pdf": ""}))


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_file_gets_one_message_and_prints_nothing(tmp_path, capfd, name):
    with pytest.raises(orogen.OrogenError, match="is truncated"):
        read(tmp_path, name, FILES[name][: len(FILES[name]) * 7 // 10])
    assert capfd.readouterr() == ("", "")


WORDS_OF_A_GRID = [
    b"nan",
    b"-",
    b",",
    b"\n",
    b" 1e999 ",
    b"\nncols 0\n",
    b"\ndx 1e-9\n",
    b"\xff\xfe",
]
# Where, how many bytes to take out, and what to put in. Headers get most of the attention.
EDITS = st.tuples(
    st.integers(0, 200) | st.integers(-200, 10_000),
    st.none() | st.integers(0, 10_000),
    st.binary(max_size=4) | st.sampled_from(WORDS_OF_A_GRID),
)


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_reads_as_heights_or_is_refused(tmp_path, capfd, name):
    @settings(max_examples=60)
    @given(st.lists(EDITS, min_size=1, max_size=3))
    def check(edits):
        content = bytearray(FILES[name])
        for place, removed, added in edits:
            start = place % (len(content) + 1)
            content[start : start + (len(added) if removed is None else removed)] = added
        try:
            found = read(tmp_path, name, content)
        except orogen.OrogenError as error:
            assert name in str(error) and "\n" not in str(error)
            # The catch-all for decoders must not hide a fault of a parser of Orogen's own.
            assert error.__cause__ is None or not name.endswith(
                (".asc", ".hgt", ".raw", "16", "32")
            )
        else:
            assert np.isfinite(found.height).any() and not np.isinf(found.height).any()
            assert np.isfinite([found.width_m, found.length_m]).all()

    check()
    assert capfd.readouterr() == ("", "")
