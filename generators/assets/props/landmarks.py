"""The start, the keys, the lairs of spawners and the entrances of dungeons."""

import numpy as np

from ...schema.play_kinds import DIFFICULTY_COLOURS, Difficulty
from ..plants.parts import Part
from ..plants.vectors import xyz
from .building import panel
from .fittings import barrel, hanging, hearth, log, post, skull, standard, tent
from .palette import (
    CANVAS,
    DARK,
    DRESSED,
    HIDE,
    IRON,
    MOSS,
    OLD_STONE,
    STONE,
    TIMBER,
    banner_colour,
    dyed,
)
from .shapes import FOOT, around, beam, boulder, box, chance, limb, placed, solid, turned


def _menhir(half: float, top: float, colour: np.ndarray = OLD_STONE) -> Part:
    """Return a standing stone whose front is flat enough to paint on, at y = -0.6 * `half`."""
    random = chance(half, top)
    corners = [
        (x * half * width * random.uniform(0.85, 1.1), y * half * 0.6, z + random.uniform(-0.2, 0))
        for z, width in ((FOOT + 0.2, 1), (0.55 * top, 1), (top, 0.6))
        for x, y in ((-0.8, -1), (0.8, -1), (1.1, 0.1), (0.7, 1), (-0.7, 1), (-1.1, -0.1))
    ]
    stone = solid(corners, colour)
    return stone.painted(stone.colours * random.uniform(0.85, 1.15, (len(stone.faces), 1)))


def _rune(y: float, z: float, size: float, colour: np.ndarray) -> list[Part]:
    ends = np.array([(0, -1), (0, 1), (0.55, 0.45), (-0.5, -0.25)]) * size
    points = xyz(ends[:, 0], y, z + ends[:, 1])
    return [beam(points[i], points[i + 1], (0.16 - 0.01 * i) * size, colour) for i in range(3)]


def _dais(*radii: float) -> Part:
    profile = [(radii[0], FOOT)]
    for step, (outer, inner) in enumerate(zip(radii, (*radii[1:], 0), strict=True), start=1):
        profile += [(outer, 0.18 * step), (inner, 0.18 * step)]
    return turned(profile, 12, STONE)


def waystone(variant: int) -> list[Part]:
    colour = dyed("#3f6fa8")
    parts = [_dais(2, 1.4), _menhir(0.62, 3.3, DRESSED), *_rune(-0.37, 1.8, 0.5, 0.5 * colour)]
    for degrees in (50, 200, 255, 310):
        parts += around(
            [boulder((0, 0, 0.1), (0.4, 0.32, 0.3 + degrees / 900), STONE)], 2.4, degrees
        )
    return parts + placed(standard(4.6, colour), (1.8, 1.2, 0))


def key(variant: int) -> list[Part]:
    colour, angle = banner_colour(variant), np.linspace(0, 2 * np.pi, 11)
    shaft = [(0.55, 0.36), (0.55, 0.55), (0.36, 0.7), (0.32, 1.3), (0.56, 1.5), (0.56, 1.62)]
    bow = xyz(0.3 * np.sin(angle), 0, 2.95 - 0.3 * np.cos(angle))
    return [
        _dais(1.7, 1.15),
        turned([*shaft, (0, 1.62)], 8, DRESSED),
        turned([(0.365, 0.95), (0.35, 1.15)], 8, colour),
        turned([(0.07, 1.62), (0.07, 2.45), (0.13, 2.52), (0.07, 2.66)], 6, colour),
        *(beam(bow[i], bow[i + 1], 0.11 + 0.004 * (i % 2), colour) for i in range(10)),
        *(box((0, x), 0.04, (z, z + 0.12), colour) for x, z in ((0.4, 1.8), (0.33, 2.04))),
    ]


def _camp(accent: np.ndarray) -> list[Part]:
    parts = [*placed(hearth(), (0, -1, 0)), *placed(standard(3.6, accent), (0, 3.6, 0))]
    for degrees, cloth in ((125, CANVAS), (235, HIDE)):
        parts += around(placed(tent(cloth, accent), degrees=180), 2.9, degrees)
    seat = [log((-0.9, 0, 0.25), (0.9, 0, 0.25), 0.2)]
    seat += [boulder((x, 0, 0), (0.25, 0.3, 0.3), STONE, 9) for x in (-0.6, 0.6)]
    return [*parts, *around(seat, 3, 25), *around(seat, 3, -35), *around(barrel(), 3.4, 70)]


def _totem(accent: np.ndarray) -> list[Part]:
    parts = [turned([(0.36, FOOT), (0.3, 5.4), (0, 5.8)], 7, 1.5 * TIMBER)]
    for z in (1.2, 2.2, 3.2):
        parts.append(turned([(0.3, z), (0.5, z + 0.15), (0.5, z + 0.4), (0.3, z + 0.6)], 7, HIDE))
        parts.append(turned([(0.51, z + 0.2), (0.51, z + 0.35)], 7, accent))
    parts += [beam((-1.9, 0, 4.4), (1.9, 0, 4.4), 0.2, TIMBER)]
    parts += placed(skull(), (0, -0.4, 5.1), scale=1.7)
    for x in (-1.3, 1.3):
        parts += placed(hanging(0.38, 4.35, 2, accent), (x, 0, 0))
    for degrees in range(0, 360, 60):
        parts += around(
            [boulder((0, 0, 0.1), (0.6, 0.5, 0.5 + degrees / 2e3), STONE)], 0.8, degrees
        )
    for degrees in range(36, 330, 18):
        tip = np.array([0, -1.1, chance(degrees).uniform(1.3, 2)])
        stake = limb(np.array([(0, 0.5, FOOT), 0.8 * tip, tip]), (0.12, 0.09), 1.5 * TIMBER, 4)
        parts += around([stake], 3.7, degrees)
    for degrees in (-22, 22):
        parts += around([post(0, 0, 2.1), *placed(skull(), (0, -0.1, 2), scale=0.8)], 4.2, degrees)
    return parts


