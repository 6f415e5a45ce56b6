"""Views of a box that stands in its world, whose hills may hide it or shade it."""

from dataclasses import replace

import numpy as np

from .scenery import Scenery, View
from .whole import fit_camera

_LENS_MM = 26
# The share of the box's sides that is framed. The rest of the world fills the picture's corners.
_FRAMED = 0.8
_BEARINGS, _PITCHES = range(0, 360, 30), (-15, -22, -30, -40, -55, -75)
_SUN_HEIGHTS = np.radians([27, 36, 48, 62])
# Relative to the camera's bearing, in order of preference.
_SUN_AZIMUTHS = np.radians([-110, 110, -80, 80, -145, 145])


def _probes(scenery: Scenery, share: float) -> np.ndarray:
    """Return rows of x, y and z on a coarse lattice over the middle of the box, at the treetops."""
    x, y = (
        each.ravel() * share * half
        for each, half in zip(np.mgrid[-1:1:7j, -1:1:7j], scenery.grid.centre_m, strict=False)
    )
    return np.c_[x, y, scenery.tops_at(x, y)]


def _unblocked(scenery: Scenery, starts: np.ndarray, steps: np.ndarray) -> float:
    """Return the share of rays that stay above the land. `steps` are indexed [step, ray, axis]."""
    x, y, z = np.moveaxis(starts + steps, -1, 0)
    return float((scenery.tops_at(x, y) < z + 0.01 * scenery.grid.size_m).all(axis=0).mean())


def sunlit(scenery: Scenery, view: View) -> View:
    """Return the view with a low sun from the side that reaches most of the box."""
    probes, found = _probes(scenery, _FRAMED), []
    along = np.geomspace(scenery.grid.size_m / 8, scenery.world_size_m / 2, 16)[:, None, None]
    for turn, bearing in enumerate(view.bearing + _SUN_AZIMUTHS):
        for rank, height in enumerate(_SUN_HEIGHTS):
            toward = np.array([np.sin(bearing), np.cos(bearing), np.tan(height)])
            lit = _unblocked(scenery, probes, along * toward)
            found.append((lit - 0.015 * turn - 0.12 * rank, float(bearing), float(height)))
    _, bearing, height = max(found)
    return replace(view, sun_bearing=bearing, sun_height=height)


def box_view(scenery: Scenery, aspect: float, take: int) -> View:
    """Frame the box from as low as it can be seen, facing its slope.

    `aspect` is the picture's height over its width. Each `take` gives the next best side.
    """
    probes, found = _probes(scenery, _FRAMED), []
    feet = np.c_[probes[:, :2], scenery.surface.flat[scenery.cells(*probes.T[:2])]]
    rise = np.linalg.lstsq(np.c_[feet[:, :2], np.ones(len(feet))], feet[:, 2], rcond=None)[0][:2]
    shares = np.linspace(0.15, 1, 12)[:, None, None]
    for bearing in _BEARINGS:
        uphill = rise @ [np.sin(np.radians(bearing)), np.cos(np.radians(bearing))]
        views = []
        for pitch in _PITCHES:
            view = fit_camera(np.r_[probes, feet], aspect, bearing, pitch, _LENS_MM)
            x, y, z = np.array(view.position)[:, None]
            is_clear = z[0] > scenery.tops_at(x, y)[0] + 0.1 * scenery.grid.size_m
            seen = _unblocked(scenery, probes, shares * (view.position - probes))
            views.append((2 * is_clear + seen + pitch / 90 + 0.3 * np.tanh(3 * uphill), view))
        found.append(max(views, key=lambda each: each[0]))
    return sunlit(scenery, sorted(found, key=lambda each: -each[0])[take % len(found)][1])
