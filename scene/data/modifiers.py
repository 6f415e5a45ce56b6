"""Geometry Nodes modifiers whose trees hold one object's values, and call a shared group."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np

from .parts import find_modifier


def _has_value(socket: Any, value: Any) -> bool:
    if isinstance(value, float | list):
        return np.array_equal(*np.array([socket.default_value, value], np.float32))
    return bool(socket.default_value == value)


def find_multires(terrain: bpy.types.Object) -> Any:
    """Return the terrain's Multires modifier, or None unless it has been subdivided."""
    return next((e for e in terrain.modifiers if e.type == "MULTIRES" and e.total_levels), None)


class OwnModifier(NamedTuple):
    """One of Orogen's modifiers, which is found by its name or else by a node in its tree."""

    name: str
    # The name of the node that identifies the tree if the user has renamed the modifier.
    marker_node: str

    def find(self, target: bpy.types.Object) -> Any:
        """Return the object's modifier, or None."""
        return find_modifier(target, self.name, lambda tree: self.marker_node in tree.nodes)

    def sockets(self, target: bpy.types.Object | None, node: str) -> Any:
        """Return the inputs of a node in the tree, or None."""
        modifier = target and self.find(target)
        found = modifier and modifier.node_group and modifier.node_group.nodes.get(node)
        return found.inputs if found else None

    def unshare(self, target: bpy.types.Object) -> None:
        """Copy the tree if a duplicated object also uses it. Call it before setting values."""
        modifier = self.find(target)
        if modifier and (tree := modifier.node_group) and tree.users > 1 + tree.use_fake_user:
            modifier.node_group = tree.copy()

    def ensure(self, target: bpy.types.Object, make: Callable[[str], bpy.types.NodeTree]) -> None:
        """Add the modifier if it is missing, with a tree from `make` that no other object uses."""
        modifier = self.find(target) or target.modifiers.new(self.name, "NODES")
        if not modifier.node_group:
            modifier.node_group = make(target.name)
        self.unshare(target)

    def move_to_top(self, target: bpy.types.Object) -> None:
        """Put the modifier first, or just below Multires, above which Blender allows nothing."""
        modifiers = target.modifiers
        top = max((n + 1 for n, each in enumerate(modifiers) if each.type == "MULTIRES"), default=0)
        if (index := modifiers.find(self.find(target).name)) > top:
            modifiers.move(index, top)

    def remove(self, target: bpy.types.Object) -> None:
        """Remove the modifier if it is there, and its tree unless something else uses that."""
        if modifier := self.find(target):
            tree = modifier.node_group
            target.modifiers.remove(modifier)
            if tree and not tree.users:
                bpy.data.node_groups.remove(tree)

    @contextmanager
    def disabled(self, target: bpy.types.Object | None) -> Iterator[None]:
        """Switch the modifier off in the viewport inside the `with` block."""
        if not target or not (modifier := self.find(target)) or not modifier.show_viewport:
            yield
            return
        modifier.show_viewport = False
        try:
            yield
        finally:
            modifier.show_viewport = True

    def set(self, target: bpy.types.Object, node: str, values: dict[str, Any]) -> None:
        """Set a node's inputs, skipping a node or an input that the user has removed."""
        sockets = self.sockets(target, node)
        for name, value in values.items():
            # Every assignment makes Blender validate the tree, even if the value is the same.
            if sockets and name in sockets and not _has_value(sockets[name], value):
                sockets[name].default_value = value
