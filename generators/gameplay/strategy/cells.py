"""Divides the map into relaxed Voronoi cells, each with its mean height, climate and biome."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import Delaunay

from ...algorithms.noise.voronoi import cell_numbers, spacing_m
from ...algorithms.planar.distances import circumcentres
from ...algorithms.planar.lloyd import relaxed_sites
from ...algorithms.planar.polylines import sample_at
from ...core import portable
from ...core.fields import Field
from ...core.grid import Grid
from ...core.stage import Arrays, Stage, any_of
from ...schema.biomes import WATERS, Biome
from ...schema.play_tables import CELL_SIDES, CELLS, NONE, places_of
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid
from ..common.strategy_settings import CellSettings

DEFAULT_COUNT = 1500


class Sides(NamedTuple):
    """The sides of all cells, sorted by cell and then anticlockwise. Ends are x + iy in metres."""

    cell: np.ndarray
    # The neighbouring cell, or NONE at a non-wrapping edge.
    other: np.ndarray
    start: np.ndarray
    end: np.ndarray


def voronoi_edges(cells: Any, grid: Grid) -> Sides:
    """Return the Voronoi edges of `cells`, from the dual Delaunay triangulation.

    Cells near the map's edge are mirrored in it, or repeated beyond it if it wraps. A side near a
    wrapping edge may lie off the map.
    """
    count, margin_m = len(cells), 4 * spacing_m(grid, len(cells))
    points, owner = np.c_[cells.x, cells.y].astype(float), np.arange(count)
    for axis, side_m, wraps in ((0, grid.width_m, grid.wrap.x), (1, grid.length_m, grid.wrap.y)):
        copies, owners = [points], [owner]
        for edge_m, shift_m in ((0, side_m), (side_m, -side_m)):
            near = abs(points[:, axis] - edge_m) < margin_m
            copy = points[near]
            copy[:, axis] = copy[:, axis] + shift_m if wraps else 2 * edge_m - copy[:, axis]
            copies.append(copy)
            owners.append(owner[near] if wraps else np.full(len(copy), NONE))
        points, owner = np.vstack(copies), np.concatenate(owners)
    mesh, places = Delaunay(points), places_of(points)
    corners = circumcentres(*places[mesh.simplices].T)
    cell, other = (np.roll(mesh.simplices, -turn, axis=1).ravel() for turn in (1, 2))
    start, end = corners[mesh.neighbors].ravel(), corners.repeat(3)
    own = np.flatnonzero((cell < count) & (portable.absolute(end - start) > 1e-6 * grid.size_m))
    own = own[np.lexsort((portable.angle(start[own] - places[cell[own]]), cell[own]))]
    return Sides(cell[own], owner[other[own]], start[own], end[own])


def cell_sides(arrays: Arrays, grid: Grid) -> Sides:
    """Return the sides of a world's cells. A box has them stored, since it cuts through cells."""
    if CELL_SIDES.name not in arrays:
        return voronoi_edges(CELLS.read(arrays), grid)
    rows = CELL_SIDES.read(arrays)
    start, end = places_of(np.c_[rows.x, rows.y]), places_of(np.c_[rows.end_x, rows.end_y])
    return Sides(rows.cell.astype(int), rows.other.astype(int), start, end)


def mean_by_cell(
    cell: np.ndarray, values: np.ndarray, count: int, otherwise: Any = 0
) -> np.ndarray:
    """Return the mean of `values` for each of `count` cells, or `otherwise` for an empty one."""
    sizes = np.bincount(cell.ravel(), minlength=count)
    return np.where(
        sizes, np.bincount(cell.ravel(), values.ravel(), count) / sizes.clip(1), otherwise
    )


def _commonest_biomes(
    plan: PlanningGrid, cell: np.ndarray, places: np.ndarray, at_sea: np.ndarray
) -> np.ndarray:
    """Return each cell's commonest biome, preferring marine ones exactly where `at_sea`.

    The biome at its centre breaks a tie.
    """
    biome, kinds, count = plan.arrays["biome"], np.arange(len(Biome)), len(places)
    pairs = (cell * len(Biome) + plan.pick(biome)).ravel()
    votes = np.bincount(pairs, minlength=count * len(Biome)).reshape(count, -1)
    middles = sample_at(biome, plan.fine, places)[:, None] == kinds
    fitting = np.isin(kinds, WATERS[:2]) == at_sea[:, None]
    return ((votes + 0.5 * middles) * (1 + 1000 * fitting)).argmax(axis=1)


def _run(settings: CellSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    count = settings.count or DEFAULT_COUNT
    sites, (x, y) = relaxed_sites(grid.coarse(), count, settings.relaxation, seed), grid.axes_m()
    sites = sites.clip(-0.9999 * grid.centre_m[:2], 0.9999 * grid.centre_m[:2])
    field = cell_numbers(sites, grid, x, y[:, None])
    plan, places = PlanningGrid(grid, arrays), places_of(sites + grid.centre_m[:2])
    cell = plan.pick(field)

    def mean(values: np.ndarray) -> np.ndarray:
        # A cell that holds no sample of the planning grid takes the value at its centre.
        return mean_by_cell(cell, plan.mean(values), count, sample_at(values, grid, places))

    land = mean(arrays["water_kind"] != Water.SEA)
    table = CELLS.rows(
        x=places.real,
        y=places.imag,
        z=mean(arrays["height"]),
        temperature_c=mean(arrays["temperature"]),
        rain_mm=mean(arrays["rain"]),
        biome=_commonest_biomes(plan, cell, places, land < 0.5),
        land=land,
        people=NONE,
        year=NONE,
    )
    return {"cell": field, CELLS.name: table}


CELL_STAGE = Stage(
    id="cells",
    label="Cells",
    seed_key="cells",
    run=_run,
    settings=(CellSettings,),
    reads=("height", "water_kind", "temperature", "rain", "biome"),
    creates=(
        Field(
            "cell",
            "The Voronoi cell that holds the sample, as an index into `cells`",
            dtype=np.int32,
            image="number",
        ),
        *CELLS.fields,
    ),
    cost=6,
    switch=any_of("cells.count", "resources.provinces", "history.peoples"),
)
