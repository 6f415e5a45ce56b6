"""Creates, finds and updates terrain objects. Water, plants and props are their children."""

import json
from collections.abc import Container
from contextlib import suppress
from functools import lru_cache

import bpy
import bmesh
import numpy as np
from mathutils import Vector

from ...formats.bases.stored import land_of, with_archive
from ...formats.recipes import from_json, to_document
from ...generators.core.errors import OrogenError
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.world import World
from ...generators.views.chunks import Detail
from ...generators.views.display import Display, display_of
from ..data.meshes import read_points
from ..data.parts import ROLE as ROLE
from ..data.parts import find_part, has_role, new_object, type_for, unshare_data
from .apply_display import apply_to_terrain
from .base import store_base
from .detail.showing import reset_detail
from .hand_work.edited_parts import is_edited, mark_unedited
from .overlays import remember_labels
from .plants.succession import carry_over_renamed
from .points.hand_work import record_hand_work

_RECIPE = "orogen_recipe"
# Custom property of a terrain that has its own settings. The others use their scene's.
INDEPENDENT = "orogen_independent"
# A counter that is highest on the terrain last worked on, whose settings the sidebar shows.
_RECENCY = "orogen_turn"
# Scene property: a view layer, and the objects hidden in it for a preview, with their selection.
HIDDEN_FOR_PREVIEW = "orogen_hidden_for_preview"
# The gap beside a new terrain, as a fraction of its width.
_GAP = 0.05


def _is_hidden(terrain: bpy.types.Object, scene: bpy.types.Scene) -> bool:
    """Tell whether the user has hidden a terrain. One that a preview stands in for is not."""
    _, previewed = json.loads(scene.get(HIDDEN_FOR_PREVIEW, "[null, []]"))
    if any(terrain.name == name or terrain.session_uid == uid for name, uid, _ in previewed):
        return False
    return not any(terrain.visible_get(view_layer=layer) for layer in scene.view_layers)


