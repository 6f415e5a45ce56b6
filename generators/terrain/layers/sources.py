"""Layers that cover the whole map with a noise pattern, scaled between two heights."""

from dataclasses import dataclass

import numpy as np
from numba import prange

from ...algorithms.noise.perlin import perlin
from ...algorithms.noise.simplex import domain_warp, noise_on_grid, simplex
from ...algorithms.noise.voronoi import (
    at_sites,
    nearest_sites,
    random_sites,
    spacing_m,
    warped_coordinates,
)
from ...core import portable
from ...core.jit import parallel_kernel
from ...core.seeds import derive_seed
from ...core.settings import choice, integer, number
from .layer import Layer, LayerInput, Patch, height_setting, width_setting, with_default


def _to_unit_range(noise: np.ndarray) -> np.ndarray:
    """Map noise to the range 0 to 1, in place: (1 + tanh(0.6 noise)) / 2."""
    # Use a fixed tanh rather than normalising by the map's range, which varies with resolution.
    noise *= np.float32(0.6)
    portable.tanh(noise, out=noise)
    noise += 1
    noise *= np.float32(0.5)
    return noise


@dataclass(frozen=True)
class Source(Layer):
    """A layer whose `pattern` is scaled from `low_m` to `high_m`."""

    low_m: float = height_setting(-100, "Low", "The layer's height where its pattern is lowest")
    high_m: float = height_setting(100, "High", "The layer's height where its pattern is highest")

    def pattern(self, ground: LayerInput) -> np.ndarray:
        """Return a new array of values from 0 to 1."""
        raise NotImplementedError

    def lay(self, ground: LayerInput) -> Patch | None:
        heights = self.pattern(ground)
        heights *= np.float32(self.high_m - self.low_m)
        heights += np.float32(self.low_m)
        return Patch(heights, span=(self.low_m, self.high_m))


