"""Ribbons of water for the streams that are narrower than the grid.

The maps draw a stream at least 1.7 cells wide, in a bed of that width. Its ribbon lies low in that
bed, at the level at which the water has its true width, and its edges lie under the ground. Where
the drawn ground rises above that level, the water is draped over it. These serve the look only,
and all constants are set by eye.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..algorithms.mesh.geometry import lattice_quads
from ..algorithms.mesh.render_mesh import compact_indices
from ..algorithms.mesh.surface import Lattice
from ..algorithms.noise.simplex import simplex
from ..algorithms.planar.polylines import clamp_to_map, sample_at
from ..core.grid import smoothstep
from ..schema.water import Water, half_width
from ..terrain.water.channels import channel_depth
from .cave_waters import WaterPatch
from .streams import PLUNGE_SPEED, UNDER_SEA_M, Streams, rows_of, velocity
from .veils import Surface, upward_quads, veils

# The offsets of the vertices from the left bank to the right, in half-widths, and what is added to
# them in falling water, which thins out toward its edges.
_ACROSS, _FRINGE = np.array([1.2, 0.8, -0.8, -1.2]), np.array([0.3, -0.25, 0.25, -0.3])
# The standard deviation of a stream's width as a share of it, and the length over which it varies.
_SWELL, _SWELL_M = 0.11, 16
# A tall fall fans out over about this drop, and gathers again on a ledge.
_TIER_M = 70
# The least depth of a ribbon, and how far its edges lie under the ground.
_FILM_M, _UNDER_M = 0.08, 0.06
# A steep segment is split into up to this many pieces, for each to drop about this many cells.
_MOST_PIECES, _PIECE_CELLS = 12, 0.25
_ON_EDGE_M = 0.01


class _Sections(NamedTuple):
    """The cross-sections of all ribbons, one ribbon after another."""

    # The middle and the direction of the left bank, as x + iy.
    line: np.ndarray
    left: np.ndarray
    # The place among the rivers' points, and whether it lies beyond the ribbon's own points.
    at: np.ndarray
    is_beyond: np.ndarray
    # The index after each ribbon's last section.
    ends: np.ndarray


def _heights(surface: Surface, places: np.ndarray) -> np.ndarray:
    return surface(places.real.ravel(), places.imag.ravel()).reshape(places.shape)


def _stretches(streams: Streams, is_own: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the indices and the places of each run of points.

    It goes one point on into the water at either end, or past an edge that wraps.
    """
    profile, own = streams.profile, np.flatnonzero(is_own)
    is_apart = (np.diff(own) > 1) | (np.diff(profile.river[own]) > 0)
    is_apart |= abs(np.diff(profile.places[own])) > 2 * profile.run_m[own[:-1]] + 1
    for run in np.split(own, np.flatnonzero(is_apart) + 1) if len(own) else ():
        first, last = max(run[0] - 1, profile.first[run[0]]), profile.following[run[-1]]
        if last > first:
            line = profile.line(first, last)
            yield np.arange(first, last + 1), line + (profile.places[run[0]] - line[run[0] - first])


def _sections(streams: Streams, ground: Surface) -> _Sections | None:
    world, cell_m = streams.world, streams.cell_m
    places, found = clamp_to_map(streams.profile.places, world.grid), []
    is_own = sample_at(world.arrays["water_kind"], world.grid, places) == Water.RIVER
    is_own &= streams.is_ribbon(rows_of(places) - world.grid.centre_m[:2])
    bed = _heights(ground, places)
    is_own &= np.isfinite(bed)
    for index, line in _stretches(streams, is_own):
        drops_m = maximum_filter1d(np.nan_to_num(abs(np.diff(bed[index]))), 3)
        pieces = (drops_m / (_PIECE_CELLS * cell_m)).clip(1, _MOST_PIECES)
        pieces = np.ceil(np.maximum(pieces, abs(np.diff(line)) / (0.7 * cell_m))).astype(int)
        at = np.interp(np.arange(pieces.sum() + 1), np.r_[0, pieces.cumsum()], index)
        line, left, own = (
            np.interp(at, index, e) for e in (line, 1j * np.gradient(line), is_own[index])
        )
        found.append((line, left / abs(left).clip(1e-9), at, own == 0))
    if not found:
        return None
    line, left, at, is_beyond = map(np.concatenate, zip(*found, strict=True))
    return _Sections(line, left, at, is_beyond, np.cumsum([len(each[0]) for each in found]))


def _along(values: np.ndarray, sections: _Sections) -> np.ndarray:
    """Interpolate a value of the rivers' points at the sections."""
    return np.interp(sections.at, np.arange(len(values)), values)


