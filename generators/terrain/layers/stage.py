"""Lays the stack on the land: most of it before erosion, and the rest on the eroded land."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core.grid import Grid, blur, smoothstep
from ...core.jit import kernel
from ...core.seeds import derive
from ...core.stage import Arrays, Stage
from .layer import HIGHEST_M, Layer, LayerInput, Patch
from .masks import mask_of
from .stack import Stack
from .surfaces import Sculpt

_FILES = "file.layers."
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


def _before_erosion(stack: Stack, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    layers, coarse = stack.acting(after_erosion=False), grid.coarse()
    land = _lay(layers, grid, arrays["height"], seed, arrays)
    broad = _lay(layers, coarse, arrays["coarse.height"], seed, arrays)
    kept, landforms = blur(broad.kept, coarse.cell_m, coarse), arrays["coarse.preserve_shape"]
    return {
        "height": land.height,
        "coarse.height": broad.height,
        "coarse.preserve_shape": np.maximum(kept, landforms) if landforms.size else kept,
        "work.handmade": land.handmade * np.uint8(BEFORE),
    }


def _after_erosion(stack: Stack, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    layers = stack.acting(after_erosion=True)
    others = tuple(each for each in layers if not isinstance(each, Sculpt))
    land = _lay(others, grid, arrays["height"], seed, arrays)
    whole = land if others == layers else _lay(layers, grid, arrays["height"], seed, arrays)
    return {
        "height": whole.height,
        "work.handmade": np.maximum(arrays["work.handmade"], land.handmade * np.uint8(AFTER)),
        "work.unsculpted": land.height,
        "work.springs": np.array(land.springs, np.float32).reshape(-1, 3),
    }


LAYERS = Stage(
    "layers",
    Stack,
    ("height", "coarse.height", "coarse.preserve_shape", _FILES),
    ("height", "coarse.height", "coarse.preserve_shape", "work.handmade"),
    _before_erosion,
    depends_on=partial(Stack.essence, after_erosion=False),
)
LATE_LAYERS = Stage(
    "layers",
    Stack,
    ("height", "work.handmade", _FILES),
    ("height", "work.handmade", "work.unsculpted", "work.springs"),
    _after_erosion,
    depends_on=partial(Stack.essence, after_erosion=True),
)
