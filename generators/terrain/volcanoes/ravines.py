"""Ravines, chutes and gullies: what mudflows and streams cut into a volcano.

Young flanks are porous, so water runs off them in few places. Each stream follows the ground that
the last has left, and so joins it or keeps to its own strip of the flank. At the distance d from a
bed of half-width w, with walls of slope S:

    z' = min(z, bed + S * max(d - w, 0))

The bed never rises downstream. It is deepest in mid-flank, where the product of discharge and
slope is greatest, and comes up to the ground on the apron. The ground beyond the walls is left as
it is, which gives them a sharp edge. Lengths are in metres. All constants are set by eye.
"""

import numpy as np

from ...core.filtering import gaussian
from ...core.grid import blur, smoothstep
from ...core.seeds import derive_seed
from ..detail import ribs
from ..detail.gullies import gathering
from ..detail.patch import Patch
from ..detail.stencils import slope_of, softened
from .site import Site, Vent
from .tracks import Track, Tracker, running_mean

_CHUTES, _RILL_STEPS = 430, 20


def _cut(
    site: Site,
    tracker: Tracker,
    track: Track,
    depth: np.ndarray,
    half: np.ndarray,
    wall: float,
    surface: np.ndarray,
) -> None:
    """Cut a bed `depth` below the map `surface`."""
    cell_m = site.grid.cell_m
    bed = np.minimum(running_mean(tracker.at(surface, track), 1) - depth, track.level)
    bed = np.maximum(np.minimum.accumulate(bed), np.minimum(track.level, site.end_m))
    reach = half + 1.9 * running_mean(track.level - bed, 2) / wall + 2 * cell_m
    strip = tracker.beside(track, -half, reach)
    cells, floor = strip.cells, strip.of(bed)
    rise = np.maximum(strip.gap_m * wall, 0)
    # Slumps scallop the walls.
    slumps = 0.04 * site.lobes.take(cells) + 0.03 * site.rubble.take(cells)
    rise += np.minimum(rise, 30 + 0.3 * rise) * slumps
    ground = site.height.take(cells)
    # An edge that is sharper than a cell would show as a staircase.
    over, soft = ground - floor - rise, 0.12 * cell_m
    cut = np.where(over > soft, over, np.square((over + soft).clip(0)) / (4 * soft))
    # A wall that meets higher ground ends with its strip.
    beyond = (rise / wall + strip.of(half)) / strip.of(reach)
    site.height.put(cells, ground - cut * smoothstep(1, 0.75, beyond) * (1 - site.lava.take(cells)))


