"""Carves one zone: the large forms in coarse voxels, and then the detail in fine ones."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..algorithms.planar.polylines import clamp_to_map, sample_at
from ..core import portable
from ..core.grid import Grid, smoothstep
from ..core.seeds import derive_seed
from ..core.stage import Arrays
from ..schema.caves import Passage
from ..terrain.geology.rock import Geology
from .cliffs import dry_arch, find_ribs, plan_shore
from .columns import Columns
from .drops import erode_by_drops
from .frame import Frame
from .hollowing import Cut, apply_cut
from .joining import ZoneMesh, drop_closed_components
from .marching import extract_surface
from .settings import CaveSettings
from .slots import find_slot
from .streams import cave_cuts, find_cave
from .volume import Volume
from .weathering import crumble, refine, undercut
from .zone_map import COARSEST_CELL_M, CaveCourse, ZoneMap, distance_m
from .zones import Zone

# If a zone would have more voxels along a side than this, its voxels are enlarged.
MOST_VOXELS = 1280
# A narrower zone is skipped. Below this resolution voxels grow, which keeps previews fast.
FEWEST_VOXELS, _USUAL_RESOLUTION = 20, 1025
# Raindrops per coarse column when `rain` is 1, and roughly the depth that each removes.
_DROPS_PER_COLUMN, _DROP_DEPTH_M = 3, 0.25
# Weathering and rain fade out over these distances from the zone's edge and protected ground.
_EDGE_FADE_M, _GUARD_FADE_M = 50, 14


def voxel_size_m(settings: CaveSettings, grid: Grid, zone: Zone, height: np.ndarray) -> float:
    """Return the side of a zone's fine voxels in metres. Coarse voxels are twice as large."""
    side_m = max(*zone.sides_m, float(np.ptp(height)) / 2)
    preview = portable.power(max((_USUAL_RESOLUTION - 1) / (grid.resolution - 1), 1), 0.6)
    return float(np.float32(max(settings.voxel_m, side_m / MOST_VOXELS) * preview))


def _plan(
    settings: CaveSettings, land: ZoneMap, grid: Grid, arrays: Arrays
) -> tuple[list[Cut], list[Cut], list[CaveCourse]]:
    """Plan all landforms in 2D. Return the cuts for cliffs, those for notches, and the passages."""
    cuts: list[Cut] = []
    notches: list[Cut] = []
    courses: list[CaveCourse] = []
    sea_m = land.sea_m
    if sea_m is not None and settings.waves and land.top.min() < sea_m < land.top.max():
        ribs = find_ribs(land, settings.arches, sea_m)
        cuts, notches, courses = plan_shore(land, ribs, sea_m, settings)
    for _ in range(settings.arches - sum(each.kind == Passage.ARCH for each in courses)):
        for rib in find_ribs(land, 1, None):
            cove, arch = dry_arch(land, rib)
            cuts, courses = [*cuts, cove], [*courses, arch]
    places, reachable = clamp_to_map(land.places, grid), arrays.get("reachable")
    drainage = sample_at(arrays["drainage"], grid, places)
    entrance_weight = (
        np.ones(1) if reachable is None else 0.002 + sample_at(reachable, grid, places)
    )
    found = [find_slot(land, grid, arrays, settings.slot_m) for _ in range(settings.slots)]
    found += [
        find_cave(land, drainage, entrance_weight, settings.passage_m)
        for _ in range(settings.streams)
    ]
    return cuts, notches, courses + list(filter(None, found))


def _drop_starts(land: ZoneMap, rain: float, exposed: np.ndarray) -> np.ndarray:
    """Return where drops start, as rows of x, y and z. Light rain hits only steep ground."""
    steep = smoothstep(0.4, 0.9, portable.hypot(*np.gradient(land.top, land.cell_m)))
    flat_weight = smoothstep(0.4, 0.9, np.array(rain))
    weights = np.maximum(ndimage.maximum_filter(steep, 5), flat_weight) * exposed
    spots = land.choose(weights, round(_DROPS_PER_COLUMN * rain**2 * portable.total(weights)))
    x, y = land.cell_m * land.random.uniform(-0.5, 0.5, (2, len(spots)))
    places = land.places.flat[spots] + x + 1j * y
    return np.c_[places.real, places.imag, land.top.flat[spots] + land.cell_m]


