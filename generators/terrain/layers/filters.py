"""Layers that modify the heights below them."""

from dataclasses import dataclass

import numpy as np
from numba import prange

from ...algorithms.noise.perlin import perlin
from ...algorithms.noise.voronoi import random_sites
from ...core import portable
from ...core.grid import blur
from ...core.jit import kernel, parallel_kernel
from ...core.settings import Curve, metres, number, setting
from ...core.wrapping import index_range
from ..shape.stage import apply_curve
from .layer import HIGHEST_M, Layer, LayerInput, Patch, height_setting, width_setting, with_default
from .masks import between

_MAX_LUMPS = 2_000_000


@dataclass(frozen=True)
class Filter(Layer):
    blend: str = with_default("blend", "set")


@dataclass(frozen=True)
class Smooth(Filter):
    """Evens the land out"""

    kind = "smooth"

    radius_m: float = width_setting(120, "Radius", "How far around each place the land is averaged")
    low_m: float = height_setting(-12_000, "From", "Lower land stays as it is")
    high_m: float = height_setting(HIGHEST_M, "To", "Higher land stays as it is")

    def lay(self, ground: LayerInput) -> Patch:
        smoothed = blur(ground.height, self.radius_m / 2, ground.grid)
        # Fading within the interval leaves no step at its limits.
        low_m, high_m = sorted((self.low_m, self.high_m))
        fade_m = min(0.2 * (high_m - low_m), 0.1 * self.radius_m)
        return Patch(smoothed, between(ground.height, low_m + fade_m, high_m - fade_m, fade_m))


@dataclass(frozen=True)
class Stretch(Filter):
    """Raises the land and deepens the sea. Without a sea, it stretches about the mean height"""

    kind = "stretch"

    factor: float = number(1.5, 0, 20, "Factor", "Multiplies each height's distance from sea level")

    def lay(self, ground: LayerInput) -> Patch:
        level_m = ground.grid.sea_level_m
        pivot = np.float32(portable.mean(ground.height) if level_m is None else level_m)
        heights = ground.height * np.float32(self.factor)
        heights += pivot * np.float32(1 - self.factor)
        return Patch(heights)


@parallel_kernel
def _terrace(height: np.ndarray, noise: np.ndarray, terms: np.ndarray) -> None:
    """Overwrite `noise` with terraced heights, whose edges it perturbs.

    `terms` holds sea level and the step in metres, then the flatness and the unevenness. Each riser
    is a smoothstep over the fraction 1 - 0.98 flatness of its step.
    """
    shore, step, flatness, unevenness = terms[0], terms[1], terms[2], terms[3]
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    steepness = one / (one - np.float32(0.98) * flatness)
    for y in prange(height.shape[0]):
        for x in range(height.shape[1]):
            # Sea level lies halfway up a riser that gets no noise, so the coast stays in place.
            place = (height[y, x] - shore) / step + half
            whole = np.floor(place)
            stray = noise[y, x] / np.sqrt(one + noise[y, x] * noise[y, x]) * min(abs(whole), one)
            part = place - whole
            part += unevenness * stray * part * (one - part)
            t = min(max((part - half) * steepness + half, zero), one)
            noise[y, x] = shore + (whole + t * t * (np.float32(3) - t - t) - half) * step


@dataclass(frozen=True)
class Terraces(Filter):
    """Cuts slopes into level steps"""

    kind = "terraces"

    erosion: str = with_default("erosion", "none")
    step_m: float = metres(50, 0.01, HIGHEST_M, "Step", "The height from one terrace to the next")
    flatness: float = number(0.6, 0, 1, "Flatness", "The share of the ground that turns level")
    unevenness: float = number(0.4, 0, 1, "Unevenness", "How far the edges stray from a contour")

    def lay(self, ground: LayerInput) -> Patch:
        grid = ground.grid
        heights = perlin(grid, ground.seed, grid.size_m / 20, 4)
        terms = grid.sea_level_m or 0, self.step_m, self.flatness, self.unevenness
        _terrace(ground.height, heights, np.array(terms, np.float32))
        return Patch(heights)


@kernel
def _add_lumps(out: np.ndarray, lumps: np.ndarray, wrap_y: bool, wrap_x: bool) -> None:
    """Add top * (1 - r^2 / radius^2)^2 for each row of x, y, radius (in cells) and top (in m)."""
    rows, columns = out.shape
    for east, north, radius, top in lumps:
        for y in index_range(north, north, radius, rows, wrap_y):
            for x in index_range(east, east, radius, columns, wrap_x):
                near = 1 - ((x - east) ** 2 + (y - north) ** 2) / radius**2
                if near > 0:
                    out[y % rows, x % columns] += top * near * near


@dataclass(frozen=True)
class Lumps(Layer):
    """Strews round hummocks over the land"""

    kind = "lumps"

    erosion: str = with_default("erosion", "none")
    radius_m: float = width_setting(70, "Radius", "The radius of a usual lump")
    height_m: float = height_setting(10, "Height", "The height of a usual lump")
    density: float = number(0.5, 0, 1, "Density", "How closely the lumps lie")

    def lay(self, ground: LayerInput) -> Patch:
        grid, radius_m = ground.grid, min(self.radius_m, ground.grid.size_m)
        count = min(round(self.density * grid.width_m * grid.length_m / radius_m**2), _MAX_LUMPS)
        sites = (random_sites(grid, count, ground.seed) + grid.centre_m[:2]) / grid.cell_m
        size = portable.exp(np.random.default_rng(ground.seed + 1).uniform(-0.6, 0.4, count))
        lumps = np.column_stack([sites, size * radius_m / grid.cell_m, size * self.height_m])
        heights = np.zeros(grid.shape, np.float32)
        _add_lumps(heights, lumps, *grid.wrap)
        return Patch(heights)


@dataclass(frozen=True)
class HeightCurve(Filter):
    """Gives each height another, along a curve"""

    kind = "curve"

    curve: Curve = setting(
        "curve", ((0, 0), (0.5, 0.3), (1, 1)), "Curve", "Old heights across, and new ones upward"
    )
    low_m: float = height_setting(0, "Low", "The height at the curve's left and bottom")
    high_m: float = height_setting(600, "High", "The height at the curve's right and top")

    def lay(self, ground: LayerInput) -> Patch | None:
        if not (range_m := np.float32(self.high_m - self.low_m)):
            return None
        level = ((ground.height - np.float32(self.low_m)) / range_m).clip(0, 1)
        return Patch(ground.height + (apply_curve(self.curve, level) - level) * range_m)


@dataclass(frozen=True)
class Clamp(Filter):
    """Levels what lies above or below two heights"""

    kind = "clamp"

    erosion: str = with_default("erosion", "none")
    low_m: float = height_setting(-12_000, "Low", "Lower land is raised to this")
    high_m: float = height_setting(150, "High", "Higher land is cut down to this")
    rounding_m: float = metres(20, 0, HIGHEST_M, "Rounding", "Rounds the edge off over this height")

    def lay(self, ground: LayerInput) -> Patch:
        low, high = map(np.float32, sorted((self.low_m, self.high_m)))
        heights = ground.height.clip(low, high)
        if rounding := np.float32(min(self.rounding_m, float(high - low) / 2)):
            under, over = (np.maximum(rounding - abs(ground.height - at), 0) for at in (low, high))
            heights += (under * under - over * over) / (4 * rounding)
        return Patch(heights)
