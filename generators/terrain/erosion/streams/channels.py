"""The network of channels as smooth lines, and the valleys that are cut along them.

A channel starts where enough land drains into a hollow, and runs unbroken from there to an outlet.
Its nodes are smoothed along the main stems, which removes the steps of the grid. Beside a line,
with the distance d, the half-width w and the slope S of the walls:

    z' = min(z, level + 0.02 * min(d, w) + S * max(d - w, 0))

Lengths are in metres. Lines cross edges that wrap. All constants are set by eye.
"""

from dataclasses import dataclass, replace

import numpy as np

from ....algorithms.flow.routing import HEADING, OUTLET, STEP_X, STEP_Y, Flow
from ....core.grid import Grid
from ....core.jit import kernel
from ....core.wrapping import index_range


@kernel
def _smooth(
    nodes: np.ndarray, link: np.ndarray, receiver: np.ndarray, donor: np.ndarray, passes: np.ndarray
) -> None:
    """Average rows of y, x and z with their receivers and main donors, each so many times.

    `link` holds the offset that makes a receiver a neighbour across a wrapping edge.
    """
    for turn in range(passes.max()):
        before = nodes.copy()
        for n in range(len(nodes)):
            below, above = receiver[n], donor[n]
            if turn < passes[n] and below != n and above >= 0:
                for k in range(3):
                    ends = before[below, k] + link[n, k] + before[above, k] - link[above, k]
                    nodes[n, k] = 0.5 * before[n, k] + 0.25 * ends


@kernel
def keep_falling(level: np.ndarray, receiver: np.ndarray) -> None:
    """Lower each node, in place, to the lowest one upstream of it."""
    for n in range(level.size):
        level[receiver[n]] = min(level[receiver[n]], level[n])


@kernel
def keep_rising(level: np.ndarray, receiver: np.ndarray) -> None:
    """Raise each node, in place, to the highest one downstream of it."""
    for n in range(level.size - 1, -1, -1):
        level[n] = max(level[n], level[receiver[n]])


@kernel
def _cut(
    height: np.ndarray,
    walls: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    reach: float,
    cell_m: float,
    wrap_y: bool,
    wrap_x: bool,
) -> None:
    """Lower `height` along segments. Their ends are rows of y, x, level and half-width in cells."""
    rows, columns = height.shape
    for n in range(len(starts)):
        y0, x0, level, half = starts[n]
        dy, dx = ends[n, 0] - y0, ends[n, 1] - x0
        fall, widening = ends[n, 2] - level, min(ends[n, 3], 2 * half) - half
        per_length, far = 1 / max(dy * dy + dx * dx, 1e-9), half + max(widening, 0.0) + reach
        for y in index_range(y0, y0 + dy, far, rows, wrap_y):
            row = y % rows
            for x in index_range(x0, x0 + dx, far, columns, wrap_x):
                column = x % columns if wrap_x else x
                t = min(max(((y - y0) * dy + (x - x0) * dx) * per_length, 0.0), 1.0)
                north, east, width = y - y0 - t * dy, x - x0 - t * dx, half + t * widening
                distance = np.sqrt(north * north + east * east)
                beyond = max(distance - width, 0.0)
                if beyond < reach:
                    # The wall steepens toward the end of its reach, so that it meets any ground.
                    wall = walls[row, column] * beyond + 0.15 * beyond * beyond / (reach - beyond)
                    cut = level + t * fall + cell_m * (0.02 * (distance - beyond) + wall)
                    height[row, column] = min(height[row, column], cut)


@dataclass(frozen=True)
class Channels:
    """A tree of nodes, each before its receiver. An outlet is its own receiver."""

    # The flat index of each node's sample, on the grid that the flow was routed on.
    cells: np.ndarray
    receiver: np.ndarray
    # Rows of y and x as fractions of the map, and what to add to the receiver's to get a neighbour.
    place: np.ndarray
    link: np.ndarray
    level: np.ndarray
    area: np.ndarray
    # The distance to the receiver.
    run: np.ndarray

    @staticmethod
    def trace(
        height: np.ndarray, flow: Flow, heads: np.ndarray, grid: Grid, straightness: float = 1
    ) -> "Channels":
        """Follow the flow from the mask `heads`. Its discharge must be an area in square metres.

        `straightness` multiplies the rounds of smoothing.
        """
        cells = flow.order[(flow.accumulate(heads) > 0).flat[flow.order]].astype(np.int64)
        direction, number = flow.direction.flat[cells], np.zeros(height.size, np.int64)
        number[cells] = np.arange(len(cells))
        receiver, area = number[cells + flow.steps[direction]], flow.discharge.flat[cells]
        nodes = np.column_stack([*np.divmod(cells, grid.columns), height.flat[cells]]).astype(float)
        link, heading = np.zeros_like(nodes), direction & HEADING
        link[:, :2] = np.column_stack([STEP_Y[heading], STEP_X[heading]])
        link[:, :2] += nodes[:, :2] - nodes[receiver, :2]
        # The largest donor is written last.
        donor, by_area = np.full(len(cells), -1), np.argsort(area, kind="stable")
        by_area = by_area[direction[by_area] != OUTLET]
        donor[receiver[by_area]] = by_area
        passes = (2 + 0.06 * np.sqrt(area) / grid.cell_m).clip(max=8) * straightness
        passes = passes.astype(np.int64)
        if len(cells):
            _smooth(nodes, link, receiver, donor, passes)
        step = (nodes[receiver] + link - nodes)[:, :2] * grid.cell_m
        sides = np.array(grid.closed().shape) - 1
        run = np.sqrt(step[:, 0] * step[:, 0] + step[:, 1] * step[:, 1])
        place, level = nodes[:, :2] / sides, nodes[:, 2].copy()
        return Channels(cells, receiver, place, link[:, :2] / sides, level, area.astype(float), run)

    @property
    def gradient(self) -> np.ndarray:
        """Return the fall over the next three links, as a slope."""
        second = self.receiver[self.receiver]
        run = self.run + self.run[self.receiver] + self.run[second]
        return (self.level - self.level[self.receiver[second]]) / (run + 1e-9)

    def at(self, values: np.ndarray) -> np.ndarray:
        """Return a map's values at the nodes."""
        return values.flat[self.cells].astype(float)

    def moved(self, grid: Grid, north_m: np.ndarray, east_m: np.ndarray) -> "Channels":
        shift = np.column_stack([north_m / grid.length_m, east_m / grid.width_m])
        return replace(self, place=self.place + shift)

    def segments(
        self, grid: Grid, chosen: np.ndarray, *values: np.ndarray, shift_m: np.ndarray | float = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the chosen nodes and their receivers, as rows of y and x in cells and `values`."""
        sides = np.array(grid.closed().shape) - 1
        starts = np.column_stack([self.place * sides + shift_m / grid.cell_m, *values])
        ends = starts[self.receiver[chosen]]
        ends[:, :2] += self.link[chosen] * sides
        return starts[chosen], ends

    def cut(
        self,
        height: np.ndarray,
        grid: Grid,
        walls: np.ndarray,
        level: np.ndarray,
        half_width_m: np.ndarray,
        chosen: np.ndarray,
        shift_m: np.ndarray | float = 0,
    ) -> np.ndarray:
        """Return `height` with a valley along the chosen nodes, moved by `shift_m` (y, x)."""
        lines = self.segments(grid, chosen, level, half_width_m / grid.cell_m, shift_m=shift_m)
        result = height.copy()
        _cut(result, walls, *lines, 5.0, grid.cell_m, *grid.wrap)
        return result
