"""Trunks, with their bark drawn in face colours."""

import numpy as np

from .branching import Limbs
from .look import blend, rgb
from .parts import Part, tubes
from .vectors import along, steps

BROWN = "#54483b"
WHITE = "#c9c5b8"
_MARK = "#37332e"
_MOSS = "#454a30"


def furrowed(
    random: np.random.Generator, trunk: Limbs, detail: int, foot: str, top: str | None = None
) -> Part:
    """Return a fluted, streaked trunk, mossy at the ground and the colour `top` higher up."""
    if detail:
        part = trunk.wood(*((7, 5), (3, 3))[detail - 1], rgb(foot))
        streaks = np.ones(1)
    else:
        count, joints = trunk.radii.shape
        sides = 14 if count == 1 else 5
        ridge = random.uniform(-1, 1, sides)
        # Ridges swell into buttress roots at the foot.
        swell = 1 + ridge * (0.07 + 0.25 * np.exp(-0.6 * np.arange(joints)))[:, None]
        part = tubes(trunk.paths, trunk.radii[..., None] * swell, sides, rgb(foot))
        side = part.faces[:, 0] % (len(part.vertices) // count) % sides
        streaks = 1 + 0.25 * ridge[side] + random.uniform(-0.08, 0.08, len(side))
    z = part.centres()[:, 2]
    colours = blend(rgb(foot), rgb(top or foot), 3 * z / z.max() - 0.6)
    return part.painted(blend(colours, rgb(_MOSS), 0.5 - 0.4 * np.abs(z)) * streaks[:, None])


def marked(random: np.random.Generator, trunk: Limbs, detail: int) -> Part:
    """Return the white trunk of a birch, with dark scars and a rough dark foot."""
    if detail:
        return trunk.wood(*((7, 4), (3, 3))[detail - 1], 0.8 * rgb(WHITE))
    count, joints = trunk.radii.shape
    scars, sides = (36, 8) if count == 1 else (19, 6)
    # Rings come in close pairs, and some faces of the thin band between them are dark.
    low = 0.12 + 0.7 * ((np.arange(scars) + random.uniform(0.2, 0.8, scars)) / scars) ** 0.8
    high = low + random.uniform(0.003, 0.006, scars)
    t = np.sort(np.concatenate([[0, 1], low, high]))
    paths = along(trunk.paths, np.arange(count)[:, None], t)
    radii = np.interp(t, steps(joints), trunk.radii[0])[None]
    part = tubes(paths, radii, sides, rgb(WHITE))
    ring = part.faces[:, 0] % (len(part.vertices) // count) // sides
    chance = np.where(ring % 2, 0.55, 0.75 - 0.5 * part.centres()[:, 2])
    dark = random.random(len(ring)) < chance
    white = rgb(WHITE) * random.uniform(0.8, 1.05, (len(t), 1))[ring]
    return part.painted(np.where(dark[:, None], rgb(_MARK), white))
