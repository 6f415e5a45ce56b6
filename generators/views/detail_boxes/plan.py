"""Chooses the blocks of a terrain that its Detail Boxes refine, and how far."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...core.grid import Grid, sample
from ...pipeline.box import Box, deepest_zoom
from ...pipeline.world import World
from ...schema.caves import PASSAGES
from ...schema.play_tables import PATHS
from ...schema.structures import points_within
from .layout import Layout

LOW_POLY = "Low-poly facets have no finer detail. Set Land > Mesh > Style to Smooth."
DEFAULT_VERTICES = 2_000_000
# An automatic zoom is the deepest that gives a box at most this many vertices, but at least 1.
_USUAL_VERTICES = 600_000
# The owner of a block that is not refined, but is cut into triangles to meet those that are.
RIM = -1
# Land is refined over a tunnel whose floor lies this far under it, plus half a cell.
_LEAST_COVER_M = 10


class DetailBox(NamedTuple):
    bounds: Box
    # How many times the terrain's cell is halved, or 0 to choose that by the box's size.
    zoom: int = 0


class Blocks(NamedTuple):
    """Rectangles of cells, by the rows and columns of their edges."""

    south: np.ndarray
    west: np.ndarray
    north: np.ndarray
    east: np.ndarray

    def take(self, chosen: np.ndarray) -> "Blocks":
        return Blocks(*(each[chosen] for each in self))

    def span(self) -> tuple[range, range]:
        """Return the rows and columns of the samples that cover them all."""
        return (
            range(int(self.south.min()), int(self.north.max()) + 1),
            range(int(self.west.min()), int(self.east.max()) + 1),
        )

    def overlapping(self, south: float, west: float, north: float, east: float) -> np.ndarray:
        return (self.north > south) & (self.south < north) & (self.east > west) & (self.west < east)

    def corners(self, grid: Grid) -> np.ndarray:
        """Return each block's flat sample indices, anticlockwise from the south-west."""
        south, west, north, east = self
        return grid.columns * np.c_[south, south, north, north] + np.c_[west, east, east, west]


class Area(NamedTuple):
    """One box that is refined."""

    zoom: int
    # The terrain's samples under the box, and under its rim as well.
    inner: tuple[range, range]
    outer: tuple[range, range]


class Plan(NamedTuple):
    # The terrain's faces that are replaced, and their blocks in the order of their corners.
    faces: np.ndarray
    blocks: Blocks
    # Each block's index in `areas`, or `RIM`.
    owners: np.ndarray
    # From the coarsest to the finest, which wins where they overlap.
    areas: list[Area]
    # What became of each box, for the user.
    notes: list[str]


def _faces_as_blocks(layout: Layout, grid: Grid) -> Blocks:
    (south, west), side = np.divmod(layout.corners, grid.columns), 1 << layout.levels.astype(int)
    north, east = np.minimum(south + side, grid.rows - 1), np.minimum(west + side, grid.columns - 1)
    return Blocks(south, west, north, east)


