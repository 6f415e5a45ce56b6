"""A shaded map of a world."""

import numpy as np
from PIL import Image

from ..generators.caves.views import seen_from_above
from ..generators.grid import gradient
from ..generators.strips import in_strips
from ..generators.world import World
from .preview_marks import marked


def _lit(colour: np.ndarray, north: np.ndarray, east: np.ndarray) -> np.ndarray:
    # Level ground keeps its colour.
    light = (1 + 0.7 * (east - north)) / np.sqrt(1 + east * east + north * north)
    shaded = colour * (0.4 + 0.6 * light.clip(0))[..., None]
    return (shaded + 0.5).clip(0, 255).astype(np.uint8)


def _shaded(world: World) -> np.ndarray:
    surface, colour = seen_from_above(world)
    wrap = world.period.wrap
    slopes = gradient(wrap.open(surface), world.period)
    return wrap.close(in_strips(_lit, world.period.shape, wrap.open(colour), *slopes))


def preview_image(world: World) -> Image.Image:
    """Return the colours lit from the north-west, with north up."""
    return marked(Image.fromarray(_shaded(world)[::-1]), world)
