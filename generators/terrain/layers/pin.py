"""The layer that holds a site of a playable world in place."""

from dataclasses import dataclass

from ...core.settings import choice
from .things import PlacedThing


@dataclass(frozen=True)
class Pin(PlacedThing):
    """Holds the start, a town, a gate or a dungeon here. The rest is laid out round it"""

    kind = "pin"

    site: str = choice(("start", "town", "gate", "dungeon"), "Site", "What stands here")

    @property
    def is_edit(self) -> bool:
        return False
