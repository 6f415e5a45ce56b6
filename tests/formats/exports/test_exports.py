import json
import re

import numpy as np
import OpenEXR
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from support import data_blocks, vertices

import orogen
from orogen.formats.exports.quick_png import write_image
from orogen.generators.core.srgb import to_linear


def test_maps_have_north_up_and_the_heights_read_back(tmp_path, island):
    orogen.export(island, "maps", tmp_path)
    about, height = json.loads((tmp_path / "maps.json").read_text()), island.fields["height"]
    step_m = (about["white_m"] - about["black_m"]) / 65535
    levels = np.asarray(Image.open(tmp_path / "height.png"))[::-1]
    np.testing.assert_allclose(about["black_m"] + levels * step_m, height, atol=step_m)
    colour, water, normal = (
        np.asarray(Image.open(tmp_path / f"{name}.png"))[::-1]
        for name in ("colour", "water", "normal")
    )
    np.testing.assert_array_equal(colour, island.fields["colour"])
    np.testing.assert_array_equal(water > 0, island.fields["water_depth"] > 0)
    for name in ("flow", "wear", "deposit", "slope", "curvature", "water_depth"):
        black, white = about["spans"][name]
        read = (
            black + np.asarray(Image.open(tmp_path / f"{name}.png"))[::-1] * (white - black) / 65535
        )
        np.testing.assert_allclose(read, island.fields[name], atol=(white - black) / 60_000)
    assert (normal[..., 1][np.gradient(height, axis=0) > 1] < 128).all()
    table = np.loadtxt(tmp_path / "bush.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(table, island.scatter["bush"], atol=1e-3)
    again = orogen.generate(heightmap=tmp_path / "height.png")
    assert again.cell_m == pytest.approx(island.cell_m)
    np.testing.assert_allclose(again.fields["height"], height, atol=step_m)


@pytest.mark.parametrize("target", ["glb", "fbx"])
def test_a_model_reads_back_in_place_with_its_colours_and_plants(tmp_path, blender, target):
    world = orogen.generate(resolution=33, settings={"scatter.limit": 200, "scatter.rocks": 200})
    orogen.export(world, target, tmp_path)
    importer = blender.ops.import_scene.gltf if target == "glb" else blender.ops.import_scene.fbx
    importer(filepath=str(tmp_path / f"world.{target}"))
    objects = blender.data.objects
    mesh, placing = objects["terrain"].data, np.array(objects["terrain"].matrix_world)
    x, y, z = (vertices(mesh) @ placing[:3, :3].T + world.grid.centre_m).T
    cells = np.rint(y / world.cell_m).astype(int), np.rint(x / world.cell_m).astype(int)
    np.testing.assert_allclose(z, world.fields["height"][cells], atol=0.01)
    painted = mesh.color_attributes[0]
    owners = [loop.vertex_index for loop in mesh.loops] if painted.domain == "CORNER" else ...
    expected = to_linear(world.fields["colour"][cells])[owners]
    np.testing.assert_allclose([each.color for each in painted.data], expected, atol=0.01)
    assert {"sea", "fresh_water"} <= set(objects.keys())
    for species, rows in world.scatter.items():
        if not len(rows):
            assert species not in objects
            continue
        assert len(objects[species].children) == len(rows)
        copies = [objects[f"{species}_{number}"] for number in range(len(rows))]
        assert len({each.data for each in copies}) == 1
        for each, (*position, yaw, scale) in zip(copies, rows, strict=True):
            turn = [[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]]
            matrix = np.array(each.matrix_world)
            np.testing.assert_allclose(matrix[:3, :3], scale * np.array(turn), atol=0.01)
            np.testing.assert_allclose(matrix[:3, 3] + world.grid.centre_m, position, atol=0.01)


def test_exporting_and_rendering_leave_the_open_file_alone(tmp_path, blender):
    world = orogen.generate("low-poly-island", resolution=33)
    blender.ops.mesh.primitive_cube_add()
    blender.context.object.name = "rock"
    orogen.add_to_scene(world)
    before = data_blocks(blender)
    for target in ("glb", "fbx"):
        orogen.export(world, target, tmp_path)
    orogen.render(world, tmp_path / "a.png", size=(32, 18), samples=1)
    assert data_blocks(blender) == before
    assert np.asarray(Image.open(tmp_path / "a.png")).std() > 10


def test_each_height_file_reads_back_with_the_scale_that_is_given(tmp_path):
    world = orogen.generate(resolution=65, settings={"shape.length_m": 3000, "scatter.limit": 0})
    orogen.export(world, "maps", tmp_path)
    north_up, scale = world.fields["height"][::-1], (tmp_path / "scale.txt").read_text()

    def stated(label):
        return float(re.search(rf"{label} (-?\d+\.?\d*)", scale)[1])

    np.testing.assert_array_equal(Image.open(tmp_path / "height.tif"), north_up)
    exr = OpenEXR.File(str(tmp_path / "height.exr"))
    np.testing.assert_array_equal(exr.channels()["Y"].pixels, north_up)
    raw = np.fromfile(tmp_path / "height.raw", "<u2").reshape(int(stated("by")), -1)
    np.testing.assert_array_equal(raw, Image.open(tmp_path / "height.png"))
    in_unity = stated("Position Y:") + stated(", Y") * (raw / 65536)
    in_unreal = (stated("Location Z:") + stated("Scale Z:") * (raw - 32768.0) / 128) / 100
    for found in (in_unity, in_unreal):
        np.testing.assert_allclose(found, north_up, atol=np.ptp(north_up) / 65535)
    assert stated("X and Y:") / 100 == stated("spacing:") == pytest.approx(world.cell_m)
    for suffix in ("tif", "exr"):
        again = orogen.generate(heightmap=tmp_path / f"height.{suffix}")
        assert again.cell_m == pytest.approx(world.cell_m)
        np.testing.assert_allclose(again.fields["height"][::-1], north_up, atol=1e-3)


@given(
    arrays(np.uint8, st.tuples(*[st.integers(1, 9)] * 2, st.integers(2, 4)))
    | arrays(st.sampled_from([np.uint8, np.uint16]), st.tuples(*[st.integers(1, 9)] * 2))
)
def test_another_library_reads_any_exported_image_with_north_up(tmp_path_factory, pixels):
    write_image(path := tmp_path_factory.getbasetemp() / "any.png", pixels)
    np.testing.assert_array_equal(np.asarray(Image.open(path))[::-1], pixels)
