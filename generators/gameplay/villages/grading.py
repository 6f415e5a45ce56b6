"""Moves the land's vertices as little as it takes for houses and streets to lie easily on it.

Each demand limits the difference in height between two points, such as the two sides of a house.
The demands are met one after another, again and again, by the smallest move of the vertices under
their points (Kaczmarz's method). So it works alike on cells of any size and on low-poly facets.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...core import portable
from ...core.jit import kernel
from ..sites.buildings import UNEVEN_M
from .houses import Houses
from .streets import Street

# At scale 1: the most that any vertex moves, or on wide cells that share of one.
_DEEPEST_M, _DEEPEST_CELLS = 5, 0.15
# What is aimed at: the grade along a street, across it, and from it to a door.
_GRADE, _CAMBER, _TO_THE_DOOR = 0.14, 0.15, 0.22
# The moves are smoothed between rounds, or they would form a chequer of pits and mounds.
_ROUNDS, _SWEEPS = 6, 50


class Demands(NamedTuple):
    one: np.ndarray
    other: np.ndarray
    most_m: np.ndarray


def deepest_m(cell_m: float, size: float) -> float:
    return max(_DEEPEST_M * size, _DEEPEST_CELLS * cell_m)


def demands_of(houses: Houses, streets: list[Street], well: complex, size: float) -> Demands:
    ring = houses.footprints(size)[:, 1:]
    around = well + 3 * size * np.array([1, 1j])
    parts = [
        (ring[:, :4].ravel(), ring[:, 4:].ravel(), 0.72 * UNEVEN_M * size),
        (ring.ravel(), houses.places.repeat(ring.shape[1]), 0.4 * UNEVEN_M * size),
        (
            houses.places,
            houses.doors,
            _TO_THE_DOOR * portable.absolute(houses.places - houses.doors),
        ),
        (around, 2 * well - around, 0.6 * size),
    ]
    for line, width_m, _ in streets:
        steps = np.diff(line)
        runs_m = portable.absolute(steps)
        left = 1j * steps * (width_m / 2 / runs_m)
        parts.append((line[:-1], line[1:], _GRADE * runs_m))
        parts.append((line[:-1] + left, line[:-1] - left, _CAMBER * width_m))
    columns = zip(*(np.broadcast_arrays(*each) for each in parts), strict=True)
    return Demands(*map(np.concatenate, columns))


@kernel
def _relax(
    corners: np.ndarray,
    weights: np.ndarray,
    differences: np.ndarray,
    most: np.ndarray,
    bounds: np.ndarray,
    rise: np.ndarray,
) -> None:
    for _ in range(_SWEEPS):
        for demand in range(len(most)):
            difference, leverage = differences[demand], 1e-12
            for index in range(6):
                vertex, weight = corners[demand, index], weights[demand, index]
                difference += weight * rise[vertex]
                # The share keeps a free vertex that a point only grazes from moving far.
                leverage += weight * weight * (1 if bounds[0, vertex] < bounds[1, vertex] else 0.3)
            excess = difference - min(max(difference, -most[demand]), most[demand])
            move = excess / leverage
            for index in range(6):
                vertex = corners[demand, index]
                wanted = rise[vertex] - move * weights[demand, index]
                rise[vertex] = min(max(wanted, bounds[0, vertex]), bounds[1, vertex])


def rises(
    under: tuple[np.ndarray, np.ndarray],
    z: np.ndarray,
    most_m: np.ndarray,
    bounds: np.ndarray,
    smoothed: Callable[[np.ndarray], np.ndarray] = np.copy,
) -> np.ndarray:
    """Return how far each vertex must rise.

    Args:
        under: The vertices and weights [point, 3] of the demands' `one` and then their `other`.
        z: The present heights of those points.
        most_m: The demands' limits.
        bounds: The least and the greatest rise of each vertex, [2, vertex].
        smoothed: Returns the rises, blurred over neighbouring vertices.
    """
    corners, weights = (np.hstack(np.split(each, 2)) for each in under)
    weights = weights * [1, 1, 1, -1, -1, -1]
    # Both points of a demand often lie on the same vertices, whose weights then partly cancel.
    for first, second in np.ndindex(3, 3):
        is_same = corners[:, first] == corners[:, 3 + second]
        weights[:, first] += is_same * weights[:, 3 + second]
        weights[is_same, 3 + second] = 0
    differences, rise = np.subtract(*np.split(z.astype(float), 2)), np.zeros(bounds.shape[1])
    for _ in range(_ROUNDS):
        rise = smoothed(rise).clip(*bounds).astype(float)
        _relax(corners.astype(np.int64), weights, differences, most_m, bounds.astype(float), rise)
    return rise
