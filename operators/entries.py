"""The buttons beside the lists of species and materials."""

from itertools import count
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from ..generators.core.errors import OrogenError
from ..generators.ecology.materials.entries import ANYTHING
from ..generators.ecology.scatter.entries import slug_of
from ..generators.pipeline.recipe import RULE_LISTS
from ..scene.edit.entries import EntryList
from ..scene.edit.sidebar import Owner
from ..scene.single_user import own_settings
from .arguments import SKIP_SAVE
from .error_reporting import SidebarOperator

SECTION = EnumProperty(name="List", items=[(name, name.title(), "") for name in RULE_LISTS])


def _add(context: bpy.types.Context, owner: Owner, section: str, data: dict[str, Any]) -> None:
    """Append an entry. If its name is taken, it gets a number."""
    owner = own_settings(owner, context.scene)
    entries = EntryList(owner.orogen, section)
    taken = {slug_of(item.name) for item in entries.items}
    names = (data["name"] + (f" {number}" if number > 1 else "") for number in count(1))
    data = data | {"name": next(each for each in names if slug_of(each) not in taken)}
    if len(entries.items) >= (most := RULE_LISTS[section].most):
        raise OrogenError(f"There may be {most} {section} at most.")
    entries.add(data)


class AddSpecies(SidebarOperator, bpy.types.Operator):
    """Add a species, or with the name of one of Orogen's, rules for that one"""

    bl_idname = "orogen.add_species"
    bl_label = "Add Species"
    __annotations__ = {
        "name": StringProperty(name="Name", default="Plant", **SKIP_SAVE),
        "like": StringProperty(name="Like", default="auto", **SKIP_SAVE),
    }

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        _add(context, owner, "species", {"name": self.name, "like": self.like, "own_density": True})


class AddMaterial(SidebarOperator, bpy.types.Operator):
    """Add a material to the ground"""

    bl_idname = "orogen.add_material"
    bl_label = "Add Material"
    __annotations__ = {"replaces": StringProperty(name="Replaces", default=ANYTHING, **SKIP_SAVE)}

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        name = "Material" if self.replaces == ANYTHING else self.replaces.title()
        _add(context, owner, "materials", {"name": name, "replaces": self.replaces})


def chosen_list(owner: Owner, section: str) -> EntryList:
    """Return a list that has an active entry."""
    if (entries := EntryList(owner.orogen, section)).active is None:
        raise OrogenError(f"No {RULE_LISTS[section].noun} is chosen. Add one first.")
    return entries


class RemoveEntry(SidebarOperator, bpy.types.Operator):
    """Remove the chosen entry"""

    bl_idname = "orogen.remove_entry"
    bl_label = "Remove"
    __annotations__ = {"section": SECTION}

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        (entries := chosen_list(owner, self.section)).remove(entries.active_index)


class MoveEntry(SidebarOperator, bpy.types.Operator):
    """Move the chosen entry. A material lies over those above it in the list"""

    bl_idname = "orogen.move_entry"
    bl_label = "Move"
    __annotations__ = {
        "section": SECTION,
        "direction": EnumProperty(items=[("UP", "Up", ""), ("DOWN", "Down", "")]),
    }

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        index = (entries := chosen_list(owner, self.section)).active_index
        entries.activate(index + (1 if self.direction == "DOWN" else -1))
        entries.items.move(index, entries.active_index)
