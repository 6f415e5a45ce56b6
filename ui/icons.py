"""The presets' thumbnails, and a die, which Blender has no icon for."""

from pathlib import Path
from typing import Any

import bpy.utils.previews
import numpy as np

_THUMBNAILS = Path(__file__).parent.parent / "presets" / "thumbnails"
_DIE_PIXELS = 32

_collections: list[Any] = []


def _icons() -> Any:
    if not _collections:
        _collections.append(bpy.utils.previews.new())
    return _collections[0]


def thumbnail(preset: str) -> int | str:
    """Return a built-in preset's picture, or else the name of one of Blender's icons."""
    path = _THUMBNAILS / f"{preset}.png"
    if path.name not in _icons() and path.is_file():
        _icons().load(path.name, str(path), "IMAGE")
    return _icons()[path.name].icon_id if path.name in _icons() else "PRESET"


def _die() -> np.ndarray:
    """Return the opacity of a rounded square with five holes."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, _DIE_PIXELS)] * 2)
    inside = 0.25 - np.hypot((abs(x) - 0.55).clip(0), (abs(y) - 0.55).clip(0))
    from_pip = np.minimum(np.hypot(x, y), np.hypot(abs(x) - 0.42, abs(y) - 0.42)) - 0.16
    return (0.5 + np.minimum(inside, from_pip) * _DIE_PIXELS / 2).clip(0, 1)


def die() -> int:
    """Return the icon id of the die, which is drawn on first use."""
    if "die" not in _icons():
        icon = _icons().new("die")
        icon.icon_size = _DIE_PIXELS, _DIE_PIXELS
        icon.icon_pixels_float = (_die()[..., None] * (0.88, 0.88, 0.88, 1)).ravel().tolist()
    return _icons()["die"].icon_id


def unregister() -> None:
    while _collections:
        bpy.utils.previews.remove(_collections.pop())
