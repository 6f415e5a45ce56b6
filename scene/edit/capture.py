"""Brings the layers up to date with the scene: moved objects, paint and sculpting."""

import zlib
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...formats.choices import make_world
from ...generators.core.errors import OrogenError
from ...generators.core.grid import Grid
from ...generators.core.packing import pack, unpack
from ...generators.terrain.layers.stack import KINDS
from ...generators.terrain.layers.stamps import Placed
from ..builders.terrain import ROLE, leave_editing, stored_recipe
from ..data.sculpting import grid_of, take_sculpting
from .canvas import take_strokes
from .handles import HANDLE, captured, in_map_space, read_surface, write_place
from .layers import TOKEN, LayerList, canonical, read_item, title, write_item
from .painting import check_name, fingerprint, read_paint, write_paint
from .transforms import restore_map_space


def is_present(item: Any) -> bool:
    return bool(item.target and item.target.users_scene)


def _take_own_handles(layers: LayerList) -> None:
    """Give a copied terrain or scene handles of its own, in place of its original's."""
    for item in layers.items:
        if not is_present(item) or (handle := item.target).get(ROLE) != HANDLE:
            continue
        owned = handle.parent and handle.parent.get(ROLE) == "terrain"
        if (owned and handle.parent != layers.terrain) or layers.scene not in handle.users_scene:
            layers.make_handle(item, canonical(read_item(item)))


def adopt_copies(layers: LayerList) -> None:
    """Give each duplicate of a handle a layer. The active layer stays so."""
    used = {item.target for item in layers.items}
    for each in layers.scene.objects[:]:
        if each.get(ROLE) == HANDLE and each.parent == layers.terrain and each not in used:
            tokens = [item.target and item.target.get(TOKEN) for item in layers.items]
            if (token := each.get(TOKEN, "")) in tokens:
                index, active = tokens.index(token), layers.sidebar.active_layer
                layers.insert(index + 1, read_item(layers.items[index]), each)
                layers.activate(active + (active > index))


def _follow_deletions(layers: LayerList) -> None:
    for index in reversed(range(len(layers.items))):
        item = layers.items[index]
        if not item.had_target or is_present(item):
            continue
        # The land from a mesh outlasts the mesh, which is only in the way by then.
        if item.kind == "mesh":
            item.target = None
        else:
            layers.remove(index)


def follow_mesh(item: Any, layers: LayerList) -> None:
    target, terrain, placement = item.target, layers.terrain, item.settings.placement
    if terrain and (target == terrain or (target.parent == terrain and ROLE in target)):
        raise OrogenError(f"{target.name} is made from the layers, so it cannot be one.")
    # Blender leaves out the modifiers of an object that is switched off.
    switched_off = not target.evaluated_get(bpy.context.evaluated_depsgraph_get()).is_evaluated
    if switched_off and item.seen.startswith(placement):
        return
    vertices, triangles = read_surface(target, in_map_space(target, terrain))
    fitted, grid = placement == "fit", terrain and grid_of(terrain.data)
    map_m = None if fitted or not grid else (grid.width_m, grid.length_m)
    if fitted:
        vertices = (vertices - vertices.min(axis=0)).astype(np.float32)
    seen = (
        f"{placement} {len(triangles)} {zlib.crc32(vertices.tobytes())} {np.round(map_m or 0, -2)}"
    )
    if seen != item.seen:
        write_item(item, captured(vertices, triangles, fitted, map_m))
        item.seen = seen


def _differs(settings: Any, place: dict[str, float]) -> bool:
    return any(abs(getattr(settings, name) - value) > 0.01 for name, value in place.items())


