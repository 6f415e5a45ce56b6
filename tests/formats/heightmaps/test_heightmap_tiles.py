"""Folders and archives, with tiles and other layers in them."""

import gzip
import shutil
from itertools import product

import numpy as np
import pytest
from heightmap_files import BYTES, METRES, UTM, WORDS, esri, picture, png, raw, saved, tiff, zipped
from numpy.testing import assert_allclose, assert_array_equal
from rasterio import warp
from survey_files import NORTH, WEST, coded, elevation, north_up, survey

import orogen

QUARTERS = list(product((0, 24), (0, 32)))


def write_quarters(folder, overlap=0, skipped=()):
    for row, column in set(QUARTERS) - set(skipped):
        land = METRES[row : row + 24 + overlap, column : column + 32 + overlap]
        transform = north_up(30, WEST + 30 * column, NORTH + 30 * (row + len(land)))
        survey(folder / f"row {row}" / f"t{row}_{column}.tif", land, transform=transform)
    return folder


@pytest.mark.parametrize("overlap", [0, 1, 6])
@pytest.mark.parametrize("packing", ["", "zip", "tar", "gztar", "xztar"])
def test_tiles_become_one_land(tmp_path, packing, overlap):
    folder = write_quarters(tmp_path / "tiles", overlap)
    found = elevation(shutil.make_archive(folder, packing, folder) if packing else folder)
    assert_array_equal(found.height, METRES)
    assert found.cell_x_m == 30 and "from 4 tiles" in found.summary()


def test_a_missing_tile_is_a_void_and_a_crop_reads_only_its_own_tiles(tmp_path):
    write_quarters(tmp_path, skipped=[(0, 0)])
    assert np.isnan(elevation(tmp_path).height).sum() == 24 * 32
    damaged = tmp_path / "row 0" / "t0_32.tif"
    damaged.write_bytes(damaged.read_bytes()[:-900])
    with pytest.raises(orogen.OrogenError, match=r"fault is in t0_32\.tif.*truncated"):
        elevation(tmp_path)
    assert_array_equal(elevation(tmp_path, crop_south=24 / 47).height, METRES[24:])


@pytest.mark.parametrize("names", [("N10E006", "N10E007"), ("S17E179", "S17W180")])
def test_zipped_srtm_tiles_share_their_edge_also_across_the_date_line(tmp_path, names):
    land = METRES[:25, :49].round()
    for name, part in zip(names, (land[:, :25], land[:, 24:]), strict=True):
        saved(tmp_path, f"{name}.hgt.zip", zipped({f"{name}.hgt": raw(part, ">i2")}))
    assert_array_equal(elevation(tmp_path).height, land)


