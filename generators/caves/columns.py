"""Samples the world under a zone, and finds how far each column of its voxels may be carved."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..algorithms.mesh.surface import Facets
from ..algorithms.planar.polylines import sample_at
from ..core.grid import Grid, smoothstep
from ..core.memory import require_memory
from ..core.stage import Arrays
from ..terrain.geology.rock import Geology
from .frame import Frame
from .settings import CaveSettings
from .stone import Stone, new_stone
from .volume import SIDE, Volume, new_volume
from .zone_map import ZoneMap, distance_m, upsample_2x
from .zones import COVER, Zone

# An estimate of the peak memory for each fine column.
_BYTES_PER_COLUMN = 900
# Loose cover of the first depth hides the bedrock, and that of the second does not.
_BURIED_M = 4, 1.5
# In coarse columns: the uncarved border left for the seam, and the margin around protected ground.
_MARGIN, _PROTECTED_MARGIN = 3, 2.5


def _protection(*gaps_m: np.ndarray, cell_m: float) -> np.ndarray:
    """Return 1 on and beside protected ground, fading to 0, given maps of the distance to it."""
    return smoothstep(_PROTECTED_MARGIN * cell_m, cell_m, np.min(gaps_m, axis=0))


@dataclass(frozen=True)
class Columns:
    """Maps [y, x] over a zone. `top` covers the fine columns, and the others the coarse ones.

    Lengths are in metres. `cell_m` is the side of a coarse column, twice that of a fine one.
    """

    corner: complex
    cell_m: float
    top: np.ndarray
    bottom: np.ndarray
    # The distance to the zone's edge, to built ground and to fresh water.
    edge_m: np.ndarray
    unbuilt_m: np.ndarray
    dry_m: np.ndarray
    # The strength of weathering and rain from 0 to 1, from the cave layers' weights and masks. It
    # is 0 where the bedrock is buried.
    cover: np.ndarray
    strata_offset: np.ndarray

    @property
    def places(self) -> np.ndarray:
        """Return the x + iy of the coarse columns."""
        y, x = np.indices(self.edge_m.shape, sparse=True)
        return self.corner + self.cell_m * (x + 1j * y)

    @property
    def free_m(self) -> np.ndarray:
        """Return the distance to the nearest of the edge and the margins of protected ground."""
        unguarded_m = np.minimum(self.unbuilt_m, self.dry_m) - _PROTECTED_MARGIN * self.cell_m
        return np.minimum(self.edge_m, unguarded_m).clip(0)

    def stone(self, settings: CaveSettings, geology: Geology, fine: bool) -> Stone:
        """Return the rock for fine or coarse voxels."""
        low_m = float(self.top.min() + self.strata_offset.min()) - (SIDE + 1) * self.cell_m
        high_m = float(self.top.max() + self.strata_offset.max())
        return new_stone(settings, geology, low_m, high_m, self.cell_m / (1 + fine))

    def land(self, stone: Stone, sea_m: float | None, seed: int) -> ZoneMap:
        """Return fresh maps on which to plan the zone's landforms."""
        maps = self.top[::2, ::2].copy(), self.edge_m, self.unbuilt_m, self.free_m, self.bottom
        return ZoneMap(self.corner, self.cell_m, *maps, self.strata_offset, stone, sea_m, seed)

    def built(self) -> np.ndarray:
        """Return the fine columns' protection for built ground alone, without fresh water."""
        return upsample_2x(_protection(self.unbuilt_m, cell_m=self.cell_m))

    def uncarved(self, stone: Stone, fine: bool) -> tuple[Volume, Frame]:
        """Return a new volume of fine or coarse voxels, and its frame."""
        cell_m = self.cell_m
        floor_m = float(np.floor(float(self.top.min()) / cell_m - SIDE) * cell_m)
        levels = SIDE * int((float(self.top.max()) - floor_m) / cell_m / SIDE + 1.5)
        protection = _protection(self.unbuilt_m, self.dry_m, cell_m=cell_m)
        maps = [smoothstep(0, 2 * cell_m, self.edge_m), protection, self.bottom, self.strata_offset]
        erosion_mask, protection, bottom, strata_offset = map(upsample_2x, maps) if fine else maps
        step = 1 if fine else 2
        voxel_m, top = step * cell_m / 2, self.top[::step, ::step]
        limits = erosion_mask, protection, (bottom - floor_m) / voxel_m
        volume = new_volume(2 * levels // step, (top - floor_m) / voxel_m, *limits)
        return volume, Frame(
            self.corner.real, self.corner.imag, floor_m, voxel_m, strata_offset, stone
        )


def _sample_window(
    values: np.ndarray, grid: Grid, places: np.ndarray, order: int = 1
) -> np.ndarray:
    """Interpolate a field at a regular grid of x + iy, by a spline of this `order`."""
    y, x = places.imag / grid.cell_m, places.real / grid.cell_m
    first = [max(int(each.flat[0]) - 8, 0) for each in (y, x)]
    window = values[first[0] : int(y.flat[-1]) + 9, first[1] : int(x.flat[-1]) + 9]
    cells = [y - first[0], x - first[1]]
    return ndimage.map_coordinates(window, cells, np.float32, order, mode="nearest")


def _heights(grid: Grid, arrays: Arrays, places: np.ndarray, protection: np.ndarray) -> np.ndarray:
    """Return the terrain's heights at a regular grid of x + iy."""
    if len(vertices := arrays["mesh.vertices"]):
        x, y = places.real.ravel(), places.imag.ravel()
        return Facets(vertices).ground(x, y)[0].reshape(places.shape)
    # Bicubic, to match the look of smooth shading. Protected ground stays bilinear, so that it
    # still fits the water and buildings on it.
    top = _sample_window(arrays["height"], grid, places, 3)
    return (
        top + protection * (_sample_window(arrays["height"], grid, places) - top)
        if protection.any()
        else top
    )


def columns_of(zone: Zone, voxel_m: float, grid: Grid, arrays: Arrays, geology: Geology) -> Columns:
    """Sample the world under a zone. `arrays` must also hold the masks `built` and `wet`."""
    (west, south, east, north), cell_m = zone.bounds.tolist(), 2 * voxel_m
    wide, long = 2 * SIDE * np.ceil(zone.sides_m / cell_m / SIDE).astype(int)
    require_memory(wide * long, _BYTES_PER_COLUMN, f"A cave zone of {wide} by {long} voxels")
    row, column = np.ogrid[:long, :wide]
    places = complex(west, south) + voxel_m * (column + 1j * row)
    x, y = places.real[::2, ::2], places.imag[::2, ::2]
    on_map = x.clip(max=east) + 1j * y.clip(max=north)

    inside_m, depth_m = zone.inside_m(x + 1j * y)
    within_m = np.min([x - west, y - south, east - x, north - y], axis=0) - _MARGIN * cell_m
    cover = _sample_window(arrays[COVER], grid, on_map) if COVER in arrays else np.ones(x.shape)
    edge_m = np.min([inside_m, within_m, distance_m(cover > 0.02, cell_m)], axis=0)
    if "scree" in arrays:
        cover = cover * smoothstep(0.7, 0.2, _sample_window(arrays["scree"], grid, on_map))
    cover = cover * smoothstep(*_BURIED_M, _sample_window(arrays["deposit"], grid, on_map))
    # A box that is not one voxel deep would only scratch the ground.
    edge_m *= depth_m >= voxel_m
    gaps_m = [distance_m(sample_at(arrays[n], grid, on_map) == 0, cell_m) for n in ("built", "wet")]
    top = _heights(grid, arrays, places, upsample_2x(_protection(*gaps_m, cell_m=cell_m)))
    return Columns(
        complex(west, south),
        cell_m,
        top,
        bottom=top[::2, ::2] - ndimage.maximum_filter(depth_m, 3),
        edge_m=edge_m.clip(0).astype(np.float32),
        unbuilt_m=gaps_m[0],
        dry_m=gaps_m[1],
        cover=cover,
        strata_offset=_sample_window(geology.offset_m, geology.grid, on_map),
    )
