"""Gives a terrain, or the preview that stands in for it, its mesh and its parts."""

import bpy

from ..generators.mesh.display import Display
from .caves import show_caves
from .materials.land import faceted_ground_material, ground_material
from .materials.water import calm_water_material, faceted_water_material, water_material
from .meshes import add_point_values
from .parts import part, remove_part, set_look
from .plants.stands import show_plants
from .play.showing import show_play
from .texture import lay_texture
from .waves import set_waves


def _show_water(scene: bpy.types.Scene, root: bpy.types.Object, display: Display) -> None:
    if sea := display.sea:
        surface = part(scene, root, "sea")
        set_look(surface, sea, faceted_water_material if sea.flat else water_material)
        set_waves(surface, sea.flat)
    else:
        remove_part(scene, root, "sea")
    if display.fresh_water:
        set_look(part(scene, root, "fresh water"), display.fresh_water, calm_water_material)
    else:
        remove_part(scene, root, "fresh water")


def dress(
    root: bpy.types.Object, display: Display, scene: bpy.types.Scene, former: Display | None = None
) -> None:
    """`former` is what the objects still hold, if nobody can have edited them."""
    land = display.land
    set_look(root, land, faceted_ground_material if land.flat else ground_material)
    for name, values in display.attributes.items():
        add_point_values(root.data, name, values)
    lay_texture(root.data, land, display.grid)
    show_caves(scene, root, display)
    _show_water(scene, root, display)
    show_plants(scene, root, display, former)
    show_play(scene, root, display.world)
