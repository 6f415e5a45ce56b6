"""Where on Earth dry land lies below sea level, and must not be flooded as if it were sea bed."""

from .places import Georeference

# West, south, east and north in degrees. None reaches the ocean.
_DEPRESSIONS = {
    "Jordan Rift": (35.15, 30.3, 35.9, 33.1),
    "Holland and Flevoland": (4.72, 51.85, 6.1, 52.9),
    "Caspian": (44.0, 36.3, 58.5, 50.5),
    "Qattara and Faiyum": (24.0, 28.4, 31.2, 30.6),
    "Sabkhat Ghuzayyil": (19.3, 29.3, 21.5, 30.1),
    "Chott Melrhir": (5.7, 33.3, 8.2, 34.7),
    "Danakil": (39.9, 13.0, 41.0, 14.55),
    "Lake Assal": (42.25, 11.6, 42.46, 11.8),
    "Turpan": (88.0, 42.2, 90.8, 43.2),
    "Death Valley": (-117.5, 35.6, -116.3, 37.0),
    "Salton Trough": (-116.5, 32.1, -115.0, 33.9),
    "Lake Enriquillo": (-72.0, 18.3, -71.25, 18.7),
    "Bajo del Gualicho": (-65.8, -40.55, -64.8, -40.1),
    "Gran Bajo de San Julián": (-68.9, -49.8, -68.0, -49.3),
    "Lake Eyre": (136.0, -29.8, 139.0, -27.0),
}


def is_landlocked(place: Georeference) -> bool:
    """Tell whether a map's centre lies in one of these depressions, or not on Earth."""
    if not place.is_on_earth:
        return True
    if not place.degrees:
        return False
    x, y = (place.degrees[0] + 180) % 360 - 180, place.degrees[1]
    return any(w <= x <= e and s <= y <= n for w, s, e, n in _DEPRESSIONS.values())
