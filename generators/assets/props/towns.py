"""A town's hall, houses, barn and well."""

from typing import NamedTuple

import numpy as np

from ..plants.look import rgb
from ..plants.parts import Part
from .building import chimney, door, framing, gable_roof, masonry, panel, slit, spire, window
from .fittings import barrel, flag, log
from .palette import (
    CUT_STONE,
    DARK,
    GREY_WOOD,
    LIMEWASH,
    OCHRE,
    PLANK,
    SHINGLE,
    SLATE,
    STONE,
    THATCH,
    TILE,
    TIMBER,
    cloth_colour,
)
from .shapes import BASE_Z, beam, box, lathe, on_circle, prism, transform

_SILL, _STOREY = 0.45, 2.5
# How far an upper storey juts out.
_JETTY = 0.25


class _House(NamedTuple):
    # Half its length along the ridge, and half its width.
    x: float
    y: float
    # The height of the ridge above the eaves.
    rise: float
    wall: np.ndarray
    # The colour of the roof.
    cover: np.ndarray
    # For each storey, the four walls anticlockwise from -Y, separated by spaces. Each character is
    # a bay: d a door, D a barn door, w a window, < or > a brace, and . a plain wall.
    storeys: tuple[str, ...]
    shutters: np.ndarray = PLANK
    # Whether its gable faces the street.
    end_on: bool = False


_GREEN, _BLUE, _RED = rgb("#4d5c48"), rgb("#4c5b66"), rgb("#6e4036")
_HALL = _House(3.9, 2.3, 2.9, LIMEWASH, SLATE, ("w.w w www w", "<www> <w> <www> <w>"), _RED)
_HOUSES = (
    _House(3.7, 2.4, 2.7, LIMEWASH, THATCH, ("<wdw> <w> <w.w> <.>",)),
    _House(3.6, 2.3, 2.6, OCHRE, TILE, ("wdw w w.w w", "<w.w> <w> <w.w> <w>"), _GREEN),
    _House(3.4, 2.2, 3.1, LIMEWASH, SHINGLE, ("<ww> <w> <ww> dw", "<ww> <w> <ww> ww"), _RED, True),
    _House(3.3, 2.4, 2.2, STONE, SLATE, ("wdw w w.w .",), _BLUE),
    _House(4.1, 2.7, 3, GREY_WOOD, THATCH, ("<D> <> <..> <>",)),
)


def _wall(house: _House, half: float, floor: float, bays: str, is_stone: bool) -> list[Part]:
    z, parts = (floor, floor + _STOREY), []
    if not is_stone:
        size = (0.35, 9) if house.wall is GREY_WOOD else (2 * half / len(bays), 9)
        parts += [panel((-half, half), z, size, house.wall), *framing(half, z, bays)]
    for place, bay in enumerate(bays):
        at = half * ((2 * place + 1) / len(bays) - 1), 0, 0
        if bay == "w":
            parts += transform(window(floor + 0.95, house.shutters), at)
        elif bay in "dD":
            parts += transform(door(0.5 if bay == "d" else 1.2, 0.2, 2.25), at)
    return parts


def _gable(house: _House, x: float, y: float, eave: float) -> list[Part]:
    ridge = eave + house.rise
    parts = [prism((-x, x), [(-y, eave), (0, ridge), (y, eave)], house.wall)]
    timbers = [
        beam((0, 0.03, eave), (0, 0.03, ridge - 0.15), 0.18, TIMBER),
        box(0.52 * y, (-0.05, 0), (eave + 0.4 * house.rise, eave + 0.46 * house.rise), TIMBER),
    ]
    ends = slit(eave + 0.4, 0.2, 0.6) if house.wall is STONE else timbers
    return [*parts, *on_circle(ends, x, 90), *on_circle(ends, x, 270)]


def _house(house: _House) -> list[Part]:
    # A two-storey house has a stone ground floor, unless its gable faces the street.
    on_stone = house.wall is STONE or (len(house.storeys) > 1 and not house.end_on)
    proud = 0 if on_stone else 0.08
    parts = masonry(house.x + proud, house.y + proud, _SILL + on_stone * _STOREY, 0.8)
    for storey, walls in enumerate(house.storeys):
        x, y, floor = house.x + storey * _JETTY, house.y + storey * _JETTY, _SILL + storey * _STOREY
        parts += [box(x, y, (floor - 0.14, floor), TIMBER)] if storey else []
        for side, bays in enumerate(walls.split()):
            half, out = ((x, y), (y, x))[side % 2]
            parts += on_circle(
                _wall(house, half, floor, bays, on_stone and not storey), out, 90 * side
            )
    eave = floor + _STOREY
    parts += _gable(house, x, y, eave)
    parts += gable_roof(x, y, eave, house.rise, house.cover, 0.4 if house.cover is THATCH else 0.14)
    if house.wall is not GREY_WOOD:
        parts += transform(chimney(eave + house.rise + 1), (0.62 * x, 0.5, 0))
    parts += transform(barrel(), (house.x - 0.5, -house.y - 0.5, 0))
    return transform(parts, degrees=90 * house.end_on)


def _hall() -> list[Part]:
    top = 11.5
    tower = [*masonry(1.45, 1.45, top, 1.15), *spire(1.85, top, 4.2, SLATE)]
    tower += [box(1.55, 1.55, (z, z + 0.2), CUT_STONE) for z in (3.4, 8.8)]
    tower += on_circle([*door(0.7, 0.2, 2.6, CUT_STONE), *slit(5.4, 0.25, 1.3)], 1.45, 0)
    for turn in range(0, 360, 90):
        tower += on_circle(slit(9.5, 0.4, 1.3), 1.45, turn)
    tower += flag(top + 4, top + 5.6, 1.3, cloth_colour("#a04434"))
    return [*transform(_house(_HALL), (0, 0.5, 0)), *transform(tower, (0, -2.9, 0))]


def building(variant: int) -> list[Part]:
    """Return the town hall for `variant` 0, a house for 1 to 4, and the barn for 5."""
    return _house(_HOUSES[variant - 1]) if variant else _hall()


def well(variant: int) -> list[Part]:
    wall = [(1, BASE_Z), (1, 0), (1, 0.3), (1, 0.55), (1, 0.8)]
    parts = [
        lathe([(1.85, BASE_Z), (1.85, 0.1), (1.4, 0.13), (1, 0.14)], 12, 0.85 * STONE),
        lathe(wall, 12, STONE),
        lathe([(1, 0.8), (1.08, 0.8), (1.08, 0.95), (0.72, 0.95), (0.72, 0.4)], 12, CUT_STONE),
        lathe([(0.72, 0.4), (0, 0.4)], 12, DARK),
        log((-1.15, 0, 1.65), (1.15, 0, 1.65), 0.09),
        beam((0, 0, 1.2), (0, 0, 1.6), 0.03, OCHRE),
        lathe([(0, 0.95), (0.13, 0.95), (0.17, 1.25), (0, 1.2)], 6, PLANK),
        *gable_roof(0.85, 0.5, 2.65, 0.45, SHINGLE, 0.08),
    ]
    for x in (-0.9, 0.9):
        parts.append(beam((x, 0, 0.9), (x, 0, 3), 0.15, TIMBER))
        parts.append(beam((x, -0.7, 2.42), (x, 0.7, 2.42), 0.1, TIMBER))
    return parts
