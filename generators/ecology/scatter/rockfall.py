"""Rockfall: blocks break from cliffs, and roll until friction has used up their energy.

Small blocks are common and large ones rare. With the size s, and the drop h over a run x:

    number larger than s = per_hectare * (s / smallest)^-2.5      for each hectare of cliff
    energy height E      : dE = dh - (friction + E / (14 s)) dx     the block stops where E is 0
    friction             = 0.82 for the smallest, down to 0.56 for blocks of six times that size

The last term is the loss to impacts, which small blocks feel most (Voellmy 1955). Scree lies at a
slope of 0.675, so small blocks lodge on it and large ones roll to its toe. A block turns downhill,
the more slowly the more energy it has, and never rests on a cliff. Its source and size are hashes
of the seed and the place. Lengths are in metres. The exponent and the friction lie within what is
measured in the field, and the other constants are set by eye.
"""

from dataclasses import dataclass

import numpy as np
from numba import prange

from ...algorithms.mesh.surface import Lattice
from ...core import portable
from ...core.filtering import bilinear
from ...core.grid import Grid, smoothstep
from ...core.jit import parallel_kernel
from ...core.settings import Settings, degrees, metres, number, setting
from ...schema.species import BOULDER_TILTS_DEGREES
from .clusters import Points

# The width of the smallest boulder. Smaller stones are the species `rock`.
SMALLEST_M = 1.6
_EXPONENT, _MOST_FRICTION, _LEAST_FRICTION = 2.5, 0.82, 0.56
# The height of fall that a block has to spend as it topples, and the longest run.
_TOPPLING_M, _LONGEST_M = 2, 1500
# Impacts take most of a block's energy over a run of so many times its width.
_DRAG_WIDTHS = 14
_F = np.float32


_ANY = {"only_if": (("boulders.amount", True),)}


@dataclass(frozen=True)
class BoulderSettings(Settings):
    section = "boulders"

    amount: float = number(
        60, 0, 2000, "Boulders", "How many fall from a hectare of cliff", unit="per ha"
    )
    largest_m: float = metres(
        12, 2, 40, "Largest", "The width of the largest, which are rare", **_ANY
    )
    cliff_degrees: float = degrees(45, 35, 80, "Cliff Angle", "Steeper land sheds boulders", **_ANY)
    runout: float = number(
        1, 0.5, 2, "Runout", "How far they roll. 1 is as far as real ones do", **_ANY
    )
    mask: str = setting(
        "file", "", "Boulder Mask", "An image over the map. Boulders lie only under white", **_ANY
    )


@parallel_kernel
def _roll(
    height: np.ndarray,
    wraps: np.ndarray,
    cell_m: float,
    steepest: float,
    friction: np.ndarray,
    drag: np.ndarray,
    places: np.ndarray,
) -> None:
    """Move rows of x and y, in cells of the closed map `height`, to where the blocks rest.

    Those that leave the map, or never rest, get an x of -1.
    """
    length, width = height.shape[0] - 1, height.shape[1] - 1
    for n in prange(len(places)):
        x, y = places[n, 0], places[n, 1]
        z, energy, east, north = bilinear(height, x, y), float(_TOPPLING_M), 0.0, 0.0
        places[n, 0] = -1
        for _ in range(int(2 * _LONGEST_M / cell_m) + 4):
            dx = (bilinear(height, x - 0.5, y) - bilinear(height, x + 0.5, y)) / cell_m
            dy = (bilinear(height, x, y - 0.5) - bilinear(height, x, y + 0.5)) / cell_m
            if energy <= 0 and dx * dx + dy * dy < steepest * steepest:
                places[n, 0], places[n, 1] = x, y
                break
            # Over half a cell, gravity bends the path by slope * run / (2 * energy height).
            inertia = 4 * max(energy, 0.0) / cell_m
            east, north = inertia * east + dx, inertia * north + dy
            speed = np.sqrt(east * east + north * north) + 1e-9
            east, north = east / speed, north / speed
            loss = friction[n] * cell_m / 2 - (z - bilinear(height, x + east / 2, y + north / 2))
            loss += energy * drag[n]
            # The last step ends where the energy does.
            share = energy / loss if 0 < energy < loss else 1.0
            x, y = x + share * east / 2, y + share * north / 2
            x, y = x % width if wraps[1] else x, y % length if wraps[0] else y
            if not (0 <= x < width - 1e-3 and 0 <= y < length - 1e-3):
                break
            z, energy = bilinear(height, x, y), max(energy - loss, 0.0)


