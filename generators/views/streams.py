"""Flowing water for display: its currents, and ribbons for streams that are narrower than the grid.

    speed = 0.5 + 4 * sqrt(S)     in m/s, where S is the sine of the water's slope

Materials turn fast water white, so the speed also stands for turbulence: below a fall it stays high
and fades downstream. The maps draw a stream at least 1.7 cells wide, in a bed of that width. Its
ribbon lies in the bottom of that bed, at the level at which the water has its true width, and its
edges lie under the ground. These serve the look only, and all constants are set by eye.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.spatial import KDTree

from ..algorithms.mesh.geometry import lattice_quads
from ..algorithms.mesh.render_mesh import compact_indices
from ..algorithms.mesh.surface import Lattice
from ..algorithms.noise.simplex import simplex
from ..algorithms.planar.polylines import clamp_to_map, sample_at
from ..core.grid import smoothstep
from ..pipeline.world import World
from ..schema.water import Water, half_width
from ..terrain.water.channels import channel_depth
from ..terrain.water.falls.profile import Profile
from .cave_waters import WaterPatch

# From x and y, counted from the map's corner, to the height of the land as it is drawn.
Ground = Callable[[np.ndarray, np.ndarray], np.ndarray]

UNDER_SEA_M = 0.1
# A stream of fewer cells than this in width is a ribbon.
_NARROW_CELLS = 1.5
# The offsets of a ribbon's vertices from its left bank to its right, in half-widths.
_ACROSS = np.array([1.2, 0.8, -0.8, -1.2])
# What is added to those in falling water, which thins out toward its edges.
_FRINGE = np.array([0.3, -0.25, 0.25, -0.3])
# The standard deviation of a stream's width as a share of it, and the length over which it varies.
_SWELL, _SWELL_M = 0.11, 16
# The least depth of a ribbon, and how far its edges lie under the ground.
_FILM_M, _UNDER_M = 0.08, 0.06
# A segment is split into up to this many pieces, for each to drop no more than about a metre.
_MOST_PIECES = 12
# Falling water spreads by its own width in this many metres of drop, up to this many times.
_SPREAD_M, _MOST_SPREAD = 25, 3.5
_PLUNGE_SPEED = 4.2


def _speed(sine: np.ndarray) -> np.ndarray:
    return 0.5 + 4 * np.sqrt(sine.clip(0, 1))


def _rows(places: np.ndarray) -> np.ndarray:
    return np.column_stack([places.real, places.imag])


class Streams:
    """A world's rivers. The methods take places as rows of x and y from the map's centre."""

    def __init__(self, world: World) -> None:
        self._world, self._profile = world, Profile.of(world.arrays, world.period)
        profile, index = self._profile, np.arange(len(self._profile.places))
        # A river's last point goes the way of the one before it.
        start = np.maximum(np.minimum(index, profile.last - 1), profile.first)
        steps = np.c_[
            _rows(profile.offsets(start, profile.following[start])), -profile.drop_m[start]
        ]
        self._way = steps / np.linalg.norm(steps, axis=1, keepdims=True).clip(1e-6)
        # The speed that the falls above a point give it, and the factor by which they widen it.
        self._plunge, self._spread = np.zeros(len(index)), np.ones(len(index))
        for lip, foot in zip(*profile.waterfalls, strict=True):
            fallen_m = profile.level_m[lip] - profile.level_m[lip : foot + 1]
            self._spread[lip : foot + 1] = np.minimum(1 + fallen_m / _SPREAD_M, _MOST_SPREAD)
            reach_m = 1.5 * profile.width_m[foot] + 2 * np.sqrt(fallen_m[-1])
            below = np.arange(foot, profile.further(foot, reach_m) + 1)
            fading = (1 - (profile.along_m[below] - profile.along_m[foot]) / reach_m).clip(0)
            self._plunge[below] = np.maximum(self._plunge[below], _PLUNGE_SPEED * fading)
            self._spread[below] = 1 + (self._spread[foot] - 1) * np.sqrt(fading)
            self._plunge[lip + 1 : foot + 1] = _PLUNGE_SPEED
        self._is_narrow = (profile.width_m < _NARROW_CELLS * world.cell_m) & (not world.low_poly)

    def _tree(self, places: np.ndarray) -> KDTree:
        return KDTree(_rows(places) - self._world.grid.centre_m[:2])

    @cached_property
    def _points(self) -> KDTree:
        return self._tree(self._profile.places)

    def currents_at(self, places: np.ndarray) -> np.ndarray:
        """Return the velocity [n, 3] in m/s, along the nearest segment of a river."""
        if not len(self._way):
            return np.zeros((len(places), 3), np.float32)
        speed = np.maximum(_speed(-self._way[:, 2]), self._plunge)
        return (self._way * speed[:, None])[self._points.query(places)[1]].astype(np.float32)

    def currents_on(self, vertices: np.ndarray, quads: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """Like `currents_at`, by the slopes of a mesh, whose steps and pools the lines lack.

        Vertices that are not in `quads` lie still. Each depends on the quads within two of it.
        """
        current, (used, quads) = np.zeros((len(vertices), 3), np.float32), compact_indices(quads)
        if not (len(self._way) and len(used)):
            return current
        vertices, is_wet = vertices[used].astype(float), depth[used] > 0
        nearest = self._points.query(vertices[:, :2])[1]
        way = self._way[nearest, :2]
        way /= np.linalg.norm(way, axis=1, keepdims=True).clip(1e-9)
        # Fit a slope along the flow to each wet vertex's wet neighbours, by least squares.
        one = np.tile(quads, 3).ravel()
        other = np.hstack([np.roll(quads, shift, axis=1) for shift in (1, 2, 3)]).ravel()
        offsets = (vertices[other] - vertices[one]) * (is_wet[one] & is_wet[other])[:, None]
        ahead = (offsets[:, :2] * way[one]).sum(axis=1)
        rise, run = (np.bincount(one, ahead * e, len(used)) for e in (offsets[:, 2], ahead))
        slope = (-rise / run.clip(1e-6)).clip(0)
        np.maximum.at(slope, one[~is_wet[one]], slope[other[~is_wet[one]]])
        way = np.c_[way, -slope] / np.sqrt(1 + slope * slope)[:, None]
        current[used] = way * np.maximum(_speed(-way[:, 2]), self._plunge[nearest])[:, None]
        return current

    @cached_property
    def _wide(self) -> tuple[KDTree, np.ndarray]:
        """Return the places of the water that the grid can show, and how far it reaches there."""
        profile, pools, cell_m = self._profile, self._profile.plunge_pools(), self._world.cell_m
        is_wide, shows = ~self._is_narrow, pools.radius_m > _NARROW_CELLS * cell_m
        reach_m = np.hypot(0.7 * profile.width_m + 0.5 * cell_m, 0.6 * profile.run_m.max(initial=0))
        places = np.r_[profile.places[is_wide], pools.place[shows]]
        return self._tree(places), np.r_[reach_m[is_wide], 1.3 * pools.radius_m[shows], 0]

    def _is_beside_wide(self, places: np.ndarray) -> np.ndarray:
        tree, reach_m = self._wide
        away_m, nearest = tree.query(places, distance_upper_bound=reach_m.max())
        return away_m < reach_m[nearest]

    def is_ribbon(self, places: np.ndarray) -> np.ndarray:
        """Tell at which of a river's samples `ribbons` draws the water."""
        if not self._is_narrow.any():
            return np.zeros(len(places), bool)
        away_m, nearest = self._points.query(places)
        reach_m = 2 * self._world.cell_m + self._profile.run_m.max()
        return self._is_narrow[nearest] & (away_m < reach_m) & ~self._is_beside_wide(places)

    def _stretches(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yield each ribbon's points, their places, and which of them are its own.

        It runs one point on into the water at either end, or past an edge that wraps.
        """
        profile, grid, period = self._profile, self._world.grid, self._world.period
        places = clamp_to_map(profile.places, grid)
        is_own = sample_at(self._world.arrays["water_kind"], grid, places) == Water.RIVER
        is_own &= self._is_narrow & ~self._is_beside_wide(_rows(places) - grid.centre_m[:2])
        own = np.flatnonzero(is_own)
        is_apart = (np.diff(own) > 1) | (np.diff(profile.river[own]) > 0)
        is_apart |= any(period.wrap) & (abs(np.diff(places[own])) > 2 * profile.run_m[own[:-1]] + 1)
        for run in np.split(own, np.flatnonzero(is_apart) + 1) if len(own) else ():
            first = max(run[0] - 1, profile.first[run[0]])
            index = np.arange(first, profile.following[run[-1]] + 1)
            line = profile.line(first, index[-1])
            if len(index) > 1:
                yield index, line + (profile.places[run[0]] - line[run[0] - first]), is_own[index]

    def _sections(self, ground: Ground) -> Iterator[np.ndarray]:
        """Yield each ribbon's rows of place, left bank's direction, point index and ownership."""
        on_map = clamp_to_map(self._profile.places, self._world.grid)
        bed = ground(on_map.real, on_map.imag)
        for index, line, is_own in self._stretches():
            drops_m = maximum_filter1d(abs(np.diff(bed[index])), 3)
            is_steep = drops_m > 0.3 * self._world.cell_m
            pieces = np.where(is_steep, np.ceil(drops_m).clip(1, _MOST_PIECES), 1).astype(int)
            at = np.interp(np.arange(pieces.sum() + 1), np.r_[0, pieces.cumsum()], index)
            left = 1j * np.gradient(line)
            yield np.column_stack([np.interp(at, index, e) for e in (line, left, index, is_own)])

    def ribbons(self, ground: Ground | None = None) -> Iterator[WaterPatch]:
        """Yield the narrow streams, if there are any. By default they lie on the world's land."""
        world, profile, grid = self._world, self._profile, self._world.grid
        ground = ground or Lattice(world.arrays["height"], grid.cell_m).heights
        if not (self._is_narrow.any() and (stretches := list(self._sections(ground)))):
            return
        line, left, at, own = np.vstack(stretches).T
        ends, index = np.cumsum([len(each) for each in stretches]), np.arange(len(profile.places))
        width_m, spread, plunge = (
            np.interp(at.real, index, e) for e in (profile.width_m, self._spread, self._plunge)
        )
        drawn_m, depth_m = half_width(width_m, grid.cell_m), channel_depth(width_m)
        x, y = (each[None] for each in _rows(line + complex(*world.origin_m)).T)
        spread *= 1 + _SWELL * simplex(x, y, world.recipe["seed"], _SWELL_M, 2)[0].clip(-2, 2)
        half_m, left = np.minimum(spread * width_m / 2, drawn_m), left / abs(left).clip(1e-9)
        across = _ACROSS + _FRINGE * (plunge / _PLUNGE_SPEED)[:, None]
        places = clamp_to_map(line[:, None] + (left * half_m)[:, None] * across, grid)
        line = clamp_to_map(line, grid)
        quads = lattice_quads(len(line), len(_ACROSS))
        quads = quads[~np.isin(quads.min(axis=1) // len(_ACROSS), ends - 1)]

        def under(places: np.ndarray) -> np.ndarray:
            return ground(places.real.ravel(), places.imag.ravel()).reshape(places.shape)

        bed, joined = under(places), np.setdiff1d(np.arange(len(line)), ends - 1)
        run_m, slope = abs(np.diff(line)).clip(1e-3)[joined], np.zeros(len(line))
        slope[joined] = (-np.diff(bed[:, 1:3].mean(axis=1))[joined] / run_m).clip(0, 12)
        slope[ends - 1] = slope[ends - 2]
        # Where the ground bulges between two sections, the water clears it at both, and where it
        # sags, the edges sink with it.
        bulge = np.zeros((len(line) + 1, len(_ACROSS)))
        bulge[joined + 1] = (under((places[1:] + places[:-1]) / 2) - (bed[1:] + bed[:-1]) / 2)[
            joined
        ]
        lowest = (
            bed + np.maximum(bulge[1:], bulge[:-1]).clip(0) + _FILM_M * (1 + 3 * slope[:, None])
        )
        lowest = lowest[:, 1:3] + (under(line) - bed[:, 1:3].mean(axis=1)).clip(0)[:, None]
        water = Lattice(world.arrays["water_level"], grid.cell_m)
        level = water.heights(line.real, line.imag)
        even = np.maximum(level - depth_m * (1 - (half_m / drawn_m) ** 2), lowest.max(axis=1))
        for each in np.split(even[::-1], len(line) - ends[-2::-1]):
            np.fmax.accumulate(each, out=each)
        z = np.empty(places.shape)
        z[:, 1:3] = even[:, None].clip(lowest, lowest + depth_m[:, None] / 2)
        sunk = bed + np.minimum(bulge[1:], bulge[:-1]).clip(max=0) - _UNDER_M
        z[:, ::3] = np.minimum(z[:, 1:3], sunk[:, ::3])
        # An end dips under the water that it meets, or under the ground, unless it leaves the map.
        tips = np.r_[0, ends[:-1], ends - 1]
        inner = np.minimum(_rows(line[tips]), 2 * grid.centre_m[:2] - _rows(line[tips]))
        tips = tips[inner.min(axis=1) > 1e-3]
        met = water.heights(*_rows(places[tips].ravel()).T).reshape(-1, len(_ACROSS)) - UNDER_SEA_M
        met[own.real[tips] > 0] = -np.inf
        z[tips] = np.minimum(z[tips], np.maximum(met, sunk[tips]))

        # The maps show a low fall as a ramp, so the water is as fast as its line is steep.
        slope = np.maximum(slope * smoothstep(0.3, 0.6, slope), self._slopes()[at.real.astype(int)])
        way = np.c_[_rows(-1j * left), -slope] / np.sqrt(1 + slope * slope)[:, None]
        current = way * np.maximum(_speed(-way[:, 2]), plunge)[:, None]
        depth = np.where(abs(_ACROSS) < 1, 0.6 * depth_m[:, None], -_UNDER_M)
        vertices = np.c_[_rows(places.ravel()), z.ravel()] - grid.centre_m
        yield (
            vertices.astype(np.float32),
            quads,
            depth.ravel().astype(np.float32),
            current.repeat(len(_ACROSS), axis=0).astype(np.float32),
        )

    def _slopes(self) -> np.ndarray:
        return -self._way[:, 2] / np.linalg.norm(self._way[:, :2], axis=1).clip(1e-2)
