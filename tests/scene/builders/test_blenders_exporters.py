"""File > Export, with Blender's own defaults."""

import numpy as np
import pytest
from editing import generate, select
from support import ROOT

from orogen.scene.builders.models import models_of


def mean_colour(target):
    """Of the first colour attribute, which is the one that a viewer shows."""
    attribute = target.data.color_attributes[0]
    colours = np.empty((len(attribute.data), 4), np.float32)
    attribute.data.foreach_get("color", colours.ravel())
    at_corners = [each.vertex_index for each in target.data.loops]
    return (colours[at_corners] if attribute.domain == "POINT" else colours)[:, :3].mean(axis=0)


def assert_comes_back_in_colour_and_without_models(blender, kind, folder):
    names = [n for n in ("Orogen Terrain", "Orogen Sea") if n in blender.data.objects]
    colours = {name: mean_colour(blender.data.objects[name]) for name in names}
    assert any(each.name.endswith(" Model") for each in blender.data.objects)
    path = str(folder / ("scene.glb" if kind == "gltf" else "scene.fbx"))
    assert getattr(blender.ops.export_scene, kind)(filepath=path) == {"FINISHED"}
    blender.ops.wm.read_homefile(use_empty=True)
    getattr(blender.ops.import_scene, kind)(filepath=path)
    assert [each.name for each in blender.data.objects if "Model" in each.name] == []
    for name, colour in colours.items():
        np.testing.assert_allclose(mean_colour(blender.data.objects[name]), colour, atol=0.02)
    if kind == "gltf":
        shader = blender.data.objects[names[0]].active_material.node_tree.nodes["Principled BSDF"]
        assert shader.inputs["Base Color"].is_linked
        assert shader.inputs["Metallic"].default_value == 0


@pytest.mark.parametrize("kind", ["gltf", "fbx"])
@pytest.mark.parametrize("preset", ["rpg-world", "low-poly-island"])
def test_the_land_keeps_its_colours_and_no_model_goes_along(blender, tmp_path, preset, kind):
    generate(blender, preset=preset, resolution=33)
    assert_comes_back_in_colour_and_without_models(blender, kind, tmp_path)


def test_a_stored_blend_exports_as_well_once_it_is_generated(blender, tmp_path):
    blender.ops.wm.open_mainfile(filepath=str(ROOT / "tests/stored/scene-1-smooth.blend"))
    models = {each for each in blender.data.objects if each.name.endswith(" Model")}
    material = blender.data.objects["Orogen Terrain"].active_material
    terrain = generate(blender)
    # Boulders, and trestles under high bridges, are newer than the file, and all that it gains.
    newer = ("Orogen Boulder", "Orogen Trestle")
    kept = {each for each in models_of(terrain).values() if not each.name.startswith(newer)}
    assert (kept, terrain.active_material) == (models, material)
    assert_comes_back_in_colour_and_without_models(blender, "gltf", tmp_path)


def test_models_outlast_saving_and_a_duplicate_gets_its_own(blender, sidebar, tmp_path):
    generate(blender)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    first = blender.data.objects["Orogen Terrain"]
    faces = {role: len(each.data.polygons) for role, each in models_of(first).items()}
    select(blender, first, *first.children)
    blender.ops.object.duplicate()
    second = generate(blender, preset="low-poly-island", resolution=33)
    assert second != first
    assert {role: len(each.data.polygons) for role, each in models_of(first).items()} == faces
    for terrain in (first, second):
        (palms,) = (each for each in terrain.children if each["orogen_role"] == "palm")
        drawn = palms.modifiers[0].node_group.nodes["Model"].inputs["Object"].default_value
        assert drawn == models_of(terrain)["palm"]
    assert 0 < len(models_of(second)["palm"].data.polygons) < faces["palm"]
