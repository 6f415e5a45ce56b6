"""A world as one GLB or FBX file, with the middle of the map at the origin."""

from collections.abc import Container, Iterator
from dataclasses import replace

import numpy as np

from ...generators.algorithms.mesh.render_mesh import RenderMesh, render_mesh
from ...generators.assets.props.models import prop_model
from ...generators.core.errors import OrogenError
from ...generators.core.memory import available_bytes
from ...generators.level.cave_meshes import whole_caves
from ...generators.level.level import Level
from ...generators.level.objects import Objects, positions_of
from ...generators.level.waters import level_sea
from ...generators.pipeline.world import World
from ...generators.views.land import centred_scatter, terrain_geometry
from ...generators.views.plant_models import single_model
from ...generators.views.props import PROPS
from ...generators.views.waters import fresh_water_geometry
from ..worlds.world_folder import describe, write_json
from .items import WATER, Item
from .output import Output
from .own_objects import standalone_models
from .tables import write_instance_tables
from .textured_land import land_items

FORMAT = 1
_BYTES_PER_INSTANCE = 1500


def _terrain(level: Level) -> RenderMesh:
    if facets := level.land_facets:
        return render_mesh(facets)
    land = terrain_geometry(level.world)
    if not (cells := level.land_cells[:, :]).all():
        land = replace(land, faces=land.faces[cells.ravel()])
    return render_mesh(land, level.world.arrays["normal"][:, :].reshape(-1, 3))


def prop_items(level: Level, kinds: Container[str] = PROPS) -> Iterator[Item]:
    """Yield Orogen's own models of some kinds of prop, each with its copies."""
    own = Objects({kind: each for kind, each in level.objects.poses.items() if kind in kinds})
    for kind, poses in own.poses.items():
        stance = poses.yaw, poses.pitch, poses.scale_x, poses.scale_y, poses.scale_z
        rows = np.c_[positions_of(poses) - level.grid.centre_m, *stance]
        variants = own.variants(kind)
        for variant in np.unique(variants).tolist():
            mesh = render_mesh(prop_model(kind, variant))
            yield Item(f"{kind}_v{variant}", mesh, copies=rows[variants == variant])


def _shifted(item: Item, shift: np.ndarray) -> Item:
    if item.copies is None:
        return replace(item, mesh=replace(item.mesh, vertices=item.mesh.vertices + shift))
    return replace(item, copies=np.c_[item.copies[:, :3] + shift, item.copies[:, 3:]])


def _middle_m(world: World) -> np.ndarray:
    return np.r_[world.origin_m, 0] + world.grid.centre_m


def write_whole(output: Output, source: World, level: Level) -> None:
    """Write `level` as the one-file model, with the instance tables and manifest of `source`.

    `level` shows the same area, perhaps at a lower zoom.
    """
    world, suffix = level.world, output.mesh_format.suffix
    output.progress(file := f"world.{suffix}", 0)
    if (count := world.instance_count) > (most := available_bytes() // _BYTES_PER_INSTANCE):
        raise OrogenError(
            f"{count:,} plants and rocks do not fit in memory as {suffix.upper()}."
            f" Lower scatter.limit to {most:,} or less, or set export.whole=false."
        )
    fresh_water = fresh_water_geometry(world) if level.water_by_chunk else level.fresh_water
    waters = {"sea": level_sea(level, to_horizon=False), "fresh_water": fresh_water}
    items = land_items(level, _terrain(level))
    if caves := whole_caves(level):
        items.append(Item("caves", caves))
    items += [Item(name, render_mesh(water), WATER) for name, water in waters.items() if water]
    items += [
        Item(species, render_mesh(single_model(species, world)), copies=rows)
        for species, rows in centred_scatter(world).items()
        if len(rows)
    ]
    items += prop_items(level)
    if (shift := _middle_m(world) - _middle_m(source)).any():
        items = [_shifted(item, shift.astype(np.float32)) for item in items]
    output.mesh_format.write_standalone(output.path(file), items, list(standalone_models(level)))
    write_instance_tables(source, output.folder)
    about = {"format": FORMAT, "model_cell_m": world.cell_m, **describe(source)}
    write_json(output.path(f"{suffix}.json"), about)
