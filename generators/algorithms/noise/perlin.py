"""Fractal gradient noise (Perlin 1985, with the quintic fade of Perlin 2002).

For a position p in metres, one octave of noise N, and the octaves k = 0, 1, ...:

    noise(p) = sum(g_k * N(f_k * R_k p + o_k)) / (_OCTAVE_DEVIATION * sqrt(sum(g_k^2)))
    g_k = persistence^k,  f_k = lacunarity^k / scale_m

The offset o_k is random. The rotation R_k advances by the golden angle per octave, which hides the
lattice's axes. Gradients come from an integer hash, not a table, so that the pixel loop vectorises.
On a wrapping map, `Wrap.fold` makes the noise tile.
"""

import math

import numpy as np
from numba import float32, int32, prange, uint32
from scipy.special import ndtri

from ...core import portable
from ...core.grid import Grid
from ...core.jit import kernel, multiply_add, parallel_kernel

# Multipliers that hash a lattice point's x and y.
STRIDE_X = 0x8DA6B343
STRIDE_Y = 0xD8163841
GOLDEN_ANGLE = 2.399963
# The standard deviation of one octave, measured.
_OCTAVE_DEVIATION = 0.176
# An octave with more periods across the map is dropped: float32 could not resolve it.
MAX_PERIODS = 2**18


@kernel
def gradient_dot(corner: int, x: float, y: float) -> float:
    """Return the dot product of (x, y) with the random gradient of a hashed lattice corner.

    The gradient's components span the range of int32, so callers divide by 2^31.
    """
    bits = uint32(uint32(corner ^ uint32(corner >> uint32(15))) * uint32(0x2C1B3C6D))
    return multiply_add(float32(int32(bits)), x, float32(int32(uint32(bits << uint32(13)))) * y)


@kernel
def _fade(t: float) -> float:
    return t * t * t * multiply_add(t, multiply_add(t, float32(6), float32(-15)), float32(10))


@kernel
def _add_octave(row: np.ndarray, u: float, v: float, du: float, dv: float, gain: float) -> None:
    """Add one octave to a row that starts at the lattice position (u, v) and steps by (du, dv)."""
    # The whole part of the start stays an integer, so a distant offset costs no precision.
    whole_u, whole_v = np.floor(u), np.floor(v)
    start = uint32(np.int64(whole_u) * STRIDE_X + np.int64(whole_v) * STRIDE_Y)
    u0, v0, step_u, step_v = float32(u - whole_u), float32(v - whole_v), float32(du), float32(dv)
    one, weight = float32(1), float32(gain / 2**31)
    for column in range(row.size):
        along = float32(int32(column))
        x, y = multiply_add(along, step_u, u0), multiply_add(along, step_v, v0)
        cell_x, cell_y = np.floor(x), np.floor(y)
        x, y = x - cell_x, y - cell_y
        # Numba widens products to 64 bits, which halves the SIMD lanes unless cast back at once.
        west = uint32(start + uint32(uint32(int32(cell_x)) * uint32(STRIDE_X)))
        south_west = uint32(west + uint32(uint32(int32(cell_y)) * uint32(STRIDE_Y)))
        north_west = uint32(south_west + uint32(STRIDE_Y))
        a, c = gradient_dot(south_west, x, y), gradient_dot(north_west, x, y - one)
        b = gradient_dot(uint32(south_west + uint32(STRIDE_X)), x - one, y)
        d = gradient_dot(uint32(north_west + uint32(STRIDE_X)), x - one, y - one)
        blend = _fade(x)
        south, north = multiply_add(b - a, blend, a), multiply_add(d - c, blend, c)
        value = multiply_add(north - south, _fade(y), south)
        row[column] = multiply_add(weight, value, row[column])


@parallel_kernel
def _sum_octaves(out: np.ndarray, octaves: np.ndarray) -> None:
    for y in prange(out.shape[0]):
        for k in range(octaves.shape[0]):
            u, v, du, dv = octaves[k, 0], octaves[k, 1], octaves[k, 2], octaves[k, 3]
            _add_octave(out[y], u - y * dv, v + y * du, du, dv, octaves[k, 4])


def coverage_threshold(share: float) -> float:
    """Return the threshold that standard normal noise exceeds on the fraction `share` of a map."""
    # Rounding drops the last bits, which depend on the C library.
    return -round(float(ndtri(np.clip(share, 1e-12, 1 - 1e-12))), 6)


def octave_series(
    octaves: int, first_frequency: float, persistence: float, lacunarity: float, turns: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each octave's frequency f, f times the cosine and sine of its rotation, and its gain.

    The first octave is rotated by `turns`. The squares of the gains sum to 1.
    """
    level = np.arange(octaves)
    frequency = first_frequency * portable.power(lacunarity, level)
    angle = 2 * np.pi * turns + GOLDEN_ANGLE * level
    gain = portable.power(persistence, level)
    gain /= math.sqrt(math.fsum(gain * gain))
    return frequency, frequency * portable.cos(angle), frequency * portable.sin(angle), gain


def perlin(
    grid: Grid,
    seed: int,
    scale_m: float,
    octaves: int,
    persistence: float = 0.5,
    lacunarity: float = 2.0,
    offset_m: tuple[float, float] = (0.0, 0.0),
) -> np.ndarray:
    """Return float32 noise [y, x] with mean 0 and a standard deviation near 1.

    Args:
        grid: Where to sample. The noise tiles along its wrapping axes.
        seed: Selects the pattern.
        scale_m: The first octave's lattice spacing. Changing it zooms about the map's centre.
        octaves: The number of layers.
        persistence: The ratio of each octave's amplitude to that of the one before.
        lacunarity: The ratio of each octave's frequency to that of the one before.
        offset_m: Moves the grid east and north over the same endless pattern.
    """
    draws = np.random.default_rng(seed).random((octaves, 3))
    frequency, cos, sin, gain = octave_series(
        octaves, 1 / scale_m, persistence, lacunarity, draws[0, 2]
    )
    west, south = offset_m[0] - grid.width_m / 2, offset_m[1] - grid.length_m / 2
    u = west * cos - south * sin + draws[:, 0] * 2**20
    v = west * sin + south * cos + draws[:, 1] * 2**20
    table = np.column_stack([u, v, grid.cell_m * cos, grid.cell_m * sin, gain / _OCTAVE_DEVIATION])

    def pattern(shape: tuple[int, int]) -> np.ndarray:
        out = np.zeros(shape, np.float32)
        _sum_octaves(out, table[frequency * grid.size_m < MAX_PERIODS])
        return out

    return grid.wrap.fold(pattern, grid.shape)
