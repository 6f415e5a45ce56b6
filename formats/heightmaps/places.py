"""Georeferencing: where a grid lies, and how large its cells are on the ground.

A CRS is a coordinate reference system. It may be that of another planet.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from rasterio import warp
from rasterio.crs import CRS
from rasterio.errors import CRSError
from rasterio.transform import Affine

from ..companions import projection_files
from .text import open_text

EARTH_RADIUS_M = 6_378_137
DEGREES = CRS.from_epsg(4326)
WEB_MERCATOR = CRS.from_epsg(3857)
# For a grid with no CRS whose coordinates could be longitude and latitude: a cell size below the
# first is in degrees, and one below the second is ambiguous. A grid that starts at the origin, with
# a round cell size of at least the third, is a local survey in metres.
_SURELY_DEGREES, _SURELY_METRES, _FINEST_LOCAL_M = 0.1, 1, 0.01
# A projection's scale error is ignored below this fraction, as surveyors do.
_SCALE_TOLERANCE = 0.01
# Axes count as skewed if the cosine of their angle reaches this.
_SKEWED = 0.03


def parts_of(crs: CRS | None) -> list[dict[str, Any]]:
    """Return the horizontal CRS, and then any vertical one, as PROJJSON."""

    def within(system: dict[str, Any]) -> list[dict[str, Any]]:
        parts = [system["source_crs"]] if "source_crs" in system else system.get("components", [])
        return [each for part in parts for each in within(part)] or [system]

    return within(crs.to_dict(projjson=True)) if crs else []


def axes_of(crs: CRS | None) -> list[dict[str, Any]]:
    """Return the axes of a CRS as PROJJSON, with the horizontal ones first."""
    return [axis for part in parts_of(crs) for axis in part["coordinate_system"]["axis"]]


def _ellipsoid(system: dict[str, Any]) -> dict[str, float]:
    """Return the ellipsoid's semi-axes in metres, as PROJ's parameters `a` and `b`."""
    base = system.get("base_crs", system)
    shape = base.get("datum", base.get("datum_ensemble"))["ellipsoid"]

    def metres(length: Any) -> float:
        return length["value"] * axis_unit(length)[1] if isinstance(length, dict) else length

    wide = metres(shape.get("semi_major_axis", shape.get("radius")))
    flattening = 1 / (shape.get("inverse_flattening") or math.inf)
    return {"a": wide, "b": metres(shape.get("semi_minor_axis", wide * (1 - flattening)))}


def axis_unit(axis: dict[str, Any]) -> tuple[str, float]:
    """Return the name of an axis's unit and, for a length, its size in metres."""
    unit = axis.get("unit", "metre")
    return (unit, 1) if isinstance(unit, str) else (unit["name"], unit["conversion_factor"])


def projection_text(path: Path) -> str:
    """Return the text of a file's .prj sidecar, or ""."""
    for each in projection_files(path):
        with open_text(each) as stream:
            return stream.read(2**16).strip()
    return ""


def crs_from_text(text: str) -> CRS | None:
    try:
        return CRS.from_wkt(text)
    except CRSError:
        return None


