"""A camera passes through a tunnel in Blender, and hand work around it reaches the export."""

import numpy as np
import pytest
from structures import crossed_world, faults_along, solids_of, tree_of
from support import vertices
from surfaces import evaluated, open_edges, triangles

import orogen
from orogen.generators.level.edits import edited_level
from orogen.generators.schema.play_tables import PATHS
from orogen.generators.schema.structures import structures_of
from orogen.generators.views.display import display_of


def tunnel_of(world):
    row = next(each for each in structures_of(world.arrays) if each.is_tunnel)
    return PATHS.points(world.arrays)[row.first : row.last + 1]


def assert_open(blender, terrain, world):
    mesh = evaluated(blender, terrain)
    tree = tree_of([vertices(mesh)[triangles(mesh)] + world.grid.centre_m])
    assert not [each for each in faults_along(tree, tunnel_of(world), 1) if each[0] == "way"]
    return open_edges(mesh)


@pytest.mark.parametrize("land", [(33,), (65, "low-poly")], ids=str)
def test_portals_stay_open_in_the_export_of_sculpted_land(blender, land):
    from orogen.scene.readback.edits import read_edits

    terrain = orogen.add_to_scene(world := crossed_world(*land))
    assert not open_edges(terrain.data)
    assert_open(blender, terrain, world)
    points = vertices(terrain.data)
    points[:, 2] += 9 * np.exp(-(((points[:, 0] + 170) / 25) ** 2))
    terrain.data.vertices.foreach_set("co", points.ravel())
    level = edited_level(world, read_edits(blender.context.scene, terrain))
    assert not faults_along(tree_of(solids_of(level)), tunnel_of(level.world), 1)


def test_a_detail_box_leaves_the_portals_open(blender):
    terrain = orogen.add_to_scene(world := crossed_world(33))
    edges, count = assert_open(blender, terrain, world), len(evaluated(blender, terrain).vertices)
    blender.context.scene.orogen_view.detail_vertices = 30_000
    blender.ops.orogen.add_detail_box()
    box = blender.context.active_object
    box.location.xy, box.scale.xy, box.orogen_zoom = (-120, 0), (180, 150), 2
    blender.context.view_layer.update()
    assert len(evaluated(blender, terrain).vertices) > count + 500
    assert assert_open(blender, terrain, world) == edges


def test_a_terrain_without_its_base_gives_back_its_structures_and_no_caves(blender):
    from orogen.scene.edit.remains import base_or_remains
    from orogen.scene.edit.sidebar import terrain_layers
    from orogen.scene.editing import replace_world

    scene = blender.context.scene
    terrain = replace_world(display_of(world := crossed_world(33)), scene, new=False)
    found = base_or_remains(terrain_layers(terrain, scene)).open(orogen.Cache()).base
    assert not found.group("caves")
    np.testing.assert_allclose(structures_of(found.arrays), structures_of(world.arrays), atol=2)
