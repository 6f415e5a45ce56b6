"""A world's caves as they are shown, with the map's centre at the origin."""

import numpy as np

from ..algorithms.mesh.edge_collapse import boundary_vertices
from ..algorithms.mesh.geometry import Geometry
from ..caves.rim import inside_rim, rim_of
from ..caves.surface import exposed_surface, sample_bilinear
from ..core.grid import sample
from ..core.lazy_maps import Map, elementwise
from ..core.srgb import to_linear
from ..pipeline.world import World
from ..schema.caves import (
    CARVED,
    CHANGE,
    COLOURS,
    DAYLIGHT,
    HOLES,
    NORMALS,
    OUTLINE,
    PORTAL,
    ROCK,
    SAND,
    SEAM,
    TRIANGLES,
    VERTICES,
)
from .land import BED, FROST, STONE, attribute_fields, attribute_name
from .materials import COVERS, cave_material_attributes

_ATTRIBUTE_ARRAYS = {"normal": NORMALS, "change": CHANGE, "rock": ROCK, "daylight": DAYLIGHT}
# The name of each of those attributes in Blender.
ATTRIBUTES = {name: attribute_name(name) for name in _ATTRIBUTE_ARRAYS}
# 1 on the land around portals, which is made anew for every export.
ATTRIBUTES["portal"] = attribute_name("portal", "cave")


def cave_geometry(world: World) -> Geometry | None:
    """Return the caves' mesh, or None if the world has no caves."""
    if VERTICES not in (arrays := world.arrays):
        return None
    triangles, colours = arrays[TRIANGLES], to_linear(arrays[COLOURS])
    if world.low_poly:
        colours = facet_colours(world, colours)
    attributes = {name: arrays[key] for name, key in _ATTRIBUTE_ARRAYS.items()}
    vertices = arrays[VERTICES] - world.grid.centre_m
    return Geometry(vertices, triangles, colours, world.low_poly, attributes=attributes)


def seam_of(world: World) -> np.ndarray:
    """Tell which of the caves' vertices meet the land: the boundary, but where a box cuts it."""
    if SEAM in world.arrays:
        return world.arrays[SEAM]
    vertices, grid = world.arrays[VERTICES], world.grid
    inside_m = np.minimum(vertices[:, :2], [grid.width_m, grid.length_m] - vertices[:, :2])
    is_inside = (inside_m > 1e-6 * grid.size_m).all(axis=1)
    return boundary_vertices(world.arrays[TRIANGLES], len(vertices)) & is_inside


def facet_colours(world: World, colours: np.ndarray) -> np.ndarray:
    """Return each triangle's colour: its middle corner's, or if that is under water, its top's."""
    vertices, triangles = world.arrays[VERTICES], world.arrays[TRIANGLES]
    z = vertices[triangles, 2]
    ranked = np.take_along_axis(triangles, z.argsort(axis=1), axis=1)
    wet = np.median(z, axis=1) < world.grid.base_m(world.arrays["height"])
    return colours[np.where(wet, ranked[:, 2], ranked[:, 1])]


def cave_holes(world: World) -> Map:
    """Tell which cells the caves' mesh replaces."""
    if HOLES not in world.arrays:
        return np.zeros(np.subtract(world.grid.shape, 1), bool)
    holes = world.arrays[HOLES]
    return holes.astype(bool) if isinstance(holes, np.ndarray) else elementwise(np.bool_, holes)


def replaced_faces(world: World, land: Geometry) -> np.ndarray:
    """Tell which faces of the whole terrain the caves' mesh replaces."""
    if land.lattice:
        return cave_holes(world).ravel()
    middles = land.vertices[land.faces].mean(axis=1) + world.grid.centre_m
    if not land.flat:
        return cave_holes(world)[tuple((middles[:, 1::-1] / world.cell_m).astype(int).T)]
    if OUTLINE in world.arrays:
        return inside_rim(world.arrays[OUTLINE], middles)
    return inside_rim(rim_of(world.arrays[VERTICES], world.arrays[TRIANGLES]), middles)


def seen_from_above(world: World) -> tuple[np.ndarray, np.ndarray]:
    """Return the surface's heights, water included, and the colour map, both after carving."""
    arrays = world.arrays
    surface, colour = arrays["height"] + arrays["water_depth"], arrays["colour"]
    if CARVED not in arrays or VERTICES not in arrays:
        return surface, colour
    cells, colour = np.nonzero(arrays[CARVED]), colour.copy()
    top, found = exposed_surface(
        arrays[VERTICES], arrays[TRIANGLES], np.c_[cells[::-1]] * world.cell_m
    )
    cells = tuple(each[found >= 0] for each in cells)
    surface[cells] = top[found >= 0].clip(world.grid.base_m(arrays["height"]))
    colour[cells] = arrays[COLOURS][arrays[TRIANGLES][found[found >= 0], 0]]
    return surface, colour


def _at_vertices(world: World, field: np.ndarray) -> np.ndarray:
    """Sample a field at the caves' vertices: interpolated if float32, or else the nearest."""
    vertices = world.arrays[VERTICES]
    if field.dtype == np.float32:
        return sample_bilinear(field, world.grid, vertices)
    return sample(field, world.grid, vertices[:, 0], vertices[:, 1])


def cave_attributes(world: World) -> dict[str, np.ndarray]:
    """Return the terrain's attributes at the caves' vertices, by their names in Blender.

    They equal the terrain's at the seam, and blend to the caves' own values where rock was carved.
    """
    arrays, sea_m = world.arrays, world.sea_level_m
    found = {name: _at_vertices(world, field) for name, field in attribute_fields(world).items()}
    change, z = arrays[CHANGE], arrays[VERTICES][:, 2]
    own = dict.fromkeys((STONE, FROST, BED), 0) | {
        attribute_name("water_level"): z - 1 if sea_m is None else sea_m,
        attribute_name("slope"): np.degrees(np.arccos(arrays[NORMALS][:, 2].clip(-1, 1))),
    }
    for name in found.keys() & own.keys():
        found[name] += ((own[name] - found[name]).T * change).T
    if COVERS in arrays:
        weights, uncovering = cave_material_attributes(world)
        found |= weights | {BED: found[BED] + uncovering}
    growing = 1 - np.maximum(arrays[ROCK] * change, arrays[SAND])
    if PORTAL in arrays:
        growing *= 1 - change * arrays[PORTAL]
    for name in map(attribute_name, ("forest", "snow")):
        found[name] *= growing
    for species in (each for each in world.scatter if world.abundance(each)[1]):
        abundance = _at_vertices(world, arrays[f"abundance.{species}"])
        found[attribute_name(species, "abundance")] = abundance * (growing > 0.8)
    sandy = attribute_name("sandy")
    found[sandy] = np.where(change > 0.5, arrays[SAND] > 0.5, found[sandy])
    if PORTAL in arrays:
        found[ATTRIBUTES["portal"]] = arrays[PORTAL].astype(np.float32)
    return found | {ATTRIBUTES[name]: arrays[key] for name, key in _ATTRIBUTE_ARRAYS.items()}
