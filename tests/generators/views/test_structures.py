"""Tunnels are open and viaducts stand, at any size of cell, and a player gets through and over."""

import json
from dataclasses import replace

import numpy as np
import pytest
from levels import exported
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.transform import Rotation
from structures import crossed_world, faults_along, leaks_from, solids_of, tree_of

import orogen
from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.edits.features import with_features_following
from orogen.generators.level.cut_off import cut_off
from orogen.generators.level.level import level_of
from orogen.generators.schema.play_tables import CROSSINGS, PATHS, STRUCTURES
from orogen.generators.schema.structure_sizes import PIER_M
from orogen.generators.schema.structures import structures_of
from orogen.generators.views.lines import navigation_of
from orogen.generators.views.props import props_of
from orogen.generators.views.structures.layout import land_of, lay_out


def stretches(world):
    lines = PATHS.lines(world.arrays)
    return [lines[e.path][e.first : e.last + 1] for e in structures_of(world.arrays)]


def at(world, field, points):
    return world.fields[field][tuple(np.rint(points[:, 1::-1] / world.cell_m).astype(int).T)]


def reshaped(world, rise):
    """Return the world after an edit that adds `rise(x)` to its heights."""
    height = world.fields["height"] + rise(np.arange(world.grid.columns) * world.cell_m)
    after = replace(world, arrays={**world.arrays, "height": height.astype(np.float32)})
    return with_features_following(world, after)


def assert_passable(world, portals=2):
    tree = tree_of(solids_of(level_of(world)))
    assert not [fault for each in stretches(world) for fault in faults_along(tree, each, 1)]
    tunnel = next(lay_out(world, land_of(world)))[1]
    assert len(tunnel.portals) == portals
    stations = np.array([e.station + e.inward * m for e in tunnel.portals for m in (-3, 1, 6)])
    places = tunnel.line.place(stations)
    assert not leaks_from(tree, np.c_[places.real, places.imag, tunnel.line.height(stations) + 1.7])


@pytest.mark.parametrize("land", [(129,), (33,), (65, "low-poly")], ids=str)
def test_the_way_is_clear_and_shows_no_gap(land):
    assert_passable(crossed_world(*land))


def test_a_zoomed_box_has_one_portal_if_it_cuts_the_tunnel():
    box = orogen.generate(base=crossed_world(33), box=(-240, -60, -120, 80), zoom=3)
    assert [each.is_tunnel for each in structures_of(box.arrays)] == [True]
    assert_passable(box, portals=1)


