"""Builds a pad: a level disc, with a bank that is cut into higher land or filled onto lower land.

At the distance d < R from its rim, all in metres:

    height = clip(height, level - fill * a, level + cut * a),  a = d / (1 - (d / R)^2)

`cut` and `fill` are the banks' rise over run, which noise varies. The allowance a grows without
bound toward R, so a bank always meets the land. All constants are set by eye.
"""

import numpy as np

from ...algorithms.planar.distances import distance
from ...core import portable
from ...core.grid import smoothstep
from ...schema.settlements import PADS
from ...schema.water import Water
from ...terrain.layers.settlements import ON_THE_GROUND, Pad
from ...terrain.layers.things import CannotPlace
from ..worksite import Worksite

# Earth is cut steeper than it is tipped.
_CUT, _FILL = 0.8, 0.55
# The banks of a pad on steep land are steeper than that land by this factor.
_OVER_THE_LAND = 1.45
# How far a pad without a level stands above any water at its middle.
_QUAY_M = 1.5
# A bank reaches this far at most, or else four times the pad's radius.
_WIDEST_BANK_M = 300
# All four corners of each cell that the disc touches lie this many cells from it at most.
_CORNER_CELLS = 1.42
_RIM = portable.cis(np.arange(32) * (np.pi / 16))


def _level_m(pad: Pad, site: Worksite, centre: complex) -> float:
    """Return the pad's height, which must be above the sea."""
    middle, sea_m = np.array([centre]), site.grid.sea_level_m
    if pad.level_m != ON_THE_GROUND:
        is_inland = "inland" in site.draft.maps and site.sample("inland", middle)[0]
        if sea_m is not None and pad.level_m <= sea_m and not is_inland:
            raise CannotPlace(
                f"Its level of {pad.level_m:g} m is not above the sea, at {sea_m:g} m, so it cannot"
                " be dry. Raise it."
            )
        return pad.level_m
    disc = centre + pad.radius_m * np.outer([0, 0.5, 1], _RIM)
    if (site.sample("water_kind", disc) == Water.SEA).all():
        raise CannotPlace(
            f"It lies in the sea, at {site.describe(centre)}. Move it onto the land, or give it a"
            " level to make an island."
        )
    ground_m, water_m = site.ground(middle)[0], site.sample("water_level", middle)[0]
    # Beside a steep shore, the ground between dry samples and the sea's may lie under the water.
    is_wet = site.sample("water_depth", middle)[0] > 0 or ground_m <= water_m
    return float(max(ground_m, water_m + _QUAY_M) if is_wet else ground_m)


def build_pad(pad: Pad, site: Worksite) -> None:
    centre, cell_m = site.place(pad.x_m, pad.y_m), site.grid.cell_m
    rim_m = pad.radius_m + _CORNER_CELLS * cell_m
    site.area(centre, rim_m)
    level_m = np.float32(_level_m(pad, site, centre))
    around = site.ground(centre + rim_m * _RIM)
    land_slope = float(np.ptp(around)) / (2 * rim_m)
    cut, fill = (max(each, _OVER_THE_LAND * land_slope) for each in (_CUT, _FILL))
    # A bank gains on the land by the difference of their slopes.
    run_m = float(abs(around - level_m).max()) / (fill - land_slope)
    reach_m = 3 * cell_m + min(1.6 * run_m, max(_WIDEST_BANK_M, 4 * pad.radius_m))

    area = site.area(centre, rim_m + reach_m)
    former = site.maps(area)["height"]
    away_m = (distance(site.places(area), centre, site.grid) - rim_m).clip(0)
    is_level, is_bank = away_m == 0, away_m < reach_m
    share = away_m * is_bank / reach_m
    # Spurs and hollows grow from nothing at the rim, which stays round.
    spurs = area.noise(site.seed, "banks", max(0.5 * reach_m, 4 * cell_m), 0.16, 0.1, 0.05)
    allowance = away_m / (1 - share * share)
    allowance *= 1 + spurs.clip(-0.4, 0.4) * smoothstep(0, 0.3, share)
    banked = former.clip(level_m - fill * allowance, level_m + cut * allowance)
    height = np.where(is_bank, banked, former).astype(np.float32)

    site.add_rows({PADS.name: PADS.rows(x=centre.real, y=centre.imag, radius_m=pad.radius_m)})
    site.lay(site.stroke(area, is_level | (height != former), height, is_level=is_level))
