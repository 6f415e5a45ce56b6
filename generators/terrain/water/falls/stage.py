"""The stage that cuts waterfalls into the finished rivers, and lowers their maps to match.

    cut = lowering * smoothstep(1.1 d + 1.5 cells, 0.5 d + 0.5 cells, gap)

The lowering is that of the nearest point of the river, which knickpoints.py gives, and `gap` is the
distance from its bank. d is half to all of the lowering, as the rock is hard or soft. So a gorge
is widest at its head, where it ends in a cliff across the river. Bed, banks and water sink
together, and the water keeps its way, so `drainage` and `flow` are left as they are. Lengths are in
metres, and all constants are set by eye.
"""

import numpy as np

from ....algorithms.planar.distances import distance_transform
from ....algorithms.planar.polylines import cells_at, clamp_to_map, wrap_onto_map
from ....core.fields import Field
from ....core.grid import Grid, smoothstep
from ....core.stage import Arrays, Stage
from ....schema.water import DRY_BED, Water
from ...erosion.stage import STRATA, STRATA_OFFSET
from ..channels import ABOVE_SEA_M, Channels, channel_depth
from .knickpoints import WALL_CELLS, WALL_DEPTHS, Gorge, find_gorges
from .profile import Profile
from .settings import FallSettings

# The run of a fall over its drop.
_BATTER = 0.1
_MAPS = ("height", "deposit", "water_level", "water_depth")


def _room_m(grid: Grid, arrays: Arrays) -> np.ndarray:
    """Return the distance from lakes, pools, and land that is protected or was shaped by hand."""
    kind = arrays["water_kind"]
    stays = (kind == Water.LAKE) | (kind == Water.WETLAND) | (arrays["work.erosion_mask"] < 0.99)
    stays |= arrays["work.handmade"] > 0
    return distance_transform(~stays, grid, edges=False)


def _with_falls(profile: Profile, gorges: list[Gorge], arrays: Arrays) -> tuple[Arrays, np.ndarray]:
    """Return the rivers with a new point at each fall's foot, and the lowering of each point."""
    grid, lowering_m = profile.grid, np.zeros(len(profile.places))
    for lip, own in gorges:
        lowering_m[lip + 1 : lip + len(own)] = own[1:]
    lips = np.array([each.lip for each in gorges])
    drop_m = np.array([each.lowering_m[0] for each in gorges])
    share = np.minimum(_BATTER * drop_m / profile.run_m[lips], 0.5)
    feet = wrap_onto_map(profile.places[lips] + share * profile.offsets(lips, lips + 1), grid)
    foot_m = profile.level_m[lips] - share * profile.drop_m[lips]
    rows = np.column_stack([feet.real, feet.imag, foot_m, profile.width_m[lips]])
    points = np.insert(arrays["rivers.points"].astype(float), lips + 1, rows, axis=0)
    lowering_m = np.insert(lowering_m, lips + 1, drop_m + share * (lowering_m[lips + 1] - drop_m))
    points[:, 2] -= lowering_m
    table = arrays["rivers.table"].copy()
    np.add.at(table[:, 0], profile.river[lips], 1)
    return {"rivers.points": points.astype(np.float32), "rivers.table": table}, lowering_m


def _cut_gorges(profile: Profile, lowering_m: np.ndarray, maps: dict[str, np.ndarray]) -> None:
    """Lower the `maps` around the points that were lowered, in place."""
    grid = profile.grid
    reach_m = WALL_DEPTHS * float(lowering_m.max()) + WALL_CELLS * grid.cell_m
    lowered, levels = (Channels(grid, int(reach_m / grid.cell_m) + 1) for _ in range(2))
    # The river around a gorge is drawn too, so that the land beside it stays.
    index, marks = np.flatnonzero(lowering_m), np.zeros(len(lowering_m) + 1, int)
    np.add.at(marks, profile.further(index, -2 * reach_m), 1)
    np.add.at(marks, profile.further(index, 2 * reach_m), -1)
    for first, last in np.flatnonzero(np.diff(marks.cumsum() > 0, prepend=False)).reshape(-1, 2):
        line, own, number = profile.line(first, last), np.s_[first : last + 1], profile.river[first]
        lowered.add(number, line, lowering_m[own], profile.width_m[own])
        levels.add(number, line, profile.level_m[own], profile.width_m[own])
    kind = maps["water_kind"]
    at = np.nonzero((lowered.level > 0) & ((kind == Water.NONE) | (kind == Water.RIVER)))
    depth_m, gap_m = lowered.level[at], lowered.gap[at] * np.float32(grid.cell_m)
    height, level, is_dry = maps["height"][at], maps["water_level"][at], kind[at] == Water.NONE
    # Soft beds are worn further back than hard ones.
    worn_m = depth_m * (np.float32(0.75) - np.float32(0.25) * maps["hardness"][at])
    outer_m = np.float32(WALL_DEPTHS) * worn_m + np.float32(WALL_CELLS * grid.cell_m)
    inner_m = np.float32(0.5) * (worn_m + np.float32(grid.cell_m))
    cut_m = depth_m * smoothstep(0, 1, (outer_m - gap_m) / (outer_m - inner_m))
    # No bank is cut below the water beside it, and no bed to the sea's level.
    cut_m = np.where(is_dry, np.minimum(cut_m, (height - levels.level[at]).clip(0)), cut_m)
    new = height - cut_m
    if grid.sea_level_m is not None:
        new = np.maximum(new, np.minimum(height, np.float32(grid.sea_level_m + ABOVE_SEA_M)))
    maps["height"][at] = new
    maps["water_level"][at] = np.where(is_dry, np.minimum(level - depth_m, new), level - cut_m)
    maps["deposit"][at] = np.maximum(maps["deposit"][at] - (height - new), 0)
    maps["water_depth"][at] = np.maximum(maps["water_level"][at] - new, 0)


