"""Where the materials lie, and how they reach world folders, presets and every target."""

import json
import shutil
import struct

import numpy as np
import pytest
from PIL import Image
from texture_sets import rock_maps, write_rock_set

import orogen
from orogen.generators.core.errors import OrogenError
from orogen.generators.level.level import level_of
from orogen.generators.level.splats import Splats
from orogen.generators.views.materials import SEEN, with_materials

SIDE = 128
MOSS = {"name": "Moss/..", "colour": "#10e020", "height_m": [150, 400], "clustering": 0.4}


def weights(world):
    return {key: each / 255 for key, each in with_materials(world).group(SEEN).items()}


def image(path):
    return np.asarray(Image.open(path))[::-1]


def listing(base, *materials, **options):
    return orogen.generate(base=base, settings={"materials": materials}, **options)


@pytest.fixture(scope="module")
def bare():
    return orogen.generate("fjords", resolution=65, settings={"scatter.limit": 200})


@pytest.fixture(scope="module")
def rock(tmp_path_factory):
    folder = write_rock_set(tmp_path_factory.mktemp("private") / "granite", SIDE)
    return {"name": "Rock", "replaces": "rock", "textures": str(folder), "size_m": 7}


@pytest.fixture(scope="module")
def world(bare, rock):
    return listing(bare, rock, MOSS)


def test_the_list_moves_no_land_and_no_plant(bare, world):
    assert world.arrays.keys() == bare.arrays.keys()
    assert all(np.array_equal(each, bare.arrays[name]) for name, each in world.arrays.items())


def test_a_material_takes_the_place_of_its_ground_and_later_ones_lie_over_it(bare, world):
    found, maps = weights(world), bare.fields
    moss = found["moss"]
    assert moss.max() == 1
    assert not moss[(maps["height"] < 150) | (maps["height"] > 400)].any()
    expected = maps["rock"] * (1 - maps["snow"]) * (1 - moss)
    np.testing.assert_allclose(found["rock"], expected, atol=0.005)
    colour, is_dry = with_materials(world).fields["colour"], maps["water_depth"] == 0
    np.testing.assert_allclose(
        np.median(colour[(moss == 1) & is_dry], axis=0), (16, 224, 32), atol=2
    )


def test_the_grounds_together_cover_all_land(bare):
    grounds = "rock", "scree", "grass", "soil", "sand", "snow", "ice", "road"
    found = weights(listing(bare, *({"replaces": each} for each in grounds)))
    np.testing.assert_allclose(sum(found.values()), 1, atol=0.016)
    assert all(found[each].max() > 0.5 for each in ("rock", "grass", "soil", "sand"))


def test_boxes_that_overlap_have_the_same_weights(world):
    boxes = (-2250, -2250, 1125, 1125), (-1125, -1125, 2250, 2250)
    one, other = (weights(orogen.generate(base=world, box=each, zoom=2)) for each in boxes)
    assert one["moss"][16:, 16:].std() > 0.1
    for key in one:
        np.testing.assert_array_equal(one[key][16:, 16:], other[key][:-16, :-16])


def test_a_world_folder_and_a_preset_carry_copies_and_no_path(bare, rock, tmp_path):
    folder = shutil.copytree(rock["textures"], tmp_path / "private/granite")
    (folder / "notes.txt").write_text("mine")
    Image.fromarray(np.array([[255, 0]] * 2, np.uint8).repeat(8, 1)).save(
        mask := folder.parent / "m.png"
    )
    world = listing(bare, rock | {"textures": str(folder), "mask": str(mask)})
    expected = weights(world)["rock"]
    assert expected[:, :28].any() and not expected[:, 37:].any()
    orogen.save(world, tmp_path / "out")
    preset = orogen.save_preset(world.recipe, "mine", folder=tmp_path / "out")
    shutil.rmtree(folder.parent)
    assert not any("private" in each.read_text() for each in (tmp_path / "out").glob("*.json"))
    assert not list((tmp_path / "out").rglob("notes.txt"))
    np.testing.assert_array_equal(np.load(tmp_path / "out/materials/rock.npy") / 255, expected)
    for again in (orogen.load(tmp_path / "out"), orogen.generate(base=bare, recipe=preset)):
        assert again.material_files.sets == world.material_files.sets
        np.testing.assert_array_equal(weights(again)["rock"], expected)
    shutil.rmtree(tmp_path / "out/world-files")
    with pytest.raises(OrogenError, match=r"rock needs .*granite"):
        orogen.export(orogen.load(tmp_path / "out"), "maps", tmp_path / "maps")


