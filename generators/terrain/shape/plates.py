"""Plates drift, and the crust answers where they meet.

Two continents crumple into one broad range. Ocean floor dives under the other plate, which leaves
a trench and, behind it, a coastal range or an arc of islands. Plates that part leave a rift.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...algorithms.noise.perlin import perlin
from ...algorithms.noise.voronoi import nearest_sites, spacing_m
from ...algorithms.planar.lloyd import relaxed_sites
from ...algorithms.planar.polylines import cells_at, clamp_to_map, sample_at
from ...core.grid import Grid, smoothstep
from ...core.seeds import derive

# A range's half-width, as a share of the map's mean side.
_WIDTH = 0.02


@dataclass(frozen=True)
class Borders:
    """A point for each cell's side that parts two plates."""

    # Metres from the south-west corner, and the unit vector from the plate with the lower number.
    place: np.ndarray
    across: np.ndarray
    # How fast the plates close on each other, from about -1 to 1.
    closing: np.ndarray


@dataclass(frozen=True)
class Tectonics:
    """Each is about 1 where it is strongest."""

    ranges: np.ndarray
    arcs: np.ndarray
    troughs: np.ndarray


def find_borders(grid: Grid, count: int, seed: int) -> Borders:
    centres, usual_m = relaxed_sites(grid.at(65), count, 1, seed), spacing_m(grid, count)
    x, y = grid.axes_m()
    bends = (0.12 * usual_m * perlin(grid, derive(seed, axis), usual_m, 4, 0.45) for axis in "xy")
    plate, _, _ = nearest_sites(centres, grid, x + next(bends), y[:, None] + next(bends))
    random = np.random.default_rng(derive(seed, "drift"))
    drift = np.exp(2j * np.pi * random.random(count)) * random.uniform(0.5, 1, count)
    plate, found = grid.wrap.close(plate), []
    for step, (one, other) in ((1j, (plate[:-1], plate[1:])), (1, (plate[:, :-1], plate[:, 1:]))):
        row, column = np.nonzero((one != other)[: grid.rows, : grid.columns])
        first, second = np.sort([one[row, column], other[row, column]], axis=0)
        east, north = grid.shortest(*(centres[second] - centres[first]).T)
        across = (east + 1j * north) / (np.hypot(east, north) + 1e-9)
        closing = np.tanh(1.3 * ((drift[first] - drift[second]) / (across + 1e-12)).real + 0.35)
        found.append(((column + 1j * row + step / 2) * grid.cell_m, across, closing))
    return Borders(*map(np.concatenate, zip(*found, strict=True)))


def tectonics(grid: Grid, borders: Borders, land: np.ndarray, seed: int) -> Tectonics:
    """Return what happens at the borders. `land` is 1 on continental crust and 0 on ocean floor."""
    width_m = _WIDTH * float(np.sqrt(grid.width_m * grid.length_m))
    place, across = borders.place, borders.across
    near, far = (
        sample_at(land, grid, clamp_to_map(place + side * 2 * width_m * across, grid))
        for side in (-1, 1)
    )
    # The lighter plate rides over the other, and of two alike, the first.
    inward = np.where(far > near + 0.3, across, -across) * width_m
    closing, parting = borders.closing.clip(0), (-borders.closing).clip(0)
    both, either = np.minimum(near, far), np.maximum(near, far)
    # A slanting border has more points in a metre.
    length = 1 / (abs(across.real) + abs(across.imag) + 1e-9)

    def belt(offset: float, strength: np.ndarray, breadth: float) -> np.ndarray:
        hit = cells_at(grid, clamp_to_map(place + offset * inward, grid))
        line = np.bincount(hit, strength * length, land.size).reshape(land.shape)
        sigma = max(breadth * width_m / grid.cell_m, 0.6)
        spread = ndimage.gaussian_filter(line, sigma, mode=grid.wrap.modes("constant"))
        return (spread * sigma * np.sqrt(2 * np.pi)).astype(np.float32)

    volcanoes = smoothstep(-1.2, 1.2, perlin(grid, derive(seed, "volcanoes"), 2 * width_m, 3))
    return Tectonics(
        ranges=belt(0, closing * both, 1.2) + belt(0.8, 0.9 * closing * (either - both), 0.8),
        arcs=belt(0.8, np.sqrt(closing) * (1 - either), 0.55) * (0.45 + 0.75 * volcanoes),
        troughs=belt(-1, closing * (1 - both), 0.5) + belt(0, 0.6 * parting * both, 0.6),
    )
