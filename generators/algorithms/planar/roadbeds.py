"""Fits the land to roads of a known profile, at their true width and at any size of cell.

1. Each road gets a level bed with banks (earthworks.py). Their rise over run starts at
   _BANK + _BANK_PER_SLOPE * S on land of slope S: earth on gentle land, and cut rock on steep land.
2. Where cells are wider than the road, the bed falls between the samples. So the corners of the
   cells that it crosses move toward the road's height, by rounds of weighted least squares.
3. Last, each corner sinks by the most that the drawn ground in its cells stands over the road.

A sample's result does not depend on the part of the map that is worked out, except within `REACH`
samples of its edge, or more with more `rounds`. All constants are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ...core import portable
from ...core.grid import Grid
from ...core.jit import kernel
from ..mesh.render_mesh import compact_indices
from .distances import segment_spans
from .earthworks import cut_and_fill

# The rounds of steps 2 and 3. Each reaches one sample further.
_FITS, _SINKS = 2, 3
REACH = _FITS + _SINKS
# How much more ground over the road counts than ground under its centre line.
_BURIED = 8.0
# The most that step 2 raises a sample. More would leave humps beside the road.
_RAISE_M = 1.5
# The level strip on each side of a road, and the greatest width of a bank.
VERGE_M, BANK_M = 0.6, 16
_BANK, _BANK_PER_SLOPE = 0.4, 1.3
# A bed is widened to this half-width in cells, as far as that moves the land by under `_BENCH_M`.
_BENCH_CELLS, _BENCH_M = 1.1, 3.5
# The most points at which a segment is tested, along it or across it.
_MOST_PROBES = 5
# Places are rounded to this fraction of a cell, so that they can be shifted without an error.
_STEP = 2.0**-16

# The lowest and the highest that each height may become.
Bounds = tuple[np.ndarray | float, np.ndarray | float]


class Beds(NamedTuple):
    """Straight pieces of road, with their ends as x + iy in metres from the map's corner."""

    start: np.ndarray
    end: np.ndarray
    start_m: np.ndarray
    end_m: np.ndarray
    half_m: np.ndarray
    # False on a bridge, under which the land is only ever cut.
    fills: np.ndarray

    def take(self, chosen: np.ndarray) -> "Beds":
        return Beds(*(each[chosen] for each in self))


class Probes(NamedTuple):
    """Points on roads, at which the ground is tested."""

    # The index of each one's bed, and its offset from that bed's start.
    bed: np.ndarray
    offset: np.ndarray
    # The road's height, and whether it lies on the centre line of a bed that is filled.
    z: np.ndarray
    is_fitted: np.ndarray


def probes_of(beds: Beds, spacing_m: float) -> Probes:
    """Return points over the whole width of the beds, about `spacing_m` apart."""
    steps = beds.end - beds.start
    runs_m = portable.absolute(steps).clip(1e-9)
    counts = np.ceil(runs_m / spacing_m).clip(1, _MOST_PROBES).astype(int) + 1
    own = np.arange(len(counts)).repeat(counts)
    share = (np.arange(len(own)) - (counts.cumsum() - counts)[own]) / (counts[own] - 1)
    across = np.linspace(-1, 1, _MOST_PROBES)
    left = (1j * steps * (beds.half_m / runs_m))[own, None]
    offset = (steps[own] * share)[:, None] + left * across
    z = beds.start_m[own] + (beds.end_m - beds.start_m)[own] * share
    is_fitted = beds.fills[own, None] & (across == 0)
    return Probes(own.repeat(len(across)), offset.ravel(), z.repeat(len(across)), is_fitted.ravel())


@kernel
def _fit(
    z: np.ndarray,
    bounds: np.ndarray,
    corners: np.ndarray,
    weights: np.ndarray,
    wanted: np.ndarray,
    is_fitted: np.ndarray,
    rounds: int,
) -> None:
    """Do steps 2 and 3 in place. Each round reads only the heights that the last one left."""
    for step in range(rounds + _SINKS):
        # The constant keeps a corner that the road only grazes from moving far.
        moves, totals = np.zeros(len(z)), np.full(len(z), 0.05 if step < rounds else 1.0)
        for probe in range(len(wanted)):
            excess, reach = -wanted[probe], 0.0
            for k in range(3):
                at, weight = corners[probe, k], weights[probe, k]
                excess += weight * z[at]
                reach += weight * min(2 * weight, 1) * (z[at] > bounds[0, at])
            for k in range(3):
                at, weight = corners[probe, k], weights[probe, k]
                if step < rounds:
                    weight *= _BURIED if excess > 0 else is_fitted[probe]
                    moves[at] += weight * excess
                    totals[at] += weight
                else:
                    # The corners that can still sink remove the excess between them.
                    moves[at] = max(moves[at], min(2 * weight, 1) * excess / max(reach, 0.2))
        for at in range(len(z)):
            z[at] = min(max(z[at] - moves[at] / totals[at], bounds[0, at]), bounds[1, at])


