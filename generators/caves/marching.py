"""Meshes a carved volume at the fraction 0.5, by marching cubes (Lorensen and Cline 1987).

A cell of the voxel grid is "opened" where carving has changed the terrain's surface. Elsewhere only
cavities under the surface are meshed. So every boundary edge of the result lies on the heightfield,
along the side of an opened cell.
"""

from functools import cache
from itertools import combinations

import numpy as np
from scipy import ndimage

from ..core.jit import kernel, leaf_kernel
from .volume import (
    SIDE,
    UNTOUCHED,
    Volume,
    get_voxel,
    indices_of,
    set_voxel,
    uncarved,
    with_capacity,
)

# A column whose surface lost less solid fraction than this is restored, and not opened.
_MIN_SURFACE_LOSS = 0.05
# Vertices stay this share of an edge away from its ends, so that no two coincide.
_EDGE_MARGIN = 0.01
_MOST_TRIANGLES = 5
# A cube's corner is numbered x + 2 y + 4 z. Each face lists its corners anticlockwise from outside.
_FACES = ((0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5))


def _edge(one: int, other: int) -> int:
    """Return the number of the edge between two corners: 4 * its lower corner + its axis."""
    return 4 * min(one, other) + (one ^ other).bit_length() - 1


def _loops(case: int) -> list[list[int]]:
    """Return the crossed edges as closed loops. `case` has a bit set for each solid corner.

    Each face is resolved from its own corners alone, so neighbouring cubes agree and leave no
    crack.
    """
    following = {}
    for face in _FACES:
        sides = zip(face, face[1:] + face[:1], strict=True)
        crossed = [(_edge(a, b), case >> b & 1) for a, b in sides if (case >> a ^ case >> b) & 1]
        for (edge, enters), (after, _) in zip(crossed, crossed[1:] + crossed[:1], strict=True):
            if enters:
                following[edge] = after
    loops = []
    while following:
        loops.append(loop := [next(iter(following))])
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
    return loops


@cache
def _table() -> np.ndarray:
    """Return the triangle table: for each of 256 cases, triples of edge numbers ended by -1."""
    rims = [[_edge(face[side - 1], face[side]) for side in range(4)] for face in _FACES]
    on_a_face = {frozenset(pair) for rim in rims for pair in combinations(rim, 2)}
    table = np.full((256, 3 * _MOST_TRIANGLES + 1), -1, np.int64)
    for case in range(256):
        edges = []
        for loop in _loops(case):
            # Choose the fan with the fewest diagonals in a face of the cube. The neighbouring cube
            # could use the same diagonal, which would make a non-manifold edge.
            turns = (loop[start:] + loop[:start] for start in range(len(loop)))
            fan = min(turns, key=lambda f: sum({f[0], each} in on_a_face for each in f[2:-1]))
            edges += [each for n in range(2, len(fan)) for each in (fan[0], fan[n - 1], fan[n])]
        table[case, : len(edges)] = edges
    return table


@kernel
def _open_or_restore(
    volume: Volume, blocks: np.ndarray, low: np.ndarray, opened: np.ndarray
) -> None:
    """Mark as `opened` the columns carved noticeably at or above `low`. Restore the rest there."""
    for restoring in (False, True):
        for index in range(len(blocks)):
            for at in range(SIDE**3):
                x, y = SIDE * blocks[index, 2] + (at & 7), SIDE * blocks[index, 1] + (at >> 3 & 7)
                z = SIDE * blocks[index, 0] + (at >> 6)
                if z >= low[y, x] and not opened[y, x]:
                    loss = uncarved(volume, x, y, z) - get_voxel(volume, x, y, z)
                    if not restoring:
                        opened[y, x] = loss > _MIN_SURFACE_LOSS
                    elif loss:
                        set_voxel(volume, x, y, z, uncarved(volume, x, y, z))


@leaf_kernel
def _is_rock(volume: Volume, x: int, y: int, z: int) -> bool:
    value = get_voxel(volume, x, y, z)
    return value > 0.5 or (value == 0.5 and volume.top[y, x] > z)


