"""Samples the world under a zone, and finds how far each column of its voxels may be carved."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..algorithms.mesh.surface import Facets
from ..algorithms.planar.polylines import sample_at
from ..core.grid import Grid, smoothstep
from ..core.memory import require_memory
from ..core.stage import Arrays
from ..terrain.erosion.stage import STRATA_OFFSET
from .frame import Frame
from .land import ZoneMap, distance_m
from .stone import Stone
from .volume import SIDE, Volume, new_volume
from .zones import COVER, Zone

_BYTES_PER_COLUMN = 900
# Coarse columns that stay as they are: along a zone's edge for the seam, and around guarded ground.
_MARGIN, _GUARDED = 3, 2.5


def doubled(values: np.ndarray) -> np.ndarray:
    """Return a map of the coarse columns for the fine ones."""
    for _ in range(2):
        values = values.repeat(2, axis=0)
        values[1:-1:2] = (values[:-2:2] + values[2::2]) / 2
        values = values.T
    return np.ascontiguousarray(values)


def _guard(*gaps_m: np.ndarray, cell_m: float) -> np.ndarray:
    return smoothstep(_GUARDED * cell_m, cell_m, np.min(gaps_m, axis=0))


@dataclass(frozen=True)
class Columns:
    """Maps in metres. `top` has every column, and the others the coarse ones, twice as wide."""

    corner: complex
    cell_m: float
    top: np.ndarray
    bottom: np.ndarray
    # The distance from the zone's edge, from what is built and from fresh water.
    edge_m: np.ndarray
    unbuilt_m: np.ndarray
    dry_m: np.ndarray
    # The share of weather that the user's boxes let in.
    cover: np.ndarray
    sag: np.ndarray

    def land(self, sea_m: float | None, seed: int) -> ZoneMap:
        unguarded_m = np.minimum(self.unbuilt_m, self.dry_m) - _GUARDED * self.cell_m
        free_m = np.minimum(self.edge_m, unguarded_m).clip(0)
        maps = self.top[::2, ::2].copy(), self.edge_m, self.unbuilt_m, free_m, self.bottom
        return ZoneMap(self.corner, self.cell_m, *maps, sea_m, seed)

    def built(self) -> np.ndarray:
        """Return a guard for the fine columns that leaves out fresh water."""
        return doubled(_guard(self.unbuilt_m, cell_m=self.cell_m))

    def uncarved(self, stone: Stone, fine: bool) -> tuple[Volume, Frame]:
        cell_m = self.cell_m
        floor_m = float(np.floor(float(self.top.min()) / cell_m - SIDE) * cell_m)
        levels = SIDE * int((self.top.max() - floor_m) / cell_m / SIDE + 1.5)
        guard = _guard(self.unbuilt_m, self.dry_m, cell_m=cell_m)
        maps = [smoothstep(0, 2 * cell_m, self.edge_m), guard, self.bottom, self.sag]
        freedom, guard, bottom, sag = map(doubled, maps) if fine else maps
        step = 1 if fine else 2
        voxel_m, top = step * cell_m / 2, self.top[::step, ::step]
        limits = freedom, guard, (bottom - floor_m) / voxel_m
        volume = new_volume(2 * levels // step, (top - floor_m) / voxel_m, *limits)
        return volume, Frame(self.corner.real, self.corner.imag, floor_m, voxel_m, sag, stone)


def _sampled(values: np.ndarray, grid: Grid, places: np.ndarray, order: int = 1) -> np.ndarray:
    """Return a field at a rectangle of places."""
    y, x = places.imag / grid.cell_m, places.real / grid.cell_m
    first = [max(int(each.flat[0]) - 8, 0) for each in (y, x)]
    window = values[first[0] : int(y.flat[-1]) + 9, first[1] : int(x.flat[-1]) + 9]
    cells = [y - first[0], x - first[1]]
    return ndimage.map_coordinates(window, cells, np.float32, order, mode="nearest")


def _heights(grid: Grid, arrays: Arrays, places: np.ndarray, guard: np.ndarray) -> np.ndarray:
    if len(vertices := arrays["mesh.vertices"]):
        x, y = places.real.ravel(), places.imag.ravel()
        return Facets(vertices).ground(x, y)[0].reshape(places.shape)
    # Curved, as smooth shading makes the cells look, but for what has water or buildings on it.
    top = _sampled(arrays["height"], grid, places, 3)
    return top + guard * (_sampled(arrays["height"], grid, places) - top) if guard.any() else top


def columns_of(zone: Zone, voxel_m: float, grid: Grid, arrays: Arrays) -> Columns:
    """`arrays` has the masks `built` and `wet` beside the world's own."""
    (west, south, east, north), cell_m = zone.bounds.tolist(), 2 * voxel_m
    wide, long = 2 * SIDE * np.ceil(zone.sides_m / cell_m / SIDE).astype(int)
    require_memory(wide * long, _BYTES_PER_COLUMN, f"A cave zone of {wide} by {long} voxels")
    row, column = np.ogrid[:long, :wide]
    places = complex(west, south) + voxel_m * (column + 1j * row)
    x, y = places.real[::2, ::2], places.imag[::2, ::2]
    on_map = x.clip(max=east) + 1j * y.clip(max=north)

    inside_m, depth_m = zone.inside_m(x + 1j * y)
    within_m = np.min([x - west, y - south, east - x, north - y], axis=0) - _MARGIN * cell_m
    cover = _sampled(arrays[COVER], grid, on_map) if COVER in arrays else np.ones(x.shape)
    edge_m = np.min([inside_m, within_m, distance_m(cover > 0.02, cell_m)], axis=0)
    gaps_m = [distance_m(sample_at(arrays[n], grid, on_map) == 0, cell_m) for n in ("built", "wet")]
    top = _heights(grid, arrays, places, doubled(_guard(*gaps_m, cell_m=cell_m)))
    return Columns(
        complex(west, south),
        cell_m,
        top,
        bottom=top[::2, ::2] - ndimage.maximum_filter(depth_m, 3),
        edge_m=edge_m.clip(0).astype(np.float32),
        unbuilt_m=gaps_m[0],
        dry_m=gaps_m[1],
        cover=cover,
        sag=_sampled(arrays[STRATA_OFFSET], grid.coarse(), on_map),
    )
