"""The mesh of the roads that have a surface: a ribbon of their true width, whatever the cells'.

The ribbon lies just over the road's profile, and never under the drawn ground. Each side runs down
into the ground, as a bank or, where a bank would not reach it, as a retaining wall. So a road on a
slope that the cells cannot level neither floats nor tilts. All constants are set by eye.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.spatial import KDTree

from ..algorithms.mesh.geometry import Geometry, lattice_quads
from ..algorithms.mesh.raycast import heights_on
from ..algorithms.mesh.render_mesh import RenderMesh, join_meshes, render_mesh, triangles_of
from ..algorithms.mesh.surface import surface_of
from ..algorithms.planar.polylines import arc_lengths, clamp_to_map, sample_at, wrap_onto_map
from ..assets.paving import BANK, BANK_GREY, REPEAT_M, STRIP_M, WALL, strip_u
from ..caves.surface import ground_at
from ..core.grid import smoothstep
from ..core.srgb import parse, to_linear
from ..pipeline.world import World
from ..schema.pavements import SURFACE_COLOURS, PavedLine, Surface, beds_of, paved_lines
from .waters import palette_of

# The ribbon's height over the profile. Each of some roads in turn lies higher by a step, since two
# that met in one plane would render black.
LIFT_M, _STEP_M, _STEPS = 0.12, 0.012, 5
# The most that cross-sections lie apart, and the length of the pieces that an export is made of.
_SECTION_M, _PIECE_M = 3, 240
# A side falls at this rise over run, for up to this far. A wall leans by this run over rise.
_BANK_SLOPE, _WIDEST_BANK_M, _BATTER = 0.67, 5, 0.16
# The shoulder's width and fall, how far a side runs on under the ground, and a deck's thickness.
_SHOULDER_M, _FALL_M, _FOOTING_M, _DECK_M = 0.4, 0.06, 1.5, 0.3
# Ground that lies less than this under a side counts as meeting it.
_KERB_M = 0.4
# A road takes on another's slope within this distance of its edge.
_JUNCTION_M = 12
# An end slopes into the ground over this length, and a hump over higher ground has this grade.
_RAMP_M, _HUMP_GRADE = 1.5, 0.08

# From places, as x + iy, to the heights of the ground as it is drawn.
Ground = Callable[[np.ndarray], np.ndarray]


class _Sections(NamedTuple):
    """The cross-sections of one road."""

    line: np.ndarray
    # A unit vector to the left, as x + iy.
    left: np.ndarray
    z: np.ndarray
    # Its rise over run toward the left.
    tilt: np.ndarray
    along_m: np.ndarray
    # Whether each stands on the ground, and is not on a bridge or in a tunnel.
    is_grounded: np.ndarray


def _ramped(lift_m: np.ndarray, along_m: np.ndarray) -> np.ndarray:
    """Return the least lifts that are positive, no less than these, and without a step."""
    run = _HUMP_GRADE * along_m
    ahead = np.maximum.accumulate(lift_m + run) - run
    return np.maximum(ahead, np.maximum.accumulate((lift_m - run)[::-1])[::-1] + run).clip(0)


def _tilts(
    line: np.ndarray, left: np.ndarray, z: np.ndarray, others: list[PavedLine]
) -> np.ndarray:
    """Return the tilts that lay a road flush on the slope of the earlier roads that it meets."""
    if not others or not len((beds := beds_of(others)).start):
        return np.zeros(len(line))
    steps, tree = beds.end - beds.start, KDTree(np.c_[beds.start.real, beds.start.imag])
    away_m, nearest = tree.query(np.c_[line.real, line.imag])
    uphill = steps * (beds.end_m - beds.start_m) / (abs(steps) ** 2).clip(1e-9)
    share = smoothstep(_JUNCTION_M, 1, away_m - beds.half_m[nearest])
    share *= smoothstep(2.5, 1.5, abs(z - beds.start_m[nearest]))
    return share * (uphill[nearest] * left.conj()).real


def _sections(road: PavedLine, earlier: list[PavedLine], ground: Ground) -> _Sections:
    pieces = np.ceil(abs(np.diff(road.line)) / _SECTION_M).astype(int)
    index = np.arange(len(road.line))
    at = np.interp(np.arange(pieces.sum() + 1), np.r_[0, pieces.cumsum()], index)
    line, z = (np.interp(at, index, each) for each in (road.line, road.z))
    is_buried, is_clear = (
        np.r_[own[0], own[1:] & own[:-1], own[-1]]
        for own in (road.in_tunnel.repeat(pieces), (road.in_tunnel | road.on_bridge).repeat(pieces))
    )
    ahead, is_closed = np.gradient(line), abs(line[0] - line[-1]) < 0.01
    if is_closed:
        ahead[[0, -1]] = ahead[0] + ahead[-1]
    left = 1j * ahead / abs(ahead).clip(1e-9)
    # Land that was not made for the road, such as that of a coarser mesh, lifts the ribbon.
    offsets_m, tilt = np.linspace(-0.5, 0.5, 5) * road.width_m, _tilts(line, left, z, earlier)
    across, top = (
        middle[:, None] + e[:, None] * offsets_m for middle, e in ((line, left), (z, tilt))
    )
    over_m = (ground(across) - top).max(axis=1) * ~is_buried
    between_m = (ground((across[1:] + across[:-1]) / 2) - (top[1:] + top[:-1]) / 2).max(axis=1)
    between_m = np.pad(between_m * ~road.in_tunnel.repeat(pieces), 1)
    is_portal = maximum_filter1d(is_buried, 5)
    over_m = np.max([over_m, between_m[1:], between_m[:-1]], axis=0) * ~is_portal
    along_m = arc_lengths(line)
    level = road.number % _STEPS + 0.5 * along_m / along_m[-1]
    z = z + _ramped(over_m - LIFT_M / 2, along_m) + LIFT_M + _STEP_M * level
    found = _Sections(line, left, z, tilt, along_m, ~is_clear)
    return found if is_closed else _with_ramps(found)


def _with_ramps(sections: _Sections) -> _Sections:
    """Add a section beyond each end, down at the level of the road's bed."""
    found = _Sections(*(np.pad(each, 1, "edge") for each in sections))
    for end, onward_m in ((0, -_RAMP_M), (-1, _RAMP_M)):
        found.line[end] += -1j * found.left[end] * onward_m
        found.along_m[end] += onward_m
        found.z[end] -= 2 * LIFT_M
    return found


