"""Paints the land: each biome's soil, then sediment, rock, wetness, snow and water."""

import numpy as np

from ..dunes.stage import dune_cover
from ..grid import Grid, blur, smoothstep
from ..noise.perlin import perlin
from ..seeds import derive
from ..stage import Arrays, Stage
from ..water.kinds import Water
from .bands import TRODDEN, Band, beyond, rock_and_snow
from .palette import as_bytes, fresh_colour, mix, paint, sea_colour, styled
from .settings import ColourSettings


def _soil(settings: ColourSettings, grid: Grid, arrays: Arrays, mottle: np.ndarray) -> np.ndarray:
    moisture, vary = arrays["moisture"], np.float32(settings.variation)
    dryness = 1.08 - moisture + vary * (0.25 * arrays["work.convexity"] + mottle)
    dryness += smoothstep(8, -2, arrays["temperature"]) * np.float32(0.4)
    dryness = smoothstep(0.3, 1.1, dryness)
    image = mix(paint(settings.greenery), paint(settings.dry), dryness)
    *tinted, tint = map(grid.resample, arrays["coarse.tints"])
    # A biome's own growth comes in patches, and gives way to greenery in the hollows.
    patchy = (1 + vary * (2 * mottle + 0.7 * arrays["work.convexity"])).clip(
        0.2, 1 / tint.clip(0.5)
    )
    image *= 1 - tint * patchy
    for channel, own in zip(image, tinted, strict=True):
        channel += own * patchy
    image = mix(image, paint(settings.marsh), np.float32(0.8) * arrays["work.boggy"])
    # Loose sediment shows where little grows on it: as scree under cliffs, and in dry washes.
    bare = np.maximum(smoothstep(24, 38, arrays["slope"]), smoothstep(0.3, 0.08, moisture))
    loose = smoothstep(0.2, 3, arrays["deposit"]) * bare * np.float32(settings.sediment)
    return mix(image, (paint(settings.soft_rock) + paint(settings.sand)) / 2, loose)


def _stone(
    settings: ColourSettings, arrays: Arrays, grain: np.ndarray, cell_m: float
) -> np.ndarray:
    vary = np.float32(settings.variation)
    soft = min(2 * vary, 1) * smoothstep(0.5, -0.7, arrays["hardness"])
    stone = mix(paint(settings.rock), paint(settings.soft_rock), soft)
    # Water stains the gullies, and the ribs between them weather pale.
    ribs = np.tanh(arrays["curvature"] * np.float32(1.5 * cell_m))
    stone *= 1 + vary * (0.18 * arrays["work.convexity"] + 0.25 * ribs + 0.08 * grain)
    return stone


def _flooded(settings: ColourSettings, image: np.ndarray, grid: Grid, arrays: Arrays) -> np.ndarray:
    depth, fresh = arrays["water_depth"], arrays["water_kind"] > Water.SEA
    if grid.sea_level_m is not None:
        clear_m = 0.04 * settings.blend * settings.deep_m
        image = mix(image, sea_colour(settings, depth), beyond(depth, clear_m, clear_m) * ~fresh)
    bed, cover = image[:, None, fresh], smoothstep(-0.3, 0.9, depth[None, fresh])
    image[:, None, fresh] = mix(bed, fresh_colour(settings, depth[None, fresh]), cover)
    return image


def _run(settings: ColourSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    low_poly = bool(len(arrays["mesh.vertices"]))
    settings = styled(settings, low_poly)
    vary = np.float32(settings.variation)
    patches = perlin(grid, derive(seed, "patches"), grid.size_m / 10, 6, 0.7)
    grain = perlin(grid, derive(seed, "grain"), grid.size_m / 120, 3, 0.8)
    dunes = dune_cover(arrays)
    sand = np.maximum(dunes, arrays["work.beach"])
    rock, snow = rock_and_snow(settings, arrays, patches, grain)
    rock *= 1 - dunes

    soil = _soil(settings, grid, arrays, 0.2 * patches + 0.12 * grain)
    canopy = paint(settings.forest) * (1 + np.float32(0.12) * vary * grain)
    soil = mix(soil, canopy, arrays["forest"] * np.float32(0.92))
    soil, stone = (
        mix(soil, paint(settings.sand), sand),
        _stone(settings, arrays, grain, grid.cell_m),
    )
    if (path := arrays["path"]).size:
        soil = mix(soil, paint(settings.path), path)
        rock, snow = rock * (1 - path), snow * (1 - np.float32(TRODDEN) * path)
    damp = smoothstep(0.6, 1, arrays["moisture"]) * np.float32(0.5 * settings.wetness)
    shade = 1 + vary * (0.04 * grain * (1 - np.float32(0.7) * sand) + 0.04 * patches - damp)
    soil *= shade
    stone *= shade
    image = mix(mix(soil, stone, rock), paint(settings.ice), snow)
    image = _flooded(settings, image, grid, arrays)
    if settings.blur_m:
        image = np.stack([blur(channel, settings.blur_m, grid) for channel in image])

    band = np.full(grid.shape, Band.GREENERY, np.uint8)
    for name, share in ((Band.SAND, sand), (Band.ROCK, rock), (Band.ICE, snow)):
        band[share > 0.5] = name
    band[arrays["water_depth"] > 0] = Band.WATER
    return {
        "colour": as_bytes(image),
        "surface.soil": grid.wrap.close(as_bytes(soil)),
        "surface.stone": grid.wrap.close(as_bytes(stone)),
        "band": band,
        "rock": rock,
        "snow": snow,
    }


COLOUR = Stage(
    "colour",
    ColourSettings,
    (
        *(
            "height",
            "slope",
            "curvature",
            "hardness",
            "sand",
            "deposit",
            "water_depth",
            "water_kind",
        ),
        *("temperature", "moisture", "forest", "path", "mesh.vertices", "coarse.tints"),
        *("work.convexity", "work.beach", "work.frozen", "work.boggy"),
    ),
    ("colour", "surface.soil", "surface.stone", "band", "rock", "snow"),
    _run,
)
