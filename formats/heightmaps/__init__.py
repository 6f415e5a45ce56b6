"""Reads elevation files and images, as heights in metres or as grey levels.

`downloads` finds the files, and `kinds` opens each as a `Sheet`. `mosaic` joins those into one
`Raster`, and `scale` turns that into an `Elevation`. A void is a sample with no data, held as NaN.
A level is a grey value between black and white, which has no unit.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...generators.core.elevation import Elevation
from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.settings import ShapeSettings
from ..files import existing_file, user_path
from .archives import scratch_folder
from .gdal import offline
from .quiet import quiet
from .raster import AmbiguityError, Raster, explain_failures
from .scale import to_elevation, to_levels


def existing_heightmap(name: str, kind: str = "heightmap") -> Path:
    """Return the path of a folder of tiles, or of a file that can be read."""
    return path if (path := user_path(name)).is_dir() else existing_file(name, kind)


@contextmanager
def _reading(name: str, kind: str) -> Iterator[Path]:
    """Yield a file's path, and turn whatever goes wrong with it into one message."""
    path = existing_heightmap(name, kind)
    try:
        with quiet(), offline(), explain_failures():
            yield path.absolute()
    except OrogenError as error:
        raise OrogenError(f"Cannot use the {kind} {path}. {error}") from error.__cause__


def _read(path: Path, settings: ShapeSettings) -> Raster:
    # Imported late because it loads GDAL, which is slow and which most worlds do not need.
    from .downloads import read_land

    with scratch_folder() as scratch:
        return read_land(path, settings, scratch)


def read_heightmap(name: str, settings: ShapeSettings) -> Elevation:
    """Read a file, a folder of tiles or an archive as heights in metres."""
    with _reading(name, "heightmap") as path:
        return to_elevation(_read(path, settings), settings)


def read_levels(name: str) -> np.ndarray:
    """Return any such file from 0 (black) to 1 (white), with row 0 in the south and NaN voids.

    Heights in metres span 0 to 1 from the lowest to the highest.
    """
    with _reading(name, "image") as path:
        try:
            return to_levels(_read(path, ShapeSettings()))
        except AmbiguityError as error:
            raise OrogenError(f"{error.cause} Save it as a PNG, TIFF or EXR image.") from None
