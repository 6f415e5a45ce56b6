"""Where an entry of the list `species` may grow, on any samples of a world's maps.

    density = peak * room * weight of the rules

With its own density, the room is all ground that is free of water, snow, fresh lava, clearings and
whatever is built. Otherwise it is the natural habitat of the species that the entry is like.
"""

import numpy as np

from ...core.filtering import maximum_filter_3x3
from ...core.grid import smoothstep
from ...core.stage import Arrays
from ...core.wrapping import NO_WRAP
from ...schema.ground import GroundClass
from ...schema.species import CATALOGUE, SOWN, Storey
from ..places import Places
from ..rules import within_ranges
from .entries import SpeciesEntry
from .habitats import ABUNDANCE_PEAK

_F = np.float32


def mask_name(slug: str) -> str:
    """Return the name under which a base keeps an entry's mask image."""
    return f"base.species_mask_{slug}"


def habitat_giver(entry: SpeciesEntry) -> str:
    """Return the species whose natural habitat an entry has, unless it has its own density."""
    if not entry.is_sown:
        return entry.slug
    habitat = CATALOGUE[entry.model].habitat
    return next(n for n in (entry.model, *SOWN) if n in SOWN and SOWN[n].habitat == habitat)


def room(entry: SpeciesEntry, cell_m: float, maps: Arrays) -> np.ndarray:
    """Return the share of its peak density that the ground has room for, whatever the rules."""
    if not entry.own_density:
        share = maps[f"abundance.{habitat_giver(entry)}"] * _F(1 / ABUNDANCE_PEAK)
        return share * share
    found = 1 - smoothstep(0.2, 0.6, maps["snow"])
    found *= ~np.isin(maps["band"], (GroundClass.WATER, GroundClass.ICE))
    if "lava" in maps:
        found *= 1 - maps["lava"]
    if "base.density_mask" in maps:
        found *= np.minimum(maps["base.density_mask"], 1)
    if "work.glades" in maps:
        found *= smoothstep(0, 0.5 * cell_m, maps["work.clearance"])
        cleared = {Storey.CANOPY: 1, Storey.UNDERGROWTH: 0.7, Storey.HERBS: 0}
        found *= 1 - _F(cleared[CATALOGUE[entry.model].storey]) * maps["work.glades"]
    if "work.lawn" in maps and CATALOGUE[entry.model].storey != Storey.HERBS:
        found *= 1 - maps["work.lawn"]
    return found


def abundance_within(entry: SpeciesEntry, window: Places, share: np.ndarray) -> np.ndarray:
    """Return the map `abundance` for a `share` of the peak density. Its rim is not to be used.

    A render or a game adds plants between the samples by it, so it stops a sample short of each
    range's end. The slope is left out of that, since they test it for each plant.
    """
    is_outside = ~within_ranges(entry, window, but=("slope_degrees",))
    levels = np.sqrt(share.clip(0, 1)) * _F(ABUNDANCE_PEAK) + _F(0.5)
    return levels.astype(np.uint8) * ~maximum_filter_3x3(is_outside, NO_WRAP)
