"""Fewer triangles for the same surface, by collapsing edges (Garland and Heckbert 1997).

A vertex only ever moves onto a neighbour, so whatever it carries stays valid. Open edges stay, no
hole closes, and no piece comes loose.
"""

import numpy as np

from ...core.jit import kernel, leaf_kernel

_MOST_PASSES = 12
# A pass that removes less than this share of the triangles is the last.
_WORTHWHILE = 0.06
# The cosine of the angle by which a triangle may face away from the surface that it replaces.
_FACING = 0.4
# Twice the area of the thinnest triangle that is made, over the squares of its sides.
_THINNEST = 0.06


@kernel
def _add_turns(faces: np.ndarray, names: np.ndarray, sums: np.ndarray) -> None:
    for face in range(len(faces)):
        for corner in range(3):
            sums[faces[face, corner]] += (
                names[faces[face, corner - 1]] - names[faces[face, corner - 2]]
            )


def open_vertices(faces: np.ndarray, count: int) -> np.ndarray:
    """Tell which vertices end an open edge. Around others, each neighbour comes and goes once."""
    # Scrambled, so that two pairs of neighbours cannot cancel out.
    names, sums = np.random.default_rng(0).integers(2**56, size=count), np.zeros(count, np.int64)
    _add_turns(np.array(faces, np.int32), names, sums)
    return sums != 0


@leaf_kernel
def _plane(points: np.ndarray, a: int, b: int, c: int) -> tuple[float, float, float, float]:
    """Return a normal that is twice as long as the area, and the sum of the sides' squares."""
    x, y, z = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
    u, v, w = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
    squares = 2 * (x * x + y * y + z * z + u * u + v * v + w * w - x * u - y * v - z * w)
    return y * w - z * v, z * u - x * w, x * v - y * u, squares