@dataclass(frozen=True)
class Georeference:
    """A grid's position on a map.

    `transform` maps (column, row), from the outer corner of the first cell, to map coordinates.
    """

    transform: Affine
    shape: tuple[int, int]
    crs: CRS | None
    # Why the units are unknown, as a message for the user. Empty if they are known.
    doubt: str = ""

    @property
    def steps(self) -> tuple[float, float]:
        """Return the size of a cell along a row and along a column, in the map's units."""
        a, b, _, d, e, _ = self.transform[:6]
        return math.hypot(a, d), math.hypot(b, e)

    @property
    def centre(self) -> tuple[float, float]:
        return self.transform @ (self.shape[1] / 2, self.shape[0] / 2)

    @property
    def is_on_a_planet(self) -> bool:
        return bool(self.crs and (self.crs.is_geographic or self.crs.is_projected))

    @cached_property
    def _body(self) -> dict[str, float]:
        # Web Mercator names an ellipsoid, and is drawn on a sphere.
        if not self.is_on_a_planet or self.crs == WEB_MERCATOR:
            return {"a": EARTH_RADIUS_M, "b": EARTH_RADIUS_M}
        return _ellipsoid(parts_of(self.crs)[0])

    @property
    def radius_m(self) -> float:
        return self._body["a"]

    @property
    def is_on_earth(self) -> bool:
        return math.isclose(self.radius_m, EARTH_RADIUS_M, rel_tol=0.01)

    @cached_property
    def degrees(self) -> tuple[float, float] | None:
        """Return the longitude and the latitude of the centre."""
        if not self.is_on_a_planet:
            return None
        x, y = self.centre
        try:
            globe = CRS.from_dict(proj="longlat", **self._body)
            (east,), (north,) = warp.transform(self.crs, globe, [x], [y])
        # GDAL's errors have no public type.
        except Exception:
            return None
        return (east, north) if math.isfinite(east) and abs(north) <= 90 else None

    @cached_property
    def local(self) -> CRS | None:
        """Return an azimuthal equidistant CRS around the centre: true metres, with north up."""
        if not self.degrees:
            return None
        east, north = self.degrees
        return CRS.from_dict(proj="aeqd", lon_0=east, lat_0=north, **self._body)

    @cached_property
    def _ground(self) -> np.ndarray | None:
        """Return the Jacobian at the centre: metres east and north per unit of x, then of y."""
        if not self.local:
            return None
        (x, y), step = self.centre, min(self.steps) / 4
        points = [x - step, x + step, x, x], [y, y, y - step, y + step]
        found = np.transpose(warp.transform(self.crs, self.local, *points))
        return (found[1::2] - found[::2]) / (2 * step)

    @property
    def is_upright(self) -> bool:
        """Tell whether the map's x and y are perpendicular, and count eastward and northward."""
        if self._ground is None:
            return True
        x, y = self._ground / np.linalg.norm(self._ground, axis=1, keepdims=True)
        # The axes of a polar map both point south, or both north, each along its own meridian.
        ways = {axis["direction"] for axis in axes_of(self.crs)[:2]}
        return abs(x @ y) < _SKEWED and (len(ways) == 1 or not ways & {"west", "south"})

    @property
    def map_unit_m(self) -> float:
        """Return the length of the map's unit, or 1 if that is an angle or unknown."""
        is_angle = self.crs and self.crs.is_geographic
        return next((axis_unit(axis)[1] for axis in axes_of(self.crs) if not is_angle), 1)

    @property
    def cell_m(self) -> tuple[float, float] | None:
        """Return a cell's size along a row and along a column. None if it is off the globe."""
        nominal = self.map_unit_m * np.array(self.steps)
        is_angle = self.crs and self.crs.is_geographic
        if self._ground is None:
            return None if is_angle else (float(nominal[0]), float(nominal[1]))
        a, b, _, d, e, _ = self.transform[:6]
        true = np.linalg.norm(np.array([[a, d], [b, e]]) @ self._ground, axis=1)
        is_true = self.crs != WEB_MERCATOR and np.allclose(true, nominal, _SCALE_TOLERANCE, 0)
        across, along = nominal if is_true else true
        return float(across), float(along)


def georeference_of(transform: Affine, shape: tuple[int, int], crs: CRS | None) -> Georeference:
    """Georeference a grid. Without a CRS, guess from its cell size whether it is in degrees."""
    place = Georeference(transform, shape, crs or None)
    (x, y), step = place.centre, max(place.steps)
    if crs or abs(x) > 360 or abs(y) + place.steps[1] * (shape[0] / 2 - 1) > 90:
        return place
    corners = [transform @ (column, row) for column in (0, shape[1]) for row in (0, shape[0])]
    is_round = step >= _FINEST_LOCAL_M and math.isclose(step, round(step, 3))
    is_local = is_round and abs(np.array(corners)).max(axis=1).min() <= step
    if is_local or step >= _SURELY_METRES:
        return place
    if step < _SURELY_DEGREES:
        return Georeference(transform, shape, DEGREES)
    doubt = f"Its cellsize of {step:g} may be in degrees or metres, and no .prj says which."
    return Georeference(transform, shape, None, doubt)
