"""Finds the unit of a file's heights: as stated, else as the user sets, else that of its cells."""

import math
import re
from dataclasses import replace

import numpy as np
from rasterio.crs import CRS

from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.settings import ShapeSettings
from .places import Georeference, axes_of, axis_unit
from .raster import METRES, AmbiguityError, Raster, Unit
from .samples import FARTHEST_M, HIGHEST_SUMMIT_M, are_levels, extremes

FEET = Unit("feet", 0.3048)
US_FEET = Unit("US survey feet", 1200 / 3937)
# The keys for units in GeoTIFF and LAS files, and their codes.
MAP_UNIT_KEY, HEIGHT_UNIT_KEY = 3076, 4099
UNIT_CODES = {9001: METRES, 9002: FEET, 9003: US_FEET}
_SPELLINGS = {
    r"us ?(survey )?(ft|foot|feet)|(ft|foot) ?us": US_FEET,
    r"ft|foot|feet": FEET,
    r"m|met(er|re|ro|ri)s?": METRES,
    r"dm|decimet(er|re)s?": Unit("decimetres", 0.1),
    r"cm|centimet(er|re)s?": Unit("centimetres", 0.01),
    r"mm|millimet(er|re)s?": Unit("millimetres", 0.001),
    r"km|kilomet(er|re)s?": Unit("kilometres", 1000),
}
_SAYS_NOTHING = (
    "",
    "unknown",
    "unspecified",
    "none",
    "n a",
    "dn",
    "unitless",
    "elevation",
    "height",
)
_ADVICE = "If they are heights, set shape.file_height_unit."


def unit_named(name: str | None) -> Unit | None:
    """Parse a unit's name. None if it states nothing, and NaN metres if it is no known length."""
    words = " ".join(re.findall(r"[a-z]+", (name or "").lower()))
    for spelling, unit in _SPELLINGS.items():
        if re.search(rf"\b({spelling})\b", words):
            return unit
    return None if words in _SAYS_NOTHING else Unit(str(name)[:40], math.nan)


def vertical_unit(crs: CRS | None) -> Unit | None:
    for axis in axes_of(crs):
        if axis["direction"] in ("up", "down"):
            name, metres = axis_unit(axis)
            unit = Unit(known.name if (known := unit_named(name)) else name, metres)
            return unit if axis["direction"] == "up" else as_depth(unit)
    return None


def local_system(keys: dict[int, int]) -> CRS | None:
    """Return a local CRS for GeoTIFF keys that state a unit and no projection."""
    unit = UNIT_CODES.get(keys.get(MAP_UNIT_KEY, 0))
    return unit and CRS.from_wkt(f'LOCAL_CS["Survey",UNIT["{unit.name}",{unit.metres}]]')


def as_depth(unit: Unit) -> Unit:
    """Return the unit with its values counted downward."""
    return Unit(f"{unit.name} of depth", -unit.metres) if unit.metres > 0 else unit


def _choose(stated: Unit | None, place: Georeference | None, asked: str) -> tuple[Unit, str]:
    """Return the unit, and where it comes from."""
    wanted = None if asked == "auto" else unit_named(asked)
    if stated and not math.isnan(stated.metres):
        if wanted and not math.isclose(wanted.metres, abs(stated.metres), rel_tol=1e-4):
            raise OrogenError(
                f"It states its heights in {stated.name}, so shape.file_height_unit={asked}"
                " cannot apply. Set that to auto; shape.file_exaggeration scales any heights."
            )
        return stated, "as the file states"
    if wanted:
        return wanted, "as set"
    if stated:
        raise AmbiguityError(f"Its values are in {stated.name!r}, which is no length.", _ADVICE)
    if place and math.isclose(place.map_unit_m, FEET.metres, rel_tol=1e-4):
        return Unit(FEET.name, place.map_unit_m), "like its cells"
    return METRES, "as it states no unit"


def _void_undeclared_markers(height: np.ndarray) -> None:
    """Set undeclared no-data values to NaN, in place.

    One value above any summit is such a marker. Several show an unstated scale, and are refused.
    """
    # -999 is another common marker, unless a sea bed comes close to that depth.
    if (marked := height == -999).any() and not (abs(height[~marked] + 999) < 200).any():
        height[marked] = np.nan
    beyond = height > HIGHEST_SUMMIT_M
    if not beyond.any():
        return
    if (highest := height[beyond].max()) > height[beyond].min():
        raise AmbiguityError(
            f"It states no unit, and as metres its heights reach {highest:,.0f}, above any summit.",
            "Set shape.file_height_unit, or for 16-bit levels shape.file_white_m.",
        )
    height[beyond] = np.nan


def in_metres(raster: Raster, place: Georeference | None, settings: ShapeSettings) -> Raster:
    """Convert a raster's heights to metres, reusing its array. Grey levels are left as they are."""
    if are_levels(raster, settings):
        return raster
    unit, reason = _choose(raster.unit, place, settings.file_height_unit)
    # Some files that name a system of depths hold heights all the same.
    if unit.metres < 0 and (raster.values < 0).sum() > (raster.values > 0).sum():
        unit = Unit(unit.name.removesuffix(" of depth"), -unit.metres)
    height, offset_m = raster.values, raster.offset * unit.metres
    height *= np.float32(unit.metres)
    # Maps of the Moon and Mars may count from the planet's centre.
    if place and abs(extremes(height)[1] + offset_m - place.radius_m) < 2 * FARTHEST_M:
        offset_m -= place.radius_m
    height += np.float32(offset_m)
    if place and place.is_on_earth and unit is METRES and not raster.unit and reason != "as set":
        _void_undeclared_markers(height)
    heights = raster.heights or f"{unit.name}, {reason}"
    step = raster.step * abs(unit.metres)
    return replace(raster, values=height, like_metres=True, step=step, offset=0, heights=heights)
