"""Grades the regions, shares them out among the locks, and shuts those with gates and walls."""

import numpy as np

from ...algorithms.planar.polylines import sample_at
from ...core.errors import OrogenError
from ...core.grid import Grid
from ...core.stage import NOTHING, Arrays, Stage
from ...schema.play_kinds import Site, Way
from ...schema.play_tables import CROSSINGS, PATHS, REGIONS, SITES, WALLS
from ...schema.protection import PROTECT_MASK
from ..common.siting import READS, Siting
from .difficulty import grade_regions
from .gates import add_gates
from .settings import SiteSettings
from .walls import walls

_OWN = ("difficulty", REGIONS.name, *WALLS.names)


def _path_lengths_m(count: int, grid: Grid, arrays: Arrays) -> np.ndarray:
    lengths_m = np.zeros((count, count))
    for path, line in zip(PATHS.read(arrays), PATHS.lines(arrays), strict=True):
        if path.kind == Way.PATH:
            steps = grid.shortest(*np.diff(line[:, :2], axis=0).T)
            lengths_m[int(path.start) - 1, int(path.end) - 1] = np.hypot(*steps).sum() + 1e-3
    return lengths_m


def _run(settings: SiteSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    found = dict.fromkeys(_OWN, NOTHING) | {SITES.name: arrays[SITES.name]}
    if not len(regions := REGIONS.read(arrays)):
        return found
    hubs, first = regions.x + 1j * regions.y, int(arrays["work.start"][0])
    if not (reached := sample_at(arrays["reachable"], grid, hubs)).all():
        raise OrogenError(
            f"Region {reached.argmin() + 1} cannot be reached from the start. Raise"
            " walking.slope_degrees or the resolution, or lower regions.count."
        )
    regions.z = sample_at(arrays["height"], grid, hubs)
    grade_regions(regions, _path_lengths_m(len(regions), grid, arrays), first, settings.locks)
    by_path = add_gates(siting := Siting(grid, arrays, seed), regions)
    if settings.walls and (siting.sites().kind == Site.GATE).any():
        found |= walls(regions.lock, by_path, siting)
    return found | {
        "difficulty": np.r_[0, regions.difficulty].astype(np.uint8)[arrays["region"]],
        REGIONS.name: REGIONS.stored(regions),
        SITES.name: siting.table(),
    }


LOCKS = Stage(
    "sites",
    SiteSettings,
    (
        *(name for name in READS if name not in WALLS.names),
        *(REGIONS.name, CROSSINGS.name, "work.regions", "work.start", PROTECT_MASK),
    ),
    (*_OWN, SITES.name),
    _run,
    lambda settings: (settings.locks, settings.walls),
)
