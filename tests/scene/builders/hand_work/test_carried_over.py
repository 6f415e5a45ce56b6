"""Hand work on the terrain's mesh outlasts Generate."""

import io

import numpy as np
import pytest
from editing import generate, select
from handiwork import (
    RED,
    away,
    centres,
    coloured_points,
    dig,
    is_open,
    kept,
    raise_with_multires,
    read,
    shown,
    spray,
)
from PIL import Image
from support import ROOT, data_blocks, vertices
from surfaces import area_from_above, reopened

import orogen
from orogen.generators.core.srgb import to_bytes, to_linear
from orogen.operators.status import STATUS

KINDS = {
    "FLOAT": ("value", 1, "f"),
    "FLOAT2": ("vector", 2, "f"),
    "FLOAT_VECTOR": ("vector", 3, "f"),
    "FLOAT_COLOR": ("color", 4, "f"),
    "BYTE_COLOR": ("color_srgb", 4, "f"),
    "QUATERNION": ("value", 4, "f"),
    "FLOAT4X4": ("value", 16, "f"),
    "BOOLEAN": ("value", 1, "?"),
    "INT8": ("value", 1, "b"),
    "INT": ("value", 1, "i"),
    "INT32_2D": ("value", 2, "i"),
}


@pytest.fixture
def terrain(blender, sidebar):
    sidebar.erosion.strength = 0
    return generate(blender, resolution=33)


@pytest.fixture(params=["lattice", "low-poly", "chunks"])
def any_terrain(request, blender, sidebar, monkeypatch):
    sidebar.erosion.strength = 0
    if request.param == "low-poly":
        sidebar.mesh.style = "low-poly"
    if request.param == "chunks":
        from orogen.generators.views.chunks import Detail

        monkeypatch.setattr("orogen.generators.views.chunks.WHOLE_UP_TO", 33)
        monkeypatch.setattr("orogen.operators.generation.detail_for", lambda *_: Detail(3000))
    made = generate(blender)
    assert ("orogen_chunk" in made.data.attributes) == (request.param == "chunks")
    return made


