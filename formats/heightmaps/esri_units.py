"""The units of an ASCII grid, which only a .prj file beside it states."""

import re

import numpy as np

from ..companions import projection_files
from .earth import FOOT_M, metres_per_degree, metres_per_mercator_unit
from .raster import Raster
from .source import Source

# A grid on the globe's coordinates is in degrees below the first cell size, and in doubt below
# the second.
_SURELY_DEGREES = 0.1
_SURELY_METRES = 1
# Each pattern covers well-known text and ArcInfo's older list of names and values.
_GEOGRAPHIC = re.compile(r"GEO[GD]CR?S\s*\[|PROJECTION\s+GEOGRAPHIC")
_PROJECTED = re.compile(r"(PROJ|LOCAL_|ENG)CR?S\s*\[|PROJECTION\s+(?!GEOGRAPHIC)\w")
_WEB_MERCATOR = re.compile(r"PSEUDO.MERCATOR|WEB.MERCATOR|MERCATOR.AUXILIARY")
_UNIT = re.compile(r'UNIT\s*\[\s*"[^"]{0,99}"\s*,\s*(\d+\.?\d*)')


def _projection(source: Source) -> str:
    found = map(source.sidecar, projection_files(source.path))
    return next(filter(None, found), b"").decode("latin-1").upper()


def _last_unit_m(system: str) -> float:
    units = _UNIT.findall(system)
    return float(units[-1]) if units else 1


def _units_m(projection: str) -> tuple[float, float]:
    """Return the length of a projection's unit along the ground and upward."""
    ground, *vertical = re.split(r"VERT_?CR?S", projection, maxsplit=1)
    along_m = FOOT_M if re.search(r"\bUNITS\s+FEET", projection) else _last_unit_m(ground)
    up_m = FOOT_M if re.search(r"ZUNITS\s+FEET", projection) else _last_unit_m("".join(vertical))
    return along_m, up_m


def _low_edge(header: dict[str, float], axis: str, step: float) -> float:
    if f"{axis}llcenter" in header:
        return header[f"{axis}llcenter"] - step / 2
    return header.get(f"{axis}llcorner", 0)


def place(values: np.ndarray, header: dict[str, float], source: Source) -> Raster:
    """Return a grid with its heights and its cells in metres."""
    projection = _projection(source)
    along_m, up_m = _units_m(projection)
    values *= up_m
    east, north = (header.get(key, header.get("cellsize", 0)) for key in ("dx", "dy"))
    if not (east > 0 and north > 0):
        return Raster(values, cell_doubt="Its header states no usable cellsize.")
    west, south = _low_edge(header, "x", east), _low_edge(header, "y", north)
    rows, columns = values.shape
    middle = south + north * rows / 2
    on_globe = abs(middle) + north * (rows / 2 - 1) <= 90 and abs(west + east * columns / 2) <= 360
    if _PROJECTED.search(projection):
        is_mercator = _WEB_MERCATOR.search(projection)
        unit_m = metres_per_mercator_unit(middle) if is_mercator else (along_m, along_m)
    elif _GEOGRAPHIC.search(projection) and not on_globe:
        return Raster(values, cell_doubt="Its .prj states degrees, and it lies off the globe.")
    elif _GEOGRAPHIC.search(projection) or (on_globe and east < _SURELY_DEGREES):
        unit_m = metres_per_degree(middle)
    # A local survey starts at zero, and a map of the globe seldom does.
    elif on_globe and east < _SURELY_METRES and max(abs(west), abs(south)) > east:
        doubt = f"Its cellsize of {east:g} may be in degrees or metres, and no .prj says which."
        return Raster(values, cell_doubt=doubt)
    else:
        unit_m = 1, 1
    return Raster(values, cell_m=(east * unit_m[0], north * unit_m[1]))
