"""Closes every way into a locked region, and lays each key where it can be reached first."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..errors import OrogenError
from ..paths.earthworks import gaps_m
from ..paths.profile import tree_of
from ..play.kinds import Site, Way
from ..play.siting import Siting
from ..play.sizes import RADII_M, SPAN_M
from ..play.survey import apart
from ..play.tables import PATHS, places_of
from ..water.lines import at


def _gate_point(
    number: int, border: int, lines: list[np.ndarray], siting: Siting, radius_m: float
) -> int:
    """Return the point nearest to the border at which a path is alone, straight, level and dry."""
    grid, arrays, z = siting.fine, siting.arrays, lines[number][:, 2]
    tree = tree_of(places := places_of(lines[number]), grid)
    others = places_of(np.vstack([np.empty((0, 3)), *lines[:number], *lines[number + 1 :]]))
    reach_m = max(radius_m, grid.cell_m) + grid.cell_m / 2
    shared = tree_of(others, grid).query(tree.data, distance_upper_bound=reach_m)[0] < np.inf
    taken = siting.sites()
    taken = taken[taken.kind != Site.BUILDING]
    away_m = apart(places[:, None], taken.x + 1j * taken.y, grid)
    crowded = (away_m < radius_m + taken.radius_m).any(axis=1)
    wet = siting.dry_m.flat[siting.index(places)] < radius_m + siting.grid.cell_m
    bridged = abs(z - at(arrays["height"], grid, places)) > 0.5 + grid.cell_m / 4
    doubled = tree.query_ball_point(tree.data, 1.5 * radius_m, return_length=True)
    winding = doubled > 1.15 * np.median(doubled) + 1
    from_border = abs(np.arange(len(places)) - border) / len(places)
    faults = 8 * shared + 8 * crowded + 4 * bridged + 0.3 * wet + 0.3 * winding
    return int((faults + from_border)[1:-1].argmin()) + 1 if len(places) > 2 else 0


def _borders(path: Any, line: np.ndarray, locks: np.ndarray, siting: Siting) -> Iterator[tuple]:
    """Yield each point at which a way comes from one lock to another, and those two."""
    region = at(siting.arrays["region"], siting.fine, places_of(line)).astype(int)
    if path.kind == Way.PATH:
        yield (region == region[0]).sum(), locks[int(path.start) - 1], locks[int(path.end) - 1]
    elif path.kind == Way.ROAD:
        inside = np.flatnonzero(region)
        own = locks[region[inside] - 1]
        yield from ((inside[k], own[k], own[k + 1]) for k in np.flatnonzero(np.diff(own)))


def _is_gated(line: np.ndarray, lock: int, width_m: float, siting: Siting) -> bool:
    sites = siting.sites()
    gates = sites[(sites.kind == Site.GATE) & (sites.variant == lock - 1)]
    away_m = apart(places_of(line)[:, None], gates.x + 1j * gates.y, siting.fine)
    return bool((away_m < width_m / 2).any())


def add_gates(siting: Siting, regions: Any) -> None:
    paths, lines, grid = PATHS.read(siting.arrays), PATHS.lines(siting.arrays), siting.fine
    for number, (path, line) in enumerate(zip(paths, lines, strict=True)):
        scale = max(siting.size, path.width_m / SPAN_M)
        radius_m = RADII_M[Site.GATE] * scale
        for border, before, after in _borders(path, line, regions.lock, siting):
            lock = max(before, after)
            if before == after or (
                path.kind == Way.ROAD and _is_gated(line, lock, path.width_m, siting)
            ):
                continue
            point = _gate_point(number, border, lines, siting, radius_m)
            east, north = grid.shortest(*(line[point + 1] - line[max(point - 1, 0)])[:2])
            # It faces those who come from the open side.
            yaw = np.angle(complex(east, north) / 1j * np.sign(after - before))
            place = places_of(line[point : point + 1])
            given = {"scale": scale, "radius_m": radius_m, "variant": lock - 1, "owner": number}
            siting.add(Site.GATE, place, z=line[point, 2], yaw=yaw, year=path.year, **given)
            siting.plots.claim(place, radius_m)


def before_lock(lock: int, sites: Any, start: complex, siting: Siting) -> np.ndarray:
    """Tell which samples can be reached while this lock and all later ones are closed."""
    grid, gates = siting.fine, sites[(sites.kind == Site.GATE) & (sites.variant >= lock - 1)]
    places, wing = gates.x + 1j * gates.y, gates.radius_m * np.exp(1j * gates.yaw)
    walls = gaps_m(grid, places - wing, places + wing, 0.75 * grid.cell_m, grid.cell_m) <= 0
    labels, _ = grid.wrap.label((siting.arrays["reachable"] > 0) & ~walls, corners=False)
    own = at(labels, grid, np.array([start]))[0]
    return (labels == own) & (own > 0)


def add_keys(siting: Siting, regions: Any, start: complex, score: np.ndarray) -> None:
    """Lay each key far from the start, in the regions that the key before it opened."""
    sites, region = siting.sites(), siting.pick(siting.arrays["region"])
    locks = np.r_[np.inf, regions.lock][region]
    away_m = apart(siting.places, start, siting.fine)
    score = score + away_m / away_m[siting.open].max(initial=1)
    for lock in range(1, int(regions.lock.max()) + 1):
        where = siting.pick(before_lock(lock, sites, start, siting)) & (locks < lock)
        ranked = siting.ranked(Site.KEY, score + 3 * (locks == lock - 1))
        if not len(spot := siting.claim(Site.KEY, ranked[where.ravel()[ranked]], 1)):
            raise OrogenError(
                f"The key to lock {lock} has no free ground before its gates. Lower sites.locks or"
                " sites.size, or raise walking.slope_degrees or the resolution."
            )
        siting.add(Site.KEY, siting.places.flat[spot], variant=lock - 1, score=score.flat[spot])