def test_a_tunnel_is_cut_through_a_cave_that_it_meets():
    world = crossed_world(129)
    x, y, z = stretches(world)[0][len(stretches(world)[0]) // 2]
    wall = np.float32([(x, y + side, z + up) for side in (-9, 9) for up in (-9, 9)])
    cave = {"vertices": wall, "triangles": np.int32([(0, 2, 1), (1, 2, 3)]), "normals": 0 * wall}
    cave |= dict.fromkeys(("change", "rock", "sand", "daylight"), np.ones(4, np.float32))
    cave |= {"colours": np.zeros((4, 3), np.uint8), "holes": np.zeros((128, 128), np.uint8)}
    world = replace(world, arrays={**world.arrays, **{f"caves.{n}": e for n, e in cave.items()}})
    assert_passable(world)
    assert np.isclose(level_of(world).caves.vertices + world.grid.centre_m, wall[0]).all(1).any()


@pytest.mark.parametrize("deeper_m", [0, 200])
def test_piers_reach_the_ground_at_any_height(deeper_m):
    world = crossed_world(129)
    world = reshaped(world, lambda x: -deeper_m * (abs(x - 430) < 35))
    np.testing.assert_array_equal(stretches(world)[1], stretches(crossed_world(129))[1])
    piers = props_of(world)["pier"]
    stacks = np.unique(np.c_[piers.x, piers.y], axis=0)
    assert len(stacks) > 4
    for place in stacks:
        own = piers[(piers.x == place[0]) & (piers.y == place[1])]
        np.testing.assert_allclose(np.diff(own.z), -PIER_M[2] * own.scale_z[1:], atol=1e-3)
        assert own.z.min() < Lattice(world.fields["height"], world.cell_m).heights(*place[:, None])


def test_a_high_bridge_gets_trestles_down_to_its_bed():
    world = crossed_world(129)
    crossing = STRUCTURES.read_rows(world.arrays)[1:, :4] + np.float32([0, 0, 0, 1])
    arrays = {name: each for name, each in world.arrays.items() if name != STRUCTURES.name}
    found = props_of(replace(world, arrays=arrays | {CROSSINGS.name: crossing}))
    assert found["trestle"].z.min() < at(world, "height", stretches(world)[1]).min()


@pytest.mark.parametrize("resolution", [129, 33])
def test_the_far_side_is_reached_and_the_mountain_stays_unwalkable(resolution):
    world = crossed_world(resolution)
    line, (tunnel, viaduct) = PATHS.points(world.arrays), stretches(world)
    assert at(world, "reachable", line[[0, -1]]).all() and at(world, "reachable", viaduct).all()
    flanks = tunnel[
        (at(world, "slope", tunnel) > 45) & (at(world, "height", tunnel) > tunnel[:, 2] + 9)
    ]
    assert len(flanks) and not at(world, "walkable", flanks).any()
    vertices, triangles = navigation_of(world)
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=-1)).reshape(-1, 2)
    edge = np.unique(edges @ [len(vertices), 1], return_inverse=True)[1]
    uses = sparse.csr_matrix((np.ones(len(edge)), (np.arange(len(edge)) // 3, edge)))
    assert connected_components(uses @ uses.T)[0] == 1
    tree = tree_of([vertices[triangles]])
    assert max(tree.find_nearest(each)[3] for each in (*tunnel[2:-2], *viaduct[2:-2])) < 0.2


def test_only_an_edit_that_buries_a_viaduct_cuts_the_path_off():
    world = crossed_world(129)
    assert cut_off(reshaped(world, lambda x: 60 * (abs(x - 200) < 30)), world) == []
    notes = cut_off(reshaped(world, lambda x: 90 * (abs(x - 430) < 20)), world)
    assert len(notes) == 2 and "road" in notes[0] and "dungeon" in notes[1]


def test_a_tunnel_rises_with_its_portals_and_stands_on_piers_if_its_hill_goes():
    world = crossed_world(129)
    raised = reshaped(world, lambda x: 5 * (x < 300))
    np.testing.assert_allclose(stretches(raised)[0][:, 2], stretches(world)[0][:, 2] + 5, atol=1e-3)
    bared = reshaped(world, lambda x: -110 * (abs(x - 200) < 25))
    assert (abs(props_of(bared)["pier"].x - 200) < 25).any()
    assert_passable(bared)


def test_no_plant_stands_in_a_portal_or_pokes_through_a_deck():
    world = crossed_world(129)
    (tunnel, viaduct), portal = stretches(world), props_of(world)["portal"][0]
    trees = np.float32([(portal.x, portal.y, portal.z), viaduct[3], tunnel[len(tunnel) // 2]])
    trees[:, 2] = at(world, "height", trees)
    rows = np.c_[trees, [[0, 1]] * 3].astype(np.float32)
    level = level_of(replace(world, arrays={**world.arrays, "scatter.conifer": rows}))
    np.testing.assert_array_equal(level.world.scatter["conifer"], rows[2:])


def test_the_colliders_of_an_exported_level_carry_a_player_all_the_way(tmp_path):
    world = crossed_world(33)
    level = exported(world, "glb", tmp_path, cells=16)
    parts = [
        e["collider"] for c in level.chunks for e in (c, c.get("caves")) if e and e["collider"]
    ]
    solids = [mesh.vertices[mesh.faces] for mesh in map(level.mesh, parts)]
    for each in level.about["objects"]:
        turn = Rotation.from_euler("YX", [each["yaw_degrees"], each["pitch_degrees"]], degrees=True)
        for mesh in map(level.mesh, level.about["models"][each["model"]]["colliders"]):
            solids.append(
                (turn.apply(mesh.vertices * each["scale"]) + each["position"])[mesh.faces]
            )
    tree = tree_of([each[..., [0, 2, 1]] for each in solids])
    assert not [fault for each in stretches(world) for fault in faults_along(tree, each, 1)]
    kinds = {
        level.about["models"][e["model"]]["kind"]
        for e in level.about["objects"]
        if e["crossing"] == 0
    }
    assert kinds == {"viaduct", "parapet", "arch", "pier"}


def test_a_terrain_and_the_maps_have_holes_at_the_portals(tmp_path):
    world = crossed_world(33)
    portals = props_of(world)["portal"]
    cells = tuple((np.c_[portals.y, portals.x] // world.cell_m).astype(int).T)
    level = exported(world, "unity", tmp_path / "unity")
    assert not level.image(level.chunks[0]["holes"])[cells].any()
    assert level.chunks[0]["caves"]["collider"]
    orogen.export(world, "maps", tmp_path)
    about = json.loads((tmp_path / "maps.json").read_bytes())
    assert all((tmp_path / about[key]).stat().st_size for key in ("caves", "structures"))
