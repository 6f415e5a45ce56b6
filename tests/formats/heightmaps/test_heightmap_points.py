import os

import laspy
import numpy as np
import pytest
from heightmap_files import METRES, UTM, saved
from laspy.vlrs.known import GeoKeyDirectoryVlr, GeoKeyEntryStruct, WktCoordinateSystemVlr
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.crs import CRS
from survey_files import NORTH, WEST, elevation, point_cloud

import orogen

X, Y = np.random.default_rng(4).random((2, 40_000)) * [[200], [120]]
# Two in five returns are from treetops.
CLASSES = np.where(np.arange(len(X)) % 5 < 2, 5, 2)


def ground(x, y):
    return 400 + 0.5 * x + 4 * np.sin(y / 15)


Z = ground(X, Y) + 20 * (CLASSES == 5)


def assert_is_the_ground(found, west=0, width=200):
    assert (found.width_m, found.length_m) == pytest.approx((width, 120), abs=found.cell_x_m)
    y, x = np.indices(found.height.shape) * found.cell_x_m
    error = abs(found.height - ground(x + west, y))
    assert np.isnan(error).mean() < 0.2
    assert np.nanmean(error) < 0.03 and np.nanmax(error) < 0.5


def keys(**values):
    record = GeoKeyDirectoryVlr()
    record.geo_keys = [GeoKeyEntryStruct(int(key[1:]), 0, 1, each) for key, each in values.items()]
    record.geo_keys_header.number_of_keys = len(values)
    return record


def wkt(name):
    return WktCoordinateSystemVlr(CRS.from_user_input(name).to_wkt())


@pytest.mark.parametrize(
    ("name", "records", "along_m", "up_m"),
    [
        ("a.las", [], 1, 1),
        ("a.laz", [wkt("EPSG:2229")], 1200 / 3937, 1200 / 3937),
        ("a.laz", [wkt("EPSG:2229+5703")], 1200 / 3937, 1),
        ("old.las", [keys(k3072=2229, k4099=9001)], 1200 / 3937, 1),
        ("old.laz", [keys(k3072=32767, k3076=9002)], 0.3048, 0.3048),
    ],
)
def test_a_point_cloud_gives_its_ground_in_metres(tmp_path, name, records, along_m, up_m):
    points = X / along_m + 6_500_000, Y / along_m + 1_950_000, Z / up_m
    version = "1.2" if name.startswith("old") else "1.4"
    found = elevation(point_cloud(tmp_path / name, *points, CLASSES, records, version))
    assert_is_the_ground(found)
    assert found.cell_x_m == pytest.approx(1.4, abs=0.05)
    assert "24,000 ground returns" in found.summary()


def test_tiles_of_a_cloud_share_one_grid_whose_cell_and_crop_can_be_set(tmp_path):
    for name, part, system in (("west.laz", X < 80, UTM), ("east.las", X >= 80, "EPSG:32611+5703")):
        points = X[part] + WEST, Y[part] + NORTH, Z[part]
        point_cloud(tmp_path / name, *points, CLASSES[part], [wkt(system)])
    assert_is_the_ground(elevation(tmp_path))
    found = elevation(tmp_path, cell_m=2, crop_west=0.25)
    assert found.cell_x_m == 2
    assert_is_the_ground(found, 50, 150)
    point_cloud(tmp_path / "zone.las", X + WEST, Y + NORTH, Z, CLASSES, [wkt("EPSG:32612")])
    with pytest.raises(orogen.OrogenError, match=r"zone\.las are in different systems"):
        elevation(tmp_path)


def test_a_cloud_without_ground_or_cut_short_is_refused(tmp_path):
    with pytest.raises(orogen.OrogenError, match="classed as ground"):
        elevation(point_cloud(tmp_path / "raw.las", X, Y, Z, CLASSES * 0))
    for name in ("a.las", "a.laz"):
        path = point_cloud(tmp_path / name, X, Y, Z, CLASSES)
        os.truncate(path, path.stat().st_size - 30 * 5000)
        with pytest.raises(orogen.OrogenError, match="truncated"):
            elevation(path)


