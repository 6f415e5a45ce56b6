"""Patches of grass, flowers and reeds."""

import numpy as np

from .look import Look, blend, rgb
from .parts import Part, batch, blades, fan, tubes
from .vectors import UP, bezier, cross, heading, norm, spiral, steps, unit, xyz

_ROOT = 0.15
_STRAW = "#a39463"


class _Shoots:
    """Curved shoots in a round patch.

    A smaller `count` gives the first shoots of a larger one, so that levels of detail match.
    """

    def __init__(self, seed: int, count: int, radius: float, height: float, lean: float) -> None:
        draws = np.random.default_rng(seed).random((count, 6)).T
        # A low-discrepancy sequence covers the patch evenly for any count.
        out = ((0.3 + 0.7549 * np.arange(count)) % 1) ** 0.6
        foot = radius * (out[:, None] * spiral(count, seed) + 0.15 * heading(7 * draws[0]))
        # Lower and sparser at the rim, so that neighbouring patches blend.
        tall = (height * (0.58 + 0.42 * draws[1]) * (1 - 0.25 * out**2))[:, None]
        away = unit(heading(6.3 * draws[2]) + 0.7 * foot / radius)
        bend = lean * (0.15 + draws[3, :, None] ** 1.5)
        self.foot, self.tall = foot, tall
        self.via = foot + tall * (0.35 * bend * away + 0.9 * UP)
        self.tip = foot + tall * (bend * away + (1 - 0.3 * bend**2) * UP)
        self.across = unit(cross(away, UP) + 0.8 * heading(6.3 * draws[4]))
        self.variation = draws[5]

    def paths(self, joints: int) -> np.ndarray:
        paths = bezier(self.foot, self.via, self.tip, steps(joints))
        # Outer shoots reach deeper, since on a slope their ground may lie well below the centre.
        depth = _ROOT + 0.5 * norm(self.foot)[:, None]
        rise = paths[:, 1] - paths[:, 0]
        paths[:, 0] -= depth * (UP + (0.8 * rise / rise[:, 2:]).clip(-0.45, 0.45) * (1, 1, 0))
        return paths

    def blades(self, joints: int, width: float, colour: np.ndarray, green: bool = True) -> Part:
        """Return blades that are dark at the ground and light at the tip."""
        taper = 0.5 * width * (1 - 0.4 * steps(joints)[:-1, None] ** 2)
        if joints == 2:
            # A single triangle has already narrowed where it leaves the ground.
            taper = 1.5 * taper
        faces = 2 * joints - 3
        height = (np.arange(faces) // 2 + 0.5) / (joints - 1)
        shade = (0.62 + 0.85 * height)[:, None] * (0.82 + 0.36 * self.variation[:, None, None])
        colours = np.atleast_2d(colour)[:, None] * shade
        return blades(self.paths(joints), self.across[:, None] * taper, colours, green)

    def heads(self, length: float, width: float, colour: np.ndarray) -> Part:
        """Return a slim diamond on the end of each shoot."""
        ahead = length * unit(self.tip - self.via + 0.3 * self.tall * UP)
        side = 0.5 * width * self.across
        corners = -0.2 * ahead, 0.2 * ahead + side, 0.8 * ahead, 0.2 * ahead - side
        return batch(self.tip[:, None] + np.stack(corners, axis=1), fan(4), colour)


def grass(variant: int, detail: int, look: Look) -> list[Part]:
    """Return a patch of grass. The natural style adds dry blades and seed heads."""
    height, lean, stalks = ((0.4, 0.65, 4), (0.3, 0.9, 2), (0.47, 0.5, 8))[variant]
    green = rgb(look.grass)
    if look.low_poly:
        count, joints, width = ((34, 3, 0.055), (24, 3, 0.07), (32, 2, 0.09))[detail]
        return [_Shoots(variant, count, 0.32, 1.1 * height, lean).blades(joints, width, green)]
    count, joints, width = ((172, 3, 0.011), (128, 2, 0.026), (38, 2, 0.08))[detail]
    # A straight blade hides less at its top than one that bends over, so it stands taller.
    shoots = _Shoots(variant, count, 0.34, height * (1 + 0.05 * detail), lean)
    hue = blend(green * (0.85, 1.08, 0.75), green * (1.25, 1.22, 0.9), 7 * shoots.variation % 1)
    parts = [shoots.blades(joints, width, hue)]
    dry = _Shoots(10 + variant, (14, 10, 2)[detail], 0.33, 0.8 * height, 1)
    parts.append(dry.blades(joints, 0.7 * width, 0.8 * rgb(_STRAW), green=False))
    if detail < 2:
        seeding = _Shoots(20 + variant, stalks // (1 + detail), 0.3, height + 0.02, 0.25)
        parts.append(seeding.blades(joints, 0.004, rgb(_STRAW), green=False))
        parts.append(seeding.heads(0.06, 0.013, rgb(_STRAW)))
    return parts


def _blossoms(stems: _Shoots, variant: int, petals: int, radius: float) -> list[Part]:
    """Return flowers of separate petals around an eye, or, without petals, plain squares."""
    colour = rgb(("#ebe9df", "#e6bf2e", "#8460bd")[variant]) * (
        0.8 + 0.25 * stems.variation[:, None]
    )
    facing = unit(UP + 0.6 * heading(40 * stems.variation))
    u = unit(cross(facing, stems.across))
    size = radius * (0.8 + 0.4 * stems.variation[:, None, None])
    axes = size * np.stack([u, cross(facing, u), facing], axis=1)
    centre = stems.tip[:, None]
    square = heading(np.pi / 2 * np.arange(4))
    if not petals:
        return [batch(centre + square @ axes, fan(4), colour)]
    cup = (0.1, 0.45, 0.9)[variant]
    angle = 2 * np.pi / petals * (np.arange(petals)[:, None] + (0, -0.42, 0, 0.42))
    reach = np.array([0, 0.8, 1.1, 0.8])
    points = xyz(reach * np.cos(angle), reach * np.sin(angle), cup * reach**2).reshape(-1, 3)
    corolla = (centre + points @ axes).reshape(-1, 4, 3)
    eye = rgb(("#dfae25", "#b97d1c", "#e3cf7a")[variant])
    return [
        batch(corolla, fan(4), colour.repeat(petals, axis=0)),
        batch(centre + (0.34 * square + (0.08 + 0.3 * cup) * UP) @ axes, fan(4), eye),
    ]


def flowers(variant: int, detail: int, look: Look) -> list[Part]:
    """Return a patch of white, yellow or purple flowers."""
    # Per level of detail: flowers, petals each, flower radius, leaves, leaf width, joints per leaf.
    natural = (
        (28, 6, 0.027, 40, 0.018, 3),
        (28, 0, 0.028, 60, 0.022, 2),
        (10, 0, 0.045, 10, 0.09, 2),
    )
    chunky = (8, 5, 0.085, 14, 0.06, 3), (7, 5, 0.09, 12, 0.1, 2), (7, 0, 0.09, 12, 0.1, 2)
    sizes = chunky if look.low_poly else natural
    count, petals, radius, blade_count, width, joints = sizes[detail]
    green = rgb(look.grass) * (0.8, 1.05, 0.75)
    stems = _Shoots(30 + variant, count, 0.32, (0.5, 0.43, 0.55)[variant], 0.25)
    return [
        _Shoots(40 + variant, blade_count, 0.28, 0.3, 0.8).blades(joints, width, green),
        stems.blades(joints, 0.3 * width, green),
        *_blossoms(stems, variant, petals, radius),
    ]


def reeds(variant: int, detail: int, look: Look) -> list[Part]:
    """Return a clump of cattails, or of common reed for `variant` 1."""
    height, lean = ((2.1, 0.3), (2, 0.25), (1.8, 0.4))[variant]
    natural = (58, 5, 0.03), (36, 3, 0.052), (27, 2, 0.085)
    chunky = (20, 4, 0.1), (16, 3, 0.13), (16, 2, 0.15)
    count, joints, width = (chunky if look.low_poly else natural)[detail]
    green = 0.55 * (rgb(look.grass) + rgb(look.leaves))
    parts = [_Shoots(50 + variant, count, 0.36, height, lean).blades(joints, width, green)]
    if not look.low_poly:
        dry = _Shoots(60 + variant, count // 8, 0.36, 0.7 * height, 0.35)
        parts.append(dry.blades(joints, width, 0.8 * rgb(_STRAW), green=False))
    if variant == 1:
        # Common reed carries plumes instead of cattails.
        stems = _Shoots(70, (16, 6, 3)[detail], 0.3, 2.15, 0.15)
        plumes = stems.heads(0.3, 0.04 + 0.4 * width, rgb("#8f7b63"))
        return [*parts, plumes, stems.blades(min(joints, 3), 0.35 * width, green)]
    stems = _Shoots(70 + variant, (5, 3, 3)[detail], 0.36, 1.02 * height, 0.14)
    parts.append(stems.blades(min(joints, 3), 0.35 * width, green))
    brown, radius = rgb("#553823"), 0.05 if look.low_poly else 0.02
    if detail:
        return [*parts, stems.heads(0.28, 3.5 * radius, brown)]
    paths = stems.tip[:, None] + np.array([-0.12, -0.08, 0.14, 0.18])[:, None] * UP
    return [*parts, tubes(paths, radius * np.array([[0.2, 1, 1]]), 4, brown)]
