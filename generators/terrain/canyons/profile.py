"""The profile of a canyon's wall: a cliff at each hard bed, and a slope and a bench above it.

A place on the wall is its setback X, the distance in plan from the foot of the lowest bed:

    X(level) = integral of d level / S
    S        = S_soft * (S_cliff / S_soft)^c,    c = smoothstep(0, 0.55, strata * column(level))

Soft rock is stripped off the top of each hard bed, which adds the width of a bench to the lowest
part of the soft one. A thicker soft bed retreats farther, and so does one that the river laid bare
earlier. Lengths are in metres. All constants are set by eye.
"""

from dataclasses import dataclass

import numpy as np

from ...core import portable
from ...core.grid import smoothstep
from ...core.seeds import derive_seed
from ..geology.rock import Geology
from .settings import CanyonSettings

_STEPS = 4096
# How far up a soft bed its bench fades into its slope, as a share of its thickness.
_BENCH_SHARE = 0.06
# How much the retreat varies from place to place, as the deviation of its logarithm.
_UNEVEN_SLOPES, _UNEVEN_CLIFFS, _UNEVEN_BENCHES = 0.07, 0.25, 1.0
# The number of noise maps of which each bed has its own blend.
PATTERNS = 3


@dataclass(frozen=True)
class Profile:
    """Tables at evenly spaced levels in the beds, from the bottom up."""

    level: np.ndarray
    setback: np.ndarray
    # From 0 to 1: how far the wall is a cliff, and how far a bench.
    cliff: np.ndarray
    bench: np.ndarray
    # The level of the foot of this cliff or the next one up, and how high talus can bury that.
    foot: np.ndarray
    talus_m: np.ndarray
    # [level, pattern]: the weights of the noise maps that make the retreat uneven.
    blend: np.ndarray
    # By how much a cliff is steeper than a soft slope, as a share of that.
    contrast: float

    @staticmethod
    def of(
        settings: CanyonSettings, geology: Geology, lowest: float, highest: float, cell_m: float
    ) -> "Profile":
        """Return the profile between two levels, without beds too thin for the cell."""
        level, step_m = np.linspace(lowest, highest, _STEPS, retstep=True)
        table = geology.beds(max(0.7 * cell_m, float(step_m)))
        hardness = geology.look_up(table, level[None])[0].astype(float)
        cliff = smoothstep(0, 0.55, hardness)
        usual, steep = portable.tan(
            np.array([settings.slope_degrees, settings.cliff_degrees]) * np.pi / 180
        )
        soft = usual * portable.exp(0.2 * (hardness.clip(max=0) + 0.7 * geology.settings.strata))

        hard = hardness > 0
        starts = np.r_[True, hard[1:] != hard[:-1]]
        bed, first = starts.cumsum() - 1, np.flatnonzero(starts)
        thick_m = np.diff(np.r_[first, _STEPS]) * step_m
        # A thin bed holds up no more than a ledge.
        cliff *= 0.55 + 0.45 * smoothstep(0.1, 0.45, thick_m[bed] / geology.settings.strata_m)
        # The rim has had the longest to break back to clean faces.
        cliff *= 0.8 + 0.2 * smoothstep(0.6, 0.8, (level - lowest) / settings.depth_m)
        # A slope is concave, and steepens to that of scree under the cliff above it.
        up = (level - level[first][bed]) / thick_m[bed]
        soft *= np.where(hard, 1, 0.9 + 0.22 * up)
        run = step_m / (soft * portable.power(steep / soft, cliff))
        random = np.random.default_rng(derive_seed(geology.seed, "scarps"))
        draws = random.random((len(first), PATTERNS + 1))
        age = ((level[first] - lowest) / settings.depth_m).clip(0, 1)
        width_m = (
            settings.bench_m
            * geology.settings.strata
            * np.sqrt(thick_m / geology.settings.strata_m)
        )
        width_m *= 1.5 * smoothstep(0.08, 0.7, age) * (0.5 + draws[:, -1]) * ~hard[first]
        # Steeply tilted beds make ledges, and no benches.
        width_m *= float(smoothstep(8, 2, np.array(geology.settings.dip_degrees)))
        width_m[0] = 0
        fade_m = (_BENCH_SHARE * thick_m + step_m)[bed]
        added = width_m[bed] * step_m / fade_m * portable.exp((level[first][bed] - level) / fade_m)
        bench = added / (run + added)

        blend = draws[:, :PATTERNS] - 0.5
        blend /= np.sqrt(sum(each * each for each in blend.T))[:, None]
        uneven = _UNEVEN_SLOPES + _UNEVEN_CLIFFS * cliff + _UNEVEN_BENCHES * bench * bench
        talus_m = np.minimum(0.4 * thick_m, 0.2 * np.r_[thick_m[0], thick_m[:-1]])
        cliffs = np.minimum(bed + ~hard, bed[-1])
        return Profile(
            level,
            (run + added).cumsum(),
            cliff,
            bench,
            level[first][cliffs],
            talus_m[cliffs] * hard[first][cliffs],
            blend[bed] * uneven[:, None],
            max(float(steep / usual) - 1, 0),
        )

    def setback_at(self, level: np.ndarray) -> np.ndarray:
        return np.interp(level, self.level, self.setback)

    def level_at(self, setback: np.ndarray) -> np.ndarray:
        return np.interp(setback, self.setback, self.level).astype(np.float32)

    def bounds_under(self, rim: float) -> tuple[float, ...] | None:
        """Return the setbacks of a bench's edge, its back, and the foot and top of the cliff above.

        That cliff is the highest one that starts below the level `rim`, if there is any.
        """
        hard = (self.level >= self.foot) & (self.talus_m > 0)
        feet, tops = (np.flatnonzero(np.diff(hard.astype(int)) == sign) + 1 for sign in (1, -1))
        if not len(feet := feet[self.level[feet] < rim]):
            return None
        edge, top = np.r_[0, tops[tops < feet[-1]]][-1], np.r_[tops[tops > feet[-1]], _STEPS - 1][0]
        toe = edge + np.count_nonzero(self.bench[edge : feet[-1]] > 0.5)
        return tuple(self.setback[[edge, toe, feet[-1], top]].tolist())

    def at(self, level: np.ndarray, *tables: np.ndarray) -> list[np.ndarray]:
        """Return each table's nearest entries to these levels."""
        per_m = np.float32((_STEPS - 1) / (self.level[-1] - self.level[0]))
        index = ((level - np.float32(self.level[0])) * per_m + np.float32(0.5)).clip(0, _STEPS - 1)
        return [each.astype(np.float32).take(index.astype(np.int32)) for each in tables]
