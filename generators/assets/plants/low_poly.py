"""Chunky trees and bushes: tiered cones, and faceted crowns on forked trunks."""

import numpy as np

from .look import Look, rgb
from .parts import Part, batch, tubes, unit_sphere
from .vectors import UP, bezier, heading, random_vectors, steps

_BROWN, _RUSSET, _WHITE, _MARK = "#6e4e35", "#8a5a3a", "#e4e0d4", "#4a453f"

# Each lump of a crown: x, y, z, radius and half height. The first three make the silhouette.
_Lumps = tuple[tuple[float, float, float, float, float], ...]
_OAK = (0, 1, 10.2, 4.4, 3.6), (3.5, -1, 7.6, 3.2, 2.6), (-3.4, -1, 8, 3.3, 2.6), (0, 4, 7, 2.5, 2)
_BEECH = (0, 0, 13.4, 4, 4.8), (2.7, 1, 9, 3.1, 3), (-2.6, -1, 10, 3.1, 3), (0.6, -2.6, 8, 2.2, 2)
_LEANING = (2, 1, 12, 4.6, 2.7), (-2.8, 0.6, 9.6, 3.3, 2), (3.6, -2, 9, 3, 2), (1, 3.4, 10, 2.5, 2)
_BROADLEAVES: tuple[_Lumps, ...] = _OAK, _BEECH, _LEANING
_BIRCHES: tuple[_Lumps, ...] = (
    ((0, 0, 10.8, 2.3, 3.6), (1.7, 0.3, 7.3, 1.6, 2), (-1.6, -0.4, 8, 1.5, 1.9)),
    ((1.2, 0, 9.8, 2.5, 2.9), (-1.4, 0.5, 7.4, 1.7, 1.9), (2.4, -0.9, 6.3, 1.4, 1.6)),
    ((0.2, 1.2, 10.4, 2, 2.8), (2.2, -0.7, 8.6, 1.8, 2.5), (-2.1, -0.6, 8, 1.8, 2.4)),
)
_BUSHES: tuple[_Lumps, ...] = (
    ((0, 0.2, 0.6, 1.1, 1.1), (0.85, -0.3, 0.25, 0.75, 0.75), (-0.8, -0.4, 0.2, 0.7, 0.7)),
    ((0, 0, 0.85, 0.95, 1.3), (0.7, 0.5, 0.3, 0.7, 0.8), (-0.6, -0.6, 0.3, 0.75, 0.9)),
    ((-0.5, 0.3, 0.4, 1, 0.9), (0.8, 0.3, 0.3, 0.85, 0.75), (0.1, -0.8, 0.15, 0.75, 0.65)),
)
_PINES: tuple[_Lumps, ...] = (
    ((0, 0, 15.6, 2.4, 2.4), (1.3, 0.5, 12, 2.8, 1.5), (-1.4, -0.6, 9.6, 2.7, 1.4)),
    ((0.5, 0.2, 17, 3.2, 1.9), (-2, 0.9, 13.8, 2.6, 1.3), (2.2, -1.2, 12, 2.3, 1.2)),
    ((1.4, -0.4, 18.6, 4, 1.6), (-2.4, 0.8, 16.2, 2.8, 1.2), (3, 2, 15, 2.2, 1)),
)
# The height, the foot of the lowest cone, its radius and the number of tiers.
_CONIFERS = ((19.5, 2.6, 4.4, 4), (22, 2.2, 3.6, 5), (18, 8, 4.1, 3))


def _crown(lumps: np.ndarray, corners: int, green: np.ndarray) -> Part:
    random, count = np.random.default_rng(int(100 * lumps[0, 2])), len(lumps)
    points, faces = unit_sphere(corners)
    points = points + 0.08 * random_vectors(random, count, corners)
    turn = heading(2.1 * np.arange(count) + lumps[0, 2])[:, None]
    points = (
        points[..., :1] * turn + points[..., 1:2] * turn[..., [1, 0, 2]] * (-1, 1, 0) + points * UP
    )
    # A sphere of few vertices has less volume, so scale it up to compensate.
    points = lumps[:, None, :3] + (0.97 + 1.3 / corners) * points * lumps[:, None, [3, 3, 4]]
    shade = np.array([[1.12, 1.08, 1], [0.85, 0.9, 0.95], [1, 0.98, 0.9], [0.9, 0.92, 1]])
    colours = green * shade[:count, None] * random.uniform(0.95, 1.05, (count, len(faces), 1))
    return batch(points, faces, colours, green=True)


