"""Approximates a heightfield by a triangulated irregular network (Garland and Heckbert 1995).

Greedy insertion: a triangle's sample with the largest vertical error, |triangle - height| in
metres, is added to a Delaunay triangulation until no error exceeds the tolerance. Each border is
simplified on its own (Douglas and Peucker 1973), so the two chunks that share it agree.
"""

import numpy as np

from ...core.jit import kernel

# Refine at this many halving tolerances, down to the largest one asked for. That inserts the worst
# samples roughly first, without a priority queue.
_WARM_UP_LEVELS = 6
_UNMEASURED = -1.0


@kernel
def _douglas_peucker(line: np.ndarray, error: float, kept: np.ndarray) -> None:
    kept[0] = kept[-1] = True
    start = 0
    while start < len(line) - 1:
        end, worst, max_deviation = start + 1, -1, error
        while not kept[end]:
            end += 1
        for index in range(start + 1, end):
            share = (index - start) / (end - start)
            deviation = abs(line[start] * (1 - share) + line[end] * share - line[index])
            if deviation > max_deviation:
                worst, max_deviation = index, deviation
        if worst < 0:
            start = end
        else:
            kept[worst] = True


def simplify_borders(height: np.ndarray, error_m: float, kept: np.ndarray) -> None:
    """Mark in `kept` the samples that the four borders need to stay within `error_m`.

    `kept` is a mask of the same shape as `height`. Samples that are already marked stay so.
    """
    for side in (np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]):
        _douglas_peucker(height[side].astype(float), error_m, marks := kept[side].copy())
        kept[side] = marks


@kernel
def _worst_sample(
    height: np.ndarray, kept: np.ndarray, a: int, b: int, c: int, kept_error: float
) -> tuple[float, int]:
    """Return a triangle's largest vertical error, and the flat index of that sample or -1.

    A `kept` sample counts as at least `kept_error`, which forces its insertion. Other samples on
    the border are never chosen.
    """
    rows, columns = height.shape
    (ya, xa), (yb, xb), (yc, xc) = divmod(a, columns), divmod(b, columns), divmod(c, columns)
    area, worst, max_deviation = (xb - xa) * (yc - ya) - (xc - xa) * (yb - ya), -1, 0.0
    if area == 0:
        return max_deviation, worst
    za = np.float64(height[ya, xa])
    rise_b, rise_c = (height[yb, xb] - za) / area, (height[yc, xc] - za) / area
    for y in range(min(ya, yb, yc), max(ya, yb, yc) + 1):
        for x in range(min(xa, xb, xc), max(xa, xb, xc) + 1):
            u = (x - xa) * (yc - ya) - (y - ya) * (xc - xa)
            v = (y - ya) * (xb - xa) - (x - xa) * (yb - ya)
            if u < 0 or v < 0 or not 0 < u + v <= area or u == area or v == area:
                continue
            deviation = abs(za + u * rise_b + v * rise_c - height[y, x])
            if kept[y, x]:
                deviation = max(deviation, kept_error)
            elif x == 0 or y == 0 or x == columns - 1 or y == rows - 1:
                deviation = 0.0
            if deviation > max_deviation:
                worst, max_deviation = y * columns + x, deviation
    return max_deviation, worst


@kernel
def _in_circumcircle(a: int, b: int, c: int, other: int, columns: int) -> bool:
    """Tell whether `other` lies inside the circle through the anticlockwise samples a, b and c."""
    y, x = divmod(other, columns)
    ya, yb, yc = a // columns - y, b // columns - y, c // columns - y
    xa, xb, xc = a % columns - x, b % columns - x, c % columns - x
    lift = (xa * xa + ya * ya) * (xb * yc - xc * yb) + (xb * xb + yb * yb) * (xc * ya - xa * yc)
    return lift + (xc * xc + yc * yc) * (xa * yb - xb * ya) > 0


@kernel
def _link(twins: np.ndarray, side: int, other: int) -> None:
    twins[side] = other
    if other >= 0:
        twins[other] = side


