"""The sidebar's list of layers, and the objects that belong to them.

An "item" is one entry of the list, a property group. It holds the settings of its `kind`, and may
point to an object as its `target`. "Data" is the same layer as a recipe holds it.
"""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy

from ...generators.core.errors import OrogenError
from ...generators.terrain.layers.curves import CurveLayer
from ...generators.terrain.layers.stack import KINDS, Stack
from ...generators.terrain.layers.stamps import Placed
from ...generators.terrain.layers.things import PlacedThing
from ...generators.terrain.layers.zone import Caves
from ..builders.terrain import ROLE
from ..data.spaces import in_map_space
from ..data.values import programmatic_change, read_value, write_value
from .handles import (
    HANDLE,
    curve_controls,
    curve_through,
    ground_heights,
    new_handle,
    read_lines,
    read_placement,
    remove_handle,
    write_placement,
)
from .painting import fingerprint

Data = Mapping[str, Any]
# A random id on both a handle and its item, which traces a duplicated handle to its layer.
TOKEN = "orogen_layer"
# The layers whose handle is an empty.
ON_EMPTY = Placed, PlacedThing


def digest(value: object) -> str:
    """Return a short hash of any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


def read_item(item: Any) -> dict[str, Any]:
    """Return an item's kind and settings as layer data."""
    if item.kind not in KINDS:
        raise OrogenError(f"The layer kind {item.kind!r} is of a newer Orogen. Upgrade.")
    kind = KINDS[item.kind]
    values = {
        name: read_value(item.settings, name, spec, getattr(kind, name))
        for name, spec in kind.specs().items()
    }
    return {"kind": item.kind, **values}


def write_item(item: Any, values: Data) -> None:
    """Set those of an item's settings that `values` names."""
    for name, spec in KINDS[item.kind].specs().items():
        if name in values:
            write_value(item.settings, name, spec, values[name])


def canonical(data: Data) -> Data:
    """Validate layer data, and fill in its defaults."""
    return Stack.read([data]).layers[0].as_data()


def title(item: Any) -> str:
    return item.settings.name or item.kind.title()


@dataclass(frozen=True)
class LayerList:
    """One owner's layers, together with the terrain and the scene that their handles are in."""

    sidebar: Any
    terrain: bpy.types.Object | None
    scene: bpy.types.Scene

    @property
    def items(self) -> Any:
        return self.sidebar.layers

    def read(self) -> list[dict[str, Any]]:
        return [read_item(item) for item in self.items]

    def read_object(self, item: Any, copy: bpy.types.Object | None = None) -> dict[str, Any]:
        """Return the settings that a layer's object, or a `copy` of that object, stands for."""
        target, kind = copy or item.target, KINDS[item.kind]
        matrix = in_map_space(target, self.terrain)
        if issubclass(kind, ON_EMPTY):
            return {
                name: each for name, each in read_placement(matrix).items() if name in kind.specs()
            }
        return {"lines": read_lines(target, matrix)}

    def object_digest(self, item: Any) -> str:
        """Return a hash that changes when the user moves or edits the layer's object."""
        matrix = in_map_space(item.target, self.terrain)
        placed = issubclass(KINDS[item.kind], ON_EMPTY)
        return digest(read_placement(matrix) if placed else curve_controls(item.target, matrix))

    def attach(self, item: Any, target: bpy.types.Object, in_sync: bool) -> None:
        """Give an item an object. Unless `in_sync`, the next sync reads the settings from it."""
        item.target, item.had_target = target, True
        item.seen = self.object_digest(item) if in_sync else ""
        if target.get(ROLE) == HANDLE:
            item.token = target[TOKEN] = uuid.uuid4().hex

    def make_handle(self, item: Any, data: Data) -> None:
        """Create the empty or the curve for a layer, if its kind has one."""
        name, kind = f"Orogen {title(item)}", KINDS[item.kind]
        if issubclass(kind, ON_EMPTY):
            handle = new_handle(name, None, self.terrain, self.scene)
            handle.empty_display_type = "CUBE" if kind is Caves else "SPHERE"
            handle.show_name = issubclass(kind, PlacedThing)
            if "radius_m" not in data:
                side_m = max(self.terrain.dimensions) if self.terrain else 5000
                handle.empty_display_type, handle.empty_display_size = "SINGLE_ARROW", side_m / 60
            (z_m,) = ground_heights(self.terrain, [(data["x_m"], data["y_m"])])
            write_placement(handle, item.settings, z_m)
        elif issubclass(kind, CurveLayer):
            curve = curve_through(data["lines"], name, self.terrain, kind)
            handle = new_handle(name, curve, self.terrain, self.scene)
        else:
            return
        self.attach(item, handle, in_sync=True)

    def insert(self, index: int, data: Data, target: bpy.types.Object | None = None) -> Any:
        """Add a layer, with `target` or else with a handle of its own. Return its item."""
        data, item = canonical(data), self.items.add()
        item.kind, self.sidebar.has_layers = data["kind"], True
        write_item(item, data)
        if self.terrain and data["mask_paint"]:
            # Mark an existing attribute of this name as read, so that it does not overwrite the
            # paint that the layer brings.
            with suppress(OrogenError):
                item.painted = fingerprint(self.terrain.data, data["mask_attribute"])
        if target:
            self.attach(item, target, in_sync=False)
        else:
            self.make_handle(item, data)
        self.items.move(len(self.items) - 1, index)
        self.activate(index)
        return self.items[index]

    def activate(self, index: int) -> None:
        """Make a layer the active one, without selecting its object."""
        with programmatic_change():
            self.sidebar.active_layer = max(min(index, len(self.items) - 1), 0)

    def remove(self, index: int) -> None:
        """Remove a layer, and its handle unless another layer uses that."""
        target = self.items[index].target
        self.items.remove(index)
        self.activate(self.sidebar.active_layer)
        if target and target.get(ROLE) == HANDLE and not target.library:
            # A copied scene or terrain may still use it.
            owners = (*bpy.data.scenes, *(each for each in bpy.data.objects if ROLE in each))
            if not any(item.target == target for each in owners for item in each.orogen.layers):
                remove_handle(target)

    def replace(self, layers: Sequence[Data]) -> None:
        """Replace all layers and their handles."""
        self.sidebar.has_layers = True
        # If nothing differs, keep the items, and so their links to the user's curves and meshes.
        with suppress(OrogenError):
            if list(map(canonical, self.read())) == list(layers):
                return
        while self.items:
            self.remove(len(self.items) - 1)
        for each in self.terrain.children if self.terrain else ():
            if each.get(ROLE) == HANDLE:
                remove_handle(each)
        for index, data in enumerate(layers):
            self.insert(index, data)
