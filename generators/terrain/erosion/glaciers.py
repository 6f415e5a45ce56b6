"""What past ice has left: cirques between arêtes, troughs, and scoured rock.

Ice dynamics are not simulated. Above the snow line, ice buries all but the high crests. It planes
the spurs beneath it, and undercuts what stands above it. With the height h over the smoothed land,
the trimline T and the height W of a headwall, a change of h becomes this change of height:

    1 above T,    1.65 from T - W to T,    0.3 below

Then a mass balance is summed down the valleys, and a paraboloid (Harbor 1992) is carved around each
cell with an ice flux I > 1:

    b     = tanh(5 * ((z - base) / relief - snow_line))
    I     = sum upstream of b * (rain if b > 0 else 1) / (0.7% of the map)
    depth = 0.075 * amount * relief * (I^0.3 - 0.9)
    z'    = min(z, valley floor - depth + 0.45 r^2 / (260 m * (0.4 + 0.6 amount) * I^0.3))

Rain is in metres a year, and the distance r and all other lengths are in metres. The sum never
falls below 0. More ice cuts deeper, which leaves hanging valleys, and a basin behind the snout.
Last, the ice plucks the rock along its joints, into knobs and hollows.

Boundaries: ice ends at base level and at the map's edge, and crosses edges that wrap. A trough may
reach below a sea. Only the parabola is from the literature; all constants are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ...algorithms.flow.routing import route
from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import Grid, blur, smoothstep
from ..geology.rock import Geology
from .valleys.cones import cone_envelope

# The accumulation area of the smallest valley glacier, as a fraction of the map.
_SMALLEST_GLACIER = 0.007
# The radius over which the ice's surface is smooth. A small map has smaller cirques.
_CIRQUE_M, _CIRQUE_SHARE = 520, 0.08
_WALL_GAIN, _FLOOR_GAIN = 1.65, 0.3
_F = np.float32


class Glaciated(NamedTuple):
    height: np.ndarray
    # From 0 to 1: the rock that ice has ground over, and the walls and crests that stood above it.
    scoured: np.ndarray
    shattered: np.ndarray


def _ramp(values: np.ndarray, rounding: np.ndarray) -> np.ndarray:
    """Return max(values, 0) with a rounded corner."""
    return _F(0.5) * (values + portable.hypot(values, rounding))


def _cirques(
    height: np.ndarray, grid: Grid, geology: Geology, cold: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the new heights, and the masks of floors and of headwalls."""
    radius_m = min(_CIRQUE_M, _CIRQUE_SHARE * grid.size_m)

    def noise(name: str, radii: float) -> np.ndarray:
        return grid.resample(geology.noise(name, radii * radius_m))

    spurs = gaussian(height, max(0.115 * radius_m / grid.cell_m, 0.7), grid.wrap, mirror=False)
    rise = spurs - blur(height, radius_m, grid)
    # The usual depth of the valleys around, so that gentle country gets low walls.
    usual = _F(0.5) * blur(abs(rise), 3 * radius_m, grid) + _F(
        0.5 * portable.mean(abs(rise)) + 1e-3
    )
    above = rise - usual * (_F(0.8) + _F(0.4) * noise("trimline", 4) - _F(0.33) * noise("bays", 1))
    wall = usual * portable.exp(_F(0.3) * noise("headwalls", 2.5))
    floor = smoothstep(0, -1.3, above / wall)
    change = _F(1 - _WALL_GAIN) * _ramp(-above, wall / 6)
    change += _F(_WALL_GAIN - _FLOOR_GAIN) * _ramp(-above - wall, wall / 6)
    change -= _F(0.8) * floor * (height - spurs)
    return height + cold * change, cold * floor, cold * (1 - floor)


def _troughs(
    height: np.ndarray,
    rivers: np.ndarray,
    flux: np.ndarray,
    grid: Grid,
    depth_m: float,
    wide: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights with troughs along the valleys of `rivers`, and the troughs' mask."""
    size = portable.power(np.maximum(flux, 1), 0.3)
    # Smooth the long profile, since ice does not follow each step of a river's bed.
    floor = blur(rivers, grid.size_m / 256, grid) - _F(depth_m) * (size - _F(0.9))
    floor = np.where(flux > 1, floor, height.max())
    bend = _F(0.45 * grid.cell_m * grid.cell_m / wide) / size
    troughs = -cone_envelope(-height, -floor, 0, 0, bend, grid.wrap)
    # Smooth the trough itself, so that none of the old ground's creases show through.
    inside = smoothstep(0, 0.5 * grid.cell_m, gaussian(height - troughs, 1, grid.wrap))
    smooth = gaussian(troughs, 1, grid.wrap, mirror=False)
    return np.minimum(height, height + inside * (smooth - height)), inside


def glaciate(
    height: np.ndarray,
    grid: Grid,
    geology: Geology,
    base_m: float,
    rain_m: np.ndarray,
    free: np.ndarray,
) -> Glaciated:
    """Return the land after an ice age. `height` has no pits, and may change where `free` is 1."""
    settings = geology.settings
    amount, relief_m = settings.glaciers, max(float(height.max()) - base_m, 1e-3)
    over_line = (height - _F(base_m)) / _F(relief_m) - _F(settings.snow_line)
    # Hard districts keep the ice's forms, and rivers have since cut up the soft ones.
    cold = _F(3.2) * blur(over_line, grid.size_m / 20, grid)
    cold += grid.resample(_F(0.5) * geology.noise("ice", 5000) + _F(0.5) * geology.district)
    cold = (
        _F(min(2 * amount, 1))
        * smoothstep(-1.1, -0.4, cold)
        * smoothstep(0, 0.05 * relief_m, height - _F(base_m))
    )
    carved, floors, walls = _cirques(height, grid, geology, cold)

    balance = portable.tanh(5 * over_line)
    gain = np.where(balance > 0, rain_m, _F(1)) * balance / _F(_SMALLEST_GLACIER * height.size)
    flux = route(height, base_m, gain, geology.seed, grid.wrap).accumulate(gain)
    wide_m = min(260, grid.size_m / 40) * (0.4 + 0.6 * amount)
    carved, troughs = _troughs(carved, height, flux, grid, 0.075 * amount * relief_m, wide_m)

    scoured = floors + troughs * (_F(0.7) - floors)
    walls *= 1 - troughs
    plucked = np.maximum(scoured, _F(0.4) * walls) * _F(min(relief_m / 1900, 1))
    carved += plucked * geology.jointed(grid, min(600, grid.size_m / 12))
    # Frost splits the crests into peaks and notches.
    carved += walls * _F(min(relief_m / 170, 12)) * geology.noise("peaks", 260, 3, grid=grid)
    if grid.sea_level_m is None:
        carved = np.maximum(
            carved, np.minimum(height, _F(base_m) + _F(0.3) * (height - _F(base_m)))
        )
    return Glaciated(height + free * (carved - height), free * scoured, free * walls)
