"""The Export button writes what the viewport shows."""

import json
from itertools import pairwise

import numpy as np
import pytest
from editing import generate, select
from levels import cells_of, matched
from PIL import Image
from readers import Level, validator_complaints
from support import ROOT, contents, data_blocks, vertices

import orogen
from orogen.generators.core.srgb import to_linear
from orogen.operators.status import STATUS


@pytest.fixture
def terrain(blender, sidebar):
    sidebar.scatter.limit, sidebar.scatter.rocks = 300, 200
    return generate(blender)


def export(blender, folder, target="unity"):
    assert blender.ops.orogen.export(target=target, directory=str(folder)) == {"FINISHED"}
    return Level(folder)


def part(blender, name):
    return blender.data.objects[f"Orogen {name}"]


def in_level(level, points):
    """Return points of the terrain's space in Unity's coordinates."""
    return (points + np.r_[level.about["size_m"], 0] / 2)[:, [0, 2, 1]]


def drawn_copies(blender, level, points):
    """Return where the viewport draws a species, and the vertices of each copy."""
    found = []
    for each in blender.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance and each.parent.original == points and each.object.type == "MESH":
            matrix = np.array(each.matrix_world)
            shape = vertices(each.object.data) @ matrix[:3, :3].T + matrix[:3, 3]
            found.append(in_level(level, shape))
    return found


def placed_copies(level, species, detail=0):
    """Return the vertices of each copy, as Unity places them."""
    for x, y, z, scale, turns, number in level.plants(species):
        pieces = level.about["prototypes"][int(number)]["lods"][detail]
        shape = np.concatenate([level.mesh(each).vertices for each in pieces])
        cos, sin = np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)
        yield scale * shape @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]) + [x, y, z]


def assert_same_copies(blender, level, species, detail=0):
    drawn, placed = (
        np.array([np.r_[shape.min(axis=0), shape.max(axis=0)] for shape in shapes])
        for shapes in (
            drawn_copies(blender, level, part(blender, species.title())),
            placed_copies(level, species, detail),
        )
    )
    assert len(drawn) > 5
    np.testing.assert_allclose(matched(placed, drawn), drawn, atol=0.01)


@pytest.mark.parametrize(("preset", "target"), [("island", "unity"), ("low-poly-island", "glb")])
def test_an_untouched_terrain_exports_as_its_recipe_does(blender, tmp_path, preset, target):
    settings = {"scatter.limit": 300, "scatter.rocks": 200}
    world = orogen.generate(preset, resolution=65, settings=settings)
    orogen.add_to_scene(world)
    before = data_blocks(blender)
    level = export(blender, tmp_path / "button/level", target)
    assert data_blocks(blender) == before
    assert STATUS.message.endswith(" s.")
    orogen.export(world, target, tmp_path / "script/level", settings={"export.whole": False})
    other = Level(tmp_path / "script/level")
    assert level.about == other.about
    for name in ("terrain", "maps", "textures"):
        written = (list(contents(each.folder / name).values()) for each in (level, other))
        assert sorted(next(written)) == sorted(next(written))
    entries = [
        e for c in level.chunks for e in (*c.get("lods", ()), c["sea"], c["fresh_water"]) if e
    ]
    for entry in entries + [e for each in level.about["prototypes"] for (e,) in each["lods"]]:
        one, two = level.mesh(entry), other.mesh(entry)
        # Rounding moves a tiny leaf's normal further, and the depth over a steep facet.
        for tolerance, table in (
            (5e-3, lambda m: np.c_[m.vertices, m.colours][m.faces]),
            (5e-2, lambda m: np.hstack([m.normals, *m.uvs])[m.faces]),
        ):
            np.testing.assert_allclose(
                table(one), table(two), atol=tolerance, err_msg=entry["name"]
            )
    for chunk in level.chunks:
        np.testing.assert_allclose(level.instances(chunk), other.instances(chunk), atol=2e-3)
    # Without a camera, the viewport draws the coarsest models.
    assert_same_copies(blender, level, "rock", detail=2)


