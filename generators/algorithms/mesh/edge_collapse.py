"""Mesh decimation by edge collapse with quadric error metrics (Garland and Heckbert 1997).

Moving a vertex v onto its neighbour p costs:

    Q_v(p) / error_m^2 + 4 * |p - v|^2 / longest_m^2

Q_v(p) is the area-weighted mean squared distance, in m^2, from p to the planes of the original
triangles around v and around the vertices merged into it. It may not exceed error_m^2. The factor 4
and the limits on the triangles' shape are set by eye.

These are half-edge collapses: no new position is made, so vertex attributes stay valid. Boundary
vertices stay, and so does the topology.
"""

import numpy as np

from ...core.jit import kernel, leaf_kernel

_MAX_PASSES = 12
# A pass that removes less than this share of the triangles is the last.
_MIN_REDUCTION = 0.06
# The least cosine between a new triangle's normal and that of the surface that it replaces.
_MIN_NORMAL_COSINE = 0.4
# Rejects slivers. A triangle's quality is twice its area over the sum of its squared sides.
_MIN_QUALITY = 0.06


@kernel
def _sum_neighbour_hashes(faces: np.ndarray, hashes: np.ndarray, sums: np.ndarray) -> None:
    for face in range(len(faces)):
        for corner in range(3):
            sums[faces[face, corner]] += (
                hashes[faces[face, corner - 1]] - hashes[faces[face, corner - 2]]
            )


def boundary_vertices(faces: np.ndarray, count: int) -> np.ndarray:
    """Return a mask of those of the `count` vertices that lie on a boundary edge.

    Around an interior vertex, each neighbour precedes it in one face and follows it in another, so
    the neighbours' hashes cancel when summed with opposite signs.
    """
    # Random hashes, since plain indices could cancel by coincidence.
    hashes, sums = np.random.default_rng(0).integers(2**56, size=count), np.zeros(count, np.int64)
    _sum_neighbour_hashes(np.array(faces, np.int32), hashes, sums)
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
    """Return per vertex the 10 upper-triangle entries of its quadric, and then its total weight."""
    quadrics = np.zeros((len(points), 11))
    for face in range(len(faces)):
        a = faces[face, 0]
        x, y, z, _ = _plane(points, a, faces[face, 1], faces[face, 2])
        area = np.sqrt(x * x + y * y + z * z) + 1e-12
        plane = x, y, z, -(x * points[a, 0] + y * points[a, 1] + z * points[a, 2])
        for corner in range(3):
            at, vertex = 0, faces[face, corner]
            for row in range(4):
                for column in range(row, 4):
                    quadrics[vertex, at] += plane[row] * plane[column] / area
                    at += 1
            quadrics[vertex, 10] += area
    return quadrics


@leaf_kernel
def _quadric_error(quadrics: np.ndarray, vertex: int, x: float, y: float, z: float) -> float:
    """Return the mean squared distance from a point to the planes in a vertex's quadric."""
    q = quadrics[vertex]
    total = x * (q[0] * x + 2 * (q[1] * y + q[2] * z + q[3])) + z * (q[7] * z + 2 * q[8])
    return (total + y * (q[4] * y + 2 * (q[5] * z + q[6])) + q[9]) / q[10]


@leaf_kernel
def _keeps_shape(points: np.ndarray, ring: np.ndarray, old: int, new: int, longest: float) -> bool:
    """Tell whether moving `old` onto `new` leaves no triangle flipped, too long or too thin.

    `ring` holds the opposite edge of each triangle around `old`.
    """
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
            if x * east + y * north + z * up <= _MIN_NORMAL_COSINE * area * length:
                return False
            u, v, w, former = _plane(points, old, a, b)
            if squares > max(2.5 * longest * longest, former):
                return False
            if area < squares * min(_MIN_QUALITY, np.sqrt(u * u + v * v + w * w) / former):
                return False
    return True


@leaf_kernel
def _keeps_topology(faces: np.ndarray, corners: np.ndarray, ring: np.ndarray) -> bool:
    """Test the link condition: the two ends of an edge must share exactly two neighbours.

    One end is given by its face `corners`, and the other by its `ring`.
    """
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
    quadrics: np.ndarray,
    settled: np.ndarray,
    error: float,
    longest: float,
) -> None:
    """Make one pass of collapses in place. A removed face becomes (-1, -1, -1).

    `settled` is 0 for a vertex to try, 1 to skip it until a neighbour moves, and 2 to skip it for
    good.
    """
    # A counting sort of the face corners by vertex.
    starts, corners = np.zeros(len(points) + 2, np.int64), np.empty(faces.size, np.int64)
    for corner in range(faces.size):
        starts[faces[corner // 3, corner % 3] + 2] += 1
    for vertex in range(len(points)):
        starts[vertex + 2] += starts[vertex + 1]
    for corner in range(faces.size):
        vertex = faces[corner // 3, corner % 3]
        corners[starts[vertex + 1]] = corner
        starts[vertex + 1] += 1
    merged_into, ring = np.zeros(len(points), np.bool_), np.empty((32, 2), np.int64)
    for old in range(len(points)):
        own, count = corners[starts[old] : starts[old + 1]], 0
        if settled[old] or merged_into[old] or len(own) > len(ring):
            continue
        for corner in own:
            a, b = faces[corner // 3, (corner + 1) % 3], faces[corner // 3, (corner + 2) % 3]
            if a >= 0:
                ring[count, 0], ring[count, 1], count = a, b, count + 1
        best, cheapest, settled[old] = -1, 1e30, 1
        for side in range(count):
            new = ring[side, 0]
            x, y, z = points[new, 0], points[new, 1], points[new, 2]
            length_squared = (
                (x - points[old, 0]) ** 2 + (y - points[old, 1]) ** 2 + (z - points[old, 2]) ** 2
            )
            relative_error = _quadric_error(quadrics, old, x, y, z) / (error * error)
            cost = relative_error + 4 * length_squared / (longest * longest)
            if relative_error > 1 or cost > cheapest:
                continue
            if merged_into[new]:
                settled[old] = 0
            elif _keeps_shape(points, ring[:count], old, new, longest) and _keeps_topology(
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
        for at in range(quadrics.shape[1]):
            quadrics[best, at] += quadrics[old, at]
        # The corner list of `best` is now incomplete, so it sits out the rest of this pass.
        merged_into[best], settled[old] = True, 2


def decimate_mesh(
    vertices: np.ndarray, faces: np.ndarray, error_m: float, longest_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return fewer triangles over the same vertices, and the input triangle that each came from.

    They deviate from the surface by about `error_m`, and their sides grow to about `longest_m`.
    """
    faces, origins = np.array(faces, np.int32), np.arange(len(faces))
    if not len(faces):
        return faces, origins
    points = np.ascontiguousarray(vertices - vertices[faces[0, 0]].astype(float))
    quadrics, settled = (
        _quadrics(points, faces),
        2 * boundary_vertices(faces, len(points)).astype(np.uint8),
    )
    for _ in range(_MAX_PASSES):
        _collapse(points, faces, quadrics, settled, float(error_m), float(longest_m))
        kept = faces[:, 0] >= 0
        faces, origins = faces[kept], origins[kept]
        if kept.mean() > 1 - _MIN_REDUCTION:
            break
    return faces, origins
