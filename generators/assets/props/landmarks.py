"""Models for the start, the keys, enemy spawners and dungeon entrances."""

import numpy as np

from ...schema.play_kinds import DIFFICULTY_COLOURS, Difficulty
from ..plants.parts import Part
from ..plants.vectors import xyz
from .building import panel
from .fittings import banner, banner_on_pole, barrel, hearth, log, post, skull, tent
from .palette import (
    CANVAS,
    CUT_STONE,
    DARK,
    HIDE,
    IRON,
    MOSS,
    OLD_STONE,
    STONE,
    TIMBER,
    banner_colour,
    cloth_colour,
)
from .shapes import (
    BASE_Z,
    beam,
    boulder,
    box,
    convex_solid,
    lathe,
    limb,
    on_circle,
    random_for,
    transform,
)


def _menhir(half: float, top: float, colour: np.ndarray = OLD_STONE) -> Part:
    """Return a standing stone whose front is flat enough to paint on, at y = -0.6 * `half`."""
    random = random_for(half, top)
    corners = [
        (x * half * width * random.uniform(0.85, 1.1), y * half * 0.6, z + random.uniform(-0.2, 0))
        for z, width in ((BASE_Z + 0.2, 1), (0.55 * top, 1), (top, 0.6))
        for x, y in ((-0.8, -1), (0.8, -1), (1.1, 0.1), (0.7, 1), (-0.7, 1), (-1.1, -0.1))
    ]
    stone = convex_solid(corners, colour)
    return stone.painted(stone.colours * random.uniform(0.85, 1.15, (len(stone.faces), 1)))


def _rune(y: float, z: float, size: float, colour: np.ndarray) -> list[Part]:
    ends = np.array([(0, -1), (0, 1), (0.55, 0.45), (-0.5, -0.25)]) * size
    points = xyz(ends[:, 0], y, z + ends[:, 1])
    return [beam(points[i], points[i + 1], (0.16 - 0.01 * i) * size, colour) for i in range(3)]


def _dais(*radii: float) -> Part:
    """Return a round, stepped platform, with one step per radius from the bottom up."""
    profile = [(radii[0], BASE_Z)]
    for step, (outer, inner) in enumerate(zip(radii, (*radii[1:], 0), strict=True), start=1):
        profile += [(outer, 0.18 * step), (inner, 0.18 * step)]
    return lathe(profile, 12, STONE)


def waystone(variant: int) -> list[Part]:
    """Return the marker of the start: a standing stone with a rune, and a banner."""
    colour = cloth_colour("#3f6fa8")
    parts = [_dais(2, 1.4), _menhir(0.62, 3.3, CUT_STONE), *_rune(-0.37, 1.8, 0.5, 0.5 * colour)]
    for degrees in (50, 200, 255, 310):
        parts += on_circle(
            [boulder((0, 0, 0.1), (0.4, 0.32, 0.3 + degrees / 900), STONE)], 2.4, degrees
        )
    return parts + transform(banner_on_pole(4.6, colour), (1.8, 1.2, 0))


def key(variant: int) -> list[Part]:
    """Return a key on a pedestal, in the banner colour `variant`."""
    colour, angle = banner_colour(variant), np.linspace(0, 2 * np.pi, 11)
    shaft = [(0.55, 0.36), (0.55, 0.55), (0.36, 0.7), (0.32, 1.3), (0.56, 1.5), (0.56, 1.62)]
    bow = xyz(0.3 * np.sin(angle), 0, 2.95 - 0.3 * np.cos(angle))
    return [
        _dais(1.7, 1.15),
        lathe([*shaft, (0, 1.62)], 8, CUT_STONE),
        lathe([(0.365, 0.95), (0.35, 1.15)], 8, colour),
        lathe([(0.07, 1.62), (0.07, 2.45), (0.13, 2.52), (0.07, 2.66)], 6, colour),
        *(beam(bow[i], bow[i + 1], 0.11 + 0.004 * (i % 2), colour) for i in range(10)),
        *(box((0, x), 0.04, (z, z + 0.12), colour) for x, z in ((0.4, 1.8), (0.33, 2.04))),
    ]


