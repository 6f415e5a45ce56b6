"""The classes of ground."""

from enum import IntEnum


class GroundClass(IntEnum):
    """The values of the field `band`."""

    WATER = 0
    SAND = 1
    GREENERY = 2
    ROCK = 3
    ICE = 4


GROUND_COLOURS = dict(
    zip(GroundClass, ("#4878d8", "#f0dc8c", "#4ca040", "#80746c", "#f0f8ff"), strict=True)
)
