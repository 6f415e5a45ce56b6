"""The veil of a tall, sheer waterfall.

The river's own surface lies on the rock. The veil stands off from it, fans out as it falls, and
ends in a skirt of spray. Its `depth` is how dense the water is, and it fades where that is low. It
serves the look only, and all constants are set by eye.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..algorithms.mesh.geometry import lattice_quads
from ..algorithms.mesh.render_mesh import compact_indices
from ..algorithms.noise.simplex import simplex
from ..algorithms.planar.polylines import arc_lengths, clamp_to_map
from ..core.grid import smoothstep
from ..terrain.water.course import stretches
from .cave_waters import WaterPatch
from .streams import PLUNGE_SPEED, Streams, rows_of

# From x and y, counted from the map's corner, to a surface as it is drawn, or NaN where it is not.
Surface = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Water has a veil where it drops this far without a break, at this drop over run or more.
_TALL_M, _SHEER = 24, 1.7
_ACROSS = np.linspace(-1, 1, 21)
_UNDER_M = 0.1


class _Face(NamedTuple):
    """The rows of a veil, from the lip down. Each array is a column, with a value for each row."""

    place: np.ndarray
    height_m: np.ndarray
    # The share of the drop that lies behind.
    fallen: np.ndarray
    # The direction of the flow as x + iy, the river's width, and the whole drop.
    way: complex
    width_m: float
    drop_m: float


def upward_quads(vertices: np.ndarray, quads: np.ndarray) -> np.ndarray:
    """Return the quads, facing up even inside a tight bend, less those off the land."""
    a, b, c, d = (vertices[:, :2] @ [1, 1j])[quads.T]
    area = ((c - a).conj() * (d - b)).imag / 2
    quads[area < 0] = quads[area < 0, ::-1]
    return quads[(area != 0) & np.isfinite(vertices[quads, 2]).all(axis=1)]


def _on(ground: Surface, streams: Streams, places: np.ndarray) -> np.ndarray:
    places = clamp_to_map(places, streams.world.grid)
    return ground(places.real.ravel(), places.imag.ravel()).reshape(places.shape)


def _face(streams: Streams, own: slice, ground: Surface) -> _Face | None:
    """Return the face of some steep segments as the ground shows it, if it does."""
    profile = streams.profile
    line = profile.line(own.start, own.stop)
    top_m, foot_m = profile.level_m[[own.start, own.stop]]
    if top_m - foot_m < _TALL_M or line[-1] == line[0]:
        return None
    # The ground shows a sheer drop as a ramp, which starts before the lip and ends after the foot.
    way = (line[-1] - line[0]) / abs(line[-1] - line[0])
    line = np.r_[line[0] - way * streams.cell_m, line, line[-1] + 1.5 * way * streams.cell_m]
    along_m = arc_lengths(line)
    line = np.interp(np.linspace(0, along_m[-1], 200), along_m, line)
    height_m = _on(ground, streams, line)
    if (is_shown := np.isfinite(height_m)).sum() < 2:
        return None
    line, height_m = line[is_shown], np.minimum.accumulate(height_m[is_shown])
    high_m, low_m = min(top_m, height_m[0]), max(foot_m, height_m[-1])
    if high_m - low_m < _TALL_M / 2:
        return None
    rows_m = np.linspace(high_m, low_m, int(np.clip((top_m - foot_m) / 4, 16, 80)))[:, None]
    place, fallen = np.interp(-rows_m, -height_m, line), (top_m - rows_m) / (top_m - foot_m)
    return _Face(place, rows_m, fallen, way, float(profile.width_m[own].max()), top_m - foot_m)


def _noise(streams: Streams, face: _Face, number: int, across: float, down: float) -> np.ndarray:
    """Return noise on a sheet, with about so many swells across it and down it."""
    x, y = np.broadcast_arrays(across * _ACROSS / 2, down * face.height_m / face.drop_m)
    seed = streams.world.recipe["seed"] + number
    return simplex(x.astype(np.float32), y.astype(np.float32), seed, 1, 2).clip(-2, 2)


def _shape(streams: Streams, face: _Face) -> tuple[np.ndarray, np.ndarray]:
    """Return the places [row, column] of a veil, and its density at each."""
    fallen, middle, left = face.fallen, 1 - _ACROSS * _ACROSS, -1j * face.way
    skirt = smoothstep(0.78, 1, fallen) ** 2
    fan_m = min(0.8 * face.width_m + 0.02 * face.drop_m, 0.13 * face.drop_m)
    half_m = 0.62 * face.width_m + fan_m * (1.1 * fallen + 0.9 * skirt)
    half_m = half_m * (1 + 0.13 * _noise(streams, face, 1, 1.2, 3.5) * smoothstep(0, 0.2, fallen))
    centre = face.place + left * 0.2 * fan_m * fallen * _noise(streams, face, 2, 0, 1.6)
    # Plumes bulge from it, and the water is densest in them.
    plumes = _noise(streams, face, 5, 4.5, 2.2)
    out_m = fan_m * (0.15 + 0.55 * np.sqrt(fallen.clip(0)) + 0.7 * skirt) * (1 + 0.12 * plumes)
    density = (0.42 - 0.14 * smoothstep(0, 0.6, fallen) + 0.055 * plumes) * middle
    return centre + left * half_m * _ACROSS + face.way * out_m * middle, density


def _veil(streams: Streams, face: _Face, ground: Surface) -> WaterPatch:
    """Return a sheet that hangs before the rock, with its rim buried in it."""
    grid, (places, density) = streams.world.grid, _shape(streams, face)
    places = clamp_to_map(places, grid)
    rock_m, is_rim = _on(ground, streams, places), np.ones(places.shape, bool)
    is_rim[1:-1, 1:-1] = False
    clear_m = rock_m + 0.1 * streams.cell_m
    z = np.where(is_rim, rock_m - _UNDER_M, np.maximum(face.height_m, clear_m))
    vertices = (np.c_[rows_of(places.ravel()), z.ravel()] - grid.centre_m).astype(np.float32)
    used, quads = compact_indices(upward_quads(vertices, lattice_quads(*places.shape)))
    depth = np.where(is_rim, -_UNDER_M, density).astype(np.float32).ravel()
    current = np.tile(np.array([0, 0, -PLUNGE_SPEED], np.float32), (len(used), 1))
    return vertices[used], quads, depth[used], current


def veils(streams: Streams, ground: Surface) -> Iterator[WaterPatch]:
    """Yield the veils of all tall, sheer falls. Low-poly ones have none."""
    profile = streams.profile
    for own in () if streams.world.low_poly else stretches(profile.drop_m > _SHEER * profile.run_m):
        if (face := _face(streams, own, ground)) and len((veil := _veil(streams, face, ground))[0]):
            yield veil
