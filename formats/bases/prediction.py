"""Replaces the maps of a base that follow from others by their residuals, which are mostly 0.

A residual is a map less its prediction, as unsigned integers, so a poor prediction costs room but
never a bit. Predictions are part of the format: to change one would spoil every stored base.
"""

from collections.abc import Iterator

import numpy as np

from ...generators.core.grid import Grid
from ...generators.core.stage import Arrays
from ...generators.terrain.derivatives import terrain_derivatives

_RESIDUAL = "residual."


def _predictions(arrays: Arrays, cell_m: float) -> Iterator[tuple[str, np.ndarray]]:
    """Yield maps' names and predictions. Each reads only maps that are whole or were yielded."""
    height, is_dry = arrays["height"], arrays["water_kind"] == 0
    rows, columns = height.shape
    yield from terrain_derivatives(height, Grid(rows, columns, float(cell_m))).items()
    yield "water_level", np.where(is_dry, height - np.float32(1), np.float32(0))
    yield "water_depth", np.maximum(arrays["water_level"] - height, np.float32(0))
    yield "colour", arrays["surface.soil"] * is_dry[..., None]
    if "base.woods" in arrays:
        yield "forest", arrays["base.woods"] * is_dry / np.float32(255)


def _integers(values: np.ndarray) -> np.ndarray:
    return values.view(f"u{values.itemsize}")


def _bits(predicted: np.ndarray) -> np.ndarray:
    # Adding 0 clears the sign of a zero, in which processors differ.
    return _integers(predicted + predicted.dtype.type(0))


def to_residuals(arrays: Arrays, cell_m: float) -> dict[str, np.ndarray]:
    """Return a base's arrays, with `residual.NAME` in place of each that has a prediction."""
    found = dict(arrays)
    # Processors differ in the bits of a NaN that they compute.
    if all(np.isfinite(arrays[name]).all() for name in ("height", "water_level")):
        for name, predicted in _predictions(arrays, cell_m):
            if (arrays[name].dtype, arrays[name].shape) == (predicted.dtype, predicted.shape):
                found[_RESIDUAL + name] = _integers(found.pop(name)) - _bits(predicted)
    return found


def from_residuals(arrays: Arrays, cell_m: float) -> dict[str, np.ndarray]:
    """Undo `to_residuals`."""
    found = dict(arrays)
    if any(name.startswith(_RESIDUAL) for name in arrays):
        for name, predicted in _predictions(found, cell_m):
            if (residual := found.pop(_RESIDUAL + name, None)) is not None:
                found[name] = (residual + _bits(predicted)).view(predicted.dtype)
    return found