def test_sculpting_modifiers_paint_and_deleted_faces_arrive(blender, terrain, tmp_path):
    import bmesh

    shown = vertices(mesh := terrain.data).reshape(65, 65, 3)
    shown[20:40, 36:44, 2] += 150
    mesh.vertices.foreach_set("co", shown.ravel())
    for index in np.arange(65 * 65).reshape(65, 65)[24:28, 20:26].flat:
        mesh.color_attributes["Colour"].data[index].color = (0.8, 0, 0.8, 1)
    editable = bmesh.new()
    editable.from_mesh(mesh)
    editable.faces.ensure_lookup_table()
    bmesh.ops.delete(editable, geom=[editable.faces[40 * 64 + 22]], context="FACES_ONLY")
    editable.to_mesh(mesh)
    lift = terrain.modifiers.new("Lift", "DISPLACE")
    lift.direction, lift.mid_level, lift.strength = "Z", 0, 7
    level, wanted = export(blender, tmp_path / "terrain"), shown[..., 2] + 7
    (tile,) = level.chunks
    np.testing.assert_allclose(level.tile_heights(tile), wanted, atol=level.step_m, rtol=0)
    assert np.argwhere(level.image(tile["holes"]) == 0).tolist() == [[40, 22]]
    weights = np.concatenate([level.image(name)[25, 22] for name in tile["splats"]])
    albedo = level.image(level.about["terrain"]["layers"][weights.argmax()]["albedo"])
    np.testing.assert_allclose(to_linear(albedo).mean(axis=(0, 1))[:3], [0.8, 0, 0.8], atol=0.1)
    x, y, z = level.instances(tile)[:, :3].T / [
        [level.about["cell_m"]],
        [1],
        [level.about["cell_m"]],
    ]
    raised = (abs(z - 29.5) < 9.5) & (abs(x - 39.5) < 3.5)
    assert raised.any()
    assert (y[raised] > 150).all()
    level = export(blender, tmp_path / "meshes", "glb")
    land = level.mesh(level.chunks[0]["lods"][0])
    cells = cells_of(orogen.generate(resolution=65), land.vertices)
    np.testing.assert_allclose(land.vertices[:, 1], wanted[cells], atol=0.01)
    assert len(land.faces) == 2 * (64 * 64 - 1)
    assert (abs(land.colours - [0.8, 0, 0.8, 1]).max(axis=1) < 0.01).sum() == 4 * 6
    np.testing.assert_array_equal(vertices(mesh), shown.reshape(-1, 3))


def test_edits_to_low_poly_facets_arrive(blender, tmp_path):
    terrain = generate(blender, preset="low-poly-island", resolution=65)
    terrain.data.vertices[2000].co.z = 900
    for corner in terrain.data.polygons[5].loop_indices:
        terrain.data.color_attributes["Colour"].data[corner].color = (1, 0, 1, 1)
    level = export(blender, tmp_path, "glb")
    meshes = [level.mesh(chunk["lods"][0]) for chunk in level.chunks]
    table = np.concatenate([np.c_[mesh.vertices, mesh.colours] for mesh in meshes])
    summit = in_level(level, vertices(terrain.data)[2000:2001])[0]
    np.testing.assert_allclose(table[table[:, 1].argmax(), :3], summit, atol=0.01)
    assert (table[:, 3:] == [1, 0, 1, 1]).all(axis=1).sum() == 3


