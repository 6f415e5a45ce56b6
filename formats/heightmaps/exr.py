"""OpenEXR images, as Blender and terrain programs write them."""

import io
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR

from ...generators.core.errors import OrogenError
from .raster import METRES, Raster, check_limits
from .samples import from_pixels

# A header attribute of Orogen's own files. It also shows that their values are metres.
CELL_KEY = "orogen_cell_m"
_LISTED_CHANNELS = 6


def _check(headers: list[dict[str, Any]]) -> None:
    # The library decodes every channel of every part, so all of them count.
    bands = sum(len(header["channels"]) for header in headers)
    for header in headers:
        if header.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile):
            raise OrogenError("It is a deep EXR, with many values a pixel. Save a flat one.")
        (left, top), (right, bottom) = (map(int, corner) for corner in header["dataWindow"])
        check_limits(bottom - top + 1, right - left + 1, bands)
        if tiles := header.get("tiles"):
            check_limits(tiles.ySize, tiles.xSize, bands)


def _height_channels(names: Collection[str]) -> tuple[list[str], str]:
    """Return the channels that hold the heights, and the name that their alpha would have."""
    layers = {name[: name.rfind(".") + 1] for name in names}
    # Blender calls a render's main layer Combined.
    for main in ({""}, {layer for layer in layers if layer.endswith("Combined.")}, layers):
        if len(main) != 1:
            continue
        (layer,) = main
        for letters in ("Y", "RGB", "R"):
            if all(layer + letter in names for letter in letters):
                return [layer + letter for letter in letters], f"{layer}A"
    opaque = [name for name in names if name != "A"] or list(names)
    if len(opaque) == 1:
        return opaque, "A"
    raise OrogenError(
        f"It has the channels {', '.join(sorted(names)[:_LISTED_CHANNELS])}, and any might be the"
        " height. Save that one alone, or as RGB."
    )


def read_exr(path: Path) -> Raster:
    # The library cannot open every path on Windows.
    stream = io.BytesIO(path.read_bytes())
    try:
        with OpenEXR.File(stream, header_only=True) as file:
            _check([part.header for part in file.parts])
            count, cell_m = len(file.parts), file.parts[0].header.get(CELL_KEY)
        stream.seek(0)
        with OpenEXR.File(stream, separate_channels=True) as file:
            # The library drops a part that it cannot decode, and raises nothing.
            if len(file.parts) < count:
                raise OrogenError("It is truncated or damaged.")
            bands = {n: band.pixels for part in file.parts for n, band in part.channels.items()}
    except RuntimeError:
        raise OrogenError("It is truncated or damaged: its header cannot be read.") from None
    names, alpha = _height_channels(bands)
    # Some programs write only the red channel.
    if not any(bands[name].any() for name in names[1:]):
        names = names[:1]
    if alpha in bands and alpha not in names:
        names.append(alpha)
    raster = from_pixels(np.dstack([bands[name] for name in names])[::-1])
    if isinstance(cell_m, float) and 0 < cell_m < np.inf:
        return Raster(raster.values, cell_m=(cell_m, cell_m), unit=METRES)
    return raster
