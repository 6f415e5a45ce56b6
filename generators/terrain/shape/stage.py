"""The world's grid, and its first heights: noise through a mask and a curve."""

from functools import lru_cache, partial

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...algorithms.noise.perlin import perlin
from ...core.elevation import Elevation
from ...core.errors import OrogenError
from ...core.fields import COARSE_MAP, Field
from ...core.grid import Grid
from ...core.settings import Curve
from ...core.stage import Arrays, Stage
from ...core.strips import in_strips
from ...core.tiling import overlaps
from ...core.wrapping import WRAPS
from .continents import continents
from .island import distance_from_centre, falloff
from .settings import ShapeSettings

_CURVE_STEPS = 1024


def plan_grid(settings: ShapeSettings, resolution: int, elevation: Elevation | None) -> Grid:
    """Return the world's lattice, with a sea if the noise can lie below sea level."""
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
        rows, columns = overlaps(elevation.height, wrap)
        width_m = elevation.width_m - columns * elevation.cell_x_m
        length_m = elevation.length_m - rows * elevation.cell_y_m
        floods = False
    sea_level_m = level if settings.sea and floods else None
    return Grid.covering(width_m, length_m, resolution, sea_level_m, wrap)


@lru_cache(maxsize=8)
def _steps(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
    """Return where each step along a curve starts, and how far it rises."""
    x, y = np.array(curve).T
    table = PchipInterpolator(x, y)(np.linspace(0, 1, _CURVE_STEPS + 1).clip(x[0], x[-1]))
    return table.astype(np.float32), np.diff(table).astype(np.float32)


def through_curve(curve: Curve, values: np.ndarray) -> np.ndarray:
    """Map values from 0 to 1 along a smooth line that never overshoots the curve's points."""
    scaled = values * np.float32(_CURVE_STEPS)
    index = np.minimum(scaled.astype(np.int32), _CURVE_STEPS - 1)
    start, rise = _steps(curve)
    return start.take(index) + rise.take(index) * (scaled - index.astype(np.float32))


def _heights(
    settings: ShapeSettings, noise: np.ndarray, distance: np.ndarray | None = None
) -> np.ndarray:
    # A fixed squash, not the map's own range, so that panning leaves the heights as they are.
    level = np.float32(0.5) + np.float32(0.5) * np.tanh(noise * np.float32(0.45))
    if distance is not None:
        # Lifting the noise keeps an island where it happens to be low.
        level = np.float32(1 - settings.unevenness) + np.float32(settings.unevenness) * level
        level *= 1 - falloff(distance, settings.falloff_a, settings.falloff_b)
    relief_m = np.float32(settings.height_m - settings.floor_m)
    return np.float32(settings.floor_m) + relief_m * through_curve(settings.curve, level)


def _from_noise(settings: ShapeSettings, grid: Grid, seed: int) -> np.ndarray:
    offset_m = settings.offset_x_m, settings.offset_y_m
    octaves = settings.octaves, settings.persistence, settings.lacunarity
    fields = [perlin(grid, seed, settings.scale_m, *octaves, offset_m)]
    if settings.kind == "island":
        square = settings.outline == "square"
        fields.append(distance_from_centre(grid, square, settings.raggedness, seed))
    return in_strips(partial(_heights, settings), grid.shape, *fields)


def _run(settings: ShapeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if settings.kind == "continents":
        height, broad = continents(settings, (grid, grid.coarse()), seed)
    else:
        height, broad = (_from_noise(settings, each, seed) for each in (grid, grid.coarse()))
    return {"height": height, "coarse.height": broad}


NOISE_SHAPE = Stage(
    id="shape.noise",
    label="Shape",
    seed_key="shape",
    run=_run,
    settings=(ShapeSettings,),
    creates=(
        Field("height", "The ground, or the sea bed", "m", attribute="none", image="none"),
        Field("coarse.height", "The land before erosion", "m", shape=COARSE_MAP),
    ),
    cost=5,
    switch=lambda recipe: not recipe["heightmap"],
)
