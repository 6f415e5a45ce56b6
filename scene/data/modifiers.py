"""Geometry Nodes modifiers whose trees hold one object's values, and call a shared group."""

from collections.abc import Callable
from typing import Any, NamedTuple

import bpy
import numpy as np

from .parts import find_modifier


def _holds(socket: Any, value: Any) -> bool:
    if isinstance(value, float | list):
        return np.array_equal(*np.array([socket.default_value, value], np.float32))
    return bool(socket.default_value == value)


class OwnModifier(NamedTuple):
    name: str
    # The node by which its tree is known.
    mark: str

    def find(self, target: bpy.types.Object) -> Any:
        return find_modifier(target, self.name, lambda tree: self.mark in tree.nodes)

    def sockets(self, target: bpy.types.Object | None, node: str) -> Any:
        """Return the inputs of a node in the tree, or None."""
        modifier = target and self.find(target)
        found = modifier and modifier.node_group and modifier.node_group.nodes.get(node)
        return found.inputs if found else None

    def unshare(self, target: bpy.types.Object) -> None:
        """Give an object a tree that it shares with no duplicate, before its values change."""
        modifier = self.find(target)
        if modifier and (tree := modifier.node_group) and tree.users > 1 + tree.use_fake_user:
            modifier.node_group = tree.copy()

    def give(self, target: bpy.types.Object, make: Callable[[str], bpy.types.NodeTree]) -> None:
        modifier = self.find(target) or target.modifiers.new(self.name, "NODES")
        if not modifier.node_group:
            modifier.node_group = make(target.name)
        self.unshare(target)

    def set(self, target: bpy.types.Object, node: str, values: dict[str, Any]) -> None:
        """Set those of a node's inputs that the user has left in the tree."""
        sockets = self.sockets(target, node)
        for name, value in values.items():
            # Each assignment has Blender check the tree, even if it changes nothing.
            if sockets and name in sockets and not _holds(sockets[name], value):
                sockets[name].default_value = value
