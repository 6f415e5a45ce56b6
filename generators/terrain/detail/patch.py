"""A rectangle of samples with a place on the map, and randomness that depends on that place alone.

Patterns lie on lattices that divide a wrapping map's period, so they tile exactly.
"""

from dataclasses import dataclass, replace

import numpy as np
from numba import float32, int32, prange, uint32

from ...algorithms.noise.perlin import STRIDE_X, STRIDE_Y
from ...core.grid import Grid
from ...core.jit import leaf_kernel, parallel_kernel
from ...core.seeds import derive_seed

# The standard deviation of one octave of `_add_noise`, measured.
_DEVIATION = 0.176


@leaf_kernel
def scramble(bits: int) -> int:
    """Return 32 well-mixed bits."""
    bits = uint32(uint32(bits ^ uint32(bits >> uint32(15))) * uint32(0x2C1B3C6D))
    return uint32(uint32(bits ^ uint32(bits >> uint32(13))) * uint32(0x85EBCA6B))


@leaf_kernel
def signed(bits: int, shift: int) -> float:
    """Return a number from -1 to 1, from the bits that lie `shift` below the highest."""
    return float32(int32(uint32(bits << uint32(shift)))) * float32(2.0**-31)


@leaf_kernel
def _ramp(corner: int, x: float, y: float) -> float:
    bits = scramble(corner)
    return signed(bits, 0) * x + signed(bits, 11) * y


@leaf_kernel
def _fade(t: float) -> float:
    return t * t * t * (t * (t * float32(6) - float32(15)) + float32(10))


@parallel_kernel
def _add_noise(
    out: np.ndarray,
    rows: np.ndarray,
    v: np.ndarray,
    columns: np.ndarray,
    u: np.ndarray,
    gain: float,
) -> None:
    one, west, east = float32(1), columns[1], columns[2]
    for row in prange(out.shape[0]):
        south, north, y, line = rows[1, row], rows[2, row], v[row], out[row]
        for column in range(line.size):
            x = u[column]
            a = _ramp(uint32(south + west[column]), x, y)
            b = _ramp(uint32(south + east[column]), x - one, y)
            c = _ramp(uint32(north + west[column]), x, y - one)
            d = _ramp(uint32(north + east[column]), x - one, y - one)
            low, high = a + (b - a) * _fade(x), c + (d - c) * _fade(x)
            line[column] += gain * (low + (high - low) * _fade(y))


@parallel_kernel
def _white_noise(out: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    for row in prange(out.shape[0]):
        for column in range(out.shape[1]):
            out[row, column] = signed(scramble(scramble(uint32(rows[row] + columns[column]))), 0)


@dataclass(frozen=True)
class Patch:
    """Some samples of `grid` with its cell halved `zoom` times. They may lie beyond its edges."""

    grid: Grid
    zoom: int
    rows: range
    columns: range
    seed: int

    @staticmethod
    def whole(grid: Grid, seed: int) -> "Patch":
        return Patch(grid, 0, range(grid.rows), range(grid.columns), seed)

    @property
    def cell_m(self) -> float:
        return self.grid.cell_m / 2**self.zoom

    @property
    def level(self) -> str:
        """Return a suffix that gives a pattern's name another pattern at each zoom."""
        return f" {self.zoom}" if self.zoom else ""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def grown(self, halo: int) -> "Patch":
        rows, columns = (range(e.start - halo, e.stop + halo) for e in (self.rows, self.columns))
        return replace(self, rows=rows, columns=columns)

    def parent(self) -> "Patch":
        """Return the samples, one level coarser, that `doubled` needs to cover this patch."""
        rows, columns = (
            range(e.start // 2 - 1, e.stop // 2 + 2) for e in (self.rows, self.columns)
        )
        return replace(self, zoom=self.zoom - 1, rows=rows, columns=columns)

    def take(self, values: np.ndarray, sloping: bool = False) -> np.ndarray:
        """Return this patch of a map of `grid`, at zoom 0.

        Beyond an edge that does not wrap, the map is mirrored. With `sloping`, it is also turned
        upside down, so that slopes run on.
        """
        for axis, span in enumerate((self.rows, self.columns)):
            index, last = np.array(span), self.grid.shape[axis] - 1
            if self.grid.wrap[axis]:
                values = values.take(index % (last + 1), axis)
                continue
            edge = index.clip(0, last)
            mirrored = values.take((2 * edge - index).clip(0, last), axis)
            values = 2 * values.take(edge, axis) - mirrored if sloping else mirrored
        return values.astype(np.float32, copy=False)

    def lattice(self, name: str, spacing_m: float) -> tuple[np.ndarray, ...]:
        """Place the rows and then the columns on a lattice of about this spacing.

        For each axis, return the hashes [3, n] of the lattice's cell before, at and after each
        sample, and the sample's place in its cell, from 0 to 1.
        """
        found = []
        for axis, (span, stride) in enumerate(((self.rows, STRIDE_Y), (self.columns, STRIDE_X))):
            salt, index = derive_seed(self.seed, f"{name} {axis}"), np.array(span, np.int64)
            if self.grid.wrap[axis]:
                period = self.grid.shape[axis] * 2**self.zoom
                count = max(round(period * self.cell_m / spacing_m), 1)
                place = index % period * count / period + salt / 2**31
            else:
                count, place = 2**31, index * (self.cell_m / spacing_m) + salt / 2**31
            cells = (np.floor(place).astype(np.int64) + np.arange(-1, 2)[:, None]) % count
            found += [(cells * stride + salt).astype(np.uint32), (place % 1).astype(np.float32)]
        return tuple(found)

    def grain(self, name: str) -> np.ndarray:
        """Return white noise with a standard deviation of 1. Unlike `noise`, it shows no axes."""
        rows, _, columns, _ = self.lattice(f"{name} {self.zoom}", self.cell_m)
        _white_noise(out := np.empty(self.shape, np.float32), rows[1], columns[1])
        return out * np.float32(np.sqrt(3))

    def noise(self, name: str, scale_m: float, *gains: float) -> np.ndarray:
        """Return gradient noise. Each gain is an octave's standard deviation, 2.3 times finer."""
        out = np.zeros(self.shape, np.float32)
        for octave, gain in enumerate(gains or (1,)):
            _add_noise(
                out, *self.lattice(f"{name} {octave}", scale_m), np.float32(gain / _DEVIATION)
            )
            scale_m /= 2.3
        return out
