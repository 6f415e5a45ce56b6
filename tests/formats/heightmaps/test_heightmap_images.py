import io

import numpy as np
import OpenEXR
import pytest
import tifffile
from heightmap_files import BYTES, LEVELS, METRES, PLACED, WORDS, exr, png, png_chunk, read, tiff
from numpy.testing import assert_allclose, assert_array_equal
from support import run_python

import orogen

HOLE = np.zeros(METRES.shape, bool)
HOLE[:16, :16] = True
HOLED = np.where(HOLE, np.float32("nan"), METRES)


def levels(folder, name, content):
    return read(folder, name, content, white_m=1, deterrace=False).height


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(
    ("depth", "bands"), [(1, 1), (2, 1), (4, 1), *((d, b) for d in (8, 16) for b in (1, 2, 3, 4))]
)
def test_a_png_of_any_depth_and_colour_keeps_its_levels(tmp_path, capfd, depth, bands, interlaced):
    white = 2**depth - 1
    pixels = np.dstack([(LEVELS * white).round().astype(int)] * bands)
    expected = pixels[..., 0] / white
    if bands % 2 == 0:
        pixels[..., -1], expected[HOLE] = white * ~HOLE, np.nan
    found = levels(tmp_path, "a.png", png(pixels, depth, interlaced=interlaced))
    assert_allclose(found, expected, atol=1e-6)
    assert capfd.readouterr() == ("", "")


def test_a_png_palette_gives_the_levels_and_a_transparent_colour_is_a_void(tmp_path):
    palette = png_chunk(b"PLTE", np.arange(256, dtype=np.uint8)[::-1].repeat(3).tobytes())
    indexed = png(BYTES, 8, palette=True, chunks=palette + png_chunk(b"tRNS", b"\0"))
    expected = np.where(BYTES, 1 - BYTES / 255, np.nan)
    assert_allclose(levels(tmp_path, "a.png", indexed), expected, atol=1e-6)
    keyed = png(WORDS, 16, chunks=png_chunk(b"tRNS", b"\0\0"))
    assert_array_equal(np.isnan(levels(tmp_path, "b.png", keyed)), WORDS == 0)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("f2", {"compression": "zlib"}),
        ("f4", {"compression": "zstd", "predictor": True, "bigtiff": True}),
        ("f4", {"compression": "lzma", "byteorder": ">"}),
        ("f8", {"compression": "packbits", "tile": (16, 32)}),
        ("i2", {"compression": "lzw", "predictor": True}),
        ("u4", {"compression": "lerc"}),
    ],
)
def test_a_geotiff_of_any_type_and_compression_keeps_its_heights(tmp_path, kind, options):
    stored = METRES.astype(kind)
    found = read(tmp_path, "a.tif", tiff(stored, extratags=PLACED, **options))
    assert_array_equal(found.height, stored)


@pytest.mark.parametrize("planes", ["contig", "separate"])
def test_a_colour_tiff_has_voids_where_it_is_transparent(tmp_path, planes):
    pixels = np.dstack([WORDS, WORDS, WORDS, ~HOLE * np.uint16(65535)])
    content = tiff(pixels, photometric="rgb", planarconfig=planes, extrasamples=["unassalpha"])
    expected = np.where(HOLE, np.nan, LEVELS)
    assert_allclose(levels(tmp_path, "a.tif", content), expected, atol=1e-4)


def test_a_tiff_reads_as_its_palette_or_its_inversion_shows_it(tmp_path):
    reverse = np.tile(np.arange(256, dtype=np.uint16)[::-1] * 257, (3, 1))
    for options in ({"colormap": reverse}, {"photometric": "miniswhite"}):
        assert_allclose(levels(tmp_path, "a.tif", tiff(BYTES, **options)), 1 - LEVELS, atol=0.002)


def test_overviews_are_skipped_and_a_mask_marks_voids(tmp_path):
    with tifffile.TiffWriter(stream := io.BytesIO()) as file:
        file.write(METRES[::-1], extratags=PLACED)
        file.write(~HOLE[::-1], subfiletype=4, photometric="mask")
        file.write(METRES[::2, ::2], subfiletype=1)
    assert_array_equal(read(tmp_path, "a.tif", stream.getvalue()).height, HOLED)


