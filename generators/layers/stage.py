"""Lays the stack on the land: most of it before erosion, and the rest on the eroded land."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..grid import Grid, blur
from ..seeds import derive
from ..stage import Arrays, Stage
from .courses import River
from .layer import HIGHEST_M, Ground, Layer, Patch
from .masks import mask_of
from .stack import Stack

_FILES = "file.layers."
# Values of `work.handmade`, where a layer that was placed by hand lies before or after erosion.
BEFORE, AFTER = 1, 2


def _change(blend: str, under: np.ndarray, patch: Patch, ground: Ground) -> np.ndarray:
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
            low, high = np.float32(patch.span or (patch.heights.min(), patch.heights.max()))
            base = (
                ground.height.min() if ground.grid.sea_level_m is None else ground.grid.sea_level_m
            )
            loss = (high - patch.heights) / (high - low) if high != low else np.float32(1)
            return (np.float32(base) - under) * loss
    return patch.heights - under


def _ground(layer: Layer, grid: Grid, height: np.ndarray, seed: int, files: Arrays) -> Ground:
    # Its place in the stack is no part of its seed, so reordering reshuffles nothing.
    return Ground(grid, height, derive(seed, f"{layer.kind} {layer.seed}"), files)


def _lay(
    layers: tuple[Layer, ...], grid: Grid, height: np.ndarray, seed: int, files: Arrays
) -> Iterator[tuple[Layer, Patch, np.ndarray | np.float32]]:
    """Change `height` in place, and yield each layer with its patch and its share in that."""
    for layer in layers:
        ground = _ground(layer, grid, height, seed, files)
        if (patch := layer.lay(ground)) is None:
            continue
        share = np.float32(layer.weight) * np.float32(patch.cover)
        if layer.mask != "none":
            share = share * mask_of(layer, ground)[patch.window]
        under = height[patch.window]
        under += share * _change(layer.blend, under, patch, ground)
        height[patch.window] = under.clip(-2 * HIGHEST_M, 2 * HIGHEST_M, out=under)
        yield layer, patch, share


def _laid(
    layers: tuple[Layer, ...], grid: Grid, height: np.ndarray, seed: int, files: Arrays
) -> tuple[np.ndarray, np.ndarray]:
    """Return the new heights, and where a handmade layer lies."""
    height, handmade = height.copy() if layers else height, np.zeros(grid.shape, bool)
    for layer, patch, share in _lay(layers, grid, height, seed, files):
        if layer.handmade and not isinstance(layer, River):
            handmade[patch.window] |= share > 0
    return height, handmade


def _before_erosion(stack: Stack, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    layers, coarse = stack.acting(after_erosion=False), grid.coarse()
    height, handmade = _laid(layers, grid, arrays["height"], seed, arrays)
    shape, kept = arrays["coarse.height"].copy(), np.zeros(coarse.shape, np.float32)
    for layer, patch, share in _lay(layers, coarse, shape, seed, arrays):
        if layer.erosion == "light":
            kept[patch.window] = np.maximum(kept[patch.window], share)
    return {
        "height": height,
        "coarse.height": shape,
        # Land that keeps its form must not end in a step where the land around it is worn down.
        "coarse.kept": blur(kept, coarse.size_m / 150, coarse),
        "work.handmade": handmade * np.uint8(BEFORE),
    }


def _after_erosion(stack: Stack, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    layers = stack.acting(after_erosion=True)
    height, handmade = _laid(layers, grid, arrays["height"], seed, arrays)
    springs = [
        (line[0].real, line[0].imag, layer.spring_km2 * 1e6)
        for layer in layers
        if isinstance(layer, River)
        for line, _ in layer.beds(_ground(layer, grid, height, seed, arrays))
    ]
    return {
        "height": height,
        "work.handmade": np.maximum(arrays["work.handmade"], handmade * np.uint8(AFTER)),
        "work.springs": np.array(springs, np.float32).reshape(-1, 3),
    }


LAYERS = Stage(
    "layers",
    Stack,
    ("height", "coarse.height", _FILES),
    ("height", "coarse.height", "coarse.kept", "work.handmade"),
    _before_erosion,
    depends_on=partial(Stack.acting, after_erosion=False),
)
LATE_LAYERS = Stage(
    "layers",
    Stack,
    ("height", "work.handmade", _FILES),
    ("height", "work.handmade", "work.springs"),
    _after_erosion,
    depends_on=partial(Stack.acting, after_erosion=True),
)
