"""SRTM tiles: one degree square, big-endian 16-bit metres from the north, named by position."""

import math
import re
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import numpy as np

from ...generators.elevation import Elevation
from ...generators.errors import OrogenError
from .raster import check_size, metres_per_degree

_VOID = -32768


def _latitude(*names: str) -> float | None:
    """Return the latitude of the middle of a tile with a name such as N43E007."""
    for name in names:
        if found := re.search(r"([NS])([0-8]\d|90)[EW]\d{3}", name.upper()):
            return int(found[2]) * (1 if found[1] == "N" else -1) + 0.5
    return None


def _tile(size: int, read: Callable[[], bytes], latitude: float | None) -> Elevation:
    side = math.isqrt(size // 2)
    if 2 * side * side != size:
        raise OrogenError(
            f"It is truncated or not an SRTM tile: {size:,} bytes do not make a square of"
            " 16-bit samples."
        )
    check_size(side, side)
    samples = np.frombuffer(read(), ">i2").reshape(side, side)[::-1]
    height = np.where(samples == _VOID, np.float32("nan"), samples.astype(np.float32))
    # A renamed tile has lost its latitude, and is taken to be square as at the equator.
    east_m, north_m = metres_per_degree(latitude or 0)
    return Elevation(height, east_m / (side - 1), north_m / (side - 1))


def read_hgt(path: Path) -> Elevation:
    return _tile(path.stat().st_size, path.read_bytes, _latitude(path.name))


def read_zipped_hgt(path: Path) -> Elevation:
    with zipfile.ZipFile(path) as archive:
        names = {entry: PurePosixPath(entry.filename).name for entry in archive.infolist()}
        # macOS adds a hidden twin of each file that it zips.
        tiles = [e for e, name in names.items() if re.fullmatch(r"(?i)[^.].*\.hgt", name)]
        if len(tiles) != 1:
            raise OrogenError(f"It holds {len(tiles)} .hgt tiles, and must hold one.")
        latitude = _latitude(names[tiles[0]], path.name)
        return _tile(tiles[0].file_size, lambda: archive.read(tiles[0]), latitude)
