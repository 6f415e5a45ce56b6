"""The length on the ground of a map's units."""

import math

_RADIUS_M = 6_378_137
FOOT_M = 0.3048


def metres_per_degree(latitude: float) -> tuple[float, float]:
    """Return the length of a degree eastward and northward on the WGS 84 ellipsoid."""
    eccentricity_squared = 0.00669438
    angle = math.radians(latitude)
    # Both radii of curvature grow toward the poles, as this shrinks.
    shrink = 1 - eccentricity_squared * math.sin(angle) ** 2
    across = math.radians(_RADIUS_M) / math.sqrt(shrink)
    return across * math.cos(angle), across * (1 - eccentricity_squared) / shrink


def metres_per_mercator_unit(northing: float) -> tuple[float, float]:
    shrink = 1 / math.cosh(northing / _RADIUS_M)
    return shrink, shrink
