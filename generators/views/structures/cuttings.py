"""Digs the cuttings that lead to portals, and opens the land where a tunnel passes through it.

At the distance e from a cutting's floor, in metres at scale 1, the ground stays within

    a = _BANK * e / (1 - e / _REACH_M)

of the path's level. A bore is cut out along the middle of the lining, which hides the cut's edge.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ...algorithms.mesh.splitting import SplitMesh, edges_of, refined, split_at_contour
from ...algorithms.planar.polylines import wrap_onto_map
from ...core.grid import Grid, smoothstep
from ...schema.structure_sizes import BORE_HALF_M, DEEPEST_SPUR_M, LINING_M, PARAPET_M, SPRING_M
from .alignment import Alignment, Land
from .layout import Viaduct
from .tunnels import CROWN_M, FADE_M, Tunnel

# Rise over run at the foot of a bank, the farthest that one reaches, and the floor's half width.
_BANK, _REACH_M, _FLOOR_HALF_M = 2.6, 4, 2.9
# The floor lies this far under the path, so that it stays under any paving.
_UNDER_M = 0.02
# The radius of the cut, how far it reaches under the path, and how far into the lining it starts.
_CUT_M, _CUT_UNDER_M, _CUT_START_M = BORE_HALF_M + LINING_M / 2, 0.8, 0.3
# At scale 1: some distances from a portal and the longest edge there, and that along a bore's cut.
_EDGES_M, _BORE_EDGE_M = ((6, 25), (1.5, 3.5)), 0.7
# How far the rock of a cutting's walls juts and recedes, and the height of their faces.
_ROUGH_M, _WALL_EDGE_M = 0.22, 2
# Ground that rises this far over a deck is dug away.
_SPUR_M = 0.15


class Stations(NamedTuple):
    """Points along cuttings or bores, with a value for each in every array."""

    place: np.ndarray
    z: np.ndarray
    forward: np.ndarray
    grade: np.ndarray
    across: np.ndarray
    upward: np.ndarray
    # The distances along the path from the start of the cutting or the bore, and to its end.
    done_m: np.ndarray
    left_m: np.ndarray
    # From 0 to 1: how much of the earthwork is done here. It fades out where a cutting ends.
    weight: np.ndarray
    # At scale 1: how far from the middle the land changes, and the longest edge that suits it.
    reach: np.ndarray
    edge: np.ndarray
    # Whether the ground may be raised here, and whether it lies near the path at all.
    fills: np.ndarray
    is_shallow: np.ndarray


class _End(NamedTuple):
    """The end of a cutting, which fades out or else is a wall behind a portal."""

    station: float
    fades: bool


def _stations(line: Alignment, start: float, end: float, grid: Grid) -> Stations:
    at = line.between(start, end, 0.5 * line.upward)
    grade, ones = line.height(at + 0.5) - line.height(at - 0.5), np.ones(len(at))
    pose = wrap_onto_map(line.place(at), grid), line.height(at), line.forward(at), grade
    scales = line.across * ones, line.upward * ones
    return Stations(
        *pose,
        *scales,
        at - start,
        end - at,
        ones,
        (_CUT_M + 1) * ones,
        _BORE_EDGE_M * ones,
        ones > 0,
        ones > 0,
    )


def _bank_width(depth: np.ndarray) -> np.ndarray:
    return depth / (_BANK + depth / _REACH_M)


def _before_portals(tunnel: Tunnel) -> Iterator[list[_End]]:
    for station, inward, cutting_m, setback_m in tunnel.portals:
        wall = station + inward * (setback_m + 3 * _CUT_START_M * tunnel.line.upward)
        yield sorted([_End(station - inward * cutting_m, True), _End(wall, False)])


def _through_spurs(deck: Viaduct, tunnels: Sequence[Tunnel], land: Land) -> Iterator[list[_End]]:
    """Yield the stretches where the ground rises through a deck, as it may on wide cells."""
    line, margin_m = deck.line, FADE_M + 1
    at = line.between(deck.start, deck.end, 0.5)
    over_m = land(line.beside(at, (-PARAPET_M, 0, PARAPET_M))).max(axis=1) - line.height(at)
    for (run,) in ndimage.find_objects(ndimage.label(over_m > _SPUR_M)[0]):
        start, end = at[run][[0, -1]].tolist()
        low = max((e.end for e in tunnels if e.end <= start), default=0)
        high = min((e.start for e in tunnels if e.start >= end), default=line.stations[-1])
        if over_m[run].max() < DEEPEST_SPUR_M:
            yield [_End(max(start - margin_m, low), True), _End(min(end + margin_m, high), True)]


def _cuttings(
    tunnels: Sequence[Tunnel], decks: Sequence[Viaduct], land: Land
) -> Iterator[Stations]:
    """Yield the cuttings of the structures on one path. Those that overlap become one."""
    line, merged = (tunnels or decks)[0].line, list[list[_End]]()
    stretches = [each for tunnel in tunnels for each in _before_portals(tunnel)]
    stretches += [each for deck in decks for each in _through_spurs(deck, tunnels, land)]
    for start, end in sorted(stretches):
        if merged and start.station < merged[-1][1].station + FADE_M:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    walls = [end.station for each in stretches for end in each if not end.fades]
    for start, end in merged:
        found = _stations(line, start.station, end.station, land.grid)
        at, fills = start.station + found.done_m, np.full(len(found.z), bool(walls))
        for deck in decks:
            fills &= (at < deck.start) | (at > deck.end)
        weight = np.ones(len(at))
        for own, away_m in ((start, found.done_m), (end, found.left_m)):
            if own.fades and all(abs(own.station - each) > FADE_M for each in walls):
                weight *= smoothstep(0, FADE_M, away_m)
        across = np.linspace(-1, 1, 9) * (_FLOOR_HALF_M + _REACH_M)
        over = (land(line.beside(at, across)) - found.z[:, None]) / line.upward
        depth = ndimage.maximum_filter1d(np.maximum(over, -over * fills[:, None]).max(axis=1), 17)
        reach = _FLOOR_HALF_M + _bank_width(depth.clip(0)) + 0.5
        from_wall = abs(at[:, None] - walls).min(axis=1, initial=np.inf) / line.upward
        edge = np.interp(from_wall, *_EDGES_M)
        yield found._replace(weight=weight, reach=reach, edge=edge, fills=fills)


def _bore(tunnel: Tunnel, land: Land) -> Stations:
    line, ends = tunnel.line, [tunnel.start - 1, tunnel.end + 1]
    for portal in tunnel.portals:
        ends[portal.inward < 0] += portal.inward * (1 + _CUT_START_M * line.upward)
    found = _stations(line, ends[0], ends[1], land.grid)
    ground = land(line.beside(ends[0] + found.done_m, np.linspace(-1, 1, 7) * (_CUT_M + 0.5)))
    over_m = (ground - found.z[:, None]) / line.upward
    is_shallow = (over_m.min(axis=1) < CROWN_M + 1) & (over_m.max(axis=1) > -_CUT_UNDER_M - 1)
    return found._replace(is_shallow=is_shallow)


class _Local(NamedTuple):
    """Points as seen from their nearest station. Lengths are in metres at scale 1."""

    at: Stations
    # The path's height beside each point, and the point's distance from its middle.
    level: np.ndarray
    aside: np.ndarray
    done: np.ndarray
    left: np.ndarray


class _Course:
    """The stations of all cuttings, or of all bores. Points are rows that start with x, y and z."""

    def __init__(self, parts: Sequence[Stations], in_plan: bool) -> None:
        self.stations = own = Stations(*map(np.concatenate, zip(*parts, strict=True)))
        self._axes = 2 if in_plan else 3
        rows = np.c_[own.place.real, own.place.imag, own.z + SPRING_M * own.upward]
        self._tree = KDTree(rows[:, : self._axes])

    def _nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._tree.query(points[:, : self._axes])

    def locate(self, points: np.ndarray) -> _Local:
        nearest = self._nearest(points)[1]
        at = Stations(*(each[nearest] for each in self.stations))
        offset = (points[:, 0] + 1j * points[:, 1] - at.place) * at.forward.conj()
        done, left = ((at.done_m + offset.real) / at.upward, (at.left_m - offset.real) / at.upward)
        level = at.z + at.grade * offset.real.clip(-1, 1)
        return _Local(at, level, abs(offset.imag) / at.across, done, left)

    def is_coarse(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Tell which edges pass within the reach of a station, and are too long for it."""
        own, found = self.stations, np.zeros(len(a), bool)
        reach_m, edge_m = own.reach * own.across, own.edge * np.sqrt(own.across * own.upward)
        lengths = np.linalg.norm((b - a)[:, :3], axis=1)
        asked = np.flatnonzero(lengths > edge_m.min())
        for share in (0.5, 0.1, 0.9, 0.3, 0.7):
            away_m, nearest = self._nearest(a[asked, :3] + share * (b - a)[asked, :3])
            beyond = (away_m - reach_m[nearest]) / lengths[asked]
            is_long = lengths[asked] > edge_m[nearest]
            found[asked] = is_long & (beyond < 0.1)
            asked = asked[is_long & (beyond >= 0.1) & (beyond < 0.5 + abs(share - 0.5))]
        return found