def _strip(
    sections: _Sections, offsets_m: np.ndarray, z: np.ndarray, colours: np.ndarray, uv: np.ndarray
) -> RenderMesh:
    """Return quads between rows of vertices, which lie `offsets_m` to the left, left one first."""
    places = sections.line[:, None] + sections.left[:, None] * offsets_m
    z = z + sections.tilt[:, None] * offsets_m
    vertices = np.stack(np.broadcast_arrays(places.real, places.imag, z), -1).reshape(-1, 3)
    colours = np.broadcast_to(colours, (*places.shape, 4)).reshape(-1, 4).astype(np.float32)
    uv = np.broadcast_to(uv, places.shape).ravel()
    geometry = Geometry(vertices, lattice_quads(*places.shape), colours)
    return render_mesh(geometry, uvs=(np.c_[uv.real, uv.imag].astype(np.float32),))


def _top(road: PavedLine, sections: _Sections, is_plain: bool) -> RenderMesh:
    """Return the roadway. A wide one repeats the texture's strip, mirrored."""
    lanes = 1 if road.surface != Surface.COBBLES else max(round(road.width_m / STRIP_M), 1)
    offsets_m = np.linspace(0.5, -0.5, lanes + 1) * road.width_m
    across = np.arange(lanes + 1) % 2.0
    if lanes > 1:
        # Only the outermost edges keep their kerbs.
        across[1:-1] = across[1:-1].clip(0.07, 0.93)
    v = sections.along_m[:, None] / REPEAT_M
    # Long, uneven patches hide the texture's repeat.
    shade = 0.92 + 0.05 * np.sin(1.9 * v + road.number) + 0.03 * np.sin(0.47 * v)
    colours = np.where([True, True, True, False], shade[..., None], 1)
    if is_plain:
        colours = (to_linear(parse(SURFACE_COLOURS[road.surface])) * 1.3 / BANK_GREY).clip(0, 1)
    uv = strip_u(road.surface, across) + 1j * v
    return _strip(sections, offsets_m, sections.z[:, None], colours, uv)


