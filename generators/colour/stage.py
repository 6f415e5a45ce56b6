"""Paints the land in bands by height and slope."""

from enum import IntEnum

import numpy as np

from ..grid import Grid, convexity, smoothstep
from ..noise.perlin import perlin
from ..seeds import derive
from ..stage import Arrays, Stage
from ..water.kinds import Water
from .settings import ColourSettings
from .srgb import parse


class Band(IntEnum):
    """The values of the field `band`."""

    WATER = 0
    SAND = 1
    GREENERY = 2
    ROCK = 3
    ICE = 4


def _paint(colour: str) -> np.ndarray:
    # Channels come first, so that NumPy's inner loop runs along a row and not over three values.
    return parse(colour).astype(np.float32)[:, None, None]


def _mix(under: np.ndarray, over: np.ndarray, share: np.ndarray) -> np.ndarray:
    mixed = np.empty(np.broadcast_shapes(under.shape, over.shape, share.shape), np.float32)
    np.subtract(over, under, out=mixed)
    mixed *= share
    mixed += under
    return mixed


def sea_colour(settings: ColourSettings, depth: np.ndarray) -> np.ndarray:
    """Return sRGB from 0 to 255, indexed [channel, y, x]."""
    shallowness = 1 - np.minimum(depth * np.float32(1 / settings.deep_m), 1)
    return _mix(_paint(settings.deep_water), _paint(settings.water), shallowness * shallowness)


def fresh_colour(settings: ColourSettings, depth: np.ndarray) -> np.ndarray:
    """Return sRGB from 0 to 255, indexed [channel, y, x]."""
    deepness = np.float32(0.7) * np.tanh(depth * np.float32(2 / settings.deep_m))
    return _mix(_paint(settings.fresh_water), _paint(settings.deep_water), deepness)


def _beyond(values: np.ndarray, limit: float, softness: float) -> np.ndarray:
    """Return 0 below a limit and 1 above it, with a smooth step between."""
    if softness == 0:
        return (values > limit).astype(np.float32)
    return smoothstep(-softness, softness, values - np.float32(limit))


def _run(settings: ColourSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height, depth = arrays["height"], arrays["water_depth"]
    vary, blend = np.float32(settings.variation), settings.blend
    relief_m = float(np.ptp(height))
    patches = perlin(grid, derive(seed, "patches"), grid.size_m / 10, 6, 0.7)
    grain = perlin(grid, derive(seed, "grain"), grid.size_m / 120, 3, 0.8)
    ridge = convexity(height, grid)
    # Crests are scoured and hollows keep their soil and snow.
    slope = arrays["slope"] + vary * (9 * ridge + 5 * patches + 5 * grain)
    altitude = height + vary * np.float32(0.03 * relief_m) * (patches + grain / 2)
    drift = vary * np.float32(0.1 * relief_m) * ridge

    dryness = 0.35 + vary * (0.45 * ridge + 0.2 * patches + 0.1 * grain)
    dryness += smoothstep(8, -2, arrays["temperature"]) / 2 + smoothstep(900, 200, arrays["rain"])
    image = _mix(_paint(settings.greenery), _paint(settings.dry), smoothstep(0.35, 1.1, dryness))
    image = _mix(image, _paint(settings.marsh), arrays["wetland"])
    # Sunlit crowns and their shadows, for forest too distant for its trees to show.
    crowns = np.random.default_rng(seed).random(grid.shape, np.float32) - np.float32(0.5)
    canopy = _paint(settings.forest) * (1 + 1.5 * vary * crowns)
    image = _mix(image, canopy, arrays["forest"] * np.float32(0.9))
    band = np.full(grid.shape, Band.GREENERY, np.uint8)

    sand = dunes = smoothstep(0.2, 0.8, arrays["sand"])
    if grid.sea_level_m is not None:
        shore_m = (height - np.float32(grid.sea_level_m)) * np.exp(vary * patches * np.float32(0.8))
        sand = np.maximum(
            dunes, 1 - _beyond(shore_m, settings.sand_m, 0.8 * blend * settings.sand_m)
        )
    rock = np.maximum(
        _beyond(slope, settings.rock_degrees, 8 * blend),
        _beyond(altitude + drift, settings.rock_m, 0.1 * blend * relief_m),
    )
    rock *= 1 - dunes
    stone = _mix(
        _paint(settings.rock),
        _paint(settings.soft_rock),
        min(2 * vary, 1) * smoothstep(0.5, -0.7, arrays["hardness"]),
    )
    ice = _beyond(altitude - drift, settings.ice_m, 0.04 * blend * relief_m)
    ice *= 1 - _beyond(slope, settings.ice_degrees, 5 * blend)
    for name, paint, share in (
        (Band.SAND, _paint(settings.sand), sand),
        (Band.ROCK, stone * (1 + vary * (0.2 * ridge + 0.06 * grain)), rock),
    ):
        image = _mix(image, paint, share)
        band[share > 0.5] = name
    image *= 1 + vary * (0.045 * grain + 0.04 * patches)
    image = _mix(image, _paint(settings.ice), ice)
    band[ice > 0.5] = Band.ICE
    fresh = arrays["water_kind"] > Water.SEA
    if grid.sea_level_m is not None:
        submerged = _beyond(depth, 0.04 * blend * settings.deep_m, 0.04 * blend * settings.deep_m)
        image = _mix(image, sea_colour(settings, depth), submerged * ~fresh)
    bed = image[:, None, fresh]
    cover = smoothstep(-0.3, 0.9, depth[None, fresh])
    image[:, None, fresh] = _mix(bed, fresh_colour(settings, depth[None, fresh]), cover)
    band[depth > 0] = Band.WATER
    channels = (image.clip(0, 255) + np.float32(0.5)).astype(np.uint8)
    return {"colour": np.stack(tuple(channels), axis=-1), "band": band}


COLOUR = Stage(
    "colour",
    ColourSettings,
    (
        *("height", "slope", "hardness", "sand", "water_depth", "water_kind", "wetland"),
        *("temperature", "rain", "forest"),
    ),
    ("colour", "band"),
    _run,
)
