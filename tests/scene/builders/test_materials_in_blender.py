"""The list of materials in a scene, and the node groups of all materials."""

import json
import shutil
from itertools import combinations

import numpy as np
import pytest
from editing import generate
from scipy import ndimage
from scipy.spatial import KDTree
from support import ROOT
from surfaces import evaluated
from texture_sets import save_map, write_rock_set

import orogen
from orogen.formats.textures.reading import read_texture_set
from orogen.generators.assets.paving import paving_texture
from orogen.generators.level.level import level_of
from orogen.scene.builders.materials import land, plants, water
from orogen.scene.builders.materials.groups import use_group
from orogen.scene.builders.materials.parts import Shading
from orogen.scene.builders.materials.texture_sets import add_set
from orogen.scene.data.nodes import node_size, wire
from orogen.scene.data.parts import shared_material

PIXELS = 128
MOSS = {"name": "Moss", "colour": "#10e020", "slope_degrees": [0, 10]}


@pytest.fixture(scope="module")
def bare():
    return orogen.generate("fjords", resolution=33, settings={"scatter.limit": 0})


@pytest.fixture
def rock(tmp_path):
    folder = write_rock_set(tmp_path / "private/granite", 128)
    return {"name": "Rock", "replaces": "rock", "textures": str(folder)}


def show(base, *materials, new=False):
    world = orogen.generate(base=base, settings={"materials": materials})
    return orogen.add_to_scene(world, new=new)


def layers_of(terrain):
    """Return the labels of the materials' nodes that lead to the output, from the bottom up."""
    tree, found = terrain.active_material.node_tree, []
    node = tree.get_output_node("ALL").inputs[0].links[0].from_node.inputs[1].links[0].from_node
    while "Under" in node.inputs:
        found.insert(0, node.label)
        node = node.inputs["Under"].links[0].from_node
    assert node.type == "MIX_SHADER"
    return found


def rendered(blender, tmp_path, target, normal, width_m, pixels=PIXELS):
    """Return linear RGB, seen squarely along a normal, with the horizon level."""
    from mathutils import Vector

    scene = blender.context.scene
    scene.camera = camera = blender.data.objects.new("Eye", blender.data.cameras.new("Eye"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", width_m
    camera.location = Vector(target) + Vector(normal)
    camera.rotation_euler = Vector(normal).to_track_quat("Z", "Y").to_euler()
    scene.render.engine, scene.render.filepath = "CYCLES", str(tmp_path / "seen.exr")
    scene.render.resolution_x = scene.render.resolution_y = pixels
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    scene.cycles.max_bounces = 0
    blender.ops.render.render(write_still=True)
    return np.reshape(blender.data.images.load(scene.render.filepath).pixels[:], (pixels, -1, 4))[
        ..., :3
    ]


def on_a_slope(blender, tmp_path, output, slope, bearing, tiles):
    """Render one output of the set in `tmp_path` on a plane. Return that, and the plane's axes."""
    from mathutils import Vector

    textures, shading = read_texture_set(str(tmp_path / "set"), 2048), Shading("Probe")
    group = add_set(textures, textures.images)
    outputs = use_group(shading, group, (*textures.mean, 1), 0, 1, 0, 0)
    value = outputs[0] if output == "Colour" else outputs[3] + 1
    material = shading.finish(wire(shading.tree, "ShaderNodeEmission", {0: value}))
    material.cycles.emission_sampling = "NONE"
    tilt, turn = np.radians([slope, bearing])
    normal = np.array([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)])
    turned = Vector(normal).to_track_quat("Z", "Y").to_matrix()
    blender.ops.mesh.primitive_plane_add(size=2 * tiles)
    blender.context.object.data.transform(turned.to_4x4())
    blender.context.object.data.materials.append(material)
    return rendered(blender, tmp_path, (0, 0, 0), normal, tiles), np.array(turned).T


def write_blotches(tmp_path):
    """Write a texture that is alike in all directions."""
    grey = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(128, 128)), 5, mode="wrap")
    save_map(tmp_path / "set/a_color.png", (0.5 + 0.12 * grey / grey.std()).clip(0, 1))


def test_a_texture_does_not_repeat(blender, tmp_path):
    write_blotches(tmp_path)
    seen = on_a_slope(blender, tmp_path, "Colour", 0, 0, tiles=8)[0][..., 1]
    likeness = np.fft.irfft2(abs(np.fft.rfft2(seen - seen.mean())) ** 2)
    likeness = np.roll(likeness / likeness[0, 0], (4, 4), (0, 1))
    likeness[:9, :9] = 0
    # Plain tiling gives 1 at every sixteenth pixel.
    assert seen.std() > 0.05 and likeness.max() < 0.2