def shedding(settings: BoulderSettings, slope: np.ndarray, cell_m: float) -> np.ndarray:
    """Return the number of boulders that each sample sheds, from its slope in degrees."""
    cliff = smoothstep(settings.cliff_degrees, settings.cliff_degrees + 10, slope)
    return cliff * _F(settings.amount * cell_m * cell_m / 10_000)


def widths_m(settings: BoulderSettings, points: Points, share: float) -> np.ndarray:
    """Return the blocks' widths. `points` were drawn for this share of the density.

    The lowest ranks are the largest, so a smaller share leaves out small blocks and changes none.
    """
    rare = float(portable.power(SMALLEST_M / settings.largest_m, _EXPONENT))
    ranks = points.rank.astype(float) * (share * (1 - rare)) + rare
    return SMALLEST_M * portable.power(ranks, -1 / _EXPONENT)


def share_above(settings: BoulderSettings, width_m: float) -> float:
    """Return the share of all blocks that are wider than this. It undoes `widths_m`."""
    rare, own = portable.power(SMALLEST_M / np.array([settings.largest_m, width_m]), _EXPONENT)
    return float(np.clip((own - rare) / (1 - rare), 0, 1))


def run_out(
    settings: BoulderSettings,
    height: np.ndarray,
    grid: Grid,
    sources: np.ndarray,
    width_m: np.ndarray,
    steepest_degrees: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the blocks that come to rest on the map, and their rows of x and y."""
    large = np.minimum(portable.log(width_m / SMALLEST_M) / portable.log(6.0), 1)
    friction = (_MOST_FRICTION + (_LEAST_FRICTION - _MOST_FRICTION) * large) / settings.runout
    steepest = float(portable.tan(0.9 * steepest_degrees * np.pi / 180))
    places = np.array(sources, float, order="C") / grid.cell_m
    closed = np.array(grid.wrap.close(height), _F, order="C")
    drag = 1 - portable.exp(-grid.cell_m / 2 / (_DRAG_WIDTHS * width_m))
    _roll(closed, np.array(grid.wrap), grid.cell_m, steepest, friction, drag, places)
    resting = np.flatnonzero(places[:, 0] >= 0)
    return resting, (places[resting] * grid.cell_m).astype(_F)


def yaws(height: np.ndarray, grid: Grid, places: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """Return the yaws that lay the blocks on the ground.

    Each variant of the model leans toward its x by one of `BOULDER_TILTS_DEGREES`. So a block faces
    downhill, and the last digits of its yaw, which choose its variant, are set by the slope.
    """
    ground, (x, y) = Lattice(grid.wrap.close(height), grid.cell_m), places.T
    falls = []
    for east, north in ((grid.cell_m / 2, 0), (0, grid.cell_m / 2)):
        ends = (
            ((x + way * east).clip(0, grid.width_m), (y + way * north).clip(0, grid.length_m))
            for way in (-1, 1)
        )
        behind, ahead = (ground.heights(*each).astype(float) for each in ends)
        falls.append((behind - ahead) / grid.cell_m)
    slope = portable.arctan(portable.hypot(*falls)) * (180 / np.pi)
    variant = abs(slope[:, None] - BOULDER_TILTS_DEGREES).argmin(axis=1)
    # On gentle ground they may face any way.
    turn = (uniform.astype(float) - 0.5) * np.where(variant, 0.9, 2 * np.pi)
    yaw = (portable.arctan2(falls[1], falls[0]) + turn) % 6.283
    return ((np.floor(yaw * 1000) + (variant + 0.5) / len(BOULDER_TILTS_DEGREES)) / 1000).astype(_F)
