"""Finds fair starts for factions: far apart, with homes that are alike in land and water.

A home is the disc around a start. Sets of starts are found on the planning grid, and the best one
that is also fair on the world's own grid is taken. All constants are set by eye.
"""

from dataclasses import replace

import numpy as np
from scipy import fft

from ...algorithms.planar.distances import distance, distance_transform
from ...core import portable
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
from ..pins.placing import claim_place
from ..pins.table import PINS, PinRefused, describe, pinned
from ..sites.settings import SiteSettings

# Land counts as watered within this share of the home's radius from fresh water.
_WATERED = 0.25
# The least share of a home that is land to walk on.
_LEAST_LAND = 0.4
# The least radius of a home, in planning cells.
_FEWEST_CELLS = 3
_CANDIDATES, _TRIED_STARTS = 1500, 1200
# The fraction of the tolerance that the search uses. The rest is a margin, since areas on the
# planning grid differ a little from those on the world's.
_TOLERANCE_FRACTION = 0.7
# A share of a cell is rounded to this many steps.
_LEVELS = 1024


@kernel
def _sample_fair_starts(
    candidates: np.ndarray,
    given: int,
    ratio: float,
    periods: np.ndarray,
    chosen: np.ndarray,
) -> np.ndarray:
    """Run farthest-point sampling from some given starts, among candidates that keep it fair.

    `candidates` are rows of x, y, land and watered land. Within a set, the largest of either area
    is at most `ratio` times the smallest. Each row of `chosen` is one set, whose first `given`
    are filled in. Return each set's least distance from a start to one before it, which is 0 if it
    could not be completed. That counts from the last of the given ones.
    """
    least = np.zeros(len(chosen))
    for trial in range(len(chosen)):
        last = chosen[trial, 0]
        away = np.full(len(candidates), 1e30)
        low, high = candidates[last, 2:].copy(), candidates[last, 2:].copy()
        least[trial] = 1e30
        for number in range(1, chosen.shape[1]):
            for each in range(len(candidates)):
                dx, dy = (
                    abs(candidates[each, 0] - candidates[last, 0]),
                    abs(candidates[each, 1] - candidates[last, 1]),
                )
                dx, dy = min(dx, abs(periods[0] - dx)), min(dy, abs(periods[1] - dy))
                land, water = candidates[each, 2], candidates[each, 3]
                alike = (land <= low[0] * ratio) & (high[0] <= land * ratio)
                alike &= (water <= low[1] * ratio) & (high[1] <= water * ratio)
                away[each] = min(away[each], (dx * dx + dy * dy) * alike)
            last = chosen[trial, number] if number < given else np.argmax(away)
            for k in range(2):
                low[k], high[k] = (
                    min(low[k], candidates[last, 2 + k]),
                    max(high[k], candidates[last, 2 + k]),
                )
            chosen[trial, number] = last
            if number >= given - 1:
                least[trial] = min(least[trial], away[last])
    return np.sqrt(least)


def _area_within(values: np.ndarray, radius_m: float, plan: PlanningGrid) -> np.ndarray:
    """Return the area in m² that `values` cover within a radius of each sample.

    This is a convolution with a disc by FFT, zero-padded along any axis that does not wrap.
    """
    grid = plan.grid
    margin = min(int(radius_m / grid.cell_m) + 1, grid.resolution)
    shape = [
        n if wraps else fft.next_fast_len(n + margin)
        for n, wraps in zip(grid.shape, grid.wrap, strict=True)
    ]
    y, x = (np.minimum(np.arange(n), n - np.arange(n)) for n in shape)
    inside = radius_m / grid.cell_m - portable.hypot(y[:, None], x)
    disc = inside >= 0 if grid == plan.fine else (inside + 0.5).clip(0, 1)
    # With whole numbers, rounding gives the exact sums whatever the transform's last bits are.
    values, disc = (np.rint(_LEVELS * each.astype(float)) for each in (values, disc))
    sums = np.rint(fft.irfft2(fft.rfft2(values, shape) * fft.rfft2(disc), shape))
    return sums[: grid.rows, : grid.columns].clip(0) * (grid.cell_m / _LEVELS) ** 2


def home_grounds(arrays: Arrays, fine: Grid, radius_m: float) -> np.ndarray:
    """Return two masks on the fine grid: dry, reachable land, and its part near fresh water."""
    land = (arrays["reachable"] > 0) & (arrays["water_depth"] == 0)
    fresh, reach_m = arrays["water_kind"] > Water.SEA, max(_WATERED * radius_m, fine.cell_m)
    return np.array(
        [land, land & (distance_transform(~fresh, fine, edges=False) <= reach_m) & fresh.any()]
    )


