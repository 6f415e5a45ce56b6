"""Troughs, which cut short the spurs along the largest glaciers, and fjords.

A trunk glacier with the flux A carves a hollow (envelope.py) of the half-width W and the slope P:

    W = 170 m * A^0.25,    P = 0.9            on land
    W = 190 m * A^0.25,    P = 1.5            in a fjord, whose floor lies `fjords_m` under the sea

A fjord shoals toward its head, where there was little ice, and at its mouth, where the ice spread
and left a sill. Lengths are those of a full-sized range, and all constants are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ....core import portable
from ....core.filtering import gaussian
from ....core.grid import smoothstep, steepness
from ..slopes import chutes
from ..streams.channels import keep_falling
from .envelope import lowest_hollow
from .glaciers import Glaciers, IceAge

_DEEPEST_BASIN_M = 22
_F = np.float32


class Troughs(NamedTuple):
    height: np.ndarray
    # 1 on the floors and walls that the trunks have carved.
    carved: np.ndarray


def _drowned(age: IceAge, glaciers: Glaciers) -> np.ndarray:
    """Return for each node how far it is a fjord, from 0 to 1."""
    if not age.has_fjords:
        return np.zeros(len(glaciers.flux))
    least = min(0.12 * glaciers.flux.max(), 7)
    return smoothstep(-0.9, 0.5, portable.log(glaciers.flux / least))


def breached(age: IceAge, glaciers: Glaciers, upland: np.ndarray) -> np.ndarray:
    """Return the upland with a gap through each bar that would dam more than a rock basin."""
    lines = glaciers.lines
    level_m = lines.at(upland)
    spill_m = level_m + _DEEPEST_BASIN_M * age.tall
    keep_falling(spill_m, lines.receiver)
    bars, slope = level_m > spill_m, 0.7 * age.tall / age.wide
    top_m = float(upland.max())
    gaps, _ = lowest_hollow(age.grid, top_m, lines.place[bars], spill_m[bars], 70 * age.wide, slope)
    return np.minimum(upland, gaps)


def carve_troughs(age: IceAge, glaciers: Glaciers, upland: np.ndarray) -> Troughs:
    grid, lines, settings = age.grid, glaciers.lines, age.geology.settings
    drowned, bed_m = _drowned(age, glaciers), glaciers.bed_m - 20 * age.tall * glaciers.trunk
    flaring = np.ones(len(bed_m))
    if age.has_fjords and grid.sea_level_m is not None:
        inland = smoothstep(
            0, 0.2 * age.relief_m, lines.at(age.blur(age.height, 900)) - grid.sea_level_m
        )
        deep = 0.45 + 0.55 * np.sqrt(glaciers.flux / glaciers.flux.max())
        deep *= (0.3 + 0.7 * inland) * (1 + 0.15 * lines.at(age.noise("sills", 2500)))
        floor_m = grid.sea_level_m - settings.fjords_m * deep
        flaring += 1.6 * drowned * (1 - inland)
        bed_m += drowned * (floor_m - bed_m)
    # A trough begins gradually.
    begun = np.maximum(smoothstep(0, 0.3, glaciers.trunk * settings.troughs), drowned)
    chosen, bed_m = begun > 0, bed_m + 110 * age.tall * (1 - begun)
    half_m = (170 + 20 * drowned) * age.wide * portable.power(glaciers.flux, 0.25)
    half_m *= flaring * portable.exp(0.3 * lines.at(age.noise("trough widths", 1700)))
    slope = 0.9 * age.tall / age.wide
    slope = slope + drowned * (1.5 - slope)
    slope *= portable.exp(0.24 * lines.at(age.noise("trough walls", 2500)))
    terms = (each[chosen] for each in (lines.place, bed_m, half_m, slope))
    walls, _ = lowest_hollow(grid, float(upland.max()) + 200 * age.tall, *terms)
    # Hard rock stands out as buttresses and bands of cliff, above a floor that stays smooth.
    steep, geology = steepness(walls, grid).clip(max=1.6), age.geology
    steep *= smoothstep(0.35, 0.9, steep)
    walls += steep * _F(55 * age.wide) * age.noise("buttresses of troughs", 1100, 3)
    walls += steep * _F(26 * age.wide) * chutes(walls, grid, geology, 620 * age.wide)
    level = walls + grid.resample(geology.offset_m)
    walls += steep.clip(max=1) * geology.look_up(geology.benches(2.5 * grid.cell_m), level)
    above = walls - upland
    rounding = _F(30 * age.tall)
    height = upland + _F(0.5) * (above - portable.hypot(above, rounding))
    return Troughs(height, gaussian(smoothstep(60 * age.tall, 0, above), 1, grid.wrap))