def test_a_thumbnail_before_the_heights_is_skipped(tmp_path):
    with tifffile.TiffWriter(stream := io.BytesIO()) as file:
        file.write(BYTES[::4, ::4], subfiletype=1)
        file.write(METRES[::-1], extratags=PLACED)
    assert_array_equal(read(tmp_path, "a.tif", stream.getvalue()).height, METRES)


def test_gdal_scale_and_offset_apply_to_all_but_no_data(tmp_path):
    item = '<Item name="{0}" sample="0" role="{0}">{1}</Item>'.format
    items = item("scale", 0.01) + item("offset", 50)
    tags = [*PLACED, (42112, "s", 0, f"<GDALMetadata>{items}</GDALMetadata>"), (42113, "s", 0, "7")]
    stored = np.where(HOLE, 7, (METRES - 50) * 100).round().astype(np.uint16)
    assert_allclose(read(tmp_path, "a.tif", tiff(stored, extratags=tags)).height, HOLED, atol=0.01)


def test_voids_that_a_tiff_does_not_store_as_stated_are_still_voids(tmp_path):
    def voids(content):
        return np.isnan(read(tmp_path, "a.tif", content).height)

    assert_array_equal(voids(tiff(np.where(HOLE, -9999, METRES).astype(np.float16))), HOLE)
    lowest = [(42113, "s", 0, "-3.40282346638529e+38")]
    layout = {"shape": (16, 32), "tile": (16, 16), "dtype": "f4", "extratags": lowest}
    tifffile.imwrite(sparse := io.BytesIO(), iter([METRES[:16, :16], None]), **layout)
    assert_array_equal(voids(sparse.getvalue()), ~HOLE[:16, :32])
    masked = {"masks": ~HOLE[::-1]}
    assert_array_equal(voids(tiff(METRES, compression="lerc", compressionargs=masked)), HOLE)


@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize("kind", [np.float16, np.float32])
@pytest.mark.parametrize("names", ["Y", "R", "RGB", ["height"], ["a.R", "a.G", "a.B"]])
def test_an_exr_spans_the_shape_as_other_images_do(tmp_path, names, kind, tiled):
    content = exr(dict.fromkeys(names, LEVELS.astype(kind)), tiled, OpenEXR.PIZ_COMPRESSION)
    found = read(tmp_path, "höhe.exr", content)
    assert_allclose(found.height, -60 + 620 * LEVELS, atol=0.2)
    assert found.width_m == pytest.approx(5000)


def test_an_exr_may_hold_metres_in_red_alone_with_voids_in_alpha(tmp_path):
    channels = {"R": METRES, "G": METRES * 0, "B": METRES * 0, "A": np.float32(~HOLE)}
    assert_array_equal(read(tmp_path, "a.exr", exr(channels)).height, HOLED)


def test_an_exr_of_several_unnamed_maps_lists_them(tmp_path):
    with pytest.raises(orogen.OrogenError, match="channels flow, wear"):
        read(tmp_path, "a.exr", exr({"wear": LEVELS, "flow": LEVELS}))


WITH_BLENDER = """
import sys
import {}
import numpy as np
from orogen.formats.heightmaps import read_levels

ramp = np.linspace(0, 1, 35, dtype=np.float32).reshape(5, 7)
image = bpy.data.images.new("a", 7, 5, float_buffer=True, is_data=True)
image.pixels = np.dstack([ramp, ramp, ramp, np.ones_like(ramp)]).ravel()
settings = bpy.context.scene.render.image_settings
settings.file_format = "OPEN_EXR"
for settings.color_mode, settings.color_depth in (("BW", "16"), ("RGB", "32"), ("RGBA", "16")):
    image.save_render(sys.argv[1])
    print("error", abs(read_levels(sys.argv[1]) - ramp).max())
"""


@pytest.mark.parametrize("order", ["bpy, OpenEXR", "OpenEXR, bpy"])
def test_an_exr_that_blender_writes_reads_in_the_same_process(tmp_path, order):
    lines = run_python(WITH_BLENDER.format(order), tmp_path / "a.exr").splitlines()
    errors = [float(line.split()[1]) for line in lines if line.startswith("error")]
    assert errors == pytest.approx([0, 0, 0], abs=1e-3)
