"""A world's land, sea and plants as they are shown, with the map's centre at the origin."""

import numpy as np

from ..colour.srgb import parse, to_linear
from ..colour.stage import sea_colour
from ..grid import resample, sample, smoothstep
from ..world import World
from .geometry import Geometry, lattice
from .surface import Facets

# In map widths beyond the edge: where the sea reaches its full depth, and the horizon.
_OFFSHORE = np.array([0.1, 1, 60])


def terrain_geometry(world: World) -> Geometry:
    grid, colour = world.grid, world.arrays["colour"]
    vertices = world.arrays["mesh.vertices"]
    if not len(vertices):
        x = np.linspace(-grid.width_m / 2, grid.width_m / 2, grid.columns)
        y = np.linspace(-grid.length_m / 2, grid.length_m / 2, grid.rows)
        return lattice(x, y, world.arrays["height"], to_linear(colour))
    triangles = Facets(vertices).triangles
    corners = vertices[triangles]
    x, y, z = corners.mean(axis=1).T
    colours = sample(colour, grid.cell_m, x, y)
    if grid.sea_level_m is not None:
        # A facet has one colour, and one that rises from the sea must not be blue.
        wet = (z < grid.sea_level_m) | (sample(world.arrays["water_depth"], grid.cell_m, x, y) > 0)
        shore = wet & (corners[..., 2].max(axis=1) > grid.sea_level_m)
        colours[shore] = parse(world.recipe["colour.sand"])
    return Geometry(vertices - grid.centre_m, triangles, to_linear(colours), flat=True)


def centred_scatter(world: World) -> dict[str, np.ndarray]:
    shift = np.pad(world.grid.centre_m, (0, 2))
    return {species: rows - shift for species, rows in world.scatter.items()}


def is_surrounded_by_sea(world: World) -> bool:
    depth = world.arrays["water_depth"]
    return bool(depth[[0, -1]].all() and depth[:, [0, -1]].all())


def sea_geometry(world: World, to_horizon: bool) -> Geometry | None:
    """Return a level plane that is clear in the shallows and opaque over deep water."""
    if world.sea_level_m is None:
        return None
    grid, settings = world.grid, world.recipe.section("colour")
    rows, columns = grid.coarse().shape
    depth = resample(world.arrays["water_depth"], (rows, columns))
    x = np.linspace(-grid.width_m / 2, grid.width_m / 2, columns)
    y = np.linspace(-grid.length_m / 2, grid.length_m / 2, rows)
    if to_horizon:
        beyond = _OFFSHORE * grid.size_m
        x, y = (np.r_[line[0] - beyond[::-1], line, line[-1] + beyond] for line in (x, y))
        depth = np.pad(depth, len(beyond), constant_values=settings.deep_m)
    colours = to_linear(np.moveaxis(sea_colour(settings, depth), 0, -1).round().astype(np.uint8))
    colours[..., 3] = 0.3 + 0.7 * smoothstep(0, settings.deep_m / 2, depth)
    if to_horizon:
        # Nothing lies under the water beyond the map's edge.
        colours[: len(beyond) + 1, :, 3] = colours[-len(beyond) - 1 :, :, 3] = 1
        colours[:, : len(beyond) + 1, 3] = colours[:, -len(beyond) - 1 :, 3] = 1
    return lattice(x, y, world.sea_level_m, colours)