def test_unity_gets_a_layer_for_each_with_its_weights_and_maps(world, tmp_path):
    orogen.export(world, "unity", tmp_path, settings={"export.chunk_m": 18000})
    level, maps = json.loads((tmp_path / "level.json").read_text()), rock_maps(SIDE)
    *own, rock, moss = layers = level["terrain"]["layers"]
    assert (rock["name"], moss["name"], rock["tile_m"]) == ("material_rock", "material_moss", 7)
    assert len(layers) <= 8 and not any(each["name"].startswith("rock") for each in own)
    albedo, normal, mask = (
        image(tmp_path / rock[n])[::-1] / 255 for n in ("albedo", "normal", "mask")
    )
    assert abs(albedo - maps["colour"]).mean() < 0.015
    assert abs(normal - maps["normal"]).max() < 0.03
    assert abs(1 - mask[..., 3] - maps["roughness"]).mean() < 0.01
    splats = np.dstack([image(tmp_path / each) for each in level["chunks"][0]["splats"]])
    assert (splats.sum(axis=2) == 255).all()
    for number, expected in enumerate(weights(world).values(), len(own)):
        assert splats[..., number].mean() / 255 == pytest.approx(expected.mean(), abs=0.01)


def test_maps_has_an_image_of_each_weight(world, tmp_path):
    orogen.export(world, "maps", tmp_path)
    listed = json.loads((tmp_path / "maps.json").read_text())["materials"]
    assert [each["name"] for each in listed] == ["Rock", "Moss/.."]
    for each, expected in zip(listed, weights(world).values(), strict=True):
        np.testing.assert_array_equal(image(tmp_path / each["weights"]) / 255, expected)
    assert (tmp_path / listed[0]["textures"]["albedo"]).is_file()


def test_the_one_file_has_the_texture_on_the_rock_and_every_face(world, tmp_path):
    orogen.export(world, "glb", tmp_path)
    data = (tmp_path / "world.glb").read_bytes()
    document = json.loads(data[20 : 20 + struct.unpack("<I", data[12:16])[0]])
    meshes = {each["name"]: each["primitives"][0] for each in document["meshes"]}
    rest, rock = (
        document["accessors"][meshes[n]["indices"]]["count"] for n in ("terrain", "terrain_rock")
    )
    assert rest + rock == 6 * 64**2
    assert rock / (rest + rock) == pytest.approx(weights(world)["rock"].mean(), abs=0.05)
    material = document["materials"][meshes["terrain_rock"]["material"]]
    assert "baseColorTexture" in material["pbrMetallicRoughness"]


def test_the_weights_wrap_with_the_map():
    settings = {"shape.wrap": "both", "scatter.limit": 0, "materials": [{"clustering": 0.5}]}
    (found,) = weights(orogen.generate("alpine", resolution=33, settings=settings)).values()
    assert found.std() > 0.2
    assert np.array_equal(found[0], found[-1]) and np.array_equal(found[:, 0], found[:, -1])


def test_low_poly_facets_take_the_colour(rock):
    settings = {"scatter.limit": 0, "materials": [rock, {"replaces": "grass", "colour": "#ff00ff"}]}
    level = level_of(orogen.generate("low-poly-island", resolution=33, settings=settings))
    red, green, blue, _ = level.facets.colours.T
    assert ((red > 0.7) & (green < 0.05) & (blue > 0.7)).mean() > 0.02
    assert Splats(level).layers[-1].kind == "plain"
