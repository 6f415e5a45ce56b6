"""The target `unity`, read back in Unity's coordinates."""

import shutil
from itertools import product

import numpy as np
import pytest
from levels import PEAK, between, exported, lopsided, matched, normals_in_unity
from PIL import Image
from readers import validator_complaints
from scipy import ndimage
from support import ROOT, hills

import orogen
from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.core.srgb import to_linear, to_srgb


@pytest.fixture(scope="module")
def level(tmp_path_factory):
    return exported(lopsided(resolution=129), "unity", tmp_path_factory.mktemp("level"), cells=64)


def splats_of(level, chunk):
    return np.concatenate([level.image(name) for name in chunk["splats"]], axis=2)


def neighbours(level):
    """Yield each chunk, the next one east or north, and the axis of arrays that leads there."""
    at = {(chunk["row"], chunk["column"]): chunk for chunk in level.chunks}
    for (place, chunk), axis in product(at.items(), (0, 1)):
        if other := at.get((place[0] + 1 - axis, place[1] + axis)):
            yield chunk, other, axis


def test_heights_agree_within_a_step_and_the_peak_is_in_the_east_north_east(level):
    world, heights = lopsided(resolution=129), level.joined(level.tile_heights, overlap=1)
    assert level.step_m < 0.03
    np.testing.assert_allclose(heights, world.fields["height"], atol=level.step_m, rtol=0)
    z, x = np.multiply(np.unravel_index(heights.argmax(), heights.shape), level.about["cell_m"])
    middle = np.divide(level.about["size_m"], 2)
    np.testing.assert_allclose([x, z] - middle, [PEAK["x_m"], PEAK["y_m"]], atol=200)
    assert level.about["chunk_m"] == (level.about["terrain"]["resolution"] - 1) * world.cell_m


def test_neighbouring_tiles_share_their_edges_exactly(level):
    pairs = list(neighbours(level))
    assert len(pairs) == 4
    for (one, other, axis), read in product(
        pairs, (level.tile_heights, lambda c: splats_of(level, c))
    ):
        np.testing.assert_array_equal(read(one).take(-1, axis), read(other).take(0, axis))


def test_a_wrapping_level_meets_itself(tmp_path):
    level = exported(lopsided("alpine", wrap=True), "unity", tmp_path)
    assert level.about["wrap"] == "both"
    assert level.about["horizon"] is None
    for values in (level.joined(level.tile_heights), level.joined(lambda c: splats_of(level, c))):
        np.testing.assert_array_equal(values[0], values[-1])
        np.testing.assert_array_equal(values[:, 0], values[:, -1])


def test_the_layers_blend_to_the_colours_of_the_world(level):
    world, layers = lopsided(resolution=129), level.about["terrain"]["layers"]
    weights = level.joined(lambda chunk: splats_of(level, chunk), overlap=1)
    assert (weights.sum(axis=2) == 255).all()
    means = [to_linear(level.image(each["albedo"])).mean(axis=(0, 1)) for each in layers]
    blended = to_srgb(weights[..., : len(layers)] / 255 @ means)[..., :3]
    at = np.mgrid[0:128:127j, 0:128:127j]
    wanted = between(to_linear(world.fields["colour"]), at)
    dry = between(world.fields["water_depth"], at) == 0
    assert abs(blended - to_srgb(wanted)[..., :3])[dry].mean() < 0.015
    rock = weights[..., [n for n, each in enumerate(layers) if "rock" in each["name"]]].sum(axis=2)
    bare = world.fields["rock"] * (1 - world.fields["snow"])
    assert bare.max() > 0.9
    np.testing.assert_allclose(rock / 255, between(bare, at), atol=0.01)


def test_layer_textures_tile(level):
    for layer, kind in product(level.about["terrain"]["layers"], ("albedo", "normal")):
        image = level.image(layer[kind]).astype(float)
        for lines in (image, image.swapaxes(0, 1)):
            steps = abs(np.diff(lines, axis=0)).mean(axis=(1, 2))
            assert 0 < abs(lines[0] - lines[-1]).mean() <= 1.1 * steps.max(), layer["name"]


