"""Rivers, paths, sites and the other tables within a box.

A line that leaves the box and comes back becomes several. Rows are numbered afresh, and a column
that named a row outside the box holds `NONE`.
"""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ...algorithms.mesh.surface import Lattice
from ...core import portable
from ...core.grid import sample, smoothstep
from ...core.lazy_maps import Map
from ...core.stage import Arrays
from ...gameplay.strategy.cells import Sides, voronoi_edges
from ...schema.caves import CARVED, PASSAGES, Passage
from ...schema.play_kinds import Site, Way
from ...schema.play_tables import (
    BORDERS,
    CELL_SIDES,
    CELLS,
    CROSSINGS,
    FACTIONS,
    MIGRATIONS,
    NAVIGATION_VERTICES,
    NONE,
    PATHS,
    PEOPLES,
    PROVINCES,
    REGIONS,
    SITES,
    STRUCTURES,
    WALLS,
    Lines,
    Table,
)
from ...schema.structures import points_within
from ...schema.water import Water
from ..world import World
from .clipper import Clipper, Piece

_PLAY_LINES = PATHS, WALLS, MIGRATIONS, BORDERS


def _nearest_piece(pieces: list[Piece], line: int, place: Any) -> int:
    """Return the number of the piece of a line that comes closest to a place, or `NONE`."""
    away = {
        number: portable.hypot(*(piece.points[:, :2] - place).T).min()
        for number, piece in enumerate(pieces)
        if piece.line == line
    }
    return min(away, key=away.__getitem__, default=NONE)


def _joined(pieces: list[Piece], columns: int = 3) -> np.ndarray:
    return np.vstack([np.empty((0, columns)), *(e.points for e in pieces)]).astype(np.float32)


def crop_rivers(arrays: Arrays, clipper: Clipper) -> dict[str, np.ndarray]:
    table = arrays["rivers.table"].astype(int)
    pieces, rows = clipper.pieces(np.split(arrays["rivers.points"], table[:, 0].cumsum())[:-1]), []
    for piece in pieces:
        mouth, joins = table[piece.line, 1:] if piece.is_last else (Water.NONE, NONE)
        if mouth == Water.RIVER and not clipper.is_whole:
            joins = _nearest_piece(pieces, joins, piece.points[-1, :2])
            mouth = Water.NONE if joins == NONE else mouth
        rows.append((len(piece.points), mouth, joins))
    return {
        "rivers.points": _joined(pieces, 4),
        "rivers.table": np.array(rows, np.float32).reshape(-1, 3),
    }


def _positions(rows: Any) -> np.ndarray:
    return np.c_[rows.x, rows.y, rows.z]


def _moved(table: Table, arrays: Arrays, clipper: Clipper) -> Any:
    rows = table.read(arrays)
    rows.x, rows.y, _ = clipper.moved(_positions(rows)).T
    return rows


def _rows_of(lines: Lines, arrays: Arrays, pieces: list[Piece]) -> Any:
    rows = lines.read(arrays)[np.array([piece.line for piece in pieces], int)]
    rows.length = [len(piece.points) for piece in pieces]
    return rows


def _stretches(table: Table, arrays: Arrays, paths: list[Piece]) -> Any:
    """Return the rows of a table that starts with a path and two of its points."""
    rows = []
    for path, first, last, *rest in table.read_rows(arrays).astype(int).tolist():
        for number, piece in enumerate(paths):
            start, end = max(first - piece.first, 0), min(last - piece.first, len(piece.points) - 1)
            if piece.line == path and start < end:
                rows.append((number, start, end, *rest))
    return table.records(np.reshape(rows, (-1, len(table.columns.split()))))


def _passages(arrays: Arrays, clipper: Clipper) -> list[Piece]:
    """Return the stretches of passages that have some of the roof, and those of open slots."""
    rows = PASSAGES.read(arrays)
    return [
        piece
        for piece in clipper.pieces(PASSAGES.lines(arrays))
        if (row := rows[piece.line]).kind == Passage.SLOT
        or (row.last >= piece.first and row.first < piece.first + len(piece.points))
    ]


