"""The base classes of what the artist places by hand, such as a lake, a village or a road."""

from dataclasses import dataclass
from typing import ClassVar

from ...core.errors import OrogenError
from .layer import Layer, with_default
from .stamps import Placed


class CannotPlace(OrogenError):
    """A thing does not fit where it was put. The message says why, and what would help."""


@dataclass(frozen=True)
class Thing(Layer):
    """A layer that is built on the finished land, whatever its blend, mask and erosion say."""

    handmade = True
    uses: ClassVar[tuple[str, ...]] = ("name", "mute")

    erosion: str = with_default("erosion", "none")

    @property
    def is_edit(self) -> bool:
        return True

    def acts(self, after_erosion: bool) -> bool:
        return False


@dataclass(frozen=True)
class PlacedThing(Thing):
    """A thing at one place, which an empty marks in Blender.

    If it declares a `radius_m`, the empty's scale sets that, and its Z sets a `level_m`.
    """

    x_m: float = with_default("x_m", 0, Placed)
    y_m: float = with_default("y_m", 0, Placed)
