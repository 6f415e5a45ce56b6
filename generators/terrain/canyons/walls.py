"""Dresses the walls that the retreat has left: joints, rills, thin beds and talus.

Joints and rills move a wall in plan, by changing its setback X (profile.py), so a rim stays at the
top of its bed. Talus leans on each cliff at the angle of repose, and wedges out on the slope below:

    talus = foot of the cliff + supply * most - tan(34 degrees) * (X at that foot - X)

The supply varies along a cliff from -1 to 1. Lengths are in metres. All constants are set by eye.
"""

from dataclasses import dataclass

import numpy as np

from ...algorithms.flow.routing import route
from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import Grid, smoothstep, steepness
from ..detail import ribs
from ..detail.joints import blocks
from ..detail.patch import Patch
from ..detail.scree import REPOSE
from ..geology.rock import Geology
from .profile import Profile
from .settings import CanyonSettings

_F = np.float32


@dataclass(frozen=True)
class Walls:
    # The surface's level in the beds, and the depth of talus under it.
    level: np.ndarray
    talus: np.ndarray
    # 1 on the floors of streams, and 0 on the walls.
    floor: np.ndarray


def _jointing(settings: CanyonSettings, grid: Grid, geology: Geology) -> np.ndarray:
    """Return how far the blocks between joints stand out from a cliff."""
    patch, size_m = Patch.whole(grid, geology.seed), max(0.4 * settings.depth_m, 12 * grid.cell_m)
    large, small = (blocks(patch, geology.strike, share * size_m) for share in (1, 0.4))
    return _F(0.16 * size_m) * (large + _F(0.5) * small)


def _rills(grid: Grid, geology: Geology, setback: np.ndarray) -> np.ndarray:
    """Return how far the smallest channels have cut back into the walls."""
    rough = setback + _F(0.5 * grid.cell_m) * geology.noise("rills", 6 * grid.cell_m, grid=grid)
    cells = route(rough, -1e9, np.ones_like(rough), geology.seed, grid.wrap).discharge
    cut = smoothstep(1.2, 5, portable.log(cells))
    cut = _F(0.4) * gaussian(cut, 0.7, grid.wrap) + _F(0.6) * gaussian(cut, 1.6, grid.wrap)
    prone = smoothstep(-1.8, 1.4, geology.noise("rilled", 70 * grid.cell_m))
    return _F(6 * geology.settings.gullies * grid.cell_m) * cut * grid.resample(prone)


def _thin_beds(grid: Grid, geology: Geology, level: np.ndarray) -> np.ndarray:
    """Return the relief of ledges, which repeat the pattern of the thick beds here and there."""
    strata_m = geology.settings.strata_m
    scale = _F(min(3.2 * grid.cell_m / strata_m, 0.3))
    ledges = scale * geology.look_up(geology.benches(0.12 * strata_m), level / scale)
    return ledges * grid.resample(
        smoothstep(-0.3, 2.2, geology.noise("thin beds", 50 * grid.cell_m))
    )


def _chutes(grid: Grid, geology: Geology, smooth: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return the low streaks that sliding debris leaves down the fall line."""
    patch, inside = (
        Patch.whole(grid, geology.seed).grown(ribs.REACH),
        slice(ribs.REACH, -ribs.REACH),
    )
    streaks = ribs.ribs(patch.take(smooth, sloping=True), patch, patch.take(wanted) > 0)
    return _F(0.2 * grid.cell_m) * streaks[inside, inside] * wanted


def _apron(
    settings: CanyonSettings,
    grid: Grid,
    geology: Geology,
    profile: Profile,
    level: np.ndarray,
    setback: np.ndarray,
) -> np.ndarray:
    """Return the depth of the talus."""
    supply = geology.noise("rockfall", settings.depth_m, 3)
    supply = grid.resample(portable.tanh(_F(0.4) * supply + _F(2 * settings.talus - 1.1)))
    foot, most_m, foot_m = profile.at(
        level, profile.foot, profile.talus_m, profile.setback_at(profile.foot)
    )
    top = foot + supply * most_m - _F(REPOSE) * (foot_m - setback).clip(0)
    return (top - level).clip(0, _F(2.5 * min(4 * settings.talus, 1)) * most_m)


def dressed(
    settings: CanyonSettings, grid: Grid, geology: Geology, profile: Profile, setback: np.ndarray
) -> Walls:
    wrap, smooth = grid.wrap, gaussian(setback, 2.5, grid.wrap, mirror=False)
    floor = smoothstep(0.6, 0.2, gaussian(steepness(setback, grid), 1, wrap))
    floor *= smoothstep(-0.2 * grid.cell_m, -0.02 * grid.cell_m, smooth - setback)
    cliff, bench = profile.at(profile.level_at(setback), profile.cliff, profile.bench)
    jointed = _F(0.06) + smoothstep(0, 0.5, gaussian(cliff, 1.5, wrap))
    moved = jointed * _jointing(settings, grid, geology) - _rills(grid, geology, setback)
    level = profile.level_at(setback + (1 - floor) * moved)
    # Debris fills the gullies, and the ribs between them stand out of it.
    talus = (1 - floor) * _apron(
        settings, grid, geology, profile, level, np.maximum(smooth, setback)
    )
    slopes = (1 - floor) * (1 - bench)
    ledges = slopes * (1 - cliff) * _thin_beds(grid, geology, level)
    rock = level + ledges * (1 - smoothstep(0, 0.5 * grid.cell_m, talus))
    return Walls(rock + talus + _chutes(grid, geology, smooth, slopes), talus, floor)
