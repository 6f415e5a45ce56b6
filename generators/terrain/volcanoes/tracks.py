"""The tracks of lava, mudflows and streams, and the ground beside them.

A flow takes steps of equal length, and its momentum keeps it from following every bump:

    heading' = unit(heading + agility * (downhill + swerve))

`swerve` is a random walk across the heading. A flow ends in a pit, at the height `end_m`, or at an
edge that does not wrap. Places are in cells from the south-west corner, and run on past an edge
that wraps.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel, leaf_kernel
from ...core.wrapping import index_range

# A flow has ponded once it has found no lower ground for so many steps.
_PONDED_STEPS = 7


@leaf_kernel
def _height_at(height: np.ndarray, y: float, x: float, wrap_y: bool, wrap_x: bool) -> float:
    """Interpolate like `bilinear`, but also across edges that wrap."""
    rows, columns = height.shape
    y = y if wrap_y else min(max(y, 0.0), rows - 1.0)
    x = x if wrap_x else min(max(x, 0.0), columns - 1.0)
    row, column = int(np.floor(y)), int(np.floor(x))
    v, u = y - row, x - column
    south, north = height[row % rows], height[(row + 1) % rows]
    west, east = column % columns, (column + 1) % columns
    low, high = south[west] * (1 - u) + south[east] * u, north[west] * (1 - u) + north[east] * u
    return low + (high - low) * v


@kernel
def _descend(
    height: np.ndarray,
    y: float,
    x: float,
    step: float,
    agility: float,
    kicks: np.ndarray,
    end_m: float,
    wrap_y: bool,
    wrap_x: bool,
) -> np.ndarray:
    """Return rows of y, x and height, at most one for each of the random `kicks`."""
    nodes, lowest = np.empty((kicks.size, 3)), 0
    north = east = swerve = 0.0
    for n in range(kicks.size):
        z = _height_at(height, y, x, wrap_y, wrap_x)
        nodes[n, 0], nodes[n, 1], nodes[n, 2] = y, x, z
        lowest = n if z < nodes[lowest, 2] else lowest
        is_off = not (wrap_y or -step < y < height.shape[0] + step)
        is_off |= not (wrap_x or -step < x < height.shape[1] + step)
        if is_off or z < end_m or n - lowest > _PONDED_STEPS:
            break
        dy = _height_at(height, y - step / 2, x, wrap_y, wrap_x)
        dy -= _height_at(height, y + step / 2, x, wrap_y, wrap_x)
        dx = _height_at(height, y, x - step / 2, wrap_y, wrap_x)
        dx -= _height_at(height, y, x + step / 2, wrap_y, wrap_x)
        fall, swerve = np.sqrt(dy * dy + dx * dx) + 1e-9, 0.75 * swerve + kicks[n]
        north, east = (
            north + agility * (dy / fall + swerve * east),
            east + agility * (dx / fall - swerve * north),
        )
        speed = np.sqrt(north * north + east * east) + 1e-9
        north, east = north / speed, east / speed
        y, x = y + step * north, x + step * east
    return nodes[: lowest + 1]


@kernel
def _beside(
    nodes: np.ndarray,
    offset: np.ndarray,
    reach: np.ndarray,
    slots: np.ndarray,
    wrap_y: bool,
    wrap_x: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the arrays of a `Strip`, in cells. The map `slots` is -1 before and after."""
    rows, columns = slots.shape
    side = int(2 * reach.max() + np.abs(nodes[1, :2] - nodes[0, :2]).sum()) + 3
    most, count = min(len(nodes) * side * side, slots.size), 0
    cells, (gap, along) = np.empty(most, np.int32), np.empty((2, most), np.float32)
    for n in range(len(nodes) - 1):
        y0, x0, far = nodes[n, 0], nodes[n, 1], reach[n]
        dy, dx, rise = nodes[n + 1, 0] - y0, nodes[n + 1, 1] - x0, offset[n + 1] - offset[n]
        per_length = 1 / max(dy * dy + dx * dx, 1e-9)
        for y in index_range(y0, y0 + dy, far, rows, wrap_y):
            row = y % rows
            for x in index_range(x0, x0 + dx, far, columns, wrap_x):
                t = min(max(((y - y0) * dy + (x - x0) * dx) * per_length, 0.0), 1.0)
                north, east = y - y0 - t * dy, x - x0 - t * dx
                distance = np.sqrt(north * north + east * east)
                if distance > far:
                    continue
                column, own = x % columns if wrap_x else x, distance + offset[n] + t * rise
                slot = slots[row, column]
                if slot < 0:
                    slot = slots[row, column] = count
                    cells[slot], count = row * columns + column, count + 1
                elif own >= gap[slot]:
                    continue
                gap[slot], along[slot] = own, n + t
    for cell in cells[:count]:
        slots[cell // columns, cell % columns] = -1
    return cells[:count].copy(), gap[:count].copy(), along[:count].copy()


def nearest(values: np.ndarray, grid: Grid, places: np.ndarray) -> np.ndarray:
    """Look a map up at y and x in cells, which may lie beyond its edges."""
    return values[grid.nearest(places)]


class Strip(NamedTuple):
    """The samples beside a track."""

    # Flat indices.
    cells: np.ndarray
    # The least sum of the distance to a point of the track and that point's offset.
    gap_m: np.ndarray
    # That point, as a fractional index of the track's nodes.
    along: np.ndarray

    def of(self, values: np.ndarray) -> np.ndarray:
        """Spread one value for each node over the samples."""
        return np.interp(self.along, np.arange(len(values)), values)


@kernel
def running_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """Average each value with `reach` others on each side, or fewer near the ends."""
    means = np.empty(values.size)
    for n in range(values.size):
        own, total = min(reach, n, values.size - 1 - n), 0.0
        for other in range(n - own, n + own + 1):
            total += values[other]
        means[n] = total / (2 * own + 1)
    return means


@dataclass(frozen=True)
class Track:
    # Rows of y and x in cells, and the ground's height.
    nodes: np.ndarray
    step_m: float

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def level(self) -> np.ndarray:
        return self.nodes[:, 2]

    @property
    def progress(self) -> np.ndarray:
        """Return 0 at the source, rising to 1 at the end."""
        return np.arange(len(self)) / (len(self) - 1)

    def slope(self, reach: int) -> np.ndarray:
        return np.maximum(running_mean(-np.gradient(self.level), reach) / self.step_m, 0)


class Tracker:
    """Follows flows over one grid."""

    def __init__(self, grid: Grid, random: np.random.Generator) -> None:
        self.grid, self.random = grid, random
        self._slots = np.full(grid.shape, -1, np.int32)

    def descend(
        self,
        height: np.ndarray,
        start_m: complex,
        length_m: float,
        step_m: float,
        agility: float,
        swerve: float,
        end_m: float,
    ) -> Track:
        """Follow a flow from x + iy, in metres from the south-west corner."""
        grid = self.grid
        step_m = max(step_m, grid.cell_m)
        kicks = swerve * (2 * self.random.random(int(min(length_m, grid.size_m) / step_m) + 1) - 1)
        y, x, step = (each / grid.cell_m for each in (start_m.imag, start_m.real, step_m))
        return Track(_descend(height, y, x, step, agility, kicks, end_m, *grid.wrap), step_m)

    def branch(
        self, height: np.ndarray, track: Track, mouth: int, count: int, spread: float
    ) -> Track:
        """Return a track of `count` nodes that joins another, at the tangent `spread` from it."""
        y, x = track.nodes[mouth + 1 - count : mouth + 1, :2].T
        left = np.arange(count - 1.0, -1, -1) / (count - 1)
        # It bends toward the fall line as it climbs away.
        aside = spread * left * (1.5 - 0.7 * left) + 0.3 / count * self.wobble(count, 1) * (
            left > 0
        )
        y, x = y + aside * (x[-1] - x[0]), x - aside * (y[-1] - y[0])
        level = nearest(height, self.grid, np.array([y, x])).astype(float)
        return Track(np.column_stack([y, x, level]), track.step_m)

    def place_m(self, track: Track, node: int) -> complex:
        y, x = track.nodes[node, :2] * self.grid.cell_m
        return complex(x, y)

    def at(self, values: np.ndarray, track: Track) -> np.ndarray:
        """Return a map's values at the samples nearest to the nodes."""
        return nearest(values, self.grid, track.nodes[:, :2].T).astype(float)

    def beside(self, track: Track, offset_m: np.ndarray, reach_m: np.ndarray) -> Strip:
        """Return the samples within `reach_m` of each node."""
        grid = self.grid
        reach = np.minimum(reach_m / grid.cell_m, grid.resolution / 8)
        found = _beside(track.nodes, offset_m / grid.cell_m, reach, self._slots, *grid.wrap)
        return Strip(found[0], found[1] * np.float32(grid.cell_m), found[2])

    def wobble(self, count: int, reach: int) -> np.ndarray:
        """Return smooth noise along a track, with a standard deviation of about 1."""
        noise = self.random.random(count + 4 * reach) - 0.5
        smooth = running_mean(running_mean(noise, reach), reach)[2 * reach : 2 * reach + count]
        return smooth * np.sqrt(18 * (2 * reach + 1))
