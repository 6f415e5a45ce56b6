"""A shaded map of a world."""

import numpy as np
from PIL import Image

from ..generators.caves.views import seen_from_above
from ..generators.grid import gradient
from ..generators.world import World
from .preview_marks import marked


def preview_image(world: World) -> Image.Image:
    """Return the colours lit from the north-west, with north up."""
    surface, colour = seen_from_above(world)
    wrap = world.period.wrap
    north, east = map(wrap.close, gradient(wrap.open(surface), world.period))
    # Level ground keeps its colour.
    light = (1 + 0.7 * (east - north)) / np.sqrt(1 + east * east + north * north)
    shaded = colour * (0.4 + 0.6 * light.clip(0))[..., None]
    return marked(Image.fromarray((shaded[::-1] + 0.5).clip(0, 255).astype(np.uint8)), world)
