"""What the rock and its cover make of the slopes between the valleys.

Each function returns a change of height in metres. Their constants are set by eye.
"""

import numpy as np

from ...core.filtering import gaussian, maximum_filter_3x3
from ...core.grid import Grid, blur, smoothstep, steepness
from ..detail import ribs
from ..detail.patch import Patch
from ..geology.rock import Geology

# The spacing of the joints that make knolls, and the width over which soil rounds a crest.
_KNOLL_M, _CREEP_M = 200, 17
_F = np.float32


def chutes(height: np.ndarray, grid: Grid, geology: Geology, apart_m: float) -> np.ndarray:
    """Return hollows down the fall line, from -1 in one to 1 on the rib beside it."""
    wide = grid.at(min(max(round(7 * grid.size_m / apart_m), 17), grid.resolution))
    patch, edge = Patch.whole(wide, geology.seed).grown(ribs.REACH), ribs.REACH
    smooth = patch.take(gaussian(wide.resample(height), 1.5, grid.wrap, mirror=False), sloping=True)
    hollows = ribs.ribs(smooth, patch, np.ones(patch.shape, bool))[edge:-edge, edge:-edge]
    return grid.resample(hollows.copy())


def knolls(height: np.ndarray, grid: Grid, geology: Geology) -> np.ndarray:
    """Return the knolls that joints leave in hard rock, and the hollows that run down soil."""
    size_m, rock = max(_KNOLL_M, 9 * grid.cell_m), grid.resample(geology.rockiness)
    slope = blur(steepness(height, grid), size_m / 3, grid) + _F(0.05)
    jointed = _F(_KNOLL_M / size_m) * (_F(0.55) + _F(0.9) * rock) * geology.jointed(grid, size_m)
    return slope * (jointed + (_F(5) - _F(3) * rock) * chutes(height, grid, geology, 126))


def creep(height: np.ndarray, grid: Grid, rockiness: np.ndarray) -> np.ndarray:
    """Return what creeping soil has taken off the crests."""
    return (1 - rockiness) * np.minimum(blur(height, _CREEP_M, grid) - height, 0)


def needles(height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return the change that topples tall rock under five cells thick, by a grey opening."""
    opened = -height
    for sign in (1, 1, -1, 1):
        opened = maximum_filter_3x3(_F(sign) * opened, grid.wrap)
    return np.minimum(opened + _F(1.9 * grid.cell_m) - height, 0)


def ledges(height: np.ndarray, grid: Grid, geology: Geology, slope: np.ndarray) -> np.ndarray:
    """Return the change that turns hard beds into cliffs, and soft ones into benches.

    Joints break a cliff into buttresses, and a weak bed crops out only here and there.
    """
    settings, size_m = geology.settings, 14 * grid.cell_m
    broken = abs(geology.noise("buttresses", size_m, 3, grid=grid)) - _F(0.8)
    level = (
        height
        + grid.resample(geology.offset_m)
        + _F(0.15 * (1.15 - settings.strata) * size_m) * slope.clip(max=0.8) * broken
    )
    shift = geology.look_up(geology.benches(1.5 * grid.cell_m), level)
    shown = geology.noise("ledges", 40 * grid.cell_m) + _F(2.2) * geology.rockiness
    shown = smoothstep(0, 2.2, shown + _F(5 * (settings.strata - 0.45)))
    shift *= smoothstep(0.1, 0.35, slope) * grid.resample(shown)
    if grid.sea_level_m is not None:
        shift *= smoothstep(0, 0.5 * settings.strata_m, height - _F(grid.sea_level_m))
    return shift
