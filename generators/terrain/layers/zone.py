"""A box in which caves are carved. It is placed like a stamp, but lays no heights."""

from dataclasses import dataclass

from ...core.settings import metres
from .layer import HIGHEST_M, with_default
from .stamps import Placed


@dataclass(frozen=True)
class Caves(Placed):
    """A box in which water carves caves, arches and overhangs, as the Caves panel says"""

    kind = "caves"

    radius_m: float = with_default("radius_m", 160, Placed)
    height_m: float = metres(
        150, -HIGHEST_M, HIGHEST_M, "Depth", "How far under the land it reaches", captured=True
    )

    @property
    def is_edit(self) -> bool:
        return False

    def acts(self, after_erosion: bool) -> bool:
        return False
