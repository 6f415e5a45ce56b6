"""The plants of a tile: those of the base, stood on the finer ground.

So a zoom moves none, and `scatter.limit` holds for all tiles together. A plant is left out where
the finer ground turns out to be under water or too steep.
"""

import numpy as np

from ...core import portable
from ...core.grid import Grid
from ...core.stage import Arrays
from ...schema.caves import HOLES
from ..world import World
from .species import keep_their_ranges
from .tile import Tile


def _copies(rows: np.ndarray, tile: Tile) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the plants on a tile, and the periods [n, 2] to add to x and y."""
    index, laps = np.arange(len(rows)), np.zeros((len(rows), 2), np.int64)
    for axis in (0, 1):
        span, period = tile.spans[1 - axis], tile.grid.shape[1 - axis]
        cells = np.floor(rows[index, axis].astype(float) / tile.grid.cell_m).astype(np.int64)
        turns = np.zeros((1, 1), np.int64)
        if tile.grid.wrap[1 - axis]:
            turns = np.arange(span.start // period - 1, span.stop // period + 1)[:, None]
        cells = cells + turns * period
        turn, chosen = np.nonzero((cells >= span.start) & (cells < span.stop))
        index, laps = index[chosen], laps[chosen]
        laps[:, axis] = turns[turn, 0]
    return index, laps


def _moved(rows: np.ndarray, laps: np.ndarray, grid: Grid) -> np.ndarray:
    rows[:, :2] = rows[:, :2] + laps * (grid.width_m, grid.length_m)
    return rows


def plants_within(base: World, tile: Tile) -> dict[str, np.ndarray]:
    """Return the base's plants on the cells of a tile, as they are."""
    found = {}
    for species, rows in base.scatter.items():
        index, laps = _copies(rows, tile)
        found[f"scatter.{species}"] = _moved(rows[index], laps, tile.grid)
    return found


def _on_triangles(values: np.ndarray, cells: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Interpolate on the drawn triangles, which split a cell from its south-west corner."""
    (column, row), (u, v) = cells.T, within.T
    south_west, north_east = values[row, column], values[row + 1, column + 1]
    corner = values[row + (u <= v), column + (u > v)]
    return (
        south_west
        + np.maximum(u, v) * (corner - south_west)
        + np.minimum(u, v) * (north_east - corner)
    )


def _triangle_slopes(
    height: np.ndarray, cells: np.ndarray, within: np.ndarray, cell_m: float
) -> np.ndarray:
    """Return the slopes of the drawn triangles, in degrees."""
    (column, row), (u, v) = cells.T, within.T
    corner = height[row + (u <= v), column + (u > v)]
    first, second = corner - height[row, column], height[row + 1, column + 1] - corner
    return np.degrees(portable.arctan(portable.hypot(first, second) / np.float32(cell_m)))


def stand_plants(base: World, tile: Tile, wider: Tile, maps: Arrays) -> dict[str, np.ndarray]:
    """Return the plants of `tile`. `maps` cover `wider`, which has a margin around it."""
    grid, found = tile.grid, {}
    for species, every in base.scatter.items():
        index, laps = _copies(every, tile)
        rows = every[index]
        whole, within = np.divmod(rows[:, :2].astype(float) / grid.cell_m, 1)
        cells = (
            whole.astype(np.int64)
            + laps * grid.shape[::-1]
            - (wider.columns.start, wider.rows.start)
        )
        z, level, slope = (
            _on_triangles(maps[n], cells, within) for n in ("height", "water_level", "slope")
        )
        # A folder from a later release may hold a species that is unknown.
        population = base.species.get(species) or base.species["reeds"]
        nearest = tuple((cells + (within >= 0.5)).T[::-1])
        fits = (maps["water_depth"][nearest] == 0) & (slope <= population.steepest_degrees)
        fits &= z > level + population.traits.freeboard_m / 3
        if species in base.recipe.section("species").acting and not base.low_poly:
            known = {n: maps[n][nearest] for n in ("normal", "moisture", "forest")} | {"height": z}
            drawn = _triangle_slopes(maps["height"], cells, within, grid.cell_m)
            for each in (slope, maps["slope"][nearest], drawn):
                fits &= keep_their_ranges(base, species, rows, known | {"slope": each})
        # Facets and the mesh of a cave are the same at every zoom.
        stays = np.full(len(rows), base.low_poly)
        if (holes := base.arrays.get(HOLES)) is not None:
            column, row = (
                (rows[:, :2] // base.cell_m)
                .astype(int)
                .clip(0, np.subtract(holes.shape[::-1], 1))
                .T
            )
            fits |= (on_mesh := holes[row, column] > 0)
            stays |= on_mesh
        rows[:, 2] = np.where(stays, rows[:, 2], z)
        found[f"scatter.{species}"] = _moved(rows[fits], laps[fits], grid)
    return found
