"""The ground that paths and sites have taken, so that nothing overlaps."""

import numpy as np

from ..grid import Grid
from ..jit import kernel
from ..stage import Arrays
from .kinds import Site
from .tables import PATHS, SITES


@kernel
def _has_room(
    place: complex, radius: float, apart: float, discs: np.ndarray, sides: np.ndarray
) -> bool:
    """Discs are rows of x, y, radius, and 1 for those that a place must keep `apart` from."""
    for other in range(len(discs) - 1, -1, -1):
        dx, dy = abs(place.real - discs[other, 0]), abs(place.imag - discs[other, 1])
        dx, dy = min(dx, abs(sides[0] - dx)), min(dy, abs(sides[1] - dy))
        if dx * dx + dy * dy < max(radius + discs[other, 2], apart * discs[other, 3]) ** 2:
            return False
    return True


@kernel
def _find_room(
    places: np.ndarray, radius: float, discs: np.ndarray, sides: np.ndarray, out: np.ndarray
) -> None:
    for index in range(len(places)):
        out[index] = _has_room(places[index], radius, 0.0, discs, sides)


@kernel
def _admit(
    places: np.ndarray, radius: float, apart: float, discs: np.ndarray, used: int, sides: np.ndarray
) -> np.ndarray:
    """Take places in turn until `discs` is full."""
    taken, count = np.empty(len(discs) - used, np.int64), 0
    for index in range(len(places)):
        if count == len(taken):
            break
        if _has_room(places[index], radius, apart, discs[: used + count], sides):
            discs[used + count] = places[index].real, places[index].imag, radius, 1.0
            taken[count], count = index, count + 1
    return taken[:count]


class Plots:
    def __init__(self, grid: Grid, arrays: Arrays, within_towns: bool = False) -> None:
        """With `within_towns`, a town's own ground is free."""
        # The map's width and length where it wraps, and else as good as endless.
        self.sides = np.where(grid.wrap[::-1], [grid.width_m, grid.length_m], 1e30)
        discs = [np.empty((0, 3))]
        for path, line in zip(PATHS.read(arrays), PATHS.lines(arrays), strict=True):
            step_m = np.median(np.hypot(*np.diff(line[:, :2], axis=0).T))
            discs.append(np.c_[line[:, :2], np.full(len(line), np.hypot(path.width_m, step_m) / 2)])
        sites = SITES.read(arrays)
        sites = sites[sites.kind != Site.TOWN] if within_towns else sites
        discs.append(np.c_[sites.x, sites.y, sites.radius_m])
        self._discs = np.pad(np.vstack(discs), ((0, 0), (0, 1)))

    def claim(self, places: np.ndarray, radius_m: np.ndarray | float) -> None:
        rows = np.column_stack(np.broadcast_arrays(places.real, places.imag, radius_m, 0))
        self._discs = np.vstack([self._discs, rows])

    def free(self, places: np.ndarray, radius_m: float) -> np.ndarray:
        """Return the indices of the places that have room, and claim none."""
        found = np.zeros(len(places), bool)
        _find_room(places.astype(complex), float(radius_m), self._discs, self.sides, found)
        return np.flatnonzero(found)

    def take(
        self, places: np.ndarray, radius_m: float, count: int, apart_m: float = 0
    ) -> np.ndarray:
        """Claim the first `count` places that are free, and return their indices.

        They lie `apart_m` from each other. If too few do, that is halved until it is nothing.
        """
        taken, first = np.empty(0, int), len(self._discs)
        while len(taken) < count:
            used = len(self._discs)
            discs = np.pad(self._discs, ((0, count - len(taken)), (0, 0)))
            more = _admit(
                places.astype(complex), float(radius_m), float(apart_m), discs, used, self.sides
            )
            taken, self._discs = np.r_[taken, more], discs[: used + len(more)]
            if apart_m <= 2 * radius_m:
                break
            apart_m /= 2
        self._discs[first:, 3] = 0
        return taken
