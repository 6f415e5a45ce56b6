"""A hillshaded map of a world."""

import numpy as np
from PIL import Image

from ...generators.core.grid import gradient
from ...generators.core.strips import by_rows
from ...generators.ecology.colour.palette import as_bytes
from ...generators.pipeline.world import World
from ...generators.views.caves import seen_from_above
from ...generators.views.materials import with_materials
from .preview_marks import draw_marks


def _hillshade(colour: np.ndarray, north: np.ndarray, east: np.ndarray) -> np.ndarray:
    """Shade colours by the gradient (`north`, `east`), in m/m. The constants are set by eye.

    light = 0.4 + 0.6 * max(0, (1 + 0.7 * (east - north)) / sqrt(1 + east^2 + north^2))
    """
    # Level ground keeps its colour.
    light = (1 + 0.7 * (east - north)) / np.sqrt(1 + east * east + north * north)
    light = 0.4 + 0.6 * light.clip(0)
    # A channel at a time, so that NumPy's inner loop runs along a row and not over three values.
    return as_bytes(np.stack([colour[..., channel] * light for channel in range(3)]))


def _shaded(world: World) -> np.ndarray:
    surface, colour = seen_from_above(world)
    grid = world.period
    surface, colour = grid.wrap.open(surface), grid.wrap.open(colour)
    image = by_rows(
        lambda rows: _hillshade(colour[rows], *gradient(surface, grid, rows)), grid.shape
    )
    return grid.wrap.close(image)


def preview_image(world: World) -> Image.Image:
    """Return the colours lit from the north-west, with north up."""
    world = with_materials(world.overview())
    return draw_marks(Image.fromarray(_shaded(world)[::-1]), world)
