"""The classes of ground."""

from enum import IntEnum


class GroundClass(IntEnum):
    """The values of the field `band`."""

    WATER = 0
    SAND = 1
    GREENERY = 2
    ROCK = 3
    ICE = 4