def test_a_system_that_cannot_unpack_laz_says_so(tmp_path, monkeypatch):
    path = point_cloud(tmp_path / "a.laz", X, Y, Z, CLASSES)
    monkeypatch.setattr(laspy.LazBackend, "detect_available", lambda: ())
    with pytest.raises(orogen.OrogenError, match="Convert it to LAS"):
        elevation(path)


LAND = METRES[:6, :9].round(2)
POINTS = [(WEST + 2.5 * x, NORTH + 2.5 * y, float(z)) for (y, x), z in np.ndenumerate(LAND)]


def table(row="{0} {1} {2:.2f}", titles="", points=POINTS):
    return titles + "".join(row.format(*point) + "\n" for point in points)


SPELLINGS = {
    "plain": table(),
    "shuffled": table(points=sorted(POINTS, key=lambda point: point[2])),
    "titled": "Survey of the north field\n\n" + table("{0}, {1}, {2:.2f}", "X, Y, Z\n") + "\n",
    "reordered": table("7\t{2:.2f}\t{1}\t{0}", "id\tElevation\tNorthing\tEasting\n"),
    "units": table("{0},{1},{2:.2f}", "x,y,z\nm,m,m\n"),
    "quoted": table('"{0}","{1}","{2:.2f}"', '"x","y","z"\n'),
    "European": table("{0};{1};{2:.2f}", "x;y;z\n").replace(".", ",").replace("\n", "\r\n"),
    "decimal commas": table("  {0}   {1}   {2:.2f}").replace(".", ","),
    "with intensity": table("{0} {1} {2:.2f} 255", "# from a scanner\n"),
}


@pytest.mark.parametrize(
    ("spelling", "encoding"),
    [*((each, "utf-8") for each in SPELLINGS), ("reordered", "utf-16"), ("quoted", "utf-8-sig")],
)
def test_a_table_of_a_grid_reads_however_it_is_spelled(tmp_path, spelling, encoding):
    found = elevation(saved(tmp_path, "a.csv", SPELLINGS[spelling].encode(encoding)))
    assert_array_equal(found.height, LAND)
    assert (found.cell_x_m, found.cell_y_m) == (2.5, 2.5)


def test_a_table_may_lack_samples_be_scattered_or_title_its_units(tmp_path):
    holed = table("{0},{1},{2:.2f}", points=POINTS[2:]) + f"{WEST},{NORTH},\n"
    assert np.isnan(elevation(saved(tmp_path, "a.xyz", holed.encode())).height).sum() == 2
    scattered = table(points=zip(X + WEST, Y + NORTH, ground(X, Y), strict=True))
    assert_is_the_ground(elevation(saved(tmp_path, "b.xyz", scattered.encode())))
    points = [
        (round(7 + x / 3600, 6), round(60 + y / 3600, 6), z) for (y, x), z in np.ndenumerate(METRES)
    ]
    text = table("{1},{0},{2}", "lat,lon,elev_ft\n", points)
    found = elevation(saved(tmp_path, "c.csv", text.encode()))
    assert_allclose(found.height, METRES * 0.3048, rtol=1e-6)
    assert (found.cell_x_m, found.cell_y_m) == pytest.approx((15.5, 30.95), rel=0.002)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table() + "1 2 three", "Line 55 has '1 2 three'"),
        ("1 2 about\n" + table(), "Line 1 has '1 2 about'"),
        (table('"{0:,}","{1:,}",{2}', "x,y,z\n"), "Line 2.*thousands separators"),
        ("x,y,z\n", "has 0 points"),
        (table() + "480000 38", "Line 55.*truncated"),
        (table("{0} {1} 1,{2:.0f}"), "Line 1 has '1,...'.*decimals or thousands"),
        (table("1,{0},{1},{2}", "a,b,c,d\n"), "no titles say which are x, y and z"),
        ("\n".join(" ".join(map(str, row)) for row in LAND), "9 values.*ESRI ASCII grid"),
        (table(points=POINTS[:9]), "span no land"),
    ],
    ids=["word", "first", "grouped", "empty", "cut", "comma", "titles", "matrix", "line"],
)
def test_a_faulty_table_names_its_fault(tmp_path, text, cause):
    with pytest.raises(orogen.OrogenError, match=cause):
        elevation(saved(tmp_path, "a.xyz", text.encode()))
