"""SRTM tiles: one degree square, big-endian 16-bit metres from the north, named by position."""

import math
import re

import numpy as np

from ...generators.errors import OrogenError
from .earth import metres_per_degree
from .raster import Raster, check_spans_land
from .samples import with_voids
from .source import Source


def _latitude(source: Source) -> float:
    """Return the latitude of the middle of a tile with a name such as N43E007."""
    for path in filter(None, (source.path, source.archive)):
        if found := re.search(r"([NS])([0-8]\d|90)[EW]\d{3}", path.name.upper()):
            return int(found[2]) * (1 if found[1] == "N" else -1) + 0.5
    # A renamed tile has lost its latitude, and is taken to be square as at the equator.
    return 0


def read_hgt(source: Source) -> Raster:
    side = math.isqrt(source.size // 2)
    if 2 * side * side != source.size:
        raise OrogenError(
            f"It is truncated or not an SRTM tile: {source.size:,} bytes do not make a square of"
            " 16-bit samples."
        )
    check_spans_land(side, side)
    samples = np.frombuffer(source.read(), ">i2").reshape(side, side)[::-1]
    east_m, north_m = metres_per_degree(_latitude(source))
    return Raster(with_voids(samples), cell_m=(east_m / (side - 1), north_m / (side - 1)))
