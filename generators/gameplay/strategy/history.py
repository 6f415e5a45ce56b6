"""The history stage: who settled each cell and when, and their towns and borders."""

from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance
from ...algorithms.planar.polylines import clamp_to_map, sample_at, wrap_onto_map
from ...core.fields import Field
from ...core.grid import Grid
from ...core.stage import Arrays, Stage, any_of
from ...schema.play_kinds import Site
from ...schema.play_tables import BORDERS, CELLS, NONE, PEOPLES, PROVINCES, REGIONS, SITES
from ...schema.protection import PROTECT_MASK
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid
from ..common.plots import Plots
from ..common.strategy_settings import HistorySettings
from ..pins.table import PINS
from ..sites.settings import SiteSettings
from ..sites.towns import from_borders_m, town_radius_m, town_rows
from .cells import voronoi_edges
from .peoples import food_supply, settle
from .provinces import PROVINCE_MAPS

# A border is drawn this fraction of the way from a cell's side to its centre, so that the borders
# of two peoples lie side by side.
_INSET = 0.1
_POINTS_PER_SIDE = 17
# The least `town_suitability` at which a town is founded.
_FIT_FOR_BUILDING = 0.15


def _nearest_settled(places: np.ndarray, people: np.ndarray, plan: PlanningGrid) -> np.ndarray:
    """Return the flat index of the sample nearest to each place that a people holds."""
    settled = np.flatnonzero(people != NONE)
    return settled[distance(places[:, None], plan.places.flat[settled], plan.fine).argmin(axis=1)]


