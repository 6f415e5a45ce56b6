"""The one texture of all roads: a strip for each surface, for walls and for banks, side by side.

A strip spans a road's width and repeats along it. A mesh's colours multiply it. All constants are
set by eye.
"""

from functools import cache

import numpy as np

from ..algorithms.noise.perlin import perlin
from ..core.grid import Grid, smoothstep
from ..core.seeds import derive_seed
from ..core.srgb import parse, to_bytes, to_linear
from ..core.wrapping import Wrap
from ..schema.pavements import SURFACE_COLOURS, Surface

# The strips that follow those of the surfaces.
WALL, BANK = len(Surface), len(Surface) + 1
STRIP_M, REPEAT_M = 5, 10
# The mean brightness of the strip for banks, which is grey.
BANK_GREY = 0.5
_GRID = Grid(512, 256, STRIP_M / 256, wrap=Wrap(True, True))
# The share of a strip that is unused on each side, lest a blurred texture show its neighbour.
_GUTTER = 0.04
_Y, _X = (np.indices(_GRID.shape) + 0.5) * _GRID.cell_m
# From 0 on the centre line to 1 on the road's edges.
_OUTWARD = abs(2 * _X / STRIP_M - 1) / (1 - 2 * _GUTTER)


def strip_u(strip: int, across: np.ndarray) -> np.ndarray:
    """Return the texture's U for places from 0 to 1 across a strip."""
    return (strip - 1 + _GUTTER + (1 - 2 * _GUTTER) * across) / BANK


def _noise(name: str, scale_m: float, octaves: int = 1) -> np.ndarray:
    return perlin(_GRID, derive_seed(0, name), scale_m, octaves, 0.7)


def _ruts(name: str) -> np.ndarray:
    """Return 1 in the two tracks that wheels have worn, and 0 beside them."""
    off = abs(_OUTWARD - 0.4 + 0.03 * _noise(f"{name} sway", 3))
    return smoothstep(0.24, 0.06, off + 0.025 * _noise(f"{name} fray", 0.3, 2))


def _blocks(name: str, across: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Return the brightness of rounded stones in courses. The arguments count stones."""
    course, v = np.divmod(along + 0.05 * _noise(f"{name} courses", 0.9, 2), 1)
    chance = np.random.default_rng(derive_seed(0, name)).random((64, 64))
    course = course.astype(int) % round(float(along.max()))
    stone, u = np.divmod(across + 9 * chance[course, 0] + 0.05 * _noise(f"{name} joints", 0.4), 1)
    joint = smoothstep(0.1, 0.62, np.sqrt(16 * u * (1 - u) * v * (1 - v)))
    tone = 0.72 + 0.56 * chance[course, stone.astype(int) % round(float(across.max()))]
    return (0.3 + 0.7 * joint * tone) * (1 + 0.07 * _noise(f"{name} grain", 0.05))


def _coloured(surface: Surface, light: np.ndarray) -> np.ndarray:
    return (light / light.mean())[..., None] * to_linear(parse(SURFACE_COLOURS[surface]))[:3]


def _dirt() -> np.ndarray:
    ruts = _ruts("dirt")
    light = 1 + 0.28 * ruts + 0.07 * _noise("mud", 1.3, 4) + 0.07 * _noise("grit", 0.04)
    light += 0.35 * smoothstep(1.7, 2.2, _noise("pebbles", 0.08))
    weeds = smoothstep(0.2, 0, _OUTWARD) + smoothstep(0.72, 1.02, _OUTWARD)
    weeds = smoothstep(0.45, 1.1, weeds + 0.22 * _noise("weeds", 0.5, 4))[..., None]
    return _coloured(Surface.DIRT, light) * (1 - weeds * [0.45, 0.32, 0.5])


def _gravel() -> np.ndarray:
    ruts = _ruts("gravel")
    stones = 0.16 * _noise("chips", 0.045) + 0.3 * smoothstep(1.3, 1.9, _noise("stones", 0.08))
    light = 1 + 0.2 * ruts + 0.04 * _noise("dust", 1.6, 3) + stones * (1 - 0.6 * ruts)
    light *= 1 - 0.25 * smoothstep(0.8, 1.05, _OUTWARD + 0.06 * _noise("verge", 0.6, 3))
    return _coloured(Surface.GRAVEL, light)


def _cobbles() -> np.ndarray:
    setts = _blocks("setts", _X * 24 / STRIP_M, _Y * 60 / REPEAT_M)
    kerb = 1.15 * _blocks("kerb", _Y * 20 / REPEAT_M, (_OUTWARD - 0.88).clip(0) / 0.13)
    light = np.where(_OUTWARD > 0.88, kerb, setts * (1 + 0.12 * _ruts("setts")))
    return _coloured(Surface.COBBLES, light * (1 + 0.06 * _noise("soil", 1.5, 2)))


def _asphalt() -> np.ndarray:
    light = 1 + 0.1 * _ruts("tar") + 0.04 * _noise("patches", 2, 3) + 0.09 * _noise("tar", 0.04)
    lines = smoothstep(0.028, 0.018, abs(_OUTWARD - 0.88))
    lines += smoothstep(0.028, 0.018, _OUTWARD) * (_Y < 3)
    paint = (lines * (0.85 + 0.1 * _noise("wear", 0.2, 2)).clip(0, 1))[..., None]
    return _coloured(Surface.ASPHALT, light) * (1 - paint) + 0.62 * paint


def _grey(light: np.ndarray) -> np.ndarray:
    return (BANK_GREY * light / light.mean())[..., None].repeat(3, axis=-1)


@cache
def paving_texture() -> np.ndarray:
    """Return sRGB bytes and alpha, with row 0 at the bottom."""
    wall = _blocks("wall", _Y * 12 / REPEAT_M, _X * 12 / STRIP_M)
    bank = 1 + 0.1 * _noise("tufts", 0.6, 3) + 0.13 * _noise("rubble", 0.09, 2)
    strips = _dirt(), _gravel(), _cobbles(), _asphalt(), _grey(wall), _grey(bank)
    rgb = to_bytes(np.hstack(strips))
    return np.pad(rgb, ((0, 0), (0, 0), (0, 1)), constant_values=255)
