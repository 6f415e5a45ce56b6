"""Models of the resource nodes that grow: fields, bushes and trees.

Each `variant` indexes that resource's list in `VARIANTS`.
"""

from dataclasses import replace

import numpy as np

from ...schema.play_kinds import VARIANTS, Resource
from ..plants.conifers import conifer
from ..plants.crowns import Form, grow, grow_bush
from ..plants.look import Look, blend, rgb
from ..plants.palms import palm
from ..plants.parts import Part, batch, blades, fan, unit_sphere
from ..plants.vectors import UP, fibonacci_sphere, heading, norm, random_vectors, unit, xyz
from .fittings import barrel, log_pile, post
from .palette import GREY_WOOD, LEAF, SOIL, THATCH
from .shapes import BASE_Z, beam, on_circle, prism, random_for, transform

_HEIGHTS_M = {"rice": 0.75, "maize": 2.1, "sorghum": 1.8, "cane": 2.6, "hemp": 2.1, "sedge": 0.8}
_BUSH = Form(
    seed=21, tops=((0.3, 0.1, 1.1), (-0.3, 0.2, 1)), trunk_radius=0.035, bole=0, centre=(0, 0, 0.7),
    radius=1.15, half_height=0.95, lobes=14, lobe_radius=0.45, depth=0.85, tufts=4,
    counts=(0, 0, 230), leaf_area=11,
)  # fmt: skip
_TREE = Form(
    seed=22, tops=((0.3, 0.2, 9),), trunk_radius=0.5, bole=2.2, centre=(0, 0, 7.4), radius=4.7,
    half_height=4.4, lobes=24, lobe_radius=1.5, counts=(0, 1300, 0), leaf_area=230,
)  # fmt: skip
_ORCHARD = replace(
    _TREE, tops=((0.5, 0.2, 5),), trunk_radius=0.36, bole=1.2, centre=(0, 0, 4.4), radius=4.2,
    half_height=2.7, lobe_radius=1.2, crook=0.09, leaf_area=130,
)  # fmt: skip
_TALL = replace(_TREE, tops=((0, 0.2, 14),), bole=6, centre=(0, 0, 12), half_height=4.8)
_FORMS = {
    **dict.fromkeys(("olive", "apple", "mulberry"), _ORCHARD),
    **dict.fromkeys(("teak", "ebony"), _TALL),
    "cedar": replace(_TALL, bole=2.5, centre=(0, 0, 9), half_height=6, depth=0.25, taper=0.5),
    "yew": replace(_TREE, bole=1, centre=(0, 0, 5.6), taper=0.45, trunk_radius=0.7),
}
_CONIFERS = {"larch": 1, "pine": 2}
_FRUITS = {"apple": "#a8382a", "mulberry": "#4a2238", "olive": "#34342a"}


def _look(green: str) -> Look:
    return Look(False, green, green, green, green)


def _stalks(feet: np.ndarray, height: float, colour: np.ndarray) -> list[Part]:
    random, count = random_for(colour), len(feet)
    neck = feet + height * (
        UP * random.uniform(0.6, 0.8, (count, 1)) + 0.1 * random_vectors(random, count)
    )
    tip = neck + height * (0.3 * UP + 0.09 * random_vectors(random, count))
    side = heading(random.uniform(0, np.pi, count)) * (0.035 + 0.03 * height)
    shade = colour * random.uniform(0.65, 1.1, (count, 1))
    stems = np.stack([feet - 1.3 * side, feet + 1.3 * side, neck], axis=1)
    ears = np.stack([neck - 0.25 * height * UP, neck, tip], axis=1)
    return [
        batch(stems, fan(3), 0.6 * shade + 0.4 * LEAF),
        blades(ears, side[:, None] * np.array([[0], [1]]), shade),
    ]


