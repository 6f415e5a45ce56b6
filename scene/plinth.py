"""Walls under a map's edge, which make cut-off land read as a solid block."""

import bpy
import numpy as np

from ..generators.colour.srgb import parse, to_linear
from ..generators.mesh.geometry import Geometry
from ..generators.mesh.views import terrain_geometry
from ..generators.world import World
from .materials import plain_material
from .terrain import set_look

_EARTH = "#4a423b"


def plinth_floor_m(world: World) -> float:
    return float(world.arrays["height"].min()) - 0.015 * world.grid.size_m


def _walls(world: World) -> Geometry:
    vertices = terrain_geometry(world).vertices
    half = vertices[:, :2].max(axis=0)
    rim = vertices[(abs(vertices[:, :2]) > half * (1 - 1e-5)).any(axis=1)]
    rim = rim[np.argsort(np.arctan2(rim[:, 1], rim[:, 0]))]
    floor, surface = rim.copy(), rim.copy()
    floor[:, 2] = plinth_floor_m(world)
    if world.sea_level_m is not None:
        surface[:, 2] = np.maximum(rim[:, 2], world.sea_level_m)
    count = len(rim)
    this = np.arange(count)
    following = np.roll(this, -1)
    earth = np.column_stack([this, following, following + count, this + count])
    wet = surface[:, 2] > rim[:, 2]
    water = earth[wet | wet[following]] + count
    paints = np.array([parse(_EARTH), parse(world.recipe["colour.deep_water"])])
    colours = to_linear(np.repeat(paints, [len(earth), len(water)], axis=0))
    return Geometry(np.vstack([floor, rim, surface]), np.vstack([earth, water]), colours, flat=True)


def add_plinth(scene: bpy.types.Scene, world: World) -> None:
    plinth = bpy.data.objects.new("Orogen Plinth", bpy.data.meshes.new("Orogen Plinth"))
    set_look(plinth, _walls(world), plain_material)
    scene.collection.objects.link(plinth)
