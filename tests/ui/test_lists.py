import numpy as np
import pytest
from PIL import Image
from support import vertices

import orogen
from orogen.formats.presets import read_preset

FERN = {"name": "fern", "like": "bush", "per_ha": 3, "slope_degrees": [0, 20], "biomes": ["forest"]}


@pytest.fixture
def sidebar(blender):
    found = blender.context.scene.orogen
    found.resolution, found.scatter.limit = 33, 3000
    return found


def shown(blender):
    from orogen.scene.edit.sidebar import sidebar_recipe

    return sidebar_recipe(blender.context.scene)


def generated(blender, **arguments):
    from orogen.scene.builders.terrain import stored_recipe

    blender.ops.orogen.generate(**arguments)
    return stored_recipe(blender.data.objects["Orogen Terrain"])


def names(entries):
    return [each["name"] for each in entries]


def test_entries_make_the_same_recipe_as_flags(blender, sidebar):
    blender.ops.orogen.add_species(name="fern", like="bush")
    fern = sidebar.species[0]
    fern.per_ha, fern.slope_degrees, fern.biomes = 3, (0, 20), {"forest"}
    blender.ops.orogen.add_material(replaces="rock")
    flags = {"resolution": 33, "scatter.limit": 3000, "species": [FERN]}
    flags["materials"] = '[{"name": "Rock", "replaces": "rock"}]'
    assert generated(blender) == read_preset("island").changed(flags)


def test_a_world_from_a_script_fills_the_lists_and_an_emptied_one_stays_empty(blender, tmp_path):
    world = orogen.generate(resolution=33, settings={"species": [FERN], "scatter.limit": 3000})
    orogen.add_to_scene(world)
    assert shown(blender) == world.recipe
    blender.ops.orogen.remove_entry(section="species")
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert generated(blender)["species"] == ()


def test_entries_get_names_of_their_own_and_can_be_reordered(blender, sidebar):
    for _ in range(3):
        blender.ops.orogen.add_material(replaces="sand")
    blender.ops.orogen.move_entry(section="materials", direction="UP")
    assert names(shown(blender)["materials"]) == ["Sand", "Sand 3", "Sand 2"]
    with pytest.raises(RuntimeError, match="No species is chosen"):
        blender.ops.orogen.remove_entry(section="species")


def test_a_preset_takes_its_own_entries_away_and_leaves_those_of_the_user(blender, sidebar):
    blender.ops.orogen.add_species(name="Heather")
    blender.ops.orogen.save_preset(name="heath")
    blender.ops.orogen.remove_entry(section="species")
    blender.ops.orogen.add_species(name="Gorse")
    sidebar.preset = "heath"
    assert names(shown(blender)["species"]) == ["Heather", "Gorse"]
    assert names(generated(blender, preset="alpine", resolution=17)["species"]) == ["Gorse"]
    assert names(shown(blender)["species"]) == ["Gorse"]


def test_a_path_stays_relative_through_a_preset(blender, sidebar, tmp_path):
    Image.new("L", (8, 8), 255).save(tmp_path / "mask.png")
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.orogen.add_material()
    sidebar.materials[0].mask = "//mask.png"
    made = generated(blender, preset="downs", resolution=17)
    assert made["materials"][0]["mask"] == str(tmp_path / "mask.png")
    assert sidebar.materials[0].mask == "//mask.png"


@pytest.mark.parametrize(("brush", "side"), [("here", 1), ("not_here", -1)])
def test_paint_holds_the_chosen_species_to_one_side(blender, sidebar, brush, side):
    for name in ("Fern", "Gorse"):
        blender.ops.orogen.add_species(name=name)
        sidebar.species[-1].per_ha = 1
    blender.ops.orogen.generate()
    ferns = vertices(blender.data.objects["Orogen Fern"].data)
    blender.ops.orogen.paint_entry(section="species", brush=brush)
    mesh = blender.data.objects["Orogen Terrain"].data
    for index in np.flatnonzero(vertices(mesh)[:, 0] > 0):
        mesh.color_attributes.active_color.data[index].color = 1, 0, 1, 1
    blender.ops.orogen.generate()
    east = vertices(blender.data.objects["Orogen Gorse"].data)[:, 0]
    assert len(east) > 50 and (side * east).min() > -160
    np.testing.assert_array_equal(vertices(blender.data.objects["Orogen Fern"].data), ferns)
    blender.ops.orogen.clear_paint(section="species")
    assert generated(blender)["species"][1]["paint"] == ""


def test_a_model_is_chosen_before_its_species_has_plants(blender, sidebar):
    from orogen.scene.builders.plants.own_models import chosen_models

    blender.ops.mesh.primitive_cone_add()
    blender.ops.orogen.add_species(name="Spike")
    cone = sidebar.species[0].object = blender.context.active_object
    blender.ops.orogen.generate()
    terrain = blender.data.objects["Orogen Terrain"]
    assert chosen_models(blender.context.scene, terrain, "spike").object == cone
