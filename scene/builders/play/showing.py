"""Shows a playable world's props, lines and navigation mesh, as of one year of its history."""

import bpy
import numpy as np

from ....generators.algorithms.mesh.geometry import Geometry
from ....generators.pipeline.world import World
from ....generators.views.display import Display
from ....generators.views.lines import navigation_of, shown_year
from ...data.instancers import INSTANCER
from ...data.parts import find_parts, remove_part, set_mesh_and_material
from ..materials.plain import plain_material
from .lines import LINE_MODIFIER, LINE_ROLES, show_lines
from .pavement import show_pavement
from .props import PROP_ROLES, show_props
from .toggles import NAVIGATION, toggled_part

_WALKABLE = np.array([0.05, 0.45, 0.7, 1], np.float32)
# How far the navigation mesh is raised, in cells, so that bumps do not poke through it.
_LIFT = 0.25


def _show_navigation(scene: bpy.types.Scene, terrain: bpy.types.Object, world: World) -> None:
    if (found := navigation_of(world)) is None or not len(found[1]):
        return remove_part(scene, terrain, NAVIGATION)
    (vertices, triangles), target = found, toggled_part(scene, terrain, NAVIGATION)
    vertices = vertices - world.grid.centre_m + (0, 0, _LIFT * world.cell_m)
    colours = np.tile(_WALKABLE, (len(vertices), 1))
    set_mesh_and_material(target, Geometry(vertices, triangles, colours), plain_material)
    target.show_wire = target.show_all_edges = True


def show_year(scene: bpy.types.Scene, terrain: bpy.types.Object, year: int) -> None:
    """Set the year on the modifiers of all props and lines."""
    for roles, own, node in (
        (PROP_ROLES, INSTANCER, "Instances"),
        (LINE_ROLES, LINE_MODIFIER, "Lines"),
    ):
        for each in find_parts(scene, terrain, roles):
            own.unshare(each)
            own.set(each, node, {"Year": year})


def show_play(scene: bpy.types.Scene, terrain: bpy.types.Object, display: Display) -> None:
    world = display.world
    show_props(scene, terrain, display)
    show_lines(scene, terrain, world)
    show_pavement(scene, terrain, display.pavement)
    _show_navigation(scene, terrain, world)
    show_year(scene, terrain, shown_year(world))
