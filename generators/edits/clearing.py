"""Takes the plants off what placed things have built, by their true outlines.

The maps of density clear that ground too, but only as finely as their cells.
"""

from collections.abc import Iterator

import numpy as np

from ..algorithms.planar.distances import distance, kd_tree
from ..algorithms.planar.polylines import unwrap_near, wrap_onto_map
from ..core import portable
from ..core.grid import Grid
from ..core.stage import Arrays
from ..schema.play_kinds import Site
from ..schema.play_tables import PATHS, SITES, places_of
from ..schema.settlements import PADS
from ..schema.site_sizes import RADII_M
from ..schema.species import SPECIES, Storey

# A plant stays if a path runs this far under its foot, in a tunnel, or this far over it.
_UNDER_M, _OVER_M = 7, 20
# What a plant that is no herb keeps between its own ground and anything built.
_ROOM_M = 0.8


def _discs(tables: Arrays, of_base: Arrays, grid: Grid) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield the centres, heights and radii of discs that cover the sites, and then the paths."""
    sites = SITES.read(tables)[len(of_base.get(SITES.name, ())) :]
    radii_m = np.where(
        sites.kind == Site.TOWN, 3 * RADII_M[Site.TOWN] * sites.scale, sites.radius_m
    )
    yield sites.x + 1j * sites.y, sites.z, radii_m
    first, paths = len(of_base.get(PATHS.name, ())), PATHS.read(tables)
    for row, points in zip(paths[first:], PATHS.lines(tables)[first:], strict=True):
        line = places_of(points)
        steps = unwrap_near(0, np.diff(line), grid)
        count = min(int(4 * portable.absolute(steps).max(initial=0) / row.width_m), 64) + 2
        shares = np.linspace(0, 1, count)[:, None]
        z = (points[:-1, 2] + shares * np.diff(points[:, 2])).ravel()
        yield (line[:-1] + shares * steps).ravel(), z, np.full(len(z), row.width_m / 2)


def cleared(plants: Arrays, tables: Arrays, of_base: Arrays, grid: Grid) -> dict[str, np.ndarray]:
    """Return the plants that are clear of the rows which `tables` has beyond those `of_base`."""
    groups = [
        (kd_tree(wrap_onto_map(centres, grid), grid), z, radii_m)
        for centres, z, radii_m in _discs(tables, of_base, grid)
        if len(centres)
    ]
    found, pads = {}, PADS.read(tables)
    for name, rows in plants.items():
        is_herb = SPECIES[name].storey == Storey.HERBS
        room_m = SPECIES[name].exclusion_radius_m * rows[:, 4] + _ROOM_M * (not is_herb)
        stays = np.ones(len(rows), bool)
        for tree, z, radii_m in groups:
            furthest_m = float(radii_m.max() + room_m.max(initial=0))
            away_m, nearest = tree.query(rows[:, :2], distance_upper_bound=furthest_m)
            nearest = nearest.clip(max=len(z) - 1)
            rise = z[nearest] - rows[:, 2]
            stays &= (away_m > radii_m[nearest] + room_m) | (rise < -_UNDER_M) | (rise > _OVER_M)
        for pad in () if is_herb else pads:
            stays &= distance(places_of(rows), complex(pad.x, pad.y), grid) > pad.radius_m + room_m
        found[name] = rows[stays]
    return found