def test_moved_hidden_and_deleted_parts_arrive_so(blender, terrain, tmp_path):
    rock = part(blender, "Rock").data.vertices[0]
    rock.co = vertices(terrain.data)[33 * 65 + 30] + [0, 0, 40]
    part(blender, "Grass").hide_render = True
    blender.data.objects.remove(part(blender, "Fresh Water"))
    part(blender, "Sea").location.z = 12
    level = export(blender, tmp_path)
    (chunk,), wanted = level.chunks, in_level(level, vertices(terrain.data)[[33 * 65 + 30]])
    assert abs(level.plants("rock")[:, :3] - wanted).max(axis=1).min() < 0.01
    assert not level.prototypes("grass")
    assert not any(
        e["detail_share"] for e in level.about["terrain"]["densities"] if e["species"] == "grass"
    )
    assert chunk["fresh_water"] is None
    assert level.about["sea_level_m"] == 12
    assert (level.mesh(chunk["sea"]).vertices[:, 1] == 12).all()


def test_the_terrains_scale_arrives_and_its_place_does_not(blender, terrain, tmp_path):
    made = vertices(terrain.data)
    terrain.scale, terrain.location, terrain.rotation_euler.z = (0.5, 0.5, 2), (900, 0, 40), 1
    level = export(blender, tmp_path / "scaled")
    np.testing.assert_allclose(level.about["size_m"], np.ptp(made, axis=0)[:2] / 2, rtol=1e-6)
    np.testing.assert_allclose(
        level.tile_heights(level.chunks[0]).ravel(), 2 * made[:, 2], atol=level.step_m
    )
    wanted = in_level(level, vertices(part(blender, "Rock").data) * [0.5, 0.5, 2])
    np.testing.assert_allclose(matched(level.plants("rock"), wanted)[:, :3], wanted, atol=0.02)
    select(blender, terrain)
    blender.ops.object.transform_apply()
    again = export(blender, tmp_path / "applied")
    np.testing.assert_allclose(
        again.tile_heights(again.chunks[0]).ravel(), 2 * made[:, 2], atol=0.05
    )
    terrain.scale.x *= 2
    with pytest.raises(RuntimeError, match="stretched"):
        export(blender, tmp_path / "stretched")
    assert not (tmp_path / "stretched").exists()


def test_a_transform_that_is_applied_after_an_edit_of_every_vertex_arrives(
    blender, terrain, tmp_path
):
    wanted = vertices(terrain.data) + np.float32([0, 0, 3])
    terrain.data.vertices.foreach_set("co", wanted.ravel())
    terrain.scale, terrain.location.x = (2, 2, 2), 2500
    select(blender, terrain)
    blender.ops.object.transform_apply()
    level = export(blender, tmp_path)
    assert level.about["size_m"] == [10_000, 10_000]
    np.testing.assert_allclose(
        level.joined(level.tile_heights, overlap=1).ravel(), 2 * wanted[:, 2], atol=0.05
    )


def test_a_raised_sea_drowns_plants_and_grass_and_keeps_its_horizon(blender, terrain, tmp_path):
    part(blender, "Sea").location.z, terrain.data.vertices[30].co.z = 100, 120
    level = export(blender, tmp_path)
    (tile,), densities = level.chunks, level.about["terrain"]["densities"]
    assert 99.8 < level.instances(tile)[:, 1].min() < 120
    (grass,) = (level.image(each["file"]) for each in densities if each["species"] == "grass")
    assert 99.8 < level.tile_heights(tile)[grass > 0].min() < 120
    assert level.about["horizon"]


def test_a_duplicated_species_arrives_and_what_is_left_out_is_named(blender, terrain, tmp_path):
    rocks, conifers = part(blender, "Rock"), part(blender, "Conifer")
    terrain.users_collection[0].objects.link(rocks.copy())
    part(blender, "Sea").parent, terrain.data.vertices[0].co.x = None, -9000
    conifers.modifiers.clear()
    blender.context.scene.collection.children.link(hidden := blender.data.collections.new("Off"))
    terrain.users_collection[0].objects.unlink(part(blender, "Fresh Water"))
    hidden.objects.link(part(blender, "Fresh Water"))
    hidden.hide_render = True
    level = export(blender, tmp_path)
    assert len(level.plants("rock")) == 2 * len(rocks.data.vertices)
    assert not level.prototypes("conifer")
    assert level.chunks[0]["sea"] is level.chunks[0]["fresh_water"] is None
    for words in ("Sea: not a child", "Conifer: no longer", "beyond the map's edge"):
        assert words in STATUS.message


