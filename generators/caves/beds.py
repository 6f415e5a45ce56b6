"""The land's own beds, as tables over the levels that a zone spans.

A level is a height plus `Geology.offset_m`, in metres, so a bed keeps its level as it dips. The
thick beds are those that shape the land's cliffs and benches. The thin beds repeat the same column
at a smaller scale, as the ledges of the land's detail do (terrain/detail/weathering.py):

    B = 1.5 * erosion.strata * column(level) + caves.strata * column(level * strata_m / pair)

B is the hardness, without a unit, and `pair` is the thickness of a soft and a hard thin bed. A bed
counts as soft where B is below its mean over the two pairs around it. All constants were set by
eye.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..core.grid import smoothstep
from ..core.jit import leaf_kernel
from ..terrain.detail.weathering import FIRST_PAIR_CELLS, PAIR_CELLS
from ..terrain.erosion.sampling import SOLVED_RESOLUTION
from ..terrain.geology.rock import Geology
from .settings import CaveSettings

# The rows of `Beds.table`: the hardness of the thick beds and of the thin ones, the distance in
# metres into the nearest soft bed (negative outside it), how far the rock is undercut from 0 to 1,
# and the index of the last parting below.
THICK, THIN, SOFT_M, RECESS, LAYER = range(5)
# Rock is undercut if harder rock lies within so many pairs above it.
_CAP_PAIRS = 2.5
_STEPS_PER_VOXEL = 4


class Beds(NamedTuple):
    """Tables of the beds, in a form that kernels accept."""

    # [row, step], from the level `first_m` up.
    table: np.ndarray
    first_m: float
    steps_per_m: float
    # The rising levels of the bedding planes along which blocks part.
    partings_m: np.ndarray
    pair_m: float

    def at(self, row: int, levels_m: np.ndarray) -> np.ndarray:
        """Interpolate a row of the table at some levels."""
        steps = (levels_m - self.first_m) * self.steps_per_m
        return np.interp(steps, np.arange(self.table.shape[1]), self.table[row])

    def hardness(self, levels_m: np.ndarray) -> np.ndarray:
        return self.at(THICK, levels_m) + self.at(THIN, levels_m)

    def sharpest_contact(self, low_m: float, high_m: float, is_hard_above: bool) -> float:
        """Return the level between two others that is most nearly a hard bed's base, or its top."""
        levels = np.linspace(high_m, low_m, 48)
        gain = sum(
            self.hardness(levels + apart) - self.hardness(levels - apart)
            for apart in self.pair_m * np.array([0.05, 0.15, 0.3])
        )
        return float(levels[np.argmax(gain if is_hard_above else -gain)])


@leaf_kernel
def bed_value(beds: Beds, row: int, level: float) -> float:
    """Interpolate a row of the table at one level, in a kernel."""
    step = min(max((level - beds.first_m) * beds.steps_per_m, 0.0), beds.table.shape[1] - 1.001)
    below, above = beds.table[row, int(step)], beds.table[row, int(step) + 1]
    return below + (above - below) * (step - int(step))


@leaf_kernel
def layer_at(beds: Beds, level: float) -> int:
    """Return the index of the last parting below a level. There is always one more above."""
    layer = int(bed_value(beds, LAYER, level))
    return min(max(layer + (level > beds.partings_m[layer + 1]), 1), len(beds.partings_m) - 3)


def thin_pair_m(wanted_m: float, geology: Geology) -> float:
    """Round a pair's thickness to the nearest that the land's own thin beds have at some zoom."""
    cell_m = geology.grid.at(SOLVED_RESOLUTION).cell_m
    # The beds of the first halving are left out, being nearly those of the base.
    pairs_m = cell_m * np.r_[FIRST_PAIR_CELLS, PAIR_CELLS / (4 << np.arange(24))]
    if wanted_m > 1.5 * pairs_m[0]:
        return wanted_m
    return float(pairs_m[np.maximum(pairs_m / wanted_m, wanted_m / pairs_m).argmin()])


def _averaged(values: np.ndarray, steps: float) -> np.ndarray:
    return ndimage.uniform_filter1d(values.astype(float), int(steps) | 1, mode="nearest")


def _partings(contrast: np.ndarray, least: float, most: float) -> np.ndarray:
    """Return steps from `least` to `most` apart, at the sharpest contacts between beds.

    There are two more beyond each end, so that every layer has neighbours.
    """
    change, is_free = abs(np.gradient(contrast)), np.ones(len(contrast), bool)
    contacts, kept = np.flatnonzero(np.diff(contrast > 0)), [-2 * most, -most]
    for step in contacts[np.argsort(-change[contacts], kind="stable")].tolist():
        if is_free[step]:
            kept.append(step + 0.5)
            is_free[max(step - int(least), 0) : step + int(least) + 1] = False
    steps = np.sort([*kept, len(contrast) + most, len(contrast) + 2 * most])
    counts = np.ceil(np.diff(steps) / most - 1e-6).cumsum()
    return np.interp(np.arange(counts[-1] + 1), np.r_[0, counts], steps)


def new_beds(
    settings: CaveSettings, geology: Geology, low_m: float, high_m: float, voxel_m: float
) -> Beds:
    """Tabulate the beds between two levels, averaged over a voxel."""
    pair_m, per_m = thin_pair_m(settings.strata_m, geology), _STEPS_PER_VOXEL / voxel_m
    # The margin covers the widest filter, so that the tables do not depend on the range.
    margin_m = (_CAP_PAIRS + 1) * pair_m + voxel_m
    steps = np.arange(np.floor((low_m - margin_m) * per_m), (high_m + margin_m) * per_m)
    levels, pair = steps[None] / per_m, pair_m * per_m
    thick = geology.look_up(1.5 * geology.beds(0), levels)[0]
    thin = geology.look_up(geology.column, levels * (geology.settings.strata_m / pair_m))[0]
    # Beds that are thinner than a voxel would alias.
    thin = thin * (settings.strata * float(smoothstep(1.5, 3, np.array(pair_m / voxel_m))))
    thick, thin = (_averaged(each, _STEPS_PER_VOXEL) for each in (thick, thin))

    contrast = thick + thin - _averaged(thick + thin, 2 * pair) + 0.05
    # Without any soft bed, the padding still gives the distances something to count from.
    soft = np.r_[True, contrast < 0, False]
    inside, outside = (ndimage.distance_transform_edt(each)[1:-1] for each in (soft, ~soft))
    soft_m = np.where(soft[1:-1], inside - 0.5, 0.5 - outside) / per_m

    broad, reach = thick + _averaged(thin, 0.4 * pair), int(_CAP_PAIRS * pair) | 1
    cap = ndimage.maximum_filter1d(broad, reach, mode="nearest", origin=-(reach // 2))
    recess = _averaged(smoothstep(0.2, 1.3, cap - broad), 0.3 * pair)

    least = max(0.9 * settings.joint_m, 3 * voxel_m) * per_m
    partings = _partings(contrast, least, 2.5 * least)
    layer = partings.searchsorted(np.arange(len(steps))) - 1
    table = np.array([thick, thin, soft_m, recess, layer], np.float32)
    return Beds(table, float(levels[0, 0]), per_m, (steps[0] + partings) / per_m, pair_m)
