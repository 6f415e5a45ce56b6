"""A saguaro, a clump of organ pipes and a prickly pear."""

from functools import cache

import numpy as np

from .look import Look, blend, rgb
from .parts import Part, batch, fan, hull, tubes
from .vectors import UP, bezier, cross, heading, norm, spiral, steps, unit

# Joints, sides and whether there are ribs, by level of detail.
_Tessellation = tuple[int, int, bool]


def _columns(
    start: np.ndarray,
    end: np.ndarray,
    radius: float,
    tessellation: _Tessellation,
    green: np.ndarray,
) -> Part:
    """Return stems that swing out from `start`, and then stand upright to a round tip."""
    joints, sides, ribbed = tessellation
    rounded = 2 if joints > 6 else 1
    elbow = end * (1, 1, 0) + start * UP
    t = steps(joints - rounded) ** 1.5
    paths = bezier(start, elbow + 0.03 * (end - elbow), end, t)
    girth = 0.8 + 0.2 * np.sin(2.6 * t**0.8) + 0.04 * np.cos(17 * t)
    lift, narrow = ([0.7], [0.0]) if rounded == 1 else ([0.6, 0.85], [0.62, 0])
    cap = end[:, None] + radius * np.array(lift)[:, None] * UP
    rib = ribbed * (np.arange(sides) % 2 - 0.5)
    # A polygon of few sides is thinner than the circle through its corners.
    radius *= 1 + 2.5 / sides**2
    radii = radius * np.append(girth, narrow)[None, :, None] * (1 + 0.3 * rib)
    part = tubes(np.concatenate([paths, cap], axis=1), radii, sides, green)
    corner = part.faces[:, 0] % (len(part.vertices) // len(end))
    z = part.centres()[:, 2] / end[:, 2].max()
    # The foot turns to cork with age.
    colours = blend(rgb("#6a5f48"), green, 0.5 + 5 * z) * (0.9 + 0.25 * z[:, None])
    return part.painted(colours * (1 + 0.5 * rib[corner % sides, None]))


def _saguaro(detail: int, low_poly: bool, green: np.ndarray) -> list[Part]:
    trunk = ((10, 24, True), (6, 8, False), (3, 5, False))
    arms = ((10, 20, True), (6, 6, False), (4, 3, False))
    if low_poly:
        trunk = ((5, 7, False), (4, 6, False), (3, 3, False))
        arms = ((6, 6, False), (5, 5, False), (4, 3, False))
    count, radius = (2, 0.45) if low_poly else (3, 0.33)
    start = np.array([[0, 0, 2.1], [0, 0, 2.8], [0, 0, 3.4]])
    end = np.array([[1.15, 0.1, 4.6], [-1, 0.45, 5.3], [-0.2, -0.95, 4.7]])
    return [
        _columns(-0.5 * UP[None], np.array([[0.04, 0, 6.4]]), radius, trunk[detail], green),
        _columns(start[:count], end[:count], 0.75 * radius, arms[detail], green),
    ]


def _organ_pipes(detail: int, low_poly: bool, green: np.ndarray) -> list[Part]:
    count = 4 if low_poly else 6
    tessellations = ((9, 16, True), (6, 5, False), (3, 3, False))
    if low_poly:
        tessellations = ((6, 6, False), (4, 5, False), (3, 3, False))
    outward = spiral(count) * (0.25 + 0.6 * steps(count)[:, None] ** 0.6)
    end = outward + np.array([3.5, 2.6, 3.1, 1.7, 2.7, 1.2])[:count, None] * UP
    return [
        _columns(
            0.2 * outward - 0.3 * UP, end, 0.26 if low_poly else 0.17, tessellations[detail], green
        )
    ]


@cache
def _pad(rim: int, inner: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices and faces of a prickly pear's pad, which runs from 0 to 1 along x."""
    points = heading(2 * np.pi * np.arange(rim) / rim)
    faces = fan(rim)
    if inner:
        ring = 0.62 * (inner > 1) * heading(2 * np.pi * (np.arange(inner) + 0.3) / inner)
        points = np.concatenate([points, ring + 0.6 * UP, ring - 0.6 * UP])
        faces = hull(points)
    points[:, 1] *= (1 + 0.22 * points[:, 0]) * (1 + 6 / rim**2)
    return points * (0.5, 0.38, 0.11) + (0.5, 0, 0), faces


def _prickly_pear(detail: int, low_poly: bool, green: np.ndarray) -> list[Part]:
    random = np.random.default_rng(41)
    roots, tiers, size = (3, (3, 3), 0.85) if low_poly else (4, (8, 8, 3), 0.58)
    base, ahead = 0.2 * spiral(roots) - 0.2 * UP, unit(0.4 * spiral(roots) + UP)
    rows = []
    for count in (*tiers, 0):
        side = unit(cross(ahead, heading(random.uniform(0, 6.3, len(base)))))
        rows.append((base, size * np.stack([ahead, side, cross(ahead, side)], axis=1)))
        # New pads bud from the shoulders of the last ones, to the left and right in turn.
        parent = np.arange(count) % len(base)
        lean = side[parent] * np.where(np.arange(count) < len(base), 1, -1)[:, None]
        base = base[parent] + size * (0.86 * ahead[parent] + 0.18 * lean)
        ahead = unit(ahead[parent] + 0.8 * lean + 0.7 * UP)
        size *= 0.93
    base, axes = (np.concatenate(column) for column in zip(*rows, strict=True))
    tessellations = ((8, 1), (6, 1), (6, 0)) if low_poly else ((14, 6), (6, 1), (4, 0))
    points, faces = _pad(*tessellations[detail])
    shade = 0.8 + 0.35 * base[:, 2] + random.uniform(-0.1, 0.1, len(base))
    parts = [batch(base[:, None] + points @ axes, faces, green * shade[:, None])]
    if detail == 0:
        young = slice(-tiers[-1], None)
        tip, ahead = base[young] + 0.95 * axes[young, 0], axes[young, 0]
        paths = tip[:, None] + np.array([0, 0.17, 0.2])[:, None] * ahead[:, None]
        parts.append(tubes(paths, norm(ahead)[:, None] * (0.04, 0.08), 5, rgb("#86384a")))
    return parts


def cactus(variant: int, detail: int, look: Look) -> list[Part]:
    """Return a saguaro, an organ pipe cactus or a prickly pear."""
    # Wax makes the skin greyer than a leaf.
    green = rgb(look.leaves) * (0.9, 1, 1.5) if look.low_poly else 0.75 * rgb(look.leaves) + 0.035
    return (_saguaro, _organ_pipes, _prickly_pear)[variant](detail, look.low_poly, green)
