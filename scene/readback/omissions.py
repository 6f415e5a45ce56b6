"""What a scene shows that an export leaves out, where the user might not expect it."""

import bpy

from ...generators.level.edits import Edits
from ...generators.level.gameplay_edits import is_on_map
from ...generators.level.objects import positions_of
from ..builders.detail.showing import boxes_of
from ..builders.points.kinds import has_points
from ..data.parts import ROLE, role_of
from .plants import is_instancing

# How far land may overhang the map unreported, in map widths. Sculpting shifts the edge a little.
_MARGIN = 0.02
_MOST_NAMES = 20


def listed(objects: list[bpy.types.Object], reason: str) -> list[str]:
    """Return the sentence that names objects which are left out, or none if there are none."""
    names = ", ".join(each.name for each in objects[:_MOST_NAMES])
    more = f" and {len(objects) - _MOST_NAMES} more" if len(objects) > _MOST_NAMES else ""
    return [f"Left out {names}{more}: {reason}."] if objects else []


def omissions(scene: bpy.types.Scene, terrain: bpy.types.Object, edits: Edits) -> list[str]:
    """Return one sentence for the user about each thing that is left out."""
    roles = {each: str(each.get(ROLE)) for each in scene.objects if not each.hide_render}
    parts = [e for e, role in roles.items() if role in ("sea", "fresh water") or has_points(role)]
    loose = [each for each in parts if not each.parent or each.parent.get(ROLE) != "terrain"]
    stands = (each for each in parts if each.parent == terrain and has_points(each[ROLE]))
    notes = listed(loose, "not a child of the terrain")
    notes += listed([e for e in stands if not is_instancing(e)], "no longer instanced")
    notes += listed(boxes_of(scene, terrain), "a level has one size of cell")
    if grid := edits.grid:
        reach = abs(edits.land.vertices[:, :2]) > grid.centre_m[:2] + _MARGIN * grid.size_m
        notes += ["Left out the land beyond the map's edge."] if reach.any() else []
        for kind, poses in edits.objects.poses.items() if edits.objects else ():
            if not is_on_map(positions_of(poses), grid).all():
                notes.append(f"Left out each {role_of(kind)} beyond the map's edge.")
    return [*notes, *edits.notes]
