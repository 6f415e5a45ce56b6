"""Carves one zone: the large forms in coarse voxels, and then the detail in fine ones."""

import numpy as np
from scipy import ndimage

from ..erosion.stage import SAG, STRATA
from ..grid import Grid, smoothstep
from ..memory import require_memory
from ..mesh.surface import Facets
from ..seeds import derive
from ..stage import Arrays
from ..water.lines import at, within
from .cliffs import dry_arch, find_ribs, shore
from .drops import rained_on
from .frame import Frame
from .hollowing import Cut, hollowed
from .joining import Piece, anchored
from .land import Course, Land, distance_m
from .marching import surface
from .settings import CaveSettings
from .slots import find_slot
from .stone import new_stone
from .streams import cave_cuts, find_cave
from .tables import Passage
from .volume import SIDE, Volume, new_volume
from .weathering import crumble, refined, undercut
from .zones import COVER, Zone

# A zone that would have more voxels along a side gets larger ones.
MOST_VOXELS = 1280
_FEWEST_VOXELS, _USUAL_RESOLUTION = 20, 1025
_BYTES_PER_COLUMN = 900
# Coarse columns along a zone's edge that stay as they are, for the seam.
_MARGIN = 3
# Drops for each coarse column in the heaviest rain, and what each takes.
_DROPS, _BITE_M = 3, 0.25
_FADE_M = 40


def voxel_of(settings: CaveSettings, grid: Grid, zone: Zone, height: np.ndarray) -> float:
    side_m = max(*(zone.bounds[2:] - zone.bounds[:2]), float(np.ptp(height)) / 2)
    preview = max((_USUAL_RESOLUTION - 1) / (grid.resolution - 1), 1) ** 0.6
    return float(np.float32(max(settings.voxel_m, side_m / MOST_VOXELS) * preview))


def _sampled(values: np.ndarray, grid: Grid, places: np.ndarray, order: int = 1) -> np.ndarray:
    """Return a field at a rectangle of places."""
    y, x = places.imag / grid.cell_m, places.real / grid.cell_m
    first = [max(int(each.flat[0]) - 8, 0) for each in (y, x)]
    window = values[first[0] : int(y.flat[-1]) + 9, first[1] : int(x.flat[-1]) + 9]
    cells = [y - first[0], x - first[1]]
    return ndimage.map_coordinates(window, cells, np.float32, order, mode="nearest")


def _doubled(values: np.ndarray) -> np.ndarray:
    for _ in range(2):
        values = values.repeat(2, axis=0)
        values[1:-1:2] = (values[:-2:2] + values[2::2]) / 2
        values = values.T
    return values


def _heights(grid: Grid, arrays: Arrays, places: np.ndarray, guard: np.ndarray) -> np.ndarray:
    if len(vertices := arrays["mesh.vertices"]):
        x, y = places.real.ravel(), places.imag.ravel()
        return Facets(vertices).ground(x, y)[0].reshape(places.shape)
    # Curved, as smooth shading makes the cells look, but for what has water or buildings on it.
    top = _sampled(arrays["height"], grid, places, 3)
    return top + guard * (_sampled(arrays["height"], grid, places) - top) if guard.any() else top


def _plan(
    settings: CaveSettings, land: Land, grid: Grid, arrays: Arrays
) -> tuple[list[Cut], list[Course]]:
    cuts: list[Cut] = []
    courses: list[Course] = []
    sea_m = land.sea_m
    if sea_m is not None and settings.waves and land.top.min() < sea_m < land.top.max():
        cuts, courses = shore(land, find_ribs(land, settings.arches, sea_m), sea_m, settings.waves)
    for _ in range(settings.arches - sum(each.kind == Passage.ARCH for each in courses)):
        for rib in find_ribs(land, 1, None):
            cove, arch = dry_arch(land, rib)
            cuts, courses = [*cuts, cove], [*courses, arch]
    places, reachable = within(land.places, grid), arrays["reachable"]
    drainage = at(arrays["drainage"], grid, places)
    welcome = 0.002 + at(reachable, grid, places) if reachable.size else np.ones(1)
    found = [find_slot(land, grid, arrays, settings.slot_m) for _ in range(settings.slots)]
    found += [
        find_cave(land, drainage, welcome, settings.passage_m) for _ in range(settings.streams)
    ]
    return cuts, courses + list(filter(None, found))


def _drops(land: Land, rain: float, exposed: np.ndarray) -> np.ndarray:
    """Return where drops land. Light rain leaves level ground to the heightfield."""
    steep = smoothstep(0.4, 0.9, np.hypot(*np.gradient(land.top, land.cell_m)))
    weights = np.maximum(ndimage.maximum_filter(steep, 5), smoothstep(0.4, 0.9, rain)) * exposed
    spots = land.choose(weights, round(_DROPS * rain**2 * float(weights.sum())))
    x, y = land.cell_m * land.random.uniform(-0.5, 0.5, (2, len(spots)))
    places = land.places.flat[spots] + x + 1j * y
    return np.c_[places.real, places.imag, land.top.flat[spots] + land.cell_m]


