"""The rules that say where a species grows or a material lies, and the weight that they give.

    weight = product of the ranges' ramps * biome * patches * mask image * paint

A range's ramp is 0 outside it, and rises to 1 inside, so softness never widens a range. Noise moves
the ramp within its width, so that a border follows no contour. All constants were set by eye.
"""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..core.entries import Entry
from ..core.filtering import maximum_filter_3x3
from ..core.grid import Grid, smoothstep
from ..core.packing import unpack
from ..core.settings import Span, metres, number, setting, span
from ..core.wrapping import NO_WRAP
from ..schema.biomes import LANDS, Biome
from .places import Places

# For each range: the width of its ramps at full softness, unless half of the range is less.
_WIDEST_RAMPS = {
    "height_m": 300,
    "slope_degrees": 20,
    "forest": 0.5,
    "wetness": 0.25,
    "shade": 0.25,
    "water_distance_m": 100,
    "road_distance_m": 100,
}
DISTANCES = "water_distance_m", "road_distance_m"
# The scale of the noise on a border, and the share of the ground that clustering can leave bare.
_BORDER_M, _BAREST = 150, 0.85
_F = np.float32


@dataclass(frozen=True)
class Rules(Entry):
    """An entry of `species` or `materials`. A rule at its default lets all ground pass."""

    name: str = setting("text", "", "Name", "Tells it from the others")
    mute: bool = setting("switch", False, "Mute", "Leave this entry out")
    height_m: Span = span(-20_000, 20_000, "Height", "The lowest and highest ground", unit="m")
    slope_degrees: Span = span(0, 90, "Slope", "The gentlest and steepest ground", unit="°")
    forest: Span = span(0, 1, "Forest", "From open land at 0 to the natural woods at 1")
    wetness: Span = span(0, 1, "Wetness", "From parched ground at 0 to sodden at 1")
    shade: Span = span(
        0, 1, "Shade", "0 faces the sun, 0.3 is open and level, 0.8 is under trees, 1 is sunless"
    )
    biomes: tuple[str, ...] = setting(
        "choices",
        (),
        "Biomes",
        "The biomes that it keeps to. With none, any will do",
        choices=tuple(each.key for each in LANDS),
    )
    water_distance_m: Span = span(
        0, 20_000, "From Water", "The least and most distance from water", unit="m"
    )
    road_distance_m: Span = span(
        0, 20_000, "From Roads", "The least and most distance from roads and paths", unit="m"
    )
    softness: float = number(
        0.15, 0, 1, "Softness", "How gradually it thins out toward the ends of its ranges"
    )
    clustering: float = number(
        0, 0, 1, "Clustering", "How far it keeps to patches, and leaves the ground between them"
    )
    patch_m: float = metres(
        80, 2, 5000, "Patch Size", "The width of a patch", only_if=(("clustering", True),)
    )
    mask: str = setting("file", "", "Mask Image", "An image over the map. It keeps to the white")
    paint: str = setting("raster", "", "Paint", "A mask painted in Blender, from 0 to 1")


class _Range(NamedTuple):
    """A range that is in effect. An open end is infinite."""

    rule: str
    low: float
    high: float
    ramp: float

    @property
    def furthest(self) -> float:
        """Return the value above which all give the same weight."""
        return self.high if self.high < math.inf else self.low + self.ramp

    def measured(self, places: Places, slack: float = 0) -> np.ndarray:
        return places.measure(self.rule, self.furthest + slack + 1)


def _ranges(rules: Rules) -> Iterator[_Range]:
    for rule, widest in _WIDEST_RAMPS.items():
        (low, high), spec = getattr(rules, rule), rules.specs()[rule]
        if (low, high) != (spec.low, spec.high):
            ramp = rules.softness * min(widest, (high - low) / 2)
            low, high = low if low > spec.low else -math.inf, high if high < spec.high else math.inf
            yield _Range(rule, low, high, ramp)


def _in_biomes(rules: Rules, places: Places) -> np.ndarray:
    return np.array([each.key in rules.biomes for each in sorted(Biome)])[places.read("biome")]


def _painted(rules: Rules, places: Places) -> np.ndarray:
    return places.interpolated(np.nan_to_num(unpack(rules.paint)).clip(0, 1))


def stored_mask(image: np.ndarray, grid: Grid) -> np.ndarray:
    """Return a mask image as bytes on a base's samples, so that it can do without the file."""
    return grid.wrap.close(np.rint(255 * grid.drape(image).clip(0, 1)).astype(np.uint8))


def weight(
    rules: Rules, places: Places, mask: np.ndarray | None = None, key: str = ""
) -> np.ndarray:
    """Return how far the rules hold at each place, as float32 from 0 to 1.

    Args:
        mask: The image that `rules.mask` names, of any size, from 0 to 1 or as bytes.
        key: It seeds the patches. By default that is the entry's name.
    """
    found, wander = np.ones(places.shape, _F), None
    for each in _ranges(rules):
        values = each.measured(places)
        above, below = values - _F(each.low), _F(each.high) - values
        if not each.ramp:
            found *= (above >= 0) & (below >= 0)
            continue
        if wander is None:
            # All entries share it, so where one range gives way, that which meets it advances.
            wander = _F(0.5) * smoothstep(-1.5, 1.5, places.noise("rule borders", _BORDER_M))
        above, below = above / _F(each.ramp) - wander, below / _F(each.ramp) - (0.5 - wander)
        found *= smoothstep(0, 0.5, np.minimum(above, below))
    if rules.biomes:
        found *= _in_biomes(rules, places)
    if rules.clustering:
        # Rounding drops the last bits, which depend on the C library.
        level = round(float(ndtri(_BAREST * rules.clustering)), 4)
        patches = places.noise(f"patches of {key or rules.name}", 2 * rules.patch_m)
        found *= smoothstep(level - 0.3, level + 0.3, patches)
    if mask is not None:
        found *= places.interpolated(mask) / _F(255 if mask.dtype == np.uint8 else 1)
    if rules.paint:
        found *= _painted(rules, places)
    return found


def reach_m(rules: Rules, distance: str) -> float:
    """Return how far a rule of distance looks, or 0 if it is not in effect."""
    return next((each.furthest + 1 for each in _ranges(rules) if each.rule == distance), 0)


def within_ranges(rules: Rules, places: Places, *, but: Container[str] = ()) -> np.ndarray:
    """Tell which places lie within every range, however softly. `but` names any to leave out."""
    found = np.ones(places.shape, bool)
    for each in (each for each in _ranges(rules) if each.rule not in but):
        values = each.measured(places)
        found &= (values >= _F(each.low)) & (values <= _F(each.high))
    return found


def may_hold_nearby(rules: Rules, window: Places, mask: np.ndarray | None) -> np.ndarray:
    """Tell which samples of the base are a corner of a cell in which the weight may be above 0.

    A narrow range can lie between two samples, neither of which is within it.
    """
    cell_m, found = window.around.grid.cell_m, np.ones(window.shape, bool)
    most = partial(maximum_filter_3x3, wrap=NO_WRAP)
    for each in _ranges(rules):
        slack = cell_m * (each.rule in DISTANCES)
        values = each.measured(window, slack)
        found &= (most(values) >= each.low - slack) & (most(-values) >= -each.high - slack)
    if rules.biomes:
        found &= most(_in_biomes(rules, window))
    if mask is not None:
        found &= most(window.interpolated(mask)) > 0
    if rules.paint:
        found &= most(_painted(rules, window)) > 0
    return found
