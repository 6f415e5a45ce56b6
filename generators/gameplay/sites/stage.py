"""Places the start, keys, dungeons and spawners by score."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance, distance_to_segments, distance_transform
from ...algorithms.planar.polylines import sample_at, unwrap_near
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...core.stage import Arrays, Stage, any_of
from ...schema.caves import PASSAGES
from ...schema.play_kinds import Site
from ...schema.play_tables import REGIONS, SITES
from ...schema.protection import PROTECT_MASK
from ..common.siting import LATE_READS, Siting
from ..pins.placing import add_pinned
from ..pins.table import PINS, WARNINGS, describe, pinned, place_of, text_array
from .dungeons import add_cave_dungeons, add_hill_dungeons
from .keys import add_keys, reachable_before_lock
from .settings import SiteSettings


def _add_start(siting: Siting, hub: complex) -> complex:
    """Add the start at its pin, or beside a path just outside any town. Return its place."""
    for row, pin in pinned(siting.arrays, Site.START):
        return add_pinned(row, pin, siting, reachable_before_lock(1, hub, siting))
    away_m, radius_m = distance(siting.places, hub, siting.fine), siting.radius_m(Site.START)
    score = siting.levelness - (away_m + 2 * siting.from_paths_m) / (100 * radius_m)
    ranked, own = (
        siting.ranked(Site.START, score),
        siting.pick(reachable_before_lock(1, hub, siting)),
    )
    spot = siting.require(
        siting.claim(Site.START, ranked[own.ravel()[ranked]], 1), 1, "start", "sites.towns"
    )
    place = siting.places.flat[spot]
    siting.add(Site.START, place, yaw=portable.angle(unwrap_near(0, hub - place, siting.fine) * 1j))
    return complex(place[0])


def _add_dungeons(
    siting: Siting, settings: SiteSettings, score: np.ndarray, width_m: float
) -> None:
    """Add the pinned dungeons, then those in caves, and then the rest, away from the pinned."""
    count = settings.dungeons
    for row, pin in pinned(siting.arrays, Site.DUNGEON):
        place, count = add_pinned(row, pin, siting, siting.arrays["reachable"]), max(count - 1, 0)
        score = score - 5 * smoothstep(width_m, 0, distance(siting.places, place, siting.fine))
    count -= add_cave_dungeons(siting, count * settings.cave_dungeons)
    add_hill_dungeons(siting, count, score, width_m)


def _add_spawners(
    siting: Siting, regions: Any, count: int, score: np.ndarray, width_m: float
) -> None:
    """Add `count` spawners to each region, away from other sites. `width_m` is a region's."""
    region, sites = siting.pick(siting.arrays["region"]), siting.sites()
    for kinds, reach_m in (((Site.START, Site.TOWN), width_m / 3), (tuple(Site), width_m / 8)):
        others = sites[np.isin(sites.kind, kinds)]
        places = others.x + 1j * others.y
        away_m = distance_to_segments(siting.grid, places, places, others.radius_m, reach_m)
        score = score - smoothstep(reach_m, 0, away_m)
    ranked, apart_m = siting.ranked(Site.SPAWNER, score), 1.2 * width_m / (2 + count)
    for number, row in enumerate(regions, start=1):
        spots = siting.claim(Site.SPAWNER, ranked[region.ravel()[ranked] == number], count, apart_m)
        siting.require(spots, count, f"spawners of region {number}", "sites.spawners")
        places = siting.places.flat[spots]
        siting.add(Site.SPAWNER, places, variant=row.difficulty - 1, score=score.flat[spots])


def _open_gates(siting: Siting, regions: Any, start: complex) -> Iterator[str]:
    """Yield a warning for each pinned gate whose far side can be reached without its key."""
    for _, pin in pinned(siting.arrays, Site.GATE):
        sides = regions[[int(pin.region) - 1, int(pin.other) - 1]]
        reached = reachable_before_lock(int(sides.lock.max()), start, siting)
        if sample_at(reached, siting.fine, sides.x + 1j * sides.y).all():
            yield (
                f"A player can get behind the gate pinned at {describe(place_of(pin), siting.fine)}"
                " without its key, where two paths run too close for a wall. Raise the resolution,"
                " or lower paths.loops."
            )


def _run(settings: SiteSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    regions, siting = REGIONS.read(arrays), Siting(grid, arrays, seed, settings.size)
    first = regions[int(arrays["work.start_region"][0])]
    width_m = grid.cell_m * float(np.sqrt(np.count_nonzero(arrays["region"]) / len(regions)))
    remote = smoothstep(0, width_m / 8, siting.from_paths_m)
    start = _add_start(siting, complex(first.x, first.y))
    inland = smoothstep(0, width_m / 6, distance_transform(siting.land, siting.grid))
    _add_dungeons(siting, settings, remote + inland, width_m)
    score = siting.levelness + siting.openness + remote + inland
    add_keys(siting, regions, start, score)
    _add_spawners(siting, regions, settings.spawners, score + siting.openness / 2, width_m)
    warnings = list(_open_gates(siting, regions, start)) if settings.walls else []
    return {SITES.name: siting.table()} | (
        {WARNINGS.name: text_array(warnings)} if warnings else {}
    )


SITE_STAGE = Stage(
    id="sites",
    label="Sites",
    seed_key="sites",
    run=_run,
    settings=(SiteSettings,),
    reads=(
        *(*LATE_READS, *PASSAGES.names, REGIONS.name, PINS.name),
        *("work.start_region", PROTECT_MASK),
    ),
    updates=(SITES.name,),
    creates=(WARNINGS,),
    cost=8,
    switch=any_of("regions.count"),
)
