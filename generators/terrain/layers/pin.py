"""The layer that holds a site of a playable world in place."""

from dataclasses import dataclass

from ...core.settings import choice, integer
from .things import PlacedThing


@dataclass(frozen=True)
class Pin(PlacedThing):
    """Holds the start, a town, a gate or a dungeon here. The rest is laid out round it"""

    kind = "pin"

    site: str = choice(("start", "town", "gate", "dungeon"), "Site", "What stands here")
    lock: int = integer(
        0,
        0,
        12,
        "Lock",
        "Which key opens the gate, counted in the order in which they are found. 0 takes any",
        only_if=(("site", "gate"),),
    )

    @property
    def is_edit(self) -> bool:
        return False
