"""A rectangle of a fine grid, and how coarser maps of the whole world are sampled on it.

A sample's place in the coarser map is worked out in whole numbers, so it is the same in every tile
and in every period of a map that wraps.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel
from ...core.patched import Patched
from ...terrain.detail.patch import Patch

# From a place between two samples, 0 to 1, to the weights of the four samples around it.
Filter = Callable[[np.ndarray], tuple[np.ndarray, ...]]


def linear(t: np.ndarray) -> tuple[np.ndarray, ...]:
    return 0 * t, 1 - t, t, 0 * t


def catmull_rom(t: np.ndarray) -> tuple[np.ndarray, ...]:
    """A cubic that passes through the samples, and may overshoot them."""
    s = 1 - t
    return (
        -0.5 * t * s * s,
        1 + t * t * (1.5 * t - 2.5),
        1 + s * s * (1.5 * s - 2.5),
        -0.5 * s * t * t,
    )


def b_spline(t: np.ndarray) -> tuple[np.ndarray, ...]:
    """A cubic that blurs a little, and so shows no cell and never overshoots."""
    s = 1 - t
    return s * s * s / 6, 2 / 3 + t * t * (t / 2 - 1), 2 / 3 + s * s * (s / 2 - 1), t * t * t / 6


class Taps(NamedTuple):
    """How the rows, or the columns, of a tile lie in a coarser map."""

    # The coarser samples that are needed. They may lie beyond the map.
    span: range
    # For each fine sample: the first of its four in `span`, and its place after the second.
    first: np.ndarray
    fraction: np.ndarray

    def weights(self, shape: Filter) -> np.ndarray:
        return np.column_stack(shape(self.fraction)).astype(np.float32)


@kernel
def _interpolate(
    values: np.ndarray,
    rows: np.ndarray,
    north: np.ndarray,
    columns: np.ndarray,
    east: np.ndarray,
    out: np.ndarray,
) -> None:
    """Apply four taps along each axis. Weighting differences keeps a constant map exact."""
    wide = np.empty((len(values), len(columns)), np.float32)
    for y in range(len(values)):
        line, target = values[y], wide[y]
        for x in range(len(columns)):
            at = np.uint64(columns[x])
            a, b = line[at], line[at + np.uint64(1)]
            c, d = line[at + np.uint64(2)], line[at + np.uint64(3)]
            target[x] = b + (east[x, 0] * (a - b) + east[x, 2] * (c - b) + east[x, 3] * (d - b))
    for y in range(len(rows)):
        p, q, r, s = wide[rows[y]], wide[rows[y] + 1], wide[rows[y] + 2], wide[rows[y] + 3]
        u, v, w, target = north[y, 0], north[y, 2], north[y, 3], out[y]
        for x in range(len(columns)):
            target[x] = q[x] + (u * (p[x] - q[x]) + v * (r[x] - q[x]) + w * (s[x] - q[x]))


def interpolate(values: np.ndarray, taps: tuple[Taps, Taps], shape: Filter) -> np.ndarray:
    """Resample `values`, which hold the samples in the spans of `taps`."""
    rows, columns = taps
    out = np.empty((len(rows.first), len(columns.first)), np.float32)
    source = np.array(values, np.float32, order="C")
    _interpolate(
        source, rows.first, rows.weights(shape), columns.first, columns.weights(shape), out
    )
    return out


@dataclass(frozen=True)
class Tile:
    """Some rows and columns of `grid`, which is one period of a map. They may lie beyond it."""

    grid: Grid
    rows: range
    columns: range

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def spans(self) -> tuple[range, range]:
        return self.rows, self.columns

    def grown(self, margin: int) -> "Tile":
        rows, columns = (range(each.start - margin, each.stop + margin) for each in self.spans)
        return replace(self, rows=rows, columns=columns)

    def noise(self, seed: int, name: str, scale_m: float, *gains: float) -> np.ndarray:
        """Return noise that depends on the place alone. See `Patch.noise`."""
        return Patch(self.grid, 0, *self.spans, seed).noise(name, scale_m, *gains)

    def taps(self, shape: tuple[int, ...], margin: int = 0) -> tuple[Taps, Taps]:
        """Place the samples in one period of a map of this shape, with `margin` to spare."""
        found = []
        for span, own, other, wraps in zip(
            self.spans, self.grid.shape, shape, self.grid.wrap, strict=True
        ):
            cells = own + wraps - 1
            before, rest = np.divmod(
                np.arange(span.start, span.stop, dtype=np.int64) * (other + wraps - 1), cells
            )
            needed = range(int(before[0]) - 1 - margin, int(before[-1]) + 3 + margin)
            found.append(Taps(needed, before - before[0] + margin, rest / cells))
        return found[0], found[1]

    def _gather(
        self, values: np.ndarray | Patched, shape: tuple[int, ...], *spans: range | np.ndarray
    ) -> np.ndarray:
        """Return rows and columns of a map. Beyond an edge that does not wrap, it is repeated."""
        rows, columns = (
            np.asarray(span) % side if wraps else np.clip(span, 0, side - 1)
            for span, side, wraps in zip(spans, shape[:2], self.grid.wrap, strict=True)
        )
        if isinstance(values, Patched):
            return values.window(rows, columns)
        west, east = columns.min(), columns.max() + 1
        return np.asarray(values[:, west:east][rows]).take(columns - west, axis=1)

    def take(self, values: np.ndarray | Patched) -> np.ndarray:
        """Return this tile of a map on its own grid."""
        return self._gather(values, self.grid.shape, *self.spans)

    def under(self, values: np.ndarray, taps: tuple[Taps, Taps]) -> np.ndarray:
        """Return the samples of a coarser map that `taps` need."""
        return self._gather(values, values.shape, *(each.span for each in taps))

    def resample(self, values: np.ndarray, shape: Filter = b_spline) -> np.ndarray:
        """Interpolate one period of a map of any resolution."""
        taps = self.taps(values.shape)
        return interpolate(self.under(values, taps), taps, shape)

    def nearest(self, values: np.ndarray) -> np.ndarray:
        """Resample a map of classes."""
        taps = self.taps(values.shape[:2])
        spans = (each.span.start + each.first + 1 + (each.fraction > 0.5) for each in taps)
        return self._gather(values, values.shape, *spans)

    def jittered(self, values: np.ndarray, north: np.ndarray, east: np.ndarray) -> np.ndarray:
        """Resample a map of classes at places that are moved by up to one of its cells."""
        taps = self.taps(values.shape, margin=1)
        rows, columns = (
            each.first.astype(np.int32)[axis]
            + (each.fraction.astype(np.float32)[axis] + shift.clip(-1, 1) + 1.5).astype(np.int32)
            for each, shift, axis in zip(
                taps, (north, east), (np.s_[:, None], np.s_[:]), strict=True
            )
        )
        near = self.under(values, taps)
        return near.take(rows * near.shape[1] + columns)
