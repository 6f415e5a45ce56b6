"""The shapes of broadleaf trees and bushes, as parameters for crowns.py."""

from dataclasses import replace

from .bark import WHITE
from .crowns import Form, grow, grow_bush
from .look import Look, rgb
from .parts import Part

_OAK = Form(
    seed=1, tops=((0.5, 0.2, 10.5),), trunk_radius=0.52, bole=2.4, centre=(0, 0, 8.4),
    radius=6.8, half_height=5.6, lobe_radius=1.9, crook=0.065, tint=(0.95, 0.95, 0.9),
)  # fmt: skip
_BEECH = Form(
    seed=2, tops=((-0.3, 0.2, 16),), trunk_radius=0.42, bole=3, centre=(0, 0, 11),
    radius=5.9, half_height=7.6, taper=0.25, depth=0.8, lobe_radius=1.9, crook=0.035,
    leaf_area=450, tint=(1.05, 1.08, 0.95), bark="#66625a",
)  # fmt: skip
_LEANING = Form(
    seed=3, tops=((2.6, 0.4, 12),), trunk_radius=0.45, bole=3.5, centre=(1.5, 0.2, 11),
    radius=6.7, half_height=4.2, taper=-0.15, depth=0.6, crook=0.06, leaf_area=370,
    tint=(0.88, 0.98, 1.1),
)  # fmt: skip

_BIRCH = Form(
    seed=4, tops=((0.3, 0.2, 13.5),), trunk_radius=0.18, bole=3, centre=(0.2, 0.1, 9.2),
    radius=3.3, half_height=5.5, taper=0.35, lobes=30, lobe_radius=1, depth=1.3, tufts=5,
    crook=0.035, counts=(9900, 1280, 250), leaf_area=115, droop=1.2, tint=(1.45, 1.4, 1.15),
    bark=WHITE, upper_bark="#8f897d",
)  # fmt: skip
_WEEPING_BIRCH = replace(
    _BIRCH, seed=5, tops=((1.6, -0.4, 11.5),), centre=(1.1, -0.3, 8), radius=3.8,
    half_height=4.3, taper=0.15, depth=1.7, droop=2, tint=(1.6, 1.45, 1.1),
)  # fmt: skip
_BIRCH_CLUMP = replace(
    _BIRCH, seed=6, tops=((2.1, 0.5, 11.8), (-1.9, 1.2, 10.8), (-0.4, -2, 11.3)),
    trunk_radius=0.13, centre=(0, 0, 8.8), radius=4.3, half_height=4.3, taper=0.1, leaf_area=135,
)  # fmt: skip

_ROUND_BUSH = Form(
    seed=7, tops=((0.5, 0.1, 1.2), (-0.4, 0.4, 1.1), (-0.1, -0.5, 1)), trunk_radius=0.035,
    bole=0, centre=(0, 0, 0.7), radius=1.35, half_height=1, taper=0.2, lobes=18,
    lobe_radius=0.5, depth=0.85, tufts=4, counts=(2440, 415, 91), leaf_area=14, slender=1.6,
)  # fmt: skip
_TALL_BUSH = replace(
    _ROUND_BUSH, seed=8, centre=(0, 0, 1), radius=1.2, half_height=1.2, taper=-0.1,
    depth=1.15, lobe_radius=0.42, droop=-0.6, slender=2, tint=(1.2, 1.15, 1),
)  # fmt: skip
_LOW_BUSH = replace(
    _ROUND_BUSH, seed=9, tops=((0.7, 0.1, 0.9), (-0.6, 0.5, 0.8), (-0.1, -0.7, 0.8)),
    centre=(0, 0, 0.5), radius=1.5, half_height=0.8, depth=0.7, tint=(0.9, 0.88, 1.25),
)  # fmt: skip


def broadleaf(variant: int, detail: int, look: Look) -> list[Part]:
    """Return an oak, a beech or a leaning tree."""
    return grow((_OAK, _BEECH, _LEANING)[variant], detail, rgb(look.leaves))


def birch(variant: int, detail: int, look: Look) -> list[Part]:
    """Return an upright birch, a weeping one or a clump of three."""
    return grow((_BIRCH, _WEEPING_BIRCH, _BIRCH_CLUMP)[variant], detail, rgb(look.leaves))


def bush(variant: int, detail: int, look: Look) -> list[Part]:
    """Return a round, a tall or a low bush."""
    return grow_bush((_ROUND_BUSH, _TALL_BUSH, _LOW_BUSH)[variant], detail, look)
