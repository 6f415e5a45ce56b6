"""Stands a pinned site on the finished land, as near its pin as paths and houses allow."""

from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance
from ...algorithms.planar.polylines import sample_at, unwrap_near
from ...core import portable
from ...schema.play_kinds import Site
from ...schema.play_tables import PATHS, SITES, places_of
from ..common.plots import Plots
from ..common.siting import Siting
from .ground import places_around
from .table import PinRefused, pinned, place_of


def _dry_places(pin: Any, siting: Siting) -> np.ndarray:
    places = places_around(place_of(pin), float(pin.reach_m), siting.fine)
    return places[sample_at(siting.arrays["water_depth"], siting.fine, places) == 0]


def reserve_plots(siting: Siting) -> None:
    """Keep houses off the ground that pinned sites will take."""
    for _, pin in pinned(siting.arrays, Site.START, Site.DUNGEON, Site.FACTION):
        siting.plots.take(_dry_places(pin, siting), float(pin.radius_m), 1)


def claim_place(row: int, pin: Any, siting: Siting, reachable: np.ndarray) -> np.ndarray:
    """Claim the free ground nearest to a pin within a mask, and return it as one x + iy."""
    grid, radius_m, places = siting.fine, float(pin.radius_m), _dry_places(pin, siting)
    if not len(places := places[sample_at(reachable, grid, places) > 0]):
        by_ship = " switch on walking.ships if it lies overseas," * int(pin.kind == Site.FACTION)
        raise PinRefused(
            row,
            f"Cliffs, water or caves cut it off from the rest. Move it to open ground,{by_ship} or"
            " raise walking.slope_degrees.",
        )
    # Unlike other sites, it may stand in a town.
    plots = Plots(grid, {**siting.arrays, SITES.name: siting.table()}, within_towns=True)
    if not len(place := places[plots.take(places, radius_m, 1)]):
        raise PinRefused(
            row,
            f"Streets, houses or other sites leave no room for it within {pin.reach_m:.0f} m. Move"
            " it to open ground.",
        )
    siting.plots.claim(place, radius_m)
    return place


def add_pinned(row: int, pin: Any, siting: Siting, reachable: np.ndarray) -> complex:
    """Add a pin's site, which faces downhill from a terrace, or else its path. Return its place."""
    place, yaw = claim_place(row, pin, siting, reachable), pin.yaw
    if not pin.pad_m and len(points := places_of(PATHS.points(siting.arrays))):
        nearest = points[distance(points, place, siting.fine).argmin()]
        yaw = portable.angle(unwrap_near(0, nearest - place, siting.fine) * 1j)
    siting.add(Site(int(pin.kind)), place, yaw=yaw)
    return complex(place[0])
