"""Carves one zone: the large forms in coarse voxels, and then the detail in fine ones."""

import numpy as np
from scipy import ndimage

from ..algorithms.planar.polylines import clamp_to_map, sample_at
from ..core.grid import Grid, smoothstep
from ..core.seeds import derive
from ..core.stage import Arrays
from ..schema.caves import Passage
from ..terrain.erosion.stage import STRATA
from .cliffs import dry_arch, find_ribs, shore
from .columns import Columns, columns_of
from .drops import rained_on
from .frame import Frame
from .hollowing import Cut, hollowed
from .joining import ZoneMesh, anchored
from .land import CaveCourse, ZoneMap, distance_m
from .marching import surface
from .settings import CaveSettings
from .slots import find_slot
from .stone import new_stone
from .streams import cave_cuts, find_cave
from .volume import Volume
from .weathering import crumble, refined, undercut
from .zones import Zone

# A zone that would have more voxels along a side gets larger ones.
MOST_VOXELS = 1280
_FEWEST_VOXELS, _USUAL_RESOLUTION = 20, 1025
# Drops for each coarse column in the heaviest rain, and what each takes.
_DROPS, _BITE_M = 3, 0.25
_FADE_M = 40


def voxel_of(settings: CaveSettings, grid: Grid, zone: Zone, height: np.ndarray) -> float:
    side_m = max(*zone.sides_m, float(np.ptp(height)) / 2)
    preview = max((_USUAL_RESOLUTION - 1) / (grid.resolution - 1), 1) ** 0.6
    return float(np.float32(max(settings.voxel_m, side_m / MOST_VOXELS) * preview))


def _plan(
    settings: CaveSettings, land: ZoneMap, grid: Grid, arrays: Arrays
) -> tuple[list[Cut], list[CaveCourse]]:
    cuts: list[Cut] = []
    courses: list[CaveCourse] = []
    sea_m = land.sea_m
    if sea_m is not None and settings.waves and land.top.min() < sea_m < land.top.max():
        cuts, courses = shore(land, find_ribs(land, settings.arches, sea_m), sea_m, settings.waves)
    for _ in range(settings.arches - sum(each.kind == Passage.ARCH for each in courses)):
        for rib in find_ribs(land, 1, None):
            cove, arch = dry_arch(land, rib)
            cuts, courses = [*cuts, cove], [*courses, arch]
    places, reachable = clamp_to_map(land.places, grid), arrays.get("reachable")
    drainage = sample_at(arrays["drainage"], grid, places)
    welcome = np.ones(1) if reachable is None else 0.002 + sample_at(reachable, grid, places)
    found = [find_slot(land, grid, arrays, settings.slot_m) for _ in range(settings.slots)]
    found += [
        find_cave(land, drainage, welcome, settings.passage_m) for _ in range(settings.streams)
    ]
    return cuts, courses + list(filter(None, found))


def _drops(land: ZoneMap, rain: float, exposed: np.ndarray) -> np.ndarray:
    """Return where drops land. Light rain leaves level ground to the heightfield."""
    steep = smoothstep(0.4, 0.9, np.hypot(*np.gradient(land.top, land.cell_m)))
    on_the_level = smoothstep(0.4, 0.9, np.array(rain))
    weights = np.maximum(ndimage.maximum_filter(steep, 5), on_the_level) * exposed
    spots = land.choose(weights, round(_DROPS * rain**2 * float(weights.sum())))
    x, y = land.cell_m * land.random.uniform(-0.5, 0.5, (2, len(spots)))
    places = land.places.flat[spots] + x + 1j * y
    return np.c_[places.real, places.imag, land.top.flat[spots] + land.cell_m]


def _finished(volume: Volume, frame: Frame, courses: list[CaveCourse], built: np.ndarray) -> Volume:
    """Cut what is too narrow for coarse voxels: the slots, and the caves of streams."""
    for each in (each for each in courses if each.kind == Passage.SLOT):
        # A slot may take a river's bed.
        opened = volume._replace(guard=built)
        cut = each.cut(frame, volume.top.shape, tread=True)
        volume = hollowed(opened, frame, cut)._replace(guard=volume.guard)
    caves = [cave_cuts(e, frame, volume.top.shape) for e in courses if e.kind == Passage.CAVE]
    for cave, _ in caves:
        volume = hollowed(volume, frame, cave)
    crumble(volume)
    for _, way in caves:
        volume = hollowed(volume, frame, way)
    return volume


def _eroded(
    settings: CaveSettings, grid: Grid, seed: int, arrays: Arrays, land: ZoneMap, columns: Columns
) -> tuple[Volume, Frame, list[CaveCourse]]:
    cuts, courses = _plan(settings, land, grid, arrays)
    stone, base_m = new_stone(settings, seed, arrays[STRATA]), grid.base_m(arrays["height"])
    volume, frame = columns.uncarved(stone, fine=False)
    # Weather spares what was planned, and dies away toward the zone's edge.
    exposed = columns.cover * smoothstep(0, 12, distance_m(~land.taken, land.cell_m))
    exposed *= smoothstep(0, _FADE_M, land.free_m * np.exp(0.25 * land.noise(40)))
    exposed *= smoothstep(-1, 6, land.top - base_m)
    volume = undercut(volume, frame, settings.ledges * exposed)
    wide = [each for each in courses if each.kind in (Passage.ARCH, Passage.SEA_CAVE)]
    for cut in cuts + [each.cut(frame, land.top.shape) for each in wide]:
        volume = hollowed(volume, frame, cut)
    drops = _drops(land, settings.rain, exposed)
    volume = rained_on(volume, frame, drops, base_m, _BITE_M * exposed)

    fine, frame = columns.uncarved(stone, fine=True)
    return _finished(refined(volume, fine, frame), frame, courses, columns.built()), frame, courses


def carve(
    settings: CaveSettings, grid: Grid, seed: int, arrays: Arrays, zone: Zone, voxel_m: float
) -> tuple[ZoneMesh, list[CaveCourse]] | None:
    if zone.sides_m.min() < _FEWEST_VOXELS * voxel_m:
        return None
    columns = columns_of(zone, voxel_m, grid, arrays)
    land = columns.land(grid.sea_level_m, derive(seed, str(zone.boxes.seed.tolist())))
    volume, frame, courses = _eroded(settings, grid, seed, arrays, land, columns)
    vertices, triangles, cells = surface(volume)
    if not cells.any():
        return None
    vertices, triangles = anchored(vertices * voxel_m + frame[:3], triangles)
    return ZoneMesh(vertices, triangles, cells, np.array(frame[:2]), voxel_m), courses
