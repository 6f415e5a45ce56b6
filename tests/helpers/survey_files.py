"""Writes elevation as surveys hand it out. Arrays have row 0 in the south."""

import laspy
import numpy as np
import rasterio
import rasterio.shutil
from heightmap_files import UTM
from rasterio.transform import Affine

from orogen.formats.heightmaps import read_heightmap
from orogen.generators.terrain.shape.settings import ShapeSettings

WEST, NORTH = 480_000, 3_800_000


def north_up(cell=30, west=WEST, north=NORTH):
    return Affine(cell, 0, west, 0, -cell, north)


def survey(path, land, crs=UTM, transform=None, driver="GTiff", nodata=None, **of_bands):
    """`of_bands` are such as `units` and `scales`."""
    bands = np.moveaxis(np.atleast_3d(land[::-1]), 2, 0)
    layout = dict(zip(("count", "height", "width"), bands.shape, strict=True), dtype=bands.dtype)
    place = {"crs": crs, "transform": transform or north_up(), "nodata": nodata}
    path.parent.mkdir(parents=True, exist_ok=True)
    first = path if driver == "GTiff" else path.with_name("first.tif")
    with rasterio.open(first, "w", "GTiff", **layout, **place) as dataset:
        dataset.write(bands)
        for name, values in of_bands.items():
            setattr(dataset, name, values)
    if first != path:
        rasterio.shutil.copy(first, path, driver)
        first.unlink()
    return path


def elevation(path, **settings):
    """Settings are named without their `file_`."""
    settings = ShapeSettings(**{f"file_{key}": value for key, value in settings.items()})
    return read_heightmap(str(path), settings)


def coded(land, code):
    count = np.rint((land + 10_000) * 10 if code == "terrain_rgb" else (land + 32_768.0) * 256)
    return (count.astype(int)[..., None] >> np.array([16, 8, 0])).astype(np.uint8)


def point_cloud(path, x, y, z, classes, records=(), version="1.4"):
    header = laspy.LasHeader(version=version, point_format=6 if version == "1.4" else 1)
    header.offsets, header.scales = [x.min(), y.min(), 0], [0.001] * 3
    header.vlrs.extend(records)
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z, cloud.classification = x, y, z, classes
    path.parent.mkdir(exist_ok=True)
    cloud.write(path)
    return path