def test_a_colour_is_found_in_an_objects_slot_and_in_a_node_group(blender, terrain, tmp_path):
    blender.ops.mesh.primitive_cube_add()
    (rock := blender.context.object).data.materials.append(blender.data.materials.new("Unused"))
    (material := blender.data.materials.new("Own")).use_nodes = True
    rock.material_slots[0].link, rock.material_slots[0].material = "OBJECT", material
    inner = blender.data.node_groups.new("Stone", "ShaderNodeTree")
    inner.interface.new_socket("Paint", socket_type="NodeSocketColor")
    inner.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    chain = list(
        map(inner.nodes.new, ("NodeGroupInput", "ShaderNodeBsdfDiffuse", "NodeGroupOutput"))
    )
    for source, target in pairwise(chain):
        inner.links.new(source.outputs[0], target.inputs[0])
    tree = material.node_tree
    (group := tree.nodes.new("ShaderNodeGroup")).node_tree = inner
    group.inputs[0].default_value, tree.nodes["Material Output"].target = (0, 0.5, 1, 1), "CYCLES"
    tree.links.new(group.outputs[0], tree.nodes["Material Output"].inputs[0])
    blender.ops.orogen.replace_species(species="rock", object=rock.name)
    level = export(blender, tmp_path)
    ((entry,), *_) = level.prototypes("rock")[0]["lods"]
    np.testing.assert_allclose(level.mesh(entry).colours - [0, 0.5, 1, 1], 0, atol=1e-4)


def test_a_collection_of_the_users_stands_as_in_the_viewport(blender, terrain, tmp_path):
    members = blender.data.collections.new("Props")
    names = "Prop 10", "prop 2", 'Prop "3"/é', "Prop.001", "Prop", "Été"
    for number, name in enumerate(names):
        blender.ops.mesh.primitive_monkey_add(location=(5, 6, 7), rotation=(0.3, 0, 1))
        prop = blender.context.object
        prop.name, prop.scale = name, (number - 1.5, 2, 1 + number)
        prop.users_collection[0].objects.unlink(prop)
        members.objects.link(prop)
    blender.ops.orogen.replace_species(species="rock", collection="Props")
    before = data_blocks(blender)
    level = export(blender, tmp_path)
    assert data_blocks(blender) == before
    assert_same_copies(blender, level, "rock")
    for prototype in level.prototypes("rock"):
        meshes = [level.mesh(entry) for (entry,) in prototype["lods"]]
        assert [len(mesh.faces) for mesh in meshes] == pytest.approx([968, 339, 100], abs=8)
        fine = meshes[0]
        assert (fine.face_normals() * fine.vertices[fine.faces[:, 0]]).sum() > 0
        # The monkey has a few folded quads.
        agree = np.sum(fine.face_normals() * fine.normals[fine.faces[:, 0]], axis=1) > 0
        assert agree.mean() > 0.99