@dataclass(frozen=True)
class White(Source):
    """Independent random heights, any distance apart"""

    kind = "white"

    low_m: float = with_default("low_m", -15, Source)
    high_m: float = with_default("high_m", 15, Source)
    scale_m: float = width_setting(100, "Spacing", "The distance between two independent heights")

    def pattern(self, ground: LayerInput) -> np.ndarray:
        seed, scale_m = ground.seed, max(self.scale_m, ground.grid.cell_m / 2)

        def noise(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            # Warp the domain, or the noise's lattice would show as rows.
            places = domain_warp(x, y, seed, 2 * scale_m, 1, 0.18 * scale_m)
            return simplex(next(places), next(places), seed, scale_m, values=True)

        return _to_unit_range(noise_on_grid(ground.grid, noise))


@dataclass(frozen=True)
class Octaves(Source):
    """A source of fractal noise."""

    scale_m: float = width_setting(1200, "Scale", "The width of the largest hills")
    octaves: int = integer(6, 1, 16, "Octaves", "Layers of ever finer noise")
    persistence: float = number(
        0.5, 0, 1, "Persistence", "Each octave's strength against the one before"
    )
    lacunarity: float = number(
        2, 1, 4, "Lacunarity", "How much finer each octave is than the one before"
    )

    @property
    def series(self) -> tuple[float, int, float, float]:
        return self.scale_m, self.octaves, self.persistence, self.lacunarity


@dataclass(frozen=True)
class Perlin(Octaves):
    """Rolling hills"""

    kind = "perlin"

    def pattern(self, ground: LayerInput) -> np.ndarray:
        return _to_unit_range(perlin(ground.grid, ground.seed, *self.series))


@dataclass(frozen=True)
class Simplex(Octaves):
    """Rolling hills, rounder and more even than Perlin's"""

    kind = "simplex"

    def pattern(self, ground: LayerInput) -> np.ndarray:
        return _to_unit_range(
            noise_on_grid(ground.grid, lambda x, y: simplex(x, y, ground.seed, *self.series))
        )


@dataclass(frozen=True)
class Warp(Octaves):
    """Hills that are swirled by other noise, like folded rock"""

    kind = "warp"

    warp: float = number(0.3, 0, 1, "Warp", "How far the noise is pushed about")

    def pattern(self, ground: LayerInput) -> np.ndarray:
        def noise(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            east, north = domain_warp(
                x, y, ground.seed, self.scale_m, 2, 0.35 * self.warp * self.scale_m
            )
            return simplex(east, north, ground.seed, *self.series)

        return _to_unit_range(noise_on_grid(ground.grid, noise))


@parallel_kernel
def _add_crease(
    total: np.ndarray, weight: np.ndarray, noise: np.ndarray, gain: float, ridged: bool
) -> None:
    """Add one octave of billow noise to `total`, or of ridged multifractal noise if `ridged`.

        folded = a / sqrt(1 + a^2),  with a = 0.65 |noise|
        crest  = (1 - folded)^2 * weight

    `weight` becomes min(2.5 crest, 1) for the next octave, so detail gathers on the ridges.
    """
    one = np.float32(1)
    for y in prange(total.shape[0]):
        for x in range(total.shape[1]):
            size = abs(noise[y, x]) * np.float32(0.65)
            folded = size / np.sqrt(one + size * size)
            crest = (one - folded) * (one - folded) * weight[y, x]
            total[y, x] += gain * (crest if ridged else folded)
            weight[y, x] = min(crest * np.float32(2.5), one)


@dataclass(frozen=True)
class Creased(Octaves):
    """Fractal noise of absolute values, which has sharp creases where the noise crosses 0."""

    low_m: float = with_default("low_m", 0, Source)
    high_m: float = with_default("high_m", 300, Source)
    scale_m: float = with_default("scale_m", 2400, Octaves)

    def pattern(self, ground: LayerInput) -> np.ndarray:
        total, weight = (np.full(ground.grid.shape, start, np.float32) for start in (0, 1))
        gains = portable.power(self.persistence, np.arange(self.octaves))
        for level, gain in enumerate(gains / gains.sum()):
            seed, scale_m = (
                derive_seed(ground.seed, str(level)),
                self.scale_m / portable.power(self.lacunarity, level),
            )
            # Perlin noise is 0 at its lattice points, which would line the large creases up. So the
            # first two octaves each add a second lattice of a slightly different size.
            noise = perlin(ground.grid, seed, scale_m, 2 if level < 2 else 1, 1, 1.2)
            _add_crease(total, weight, noise, np.float32(gain), isinstance(self, Ridged))
        return total


@dataclass(frozen=True)
class Billow(Creased):
    """Rounded hills between sharp valleys"""

    kind = "billow"


@dataclass(frozen=True)
class Ridged(Creased):
    """Sharp crests, rugged on top and smooth in the valleys"""

    kind = "ridged"


@dataclass(frozen=True)
class Voronoi(Source):
    """Cells around random points"""

    kind = "voronoi"

    output: str = choice(
        ("cells", "distance", "edges"),
        "Output",
        "Cells: each is level. Distance: rises from each point. Edges: rises from each border",
    )
    points: int = integer(100, 2, 2_000_000, "Points", "The number of cells")
    raggedness: float = number(0.6, 0, 1, "Ragged Borders", "At 0, borders are straight")
    scale_m: float = width_setting(
        2500,
        "Scale",
        "The width of the hills of Perlin noise from which cells take their heights",
        only_if=(("output", "cells"),),
    )

    def pattern(self, ground: LayerInput) -> np.ndarray:
        grid, seed = ground.grid, ground.seed
        coarse, cell_spacing_m = grid.coarse(), spacing_m(grid, self.points)
        sites = random_sites(grid, self.points, seed)
        places = warped_coordinates(grid, cell_spacing_m, self.raggedness, seed)
        cell, first_m, second_m = nearest_sites(sites, grid, *places)
        if self.output == "cells":
            hills = perlin(coarse, seed, self.scale_m, 4)
            return _to_unit_range(at_sites(hills, coarse, sites))[cell]
        distance_m = first_m if self.output == "distance" else second_m - first_m
        return portable.tanh(distance_m * np.float32(1.2 / cell_spacing_m))