@pytest.mark.parametrize(("slope", "bearing"), [(90, 45), (70, 200), (60, 22), (45, 300)])
def test_a_texture_does_not_stretch_on_a_cliff(blender, tmp_path, slope, bearing):
    write_blotches(tmp_path)
    seen = on_a_slope(blender, tmp_path, "Colour", slope, bearing, tiles=4)[0][..., 1]
    slopes = np.reshape(np.gradient(seen), (2, -1))
    least, most = np.sqrt(np.linalg.eigvalsh(np.cov(slopes)))
    # From above, the 70 degrees would stretch it 2.9 times, and triplanar mapping the 90 by 1.41.
    assert most / least < 1.3


@pytest.mark.parametrize(("slope", "bearing"), [(90, 0), (80, 135), (65, 250), (10, 270)])
def test_a_normal_map_leans_the_same_way_on_every_side(blender, tmp_path, slope, bearing):
    write_blotches(tmp_path)
    save_map(tmp_path / "set/a_nor_gl.png", np.full((8, 8, 3), (0.65, 0.7, 0.93)))
    seen, axes = on_a_slope(blender, tmp_path, "Normal", slope, bearing, tiles=2)
    np.testing.assert_allclose(axes @ (seen.mean(axis=(0, 1)) - 1), (0.3, 0.4, 0.87), atol=0.07)


def test_the_top_of_eight_materials_shows_and_lets_the_others_through(
    blender, bare, rock, tmp_path
):
    under = [rock | {"name": f"r{n}", "replaces": "anything", "size_m": n + 1} for n in range(7)]
    terrain = show(bare, *under, MOSS | {"slope_degrees": [0, 90], "height_m": [600, 9000]})
    blender.context.scene.collection.objects.link(
        blender.data.objects.new("Sun", blender.data.lights.new("Sun", "SUN"))
    )
    points, height = (
        terrain.data.vertices,
        (bare.fields["height"] * (bare.fields["water_depth"] == 0)).ravel(),
    )
    high, low = (
        rendered(blender, tmp_path, each.co, each.normal, 4, 16).mean(axis=(0, 1))
        for each in (points[int(height.argmax())], points[int(abs(height - 300).argmin())])
    )
    assert high[1] > 5 * high[0]
    assert 1.1 < low[0] / low[1] < 1.8


def test_the_list_is_followed_and_the_users_edits_stay(blender, bare, rock):
    terrain = show(bare)
    material, groups = terrain.active_material, blender.data.node_groups
    nodes, own = material.node_tree.nodes, len(material.node_tree.nodes)
    groups["Orogen Rock"].nodes.new("NodeFrame").name = "Mine"
    assert layers_of(show(bare, rock, MOSS)) == ["Rock", "Moss"]
    nodes["Material rock"].inputs["Fray"].default_value = 2
    groups["Granite Cliff"].nodes.new("NodeFrame").name = "Mine"
    assert layers_of(show(bare, MOSS, rock | {"size_m": 9})) == ["Moss", "Rock"]
    assert nodes["Material rock"].inputs["Fray"].default_value == 2
    assert nodes["Material rock"].inputs["Weight"].links[0].from_socket.name == "Material 2"
    assert nodes["Textures rock"].inputs["Size"].default_value == 9
    assert all("Mine" in groups[name].nodes for name in ("Orogen Rock", "Granite Cliff"))
    show(bare, MOSS, rock | {"textures": ""})
    assert all(each.is_linked for each in nodes["Textures rock"].outputs)
    assert layers_of(show(bare, MOSS | {"mute": True})) == []
    assert (terrain.active_material, len(nodes)) == (material, own)
    assert not [each for each in (*groups, *blender.data.images) if "Granite" in each.name]


def test_each_terrain_has_its_own_list(blender, bare, rock):
    terrains = show(bare, rock), show(bare, MOSS, new=True), show(bare, new=True)
    assert list(map(layers_of, terrains)) == [["Rock"], ["Moss"], []]


def test_a_material_from_an_earlier_release_takes_the_list(blender, bare, rock):
    blender.ops.wm.open_mainfile(filepath=str(ROOT / "tests/stored/scene-1-smooth.blend"))
    terrain = show(bare, rock, *({"name": str(n)} for n in range(7)))
    assert layers_of(terrain) == ["Rock", *"0123456"]
    nodes = terrain.active_material.node_tree.nodes[:]
    assert "My Edit" in [each.name for each in nodes]
    for each in nodes:
        nodes += each.node_tree.nodes if each.type == "GROUP" else ()
    # EEVEE draws nothing with more. The colours are one, and a Texture Coordinate node reads UVs.
    read = {
        getattr(e, "attribute_name", e.type) for e in nodes if e.type in ("ATTRIBUTE", "TEX_COORD")
    }
    assert 1 + len(read) <= 14


