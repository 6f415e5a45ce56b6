"""Palms: a curved, ringed trunk under a head of arching fronds."""

from typing import NamedTuple

import numpy as np

from .look import Look, blend, rgb, shade_foliage
from .parts import Part, batch, blades, tubes, unit_sphere
from .vectors import UP, bezier, cross, random_vectors, sample_paths, spiral, steps, unit


class _Form(NamedTuple):
    # The top of the trunk, and its radius.
    top: tuple[float, float, float]
    radius: float
    # The length of a frond, and how much it droops.
    length: float
    droop: float


_FORMS = (
    _Form((1.4, 0.3, 10.6), 0.18, 4.6, 0.72),
    _Form((-3.4, 0.8, 8.2), 0.18, 4.4, 0.82),
    _Form((0.3, -0.3, 7), 0.3, 4, 0.5),
)
_TRUNK, _WITHERED = "#746a5c", "#7a6240"


def _trunk(variant: int, tessellation: tuple[int, int, float], girth: float = 1) -> Part:
    joints, sides, ringed = tessellation
    top, radius = np.array([_FORMS[variant].top]), girth * _FORMS[variant].radius
    t = steps(joints - 1)
    path = bezier(-UP, top * (0.85, 0.85, 0.4), top, t)
    path = np.concatenate([path, path[:, -1:] + 0.5 * UP], axis=1)
    ring = ringed * (np.arange(joints - 1) % 2 - 0.5)
    radii = radius * (1.05 - 0.3 * t + 0.9 * np.exp(-9 * t)) * (1 + 0.09 * ring)
    part = tubes(path, radii[None], sides, rgb(_TRUNK))
    return part.painted(part.colours * (1 + 0.25 * ring[part.faces[:, 0] // sides, None]))


def _ribs(variant: int, count: int, joints: int, oldest: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each frond's midrib, from the youngest on top, and its sideways unit vector.

    `oldest` is the pitch of the lowest frond, in radians.
    """
    top, _, length, droop = _FORMS[variant]
    random = np.random.default_rng(31 + variant)
    pitch = 1.4 - (1.4 - oldest) * steps(count)[:, None] ** 0.9
    outward = unit(spiral(count, variant) + random_vectors(random, count) * (0.2, 0.2, 0))
    reach = length * random.uniform(0.85, 1.1, (count, 1))
    ahead = reach * (np.cos(pitch) * outward + np.sin(pitch) * UP)
    bend = droop * reach * (0.45 * np.sin(pitch) * outward - (0.3 + 0.5 * np.cos(pitch)) * UP)
    start = np.array(top)
    paths = bezier(start, start + 0.58 * ahead, start + 0.92 * ahead + bend, steps(joints))
    return paths, cross(outward, UP)


def _nuts(variant: int, count: int, corners: int, radius: float) -> Part:
    points, faces = unit_sphere(corners)
    centres = np.array(_FORMS[variant].top) + 1.9 * radius * spiral(count) - 0.35 * UP
    return batch(centres[:, None] + radius * points, faces, rgb("#6b5a2c"))


def palm(variant: int, detail: int, look: Look) -> list[Part]:
    random, fronds, pairs = np.random.default_rng(variant), 27, (38, 24, 5)[detail]
    ribs, across = _ribs(variant, fronds, 9, -0.4)
    frond = np.arange(fronds).repeat(2 * pairs)
    t = np.tile(0.14 + 0.83 * (np.arange(2 * pairs) // 2 + 0.5) / pairs, fronds)
    base = sample_paths(ribs, frond, t)
    forward = unit(sample_paths(ribs, frond, t + 0.02) - base)
    outward = across[frond] * np.tile([[1], [-1]], (fronds * pairs, 1))
    t, age = t[:, None], steps(fronds)
    length = (0.3 + 0.9 * np.sin(np.pi * t**0.85)) * _FORMS[variant].length / 4.4
    reach = length * unit(
        outward + (0.25 + t * t) * forward + 0.12 * random_vectors(random, len(t))
    )
    fall = length * _FORMS[variant].droop * (0.25 + 0.7 * age[frond, None]) * UP
    joints = 3 if detail == 0 else 2
    paths = bezier(base, base + 0.55 * reach, base + 0.85 * reach - fall, steps(joints))
    side = forward * _FORMS[variant].length / pairs * (0.33, 0.62, 0.6)[detail]
    exposure = 0.85 - 0.5 * age[frond] + random.uniform(-0.1, 0.1, len(t))
    green = shade_foliage(rgb(look.leaves) * (0.95, 0.9, 0.9), exposure)
    live = frond < fronds - 3
    withered = rgb(_WITHERED) * (0.5 + exposure[~live, None])
    parts = [
        _trunk(variant, ((64, 9, 1), (22, 5, 0.6), (5, 4, 0))[detail]),
        blades(paths[live], side[live, None], green[live]),
        blades(paths[~live], side[~live, None], withered, green=False),
    ]
    if detail < 2:
        stalk = blend(rgb(look.leaves) * (1.9, 1.5, 1), rgb(_WITHERED), 5 * age - 3.7)
        kept = slice(None, None, 1 + detail)
        width = 0.05 * (1 - 0.85 * steps(9))[kept]
        if detail:
            parts.append(blades(ribs[:, kept], across[:, None] * width[:-1, None], stalk, False))
        else:
            parts += [tubes(ribs, width[None], 3, stalk), _nuts(variant, 6, 14, 0.16)]
    return parts


def low_poly_palm(variant: int, detail: int, look: Look) -> list[Part]:
    fronds, joints = (11, 11, 8)[detail], (5, 5, 3)[detail]
    ribs, across = _ribs(variant, fronds, joints, -0.1)
    width = 0.9 * np.sin(np.pi * (0.04 + 0.92 * steps(joints)))[:-1, None]
    green = rgb(look.leaves) * (1.15 - 0.35 * steps(fronds)[:, None])
    trunk = _trunk(variant, ((10, 5, 1), (5, 4, 0.5), (4, 3, 0))[detail], girth=1.6)
    parts = [trunk.painted(trunk.colours * (1.5, 1.1, 0.7))]
    if detail:
        return [*parts, blades(ribs, across[:, None] * width, green)]
    # Two halves, which fold down from the midrib.
    for sign in (-1, 1):
        half = 0.5 * width * (sign * across[:, None] - 0.45 * UP)
        paths = ribs.copy()
        paths[:, :-1] += half
        parts.append(blades(paths, sign * half, green))
    return [*parts, _nuts(variant, 3, 8, 0.3)]
