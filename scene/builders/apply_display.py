"""Gives a terrain, or the preview that stands in for it, its mesh and its parts."""

import bpy

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.views.display import Display
from ..data.meshes import repaint
from ..data.parts import SharedBlock, part, remove_part, set_look
from ..data.texture import lay_texture
from .caves import show_caves
from .materials.land import faceted_ground_material, ground_material
from .materials.water import calm_water_material, faceted_water_material, water_material
from .plants.stands import show_plants
from .play.showing import show_play
from .waves import set_waves


def _show_surface(
    target: bpy.types.Object, geometry: Geometry, former: Geometry | None, maker: SharedBlock
) -> bool:
    """Tell whether the mesh was made anew."""
    if former and geometry.has_shape_of(former):
        repaint(target.data, geometry, former)
        return False
    set_look(target, geometry, maker)
    return True


def _show_water(
    scene: bpy.types.Scene, root: bpy.types.Object, display: Display, former: Display | None
) -> None:
    if sea := display.sea:
        surface = part(scene, root, "sea")
        maker = faceted_water_material if sea.flat else water_material
        _show_surface(surface, sea, former.sea if former else None, maker)
        set_waves(surface, sea.flat)
    else:
        remove_part(scene, root, "sea")
    if fresh := display.fresh_water:
        surface = part(scene, root, "fresh water")
        _show_surface(surface, fresh, former.fresh_water if former else None, calm_water_material)
    else:
        remove_part(scene, root, "fresh water")


def dress(
    root: bpy.types.Object, display: Display, scene: bpy.types.Scene, former: Display | None = None
) -> None:
    """`former` is what the objects still hold, if nobody can have edited them."""
    land, maker = display.land, faceted_ground_material if display.land.flat else ground_material
    # Caves mark the faces that they replace.
    kept = former.land if former and not (former.caves or display.caves) else None
    if _show_surface(root, land, kept, maker) and display.texture:
        lay_texture(root.data, land, display.grid)
    show_caves(scene, root, display)
    _show_water(scene, root, display, former)
    show_plants(scene, root, display, former)
    show_play(scene, root, display.world)