def _finished(volume: Volume, frame: Frame, courses: list[Course], built: np.ndarray) -> Volume:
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


def carve(
    settings: CaveSettings, grid: Grid, seed: int, arrays: Arrays, zone: Zone, voxel_m: float
) -> tuple[Piece, list[Course]] | None:
    """`arrays` has the masks `built` and `wet` beside the world's own."""
    corner, sides_m = zone.bounds[:2].astype(float), zone.bounds[2:] - zone.bounds[:2]
    if sides_m.min() < _FEWEST_VOXELS * voxel_m:
        return None
    columns, rows = 2 * SIDE * np.ceil(sides_m / voxel_m / (2 * SIDE)).astype(int)
    require_memory(rows * columns, _BYTES_PER_COLUMN, f"A cave zone of {columns} by {rows} voxels")
    y, x = np.ogrid[:rows, :columns]
    places = complex(*corner) + voxel_m * (x + 1j * y)
    coarse, cell_m = places[::2, ::2], 2 * voxel_m
    far = corner + sides_m
    on_map = coarse.real.clip(max=far[0]) + 1j * coarse.imag.clip(max=far[1])

    inside_m, depth_m = zone.inside_m(coarse)
    around = (
        coarse.real - corner[0],
        coarse.imag - corner[1],
        far[0] - coarse.real,
        far[1] - coarse.imag,
    )
    inside_m = np.minimum(inside_m, np.min(around, axis=0) - _MARGIN * cell_m)
    cover = _sampled(arrays[COVER], grid, on_map) if arrays[COVER].size else np.ones(coarse.shape)
    edge_m = np.minimum(inside_m, distance_m(cover > 0.02, cell_m)).clip(0).astype(np.float32)
    unbuilt_m, dry_m = (
        distance_m(at(arrays[n], grid, on_map) == 0, cell_m) for n in ("built", "wet")
    )
    built, wet = (smoothstep(2.5 * cell_m, cell_m, each) for each in (unbuilt_m, dry_m))
    guard, freedom = np.maximum(built, wet), smoothstep(0, 2 * cell_m, edge_m)
    top = _heights(grid, arrays, places, _doubled(guard))
    bottom = top[::2, ::2] - ndimage.maximum_filter(depth_m, 3)
    floor_m = np.floor(float(top.min()) / cell_m - SIDE) * cell_m
    levels = 2 * SIDE * int((top.max() - floor_m) / voxel_m / (2 * SIDE) + 1.5)

    free_m = np.minimum(edge_m, np.minimum(unbuilt_m, dry_m) - 2.5 * cell_m).clip(0)
    maps = top[::2, ::2].copy(), edge_m, unbuilt_m, free_m, bottom
    land = Land(
        complex(*corner),
        cell_m,
        *maps,
        grid.sea_level_m,
        derive(seed, str(zone.boxes.seed.tolist())),
    )
    cuts, courses = _plan(settings, land, grid, arrays)

    stone = new_stone(settings, seed, arrays[STRATA])
    sag = _sampled(arrays[SAG], grid.coarse(), on_map)
    frame = Frame(*corner.tolist(), float(floor_m), cell_m, sag, stone)
    limits = freedom, guard, (bottom - floor_m) / cell_m
    volume = new_volume(levels // 2, (top[::2, ::2] - floor_m) / cell_m, *limits)
    # Weather spares what was planned, and dies away toward the zone's edge.
    base_m = grid.base_m(arrays["height"])
    exposed = cover * smoothstep(0, 12, distance_m(~land.taken, cell_m))
    exposed *= smoothstep(0, _FADE_M, free_m * np.exp(0.25 * land.noise(40)))
    exposed *= smoothstep(-1, 6, land.top - base_m)
    volume = undercut(volume, frame, settings.ledges * exposed)
    for cut in cuts + [
        e.cut(frame, coarse.shape) for e in courses if e.kind in (Passage.ARCH, Passage.SEA_CAVE)
    ]:
        volume = hollowed(volume, frame, cut)
    drops = _drops(land, settings.rain, exposed)
    volume = rained_on(volume, frame, drops, base_m, _BITE_M * exposed)

    frame = frame._replace(voxel=voxel_m, sag=np.ascontiguousarray(_doubled(sag)))
    limits = _doubled(freedom), _doubled(guard), (_doubled(bottom) - floor_m) / voxel_m
    volume = refined(volume, new_volume(levels, (top - floor_m) / voxel_m, *limits), frame)
    volume = _finished(volume, frame, courses, np.ascontiguousarray(_doubled(built)))
    vertices, triangles, cells = surface(volume)
    if not cells.any():
        return None
    vertices, triangles = anchored(vertices * voxel_m + frame[:3], triangles)
    return Piece(vertices, triangles, cells, corner, voxel_m), courses
