"""The depth of snow at each sample: a winter's fall, less the melt, and no more than a slope holds.

    cold  = (z - line) / (0.45 relief)         0 at the snow line, and 1 where nothing melts
    fall  = smoothstep(-0.6, 0, cold) * (1 + 0.3 (wetness - 1))
    melt  = max(1 - cold, 0) * (1 - shade)
    hold  = min(0.3 * (exp(0.14 (steepest - slope)) - 1), 4)
    depth = depth_m * max(min(fall + gain - melt, hold), 0)

So on open, level ground, fall and melt cancel at the line. The biome `ice` is cold at any height.
Wetness is the root of the local rain over the climate's. transport.py gives the `gain` from wind
and avalanches, and the `shade`. The holding depth falls with the slope in degrees as in SnowSlide
(Bernhardt and Schulz 2010). The other constants are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ...core import portable
from ...core.grid import smoothstep
from ...core.rounding import to_step
from ...core.stage import Arrays
from .glaciers import FULL

_F = np.float32
# No snow falls where `cold` is lower than this.
WARMEST = -0.6
_MOST_NOISE = 0.1
# `base.snow_gain` and `base.shade` hold their values times this, as bytes.
STEPS = 32


class Winter(NamedTuple):
    """All that the snow must know of the recipe and of the whole base."""

    depth_m: float
    # The snow line, the height above it at which nothing melts, and the steepest snow.
    line_m: float
    span_m: float
    steepest_degrees: float
    # The climate's rain, the unit vector (east, north) of its wind, and its latitude.
    rain_mm: float
    downwind: tuple[float, float]
    latitude_degrees: float
    # The strengths of what bends the snow line. Each is usually about 1.
    variation: float
    drift: float
    avalanches: float
    shade: float


def is_too_warm(winter: Winter, arrays: Arrays) -> bool:
    """Tell quickly whether no snow can fall on any of these samples."""
    lowest_m = winter.line_m + (WARMEST - _MOST_NOISE * winter.variation) * winter.span_m
    is_icy = arrays["work.ice_weight"].max() > 1 / (2 - WARMEST) or np.any(
        arrays.get("base.firn", 0)
    )
    return not is_icy and float(arrays["height"].max()) < lowest_m


def coldness(winter: Winter, arrays: Arrays) -> np.ndarray:
    """Return 0 at the snow line, and 1 at the height where nothing melts."""
    cold = (arrays["height"] - _F(winter.line_m)) * _F(1 / winter.span_m)
    noise = arrays["work.broad_noise"] + arrays["work.fine_noise"] / 2
    cold += _F(_MOST_NOISE * winter.variation / 4) * noise.clip(-4, 4)
    cold = np.maximum(cold, 2 - 1 / np.maximum(arrays["work.ice_weight"], _F(0.01)))
    if "base.firn" in arrays:
        # A glacier's snowfield lasts, wherever the snow line lies.
        firn = arrays["base.firn"] * _F(1 / FULL) * (arrays["ice_depth"] > 0)
        cold = np.maximum(cold, _F(0.6) - _F(0.45) / np.maximum(firn, _F(0.001)))
    return cold


def snowfall(winter: Winter, cold: np.ndarray, arrays: Arrays) -> np.ndarray:
    """Return a winter's fall on open ground, as a multiple of `depth_m`."""
    wetness = np.sqrt(arrays["rain"].clip(0) / _F(winter.rain_mm + 1)).clip(0.5, 1.5)
    fall = smoothstep(WARMEST, 0, cold) * (1 + _F(0.3 * winter.variation) * (wetness - 1))
    return fall * arrays["base.snow_mask"] if "base.snow_mask" in arrays else fall


def melt(cold: np.ndarray, shade: np.ndarray | np.floating) -> np.ndarray:
    """Return what a summer can melt, as a multiple of `depth_m`."""
    return np.maximum(1 - cold, 0) * np.maximum(1 - shade, _F(0.3))


def felt_slope(winter: Winter, cell_m: float, arrays: Arrays) -> np.ndarray:
    """Return the slope in degrees: more on ribs and hard beds, less in couloirs and on ledges."""
    ribs = (arrays["curvature"] * _F(16 * cell_m)).clip(-11, 8) + 4 * arrays["hardness"]
    return arrays["slope"] + _F(min(winter.variation, 1)) * ribs


def holding(winter: Winter, slope: np.ndarray) -> np.ndarray:
    """Return the most snow that stays on a slope, in degrees, as a multiple of `depth_m`."""
    under = (_F(winter.steepest_degrees) - slope).clip(0, 20)
    return np.minimum(_F(0.3) * (portable.exp(_F(0.14) * under) - 1), 4)


def snow_depth(winter: Winter, cell_m: float, arrays: Arrays) -> np.ndarray:
    """Return the depth in metres. Each sample is worked out by itself."""
    if is_too_warm(winter, arrays) and not np.any(arrays.get("base.snow_gain", 0)):
        return np.zeros(arrays["height"].shape, _F)
    cold = coldness(winter, arrays)
    gain, shade = (arrays.get(n, _F(0)) * _F(1 / STEPS) for n in ("base.snow_gain", "base.shade"))
    fallen = snowfall(winter, cold, arrays)
    # Only tiles have these two, for the forms that are finer than the base's.
    slope = arrays.get("work.snow_slope")
    slope = felt_slope(winter, cell_m, arrays) if slope is None else slope
    lying = (fallen + gain) * arrays.get("work.snow_catch", _F(1))
    left = np.minimum(lying - melt(cold, shade), holding(winter, slope))
    left *= arrays["water_depth"] == 0
    if "base.snow_mask" in arrays:
        left *= arrays["base.snow_mask"] > 0
    return to_step(np.maximum(left, 0) * _F(winter.depth_m), winter.depth_m / 128, np.ceil)
