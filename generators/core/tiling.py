"""Removes the seams of images that are used on a wrapping map. Constants are set by eye."""

import numpy as np
from scipy import fft

from . import portable
from .wrapping import Wrap

# Fractions of the period over which a seam's jump in height, and its jump in slope, are spread.
_BLEND_REACH, _SLOPE_REACH = 0.25, 0.05
# The fraction of an image that is cross-faded, if the jump across its seam is more than
# `_SEAM_RATIO` times the difference between the adjacent rows at either edge.
_OVERLAP, _SEAM_RATIO = 0.2, 2
# The fraction of the map over which a sculpted stroke fades out beyond a seam.
_STROKE_REACH = 0.05
_WINDING_HARMONICS = np.array([1, 2, 3, 5])


def _match_first_and_last_row(image: np.ndarray, periodic: bool) -> np.ndarray:
    """Make the first and last rows agree in height and slope, and drop the last.

    The correction follows the bending of a thin plate, so fine mismatches decay faster than broad
    ones. For the wavenumber k along the seam (radians per sample), d rows from the seam, and the
    period P in rows:

        height:  step(k) * (1 + k * d) * exp(-k * d)
        slope:   kink(k) * d * exp(-(k + 1 / (_SLOPE_REACH * P)) * max(d - 1, 0))

    `step` and `kink` are the Fourier transforms of the jumps in height and slope. Each side takes
    half, faded to zero at d = _BLEND_REACH * P. Unless the rows are `periodic` themselves, the
    jumps are mirrored before the transform.
    """
    period, length = len(image) - 1, image.shape[1]
    if np.array_equal(image[0], image[-1]):
        return image[:-1]
    gaps = np.array([image[-1] - image[0], (image[-1] - image[-2]) - (image[1] - image[0])])
    if not periodic:
        gaps = np.hstack([gaps, gaps[:, ::-1]])
    (step, kink), size = fft.rfft(gaps.astype(float)), gaps.shape[1]
    wavenumber = 2 * np.pi * fft.rfftfreq(size)
    away = np.arange(max(int(_BLEND_REACH * period), 1))[:, None]
    fading = 1 - (away / len(away)) ** 2 * (3 - 2 * away / len(away))
    steps = step * (1 + wavenumber * away) * portable.exp(-wavenumber * away)
    kinks = (
        kink
        * away
        * portable.exp(-(wavenumber + 1 / (_SLOPE_REACH * period)) * np.maximum(away - 1, 0))
    )
    # Rounding drops the transform's last bits, which depend on the C library and SciPy's version.
    unit = 1e-6 * float(abs(gaps).max())
    steps, kinks = (
        fading / 2 * unit * np.rint(fft.irfft(each, size)[:, :length] / unit)
        for each in (steps, kinks)
    )
    result = np.array(image, np.float32)
    result[: len(away)] += steps + kinks
    result[::-1][: len(away)] += kinks - steps
    return result[:-1]


def make_tileable(image: np.ndarray, wrap: Wrap) -> np.ndarray:
    """Return one period of an image, with its values adjusted near the seams so that it tiles.

    Nothing shifts sideways. Each wrapping axis loses its last row or column.
    """
    if wrap.x and image.shape[1] > 1:
        image = _match_first_and_last_row(image.T, periodic=False).T
    if wrap.y and len(image) > 1:
        image = _match_first_and_last_row(image, periodic=wrap.x)
    return np.ascontiguousarray(image)


def crossfade_widths(land: np.ndarray, wrap: Wrap) -> tuple[int, int]:
    """Return the rows and columns for `crossfade_edges`: 0 for an axis with no visible seam.

    `land` may have NaN voids.
    """

    def count(lines: np.ndarray) -> int:
        across, *beside = np.nansum(abs(lines[[0, 1, -1]] - lines[[-1, 0, -2]]), axis=1)
        return 0 if across <= _SEAM_RATIO * max(beside) else int(_OVERLAP * (len(lines) - 1))

    return wrap.y and count(land), wrap.x and count(land.T)


def crossfade_edges(land: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Cross-fade the last `rows` and `columns` of a heightmap into its first, along a wavy line.

    The result is smaller by those counts, and its opposite edges are equal. `make_tileable` alone
    would leave a straight line where mountains meet a plain; this keeps real slopes.
    """
    for count in (rows, columns):
        if count:
            t = np.linspace(0, 1, count + 1, dtype=np.float32)[:, None]
            along = np.linspace(0, 2 * np.pi, land.shape[1])[:, None]
            winding = portable.tanh(
                (
                    portable.sin(along * _WINDING_HARMONICS + _WINDING_HARMONICS**2)
                    / _WINDING_HARMONICS
                ).sum(axis=1)
            )
            t = t + np.float32(0.7) * winding.astype(np.float32) * t * (1 - t)
            end = land[-count - 1 :]
            start = end + t * t * (3 - 2 * t) * (land[: count + 1] - end)
            land = np.vstack([start, land[count + 1 : -count]])
        land = land.T
    return land


def extend_across_seams(change: np.ndarray, wrap: Wrap) -> np.ndarray:
    """Continue sculpted strokes that end at a seam a short way on its other side.

    `change` is a closed field of height offsets. Both edges take whichever value is larger in
    magnitude, and the correction fades out inward.
    """
    change = change.copy()
    for lines, wraps in ((change.T, wrap.x), (change, wrap.y)):
        if wraps:
            shared = np.where(abs(lines[0]) > abs(lines[-1]), lines[0], lines[-1])
            t = np.linspace(1, 0, int(_STROKE_REACH * len(lines)) + 1, endpoint=False)[:, None]
            for side in (lines, lines[::-1]):
                side[: len(t)] += t * t * (3 - 2 * t) * (shared - side[0])
                side[0] = shared
    return change
