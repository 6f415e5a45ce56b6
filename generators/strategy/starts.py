"""Finds starts whose homes are alike in land and water, and as far apart as that allows."""

import numpy as np
from scipy import fft

from ..errors import OrogenError
from ..grid import Grid
from ..jit import kernel
from ..paths.earthworks import gaps_m
from ..play.kinds import Site
from ..play.siting import READS, Siting
from ..play.survey import room_m
from ..play.tables import FACTIONS, SITES
from ..stage import NOTHING, Arrays, Stage
from ..water.kinds import Water
from .settings import FactionSettings

# Land counts as watered within this share of the home's radius from fresh water.
WATERED = 0.25
_FEWEST_CELLS = 3
_CANDIDATES, _TRIALS = 2500, 400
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


def _within(values: np.ndarray, radius_m: float, grid: Grid) -> np.ndarray:
    """Return the square metres that `values` cover within a radius of each sample."""
    margin = min(int(radius_m / grid.cell_m) + 1, grid.resolution)
    shape = [
        n if wraps else fft.next_fast_len(n + margin)
        for n, wraps in zip(grid.shape, grid.wrap, strict=True)
    ]
    y, x = (np.minimum(np.arange(n), n - np.arange(n)) for n in shape)
    disc = (radius_m / grid.cell_m + 0.5 - np.hypot(y[:, None], x)).clip(0, 1)
    sums = fft.irfft2(fft.rfft2(values.astype(float), shape) * fft.rfft2(disc), shape)
    return sums[: grid.rows, : grid.columns].round(3).clip(0) * grid.cell_m**2


def _homes(siting: Siting, radius_m: float) -> tuple[np.ndarray, np.ndarray]:
    arrays, grid, reach_m = siting.arrays, siting.grid, WATERED * radius_m
    land, fresh = (
        arrays["reachable"] & (arrays["water_depth"] == 0),
        arrays["water_kind"] > Water.SEA,
    )
    watered = (room_m(~fresh, siting.fine, edges=False) <= reach_m) & fresh.any()
    return _within(siting.mean(land), radius_m, grid), _within(
        siting.mean(land & watered), radius_m, grid
    )


def _choose(settings: FactionSettings, siting: Siting, radius_m: float) -> tuple[np.ndarray, ...]:
    """Return the starts' flat indices, with their land and water."""
    land, water = _homes(siting, radius_m)
    fits = siting.open & (siting.room_m >= min(siting.radius_m(Site.FACTION), siting.room_m.max()))
    spots = np.flatnonzero(fits & (land >= 0.4 * np.pi * radius_m**2))
    spots = spots[np.argsort(-siting.level.flat[spots] * siting.random.uniform(0.3, 1, len(spots)))]
    spots = spots[
        siting.plots.free(siting.places.flat[spots[:_CANDIDATES]], siting.radius_m(Site.FACTION))
    ]
    places, ratio = siting.places.flat[spots], 1 + _USED * settings.tolerance
    rows = np.column_stack([places.real, places.imag, land.flat[spots], water.flat[spots]])
    firsts = np.arange(min(len(spots), max(_TRIALS * 6 // max(settings.count, 6), 40)))
    chosen = np.zeros((len(firsts), settings.count), np.int64)
    apart_m = _spread_out(rows, firsts, ratio, siting.plots.sides, chosen).clip(
        max=2 * siting.fine.size_m
    )
    if not (valid := apart_m >= 2 * radius_m).any():
        area_km2 = siting.open.sum() * siting.grid.cell_m**2 / 1e6
        raise OrogenError(
            f"The {area_km2:.3g} km² that can be reached have no room for {settings.count} homes of"
            f" radius {radius_m:.4g} m that are alike within {settings.tolerance:.0%}. Lower"
            " factions.count or factions.home_m, raise factions.tolerance, or make more land."
        )
    land_m2, water_m2 = rows[firsts, 2], rows[firsts, 3]
    merit = valid * apart_m * land_m2 * (water_m2 / land_m2 + 0.01) ** 0.3
    best = spots[chosen[merit.argmax()]]
    return best, land.flat[best], water.flat[best]


def _run(settings: FactionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if not settings.count:
        return {"home": NOTHING, FACTIONS.name: NOTHING, SITES.name: arrays[SITES.name]}
    siting = Siting(grid, arrays, seed)
    radius_m = max(
        settings.home_m, _FEWEST_CELLS * siting.grid.cell_m, 2 * siting.radius_m(Site.FACTION)
    )
    spots, land_m2, water_m2 = _choose(settings, siting, radius_m)
    places, numbers = siting.places.flat[spots], np.arange(settings.count)
    rows = siting.add(Site.FACTION, places, variant=numbers, owner=numbers)
    home = np.zeros(grid.shape, np.uint8)
    for number, place in enumerate(places[:, None], start=1):
        home[gaps_m(grid, place, place, radius_m, grid.cell_m) < 0] = number
    return {
        "home": home * (arrays["water_kind"] != Water.SEA),
        FACTIONS.name: FACTIONS.rows(
            site=rows, home_m=radius_m, land_m2=land_m2, water_m2=water_m2
        ),
        SITES.name: siting.table(),
    }


FACTION_STAGE = Stage("factions", FactionSettings, READS, ("home", FACTIONS.name, SITES.name), _run)
