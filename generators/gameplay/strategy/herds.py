"""Finds each herd's migration route: a least-cost path to a second pasture."""

import numpy as np
from scipy import ndimage

from ...algorithms.noise.perlin import perlin
from ...algorithms.planar.least_cost import IMPASSABLE, cost_distance
from ...algorithms.planar.polylines import clamp_to_map, resample, sample_at, smooth, wrap_onto_map
from ...core import portable
from ..common.siting import Siting

# The steepest rise over run that `cost_distance` allows a herd.
_GRADE = 0.45
_FEWEST_SAMPLES = 6


def rangeland(siting: Siting) -> np.ndarray:
    """Tell which planning samples are wholly reachable, and in an area large enough to roam."""
    side = 2 * int(np.ceil(siting.grid.cell_m / siting.fine.cell_m / 2 - 1e-6)) + 1
    reachable = siting.arrays["reachable"]
    if siting.grid != siting.fine:
        reachable = ndimage.minimum_filter(reachable, side, mode=siting.fine.wrap.modes())
    passable = siting.pick(reachable) > 0
    labels, _ = siting.grid.wrap.label(passable, corners=False)
    sizes = np.bincount(labels[passable], minlength=labels.max() + 1)
    return sizes[labels] >= max(_FEWEST_SAMPLES, 0.01 * sizes.sum())


def _smooth_route(start: complex, route: np.ndarray, siting: Siting) -> np.ndarray:
    """Return rows of x, y and z along a route, smoothed as far as it stays on reachable ground.

    If even the least smoothing leaves that ground, the route is cut short there.
    """
    fine, arrays = siting.fine, siting.arrays
    even = resample(np.r_[start, route[1:]], siting.grid.cell_m)[0]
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
    """Return a route from each of `spots` to level, open land far off, of another temperature."""
    grid, trees = siting.grid, siting.mean(siting.arrays["forest"])
    noise = portable.exp(
        portable.tanh(perlin(grid, int(siting.random.integers(2**31)), grid.size_m / 25, 2))
    )
    cost = noise + trees + 6 * siting.wet + 4 * siting.steepness
    cost[~passable] = IMPASSABLE
    search = cost_distance(grid, siting.height, cost, _GRADE, spots)
    temperature, routes = siting.pick(siting.arrays["temperature"]).ravel(), []
    pasture = (siting.levelness * (1.2 - trees) * siting.usable).ravel()
    for number, spot in enumerate(spots):
        own = np.flatnonzero((search.owner == number) & (search.parent >= 0))
        contrast = abs(temperature[own] - temperature[spot])
        contrast /= float(contrast.max(initial=0)) + 1e-6
        score = pasture[own] * search.cost[own] * (0.5 + contrast)
        cells = search.back(own[score.argmax()])[::-1] if len(own) else [spot, spot]
        routes.append(
            _smooth_route(siting.places.flat[spot], search.line(cells, siting.fine), siting)
        )
    return routes
