"""Colour helpers. Images are sRGB floats from 0 to 255, indexed [channel, y, x]."""

from typing import TypeVar

import numpy as np

from ...core import portable
from ...core.settings import Settings
from ...core.srgb import parse
from .settings import ColourSettings

S = TypeVar("S", bound=Settings)

_LOW_POLY = {
    "colour.water": "#46c4c0",
    "colour.deep_water": "#17608f",
    "colour.fresh_water": "#46b4c8",
    "colour.sand": "#e6d29c",
    "colour.greenery": "#6f9448",
    "colour.dry": "#909c52",
    "colour.forest": "#507a3e",
    "colour.marsh": "#6b8a4c",
    "colour.rock": "#7c7875",
    "colour.soft_rock": "#948a7e",
    "colour.blend": 0,
    "colour.variation": 0.25,
    "scatter.needles": "#2f5f42",
    "scatter.leaves": "#568a38",
}


def with_style_defaults(settings: S, low_poly: bool) -> S:
    """Return the settings, with low-poly defaults replacing unchanged defaults if `low_poly`."""
    if not low_poly:
        return settings
    for name, value in vars(settings).items():
        if settings.key(name) in _LOW_POLY and value == getattr(type(settings), name):
            settings = settings.with_value(name, _LOW_POLY[settings.key(name)])
    return settings


def flat_colour(colour: str) -> np.ndarray:
    """Return a hex colour as an array [3, 1, 1], which broadcasts over an image."""
    # Channels come first, so that NumPy's inner loop runs along a row and not over three values.
    return parse(colour).astype(np.float32)[:, None, None]


def mix(under: np.ndarray, over: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Interpolate linearly from `under` (at a `share` of 0) to `over` (at 1), with broadcasting."""
    mixed = np.empty(np.broadcast_shapes(under.shape, over.shape, share.shape), np.float32)
    np.subtract(over, under, out=mixed)
    mixed *= share
    mixed += under
    return mixed


def as_bytes(image: np.ndarray) -> np.ndarray:
    """Round an image to uint8, indexed [y, x, channel]."""
    return np.stack(tuple((image.clip(0, 255) + np.float32(0.5)).astype(np.uint8)), axis=-1)


def sea_colour(settings: ColourSettings, depth: np.ndarray) -> np.ndarray:
    """Return the sea's colour [channel, y, x] for depths [y, x] in metres."""
    shallowness = 1 - np.minimum(depth * np.float32(1 / settings.deep_m), 1)
    return mix(
        flat_colour(settings.deep_water), flat_colour(settings.water), shallowness * shallowness
    )


def fresh_colour(settings: ColourSettings, depth: np.ndarray) -> np.ndarray:
    """Return the colour [channel, y, x] of lakes and rivers for depths [y, x] in metres."""
    deepness = np.float32(0.7) * portable.tanh(depth * np.float32(2 / settings.deep_m))
    return mix(flat_colour(settings.fresh_water), flat_colour(settings.deep_water), deepness)
