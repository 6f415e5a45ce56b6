"""The roads that have a surface. They keep their true width at any size of cell."""

from typing import NamedTuple

import numpy as np

from ..algorithms.planar.polylines import unwrapped
from ..algorithms.planar.roadbeds import Beds
from ..core.grid import Grid, smoothstep
from ..core.stage import Arrays
from .paths import distance_to_paths
from .play_kinds import Named
from .play_tables import CROSSINGS, PATHS, STRUCTURES, places_of
from .water import half_width

# The bare ground beside a road, on both sides together.
_VERGES_M = 2


class Surface(Named):
    """The values of the column `surface` of `PATHS`. A path without one is only painted on."""

    NONE = 0
    DIRT = 1
    GRAVEL = 2
    COBBLES = 3
    ASPHALT = 4

    @property
    def cover(self) -> str:
        """Return the name of its map in `paving_covers`."""
        return f"work.paving.{self.key}"


SURFACE_COLOURS = {
    Surface.DIRT: "#8a775a",
    Surface.GRAVEL: "#a39a86",
    Surface.COBBLES: "#787470",
    Surface.ASPHALT: "#545457",
}


class PavedLine(NamedTuple):
    """A row of `PATHS`, with its line."""

    number: int
    surface: Surface
    width_m: float
    # Its points as x + iy, which run on past an edge that wraps, and their heights.
    line: np.ndarray
    z: np.ndarray
    # For each segment. A viaduct counts as a bridge.
    on_bridge: np.ndarray
    in_tunnel: np.ndarray

    def beds(self) -> Beds:
        """Return the segments that the land is cut or filled for."""
        line, z = self.line, self.z
        half_m = np.full(len(line) - 1, self.width_m / 2)
        beds = Beds(line[:-1], line[1:], z[:-1], z[1:], half_m, ~self.on_bridge)
        return beds.take(~self.in_tunnel)


def _spanned(spans: np.recarray, path: int, count: int) -> np.ndarray:
    """Tell which of a path's segments lie in one of the spans."""
    found = np.zeros(count, bool)
    for span in spans[spans.path == path]:
        found[int(span.first) : int(span.last)] = True
    return found


def paved_lines(arrays: Arrays, grid: Grid, painted_too: bool = False) -> list[PavedLine]:
    """Return a world's paths that have a surface, or all. `grid` is one period of its map."""
    if not ((paths := PATHS.read(arrays)).surface.any() or painted_too):
        return []
    crossings, built, found = CROSSINGS.read(arrays), STRUCTURES.read(arrays), []
    kinds = crossings[crossings.is_bridge > 0], *(built[built.is_tunnel == e] for e in (0, 1))
    for number, (row, points) in enumerate(zip(paths, PATHS.lines(arrays), strict=True)):
        if (row.surface or painted_too) and np.ptp(points[:, :2], axis=0).any():
            bridge, viaduct, tunnel = (_spanned(each, number, len(points) - 1) for each in kinds)
            line, z = unwrapped(places_of(points), grid), points[:, 2].astype(float)
            traits = number, Surface(int(row.surface)), float(row.width_m)
            found.append(PavedLine(*traits, line, z, bridge | viaduct, tunnel))
    return found


def without_paved(arrays: Arrays) -> dict[str, np.ndarray]:
    """Return the tables of paths, tunnels and viaducts without the paths that have a surface."""
    paths, built = PATHS.read(arrays), STRUCTURES.read(arrays)
    kept = paths.surface == 0
    built = built[kept[built.path.astype(int)]]
    built.path = (kept.cumsum() - 1)[built.path.astype(int)]
    return {
        PATHS.name: PATHS.from_records(paths[kept]),
        PATHS.points_name: PATHS.points(arrays)[kept.repeat(paths.length.astype(int))],
        STRUCTURES.name: STRUCTURES.from_records(built),
    }


def beds_of(roads: list[PavedLine]) -> Beds:
    """Return the beds of one or more roads together."""
    return Beds(*map(np.concatenate, zip(*(each.beds() for each in roads), strict=True)))


def paving_covers(
    grid: Grid, arrays: Arrays, part: tuple[range, range] | None = None
) -> dict[str, np.ndarray]:
    """Return a map from 0 to 1 for each surface in use, on the rows and columns in `part`.

    A road covers only its share of cells that are wider than it.
    """
    paths, found = PATHS.read(arrays), dict[str, np.ndarray]()
    for surface, width_m in np.unique(
        np.c_[paths.surface, paths.width_m][paths.surface > 0], axis=0
    ):
        own, name = (paths.surface == surface) & (paths.width_m == width_m), Surface(surface).cover
        gap_m = distance_to_paths(grid, arrays, grid.cell_m, own, part, on_ground=True)
        share = min((float(width_m) + _VERGES_M) / float(2 * half_width(width_m, grid.cell_m)), 1)
        cover = share * smoothstep(0.7 * grid.cell_m, -0.7 * grid.cell_m, gap_m)
        found[name] = np.maximum(found.get(name, 0), cover * (arrays["water_depth"] == 0))
    return found
