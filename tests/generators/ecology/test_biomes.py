import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import orogen
from orogen.generators.core.grid import steepness
from orogen.generators.core.packing import pack
from orogen.generators.ecology.biomes.table import TABLE
from orogen.generators.schema.biomes import LANDS, MAP_PALETTE, Biome
from orogen.generators.schema.water import Water

LEVEL = {"shape.floor_m": 10, "shape.height_m": 10, "erosion.strength": 0, "water.wetlands": 0}
LEVEL |= {"water.rivers": 0, "climate.span_degrees": 0, "scatter.limit": 3000}
CLIMATIC = [each for each in LANDS if each not in (Biome.BEACH, Biome.SWAMP)]


def world(settings, resolution=65, preset="island"):
    return orogen.generate(preset, resolution=resolution, settings=settings)


def strips(*biomes):
    """Return paint with biomes from west to east."""
    return pack(np.tile(np.repeat(biomes, 40), (2, 1)).astype(np.float32))


@pytest.mark.parametrize("biome", CLIMATIC)
def test_each_biome_holds_its_own_climate(biome):
    climate = {"climate.temperature_c": TABLE[biome].temperature_c}
    made = world(LEVEL | climate | {"climate.rain_mm": TABLE[biome].rain_mm}, 17)
    assert (made.fields["biome"] == biome).mean() > 0.8


def test_the_continents_run_from_ice_to_rainforest():
    made = world({"scatter.limit": 0}, 257, "continents")
    biome, depth = made.fields["biome"], made.fields["water_depth"]
    found = set(np.unique(biome))
    assert len(found & set(CLIMATIC)) >= 12
    assert {Biome.ICE, Biome.DESERT, Biome.RAINFOREST, Biome.BEACH} <= found
    assert depth[biome == Biome.SHALLOW_SEA].max() <= depth[biome == Biome.DEEP_SEA].min()
    sea = np.isin(biome, [Biome.SHALLOW_SEA, Biome.DEEP_SEA])
    np.testing.assert_array_equal(sea, made.fields["water_kind"] == Water.SEA)


def test_the_table_moves_colours_and_plants_and_can_leave_a_biome_out():
    edits = {"colour": "#ff0000", "tint": 1, "woods": 0, "lone_trees": 0, "cactus": 5}
    plain = {"colour.variation": 0, "biomes.paint": strips(Biome.MOOR)}
    made = world(LEVEL | plain | {f"biomes.moor_{name}": value for name, value in edits.items()})
    np.testing.assert_array_equal(
        np.unique(made.fields["colour"].reshape(-1, 3), axis=0), [[255, 0, 0]]
    )
    assert len(made.scatter["cactus"]) > 100
    assert len(made.scatter["conifer"]) == 0
    assert Biome.FOREST in world(LEVEL).fields["biome"]
    assert Biome.FOREST not in world(LEVEL | {"biomes.forest_occurs": False}).fields["biome"]
    moved = {"biomes.desert_temperature_c": 16, "biomes.desert_rain_mm": 1100}
    assert (world(LEVEL | moved).fields["biome"] == Biome.DESERT).mean() > 0.5


def test_a_table_with_no_biome_left_still_makes_a_world():
    none = {f"biomes.{each.key}_occurs": False for each in LANDS if each != Biome.BEACH}
    assert (world(LEVEL | none, 17).fields["biome"] == Biome.GRASSLAND).all()


def test_paint_overrules_the_climate_and_its_borders_blend():
    settings = LEVEL | {"climate.temperature_c": -2, "colour.variation": 0, "biomes.forest": 0}
    settings |= {"biomes.paint": strips(Biome.DESERT, Biome.RAINFOREST, 0)}
    hard, soft = (world(settings | {"biomes.blend": blend}, 257) for blend in (0, 1))
    assert list(soft.fields["biome"][100, [40, 128, 220]]) == [
        Biome.DESERT,
        Biome.RAINFOREST,
        Biome.TUNDRA,
    ]
    steps = [
        abs(np.diff(each.fields["colour"][100, :, 0].astype(int))).max() for each in (hard, soft)
    ]
    assert steps[0] > 5 * steps[1] > 0
    assert hard.scatter["cactus"][:, 0].max() < 1750 < hard.scatter["palm"][:, 0].max()