def test_a_blend_generates_and_exports_without_the_source_files(blender, bare, rock, tmp_path):
    save_map(mask := tmp_path / "private/mask.png", np.eye(4))
    show(bare, MOSS, rock | {"mask": str(mask)})
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    shutil.rmtree(tmp_path / "private")
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    colour, surface = (blender.data.images[f"Granite Cliff {n}"] for n in ("Colour", "Surface"))
    assert [each.colorspace_settings.name for each in (colour, surface)] == ["sRGB", "Non-Color"]
    assert colour.size[0] == 128 and "private" not in colour.filepath
    assert layers_of(generate(blender)) == ["Moss", "Rock"]
    assert blender.ops.orogen.export(target="unity", directory=str(tmp_path / "level")) == {
        "FINISHED"
    }
    text = (tmp_path / "level/level.json").read_text()
    assert "private" not in text
    assert (tmp_path / "level" / json.loads(text)["terrain"]["layers"][-1]["mask"]).is_file()


def test_nodes_run_from_left_to_right_without_overlaps(blender, bare, rock):
    show(bare, rock, MOSS)
    blocks = (
        land.ground_material,
        water.water_material,
        water.calm_water_material,
        plants.plant_material,
    )
    materials = [shared_material(each).node_tree for each in blocks]
    groups = [
        each for each in blender.data.node_groups if each.type == "SHADER" and each.name[0] != "."
    ]
    assert max(len(each.nodes) for each in materials) < 22
    assert max(len(each.nodes) for each in groups) < 45
    assert [each.name for each in groups if not each.description] == []
    for tree in (*materials, *groups):
        assert all(e.from_node.location.x < e.to_node.location.x for e in tree.links), tree
        boxes = [(*(each.location * 1), *node_size(each)) for each in tree.nodes]
        for (x, y, w, h), (u, v, s, t) in combinations(boxes, 2):
            assert x + w <= u or u + s <= x or y - h >= v or v - t >= y, tree


def test_caves_take_the_rock_and_meet_the_land_without_a_seam(rock):
    from orogen.generators.views.display import display_of
    from orogen.generators.views.materials import WEIGHTS

    settings = {"scatter.limit": 0, "materials": [rock]}
    display = display_of(orogen.generate("sea-arches", resolution=129, settings=settings))
    (mesh, seam, _), land = display.caves, display.land
    paint, cover, _ = mesh.attributes[WEIGHTS[0]].T
    np.testing.assert_allclose(paint, mesh.colours[:, :3].sum(axis=1), atol=1e-6)
    is_carved = mesh.attributes["orogen_change"] == 1
    np.testing.assert_allclose(
        cover[is_carved], mesh.attributes["orogen_rock"][is_carved], atol=0.01
    )
    assert cover[is_carved].mean() > 0.5
    away_m, nearest = KDTree(land.vertices).query(mesh.vertices[seam])
    own = land.attributes[WEIGHTS[0]][nearest[away_m < 0.01], 1]
    assert len(own) > 10
    np.testing.assert_allclose(cover[seam][away_m < 0.01], own, atol=0.01)


def test_a_road_takes_its_material_in_the_scene_and_in_an_export(blender, rock):
    road = {"kind": "road", "lines": [[-300, -500], [200, -450]], "max_grade": 0.3}
    settings = {"layers": [road], "materials": [MOSS, rock | {"name": "Setts", "replaces": "road"}]}
    world = orogen.generate("island", resolution=65, settings=settings | {"scatter.limit": 0})
    orogen.add_to_scene(world)
    mesh = blender.data.objects["Orogen Pavement"].data
    assert mesh.materials[0].node_tree.nodes["Material setts"].outputs[0].is_linked
    covers = np.array([each.vector[1] for each in mesh.attributes["orogen_materials_1"].data])
    # The roadway has it, and the shoulders and banks do not.
    assert set(covers) == {0, 1}
    parts = [part for each in level_of(world).scenery for part in each.model[0]]
    assert {len(each.texture) for each in parts} == {128, len(paving_texture())}


def test_a_detail_box_has_the_materials_on_its_finer_land(blender, bare, rock):
    terrain = show(bare, rock)
    blender.context.scene.orogen_view.detail_vertices = 2000
    assert blender.ops.orogen.add_detail_box() == {"FINISHED"}
    blender.context.view_layer.update()
    mesh = evaluated(blender, terrain)
    assert len(mesh.vertices) > len(terrain.data.vertices)
    paint, cover, _ = np.array(
        [each.vector for each in mesh.attributes["orogen_materials_1"].data]
    ).T
    colours = np.array([each.color[:3] for each in mesh.attributes["Colour"].data])
    np.testing.assert_allclose(paint, colours.sum(axis=1), atol=0.003)
    np.testing.assert_allclose(
        cover, [e.value for e in mesh.attributes["orogen_rock"].data], atol=0.01
    )
