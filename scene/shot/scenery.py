"""Reads from a terrain, with any sculpting, the maps that viewpoints are chosen by."""

from dataclasses import replace

import bpy
import numpy as np

from ...generators.caves.surface import exposed_surface
from ...generators.core.grid import Grid
from ...generators.ecology.scatter.entries import populations
from ...generators.schema.ground import GroundClass
from ...generators.schema.species import Storey
from ...generators.views.framing.scenery import TREE_M, Scenery
from ..builders.caves import shown_caves
from ..builders.play.props import PROP_ROLES
from ..builders.terrain import stored_recipe
from ..data.fields import rasterise, vertex_field
from ..data.meshes import read_points, read_triangles
from ..data.parts import find_part, find_parts
from ..data.sculpting import grid_of
from ..data.species_roles import stands
from .environs import ENVIRONS


def _towns(scene: bpy.types.Scene, terrain: bpy.types.Object, size: float) -> np.ndarray:
    """Return the x and y of each town, with the sites' size in the third column."""
    wells = find_part(scene, terrain, "town")
    towns = read_points(wells.data) if wells else np.empty((0, 3))
    towns[:, 2] = size
    return towns


def _heights_with_caves(height: np.ndarray, caves: bpy.types.Mesh, grid: Grid) -> np.ndarray:
    """Return the heights with the cave mesh's top surface wherever that replaces the land."""
    (corners, vertex_at), (x, y) = read_triangles(caves), np.meshgrid(*grid.axes_m())
    top = exposed_surface(read_points(caves), vertex_at[corners], np.c_[x.ravel(), y.ravel()])[0]
    return np.where(np.isnan(top), height.ravel(), top).reshape(height.shape)


def _tops_of(scene: bpy.types.Scene, environs: bpy.types.Object, sea_m: float) -> np.ndarray:
    points, forest = read_points(environs.data), vertex_field(environs.data, "forest")
    if find_part(scene, environs, "sea"):
        points[:, 2] = points[:, 2].clip(sea_m)
    points[:, 2] += 0 if forest is None else TREE_M * (forest[:, 0] > 0.4)
    return points


def scenery_of(terrain: bpy.types.Object, scene: bpy.types.Scene) -> Scenery:
    mesh, recipe = terrain.data, stored_recipe(terrain)
    found = (
        vertex_field(mesh, name) for name in ("height", "water_depth", "forest", "band", "wetland")
    )
    zeros = np.zeros(len(mesh.vertices), np.float32)
    height, depth, forest, band, wetland = rasterise(
        mesh, *(zeros if each is None else each for each in found)
    )
    if caves := shown_caves(terrain):
        height = _heights_with_caves(height, caves.data, grid_of(mesh))
    environs = find_part(scene, terrain, ENVIRONS)
    sea_m = recipe["shape.sea_level_m"] if find_part(scene, terrain, "sea") else None
    if sea_m is not None:
        depth = np.maximum(depth, sea_m - height)
    own = populations(recipe.section("species"), recipe.section("scatter"))
    tall = [
        read_points(points.data)
        for root in filter(None, (terrain, environs))
        for name, points in stands(scene, root)
        if name in own and own[name].traits.storey != Storey.HERBS
    ]
    tall += [read_points(each.data) for each in find_parts(scene, terrain, PROP_ROLES)]
    obstacles = np.concatenate([np.empty((0, 3)), *tall])[:, :2]
    grid = replace(grid_of(mesh), sea_level_m=sea_m)
    kinds = np.select(
        [depth > 0, wetland > 0.5, forest > 0.5],
        [0, len(GroundClass), len(GroundClass) + 1],
        np.rint(band).clip(0),
    )
    tops = None
    if environs and environs.data.vertices:
        tops = _tops_of(scene, environs, recipe["shape.sea_level_m"])
    return Scenery(
        grid,
        height,
        depth,
        forest,
        kinds.astype(np.uint8),
        obstacles,
        recipe["mesh.style"] == "low-poly",
        _towns(scene, terrain, recipe["sites.size"]),
        tops,
    )
