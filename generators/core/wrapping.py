"""The axes along which a world runs on into itself, and array operations that follow them.

Between stages, an array holds one period: its first column is the neighbour of its last. Only a
finished world repeats that column, so no stage can leave two edges that differ.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

from .jit import kernel


class Wrap(NamedTuple):
    y: bool = False
    x: bool = False

    def modes(self, edge: str = "reflect") -> tuple[str, ...]:
        """Return the `mode` for a filter of SciPy's. `edge` serves the axes that end."""
        return tuple("wrap" if wraps else edge for wraps in self)

    def _extend(self, values: np.ndarray, margins: list[tuple[int, int]]) -> np.ndarray:
        if not any(self):
            return values
        widths = [margin if wraps else (0, 0) for margin, wraps in zip(margins, self, strict=True)]
        return np.pad(values, widths + [(0, 0)] * (values.ndim - 2), mode="wrap")

    def close(self, values: np.ndarray) -> np.ndarray:
        """Return a field whose last row and column repeat the first."""
        return self._extend(values, [(0, 1)] * 2)

    def open(self, values: np.ndarray) -> np.ndarray:
        """Return one period of a closed field."""
        return values[: len(values) - self.y, : values.shape[1] - self.x]

    def pad(self, values: np.ndarray, margin: int, **edge: Any) -> np.ndarray:
        """Frame an array with what lies beyond it. `edge` tells `np.pad` what to put at an end."""
        if not all(self):
            values = np.pad(values, [(0, 0) if wraps else (margin,) * 2 for wraps in self], **edge)
        return self._extend(values, [(margin, margin)] * 2)

    def around(self, job: Callable[..., Any], *fields: np.ndarray, reach: int | None = None) -> Any:
        """Run a job that knows no wrapping, with `reach` cells or half a period to each side."""
        shape = fields[0].shape
        margins = [(reach or side // 2) * wraps for side, wraps in zip(shape, self, strict=True)]
        found = job(*(self._extend(each, [(m, m) for m in margins]) for each in fields))
        inside = tuple(slice(m, m + side) for m, side in zip(margins, shape, strict=True))
        return tuple(each[inside] for each in found) if isinstance(found, tuple) else found[inside]

    def label(self, inside: np.ndarray, corners: bool = True) -> tuple[np.ndarray, int]:
        """Number the regions from 1, and count them. With `corners`, a corner joins cells."""
        labels, count = ndimage.label(self.close(inside), np.ones((3, 3)) if corners else None)
        if not any(self):
            return labels, count
        lines = zip((labels, labels.T), self, strict=True)
        twins = np.hstack([each[[0, -1]] for each, wraps in lines if wraps])
        links = sparse.coo_matrix((np.ones(twins.shape[1]), tuple(twins)), (count + 1,) * 2)
        regions, merged = connected_components(links, directed=False)
        return merged[self.open(labels)], regions - 1

    def fold(
        self, noise: Callable[[tuple[int, int]], np.ndarray], shape: tuple[int, int]
    ) -> np.ndarray:
        """Make noise of mean 0 repeat. `noise` returns a shape's worth, from one fixed corner.

        What lies beyond the period fades out as its start fades in, at constant variance.
        """
        rows, columns = (n + wraps * ((n + 1) // 2) for n, wraps in zip(shape, self, strict=True))
        values = noise((rows, columns))
        for lines, period in ((values, shape[0]), (values.T, shape[1])):
            t = (np.arange(len(lines) - period, dtype=np.float32) * (2 / period))[:, None]
            turn = np.float32(np.pi / 2) * t * t * (3 - 2 * t)
            lines[: len(t)] *= np.sin(turn)
            lines[: len(t)] += np.cos(turn) * lines[period:]
        return np.ascontiguousarray(values[: shape[0], : shape[1]])


NO_WRAP = Wrap()
WRAPS = {"none": NO_WRAP, "east-west": Wrap(x=True), "both": Wrap(True, True)}


@kernel
def span(start: float, end: float, reach: float, count: int, wraps: bool) -> range:
    """In a kernel, return the rows or columns within reach of two places. Take each mod `count`."""
    first, last = int(np.floor(min(start, end) - reach)), int(np.floor(max(start, end) + reach))
    return range(first, last + 1) if wraps else range(max(first, 0), min(last + 1, count))