def test_the_maps_have_north_up_and_unitys_axes(level):
    world, terrain = lopsided(resolution=129), level.about["terrain"]
    normals = normals_in_unity(world)
    np.testing.assert_allclose(
        level.image(terrain["maps"]["normal"]) / 127.5 - 1, normals, atol=0.02
    )
    steepness = level.image(terrain["maps"]["steepness"]) / 255 * 90
    np.testing.assert_allclose(steepness, np.degrees(np.arccos(normals[..., 1])), atol=0.5)
    dry = world.fields["water_depth"] == 0
    assert (level.image(terrain["maps"]["colour"]) == world.fields["colour"])[dry].all()
    grass = next(each for each in terrain["densities"] if each["species"] == "grass")
    grey = level.image(grass["file"])
    assert grass["detail_share"] > 0.9
    assert grey.max() > 128
    assert not grey[world.fields["water_depth"] > 1].any()


def test_every_plant_stands_in_its_tile_and_on_it(level):
    world, heights = lopsided(resolution=129), level.joined(level.tile_heights, overlap=1)
    for species, rows in world.scatter.items():
        x, y, z, yaw, scale = rows.T
        found = matched(level.plants(species), wanted := np.c_[x, z, y, scale, yaw])
        np.testing.assert_allclose(found[:, :4], wanted[:, :4], atol=level.step_m)
        # Unity turns clockwise from above.
        turns = np.exp(-2j * np.pi * found[:, 4]), np.exp(1j * wanted[:, 4])
        np.testing.assert_allclose(*turns, atol=1e-3)
    assert sum(chunk["instance_count"] for chunk in level.chunks) == world.instance_count > 300
    for chunk in level.chunks:
        rows = level.instances(chunk)
        assert (rows[:, [0, 2]] // level.about["chunk_m"] == [chunk["column"], chunk["row"]]).all()
        # Unity folds each cell from its south-west corner to its north-east one.
        (u, v), (x, z) = np.modf(rows[:, [0, 2]].T / world.cell_m)
        x, z, low, high = x.astype(int), z.astype(int), np.minimum(u, v), np.maximum(u, v)
        side = np.where(u > v, heights[z, x + 1], heights[z + 1, x])
        ground = (1 - high) * heights[z, x] + (high - low) * side + low * heights[z + 1, x + 1]
        np.testing.assert_allclose(rows[:, 1], ground, atol=level.step_m, rtol=0)


def test_prototypes_get_coarser_and_stand_on_the_origin(level):
    assert not validator_complaints(level.folder)
    for prototype in level.about["prototypes"]:
        meshes = [level.mesh(entry) for (entry,) in prototype["lods"]]
        counts = [len(mesh.faces) for mesh in meshes]
        assert counts == sorted(counts, reverse=True)
        assert counts[0] > counts[2]
        assert all(mesh.vertices[:, 1].min() <= 0.01 < mesh.vertices[:, 1].max() for mesh in meshes)
    assert all(
        each["collider"] for each in level.prototypes("broadleaf") + level.prototypes("rock")
    )
    assert not any(each["collider"] for each in level.prototypes("grass"))


def test_water_lies_where_the_world_has_it(level):
    world = lopsided(resolution=129)
    for kind, wet in (
        ("sea", world.fields["height"] < 0),
        ("fresh_water", world.fields["water_kind"] > 1),
    ):
        meshes = [level.mesh(chunk[kind]) for chunk in level.chunks if chunk[kind]]
        x, y, z = np.concatenate([mesh.vertices for mesh in meshes]).T
        cells = np.rint(z / world.cell_m).astype(int), np.rint(x / world.cell_m).astype(int)
        covered = np.zeros_like(wet)
        covered[cells] = True
        # A narrow stream runs between the samples, and lower than the maps' wider one.
        is_narrow = ndimage.maximum_filter(world.arrays["base.dry_bed"], 3) * (kind != "sea") > 0
        assert covered[wet & ~is_narrow].all()
        assert ndimage.binary_dilation(covered, np.ones((3, 3)))[wet].all()
        assert not covered[~ndimage.binary_dilation(wet, np.ones((3, 3)))].any()
        surface = 0 * y if kind == "sea" else world.fields["water_level"][cells]
        np.testing.assert_allclose(y[~is_narrow[cells]], surface[~is_narrow[cells]], atol=0.11)
        above_m = y - Lattice(world.fields["height"], world.cell_m).heights(x, z)
        assert kind == "sea" or 0 < np.quantile(above_m[is_narrow[cells]], 0.75) < 1
        assert all((mesh.face_normals()[:, 1] > 0).all() for mesh in meshes)
    assert np.ptp(level.mesh(level.about["horizon"]).vertices[:, 0]) > 50 * world.grid.size_m


def test_the_manifest_carries_every_feature_and_a_start_on_dry_land(tmp_path, monkeypatch):
    world = lopsided(resolution=129)
    features = world.features | {
        "paths": [{"kind": "road", "points": [[1, 2, 3], [4, 5, 6]], "width_m": 3}],
        "sites": [{"name": 'Søby "港"/1', "position": [7, 8, 9]}],
    }
    monkeypatch.setattr(orogen.World, "features", features)
    about = exported(world, "unity", tmp_path).about
    assert about["format"] == 1
    assert features["rivers"]
    assert about["features"].keys() == features.keys()
    for name, listed in features.items():
        for given, found in zip(listed, about["features"][name], strict=True):
            places = given.keys() & {"points", "position", "outlet"}
            assert found == given | {k: np.array(given[k])[..., [0, 2, 1]].tolist() for k in places}
    x, y, z = about["start"]["position"]
    cell = round(z / world.cell_m), round(x / world.cell_m)
    assert y == world.fields["height"][cell] > 0
    assert not world.fields["water_depth"][cell]
    yaw, ahead_m = np.radians(about["start"]["yaw_degrees"]), np.arange(10, 200, 10)
    ahead = np.array([z + ahead_m * np.cos(yaw), x + ahead_m * np.sin(yaw)]) / world.cell_m
    assert (between(world.fields["height"], ahead) - y < 2 + 0.2 * ahead_m).all()


def test_holes_are_where_the_mask_is_black_and_nothing_stands_in_them(tmp_path):
    mask = np.full((64, 64), 255, np.uint8)
    mask[10:40, 36:50] = 0
    Image.fromarray(mask).save(tmp_path / "holes.png")
    world = lopsided()
    level = exported(world, "unity", tmp_path / "out", hole_mask=tmp_path / "holes.png")
    ground = level.joined(lambda chunk: level.image(chunk["holes"]))
    np.testing.assert_array_equal(ground, mask[::-1])
    rows = np.concatenate([level.instances(chunk) for chunk in level.chunks])
    assert 0 < len(rows) < world.instance_count
    assert ground[tuple((rows[:, [2, 0]] // world.cell_m).astype(int).T)].all()


def test_a_map_of_any_shape_keeps_its_samples_and_ends_in_holes(tmp_path):
    Image.fromarray(hills(3, 45, 70).astype(np.float32)).save(tmp_path / "land.tif")
    world = orogen.generate(heightmap=tmp_path / "land.tif", settings={"scatter.limit": 50})
    level, (rows, columns) = exported(world, "unity", tmp_path / "out"), world.grid.shape
    assert (rows, columns, level.about["rows"], level.about["columns"]) == (45, 70, 2, 3)
    heights = level.joined(level.tile_heights, overlap=1)[:rows, :columns]
    np.testing.assert_allclose(heights, world.fields["height"], atol=level.step_m, rtol=0)
    ground = level.joined(lambda chunk: level.image(chunk["holes"])) > 0
    assert ground[: rows - 1, : columns - 1].all()
    assert ground.sum() == (rows - 1) * (columns - 1)


def test_a_stored_world_folder_becomes_a_level(tmp_path):
    shutil.unpack_archive(ROOT / "tests/stored/world-1-smooth.zip", tmp_path / "world")
    world = orogen.load(tmp_path / "world")
    level, (rows, columns) = exported(world, "unity", tmp_path), world.grid.shape
    heights = level.joined(level.tile_heights, overlap=1)[:rows, :columns]
    np.testing.assert_allclose(heights, world.fields["height"], atol=level.step_m, rtol=0)
    assert sum(chunk["instance_count"] for chunk in level.chunks) == world.instance_count