def fitted(
    heights: np.ndarray,
    under: tuple[np.ndarray, np.ndarray],
    probes: Probes,
    bounds: Bounds,
    rounds: int,
) -> np.ndarray:
    """Return the flat heights of a mesh's vertices after steps 2 and 3, within flat `bounds`.

    `under` holds the corners and the weights, both [probe, 3], of each probe's place on the mesh.
    """
    used, corners = compact_indices(under[0])
    limits = np.array([np.broadcast_to(each, heights.shape)[used] for each in bounds], float)
    z, heights = heights[used].astype(float), heights.copy()
    _fit(z, limits, corners, under[1], probes.z, probes.is_fitted, rounds)
    heights[used] = z
    return heights


def on_lattice(places: np.ndarray, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the corners and weights of places, in cells, on triangles as they are drawn."""
    (row, column), (v, u) = np.divmod(np.array([places.imag, places.real]), 1)
    first = (row * columns + column).astype(int)
    corners = np.c_[first, first + np.where(u > v, 1, columns), first + columns + 1]
    return corners, np.c_[1 - np.maximum(u, v), abs(u - v), np.minimum(u, v)]


def _rounded(places: np.ndarray) -> np.ndarray:
    return (np.rint(places.real / _STEP) + 1j * np.rint(places.imag / _STEP)) * _STEP


def graded_to_roads(
    height: np.ndarray,
    slope: np.ndarray,
    grid: Grid,
    part: tuple[range, range],
    beds: Beds,
    bounds: Bounds = (-np.inf, np.inf),
    rounds: int = _FITS,
) -> np.ndarray:
    """Return the heights on some rows and columns of `grid`, cut and filled to the beds.

    `slope` is that of the land in degrees. The ranges may run past the map's edges.
    """
    cell_m, cells = grid.cell_m, Grid(len(part[0]), len(part[1]), 1)
    reach = max(BANK_M / cell_m, 1.5)
    half = (beds.half_m + VERGE_M) / cell_m
    start, end = _rounded(beds.start / cell_m), _rounded(beds.end / cell_m)
    table = np.c_[start.real, start.imag, end.real, end.imag]
    spans = segment_spans(grid, table, half + _BENCH_CELLS + reach, *part)
    if not len(spans):
        return height
    own, corner = spans[:, 0], spans[:, 6] + 1j * spans[:, 5]
    beds, half = beds.take(own), half[own]
    ends, levels_m = (start[own] - corner, end[own] - corner), (beds.start_m, beds.end_m)
    bank = (_BANK + _BANK_PER_SLOPE * portable.tan(np.radians(slope.clip(0, 70)))) * cell_m

    def with_beds(height: np.ndarray, half: np.ndarray) -> np.ndarray:
        depth = np.full(len(half), np.inf)
        found = cut_and_fill(height, cells, ends, levels_m, half, depth, beds.fills, bank, reach)
        return found[0].clip(*bounds)

    if (half < _BENCH_CELLS).any():
        bench = with_beds(height, np.maximum(half, _BENCH_CELLS)) - height
        height = height + bench.clip(-_BENCH_M, _BENCH_M)
    height = with_beds(height, half)
    probes = probes_of(beds, 0.2 * cell_m)
    places = ends[0][probes.bed] + _rounded(probes.offset / cell_m)
    inside = (places.real >= 0) & (places.real < cells.width_m)
    inside &= (places.imag >= 0) & (places.imag < cells.length_m)
    under = on_lattice(places[inside], cells.columns)
    probes = Probes(*(each[inside] for each in probes))
    flat = np.ravel(bounds[0]), np.minimum(bounds[1], height + _RAISE_M).ravel()
    return fitted(height.ravel(), under, probes, flat, rounds).reshape(height.shape)
