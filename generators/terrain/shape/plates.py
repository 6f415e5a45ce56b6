"""Landforms at plate boundaries, from a static sketch of plate tectonics.

Plates are warped Voronoi cells, each with a random velocity v of length 0.5 to 1. At a boundary
with the unit normal n from plate 1 to plate 2:

    closing = tanh(1.3 * (v1 - v2) . n + 0.35)

Where two continents converge, they raise one broad range. Where ocean floor is subducted, it leaves
a trench and, behind it, a coastal range or an island arc. Diverging continents leave a rift. Each
landform is a belt with a Gaussian cross-section along the boundary.

All values are dimensionless. Plates and belts cross edges that wrap. Nothing moves over time, and
all constants are set by eye.
"""

from dataclasses import dataclass

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...algorithms.noise.voronoi import nearest_sites, spacing_m
from ...algorithms.planar.lloyd import relaxed_sites
from ...algorithms.planar.polylines import cells_at, clamp_to_map, sample_at
from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import Grid, smoothstep
from ...core.seeds import derive_seed
from ...core.wrapping import NO_WRAP

# A range's half-width, as a share of the map's mean side.
_WIDTH = 0.02


@dataclass(frozen=True)
class Borders:
    """Plate boundaries, as one point for each pair of neighbouring samples on different plates."""

    # As x + iy: the position in metres from the south-west corner, and the unit normal, which
    # points away from the plate with the lower number.
    place: np.ndarray
    across: np.ndarray
    # The rate of convergence, from -1 to 1. It is negative where plates diverge.
    closing: np.ndarray


@dataclass(frozen=True)
class Tectonics:
    """Dimensionless maps [y, x], each about 1 at its strongest. Troughs are trenches and rifts."""

    ranges: np.ndarray
    arcs: np.ndarray
    troughs: np.ndarray


def find_borders(grid: Grid, count: int, seed: int) -> Borders:
    """Divide the map into `count` moving plates, and return their boundaries."""
    centres, plate_spacing_m = relaxed_sites(grid.at(65), count, 1, seed), spacing_m(grid, count)
    x, y = grid.axes_m()
    bends = (
        0.12 * plate_spacing_m * perlin(grid, derive_seed(seed, axis), plate_spacing_m, 4, 0.45)
        for axis in "xy"
    )
    plate, _, _ = nearest_sites(centres, grid, x + next(bends), y[:, None] + next(bends))
    random = np.random.default_rng(derive_seed(seed, "drift"))
    drift = portable.cis(2 * np.pi * random.random(count)) * random.uniform(0.5, 1, count)
    plate, found = grid.wrap.close(plate), []
    for step, (one, other) in ((1j, (plate[:-1], plate[1:])), (1, (plate[:, :-1], plate[:, 1:]))):
        row, column = np.nonzero((one != other)[: grid.rows, : grid.columns])
        first, second = np.sort([one[row, column], other[row, column]], axis=0)
        east, north = grid.shortest(*(centres[second] - centres[first]).T)
        across = (east + 1j * north) / (portable.hypot(east, north) + 1e-9)
        closing = portable.tanh(
            1.3 * ((drift[first] - drift[second]) / (across + 1e-12)).real + 0.35
        )
        found.append(((column + 1j * row + step / 2) * grid.cell_m, across, closing))
    return Borders(*map(np.concatenate, zip(*found, strict=True)))


def tectonics(grid: Grid, borders: Borders, land: np.ndarray, seed: int) -> Tectonics:
    """Return the landforms at the boundaries. `land` is 1 on continents and 0 on ocean floor."""
    width_m = _WIDTH * float(np.sqrt(grid.width_m * grid.length_m))
    place, across = borders.place, borders.across
    near, far = (
        sample_at(land, grid, clamp_to_map(place + side * 2 * width_m * across, grid))
        for side in (-1, 1)
    )
    # The more continental plate overrides the other. If they are alike, the first one does.
    inward = np.where(far > near + 0.3, across, -across) * width_m
    closing, parting = borders.closing.clip(0), (-borders.closing).clip(0)
    both, either = np.minimum(near, far), np.maximum(near, far)
    # The boundary's length per point, in cells: a diagonal boundary has more points per metre.
    length = 1 / (abs(across.real) + abs(across.imag) + 1e-9)

    def belt(offset: float, strength: np.ndarray, breadth: float) -> np.ndarray:
        """Blur the boundary into a belt whose peak is `strength`.

        `offset`, toward the overriding plate, and the standard deviation `breadth` are in
        `width_m`.
        """
        hit = cells_at(grid, clamp_to_map(place + offset * inward, grid))
        line = np.bincount(hit, strength * length, land.size).reshape(land.shape)
        sigma = max(breadth * width_m / grid.cell_m, 0.6)
        # The margin holds zeros beyond an edge that does not wrap.
        margin = int(4 * sigma) + 1
        spread = gaussian(grid.wrap.pad(line, margin), sigma, NO_WRAP)[
            margin:-margin, margin:-margin
        ]
        return spread * np.float32(sigma * np.sqrt(2 * np.pi))

    volcanoes = smoothstep(-1.2, 1.2, perlin(grid, derive_seed(seed, "volcanoes"), 2 * width_m, 3))
    return Tectonics(
        ranges=belt(0, closing * both, 1.2) + belt(0.8, 0.9 * closing * (either - both), 0.8),
        arcs=belt(0.8, np.sqrt(closing) * (1 - either), 0.55) * (0.45 + 0.75 * volcanoes),
        troughs=belt(-1, closing * (1 - both), 0.5) + belt(0, 0.6 * parting * both, 0.6),
    )