def _camp(accent: np.ndarray) -> list[Part]:
    parts = [*transform(hearth(), (0, -1, 0)), *transform(banner_on_pole(3.6, accent), (0, 3.6, 0))]
    for degrees, cloth in ((125, CANVAS), (235, HIDE)):
        parts += on_circle(transform(tent(cloth, accent), degrees=180), 2.9, degrees)
    seat = [log((-0.9, 0, 0.25), (0.9, 0, 0.25), 0.2)]
    seat += [boulder((x, 0, 0), (0.25, 0.3, 0.3), STONE, 9) for x in (-0.6, 0.6)]
    return [
        *parts,
        *on_circle(seat, 3, 25),
        *on_circle(seat, 3, -35),
        *on_circle(barrel(), 3.4, 70),
    ]


def _totem(accent: np.ndarray) -> list[Part]:
    parts = [lathe([(0.36, BASE_Z), (0.3, 5.4), (0, 5.8)], 7, 1.5 * TIMBER)]
    for z in (1.2, 2.2, 3.2):
        parts.append(lathe([(0.3, z), (0.5, z + 0.15), (0.5, z + 0.4), (0.3, z + 0.6)], 7, HIDE))
        parts.append(lathe([(0.51, z + 0.2), (0.51, z + 0.35)], 7, accent))
    parts += [beam((-1.9, 0, 4.4), (1.9, 0, 4.4), 0.2, TIMBER)]
    parts += transform(skull(), (0, -0.4, 5.1), scale=1.7)
    for x in (-1.3, 1.3):
        parts += transform(banner(0.38, 4.35, 2, accent), (x, 0, 0))
    for degrees in range(0, 360, 60):
        parts += on_circle(
            [boulder((0, 0, 0.1), (0.6, 0.5, 0.5 + degrees / 2e3), STONE)], 0.8, degrees
        )
    for degrees in range(36, 330, 18):
        tip = np.array([0, -1.1, random_for(degrees).uniform(1.3, 2)])
        stake = limb(np.array([(0, 0.5, BASE_Z), 0.8 * tip, tip]), (0.12, 0.09), 1.5 * TIMBER, 4)
        parts += on_circle([stake], 3.7, degrees)
    for degrees in (-22, 22):
        parts += on_circle(
            [post(0, 0, 2.1), *transform(skull(), (0, -0.1, 2), scale=0.8)], 4.2, degrees
        )
    return parts


def _circle(accent: np.ndarray) -> list[Part]:
    parts = [
        _dais(2.3),
        box(1, 0.55, (0.1, 0.85), 0.6 * OLD_STONE),
        box(1.2, 0.7, (0.85, 1.1), STONE),
    ]
    parts += [box(0.35, 0.72, (0.4, 1.12), accent), *transform(skull(), (0, 0, 1.5))]
    parts.append(lathe([(1.95, 0.19), (1.75, 0.19)], 12, accent))
    for degrees in (60, 180, 300):
        pair = [boulder((0, 0, 4), (1.75, 0.55, 0.42), 0.8 * OLD_STONE, 24)]
        for x in (-1, 1):
            stone = [_menhir(0.6 + degrees / 9e3, 4.05 + x / 50, 0.8 * OLD_STONE)]
            stone += [*_rune(-0.37, 2, 0.42, accent), *_rune(0.37, 2, 0.42, accent)]
            pair += transform(stone, (x, 0, 0))
        parts += on_circle(pair, 4, degrees)
    for degrees in (120, 240):
        parts += on_circle([_menhir(0.5, 1.6 + degrees / 400)], 4.2, degrees)
    return parts


