"""Rates the regions, assigns their locks, and closes them with gates and walls."""

import numpy as np

from ...algorithms.planar.polylines import sample_at
from ...core import portable
from ...core.errors import OrogenError
from ...core.fields import Field
from ...core.grid import Grid
from ...core.stage import Arrays, Stage, any_of
from ...schema.play_kinds import Site, Way
from ...schema.play_tables import CROSSINGS, PATHS, REGIONS, SITES, STRUCTURES, WALLS
from ...schema.protection import PROTECT_MASK
from ..common.siting import READS, Siting
from ..pins.table import PINS
from .difficulty import grade_regions
from .gates import add_gates
from .lock_order import partings
from .settings import SiteSettings
from .walls import build_walls


def _path_lengths_m(count: int, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Return a matrix of the lengths of the paths between regions, with 0 for no path."""
    lengths_m = np.zeros((count, count))
    for path, line in zip(PATHS.read(arrays), PATHS.lines(arrays), strict=True):
        if path.kind == Way.PATH:
            steps = grid.shortest(*np.diff(line[:, :2], axis=0).T)
            lengths_m[int(path.start) - 1, int(path.end) - 1] = (
                portable.total(portable.hypot(*steps)) + 1e-3
            )
    return lengths_m


def _run(settings: SiteSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    regions = REGIONS.read(arrays)
    hubs, first = regions.x + 1j * regions.y, int(arrays["work.start_region"][0])
    if not (reached := sample_at(arrays["reachable"], grid, hubs)).all():
        raise OrogenError(
            f"Region {reached.argmin() + 1} cannot be reached from the start. Raise"
            " walking.slope_degrees or the resolution, or lower regions.count."
        )
    regions.z = sample_at(arrays["height"], grid, hubs)
    lengths_m = _path_lengths_m(len(regions), grid, arrays)
    grade_regions(regions, lengths_m, first, settings.locks, partings(arrays))
    by_path = add_gates(siting := Siting(grid, arrays, seed, settings.size), regions)
    has_walls = settings.walls and (siting.sites().kind == Site.GATE).any()
    return {
        **(build_walls(regions.lock, by_path, siting) if has_walls else {}),
        "difficulty": np.r_[0, regions.difficulty].astype(np.uint8)[arrays["region"]],
        REGIONS.name: REGIONS.from_records(regions),
        SITES.name: siting.table(),
    }


LOCKS = Stage(
    id="sites.locks",
    label="Gates and walls",
    seed_key="sites",
    run=_run,
    settings=(SiteSettings.only("locks", "walls", "size"),),
    reads=(
        *(name for name in READS if name not in WALLS.names),
        *(
            CROSSINGS.name,
            STRUCTURES.name,
            PINS.name,
            "work.unmasked_region",
            "work.start_region",
            PROTECT_MASK,
        ),
    ),
    updates=(REGIONS.name, SITES.name),
    creates=(
        Field(
            "difficulty",
            "The region's difficulty: 0 none, 1 easy, 2 medium, 3 hard",
            dtype=np.uint8,
            image="number",
        ),
        *WALLS.fields,
    ),
    cost=8,
    switch=any_of("regions.count"),
)
