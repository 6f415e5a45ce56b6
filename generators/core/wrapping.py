"""Periodic boundaries: which axes of a map wrap around, and array operations that respect them.

Between stages an array is "open": it holds one period, so its first column is the neighbour of its
last. Only a finished world is "closed", with the first column repeated at the end. That way no
stage can leave two edges that differ. The same goes for rows.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

from . import portable
from .jit import kernel


class Wrap(NamedTuple):
    """Whether the map wraps north-south (`y`) and east-west (`x`), in the order of array axes."""

    y: bool = False
    x: bool = False

    def modes(self, edge: str = "reflect") -> tuple[str, ...]:
        """Return the `mode` per axis for `scipy.ndimage`: "wrap", or else `edge`."""
        return tuple("wrap" if wraps else edge for wraps in self)

    def _extend(self, values: np.ndarray, margins: list[tuple[int, int]]) -> np.ndarray:
        if not any(self):
            return values
        widths = [margin if wraps else (0, 0) for margin, wraps in zip(margins, self, strict=True)]
        return np.pad(values, widths + [(0, 0)] * (values.ndim - 2), mode="wrap")

    def close(self, values: np.ndarray) -> np.ndarray:
        """Return a field with its first row or column repeated at the end of each wrapping axis."""
        return self._extend(values, [(0, 1)] * 2)

    def repeat_edges(self, closed: np.ndarray) -> None:
        """Copy a closed field's first row or column to its last, along each wrapping axis."""
        if self.y:
            closed[-1] = closed[0]
        if self.x:
            closed[:, -1] = closed[:, 0]

    def open(self, values: np.ndarray) -> np.ndarray:
        """Undo `close`: return a view without the repeated row or column."""
        return values[: len(values) - self.y, : values.shape[1] - self.x]

    def pad(self, values: np.ndarray, margin: int, **edge: Any) -> np.ndarray:
        """Add a halo of `margin` cells on all four sides.

        Wrapping axes take it from the opposite side. The others use `np.pad` with the keywords in
        `edge`.
        """
        if not all(self):
            values = np.pad(values, [(0, 0) if wraps else (margin,) * 2 for wraps in self], **edge)
        return self._extend(values, [(margin, margin)] * 2)

    def around(self, job: Callable[..., Any], *fields: np.ndarray, reach: int | None = None) -> Any:
        """Apply a function that is unaware of wrapping, by giving its inputs a periodic halo.

        Args:
            job: Takes the padded fields. Returns an array of their shape, or a tuple of such.
            fields: Open arrays of one shape, indexed [y, x].
            reach: The halo's width in cells. The default is half a period.

        Returns:
            The result of `job`, with the halo cropped off.
        """
        shape = fields[0].shape
        margins = [(reach or side // 2) * wraps for side, wraps in zip(shape, self, strict=True)]
        found = job(*(self._extend(each, [(m, m) for m in margins]) for each in fields))
        inside = tuple(slice(m, m + side) for m, side in zip(margins, shape, strict=True))
        return tuple(each[inside] for each in found) if isinstance(found, tuple) else found[inside]

    def label(self, inside: np.ndarray, corners: bool = True) -> tuple[np.ndarray, int]:
        """Label the connected components of a mask, joining those that meet across a seam.

        Return the labels (0 outside, and from 1 inside) and their number. Cells are 8-connected
        with `corners`, and 4-connected without.
        """
        labels, count = ndimage.label(self.close(inside), np.ones((3, 3)) if corners else None)
        if not any(self):
            return labels, count
        lines = zip((labels, labels.T), self, strict=True)
        seam_pairs = np.hstack([each[[0, -1]] for each, wraps in lines if wraps])
        links = sparse.coo_matrix(
            (np.ones(seam_pairs.shape[1]), tuple(seam_pairs)), (count + 1,) * 2
        )
        regions, merged = connected_components(links, directed=False)
        return merged[self.open(labels)], regions - 1

    def fold(
        self, noise: Callable[[tuple[int, int]], np.ndarray], shape: tuple[int, int]
    ) -> np.ndarray:
        """Return zero-mean noise of `shape` that tiles along the wrapping axes.

        `noise(shape)` must return a window of one pattern, always from the same corner. It is asked
        for one and a half periods, and the extra half is cross-faded into the start. The
        equal-power weights keep the variance constant. With the period P, for i < P / 2:

            out[i] = sin(a) * n[i] + cos(a) * n[i + P],  a = pi / 2 * smoothstep(2 * i / P)
        """
        rows, columns = (n + wraps * ((n + 1) // 2) for n, wraps in zip(shape, self, strict=True))
        values = noise((rows, columns))
        for lines, period in ((values, shape[0]), (values.T, shape[1])):
            t = (np.arange(len(lines) - period, dtype=np.float32) * (2 / period))[:, None]
            angle = np.float32(np.pi / 2) * t * t * (3 - 2 * t)
            lines[: len(t)] *= portable.sin(angle)
            lines[: len(t)] += portable.cos(angle) * lines[period:]
        return np.ascontiguousarray(values[: shape[0], : shape[1]])


NO_WRAP = Wrap()
WRAPS = {"none": NO_WRAP, "east-west": Wrap(x=True), "both": Wrap(True, True)}


@kernel
def index_range(start: float, end: float, reach: float, count: int, wraps: bool) -> range:
    """Return the row or column indices from `start` to `end`, widened by `reach`, all in cells.

    The range is clipped to the axis's `count` cells unless it `wraps`. Then it may run past either
    end, so take each index modulo `count`.
    """
    first, last = int(np.floor(min(start, end) - reach)), int(np.floor(max(start, end) + reach))
    return range(first, last + 1) if wraps else range(max(first, 0), min(last + 1, count))
