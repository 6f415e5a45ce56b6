"""Keeps plants and rocks apart, by dart throwing (Poisson-disc sampling with variable radii).

A disc is accepted if its distance to every accepted disc is at least the sum of their radii.
Distances are measured across edges that wrap. A spatial hash finds the neighbours.
"""

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel


@kernel
def _insert_discs(
    discs: np.ndarray,
    first: int,
    end: int,
    room: int,
    heads: np.ndarray,
    links: np.ndarray,
    cells: np.ndarray,
    sides: np.ndarray,
    wraps: np.ndarray,
    tests: bool,
    inserts: bool,
    kept: np.ndarray,
) -> None:
    """Accept each of `discs[first:end]` that overlaps no accepted disc, and record it in `kept`.

    It stops after accepting `room` of them. Without `tests` it accepts all, and without `inserts`
    those that it accepts block no others.

    `discs` has rows of x, y and radius. Each hash bucket is a linked list: `heads` has its first
    disc, and `links` each disc's next, or -1. Distant cells may share a bucket.
    """
    mask, across, along = len(heads) - 1, cells[0], cells[1]
    per_x, per_y = across / sides[0], along / sides[1]
    for index in range(first, end):
        if room == 0:
            break
        x, y, radius = discs[index, 0], discs[index, 1], discs[index, 2]
        column, row = min(int(x * per_x), across - 1), min(int(y * per_y), along - 1)
        # A cell is at least two diameters wide, so only the nearer neighbour on each axis matters.
        beside = column + (1 if x * per_x - column > 0.5 else -1)
        above = row + (1 if y * per_y - row > 0.5 else -1)
        beside = across - 1 if beside < 0 else 0 if beside == across else beside
        above = along - 1 if above < 0 else 0 if above == along else above
        free = True
        for corner in range(4 * tests):
            cell = (above if corner & 2 else row) * across + (beside if corner & 1 else column)
            other = heads[cell & mask]
            while free and other >= 0:
                dx, dy = abs(x - discs[other, 0]), abs(y - discs[other, 1])
                dx = min(dx, sides[0] - dx) if wraps[0] else dx
                dy = min(dy, sides[1] - dy) if wraps[1] else dy
                free = dx * dx + dy * dy >= (radius + discs[other, 2]) ** 2
                other = links[other]
        kept[index - first] = free
        if free and inserts:
            room -= 1
            cell = (row * across + column) & mask
            links[index], heads[cell] = heads[cell], index


class SpacingGrid:
    """A spatial hash of the discs accepted so far, of all species."""

    def __init__(self, grid: Grid, most: int, widest_m: float) -> None:
        """`most` is the total number of candidates, and `widest_m` their largest radius."""
        self._sides = np.array([grid.width_m, grid.length_m], np.float32)
        self._wraps = np.array([grid.wrap.x, grid.wrap.y])
        self._cells = (self._sides / max(4 * widest_m, 1e-3)).clip(1, 2**20).astype(np.int64)
        self._heads = np.full(2 ** most.bit_length(), -1, np.int32)
        self._discs, self._links = np.empty((most, 3), np.float32), np.empty(most, np.int32)
        self._count, self._spaced = 0, widest_m > 0

    def admit(self, places: np.ndarray, radius_m: np.ndarray, most: int) -> np.ndarray:
        """Try rows of x and y in order, until `most` are accepted.

        Return a mask of those accepted, which block later ones.
        """
        return self._try(places, radius_m, most, tests=True, inserts=True)

    def place(self, places: np.ndarray, radius_m: np.ndarray) -> None:
        """Accept discs that are there already, whether or not they overlap."""
        self._try(places, radius_m, len(places), tests=False, inserts=True)

    def has_room(self, places: np.ndarray, radius_m: np.ndarray) -> np.ndarray:
        """Tell which discs overlap none of those accepted."""
        return self._try(places, radius_m, len(places), tests=True, inserts=False)

    def _try(
        self, places: np.ndarray, radius_m: np.ndarray, most: int, tests: bool, inserts: bool
    ) -> np.ndarray:
        if not self._spaced:
            return np.arange(len(places)) < most
        first, self._count = self._count, self._count + len(places)
        self._discs[first : self._count, :2] = places
        self._discs[first : self._count, 2] = radius_m
        chains = self._heads, self._links, self._cells, self._sides, self._wraps
        kept = np.zeros(len(places), bool)
        _insert_discs(self._discs, first, self._count, most, *chains, tests, inserts, kept)
        return kept


def near_any(grid: Grid, discs: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Tell which discs overlap any of the others. Both are rows of x, y and radius."""
    widest_m = max(float(each[:, 2].max(initial=0)) for each in (discs, others))
    spacing = SpacingGrid(grid, len(discs) + len(others), widest_m)
    spacing.place(others[:, :2], others[:, 2])
    return ~spacing.has_room(discs[:, :2], discs[:, 2])