def _near_caves(
    base: World, grid: Grid, faces: Blocks, holes: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Tell which faces touch the caves' mesh, and which must not be refined for the caves' sake.

    The caves are welded to the first. The second adds room for a rim, and the land over passages.
    """
    touching, spared = np.zeros((2, len(holes)), bool)
    if not holes.any():
        return touching, spared
    middles = np.c_[faces.west + faces.east, faces.south + faces.north] / 2
    sides = np.maximum(faces.east - faces.west, faces.north - faces.south)

    def gaps(places: np.ndarray, within: float) -> np.ndarray:
        reach = within + 2 * sides.max() + 2
        return KDTree(places).query(middles, p=np.inf, distance_upper_bound=reach)[0] - sides / 2

    beside = gaps(middles[holes], 0) - 0.5
    touching = beside < 0.5
    spared = beside < sides[touching].max() + 0.5
    if len(passages := PASSAGES.read(base.arrays)):
        wide = passages.width_m.max() / grid.cell_m
        spared |= gaps(PASSAGES.points(base.arrays)[:, :2] / grid.cell_m, wide) < wide
    if (within := points_within(base.arrays, is_tunnel=True)).any():
        # Finer land could dip into a tunnel where it has little cover.
        points = PATHS.points(base.arrays)[within]
        cover_m = sample(base.arrays["height"], base.grid, *points.T[:2]) - points[:, 2]
        if len(points := points[cover_m < _LEAST_COVER_M + base.cell_m / 2]):
            wide = PATHS.read(base.arrays).width_m.max() / grid.cell_m + 0.5
            spared |= gaps(points[:, :2] / grid.cell_m, wide) < wide
    return touching, spared


def _vertices(span: tuple[range, range], zoom: int) -> int:
    return (((len(span[0]) - 1) << zoom) + 1) * (((len(span[1]) - 1) << zoom) + 1)


def _zooms(
    wanted: dict[int, int], spans: dict[int, tuple[range, range]], deepest: int, budget: int
) -> dict[int, int]:
    """Return each box's zoom, or -1. The largest boxes give way until all fit the budget."""
    zooms = {}
    for number, span in spans.items():
        usual = sum(_vertices(span, zoom + 1) <= _USUAL_VERTICES for zoom in range(deepest))
        zooms[number] = min(wanted[number] or max(usual, 1), deepest)
    while True:
        counts = {n: _vertices(spans[n], zoom) for n, zoom in zooms.items() if zoom >= 0}
        if sum(counts.values()) <= budget:
            return zooms
        zooms[max(counts, key=counts.__getitem__)] -= 1


def plan_boxes(
    base: World, grid: Grid, layout: Layout, boxes: Sequence[DetailBox], budget: int
) -> Plan:
    """Return the plan for a terrain on the closed `grid`, within `budget` vertices in all."""
    faces, deepest = _faces_as_blocks(layout, grid), deepest_zoom(grid.cell_m)
    touching, spared = _near_caves(base, grid, faces, layout.holes)
    notes, inside = ["It is off the map"] * len(boxes), {}
    for number, (bounds, _) in enumerate(boxes):
        west, south, east, north = (np.array(bounds) + np.tile(grid.centre_m[:2], 2)) / grid.cell_m
        if (within := faces.overlapping(south, west, north, east)).any():
            notes[number] = "The land around caves and portals stays as it is"
            if len(own := np.flatnonzero(within & ~spared)):
                inside[number] = own
    spans = {number: faces.take(own).span() for number, own in inside.items()}
    zooms = _zooms(dict(enumerate(each.zoom for each in boxes)), spans, deepest, budget)
    owners, areas = np.full(len(spared), RIM - 1), list[Area]()
    for number in sorted(zooms, key=zooms.__getitem__):
        zoom, own, (rows, columns) = zooms[number], inside[number], spans[number]
        # On coarse chunks, even zoom 0 adds samples.
        if zoom < (0 if layout.levels[own].any() else 1):
            too_large = "It is too large for the vertices allowed. Shrink it, or allow more"
            notes[number] = too_large if deepest else "The terrain's cells are the finest there are"
            continue
        count = _vertices(spans[number], zoom)
        notes[number] = f"Zoom {zoom}: cells of {grid.cell_m / 2**zoom:.3g} m, {count:,} vertices"
        if zoom < min(boxes[number].zoom, deepest):
            notes[number] += ". More would exceed the vertices allowed"
        around = faces.overlapping(rows[0] - 1, columns[0] - 1, rows.stop, columns.stop) & ~touching
        owners[around] = np.maximum(owners[around], RIM)
        owners[own] = len(areas)
        areas.append(Area(zoom, spans[number], faces.take(around).span()))
    replaced = np.flatnonzero(owners >= RIM)
    first = replaced[np.unique(layout.corners[replaced], return_index=True)[1]]
    return Plan(replaced, faces.take(first), owners[first], areas, notes)
