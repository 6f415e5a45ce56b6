"""Lays a game out round other pins while Keep This Land is on.

A stored base has its paths cut in, so the land under them is made again. It is accepted only if it
is the same land.
"""

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.pipeline.base import without_edits
from ...generators.pipeline.cache import Cache
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.runner import Progress
from ...generators.pipeline.world import World
from ..choices import make_world

# The least share of the dry land that must keep its bits. Paths and their banks take the rest.
_SAME_SHARE = 0.25
_OTHER_LAND = (
    "Keep This Land is on, and a pin has changed. That needs this land to be made again, but it"
    " came from an earlier Orogen, a lower resolution or a file that has changed. Undo the change,"
    " or turn Keep This Land off to make new land."
)


def _is_same_ground(one: World, other: World) -> bool:
    if one.grid != other.grid:
        return False
    dry = one.arrays["water_depth"] == 0
    same = dry & (one.arrays["height"] == other.arrays["height"])
    return bool(np.count_nonzero(same) >= _SAME_SHARE * np.count_nonzero(dry))


def repinned(
    land: World, recipe: Recipe, is_as_made: bool, progress: Progress, cache: Cache
) -> World:
    """Return a base without edits that has the ground of `land` and the pins of `recipe`.

    `is_as_made` tells whether the generator and the files are those that made `land`.
    """
    recipe = without_edits(recipe, land.recipe, pinned=True)
    if is_as_made:
        own = recipe.changed({"resolution": land.recipe["resolution"]})
        if _is_same_ground(land, found := make_world(own, progress, cache=cache, lenient=True)):
            return found
    raise OrogenError(_OTHER_LAND)
