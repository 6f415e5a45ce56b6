"""Keeps the cave mesh attached to land that was sculpted, painted, scaled or cut.

The mesh's vertex attribute `change` is 0 on intact ground and 1 on carved rock. `rim` marks the
open boundary, where the mesh meets the land.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.edge_collapse import boundary_vertices
from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.raycast import heights_on, raycast_down
from ..algorithms.mesh.render_mesh import UP, compact_indices, normalised, vertex_normals
from ..algorithms.mesh.surface import Lattice
from ..algorithms.mesh.top_view import SMALLEST_CHANGE_M
from ..caves.surface import sample_bilinear
from ..core.grid import Grid
from ..core.lazy_maps import Map
from ..core.srgb import to_linear
from ..pipeline.world import World
from ..schema.caves import PASSAGES, VERTICES
from ..views.caves import cave_geometry, seam_of


@dataclass(frozen=True, eq=False)
class EditedLand:
    """The land's surface without caves. Positions are in metres from the centre of the map."""

    grid: Grid
    height: Map
    # sRGB bytes.
    colour: Map
    facets: Geometry | None

    def heights(self, places: np.ndarray) -> np.ndarray:
        if self.facets:
            return heights_on(self.facets.vertices, self.facets.faces, places)
        x, y, _ = (places + self.grid.centre_m).T
        return Lattice(self.height, self.grid.cell_m).heights(x, y)

    def colours(self, places: np.ndarray) -> np.ndarray:
        """Return the linear RGBA at each position, or NaN where no facet lies under it."""
        if self.facets:
            under = raycast_down(self.facets.vertices, self.facets.faces, places)[1]
            return np.where(under[:, None] < 0, np.nan, self.facets.colours[under])
        colours = sample_bilinear(self.colour, self.grid, places + self.grid.centre_m)
        return to_linear(np.rint(colours).astype(np.uint8))


def _centroids(caves: Geometry) -> np.ndarray:
    return caves.vertices[caves.faces].mean(axis=1)


def generated_caves(world: World) -> Geometry | None:
    """Return the cave mesh as it was generated, with the attribute `rim` added."""
    if (caves := cave_geometry(world)) is None:
        return None
    return replace(caves, attributes=caves.attributes | {"rim": seam_of(world)})


def _part(caves: Geometry, chosen: np.ndarray) -> Geometry:
    """Return some of the faces, with the vertices that they use."""
    used, faces = compact_indices(caves.faces[chosen])
    colours = caves.colours[chosen if caves.flat else used]
    attributes = {name: each[used] for name, each in caves.attributes.items() if name != "portal"}
    return Geometry(caves.vertices[used], faces, colours, caves.flat, attributes=attributes)


def joined_caves(opened: Geometry, is_portal: np.ndarray, edited: Geometry | None) -> Geometry:
    """Return the `edited` caves of a scene, with the land around portals from the mesh `opened`."""
    if edited is None:
        return opened
    own = _part(opened, is_portal[opened.faces[:, 0]])
    return Geometry(
        np.r_[edited.vertices, own.vertices],
        np.r_[edited.faces, own.faces + len(edited.vertices)],
        np.r_[edited.colours, own.colours],
        own.flat,
        attributes={name: np.r_[edited.attributes[name], e] for name, e in own.attributes.items()},
    )


def restore_attributes(shown: Geometry, made: Geometry) -> Geometry:
    """Fill in the colours and attributes that an edited cave mesh has lost.

    `shown` is the scene's mesh, and takes them from the nearest vertex or face of `made`, the
    generated one. Vertices that were moved get new normals. The land around portals is left out.
    """
    if "portal" in shown.attributes:
        shown = _part(shown, shown.attributes["portal"][shown.faces[:, 0]] < 0.5)
    nearest = np.arange(len(shown.vertices))
    colour_sources = np.arange(len(shown.colours))
    if len(nearest) != len(made.vertices) or not np.array_equal(shown.faces, made.faces):
        colour_sources = nearest = KDTree(made.vertices).query(shown.vertices)[1]
        if shown.flat:
            colour_sources = KDTree(_centroids(made)).query(_centroids(shown))[1]
    found = {name: each[nearest] for name, each in made.attributes.items()} | shown.attributes
    found["rim"] = made.attributes["rim"][nearest] & boundary_vertices(shown.faces, len(nearest))
    moved = (abs(shown.vertices - made.vertices[nearest]) > SMALLEST_CHANGE_M).any(axis=1)
    if (stale := moved & ~found["rim"]).any():
        normals = vertex_normals(shown.vertices, shown.faces)
        found["normal"] = np.where(stale[:, None], normals, found["normal"])
    colours = np.where(np.isnan(shown.colours), made.colours[colour_sources], shown.colours)
    return replace(shown, colours=colours, attributes=found)