def _trunk(lumps: np.ndarray, t: np.ndarray, radius: float, sides: int, colour: str) -> Part:
    """Return a trunk into the first lump, with a ring at each share `t` of its length."""
    top = lumps[:1, :3]
    path = bezier(-UP, 0.5 * top * UP, top + 0.5 * lumps[0, 4] * UP, t)
    return tubes(path, radius * (1.25 - 0.85 * t[None] ** 0.7), sides, rgb(colour))


def _trunk_and_limbs(
    lumps: np.ndarray, height: float, radius: float, detail: int, colour: str
) -> list[Part]:
    """Return a trunk, and a limb from it into each lump but the first."""
    joints, sides = ((5, 6), (3, 5), (2, 4))[detail]
    trunk = _trunk(lumps, steps(joints), radius, sides, colour)
    start, ends = height * UP + 0.1 * lumps[:1, :3] * (1, 1, 0), lumps[1:, :3]
    t = steps((4, 3, 2)[detail])
    paths = bezier(start, 0.5 * (start + ends) + ends * (0.25, 0.25, 0), ends, t)
    return [trunk, tubes(paths, 0.6 * radius * (1 - 0.5 * t[None]), 5 - detail, rgb(colour))]


def broadleaf(variant: int, detail: int, look: Look) -> list[Part]:
    lumps = np.array(_BROADLEAVES[variant][: (4, 4, 3)[detail]])
    crown = _crown(lumps, (24, 10, 7)[detail], rgb(look.leaves))
    return [crown, *_trunk_and_limbs(lumps, 2.8, 0.7, detail, _BROWN)]


def birch(variant: int, detail: int, look: Look) -> list[Part]:
    lumps = np.array(_BIRCHES[variant])
    crown = _crown(lumps, (22, 13, 7)[detail], rgb(look.leaves) * (1.7, 1.35, 1))
    trunk, limbs = _trunk_and_limbs(lumps, (3.6, 3.2, -0.3)[variant], 0.32, detail, _WHITE)
    if detail == 0:
        # The dark marks go on thin bands between pairs of rings.
        t = np.array([0, 0.13, 0.15, 0.22, 0.24, 0.32, 0.335, 0.42, 0.44, 1])
        trunk = _trunk(lumps, t, 0.32, 5, _WHITE)
        ring, side = np.divmod(trunk.faces[:, :1], 5)
        dark = (ring % 2 == 1) & ((ring + side) % 5 < 3)
        trunk = trunk.painted(np.where(dark, rgb(_MARK), rgb(_WHITE)))
    return [crown, trunk, limbs]


def pine(variant: int, detail: int, look: Look) -> list[Part]:
    lumps = np.array(_PINES[variant])
    crown = _crown(lumps, (22, 13, 7)[detail], 1.2 * rgb(look.needles))
    return [crown, *_trunk_and_limbs(lumps, (7, 9.5, 12)[variant], 0.48, detail, _RUSSET)]


def bush(variant: int, detail: int, look: Look) -> list[Part]:
    green = rgb(look.leaves) * (0.85, 0.92, 1)
    return [_crown(np.array(_BUSHES[variant]), (20, 13, 8)[detail], green)]


def conifer(variant: int, detail: int, look: Look) -> list[Part]:
    height, bole, radius, tiers = _CONIFERS[variant]
    random = np.random.default_rng(variant)
    level = np.arange(tiers)[:, None] / tiers
    foot = bole + (height - bole) * 0.95 * level
    apex = np.minimum(foot + 1.75 * (height - bole) / tiers, height)
    sides = (9, 7, 7)[detail]
    rim = heading(2 * np.pi * (np.arange(sides) / sides + 1.3 * level))
    rim = rim * (radius * (1 - 0.78 * level))[..., None] + foot[..., None] * UP
    rim += random_vectors(random, tiers, sides) * (0.15, 0.15, 0.3)
    axis = np.stack([apex * UP, (foot + 0.6) * UP], axis=1)
    side = np.arange(sides)
    faces = np.column_stack([side, np.roll(side, -1), np.full(sides, sides)])
    if detail < 2:
        faces = np.concatenate([faces, faces[:, [1, 0, 2]] + (0, 0, 1)])
    points = np.concatenate([rim, axis[:, : 2 - detail // 2]], axis=1)
    cones = batch(points, faces, rgb(look.needles) * (1 + 0.6 * level), green=True)
    t = steps((4, 3, 2)[detail])[None]
    path = (t * height * 0.9 - 1)[..., None] * UP
    return [cones, tubes(path, 0.7 - 0.6 * t, (6, 5, 4)[detail], rgb(_BROWN))]
