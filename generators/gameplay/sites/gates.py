"""Places a gate on every path and road into a locked region."""

from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance, kd_tree
from ...algorithms.planar.polylines import sample_at, unwrap_near
from ...core import portable
from ...schema.play_kinds import Site, Way
from ...schema.play_tables import CROSSINGS, PATHS, places_of
from ...schema.site_sizes import RADII_M, SPAN_M
from ..common.links import links_of
from ..common.siting import Siting
from ..pins.table import PINS, pinned, place_of


def _locks_along(path: Any, places: np.ndarray, locks: np.ndarray, siting: Siting) -> np.ndarray:
    """Return the lock at each point of a path or road.

    A path between two regions has only their locks, even if it passes through a third.
    """
    region = sample_at(siting.arrays["work.unmasked_region"], siting.fine, places).astype(int)
    if path.kind == Way.PATH:
        near = np.arange(len(places)) < min((region == path.start).sum(), len(places) - 1)
        region = np.where(near, int(path.start), int(path.end))
    return locks[region - 1]


def _winding(places: np.ndarray, reach_m: float, siting: Siting) -> np.ndarray:
    """Return 0 where a line is straight within reach, and 1 where it doubles back."""
    step_m, index = (
        float(distance(places[1], places[0], siting.fine)) + 1e-6,
        np.arange(len(places)),
    )
    steps = int(reach_m / step_m) + 2
    behind, ahead = (index - steps).clip(0), (index + steps).clip(max=len(places) - 1)
    return 1 - distance(places[ahead], places[behind], siting.fine) / (2 * steps * step_m)