def _cut_tree(
    site: Site,
    tracker: Tracker,
    track: Track,
    depth: np.ndarray,
    half: np.ndarray,
    wall: float,
    surface: np.ndarray,
    branches: int,
) -> None:
    """Cut a bed, and the branches that eat their way up the flank from its sides."""
    _cut(site, tracker, track, depth, half, wall, surface)
    for where, side, length, size in tracker.random.random((branches, 4)).tolist():
        mouth = int((0.25 + 0.6 * where) * len(track))
        count = int(min(mouth, 5 + (0.3 + length) * (90 + 9 * depth[mouth]) / track.step_m))
        if count < 5:
            continue
        branch = tracker.branch(
            surface, track, mouth, count, (side - 0.5) * 0.6 + np.sign(side - 0.5) * 0.2
        )
        own = depth[mouth] * (0.4 + 0.5 * size) * smoothstep(-0.3, 1.1, branch.progress)
        own *= smoothstep(0, 0.12, branch.progress)
        _cut_tree(site, tracker, branch, own, 2 + 0.1 * own, wall, surface, branches // 3)


def cut_ravines(
    site: Site, vent: Vent, name: str, count: int, depth_m: float, wall: float, branches: int = 2
) -> None:
    """Cut deep ravines at uneven bearings. Some have a gorge within, between terraces."""
    tracker, surface = site.tracker(name), site.height.copy()
    first, scale = tracker.random.random(), vent.scale
    for number in range(count):
        turn, start, size, steep, wide = tracker.random.random(5).tolist()
        start = 0.4 * start * start - 0.1
        place = vent.on_flank(first + (number + 0.9 * turn) / count, start)
        length_m = 4 * vent.flank_m
        track = tracker.descend(site.height, place, length_m, 36 * scale, 0.3, 0.3, site.end_m)
        if len(track) < 8:
            continue
        run = np.arange(len(track)) * (track.step_m / vent.flank_m)
        depth = depth_m * (0.6 + 0.7 * size) * smoothstep(1.1, 0.8, track.progress)
        depth *= smoothstep(-0.1, 0.45, run) * (0.2 + 0.8 * smoothstep(2.1, 0.7, run + start))
        depth *= (1 + 0.12 * tracker.wobble(len(track), 10)).clip(0.3)
        half = (3 + (8 + 45 * wide * wide) * np.minimum(run, 1.6)) * scale
        half *= (1 + 0.4 * tracker.wobble(len(track), 5)).clip(0.1)
        own = wall * (0.8 + 0.5 * steep)
        _cut_tree(site, tracker, track, depth, half, own, surface, branches)
        gorge = tracker.descend(site.height, place, length_m, 16 * scale, 0.6, 0.7, site.end_m)
        if len(gorge) > 8:
            depth = 0.11 * depth_m * (1 + 0.5 * tracker.wobble(len(gorge), 9)).clip(0)
            depth *= smoothstep(0, 0.3, gorge.progress) * smoothstep(1, 0.9, gorge.progress)
            _cut(site, tracker, gorge, depth, 0.7 * depth, 1.2, site.height)


def collapse_flank(site: Site, vent: Vent, name: str) -> None:
    """Let a sector slide away. Its scar notches the rim, and opens downhill between cliffs."""
    tracker = site.tracker(name)
    turns, size = tracker.random.random(2).tolist()
    place = vent.on_flank(turns, -0.35 * vent.crater_m / vent.flank_m)
    smooth = blur(site.height, 0.1 * vent.flank_m, site.grid)
    track = tracker.descend(
        smooth, place, 1.7 * vent.flank_m, 60 * vent.scale, 0.2, 0.2, site.end_m
    )
    if len(track) > 8:
        depth = min(0.12 * vent.height_m, 0.2 * vent.crater_m) * (0.7 + 0.4 * size)
        half = (0.3 + 0.45 * track.progress) * min(vent.crater_m, 0.4 * vent.flank_m)
        half *= 1 + 0.1 * tracker.wobble(len(track), 2)
        _cut(site, tracker, track, depth * smoothstep(1, 0.2, track.progress), half, 0.9, smooth)


def cut_chutes(site: Site, vent: Vent, name: str, share: float, loose: np.ndarray) -> None:
    """Cut straight chutes into the steep flanks, and winding gullies into the apron.

    They start where the map `loose` is high, and so leave other flanks intact.
    """
    tracker, surface = site.tracker(name), site.height.copy()
    draws = tracker.random.random((int(_CHUTES * share), 6)).tolist()
    for turns, start, chance, size, length, steep in draws:
        start = 2.2 * start * (0.6 + 0.4 * start) - 0.08
        length_m, low = (0.3 + 1.5 * length * length) * vent.flank_m, min(abs(start) / 1.3, 1)
        place = vent.on_flank(turns, start)
        if chance > site.at(loose, place):
            continue
        track = tracker.descend(
            site.height,
            place,
            length_m,
            18 * vent.scale,
            0.35 + 0.35 * low,
            0.16 + 0.5 * low,
            site.end_m,
        )
        if len(track) < 6:
            continue
        progress = track.progress
        depth = (1.6 + 9 * np.square(size * size)) * vent.scale * (1.2 - 0.5 * low)
        depth *= smoothstep(-0.02, 0.15, progress) * smoothstep(1, 0.75, progress)
        depth *= (1 + 0.5 * tracker.wobble(len(track), 3)).clip(0.1)
        # Streams that join cut deeper than either.
        uncut = tracker.at(surface, track)
        depth += 0.45 * (uncut - track.level).clip(0, 20) * smoothstep(0, 2, depth)
        depth *= smoothstep(0, 12, uncut - tracker.at(site.old, track))
        # Banks stand steep in the welded ash of the apron, and crumble in the loose ash above.
        half = 2 + depth * (0.1 + 1.5 * low * steep * steep)
        wall = 0.3 + steep * (0.45 + 0.7 * low)
        _cut_tree(site, tracker, track, depth, half, wall, surface, int(4 * size * size))


def cut_rills(site: Site, depth_m: np.ndarray) -> None:
    """Let rain cut rills of up to these depths. Those of each round draw the water of the next."""
    halo = _RILL_STEPS + 4
    patch = Patch.whole(site.grid, site.geology.seed).grown(halo)
    height, depth_m = patch.take(site.height, sloping=True), patch.take(depth_m)
    depth_m *= np.float32(0.45) + smoothstep(
        0.1, 0.9, slope_of(softened(height, 1, 2), patch.cell_m)
    )
    for _ in range(3):
        water = gathering(height, patch, depth_m > 0.1, _RILL_STEPS, 0)
        height -= depth_m * softened(smoothstep(0.5, 2.6, water), 1) * np.float32(1 / 3)
    site.height[:] = height[halo:-halo, halo:-halo]


def furrow(site: Site, name: str, spacing_m: float, relief_m: np.ndarray) -> None:
    """Add the ribs and furrows that countless avalanches and mudflows leave along the fall line."""
    source = site.grid
    grid = source.at(int(np.clip(7 * source.size_m / spacing_m, 32, 1.5 * source.resolution)) + 1)
    patch = Patch.whole(grid, derive_seed(site.geology.seed, name)).grown(ribs.REACH)
    smooth = patch.take(gaussian(grid.resample(site.height), 2.5, grid.wrap), sloping=True)
    found = ribs.ribs(smooth, patch, patch.take(grid.resample(relief_m)) > 0.02)
    inside = slice(ribs.REACH, -ribs.REACH)
    site.height += relief_m * source.resample(np.ascontiguousarray(found[inside, inside]))
