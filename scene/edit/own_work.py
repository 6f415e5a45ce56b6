"""Merges a preset's layers with those that the user placed, sculpted or painted by hand."""

from collections.abc import Sequence
from typing import Any

from ...generators.terrain.layers.stack import KINDS
from .layers import Data, LayerList, canonical, digest


def is_own_work(data: Data) -> bool:
    """Tell whether a layer was placed, sculpted or painted for one map."""
    return KINDS[data["kind"]].handmade or bool(data["mask_paint"])


def _identity(data: Data) -> str:
    # Ignore paths and attribute names, which saving or picking a preset may change.
    return digest({**data, "image": "", "mask_image": "", "mask_attribute": ""})


def mark_as_saved(layers: LayerList) -> None:
    """Record each layer as it was saved in a preset, so that picking it adds no duplicate."""
    for item, data in zip(layers.items, layers.read(), strict=True):
        item.origin = _identity(canonical(data))


def _plan(layers: LayerList, preset: Sequence[Data]) -> list[tuple[Data, int | None]]:
    """Return the merged layers, each with the index of the item that holds it, or None if new."""
    items, present = layers.items, list(map(canonical, layers.read()))
    own = [
        index
        for index, data in enumerate(present)
        if is_own_work(data)
        and not (items[index].from_preset and items[index].origin == _identity(data))
    ]
    painted = {present[index]["mask_attribute"] for index in own} - {""}
    plan: list[tuple[Data, int | None]] = []
    for data in preset:
        same = (i for i in own if _identity(data) in (items[i].origin, _identity(present[i])))
        if (index := next(same, None)) is not None:
            own.remove(index)
            data = present[index]
        while index is None and data["mask_attribute"] in painted:
            data = {**data, "mask_attribute": f"{data['mask_attribute']} 2"}
        plan.append((data, index))
    rest: list[tuple[Data, int | None]] = [(present[index], index) for index in own]
    # A mesh is the land that the other layers start from.
    meshes = [each for each in rest if each[0]["kind"] == "mesh"]
    return meshes + plan + [each for each in rest if each not in meshes]


def merge_with_preset(layers: LayerList, preset: Sequence[Data]) -> list[Data]:
    """Return a preset's layers together with the user's own work."""
    return [data for data, _ in _plan(layers, preset)]


def apply_preset(layers: LayerList, preset: Sequence[Data]) -> None:
    """Change the sidebar's list to what `merge_with_preset` returns."""
    plan, layers.sidebar.has_layers = _plan(layers, preset), True
    order: list[Any] = sorted(index for _, index in plan if index is not None)
    for index in reversed(range(len(layers.items))):
        if index not in order:
            layers.remove(index)
    for place, (data, was) in enumerate(plan):
        if was is None:
            item = layers.insert(place, data)
            item.origin, item.from_preset = _identity(data), True
        else:
            layers.items.move(order.index(was), place)
            order.remove(was)
        order.insert(place, None)
