"""Refuses a world in which a site cannot be reached from the start."""

from ...algorithms.planar.polylines import sample_at
from ...core.errors import OrogenError
from ...core.grid import Grid
from ...core.stage import Arrays, Stage, any_of
from ...schema.play_kinds import Site
from ...schema.play_tables import SITES
from ..common.walking import PLAYABLE_KEYS


def _run(grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if not len(sites := SITES.read(arrays)):
        return {}
    sites = sites[sites.kind != Site.BUILDING]
    for site in sites[sample_at(arrays["reachable"], grid, sites.x + 1j * sites.y) == 0]:
        raise OrogenError(
            f"The {Site(int(site.kind)).key.replace('_', ' ')} {site.x:.0f} m east and"
            f" {site.y:.0f} m north of the map's corner cannot be reached from the start. Raise"
            " walking.slope_degrees or walking.wade_m, or try another seed."
        )
    return {}


SITE_VALIDATION = Stage(
    id="sites.validation",
    label="Checking sites",
    seed_key="sites",
    run=_run,
    reads=("reachable", SITES.name),
    switch=any_of(*PLAYABLE_KEYS),
)
