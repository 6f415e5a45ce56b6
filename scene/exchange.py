"""A world as one GLB or FBX file.

Blender's exporters are slow over a forest of objects. So they write one model of each species,
which is then repeated inside the file.
"""

from dataclasses import replace
from pathlib import Path

import bpy

from ..formats.glb import repeat_nodes
from ..formats.instances import write_instance_tables
from ..formats.world_folder import describe, write_json
from ..generators.errors import OrogenError
from ..generators.memory import available_bytes
from ..generators.mesh.geometry import Geometry
from ..generators.mesh.views import centred_scatter, terrain_geometry
from ..generators.mesh.waters import fresh_water_geometry, sea_geometry
from ..generators.plants.sheet import single_model
from ..generators.world import World
from .materials.plain import plain_material, still_water_material
from .meshes import set_geometry
from .scratch import scratch_scene

FORMAT = 1
_BYTES_PER_INSTANCE = {"glb": 1500, "fbx": 6000}


def _add(
    scene: bpy.types.Scene, name: str, geometry: Geometry, material: bpy.types.Material
) -> str:
    """Return the object's name, which has a suffix if the user's file already uses `name`."""
    created = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    set_geometry(created.data, replace(geometry, attributes={}))
    created.data.materials.append(material)
    scene.collection.objects.link(created)
    return created.name


def write_model(world: World, target: str, folder: Path) -> None:
    count = world.instance_count
    if count > (most := available_bytes() // _BYTES_PER_INSTANCE[target]):
        raise OrogenError(
            f"{count:,} plants and rocks do not fit in memory as {target.upper()}."
            f" Lower scatter.limit to {most:,} or less."
        )
    path = folder / f"world.{target}"
    with scratch_scene() as scene:
        matte = plain_material("Matte")
        _add(scene, "terrain", terrain_geometry(world), matte)
        clear = still_water_material("Water")
        for name, water in (
            ("sea", sea_geometry(world, to_horizon=False)),
            ("fresh_water", fresh_water_geometry(world)),
        ):
            if water:
                _add(scene, name, water, clear)
        placements = {
            _add(scene, species, single_model(species, world), matte): rows
            for species, rows in centred_scatter(world).items()
            if len(rows)
        }
        if target == "glb":
            bpy.ops.export_scene.gltf(
                filepath=str(path), use_active_scene=True, export_vertex_color="ACTIVE"
            )
            repeat_nodes(path, placements)
        else:
            from .fbx import repeat_models

            bpy.ops.export_scene.fbx(
                filepath=str(path),
                apply_scale_options="FBX_SCALE_ALL",
                bake_anim=False,
            )
            repeat_models(path, placements)
    write_instance_tables(world, folder)
    write_json(folder / f"{target}.json", {"format": FORMAT, **describe(world)})
