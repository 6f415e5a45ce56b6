"""Transverse dunes on low ground, made with phasor noise (Tricard et al. 2019).

The phase of a wave field gives crests that wind, fork and end as real ones do. No sand transport is
simulated, so the dunes are sharp at any resolution. With a complex noise field N:

    phase = frac(distance downwind / spacing + arg(N) / (2 pi) + 0.13 noise)
    A     = height * tanh|N| * (0.72 + 0.28 tanh(noise))
    lee   = max(A / (spacing * tan(33 degrees)), 0.02)       the slip face's share of a period
    b     = min(phase / (1 - lee), 1)
    z     = A * min(b^2 * (2.4 - 1.4 b), (1 - phase) / lee)

Lengths are in metres. Two such fields are added to a blurred copy of the land, and relaxed to the
angle of repose. The land is only ever raised, and the sand fades out toward the shore. Along a
wrapping axis the wave number is rounded so that the dunes tile.

33 degrees is the usual angle of repose of dry sand. All other constants are set by eye.
"""

from dataclasses import dataclass

import numpy as np

from ..algorithms.noise.perlin import perlin
from ..algorithms.talus import relax_talus
from ..core import portable
from ..core.fields import Field
from ..core.filtering import gaussian
from ..core.grid import Grid, blur, smoothstep, steepness
from ..core.seeds import derive_seed
from ..core.settings import Settings, metres, number
from ..core.stage import Arrays, Stage
from .erosion.sediment import apply_height_change

# The tangent of 33 degrees.
_SAND_REPOSE = 0.6494


# Deserts that shape the land bring dunes of their own.
_ANY = {"only_if": ((("dunes.cover", "biomes.shaping"), True),)}


@dataclass(frozen=True)
class DuneSettings(Settings):
    section = "dunes"

    cover: float = number(0, 0, 1, "Cover", "The share of the land under dunes, lowest first")
    spacing_m: float = metres(250, 2, 5000, "Spacing", "From one crest to the next", **_ANY)
    height_m: float = metres(
        25, 0, 400, "Height", "The tallest dunes, up to a sixth of their spacing", **_ANY
    )


def _transverse_dunes(
    grid: Grid, wind: complex, spacing_m: float, height_m: float, seed: int
) -> np.ndarray:
    """Return one dune field's heights in metres. `wind` is the downwind unit vector x + iy."""

    def noise(name: str, periods: float, octaves: int = 1) -> np.ndarray:
        return perlin(grid, derive_seed(seed, name), periods * spacing_m, octaves, 0.35)

    x, y = grid.axes_m()
    east, north = wind.real / spacing_m, wind.imag / spacing_m
    # A map that wraps holds a whole number of ridges.
    east = round(east * grid.width_m) / grid.width_m if grid.wrap.x else east
    north = round(north * grid.length_m) / grid.length_m if grid.wrap.y else north
    downwind = x * np.float32(east) + y[:, None] * np.float32(north)
    real, imaginary = noise("real", 4) + np.float32(0.3), noise("imaginary", 4)
    phase = downwind + portable.arctan2(imaginary, real) * np.float32(0.5 / np.pi)
    phase = (phase + np.float32(0.13) * noise("horns", 1.5, 2)) % 1
    # The amplitude vanishes at the phase's singularities, where crests fork.
    amplitude = portable.tanh(portable.hypot(real, imaginary)) * (
        0.72 + 0.28 * portable.tanh(noise("peaks", 1.2))
    )
    lee = np.maximum(amplitude * np.float32(height_m / spacing_m / _SAND_REPOSE), np.float32(0.02))
    stoss = np.minimum(phase / (1 - lee), 1)
    profile = np.minimum(stoss * stoss * (2.4 - 1.4 * stoss), (1 - phase) / lee)
    return np.float32(height_m) * amplitude * profile


def _lowland(
    land: np.ndarray, dry: np.ndarray, coarse: Grid, cover: float, seed: int
) -> np.ndarray:
    """Return a soft mask of the lowest and gentlest ground, over the fraction `cover` of `dry`."""
    slope = blur(steepness(land, coarse), coarse.size_m / 100, coarse)
    rank = land / (portable.std(land) + 1e-9) + slope / (portable.std(slope) + 1e-9)
    rank += np.float32(0.15) * perlin(coarse, seed, coarse.size_m / 5, 3)
    limit = portable.quantile(rank[dry], cover) if dry.any() else 0
    return smoothstep(limit + 0.3, limit - 0.3, rank)


def _dune_field_mask(arrays: Arrays, coarse: Grid, cover: float, seed: int) -> np.ndarray:
    """Return the dune fields' coarse mask: lowland and the `dunes` landform, off the shore."""
    land = arrays["coarse.eroded"]
    dry = land > coarse.base_m(land)
    sand = _lowland(land, dry, coarse, cover, seed) if cover else np.zeros_like(land)
    if (desert := arrays.get("coarse.dunes")) is not None:
        sand = np.maximum(sand, smoothstep(0.4, 0.85, desert))
    return sand * smoothstep(0.7, 1, blur(dry.astype(np.float32), coarse.size_m / 100, coarse))


def dune_cover(arrays: Arrays) -> np.ndarray:
    """Return how much of the ground dune sand hides, from 0 to 1, for colours and plants."""
    return smoothstep(0.2, 0.8, arrays["sand"])


def _run(settings: DuneSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if not settings.cover and "coarse.dunes" not in arrays:
        return {"sand": np.zeros(grid.shape, np.float32)}
    height, wind = arrays["height"], complex(*arrays["coarse.wind"])
    spacing_m, height_m = settings.spacing_m, min(settings.height_m, settings.spacing_m / 6)
    sand = _dune_field_mask(arrays, grid.coarse(), settings.cover, seed)
    dunes = _transverse_dunes(grid, wind, spacing_m, height_m, seed)
    # A second wind raises small dunes on the backs of the large ones.
    dunes += _transverse_dunes(
        grid,
        portable.multiply(wind, portable.cis(0.6)),
        spacing_m / 3.3,
        height_m / 5,
        derive_seed(seed, "small"),
    )
    # Blur, because a crest sharper than a cell would alias.
    dunes = gaussian(dunes, 0.8, grid.wrap)
    sheet = blur(height, spacing_m / 2, grid) + np.float32(height_m / 8)
    settled = relax_talus(
        sheet + dunes, grid.cell_m, np.full_like(sheet, _SAND_REPOSE), passes=6, wrap=grid.wrap
    )
    depth = grid.resample(sand) * np.maximum(settled - height, 0)
    cover = smoothstep(0, height_m / 12 + 1e-3, depth * arrays["work.erosion_mask"])
    return {**apply_height_change(arrays, height + depth), "sand": cover}


DUNES = Stage(
    id="dunes",
    label="Dunes",
    seed_key="dunes",
    run=_run,
    settings=(DuneSettings,),
    reads=("work.erosion_mask", "coarse.eroded", "coarse.wind", "coarse.dunes"),
    updates=("height", "deposit"),
    creates=(Field("sand", "The cover of dunes, from 0 to 1", label="Dune Sand", image="none"),),
)
