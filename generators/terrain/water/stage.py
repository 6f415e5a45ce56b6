"""The water stage: the sea, lakes, rivers and wetlands, and the drainage of the finished land.

    runoff   = rain_mm / 1000 * cell_m^2 + springs + inflow    cubic metres a year, per sample
    drainage = sum upstream of cell_m^2, and of the inflow     square metres
    flow     = sum upstream of runoff / one year              cubic metres a second

Flow is routed by D8 over the depression-filled heights, to the sea or an edge that does not wrap.
These two fields have no losses to evaporation or infiltration.
"""

from functools import partial

import numpy as np
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...algorithms.planar.polylines import cells_at, clamp_to_map
from ...core.fields import Field, classes_of
from ...core.filtering import maximum_filter_3x3
from ...core.grid import Grid, smoothstep
from ...core.stage import Arrays, Stage
from ...core.strips import in_strips
from ...schema.water import WATER_COLOURS, Water
from ..erosion.sediment import apply_height_change, blend
from ..geology.settings import ErosionSettings
from .basins import MIN_LAKE_CELLS, Basins
from .channels import Channels
from .course import RiverCourse
from .floodplain import Floodplains
from .inflow import INFLOW, INFLOW_WAY, TRUNK, admit_inflow, with_entry_closed
from .rivers import as_arrays, lay_rivers
from .settings import WaterSettings
from .standing import find_standing_water
from .wetlands import marsh, pool_depths, swamp_marsh

YEAR_S = 365.25 * 86_400
# On dry land, `water_level` lies this far below the ground. Next to water it continues that water's
# level, but at least the second distance below the ground.
_DRY_M, _BANK_M = 1, 0.01
_MIN_POOL_CELLS = 4
# The least depth of an oxbow that holds water, and the area from which it is a lake and no pool.
_MIN_OXBOW_M, _OXBOW_LAKE_M2 = 0.25, 5000


def _add_springs(runoff: np.ndarray, springs: np.ndarray, grid: Grid) -> np.ndarray:
    """Add rows of x, y and discharge to the runoff, and return their flat indices."""
    x, y, discharge = springs.T
    cells = cells_at(grid, clamp_to_map(x + 1j * y, grid))
    np.add.at(runoff.reshape(-1), cells, discharge)
    return cells


