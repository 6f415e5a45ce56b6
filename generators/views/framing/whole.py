"""An overview that fits the whole map in the picture: from the south, then in steps around it."""

import numpy as np

from .scenery import SENSOR_MM, TREE_M, Scenery, View

_SUN_AZIMUTH, _SUN_HEIGHT = np.radians([-110, 27])
_TURN_DEGREES = 45
# Above this map size the camera looks steeply down, as in a satellite image.
FLAT_FROM_M = 60_000
# On a smaller map, trees take up much of the picture.
_TREES_COUNT_BELOW_M = 300
# The least slope from the summit up to the camera: to see the top, and to see into a crater lake.
_OVERLOOK, _INTO_CRATER = 0.05, 0.42


def _points_to_frame(scenery: Scenery, land_alone: bool) -> np.ndarray:
    """Return rows of x, y and z to keep in the picture: the dry land, or the map and its base."""
    rows, columns = (np.linspace(0, side - 1, 96).astype(int) for side in scenery.grid.shape)
    x, y = scenery.grid.axes_m()
    picked = np.ix_(rows, columns)
    points = np.stack([*np.meshgrid(x[columns], y[rows]), scenery.surface[picked]], -1)
    dry = scenery.depth[picked] == 0
    # On a coarse map, that much land can be one sample, which has no size to frame.
    if land_alone and dry.mean() > 0.02 and np.ptp(points[dry], axis=0).any():
        return points[dry]
    points = points.reshape(-1, 3)
    if scenery.grid.size_m < _TREES_COUNT_BELOW_M:
        tops = scenery.surface.flat[scenery.cells(*scenery.obstacles.T)] + TREE_M
        points = np.r_[points, np.c_[scenery.obstacles, tops]]
    return np.r_[points, points * [1, 1, 0] + [0, 0, scenery.floor_m]]


def _fit(across: np.ndarray, back: np.ndarray, tangent: float) -> tuple[float, float]:
    """Fit a 2D frustum around points in camera axes, and return its apex as (across, back).

    `tangent` is the tangent of half the field of view.
    """
    high, low = (across + tangent * back).max(), (across - tangent * back).min()
    return (high + low) / 2, (high - low) / (2 * tangent)


def fit_camera(
    subject: np.ndarray, aspect: float, bearing: float, pitch: float, lens_mm: float
) -> View:
    """Return the closest view that holds all points. `bearing` and `pitch` are in degrees."""
    bearing, pitch = np.radians([bearing, pitch]).tolist()
    ahead = np.array(
        [np.sin(bearing) * np.cos(pitch), np.cos(bearing) * np.cos(pitch), np.sin(pitch)]
    )
    side = np.array([np.cos(bearing), -np.sin(bearing), 0])
    axes = np.array([side, np.cross(side, ahead), -ahead])
    right, up, back = axes @ subject.T
    tangent = 0.93 * SENSOR_MM / 2 / lens_mm
    x, behind_x = _fit(right, back, tangent)
    y, behind_y = _fit(up, back, 0.88 * tangent * aspect)
    behind = max(behind_x, behind_y)
    # Perspective moves the land off the picture's centre, and a lens shift recentres it.
    heights = (up - y) / (behind - back) * lens_mm / SENSOR_MM
    position = tuple(np.array([x, y, behind]) @ axes)
    return View(
        position,
        bearing,
        pitch,
        lens_mm,
        bearing + _SUN_AZIMUTH,
        _SUN_HEIGHT,
        (heights.max() + heights.min()) / 2,
    )


def whole_view(scenery: Scenery, aspect: float, open_sea: bool, take: int) -> View:
    """Frame the whole map: low over `open_sea`, to show the horizon, or else from above.

    `aspect` is the picture's height over its width. Each `take` moves the camera 45 degrees round.
    """
    subject, turn = (
        _points_to_frame(scenery, open_sea or scenery.faces_south),
        take * _TURN_DEGREES % 360,
    )
    if scenery.grid.size_m > FLAT_FROM_M and not scenery.faces_south:
        return fit_camera(subject, aspect, turn, -58, 70)
    if not open_sea:
        return fit_camera(subject, aspect, turn - 8, -30, 50)
    summit = subject[subject[:, 2].argmax()]
    crater_lake = (
        (scenery.depth > 3) & (scenery.surface > 0.6 * summit[2] + 0.4 * subject[:, 2].min())
    ).any()
    # Towns and paths lie between the hills, and show only from higher up.
    for pitch in range(-40 if len(scenery.towns) else -21, -46, -1):
        view = fit_camera(subject, aspect, turn, pitch, 36 if len(scenery.towns) else 22)
        east, north, up = view.position - summit
        if up > (_INTO_CRATER if crater_lake else _OVERLOOK) * np.hypot(east, north):
            break
    return view
