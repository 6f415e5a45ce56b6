"""The animals of herds, as one quadruped in different proportions."""

from typing import NamedTuple

import numpy as np

from ...schema.play_kinds import VARIANTS, Resource
from ..plants.look import blend, rgb
from ..plants.parts import Part, unit_sphere
from ..plants.vectors import steps
from .palette import BONE, IRON, TIMBER
from .shapes import limb

# Polylines of one side's horns, from the top of the head, in head lengths. They are mirrored.
_Horns = tuple[tuple[tuple[float, float, float], ...], ...]
_COW: _Horns = (((0.1, 0, 0), (0.45, 0, 0.08), (0.58, -0.12, 0.35), (0.5, -0.2, 0.55)),)
_SWEPT: _Horns = (((0.1, 0, 0), (0.15, 0.15, 0.5), (0.25, 0.55, 0.8), (0.35, 0.95, 0.75)),)
_LYRE: _Horns = (((0.1, 0, 0), (0.3, 0.25, 0.7), (0.22, 0.5, 1.3), (0.3, 0.55, 1.9)),)
_TUSKS: _Horns = (((0.1, -0.6, -0.6), (0.22, -0.68, -0.5), (0.24, -0.66, -0.3)),)
_ANTLERS: _Horns = (
    ((0.1, 0, 0), (0.55, 0.35, 0.7), (0.8, 0.4, 1.4), (0.6, 0.1, 2)),
    ((0.2, 0.08, 0.18), (0.3, -0.3, 0.4), (0.3, -0.5, 0.7)),
    ((0.55, 0.35, 0.7), (0.65, -0.05, 0.95), (0.62, -0.2, 1.25)),
    ((0.8, 0.4, 1.4), (1, 0.65, 1.65), (1.05, 0.7, 1.95)),
)


class _Proportions(NamedTuple):
    """An animal's measures in metres. `height` is that of its back, and `leg` is a radius."""

    height: float
    length: float
    body_radius: float
    neck: float
    # How steeply the neck rises, in radians.
    neck_angle: float
    head: float
    leg: float
    tail: float
    horns: _Horns = ()
    hump: float = 0
    # Where the hump is, from the chest at 0 to the rump at 1.
    hump_at: float = 0.25
    mane: bool = False


_PROPORTIONS = {
    "cattle": _Proportions(1.4, 1.85, 0.43, 0.55, 0.3, 0.52, 0.085, 0.85, _COW),
    "horse": _Proportions(1.5, 1.65, 0.35, 0.9, 0.85, 0.6, 0.068, 0.95, mane=True),
    "sheep": _Proportions(0.82, 1.05, 0.29, 0.32, 0.6, 0.28, 0.04, 0.22),
    "camel": _Proportions(1.9, 1.8, 0.41, 1.25, 0.65, 0.5, 0.07, 0.6, hump=0.5, hump_at=0.52),
    "reindeer": _Proportions(1.15, 1.4, 0.3, 0.55, 0.45, 0.4, 0.05, 0.15, _ANTLERS),
    "deer": _Proportions(1.1, 1.2, 0.24, 0.62, 0.95, 0.34, 0.04, 0.15, _ANTLERS),
    "goat": _Proportions(0.78, 0.9, 0.2, 0.38, 0.9, 0.26, 0.036, 0.12, _SWEPT),
    "boar": _Proportions(0.85, 1.25, 0.31, 0.25, -0.1, 0.5, 0.052, 0.25, _TUSKS, 0.09),
    "bison": _Proportions(1.55, 2.1, 0.5, 0.5, -0.15, 0.58, 0.1, 0.55, _COW, 0.38),
    "zebra": _Proportions(1.3, 1.5, 0.33, 0.72, 0.8, 0.52, 0.062, 0.7, mane=True),
    "yak": _Proportions(1.4, 1.95, 0.53, 0.5, 0.05, 0.52, 0.1, 0.85, _COW, 0.2),
    "antelope": _Proportions(0.98, 1.1, 0.21, 0.55, 1, 0.3, 0.033, 0.25, _LYRE),
}
# Fractions of the body's length from the chest, and its relative radius at each.
_BODY_PROFILE = (0, 0.05, 0.2, 0.45, 0.68, 0.85, 0.96, 1), (0, 0.62, 0.98, 1.04, 0.9, 0.94, 0.6, 0)
# How far the legs reach below the ground.
_SUNK_M = 0.12


def _subdivided_limb(path: np.ndarray, radii: list[float], coat: np.ndarray, sides: int) -> Part:
    """Return a limb with two extra rings between joints, so that it can be striped."""
    t, joints = steps(3 * len(path) - 2), steps(len(path))
    line = np.column_stack([np.interp(t, joints, axis) for axis in path.T])
    return limb(line, np.interp(t, joints, [*radii, radii[-1] * 0.6]), coat, sides)


def _body(sizes: _Proportions, coat: np.ndarray) -> Part:
    t = steps(21)
    hump = sizes.hump / 2 * np.exp(-(((t - sizes.hump_at) / 0.2) ** 2))
    radii = sizes.body_radius * np.interp(t, *_BODY_PROFILE) + hump * (t > 0)
    z = sizes.height - sizes.body_radius + hump + 0.15 * sizes.body_radius * t
    body = limb(np.column_stack([0 * t, (t - 0.5) * sizes.length, z]), radii, coat, 8)
    body.vertices[:, 0] *= 0.8 / (1 + sizes.hump / 2)
    return body


