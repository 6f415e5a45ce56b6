"""The kinds of water."""

from enum import IntEnum


class Water(IntEnum):
    """The values of the field `water_kind`."""

    NONE = 0
    SEA = 1
    LAKE = 2
    RIVER = 3
    WETLAND = 4
