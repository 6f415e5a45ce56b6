"""Single files of real elevation: their formats, systems and units."""

import os

import numpy as np
import pytest
import rasterio
from heightmap_files import BYTES, METRES, PLACED, UTM, WORDS, picture, png, raw, saved, tiff
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rasterio import warp
from rasterio.crs import CRS
from rasterio.transform import Affine
from scipy.io import netcdf_file
from support import run_python
from survey_files import NORTH, WEST, coded, elevation, north_up, survey

import orogen

WHOLE = METRES.round()
IN_FEET = {"crs": "EPSG:2229", "transform": north_up(100, 6_500_000, 1_950_000)}
MARS = "+proj=longlat +R=3396190"


def cells(found):
    return found.cell_x_m, found.cell_y_m


@pytest.mark.parametrize(
    ("name", "driver"),
    [
        *(("a.bil", "EHdr"), ("a.img", "HFA"), ("a.nc", "netCDF"), ("a.raw", "ENVI")),
        *(("a.asc", "AAIGrid"), ("a.sdat", "SAGA"), ("a.grd", "GSBG"), ("a.grd", "GSAG")),
        *(("a.grd", "RRASTER"), ("a.rst", "RST"), ("a.bt", "BT"), ("a.gpkg", "GPKG")),
        *(("a.xyz", "XYZ"), ("a.cub", "ISIS3"), ("50% of #1? [ä]!.tif", "COG")),
    ],
)
def test_a_survey_reads_in_any_format_and_so_does_its_copy_in_a_preset(tmp_path, name, driver):
    path = survey(tmp_path / "download" / name, WHOLE, driver=driver)
    orogen.save_preset(orogen.Recipe().changed({"heightmap": path}), "mine")
    copy = orogen.generate("mine", resolution=17).recipe["heightmap"]
    assert not os.path.samefile(copy, path)  # noqa: PTH121
    for found in (elevation(path), elevation(copy), elevation(path.parent)):
        assert_array_equal(found.height, WHOLE)
        assert cells(found) == pytest.approx((30, 30), rel=0.01)


def test_a_header_stands_for_its_samples_and_samples_without_one_say_so(tmp_path):
    path = survey(tmp_path / "a.bil", WHOLE, driver="EHdr")
    assert_array_equal(elevation(tmp_path / "a.hdr").height, WHOLE)
    (tmp_path / "a.hdr").unlink()
    with pytest.raises(orogen.OrogenError, match=r"such as a \.hdr"):
        elevation(path)