def _circle(accent: np.ndarray) -> list[Part]:
    parts = [
        _dais(2.3),
        box(1, 0.55, (0.1, 0.85), 0.6 * OLD_STONE),
        box(1.2, 0.7, (0.85, 1.1), STONE),
    ]
    parts += [box(0.35, 0.72, (0.4, 1.12), accent), *placed(skull(), (0, 0, 1.5))]
    parts.append(turned([(1.95, 0.19), (1.75, 0.19)], 12, accent))
    for degrees in (60, 180, 300):
        pair = [boulder((0, 0, 4), (1.75, 0.55, 0.42), 0.8 * OLD_STONE, 24)]
        for x in (-1, 1):
            stone = [_menhir(0.6 + degrees / 9e3, 4.05 + x / 50, 0.8 * OLD_STONE)]
            stone += [*_rune(-0.37, 2, 0.42, accent), *_rune(0.37, 2, 0.42, accent)]
            pair += placed(stone, (x, 0, 0))
        parts += around(pair, 4, degrees)
    for degrees in (120, 240):
        parts += around([_menhir(0.5, 1.6 + degrees / 400)], 4.2, degrees)
    return parts


def spawner(variant: int) -> list[Part]:
    return (_camp, _totem, _circle)[variant](dyed(DIFFICULTY_COLOURS[Difficulty(variant + 1)]))


def _arch(inner: float, outer: float, spring: float) -> list[Part]:
    parts, joints = [], np.linspace(0, np.pi, 10)
    for number in range(9):
        proud = 0.2 * (number == 4)
        corners = [
            (radius * np.cos(angle), y, spring + radius * np.sin(angle))
            for angle in joints[number : number + 2] + np.array([0.012, -0.012])
            for radius in (inner, outer + proud)
            for y in (-1.1 - proud, 0)
        ]
        parts.append(solid(corners, 0.8 * DRESSED))
    for side in (-1, 1):
        for course, z in enumerate(((FOOT, 0.68), (0.7, 1.33), (1.35, spring - 0.01))):
            x = side * inner, side * (outer + 0.15 * (1 - course % 2))
            parts.append(box(x, (-1.1, 0), z, 0.8 * DRESSED))
    return parts


def _brazier() -> list[Part]:
    bowl = turned([(0.1, 1.2), (0.42, 1.55), (0, 1.45)], 7, IRON)
    return [box(0.26, 0.26, (FOOT, 1.2), STONE), bowl]


def _cave_mouth() -> list[Part]:
    """Stones and fires to both sides of the way into a real cave, which stays open."""
    parts = []
    for side in (-1, 1):
        parts += placed(_brazier(), (2.3 * side, -1.4, 0))
        parts += placed([_menhir(0.55, 3 + 0.3 * side)], (3.2 * side, 0.4, 0))
        parts += placed(skull(), (3.2 * side, -0.15, 2.1), scale=0.7)
    return parts


def dungeon(variant: int) -> list[Part]:
    if variant:
        return _cave_mouth()
    # The hill starts at y = 0, so the darkness lies there and the portal stands before it.
    parts = [*_arch(1.25, 1.9, 2), box(1.5, (-0.3, -0.1), (FOOT, 3.4), DARK)]
    parts.append(panel((-2.9, 2.9), (-0.6, 4.3), (0.95, 0.55), OLD_STONE, -0.11))
    ends = (-0.1, 2.9, 4.3), (2.5, 2.8, 4.1), (6.4, 1.8, 2.6)
    body = [(side * x, y, z) for y, x, top in ends for side in (-1, 1) for z in (FOOT, top)]
    mound = solid(body, OLD_STONE)
    parts.append(mound.painted(np.where(mound.centres()[:, 2:] > 3, MOSS, mound.colours)))
    parts += [
        box((x, x + 1.22), (-0.45, 0.7), (4.3, 4.65), STONE) for x in np.arange(-3.1, 3, 1.24)
    ]
    parts += [box(1.9, (-1.6 - 0.5 * n, 0), (FOOT, 0.12 - 0.25 * n), STONE) for n in range(4)]
    rocks = (3.5, 0.7, 1.2, 1.4, 2.6), (3, 2.8, 2.4, 1.6, 1.9), (4.7, 0, 0.2, 1, 1.2)
    for side in (-1, 1):
        parts += placed(_brazier(), (2.6 * side, -1.9, 0))
        for x, y, z, across, up in (*rocks, (1.1, 2.4, 3.9, 1.4, 0.9), (1.5, 4.6, 2.7, 1.5, 1.2)):
            parts.append(
                boulder((side * x, y + 0.2 * side, z), (across, across, up), OLD_STONE, 22)
            )
    return parts + placed(skull(), (0, -1.4, 3.75), scale=0.9)
