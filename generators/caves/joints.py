"""The land's two sets of upright joints, and the blocks into which they cut the rock.

The sets run at `JOINT_ANGLES` from the strike, as in the land's own outcrops. Joints of the first
set run on through all beds. Cross joints end at them and at bedding planes, like the gaps in
brickwork. Joint number i of a set lies at

    (i + 0.36 * hash(i)) * spacing,    with the hash from -1 to 1

metres from the map's corner. Rock falls away in whole blocks, so a wall is made of their faces.
Directions and points are x + iy. All constants were set by eye.
"""

from typing import NamedTuple

import numpy as np

from ..core import portable
from ..core.filtering import bilinear
from ..core.jit import kernel, leaf_kernel
from ..terrain.geology.rock import JOINT_ANGLES

# How far a joint strays from its even place, in spacings.
_JITTER = 0.36
# Cross joints lie this many times as far apart as those of the first set.
_CROSS_SPACING = 1.25
# One in so many joints may weather into a cleft.
_CLEFT_SPACING = 2
# A block stays or falls as if the wall lay up to so many spacings farther in or out.
_CHANCE = 0.3


class Joints(NamedTuple):
    """The two sets, in a form that kernels accept."""

    # The unit vectors along them, and the sine of the angle between those.
    first: complex
    second: complex
    sine: float
    spacing_m: float
    seed: int

    def along_and_across(self, headings: np.ndarray | complex) -> tuple[np.ndarray, np.ndarray]:
        """Return the direction along a joint that is nearest to each heading, and the other set."""
        ways = np.array([self.first, self.second, -self.first, -self.second])
        headings = np.asarray(headings)[..., None]
        nearest = (headings.real * ways.real + headings.imag * ways.imag).argmax(axis=-1)
        return ways[nearest], ways[(nearest + 1) % 4]


def new_joints(strike: float, spacing_m: float, seed: int) -> Joints:
    first, second = portable.cis(strike + np.array(JOINT_ANGLES)).tolist()
    sine = first.real * second.imag - first.imag * second.real
    return Joints(first, second, sine, float(spacing_m), seed % 2**31)


def components(offsets: np.ndarray, one: complex, other: complex) -> tuple[np.ndarray, np.ndarray]:
    """Return a and b for which `offsets` = a * one + b * other."""
    x, y, area = offsets.real, offsets.imag, one.real * other.imag - one.imag * other.real
    return (x * other.imag - y * other.real) / area, (y * one.real - x * one.imag) / area


@leaf_kernel
def _hash(key: int, index: int) -> int:
    """Mix two integers into 31 bits. No product overflows."""
    bits = (key + (index & 0xFFFFFF) * 0x2545F491) & 0x7FFFFFFF
    bits = (bits ^ bits >> 15) * 0x2C1B3C6D & 0x7FFFFFFF
    bits = (bits ^ bits >> 13) * 0x297A2D39 & 0x7FFFFFFF
    return bits ^ bits >> 16


@leaf_kernel
def _signed(key: int, index: int) -> float:
    return _hash(key, index) / 2**30 - 1


@leaf_kernel
def _between_joints(key: int, place: float) -> tuple[int, float, int, float, float]:
    """Find the nearest joint of one set to a place, which is counted in spacings.

    Return the index and the middle of the place's own block, those of the block beyond that joint,
    and the distance to the joint.
    """
    index = int(np.floor(place + 0.5))
    before = index - 1 + _JITTER * _signed(key, index - 1)
    joint = index + _JITTER * _signed(key, index)
    after = index + 1 + _JITTER * _signed(key, index + 1)
    if place - before < joint - place:
        index, before, joint, after = (
            index - 1,
            index - 2 + _JITTER * _signed(key, index - 2),
            before,
            joint,
        )
    elif after - place < place - joint:
        index, before, joint, after = (
            index + 1,
            joint,
            after,
            index + 2 + _JITTER * _signed(key, index + 2),
        )
    if place < joint:
        return index - 1, (before + joint) / 2, index, (joint + after) / 2, joint - place
    return index, (joint + after) / 2, index - 1, (before + joint) / 2, place - joint