def _foot(sections: _Sections, edge_m: float, ground: Ground) -> tuple[np.ndarray, ...]:
    """Return how far out and down a side runs from `edge_m`, and where it is a wall."""
    out_m = np.linspace(0, _WIDEST_BANK_M, 9)
    places = sections.line[:, None] + sections.left[:, None] * (edge_m + np.sign(edge_m) * out_m)
    drop_m = sections.z[:, None] - ground(places)
    meets = drop_m <= _BANK_SLOPE * out_m + _KERB_M
    # Both are evened out along the road, since short walls and banks in turn look like teeth.
    is_wall = maximum_filter1d(~meets.any(axis=1) & sections.is_grounded, 5)
    is_wall &= maximum_filter1d(drop_m[:, 0], 5) > _KERB_M
    reach_m = uniform_filter1d(out_m[meets.argmax(axis=1)] * ~is_wall, 5) + 0.8
    tall_m = drop_m[:, :4].max(axis=1) + _FOOTING_M
    down_m = np.where(is_wall, tall_m, _BANK_SLOPE * reach_m)
    return (
        np.where(is_wall, _BATTER * tall_m, reach_m) * sections.is_grounded,
        np.where(sections.is_grounded, down_m, _DECK_M),
        is_wall | ~sections.is_grounded,
    )


def _sides(
    road: PavedLine, sections: _Sections, ground: Ground, world: World
) -> Iterator[RenderMesh]:
    """Yield the shoulders, banks and walls. Each mesh is in the order of the sections."""
    grid, z, v = world.period, sections.z[:, None], sections.along_m[:, None] / REPEAT_M
    on_map = wrap_onto_map(clamp_to_map(sections.line, grid), grid)
    soil = to_linear(sample_at(world.arrays["surface.soil"], world.grid, on_map))
    grit = to_linear(parse(SURFACE_COLOURS[min(road.surface, Surface.GRAVEL)]))
    stone = to_linear(parse(palette_of(world).rock))
    gain = np.array([1 / BANK_GREY] * 3 + [1])
    shoulder, verge, earth, stone = (
        (np.broadcast_to(each, soil.shape) * gain).clip(0, 1)
        for each in (0.5 * grit + 0.3 * soil, 0.25 * grit + 0.55 * soil, 0.75 * soil, stone)
    )
    for side in (1, -1):
        order, edge_m = np.s_[:, ::-side], side * (road.width_m / 2 + _SHOULDER_M)
        out_m, down_m, is_wall = _foot(sections, edge_m, ground)
        offsets_m = np.array([[side * road.width_m / 2, edge_m]])
        colours, uv = np.stack([shoulder, verge], 1), strip_u(BANK, np.array([0, 0.08])) + 1j * v
        heights = z - [0, _FALL_M]
        yield _strip(sections, *(each[order] for each in (offsets_m, heights, colours, uv)))
        offsets_m = edge_m + side * np.c_[0 * out_m, out_m]
        heights = z - _FALL_M - np.c_[0 * down_m, down_m]
        across = np.c_[0 * out_m, np.hypot(out_m, down_m) / STRIP_M].clip(0, 1)
        is_walled = is_wall[1:] | is_wall[:-1]
        for strip, own, top, bottom in (
            (BANK, ~is_walled, verge, earth),
            (WALL, is_walled, stone, stone),
        ):
            colours, uv = np.stack([top, bottom], 1), strip_u(strip, across) + 1j * v
            mesh = _strip(sections, *(each[order] for each in (offsets_m, heights, colours, uv)))
            yield mesh.only(own)
        # A bank ends in a footing, since the finer ground of a Detail Box may lie lower.
        footing = (
            offsets_m[:, [1, 1]],
            heights[:, 1:] - [0, 2 * _FOOTING_M],
            np.stack([earth] * 2, 1),
        )
        uv = strip_u(BANK, np.array([0.3, 0.9])) + 1j * v
        yield _strip(sections, *(each[order] for each in (*footing, uv))).only(~is_walled)


