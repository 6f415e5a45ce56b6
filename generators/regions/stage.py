"""Divides the main land into regions, and shapes it before and after erosion."""

import numpy as np

from ..biomes.kinds import LANDS, Biome
from ..erosion.sediment import blend
from ..grid import Grid, smoothstep
from ..layers.filters import Lumps, Terraces
from ..layers.layer import Ground
from ..play.survey import PROTECT_MASK, largest, protected
from ..play.tables import REGIONS
from ..seeds import derive
from ..stage import NOTHING, Arrays, Stage
from .land import Lands, gorges_m, relief_m, standing
from .layout import lay_out
from .settings import RegionSettings

# Each biome's floor, from 0 for the lowest to 1 for the highest.
BASES = {
    Biome.SWAMP: 0.0,
    Biome.GRASSLAND: 0.06,
    Biome.FOREST: 0.13,
    Biome.SAVANNA: 0.2,
    Biome.DESERT: 0.28,
    Biome.SHRUBLAND: 0.36,
    Biome.CLOUD_FOREST: 0.45,
    Biome.MOOR: 0.55,
    Biome.TAIGA: 0.68,
    Biome.TUNDRA: 0.84,
    Biome.ICE: 1.0,
}
# With few regions, the first of these are used.
_FAVOURITES = (
    *(Biome.GRASSLAND, Biome.FOREST, Biome.ICE, Biome.DESERT, Biome.TAIGA, Biome.SWAMP),
    *(Biome.MOOR, Biome.FOREST, Biome.SAVANNA, Biome.TUNDRA, Biome.GRASSLAND, Biome.TAIGA),
    *(Biome.SHRUBLAND, Biome.CLOUD_FOREST),
)
# How far erosion leaves the floors and the ranges as they are.
_KEPT_FLOORS, _KEPT_RANGES = 0.85, 0.25
_STEPS = 7
_LANDS = ("height", "coarse.height", "coarse.kept", "coarse.swamp")
_OWN = ("region", "region_floor", "work.region_biome", REGIONS.name)


def _biomes(count: int, occurs: np.ndarray) -> list[Biome]:
    """Return biomes from the lowest to the highest."""
    allowed = [each for each in _FAVOURITES if occurs[LANDS.index(each)]] or [Biome.GRASSLAND]
    return sorted((allowed[n % len(allowed)] for n in range(count)), key=BASES.__getitem__)


def _shaped(
    settings: RegionSettings, grid: Grid, arrays: Arrays, lands: Lands, relief: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """Return the heights. On the coarse grid, also the regions' share in them, and the gorges."""
    coarse, shape, width_m = grid.coarse(), arrays["coarse.height"], lands.layout.width_m
    lowest_m = float(shape.min()) if lands.land.all() else coarse.base_m(shape)
    share = np.full(coarse.shape, settings.shaping, np.float32)
    if not lands.land.all():
        # The shore stays where it is.
        share *= smoothstep(0, 0.06 * width_m, lands.inland_m)
    wanted = np.float32(lowest_m + 0.006 * width_m) + relief
    cut = np.float32(settings.shaping) * gorges_m(blend(shape, wanted, share), lands)
    heights = {
        name: blend(arrays[name], level.resample(wanted), level.resample(share))
        - level.resample(cut)
        for name, level in (("height", grid), ("coarse.height", coarse))
    }
    return heights, share, cut > 0


def _lay_out(settings: RegionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    found = {name: arrays[name] for name in _LANDS} | dict.fromkeys(_OWN, NOTHING)
    if not settings.count:
        return found
    coarse, shape = grid.coarse(), arrays["coarse.height"]
    land = largest(shape > coarse.base_m(shape), coarse)
    lands = Lands.of(lay_out(land, coarse, settings.count, settings.irregularity, seed), land)
    outlets, slopes = lands.outlets(derive(seed, "order")), lands.slopes(settings.openness, seed)
    biomes = np.empty(settings.count, np.uint8)
    biomes[list(outlets)] = _biomes(settings.count, arrays["work.occurring"])
    floor, numbers = smoothstep(0.25, 0, slopes), lands.layout.numbers(grid)
    if settings.shaping:
        floors_m = np.array([BASES[Biome(each)] for each in biomes]) * settings.rise_m
        ranges = slopes * standing(lands, outlets, seed)
        relief = relief_m(settings, lands, floors_m, ranges, seed)
        heights, share, gorges = _shaped(settings, grid, arrays, lands, relief)
        kept = _KEPT_RANGES + (_KEPT_FLOORS - _KEPT_RANGES) * smoothstep(0.6, 0.1, ranges * ~gorges)
        swamp = share * floor * (biomes[lands.numbers] == Biome.SWAMP) * settings.biomes
        found |= heights
        for name, values in (("coarse.kept", share * kept), ("coarse.swamp", swamp)):
            found[name] = np.maximum(values, arrays[name] if arrays[name].size else 0)
    return found | {
        "region": (numbers + 1).astype(np.uint8),
        "region_floor": grid.resample(floor),
        "work.region_biome": grid.wrap.close(biomes[numbers]) if settings.biomes else NOTHING,
        REGIONS.name: REGIONS.rows(biome=biomes * settings.biomes),
    }


def _detail(settings: RegionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height, floor = arrays["height"], arrays["region_floor"]
    if not floor.size or not settings.shaping or not settings.mountains_m:
        return {"height": height}
    ground = Ground(grid, height, seed, {})
    steps = Terraces(step_m=max(settings.mountains_m / _STEPS, 0.01), flatness=0.45, unevenness=0.8)
    radius_m = grid.size_m / settings.count**0.5 / 30
    lumps = Lumps(radius_m=max(radius_m, 1), height_m=radius_m / 7, density=0.12)
    change = np.float32(settings.terraces) * (1 - floor) * (steps.lay(ground).heights - height)
    change += np.float32(settings.lumps) * floor * lumps.lay(ground).heights
    inland = smoothstep(0, radius_m / 8, height - np.float32(grid.base_m(height)))
    return {
        "height": height + np.float32(settings.shaping) * inland * change * ~protected(grid, arrays)
    }


REGION_LAYOUT = Stage(
    "regions",
    RegionSettings,
    (*_LANDS, "work.occurring"),
    (*_LANDS, *_OWN),
    _lay_out,
    lambda settings: settings.count and {**vars(settings), "terraces": 0, "lumps": 0},
)
# Erosion would wear these away.
REGION_DETAIL = Stage(
    "regions", RegionSettings, ("height", "region_floor", PROTECT_MASK), ("height",), _detail
)
