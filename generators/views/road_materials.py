"""The materials that replace the road, on the ribbons of the roads that have a surface."""

from dataclasses import replace

import numpy as np

from ..algorithms.mesh.render_mesh import RenderMesh
from ..assets.paving import WALL, strip_u
from ..core.srgb import to_linear
from ..ecology.materials.entries import MaterialEntry
from ..ecology.rules import weight
from ..pipeline.world import World
from .land import attribute_name
from .materials import places_at, weight_attributes


def road_entries(world: World) -> dict[str, MaterialEntry]:
    entries = world.recipe.section("materials").active()
    return {key: each for key, each in entries.items() if each.replaces == "road"}


def _covers(world: World, roads: RenderMesh) -> np.ndarray:
    """Return each entry's weight, indexed [vertex, entry]. Banks and walls have none."""
    places = places_at(world, roads.vertices + world.grid.centre_m, roads.normals)
    masks, entries = world.base.material_files.masks, road_entries(world).items()
    weights = [weight(entry, places, masks.get(key), key) for key, entry in entries]
    is_roadway = roads.uvs[0][:, :1] < strip_u(WALL, np.array(-0.02))
    return np.stack(weights, axis=-1) * is_roadway


def road_attributes(world: World, roads: RenderMesh | None) -> dict[str, np.ndarray]:
    """Return what the materials' shaders read, for a mesh with the map's centre at the origin."""
    if roads is None or not road_entries(world):
        return {}
    dry = {attribute_name("water_level"): roads.vertices[:, 2] - 1}
    return weight_attributes(roads.colours, 255 * _covers(world, roads)) | dry


def split_by_material(world: World, roads: RenderMesh) -> dict[str, RenderMesh]:
    """Give each face to the topmost entry that covers it, or else to "". UVs are planar."""
    keys, found = ["", *road_entries(world)], {}
    if len(keys) == 1:
        return {"": roads}
    is_covered = _covers(world, roads)[roads.faces].mean(axis=1) > 0.5
    topmost = (is_covered * np.arange(1, len(keys))).max(axis=1)
    for number in np.unique(topmost).tolist():
        key, mesh = keys[number], roads.only(topmost == number)
        colours, files = np.ones_like(mesh.colours), world.material_files
        if key in files.sets:
            tile_m = road_entries(world)[key].size_m * np.array([1, files.sets[key].aspect], "f4")
            mesh = replace(mesh, colours=colours, uvs=(mesh.vertices[:, :2] / tile_m,))
        elif key:
            colours *= to_linear(files.colour_of(key, road_entries(world)[key]))
            mesh = replace(mesh, colours=colours, uvs=())
        found[key] = mesh
    return found