def _clip_sides(sides: Sides, toward: complex, edge_m: float) -> Sides:
    """Keep of each convex cell the part up to `edge_m` along the unit vector `toward`."""
    start, end = ((each / toward).real - edge_m for each in (sides.start, sides.end))
    leaves, enters = (start < 0) & (end >= 0), (start >= 0) & (end < 0)
    crossing = sides.start + (sides.end - sides.start) * start / np.where(
        start == end, 1, start - end
    )
    kept = (start < 0) | (end < 0)
    return Sides(
        np.r_[sides.cell[kept], np.sort(sides.cell[leaves])],
        np.r_[sides.other[kept], np.full(leaves.sum(), NONE)],
        # A cell that is cut has one side that leaves and one that enters, and a new one joins them.
        np.r_[
            np.where(enters, crossing, sides.start)[kept],
            crossing[leaves][sides.cell[leaves].argsort()],
        ],
        np.r_[
            np.where(leaves, crossing, sides.end)[kept],
            crossing[enters][sides.cell[enters].argsort()],
        ],
    )


def _cell_sides(cells: Any, clipper: Clipper) -> Any:
    """Return the sides of the Voronoi cells, which the sites within a box alone would not give."""
    whole, (width_m, length_m) = voronoi_edges(cells, clipper.period), clipper.sides_m
    found = [CELL_SIDES.read_rows({})]
    for x, y in clipper.shifts(np.c_[whole.start.real, whole.start.imag]):
        # Sharing each corner bit for bit keeps both of its sides on one side of an edge.
        firsts = whole.cell.searchsorted(whole.cell)
        is_last = np.diff(whole.cell, append=NONE) != 0
        start = whole.start + complex(x, y)
        following = np.where(is_last, firsts, np.arange(len(start)) + 1)
        sides = whole._replace(start=start, end=start[following])
        for toward, edge_m in ((1, width_m), (-1, 0), (1j, length_m), (-1j, 0)):
            sides = _clip_sides(sides, toward, edge_m)
        cell, other, start, end = sides
        sums = np.bincount(cell, start.real) + 1j * np.bincount(cell, start.imag)
        order = np.lexsort((portable.angle(start - sums[cell] / np.bincount(cell)[cell]), cell))
        table = np.c_[cell, other, start.real, start.imag, end.real, end.imag]
        found.append(
            table[order[portable.absolute(end - start)[order] > 1e-6 * clipper.period.size_m]]
        )
    rows = np.vstack(found)
    return CELL_SIDES.records(rows[rows[:, 0].argsort(kind="stable")])