def fill_with_noise(terrain):
    mesh, random = terrain.data, np.random.default_rng(1)
    for domain in ("POINT", "EDGE", "FACE", "CORNER"):
        for kind in KINDS:
            mesh.attributes.new(f"{kind} {domain}", kind, domain)
    for name, kind, domain in (
        ("sharp_edge", "BOOLEAN", "EDGE"),
        ("material_index", "INT", "FACE"),
    ):
        mesh.attributes.new(name, kind, domain)
    for name in list(users_data(terrain)):
        part, width, dtype = KINDS[(attribute := mesh.attributes[name]).data_type]
        values = random.random(len(attribute.data) * width) * (1 if dtype == "f" else 2)
        attribute.data.foreach_set(part, (values if dtype == "f" else values // 1).astype(dtype))
    for name in ("slope", "first"):
        group = terrain.vertex_groups.new(name=name)
        for index in range(0, len(mesh.vertices), 3):
            group.add([index], random.random(), "REPLACE")
    terrain.vertex_groups.new(name="empty")
    terrain.vertex_groups["first"].lock_weight, terrain.vertex_groups.active_index = True, 0
    mesh.uv_layers.active = mesh.uv_layers["FLOAT2 CORNER"]
    mesh.color_attributes.active_color_name = "BYTE_COLOR CORNER"


def users_data(terrain):
    mesh, own = terrain.data, ("UVMap", "sharp_edge", "material_index")
    attributes = (each for each in mesh.attributes if " " in each.name or each.name in own)
    found = {e.name: read(e.data, *KINDS[e.data_type]).tobytes() for e in attributes}
    if groups := terrain.vertex_groups:
        found["weights"] = [[(e.group, e.weight) for e in v.groups] for v in mesh.vertices]
        found["groups"] = [(each.name, each.lock_weight) for each in groups], groups.active_index
        found["active"] = mesh.uv_layers.active.name, mesh.color_attributes.active_color_name
    return found


def differences(one, other):
    return [name for name in one.keys() | other.keys() if one.get(name) != other.get(name)]


def test_every_kind_of_data_returns_exactly_on_new_land_and_from_other_resolutions(
    blender, terrain, tmp_path
):
    fill_with_noise(terrain)
    before = users_data(terrain)
    for change in ({"seed": 5}, {"preset": "alpine", "resolution": 33}):
        assert differences(users_data(generate(blender, **change)), before) == []
    for resolution in (17, 50):
        assert not generate(blender, resolution=resolution).data.validate()
        reopened(blender, tmp_path)
    assert differences(users_data(generate(blender, resolution=33)), before) == []
    assert not kept(blender)


def test_data_keeps_its_place_at_a_new_resolution(blender, terrain):
    mesh = terrain.data
    mesh.materials.append(blender.data.materials.new("Mine"))
    mesh.polygons.foreach_set("material_index", (centres(mesh)[:, 0] > 0).astype("i"))
    mesh.attributes.new("east", "FLOAT", "POINT").data.foreach_set("value", vertices(mesh)[:, 0])
    label = mesh.attributes.new("label", "STRING", "FACE").data[0]
    label.value = text = b"here" if isinstance(label.value, bytes) else "here"
    mesh.uv_layers["UVMap"].uv.foreach_set("vector", 9 * vertices(mesh)[corners(mesh), :2].ravel())
    terrain.vertex_groups.new(name="north").add(range(17 * 33, 33 * 33), 1, "REPLACE")
    mesh.edges.foreach_set("use_seam", on_equator(mesh))
    mesh = generate(blender, resolution=129).data
    points = vertices(mesh)
    np.testing.assert_allclose(read(mesh.attributes["east"].data, "value"), points[:, 0], atol=0.01)
    uvs = read(mesh.uv_layers["UVMap"].uv, "vector", 2)
    np.testing.assert_allclose(uvs, 9 * points[corners(mesh), :2], atol=0.1)
    assert (read(mesh.polygons, "material_index", dtype="i") == (centres(mesh)[:, 0] > 0)).all()
    assert mesh.materials[1].name == "Mine"
    assert sum(each.value == text for each in mesh.attributes["label"].data) == 16
    assert (read(mesh.edges, "use_seam", dtype="?") == on_equator(mesh)).all()
    weights = [sum(each.weight for each in vertex.groups) for vertex in mesh.vertices]
    np.testing.assert_allclose(weights, (points[:, 1] / (5000 / 32)).clip(0, 1), atol=1e-4)


def corners(mesh):
    return read(mesh.loops, "vertex_index", dtype="i")


def on_equator(mesh):
    return (abs(vertices(mesh)[read(mesh.edges, "vertices", 2, "i"), 1]) < 1).all(axis=1)


def test_work_from_several_resolutions_adds_up(blender, terrain):
    fine = spray(generate(blender, resolution=65).data, 120)
    dig(terrain.data, 70, y=740)
    faces = len(terrain.data.polygons)
    assert is_open(blender, generate(blender, resolution=17), y=740)
    spray(terrain.data, 700, x=-1500, y=-1500)
    dig(terrain.data, 200, x=1400, y=1400)
    points, colours = coloured_points(generate(blender, resolution=65).data)
    is_red, is_first = (colours == RED).all(axis=1), away(points) < 1000
    assert is_red[is_first].sum() == fine.sum()
    assert is_red[away(points, -1500, -1500) < 200].all()
    assert len(terrain.data.polygons) == faces - 16


def test_paint_and_holes_stay_while_the_land_changes(blender, sidebar, any_terrain):
    mesh = any_terrain.data
    dig(mesh, kind="VERTS")
    share, faces = spray(mesh, 700), len(mesh.polygons)
    sidebar.colour.greenery = 0, 0, 1
    painted = coloured_points(generate(blender).data)[1]
    assert len(mesh.polygons) == faces
    assert (painted[share == 1] == RED).all()
    plain = coloured_points(generate(blender, drop={"paint"}).data)[1]
    np.testing.assert_array_equal(painted[share == 0], plain[share == 0])
    assert not (plain == RED).all(axis=1).any()
    spray(mesh, 700)
    for change in ({"seed": 4}, {"resolution": 97}):
        points, colours = coloured_points(generate(blender, **change).data)
        np.testing.assert_allclose(colours[away(points) < 350] - RED, 0, atol=1e-5)
        assert (abs(colours[away(points) > 1100] - RED).max(axis=1) > 0.1).all()
        assert is_open(blender, any_terrain)
        assert away(centres(mesh), -900, 700).min() < 700
        assert not mesh.validate()
    assert not is_open(blender, generate(blender, drop={"holes"}))
    assert not kept(blender)


def test_the_soft_edge_of_a_stroke_takes_the_new_colours(blender, sidebar, terrain):
    share = spray(generate(blender, resolution=65).data, 900, soft_m=700)[:, None]
    for greenery in ((0, 0, 1), (1, 1, 0)):
        sidebar.colour.greenery = greenery
        painted = coloured_points(generate(blender).data)[1]
    plain = coloured_points(generate(blender, drop={"paint"}).data)[1]
    np.testing.assert_allclose(painted, plain * (1 - share) + RED * share, atol=0.01)


def test_paint_reaches_the_texture(blender, terrain):
    spray(terrain.data)
    for resolution in (33, 65):
        mesh = generate(blender, resolution=resolution).data
        pixels = np.asarray(Image.open(io.BytesIO(mesh["orogen_texture"].packed_file.data)))
        wanted = to_bytes(coloured_points(mesh)[1][:, :3])
        np.testing.assert_allclose(pixels[::-1].reshape(-1, 3), wanted, atol=1)
        assert (wanted == to_bytes(RED[:3])).all(axis=1).any()


def test_sideways_sculpting_does_not_shift_the_rest(blender, terrain):
    dig(terrain.data, kind="VERTS")
    fill_with_noise(terrain)
    before, points = users_data(terrain), vertices(terrain.data)
    points += np.float32([40, 0, 90]) * (1 - away(points)[:, None] / 800).clip(0)
    terrain.data.vertices.foreach_set("co", points.ravel())
    assert differences(users_data(generate(blender)), before) == []
    assert not kept(blender)


@pytest.mark.parametrize(("mode", "resolution"), [("SIMPLE", 17), ("CATMULL_CLARK", 49)])
def test_multires_sculpting_follows_the_ground(blender, terrain, mode, resolution):
    raise_with_multires(blender, terrain, mode, levels=2)
    before, blocks = vertices(shown(blender, terrain).data), data_blocks(blender)
    np.testing.assert_array_equal(vertices(shown(blender, generate(blender)).data), before)
    for change in ({"seed": 3}, {"resolution": resolution}):
        points = vertices(shown(blender, generate(blender, **change)).data)
        terrain.modifiers["Multires"].show_viewport = False
        plain = terrain.modifiers.new("Plain", "SUBSURF")
        plain.subdivision_type, plain.levels, plain.quality = mode, 2, 4
        ground = vertices(shown(blender, terrain).data)
        terrain.modifiers.remove(plain)
        terrain.modifiers["Multires"].show_viewport = True
        ground[:, 2] += 300 * (1 - away(ground) / 700).clip(0)
        np.testing.assert_allclose(points, ground, atol=0.05 if "seed" in change else 10)
    assert data_blocks(blender) == blocks


def test_undo_returns_to_the_hand_work_and_generate_keeps_it_again(blender, terrain):
    painted = spray(terrain.data).sum()
    dig(terrain.data)
    terrain.data.update()
    blender.ops.ed.undo_push(message="Paint")
    blender.ops.orogen.generate("EXEC_DEFAULT", True, resolution=17, drop={"paint", "holes"})
    blender.ops.ed.undo()
    terrain = generate(blender, seed=2)
    assert (coloured_points(terrain.data)[1] == RED).all(axis=1).sum() == painted
    assert is_open(blender, terrain)


@pytest.mark.parametrize("name", ["smooth", "low-poly"])
def test_paint_and_holes_in_a_file_of_the_first_release_are_found(blender, name):
    blender.ops.wm.open_mainfile(filepath=str(ROOT / f"tests/stored/scene-1-{name}.blend"))
    select(blender, terrain := blender.data.objects["Orogen Terrain"])
    size_m = terrain.dimensions.x
    dig(terrain.data, size_m / 12, x=-size_m / 5, y=0)
    spray(terrain.data, size_m / 8, x=0, y=0)
    blender.context.scene.orogen.colour.greenery = 0, 0, 1
    points, painted = coloured_points(generate(blender).data)
    assert is_open(blender, terrain, -size_m / 5, 0)
    assert (painted[away(points, 0, 0) < size_m / 9] == RED).all()
    plain = coloured_points(generate(blender, drop={"paint"}).data)[1]
    is_far = away(points, 0, 0) > size_m / 6
    np.testing.assert_array_equal(painted[is_far], plain[is_far])
    assert not kept(blender)


def test_add_to_scene_keeps_hand_work_on_the_mesh(blender, terrain):
    spray(terrain.data)
    dig(terrain.data)
    orogen.add_to_scene(orogen.generate(resolution=65, settings={"erosion.strength": 0}))
    points, colours = coloured_points(terrain.data)
    np.testing.assert_allclose(colours[away(points) < 300] - RED, 0, atol=1e-5)
    assert is_open(blender, terrain)


def test_hand_work_is_scaled_with_the_map(blender, sidebar, terrain):
    dig(terrain.data)
    sidebar.shape.size_m *= 2
    assert is_open(blender, generate(blender, resolution=65), -1800, 1400)
    assert "scaled" in STATUS.message


def test_a_fill_in_nearly_the_lands_own_colour_is_paint_too(blender, any_terrain):
    colours = coloured_points(any_terrain.data)[1]
    fill = to_linear(to_bytes(colours[len(colours) // 2, :3]) + np.uint8([3, 0, 5]))
    share = spray(any_terrain.data, 900, colour=fill)
    blender.context.scene.orogen.colour.greenery = 0, 0, 1
    assert (coloured_points(generate(blender).data)[1][share == 1] == fill).all()


def test_a_detail_box_refines_the_land_around_a_hole(blender, terrain):
    dig(terrain.data, 200, x=0, y=0)
    area = area_from_above(generate(blender).data)
    blender.ops.orogen.add_detail_box()
    blender.context.active_object.orogen_zoom = 2
    blender.context.view_layer.update()
    mesh = shown(blender, terrain).data
    assert len(mesh.polygons) > len(terrain.data.polygons)
    assert area_from_above(mesh) == pytest.approx(area, rel=1e-5)
    assert is_open(blender, terrain, 0, 0)