def test_an_exported_biome_map_reads_back_in_any_mode(tmp_path):
    made = world(LEVEL | {"biomes.paint": pack(np.array([[14, 3], [15, 10]], np.float32))})
    orogen.export(made, "maps", tmp_path)
    with Image.open(tmp_path / "biome.png") as image:
        image.quantize().save(tmp_path / "indexed.png")
        image.convert("RGBA").save(tmp_path / "alpha.tif")
    for name in ("biome.png", "indexed.png", "alpha.tif"):
        again = world(LEVEL | {"biomes.map": tmp_path / name})
        np.testing.assert_array_equal(again.fields["biome"], made.fields["biome"])
    Image.new("RGB", (4, 4), "#808080").save(tmp_path / "grey.png")
    with pytest.raises(orogen.OrogenError, match="none of the biomes' map colours"):
        world(LEVEL | {"biomes.map": tmp_path / "grey.png"})
    assert len(np.unique(MAP_PALETTE, axis=0)) == len(Biome)


def test_five_landforms_meet_in_one_world_without_a_step():
    order = Biome.RAINFOREST, Biome.SWAMP, Biome.GRASSLAND, Biome.TAIGA, Biome.DESERT
    settings = {"shape.kind": "landscape", "shape.size_m": 12_000, "shape.length_m": 4000}
    settings |= {"shape.curve": [[0, 0.5], [1, 1]], "shape.floor_m": -1, "scatter.limit": 0}
    settings |= {"biomes.paint": strips(*order), "biomes.shaping": 1, "biomes.shaping_m": 1400}
    made = world(settings, 257)
    islands, swamp, plains, mountains, dunes = (
        {name: values[:, start + 14 : start + 37] for name, values in made.fields.items()}
        for start in range(0, 255, 51)
    )
    assert 0.2 < (islands["water_kind"] == Water.SEA).mean() < 0.9
    assert swamp["wetland"].mean() > 0.3 > plains["wetland"].mean()
    assert mountains["slope"].mean() > 4 * plains["slope"].mean()
    assert mountains["height"].mean() > 4 * plains["height"].mean()
    assert dunes["sand"].mean() > 0.5 > 10 * mountains["sand"].mean()
    unworn = world(settings | {"erosion.strength": 0}, 257)
    rise = steepness(unworn.fields["height"], unworn.grid)
    borders = np.concatenate([rise[:, column - 2 : column + 3] for column in (51, 102, 154, 205)])
    assert borders.max() < rise[:, 165:195].max()


def test_trees_end_at_the_tree_line_and_leave_clearings():
    made = world({"scatter.limit": 0}, 257, "alpine")
    forest, temperature = made.fields["forest"], made.fields["temperature"]
    assert not forest[temperature < made.recipe["biomes.tree_line_c"]].any()
    woods = world(LEVEL | {"biomes.forest": 0.95}, 257).fields["forest"] > 0.5
    assert woods.mean() > 0.8
    assert ndimage.label(ndimage.binary_fill_holes(woods) & ~woods)[1] > 10


def test_woods_follow_the_rivers_through_dry_land():
    dry = {"climate.rain_mm": 350, "climate.shadow": 0, "water.rivers": 0.8, "scatter.limit": 0}
    fields = world(dry, 257, "swamp").fields
    away = ndimage.distance_transform_edt(fields["water_depth"] == 0)
    assert fields["forest"][(away > 0) & (away < 3)].mean() > 3 * fields["forest"][away > 12].mean()


def test_blur_softens_the_colours_and_keeps_their_mean():
    sharp, soft = (
        world({"colour.blur_m": radius}, 129).fields["colour"].astype(float) for radius in (0, 120)
    )
    assert abs(np.diff(soft, axis=0)).mean() < 0.4 * abs(np.diff(sharp, axis=0)).mean()
    assert soft.mean() == pytest.approx(sharp.mean(), abs=1)


@pytest.mark.parametrize("name", ["sediment", "wetness"])
def test_sediment_and_wetness_show_only_where_they_are(name):
    without, with_it = (world({f"colour.{name}": share}, 129).fields for share in (0, 1))
    changed = (without["colour"] != with_it["colour"]).any(axis=2)
    assert changed.any()
    loose = (with_it["deposit"] > 1.5) | (with_it["scree"] > 0.2)
    assert (loose if name == "sediment" else with_it["moisture"] > 0.6)[changed].all()


def test_low_poly_has_a_brighter_palette_with_crisp_bands():
    natural, faceted = (
        world({"mesh.style": style, "colour.rock_degrees": 25}, 129).fields
        for style in ("smooth", "low-poly")
    )
    green = (natural["band"] == 2) & (faceted["band"] == 2)
    assert faceted["colour"][green, 1].mean() > 1.3 * natural["colour"][green, 1].mean()
    assert set(np.unique(faceted["rock"])) == {0, 1}
    own = world({"mesh.style": "low-poly", "colour.sand": "#ff0000", "colour.variation": 0}, 129)
    assert (own.fields["colour"][own.fields["band"] == 1] == [255, 0, 0]).all()
