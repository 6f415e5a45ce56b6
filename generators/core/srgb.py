"""Colours are stored as sRGB bytes. Blender wants them linear."""

from colorsys import hsv_to_rgb

import numpy as np

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)


def parse(colour: str) -> np.ndarray:
    """Return the three bytes of a colour such as #4a7a3c."""
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)


def distinct_colour(number: int) -> str:
    """Return a hex colour for an index. Golden-ratio hue steps keep nearby indices distinct."""
    parts = hsv_to_rgb(0.618 * number % 1, 0.62, 0.9 - 0.2 * (number // 5 % 2))
    return "#" + bytes(round(255 * part) for part in parts).hex()


def to_linear(colours: np.ndarray) -> np.ndarray:
    """Return opaque linear RGBA for sRGB bytes along the last axis."""
    table, result = _LINEAR.astype(np.float32), np.ones((*colours.shape[:-1], 4), np.float32)
    for channel in range(3):
        result[..., channel] = table[colours[..., channel]]
    return result


def to_bytes(linear: np.ndarray) -> np.ndarray:
    """Return the nearest sRGB bytes to linear values."""
    return np.searchsorted((_LINEAR[:-1] + _LINEAR[1:]) / 2, linear).astype(np.uint8)


def to_srgb(colours: np.ndarray) -> np.ndarray:
    """Convert linear RGBA to sRGB floats, where 1 is white. Alpha is unchanged."""
    rgb = colours[..., :3].clip(0)
    rgb = np.where(rgb <= 0.0031308, 12.92 * rgb, 1.055 * rgb ** np.float32(1 / 2.4) - 0.055)
    return np.concatenate([rgb, colours[..., 3:]], axis=-1)
