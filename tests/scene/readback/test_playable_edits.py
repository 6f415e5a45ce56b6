"""The Export button names what hand edits have cut off in a playable world."""

import json

import numpy as np
import pytest
from editing import generate
from support import vertices

from orogen.operators.status import STATUS


def export(blender, folder):
    """Return the sentences after the first, which says where the export went."""
    assert blender.ops.orogen.export(target="maps", directory=str(folder)) == {"FINISHED"}
    return STATUS.message.partition(" s.")[2]


def playable(blender, sidebar, preset="rpg-world", style="smooth"):
    sidebar.preset = preset
    sidebar.resolution, sidebar.scatter.limit, sidebar.mesh.style = 129, 0, style
    return generate(blender)


@pytest.mark.parametrize(
    ("preset", "style"), [("rpg-world", "low-poly"), ("strategy-map", "smooth")]
)
def test_an_unedited_level_has_nothing_cut_off(blender, sidebar, tmp_path, preset, style):
    playable(blender, sidebar, preset, style)
    assert export(blender, tmp_path) == ""
    assert json.loads((tmp_path / "features.json").read_bytes())["paths"]


def test_each_kind_of_hand_edit_is_named_until_it_is_taken_back(blender, sidebar, tmp_path):
    terrain, objects = playable(blender, sidebar), blender.data.objects
    assert export(blender, tmp_path) == ""
    features = json.loads((tmp_path / "features.json").read_bytes())
    path = max(features["paths"], key=lambda each: each["length_m"])
    name = "The path from region {} to region {} is cut off".format(*path["regions"])
    corner = vertices(terrain.data)[0] * [1, 1, 0]
    place = path["points"][len(path["points"]) // 3] + corner

    blender.ops.mesh.primitive_cube_add(size=30, location=place)
    assert name in export(blender, tmp_path)
    objects.remove(blender.context.object)

    houses = objects["Orogen Building"].data
    home, houses.vertices[0].co = houses.vertices[0].co.copy(), place
    assert name in export(blender, tmp_path)
    houses.vertices[0].co = home

    objects["Orogen Bridge"].hide_render = True
    assert "is cut off near" in export(blender, tmp_path)
    objects["Orogen Bridge"].hide_render = False

    for water, words in (("Sea", "The town in region"), ("Fresh Water", "is cut off near")):
        objects[f"Orogen {water}"].location.z = 60
        assert words in export(blender, tmp_path)
        objects[f"Orogen {water}"].location.z = 0

    terrain.scale = 2, 2, 2
    assert export(blender, tmp_path) == ""
    points = vertices(terrain.data)
    points[np.linalg.norm(points - place, axis=1) < 50, 2] += 100
    terrain.data.vertices.foreach_set("co", points.ravel())
    assert name in export(blender, tmp_path)