def _towns(
    settings: HistorySettings,
    sites: SiteSettings,
    plan: PlanningGrid,
    cells: Any,
    food: np.ndarray,
    seed: int,
) -> np.ndarray:
    """Return rows of `SITES`: a capital for each people, then towns on the best land left.

    A capital lies on the land that its people settled earliest, unless a town of theirs is pinned.
    """
    arrays, cell = plan.arrays, plan.pick(plan.arrays["cell"])
    radius_m = town_radius_m(sites)
    ground, people, year = plan.town_suitability(radius_m), cells.people[cell], cells.year[cell]
    if "region" in arrays:
        # A town on a border would stand in the way of its wall.
        ground *= from_borders_m(plan.pick(arrays["region"]), plan.grid) > 1.5 * radius_m
    score = food * ground * (1.5 - year / settings.years)
    fit = np.flatnonzero((people != NONE) & (ground > _FIT_FOR_BUILDING) & plan.mainland)
    hubs = REGIONS.read(arrays)
    fit, plots = fit[np.argsort(-score.flat[fit], kind="stable")], Plots(plan.fine, arrays)
    plots.claim(hubs.x + 1j * hubs.y, plan.grid.cell_m)
    apart_m = 0.7 * plan.grid.cell_m * np.sqrt((people != NONE).sum() / max(settings.towns, 1))
    # With regions, the pinned towns are theirs.
    pins = PINS.read(arrays)
    held = (pins.x + 1j * pins.y)[(pins.kind == Site.TOWN) & (len(hubs) == 0)].astype(complex)
    plots.claim(pins.x + 1j * pins.y, pins.radius_m + plan.grid.cell_m)
    spots, count = _nearest_settled(held, people, plan), max(settings.towns, len(held))
    for number in np.setdiff1d(np.arange(settings.peoples), people.flat[spots])[
        : count - len(held)
    ]:
        own = fit[people.flat[fit] == number]
        own = own[np.argsort(year.flat[own] // (0.1 * settings.years), kind="stable")]
        spots = np.r_[spots, own[plots.take(plan.places.flat[own], 1.3 * radius_m, 1)]]
    capitals = len(spots)
    plots.claim(plan.places.flat[spots], 0.6 * apart_m)
    others = plots.take(plan.places.flat[fit], 1.3 * radius_m, count - capitals, apart_m)
    spots = np.r_[spots, fit[others]]
    wait = np.random.default_rng(seed).uniform(0.05, 0.3, len(spots))
    wait[:capitals] = 0
    founded = np.floor(year.flat[spots] + wait * (settings.years - year.flat[spots]))
    order = np.argsort(founded, kind="stable")
    places = np.r_[held, plan.places.flat[spots[len(held) :]]][order]
    spots, founded = spots[order], founded[order]
    region = plan.pick(arrays["region"]).flat[spots] if "region" in arrays else 0
    columns = {"owner": people.flat[spots], "year": founded, "score": score.flat[spots]}
    return town_rows(plan, places, radius_m, sites.size, **columns, region=region)


def border_arrays(cells: Any, grid: Grid, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return the arrays of `BORDERS`: the sides of settled cells that ever faced other land.

    A side between two cells of one people is a border until the later one is settled.
    """
    cell, other, start, end = voronoi_edges(cells, grid)
    own, beyond = cells[cell], cells[other]
    until = np.where((beyond.people == own.people) & (other != NONE), beyond.year, NONE)
    stood = (own.people != NONE) & (other != NONE) & ((until == NONE) | (until > own.year))
    own, beyond, until = own[stood], beyond[stood], until[stood]
    lines = np.linspace(start[stood], end[stood], _POINTS_PER_SIDE, axis=1)
    lines += _INSET * (own.x + 1j * own.y)[:, None] - _INSET * lines
    lines = wrap_onto_map(clamp_to_map(lines, grid), grid)
    z = sample_at(arrays["height"], grid, lines) + sample_at(arrays["water_depth"], grid, lines)
    # Leave out the stretches that lie in the sea.
    ashore = sample_at(arrays["water_kind"], grid, lines) != Water.SEA
    edges = np.diff(ashore.astype(np.int8), prepend=0, append=0)
    (side, first), last = np.nonzero(edges > 0), np.nonzero(edges < 0)[1]
    side, first, last = (each[last - first > 1] for each in (side, first, last))
    points = np.stack([lines.real, lines.imag, z], axis=-1)
    pieces = [points[row, a:b] for row, a, b in zip(side, first, last, strict=True)]
    columns = {"people": own.people, "other": beyond.people, "year": own.year, "until": until}
    return BORDERS.to_arrays(pieces, **{name: values[side] for name, values in columns.items()})


def _run(
    settings: HistorySettings, sites: SiteSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    plan, cells = PlanningGrid(grid, arrays), CELLS.read(arrays)
    food, ashore = food_supply(plan), arrays["water_kind"] != Water.SEA
    origins = cells[numbers := settle(settings, plan, cells, food, seed)]
    return {
        "people": (cells.people + 1).astype(np.uint8)[arrays["cell"]] * ashore,
        "settled": np.where(ashore, cells.year[arrays["cell"]], np.float32(NONE)),
        CELLS.name: CELLS.from_records(cells),
        PEOPLES.name: PEOPLES.rows(cell=numbers, x=origins.x, y=origins.y, z=origins.z),
        SITES.name: SITES.read_rows(arrays, _towns(settings, sites, plan, cells, food, seed)),
        **border_arrays(cells, grid, arrays),
    }


# A world holds all of its years, so `history.year` only chooses the one that is shown.
HISTORY = Stage(
    id="history",
    label="History",
    seed_key="history",
    run=_run,
    settings=(HistorySettings.without("year"), SiteSettings.only("size", "buildings")),
    reads=(
        *("height", "water_depth", "water_kind", "temperature", "moisture", "cell", "region"),
        *(*PROVINCE_MAPS, PROVINCES.name, REGIONS.name, PINS.name, PROTECT_MASK),
    ),
    updates=(CELLS.name, SITES.name),
    creates=(
        Field(
            "people",
            "The people that holds the land in the last year, plus 1. 0 is none",
            dtype=np.uint8,
            image="number",
        ),
        Field(
            "settled", "The year in which a people came, or -1", label="Year Settled", image="none"
        ),
        *PEOPLES.fields,
        *BORDERS.fields,
    ),
    cost=10,
    switch=any_of("history.peoples"),
)
