"""The ground that paths and sites have taken, so that nothing overlaps."""

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel
from ...core.stage import Arrays
from ...schema.play_kinds import Site
from ...schema.play_tables import PATHS, SITES, WALLS
from ...schema.site_sizes import WALL_M


@kernel
def _has_room(
    place: complex, radius: float, apart: float, discs: np.ndarray, sides: np.ndarray
) -> bool:
    """Discs are rows of x, y, radius, 1 for those to keep `apart` from, and a stretch in x, y."""
    for other in range(len(discs) - 1, -1, -1):
        dx, dy = place.real - discs[other, 0], place.imag - discs[other, 1]
        dx, dy = dx - sides[0] * np.rint(dx / sides[0]), dy - sides[1] * np.rint(dy / sides[1])
        room = max(radius + discs[other, 2], apart * discs[other, 3])
        east, north = discs[other, 4], discs[other, 5]
        if abs(dx) < room + abs(east) and abs(dy) < room + abs(north):
            t = min(max((dx * east + dy * north) / (east * east + north * north + 1e-12), 0), 1)
            if (dx - t * east) ** 2 + (dy - t * north) ** 2 < room * room:
                return False
    return True


def _discs(*columns: np.ndarray | float) -> np.ndarray:
    rows = np.column_stack(np.broadcast_arrays(*columns)).astype(float)
    return np.pad(rows, ((0, 0), (0, 6 - len(columns))))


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
            discs[used + count, :4] = places[index].real, places[index].imag, radius, 1.0
            taken[count], count = index, count + 1
    return taken[:count]


class Plots:
    def __init__(self, grid: Grid, arrays: Arrays, within_towns: bool = False) -> None:
        """With `within_towns`, a town's own ground is free."""
        # The map's width and length where it wraps, and else as good as endless.
        self.sides = np.where(grid.wrap[::-1], [grid.width_m, grid.length_m], 1e30)
        sites = SITES.read(arrays)
        sites = sites[sites.kind != Site.TOWN] if within_towns else sites
        discs = []
        for lines, half_m in (
            (PATHS, PATHS.read(arrays).width_m / 2),
            (WALLS, WALLS.read(arrays).scale * WALL_M),
        ):
            starts, ends, numbers = lines.steps(arrays)
            stretch = grid.shortest((ends - starts).real, (ends - starts).imag)
            discs.append(_discs(starts.real, starts.imag, half_m[numbers], 0, *stretch))
        self._discs = np.vstack([*discs, _discs(sites.x, sites.y, sites.radius_m)])

    def claim(self, places: np.ndarray, radius_m: np.ndarray | float) -> None:
        self._discs = np.vstack([self._discs, _discs(places.real, places.imag, radius_m)])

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
            discs = np.concatenate([self._discs, np.zeros((count - len(taken), 6))])
            more = _admit(
                places.astype(complex), float(radius_m), float(apart_m), discs, used, self.sides
            )
            taken, self._discs = np.r_[taken, more], discs[: used + len(more)]
            if apart_m <= 2 * radius_m:
                break
            apart_m /= 2
        self._discs[first:, 3] = 0
        return taken
