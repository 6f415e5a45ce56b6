import numpy as np
import pytest

import orogen
from orogen.formats.presets import read_preset
from orogen.generators.pipeline.recipe import SECTIONS, SPECS
from orogen.generators.pipeline.relevance import settings_in_effect


def test_there_are_seven_panels_under_generate_and_each_section_is_in_one(blender):
    from orogen.ui.panels import PANELS

    panels = [each for each in PANELS if issubclass(each, blender.types.Panel)]
    top = [each for each in panels if not getattr(each, "bl_parent_id", "")]
    assert top[0].bl_options == {"HIDE_HEADER"}
    labels = [each.bl_label for each in top[1:]]
    assert labels == ["Land", "Water", "Surface", "Plants", "Light", "Game", "Export"]
    for section in SECTIONS:
        parent = getattr(blender.types, f"OROGEN_PT_{section}").bl_parent_id
        assert parent in [each.bl_idname for each in top[1:]]


@pytest.mark.parametrize(
    ("switch", "value", "key"),
    [
        ("canyons.depth_m", 200, "canyons.winding"),
        ("volcanoes.count", 1, "volcanoes.crater_m"),
        ("dunes.cover", 0.5, "dunes.spacing_m"),
        ("ice.cover", 0.2, "ice.tongues"),
        ("caves.zones", 1, "caves.arches"),
        ("regions.count", 4, "paths.max_grade"),
        ("factions.count", 2, "walking.wade_m"),
    ],
)
def test_a_setting_appears_once_its_switch_is_on(blender, switch, value, key):
    from orogen.scene.edit.sidebar import shown_settings, write_settings

    scene = blender.context.scene
    assert switch in shown_settings(scene) and key not in shown_settings(scene)
    write_settings(scene, {switch: value})
    assert key in shown_settings(scene)


@pytest.mark.parametrize(
    ("kind", "key"),
    [("caves", "caves.arches"), ("village", "sites.size"), ("pin", "regions.count")],
)
def test_a_layer_brings_the_settings_that_it_reads(blender, kind, key):
    from orogen.scene.edit.sidebar import shown_settings

    blender.ops.orogen.add_layer(kind=kind)
    assert key in shown_settings(blender.context.scene)


def other_value(spec, value):
    if spec.kind in ("number", "integer"):
        moved = value + (spec.high - value) / 8 if value < spec.high else spec.low
        return round(moved) if spec.kind == "integer" else moved
    choices = {"switch": (True, False), "colour": ("#102030", "#a0b0c0")}.get(spec.kind)
    return next((each for each in choices or spec.choices if each != value), value)


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("island", {}),
        ("island", {"erosion.strength": 0, "falls.amount": 0, "boulders.amount": 0}),
        ("desert", {"erosion.droplets": 0, "shape.sea": False, "water.meanders": 0}),
    ],
)
def test_no_hidden_setting_changes_the_world(preset, settings):
    recipe = read_preset(preset).changed({"resolution": 65, **settings})
    hidden = SPECS.keys() - settings_in_effect(recipe.__getitem__)
    other = recipe.changed({key: other_value(SPECS[key], recipe[key]) for key in hidden})
    assert len(other.differences(recipe)) > 100
    one, two = (orogen.generate(recipe=each).arrays for each in (recipe, other))
    assert one.keys() == two.keys()
    assert [name for name in one if not np.array_equal(one[name], two[name])] == []
