"""Makes images whose edges differ fit a map that wraps."""

import numpy as np
from scipy import fft

from .wrapping import Wrap

# Shares of the period: the reach of the mending of an image's heights, and of its slopes.
_MEND_REACH, _SLOPE_REACH = 0.25, 0.05
# The share of an image that lies over its other end, where its edges differ by more steps.
_OVERLAP, _USUAL_STEPS = 0.2, 2
_STROKE_REACH = 0.05
_BAYS = np.array([1, 2, 3, 5])


def _mend_rows(image: np.ndarray, periodic: bool) -> np.ndarray:
    """Bend it as a thin plate bends: the finer a mismatch, the sooner it dies away."""
    period, length = len(image) - 1, image.shape[1]
    if np.array_equal(image[0], image[-1]):
        return image[:-1]
    gaps = np.array([image[-1] - image[0], (image[-1] - image[-2]) - (image[1] - image[0])])
    if not periodic:
        gaps = np.hstack([gaps, gaps[:, ::-1]])
    (step, kink), size = fft.rfft(gaps), gaps.shape[1]
    wave = 2 * np.pi * fft.rfftfreq(size)
    away = np.arange(max(int(_MEND_REACH * period), 1))[:, None]
    fading = 1 - (away / len(away)) ** 2 * (3 - 2 * away / len(away))
    steps = step * (1 + wave * away) * np.exp(-wave * away)
    kinks = kink * away * np.exp(-(wave + 1 / (_SLOPE_REACH * period)) * np.maximum(away - 1, 0))
    steps, kinks = (fading / 2 * fft.irfft(each, size)[:, :length] for each in (steps, kinks))
    mended = np.array(image, np.float32)
    mended[: len(away)] += steps + kinks
    mended[::-1][: len(away)] += kinks - steps
    return mended[:-1]


def make_tileable(image: np.ndarray, wrap: Wrap) -> np.ndarray:
    """Return one period of an image, bent near its edges until they meet. Nothing moves."""
    if wrap.x and image.shape[1] > 1:
        image = _mend_rows(image.T, periodic=False).T
    if wrap.y and len(image) > 1:
        image = _mend_rows(image, periodic=wrap.x)
    return np.ascontiguousarray(image)


def overlaps(land: np.ndarray, wrap: Wrap) -> tuple[int, int]:
    """Return how many rows and columns `overlapped` takes from land, which may have voids."""

    def count(lines: np.ndarray) -> int:
        across, *beside = np.nansum(abs(lines[[0, 1, -1]] - lines[[-1, 0, -2]]), axis=1)
        return 0 if across <= _USUAL_STEPS * max(beside) else int(_OVERLAP * (len(lines) - 1))

    return wrap.y and count(land), wrap.x and count(land.T)


def overlapped(land: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Fade the far end of land into its start, along a winding line, so that the edges match.

    Bending would leave a straight line where mountains meet a plain. This leaves real slopes.
    """
    for count in (rows, columns):
        if count:
            t = np.linspace(0, 1, count + 1, dtype=np.float32)[:, None]
            along = np.linspace(0, 2 * np.pi, land.shape[1])[:, None]
            winding = np.tanh((np.sin(along * _BAYS + _BAYS**2) / _BAYS).sum(axis=1))
            t = t + np.float32(0.7) * winding.astype(np.float32) * t * (1 - t)
            end = land[-count - 1 :]
            start = end + t * t * (3 - 2 * t) * (land[: count + 1] - end)
            land = np.vstack([start, land[count + 1 : -count]])
        land = land.T
    return land


def carried_over(change: np.ndarray, wrap: Wrap) -> np.ndarray:
    """Return strokes that end at an edge run on a little way from the opposite one."""
    change = change.copy()
    for lines, wraps in ((change.T, wrap.x), (change, wrap.y)):
        if wraps:
            shared = np.where(abs(lines[0]) > abs(lines[-1]), lines[0], lines[-1])
            t = np.linspace(1, 0, int(_STROKE_REACH * len(lines)) + 1, endpoint=False)[:, None]
            for side in (lines, lines[::-1]):
                side[: len(t)] += t * t * (3 - 2 * t) * (shared - side[0])
                side[0] = shared
    return change
