"""Paints history's roads, streets and squares, which vary by year, onto a world's colours."""

from dataclasses import replace

import numpy as np

from ..algorithms.mesh.geometry import Geometry
from ..core.grid import sample
from ..core.srgb import parse, to_linear
from ..ecology.colour.bands import PATH_SNOW_LOSS
from ..gameplay.sites.footprints import path_cover
from ..pipeline.world import World
from ..schema.play_tables import PEOPLES
from ..views.lines import shown_year
from ..views.waters import palette_of

# The share of each field that a road removes.
_CLEARED = {"rock": 1, "snow": PATH_SNOW_LOSS}


def with_roads(world: World, facets: Geometry | None) -> tuple[World, Geometry | None]:
    """Return the world and its low-poly facets with the roads of the year that is shown."""
    arrays, period = dict(world.arrays), world.period
    if PEOPLES.name not in arrays or "path" not in arrays:
        return world, facets
    opened = arrays | {"water_depth": period.wrap.open(arrays["water_depth"])}
    cover = period.wrap.close(path_cover(period, opened, (0, shown_year(world))))
    on, paint = np.nonzero(cover), parse(palette_of(world).path)
    for name in ("colour", "surface.soil"):
        image = arrays[name] = arrays[name].copy()
        image[on] = np.rint(image[on] + (paint.astype(float) - image[on]) * cover[on][:, None])
    for name, share in _CLEARED.items():
        arrays[name] = arrays[name] * (1 - np.float32(share) * cover)
    arrays["path"] = np.maximum(arrays["path"], cover)
    if facets:
        grid = world.grid
        middles = facets.vertices[facets.faces].mean(axis=1) + grid.centre_m
        paved = sample(cover, grid, *middles[:, :2].clip(0, [grid.width_m, grid.length_m]).T)
        colours = facets.colours + (to_linear(paint) - facets.colours) * paved[:, None]
        facets = replace(facets, colours=colours)
    return replace(world, arrays=arrays), facets