def _legs(sizes: _Proportions, coat: np.ndarray) -> list[Part]:
    top, parts = sizes.height - 0.75 * sizes.body_radius, []
    for side in (-1, 1):
        for y, bend in ((-0.31, -0.02), (0.35, 0.11)):
            stride = 0.05 * side * np.sign(y)
            along = np.array(
                [0, -0.2 * bend, bend + stride / 2, 0.7 * bend + stride, bend / 2 + stride]
            )
            z = np.array([top, 0.66 * top, 0.4 * top, 0.08 * top, -_SUNK_M])
            x = side * sizes.body_radius * np.array([0.32, 0.46, 0.45, 0.45, 0.45])
            path = np.column_stack([x, y * sizes.length + along * top, z])
            radii = [0.5 * sizes.body_radius, 1.45 * sizes.leg, 0.85 * sizes.leg, 0.75 * sizes.leg]
            leg = _subdivided_limb(path, radii, coat, 5)
            parts.append(leg.painted(blend(coat, IRON, 1.3 - 9 * leg.centres()[:, 2] / top)))
    return parts


def _head(sizes: _Proportions, neck_top: np.ndarray, coat: np.ndarray) -> list[Part]:
    size = sizes.head
    line = [
        (0, 0.14, 0.04),
        (0, 0.03, -0.03),
        (0, -0.25, -0.2),
        (0, -0.72, -0.56),
        (0, -0.8, -0.63),
    ]
    head = limb(neck_top + size * np.array(line), size * np.array([0, 0.23, 0.27, 0.15]), coat, 6)
    parts = [head.painted(blend(coat, IRON, (neck_top[1] - head.centres()[:, 1]) / size * 2 - 0.8))]
    crown, (points, faces) = neck_top + size * np.array([0, -0.05, 0.12]), unit_sphere(5)
    for mirror in np.array([(-size, size, size), (size, size, size)]):
        ear = np.array([(0.12, 0.05, -0.05), (0.27, 0.1, 0.08), (0.42, 0.14, 0.2)])
        parts.append(limb(crown + ear * mirror, (0.04 * size, 0.08 * size), 0.8 * coat, 4))
        parts.append(
            Part(crown + mirror * (0.21, -0.24, -0.22) + 0.05 * size * points, faces, IRON)
        )
        for horn in sizes.horns:
            radii = size * np.linspace(0.075, 0.045, len(horn) - 1)
            parts.append(limb(crown + np.array(horn) * mirror, radii, 0.55 * BONE, 4))
    return parts


def _add_stripes(part: Part, ring_size: int) -> Part:
    is_dark = part.faces[:, :1] // ring_size % 2 == 1
    return part.painted(np.where(is_dark, 0.6 * IRON, part.colours))


def animal(variant: int) -> list[Part]:
    """Return one animal of the species `VARIANTS[Resource.ANIMAL][variant]`."""
    name, colour = VARIANTS[Resource.ANIMAL][variant][:2]
    sizes, coat = _PROPORTIONS[name], 0.7 * rgb(colour) + 0.015
    chest = np.array([0, -0.33 * sizes.length, sizes.height - 0.85 * sizes.body_radius])
    ahead = (sizes.neck + 0.1 * sizes.length) * np.array(
        [0, -np.cos(sizes.neck_angle), np.sin(sizes.neck_angle)]
    )
    sag = np.array([0, -0.15, -0.3]) * (name == "camel")
    neck_top = chest + ahead + (0, 0, 0.25 * sizes.body_radius)
    line = np.array([chest, (chest + neck_top) / 2 + sag, neck_top, neck_top + 0.08 * ahead])
    slim = 0.25 * sizes.head
    radii = [0.8 * sizes.body_radius, 0.3 * sizes.body_radius + 0.5 * slim, slim]
    body, neck, legs = (
        _body(sizes, coat),
        _subdivided_limb(line, radii, coat, 8),
        _legs(sizes, coat),
    )
    neck.vertices[:, 0] *= 0.75
    if name == "zebra":
        body, neck, legs = (
            _add_stripes(body, 8),
            _add_stripes(neck, 8),
            [_add_stripes(e, 5) for e in legs],
        )
    rump = np.array([0, 0.46 * sizes.length, sizes.height - 0.4 * sizes.body_radius])
    fall = sizes.tail * np.array([(0, 0, 0), (0, 0.22, -0.2), (0, 0.26, -0.7), (0, 0.24, -1)])
    hair, thick = (0.5 * TIMBER, 0.075) if sizes.mane else (0.7 * coat, 0.035)
    parts = [body, neck, *legs, limb(rump + fall, (0.035, thick, 1.2 * thick), hair)]
    if sizes.mane:
        crest = line + np.array([0, 0.7, 0.7]) * np.array([*radii, 0.5 * slim])[:, None]
        parts.append(limb(crest, (0.04, 0.07, 0.06), hair, 4))
    return parts + _head(sizes, neck_top, 2 * TIMBER if name == "sheep" else coat)