def test_an_objects_colours_and_cut_out_texture_arrive(blender, terrain, tmp_path):
    pixels = np.random.default_rng(1).integers(0, 256, (8, 16, 4), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "leaf.png")
    blender.ops.mesh.primitive_cube_add()
    (tree := blender.context.object).data.polygons[0].material_index = 1
    for name in ("Bark", "Leaf"):
        tree.data.materials.append(material := blender.data.materials.new(name))
        material.use_nodes = True
        shader = material.node_tree.nodes["Principled BSDF"]
        shader.inputs["Base Color"].default_value = (0.3, 0.2, 0.1, 1)
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = blender.data.images.load(str(tmp_path / "leaf.png"))
    for output, name in zip(texture.outputs, ("Base Color", "Alpha"), strict=True):
        material.node_tree.links.new(output, shader.inputs[name])
    (tint := material.node_tree.nodes.new("ShaderNodeMix")).data_type = "RGBA"
    tint.blend_type, (factor, under, over) = "MULTIPLY", (e for e in tint.inputs if e.enabled)
    factor.default_value, over.default_value = 0.5, (1, 0.5, 0, 1)
    material.node_tree.links.new(texture.outputs[0], under)
    material.node_tree.links.new(tint.outputs[2], shader.inputs["Base Color"])
    tree.hide_viewport = True
    blender.ops.orogen.replace_species(species="rock", object=tree.name)
    level = export(blender, tmp_path / "out", "glb")
    assert not validator_complaints(level.folder)
    (prototype,) = level.prototypes("rock")
    bark, leaf = prototype["lods"][0]
    np.testing.assert_allclose(level.mesh(bark).colours - [0.3, 0.2, 0.1, 1], 0, atol=1e-4)
    np.testing.assert_allclose(level.mesh(leaf).colours - [1, 0.75, 0.5, 1], 0, atol=1e-4)
    assert (bark["texture"], bark["cutout"], leaf["cutout"]) == (None, False, True)
    np.testing.assert_array_equal(level.image(leaf["texture"]), pixels[::-1])
    wanted = sorted(each.vector[:] for each in tree.data.uv_layers[0].uv[:4])
    np.testing.assert_allclose(sorted(level.mesh(leaf).uvs[0].tolist()), wanted)


def test_a_stored_blend_exports_what_it_shows(blender, tmp_path):
    blender.ops.wm.open_mainfile(filepath=str(ROOT / "tests/stored/scene-1-smooth.blend"))
    select(blender, terrain := blender.data.objects["Orogen Terrain"])
    level, shown = export(blender, tmp_path), vertices(terrain.data)
    x, y, z = in_level(level, shown).T / [[level.about["cell_m"]], [1], [level.about["cell_m"]]]
    heights = level.joined(level.tile_heights, overlap=1)[
        np.rint(z).astype(int), np.rint(x).astype(int)
    ]
    np.testing.assert_allclose(heights, y, atol=level.step_m, rtol=0)
    assert len(level.plants("rock")) == len(part(blender, "Rock").data.vertices)


def test_the_button_takes_the_panels_settings_and_a_folder_beside_the_file(
    blender, terrain, tmp_path
):
    panel = blender.context.scene.orogen_export
    panel.target, panel.name, panel.chunk_m = "fbx", "Ø/1", 1000
    with pytest.raises(RuntimeError, match="Choose a folder"):
        blender.ops.orogen.export()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "my isle.blend"))
    blender.context.scene.orogen.seed += 1
    blender.ops.orogen.export()
    assert "changed since Generate" in STATUS.message
    about = json.loads((tmp_path / "my isle-fbx/level.json").read_bytes())
    assert (about["name"], about["columns"], about["land"]) == ("Ø/1", 4, "meshes")
    assert not (tmp_path / "my isle-fbx/world.fbx").exists()


def test_mistakes_are_named_and_write_nothing(blender, sidebar, tmp_path):
    with pytest.raises(RuntimeError, match="Generate a terrain first"):
        export(blender, tmp_path)
    generate(blender)
    with pytest.raises(RuntimeError, match="Did you mean 'unity'"):
        export(blender, tmp_path, "unty")
    blender.ops.curve.primitive_bezier_curve_add()
    blender.ops.orogen.replace_species(species="rock", object=blender.context.object.name)
    before = data_blocks(blender)
    with pytest.raises(RuntimeError, match="Curve has no faces"):
        export(blender, tmp_path)
    assert data_blocks(blender) == before
    blender.context.view_layer.layer_collection.children["Orogen"].exclude = True
    with pytest.raises(RuntimeError, match="switched off"):
        export(blender, tmp_path)
    assert not contents(tmp_path)