def _scour_pools(profile: Profile, maps: dict[str, np.ndarray], room_m: np.ndarray) -> None:
    """Deepen the river under each fall, in place. A pool that is less than a cell fills less."""
    grid, pools = profile.grid, profile.plunge_pools()
    scoured = Channels(grid)
    is_free = room_m.flat[cells_at(grid, clamp_to_map(pools.place, grid))] > pools.radius_m
    for foot, place, _, _, radius_m, depth_m in zip(*(e[is_free] for e in pools), strict=True):
        more_m = max(depth_m - channel_depth(profile.width_m[foot]), 0)
        more_m *= min(radius_m / grid.cell_m, 1)
        scoured.add(0, np.full(2, place), np.full(2, more_m), np.full(2, 2 * radius_m))
    at = np.nonzero((scoured.gap < 0) & (maps["water_kind"] == Water.RIVER))
    height = maps["height"][at]
    new = height - scoured.level[at] * scoured.hollow(at)
    if grid.sea_level_m is not None:
        new = np.maximum(new, np.minimum(height, np.float32(grid.sea_level_m + ABOVE_SEA_M)))
    maps["height"][at], maps["water_depth"][at] = new, maps["water_level"][at] - new
    maps["deposit"][at] = np.maximum(maps["deposit"][at] - (height - new), 0)


def _dry_bed(profile: Profile, kind: np.ndarray) -> np.ndarray:
    channels = Channels(profile.grid, 1)
    for first in np.unique(profile.first):
        own = np.s_[first : profile.last[first] + 1]
        line = profile.line(first, profile.last[first])
        channels.add(profile.river[first], line, profile.level_m[own], profile.width_m[own])
    return channels.dry_bed(kind)


def _run(settings: FallSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    profile, is_faceted = Profile.of(arrays, grid), len(arrays["mesh.vertices"]) > 0
    # Low-poly rivers are drawn as wide as the grid has them, and facets cannot be cut.
    if is_faceted:
        return {}
    found = {DRY_BED: _dry_bed(profile, arrays["water_kind"])}
    if not (settings.amount and len(profile.places)):
        return found
    room_m = _room_m(grid, arrays)
    maps = {**arrays, **{name: arrays[name].copy() for name in _MAPS}}
    if gorges := find_gorges(settings, profile, arrays, room_m):
        rivers, lowering_m = _with_falls(profile, gorges, arrays)
        found |= rivers
        profile = Profile.of(rivers, grid)
        _cut_gorges(profile, lowering_m, maps)
    _scour_pools(profile, maps, room_m)
    return found | {name: maps[name] for name in _MAPS}


FALLS = Stage(
    id="falls",
    label="Waterfalls",
    seed_key="falls",
    run=_run,
    settings=(FallSettings,),
    reads=(
        *("water_kind", "hardness", "mesh.vertices", "work.erosion_mask", "work.handmade"),
        *("file.falls.mask", STRATA, STRATA_OFFSET),
    ),
    updates=(*_MAPS, "rivers.points", "rivers.table"),
    reshapes_finished_land=True,
    creates=(
        Field(
            DRY_BED,
            "The share of a river's sample that is bank, from 0 to 255, where the stream is "
            "narrower than the maps can show",
            dtype=np.uint8,
        ),
    ),
    cost=3,
)