def _follow_object(item: Any, layers: LayerList) -> None:
    if item.kind == "mesh":
        return follow_mesh(item, layers)
    if item.target.parent == layers.terrain and item.target.get(ROLE, HANDLE) != HANDLE:
        raise OrogenError(f"{item.target.name} is made from the layers, so it cannot be one.")
    placed = issubclass(KINDS[item.kind], Placed) and item.target.parent == layers.terrain
    if layers.state(item) != item.seen:
        write_item(item, layers.outline(item))
    elif placed and _differs(item.settings, layers.outline(item)):
        # A script has changed the settings, and not the object.
        write_place(item.target, item.settings, item.target.location.z)
    item.seen, item.had_target = layers.state(item), True


def _take_paint(item: Any, mesh: bpy.types.Mesh) -> bool:
    settings = item.settings
    if not (name := settings.mask_attribute):
        return False
    check_name(name)
    if not (painted := fingerprint(mesh, name)):
        return False
    if changed := painted != item.painted:
        settings.mask_paint, item.painted = read_paint(mesh, name), painted
    return changed


def update_item(item: Any, layers: LayerList) -> None:
    """Store one layer's place and paint."""
    _tidy(layers)
    if is_present(item):
        _follow_object(item, layers)
    if layers.terrain:
        _take_paint(item, layers.terrain.data)


def _plain_sculpt(grid: Grid) -> dict[str, Any]:
    plain = {"kind": "sculpt", "mute": False, "weight": 1, "blend": "add", "mask": "none"}
    return plain | {"erosion": "none", "width_m": np.float32(grid.width_m)}


def sculpt_layer(change: np.ndarray, grid: Grid) -> dict[str, Any]:
    own = {"name": "Sculpt", "length_m": grid.length_m, "heights": pack(change)}
    return _plain_sculpt(grid) | own


def _take_sculpting(layers: LayerList, terrain: bpy.types.Object) -> bool:
    change = take_sculpting(terrain, lambda: make_world(stored_recipe(terrain)).fields["height"])
    if change is None:
        return False
    grid, last = grid_of(terrain.data), layers.items[-1] if layers.items else None
    if last and _plain_sculpt(grid).items() <= read_item(last).items() and last.settings.heights:
        earlier = unpack(last.settings.heights)
        if earlier.shape == change.shape:
            last.settings.heights = pack(np.nan_to_num(earlier) + change)
            return True
    layers.insert(len(layers.items), sculpt_layer(change, grid))
    return True


def _tidy(layers: LayerList) -> None:
    leave_editing(layers.scene)
    if layers.terrain:
        restore_map_space(layers.terrain)


def take_hand_edits(layers: LayerList) -> bool:
    """Store what was sculpted or painted since the last time, and tell whether anything was."""
    if layers.terrain is None:
        return False
    _tidy(layers)
    painted = [_take_paint(item, layers.terrain.data) for item in layers.items]
    painted.append(take_strokes(layers.sidebar, layers.terrain.data))
    return _take_sculpting(layers, layers.terrain) or any(painted)


def follow_objects(layers: LayerList) -> None:
    if not layers.items:
        return
    _tidy(layers)
    layers.scene.view_layers[0].update()
    _take_own_handles(layers)
    adopt_copies(layers)
    _follow_deletions(layers)
    for item in layers.items:
        try:
            if is_present(item):
                _follow_object(item, layers)
        except OrogenError as error:
            if not item.settings.mute:
                raise OrogenError(f"Layer {title(item)}: {error}") from None


def restore(layers: LayerList) -> None:
    """Put the paint back on a terrain that was just made, and tie loose handles to it."""
    assert layers.terrain
    mesh = layers.terrain.data
    for item in layers.items:
        if item.target and item.target.get(ROLE) == HANDLE and not item.target.parent:
            local = in_map_space(item.target, layers.terrain)
            item.target.parent, item.target.matrix_parent_inverse = layers.terrain, Matrix()
            if layers.terrain.matrix_world != Matrix():
                item.target.matrix_basis = local
        if (name := item.settings.mask_attribute) and item.settings.mask_paint:
            if name not in mesh.attributes:
                write_paint(mesh, name, item.settings.mask_paint)
            item.painted = fingerprint(mesh, name)