def spawner(variant: int) -> list[Part]:
    """Return a camp, a totem or a stone circle, in the order of rising difficulty."""
    return (_camp, _totem, _circle)[variant](
        cloth_colour(DIFFICULTY_COLOURS[Difficulty(variant + 1)])
    )


def _arch(inner: float, outer: float, spring: float) -> list[Part]:
    """Return a round stone arch with these radii, whose curve starts at the height `spring`."""
    parts, joints = [], np.linspace(0, np.pi, 10)
    for number in range(9):
        proud = 0.2 * (number == 4)
        corners = [
            (radius * np.cos(angle), y, spring + radius * np.sin(angle))
            for angle in joints[number : number + 2] + np.array([0.012, -0.012])
            for radius in (inner, outer + proud)
            for y in (-1.1 - proud, 0)
        ]
        parts.append(convex_solid(corners, 0.8 * CUT_STONE))
    for side in (-1, 1):
        for course, z in enumerate(((BASE_Z, 0.68), (0.7, 1.33), (1.35, spring - 0.01))):
            x = side * inner, side * (outer + 0.15 * (1 - course % 2))
            parts.append(box(x, (-1.1, 0), z, 0.8 * CUT_STONE))
    return parts


def _brazier() -> list[Part]:
    bowl = lathe([(0.1, 1.2), (0.42, 1.55), (0, 1.45)], 7, IRON)
    return [box(0.26, 0.26, (BASE_Z, 1.2), STONE), bowl]


def _cave_mouth() -> list[Part]:
    """Return braziers and standing stones that flank a real cave's mouth without blocking it."""
    parts = []
    for side in (-1, 1):
        parts += transform(_brazier(), (2.3 * side, -1.4, 0))
        parts += transform([_menhir(0.55, 3 + 0.3 * side)], (3.2 * side, 0.4, 0))
        parts += transform(skull(), (3.2 * side, -0.15, 2.1), scale=0.7)
    return parts


def dungeon(variant: int) -> list[Part]:
    """Return a portal into a mound for `variant` 0, or else the markers of a real cave's mouth."""
    if variant:
        return _cave_mouth()
    # The hillside starts at y = 0, so a black box there fakes the opening behind the arch.
    parts = [*_arch(1.25, 1.9, 2), box(1.5, (-0.3, -0.1), (BASE_Z, 3.4), DARK)]
    parts.append(panel((-2.9, 2.9), (-0.6, 4.3), (0.95, 0.55), OLD_STONE, -0.11))
    ends = (-0.1, 2.9, 4.3), (2.5, 2.8, 4.1), (6.4, 1.8, 2.6)
    body = [(side * x, y, z) for y, x, top in ends for side in (-1, 1) for z in (BASE_Z, top)]
    mound = convex_solid(body, OLD_STONE)
    parts.append(mound.painted(np.where(mound.centres()[:, 2:] > 3, MOSS, mound.colours)))
    parts += [
        box((x, x + 1.22), (-0.45, 0.7), (4.3, 4.65), STONE) for x in np.arange(-3.1, 3, 1.24)
    ]
    parts += [box(1.9, (-1.6 - 0.5 * n, 0), (BASE_Z, 0.12 - 0.25 * n), STONE) for n in range(4)]
    rocks = (3.5, 0.7, 1.2, 1.4, 2.6), (3, 2.8, 2.4, 1.6, 1.9), (4.7, 0, 0.2, 1, 1.2)
    for side in (-1, 1):
        parts += transform(_brazier(), (2.6 * side, -1.9, 0))
        for x, y, z, across, up in (*rocks, (1.1, 2.4, 3.9, 1.4, 0.9), (1.5, 4.6, 2.7, 1.5, 1.2)):
            parts.append(
                boulder((side * x, y + 0.2 * side, z), (across, across, up), OLD_STONE, 22)
            )
    return parts + transform(skull(), (0, -1.4, 3.75), scale=0.9)