@kernel
def _march(
    volume: Volume, blocks: np.ndarray, cells: np.ndarray, table: np.ndarray, out: np.ndarray
) -> int:
    """Write each triangle to `out` as three edge ids, each 4 * its flat voxel index + its axis.

    Return the number of ids. If that exceeds `len(out)`, the caller must retry with a larger array.
    """
    levels, (rows, columns) = SIDE * len(volume.rows), volume.top.shape
    rock, count = np.empty((SIDE + 1, SIDE + 1, SIDE + 1), np.int64), 0
    for index in range(len(blocks)):
        z0, y0, x0 = SIDE * blocks[index, 0], SIDE * blocks[index, 1], SIDE * blocks[index, 2]
        tall = min(SIDE, levels - 1 - z0)
        long = min(SIDE, rows - 1 - y0)
        wide = min(SIDE, columns - 1 - x0)
        for k in range(tall + 1):
            for j in range(long + 1):
                for i in range(wide + 1):
                    rock[k, j, i] = _is_rock(volume, x0 + i, y0 + j, z0 + k)
        for j in range(long):
            for i in range(wide):
                x, y, top = x0 + i, y0 + j, volume.top
                roof = min(top[y, x], top[y, x + 1], top[y + 1, x], top[y + 1, x + 1])
                for k in range(tall):
                    case = 0
                    for corner in range(8):
                        case |= (
                            rock[k + (corner >> 2), j + (corner >> 1 & 1), i + (corner & 1)]
                            << corner
                        )
                    if not cells[y, x] and z0 + k + 1 >= roof:
                        break
                    at = 0
                    while table[case, at] >= 0:
                        edge = table[case, at]
                        if count < len(out):
                            place = (z0 + k + (edge >> 4)) * rows + y + (edge >> 3 & 1)
                            out[count] = 4 * (place * columns + x + (edge >> 2 & 1)) + (edge & 3)
                        at, count = at + 1, count + 1
    return count


@kernel
def _deduplicate(edges: np.ndarray, slots: np.ndarray, numbers: np.ndarray) -> int:
    """Deduplicate edge ids in place, with `slots` as a hash table (linear probing).

    The unique ids move to the front of `edges`, and `numbers` receives each entry's index among
    them. Return their count.
    """
    count = 0
    for index in range(len(edges)):
        edge = edges[index]
        slot = (edge * 0x5851F42D4C957F2D >> 24) & len(slots) - 1
        while slots[slot] >= 0 and edges[slots[slot]] != edge:
            slot = slot + 1 & len(slots) - 1
        if slots[slot] < 0:
            slots[slot], edges[count], count = count, edge, count + 1
        numbers[index] = slots[slot]
    return count


@kernel
def _crossings(volume: Volume, edges: np.ndarray) -> np.ndarray:
    """Return the point at which the surface crosses each edge, by linear interpolation."""
    rows, columns = volume.top.shape
    places = np.empty((len(edges), 3))
    for index in range(len(edges)):
        axis, place = edges[index] & 3, edges[index] >> 2
        x, y, z = place % columns, place // columns % rows, place // (columns * rows)
        u, v, w = x + (axis == 0), y + (axis == 1), z + (axis == 2)
        here, there = get_voxel(volume, x, y, z) - 0.5, get_voxel(volume, u, v, w) - 0.5
        # On uncarved edges use the heights themselves, so the vertex lies on the heightfield.
        if here + 0.5 == uncarved(volume, x, y, z) and there + 0.5 == uncarved(volume, u, v, w):
            here, there = volume.top[y, x] - z, volume.top[v, u] - w
        places[index, 0], places[index, 1], places[index, 2] = x, y, z
        share = here / (here - there) if here != there else 0.5
        places[index, axis] += _EDGE_MARGIN + (1 - 2 * _EDGE_MARGIN) * share
    return places


def _surface_blocks(volume: Volume, low: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Tell which blocks hold the heightfield's own surface over opened cells."""
    levels, rows, columns = volume.rows.shape
    high = ndimage.maximum_filter(volume.top, 3)
    lowest, highest = (
        pick(np.where(cells, each, none).reshape(rows, SIDE, columns, SIDE), axis=(1, 3)) // SIDE
        for pick, each, none in ((np.min, low, 1e9), (np.max, high, -1e9))
    )
    level = np.arange(levels)[:, None, None]
    return (level >= lowest) & (level <= highest)


def extract_surface(volume: Volume) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return vertices in voxels, triangles, and a mask [y, x] of the opened cells.

    Cell [y, x] lies north-east of column [y, x]. This may modify `volume`, to undo faint carving.
    """
    touched = volume.rows != UNTOUCHED
    low = np.ceil(ndimage.minimum_filter(volume.top, 3)) - 1
    opened = np.zeros(volume.top.shape, bool)
    volume = with_capacity(volume, int(touched.sum() - volume.used[0]) + 2)
    _open_or_restore(volume, indices_of(touched), low, opened)
    # Dilate and then erode the mask. This closes narrow gaps, which would each need a seam.
    cells = ndimage.minimum_filter(ndimage.maximum_filter(opened, 9), 5, mode="constant")
    for axis in range(3):
        touched |= np.roll(touched, -1, axis)
    blocks = indices_of(touched | _surface_blocks(volume, low, cells))
    edges = np.empty(400 * len(blocks), np.int64)
    while (count := _march(volume, blocks, cells, _table(), edges)) > len(edges):
        edges = np.empty(count, np.int64)
    slots, corners = np.full(2 ** count.bit_length(), -1, np.int32), np.empty(count, np.int32)
    edges = edges[: _deduplicate(edges[:count], slots, corners)]
    return _crossings(volume, edges), corners.reshape(-1, 3), cells