def field(variant: int) -> list[Part]:
    """Return a ridged plot of a crop, with a fence on one side."""
    crop = VARIANTS[Resource.GRASS][variant]
    colour, height = 0.7 * rgb(crop.colour), _HEIGHTS_M.get(crop.name, 1.15)
    rows, parts = np.linspace(-2.7, 2.7, 8), []
    for y in rows:
        bed = [(y - 0.4, BASE_Z), (y - 0.4, 0), (y, 0.16), (y + 0.4, 0), (y + 0.4, BASE_Z)]
        # From afar the stalks are too thin to show, so a solid ridge stands in for them.
        bulk = [(y - 0.2, 0), (y, 0.5 * height), (y + 0.2, 0)]
        parts += [prism((-3.4, 3.4), bed, SOIL), prism((-3.1, 3.1), bulk, 0.4 * (colour + LEAF))]
    x, y = np.meshgrid(np.linspace(-3.2, 3.2, 72), rows)
    feet = xyz(x.ravel(), y.ravel(), 0) + random_vectors(random_for(variant), x.size) * (
        0.05,
        0.24,
        0,
    )
    fence = [post(x, 0, 1.1) for x in (-3.4, -1.1, 1.1, 3.4)]
    fence += [beam((-3.4, 0, z), (3.4, 0, z + 0.04), 0.07, GREY_WOOD) for z in (0.45, 0.85)]
    return [*parts, *_stalks(feet, height, colour), *on_circle(fence, 3.45, 180)]


def _fruit(plant: list[Part], count: int, radius: float, colour: np.ndarray) -> Part:
    """Return fruit on the outer leaves, where it shows."""
    leaves = next(each for each in plant if each.green).centres()
    outward = leaves - leaves.mean(axis=0)
    outer = leaves[
        (unit(outward) @ fibonacci_sphere(count).T + norm(outward)[:, None] / 20).argmax(axis=0)
    ]
    points, faces = unit_sphere(5)
    shades = colour * random_for(colour).uniform(0.7, 1.1, (count, 1))
    return batch(outer[:, None] + radius * points, faces, shades)


def bushes(variant: int) -> list[Part]:
    """Return four fruiting bushes and a basket."""
    colour, parts = rgb(VARIANTS[Resource.BUSH][variant].colour), []
    for number in range(4):
        bush = grow_bush(replace(_BUSH, seed=21 + number), 2, _look("#48602c"))
        fruit = _fruit(bush, 40, 0.13, colour)
        # Tint the leaves with the fruit's colour, since the fruit is too small to see from afar.
        share = random_for(number).uniform(-0.3, 0.35, len(bush[0].faces))
        bush[0] = bush[0].painted(blend(bush[0].colours, colour, share))
        stem = post(0, 0, 0.4, 0.06)
        parts += on_circle([*bush, fruit, stem], 2.1, 72 * (number + 1) + 5 * variant % 20)
    basket = [*barrel(), *transform([_heap(colour)], (0, 0, 0.85))]
    return parts + transform(basket, (0, -1.6, 0), scale=(1.2, 1.2, 0.7))


def _heap(colour: np.ndarray) -> Part:
    points, faces = unit_sphere(14)
    return Part(0.28 * points, faces, 0.8 * colour + 0.1 * THATCH)


def tree(variant: int) -> list[Part]:
    """Return one tree and a pile of logs."""
    name, green = VARIANTS[Resource.TREE][variant][:2]
    if name in _CONIFERS:
        parts = transform(conifer(_CONIFERS[name], 1, _look(green)), scale=0.85)
    elif name == "date":
        parts = transform(palm(2, 1, _look(green)), scale=1.15)
    else:
        parts = grow(replace(_FORMS.get(name, _TREE), seed=30 + variant), 1, 0.65 * rgb(green))
        parts += [_fruit(parts, 50, 0.15, rgb(_FRUITS[name]))] if name in _FRUITS else []
    reach = max(norm(each.vertices[:, :2]).max() for each in parts)
    across = min(5.9 / reach, 1)
    root = post(0, 0, 0, 0.3)
    pile = on_circle(transform(log_pile(2.8, 4), degrees=-25), 3.4, 35)
    return [*transform(parts, scale=(across, across, 1)), root, *pile]
