"""Names each place's biome, and blends the biomes' table into maps."""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core.fields import COARSE_MAP, Field, classes_of
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive
from ...core.srgb import parse
from ...core.stage import Arrays, Stage
from ...core.strips import in_strips
from ...schema.biomes import LANDS, MAP_COLOURS, Biome
from ...schema.low_poly import is_low_poly
from ...schema.species import SPECIES
from ...schema.water import Water
from .choosing import BIOME_MAP, blended, by_climate, painted, shares
from .settings import BiomeSettings, in_columns
from .table import TABLE
from .woods import forest_cover, moisture, riverside

# As a share of the map's width, at the strongest blend.
_WIDEST_BORDER = 1 / 45


def _on_land(
    settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays
) -> tuple[np.ndarray, np.ndarray]:
    """Return the biomes as if there were no water and no beach, and those that are painted."""
    choose = by_climate(settings, apart_from=(Biome.SWAMP,))
    occurs = dict(zip(LANDS, settings.column("occurs"), strict=True))

    def natural(fields: Arrays, wander: np.ndarray) -> np.ndarray:
        # Crests are colder and drier than hollows, so borders follow the land.
        ridge = fields["work.convexity"]
        rain = fields["rain"] * np.exp(np.float32(0.12) * wander - np.float32(0.25) * ridge)
        temperature = fields["temperature"] + np.float32(0.5) * (wander - ridge)
        biome = choose(temperature, rain)
        if occurs[Biome.SWAMP]:
            biome[(fields["wetland"] > 0.5) & (biome != Biome.ICE)] = Biome.SWAMP
        if occurs[Biome.DESERT]:
            biome[(fields["sand"] > 0.5) & (temperature > 12)] = Biome.DESERT
        return biome

    names = ("temperature", "rain", "work.convexity", "wetland", "sand")
    fields = {name: grid.resample(arrays[name]) for name in names}
    wander = perlin(grid, derive(seed, "borders"), grid.size_m / 9, 5, 0.65)
    biome = in_strips(natural, grid.shape, fields, wander)
    chosen = painted(settings, grid, arrays, arrays.get("work.region_biome"))
    return np.where(chosen, chosen, biome), chosen


def _tints(settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    """Write sRGB multiplied by the tint, and the tint, indexed [channel, y, x]."""
    colours = [getattr(settings, f"{each.key}_colour", TABLE[each].colour) for each in LANDS]
    if is_low_poly(arrays):
        colours = [
            TABLE[each].low_poly_colour if own == TABLE[each].colour else own
            for each, own in zip(LANDS, colours, strict=True)
        ]
    table = np.c_[[parse(each) for each in colours], np.ones(len(LANDS))]
    columns, weights = table.T * settings.column("tint"), arrays["coarse.shares"]
    return {"coarse.tints": np.stack([blended(column, weights) for column in columns])}


def _run(settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    coarse, low_poly = grid.coarse(), is_low_poly(arrays)
    biome, chosen = _on_land(settings, grid, seed, arrays)
    broad, by_hand = (biome, chosen) if grid == coarse else _on_land(settings, coarse, seed, arrays)
    border_m = 0 if low_poly else settings.blend * _WIDEST_BORDER * grid.size_m
    weights = shares(broad, coarse, border_m)

    def share_of(each: Biome) -> np.ndarray:
        return grid.resample(weights[LANDS.index(each)])

    beach = arrays["work.beach"]
    warmth_c = arrays["temperature"] - np.float32(settings.tree_line_c)
    if chosen.any():
        # What the user paints grows whatever the climate.
        forced = grid.resample(blur((by_hand > 0).astype(np.float32), border_m, coarse))
        warmth_c = warmth_c + forced * np.maximum(5 - warmth_c, 0)
        beach = np.maximum(beach, share_of(Biome.BEACH))
    banks, woods = riverside(grid, arrays), blended(settings.column("woods"), weights)
    ground = {**arrays, "work.beach": beach}
    forest = forest_cover(settings, grid, seed, ground, woods, banks, warmth_c)

    kind = arrays["water_kind"]
    biome[beach > 0.5] = Biome.BEACH
    biome[(kind == Water.LAKE) | (kind == Water.RIVER)] = Biome.FRESH_WATER
    biome[kind == Water.SEA] = Biome.DEEP_SEA
    biome[(kind == Water.SEA) & (arrays["work.shallow"] > 0)] = Biome.SHALLOW_SEA
    columns = [*map(settings.column, SPECIES), settings.column("lone_trees") / 100]
    return {
        "biome": biome,
        "forest": forest,
        "moisture": in_strips(moisture, grid.shape, arrays, banks),
        "work.beach": beach,
        "work.frozen": share_of(Biome.ICE),
        "work.boggy": np.maximum(arrays["wetland"], share_of(Biome.SWAMP)),
        "work.vigour": smoothstep(-0.5, 3.5, warmth_c),
        "coarse.shares": weights,
        "coarse.flora": np.stack([blended(column, weights) for column in columns]),
        "coarse.beach_flora": np.array(columns, np.float32)[:, LANDS.index(Biome.BEACH)],
    }


_COLOURS = in_columns("colour", "tint")
BIOMES = Stage(
    id="biomes",
    label="Biomes",
    seed_key="biomes",
    run=_run,
    settings=(BiomeSettings.without(*_COLOURS),),
    reads=(
        *("slope", "sand", "water_kind", "wetland", "temperature", "rain", "mesh.vertices"),
        *("work.convexity", "work.shallow", "work.density_mask", "work.region_biome", BIOME_MAP),
    ),
    updates=("work.beach",),
    creates=(
        Field(
            "biome",
            "0 deep sea, 8 shallow sea, 6 fresh water, or a [land biome's "
            "number](settings.md#the-table-of-biomes). For all of the sea, use `water_kind`",
            dtype=np.uint8,
            classes=classes_of(MAP_COLOURS),
            image="palette",
        ),
        Field("forest", "The cover of trees, from 0 to 1", image="share"),
        Field("moisture", "The water in the soil, from 0 to 1", ramp="wetter"),
        Field("work.frozen", "The share of the biome `ice`"),
        Field("work.boggy", "The cover of marsh or swamp, from 0 to 1"),
        Field("work.vigour", "How well trees grow: 0 above the tree line, and 1 well below it"),
        Field("coarse.shares", "The share of each land biome", shape=(len(LANDS), *COARSE_MAP)),
        Field(
            "coarse.flora",
            "The factor on each species' density, and last the share of lone trees",
            shape=(len(SPECIES) + 1, *COARSE_MAP),
        ),
        Field("coarse.beach_flora", "The same factors on a beach", shape=(len(SPECIES) + 1,)),
    ),
    cost=9,
)
BIOME_TINTS = Stage(
    id="biomes.tints",
    label="Biome colours",
    seed_key="biomes",
    run=_tints,
    settings=(BiomeSettings.only(*_COLOURS),),
    reads=("coarse.shares", "mesh.vertices"),
    creates=(
        Field(
            "coarse.tints",
            "The biomes' sRGB times their tint, and last the tint",
            shape=(4, *COARSE_MAP),
        ),
    ),
)
