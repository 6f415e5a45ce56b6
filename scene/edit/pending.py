"""The recipe that Generate would use, read without storing anything in the file.

The live preview needs this: it pushes no undo step, so undo would revert only part of what it
stored.
"""

from dataclasses import dataclass, field
from typing import Any

import bpy

from ...generators.pipeline.recipe import Recipe
from ..data.parts import ROLE
from ..data.sculpting import grid_of, sculpted_change
from .canvas import stroked_paint
from .capture import is_present, sculpt_layer
from .handles import HANDLE
from .layers import TOKEN, LayerList, read_item
from .painting import fingerprint, read_paint
from .sidebar import KEYS, Owner, default_recipe, layers_of, read_setting


@dataclass(frozen=True)
class HandEdits:
    """Paint and sculpting on the mesh that the sidebar does not hold yet. They are slow to read."""

    settings: dict[str, str] = field(default_factory=dict)
    # Packed masks, by attribute name.
    masks: dict[str, str] = field(default_factory=dict)
    layers: tuple[dict[str, Any], ...] = ()


def hand_edits(owner: Owner, terrain: bpy.types.Object) -> HandEdits:
    mesh, masks = terrain.data, {}
    for item in owner.orogen.layers:
        name = item.settings.mask_attribute
        if name and fingerprint(mesh, name) not in ("", item.painted):
            masks[name] = read_paint(mesh, name, item.settings.mask_paint)
    strokes = stroked_paint(owner.orogen, mesh)
    change = sculpted_change(terrain)
    return HandEdits(
        {strokes.key: strokes.paint} if strokes else {},
        masks,
        () if change is None else (sculpt_layer(change, grid_of(mesh)),),
    )


def _layers(layers: LayerList, masks: dict[str, str]) -> list[dict[str, Any]]:
    used, found = {item.target for item in layers.items}, []
    children = layers.terrain.children if layers.terrain and layers.items else ()
    copies = [e for e in children if e.get(ROLE) == HANDLE and e not in used and e.users_scene]
    for item in layers.items:
        data = read_item(item)
        if (paint := masks.get(data["mask_attribute"])) is not None:
            data["mask_paint"] = paint
        if item.kind == "mesh" or not (item.had_target or item.target):
            found.append(data)
        elif is_present(item):
            has_moved = layers.object_digest(item) != item.seen
            found.append(data | layers.read_object(item) if has_moved else data)
        own = (each for each in copies if item.token and each.get(TOKEN) == item.token)
        found += [data | layers.read_object(item, each) for each in own]
    return found


def pending_recipe(owner: Owner, edits: HandEdits) -> Recipe:
    """Return the sidebar's recipe, with handles as they stand now and with `edits` applied."""
    layers = [*_layers(layers_of(owner), edits.masks), *edits.layers]
    settings = {key: read_setting(owner, key) for key in KEYS} | edits.settings
    return default_recipe().changed({**settings, "layers": layers})
