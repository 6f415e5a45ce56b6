"""The model of each species, life size in metres, with its foot at the origin.

Each reaches below the ground, so that its downhill side does not hang in the air. The alpha of a
face is not opacity: it is 1 on green foliage and 0 on everything else.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from ...algorithms.mesh.geometry import Geometry
from ...schema.species import BOULDER, STONES
from . import broadleaves, cacti, conifers, dead_trees, herbs, low_poly, palms, rocks
from .look import Look
from .parts import Part, join

__all__ = ["DETAILS", "SPECIES", "VARIANTS", "Look", "model", "own_look"]

VARIANTS = 3
# Level 0 is the finest.
DETAILS = 3

_Builder = Callable[[int, int, Look], list[Part]]
# The natural builder of each species, and the low-poly one.
_BUILDERS: dict[str, tuple[_Builder, _Builder]] = {
    "conifer": (conifers.conifer, low_poly.conifer),
    "broadleaf": (broadleaves.broadleaf, low_poly.broadleaf),
    "birch": (broadleaves.birch, low_poly.birch),
    "palm": (palms.palm, palms.low_poly_palm),
    "cactus": (cacti.cactus, cacti.cactus),
    "dead_tree": (dead_trees.dead_tree, dead_trees.dead_tree),
    "bush": (broadleaves.bush, low_poly.bush),
    "grass": (herbs.grass, herbs.grass),
    "flowers": (herbs.flowers, herbs.flowers),
    "reeds": (herbs.reeds, herbs.reeds),
    "rock": (rocks.rock, rocks.rock),
    "boulder": (rocks.boulder, rocks.boulder),
}
SPECIES = tuple(_BUILDERS)


def own_look(species: str, look: Look) -> Look:
    """Blank the colours and the dip that a species does not use.

    Its cached models then stay valid when those change.
    """
    grass = look.grass if species in ("grass", "flowers", "reeds") else ""
    dip_degrees = look.dip_degrees if species == BOULDER else 0
    rock = look.rock if species in STONES else ""
    return replace(look, grass=grass, rock=rock, dip_degrees=dip_degrees)


@lru_cache(maxsize=2 * len(SPECIES) * VARIANTS * DETAILS)
def model(species: str, variant: int, detail: int, look: Look) -> Geometry:
    """Return a flat-shaded model. It is cached, so callers must not change its arrays.

    `species` is one of `SPECIES`, `variant` is below `VARIANTS`, and `detail` is below `DETAILS`.
    """
    return join(_BUILDERS[species][look.low_poly](variant, detail, look))
