"""The settings of warmth, wind and rain."""

from dataclasses import dataclass

import numpy as np

from ...core import portable
from ...core.settings import Settings, degrees, number, setting

# The latitude at which the settings for temperature and rain hold as they are given.
REFERENCE_LATITUDE = 40


@dataclass(frozen=True)
class ClimateSettings(Settings):
    section = "climate"

    temperature_c: float = number(
        16, -40, 45, "Temperature", "The yearly mean at height 0 and latitude 40", unit="°C"
    )
    cooling_c: float = number(
        6.5, 0, 200, "Cooling", "The fall in temperature per kilometre of height", unit="°C/km"
    )
    latitude_degrees: float = degrees(
        REFERENCE_LATITUDE, -90, 90, "Latitude", "At the middle of the map. South is negative"
    )
    span_degrees: float = degrees(
        3, 0, 180, "Latitude Span", "From the south edge to the north, whatever the map's size"
    )
    rain_mm: float = number(
        1100, 0, 10_000, "Rain", "A year's rain on level land at latitude 40", unit="mm"
    )
    wind_degrees: float = degrees(90, 0, 360, "Wind From", "Its bearing: 0 is north, 90 is east")
    shadow: float = number(
        0.5, 0, 1, "Rain Shadow", "How much of the wind's water the mountains take out of it"
    )
    rain_mask: str = setting(
        "file", "", "Rain Mask", "An image over the map. White gets all of its rain, and black none"
    )

    def downwind(self) -> np.ndarray:
        """Return the unit vector (east, north) along which the wind blows."""
        bearing = np.radians(self.wind_degrees)
        return -np.array([portable.sin(bearing), portable.cos(bearing)], np.float32)
