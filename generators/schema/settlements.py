"""How a world's tables hold the pads and the villages that the artist has placed."""

from typing import Any

import numpy as np

from .play_kinds import Site
from .play_tables import NONE, Table

PADS = Table("play.pads", "x y radius_m", "The discs of level ground that the artist has placed")
# The `variant` of a town that is a placed village. Its ground is no disc, but its houses' plots.
VILLAGE = 1
# The share of a house's radius that its walls and its doorstep take.
WALLS_SHARE = 0.8


def are_villages(sites: Any) -> np.ndarray:
    return (sites.kind == Site.TOWN) & (sites.variant == VILLAGE)


def are_village_houses(sites: Any) -> np.ndarray:
    is_housed = (sites.kind == Site.BUILDING) & (sites.owner != NONE)
    return is_housed & are_villages(sites)[np.where(is_housed, sites.owner, 0).astype(int)]
