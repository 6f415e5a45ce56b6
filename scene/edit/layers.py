"""The sidebar's list of layers, and the objects that belong to them.

An item holds the settings of its `kind`, and may point to an object as its `target`.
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
from ...generators.terrain.layers.courses import CurveLayer
from ...generators.terrain.layers.stack import KINDS, Stack, as_data
from ...generators.terrain.layers.stamps import Placed
from ...generators.terrain.layers.zone import Caves
from ..builders.terrain import ROLE
from ..data.values import quietly, read_value, write_value
from .handles import (
    HANDLE,
    curve_controls,
    curve_through,
    ground_heights,
    in_map_space,
    new_handle,
    read_lines,
    read_place,
    remove_handle,
    write_place,
)
from .painting import fingerprint

Data = Mapping[str, Any]
# On a handle and on its item, so that a copy of the handle can be traced to its layer.
TOKEN = "orogen_layer"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


def read_item(item: Any) -> dict[str, Any]:
    if item.kind not in KINDS:
        raise OrogenError(f"The layer kind {item.kind!r} is of a newer Orogen. Upgrade.")
    kind = KINDS[item.kind]
    values = {
        name: read_value(item.settings, name, spec, getattr(kind, name))
        for name, spec in kind.specs().items()
    }
    return {"kind": item.kind, **values}


def write_item(item: Any, values: Data) -> None:
    for name, spec in KINDS[item.kind].specs().items():
        if name in values:
            write_value(item.settings, name, spec, values[name])


def canonical(data: Data) -> Data:
    return as_data(Stack.read([data]).layers[0])


def title(item: Any) -> str:
    return item.settings.name or item.kind.title()


@dataclass(frozen=True)
class LayerList:
    sidebar: Any
    terrain: bpy.types.Object | None
    scene: bpy.types.Scene

    @property
    def items(self) -> Any:
        return self.sidebar.layers

    def read(self) -> list[dict[str, Any]]:
        return [read_item(item) for item in self.items]

    def outline(self, item: Any, copy: bpy.types.Object | None = None) -> dict[str, Any]:
        """Return the settings that a layer's object, or a copy of that, stands for."""
        target, kind = copy or item.target, KINDS[item.kind]
        matrix = in_map_space(target, self.terrain)
        if issubclass(kind, Placed):
            return {name: each for name, each in read_place(matrix).items() if name in kind.specs()}
        return {"lines": read_lines(target, matrix)}

    def state(self, item: Any) -> str:
        """Return text that changes when the user changes that object."""
        matrix = in_map_space(item.target, self.terrain)
        placed = issubclass(KINDS[item.kind], Placed)
        return digest(read_place(matrix) if placed else curve_controls(item.target, matrix))

    def attach(self, item: Any, target: bpy.types.Object, in_step: bool) -> None:
        """Give an item an object. Unless they are `in_step`, the settings are to follow it."""
        item.target, item.had_target = target, True
        item.seen = self.state(item) if in_step else ""
        if target.get(ROLE) == HANDLE:
            item.token = target[TOKEN] = uuid.uuid4().hex

    def make_handle(self, item: Any, data: Data) -> None:
        name, kind = f"Orogen {title(item)}", KINDS[item.kind]
        if issubclass(kind, Placed):
            handle = new_handle(name, None, self.terrain, self.scene)
            handle.empty_display_type = "CUBE" if kind is Caves else "SPHERE"
            (z_m,) = ground_heights(self.terrain, [(data["x_m"], data["y_m"])])
            write_place(handle, item.settings, z_m)
        elif issubclass(kind, CurveLayer):
            curve = curve_through(data["lines"], name, self.terrain)
            handle = new_handle(name, curve, self.terrain, self.scene)
        else:
            return
        self.attach(item, handle, in_step=True)

    def insert(self, index: int, data: Data, target: bpy.types.Object | None = None) -> Any:
        """Add a layer, with `target` or else with a handle of its own. Return its item."""
        data, item = canonical(data), self.items.add()
        item.kind, self.sidebar.has_layers = data["kind"], True
        write_item(item, data)
        if self.terrain and data["mask_paint"]:
            # An attribute of the same name holds older paint than the layer brings.
            with suppress(OrogenError):
                item.painted = fingerprint(self.terrain.data, data["mask_attribute"])
        if target:
            self.attach(item, target, in_step=False)
        else:
            self.make_handle(item, data)
        self.items.move(len(self.items) - 1, index)
        self.activate(index)
        return self.items[index]

    def activate(self, index: int) -> None:
        with quietly():
            self.sidebar.active_layer = max(min(index, len(self.items) - 1), 0)

    def remove(self, index: int) -> None:
        target = self.items[index].target
        self.items.remove(index)
        self.activate(self.sidebar.active_layer)
        if target and target.get(ROLE) == HANDLE and not target.library:
            # A copied scene or terrain may still use it.
            owners = (*bpy.data.scenes, *(each for each in bpy.data.objects if ROLE in each))
            if not any(item.target == target for each in owners for item in each.orogen.layers):
                remove_handle(target)

    def replace(self, layers: Sequence[Data]) -> None:
        self.sidebar.has_layers = True
        # The same layers keep their links to the user's own curves and meshes.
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
