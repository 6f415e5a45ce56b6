"""Refines the base's ground inside a box, one level for each halving of the cell.

A level doubles its parent's samples and weathers them. It needs a fixed halo of its parent, so the
work for a box does not grow with the map, and boxes that overlap compute the same numbers.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from ...core.grid import Grid, smoothstep
from ...core.seeds import derive_seed
from ...core.stage import Arrays
from ...schema.water import Water
from ..geology.rock import Geology
from ..geology.settings import ErosionSettings
from .patch import Patch
from .stencils import dilated, doubled, slope_of, softened
from .weathering import HALO, Ground, weather

# The maps that `refine` returns.
GROUND = ("height", "deposit", "scree", "hardness")
# How far, in the base's cells, water and built things calm the ground around them.
_CALM_REACH = 2
_HALO, _MOST_M = HALO + 15, 0.75


def finer(parent: Callable[[Patch], Ground], patch: Patch) -> Ground:
    """Return the ground of `patch` by interpolation alone. `parent` gives the level before."""
    top, left = patch.rows.start % 2, patch.columns.start % 2
    rows, columns = slice(top, top + len(patch.rows)), slice(left, left + len(patch.columns))
    maps = (
        np.ascontiguousarray(doubled(each)[rows, columns]) for each in parent(patch.parent()).maps()
    )
    ground = Ground(*maps)
    np.maximum(ground.deposit, 0, out=ground.deposit)
    for share in (ground.scree, ground.rockiness, ground.freedom):
        share.clip(0, 1, out=share)
    return ground


def _parapets(height: np.ndarray, start: np.ndarray, patch: Patch) -> np.ndarray:
    """Return how far `height` stands above the table behind a rim.

    Cubic interpolation overshoots there, and weathering takes a rim for a crest and builds it up.
    """
    known = (np.array(patch.rows)[:, None] % 2 == 0) & (np.array(patch.columns) % 2 == 0)
    table = dilated(np.where(known, start, np.float32(-1e9)), 2)
    slope = softened(slope_of(start, patch.cell_m), 1)
    gentlest, steepest = -dilated(-slope, 5), dilated(slope, 3)
    rim = smoothstep(0.9, 1.6, steepest) * smoothstep(0.6, 0.35, gentlest)
    return rim * (height - table - np.float32(0.1 * patch.cell_m)).clip(0)


def refined(
    base: Callable[[Patch], Ground], patch: Patch, geology: Geology, untouched: int = 0
) -> Ground:
    """Return the ground of a patch at any zoom. `base` gives it at zoom 0.

    Up to the zoom `untouched`, it is only interpolated.
    """
    if not patch.zoom:
        return base(patch)
    above = partial(refined, base, geology=geology, untouched=untouched)
    if patch.zoom <= untouched:
        return finer(above, patch)
    wider = patch.grown(_HALO)
    start = finer(above, wider)
    ground = weather(start, wider, geology)
    # The far view stays: the change has no broad part, and but for its grain averages `_MOST_M`
    # at most.
    change = ground.height - start.height
    change -= start.freedom * softened(change, 1, 2, 4)
    forms = softened(change, 1)
    excess = softened(abs(forms), 1, 2, 4) * np.float32(1 / _MOST_M)
    ground.height = (
        start.height + change - start.freedom * forms * (1 - 1 / np.sqrt(1 + excess * excess))
    )
    ground.height -= start.freedom * _parapets(ground.height, start.height, wider)
    return Ground(*(each[_HALO:-_HALO, _HALO:-_HALO] for each in ground.maps()))


def _freedom(base: Arrays, patch: Patch) -> np.ndarray:
    """Return 0 at water, paths, sites and dunes, rising to 1 within two cells of them."""
    wider = patch.grown(_CALM_REACH)
    taken = (wider.take(base["water_kind"]) != Water.NONE).astype(np.float32)
    for name in ("sand", "path", "base.protected"):
        if name in base:
            taken = np.maximum(taken, smoothstep(0, 0.5, wider.take(base[name])))
    if "base.clearance" in base:
        taken = np.maximum(taken, wider.take(base["base.clearance"]) <= 0)
    inside = slice(_CALM_REACH, -_CALM_REACH)
    return 1 - softened(dilated(taken, 1), 1)[inside, inside]


@lru_cache(maxsize=1)
def _geology(settings: ErosionSettings, grid: Grid, seed: int) -> tuple[Geology, Arrays]:
    geology = Geology(settings, grid, seed)
    maps = {"rockiness": geology.rockiness, "offset_m": geology.offset_m}
    return geology, {name: grid.resample(values) for name, values in maps.items()}


def refine(
    settings: ErosionSettings,
    grid: Grid,
    seed: int,
    base: Arrays,
    zoom: int,
    rows: range,
    columns: range,
    untouched: int = 0,
) -> dict[str, np.ndarray]:
    """Return the maps `GROUND` on some samples of `grid` with its cell halved `zoom` times.

    `base` holds a finished world's arrays on `grid`, one period of each if it wraps, and `seed` is
    that world's seed. `rows` and `columns` count in the finer cells from the south-west corner, and
    may run past the map's edges. A sample's values do not depend on the ranges that hold it.
    The first `untouched` halvings add no forms.
    """
    geology, rock = _geology(settings, grid, derive_seed(seed, "erosion"))

    def stored(patch: Patch) -> Ground:
        return Ground(
            patch.take(base["height"], sloping=True),
            patch.take(base["deposit"]),
            patch.take(base["scree"]) if "scree" in base else np.zeros(patch.shape, np.float32),
            patch.take(base["hardness"]),
            patch.take(rock["rockiness"]),
            patch.take(rock["offset_m"], sloping=True),
            _freedom(base, patch),
        )

    ground = refined(stored, Patch(grid, zoom, rows, columns, geology.seed), geology, untouched)
    return {name: np.ascontiguousarray(getattr(ground, name)) for name in GROUND}
