"""Updates the layers from the scene: moved objects, painted masks and sculpting."""

import math
import zlib
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from scipy import ndimage

from ...formats.bases.keeping import terrain_world
from ...generators.core.errors import OrogenError
from ...generators.core.grid import Grid
from ...generators.core.packing import pack, unpack
from ...generators.edits.area import margin_cells
from ...generators.schema.water import Water
from ...generators.terrain.layers.stack import KINDS
from ...generators.terrain.layers.things import PlacedThing
from ..builders.base import base_facts
from ..builders.points.hand_work import record_hand_work
from ..builders.terrain import ROLE, enter_object_mode, stored_recipe
from ..data.fields import rasterise, vertex_field
from ..data.parts import unshare_data
from ..data.sculpting import capture_sculpting, grid_of, is_sculpted
from ..data.spaces import in_map_space
from .canvas import capture_strokes
from .handles import (
    HANDLE,
    ground_heights,
    has_level,
    rasterise_mesh,
    read_surface,
    write_placement,
)
from .layers import ON_EMPTY, TOKEN, LayerList, canonical, read_item, title, write_item
from .painting import check_name, fingerprint, read_paint, write_paint
from .remains import ensure_base, stored_base
from .transforms import restore_map_space


def is_present(item: Any) -> bool:
    """Tell whether a layer has an object that is still in a scene."""
    return bool(item.target and item.target.users_scene)


def _replace_borrowed_handles(layers: LayerList) -> None:
    """Give a copied terrain or scene new handles, in place of those of its original."""
    for item in layers.items:
        if not is_present(item) or (handle := item.target).get(ROLE) != HANDLE:
            continue
        owned = handle.parent and handle.parent.get(ROLE) == "terrain"
        if (owned and handle.parent != layers.terrain) or layers.scene not in handle.users_scene:
            layers.make_handle(item, canonical(read_item(item)))


def adopt_copies(layers: LayerList) -> None:
    """Add a layer for each handle that the user has duplicated, keeping the active layer."""
    used = {item.target for item in layers.items}
    for each in layers.scene.objects[:]:
        if each.get(ROLE) == HANDLE and each.parent == layers.terrain and each not in used:
            tokens = [item.target and item.target.get(TOKEN) for item in layers.items]
            if (token := each.get(TOKEN, "")) in tokens:
                index, active = tokens.index(token), layers.sidebar.active_layer
                layers.insert(index + 1, read_item(layers.items[index]), each)
                layers.activate(active + (active > index))


def _sync_deletions(layers: LayerList) -> None:
    for index in reversed(range(len(layers.items))):
        item = layers.items[index]
        if not item.had_target or is_present(item):
            continue
        # A mesh layer has stored its heights, so it survives the deletion of its object.
        if item.kind == "mesh":
            item.target = None
        else:
            layers.remove(index)


def sync_mesh_layer(item: Any, layers: LayerList) -> None:
    """Store a mesh layer's heights again if its object has changed."""
    target, terrain, placement = item.target, layers.terrain, item.settings.placement
    if terrain and (target == terrain or (target.parent == terrain and ROLE in target)):
        raise OrogenError(f"{target.name} is made from the layers, so it cannot be one.")
    # Blender skips the modifiers of a disabled object, so keep the heights captured before.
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
        write_item(item, rasterise_mesh(vertices, triangles, fitted, map_m))
        item.seen = seen


def _differs(settings: Any, place: dict[str, float]) -> bool:
    names = place.keys() if has_level(settings) else place.keys() - {"level_m"}
    return any(abs(getattr(settings, name) - place[name]) > 0.01 for name in names)


def _sync_from_object(item: Any, layers: LayerList) -> None:
    if item.kind == "mesh":
        return sync_mesh_layer(item, layers)
    if item.target.parent == layers.terrain and item.target.get(ROLE, HANDLE) != HANDLE:
        raise OrogenError(f"{item.target.name} is made from the layers, so it cannot be one.")
    placed = issubclass(KINDS[item.kind], ON_EMPTY) and item.target.parent == layers.terrain
    if layers.object_digest(item) != item.seen:
        write_item(item, layers.read_object(item))
    elif placed and _differs(item.settings, layers.read_object(item)):
        # A script has changed the settings, and not the object.
        write_placement(item.target, item.settings, item.target.location.z)
    item.seen, item.had_target = layers.object_digest(item), True


def _capture_mask(item: Any, mesh: bpy.types.Mesh) -> bool:
    settings = item.settings
    if not (name := settings.mask_attribute):
        return False
    check_name(name)
    if not (painted := fingerprint(mesh, name)):
        return False
    if changed := painted != item.painted:
        settings.mask_paint, item.painted = read_paint(mesh, name, settings.mask_paint), painted
    return changed


def update_item(item: Any, layers: LayerList) -> None:
    """Store one layer's placement and painted mask."""
    _prepare_terrain(layers)
    if is_present(item):
        _sync_from_object(item, layers)
    if layers.terrain:
        _capture_mask(item, layers.terrain.data)


def _plain_sculpt(grid: Grid) -> dict[str, Any]:
    """Return the settings that a sculpt layer must have for new strokes to be merged into it."""
    plain = {"kind": "sculpt", "mute": False, "weight": 1, "blend": "add", "mask": "none"}
    return plain | {"erosion": "none", "width_m": np.float32(grid.width_m)}