@leaf_kernel
def nearest_blocks(joints: Joints, x: float, y: float, layer: int, found: np.ndarray) -> None:
    """Fill `found` [4, 4] with the four blocks of a layer around a point, its own first.

    Each row gets the x and y of the block's middle, the distance to it, and a random length by
    which it is firmer than others, all in metres.
    """
    one, other, size = joints.first, joints.second, joints.spacing_m
    long = _CROSS_SPACING * size
    strips = _between_joints(joints.seed, (y * one.real - x * one.imag) / size)
    along = (x * other.imag - y * other.real) / long
    for side in range(2):
        strip, middle = (strips[2], strips[3]) if side else (strips[0], strips[1])
        key = _hash(_hash(joints.seed + 1, strip), layer)
        shift = _signed(key, -7777)
        blocks = _between_joints(key, along + shift)
        for end in range(2):
            block, centre = (blocks[2], blocks[3]) if end else (blocks[0], blocks[1])
            a, b, row = (centre - shift) * long, middle * size, 2 * side + end
            found[row, 0] = (a * one.real + b * other.real) / joints.sine
            found[row, 1] = (a * one.imag + b * other.imag) / joints.sine
            found[row, 2] = max(side * strips[4] * size, end * blocks[4] * long)
            found[row, 3] = _CHANCE * size * _signed(key + 1, block)


@leaf_kernel
def firmness(joints: Joints, x: float, y: float, layer: int) -> float:
    """Return the random value from -1 to 1 of the block that holds a point."""
    one, other, size = joints.first, joints.second, joints.spacing_m
    strip = _between_joints(joints.seed, (y * one.real - x * one.imag) / size)[0]
    key = _hash(_hash(joints.seed + 1, strip), layer)
    along = (x * other.imag - y * other.real) / (_CROSS_SPACING * size)
    return _signed(key + 1, _between_joints(key, along + _signed(key, -7777))[0])


@leaf_kernel
def cleft(joints: Joints, x: float, y: float, half_width_m: float) -> float:
    """Return up to 1 on the few joints that have weathered open from top to bottom, and else 0."""
    deepest, size = 0.0, _CLEFT_SPACING * joints.spacing_m
    for number, way in enumerate((joints.first, joints.second)):
        key = _hash(joints.seed + 2, number)
        own, _, beyond, _, away = _between_joints(key, (y * way.real - x * way.imag) / size)
        opening = min(1.6 * _signed(key + 1, own + beyond) + 0.4, 1.0)
        deepest = max(deepest, max(opening, 0.0) * (1 - away * size / half_width_m))
    return deepest


@kernel
def outline_in_blocks(
    joints: Joints, distance_m: np.ndarray, corner: complex, cell_m: float
) -> np.ndarray:
    """Redraw the outline of a map of signed distances along joints. Each block goes by its middle.

    Return the signed distance to the new outline, which is exact up to a third of a spacing and
    at most one spacing.
    """
    size, found = joints.spacing_m, np.empty((4, 4))
    result = np.empty(distance_m.shape)
    for row in range(distance_m.shape[0]):
        for column in range(distance_m.shape[1]):
            nearest, is_inside = size, distance_m[row, column] > 0
            if abs(distance_m[row, column]) < 2.5 * size:
                x, y = corner.real + column * cell_m, corner.imag + row * cell_m
                nearest_blocks(joints, x, y, 0, found)
                for at in range(4):
                    u, v = found[at, 0] - corner.real, found[at, 1] - corner.imag
                    inside = bilinear(distance_m, u / cell_m, v / cell_m) > found[at, 3]
                    if at == 0:
                        is_inside = inside
                    elif inside != is_inside:
                        nearest = min(nearest, found[at, 2])
            result[row, column] = nearest if is_inside else -nearest
    return result