def _cut_narrow_passages(
    volume: Volume, frame: Frame, courses: list[CaveCourse], built: np.ndarray
) -> Volume:
    """Cut the passages that are too narrow for coarse voxels: all but the arches."""
    for each in (each for each in courses if each.kind == Passage.SEA_CAVE):
        cut = replace(each.cut(frame, volume.top.shape), broken=0.7 * frame.voxel)
        volume = apply_cut(volume, frame, cut)
    for each in (each for each in courses if each.kind == Passage.SLOT):
        # Protect only built ground here, since a slot may cut through a river's bed.
        opened = volume._replace(protection=built)
        cut = replace(each.cut(frame, volume.top.shape, tread=True), broken=0.6 * frame.voxel)
        volume = apply_cut(opened, frame, cut)._replace(protection=volume.protection)
    caves = [cave_cuts(e, frame, volume.top.shape) for e in courses if e.kind == Passage.CAVE]
    for cave, _ in caves:
        volume = apply_cut(volume, frame, cave)
    crumble(volume)
    for _, walkway in caves:
        volume = apply_cut(volume, frame, walkway)
    return volume


def _carve_volume(
    settings: CaveSettings,
    grid: Grid,
    geology: Geology,
    arrays: Arrays,
    land: ZoneMap,
    columns: Columns,
) -> tuple[Volume, Frame, list[CaveCourse]]:
    """Plan and carve a zone. Return its fine volume, that volume's frame, and the passages."""
    cuts, notches, courses = _plan(settings, land, grid, arrays)
    base_m = grid.base_m(arrays["height"])
    volume, frame = columns.uncarved(columns.stone(settings, geology, fine=False), fine=False)
    # Weathering and rain avoid planned passages, and fade toward the zone's edge and the base
    # level.
    exposed = columns.cover * smoothstep(0, 12, distance_m(~land.reserved, land.cell_m))
    fade = np.minimum(land.edge_m / _EDGE_FADE_M, land.free_m / _GUARD_FADE_M)
    exposed *= smoothstep(0, 1, fade * portable.exp(0.25 * land.noise(40)))
    exposed *= smoothstep(-1, 6, land.top - base_m)
    volume = undercut(volume, frame, settings.ledges * exposed)
    for cut in cuts + [e.cut(frame, land.top.shape) for e in courses if e.kind == Passage.ARCH]:
        volume = apply_cut(volume, frame, cut)
    drops = _drop_starts(land, settings.rain, exposed)
    volume = erode_by_drops(volume, frame, drops, base_m, _DROP_DEPTH_M * exposed)

    fine, frame = columns.uncarved(land.stone, fine=True)
    volume = refine(volume, fine, frame, land.breaking)
    for notch in notches:
        volume = apply_cut(volume, frame, notch)
    return _cut_narrow_passages(volume, frame, courses, columns.built()), frame, courses


def carve(
    settings: CaveSettings,
    grid: Grid,
    geology: Geology,
    arrays: Arrays,
    zone: Zone,
    columns: Columns,
) -> tuple[ZoneMesh, list[CaveCourse]] | None:
    """Return a zone's mesh and passages, or None if its surface stays intact."""
    voxel_m = columns.cell_m / 2
    if columns.cell_m > max(COARSEST_CELL_M, np.ptp(columns.top)):
        # All of the land lies within one layer of coarse voxels.
        return None
    seed = derive_seed(geology.seed, f"caves {zone.boxes.seed.tolist()}")
    land = columns.land(columns.stone(settings, geology, fine=True), grid.sea_level_m, seed)
    volume, frame, courses = _carve_volume(settings, grid, geology, arrays, land, columns)
    vertices, triangles, cells = extract_surface(volume)
    if not cells.any():
        return None
    vertices, triangles = drop_closed_components(vertices * voxel_m + frame[:3], triangles)
    return ZoneMesh(vertices, triangles, cells, np.array(frame[:2]), voxel_m), courses
