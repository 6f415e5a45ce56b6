"""The model of each species, life size in metres, with its foot at the origin.

Each reaches below the ground, so that its downhill side does not hang in the air. The alpha of a
face is not opacity: it is 1 on green foliage and 0 on everything else.
"""

from dataclasses import replace
from functools import lru_cache
from importlib import import_module

from ...algorithms.mesh.geometry import Geometry
from ...schema.species import BOULDER, CATALOGUE
from .look import Look
from .parts import join

__all__ = ["DETAILS", "SPECIES", "VARIANTS", "Look", "model", "own_look"]

VARIANTS = 3
# Level 0 is the finest.
DETAILS = 3
SPECIES = tuple(CATALOGUE)


def own_look(species: str, look: Look, colour: str = "") -> Look:
    """Blank the colours and the dip that a species does not use, and give it any other `colour`.

    Its cached models then stay valid when those change.
    """
    own = CATALOGUE[species].colour
    if colour:
        look = replace(look, needles=colour, leaves=colour, grass=colour, rock=colour)
    grass, rock = look.grass * (own == "grass"), look.rock * (own == "rock")
    dip_degrees = look.dip_degrees if species == BOULDER else 0
    return replace(look, grass=grass, rock=rock, dip_degrees=dip_degrees)


@lru_cache(maxsize=2 * len(SPECIES) * VARIANTS * DETAILS)
def model(species: str, variant: int, detail: int, look: Look) -> Geometry:
    """Return a flat-shaded model. It is cached, so callers must not change its arrays.

    `species` is one of `SPECIES`, `variant` is below `VARIANTS`, and `detail` is below `DETAILS`.
    """
    record = CATALOGUE[species]
    module, _, builder = ((look.low_poly and record.low_poly_model) or record.model).partition(".")
    return join(getattr(import_module(f".{module}", __package__), builder)(variant, detail, look))
