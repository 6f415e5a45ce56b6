"""Chooses a village's well and the plots of its houses: close rows at its heart, farms outside."""

from typing import NamedTuple

import numpy as np

from ...algorithms.noise.simplex import simplex
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...schema.play_kinds import Site
from ...schema.play_tables import PATHS, SITES
from ...schema.site_sizes import BUILDING_VARIANTS, RADII_M
from ..common.plots import Plots
from ..sites.buildings import FOOTPRINT, SQUARE_M, frontages
from .streets import Street
from .survey import Survey

_BARN = BUILDING_VARIANTS - 1
# At scale 1: the deepest front yard, and the distance between the farms of the outskirts.
_YARD_M, _FARMS_APART_M = 4.5, 24
# At scale 1: houses this near to a place stand round it.
_KNOT_M = 26
# How far a farm may be turned from its street, in radians.
_ASKEW = 0.2
_AROUND = portable.cis(np.arange(16) * (np.pi / 8))


class Houses(NamedTuple):
    places: np.ndarray
    # The direction that each faces, and the point of its street that lies there.
    facings: np.ndarray
    doors: np.ndarray

    def take(self, chosen: np.ndarray) -> "Houses":
        return Houses(*(each[chosen] for each in self))

    def footprints(self, size: float) -> np.ndarray:
        """Return the points [house, point] at which their ground is measured."""
        return self.places[:, None] + RADII_M[Site.BUILDING] * size * FOOTPRINT


def segments_of(survey: Survey, streets: list[Street]) -> tuple[np.ndarray, ...]:
    """Return the starts, ends and widths of the roads' and the streets' segments."""
    own = ((e.line[:-1], e.line[1:], np.full(len(e.line) - 1, e.width_m)) for e in streets)
    return tuple(map(np.concatenate, zip(survey.roads, *own, strict=True)))


def _plots(survey: Survey, streets: list[Street]) -> Plots:
    """Return the ground that the ways take, with a way out at each end of the main street."""
    starts, ends, widths_m = segments_of(survey, streets)
    lines = np.stack([np.c_[each.real, each.imag, 0 * widths_m] for each in (starts, ends)], 1)
    plots = Plots(survey.grid, PATHS.to_arrays(list(lines), width_m=widths_m))
    for line, width_m, _ in streets[:1]:
        onward = line[[0, -1]] + (line[[0, -1]] - line[[1, -2]]) * np.arange(1, 5)[:, None]
        plots.claim(onward.ravel(), width_m)
    return plots


def well_of(
    survey: Survey, streets: list[Street], heart: complex, houses: Houses | None = None
) -> complex | None:
    """Return the place of the well, beside a way, near the heart and clear of any houses."""
    spots = (heart + survey.size * np.arange(5, 26, 2)[:, None] * _AROUND).ravel()
    plots = _plots(survey, streets)
    if houses is not None:
        plots.claim(houses.places, RADII_M[Site.BUILDING] * survey.size)
    spots = spots[plots.free(spots, 1.3 * RADII_M[Site.TOWN] * survey.size)]
    away_m = portable.absolute(spots - heart) / survey.size
    score = survey.at(survey.ease, spots) / (10 + away_m)
    return complex(spots[score.argmax()]) if score.any() else None


def well_among(survey: Survey, streets: list[Street], houses: Houses, well: complex) -> complex:
    """Return the well, moved to the closest knot of houses if few stand round it."""

    def neighbours(places: np.ndarray) -> np.ndarray:
        away_m = portable.absolute(places[:, None] - houses.places)
        return np.count_nonzero(away_m < _KNOT_M * survey.size, axis=1)

    counts = neighbours(houses.doors)
    if neighbours(np.array([well]))[0] >= min(3, counts.max()):
        return well
    return well_of(survey, streets, houses.doors[counts.argmax()], houses) or well


def _candidates(
    survey: Survey, streets: list[Street], heart: complex, random: np.random.Generator
) -> tuple[Houses, np.ndarray]:
    """Return houses beside all ways, which overlap, and how far each lies toward the outskirts."""
    size, centre = survey.size, survey.centre
    circle = SITES.rows(x=centre.real, y=centre.imag, radius_m=survey.radius_m, scale=size)
    # The cell of this grid decides how closely they follow each other.
    spacing = Grid(*survey.grid.shape, 12 * size)
    places, facings, doors = frontages(
        SITES.records(circle)[0], segments_of(survey, streets), spacing
    )
    outskirts = smoothstep(0.15, 0.9, portable.absolute(places - heart) / survey.radius_m)
    yard_m = _YARD_M * size * (0.25 + 0.75 * outskirts) * random.uniform(0, 1, len(places))
    askew = _ASKEW * (0.3 + 0.7 * outskirts) * random.uniform(-1, 1, len(places))
    turned = portable.multiply(facings, portable.cis(askew))
    return Houses(places - yard_m * facings, turned, doors), outskirts


def plan_houses(
    survey: Survey,
    streets: list[Street],
    well: complex,
    count: int,
    density: float,
    random: np.random.Generator,
) -> Houses:
    """Return up to `count` houses, from the heart outward."""
    size, plots = survey.size, _plots(survey, streets)
    radius_m = RADII_M[Site.BUILDING] * size
    houses, outskirts = _candidates(survey, streets, well, random)
    ground = houses.footprints(size)
    fits = ~survey.at(survey.is_wet | survey.is_barred, ground).any(axis=1)
    fits &= survey.at(survey.is_open, houses.places)
    fits &= survey.outward(houses.places) < 1 - radius_m / survey.radius_m
    x, y = (each.astype(np.float32) for each in (houses.places.real, houses.places.imag))
    # Paddocks and gardens leave gaps in the rows.
    gaps = simplex(x, y, int(random.integers(2**31)), 45 * size).ravel()
    burden = outskirts + 1.3 * (1 - survey.at(survey.ease, houses.places)) + 0.25 * gaps
    order = np.flatnonzero(fits)[burden[fits].argsort(kind="stable")]
    plots.claim(np.array([well]), 0.85 * SQUARE_M * size)
    in_rows = max(round(count * (0.15 + 0.85 * density)), 1)
    rows = order[plots.take(houses.places[order], radius_m, in_rows)]
    plots.claim(houses.places[rows], 1.5 * radius_m)
    order = order[(burden[order] * random.uniform(0, 1, len(order))).argsort(kind="stable")]
    farms = plots.take(houses.places[order], radius_m, count - len(rows), _FARMS_APART_M * size)
    return houses.take(np.r_[rows, order[farms]])


def variants_of(houses: Houses, well: complex, random: np.random.Generator) -> np.ndarray:
    """Return each house's model: the hall by the well, and barns mostly on the outskirts."""
    away_m = portable.absolute(houses.places - well)
    is_barn = random.uniform(0, 1, len(away_m)) < 0.45 * np.square(away_m / away_m.max())
    variants = np.where(is_barn, _BARN, random.integers(1, _BARN, len(away_m)))
    variants[away_m.argmin()] = 0
    return variants
