"""How much of each sample every material covers, and the colour that it gives the land from afar.

Orogen's own grounds g have shares s_g that sum to 1. An entry e has the weight r_e of its rules,
and covers that much of the ground that it replaces, or of all. Later entries lie over it:

    seen_e = sum over its g of  s_g * r_e * product over later entries l on g of (1 - r_l)

Each sample is worked out by itself, from the maps that a finished world has. So this is a view of
a world, which needs no stage, and follows boxes, zoom and local edits as those maps do.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...core.grid import smoothstep
from ...core.stage import Arrays
from ...schema.ground import GroundClass
from ...schema.water import Water
from ...terrain.dunes import dune_cover
from ..colour.bands import ice_cover, scree_cover
from ..places import Places
from ..rules import weight
from .entries import ANYTHING, MaterialEntry
from .files import MaterialFiles

# The maps that `ground_shares` and the rules read. A world may lack some.
READS = (
    *("height", "slope", "normal", "moisture", "forest", "biome", "band", "water_kind"),
    *("rock", "snow", "path", "ice_depth", "sand", "scree"),
)


class Coverage(NamedTuple):
    """Shares from 0 to 1. The lists follow the entries."""

    # How much each entry would cover without those over it, and but for snow, with none of that.
    covers: list[np.ndarray]
    seen: list[np.ndarray]
    # By ground: its share without any entry, and what the entries leave of that.
    shares: dict[str, np.ndarray]
    left: dict[str, np.ndarray]


def ground_shares(maps: Arrays) -> dict[str, np.ndarray]:
    """Return the share of each ground as it is under any snow, and the snow's own cover."""
    is_sandy = (maps["band"] == GroundClass.SAND) | (maps["water_kind"] == Water.SEA)
    # From the top down, as in the colour map.
    covers = {
        "rock": maps["rock"],
        "road": maps["path"] if "path" in maps else np.float32(0),
        "ice": ice_cover(maps),
        "sand": np.maximum(dune_cover(maps), is_sandy),
        "scree": scree_cover(maps),
        "soil": np.maximum(maps["forest"], smoothstep(0.25, 0.08, maps["moisture"])),
        "grass": np.float32(1),
    }
    left, found = np.ones(maps["rock"].shape, np.float32), {}
    for ground, cover in covers.items():
        found[ground] = left * np.clip(cover, 0, 1)
        left = left - found[ground]
    return found | {"snow": maps["snow"].clip(0, 1)}


def coverage(
    entries: Mapping[str, MaterialEntry], files: MaterialFiles, places: Places, grounds: Arrays
) -> Coverage:
    """Lay the entries on `grounds`, which are as `ground_shares` returns them."""
    snow = grounds["snow"]
    shares = {name: snow if name == "snow" else e * (1 - snow) for name, e in grounds.items()}
    left, covers, seen = dict(shares), list[np.ndarray](), list[np.ndarray]()
    for key, entry in reversed(list(entries.items())):
        rules, taken = weight(entry, places, files.masks.get(key), key), np.zeros_like(snow)
        is_anywhere = entry.replaces == ANYTHING
        for ground in left.keys() & {entry.replaces} if not is_anywhere else list(left):
            taken += left[ground] * rules
            left[ground] = left[ground] * (1 - rules)
        seen.insert(0, taken)
        covers.insert(0, rules if is_anywhere else rules * grounds.get(entry.replaces, 0))
    return Coverage(covers, seen, shares, left)


def covered_colour(
    colour: np.ndarray, found: Coverage, own: Arrays, colours: list[np.ndarray]
) -> np.ndarray:
    """Return sRGB bytes in which the entries' `colours` stand for the grounds that they cover.

    `own` has the colours of "rock" and of "snow", and as "soil" that of all other grounds.
    """
    mixed = colour.astype(np.float32)
    for seen, each in zip(found.seen, colours, strict=True):
        mixed += seen[..., None] * each
    taken = dict.fromkeys(own, np.zeros(colour.shape[:-1], np.float32))
    for ground, share in found.shares.items():
        group = ground if ground in own else "soil"
        taken[group] = taken[group] + (share - found.left[ground])
    for group, share in taken.items():
        mixed -= share[..., None] * own[group]
    return (mixed.clip(0, 255) + np.float32(0.5)).astype(np.uint8)
