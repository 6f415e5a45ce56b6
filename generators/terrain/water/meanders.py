"""Adds meanders to a river where its valley floor is gentle and wide.

The bends are drawn, not simulated. They imitate the sine-generated curves of Langbein and Leopold
(1966). With the distance s along the river, and all lengths in metres:

    wavelength = max(11 * width, size_m / 90)
    phase      = 2 pi * integral of ds / wavelength
    across     = 0.33 * wavelength * A * sin(phase)
    along      = wavelength * min(A, 1) * (0.06 sin(phase)^2 - 0.12 sin(2 phase))

The shift along the valley makes large bends loop back. Noise varies the phase, the amplitude A and
the belt's axis. A fades out as the valley's slope rises from 0.008 to 0.06, where a bend would
climb the valley's side, at the river's ends, and near edges that do not wrap.

The wavelength of about 11 widths is from the literature. All other constants are set by eye.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ...algorithms.planar.polylines import arc_lengths, clamp_to_map, sample_at, smooth
from ...core import portable
from ...core.grid import Grid, smoothstep

_WIDTHS_PER_WAVELENGTH = 11
# The shortest wavelength, as a fraction of the map's size.
_MIN_WAVELENGTH = 1 / 90
# The valley slopes at which meanders start to fade, and at which they are gone.
_GENTLE_SLOPE, _STEEP_SLOPE = 0.008, 0.06


def _value_noise(place: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return 1D value noise from -1 to 1, with a knot at each whole number of `place`."""
    knots = random.uniform(-1, 1, int(place[-1]) + 2)
    whole = place.astype(int)
    return knots[whole] + np.diff(knots)[whole] * smoothstep(0, 1, place - whole)


def meander(
    line: np.ndarray,
    bed_m: np.ndarray,
    width_m: np.ndarray,
    strength: np.ndarray,
    ground: np.ndarray,
    grid: Grid,
    random: np.random.Generator,
) -> np.ndarray:
    """Return the displaced points of `line`, or the same object if the river stays straight.

    Args:
        line: The river's points, as x + iy in metres.
        bed_m, width_m: The ground's height and the river's width at each point.
        strength: At each point, from 0 for no meanders to 1.
        ground: Heights in metres, [y, x].
        grid: The grid of `ground`.
        random: The river's own generator.
    """
    along_m = arc_lengths(line)
    wavelength_m = np.maximum(_WIDTHS_PER_WAVELENGTH * width_m, _MIN_WAVELENGTH * grid.size_m)
    bends = np.r_[0, (np.diff(along_m) / wavelength_m[1:]).cumsum()]
    points_per_bend = len(line) / max(bends[-1], 1)
    sigma = max(points_per_bend / 4, 1)
    slope = -np.gradient(smooth(bed_m, sigma)) / np.maximum(np.gradient(along_m), 1e-9)
    # Bends only a few cells long would merge into a pond.
    strength = (
        strength
        * smoothstep(_STEEP_SLOPE, _GENTLE_SLOPE, slope)
        * smoothstep(4, 9, wavelength_m / grid.cell_m)
    )
    if strength.max() < 0.05:
        return line
    axis = smooth(line, sigma)
    heading = np.gradient(axis)
    heading /= np.maximum(portable.absolute(heading), 1e-9)
    # Vary each bend's wavelength and amplitude, and let the whole meander belt wander.
    frequency = portable.exp(0.55 * _value_noise(1.3 * bends, random))
    phase = 2 * np.pi * (np.r_[0, (np.diff(bends) * frequency[1:]).cumsum()] + random.random())
    amplitude = strength * (
        0.9 + 0.5 * _value_noise(1.7 * bends, random) + 0.35 * _value_noise(bends / 3, random)
    )
    wave = portable.sin(phase) / portable.power(
        smooth(frequency, sigma / 2), 0.7
    ) + 0.9 * _value_noise(bends / 1.6, random)
    side = 1j * heading * 0.33 * wavelength_m
    # Shrink a bend if the ground at its apex is far above or below the river.
    apex = axis + side * amplitude * np.copysign(np.maximum(abs(wave), 1), wave)
    rise = sample_at(ground, grid, clamp_to_map(apex, grid)) - bed_m
    confinement_factor = (0.025 * wavelength_m / np.maximum(abs(rise), 1e-9)).clip(0, 1)
    amplitude *= smooth(ndimage.minimum_filter1d(confinement_factor, int(sigma) + 1), sigma / 2)
    # The ends stay in place, and no bend leaves the map.
    x, y = axis.real, axis.imag
    sides = np.array([[y, grid.length_m - y], [x, grid.width_m - x]])
    edge_m = sides[~np.array(grid.wrap)].min(axis=(0, 1), initial=np.inf)
    amplitude *= smoothstep(
        0, 0.3, np.min([bends, bends[-1] - bends, edge_m / wavelength_m / 3], axis=0)
    )
    looping = np.minimum(amplitude, 1) * (
        -0.12 * portable.sin(2 * phase) + 0.06 * portable.sin(phase) ** 2
    )
    moved = line + (axis - line) * np.minimum(2 * amplitude, 1) + side * amplitude * wave
    return clamp_to_map(moved + heading * wavelength_m * looping / frequency, grid)


def neck_cutoff_indices(line: np.ndarray, neck_m: np.ndarray) -> np.ndarray:
    """Return the indices of the points that remain after neck cutoffs.

    A loop is cut off where two points are closer than `neck_m`, which is given per point, and more
    than three times that apart along the line.
    """
    tree, along_m = KDTree(np.column_stack([line.real, line.imag])), arc_lengths(line)
    first, second = tree.query_pairs(neck_m.max(), output_type="ndarray").T
    necks = portable.absolute(line[first] - line[second]) < neck_m[first]
    necks &= along_m[second] - along_m[first] > 3 * neck_m[first]
    cut_off = np.zeros(len(line) + 1, int)
    np.add.at(cut_off, first[necks] + 1, 1)
    np.add.at(cut_off, second[necks], -1)
    return np.flatnonzero(cut_off.cumsum()[:-1] == 0)