def _outline(streams: Streams, sections: _Sections) -> tuple[np.ndarray, np.ndarray]:
    """Return the places [section, vertex], and each section's half-width."""
    world, profile = streams.world, streams.profile
    width_m, level_m, fallen_m, plunge = (
        _along(each, sections)
        for each in (profile.width_m, profile.level_m, streams.fallen_m, streams.plunge)
    )
    x, y = (each[None] for each in rows_of(sections.line + complex(*world.origin_m)).T)
    swell, ledges, wander = (
        simplex(x, y, world.recipe["seed"] + number, scale_m, 2)[0].clip(-2, 2)
        for number, scale_m in enumerate((_SWELL_M, _TIER_M, _TIER_M))
    )
    is_tall, tier = smoothstep(20, 60, fallen_m), (0.4 * ledges - level_m / _TIER_M) % 1
    spread = 1 + np.minimum(fallen_m / 25, 1.2) * (1 + is_tall * (1.35 * tier - 1.35))
    drawn_m = half_width(width_m, streams.cell_m)
    half_m = np.minimum(spread * (1 + _SWELL * swell) * width_m / 2, drawn_m)
    across_m = half_m[:, None] * (_ACROSS + _FRINGE * (plunge / PLUNGE_SPEED)[:, None])
    across_m += (0.15 * is_tall * wander * np.minimum(drawn_m, 2 * width_m))[:, None]
    places = sections.line[:, None] + sections.left[:, None] * across_m
    # A stream that leaves the map at a slant is cut off along the edge.
    for own, middle, side_m in (
        (places.real, sections.line.real, world.grid.width_m),
        (places.imag, sections.line.imag, world.grid.length_m),
    ):
        own[middle < _ON_EDGE_M], own[middle > side_m - _ON_EDGE_M] = 0, side_m
    return clamp_to_map(places, world.grid), half_m


def _surface(
    streams: Streams,
    sections: _Sections,
    outline: tuple[np.ndarray, np.ndarray],
    ground: Surface,
    water: Surface,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights [section, vertex], and the slope of the ground at each section."""
    (places, half_m), ends, under = outline, sections.ends, partial(_heights, ground)
    bed, middle = under(places), places[:, 1:3].mean(axis=1)
    floor, is_joined = bed[:, 1:3].mean(axis=1), ~np.isin(np.arange(1, len(bed)), ends)
    slope = np.r_[-np.diff(floor) / abs(np.diff(sections.line)).clip(1e-3), 0].clip(0, 12)
    slope[ends - 1] = slope[ends - 2]
    # Where the ground bulges between two sections the water clears it, and where it sags the edges
    # sink with it.
    bulge = under((places[1:] + places[:-1]) / 2) - (bed[1:] + bed[:-1]) / 2
    bulge = np.pad(np.nan_to_num(bulge) * is_joined[:, None], ((1, 1), (0, 0)))
    sunk = bed + np.minimum(bulge[1:], bulge[:-1]).clip(max=0) - _UNDER_M
    lowest = (bed + np.maximum(bulge[1:], bulge[:-1]).clip(0))[:, 1:3]
    lowest += ((under(middle) - floor).clip(0) + _FILM_M * (1 + 3 * slope))[:, None]

    width_m = _along(streams.profile.width_m, sections)
    depth_m, share = channel_depth(width_m), half_m / half_width(width_m, streams.cell_m)
    even = np.maximum(_heights(water, middle) - depth_m * (1 - share**2), lowest.max(axis=1))
    # Water backs up behind whatever lifts it.
    for each in np.split(even, ends[:-1]):
        each[::-1] = np.fmax.accumulate(each[::-1])
    z = np.empty(places.shape)
    z[:, 1:3] = even[:, None].clip(lowest, lowest + depth_m[:, None] / 2)
    z[:, ::3] = np.minimum(z[:, 1:3], sunk[:, ::3])

    # An end dips under the water that it meets, or under the ground, unless it leaves the map.
    tips, half = np.r_[0, ends[:-1], ends - 1], streams.world.grid.centre_m[:2]
    tips = tips[(abs(rows_of(sections.line[tips]) - half) < half - _ON_EDGE_M).all(axis=1)]
    met = np.where(sections.is_beyond[tips, None], _heights(water, places[tips]), -np.inf)
    z[tips] = np.minimum(z[tips], np.maximum(met - UNDER_SEA_M, sunk[tips]))
    return z, slope


def _faces(vertices: np.ndarray, ends: np.ndarray) -> np.ndarray:
    quads = lattice_quads(ends[-1], len(_ACROSS))
    return upward_quads(vertices, quads[~np.isin(quads.min(axis=1) // len(_ACROSS), ends - 1)])


def ribbons(
    streams: Streams, ground: Surface | None = None, water: Surface | None = None
) -> Iterator[WaterPatch]:
    """Yield the veils of falls and the narrow streams. By default they lie on the world's maps."""
    world = streams.world
    ground = ground or Lattice(world.arrays["height"], world.cell_m).heights
    water = water or Lattice(world.arrays["water_level"], world.cell_m).heights
    yield from veils(streams, ground)
    if not (streams.is_narrow.any() and (sections := _sections(streams, ground))):
        return
    outline = _outline(streams, sections)
    z, slope = _surface(streams, sections, outline, ground, water)
    # The ground's slope counts only where it is a fall's, since a coarse bed is uneven.
    slope = np.fmax(slope * smoothstep(0.3, 0.6, slope), streams.slope[sections.at.astype(int)])
    current = velocity(-1j * sections.left, slope, _along(streams.plunge, sections))
    depth_m = channel_depth(_along(streams.profile.width_m, sections))
    depth = np.where(abs(_ACROSS) < 1, 0.6 * depth_m[:, None], -_UNDER_M).ravel()
    vertices = np.c_[rows_of(outline[0].ravel()), z.ravel()] - world.grid.centre_m
    vertices = vertices.astype(np.float32)
    used, quads = compact_indices(_faces(vertices, sections.ends))
    if len(used):
        yield vertices[used], quads, depth[used].astype(np.float32), current[used // len(_ACROSS)]
