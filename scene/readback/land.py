"""Reads the terrain's own surface, with its Multires sculpting and the colours of its materials."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.core.srgb import to_linear
from ..builders.caves import WELD
from ..builders.detail.showing import DETAIL
from ..data.parts import ROLE
from .materials import read_material
from .surfaces import read_geometry, read_per_triangle

_FINER = "Multires detail finer than the map's cells is not in it."


@contextmanager
def _multires_shown(terrain: bpy.types.Object) -> Iterator[bool]:
    """Show at least one level of any Multires that a render shows, and tell whether there is one.

    At level 0 the mesh has none of the sculpting. From 1 on its own vertices have all of it.
    """
    found = (e for e in terrain.modifiers if e.type == "MULTIRES" and e.total_levels)
    if not (multires := next((e for e in found if e.show_render or e.show_viewport), None)):
        yield False
        return
    former = multires.levels, multires.show_viewport
    multires.levels, multires.show_viewport = max(multires.levels, 1), True
    try:
        yield True
    finally:
        multires.levels, multires.show_viewport = former


def _with_slot_colours(
    land: Geometry, shown: bpy.types.Object, low_poly: bool
) -> tuple[Geometry, list[str]]:
    """Paint the faces that have another material than the first. Return notes on what is lost."""
    materials = [slot.material and slot.material.original for slot in shown.material_slots]
    if not (own := {n: e for n, e in enumerate(materials) if e and ROLE not in e}):
        return land, []
    slots, colours, notes = read_per_triangle(shown.data, "material_index"), land.colours.copy(), []
    for slot, material in own.items():
        if not (chosen := slots == slot).any():
            continue
        if slot == 0:
            notes.append(f"Left out the material {material.name}: the land has its own colours.")
            continue
        found, at = read_material(material), chosen if low_poly else land.faces[chosen]
        colour = np.array([*found.colour[:3], 1], np.float32)
        if found.texture is not None:
            step = max(len(found.texture) // 256, 1)
            colour[:3] *= to_linear(found.texture[::step, ::step, :3]).mean(axis=(0, 1))[:3]
        colours[at] = colour
        if found.attribute is not None:
            name = found.attribute or shown.data.color_attributes.default_color_name
            painted = read_geometry(shown.data, low_poly, colour_name=name).colours[at]
            colours[at] = np.where(np.isnan(painted), colour, painted)
        notes.append(f"Of the material {material.name}, the land has only the colour.")
    return replace(land, colours=colours), notes


def read_land(terrain: bpy.types.Object, low_poly: bool) -> tuple[Geometry, list[str]]:
    """Return the land without caves and Detail Boxes, and sentences on what an export loses."""
    with WELD.disabled(terrain), DETAIL.disabled(terrain), _multires_shown(terrain) as is_finer:
        shown = terrain.evaluated_get(bpy.context.evaluated_depsgraph_get())
        land, notes = _with_slot_colours(read_geometry(shown.data, low_poly), shown, low_poly)
    return land, notes + [_FINER] * (is_finer and not low_poly)