def _fair_ground(
    settings: FactionSettings,
    siting: Siting,
    grounds: np.ndarray,
    radius_m: float,
    pins: np.ndarray,
) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Return the areas of `grounds` round each sample and each pin, and where a start may stand.

    That is wherever it has room, and a home like each of the pinned ones.
    """
    areas = [_area_within(siting.mean(each), radius_m, siting) for each in grounds]
    keep_m, ratio = siting.radius_m(Site.FACTION), 1 + _TOLERANCE_FRACTION * settings.tolerance
    fits = siting.usable & (siting.clearance_m >= min(keep_m, siting.clearance_m.max()))
    if not len(pins):
        return areas, np.empty((len(grounds), 0)), fits
    held = _home_areas(pins, radius_m, grounds, siting.fine)[1] * siting.fine.cell_m**2
    for area, own in zip(areas, held, strict=True):
        fits &= (area <= ratio * own.min()) & (own.max() <= ratio * area)
    for pin in pins:
        fits &= distance(siting.places, pin, siting.fine) >= 2 * radius_m
    return areas, held, fits


def _candidate_starts(
    settings: FactionSettings,
    siting: Siting,
    grounds: np.ndarray,
    radius_m: float,
    pins: np.ndarray,
) -> np.ndarray:
    """Return sets of starts, best first, whose homes are disjoint and alike when coarse.

    Each set begins with the places `pins`.
    """
    if len(pins) == settings.count:
        return pins[None]
    (land, water), held, fits = _fair_ground(settings, siting, grounds, radius_m, pins)
    keep_m, ratio = siting.radius_m(Site.FACTION), 1 + _TOLERANCE_FRACTION * settings.tolerance
    spots = np.flatnonzero(fits & (land >= (not len(pins)) * _LEAST_LAND * np.pi * radius_m**2))
    spots = spots[
        np.argsort(
            -siting.levelness.flat[spots] * siting.random.uniform(0.3, 1, len(spots)), kind="stable"
        )
    ]
    spots = spots[siting.plots.free(siting.places.flat[spots[:_CANDIDATES]], keep_m)]
    places = np.r_[pins, siting.places.flat[spots]]
    land, water = np.c_[held, np.array([land.flat[spots], water.flat[spots]])]
    firsts = len(pins) + np.arange(min(len(spots), max(_TRIED_STARTS // settings.count, 40)))
    chosen = np.zeros((len(firsts), settings.count), np.int64)
    chosen[:, : len(pins)], chosen[:, len(pins)] = np.arange(len(pins)), firsts
    rows = np.c_[places.real, places.imag, land, water]
    apart_m = _sample_fair_starts(rows, len(pins) + 1, ratio, siting.plots.periods_m, chosen)
    score = apart_m * land[firsts] * portable.power(water[firsts] / land[firsts] + 0.01, 0.3)
    order = np.lexsort((-score, water[firsts] == 0))
    return places[chosen[order[apart_m[order] >= 2 * radius_m]]]


def _home_map(starts: np.ndarray, radius_m: float, grid: Grid) -> np.ndarray:
    """Return a map of each sample's faction, counted from 1, with 0 outside all homes."""
    home = np.zeros(grid.shape, np.uint8)
    x, y = (np.arange(n) * grid.cell_m for n in grid.shape[::-1])
    for number, start in enumerate(starts, start=1):
        east, north = grid.shortest(x - start.real, y - start.imag)
        rows, columns = box = np.ix_(abs(north) <= radius_m, abs(east) <= radius_m)
        home[box] = np.where(
            portable.hypot(east[columns], north[rows]) <= radius_m, number, home[box]
        )
    return home


def _home_areas(
    starts: np.ndarray, radius_m: float, grounds: np.ndarray, grid: Grid
) -> tuple[np.ndarray, np.ndarray]:
    """Return the map of homes, and the samples [ground, faction] that each has of `grounds`."""
    home = _home_map(starts, radius_m, grid)
    return home, np.array([np.bincount(home[e], minlength=len(starts) + 1)[1:] for e in grounds])


def _unfairness(
    settings: FactionSettings, starts: np.ndarray, grounds: np.ndarray, radius_m: float, grid: Grid
) -> str:
    """Return what is wrong with the last of some pinned starts beside the others, if anything."""
    if (distance(starts[:-1], starts[-1], grid) < 2 * radius_m).any():
        return "Its home would overlap another's. Lower factions.home_m"
    counts = _home_areas(starts, radius_m, grounds, grid)[1]
    for what, own in zip(("land", "land by fresh water"), counts, strict=True):
        if own.max() > own.min() * (1 + settings.tolerance):
            hectares = own * grid.cell_m**2 / 1e4
            return (
                f"Its home has {hectares[-1]:.3g} ha of {what}, and another pinned one"
                f" {hectares[abs(own - own[-1]).argmax()]:.3g} ha. Raise factions.tolerance"
            )
    return ""


def _pinned_starts(
    settings: FactionSettings, siting: Siting, grounds: np.ndarray, radius_m: float
) -> np.ndarray:
    """Return the places of the pinned starts. Refuse one that is unfair beside those before it."""
    places, grid = np.empty(0, complex), siting.fine
    for row, pin in pinned(siting.arrays, Site.FACTION):
        places = np.r_[places, claim_place(row, pin, siting, siting.arrays["reachable"])]
        if fault := _unfairness(settings, places, grounds, radius_m, grid):
            fair = siting.places[_fair_ground(settings, siting, grounds, radius_m, places[:-1])[2]]
            hint = ""
            if len(fair):
                near = fair[distance(fair, places[-1], grid).argmin()]
                hint = f" The nearest fair place is at {describe(near, grid)}."
            raise PinRefused(row, f"{fault}, or move it.{hint}")
    return places


def _no_room_error(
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
    siting = Siting(grid, arrays, seed, sites.size)
    least_m = max(_FEWEST_CELLS * siting.grid.cell_m, 2 * siting.radius_m(Site.FACTION))
    radius_m = float(np.float32(max(settings.home_m, least_m)))
    grounds = home_grounds(siting.arrays, siting.fine, radius_m)
    pins = _pinned_starts(settings, siting, grounds, radius_m)
    settings = replace(settings, count=max(settings.count, len(pins)))
    for starts in _candidate_starts(settings, siting, grounds, radius_m, pins):
        home, counts = _home_areas(starts, radius_m, grounds, grid)
        if (counts.max(axis=1) <= counts.min(axis=1) * (1 + settings.tolerance)).all():
            break
    else:
        raise _no_room_error(settings, radius_m, grounds[0], siting)
    numbers = np.arange(settings.count)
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
    reads=(*LATE_READS, PINS.name),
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
