"""Reads from a terrain, with any sculpting, the maps that viewpoints are chosen by."""

from dataclasses import replace

import bpy
import numpy as np

from ...generators.caves.surface import exposed_surface
from ...generators.core.grid import Grid
from ...generators.schema.ground import GroundClass
from ...generators.schema.species import SPECIES, Storey
from ...generators.views.framing.scenery import Scenery
from ..builders.caves import shown_caves
from ..builders.plants.stands import stands
from ..builders.play.props import PROP_ROLES
from ..builders.terrain import stored_recipe
from ..data.fields import rasterise, vertex_field
from ..data.meshes import read_points, read_triangles
from ..data.parts import find_part, find_parts
from ..data.sculpting import grid_of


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
    sea_m = recipe["shape.sea_level_m"] if find_part(scene, terrain, "sea") else None
    if sea_m is not None:
        depth = np.maximum(depth, sea_m - height)
    tall = [
        read_points(points.data)
        for name, points in stands(scene, terrain)
        if SPECIES[name].storey != Storey.HERBS
    ]
    tall += [read_points(each.data) for each in find_parts(scene, terrain, PROP_ROLES)]
    obstacles = np.concatenate([np.empty((0, 3)), *tall])[:, :2]
    grid = replace(grid_of(mesh), sea_level_m=sea_m)
    kinds = np.select(
        [depth > 0, wetland > 0.5, forest > 0.5],
        [0, len(GroundClass), len(GroundClass) + 1],
        np.rint(band).clip(0),
    )
    return Scenery(
        grid,
        height,
        depth,
        forest,
        kinds.astype(np.uint8),
        obstacles,
        recipe["mesh.style"] == "low-poly",
        _towns(scene, terrain, recipe["sites.size"]),
    )