def _near_edges(stations: Stations, grid: Grid) -> Iterator[Stations]:
    """Yield stations, and copies of those near an edge that wraps, beyond the opposite one."""
    laps = [(-1, 0, 1) if wraps else (0,) for wraps in grid.wrap]
    margin_m = 2 * (_FLOOR_HALF_M + _REACH_M) * stations.across.max()
    for shift in (complex(x * grid.width_m, y * grid.length_m) for y in laps[0] for x in laps[1]):
        place = stations.place + shift
        beyond_m = np.maximum(
            abs(place.real - grid.width_m / 2) - grid.width_m / 2,
            abs(place.imag - grid.length_m / 2) - grid.length_m / 2,
        )
        yield Stations(*(each[beyond_m < margin_m] for each in stations._replace(place=place)))


class Excavation:
    """What all of a world's tunnels and viaducts take out of the land."""

    def __init__(self, tunnels: Sequence[Tunnel], decks: Sequence[Viaduct], land: Land) -> None:
        grid = self._grid = land.grid
        cuttings: list[Stations] = []
        lines = [each.line for each in tunnels] + [each.line for each in decks]
        for line in {id(each): each for each in lines}.values():
            own = [e for e in tunnels if e.line is line], [e for e in decks if e.line is line]
            cuttings += _cuttings(*own, land)
        cuttings, bores = (
            [copy for each in parts for copy in _near_edges(each, grid)]
            for parts in (cuttings, [_bore(each, land) for each in tunnels])
        )
        self._cuttings = _Course(cuttings, in_plan=True) if cuttings else None
        self._bores = _Course(bores, in_plan=False) if bores else None

    def discs(self, with_deep: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Return the middles, as x + iy, and the radii of discs over the land that changes."""
        places, radii = [np.empty(0, complex)], [np.empty(0)]
        for stations in (each.stations for each in (self._bores, self._cuttings) if each):
            own = stations.is_shallow | with_deep
            places.append(stations.place[own])
            radii.append((stations.reach * stations.across)[own])
        return np.concatenate(places), np.concatenate(radii)

    def touches_bore(self, points: np.ndarray, margin_m: Any) -> np.ndarray:
        """Tell which points lie within a margin of a bore."""
        if not self._bores:
            return np.zeros(len(points), bool)
        local = self._bores.locate(points)
        return self._outside_bore(points, local) * local.at.upward < margin_m

    @staticmethod
    def _outside_bore(points: np.ndarray, local: _Local) -> np.ndarray:
        """Return about the signed distance from the bore's cut, in metres at scale 1."""
        over = (points[:, 2] - local.level) / local.at.upward
        around = np.hypot(local.aside, (over - SPRING_M).clip(0)) - _CUT_M
        return np.max([around, -_CUT_UNDER_M - over, -local.done, -local.left], axis=0)

    @staticmethod
    def _beyond_floor(local: _Local) -> np.ndarray:
        return np.max([local.aside - _FLOOR_HALF_M, -local.left, -local.done], axis=0)

    def _dug(self, mesh: SplitMesh, cuttings: _Course, free: int) -> SplitMesh:
        """Grade the ground, with an edge along the top and the foot of each bank."""

        def measured(mesh: SplitMesh) -> tuple[_Local, np.ndarray, np.ndarray]:
            local = cuttings.locate(mesh.values)
            over = (mesh.values[:, 2] - local.level + _UNDER_M) / local.at.upward
            # No cave under a cutting is filled, and nothing under a viaduct.
            over *= (over > 0) | (local.at.fills & (mesh.values[:, free] > 0.99))
            return local, self._beyond_floor(local), over

        _, beyond, over = measured(mesh)
        bank = _bank_width(abs(over))
        mesh, _ = split_at_contour(mesh, beyond - bank)
        on_top = np.arange(len(beyond), len(mesh.values))
        mesh, _ = split_at_contour(mesh, measured(mesh)[1])
        local, beyond, over = measured(mesh)
        beyond = beyond.clip(0, 0.9999 * _REACH_M)
        allowance = _BANK * beyond / (1 - beyond / _REACH_M)
        drop_m = (over - over.clip(-allowance, allowance)) * local.at.upward
        drop_m *= local.at.weight
        drop_m[on_top] *= abs(over[on_top]) < 1
        mesh.values[:, 2] -= drop_m
        mesh.values[:, -1] = drop_m
        return mesh

    def apply(self, mesh: SplitMesh, intact: int) -> tuple[SplitMesh, np.ndarray]:
        """Return a patch of land as it is dug, and each vertex's height over the nearest cutting.

        The patch keeps its outline, but at the map's edge. Its values gain a last column: how far
        each vertex was lowered. The column `intact` is 1 on the land, and less in a cave.
        """
        grid = self._grid
        ends, _, uses = edges_of(mesh.faces)
        outline = mesh.values[ends[uses == 1], :3]
        edges_m = np.array([[0, 0], [grid.width_m, grid.length_m]])[:, None, None]
        on_edge = (
            (abs(outline[..., :2] - edges_m) < 1e-6 * grid.size_m).all(axis=2).any(axis=(0, 2))
        )
        whole = _keys(*outline[~on_edge].transpose(1, 0, 2))

        def refine(mesh: SplitMesh, is_coarse: Callable[..., np.ndarray]) -> SplitMesh:
            def is_split(a: np.ndarray, b: np.ndarray) -> np.ndarray:
                found = is_coarse(a, b)
                found[found] = ~np.isin(_keys(a[found], b[found]), whole)
                return found

            return refined(mesh, is_split)

        mesh = mesh._replace(values=np.c_[mesh.values, np.zeros(len(mesh.values))])
        if cuttings := self._cuttings:
            mesh = refine(self._dug(refine(mesh, cuttings.is_coarse), cuttings, intact), _is_tall)
            _roughen(mesh.values, cuttings.locate(mesh.values))
        if bores := self._bores:
            mesh = refine(mesh, partial(self._crosses, bores))
            outside = self._outside_bore(mesh.values, bores.locate(mesh.values))
            mesh, outside = split_at_contour(mesh, outside)
            mesh = mesh.only((outside[mesh.faces] >= 0).all(axis=1))
        level = cuttings.locate(mesh.values).level if cuttings else 0
        return mesh, mesh.values[:, 2] - level

    def _crosses(self, bores: _Course, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        found = bores.is_coarse(a, b)
        a, b = a[found, :3], b[found, :3]
        local = bores.locate(middles := (a + b) / 2)
        away_m = abs(self._outside_bore(middles, local)) * local.at.upward
        found[found] = away_m < 0.6 * np.linalg.norm(b - a, axis=1)
        return found


def _keys(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return what tells edges apart: their middles and their lengths, mixed into two numbers."""
    x, y, z = (a[:, :3] + b[:, :3]).T
    return x + np.pi * z + 1j * (y + np.pi * abs(a[:, :3] - b[:, :3]).sum(axis=1))


def _is_tall(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Tell which edges climb far up a cutting's wall."""
    return np.minimum(abs(a[:, 2] - b[:, 2]), abs(a[:, -1] - b[:, -1])) > _WALL_EDGE_M


def _roughen(values: np.ndarray, local: _Local) -> None:
    """Move the vertices of a cutting's walls across it, in place, by a hash of where they are."""
    x, y, z = values[:, :3].T
    noise = 2 * ((np.sin(12.9898 * x + 78.233 * y + 37.719 * z) * 43758.5453) % 1) - 1
    is_wall = smoothstep(0, 1, np.minimum(values[:, -1], z - local.level))
    shift = 1j * local.at.forward * _ROUGH_M * noise * is_wall
    values[:, 0] += shift.real
    values[:, 1] += shift.imag