def sculpt_layer(change: np.ndarray, grid: Grid) -> dict[str, Any]:
    """Return the data of a layer that adds `change`, in metres on `grid`, after erosion."""
    own = {"name": "Sculpt", "length_m": grid.length_m, "heights": pack(change)}
    return _plain_sculpt(grid) | own


def _made_heights(terrain: bpy.types.Object) -> np.ndarray:
    return terrain_world(stored_recipe(terrain), stored_base(terrain)).fields["height"]


def _can_merge(terrain: bpy.types.Object, earlier: np.ndarray, change: np.ndarray) -> bool:
    """Tell whether a stroke can join earlier ones, and still be laid on the ground it was made on.

    It cannot where a river or a lake may have reshaped the land around those.
    """
    mesh = terrain.data
    if earlier.shape != change.shape or (kind := vertex_field(mesh, "water_kind")) is None:
        return False
    (fresh,) = rasterise(mesh, (kind > Water.SEA).astype(np.float32))
    side = 4 * math.ceil(margin_cells(grid_of(mesh))) + 1
    near = ndimage.maximum_filter(change != 0, side, mode="wrap")
    may_cut = stored_recipe(terrain)["erosion.strength"] > 0
    return not (may_cut and fresh[near].any() and earlier[near].any())


def _capture_sculpt_layer(layers: LayerList, terrain: bpy.types.Object) -> bool:
    if not is_sculpted(terrain):
        return False
    # Capturing overwrites the record of the land, which is all that an older terrain has of it.
    ensure_base(layers)
    if (facts := base_facts(terrain)) and facts.is_box:
        raise OrogenError(
            f"{terrain.name} shows a box of its map, so its sculpting cannot become a layer."
            " Export it as it is, or add another terrain."
        )
    change = capture_sculpting(terrain, lambda: _made_heights(terrain))
    if change is None:
        return False
    grid, last = grid_of(terrain.data), layers.items[-1] if layers.items else None
    if last and _plain_sculpt(grid).items() <= read_item(last).items() and last.settings.heights:
        earlier = unpack(last.settings.heights)
        if _can_merge(terrain, earlier, change):
            last.settings.heights = pack(np.nan_to_num(earlier) + change)
            return True
    layers.insert(len(layers.items), sculpt_layer(change, grid))
    return True


def _prepare_terrain(layers: LayerList) -> None:
    enter_object_mode(layers.scene)
    if layers.terrain:
        restore_map_space(layers.terrain)


def capture_hand_edits(layers: LayerList) -> bool:
    """Store new sculpting and paint in the sidebar, and return whether there was any."""
    if layers.terrain is None:
        return False
    _prepare_terrain(layers)
    # Capturing writes to the mesh, which a linked duplicate must not notice.
    unshare_data(layers.terrain)
    record_hand_work(layers.scene, layers.terrain)
    painted = [_capture_mask(item, layers.terrain.data) for item in layers.items]
    painted.append(capture_strokes(layers.sidebar, layers.terrain.data))
    return _capture_sculpt_layer(layers, layers.terrain) or any(painted)


def sync_from_objects(layers: LayerList) -> None:
    """Update the layers from their objects, which may have been moved, copied or deleted."""
    if not layers.items:
        return
    _prepare_terrain(layers)
    layers.scene.view_layers[0].update()
    _replace_borrowed_handles(layers)
    adopt_copies(layers)
    _sync_deletions(layers)
    for item in layers.items:
        try:
            if is_present(item):
                _sync_from_object(item, layers)
        except OrogenError as error:
            if not item.settings.mute:
                raise OrogenError(f"Layer {title(item)}: {error}") from None


def _stand_on_ground(item: Any, layers: LayerList) -> None:
    """Put a handle on the ground, since in perspective one above it seems to be elsewhere."""
    handle = item.target
    is_free = handle.parent == layers.terrain and not handle.constraints
    if is_free and not has_level(item.settings) and layers.object_digest(item) == item.seen:
        place = in_map_space(handle, layers.terrain).translation
        (place.z,) = ground_heights(layers.terrain, [place.xy])
        handle.location = handle.matrix_parent_inverse.inverted_safe() @ place
        item.seen = layers.object_digest(item)


def restore_layers(layers: LayerList) -> None:
    """Write the painted masks onto a regenerated terrain, and parent loose handles to it."""
    assert layers.terrain
    mesh = layers.terrain.data
    for item in layers.items:
        if item.target and item.target.get(ROLE) == HANDLE and not item.target.parent:
            local = in_map_space(item.target, layers.terrain)
            item.target.parent, item.target.matrix_parent_inverse = layers.terrain, Matrix()
            if layers.terrain.matrix_world != Matrix():
                item.target.matrix_basis = local
        if is_present(item) and issubclass(KINDS[item.kind], PlacedThing):
            _stand_on_ground(item, layers)
        if (name := item.settings.mask_attribute) and item.settings.mask_paint:
            if name not in mesh.attributes:
                write_paint(mesh, name, item.settings.mask_paint)
            item.painted = fingerprint(mesh, name)
