"""Keeps the caves' mesh together with land that was sculpted, painted, scaled or cut."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.edge_collapse import open_vertices
from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.raycast import heights_on, raycast_down
from ..algorithms.mesh.render_mesh import UP, normalised, vertex_normals
from ..algorithms.mesh.surface import Lattice
from ..algorithms.mesh.top_view import SMALLEST_CHANGE_M
from ..caves.surface import blended
from ..core.grid import Grid
from ..core.srgb import to_linear
from ..pipeline.world import World
from ..schema.caves import PASSAGES, VERTICES
from ..views.caves import cave_geometry


@dataclass(frozen=True, eq=False)
class EditedLand:
    """The land as if it had no caves. Places count from the middle of the map."""

    grid: Grid
    height: np.ndarray
    # sRGB bytes.
    colour: np.ndarray
    facets: Geometry | None

    def heights(self, places: np.ndarray) -> np.ndarray:
        if self.facets:
            return heights_on(self.facets.vertices, self.facets.faces, places)
        x, y, _ = (places + self.grid.centre_m).T
        return Lattice(self.height, self.grid.cell_m).heights(x, y)

    def colours(self, places: np.ndarray) -> np.ndarray:
        if self.facets:
            under = raycast_down(self.facets.vertices, self.facets.faces, places)[1]
            return np.where(under[:, None] < 0, np.nan, self.facets.colours[under])
        colours = blended(self.colour, self.grid, places + self.grid.centre_m)
        return to_linear(np.rint(colours).astype(np.uint8))


def _middles(caves: Geometry) -> np.ndarray:
    return caves.vertices[caves.faces].mean(axis=1)


def own_caves(world: World) -> Geometry | None:
    """Return a world's caves, with the attribute `rim` where they meet the land."""
    if (caves := cave_geometry(world)) is None:
        return None
    rim = open_vertices(caves.faces, len(caves.vertices))
    return replace(caves, attributes=caves.attributes | {"rim": rim})


def restored(shown: Geometry, made: Geometry) -> Geometry:
    """Give a scene's caves what they have lost, from the nearest part of those that were made."""
    twins = np.arange(len(shown.vertices))
    paints = np.arange(len(shown.colours))
    if len(twins) != len(made.vertices) or not np.array_equal(shown.faces, made.faces):
        paints = twins = KDTree(made.vertices).query(shown.vertices)[1]
        if shown.flat:
            paints = KDTree(_middles(made)).query(_middles(shown))[1]
    found = {name: each[twins] for name, each in made.attributes.items()} | shown.attributes
    found["rim"] = made.attributes["rim"][twins] & open_vertices(shown.faces, len(twins))
    moved = (abs(shown.vertices - made.vertices[twins]) > SMALLEST_CHANGE_M).any(axis=1)
    if (stale := moved & ~found["rim"]).any():
        normals = vertex_normals(shown.vertices, shown.faces)
        found["normal"] = np.where(stale[:, None], normals, found["normal"])
    colours = np.where(np.isnan(shown.colours), made.colours[paints], shown.colours)
    return replace(shown, colours=colours, attributes=found)


def _rise_m(places: np.ndarray, before: EditedLand, after: EditedLand) -> np.ndarray:
    rise = after.heights(places) - before.heights(places)
    return np.where(abs(rise) > SMALLEST_CHANGE_M, rise, 0)[:, None] * UP


def _leaning(caves: Geometry, before: EditedLand, after: EditedLand) -> np.ndarray:
    """Return the normals of caves that are sheared as the land was."""
    normals = caves.attributes["normal"]
    if caves.flat or np.array_equal(before.height, after.height):
        return normals
    grid, places = after.grid, caves.vertices + after.grid.centre_m
    north, east = np.gradient(after.height - before.height, grid.cell_m)
    slopes = np.c_[blended(east, grid, places), blended(north, grid, places)]
    return normalised(np.c_[normals[:, :2] - slopes * normals[:, 2:], normals[:, 2]])


def tinted(caves: Geometry, before: EditedLand, after: EditedLand) -> Geometry:
    """Give caves the land's new colours, as far as they are not carved."""
    places, intact = caves.vertices, 1 - caves.attributes["change"]
    if caves.flat:
        places, intact = _middles(caves), intact[caves.faces].mean(axis=1)
    colours, some = caves.colours.copy(), intact > 0
    gain = np.nan_to_num(after.colours(places[some]) - before.colours(places[some]))
    colours[some] = (colours[some] + gain * intact[some, None]).clip(0, 1)
    return replace(caves, colours=colours)


def following(caves: Geometry, before: EditedLand, after: EditedLand) -> Geometry:
    """Let caves rise and sink with the land."""
    vertices = caves.vertices + _rise_m(caves.vertices, before, after)
    normals = {"normal": _leaning(caves, before, after)}
    return replace(caves, vertices=vertices, attributes=caves.attributes | normals)


def with_caves_following(world: World, before: EditedLand, after: EditedLand) -> World:
    """Move the arrays that the caves' features and their sea are made from."""
    arrays = dict(world.arrays)
    for name in (VERTICES, PASSAGES.points_name):
        if name in arrays:
            arrays[name] = arrays[name] + _rise_m(arrays[name] - world.grid.centre_m, before, after)
    return replace(world, arrays=arrays)


def without_caves(world: World) -> World:
    arrays = {name: each for name, each in world.arrays.items() if not name.startswith("caves.")}
    return replace(world, arrays=arrays)


def stretched(caves: Geometry, factors: np.ndarray) -> Geometry:
    normals = {"normal": normalised(caves.attributes["normal"] / factors)}
    return replace(caves, vertices=caves.vertices * factors, attributes=caves.attributes | normals)


def only_where(caves: Geometry, stays: Callable[[np.ndarray], np.ndarray]) -> Geometry | None:
    """Return the faces for whose middles `stays` is true, if there are any."""
    kept = stays(_middles(caves))
    colours = caves.colours[kept] if caves.flat else caves.colours
    return replace(caves, faces=caves.faces[kept], colours=colours) if kept.any() else None
