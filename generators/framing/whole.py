"""A view from the south that just takes all of the land in."""

import numpy as np

from .scenery import SENSOR_MM, Scenery, View

_SUN = np.radians([250, 27])
# Over a map this wide, a camera looks down as a satellite does.
FLAT_FROM_M = 60_000


def _subject(scenery: Scenery, land_alone: bool) -> np.ndarray:
    rows, columns = (np.linspace(0, side - 1, 96).astype(int) for side in scenery.grid.shape)
    x, y = scenery.grid.axes_m()
    picked = np.ix_(rows, columns)
    points = np.stack([*np.meshgrid(x[columns], y[rows]), scenery.surface[picked]], -1)
    if land_alone and (dry := scenery.depth[picked] == 0).mean() > 0.02:
        return points[dry]
    points = points.reshape(-1, 3)
    return np.r_[points, points * [1, 1, 0] + [0, 0, scenery.floor_m]]


def _fit(across: np.ndarray, back: np.ndarray, tangent: float) -> tuple[float, float]:
    """Return where, across and back, a view of this half-angle touches the points on both sides."""
    high, low = (across + tangent * back).max(), (across - tangent * back).min()
    return (high + low) / 2, (high - low) / (2 * tangent)


def whole_view(scenery: Scenery, aspect: float, open_sea: bool) -> View:
    """Look low over open sea, to show the horizon, or else down on the map as on a model."""
    bearing, pitch, lens_mm = (0, -21, 24) if open_sea else (-8, -30, 50)
    if scenery.grid.size_m > FLAT_FROM_M:
        bearing, pitch, lens_mm = 0, -58, 70
    bearing, pitch = np.radians([bearing, pitch]).tolist()
    ahead = np.array([np.sin(bearing) * np.cos(pitch), np.cos(bearing) * np.cos(pitch), np.sin(pitch)])
    side = np.array([np.cos(bearing), -np.sin(bearing), 0])
    axes = np.array([side, np.cross(side, ahead), -ahead])
    right, up, back = axes @ _subject(scenery, open_sea).T
    tangent = 0.97 * SENSOR_MM / 2 / lens_mm
    x, behind_x = _fit(right, back, tangent)
    y, behind_y = _fit(up, back, 0.92 * tangent * aspect)
    behind = max(behind_x, behind_y)
    # Perspective pushes the land up the frame, and shifting the lens brings it back.
    heights = (up - y) / (behind - back) * lens_mm / SENSOR_MM
    position = tuple(np.array([x, y, behind]) @ axes)
    return View(position, bearing, pitch, lens_mm, *_SUN, (heights.max() + heights.min()) / 2)