@kernel
def _quadrics(points: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Return for each vertex the upper half of its planes' matrix, and then their area."""
    sums = np.zeros((len(points), 11))
    for face in range(len(faces)):
        a = faces[face, 0]
        x, y, z, _ = _plane(points, a, faces[face, 1], faces[face, 2])
        area = np.sqrt(x * x + y * y + z * z) + 1e-12
        plane = x, y, z, -(x * points[a, 0] + y * points[a, 1] + z * points[a, 2])
        for corner in range(3):
            at, vertex = 0, faces[face, corner]
            for row in range(4):
                for column in range(row, 4):
                    sums[vertex, at] += plane[row] * plane[column] / area
                    at += 1
            sums[vertex, 10] += area
    return sums


@leaf_kernel
def _stray(sums: np.ndarray, vertex: int, x: float, y: float, z: float) -> float:
    """Return the mean square of a place's distance from a vertex's planes."""
    q = sums[vertex]
    total = x * (q[0] * x + 2 * (q[1] * y + q[2] * z + q[3])) + z * (q[7] * z + 2 * q[8])
    return (total + y * (q[4] * y + 2 * (q[5] * z + q[6])) + q[9]) / q[10]


@leaf_kernel
def _keeps_form(points: np.ndarray, ring: np.ndarray, old: int, new: int, longest: float) -> bool:
    """`ring` has the far side of each triangle around `old`."""
    east = north = up = 0.0
    for side in range(len(ring)):
        x, y, z, _ = _plane(points, old, ring[side, 0], ring[side, 1])
        east, north, up = east + x, north + y, up + z
    length = np.sqrt(east * east + north * north + up * up)
    for side in range(len(ring)):
        a, b = ring[side, 0], ring[side, 1]
        if a != new and b != new:
            x, y, z, squares = _plane(points, new, a, b)
            area = np.sqrt(x * x + y * y + z * z)
            if x * east + y * north + z * up <= _FACING * area * length:
                return False
            u, v, w, former = _plane(points, old, a, b)
            if squares > max(2.5 * longest * longest, former):
                return False
            if area < squares * min(_THINNEST, np.sqrt(u * u + v * v + w * w) / former):
                return False
    return True


@leaf_kernel
def _keeps_topology(faces: np.ndarray, corners: np.ndarray, ring: np.ndarray) -> bool:
    """Tell whether a vertex, given by its corners, has just two neighbours in another's ring."""
    shared = 0
    for side in range(len(ring)):
        found = False
        for corner in corners:
            a, b = faces[corner // 3, (corner + 1) % 3], faces[corner // 3, (corner + 2) % 3]
            found |= a == ring[side, 0] or b == ring[side, 0]
        shared += found
    return shared == 2


@kernel
def _collapse(
    points: np.ndarray,
    faces: np.ndarray,
    sums: np.ndarray,
    settled: np.ndarray,
    error: float,
    longest: float,
) -> None:
    """Make one pass. A `settled` vertex is 2 for good, or 1 until a neighbour moves."""
    starts, corners = np.zeros(len(points) + 2, np.int64), np.empty(faces.size, np.int64)
    for corner in range(faces.size):
        starts[faces[corner // 3, corner % 3] + 2] += 1
    for vertex in range(len(points)):
        starts[vertex + 2] += starts[vertex + 1]
    for corner in range(faces.size):
        vertex = faces[corner // 3, corner % 3]
        corners[starts[vertex + 1]] = corner
        starts[vertex + 1] += 1
    grown, ring = np.zeros(len(points), np.bool_), np.empty((32, 2), np.int64)
    for old in range(len(points)):
        own, count = corners[starts[old] : starts[old + 1]], 0
        if settled[old] or grown[old] or len(own) > len(ring):
            continue
        for corner in own:
            a, b = faces[corner // 3, (corner + 1) % 3], faces[corner // 3, (corner + 2) % 3]
            if a >= 0:
                ring[count, 0], ring[count, 1], count = a, b, count + 1
        best, cheapest, settled[old] = -1, 1e30, 1
        for side in range(count):
            new = ring[side, 0]
            x, y, z = points[new, 0], points[new, 1], points[new, 2]
            gap = (x - points[old, 0]) ** 2 + (y - points[old, 1]) ** 2 + (z - points[old, 2]) ** 2
            stray = _stray(sums, old, x, y, z) / (error * error)
            cost = stray + 4 * gap / (longest * longest)
            if stray > 1 or cost > cheapest:
                continue
            if grown[new]:
                settled[old] = 0
            elif _keeps_form(points, ring[:count], old, new, longest) and _keeps_topology(
                faces, corners[starts[new] : starts[new + 1]], ring[:count]
            ):
                best, cheapest = new, cost
        if best < 0:
            continue
        for corner in own:
            face = corner // 3
            if faces[face, 0] == best or faces[face, 1] == best or faces[face, 2] == best:
                faces[face, 0] = faces[face, 1] = faces[face, 2] = -1
            elif faces[face, 0] >= 0:
                faces[face, corner % 3] = best
        for side in range(count):
            settled[ring[side, 0]] &= 2
        for at in range(sums.shape[1]):
            sums[best, at] += sums[old, at]
        # Its list of corners is now too short to go by.
        grown[best], settled[old] = True, 2


def simplified(
    vertices: np.ndarray, faces: np.ndarray, error_m: float, longest_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return triangles between the same vertices, and the triangle that each came from.

    They stray by about `error_m` from the surface, and grow to sides of about `longest_m`.
    """
    faces, origins = np.array(faces, np.int32), np.arange(len(faces))
    if not len(faces):
        return faces, origins
    points = np.ascontiguousarray(vertices - vertices[faces[0, 0]].astype(float))
    sums, settled = _quadrics(points, faces), 2 * open_vertices(faces, len(points)).astype(np.uint8)
    for _ in range(_MOST_PASSES):
        _collapse(points, faces, sums, settled, float(error_m), float(longest_m))
        kept = faces[:, 0] >= 0
        faces, origins = faces[kept], origins[kept]
        if kept.mean() > 1 - _WORTHWHILE:
            break
    return faces, origins
