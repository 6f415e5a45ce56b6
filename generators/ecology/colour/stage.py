"""Composites the colour map: soil, sediment, forest, sand, ice, paths, rock, snow and water.

Each sample is painted by itself, so the whole map and its tiles share this code. All weights were
set by eye.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...core import portable
from ...core.fields import MAP, Field
from ...core.grid import Grid, Resample, blur, smoothstep
from ...core.stage import Arrays, Stage
from ...core.strips import in_strips
from ...schema.low_poly import is_low_poly
from ...schema.pavements import SURFACE_COLOURS
from ...schema.water import DRY_BED, Water
from ...terrain.dunes import dune_cover
from .bands import COLOUR_NOISE, ice_cover, scree_cover, soft_threshold
from .palette import as_bytes, flat_colour, fresh_colour, mix, sea_colour, with_style_defaults
from .settings import ColourSettings

_BASALT = "#2a2726"

# The colours of a glacier, as factors on that of snow: bare ice, how it varies, and a crevasse.
_BARE_ICE, _BLUE_ICE, _CREVASSE = np.array(
    [(0.75, 0.8, 0.825), (1.4, 1, 0.8), (0.4, 0.51, 0.6)], np.float32
)[..., None, None]


def _soil(settings: ColourSettings, arrays: Arrays, tints: tuple[np.ndarray, ...]) -> np.ndarray:
    """Return the colour of open ground: grass by dryness, then biome tint, marsh and sediment."""
    mottle = 0.2 * arrays["work.broad_noise"] + 0.12 * arrays["work.fine_noise"]
    moisture, vary = arrays["moisture"], np.float32(settings.variation)
    dryness = 1.08 - moisture + vary * (0.25 * arrays["work.convexity"] + mottle)
    dryness += smoothstep(8, -2, arrays["temperature"]) * np.float32(0.4)
    dryness = smoothstep(0.3, 1.1, dryness)
    image = mix(flat_colour(settings.greenery), flat_colour(settings.dry), dryness)
    *tinted, tint = tints
    # Vary the tint's strength by noise, and weaken it in hollows so that they stay green.
    patchy = (1 + vary * (2 * mottle + 0.7 * arrays["work.convexity"])).clip(
        0.2, 1 / tint.clip(0.5)
    )
    image *= 1 - tint * patchy
    for channel, own in zip(image, tinted, strict=True):
        channel += own * patchy
    image = mix(image, flat_colour(settings.marsh), np.float32(0.8) * arrays["work.marsh_cover"])
    # Silt shows in dry washes, where it lies deeper than any soil and little grows on it.
    bare = smoothstep(0.3, 0.08, moisture) * np.float32(settings.sediment)
    loose = smoothstep(1.5, 4, arrays["deposit"]) * bare
    return mix(image, (flat_colour(settings.soft_rock) + flat_colour(settings.sand)) / 2, loose)


def _add_scree(settings: ColourSettings, soil: np.ndarray, arrays: Arrays) -> np.ndarray:
    """Composite scree, which is paler than the weathered cliff that it fell from."""
    fresh = (flat_colour(settings.rock) + flat_colour(settings.soft_rock)) * np.float32(0.61)
    fresh = fresh * (1 + np.float32(0.09 * settings.variation) * arrays["work.fine_noise"])
    return mix(soil, fresh, scree_cover(arrays) * np.float32(min(1.8 * settings.sediment, 1)))


def _add_ice(settings: ColourSettings, soil: np.ndarray, arrays: Arrays) -> np.ndarray:
    """Composite bare glacier ice, with its rubble and its crevasses."""
    white, grain = flat_colour(settings.ice), arrays["work.fine_noise"]
    ice = white * (_BARE_ICE + np.float32(0.03 * settings.variation) * grain * _BLUE_ICE)
    rubble = flat_colour(settings.rock) * (np.float32(0.88) + np.float32(0.05) * grain)
    ice = mix(ice, rubble, arrays["moraine"])
    cracks = arrays["crevasses"]
    ice = mix(ice, white * _CREVASSE * (1 - np.float32(0.45) * cracks), smoothstep(0, 0.7, cracks))
    return mix(soil, ice, ice_cover(arrays))


def _stone(settings: ColourSettings, arrays: Arrays, cell_m: float) -> np.ndarray:
    vary, grain = np.float32(settings.variation), arrays["work.fine_noise"]
    soft = min(2 * vary, 1) * smoothstep(0.5, -0.7, arrays["hardness"])
    stone = mix(flat_colour(settings.rock), flat_colour(settings.soft_rock), soft)
    # Darken gullies, as if stained by water, and lighten the ribs between them.
    ribs = portable.tanh(arrays["curvature"] * np.float32(1.5 * cell_m))
    stone *= 1 + vary * (0.18 * arrays["work.convexity"] + 0.25 * ribs + 0.08 * grain)
    return stone


def _add_water(
    settings: ColourSettings, image: np.ndarray, grid: Grid, arrays: Arrays
) -> np.ndarray:
    """Composite the sea and fresh water over an image, more opaquely where they are deeper."""
    depth, fresh = arrays["water_depth"], arrays["water_kind"] > Water.SEA
    # Water shows from its first few centimetres, or a gentle shore would have no line.
    wet = smoothstep(0, 0.04, depth)
    if grid.sea_level_m is not None:
        clear_m = 0.04 * settings.blend * settings.deep_m
        cover = soft_threshold(depth, clear_m, clear_m)
        cover += np.float32(0.3) * wet * (1 - cover)
        image = mix(image, sea_colour(settings, depth), cover * ~fresh)
    bed, cover = image[:, None, fresh], smoothstep(-0.9, 0.9, depth[None, fresh]) * wet[fresh]
    if DRY_BED in arrays:
        cover *= 1 - arrays[DRY_BED][fresh] * np.float32(1 / 255)
    image[:, None, fresh] = mix(bed, fresh_colour(settings, depth[None, fresh]), cover)
    return image


def _paint(
    settings: ColourSettings, grid: Grid, arrays: Arrays, *tints: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Return one strip's soil, stone and final colours, as uint8.

    If the final colour is still to be blurred, it comes as three float channels instead.
    """
    vary = np.float32(settings.variation)
    patches, grain = arrays["work.broad_noise"], arrays["work.fine_noise"]
    sand = np.maximum(dune_cover(arrays), arrays["work.beach"])
    canopy = flat_colour(settings.forest) * (1 + np.float32(0.12) * vary * grain)
    soil = mix(_soil(settings, arrays, tints), canopy, arrays["forest"] * np.float32(0.92))
    soil = _add_scree(settings, soil, arrays)
    # Only tiles have cells that are fine enough for the bars along a river.
    if (bars := arrays.get("work.bars")) is not None:
        silt = flat_colour(settings.soft_rock) * np.float32(0.6) + flat_colour(settings.sand) / 4
        soil = mix(soil, silt, bars * np.float32(min(1.4 * settings.sediment, 1)))
    soil, stone = mix(soil, flat_colour(settings.sand), sand), _stone(settings, arrays, grid.cell_m)
    if "bars" in arrays:
        # A river's sand is mixed with gravel, and greyer than the sea's.
        soil = mix(soil, flat_colour(settings.rock), np.float32(0.4) * arrays["bars"])
    if "ice_depth" in arrays:
        soil = _add_ice(settings, soil, arrays)
    if (lava := arrays.get("lava")) is not None:
        # Its rubble counts as scree, so an edit that buries that hides the lava too.
        basalt, fresh = flat_colour(_BASALT) * (1 + vary * grain / 8), lava * scree_cover(arrays)
        soil, stone = mix(soil, basalt, fresh), mix(stone, basalt, fresh)
    if (path := arrays.get("path")) is not None:
        paved = {c: arrays[e.cover] for e, c in SURFACE_COLOURS.items() if e.cover in arrays}
        soil = mix(soil, flat_colour(settings.path), (path - sum(paved.values())).clip(0))
        for colour, cover in paved.items():
            soil = mix(soil, flat_colour(colour), cover)
    damp = smoothstep(0.6, 1, arrays["moisture"]) * np.float32(0.5 * settings.wetness)
    shade = 1 + vary * (0.04 * grain * (1 - np.float32(0.7) * sand) + 0.04 * patches - damp)
    soil *= shade
    stone *= shade
    image = mix(mix(soil, stone, arrays["rock"]), flat_colour(settings.ice), arrays["snow"])
    image = _add_water(settings, image, grid, arrays)
    return as_bytes(soil), as_bytes(stone), *(image if settings.blur_m else [as_bytes(image)])