def test_tiles_of_two_zones_cells_and_units_meet_without_a_step(tmp_path):
    def height(crs, x, y):
        east, north = np.array(warp.transform(crs, "EPSG:4326", x.ravel(), y.ravel()))
        return (1000 + 9000 * (east + 114) + 5000 * (north - 34)).reshape(x.shape)

    for crs, cell, side, unit, unit_m in (
        (UTM, 20, -1, "m", 1),
        ("EPSG:32612", 30, 1, "ft", 0.3048),
    ):
        (x,), (y,) = warp.transform("EPSG:4326", crs, [-114], [34])
        transform = north_up(cell, x - 1200 + 1000 * side, y + 1200)
        rows, columns = np.mgrid[: 2400 // cell, : 2400 // cell][:, ::-1] + 0.5
        land = height(crs, *(transform @ (columns, rows))) / unit_m
        survey(tmp_path / f"{cell}.tif", land, crs, transform, units=[unit])
    found = elevation(tmp_path)
    assert (found.cell_x_m, found.width_m) == (20, pytest.approx(4400, rel=0.03))
    middle = found.height[20:-20, 10:-10]
    assert np.ptp(np.diff(middle)) < 0.2


def test_web_tiles_are_placed_by_their_names(tmp_path):
    # At this zoom, row 1189 starts at 60 degrees north.
    for row, column in product((0, 16), (0, 16, 32)):
        (folder := tmp_path / "12" / str(2100 + column // 16)).mkdir(parents=True, exist_ok=True)
        pixels = coded(METRES[row : row + 16, column : column + 16], "terrarium")
        saved(folder, f"{1189 - row // 16}.png", png(pixels, 8))
    found = elevation(tmp_path)
    assert_allclose(found.height, METRES[:32, :48], atol=0.01)
    assert found.cell_x_m == pytest.approx(40_075_017 / 2 / 4096 / 16, rel=0.004)


@pytest.mark.parametrize("shared", [0, 1])
@pytest.mark.parametrize("from_north", [False, True])
def test_the_tiles_of_a_terrain_program_join_whichever_way_they_count(tmp_path, shared, from_north):
    for y, x in product(range(2), range(3)):
        part = WORDS[20 * y : 20 * y + 20 + shared, 20 * x : 20 * x + 20 + shared]
        saved(tmp_path, f"Erosion_x{x}_y{1 - y if from_north else y}.png", png(part, 16))
    found = elevation(tmp_path, white_m=655.35)
    assert_allclose(found.height, WORDS[: 40 + shared, : 60 + shared] / 100, rtol=1e-5)
    (tmp_path / "Erosion_x1_y0.png").unlink()
    with pytest.raises(orogen.OrogenError, match="x1_y0 is missing"):
        elevation(tmp_path)


@pytest.mark.parametrize(
    ("heights", "others"),
    [
        ("ASTGTMV003_N34W119_dem.tif", {"ASTGTMV003_N34W119_num.tif": WORDS}),
        ("ALPSMLC30_N034W119_DSM.tif", {"ALPSMLC30_N034W119_MSK.tif": BYTES}),
        ("DEM/DSM_10_N34_DEM.tif", {"AUX/DSM_10_N34_HEM.tif": METRES / 99}),
        ("site_dtm.tif", {"site_dsm.tif": METRES + 20}),
        ("North_Slope_DEM.tif", {"North_Slope_DEM_slope.tif": METRES / 9}),
        ("b.tif", {"a.tif": BYTES}),
    ],
)
def test_the_heights_are_found_beside_other_layers_and_previews(tmp_path, heights, others):
    for name, land in {heights: METRES, **others}.items():
        survey(tmp_path / name, land)
    saved(tmp_path, "dem.jpg", picture(BYTES, "JPEG"))
    saved(tmp_path, "._b.tif", b"twin")
    saved(tmp_path, "notes.txt", b"1 2 3")
    found = elevation(tmp_path)
    assert_array_equal(found.height, METRES)
    assert heights.rpartition("/")[2] in found.summary()


def test_a_name_tells_the_heights_among_images_and_among_tables(tmp_path):
    saved(tmp_path, "Height.png", png(WORDS, 16))
    saved(tmp_path, "Snow.tif", tiff(WORDS[::-1]))
    assert_allclose(elevation(tmp_path, white_m=655.35).height, WORDS / 100, rtol=1e-5)
    for name, land in (("dgm1", METRES.round()), ("dom1", METRES.round() + 20)):
        survey(tmp_path / "tables" / f"{name}.xyz", land, driver="XYZ")
    assert_array_equal(elevation(tmp_path / "tables").height, METRES.round())


def test_the_downloads_of_two_places_are_not_one_land(tmp_path):
    survey(tmp_path / "a.tif", METRES)
    survey(tmp_path / "b.tif", METRES, transform=north_up(30, WEST + 90_000, NORTH + 9000))
    with pytest.raises(orogen.OrogenError, match="2 maps lie too far apart"):
        elevation(tmp_path)


def test_a_gzipped_grid_finds_the_prj_beside_it(tmp_path):
    place = "xllcorner 7\nyllcorner 54\ncellsize 0.25"
    saved(tmp_path, "a.prj", b"Projection GEOGRAPHIC\nUnits DD")
    found = elevation(saved(tmp_path, "a.asc.gz", gzip.compress(esri(METRES, place))))
    assert found.cell_x_m == pytest.approx(13_950, rel=0.001)


@pytest.mark.parametrize(
    "write", [orogen.save, lambda *both: orogen.export(both[0], "maps", both[1])]
)
def test_a_folder_that_orogen_wrote_gives_its_heights(tmp_path, write):
    write(world := orogen.generate(resolution=33), tmp_path)
    found = elevation(tmp_path)
    assert_allclose(found.height, world.fields["height"], atol=0.01)
    assert found.cell_x_m == pytest.approx(world.cell_m)


def test_a_preset_takes_a_folder_of_tiles_along_and_nothing_else_in_it(tmp_path, preset_folder):
    folder = write_quarters(tmp_path / "tiles")
    shutil.make_archive(folder / "south", "zip", folder / "row 0")
    shutil.rmtree(folder / "row 0")
    saved(folder, "private.zip", zipped({"letter.pdf": "Dear"}))
    saved(folder, "private.jpg", picture(BYTES, "JPEG"))
    orogen.save_preset(orogen.generate(heightmap=folder).recipe, "mine")
    shutil.rmtree(folder)
    assert_array_equal(orogen.generate("mine").fields["height"], METRES)
    assert not list(preset_folder.rglob("private*"))


@pytest.mark.parametrize("out", ["world", "."])
def test_a_world_that_is_written_among_its_tiles_is_no_tile(tmp_path, out):
    write_quarters(tmp_path)
    for _ in range(2):
        orogen.save(world := orogen.generate(heightmap=tmp_path, resolution=17), tmp_path / out)
        orogen.export(world, "maps", tmp_path / "maps")
        assert_array_equal(elevation(tmp_path).height, METRES)


def test_the_copy_of_a_web_tile_keeps_its_place(tmp_path):
    (folder := tmp_path / "12" / "2100").mkdir(parents=True)
    path = saved(folder, "1189.png", png(coded(METRES[:32, :32], "terrarium"), 8))
    orogen.save(world := orogen.generate(heightmap=path), tmp_path / "world")
    assert (
        orogen.generate(recipe=orogen.load(tmp_path / "world").recipe).cell_m == world.cell_m > 100
    )
