"""Writes a `Display` into a terrain or preview object: its mesh and all of its parts."""

from collections.abc import Container

import bpy

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.views.display import Display
from ..data.meshes import repaint
from ..data.parts import (
    SharedBlock,
    assign_material,
    ensure_part,
    remove_part,
    set_mesh_and_material,
)
from ..data.texture import add_uv_map
from .caves import show_caves
from .hand_work.copies import release_copies
from .hand_work.edited_parts import PART_ROLES, keeping_edited_parts
from .hand_work.land import show_land
from .hand_work.layout import Subset
from .materials.entries import show_materials, show_road_materials
from .materials.land import TREELESS, faceted_ground_material, ground_material
from .materials.water import calm_water_material, faceted_water_material, water_material
from .plants.stands import show_plants
from .play.pavement import PAVEMENT
from .play.showing import show_play
from .waves import set_waves


def _show_surface(
    target: bpy.types.Object, geometry: Geometry, former: Geometry | None, material: SharedBlock
) -> bool:
    """Update only the colours and attributes if possible. Return True if the mesh was rebuilt."""
    if former and geometry.has_shape_of(former):
        repaint(target.data, geometry, former)
        return False
    set_mesh_and_material(target, geometry, material)
    return True


def _show_water(
    scene: bpy.types.Scene, root: bpy.types.Object, display: Display, former: Display | None
) -> None:
    if sea := display.sea:
        surface = ensure_part(scene, root, "sea")
        material = faceted_water_material if sea.flat else water_material
        _show_surface(surface, sea, former.sea if former else None, material)
        set_waves(surface, sea.flat)
    else:
        remove_part(scene, root, "sea")
    if fresh := display.fresh_water:
        surface = ensure_part(scene, root, "fresh water")
        _show_surface(surface, fresh, former.fresh_water if former else None, calm_water_material)
    else:
        remove_part(scene, root, "fresh water")


def _land_material(land: Geometry) -> SharedBlock:
    return faceted_ground_material if land.flat else ground_material


def _show_parts(
    scene: bpy.types.Scene,
    root: bpy.types.Object,
    display: Display,
    former: Display | None,
    subset: Subset,
) -> None:
    root[TREELESS] = float(not display.world.recipe["scatter.trees"])
    show_caves(scene, root, display, subset)
    _show_water(scene, root, display, former)
    show_plants(scene, root, display, former)
    show_play(scene, root, display)
    if display.pavement:
        roads = ensure_part(scene, root, PAVEMENT)
        show_road_materials(roads, display.world, display.pavement_attributes)


def apply_to_terrain(
    terrain: bpy.types.Object, display: Display, scene: bpy.types.Scene, drop: Container[str]
) -> None:
    """Make a terrain and its parts show `display`, with their hand work but for what to `drop`."""
    release_copies(scene, terrain, PART_ROLES)
    subset = show_land(terrain, display, drop)
    assign_material(terrain, _land_material(display.land))
    show_materials(terrain, display.world)
    with keeping_edited_parts(scene, terrain):
        _show_parts(scene, terrain, display, None, subset)


def apply_display(
    root: bpy.types.Object, display: Display, scene: bpy.types.Scene, former: Display | None = None
) -> None:
    """Make an object and its children show `display`, whatever the user has done to them.

    `former` is the display that they hold now, which lets unchanged meshes be skipped.
    """
    land, material = display.land, _land_material(display.land)
    # Caves add attributes to the land's mesh, so with caves it is always rebuilt.
    kept = former.land if former and not (former.caves or display.caves) else None
    if _show_surface(root, land, kept, material) and display.texture:
        add_uv_map(root.data, land, display.grid)
    show_materials(root, display.world)
    _show_parts(scene, root, display, former, {})
