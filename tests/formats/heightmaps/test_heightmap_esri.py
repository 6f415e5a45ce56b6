import numpy as np
import pytest
from heightmap_files import METRES, esri, read, saved, zipped
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.crs import CRS

import orogen

HEADER = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4100000\ncellsize 12.5\nNODATA_value -1\n"
ROWS = "1201.5 -1 3\n-4.25 5 6\n"
GRID = HEADER + ROWS
SPELLINGS = {
    "plain": GRID,
    "upper case": GRID.upper(),
    "CRLF": GRID.replace("\n", "\r\n") + "\x1a",
    "CR": GRID.replace("\n", "\r"),
    "BOM": "\N{BYTE ORDER MARK}" + GRID,
    "tabs and blank lines": "\n" + GRID.replace(" ", "\t ").replace("\n", " \n\n "),
    "reordered": "".join(reversed(HEADER.splitlines(keepends=True))) + ROWS,
    "centre": GRID.replace("xllcorner", "xllcenter").replace("yllcorner", "yllcentre"),
    "dx and dy": GRID.replace("cellsize", "dx 12.5\ndy"),
    "wrapped": HEADER + "1201.5 -1\n3 -4.25\n5 6",
    "no NODATA": GRID.replace("NODATA_value -1\n", "").replace("-1", "-9999"),
    "NaN": GRID.replace("-1", "NaN"),
    "Windows NaN": HEADER + ROWS.replace("-1", "-1.#IND00"),
    "float range": GRID.replace("-1", "-3.4028234663852886e+38"),
    "decimal commas": GRID.replace(".", ","),
}
DEGREES, FEET = (CRS.from_epsg(code).to_wkt(version="WKT1_ESRI") for code in (4326, 3433))


@pytest.mark.parametrize(
    ("spelling", "encoding"), [*((each, "utf-8") for each in SPELLINGS), ("CRLF", "utf-16")]
)
def test_a_grid_reads_however_it_is_spelled(tmp_path, spelling, encoding):
    found = read(tmp_path, "a.txt", SPELLINGS[spelling].encode(encoding))
    assert_array_equal(found.height, [[-4.25, 5, 6], [1201.5, np.nan, 3]])
    assert (found.cell_x_m, found.cell_y_m) == (12.5, 12.5)


def test_a_grid_may_start_with_a_void_in_words(tmp_path):
    found = read(tmp_path, "a.asc", (HEADER + "nan 2 3\n4 5 6").encode())
    assert_array_equal(found.height, [[4, 5, 6], [np.nan, 2, 3]])


def test_a_grid_of_several_megabytes_loses_no_value(tmp_path):
    land = np.tile(METRES, (11, 10))
    assert_allclose(read(tmp_path, "a.asc", esri(land)).height, land, atol=0.006)


@pytest.mark.parametrize(
    ("cell", "projection", "expected_m"),
    [
        (0.001, "", (55.8, 111.4)),
        (0.25, DEGREES, (13_950, 27_850)),
        (0.25, "Projection GEOGRAPHIC\nUnits DD", (13_950, 27_850)),
        (0.05, FEET, (0.01524, 0.01524)),
        (2, "", (2, 2)),
    ],
)
def test_cells_in_degrees_or_feet_become_metres(tmp_path, cell, projection, expected_m):
    grid = esri(METRES[:3, :3], f"xllcenter 7\nyllcenter {60 - cell}\ncellsize {cell}")
    saved(tmp_path, "a.prj", projection.encode())
    packed = zipped({"dem/b.asc": grid, "dem/b.prj": projection, "readme.txt": "Heights"})
    for found in (read(tmp_path, "a.asc", grid), read(tmp_path, "b.zip", packed)):
        assert (found.cell_x_m, found.cell_y_m) == pytest.approx(expected_m, rel=0.001)


@pytest.mark.parametrize("place", ["xllcorner 7\nyllcorner 43\ncellsize 0.5", "xllcorner 0"])
def test_a_cell_in_doubt_is_asked_for(tmp_path, place):
    with pytest.raises(orogen.OrogenError, match=r"cellsize.*Set shape\.file_cell_m"):
        read(tmp_path, "a.asc", esri(METRES, place))
    assert read(tmp_path, "a.asc", esri(METRES, place), cell_m=4).cell_x_m == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GRID.replace("5 6", "5"), "truncated: it holds 5 values.*3 by 2"),
        (GRID + "7", "more than 6 values"),
        (GRID.replace("5 6", "5 six"), "Line 8 has 'six'"),
        (HEADER + "1,2,3\n4,5,6", "Line 7.*separated by spaces"),
        (HEADER + "998 999 1,000\n4 5 6", "Line 7 has '1,000'.*decimals or thousands"),
        (GRID.replace("nrows 2\n", ""), "Line 6.*nrows"),
        (GRID.replace("nrows 2", "nrows 2.5"), "nrows is 2.5"),
        (GRID.replace("cellsize", "cellsise"), "'cellsise'"),
        (GRID.replace("ncols 3", "ncols 9000"), "too short for 9000 by 2"),
    ],
)
def test_a_faulty_grid_names_its_fault(tmp_path, text, cause):
    with pytest.raises(orogen.OrogenError, match=cause):
        read(tmp_path, "a.asc", text.encode())