def _rise_m(places: np.ndarray, before: EditedLand, after: EditedLand) -> np.ndarray:
    """Return the land's vertical displacement at each position, as rows of x, y and z."""
    rise = after.heights(places) - before.heights(places)
    return np.where(abs(rise) > SMALLEST_CHANGE_M, rise, 0)[:, None] * UP


def _sheared_normals(caves: Geometry, before: EditedLand, after: EditedLand) -> np.ndarray:
    """Return the cave normals after the shear z' = z + d(x, y), where d is the land's rise.

    n' = normalise(nx - nz * dd/dx, ny - nz * dd/dy, nz)
    """
    normals = caves.attributes["normal"]
    if caves.flat or np.array_equal(before.height, after.height):
        return normals
    grid, places = after.grid, caves.vertices + after.grid.centre_m
    north, east = np.gradient(after.height - before.height, grid.cell_m)
    slopes = np.c_[sample_bilinear(east, grid, places), sample_bilinear(north, grid, places)]
    return normalised(np.c_[normals[:, :2] - slopes * normals[:, 2:], normals[:, 2]])


def match_land_colours(caves: Geometry, before: EditedLand, after: EditedLand) -> Geometry:
    """Add the land's change of colour to the cave mesh, weighted by how intact its ground is."""
    places, intact = caves.vertices, 1 - caves.attributes["change"]
    if caves.flat:
        places, intact = _centroids(caves), intact[caves.faces].mean(axis=1)
    colours, some = caves.colours.copy(), intact > 0
    gain = np.nan_to_num(after.colours(places[some]) - before.colours(places[some]))
    colours[some] = (colours[some] + gain * intact[some, None]).clip(0, 1)
    return replace(caves, colours=colours)


def follow_land(caves: Geometry, before: EditedLand, after: EditedLand) -> Geometry:
    """Move each cave vertex up or down by the change in the land's height above it."""
    vertices = caves.vertices + _rise_m(caves.vertices, before, after)
    normals = {"normal": _sheared_normals(caves, before, after)}
    return replace(caves, vertices=vertices, attributes=caves.attributes | normals)


def with_caves_following(world: World, before: EditedLand, after: EditedLand) -> World:
    """Move the world's cave vertices and passages with the land. Features and sea use them."""
    arrays = dict(world.arrays)
    for name in (VERTICES, PASSAGES.points_name):
        if name in arrays:
            arrays[name] = arrays[name] + _rise_m(arrays[name] - world.grid.centre_m, before, after)
    return replace(world, arrays=arrays)


def without_caves(world: World) -> World:
    arrays = {name: each for name, each in world.arrays.items() if not name.startswith("caves.")}
    return replace(world, arrays=arrays)


def scale_cave_mesh(caves: Geometry, factors: np.ndarray) -> Geometry:
    """Scale the mesh by a factor for each axis, and correct its normals."""
    normals = {"normal": normalised(caves.attributes["normal"] / factors)}
    return replace(caves, vertices=caves.vertices * factors, attributes=caves.attributes | normals)


def filter_faces(caves: Geometry, stays: Callable[[np.ndarray], np.ndarray]) -> Geometry | None:
    """Keep the faces for whose centroids `stays` is true. Return None if there are none."""
    kept = stays(_centroids(caves))
    colours = caves.colours[kept] if caves.flat else caves.colours
    return replace(caves, faces=caves.faces[kept], colours=colours) if kept.any() else None
