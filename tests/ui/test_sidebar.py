import pytest
from support import PRESETS, hills, write_coast
from survey_files import survey

import orogen
from orogen.formats.presets import read_preset
from orogen.operators.status import STATUS


def shown(blender):
    from orogen.scene.edit.sidebar import sidebar_recipe

    return sidebar_recipe(blender.context.scene)


def generated(blender, **arguments):
    from orogen.scene.builders.terrain import stored_recipe

    blender.ops.orogen.generate(**arguments)
    return stored_recipe(blender.data.objects["Orogen Terrain"])


def test_the_sidebar_starts_on_the_default_preset_in_its_own_tab(blender):
    assert shown(blender) == read_preset("island")
    assert blender.types.OROGEN_PT_world.bl_category == "Orogen"
    assert not blender.data.node_groups


@pytest.mark.parametrize("preset", PRESETS)
def test_picking_a_preset_shows_exactly_its_recipe(blender, preset):
    sidebar = blender.context.scene.orogen
    sidebar.shape.octaves = 2
    sidebar.preset = preset
    assert shown(blender) == read_preset(preset)


def test_edits_make_the_same_recipe_as_flags(blender):
    sidebar = blender.context.scene.orogen
    sidebar.resolution, sidebar.shape.persistence, sidebar.mesh.style = 33, 0.37, "low-poly"
    sidebar.colour.sand = 1, 0.2, 0
    blender.ops.orogen.edit_curves()
    points = sidebar.shape.curve.nodes[0].mapping.curves[0].points
    while len(points) > 2:
        points.remove(points[1])
    points.new(0.6, 0.3)
    flags = {"resolution": "33", "shape.persistence": "0.37", "mesh.style": "low-poly"}
    flags |= {"colour.sand": "#ff3300", "shape.curve": "[[0,0],[0.6,0.3],[1,1]]"}
    assert generated(blender) == read_preset("island").changed(flags)


def test_nan_in_the_sidebar_is_refused(blender):
    blender.context.scene.orogen.shape.scale_m = float("nan")
    with pytest.raises(RuntimeError, match="scale_m must be a finite number"):
        blender.ops.orogen.generate()
    assert not blender.data.objects


def test_the_file_field_acts_like_the_flag_and_clears_again(blender, tmp_path):
    tile, sidebar = write_coast(tmp_path), blender.context.scene.orogen
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    sidebar.scatter.limit = 100
    sidebar.heightmap = f"//{tile.name}"
    edits = {"scatter.limit": 100}
    assert generated(blender) == orogen.generate(heightmap=tile, settings=edits).recipe
    assert sidebar.heightmap == f"//{tile.name}"
    sidebar.heightmap = ""
    assert shown(blender) == read_preset("island").changed(edits)


def test_the_sidebar_says_what_it_read_and_a_setting_settles_a_doubt(blender, tmp_path):
    sidebar, in_centimetres = blender.context.scene.orogen, hills(5) * 100
    sidebar.scatter.limit = 100
    sidebar.heightmap = str(survey(tmp_path / "a.tif", in_centimetres))
    assert STATUS.failed and "file_height_unit" in STATUS.message
    sidebar.shape.file_height_unit, sidebar.resolution = "centimetres", 64
    assert generated(blender)["erosion.strength"] == 0
    assert "Made in" in STATUS.message and "centimetres, as set" in STATUS.message
    sidebar.heightmap = str(survey(tmp_path / "tiles" / "b.tif", in_centimetres[:, :50]).parent)
    assert STATUS.message.startswith("Read 50 by 48 samples in cells of 30 m")
    assert sidebar.resolution == 50


def test_picking_a_bad_file_says_so_at_once(blender, tmp_path):
    (tmp_path / "a.tif").touch()
    blender.context.scene.orogen.heightmap = str(tmp_path / "a.tif")
    assert STATUS.failed
    assert "is empty" in STATUS.message


def test_the_sidebar_follows_a_world_from_a_script(blender):
    world = orogen.generate("low-poly-island", seed=3, resolution=17)
    orogen.add_to_scene(world)
    assert shown(blender) == world.recipe
    assert blender.context.scene.orogen.preset == "low-poly-island"


def test_a_copied_scene_gets_its_own_curve(blender):
    blender.context.scene.orogen.preset = "alpine"
    blender.context.scene.copy().orogen.preset = "low-poly-island"
    assert shown(blender) == read_preset("alpine")


@pytest.mark.parametrize(
    ("kind", "erosion", "is_pinned", "said"),
    [
        ("brush", "light", False, "only the land around it"),
        ("brush", "light", True, "only the land around it"),
        ("brush", "full", False, "Full erosion reshapes all of the land"),
        ("brush", "full", True, "Waits while Keep This Land is on"),
        ("perlin", "none", False, "It covers the map"),
        ("caves", "none", False, "all of the caves"),
    ],
)
def test_the_sidebar_says_how_far_a_layer_reaches(blender, kind, erosion, is_pinned, said):
    from orogen.ui.layers import _reach_of

    blender.ops.orogen.add_layer(kind=kind)
    item = blender.context.scene.orogen.layers[-1]
    item.settings.erosion = erosion
    assert said in _reach_of(item, is_pinned)
