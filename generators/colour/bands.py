"""Where sand, rock and snow lie, by height and slope."""

from enum import IntEnum

import numpy as np

from ..grid import Grid, smoothstep
from ..noise.perlin import perlin
from ..stage import Arrays, Stage
from .palette import styled
from .settings import ColourSettings

# The share of the snow on a path that is trodden in.
TRODDEN = 0.8


class Band(IntEnum):
    """The values of the field `band`."""

    WATER = 0
    SAND = 1
    GREENERY = 2
    ROCK = 3
    ICE = 4


def beyond(values: np.ndarray, limit: float, softness: float) -> np.ndarray:
    """Return 0 below a limit and 1 above it, with a smooth step between."""
    if softness == 0:
        return (values > limit).astype(np.float32)
    return smoothstep(-softness, softness, values - np.float32(limit))


def rock_and_snow(
    settings: ColourSettings, arrays: Arrays, patches: np.ndarray, grain: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    height, ridge = arrays["height"], arrays["work.convexity"]
    vary, blend, relief_m = np.float32(settings.variation), settings.blend, float(np.ptp(height))
    # Crests and hard beds are scoured, and hollows keep their soil and snow.
    slope = arrays["slope"] + vary * (9 * ridge + 4 * (patches + grain) + 5 * arrays["hardness"])
    altitude = height + vary * np.float32(0.03 * relief_m) * (patches + grain / 2)
    drift = vary * np.float32(0.1 * relief_m) * ridge
    rock = np.maximum(
        beyond(slope, settings.rock_degrees, 16 * blend),
        beyond(altitude + drift, settings.rock_m, 0.16 * blend * relief_m),
    )
    frozen = arrays["work.frozen"]
    snow = np.maximum(beyond(altitude - drift, settings.ice_m, 0.08 * blend * relief_m), frozen)
    snow *= 1 - beyond(slope, settings.ice_degrees, 12 * blend)
    return np.maximum(rock, frozen), snow


def _shores(settings: ColourSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    settings = styled(settings, bool(len(arrays["mesh.vertices"])))
    beach = np.zeros(grid.shape, np.float32)
    if grid.sea_level_m is not None:
        wander = np.float32(0.8 * settings.variation) * perlin(grid, seed, grid.size_m / 10, 6, 0.7)
        shore_m = (arrays["height"] - np.float32(grid.sea_level_m)) * np.exp(wander)
        beach = 1 - beyond(shore_m, settings.sand_m, 0.8 * settings.blend * settings.sand_m)
        # Marsh grows down to the water, unless the bands are to follow their heights exactly.
        if settings.variation:
            beach *= arrays["wetland"] < 0.5
    shallow = (arrays["water_depth"] < settings.deep_m / 2).astype(np.uint8)
    return {"work.beach": beach, "work.shallow": shallow}


# Before the biomes, so that they name as beach and shallow sea what is painted so.
SHORES = Stage(
    "colour",
    ColourSettings,
    ("height", "water_depth", "wetland", "mesh.vertices"),
    ("work.beach", "work.shallow"),
    _shores,
    lambda settings: (settings.sand_m, settings.deep_m, settings.blend, settings.variation),
)
