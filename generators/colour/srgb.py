"""Colours are stored as sRGB bytes. Blender wants them linear."""

import numpy as np

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)


def parse(colour: str) -> np.ndarray:
    """Return the three bytes of a colour such as #4a7a3c."""
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)


def to_linear(colours: np.ndarray) -> np.ndarray:
    """Return opaque linear RGBA for sRGB bytes along the last axis."""
    table, result = _LINEAR.astype(np.float32), np.ones((*colours.shape[:-1], 4), np.float32)
    for channel in range(3):
        result[..., channel] = table[colours[..., channel]]
    return result