def _in_pieces(mesh: RenderMesh, world: World) -> Iterator[RenderMesh]:
    """Split a road by the squares that it runs through, and bring each piece onto the map."""
    middles = mesh.middles()[:, :2].astype(float) @ [1, 1j]
    on_map = wrap_onto_map(middles, world.period)
    shifts = np.round(on_map - middles, 2)
    keys = np.c_[shifts.real, shifts.imag, on_map.real // _PIECE_M, on_map.imag // _PIECE_M]
    found, numbers = np.unique(keys, axis=0, return_inverse=True)
    for number, (east_m, north_m, _, _) in enumerate(found):
        piece = mesh.only(numbers.ravel() == number)
        vertices = piece.vertices + np.array([east_m, north_m, 0], np.float32)
        # A road that leaves a box is cut off along its edge.
        places = clamp_to_map(vertices[:, 0] + 1j * vertices[:, 1], world.period)
        vertices[:, 0], vertices[:, 1] = places.real, places.imag
        colours = np.c_[piece.colours[:, :3], np.ones(len(vertices), np.float32)]
        if world.low_poly:
            # Facets have plain colours, so all of the mesh shows one grey point of the texture.
            piece.uvs[0][:] = strip_u(BANK, np.array(0.5)), 0.5
        yield replace(piece, vertices=vertices - world.grid.centre_m, colours=colours)


def pavement_pieces(world: World, land: Ground | None = None) -> Iterator[tuple[int, RenderMesh]]:
    """Yield each road's row in `PATHS` with the pieces of its mesh, from the map's middle.

    `land` gives the heights of another mesh than the world's own, or NaN where there is none.
    """
    if not (roads := paved_lines(world.arrays, world.period)):
        return
    surface, grid = surface_of(world.grid, world.arrays), world.period

    def ground(places: np.ndarray) -> np.ndarray:
        flat = wrap_onto_map(clamp_to_map(places.ravel(), grid), grid)
        z = ground_at(flat, surface, world.arrays)
        if land:
            z = np.where(np.isnan(other := land(flat)), z, other)
        return z.reshape(places.shape)

    for number, road in enumerate(roads):
        sections = _sections(road, roads[:number], ground)
        mesh = reduce(
            join_meshes, _sides(road, sections, ground, world), _top(road, sections, world.low_poly)
        )
        yield from ((road.number, each) for each in _in_pieces(mesh, world))


def pavement_of(world: World, land: Ground | None = None) -> RenderMesh | None:
    """Return one mesh of all roads, or None if there are none."""
    pieces = [mesh for _, mesh in pavement_pieces(world, land)]
    return reduce(join_meshes, pieces) if pieces else None


def pavement_around(box: World, land: Geometry) -> RenderMesh | None:
    """Return the roads of a box's base outside it, on the `land` around it, from its middle."""
    base, half = box.base, box.grid.centre_m[:2]

    def placed(rows: np.ndarray) -> np.ndarray:
        offsets = rows - half - np.subtract(box.origin_m, base.origin_m)
        return np.column_stack(base.period.shortest(*offsets.T))

    def ground(places: np.ndarray) -> np.ndarray:
        rows = placed(np.c_[places.real, places.imag])
        return heights_on(land.vertices, triangles_of(land.faces), rows)

    if (mesh := pavement_of(base, ground)) is None:
        return None
    mesh.vertices[:, :2] = placed(mesh.vertices[:, :2] + base.grid.centre_m[:2])
    # On a map that wraps, a quad may straddle the edge that is opposite the box.
    is_whole = (np.ptp(mesh.vertices[mesh.faces, :2], axis=1) < base.grid.centre_m[:2]).all(axis=1)
    kept = is_whole & (abs(mesh.middles()[:, :2]) > half).any(axis=1)
    return mesh.only(kept) if kept.any() else None
