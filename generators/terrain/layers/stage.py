"""Composites the base's layers onto the heights, in one pass before erosion and one after it.

    z += change * cover * mask * weight

`change`, in metres, follows from the layer's heights and its blend mode. z is clamped to twice
`HIGHEST_M` either way. Layers that are local edits go through `apply_layer` too, but later: see
generators/edits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.fields import Field
from ...core.grid import Grid, blur, smoothstep
from ...core.jit import kernel
from ...core.seeds import derive_seed
from ...core.settings import Selection
from ...core.stage import Arrays, Stage
from .layer import HIGHEST_M, Layer, LayerInput, Patch
from .masks import mask_of
from .stack import Stack

LAYER_FILES = "file.layers."
# Values of `work.handmade` under a hand-placed layer that is applied before or after erosion.
BEFORE_EROSION, AFTER_EROSION = 1, 2


def _change(blend: str, under: np.ndarray, patch: Patch, ground: LayerInput) -> np.ndarray:
    """Return the change of height that the blend mode makes at full opacity.

    `multiply` scales the height above sea level or, without a sea, above the lowest land.
    """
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
    # The mask of hand-placed layers, and the values for `coarse.preserve_shape`.
    handmade: np.ndarray
    preserve_shape: np.ndarray
    springs: list[tuple[float, float, float]]


@kernel
def _add(height: np.ndarray, change: np.ndarray, opacity: np.ndarray) -> None:
    limit = np.float32(2 * HIGHEST_M)
    for y in range(height.shape[0]):
        for x in range(height.shape[1]):
            height[y, x] = min(max(height[y, x] + change[y, x] * opacity[y, x], -limit), limit)


def _preservation(layer: Layer, opacity: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Return how far erosion must preserve the layer's form, from 0 to 1."""
    if layer.handmade and layer.blend != "set":
        # Let the layer's low fringe erode with the land around it, or a moat would form between
        # them.
        opacity = opacity * smoothstep(0, 0.4 * float(abs(change).max()) + 1e-9, abs(change))
    return np.float32(layer.shape_retention) * opacity


class Applied(NamedTuple):
    """What one layer makes of the land, in the window of its `patch`."""

    patch: Patch
    height: np.ndarray
    # The change at full opacity, and the opacity with the mask and the weight.
    change: np.ndarray
    opacity: np.ndarray


def apply_layer(
    layer: Layer, grid: Grid, height: np.ndarray, seed: int, files: Arrays
) -> Applied | None:
    """Blend a layer with the map `height`, which stays as it is. Return None if it misses it."""
    # The seed ignores the layer's position in the stack, so that reordering keeps its pattern.
    ground = LayerInput(grid, height, derive_seed(seed, f"{layer.kind} {layer.seed}"), files)
    if (patch := layer.lay(ground)) is None:
        return None
    opacity, blended = np.asarray(patch.cover, np.float32), np.array(height[patch.window])
    if layer.mask != "none":
        opacity = opacity * mask_of(layer, ground)[patch.window]
    opacity = opacity if layer.weight == 1 else opacity * np.float32(layer.weight)
    opacity = np.broadcast_to(opacity, blended.shape)
    change = _change(layer.blend, blended, patch, ground).astype(np.float32, copy=False)
    _add(blended, change, opacity)
    return Applied(patch, blended, change, opacity)


def composite(
    layers: tuple[Layer, ...], grid: Grid, height: np.ndarray, seed: int, files: Arrays
) -> _Composite:
    """Apply the layers from the bottom up, without changing the array `height`."""
    height = height.copy() if layers else height
    land = _Composite(height, np.zeros(grid.shape, bool), np.zeros(grid.shape, np.float32), [])
    for layer in layers:
        if (applied := apply_layer(layer, grid, height, seed, files)) is None:
            continue
        patch, blended, change, opacity = applied
        height[window := patch.window] = blended
        land.springs += patch.springs
        if layer.handmade and not patch.springs:
            land.handmade[window] |= opacity > 0
        if layer.erosion == "light" and grid == grid.coarse():
            land.preserve_shape[window] = np.maximum(
                land.preserve_shape[window], _preservation(layer, opacity, change * opacity)
            )
    return land


def select_layers(wanted: Callable[[Layer], bool]) -> Selection:
    """Select some layers for a stage, without their names, so that renaming one reruns nothing."""
    return Selection(
        Stack, lambda stack: tuple(e.with_value("name", "") for e in stack.layers if wanted(e))
    )


def _before_erosion(layers: tuple[Layer, ...], grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    coarse = grid.coarse()
    land = composite(layers, grid, arrays["height"], seed, arrays)
    coarse_land = composite(layers, coarse, arrays["coarse.height"], seed, arrays)
    preserve_shape = blur(coarse_land.preserve_shape, coarse.cell_m, coarse)
    if "coarse.preserve_shape" in arrays:
        preserve_shape = np.maximum(preserve_shape, arrays["coarse.preserve_shape"])
    return {
        "height": land.height,
        "coarse.height": coarse_land.height,
        "coarse.preserve_shape": preserve_shape,
        "work.handmade": land.handmade * np.uint8(BEFORE_EROSION),
    }


def _after_erosion(layers: tuple[Layer, ...], grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    land = composite(layers, grid, arrays["height"], seed, arrays)
    return {
        "work.handmade": np.maximum(
            arrays["work.handmade"], land.handmade * np.uint8(AFTER_EROSION)
        ),
        "height": land.height,
        "work.springs": np.array(land.springs, np.float32).reshape(-1, 3),
    }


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
    settings=(select_layers(lambda layer: layer.acts(after_erosion=True)),),
    reads=(LAYER_FILES,),
    updates=("height", "work.handmade"),
    creates=(
        Field(
            "work.springs",
            "The sources of drawn rivers: rows of x and y in metres from the south-west corner, "
            "and discharge in m³ a year",
            shape=(None, 3),
        ),
    ),
)
