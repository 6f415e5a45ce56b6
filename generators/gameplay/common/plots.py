"""Tracks the ground that paths, walls and sites occupy, so that nothing overlaps.

Each footprint is a capsule: a segment with a radius, or a disc if the segment has no length. It is
a row of x, y, radius, a flag, and the segment's extent in x and y, in metres. The flag is 1 for the
discs of the current `Plots.take`, which must keep a minimum spacing from each other.
"""

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel
from ...core.stage import Arrays
from ...schema.play_kinds import Site
from ...schema.play_tables import PATHS, SITES, WALLS
from ...schema.site_sizes import WALL_M


@kernel
def _is_free(
    place: complex, radius: float, spacing: float, capsules: np.ndarray, periods: np.ndarray
) -> bool:
    """Tell whether a disc overlaps no capsule, and lies `spacing` from all flagged ones."""
    for other in range(len(capsules) - 1, -1, -1):
        dx, dy = place.real - capsules[other, 0], place.imag - capsules[other, 1]
        dx, dy = (
            dx - periods[0] * np.rint(dx / periods[0]),
            dy - periods[1] * np.rint(dy / periods[1]),
        )
        clearance = max(radius + capsules[other, 2], spacing * capsules[other, 3])
        east, north = capsules[other, 4], capsules[other, 5]
        if abs(dx) < clearance + abs(east) and abs(dy) < clearance + abs(north):
            t = min(max((dx * east + dy * north) / (east * east + north * north + 1e-12), 0), 1)
            if (dx - t * east) ** 2 + (dy - t * north) ** 2 < clearance * clearance:
                return False
    return True


def _capsules(*columns: np.ndarray | float) -> np.ndarray:
    """Return capsules from their first columns. The other columns are 0."""
    rows = np.column_stack(np.broadcast_arrays(*columns)).astype(float)
    return np.pad(rows, ((0, 0), (0, 6 - len(columns))))


@kernel
def _mark_free(
    places: np.ndarray, radius: float, capsules: np.ndarray, periods: np.ndarray, out: np.ndarray
) -> None:
    for index in range(len(places)):
        out[index] = _is_free(places[index], radius, 0.0, capsules, periods)


@kernel
def _claim_in_order(
    places: np.ndarray,
    radius: float,
    spacing: float,
    capsules: np.ndarray,
    used: int,
    periods: np.ndarray,
) -> np.ndarray:
    """Claim free places in order until `capsules` is full, and return their indices."""
    taken, count = np.empty(len(capsules) - used, np.int64), 0
    for index in range(len(places)):
        if count == len(taken):
            break
        if _is_free(places[index], radius, spacing, capsules[: used + count], periods):
            capsules[used + count, :4] = places[index].real, places[index].imag, radius, 1.0
            taken[count], count = index, count + 1
    return taken[:count]


class Plots:
    """The occupied ground. It starts with the paths, walls and sites in `arrays`."""

    def __init__(self, grid: Grid, arrays: Arrays, within_towns: bool = False) -> None:
        """With `within_towns`, towns do not occupy their ground, so that houses can."""
        # The period in x and y: the map's size where it wraps, or else effectively infinite.
        self.periods_m = np.where(grid.wrap[::-1], [grid.width_m, grid.length_m], 1e30)
        sites = SITES.read(arrays)
        sites = sites[sites.kind != Site.TOWN] if within_towns else sites
        capsules = []
        for lines, half_m in (
            (PATHS, PATHS.read(arrays).width_m / 2),
            (WALLS, WALLS.read(arrays).scale * WALL_M),
        ):
            starts, ends, numbers = lines.steps(arrays)
            extent = grid.shortest((ends - starts).real, (ends - starts).imag)
            capsules.append(_capsules(starts.real, starts.imag, half_m[numbers], 0, *extent))
        self._capsules = np.vstack([*capsules, _capsules(sites.x, sites.y, sites.radius_m)])

    def claim(self, places: np.ndarray, radius_m: np.ndarray | float) -> None:
        """Occupy discs, whether or not they are free."""
        self._capsules = np.vstack([self._capsules, _capsules(places.real, places.imag, radius_m)])

    def free(self, places: np.ndarray, radius_m: float) -> np.ndarray:
        """Return the indices of the places where a disc would fit, without claiming any."""
        found = np.zeros(len(places), bool)
        _mark_free(places.astype(complex), float(radius_m), self._capsules, self.periods_m, found)
        return np.flatnonzero(found)

    def take(
        self, places: np.ndarray, radius_m: float, count: int, apart_m: float = 0
    ) -> np.ndarray:
        """Claim the first `count` places where a disc fits, and return their indices.

        They lie at least `apart_m` from each other. While too few are found, that spacing is
        halved, down to the discs' diameter. The result may still be shorter than `count`.
        """
        taken, first = np.empty(0, int), len(self._capsules)
        while len(taken) < count:
            used = len(self._capsules)
            capsules = np.concatenate([self._capsules, np.zeros((count - len(taken), 6))])
            more = _claim_in_order(
                places.astype(complex),
                float(radius_m),
                float(apart_m),
                capsules,
                used,
                self.periods_m,
            )
            taken, self._capsules = np.r_[taken, more], capsules[: used + len(more)]
            if apart_m <= 2 * radius_m:
                break
            apart_m /= 2
        self._capsules[first:, 3] = 0
        return taken
