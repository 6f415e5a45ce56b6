"""The objects of the species that a recipe's list adds."""

import json

import numpy as np
import pytest
from editing import generate
from support import data_blocks, vertices
from surfaces import colours, reopened

import orogen
from orogen.generators.views.land import attribute_name

WOOD = {"shape.size_m": 1600, "shape.height_m": 90, "shape.floor_m": -20, "scatter.limit": 300}
FERN = {"name": "fern", "like": "bush", "per_ha": 300, "height_m": [10, 60]}


def show(*entries):
    """Show the wood with these entries, and return the notes for the user."""
    from orogen.scene.data.notes import collected_notes

    with collected_notes() as notes:
        orogen.add_to_scene(orogen.generate(resolution=65, settings={**WOOD, "species": entries}))
    return notes


def drawn(blender, name):
    """Return the face count and the place of each instance."""
    graph = blender.context.evaluated_depsgraph_get()
    own = (e for e in graph.object_instances if e.is_instance and e.parent.name == name)
    meshes = (each for each in own if each.object.type == "MESH")
    return [(len(e.object.data.polygons), *e.matrix_world.translation) for e in meshes]


@pytest.fixture
def cube(blender):
    blender.ops.mesh.primitive_cube_add()
    return blender.context.object


def test_an_added_species_has_its_own_points_and_colour_and_leaves_no_trace(blender):
    show()
    before = data_blocks(blender)
    show(FERN, {**FERN, "name": "Sea", "like": "pine", "colour": "#ff0000"})
    assert len(drawn(blender, "Orogen Fern")) == len(
        blender.data.objects["Orogen Fern"].data.vertices
    )
    assert (
        len(drawn(blender, "Orogen Sea.001")) > 100
        and blender.data.objects["Orogen Sea"].data.polygons
    )
    red, green, _ = colours(blender.data.objects["Orogen Sea Model"].data)[:, :3].mean(axis=0)
    assert red > 5 * green
    assert not show()
    assert data_blocks(blender) == before


def test_a_render_fills_in_an_added_species_within_its_ranges(blender):
    show(FERN)
    assert (
        attribute_name("fern", "abundance")
        in blender.data.objects["Orogen Terrain"].data.attributes
    )
    placed = vertices(blender.data.objects["Orogen Fern"].data)
    blender.ops.object.camera_add(location=np.add(placed[len(placed) // 2], (0, 0, 30)))
    blender.context.scene.camera = blender.context.object
    blender.context.scene.orogen_view.nearby_plants = True
    z = np.array(drawn(blender, "Orogen Fern"))[:, 3]
    assert len(z) > 3 * len(placed) and z.min() >= 10 and z.max() <= 60


def test_hand_work_outlasts_muting_renaming_and_saving(blender, cube, tmp_path):
    show(FERN)
    blender.ops.orogen.replace_species(species="Fern", object=cube.name)
    points = blender.data.objects["Orogen Fern"]
    points.data.vertices[0].co.x += 37
    moved = vertices(points.data)[0, :2]
    (note,) = show({**FERN, "mute": True})
    assert "Orogen Fern (Kept)" in note and points.hide_render
    reopened(blender, tmp_path)
    show(FERN)
    assert not show({**FERN, "name": "Bracken"})
    assert not [name for names in data_blocks(blender).values() for name in names if "Fern" in name]
    found = np.array(drawn(blender, "Orogen Bracken"))
    assert len(found) > 100 and (found[:, 0] == 6).all()
    assert (abs(found[:, 1:3] - moved) < 1e-3).all(axis=1).sum() == 1


def test_models_chosen_before_the_first_generate_are_drawn_and_exported(blender, cube, tmp_path):
    from orogen.scene.builders.plants.own_models import Models, choose_models, chosen_models

    choose_models(scene := blender.context.scene, None, "fern", Models(cube))
    assert chosen_models(scene, None, "fern") == Models(cube)
    show(FERN)
    show({**FERN, "mute": True})
    assert "Orogen Fern" not in blender.data.objects
    show(FERN)
    assert {faces for faces, *_ in drawn(blender, "Orogen Fern")} == {6}
    scene.orogen_export.target = "unity"
    assert blender.ops.orogen.export(directory=str(tmp_path)) == {"FINISHED"}
    (manifest,) = tmp_path.rglob("level.json")
    names = [each["name"] for each in json.loads(manifest.read_text())["prototypes"]]
    assert [each for each in names if each.startswith("fern")] == ["fern_0"]


def test_a_species_from_the_sidebar_keeps_the_land_and_its_cliffs_in_a_detail_box(
    blender, sidebar, cube
):
    sidebar.scatter.slope_degrees, sidebar.scatter.limit = 5, 600
    blender.ops.orogen.add_species(name="Plant")
    (item := sidebar.species[0]).object = cube
    item.name, item.slope_degrees = "Cliff Fern", (15, 80)
    land = vertices((terrain := generate(blender)).data)
    before = np.array(drawn(blender, "Orogen Cliff Fern"))
    assert len(before) > 100 and (before[:, 0] == 6).all()
    blender.context.scene.orogen_view.detail_vertices = 30_000
    blender.ops.orogen.add_detail_box()
    box = blender.context.active_object
    box.location.xy, box.scale.xy, box.orogen_zoom = (0, 0), (1500, 1500), 1
    item.name, item.own_colour = "Cliff fern!", True
    generate(blender)
    np.testing.assert_array_equal(vertices(terrain.data), land)
    after = np.array(drawn(blender, "Orogen Cliff Fern"))
    assert len(after) > 0.95 * len(before) and not np.array_equal(after, before)
    item.name, item.per_ha = "Moss", 80
    generate(blender)
    assert {faces for faces, *_ in drawn(blender, "Orogen Moss")} == {6}


def test_the_ground_draws_no_crowns_for_a_forest_without_trees(blender):
    from orogen.scene.builders.materials.land import TREELESS

    for trees, is_treeless in ((0, 1), (100, 0)):
        settings = {"scatter.trees": trees, "scatter.limit": 10}
        terrain = orogen.add_to_scene(orogen.generate(resolution=17, settings=settings))
        assert terrain[TREELESS] == is_treeless
    nodes = (node for tree in blender.data.node_groups for node in tree.nodes)
    (reader,) = (e for e in nodes if getattr(e, "attribute_name", "") == TREELESS)
    assert reader.attribute_type == "OBJECT" and reader.outputs[2].is_linked
