"""Trunks, with their bark drawn in face colours."""

import numpy as np

from .branching import Limbs
from .look import blend, rgb
from .parts import Part, tubes
from .vectors import sample_paths, steps

BROWN = "#54483b"
WHITE = "#c9c5b8"
_MARK = "#37332e"
_MOSS = "#454a30"


def furrowed_trunk(
    random: np.random.Generator, trunk: Limbs, detail: int, foot: str, top: str | None = None
) -> Part:
    """Return a ridged, streaked trunk: mossy at the ground, in hex colours `foot` to `top`."""
    if detail:
        part = trunk.wood(*((7, 5), (3, 3))[detail - 1], rgb(foot))
        streaks = np.ones(1)
    else:
        count, joints = trunk.radii.shape
        sides = 18 if count == 1 else 5
        ridge = random.uniform(-1, 1, sides)
        # Ridges swell into buttress roots at the foot.
        swell = 1 + ridge * (0.1 + 0.25 * np.exp(-0.6 * np.arange(joints)))[:, None]
        part = tubes(trunk.paths, trunk.radii[..., None] * swell, sides, rgb(foot))
        side = part.faces[:, 0] % (len(part.vertices) // count) % sides
        streaks = 1 + 0.32 * ridge[side] + random.uniform(-0.05, 0.05, len(side))
    z = part.centres()[:, 2]
    colours = blend(rgb(foot), rgb(top or foot), 2 * z / z.max() - 0.3)
    return part.painted(blend(colours, rgb(_MOSS), 0.5 - 0.4 * np.abs(z)) * streaks[:, None])


def birch_trunk(random: np.random.Generator, trunk: Limbs, detail: int) -> Part:
    """Return the white trunk of a birch, with dark scars and a rough dark foot."""
    if detail:
        return trunk.wood(*((7, 4), (3, 3))[detail - 1], 0.8 * rgb(WHITE))
    count, joints = trunk.radii.shape
    scars, sides = (36, 8) if count == 1 else (19, 6)
    # Rings come in close pairs. The thin band between a pair widens at random into a scar.
    t = 0.085 + 0.7 * ((np.arange(scars) + random.uniform(0.2, 0.8, scars)) / scars) ** 0.85
    t = np.sort(np.concatenate([[0, 1], t, t + 0.001]))
    paths = sample_paths(trunk.paths, np.arange(count)[:, None], t)
    part = tubes(paths, np.interp(t, steps(joints), trunk.radii[0])[None], sides, rgb(WHITE))
    ring = np.arange(len(part.vertices)) % (len(part.vertices) // count) // sides
    swell = (random.random(len(ring)) - 0.55).clip(0)
    part.vertices[:, 2] += np.where(ring % 2, -0.05, 0.1) * swell * part.vertices[:, 2].clip(0, 1)
    first = part.faces[:, 0]
    scar = (ring[first] % 2 == 1) & (swell[part.faces].max(axis=1) > 0.02)
    white = rgb(WHITE) * random.uniform(0.85, 1, len(t))[ring[first], None]
    # Dark streaks climb from the foot, to a different height on each side.
    cracked = random.uniform(0.5, 1.5, sides)[first % (len(ring) // count) % sides]
    return part.painted(
        blend(white, rgb(_MARK), scar + (cracked - 0.9 * part.vertices[first, 2]).clip(0))
    )