@pytest.mark.parametrize("driver", ["EHdr", "ENVI", "HFA", "netCDF", "GSBG", "SAGA"])
def test_a_download_that_broke_off_is_refused(tmp_path, driver):
    path = survey(tmp_path / ("a.sdat" if driver == "SAGA" else "a.bin"), WHOLE, driver=driver)
    os.truncate(path, path.stat().st_size * 7 // 10)
    with pytest.raises(orogen.OrogenError, match="truncated"):
        elevation(path)


@pytest.mark.parametrize(
    ("crs", "transform", "expected_m"),
    [
        ("ESRI:102100", north_up(60, 0, 8_399_738), (30, 30)),
        ("EPSG:3857", north_up(60, 0, 800_000), (59.53, 59.53)),
        ("EPSG:3395", north_up(60, 0, 8_362_699), (30.08, 30.08)),
        ("EPSG:4087", north_up(60, 0, 6_679_169), (30.08, 60.05)),
        ("EPSG:4807", north_up(0.001, 2, 0.024), (100.19, 99.5)),
        ("EPSG:4326", north_up(0.001, 350, -59.976), (55.8, 111.4)),
        ("EPSG:3031", north_up(30, -960, 720), (30.84, 30.84)),
        # True at 71 degrees, so its scale is 0.9728 at the pole and 0.9789 at 990 km from there.
        ("EPSG:3995", north_up(30, 700_000, -700_000), (30 / 0.9789, 30 / 0.9789)),
        (MARS, north_up(0.001, 130, 60.024), (29.64, 59.27)),
        ("+proj=eqc +R=1737400", north_up(100, 0, 1_821_800), (50, 100)),
    ],
)
def test_cells_have_their_size_on_the_ground_of_any_planet(tmp_path, crs, transform, expected_m):
    found = elevation(survey(tmp_path / "a.tif", METRES, crs, transform))
    assert cells(found) == pytest.approx(expected_m, rel=0.003)
    assert_array_equal(found.height, METRES)


@pytest.mark.parametrize(
    ("stored", "transform"),
    [
        (METRES[::-1], Affine(30, 0, WEST, 0, 30, NORTH)),
        (METRES[:, ::-1], Affine(-30, 0, WEST, 0, -30, NORTH)),
        (METRES[::-1].T[::-1], Affine(0, 30, WEST, -30, 0, NORTH)),
    ],
    ids=["south first", "east first", "by columns"],
)
def test_north_is_up_however_the_samples_run(tmp_path, stored, transform):
    found = elevation(survey(tmp_path / "a.tif", stored, transform=transform))
    assert_allclose(found.height, METRES, atol=1e-3)


@pytest.mark.parametrize(
    ("crs", "place", "turn"),
    [
        ("EPSG:32611", (-117, 34), 30),
        ("EPSG:2053", (29, -26), 0),
        ("EPSG:5513", (24.8, 49), 0),
        ("+proj=sinu +R=6371007", (100, 50), 0),
    ],
    ids=["turned", "west and south", "south and west", "sheared"],
)
def test_a_slope_keeps_its_bearing_in_a_grid_that_is_askew(tmp_path, crs, place, turn):
    (x,), (y,) = warp.transform("EPSG:4326", crs, [place[0]], [place[1]])
    transform = Affine.translation(x, y) @ Affine.rotation(turn) @ Affine.scale(30, -30)
    rows, columns = np.mgrid[:60, :80].reshape(2, -1) + 0.5
    true = f"+proj=aeqd +lon_0={place[0]} +lat_0={place[1]} +datum=WGS84"
    east, north = np.array(warp.transform(crs, true, *(transform @ (columns, rows))))
    land = (2000 + 0.1 * east + 0.3 * north).reshape(60, 80)[::-1].astype(np.float32)
    found = elevation(survey(tmp_path / "a.tif", land, crs, transform))
    rises = np.gradient(found.height, found.cell_y_m, found.cell_x_m)
    assert [np.nanmedian(each) for each in rises] == pytest.approx([0.3, 0.1], abs=0.003)
    assert np.isfinite(found.height).sum() * np.prod(cells(found)) == pytest.approx(
        4.32e6, rel=0.03
    )


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.bmp"])
def test_a_world_file_and_a_prj_place_a_plain_image(tmp_path, name):
    content = {"a.tif": tiff(WHOLE), "a.png": png(WHOLE.astype(int), 16)}
    path = saved(tmp_path, name, content.get(name) or picture(BYTES, "BMP"))
    saved(tmp_path, f"a.{name[2]}{name[4]}w", b"100\r\n0\r\n0\r\n-100\r\n6500000\r\n1950000\r\n")
    assert cells(elevation(path)) == (100, 100)
    saved(tmp_path, "a.prj", CRS.from_epsg(2229).to_wkt(version="WKT1_ESRI").encode())
    assert cells(elevation(path)) == pytest.approx((30.48, 30.48), rel=1e-4)
    saved(tmp_path, "a.prj", b"PROJCS[")
    with pytest.raises(orogen.OrogenError, match=r"\.prj is damaged.*file_cell_m"):
        elevation(path)


@pytest.mark.parametrize(
    ("options", "settings", "unit_m", "said"),
    [
        ({}, {}, 1, "metres, as it states no unit"),
        ({"units": ["cm"]}, {}, 0.01, "centimetres, as the file states"),
        ({"units": ["Feet above sea level"]}, {"height_unit": "feet"}, 0.3048, "feet, as the"),
        ({"crs": "EPSG:26911+6360"}, {}, 0.3048, "US survey feet, as the file states"),
        ({"units": ["elevation"]}, {}, 1, "metres, as it states no unit"),
        (IN_FEET, {}, 0.3048, "feet, like its cells"),
        (IN_FEET, {"height_unit": "metres"}, 1, "metres, as set"),
        ({**IN_FEET, "units": ["m"]}, {}, 1, "metres, as the file states"),
        ({**IN_FEET, "crs": "EPSG:2229+5703"}, {}, 1, "metres, as the file states"),
        ({"units": ["degree"]}, {"height_unit": "decimetres"}, 0.1, "decimetres, as set"),
    ],
)
def test_the_unit_is_the_stated_one_or_the_set_one_or_that_of_the_cells(
    tmp_path, options, settings, unit_m, said
):
    found = elevation(survey(tmp_path / "a.tif", METRES / unit_m, **options), **settings)
    assert_allclose(found.height, METRES, rtol=1e-5)
    assert f"Its heights are {said}" in found.summary()


@pytest.mark.parametrize(
    "projection",
    [
        CRS.from_string("EPSG:26911+6360").to_wkt(version="WKT1_ESRI"),
        "Projection UTM\nZone 11\nDatum NAD83\nZunits FEET\nUnits METERS\nParameters\n",
    ],
)
def test_a_prj_may_state_heights_in_feet(tmp_path, projection):
    path = survey(tmp_path / "a.asc", METRES / 0.3048, driver="AAIGrid")
    (tmp_path / "a.asc.aux.xml").unlink(missing_ok=True)
    (tmp_path / "a.prj").write_text(projection)
    assert_allclose(elevation(path).height, METRES, rtol=1e-5)


@pytest.mark.parametrize("stored", [METRES, -METRES], ids=["depths", "heights all the same"])
def test_a_system_of_depths_gives_a_sea_bed(tmp_path, stored):
    assert_array_equal(
        elevation(survey(tmp_path / "a.tif", stored, "EPSG:26911+5715")).height, -METRES
    )


def test_a_planetary_image_is_read_through_its_label_with_the_unit_in_that(tmp_path):
    path = saved(tmp_path, "LDEM.IMG", raw(METRES / 1000, "<f4"))
    layout = 'RECORD_TYPE = FIXED_LENGTH\nRECORD_BYTES = 256\n^IMAGE = "LDEM.IMG"'
    image = (
        "LINES = 48\nLINE_SAMPLES = 64\nSAMPLE_TYPE = PC_REAL\nSAMPLE_BITS = 32\nUNIT = KILOMETER"
    )
    label = f"PDS_VERSION_ID = PDS3\n{layout}\nOBJECT = IMAGE\n{image}\nEND_OBJECT = IMAGE\nEND\n"
    saved(tmp_path, "LDEM.LBL", label.encode())
    for each in (path, tmp_path):
        assert_allclose(elevation(each).height, METRES, rtol=1e-6)


def test_the_alpha_band_of_a_warped_survey_and_a_lone_minus_999_are_voids(tmp_path):
    hole, layout = BYTES > 200, {"photometric": "minisblack", "extrasamples": ["unassalpha"]}
    warped = np.dstack([METRES * ~hole, np.float32(255) * ~hole])
    for path in (
        saved(tmp_path, "a.tif", tiff(warped, extratags=PLACED, **layout)),
        survey(tmp_path / "b.tif", np.where(hole, -999, METRES)),
    ):
        assert_array_equal(np.isnan(elevation(path).height), hole)
    assert np.isfinite(elevation(survey(tmp_path / "c.tif", WHOLE - 1300)).height).all()


def test_heights_from_the_centre_of_the_moon_become_heights_above_its_mean(tmp_path):
    place = "+proj=longlat +R=1737400", north_up(0.01, 10, 10)
    stated = {"scales": [0.0005], "offsets": [1737.4], "units": ["KILOMETER"]}
    found = elevation(survey(tmp_path / "a.tif", (WHOLE * 2).astype(np.int16), *place, **stated))
    assert_allclose(found.height, WHOLE, atol=0.01)


def write_netcdf(path, **maps):
    with netcdf_file(path, "w") as file:
        for name, count, unit in (("lat", 48, "degrees_north"), ("lon", 64, "degrees_east")):
            file.createDimension(name, count)
            file.createVariable(name, "d", [name])[:] = 60 + 0.001 * (np.arange(count) - 24)
            file.variables[name].units = unit
        for name, values in maps.items():
            file.createVariable(name, "f", ["lat", "lon"])[:] = values
    return path


def test_the_heights_are_found_among_bands_and_variables(tmp_path):
    bands = survey(tmp_path / "a.tif", np.dstack([WHOLE * 0, WHOLE]), descriptions=["QA", "DSM"])
    for path in (bands, write_netcdf(tmp_path / "a.nc", tid=BYTES, elevation=WHOLE)):
        assert_array_equal(elevation(path).height, WHOLE)
    assert cells(elevation(path)) == pytest.approx((55.8, 111.4), rel=0.001)
    with pytest.raises(orogen.OrogenError, match=r"maps (ice, bed|bed, ice), and any might"):
        elevation(write_netcdf(tmp_path / "b.nc", ice=WHOLE, bed=WHOLE))


@pytest.mark.parametrize("code", ["terrain_rgb", "terrarium"])
@pytest.mark.parametrize(
    "land",
    [METRES, METRES / 20, METRES * 12 - 4000, METRES * 0],
    ids=["hill", "low", "deep", "sea"],
)
def test_colour_coded_tiles_decode_to_metres(tmp_path, code, land):
    pixels = coded(land, code)
    for path in (
        saved(tmp_path, "a.png", png(pixels, 8)),
        saved(tmp_path, "a.webp", picture(pixels, "WEBP", lossless=True)),
        survey(tmp_path / "a.tif", pixels),
    ):
        assert_allclose(elevation(path).height, land, atol=0.051)


def test_a_tinted_image_is_no_code_unless_that_is_set(tmp_path):
    tinted = np.dstack([100 + BYTES // 5, BYTES, BYTES // 2])
    path = saved(tmp_path, "a.png", png(tinted, 8))
    assert_allclose(elevation(path, white_m=255, deterrace=False).height, tinted.mean(2), atol=1e-3)
    expected = tinted @ [256, 1, 1 / 256] - 32_768
    assert_allclose(elevation(path, encoding="terrarium").height, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("land", "options", "settings", "cause"),
    [
        (WORDS, {}, {}, "above any summit.*file_height_unit"),
        (METRES, {"units": ["degree"]}, {}, "'degree', which is no length"),
        (np.dstack([BYTES, BYTES // 2, ~BYTES]), {}, {}, "map in colour.*file_encoding=grey"),
        (METRES, {"units": ["ft"]}, {"height_unit": "metres"}, "states its heights in feet"),
        (METRES, {}, {"white_m": 900}, "file_white_m.*holds heights, not greys"),
        (METRES, {}, {"black_m": -5}, "file_black_m.*cannot apply"),
        (METRES, {}, {"columns": 64}, "file_columns.*not a RAW file"),
        (METRES, {}, {"byte_order": "big"}, "file_byte_order.*not a RAW file"),
        (METRES, {}, {"sample_type": "uint8"}, "file_sample_type.*not a RAW file"),
        (METRES, {}, {"first_row": "south"}, "file_first_row.*which way is north"),
        (METRES, {}, {"encoding": "terrarium"}, "file_encoding.*8-bit colour"),
        (WORDS, {}, {"white_m": 9, "height_unit": "feet"}, "file_height_unit is set too"),
        (METRES, {}, {"crop_west": 0.6, "crop_east": 0.5}, "add up to 1.1"),
        (METRES, {}, {"crop_south": 0.5, "crop_north": 0.499}, "less than a cell"),
    ],
)
def test_a_doubt_or_an_idle_setting_names_its_cause(tmp_path, land, options, settings, cause):
    with pytest.raises(orogen.OrogenError, match=cause):
        elevation(survey(tmp_path / "a.tif", land, **options), **settings)


def test_levels_in_a_geotiff_take_a_white_and_one_height_beyond_any_summit_is_a_void(tmp_path):
    found = elevation(survey(tmp_path / "a.tif", WORDS), white_m=655.35)
    assert_allclose(found.height, WORDS / 100, rtol=1e-5)
    marked = np.where(BYTES > 200, 9999, METRES)
    assert_array_equal(np.isnan(elevation(survey(tmp_path / "b.tif", marked)).height), BYTES > 200)


def test_a_crop_is_that_part_of_the_whole_in_any_kind_of_file(tmp_path):
    paths = survey(tmp_path / "a.tif", METRES), saved(tmp_path, "a.png", png(WORDS, 16))
    wholes = list(map(elevation, paths))

    @given(st.integers(0, 22), st.integers(0, 22), st.integers(0, 30), st.integers(0, 30))
    def check(south, north, west, east):
        shares = {"south": south / 47, "north": north / 47, "west": west / 63, "east": east / 63}
        for path, whole in zip(paths, wholes, strict=True):
            part = elevation(path, **{f"crop_{side}": each for side, each in shares.items()})
            assert_array_equal(part.height, whole.height[south : 48 - north, west : 64 - east])
            assert cells(part) == cells(whole)

    check()


def test_a_crop_opens_a_survey_that_is_too_large_as_a_whole(tmp_path):
    layout = {"count": 1, "dtype": "float32", "tiled": True, "sparse_ok": True, "nodata": -1}
    with rasterio.open(path := tmp_path / "a.tif", "w", "GTiff", 40_001, 40_001, crs=UTM,
                       transform=north_up(1), **layout) as dataset:  # fmt: skip
        dataset.write(METRES[::-1], 1, window=((0, 48), (0, 64)))
    with pytest.raises(orogen.OrogenError, match=r"too large.*file_crop_west"):
        elevation(path)
    found = elevation(path, crop_east=0.999, crop_south=0.999)
    assert_array_equal(found.height, METRES[-41:, :41])


def test_exaggeration_keeps_the_coast_where_it_is(tmp_path):
    path = saved(tmp_path, "a.r32", raw(METRES[:, :48], "<f4"))
    settings = {"shape.file_exaggeration": 2.5, "shape.sea_level_m": 300}
    world = orogen.generate(heightmap=path, settings=settings)
    assert_allclose(world.fields["height"] - 300, 2.5 * (METRES[:, :48] - 300), atol=1e-3)
    assert "exaggerated 2.5 times" in world.source


def test_the_tables_of_another_gis_on_the_machine_do_no_harm(tmp_path):
    (tmp_path / "proj.db").write_text("of another version")
    path = survey(tmp_path / "a.tif", METRES, **IN_FEET)
    code = (
        "import os, sys\nos.environ.update(PROJ_LIB=sys.argv[1], PROJ_DATA=sys.argv[1])\n"
        "from orogen.formats.heightmaps import ShapeSettings, read_heightmap\n"
        "print(read_heightmap(sys.argv[2], ShapeSettings()).cell_x_m, os.environ['PROJ_LIB'])"
    )
    cell_m, kept = run_python(code, tmp_path, path).split(maxsplit=1)
    assert (float(cell_m), kept.strip()) == (pytest.approx(30.48, rel=1e-4), str(tmp_path))
