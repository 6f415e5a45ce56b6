"""Layers whose heights were made elsewhere: an image, a mesh, or the artist's sculpting."""

from dataclasses import dataclass

import numpy as np

from ...core.grid import Grid, resample
from ...core.packing import unpack
from ...core.settings import choice, metres, setting
from ...core.tiling import crossfade_edges, crossfade_widths, extend_across_seams
from ..shape.dem_repair import fill_voids
from .layer import Layer, LayerInput, Patch, height_setting, with_default
from .sources import Source


def _stretch_over_map(levels: np.ndarray, grid: Grid) -> np.ndarray:
    return grid.drape(crossfade_edges(levels, *crossfade_widths(levels, grid.wrap))).clip(0, 1)


def centre_on_grid(values: np.ndarray, width_m: float, length_m: float, grid: Grid) -> np.ndarray:
    """Centre a raster of this extent on the closed grid: cropped, resampled and padded with 0."""
    # Ignore a mismatch of up to a cell, since each resolution rounds the shorter side differently.
    slack_m = 1.01 * max(grid.cell_m, width_m / (values.shape[1] - 1))
    result = np.zeros(grid.closed().shape, np.float32)
    source: list[slice] = []
    target: list[slice] = []
    for own_m, map_m, own, count in zip(
        (length_m, width_m), (grid.length_m, grid.width_m), values.shape, result.shape, strict=True
    ):
        shared_m = min(own_m, map_m)
        for slices, side_m, samples in ((source, own_m, own), (target, map_m, count)):
            spare = (side_m - shared_m > slack_m) * (1 - shared_m / side_m) * (samples - 1) / 2
            margin = min(round(spare), (samples - 2) // 2)
            slices.append(slice(margin, samples - margin))
    result[tuple(target)] = resample(values[tuple(source)], result[tuple(target)].shape)
    return result


@dataclass(frozen=True)
class Image(Source):
    """A picture or a heightmap, stretched over the map"""

    kind = "image"

    erosion: str = with_default("erosion", "light")
    low_m: float = with_default("low_m", 0, Source)
    high_m: float = with_default("high_m", 300, Source)
    image: str = setting("file", "", "Image", "Black is low and white is high")

    def pattern(self, ground: LayerInput) -> np.ndarray:
        return _stretch_over_map(
            fill_voids(ground.files[f"file.layers.image:{self.image}"]), ground.grid
        )


@dataclass(frozen=True)
class Captured(Layer):
    """A layer that stores a packed raster of heights from Blender, and its extent."""

    handmade = True

    heights: str = setting("raster", "", "Heights", "As Blender captured them")
    width_m: float = metres(1, 1e-6, 1e9, "Width", "Their extent from west to east", captured=True)
    length_m: float = metres(
        1, 1e-6, 1e9, "Length", "Their extent from south to north", captured=True
    )


@dataclass(frozen=True)
class Sculpt(Captured):
    """What was sculpted on the terrain, as a change of height"""

    kind = "sculpt"

    erosion: str = with_default("erosion", "none")

    @property
    def has_footprint(self) -> bool:
        return True

    def lay(self, ground: LayerInput) -> Patch | None:
        change = np.nan_to_num(unpack(self.heights))
        grid = ground.grid
        change = grid.drape(
            extend_across_seams(
                centre_on_grid(change, self.width_m, self.length_m, grid), grid.wrap
            )
        )
        if self.blend not in ("add", "subtract"):
            return Patch(ground.height + change, (change != 0).astype(np.float32))
        return Patch(change, (change != 0).astype(np.float32))


_FITTED = {"only_if": (("placement", "fit"),)}


@dataclass(frozen=True)
class Mesh(Captured):
    """The top of any mesh"""

    kind = "mesh"

    blend: str = with_default("blend", "set")
    erosion: str = with_default("erosion", "light")
    placement: str = choice(
        ("fit", "in-place"), "Placement", "Stretch it over the map, or take it where it stands"
    )
    low_m: float = height_setting(
        -60, "Low", "The height of its lowest part, and around it", **_FITTED
    )
    high_m: float = height_setting(500, "High", "The height of its highest part", **_FITTED)

    @property
    def has_footprint(self) -> bool:
        return self.placement == "in-place" or super().has_footprint

    def lay(self, ground: LayerInput) -> Patch | None:
        if not (known := ~np.isnan(top := unpack(self.heights))).any():
            return None
        if self.placement == "fit":
            rise = np.nan_to_num(top - top[known].min())
            levels = _stretch_over_map(rise / max(rise.max(), np.float32(1e-9)), ground.grid)
            heights = np.float32(self.low_m) + np.float32(self.high_m - self.low_m) * levels
            return Patch(heights, span=(self.low_m, self.high_m))
        heights, cover = (
            ground.grid.drape(centre_on_grid(each, self.width_m, self.length_m, ground.grid))
            for each in (np.nan_to_num(top), known.astype(np.float32))
        )
        return Patch(heights / np.maximum(cover, np.float32(0.01)), cover.clip(0, 1))
