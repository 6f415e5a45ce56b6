"""Walls, roofs and openings, in metres. Parts for a wall lie in the plane y = 0, facing -Y.

A parameter named `half` is a half-width along X.
"""

import numpy as np

from ..plants.parts import Part
from .palette import CUT_STONE, GLASS, IRON, PLANK, STONE, TIMBER
from .shapes import BASE_Z, beam, box, cladding, convex_solid, on_circle, prism, transform


def panel(
    x: tuple[float, float],
    z: tuple[float, float],
    size: tuple[float, float],
    colour: np.ndarray,
    y: float = 0,
) -> Part:
    """Return an upright rectangle of cladding. `size` is the width and height of one block.

    A size larger than the panel, such as 9, leaves it undivided in that direction.
    """
    corners = [(x[0], y, z[0]), (x[1], y, z[0]), (x[1], y, z[1]), (x[0], y, z[1])]
    return cladding(corners, size, colour)


def masonry(x: float, y: float, top: float, block: float = 0.9, foot: float = BASE_Z) -> list[Part]:
    """Return a block of coursed stone with the half-widths `x` and `y`, from `foot` to `top`."""
    parts = [box(x - 0.01, y - 0.01, (foot, top), 0.8 * STONE)]
    for side in range(4):
        half, out = ((x, y), (y, x))[side % 2]
        face = panel((-half, half), (-0.6, top), (block, 0.55 * block), STONE)
        parts += on_circle([face], out, 90 * side)
    return parts


def merlons(half: float, z: float, pitch: float = 1.5) -> list[Part]:
    """Return the teeth of a battlement that stand on the height `z`, about `pitch` apart."""
    count = max(round(2 * half / pitch), 1)
    places = half * ((2 * np.arange(count) + 1) / count - 1)
    return [box((x - 0.3 * pitch, x + 0.3 * pitch), (0, 0.4), (z, z + 0.7), STONE) for x in places]


def door(half: float, sill: float, top: float, frame: np.ndarray = TIMBER) -> list[Part]:
    """Return a plank door with a frame, iron straps and a doorstep."""
    parts = [
        box(half + 0.16, (-0.1, 0), (sill, top + 0.18), frame),
        panel((-half, half), (sill, top), (0.24, 9), PLANK, -0.11),
        box(half + 0.3, (-0.6, 0), (BASE_Z, sill), 0.8 * CUT_STONE),
    ]
    straps = sill + (top - sill) * np.array([0.2, 0.75])
    return parts + [panel((-half, half), (z, z + 0.08), (9, 9), IRON, -0.12) for z in straps]


def window(z: float, shutters: np.ndarray) -> list[Part]:
    """Return a window with its sill at `z`, and shutters of the given colour."""
    parts = [box(0.42, (-0.08, 0), (z - 0.08, z + 0.88), TIMBER)]
    for left in (-0.34, 0.03):
        parts.append(panel((left, left + 0.31), (z, z + 0.8), (9, 9), GLASS, -0.09))
    for left in (-0.78, 0.43):
        parts.append(panel((left, left + 0.35), (z, z + 0.8), (9, 9), shutters, -0.1))
    return parts


def slit(z: float, half: float = 0.12, height: float = 1) -> list[Part]:
    """Return a narrow window or arrow slit in a stone surround, with its sill at `z`."""
    return [
        box(half + 0.2, (-0.06, 0), (z - 0.2, z + height + 0.25), CUT_STONE),
        panel((-half, half), (z, z + height), (9, 9), GLASS, -0.07),
    ]


def framing(half: float, z: tuple[float, float], bays: str) -> list[Part]:
    """Return a storey's timber frame: a bay per character of `bays`, braced if it is < or >."""
    posts, (low, high) = np.linspace(-half, half, len(bays) + 1), z
    parts = [beam((x, 0.04, low), (x, 0.04, high), 0.2, TIMBER) for x in posts[:-1]]
    parts += [box(half, (-0.05, 0.1), (at - 0.1, at + 0.1), TIMBER) for at in z]
    for bay, left, right in zip(bays, posts, posts[1:], strict=False):
        if bay in "<>":
            foot, head = (left, right) if bay == "<" else (right, left)
            parts.append(beam((foot, 0.04, low), (head, 0.04, high), 0.15, TIMBER))
    return parts


def gable_roof(
    x: float, y: float, eave: float, rise: float, cover: np.ndarray, thickness: float = 0.14
) -> list[Part]:
    """Return a roof with its ridge along X, over walls with the half-widths `x` and `y`.

    `eave` is the height of the walls, `rise` that of the ridge above them, and `cover` a colour.
    """
    x, edge, ridge = x + 0.45, y + 0.55, eave + rise
    low, top = eave - 0.55 * rise / y, ridge + thickness
    section = (-edge, low), (0, ridge), (0, top), (-edge, low + thickness)
    lower, upper = low + thickness + 0.01, top + 0.01
    slope = (-x, -edge, lower), (x, -edge, lower), (x, 0, upper), (-x, 0, upper)
    # Thatch lies in long bundles.
    size = (0.45, 1.3) if thickness > 0.2 else (0.75, 0.55)
    half = [prism((-x, x), section, 0.6 * cover), cladding(slope, size, cover, lap=0.06)]
    cap = (-0.25, top - 0.25 * rise / y + 0.1), (0, top + 0.13), (0.25, top - 0.25 * rise / y + 0.1)
    return [*half, *transform(half, degrees=180), prism((-x - 0.03, x + 0.03), cap, 0.75 * cover)]


def spire(half: float, eave: float, rise: float, cover: np.ndarray) -> list[Part]:
    """Return a pyramid roof on a square base. The parameters are as for `gable_roof`."""
    corners = [(x, y, eave) for x in (-half, half) for y in (-half, half)]
    tip = eave + rise
    slope = (-half, -half, eave + 0.02), (half, -half, eave + 0.02), (0.02, 0, tip), (-0.02, 0, tip)
    side = [cladding(slope, (0.7, 0.6), cover, lap=0.05)]
    sides = [part for turn in range(0, 360, 90) for part in transform(side, degrees=turn)]
    return [convex_solid([*corners, (0, 0, tip - 0.05)], 0.5 * cover), *sides]


def chimney(top: float) -> list[Part]:
    return [
        box(0.36, 0.36, (top - 2.6, top), STONE),
        box(0.44, 0.44, (top - 0.25, top - 0.1), CUT_STONE),
        box(0.22, 0.22, (top - 0.1, top + 0.01), 0.3 * IRON),
    ]
