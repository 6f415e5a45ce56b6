"""Walls under a map's edge, which make the terrain look like a solid block."""

import numpy as np

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.core.srgb import parse, to_linear
from ...generators.views.framing.scenery import Scenery

_EARTH = "#4a423b"


def plinth_geometry(scenery: Scenery, vertices: np.ndarray, water_colour: str) -> Geometry:
    """Return walls of earth up to the terrain's rim, and of water from there to sea level."""
    half = vertices[:, :2].max(axis=0)
    rim = vertices[(abs(vertices[:, :2]) > half * (1 - 1e-5)).any(axis=1)]
    rim = rim[np.argsort(np.arctan2(rim[:, 1], rim[:, 0]))]
    floor, surface = rim.copy(), rim.copy()
    floor[:, 2] = scenery.floor_m
    if scenery.grid.sea_level_m is not None:
        surface[:, 2] = np.maximum(rim[:, 2], scenery.grid.sea_level_m)
    count = len(rim)
    this = np.arange(count)
    following = np.roll(this, -1)
    earth = np.column_stack([this, following, following + count, this + count])
    wet = surface[:, 2] > rim[:, 2]
    water = earth[wet | wet[following]] + count
    paints = np.array([parse(_EARTH), parse(water_colour)])
    colours = to_linear(np.repeat(paints, [len(earth), len(water)], axis=0))
    return Geometry(np.vstack([floor, rim, surface]), np.vstack([earth, water]), colours, flat=True)
