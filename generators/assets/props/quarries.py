"""Models of the resource nodes that are mined: ore and stone.

Each `variant` indexes that resource's list in `VARIANTS`.
"""

import numpy as np

from ...schema.play_kinds import VARIANTS, Resource
from ..plants.look import blend, rgb
from ..plants.parts import Part
from ..plants.vectors import UP, random_vectors, spiral, unit
from .palette import CANVAS, GREY_WOOD, IRON, OLD_STONE, PLANK
from .shapes import BASE_Z, beam, boulder, box, limb, random_for, transform

# The centre and the radii of each rock.
_OUTCROP = (
    ((-0.3, 0.7, 0.8), (1.6, 1.4, 2)),
    ((1.6, 0.4, 0.3), (1.2, 1.2, 1.4)),
    ((-1.9, -0.3, 0.2), (1.1, 1.1, 1.1)),
    ((0.2, -0.9, 0.1), (1, 0.8, 0.8)),
)


def _crystals(rock: Part, count: int, colour: np.ndarray) -> list[Part]:
    centres, random = rock.centres(), random_for(rock.vertices[0], colour)
    parts = []
    for foot in random.permutation(centres[centres[:, 2] > 0.3])[:count]:
        outward = unit(foot - rock.vertices.mean(axis=0)) + 0.4 * UP
        for lean in random_vectors(random, 3):
            reach, radius = unit(outward + 0.6 * lean) * random.uniform(0.3, 0.65), 0.15
            path = [foot - 0.3 * reach, foot + 0.7 * reach, foot + reach]
            parts.append(limb(path, (radius, 0.8 * radius), colour * random.uniform(0.6, 1), 4))
    return parts


def ore(variant: int) -> list[Part]:
    """Return a veined outcrop with crystals, a heap of ore and a pickaxe."""
    colour, parts = 0.85 * rgb(VARIANTS[Resource.METAL][variant].colour), []
    for centre, radii in _OUTCROP:
        rock = boulder(np.add(centre, variant / 500), radii, 0.75 * OLD_STONE, 70)
        veins = 2.2 * np.sin(rock.centres() @ (1.6, 0.9, 3.4) + variant) - 1.3
        parts += [
            rock.painted(blend(rock.colours, 0.7 * colour, veins)),
            *_crystals(rock, 4, colour),
        ]
    for at in spiral(7) * 0.5 + (1.7, -1.9, 0.08):
        parts.append(boulder(at, (0.28, 0.28, 0.3), 0.6 * colour, 8))
    pick = [(-1.3, -1.55, 0.85), (-0.9, -1.4, 1), (-0.5, -1.45, 0.9)]
    handle = beam((-1.1, -2.1, -0.3), pick[1], 0.06, PLANK)
    return [*parts, handle, *(limb([pick[1], end], [0.06], IRON, 4) for end in pick[::2])]


def quarry(variant: int) -> list[Part]:
    """Return a stepped rock face with cut blocks and a tripod hoist."""
    colour = 0.75 * rgb(VARIANTS[Resource.STONE][variant].colour)
    weathered = 0.55 * colour + 0.25 * OLD_STONE
    parts = [
        boulder((x, y, 0.6), (1.3, 1.1, up + variant / 100), weathered, 26)
        for x, y, up in ((-1.5, 1.5, 1.8), (0.1, 2, 2.3), (1.6, 1.4, 1.5))
    ]
    # Benches, cut back in steps.
    for row, tops in enumerate(((0.5, 0.15, 0.55), (1.2, 1.15, 0.6), (1.75, 2.2, 1.3))):
        for place, top in enumerate(tops):
            x, y = 1.25 * place - 1.9, 0.8 * row - 0.9
            parts.append(box((x, x + 1.22), (y, y + 0.78), (BASE_Z, top), colour))
    stack = [box((x, x + 0.85), 0.3, (BASE_Z, 0.5), colour) for x in (-0.88, 0.02)]
    stack.append(box(0.45, 0.28, (0.51, 1), colour))
    parts += [*transform(stack, (1.5, -2.3, 0), 25), *transform(stack[:1], (-1.4, -2.4, 0), -30)]
    peak = np.array([-0.2, -1.5, 3.8])
    for foot in ((-2.9, -1.7, BASE_Z), (2.9, -1.4, BASE_Z), (-0.2, 1.4, 1.8)):
        parts.append(beam(foot, peak + 0.06 * (peak - foot), 0.13, GREY_WOOD))
    load = transform([box(0.4, 0.26, (1.5, 1.95), colour)], peak * (1, 1, 0), 20)
    return [*parts, beam(peak, peak - 1.9 * UP, 0.04, 0.6 * CANVAS), *load]
