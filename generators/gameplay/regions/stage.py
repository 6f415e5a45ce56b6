"""Divides the main land into regions, and shapes it before and after erosion."""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core.grid import Grid, smoothstep
from ...core.seeds import derive
from ...core.stage import NOTHING, Arrays, Stage
from ...schema.biomes import LANDS, Biome
from ...schema.play_tables import REGIONS
from ...schema.protection import PROTECT_MASK, protected
from ...terrain.erosion.sediment import blend
from ...terrain.layers.filters import Lumps, Terraces
from ...terrain.layers.layer import LayerInput
from ..common.planning_grid import PlanningGrid, largest_component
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
# A floor ends where the slope has come this far toward the crest.
_FOOT = 0.25
_STEPS = 7
_LANDS = ("height", "coarse.height", "coarse.preserve_shape", "coarse.swamp")
_OWN = ("region", "region_floor", "work.region_biome", REGIONS.name)


def _biomes(count: int, occurs: np.ndarray) -> list[Biome]:
    """Return biomes from the lowest to the highest."""
    allowed = [each for each in _FAVOURITES if occurs[LANDS.index(each)]] or [Biome.GRASSLAND]
    return sorted((allowed[n % len(allowed)] for n in range(count)), key=BASES.__getitem__)


def _shaped(
    settings: RegionSettings,
    grid: Grid,
    arrays: Arrays,
    lands: Lands,
    relief: np.ndarray,
    seed: int,
) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """Return the heights. On the coarse grid, also the regions' share in them, and the gorges."""
    coarse, shape, width_m = grid.coarse(), arrays["coarse.height"], lands.layout.width_m
    lowest_m = float(shape.min()) if lands.land.all() else coarse.base_m(shape)
    share = np.full(coarse.shape, settings.shaping, np.float32)
    if not lands.land.all():
        # The shore stays where it is.
        share *= smoothstep(0, 0.06 * width_m, lands.inland_m)
    wanted = np.float32(lowest_m + 0.006 * width_m) + relief
    cut = np.float32(settings.shaping) * gorges_m(blend(shape, wanted, share), lands, seed)
    heights = {
        name: blend(arrays[name], level.resample(wanted), level.resample(share))
        - level.resample(cut)
        for name, level in (("height", grid), ("coarse.height", coarse))
    }
    return heights, share, cut > 0


def _divided(
    settings: RegionSettings, grid: Grid, seed: int, land: np.ndarray, occurs: np.ndarray
) -> tuple[dict[str, np.ndarray], Lands, dict[int, int], np.ndarray]:
    """Return the regions' own arrays. Then, to shape them by: the lands, outlets and slopes."""
    layout = lay_out(land, grid.coarse(), settings.count, settings.irregularity, seed)
    lands, numbers = Lands.of(layout, land), layout.numbers(grid)
    outlets, slopes = lands.outlets(derive(seed, "order")), lands.slopes(settings.openness, seed)
    biomes = np.empty(settings.count, np.uint8)
    biomes[list(outlets)] = _biomes(settings.count, occurs)
    found = {
        "region": (numbers + 1).astype(np.uint8),
        "region_floor": grid.resample(smoothstep(_FOOT, 0, slopes)),
        "work.region_biome": grid.wrap.close(biomes[numbers]) if settings.biomes else NOTHING,
        REGIONS.name: REGIONS.rows(biome=biomes),
    }
    return found, lands, outlets, slopes


def _shape(settings: RegionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if not settings.count or not settings.shaping:
        return {name: arrays[name] for name in _LANDS} | dict.fromkeys(_OWN, NOTHING)
    coarse, shape = grid.coarse(), arrays["coarse.height"]
    land = largest_component(shape > coarse.base_m(shape), coarse)
    found, lands, outlets, slopes = _divided(settings, grid, seed, land, arrays["work.occurring"])
    biomes, ranges = REGIONS.read(found).biome, slopes * standing(lands, outlets, seed)
    floors_m = np.array([BASES[Biome(int(each))] for each in biomes]) * settings.rise_m
    relief, bluffs = relief_m(settings, lands, floors_m, ranges, seed)
    found["region_floor"] = found["region_floor"] * grid.resample(1 - bluffs)
    heights, share, gorges = _shaped(settings, grid, arrays, lands, relief, seed)
    kept = _KEPT_RANGES + (_KEPT_FLOORS - _KEPT_RANGES) * smoothstep(0.6, 0.1, ranges * ~gorges)
    swamp = smoothstep(_FOOT, 0, slopes) * (biomes[lands.numbers] == Biome.SWAMP) * settings.biomes
    for name, values in (("coarse.preserve_shape", kept), ("coarse.swamp", swamp)):
        found[name] = np.maximum(share * values, arrays[name] if arrays[name].size else 0)
    return found | heights


def _divide(settings: RegionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if not settings.count or settings.shaping:
        return {name: arrays[name] for name in _OWN}
    mainland = grid.coarse().resample(PlanningGrid(grid, arrays).mainland.astype(np.float32)) > 0.5
    return _divided(settings, grid, seed, mainland, arrays["work.occurring"])[0]


def _detail(settings: RegionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height, floor = arrays["height"], arrays["region_floor"]
    if not floor.size or not settings.shaping or not settings.mountains_m:
        return {"height": height}
    steps = Terraces(step_m=max(settings.mountains_m / _STEPS, 0.01), flatness=0.45, unevenness=0.8)
    radius_m = grid.size_m / settings.count**0.5 / 30
    # Steps that lie level and run on everywhere would be stripes.
    tilt, patches = (perlin(grid, derive(seed, n), 12 * radius_m, 3) for n in ("tilt", "patches"))
    ground = LayerInput(grid, height + np.float32(0.45 * steps.step_m) * tilt, seed, {})
    stepped = (steps.lay(ground).heights - ground.height) * smoothstep(-1.2, 0.8, patches)
    lumps = Lumps(radius_m=max(radius_m, 1), height_m=radius_m / 7, density=0.12)
    grain = perlin(grid, derive(seed, "grain"), 1.5 * radius_m, 2)
    change = np.float32(settings.terraces) * (1 - floor) * stepped
    change += np.float32(settings.lumps) * floor * lumps.lay(ground).heights * (1 + np.tanh(grain))
    inland = smoothstep(0, radius_m / 8, height - np.float32(grid.base_m(height)))
    return {
        "height": height + np.float32(settings.shaping) * inland * change * ~protected(grid, arrays)
    }


REGION_SHAPE = Stage(
    "regions",
    RegionSettings,
    (*_LANDS, "work.occurring"),
    (*_LANDS, *_OWN),
    _shape,
    lambda settings: (
        settings.count * settings.shaping and {**vars(settings), "terraces": 0, "lumps": 0}
    ),
)
# Erosion would wear these away.
REGION_DETAIL = Stage(
    "regions", RegionSettings, ("height", "region_floor", PROTECT_MASK), ("height",), _detail
)
# Regions that shape nothing are laid on the land as erosion and the sea have left it.
REGION_DIVISION = Stage(
    "regions", RegionSettings, (*_OWN, "water_kind", "work.occurring"), _OWN, _divide
)