@kernel
def _insert(
    corners: np.ndarray,
    twins: np.ndarray,
    deviations: np.ndarray,
    pending: np.ndarray,
    triangle: int,
    count: int,
    sample: int,
    columns: int,
) -> None:
    """Split a triangle in three at `sample`, and flip edges to restore the Delaunay property.

    Half-edge `i` runs from `corners[i]` to the triangle's next corner. `twins[i]` is the opposite
    half-edge, or -1 on the border. A sample on an edge leaves a degenerate triangle, which a flip
    removes unless it is on the border.
    """
    first = 3 * triangle
    a, b, c = corners[first], corners[first + 1], corners[first + 2]
    ends, outside = (a, b, c, a), (twins[first], twins[first + 1], twins[first + 2])
    fan = (first, 3 * count, 3 * count + 3, first)
    for k in range(3):
        corners[fan[k]], corners[fan[k] + 1], corners[fan[k] + 2] = ends[k], ends[k + 1], sample
        _link(twins, fan[k], outside[k])
        _link(twins, fan[k] + 1, fan[k + 1] + 2)
        pending[k] = fan[k]
    waiting = 3
    while waiting:
        waiting -= 1
        side = pending[waiting]
        deviations[side // 3], twin = _UNMEASURED, twins[side]
        if twin < 0:
            continue
        far = twin - twin % 3
        onward, back = far + (twin + 1) % 3, far + (twin + 2) % 3
        end, apex = corners[side + 1], corners[back]
        if _in_circumcircle(corners[side], end, sample, apex, columns):
            before, after, beside = twins[onward], twins[back], twins[side + 1]
            corners[side + 1] = apex
            corners[far], corners[far + 1], corners[far + 2] = apex, end, sample
            _link(twins, side, before)
            _link(twins, far, after)
            _link(twins, far + 1, beside)
            _link(twins, side + 1, far + 2)
            pending[waiting], pending[waiting + 1] = side, far
            waiting += 2


@kernel
def _refine(
    height: np.ndarray,
    kept: np.ndarray,
    corners: np.ndarray,
    twins: np.ndarray,
    deviations: np.ndarray,
    worst: np.ndarray,
    count: int,
    error: float,
    kept_error: float,
) -> int:
    """Insert samples until no triangle deviates by more than `error`. Return the triangle count."""
    pending, before = np.empty(len(deviations), np.int64), 0
    while before < count:
        before = count
        for each in range(before):
            if deviations[each] == _UNMEASURED:
                a, b, c = corners[3 * each], corners[3 * each + 1], corners[3 * each + 2]
                deviations[each], worst[each] = _worst_sample(height, kept, a, b, c, kept_error)
            if deviations[each] > error:
                _insert(
                    corners, twins, deviations, pending, each, count, worst[each], height.shape[1]
                )
                count += 2
    return count


def adaptive_triangles(
    height: np.ndarray, kept: np.ndarray, errors_m: list[float]
) -> list[np.ndarray]:
    """Return a triangulation of `height` [y, x] for each vertical tolerance in `errors_m`.

    Each has rows of three flat indices, anticlockwise from above, and uses every sample in the mask
    `kept`. Call `simplify_borders` first, since no other border sample is added.
    """
    height, kept, columns = np.array(height, np.float32), np.array(kept), height.shape[1]
    most, last = 2 * height.size, height.size - 1
    corners, twins = np.empty(3 * most, np.int64), np.full(3 * most, -1, np.int64)
    corners[:6] = 0, columns - 1, last, last, last + 1 - columns, 0
    twins[[2, 5]] = 5, 2
    deviations, worst = np.full(most, _UNMEASURED), np.empty(most, np.int64)
    found, count, largest = {}, 2, max(errors_m)
    for error in sorted(
        {*errors_m, *(largest * 2**k for k in range(_WARM_UP_LEVELS))}, reverse=True
    ):
        count = _refine(
            height, kept, corners, twins, deviations, worst, count, error, 1.5 * largest
        )
        triangles = corners[: 3 * count].reshape(-1, 3)
        y, x = np.divmod(triangles[:, 1:], columns) - np.array(np.divmod(triangles[:, :1], columns))
        # Drop the degenerate triangles on the border.
        found[error] = triangles[x[:, 0] * y[:, 1] > x[:, 1] * y[:, 0]]
    return [found[error] for error in errors_m]
