"""The terrain's mesh, attributes and plants for display, with the map's centre at the origin."""

import numpy as np

from ..algorithms.mesh.cropping import clip_to_map
from ..algorithms.mesh.geometry import Geometry, lattice
from ..algorithms.mesh.surface import Facets
from ..algorithms.planar.polylines import clamp_to_map
from ..core.grid import Grid, sample
from ..core.lazy_maps import Samples
from ..core.srgb import parse, to_linear
from ..core.stage import Arrays
from ..pipeline.fields import MAP_FIELDS, field_of
from ..pipeline.world import World
from ..schema.ground import GroundClass
from .materials import COVERS, OWN_COLOUR, WEIGHTS, weight_attributes
from .waters import palette_of

# Keeps Orogen's attributes apart from the user's.
PREFIX = "orogen_"
SURFACE_MAPS = [name for name, field in MAP_FIELDS.items() if field.attribute == "plain"]
# Attributes that hold differences of linear colour, which the material adds back: rock minus soil,
# snow minus the ground below it, and (under water or snow) the ground minus the colour map.
STONE, FROST, BED = (f"{PREFIX}{name}_contrast" for name in ("stone", "snow", "bed"))


def attribute_name(field: str, group: str = "") -> str:
    """Return the name of the Blender attribute that holds a field."""
    if group:
        return f"{PREFIX}{group}_{field}"
    return field if field_of(field).attribute == "plain" else PREFIX + field


# The attributes that the ground's own material reads.
SHADED = {
    STONE,
    FROST,
    BED,
    *WEIGHTS,
    *map(attribute_name, ("rock", "snow", "forest", "water_level", "sandy", "icy")),
}


def _facets(world: World) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the low-poly vertices and triangles clipped to the map, and the unclipped corners."""
    vertices = world.arrays["mesh.vertices"]
    triangles = Facets(vertices).triangles
    inside, pieces, wholes = clip_to_map(vertices, triangles, world.period)
    return inside, pieces, vertices[triangles[wholes]]


def _nearest(values: np.ndarray, grid: Grid, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Like `sample`, but clamped, since a facet may reach out of a box."""
    places = clamp_to_map(x + 1j * y, grid)
    return sample(values, grid, places.real, places.imag)


def terrain_geometry(world: World) -> Geometry:
    """Return the terrain's mesh: a regular grid, or flat-shaded facets for a low-poly world."""
    grid, colour = world.grid, world.arrays["colour"]
    if not world.low_poly:
        return lattice(*grid.axes_m(), world.arrays["height"][:, :], to_linear(colour[:, :]))
    (vertices, triangles, corners), grid = _facets(world), world.period
    x, y, z = corners.mean(axis=1).T
    colours = _nearest(colour, grid, x, y)
    # A facet has one colour, and one that rises from the water must not be blue.
    depth = world.arrays["water_depth"]
    wet = (z < grid.base_m(z)) | (_nearest(depth, grid, x, y) > 0)
    rising = (_nearest(depth, grid, corners[..., 0], corners[..., 1]) == 0).any(axis=1)
    colours[wet & rising] = parse(palette_of(world).sand)
    return Geometry(vertices - grid.centre_m, triangles, to_linear(colours), flat=True)


def has_surfaces(world: World) -> bool:
    """Tell whether the colour map is unblurred layers of soil, stone, snow and water."""
    return palette_of(world).blur_m < world.cell_m and not world.low_poly


def bare_ground(world: World, window: Samples, samples: tuple[np.ndarray, ...]) -> np.ndarray:
    """Return the linear RGB at some samples of a window, as it would be without water."""
    names, ice = ("surface.soil", "surface.stone", "rock", "snow"), parse(palette_of(world).ice)
    arrays = {name: world.arrays[name][window] for name in names}
    ground = to_linear(arrays["surface.soil"][samples])
    for cover, colour in (("rock", arrays["surface.stone"][samples]), ("snow", ice)):
        ground += (to_linear(colour) - ground) * arrays[cover][samples][:, None]
    return ground[:, :3]


def _borders(world: World, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return what a material needs to draw borders that are sharper than the samples."""
    palette = palette_of(world)
    found = {attribute_name("sandy"): (arrays["band"] == GroundClass.SAND).astype(np.uint8)}
    if "ice_depth" in arrays:
        is_clean = (arrays["ice_depth"] > 0) & (arrays["moraine"] < 0.5)
        found[attribute_name("icy")] = is_clean.astype(np.uint8)
    if has_surfaces(world):
        soil, stone = (to_linear(arrays[f"surface.{name}"])[..., :3] for name in ("soil", "stone"))
        found[STONE] = stone - soil
        ground = soil + found[STONE] * arrays["rock"][..., None]
        if arrays["snow"].any():
            found[FROST] = to_linear(parse(palette.ice))[:3] - ground
            ground += found[FROST] * arrays["snow"][..., None]
        ground -= to_linear(arrays["colour"])[..., :3]
        # The colour map blends snow in sRGB, so subtracting it in linear space would leave black.
        found[BED] = ground * ((arrays["water_depth"] > 0) | (arrays["snow"] > 0))[..., None]
    return found


def _with_materials(world: World, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return `_borders` and the materials' weights. `BED` takes their colours off the ground."""
    if COVERS not in arrays:
        return _borders(world, arrays)
    found = _borders(world, {**arrays, "colour": arrays[OWN_COLOUR]})
    colour, own = (to_linear(arrays[name])[..., :3] for name in ("colour", OWN_COLOUR))
    return (
        found | {BED: found.get(BED, 0) + own - colour} | weight_attributes(colour, arrays[COVERS])
    )


def attribute_fields(world: World, samples: tuple[np.ndarray, ...] = ()) -> dict[str, np.ndarray]:
    """Return the fields for materials and overlays, by the names of their attributes.

    With the rows and columns of some `samples`, it returns the values at those.
    """
    fields = {name: values[samples] for name, values in world.fields.items()}
    layers = {f"surface.{name}": each[samples] for name, each in world.group("surface").items()}
    shown = (each for each in fields.items() if field_of(each[0]).attribute != "none")
    found = {attribute_name(name): values for name, values in shown}
    return found | _with_materials(world, fields | layers)


def terrain_attributes(world: World, geometry: Geometry) -> dict[str, np.ndarray]:
    """Return `attribute_fields` with a row for each vertex of the terrain."""
    fields = attribute_fields(world)
    if geometry.flat:
        x, y, _ = (geometry.vertices + world.grid.centre_m).T
        return {name: sample(field, world.grid, x, y) for name, field in fields.items()}
    return {name: field.reshape(-1, *field.shape[2:]) for name, field in fields.items()}


def centred_scatter(world: World) -> dict[str, np.ndarray]:
    """Return each species' instances, with positions relative to the map's centre."""
    shift = np.pad(world.grid.centre_m, (0, 2))
    return {species: rows - shift for species, rows in world.scatter.items()}
