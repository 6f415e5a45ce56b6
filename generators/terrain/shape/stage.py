"""Plans the world's grid, and makes its initial heights from fractal noise.

    level = 0.5 + 0.5 tanh(0.45 noise)
    level = (1 - unevenness + unevenness * level) * (1 - falloff)      for an island or a coast
    z     = floor_m + (height_m - floor_m) * curve(level)              metres

The noise tiles along axes that wrap. The gain 0.45 is set by eye. For continents, see
continents.py.
"""

from functools import lru_cache, partial

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.elevation import Elevation
from ...core.errors import OrogenError
from ...core.fields import COARSE_MAP, Field
from ...core.grid import Grid
from ...core.settings import Curve
from ...core.stage import Arrays, Stage
from ...core.strips import in_strips
from ...core.tiling import crossfade_widths
from ...core.wrapping import WRAPS
from .continents import continents
from .island import distance_from_summits, distance_to_west, falloff
from .settings import ShapeSettings

_CURVE_STEPS = 1024


def plan_grid(settings: ShapeSettings, resolution: int, elevation: Elevation | None) -> Grid:
    """Return the world's grid, sized by the settings or by the heightmap `elevation`.

    It has a sea level only if the sea is on and the noise can lie below it. A heightmap's grid has
    none yet: its sea is found later (open_water.py).
    """
    level, wrap = settings.sea_level_m, WRAPS[settings.wrap]
    if elevation is None:
        if settings.height_m < settings.floor_m:
            raise OrogenError(
                f"shape.height_m ({settings.height_m:g}) is below shape.floor_m"
                f" ({settings.floor_m:g}). Raise the height or lower the floor."
            )
        width_m, length_m = settings.size_m, settings.length_m or settings.size_m
        floods = settings.floor_m < level
    else:
        rows, columns = crossfade_widths(elevation.height, wrap)
        width_m = elevation.width_m - columns * elevation.cell_x_m
        length_m = elevation.length_m - rows * elevation.cell_y_m
        floods = False
    sea_level_m = level if settings.sea and floods else None
    return Grid.covering(width_m, length_m, resolution, sea_level_m, wrap)


@lru_cache(maxsize=8)
def _curve_table(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
    """Return a lookup table of the curve, and the differences between its entries."""
    x, y = np.array(curve).T
    table = PchipInterpolator(x, y)(np.linspace(0, 1, _CURVE_STEPS + 1).clip(x[0], x[-1]))
    return table.astype(np.float32), np.diff(table).astype(np.float32)


def apply_curve(curve: Curve, values: np.ndarray) -> np.ndarray:
    """Map values in [0, 1] through a PCHIP spline, which never overshoots the curve's points."""
    scaled = values * np.float32(_CURVE_STEPS)
    index = np.minimum(scaled.astype(np.int32), _CURVE_STEPS - 1)
    start, rise = _curve_table(curve)
    return start.take(index) + rise.take(index) * (scaled - index.astype(np.float32))


def _heights(
    settings: ShapeSettings, noise: np.ndarray, distance: np.ndarray | None = None
) -> np.ndarray:
    # Use a fixed tanh rather than normalising by the map's range, so that panning changes no
    # height.
    level = np.float32(0.5) + np.float32(0.5) * portable.tanh(noise * np.float32(0.45))
    if distance is not None:
        # Blend toward 1, so that there is an island even where the noise happens to be low.
        level = np.float32(1 - settings.unevenness) + np.float32(settings.unevenness) * level
        level *= 1 - falloff(distance, settings.falloff_a, settings.falloff_b)
    relief_m = np.float32(settings.height_m - settings.floor_m)
    return np.float32(settings.floor_m) + relief_m * apply_curve(settings.curve, level)


def _tilted(settings: ShapeSettings, grid: Grid, noise: np.ndarray) -> np.ndarray:
    """Blend a plane into the noise. It is level along an axis that wraps."""
    bearing, (x, y) = settings.tilt_degrees * np.pi / 180, grid.axes_m()
    east = -6 * portable.sin(bearing) / grid.width_m * (not grid.wrap.x)
    north = -6 * portable.cos(bearing) / grid.length_m * (not grid.wrap.y)
    plane = np.float32(east) * x + np.float32(north) * y[:, None]
    return noise + np.float32(settings.tilt) * (plane - noise)


def _from_noise(settings: ShapeSettings, grid: Grid, seed: int) -> np.ndarray:
    offset_m = settings.offset_x_m, settings.offset_y_m
    octaves = settings.octaves, settings.persistence, settings.lacunarity
    fields = [perlin(grid, seed, settings.scale_m, *octaves, offset_m)]
    if settings.kind == "island":
        square = settings.outline == "square"
        fields.append(
            distance_from_summits(grid, square, settings.raggedness, settings.unevenness, seed)
        )
    elif settings.kind == "coast":
        fields.append(distance_to_west(grid, settings.raggedness, seed))
    elif settings.tilt:
        fields = [_tilted(settings, grid, fields[0])]
    return in_strips(partial(_heights, settings), grid.shape, *fields)


def _run(settings: ShapeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if settings.kind == "continents":
        height, coarse_height = continents(settings, (grid, grid.coarse()), seed)
    else:
        height, coarse_height = (
            _from_noise(settings, each, seed) for each in (grid, grid.coarse())
        )
    return {"height": height, "coarse.height": coarse_height}


NOISE_SHAPE = Stage(
    id="shape.noise",
    label="Shape",
    seed_key="shape",
    run=_run,
    settings=(ShapeSettings,),
    creates=(
        Field(
            "height",
            "The height of the ground, or of the sea bed",
            "m",
            attribute="none",
            image="none",
        ),
        Field("coarse.height", "The height before erosion", "m", shape=COARSE_MAP),
    ),
    cost=5,
    switch=lambda recipe: not recipe["heightmap"],
)