def terrains(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Return a scene's terrains: the active one, those last worked on, and then hidden ones."""
    active = [layer.objects.active for layer in scene.view_layers if layer.objects.active]
    found = [each for each in scene.objects if has_role(each, "terrain", scene)]
    parents = [each.parent for each in active]
    found.sort(key=lambda e: (e not in active, e not in parents, -e.get(_RECENCY, 0)))
    # A copy that was hidden stays active, and is a backup.
    return sorted(found, key=lambda e: _is_hidden(e, scene)) if len(found) > 1 else found


def find_terrain(scene: bpy.types.Scene) -> bpy.types.Object | None:
    """Return the current terrain, which is the first of `terrains`, or None."""
    return next(iter(terrains(scene)), None)


def required_terrain(scene: bpy.types.Scene) -> bpy.types.Object:
    """Return the current terrain, or raise an error that tells the user to generate one."""
    if (terrain := find_terrain(scene)) is None:
        raise OrogenError("Generate a terrain first.")
    return terrain


def mark_current(terrain: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Make a terrain the current one for when no terrain is active."""
    terrain[_RECENCY] = 1 + max(
        (e.get(_RECENCY, 0) for e in terrains(scene) if e != terrain), default=0
    )


def select_only(chosen: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> None:
    """Make an object active and the only one selected, if it is in the view layer."""
    view_layer.update()
    if chosen.name in view_layer.objects:
        for each in view_layer.objects.selected[:]:
            each.select_set(False, view_layer=view_layer)
        chosen.select_set(True, view_layer=view_layer)
        view_layer.objects.active = chosen


def enter_object_mode(scene: bpy.types.Scene) -> None:
    """Switch to Object Mode, if the scene is the one being edited."""
    # Edit and sculpt modes keep a mesh of their own, which would overwrite the object's.
    if scene == bpy.context.scene and bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
        # Without an undo step here, undo would replay the strokes on the next mesh.
        if not bpy.app.background:
            bpy.ops.ed.undo_push(message="Object Mode")


_parsed = lru_cache(maxsize=2)(from_json)


def stored_recipe(terrain: bpy.types.Object) -> Recipe:
    """Return the recipe that a terrain was generated from, with absolute file paths."""
    try:
        recipe = _parsed(str(terrain.get(_RECIPE, "{}")))
    except OrogenError as error:
        raise OrogenError(f"Cannot use the property {_RECIPE} of {terrain.name}. {error}") from None
    # A .blend saved by `orogen render` has paths relative to its own folder.
    beside = {key: path for key, path in recipe.files().items() if path.startswith("//")}
    absolute = {key: bpy.path.abspath(path) for key, path in beside.items()}
    return recipe.changed(absolute) if absolute else recipe


def store_recipe(terrain: bpy.types.Object, recipe: Recipe) -> None:
    terrain[_RECIPE] = json.dumps(to_document(recipe))


def _trim_sea(scene: bpy.types.Scene, terrain: bpy.types.Object, reach_m: np.ndarray) -> None:
    """Cut a sea that reaches the horizon back to `reach_m`, the map's half extent in x and y."""
    east, north, _ = 1.001 * reach_m
    sea = find_part(scene, terrain, "sea")
    if not sea or (abs(read_points(sea.data)[:, :2]) <= (east, north)).all():
        return
    unshare_data(sea)
    mesh, was_edited = bmesh.new(), is_edited(sea)
    mesh.from_mesh(sea.data)
    beyond = [each for each in mesh.verts if abs(each.co.x) > east or abs(each.co.y) > north]
    bmesh.ops.delete(mesh, geom=beyond)
    mesh.to_mesh(sea.data)
    mesh.free()
    if not was_edited:
        mark_unedited(sea)


def _place_beside(
    scene: bpy.types.Scene,
    terrain: bpy.types.Object,
    others: list[bpy.types.Object],
    width_m: float,
) -> None:
    """Move a terrain east of the others, and trim their seas so that none overlaps it."""
    corners = [each.matrix_world @ Vector(corner) for each in others for corner in each.bound_box]
    terrain.location.x = max(corner.x for corner in corners) + (0.5 + _GAP) * width_m
    for other in others:
        _trim_sea(scene, other, np.abs(other.bound_box).max(axis=0))


def purge_deleted_terrains(scene: bpy.types.Scene) -> None:
    """Remove terrains that the user deleted, but that their plants' modifiers still refer to."""
    for parent in {each.parent for each in scene.objects if ROLE in each and each.parent}:
        if ROLE in parent and not (
            parent.users_collection or parent.library or parent.use_fake_user
        ):
            bpy.data.objects.remove(parent)


def new_terrain(scene: bpy.types.Scene, width_m: float) -> bpy.types.Object:
    """Add an empty terrain object in a collection of its own, beside any other terrains."""
    purge_deleted_terrains(scene)
    others = terrains(scene)
    taken = {each for other in others for each in other.users_collection}
    free = (each for each in scene.collection.children if ROLE in each and each not in taken)
    if (collection := next(free, None)) is None or collection.library:
        collection = bpy.data.collections.new("Orogen")
        collection[ROLE] = "world"
        scene.collection.children.link(collection)
    # Deleting a terrain leaves its sea and plants behind. Adopt them, so that they are overwritten
    # instead of floating over the new land.
    loose = (each for each in collection.objects if not each.parent and not each.library)
    orphans = [each for each in loose if ROLE in each and each.type == type_for(str(each[ROLE]))]
    terrain = new_object("Orogen Terrain", "terrain", collection)
    for orphan in orphans:
        orphan.parent = terrain
        orphan.matrix_basis.identity()
    if others:
        terrain[INDEPENDENT] = True
        scene.view_layers[0].update()
        _place_beside(scene, terrain, others, width_m)
    return terrain


def is_alone(scene: bpy.types.Scene) -> bool:
    """Tell whether the sea may extend to the horizon. Two coplanar seas would render black."""
    return len(found := terrains(scene)) < 2 or not any(INDEPENDENT in each for each in found)


def stays_alone(scene: bpy.types.Scene, terrain: bpy.types.Object | None) -> bool:
    """Predict `is_alone` after `terrain` is regenerated, or after one is added if it is None."""
    return is_alone(scene) if terrain else not terrains(scene)


def show_display(
    display: Display,
    scene: bpy.types.Scene,
    terrain: bpy.types.Object | None = None,
    drop: Container[str] = (),
) -> bpy.types.Object:
    """Update a terrain in place, or else add one to the scene. Return the terrain.

    Hand work on its mesh is kept, but for the "paint" or "holes" that are in `drop`.
    """
    enter_object_mode(scene)
    terrain = terrain or new_terrain(scene, display.grid.width_m)
    mark_current(terrain, scene)
    record_hand_work(scene, terrain)
    # A stored recipe that cannot be read must not stop a new one.
    with suppress(OrogenError):
        lists = (each.section("species") for each in (stored_recipe(terrain), display.world.recipe))
        carry_over_renamed(scene, terrain, *lists)
    apply_to_terrain(terrain, display, scene, drop)
    remember_labels(terrain.data, display.labels)
    store_recipe(terrain, display.world.recipe)
    store_base(terrain, display.archive)
    reset_detail(scene, terrain)
    # Another terrain may have been added while this one was being generated.
    if not is_alone(scene):
        _trim_sea(scene, terrain, display.grid.centre_m)
    return terrain


def show_world(
    world: World,
    scene: bpy.types.Scene,
    terrain: bpy.types.Object | None = None,
    keep: bool = True,
    to_horizon: bool = True,
) -> bpy.types.Object:
    """Like `show_display`, with every sample as a vertex. Without `keep`, no base is stored."""
    display = display_of(world, to_horizon and stays_alone(scene, terrain))
    return show_display(with_archive(display, land_of(world)) if keep else display, scene, terrain)


def detail_for(scene: bpy.types.Scene, terrain: bpy.types.Object | None) -> Detail:
    """Return the vertex budget for a large map, and the 3D cursor as its centre of detail."""
    view, focus = getattr(scene, "orogen_view", None), Vector()
    if terrain:
        focus = terrain.matrix_world.inverted_safe() @ scene.cursor.location
    return Detail(view.vertices if view else Detail().vertices, (focus.x, focus.y))
