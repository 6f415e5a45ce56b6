"""The small forms of glaciated rock, on the finest grid that sees the whole map.

Ice quarries the floors into knobs along the joints, and picks out long fractures as grooves and
steps. Frost cuts the walls above into ribs and couloirs, whose waste gathers below them as scree.
Till hides the rock in hollows. Lengths are those of a full-sized range. Constants are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ....core import portable
from ....core.filtering import gaussian
from ....core.grid import Grid, blur, smoothstep, steepness
from ....core.jit import kernel
from ....core.seeds import derive_seed
from ....core.wrapping import index_range
from ...detail.joints import blocks
from ...detail.patch import Patch
from ...detail.scree import slide
from ...geology.rock import JOINT_ANGLES
from ..slopes import chutes
from .glaciers import IceAge

_SCREE_ROUNDS = 30
_F = np.float32


class Rockwork(NamedTuple):
    height: np.ndarray
    # The depth of the scree that is part of that height.
    scree_m: np.ndarray


@kernel
def _cut_fractures(relief: np.ndarray, faults: np.ndarray, wrap_y: bool, wrap_x: bool) -> None:
    """Rows: y, x, the heading's sine and cosine, half-length, half-width, depth, throw, bend."""
    rows, columns = relief.shape
    for y0, x0, sin, cos, long, wide, depth, throw, bend in faults:
        for y in index_range(y0, y0, long * abs(sin) + 8 * wide, rows, wrap_y):
            # A fracture that crosses the rows at an angle touches little of each.
            middle, reach = x0, long * abs(cos) + 8 * wide
            if abs(sin) * reach > 8 * wide:
                middle, reach = x0 + (y - y0) * cos / sin, 8 * wide / abs(sin)
            for x in index_range(middle, middle, reach, columns, wrap_x):
                along = ((x - x0) * cos + (y - y0) * sin) / long
                across = ((y - y0) * cos - (x - x0) * sin) / wide - bend * along * along
                if abs(along) < 1 and abs(across) < 4:
                    groove = max(1 - abs(across), 0.0)
                    step = min(max(2 * across, -1.0), 1.0) * (1 - abs(across) / 4) ** 2
                    fade = min(3 * (1 - abs(along)), 1.0)
                    relief[y % rows, x % columns] += fade * (throw * step - depth * groove)


def _fractures(age: IceAge, grid: Grid) -> np.ndarray:
    relief, geology = np.zeros(grid.shape, _F), age.geology
    random = np.random.default_rng(derive_seed(geology.seed, "quarried fractures"))
    for apart_m, long_m, wide_m, deep_m in ((1000, 1900, 50, 26), (380, 560, 28, 11)):
        count = round(grid.width_m * grid.length_m / (apart_m * age.wide) ** 2)
        y, x, turn, stray, long, depth, throw, bend = random.random((8, count))
        angle = geology.strike + np.array(JOINT_ANGLES)[(turn < 0.4) * 1] + 0.35 * (stray - 0.5)
        cells = age.wide / grid.cell_m
        faults = np.column_stack(
            [
                *(y * grid.rows, x * grid.columns, portable.sin(angle), portable.cos(angle)),
                *(long_m * cells * (0.3 + 0.7 * long), np.full(count, max(wide_m * cells, 1.5))),
                *(deep_m * depth * depth, deep_m * (throw - 0.5) * 1.3, 7 * bend - 3.5),
            ]
        )
        _cut_fractures(relief, faults, *grid.wrap)
    return relief


def bare_rock(age: IceAge, grid: Grid) -> np.ndarray:
    """Return 1 where the ice has left hard rock bare, and less where till and soil mantle it."""
    mantled = grid.resample(age.noise("mantled", 1700))
    bare = smoothstep(-0.5, 0.9, grid.resample(age.geology.rockiness) - _F(0.4) * mantled)
    return _F(0.5) + _F(0.7) * bare


def _knobs(age: IceAge, height: np.ndarray, grid: Grid) -> np.ndarray:
    geology, patch = age.geology, Patch.whole(grid, age.geology.seed)
    size_m = max(150 * age.wide, 7 * grid.cell_m)
    relief = _F(17) * blocks(patch, geology.strike, size_m)
    relief += _F(12) * blocks(patch, geology.strike + 0.2, 0.48 * size_m)
    relief += _F(2.6) * geology.noise("roches", 1.1 * size_m, 3, 1.8, JOINT_ANGLES[0], grid)
    relief += _F(5.5) * gaussian(patch.grain("roches"), 0.8, grid.wrap)
    proud = (height - blur(height, size_m, grid)) * _F(0.09 / age.tall)
    proud += grid.resample(_F(0.5) * age.noise("till", 800))
    return (_F(0.55) + _F(0.6) * smoothstep(-1, 0.6, proud)) * relief


def weather_rock(
    age: IceAge, height: np.ndarray, grid: Grid, floors: np.ndarray, walls: np.ndarray
) -> Rockwork:
    """Return the heights on `grid`, given the masks of scoured `floors` and of `walls` on it."""
    tall = _F(age.tall)
    slope = steepness(blur(height, 35 * age.wide, grid), grid) * _F(age.wide / age.tall)
    steep = smoothstep(0.5, 0.85, slope) * np.maximum(floors, walls)
    gullied = grid.resample(smoothstep(-1.6, 1, age.noise("gullied walls", 1500)))
    gullied = np.maximum(steep, walls * smoothstep(0.2, 0.5, slope)) * (_F(0.2) + gullied)
    bare = np.maximum(floors * bare_rock(age, grid), walls) * (1 - _F(0.4) * steep)
    # Upsampling has rounded the crests.
    height = height + _F(0.5) * walls * (
        height - gaussian(height, 1.3, grid.wrap, mirror=False)
    ).clip(0)
    smooth = blur(height, 70 * age.wide, grid)
    height = height + tall * bare * (_knobs(age, height, grid) + _fractures(age, grid))
    # Chutes die out in the scree toward the foot of a wall.
    upper = smoothstep(-35, 15, (height - blur(height, 260 * age.wide, grid)) / tall)
    gullied *= _F(0.55) + _F(0.65) * upper
    for apart_m, deep_m in ((280, 11), (130, 11)):
        height += (
            tall * _F(deep_m) * gullied * chutes(smooth, grid, age.geology, apart_m * age.wide)
        )

    source = tall * _F(13) * steep * smoothstep(0.8, 1.15, slope)
    source *= grid.resample(portable.exp(_F(0.5) * age.noise("rockfall", 900)))
    height, loose = grid.wrap.around(
        lambda ground, rubble: slide(ground, rubble, grid.cell_m, _SCREE_ROUNDS),
        height,
        source,
        reach=_SCREE_ROUNDS + 1,
    )
    smooth = gaussian(height, 1.4, grid.wrap, mirror=False)
    loose = gaussian(loose, 1, grid.wrap) * smoothstep(0.9, 0.72, steepness(smooth, grid))
    return Rockwork(height + smoothstep(0.5, 3, loose / tall) * (smooth - height), loose)
