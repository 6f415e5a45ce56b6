"""Lays the stack on the land: most of it before erosion, and the rest on the eroded land."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.fields import Field
from ...core.grid import Grid, blur, smoothstep
from ...core.jit import kernel
from ...core.seeds import derive
from ...core.settings import Selection
from ...core.stage import Arrays, Stage
from .layer import HIGHEST_M, Layer, LayerInput, Patch
from .masks import mask_of
from .stack import Stack
from .surfaces import Sculpt

LAYER_FILES = "file.layers."
# Values of `work.handmade`, where a layer that was placed by hand lies before or after erosion.
BEFORE, AFTER = 1, 2


def _change(blend: str, under: np.ndarray, patch: Patch, ground: LayerInput) -> np.ndarray:
    match blend:
        case "add":
            return patch.heights
        case "subtract":
            return -patch.heights
        case "elevate":
            return np.maximum(patch.heights - under, 0)
        case "lower":
            return np.minimum(patch.heights - under, 0)
        case "multiply":
            low, high = map(np.float32, patch.span or (patch.heights.min(), patch.heights.max()))
            base = (
                ground.height.min() if ground.grid.sea_level_m is None else ground.grid.sea_level_m
            )
            loss = (high - patch.heights) / (high - low) if high != low else np.float32(1)
            return (np.float32(base) - under) * loss
    return patch.heights - under


@dataclass
class _Composite:
    height: np.ndarray
    # Where a layer that was placed by hand lies, and how far the land is to keep its form.
    handmade: np.ndarray
    kept: np.ndarray
    springs: list[tuple[float, float, float]]


@kernel
def _add(height: np.ndarray, change: np.ndarray, share: np.ndarray) -> None:
    limit = np.float32(2 * HIGHEST_M)
    for y in range(height.shape[0]):
        for x in range(height.shape[1]):
            height[y, x] = min(max(height[y, x] + change[y, x] * share[y, x], -limit), limit)


def _firm(layer: Layer, share: np.ndarray, change: np.ndarray) -> np.ndarray:
    if layer.handmade and layer.blend != "set":
        # Its foot goes with the land around it, or else a moat would part the two.
        share = share * smoothstep(0, 0.4 * float(abs(change).max()) + 1e-9, abs(change))
    return np.float32(layer.firmness) * share


def _lay(
    layers: tuple[Layer, ...], grid: Grid, height: np.ndarray, seed: int, files: Arrays
) -> _Composite:
    height = height.copy() if layers else height
    land = _Composite(height, np.zeros(grid.shape, bool), np.zeros(grid.shape, np.float32), [])
    for layer in layers:
        # Its place in the stack is no part of its seed, so reordering reshuffles nothing.
        ground = LayerInput(grid, height, derive(seed, f"{layer.kind} {layer.seed}"), files)
        if (patch := layer.lay(ground)) is None:
            continue
        window, share = patch.window, np.asarray(patch.cover, np.float32)
        if layer.mask != "none":
            share = share * mask_of(layer, ground)[window] if share.ndim else mask_of(layer, ground)
        share = share if layer.weight == 1 else share * np.float32(layer.weight)
        under = height[window]
        change = _change(layer.blend, under, patch, ground)
        _add(under, change.astype(np.float32, copy=False), np.broadcast_to(share, under.shape))
        height[window] = under
        land.springs += patch.springs
        if layer.handmade and not patch.springs:
            land.handmade[window] |= share > 0
        if layer.erosion == "light" and grid == grid.coarse():
            land.kept[window] = np.maximum(land.kept[window], _firm(layer, share, change * share))
    return land


def select_layers(wanted: Callable[[Layer], bool]) -> Selection:
    """Select some layers for a stage, without their names, so that renaming one reruns nothing."""
    return Selection(
        Stack, lambda stack: tuple(e.with_value("name", "") for e in stack.layers if wanted(e))
    )


def is_sculpted(recipe: Mapping[str, Any]) -> bool:
    return any(each["kind"] == Sculpt.kind and not each["mute"] for each in recipe["layers"])


def _before_erosion(layers: tuple[Layer, ...], grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    coarse = grid.coarse()
    land = _lay(layers, grid, arrays["height"], seed, arrays)
    broad = _lay(layers, coarse, arrays["coarse.height"], seed, arrays)
    kept = blur(broad.kept, coarse.cell_m, coarse)
    if "coarse.preserve_shape" in arrays:
        kept = np.maximum(kept, arrays["coarse.preserve_shape"])
    return {
        "height": land.height,
        "coarse.height": broad.height,
        "coarse.preserve_shape": kept,
        "work.handmade": land.handmade * np.uint8(BEFORE),
    }


def _after_erosion(layers: tuple[Layer, ...], grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    land = _lay(layers, grid, arrays["height"], seed, arrays)
    return {
        "work.handmade": np.maximum(arrays["work.handmade"], land.handmade * np.uint8(AFTER)),
        "work.unsculpted": land.height,
        "work.springs": np.array(land.springs, np.float32).reshape(-1, 3),
    }


def _sculpt(layers: tuple[Layer, ...], grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if not any(isinstance(each, Sculpt) for each in layers):
        return {"height": arrays["work.unsculpted"]}
    # Other layers may lie over the sculpting, so all are laid again in their order.
    return {"height": _lay(layers, grid, arrays["height"], seed, arrays).height}


EARLY_LAYERS = Stage(
    id="layers.early",
    label="Layers",
    seed_key="layers",
    run=_before_erosion,
    settings=(select_layers(lambda layer: layer.acts(after_erosion=False)),),
    reads=(LAYER_FILES,),
    updates=("height", "coarse.height", "coarse.preserve_shape"),
    creates=(
        Field(
            "work.handmade",
            "1 under a layer that was placed by hand before erosion, and 2 after it",
            dtype=np.uint8,
        ),
    ),
)
LATE_LAYERS = Stage(
    id="layers.late",
    label="Late layers",
    seed_key="layers",
    run=_after_erosion,
    settings=(
        select_layers(
            lambda layer: layer.acts(after_erosion=True) and not isinstance(layer, Sculpt)
        ),
    ),
    reads=("height", LAYER_FILES),
    updates=("work.handmade",),
    creates=(
        Field("work.unsculpted", "The eroded land with every layer but the sculpting", "m"),
        Field(
            "work.springs",
            "Rows of x, y and discharge at the sources of drawn rivers",
            shape=(None, 3),
        ),
    ),
)
SCULPTING = Stage(
    id="layers.sculpting",
    label="Sculpting",
    seed_key="layers",
    run=_sculpt,
    settings=(select_layers(lambda layer: layer.acts(after_erosion=True)),),
    reads=("work.unsculpted", LAYER_FILES),
    updates=("height",),
)
