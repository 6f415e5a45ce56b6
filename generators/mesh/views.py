"""A world's land, water and plants as they are shown, with the map's centre at the origin."""

import numpy as np

from ..colour.srgb import parse, to_linear
from ..colour.stage import fresh_colour, sea_colour
from ..grid import resample, sample, smoothstep
from ..water.kinds import Water
from ..world import World
from .cropping import cropped
from .geometry import Geometry, lattice
from .surface import Facets

# In map widths beyond the edge: where the sea reaches its full depth, and the horizon.
_OFFSHORE = np.array([0.1, 1, 60])
_UNDER_SEA_M = 0.1
SURFACE_MAPS = ("flow", "wear", "deposit", "slope", "curvature", "normal")


def _facets(world: World) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the vertices and triangles on the map, and the corners of each one's whole facet."""
    vertices = world.arrays["mesh.vertices"]
    triangles = Facets(vertices).triangles
    inside, pieces, wholes = cropped(vertices, triangles, world.period)
    return inside, pieces, vertices[triangles[wholes]]


def terrain_geometry(world: World) -> Geometry:
    grid, colour = world.grid, world.arrays["colour"]
    if not len(world.arrays["mesh.vertices"]):
        return lattice(*grid.axes_m(), world.arrays["height"], to_linear(colour))
    (vertices, triangles, corners), grid = _facets(world), world.period
    x, y, z = corners.mean(axis=1).T
    colours = sample(colour, grid, x, y)
    # A facet has one colour, and one that rises from the water must not be blue.
    depth = world.arrays["water_depth"]
    wet = (z < grid.base_m(z)) | (sample(depth, grid, x, y) > 0)
    rising = (sample(depth, grid, corners[..., 0], corners[..., 1]) == 0).any(axis=1)
    colours[wet & rising] = parse(world.recipe["colour.sand"])
    return Geometry(vertices - grid.centre_m, triangles, to_linear(colours), flat=True)


def terrain_attributes(world: World, geometry: Geometry) -> dict[str, np.ndarray]:
    """Return the maps that materials can use, with a row for each vertex of the terrain."""
    fields = {name: world.arrays[name] for name in SURFACE_MAPS if name in world.arrays}
    if geometry.flat:
        x, y, _ = (geometry.vertices + world.grid.centre_m).T
        return {name: sample(field, world.grid, x, y) for name, field in fields.items()}
    return {name: field.reshape(-1, *field.shape[2:]) for name, field in fields.items()}


def centred_scatter(world: World) -> dict[str, np.ndarray]:
    shift = np.pad(world.grid.centre_m, (0, 2))
    return {species: rows - shift for species, rows in world.scatter.items()}


def is_surrounded_by_sea(world: World) -> bool:
    height = world.arrays["height"]
    highest = max(height[[0, -1]].max(), height[:, [0, -1]].max())
    return world.sea_level_m is not None and bool(highest < world.sea_level_m)


def _water_colours(paint: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    colours = to_linear(np.moveaxis(paint, 0, -1).round().astype(np.uint8))
    colours[..., 3] = opacity
    return colours


def fresh_water_geometry(world: World) -> Geometry | None:
    """Return rivers, lakes and pools as one surface, whose edge lies just under the banks."""
    if (
        "water_kind" not in world.arrays
        or not (wet := world.arrays["water_kind"] > Water.SEA).any()
    ):
        return None
    grid = world.grid
    row, column = np.nonzero(wet[:-1, :-1] | wet[:-1, 1:] | wet[1:, :-1] | wet[1:, 1:])
    corners = (row * grid.columns + column)[:, None] + [0, 1, grid.columns + 1, grid.columns]
    cells, faces = np.unique(corners, return_inverse=True)
    (row, column), (x, y) = np.divmod(cells, grid.columns), grid.axes_m()
    level, depth = (world.arrays[name].flat[cells] for name in ("water_level", "water_depth"))
    # A river dips under the sea, because two faces in one plane render black.
    level[world.arrays["water_kind"].flat[cells] == Water.SEA] -= _UNDER_SEA_M
    paint = fresh_colour(world.recipe.section("colour"), depth[None])
    colours = _water_colours(paint, 0.45 + 0.5 * smoothstep(0, 2, depth))[0]
    return Geometry(np.column_stack([x[column], y[row], level]), faces.reshape(-1, 4), colours)


def sea_geometry(world: World, to_horizon: bool) -> Geometry | None:
    """Return a level plane that is clear in the shallows and opaque over deep water."""
    if world.sea_level_m is None:
        return None
    grid, settings = world.grid, world.recipe.section("colour")
    rows, columns = grid.coarse().shape
    depth = resample(np.maximum(world.sea_level_m - world.arrays["height"], 0), (rows, columns))
    x = np.linspace(-grid.width_m / 2, grid.width_m / 2, columns)
    y = np.linspace(-grid.length_m / 2, grid.length_m / 2, rows)
    if to_horizon:
        beyond = _OFFSHORE * grid.size_m
        x, y = (np.r_[line[0] - beyond[::-1], line, line[-1] + beyond] for line in (x, y))
        depth = np.pad(depth, len(beyond), constant_values=settings.deep_m)
    opacity = 0.3 + 0.7 * smoothstep(0, settings.deep_m / 2, depth)
    colours = _water_colours(sea_colour(settings, depth), opacity)
    if to_horizon:
        # Nothing lies under the water beyond the map's edge, and a low camera would see that.
        inside_m = np.minimum(grid.width_m / 2 - abs(x), grid.length_m / 2 - abs(y)[:, None])
        colours[..., 3] = np.maximum(opacity, smoothstep(0.07, 0.03, inside_m / grid.size_m))
    return lattice(x, y, world.sea_level_m, colours)
