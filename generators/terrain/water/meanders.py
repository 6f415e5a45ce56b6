"""Swings a river from side to side, where its valley's floor is level and has room.

Bends are about eleven widths long, and loop back on themselves as they grow, like the
sine-generated curves of Langbein and Leopold (1966).
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ...algorithms.planar.polylines import arc_lengths, clamp_to_map, sample_at, smooth
from ...core.grid import Grid, smoothstep

_WIDTHS_PER_BEND = 11
# The shortest bend, as a share of the map's width.
_SHORTEST_BEND = 1 / 90
# A river on a steeper valley floor runs straight.
_LEVEL, _STEEP = 0.008, 0.06


def _wander(place: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return noise from -1 to 1 that changes once per unit of `place`."""
    knots = random.uniform(-1, 1, int(place[-1]) + 2)
    whole = place.astype(int)
    return knots[whole] + np.diff(knots)[whole] * smoothstep(0, 1, place - whole)


def meander(
    line: np.ndarray,
    bed_m: np.ndarray,
    width_m: np.ndarray,
    swing: np.ndarray,
    ground: np.ndarray,
    grid: Grid,
    random: np.random.Generator,
) -> np.ndarray:
    """Return where each point of a line moves to. `swing` runs from 0, for not at all, to 1."""
    along_m = arc_lengths(line)
    bend_m = np.maximum(_WIDTHS_PER_BEND * width_m, _SHORTEST_BEND * grid.size_m)
    bends = np.r_[0, (np.diff(along_m) / bend_m[1:]).cumsum()]
    points_per_bend = len(line) / max(bends[-1], 1)
    blur = max(points_per_bend / 4, 1)
    fall = -np.gradient(smooth(bed_m, blur)) / np.maximum(np.gradient(along_m), 1e-9)
    # Bends only a few cells long would merge into a pond.
    swing = swing * smoothstep(_STEEP, _LEVEL, fall) * smoothstep(4, 9, bend_m / grid.cell_m)
    if swing.max() < 0.05:
        return line
    axis = smooth(line, blur)
    heading = np.gradient(axis)
    heading /= np.maximum(abs(heading), 1e-9)
    # No two bends are alike in length or size, and the whole belt of them sways.
    pace = np.exp(0.55 * _wander(1.3 * bends, random))
    phase = 2 * np.pi * (np.r_[0, (np.diff(bends) * pace[1:]).cumsum()] + random.random())
    size = swing * (0.9 + 0.5 * _wander(1.7 * bends, random) + 0.35 * _wander(bends / 3, random))
    wave = np.sin(phase) / smooth(pace, blur / 2) ** 0.7 + 0.9 * _wander(bends / 1.6, random)
    side = 1j * heading * 0.33 * bend_m
    apex = axis + side * size * np.copysign(np.maximum(abs(wave), 1), wave)
    rise = sample_at(ground, grid, clamp_to_map(apex, grid)) - bed_m
    room = (0.025 * bend_m / np.maximum(abs(rise), 1e-9)).clip(0, 1)
    size *= smooth(ndimage.minimum_filter1d(room, int(blur) + 1), blur / 2)
    # The ends stay in place, and no bend leaves the map.
    x, y = axis.real, axis.imag
    sides = np.array([[y, grid.length_m - y], [x, grid.width_m - x]])
    edge_m = sides[~np.array(grid.wrap)].min(axis=(0, 1), initial=np.inf)
    size *= smoothstep(0, 0.3, np.min([bends, bends[-1] - bends, edge_m / bend_m / 3], axis=0))
    looping = np.minimum(size, 1) * (-0.12 * np.sin(2 * phase) + 0.06 * np.sin(phase) ** 2)
    moved = line + (axis - line) * np.minimum(2 * size, 1) + side * size * wave
    return clamp_to_map(moved + heading * bend_m * looping / pace, grid)


def without_loops(line: np.ndarray, neck_m: np.ndarray) -> np.ndarray:
    """Return the indices of the points that stay when a river breaks through its narrow necks."""
    tree, along_m = KDTree(np.column_stack([line.real, line.imag])), arc_lengths(line)
    first, second = tree.query_pairs(neck_m.max(), output_type="ndarray").T
    necks = abs(line[first] - line[second]) < neck_m[first]
    necks &= along_m[second] - along_m[first] > 3 * neck_m[first]
    cut_off = np.zeros(len(line) + 1, int)
    np.add.at(cut_off, first[necks] + 1, 1)
    np.add.at(cut_off, second[necks], -1)
    return np.flatnonzero(cut_off.cumsum()[:-1] == 0)
