"""Finds starts whose homes are alike in land and water, and as far apart as that allows."""

import numpy as np
from scipy import fft

from ...algorithms.planar.distances import distance_transform
from ...core.errors import OrogenError
from ...core.fields import Field
from ...core.grid import Grid
from ...core.jit import kernel
from ...core.stage import Arrays, Stage, any_of
from ...schema.play_kinds import Site
from ...schema.play_tables import FACTIONS, SITES
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid
from ..common.siting import LATE_READS, Siting
from ..common.strategy_settings import FactionSettings
from ..sites.settings import SiteSettings

# Land counts as watered within this share of the home's radius from fresh water.
_WATERED = 0.25
# The least share of a home that is land to walk on.
_LEAST_LAND = 0.4
_FEWEST_CELLS = 3
_CANDIDATES, _TRIED_STARTS = 1500, 1200
# Of the tolerance. A measure on the world's own samples differs a little from the survey's.
_USED = 0.7


@kernel
def _spread_out(
    spots: np.ndarray, firsts: np.ndarray, ratio: float, sides: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """From each first spot, add the furthest that keeps all alike. Return the least distances.

    Spots are rows of x, y, land and water.
    """
    least = np.zeros(len(firsts))
    for trial, last in enumerate(firsts):
        away = np.full(len(spots), 1e30)
        low, high = spots[last, 2:].copy(), spots[last, 2:].copy()
        chosen[trial, 0], least[trial] = last, 1e30
        for number in range(1, chosen.shape[1]):
            for each in range(len(spots)):
                dx, dy = abs(spots[each, 0] - spots[last, 0]), abs(spots[each, 1] - spots[last, 1])
                dx, dy = min(dx, abs(sides[0] - dx)), min(dy, abs(sides[1] - dy))
                land, water = spots[each, 2], spots[each, 3]
                alike = (land <= low[0] * ratio) & (high[0] <= land * ratio)
                alike &= (water <= low[1] * ratio) & (high[1] <= water * ratio)
                away[each] = min(away[each], (dx * dx + dy * dy) * alike)
            last = np.argmax(away)
            for k in range(2):
                low[k], high[k] = min(low[k], spots[last, 2 + k]), max(high[k], spots[last, 2 + k])
            chosen[trial, number], least[trial] = last, min(least[trial], away[last])
    return np.sqrt(least)


def _within(values: np.ndarray, radius_m: float, plan: PlanningGrid) -> np.ndarray:
    """Return the square metres that `values` cover within a radius of each sample."""
    grid = plan.grid
    margin = min(int(radius_m / grid.cell_m) + 1, grid.resolution)
    shape = [
        n if wraps else fft.next_fast_len(n + margin)
        for n, wraps in zip(grid.shape, grid.wrap, strict=True)
    ]
    y, x = (np.minimum(np.arange(n), n - np.arange(n)) for n in shape)
    inside = radius_m / grid.cell_m - np.hypot(y[:, None], x)
    disc = inside >= 0 if grid == plan.fine else (inside + 0.5).clip(0, 1)
    sums = fft.irfft2(fft.rfft2(values.astype(float), shape) * fft.rfft2(disc), shape)
    return sums[: grid.rows, : grid.columns].round(3).clip(0) * grid.cell_m**2


def _grounds(siting: Siting, radius_m: float) -> np.ndarray:
    """Return where the land that counts is, and where the watered land is."""
    arrays, fine = siting.arrays, siting.fine
    land = (arrays["reachable"] > 0) & (arrays["water_depth"] == 0)
    fresh, reach_m = arrays["water_kind"] > Water.SEA, max(_WATERED * radius_m, fine.cell_m)
    return np.array(
        [land, land & (distance_transform(~fresh, fine, edges=False) <= reach_m) & fresh.any()]
    )


def _proposals(
    settings: FactionSettings, siting: Siting, grounds: np.ndarray, radius_m: float
) -> np.ndarray:
    """Return rows of starts whose homes seem alike and do not overlap, the best first."""
    land, water = (_within(siting.mean(each), radius_m, siting) for each in grounds)
    keep_m = siting.radius_m(Site.FACTION)
    fits = siting.open & (siting.room_m >= min(keep_m, siting.room_m.max()))
    spots = np.flatnonzero(fits & (land >= _LEAST_LAND * np.pi * radius_m**2))
    spots = spots[np.argsort(-siting.level.flat[spots] * siting.random.uniform(0.3, 1, len(spots)))]
    spots = spots[siting.plots.free(siting.places.flat[spots[:_CANDIDATES]], keep_m)]
    places, land, water = (each.flat[spots] for each in (siting.places, land, water))
    firsts = np.arange(min(len(spots), max(_TRIED_STARTS // settings.count, 40)))
    chosen = np.zeros((len(firsts), settings.count), np.int64)
    rows, ratio = np.c_[places.real, places.imag, land, water], 1 + _USED * settings.tolerance
    apart_m = _spread_out(rows, firsts, ratio, siting.plots.sides, chosen)
    merit = apart_m * land[firsts] * (water[firsts] / land[firsts] + 0.01) ** 0.3
    order = np.lexsort((-merit, water[firsts] == 0))
    return places[chosen[order[apart_m[order] >= 2 * radius_m]]]


def _homes(starts: np.ndarray, radius_m: float, grid: Grid) -> np.ndarray:
    home = np.zeros(grid.shape, np.uint8)
    x, y = (np.arange(n) * grid.cell_m for n in grid.shape[::-1])
    for number, start in enumerate(starts, start=1):
        east, north = grid.shortest(x - start.real, y - start.imag)
        rows, columns = box = np.ix_(abs(north) <= radius_m, abs(east) <= radius_m)
        home[box] = np.where(np.hypot(east[columns], north[rows]) <= radius_m, number, home[box])
    return home


def _no_room(
    settings: FactionSettings, radius_m: float, reached: np.ndarray, siting: Siting
) -> OrogenError:
    dry = siting.arrays["water_kind"] == Water.NONE
    km2, all_km2 = (each.sum() * siting.fine.cell_m**2 / 1e6 for each in (reached, dry))
    smaller = "factions.home_m" if radius_m <= settings.home_m * 1.001 else "sites.size"
    more = "make more land"
    if km2 < 0.8 * all_km2:
        more = (
            f"open up the rest of the {all_km2:.3g} km² with walking.ships or walking.slope_degrees"
        )
    return OrogenError(
        f"The {km2:.3g} km² that can be reached have no room for {settings.count} homes of radius"
        f" {radius_m:.4g} m that are alike within {settings.tolerance:.0%}. Lower factions.count or"
        f" {smaller}, raise factions.tolerance, or {more}."
    )


def _run(
    settings: FactionSettings, sites: SiteSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    siting, numbers = Siting(grid, arrays, seed, sites.size), np.arange(settings.count)
    least_m = max(_FEWEST_CELLS * siting.grid.cell_m, 2 * siting.radius_m(Site.FACTION))
    radius_m = float(np.float32(max(settings.home_m, least_m)))
    grounds = _grounds(siting, radius_m)
    for starts in _proposals(settings, siting, grounds, radius_m):
        home = _homes(starts, radius_m, grid)
        counts = np.array([np.bincount(home[e], minlength=settings.count + 1)[1:] for e in grounds])
        if (counts.max(axis=1) <= counts.min(axis=1) * (1 + settings.tolerance)).all():
            break
    else:
        raise _no_room(settings, radius_m, grounds[0], siting)
    rows = siting.add(Site.FACTION, starts, variant=numbers, owner=numbers)
    land_m2, water_m2 = counts * grid.cell_m**2
    return {
        "home": home * (arrays["water_kind"] != Water.SEA),
        FACTIONS.name: FACTIONS.rows(
            site=rows, home_m=radius_m, land_m2=land_m2, water_m2=water_m2
        ),
        SITES.name: siting.table(),
    }


FACTION_STAGE = Stage(
    id="factions",
    label="Fair starts",
    seed_key="factions",
    run=_run,
    settings=(FactionSettings, SiteSettings.only("size")),
    reads=LATE_READS,
    updates=(SITES.name,),
    creates=(
        Field(
            "home",
            "The faction whose home this is, plus 1. 0 is none",
            dtype=np.uint8,
            image="number",
        ),
        *FACTIONS.fields,
    ),
    cost=12,
    switch=any_of("factions.count"),
)
