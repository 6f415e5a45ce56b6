"""A river's course, and the terrain that it is laid on."""

from dataclasses import dataclass

import numpy as np

from ...algorithms.planar.polylines import arc_lengths, smooth
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...schema.water import Water

# Rivers stay this far above sea level, or they would have no depth near their mouths.
TIDAL_M = 0.25


@dataclass(frozen=True)
class RiverTerrain:
    """The terrain and the standing water that rivers are laid on. Arrays are [y, x]."""

    grid: Grid
    # The heights with depressions filled, and how far each may change, from 0 to 1.
    filled: np.ndarray
    erosion_mask: np.ndarray
    # Standing water: its `Water` class, and its level in metres, which is -inf on dry land.
    kind: np.ndarray
    level: np.ndarray


@dataclass(frozen=True)
class RiverCourse:
    """One river from source to mouth, with a water level and a width at each point of `line`."""

    line: np.ndarray
    level_m: np.ndarray
    width_m: np.ndarray
    # The water that it ends in (NONE at the map's edge), and the index of the river that it joins.
    mouth: Water
    joins: int = -1

    def smoothed(self, values: np.ndarray, length_m: float) -> np.ndarray:
        """Blur values along the river, with a standard deviation of `length_m`."""
        step_m = max(arc_lengths(self.line)[-1] / (len(self.line) - 1), 1e-9)
        return smooth(values, max(length_m / step_m, 0.5))

    def slope(self, length_m: float) -> np.ndarray:
        """Return the water's fall per metre, averaged over about `length_m` either way."""
        run_m = np.maximum(np.gradient(arc_lengths(self.line)), 1e-9)
        return -np.gradient(self.smoothed(self.level_m, length_m)) / run_m


def headings(line: np.ndarray) -> np.ndarray:
    """Return the unit vector along a line at each of its points."""
    steps = np.gradient(line)
    return steps / np.maximum(portable.absolute(steps), 1e-9)


def stretches(chosen: np.ndarray) -> list[slice]:
    """Return each unbroken run of true values."""
    ends = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
    return [slice(first, end) for first, end in ends.tolist()]


def wander(along: np.ndarray, wavelength: float, random: np.random.Generator) -> np.ndarray:
    """Return smooth noise from -1 to 1 over distances that start at 0."""
    place = 2 * along / wavelength + random.random()
    knots, whole = random.uniform(-1, 1, int(place[-1]) + 2), place.astype(int)
    return knots[whole] + np.diff(knots)[whole] * smoothstep(0, 1, place - whole)


def attached(
    line: np.ndarray, level_m: np.ndarray, trunk: RiverCourse, end: int
) -> tuple[np.ndarray, np.ndarray]:
    """Shift a line, more and more toward its `end` 0 or -1, to meet a trunk and its level."""
    nearest = portable.absolute(trunk.line - line[end]).argmin()
    share = np.linspace(0, 1, len(line))[:: 1 if end else -1]
    line = line + share * (trunk.line[nearest] - line[end])
    level_m = (np.maximum if end else np.minimum)(level_m, trunk.level_m[nearest])
    line[end], level_m[end] = trunk.line[nearest], trunk.level_m[nearest]
    return line, level_m
