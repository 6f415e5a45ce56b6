"""The boulder stage: lets blocks fall from the cliffs, and keeps those that find room to lie.

It runs after the plants and has a fixed share of `scatter.limit`, so no change to the boulders
moves a plant. Where there would be more than that share, the smallest are left out.
"""

import numpy as np

from ...algorithms.mesh.surface import Lattice, surface_of
from ...caves.surface import ground_for_scatter
from ...core import portable
from ...core.fields import Field
from ...core.filtering import maximum_filter_3x3
from ...core.grid import Grid, sample
from ...core.stage import Arrays, Stage
from ...schema.caves import CHANGE, ROCK, SAND, TRIANGLES, VERTICES
from ...schema.ground import GroundClass
from ...schema.species import BOULDER, BOULDER_SHARE, SOWN, SPECIES
from .clusters import Points, thomas_process
from .rockfall import BoulderSettings, run_out, shedding, widths_m, yaws
from .settings import ScatterSettings
from .spacing import SpacingGrid

MASK, _MASK_FILE = "base.boulder_mask", "file.boulders.mask"
# The width of the model at scale 1.
WIDTH_M = 2
# Blocks that fall for each one that the limit allows, since water and crowding take many.
_SURPLUS = 5
_F = np.float32


def quota_of(limit: int) -> int:
    return int(BOULDER_SHARE * limit)


def sources_of(
    expected: np.ndarray, grid: Grid, seed: int, part: tuple[np.ndarray, np.ndarray] | None = None
) -> Points:
    """Return the places from which blocks fall. See `thomas_process` for the arguments."""
    return thomas_process(expected, grid, 10, 1, seed, part)


def may_lie(arrays: Arrays, grid: Grid, places: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Tell which boulders are clear of water, ice, paths and the user's masks.

    `places` has their x and y on `grid`, and `rows` is as in `scatter.boulder`.
    """
    x, y = places.T
    fits = ~np.isin(sample(arrays["band"], grid, x, y), (GroundClass.WATER, GroundClass.ICE))
    water, species = Lattice(grid.wrap.close(arrays["water_level"]), grid.cell_m), SPECIES[BOULDER]
    fits &= rows[:, 2] > water.heights(x, y) + species.freeboard_m
    if "work.clearance" in arrays:
        clearance = Lattice(grid.wrap.close(arrays["work.clearance"]), grid.cell_m)
        fits &= clearance.heights(x, y) > WIDTH_M * rows[:, 4]
    chance = rows[:, 3].astype(float) * 100 % 1
    for name, white in ((MASK, 255), ("base.density_mask", 1)):
        if name in arrays:
            fits &= sample(arrays[name], grid, x, y) > white * chance
    return fits


def _with_room(
    settings: ScatterSettings, grid: Grid, arrays: Arrays, boulders: np.ndarray
) -> np.ndarray:
    """Return the boulders that overlap no plant and no earlier boulder, up to their quota."""

    def radii(name: str, rows: np.ndarray) -> np.ndarray:
        return rows[:, 4] * _F(SPECIES[name].exclusion_radius_m * settings.spacing)

    plants = [(rows[:, :2], radii(n, rows)) for n in SOWN for rows in [arrays[f"scatter.{n}"]]]
    places, own = (np.concatenate(each) for each in zip(*plants, strict=True))
    widest_m = float(max(own.max(initial=0), radii(BOULDER, boulders).max(initial=0)))
    # Most plants are nowhere near a boulder, and need not be tried.
    blocks = grid.at(int(np.clip(grid.size_m / (3 * widest_m + 1e-3), 2, 512)))
    if min(blocks.shape) > 3:
        near, sides = np.zeros(blocks.shape, bool), np.array([grid.width_m, grid.length_m])
        plant_at, boulder_at = (
            tuple((each / sides * near.shape[::-1]).astype(int).T[::-1] % np.c_[list(near.shape)])
            for each in (places, boulders[:, :2])
        )
        near[boulder_at] = True
        is_near = maximum_filter_3x3(near, grid.wrap)[plant_at]
        places, own = places[is_near], own[is_near]
    spacing = SpacingGrid(grid, len(places) + len(boulders), widest_m)
    spacing.admit(places, own, len(places))
    kept = spacing.admit(boulders[:, :2], radii(BOULDER, boulders), quota_of(settings.limit))
    return boulders[kept]


def _run(
    settings: BoulderSettings, scatter: ScatterSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    height, quota = arrays["height"], quota_of(scatter.limit)
    expected = shedding(settings, arrays["slope"], grid.cell_m)
    expected *= arrays["band"] != np.uint8(GroundClass.WATER)
    if not (quota and (total := portable.total(expected[expected > 0]))):
        return {f"scatter.{BOULDER}": np.empty((0, 5), _F)}
    share = min(_SURPLUS * quota / total, 1)
    points = sources_of(expected * _F(share), grid, seed)
    width_m = widths_m(settings, points, share)
    sources, steepest = np.c_[points.x, points.y], scatter.slope_degrees
    resting, places = run_out(settings, height, grid, sources, width_m, steepest)
    z, slope = surface_of(grid, arrays).ground(*places.T.copy())
    if VERTICES in arrays:
        z, slope = ground_for_scatter(arrays, places, z, slope)
    scale = width_m[resting] * (scatter.size / WIDTH_M)
    yaw = yaws(height, grid, places, points.uniform[resting])
    rows = np.column_stack([places, z, yaw, scale]).astype(_F)
    rows = rows[(slope <= steepest) & may_lie(arrays, grid, places, rows)]
    rows = rows[np.argsort(-rows[:, 4], kind="stable")]
    return {f"scatter.{BOULDER}": _with_room(scatter, grid, arrays, rows)}


def _store_mask(settings: BoulderSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if _MASK_FILE not in arrays:
        return {}
    return {MASK: np.rint(255 * grid.drape(arrays[_MASK_FILE]).clip(0, 1)).astype(np.uint8)}


# The base keeps the mask, so that the surface can be redone without its file.
BOULDER_MASK = Stage(
    id="scatter.boulder_mask",
    label="Boulder mask",
    seed_key="boulders",
    run=_store_mask,
    settings=(BoulderSettings.only("mask"),),
    reads=(_MASK_FILE,),
    creates=(Field(MASK, "`boulders.mask`, from 0 to 255. Absent without one", dtype=np.uint8),),
)
BOULDERS = Stage(
    id="scatter.boulders",
    label="Boulders",
    seed_key="boulders",
    run=_run,
    settings=(
        BoulderSettings.without("mask"),
        ScatterSettings.only("limit", "size", "spacing", "slope_degrees"),
    ),
    reads=(
        *("height", "slope", "band", "water_level", "mesh.vertices", "work.clearance"),
        *(MASK, "base.density_mask", VERTICES, TRIANGLES, CHANGE, ROCK, SAND),
        *(f"scatter.{name}" for name in SOWN),
    ),
    creates=(
        Field(
            f"scatter.{BOULDER}",
            "Fallen blocks: rows of x, y and z in metres, yaw in radians, and scale",
            shape=(None, 5),
        ),
    ),
    cost=2,
)