def colours(
    settings: ColourSettings,
    grid: Grid,
    arrays: Arrays,
    resample: Resample,
    soften: Callable[[np.ndarray], np.ndarray],
) -> dict[str, np.ndarray]:
    """Return the three colour maps on the samples of `arrays`, which are those of `grid` or a part.

    `soften` blurs one channel by `blur_m`.
    """
    settings, shape = with_style_defaults(settings, is_low_poly(arrays)), arrays["slope"].shape
    tints = map(resample, arrays["coarse.tints"])
    soil, stone, *whole = in_strips(partial(_paint, settings, grid), shape, arrays, *tints)
    if settings.blur_m:
        for channel in whole:
            channel[:] = soften(channel)
        whole = [in_strips(lambda *channels: as_bytes(np.stack(channels)), shape, *whole)]
    return {"colour": whole[0], "surface.soil": soil, "surface.stone": stone}


def _run(settings: ColourSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    soften = partial(blur, radius_m=settings.blur_m, grid=grid)
    return colours(settings, grid, arrays, grid.lazy_resample, soften)


COLOUR = Stage(
    id="colour",
    label="Colours",
    seed_key="colour",
    run=_run,
    settings=(ColourSettings,),
    reads=(
        *("lava", "bars"),
        DRY_BED,
        *("slope", "curvature", "hardness", "sand", "deposit", "water_depth", "water_kind"),
        *("temperature", "moisture", "forest", "rock", "snow", "scree", "path", "mesh.vertices"),
        *("ice_depth", "moraine", "crevasses"),
        *("coarse.tints", "work.convexity", "work.beach", "work.marsh_cover", *COLOUR_NOISE.writes),
    ),
    creates=(
        Field(
            "colour",
            "sRGB, without shading",
            dtype=np.uint8,
            shape=(*MAP, 3),
            attribute="none",
            image="rgb",
        ),
        Field(
            "surface.soil",
            "The sRGB of the ground without rock, snow or water",
            dtype=np.uint8,
            shape=(*MAP, 3),
        ),
        Field(
            "surface.stone",
            "The sRGB that bare rock would have at each sample",
            dtype=np.uint8,
            shape=(*MAP, 3),
        ),
    ),
    cost=8,
)
