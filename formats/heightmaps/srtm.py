"""SRTM tiles: one degree square, in big-endian 16-bit metres, with the northern row first.

They have no header, and only the file name gives their position. GDAL reads them only under their
original name, and in a few sizes.
"""

import math
import re
from pathlib import Path

import numpy as np
from rasterio.transform import Affine

from ...generators.core.errors import OrogenError
from .places import DEGREES, Georeference
from .raster import METRES, Raster, check_spans_land
from .samples import with_voids
from .sheets import Sheet, Window


def _south_west(path: Path) -> tuple[float, float] | None:
    """Return the longitude and latitude in a name like N43E007, of the tile or of its folder."""
    for name in (path.name, path.parent.name):
        if found := re.search(r"([NS])([0-8]\d|90)([EW])(\d{3})", name.upper()):
            east, north = (1 if letter in "NE" else -1 for letter in (found[3], found[1]))
            return east * int(found[4]), north * int(found[2])
    return None


def open_hgt(path: Path) -> Sheet:
    size = path.stat().st_size
    side = math.isqrt(size // 2)
    if 2 * side * side != size:
        raise OrogenError(
            f"It is truncated or not an SRTM tile: {size:,} bytes do not make a square of 16-bit"
            " samples."
        )
    check_spans_land(side, side)
    corner, step = _south_west(path), 1 / (side - 1)
    notes = () if corner else ("Its name has no latitude, so its cells are as at the equator.",)
    west, south = corner or (0, -0.5)

    def read(window: Window) -> Raster:
        samples = np.fromfile(path, ">i2").reshape(side, side)[window]
        return Raster(with_voids(samples[::-1]), unit=METRES, notes=notes)

    transform = Affine(step, 0, west - step / 2, 0, -step, south + 1 + step / 2)
    return Sheet(path, Georeference(transform, (side, side), DEGREES), read)
