"""The centre line that a tunnel or a viaduct is built along, and modules laid end to end on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...algorithms.mesh.surface import Facets, Lattice
from ...algorithms.planar.polylines import (
    arc_lengths,
    clamp_to_map,
    smooth,
    unwrapped,
    wrap_onto_map,
)
from ...core.grid import Grid
from ...schema.play_tables import places_of
from ...schema.site_sizes import SPAN_M

# The columns of some `POSES`, by name, but for `place`, which is x + iy and may lie past an edge
# that wraps.
Modules = dict[str, Any]
# In path widths: the distance between an alignment's points, and how far its corners are rounded.
_STEP, _ROUNDING = 0.25, 0.5
# A narrower path gets the structures of one this wide, in metres, which a character fits through.
_NARROWEST_M = 3
# Above this scale a structure grows only in width.
_TALLEST = 1.3


@dataclass(frozen=True)
class Alignment:
    """A path with its corners rounded. A station is a distance along it, in metres."""

    # x + iy, the height and the station of each point.
    places: np.ndarray
    z: np.ndarray
    stations: np.ndarray
    # The station of each point of the path itself.
    of_points: np.ndarray
    # The scale of its structures' models, across the path and upward.
    across: float
    upward: float

    @staticmethod
    def of(points: np.ndarray, width_m: float, grid: Grid) -> "Alignment":
        line, width_m = unwrapped(places_of(points), grid), max(float(width_m), _NARROWEST_M)
        along, across = arc_lengths(line), width_m / SPAN_M
        step_m = _STEP * min(width_m, 2 * SPAN_M)
        even = np.linspace(0, along[-1], int(along[-1] / step_m) + 2)
        places = smooth(np.interp(even, along, line), _ROUNDING / _STEP)
        z = np.interp(even, along, points[:, 2])
        stations = arc_lengths(places)
        of_points = np.interp(along, even, stations)
        return Alignment(places, z, stations, of_points, across, min(across, _TALLEST))

    def place(self, stations: Any) -> Any:
        return np.interp(stations, self.stations, self.places)

    def height(self, stations: Any) -> Any:
        return np.interp(stations, self.stations, self.z)

    def under(self, joints: np.ndarray) -> np.ndarray:
        """Return heights at stations, such that no straight module between them tops the path."""
        z = self.height(joints)
        chords = np.linspace(z[:-1], z[1:], 7) - self.height(
            np.linspace(joints[:-1], joints[1:], 7)
        )
        over_m = np.pad(chords.max(axis=0), 1)
        return z - np.maximum(over_m[1:], over_m[:-1])

    def forward(self, stations: Any) -> Any:
        """Return the unit direction, as x + iy."""
        return np.exp(1j * np.angle(self.place(stations + 1) - self.place(stations - 1)))

    def between(self, start: float, end: float, step_m: float) -> np.ndarray:
        """Return evenly spaced stations, about `step_m` apart, from one to another."""
        return np.linspace(start, end, max(round(abs(end - start) / step_m), 1) + 1)

    def beside(self, stations: np.ndarray, offsets: Any) -> np.ndarray:
        """Return places [station, offset]. Offsets are to the left, in metres at scale 1."""
        left = 1j * self.across * self.forward(stations)
        return self.place(stations)[:, None] + left[:, None] * offsets


@dataclass(frozen=True)
class Land:
    """The terrain's heights at places, which may lie beyond the map."""

    surface: Lattice | Facets
    grid: Grid
    # The length over which the terrain can change from a path's bed to a hillside.
    grain_m: float

    def __call__(self, places: np.ndarray) -> np.ndarray:
        on_map = wrap_onto_map(clamp_to_map(places.ravel(), self.grid), self.grid)
        return self.surface.ground(on_map.real, on_map.imag)[0].reshape(places.shape)


def end_to_end(joints: np.ndarray, z: np.ndarray, half_m: float = 0) -> Modules:
    """Return a module between each two joints. On a bend they overlap, to meet `half_m` outside."""
    steps, rises = np.diff(joints), np.diff(z)
    turns = np.tan(abs(np.angle(steps[1:] * steps[:-1].conj())).clip(max=2) / 2)
    before, after = half_m * np.r_[0, turns], half_m * np.r_[turns, 0]
    runs = abs(steps).clip(1e-6)
    middle = (1 + (after - before) / runs) / 2
    return {
        "place": joints[:-1] + middle * steps,
        "z": z[:-1] + middle * rises,
        "yaw": np.angle(steps / 1j),
        "pitch": np.arctan2(rises, runs),
        "scale_y": np.hypot(runs, rises) * (1 + (before + after) / runs) / SPAN_M,
    }


def chosen(modules: Modules, which: np.ndarray) -> Modules:
    return {name: each[which] if np.ndim(each) else each for name, each in modules.items()}


def tiers(top: np.ndarray, ground: np.ndarray, height_m: Any) -> tuple[np.ndarray, np.ndarray]:
    """Stack tiers from each top down into the ground. Return each one's stack, and its number."""
    counts = np.ceil((top - ground) / height_m).clip(0).astype(int)
    stacks = np.arange(len(counts)).repeat(counts)
    return stacks, np.arange(len(stacks)) - (counts.cumsum() - counts)[stacks]
