"""Divides the main land into regions, and shapes it before and after erosion."""

import math

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.fields import Field
from ...core.grid import Grid, smoothstep
from ...core.seeds import derive_seed
from ...core.stage import Arrays, Stage, all_of
from ...ecology.biomes.settings import BiomeSettings, in_columns
from ...schema.biomes import LANDS, Biome
from ...schema.play_tables import REGIONS
from ...schema.protection import PROTECT_MASK, protected
from ...terrain.erosion.sediment import blend
from ...terrain.layers.filters import Lumps, Terraces
from ...terrain.layers.layer import LayerInput
from ..common.planning_grid import PlanningGrid, largest_component
from .land import RegionMap, gorge_depth_m, relief_m, saddle_factor
from .layout import lay_out
from .settings import RegionSettings

# Each biome's floor, from 0 for the lowest to 1 for the highest.
FLOOR_HEIGHTS = {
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
# Regions take their biomes from the start of this list, and repeat it if they are many.
_BIOME_PRIORITY = (
    *(Biome.GRASSLAND, Biome.FOREST, Biome.ICE, Biome.DESERT, Biome.TAIGA, Biome.SWAMP),
    *(Biome.MOOR, Biome.FOREST, Biome.SAVANNA, Biome.TUNDRA, Biome.GRASSLAND, Biome.TAIGA),
    *(Biome.SHRUBLAND, Biome.CLOUD_FOREST),
)
# `coarse.preserve_shape` on floors and on ranges: how well each resists erosion, from 0 to 1.
_PRESERVE_FLOORS, _PRESERVE_RANGES = 0.85, 0.25
# A floor ends at this fraction of the way from the foot of a range to its crest.
_FOOT = 0.25
_TERRACE_COUNT = 7


def _biomes(count: int, occurs: np.ndarray) -> list[Biome]:
    """Return biomes from the lowest to the highest."""
    allowed = [each for each in _BIOME_PRIORITY if occurs[LANDS.index(each)]] or [Biome.GRASSLAND]
    return sorted((allowed[n % len(allowed)] for n in range(count)), key=FLOOR_HEIGHTS.__getitem__)


def _blend_relief(
    settings: RegionSettings,
    grid: Grid,
    arrays: Arrays,
    region_map: RegionMap,
    relief: np.ndarray,
    seed: int,
) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """Blend the regions' relief into the terrain, and cut the gorges.

    Return the new heights by array name, and on the coarse grid the blend's weight and a mask of
    the gorges.
    """
    coarse, uneroded, width_m = grid.coarse(), arrays["coarse.height"], region_map.layout.width_m
    lowest_m = float(uneroded.min()) if region_map.land.all() else coarse.base_m(uneroded)
    weight = np.full(coarse.shape, settings.shaping, np.float32)
    if not region_map.land.all():
        # The shore stays where it is.
        weight *= smoothstep(0, 0.06 * width_m, region_map.inland_m)
    wanted = np.float32(lowest_m + 0.006 * width_m) + relief
    cut = np.float32(settings.shaping) * gorge_depth_m(
        blend(uneroded, wanted, weight), region_map, seed
    )
    heights = {
        name: blend(arrays[name], target.resample(wanted), target.resample(weight))
        - target.resample(cut)
        for name, target in (("height", grid), ("coarse.height", coarse))
    }
    return heights, weight, cut > 0


def _make_regions(
    settings: RegionSettings, grid: Grid, seed: int, land: np.ndarray, occurs: np.ndarray
) -> tuple[dict[str, np.ndarray], RegionMap, dict[int, int], np.ndarray]:
    """Return the regions' arrays, and what shaping needs: their map, outlets and slopes."""
    layout = lay_out(land, grid.coarse(), settings.count, settings.irregularity, seed)
    region_map, numbers = RegionMap.of(layout, land), layout.numbers(grid)
    outlets, slopes = (
        region_map.outlets(derive_seed(seed, "order")),
        region_map.slopes(settings.openness, seed),
    )
    biomes = np.empty(settings.count, np.uint8)
    biomes[list(outlets)] = _biomes(settings.count, occurs)
    found = {
        "region": (numbers + 1).astype(np.uint8),
        "region_floor": grid.resample(smoothstep(_FOOT, 0, slopes)),
        REGIONS.name: REGIONS.rows(biome=biomes),
    }
    if settings.biomes:
        found["work.region_biome"] = grid.wrap.close(biomes[numbers])
    return found, region_map, outlets, slopes


def _run_shape(
    settings: RegionSettings, table: BiomeSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    coarse, uneroded = grid.coarse(), arrays["coarse.height"]
    land = largest_component(uneroded > coarse.base_m(uneroded), coarse)
    found, region_map, outlets, slopes = _make_regions(
        settings, grid, seed, land, table.column("occurs")
    )
    biomes, ranges = REGIONS.read(found).biome, slopes * saddle_factor(region_map, outlets, seed)
    floors_m = np.array([FLOOR_HEIGHTS[Biome(int(each))] for each in biomes]) * settings.rise_m
    relief, bluffs = relief_m(settings, region_map, floors_m, ranges, seed)
    found["region_floor"] = found["region_floor"] * grid.resample(1 - bluffs)
    heights, weight, gorges = _blend_relief(settings, grid, arrays, region_map, relief, seed)
    preserve = _PRESERVE_RANGES + (_PRESERVE_FLOORS - _PRESERVE_RANGES) * smoothstep(
        0.6, 0.1, ranges * ~gorges
    )
    swamp = (
        smoothstep(_FOOT, 0, slopes) * (biomes[region_map.numbers] == Biome.SWAMP) * settings.biomes
    )
    for name, values in (("coarse.preserve_shape", preserve), ("coarse.swamp", swamp)):
        found[name] = np.maximum(weight * values, arrays.get(name, 0))
    return found | heights


def _run_division(
    settings: RegionSettings, table: BiomeSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    mainland = grid.coarse().resample(PlanningGrid(grid, arrays).mainland.astype(np.float32)) > 0.5
    return _make_regions(settings, grid, seed, mainland, table.column("occurs"))[0]


def _run_detail(settings: RegionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    """Add terraces to the slopes, and hummocks to the floors."""
    height, floor = arrays["height"], arrays["region_floor"]
    steps = Terraces(
        step_m=max(settings.mountains_m / _TERRACE_COUNT, 0.01), flatness=0.45, unevenness=0.8
    )
    radius_m = grid.size_m / math.sqrt(settings.count) / 30
    # Tilt the terraces and break them into patches. Level, unbroken ones would look like stripes.
    tilt, patches = (
        perlin(grid, derive_seed(seed, n), 12 * radius_m, 3) for n in ("tilt", "patches")
    )
    ground = LayerInput(grid, height + np.float32(0.45 * steps.step_m) * tilt, seed, {})
    stepped = (steps.lay(ground).heights - ground.height) * smoothstep(-1.2, 0.8, patches)
    lumps = Lumps(radius_m=max(radius_m, 1), height_m=radius_m / 7, density=0.12)
    grain = perlin(grid, derive_seed(seed, "grain"), 1.5 * radius_m, 2)
    change = np.float32(settings.terraces) * (1 - floor) * stepped
    change += (
        np.float32(settings.lumps) * floor * lumps.lay(ground).heights * (1 + portable.tanh(grain))
    )
    inland = smoothstep(0, radius_m / 8, height - np.float32(grid.base_m(height)))
    return {
        "height": height + np.float32(settings.shaping) * inland * change * ~protected(grid, arrays)
    }


_SETTINGS = RegionSettings.without("terraces", "lumps"), BiomeSettings.only(*in_columns("occurs"))
_FIELDS = (
    Field(
        "region",
        "The region's `id`, or 0 at sea and on other lands",
        dtype=np.uint8,
        image="number",
    ),
    Field("region_floor", "1 on a region's open floor, and 0 on its slopes", image="none"),
    Field(
        "work.region_biome",
        "The biome of each sample's region, with a wrapping map's repeated row and column",
        dtype=np.uint8,
        shape=(None, None),
    ),
    *REGIONS.fields,
)
REGION_SHAPE = Stage(
    id="regions.shape",
    label="Regions",
    seed_key="regions",
    run=_run_shape,
    settings=_SETTINGS,
    updates=("height", "coarse.height", "coarse.preserve_shape", "coarse.swamp"),
    creates=_FIELDS,
    cost=15,
    switch=all_of("regions.count", "regions.shaping"),
)
# Runs after erosion, which would wear terraces and lumps away.
REGION_DETAIL = Stage(
    id="regions.detail",
    label="Terraces",
    seed_key="regions",
    run=_run_detail,
    settings=(RegionSettings,),
    reads=("region_floor", PROTECT_MASK),
    updates=("height",),
    cost=8,
    switch=all_of("regions.count", "regions.shaping", "regions.mountains_m"),
)
# Without shaping, regions are laid out later, on the land as erosion and the sea have left it.
REGION_DIVISION = Stage(
    id="regions.division",
    label="Dividing the land",
    seed_key="regions",
    run=_run_division,
    settings=_SETTINGS,
    reads=("water_kind",),
    updates=tuple(field.name for field in _FIELDS),
    cost=10,
    switch=lambda recipe: recipe["regions.count"] and not recipe["regions.shaping"],
)