class _GatePlacer:
    """Places gates line by line. `locks` holds the lock at each point, by row of `PATHS`."""

    def __init__(self, siting: Siting, locks: np.ndarray) -> None:
        self._siting, self._paths = siting, PATHS.read(siting.arrays)
        self._lines = PATHS.lines(siting.arrays)
        self._links = links_of(siting.fine, siting.arrays)
        self._places = [places_of(line) for line in self._lines]
        self.locks = {
            int(number): _locks_along(self._paths[number], self._places[number], locks, siting)
            for number in np.flatnonzero(self._paths.kind != Way.STREET)
        }
        # The point of each pinned gate, by the row of its path.
        self.pinned = dict(self._pinned_point(pin) for _, pin in pinned(siting.arrays, Site.GATE))
        # The lines whose `locks` are final: those that need no gate, or have theirs already.
        self._settled = {number for number, own in self.locks.items() if not np.ptp(own)}

    def _pinned_point(self, pin: Any) -> tuple[int, int]:
        """Return the path that was routed through a pin, and its point there."""
        paths = self._paths
        own = (paths.kind == Way.PATH) & (paths.start == pin.region) & (paths.end == pin.other)
        gaps_m = {
            int(number): distance(self._places[number][:-1], place_of(pin), self._siting.fine)
            for number in np.flatnonzero(own)
        }
        number = min(gaps_m, key=lambda each: gaps_m[each].min())
        return number, int(gaps_m[number].argmin())

    def _nearest(self, number: int, others: list[int], reach_m: float) -> np.ndarray:
        """Return, for each point of a line, the nearest point of the lines `others`.

        It is an index into their concatenated points, or the count of those if none is in reach.
        """
        grid, places = self._siting.fine, np.concatenate([[], *(self._places[n] for n in others)])
        own = kd_tree(self._places[number], grid).data
        return kd_tree(places, grid).query(own, distance_upper_bound=reach_m)[1]

    def _leaks(self, number: int, before: float, after: float) -> np.ndarray:
        """Tell at which points a gate could be bypassed, over a nearby line of another lock."""
        others = sorted(self.locks.keys() - {number} if self.pinned else self._settled)
        reach_m = float(self._paths.width_m[number]) + 2 * self._siting.fine.cell_m
        touched = np.concatenate([*(self.locks[n] for n in others), [np.nan]])
        touched = touched[self._nearest(number, others, reach_m)]
        early, late = (np.cumsum(abs(touched - lock) > 0) for lock in (before, after))
        return early + late[-1] - late > 0

    def _penalties(self, number: int, radius_m: float) -> np.ndarray:
        """Return a gate's penalty at each point: 0 where the line is alone, straight and dry."""
        siting, places, z = self._siting, self._places[number], self._lines[number][:, 2]
        grid, sites = siting.fine, siting.sites()
        others = [n for n in range(len(self._lines)) if n != number]
        reach_m = max(radius_m, grid.cell_m) + grid.cell_m / 2
        shared = self._nearest(number, others, reach_m) < self._paths.length[others].sum()
        sites = sites[sites.kind != Site.BUILDING]
        crowded = (
            distance(places[:, None], sites.x + 1j * sites.y, grid) < radius_m + sites.radius_m
        )
        wet = siting.from_water_m.flat[siting.index(places)] < radius_m + siting.grid.cell_m
        bridged = abs(z - sample_at(siting.arrays["height"], grid, places)) > 0.5 + grid.cell_m / 8
        for path, first, last, _ in CROSSINGS.read_rows(siting.arrays).astype(int):
            bridged[first : last + 1] |= path == number
        # No gate stands in a tunnel or on a viaduct, or on the last of the way to one.
        built = sample_at(siting.arrays["reachable"], grid, places) == 0
        first = int((self._paths.length[:number] - 1).sum())
        for link in (each for each in self._links if each.path == number):
            built[link.steps.start - first : link.steps.stop - first + 1] = True
        winding = _winding(places, 1.5 * radius_m, siting)
        penalties = 8 * shared + 8 * crowded.any(axis=1) + 4 * bridged + 0.3 * wet + 2 * winding
        return penalties + 100 * built

    def _existing_gate(self, number: int, lock: float) -> int | None:
        """Return the point at which a road passes through a gate of this lock, if it does."""
        sites, path = self._siting.sites(), self._paths[number]
        gates = sites[(sites.kind == Site.GATE) & (sites.variant == lock - 1)]
        away_m = distance(self._places[number][:, None], gates.x + 1j * gates.y, self._siting.fine)
        away_m = away_m.min(axis=1, initial=np.inf)
        is_shared = path.kind == Way.ROAD and away_m.min() < path.width_m / 2
        return int(away_m.argmin()) if is_shared else None

    def _add(self, number: int, border: int, before: float, after: float) -> int:
        """Add a gate at the best point near the index `border`, and return that point.

        `before` and `after` are the locks on either side.
        """
        siting, path, places = self._siting, self._paths[number], self._places[number]
        # On a coarse grid a path is wider than its setting, and the gate must still span it.
        spanning = min(1.4 * siting.fine.cell_m / RADII_M[Site.GATE], 3 * siting.size)
        scale = max(siting.size, float(path.width_m) / SPAN_M, spanning)
        radius_m = RADII_M[Site.GATE] * scale
        # With pins, it matters more that each stays on its side than how the place looks.
        leaks = (30 if len(PINS.read(siting.arrays)) else 3) * self._leaks(number, before, after)
        penalties = self._penalties(number, radius_m) + leaks
        point = int((penalties + abs(np.arange(len(places)) - border) / len(places))[:-1].argmin())
        point = self.pinned.get(number, point)
        ahead = unwrap_near(0, places[point + 1] - places[max(point - 1, 0)], siting.fine)
        siting.add(
            Site.GATE,
            places[point : point + 1],
            z=self._lines[number][point, 2],
            # It faces those who come from the open side.
            yaw=portable.angle(ahead / 1j * np.sign(after - before)),
            scale=scale,
            radius_m=radius_m,
            variant=max(before, after) - 1,
            owner=number,
            year=path.year,
        )
        siting.plots.claim(places[point : point + 1], radius_m)
        return point

    def close(self, number: int) -> None:
        """Gate a line wherever its lock changes, and move each change to its gate."""
        own, given = self.locks[number], self.locks[number].copy()
        for border in np.flatnonzero(np.diff(given)) + 1:
            before, after = given[border - 1], given[border]
            point = self._existing_gate(number, max(before, after)) or self._add(
                number, border, before, after
            )
            own[border:point], own[point:border] = before, after
        self._settled.add(number)


def add_gates(siting: Siting, regions: Any) -> dict[int, np.ndarray]:
    """Add the gates. Return the lock at each point of each path and road, by row of `PATHS`."""
    gating = _GatePlacer(siting, regions.lock)
    for number in dict.fromkeys([*gating.pinned, *gating.locks]):
        gating.close(number)
    return gating.locks
