"""Times the reading of elevation beside the bare library that only decodes the same file."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import repeat

import laspy
import numpy as np
import rasterio
import rasterio.merge
import rasterio.shutil

from orogen.formats.heightmaps import read_heightmap
from orogen.generators.algorithms.noise.perlin import perlin
from orogen.generators.core.grid import Grid
from orogen.generators.terrain.shape.settings import ShapeSettings

SIDE, CELL_M, POINTS, ROUNDS = 3600, 30, 4_000_000, 3
LAND = 1500 + 300 * perlin(Grid(SIDE, SIDE, CELL_M), 1, 9000, 9)


def geotiff(path: Path, row: int, column: int, side: int) -> Path:
    west, north = 450_000 + column * CELL_M, 4_000_000 - row * CELL_M
    place = {"crs": "EPSG:32611", "transform": rasterio.Affine(CELL_M, 0, west, 0, -CELL_M, north)}
    path.parent.mkdir(exist_ok=True)
    with rasterio.open(
        path, "w", "GTiff", side, side, 1, dtype="float32", compress="deflate", **place
    ) as dataset:
        dataset.write(LAND[row : row + side, column : column + side], 1)
    return path


def lidar(path: Path) -> Path:
    cloud = laspy.create(point_format=6, file_version="1.4")
    y, x = np.random.default_rng(1).random((2, POINTS)) * 1000
    cloud.x, cloud.y, cloud.z = x, y, LAND[y.astype(int), x.astype(int)] / CELL_M
    cloud.classification = np.full(POINTS, 2)
    cloud.write(path)
    return path


def decoded(path: Path) -> None:
    with rasterio.open(path) as dataset:
        dataset.read(1)


def compare(title: str, path: Path, peer: Callable[[Path], object]) -> None:
    jobs = partial(read_heightmap, str(path), ShapeSettings()), partial(peer, path)
    ours, theirs = (min(repeat(job, number=1, repeat=ROUNDS)) for job in jobs)
    print(f"{title:36} {ours:5.2f} s, the library alone {theirs:5.2f} s", flush=True)


def main(folder: Path) -> None:
    compare("GeoTIFF, 3600 by 3600", geotiff(folder / "whole.tif", 0, 0, SIDE), decoded)
    for row, column in np.ndindex(4, 4):
        geotiff(folder / "tiles" / f"{row}-{column}.tif", 900 * row, 900 * column, 900)
    compare(
        "16 tiles of 900", folder / "tiles", lambda at: rasterio.merge.merge(list(at.iterdir()))
    )
    part = geotiff(folder / "part.tif", 0, 0, 2000)
    for suffix, driver in (("asc", "AAIGrid"), ("xyz", "XYZ")):
        options = {"decimal_precision": 2}
        rasterio.shutil.copy(part, path := folder / f"part.{suffix}", driver, **options)
        compare(f"{driver}, 2000 by 2000", path, decoded)
    compare("LAZ, 4 million points", lidar(folder / "cloud.laz"), laspy.read)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