def crop_tables(arrays: Arrays, clipper: Clipper) -> dict[str, np.ndarray]:
    """Return the tables of a playable world, and the passages of caves."""
    pieces = {lines: clipper.pieces(lines.lines(arrays)) for lines in _PLAY_LINES}
    pieces[PASSAGES] = _passages(arrays, clipper)
    rows: dict[Table, Any] = {each: _rows_of(each, arrays, own) for each, own in pieces.items()}
    rows |= {each: _moved(each, arrays, clipper) for each in (REGIONS, CELLS, PROVINCES, PEOPLES)}
    rows |= {FACTIONS: FACTIONS.read(arrays)}
    rows |= {each: _stretches(each, arrays, pieces[PATHS]) for each in (CROSSINGS, STRUCTURES)}
    for name in ("first", "last"):
        # Either may now lie beyond the points, where the roof runs on out of the box.
        rows[PASSAGES][name] -= [piece.first for piece in pieces[PASSAGES]]

    sites = _moved(SITES, arrays, clipper)
    inside = clipper.holds(_positions(sites).astype(np.float32), 1e-6 * clipper.grid.size_m)
    sites = rows[SITES] = sites[inside]
    # The last entry is for `NONE`, which is -1.
    numbers = np.r_[np.where(inside, inside.cumsum() - 1, NONE), NONE]
    for column, names_site in (
        (sites.owner, sites.kind == Site.BUILDING),
        (rows[PATHS].start, rows[PATHS].kind != Way.PATH),
        (rows[PATHS].end, rows[PATHS].kind != Way.PATH),
        (rows[MIGRATIONS].herd, ...),
        (rows[FACTIONS].site, ...),
    ):
        column[names_site] = numbers[column[names_site].astype(int)]
    for kind, lines in ((Site.GATE, PATHS), (Site.DUNGEON, PASSAGES)):
        for n in np.flatnonzero(sites.kind == kind):
            sites.owner[n] = _nearest_piece(pieces[lines], sites.owner[n], (sites.x[n], sites.y[n]))

    found = {table.name: table.from_records(each) for table, each in rows.items()}
    found |= {lines.points_name: _joined(own) for lines, own in pieces.items()}
    found = {name: each for name, each in found.items() if name in arrays}
    if CELLS.name in arrays and not clipper.is_whole:
        found[CELL_SIDES.name] = CELL_SIDES.from_records(_cell_sides(CELLS.read(arrays), clipper))
    return found


def _grounded(points: np.ndarray, arrays: Arrays, ground: np.ndarray) -> np.ndarray | int:
    """Return 1 for points on the ground, fading to 0 in a tunnel and on a viaduct."""
    if not len(rows := STRUCTURES.read(arrays)):
        return 1
    within = points_within(arrays)
    firsts = np.r_[0, PATHS.read(arrays).length.astype(int).cumsum()][rows.path.astype(int)]
    # A box may cut one short, and then its end is not on the ground either.
    within[(firsts + np.array([rows.first, rows.last])).astype(int)] = True
    reach_m = float(PATHS.read(arrays).width_m.max())
    away_m = KDTree(PATHS.points(arrays)[within]).query(points, distance_upper_bound=reach_m)[0]
    return np.where(np.isfinite(away_m), smoothstep(3, 1, abs(points[:, 2] - ground)), 1)


def stand_on(found: Arrays, base: World, clipper: Clipper, height: Map) -> dict[str, np.ndarray]:
    """Raise or lower a box's sites and lines by as much as its `height` differs from the base's.

    Whatever is over water, such as a bridge, or on carved ground stays where it is, and so do
    tunnels and viaducts.
    """
    if not any(name.startswith("play.") for name in found):
        return {}
    coarse, fine = Lattice(base.arrays["height"], base.cell_m), Lattice(height, clipper.grid.cell_m)

    def rise(points: np.ndarray) -> np.ndarray:
        x, y = clipper.on_map(points).T
        fixed = (base.arrays[name] for name in ("water_depth", CARVED) if name in base.arrays)
        is_free = sum(sample(each, base.grid, x, y) for each in fixed) == 0
        return is_free * (fine.heights(points[:, 0], points[:, 1]) - coarse.heights(x, y))

    names = NAVIGATION_VERTICES, *(lines.points_name for lines in _PLAY_LINES)
    moved = {name: found[name].copy() for name in names if name in found}
    for points in moved.values():
        points[:, 2] += rise(points) * _grounded(
            points, found, coarse.heights(*clipper.on_map(points).T)
        )
    if PATHS.name in found:
        # Tiles cut their ground to a paved road, and not the other way round.
        paths = PATHS.read(found)
        is_paved = (paths.surface > 0).repeat(paths.length.astype(int))
        moved[PATHS.points_name][is_paved] = found[PATHS.points_name][is_paved]
    if SITES.name in found:
        sites = SITES.read(found)
        sites.z += rise(_positions(sites))
        moved[SITES.name] = SITES.from_records(sites)
    return moved
