"""What becomes of a species' objects when its entry is removed, muted, renamed or comes back."""

from collections.abc import Container

import bpy

from ....generators.ecology.scatter.entries import SpeciesList
from ....generators.schema.species import SPECIES
from ...data.instancers import INSTANCER, has_custom_tree
from ...data.notes import add_note
from ...data.parts import ROLE, find_part, find_parts, mark_original, remove_object
from ...data.species_roles import species_role, stands
from ..models import release_models
from ..points.ground import Ground
from ..points.hand_work import read_hand_work
from ..points.own_data import has_own_data, release_converted
from .nearby import SOIL
from .own_models import chosen_models, drop_waiting_models, move_waiting_models, set_aside

# The ends of the role and of the name of points that wait, hidden, for their species to return.
_KEPT_ROLE, _KEPT_NAME = " kept", " (Kept)"
# A terrain's custom property: for each slug that is new since the last Generate, the one before.
_RENAMED = "orogen_renamed_species"


def object_name(title: str) -> str:
    return f"Orogen {title.title() if title.islower() else title}"


def _has_hand_work(points: bpy.types.Object, ground: Ground) -> bool:
    has_modifiers = any(not each.name.startswith("Orogen") for each in points.modifiers)
    return (
        not read_hand_work(points, ground).is_empty
        or has_own_data(points, ("yaw", "scale", SOIL))
        or has_custom_tree(points)
        or has_modifiers
        or not points.matrix_basis.is_identity
    )


def _own_trees(points: bpy.types.Object) -> set[bpy.types.NodeTree]:
    trees = (each.node_group for each in points.modifiers if each.type == "NODES")
    return {each for each in trees if each and ROLE not in each}


def _remove(points: bpy.types.Object) -> None:
    trees = _own_trees(points)
    remove_object(points)
    for tree in trees:
        if not tree.users:
            bpy.data.node_groups.remove(tree)


def _rename(
    scene: bpy.types.Scene, terrain: bpy.types.Object, old: str, new: str, title: str
) -> None:
    """Hand a species' points, and the user's duplicates of them, over to its new name."""
    points, chosen = (
        find_part(scene, terrain, species_role(old)),
        chosen_models(scene, terrain, old),
    )
    if not points:
        return
    for each in find_parts(scene, terrain, {species_role(old)}):
        each[ROLE] = species_role(new)
    if not chosen.object:
        INSTANCER.unshare(points)
        INSTANCER.set(points, "Model", {"Object": None})
    former_name = points.name
    points.name = points.data.name = object_name(title)
    for tree in _own_trees(points):
        tree.name = tree.name.replace(former_name, points.name)
    mark_original(points)
    release_models(terrain, species_role(old))


def note_renaming(
    scene: bpy.types.Scene, terrain: bpy.types.Object | None, old: str, new: str
) -> None:
    """Record that an entry's slug has changed, for when it is next generated."""
    for holder in filter(None, (scene, terrain)):
        move_waiting_models(holder, old, new)
    if terrain:
        renamed = dict(terrain.get(_RENAMED, {}))
        former = renamed.pop(old, old)
        terrain[_RENAMED] = renamed | {new: former}


def carry_over_renamed(
    scene: bpy.types.Scene, terrain: bpy.types.Object, before: SpeciesList, after: SpeciesList
) -> None:
    """Give an added species' objects to its entry under a new name.

    That is the one which was renamed in the sidebar, or else one that differs only in its name.
    """
    renamed = dict(terrain.get(_RENAMED, {}))
    terrain.pop(_RENAMED, None)
    gone, come = (
        {
            n: e
            for n, e in own.acting.items()
            if n not in {*SPECIES, *(e.slug for e in other.entries)}
        }
        for own, other in ((before, after), (after, before))
    )
    for old, entry in gone.items():
        heirs = [name for name in come if renamed.get(name) == old]
        heirs += [n for n, each in come.items() if each.with_value("name", entry.name) == entry]
        if (new := next(iter(heirs), None)) and not find_part(scene, terrain, species_role(new)):
            _rename(scene, terrain, old, new, come.pop(new).name.strip())


def retire_others(
    scene: bpy.types.Scene,
    terrain: bpy.types.Object,
    growing: Container[str],
    listed: Container[str],
) -> None:
    """Remove the objects of all species that are not `growing`, but keep any with hand work.

    One that is still `listed` is only muted, and keeps the models that the user chose for it.
    """
    ground = Ground(scene, terrain)
    for species in [name for name, _ in stands(scene, terrain) if name not in growing]:
        release_converted(scene, terrain, role := species_role(species))
        points = find_part(scene, terrain, role)
        if points and terrain[ROLE] == "terrain" and _has_hand_work(points, ground):
            points[ROLE], points.name = role + _KEPT_ROLE, points.name + _KEPT_NAME
            points.hide_viewport = points.hide_render = True
            add_note(
                f"The hidden object {points.name} keeps your hand work on {species}, and is used"
                " again if a species has that name"
            )
        elif points:
            if species in listed:
                set_aside(terrain, species, chosen_models(scene, terrain, species))
            _remove(points)
        # The user's duplicates stay as objects of their own.
        for each in find_parts(scene, terrain, {role}):
            del each[ROLE]
        release_models(terrain, role)
    drop_waiting_models(terrain, but=listed)


def bring_back(scene: bpy.types.Scene, terrain: bpy.types.Object, species: str) -> None:
    """Use the points again that were kept for a species, unless it has others."""
    role = species_role(species)
    if (kept := find_part(scene, terrain, role + _KEPT_ROLE)) and not find_part(
        scene, terrain, role
    ):
        kept[ROLE], kept.name = role, kept.name.replace(_KEPT_NAME, "")
        kept.hide_viewport = kept.hide_render = False
