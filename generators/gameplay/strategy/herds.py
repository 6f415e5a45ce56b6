"""Herds, each with a way over passable land to a second pasture."""

import numpy as np
from scipy import ndimage

from ...algorithms.noise.perlin import perlin
from ...algorithms.planar.least_cost import BARRED, cost_distance
from ...algorithms.planar.polylines import clamp_to_map, resample, sample_at, smooth, wrap_onto_map
from ..common.siting import Siting

# Animals take slopes as steep as this in their stride.
_GRADE = 0.45
_FEWEST_SAMPLES = 6


def rangeland(siting: Siting) -> np.ndarray:
    """Tell which samples of the survey can be reached all over, and lead to enough others."""
    side = 2 * int(np.ceil(siting.grid.cell_m / siting.fine.cell_m / 2 - 1e-6)) + 1
    reachable = siting.arrays["reachable"]
    if siting.grid != siting.fine:
        reachable = ndimage.minimum_filter(reachable, side, mode=siting.fine.wrap.modes())
    passable = siting.pick(reachable) > 0
    labels, _ = siting.grid.wrap.label(passable, corners=False)
    sizes = np.bincount(labels[passable], minlength=labels.max() + 1)
    return sizes[labels] >= max(_FEWEST_SAMPLES, 0.01 * sizes.sum())


def _line(start: complex, way: np.ndarray, siting: Siting) -> np.ndarray:
    """Return the smoothest form of a way that keeps to passable land."""
    fine, arrays = siting.fine, siting.arrays
    even = resample(np.r_[start, way[1:]], siting.grid.cell_m)[0]
    for sigma in (3, 1, 0.1):
        line = wrap_onto_map(
            resample(clamp_to_map(smooth(even, sigma), fine), fine.cell_m)[0], fine
        )
        passable = sample_at(arrays["reachable"], fine, line) > 0
        if passable.all():
            break
    line = line[: max(np.r_[passable, False].argmin(), 2)]
    return np.column_stack([line.real, line.imag, siting.ground(line)])


def migrations(siting: Siting, spots: np.ndarray, passable: np.ndarray) -> list[np.ndarray]:
    """Return a route from each flat index to distant grass in another climate."""
    grid, trees = siting.grid, siting.mean(siting.arrays["forest"])
    whim = np.exp(np.tanh(perlin(grid, int(siting.random.integers(2**31)), grid.size_m / 25, 2)))
    toll = np.where(passable, whim + trees + 6 * siting.wet + 4 * siting.steepness, BARRED)
    ways = cost_distance(grid, siting.height, toll, _GRADE, spots)
    warmth, routes = siting.pick(siting.arrays["temperature"]).ravel(), []
    pasture = (siting.level * (1.2 - trees) * siting.open).ravel()
    for number, spot in enumerate(spots):
        own = np.flatnonzero((ways.owner == number) & (ways.parent >= 0))
        contrast = abs(warmth[own] - warmth[spot])
        merit = pasture[own] * ways.cost[own] * (0.5 + contrast / (contrast.max(initial=0) + 1e-6))
        cells = ways.back(own[merit.argmax()])[::-1] if len(own) else [spot, spot]
        routes.append(_line(siting.places.flat[spot], ways.line(cells, siting.fine), siting))
    return routes