def _runoff(grid: Grid, arrays: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """Return each sample's runoff in cubic metres a year, and the flat indices of the springs."""
    runoff = grid.resample(arrays["coarse.runoff_rain"]) * np.float32(grid.cell_m**2 / 1000)
    springs = np.r_[arrays["work.springs"], arrays.get(INFLOW, np.empty((0, 3)))]
    return runoff, _add_springs(runoff, springs, grid)


def drainage_fields(
    filled: np.ndarray, base_m: float, grid: Grid, arrays: Arrays
) -> dict[str, np.ndarray]:
    """Return the fields `drainage` and `flow` for the depression-filled heights `filled`.

    `arrays` must hold `coarse.runoff_rain` and `work.springs`, and `work.inflow` if there is one.
    """
    areas_m2 = np.full(grid.shape, grid.cell_m**2, np.float32)
    if INFLOW in arrays:
        _add_springs(areas_m2, arrays[INFLOW], grid)
        filled = fill_depressions(with_entry_closed(filled, grid, arrays), base_m, grid.wrap)
    flow = route(filled, base_m, areas_m2, wrap=grid.wrap)
    yearly = flow.accumulate(_runoff(grid, arrays)[0])
    return {"drainage": flow.discharge, "flow": yearly * np.float32(1 / YEAR_S)}


def _find_rivers(
    settings: WaterSettings, load: float, grid: Grid, seed: int, arrays: Arrays
) -> tuple[Floodplains, list[RiverCourse], Channels]:
    """Return the terrain as the rivers have reworked it, the rivers, and their channels."""
    runoff, springs = _runoff(grid, arrays)
    land, flow, outlets, hollows = find_standing_water(settings, grid, arrays, runoff)
    # A spring under a lake feeds its outlet, and has no river of its own.
    springs = springs[land.kind.flat[springs] == Water.NONE]
    # Sand is permeable, so the hollows between dunes do not silt up.
    plains = Floodplains(land, hollows | (arrays["sand"] > 0.5), load, arrays)
    return plains, *lay_rivers(settings, plains, flow, np.r_[outlets, springs], seed)


def _dig_pools(
    ground: np.ndarray, depth: np.ndarray, gap: np.ndarray, standing: np.ndarray, grid: Grid
) -> np.ndarray:
    """Lower the ground, but not beside a river or standing water, and not to the sea's level."""
    shore = grid.wrap.around(partial(ndimage.binary_dilation, iterations=2), standing, reach=2)
    base_m = np.float32(grid.base_m(ground))

    def dug(
        ground: np.ndarray, depth: np.ndarray, gap: np.ndarray, shore: np.ndarray
    ) -> np.ndarray:
        max_depth_m = np.float32(0.9) * np.maximum(ground - base_m, 0)
        return ground - np.minimum(smoothstep(1.5, 3, gap) * ~shore * depth, max_depth_m)

    return in_strips(dug, grid.shape, ground, depth, gap, shore)


def _fill_pools(
    plains: Floodplains, height: np.ndarray, filled: np.ndarray, wetland: np.ndarray
) -> None:
    """Flood the oxbows, and the dry basins that lie mostly in wetland, in `plains.land`."""
    land, basins = plains.land, Basins(height, filled, plains.grid.wrap)
    able = (basins.max_of(land.kind) == Water.NONE) & (basins.sizes >= _MIN_POOL_CELLS)
    # An oxbow stands below its banks, and does not flood the plain around it.
    dug = np.flatnonzero((plains.oxbows > _MIN_OXBOW_M) & (basins.labels > 0))
    levels = np.full_like(basins.levels, np.inf)
    np.minimum.at(
        levels, basins.labels.flat[dug], land.filled.flat[dug] - plains.oxbows.flat[dug] / 4
    )
    basins.limit(levels)
    is_oxbow = np.isfinite(levels)
    pools, levels = basins.flood(able & (is_oxbow | (basins.mean_of(wetland) > 0.5)))
    land.kind.flat[pools], land.level.flat[pools] = Water.WETLAND, levels
    if is_oxbow.any():
        pieces = plains.grid.wrap.label(land.kind == Water.WETLAND)[0].flat[pools]
        sizes, in_loops = np.bincount(pieces), np.bincount(pieces, plains.oxbows.flat[pools] > 0)
        least = max(_OXBOW_LAKE_M2 / plains.grid.cell_m**2, MIN_LAKE_CELLS)
        land.kind.flat[pools[((sizes >= least) & (in_loops > sizes / 2))[pieces]]] = Water.LAKE


def water_surface(
    height: np.ndarray, kind: np.ndarray, level: np.ndarray, near: np.ndarray, flowing: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return `water_level` and `water_depth`.

    `level` is that of standing water, `near` its maximum over 3 x 3 samples, and `flowing` that of
    the rivers. Each is -inf where there is none.
    """
    beside = np.maximum(near, flowing)
    under = np.where(beside > -np.inf, np.minimum(beside, height - _BANK_M), height - _DRY_M)
    surface = np.where(kind == Water.NONE, under, np.where(kind == Water.RIVER, flowing, level))
    return surface, np.maximum(surface - height, 0)


def _run(
    settings: WaterSettings, erosion: ErosionSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    entering = admit_inflow(settings, grid, seed, arrays)
    arrays = {**arrays, **entering}
    plains, rivers, channels = _find_rivers(settings, 2 * erosion.sediment, grid, seed, arrays)
    land, lasting = plains.land, plains.lasting
    kind, level, standing = land.kind, land.level, land.kind != Water.NONE

    # Basins that hold no lake silt up. Then rivers cut their beds, and pools form in the marsh.
    target = channels.cut(plains.heights(), standing)
    wetland = marsh(target, arrays["coarse.runoff_rain"], grid, settings.wetlands, seed)
    if (swamp := arrays.get("coarse.swamp")) is not None:
        wetland = np.maximum(wetland, swamp_marsh(target, swamp, grid))
    wetland *= ~standing * (1 - plains.bars)
    # On land that a river has laid, the only hollows are those that it left.
    depths = plains.oxbows
    if wetland.any():
        depths = np.maximum(depths, pool_depths(wetland * ~plains.new_land, grid, seed))
    if depths.any():
        target = _dig_pools(target, depths, channels.gap, standing, grid)
    wetland = np.maximum(wetland, plains.marsh)
    height = blend(arrays["height"], target, arrays["work.erosion_mask"])
    flowing = channels.surface(height, land.filled, standing)
    kind[flowing > height] = Water.RIVER

    base_m = grid.base_m(height)
    filled = fill_depressions(height, base_m, grid.wrap)
    _fill_pools(plains, height, np.where(channels.gap < 1, height, filled), wetland)
    # Carving banks and pools may have made new depressions. Fill the dry ones.
    ground = apply_height_change(arrays, np.where((kind == Water.NONE) & ~lasting, filled, target))
    near = maximum_filter_3x3(level, grid.wrap)
    surface, depth = in_strips(
        water_surface, grid.shape, ground["height"], kind, level, near, flowing
    )
    wetland *= kind != Water.RIVER
    water = {"water_kind": kind, "water_level": surface, "water_depth": depth, "wetland": wetland}
    if plains.bars.any():
        water["bars"] = np.rint(16 * plains.bars * (kind != Water.SEA)) / np.float32(16)
    water |= drainage_fields(filled, base_m, grid, arrays)
    return entering | ground | as_arrays(rivers, grid) | water


WATER = Stage(
    id="water",
    label="Water",
    seed_key="water",
    run=_run,
    settings=(WaterSettings, ErosionSettings.only("sediment")),
    reads=(
        *("sand", "inland", "coarse.runoff_rain", "coarse.swamp", "work.erosion_mask"),
        "work.canyon_river",
        *("work.handmade", "work.springs", "work.surveyed_lake_m", "work.false_basins"),
        *("file.water.meander_mask", "file.water.braid_mask", "file.water.delta_mask", TRUNK),
    ),
    updates=("height", "deposit"),
    reshapes_finished_land=True,
    creates=(
        Field(
            INFLOW,
            "Where a river enters the map: x and y in metres, and the area behind it in m²",
            shape=(None, 3),
        ),
        Field(INFLOW_WAY, "The flat indices along its way", dtype=np.int64, shape=(None,)),
        Field(
            "water_kind",
            "0 dry, 1 sea, 2 lake, 3 river, 4 wetland pool",
            dtype=np.uint8,
            classes=classes_of(WATER_COLOURS),
            image="none",
        ),
        Field(
            "water_level",
            "The water's surface. On dry land it lies below the ground",
            "m",
            image="none",
        ),
        Field("water_depth", "The depth of the water, and 0 on dry land", "m", ramp="wetter"),
        Field("wetland", "The cover of marsh, from 0 to 1", ramp="wetter", image="none"),
        Field(
            "bars",
            "The cover of river bars of sand and gravel, from 0 to 1. Absent if there are none",
            label="River Bars",
            image="none",
        ),
        Field(
            "drainage",
            "The area upstream, the cell's own included",
            "m²",
            label="Drainage Area",
            ramp="wetter",
            scale="log",
            image="none",
        ),
        Field(
            "flow",
            "The mean discharge: all the rain that falls upstream, plus any springs and inflow",
            "m³/s",
            label="Discharge",
            ramp="wetter",
            scale="log",
            attribute="plain",
        ),
        Field(
            "rivers.points",
            "The x, y, z and width along each river, one river after another",
            "m",
            shape=(None, 4),
        ),
        Field(
            "rivers.table",
            "For each river: its number of points, the `water_kind` that it ends in, and the "
            "index of the river that it joins, or -1",
            shape=(None, 3),
        ),
    ),
    cost=26,
)
