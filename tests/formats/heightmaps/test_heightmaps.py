import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin
from support import hills, write_coast

import orogen
from orogen.generators.schema.water import Water

LAND = hills(5)


def heights(path, **settings):
    settings = {f"shape.{name}": value for name, value in settings.items()}
    return orogen.generate(heightmap=path, settings=settings)


def write_geotiff(path, land, cell=25.0, north=5e6, keys=((1024, 1),), nodata=None, **options):
    directory = [1, 1, 0, len(keys), *(n for key, value in keys for n in (key, 0, 1, value))]
    tags = [
        (33550, "d", 3, (cell, cell, 0)),
        (33922, "d", 6, (0, 0, 0, 10, north, 0)),
        (34735, "H", len(directory), directory),
    ]
    if nodata is not None:
        tags.append((42113, "s", 0, str(nodata)))
    tifffile.imwrite(path, land[::-1], extratags=tags, **options)
    return path


def write_zip(folder):
    tile = write_coast(folder)
    with zipfile.ZipFile(folder / "download (1).zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tile, f"tiles/{tile.name}")
        archive.writestr(f"__MACOSX/tiles/._{tile.name}", "twin")
    return folder / "download (1).zip"


def write_png(folder, levels=LAND):
    Image.fromarray(levels[::-1].round().astype(np.uint16)).save(folder / "land.png")
    return folder / "land.png"


@pytest.mark.parametrize("write", [write_coast, write_zip])
def test_an_srtm_tile_has_true_scale_north_up_and_no_voids(tmp_path, write):
    world = heights(write(tmp_path))
    height, depth = world.fields["height"], world.fields["water_depth"]
    # One degree at 60.5 north, on WGS 84.
    assert world.grid.length_m == pytest.approx(111_421, rel=0.002)
    assert world.grid.width_m == pytest.approx(54_950, rel=0.005)
    north, east = np.meshgrid(*(np.linspace(0, 1, n) for n in height.shape), indexing="ij")
    ashore = north > 0.42
    np.testing.assert_allclose(
        height[ashore], ((north - 0.4) * (1000 + 1000 * east))[ashore], atol=6
    )
    assert (depth[north < 0.38] > 0).all()
    assert not (world.fields["water_kind"][ashore] == Water.SEA).any()
    assert len(world.scatter["broadleaf"]) > 0


@pytest.mark.parametrize(
    "options",
    [{}, {"compression": "lzw"}, {"compression": "zlib", "predictor": True, "tile": (16, 16)}],
)
def test_a_geotiff_keeps_its_own_heights_and_cells(tmp_path, options):
    world = heights(write_geotiff(tmp_path / "land.tif", LAND, **options))
    np.testing.assert_array_equal(world.fields["height"], LAND)
    assert (world.cell_m, world.sea_level_m) == (25, None)


def test_a_geotiff_in_degrees_or_feet_becomes_metres(tmp_path):
    degrees = heights(write_geotiff(tmp_path / "a.tif", LAND, 0.001, 60, [(1024, 2)]))
    assert degrees.grid.width_m == pytest.approx(63 * 55.8, rel=0.01)
    assert degrees.grid.length_m == pytest.approx(47 * 111.4, rel=0.01)
    in_feet = [(1024, 1), (3076, 9002), (4099, 9002)]
    feet = heights(write_geotiff(tmp_path / "b.tif", LAND, keys=in_feet))
    assert feet.cell_m == pytest.approx(7.62)
    np.testing.assert_allclose(feet.fields["height"], LAND * 0.3048, rtol=1e-6)


@pytest.mark.parametrize(
    ("void", "declared"), [(np.nan, None), (-9999, None), (-3.4e38, None), (-1, -1)]
)
def test_voids_are_filled_from_their_rims(tmp_path, void, declared):
    ramp = np.add.outer(np.arange(48), np.arange(64)).astype(np.float32) + 100
    holed = ramp.copy()
    holed[10:25, 20:40] = void
    world = heights(write_geotiff(tmp_path / "holed.tif", holed, nodata=declared))
    np.testing.assert_allclose(world.fields["height"], ramp, atol=1.5)


def test_a_png_keeps_all_16_bits(tmp_path):
    levels = (LAND * 100).round()
    world = heights(write_png(tmp_path, levels), file_white_m=655.35, file_cell_m=2)
    np.testing.assert_allclose(world.fields["height"], levels / 100, atol=1e-3)
    assert world.cell_m == 2


def test_a_png_of_a_newer_format_asks_for_an_upgrade(tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_text("orogen", '{"format": 2, "cell_m": 1, "black_m": 0, "white_m": 9}')
    Image.fromarray(LAND.astype(np.uint16)).save(tmp_path / "a.png", pnginfo=text)
    with pytest.raises(orogen.OrogenError, match=r"format 2.*Upgrade"):
        heights(tmp_path / "a.png")


def test_a_preset_erodes_a_heightmap(tmp_path):
    world = orogen.generate("alpine", heightmap=write_png(tmp_path), resolution=64)
    assert 1 < abs(world.fields["height"] - LAND).mean() < 40


@pytest.mark.parametrize("share", [0.02, 0.5, 0.97])
@pytest.mark.parametrize(
    "write",
    [write_coast, write_zip, write_png, lambda folder: write_geotiff(folder / "a.tif", LAND)],
)
def test_a_truncated_file_is_refused(tmp_path, write, share):
    path = write(tmp_path)
    whole = path.read_bytes()
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(orogen.OrogenError, match="is truncated"):
        heights(path)


def test_a_file_of_voids_is_refused(tmp_path):
    with pytest.raises(orogen.OrogenError, match="only voids"):
        heights(write_geotiff(tmp_path / "a.tif", LAND * np.nan))
