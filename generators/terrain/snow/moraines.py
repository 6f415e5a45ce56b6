"""Rubble that falls on a glacier from its walls, and is carried down its flow lines.

Stones start along the ice's edge and move down the slope of its surface. Where two streams of ice
meet, their tracks join into a medial moraine. Fainter tracks from all of the snowfield are the dirt
bands of bare ice. All constants are set by eye.
"""

import numpy as np

from ...core.filtering import bilinear, gaussian, maximum_filter_3x3
from ...core.grid import Grid, gradient, smoothstep
from ...core.jit import kernel, leaf_kernel
from ..detail.stencils import softened

# The tracks are drawn on a grid with this many samples to each cell of the ice's own.
_FINER = 4
_MOST_STEPS = 700
# The loads of a moraine and of a band of dirt.
_RUBBLE, _DIRT = 3.2, 0.25


@leaf_kernel
def _follow(
    x: float, y: float, flow: np.ndarray, on_ice: np.ndarray, wraps: tuple, track: np.ndarray
) -> int:
    """Write the x and y of a stone's way down the ice into `track`, and return their number."""
    length, width = on_ice.shape[0] - 1, on_ice.shape[1] - 1
    last_east = last_north = 0.0
    for step in range(len(track)):
        x, y = x % width if wraps[1] else x, y % length if wraps[0] else y
        if not (0 <= x < width and 0 <= y < length and on_ice[int(y + 0.5), int(x + 0.5)]):
            return step
        east, north = bilinear(flow[1], x, y), bilinear(flow[0], x, y)
        if east * last_east + north * last_north < 0:
            return step
        track[step, 0], track[step, 1] = x, y
        scale = 1 / (_FINER * np.sqrt(east * east + north * north) + 1e-9)
        last_east, last_north = east * scale, north * scale
        x, y = x + last_east, y + last_north
    return len(track)


@kernel
def _draw_tracks(
    stones: np.ndarray, flow: np.ndarray, on_ice: np.ndarray, wraps: tuple, out: np.ndarray
) -> None:
    """Draw each stone's load along its track. `stones` has rows of x, y (in cells) and load."""
    whole, crowded = np.empty((_MOST_STEPS, 2)), np.zeros(on_ice.shape, np.bool_)
    for start_x, start_y, load in stones:
        track, shared = whole[: _follow(start_x, start_y, flow, on_ice, wraps, whole)], 0
        for x, y in track:
            shared += crowded[int(y + 0.5), int(x + 0.5)]
        # Beside a moraine there is room only for a band of dirt.
        weight = min(load, _DIRT) if shared > 0.4 * len(track) else load
        for x, y in track:
            if weight > _DIRT:
                crowded[int(y) : int(y) + 2, int(x) : int(x) + 2] = True
            column, row = int(x * _FINER), int(y * _FINER)
            u, v = x * _FINER - column, y * _FINER - row
            for up in range(2):
                for right in range(2):
                    share = weight * (u if right else 1 - u) * (v if up else 1 - v)
                    out[row + up, column + right] = max(out[row + up, column + right], share)


def carried_rubble(
    surface: np.ndarray, thickness: np.ndarray, firn: np.ndarray, coarse: Grid, seed: int
) -> np.ndarray:
    """Return the load of rubble on a finer grid over the map. About 1 hides the ice."""
    wrap, on_ice, random = coarse.wrap, thickness > 0, np.random.default_rng(seed)
    # Each cell has its own numbers, so a glacier that grows leaves the others' stripes alone.
    across, up, luck = random.random((3, *coarse.shape))
    at_wall = on_ice & maximum_filter_3x3(~on_ice, wrap)
    # A few walls shed most of the rock.
    loads = np.where(
        at_wall, _RUBBLE * smoothstep(0.75, 0.95, luck), _DIRT * smoothstep(0.88, 1, luck)
    )
    loads *= on_ice & (firn > 0.05)
    y, x = np.nonzero(loads)
    stones = np.column_stack([x + across[y, x] - 0.5, y + up[y, x] - 0.5, loads[y, x]])
    # The highest go first, since their tracks are the longest.
    stones = stones[np.argsort(-surface[y, x], kind="stable")]
    # Ice drags its neighbours along, so its flow lines run side by side.
    north, east = gradient(surface, coarse)
    weight = np.square(thickness.clip(0)) / (np.sqrt(north * north + east * east) + 0.03)
    flow = np.stack([wrap.close(gaussian(-each * weight, 2.2, wrap)) for each in (north, east)])
    out = np.zeros([(side - 1) * _FINER + 1 for side in flow.shape[1:]], np.float32)
    _draw_tracks(stones, flow, wrap.close(on_ice), tuple(wrap), out)
    for lines, wraps in zip((out, out.T), wrap, strict=True):
        lines[0] += wraps * lines[-1]
    return wrap.around(lambda each: softened(each, 1), wrap.open(out), reach=1)
