import numpy as np
import pytest
from playable import apart, cell_of, made_with_earthworks, on_bridges, sites, steepest, unreachable

from orogen.generators.algorithms.planar.polylines import arc_lengths, resample
from orogen.generators.core.grid import Grid
from orogen.generators.gameplay.paths.design import design_paths
from orogen.generators.gameplay.paths.routing import route_through
from orogen.generators.gameplay.paths.settings import PathSettings
from orogen.generators.schema.play_tables import STRUCTURES

GRID, SETTINGS = Grid(81, 81, 10), PathSettings(max_grade=0.12)
Y, X = np.indices(GRID.shape) * GRID.cell_m


def dry(height):
    none = np.zeros(GRID.shape, np.float32)
    water = {"water_depth": none, "water_level": none - 1000, "water_kind": none.astype(np.uint8)}
    return {"height": height.astype(np.float32), **water}


def straight(start, end):
    return resample(np.array([start, end]), 5)[0]


def steepest_step(points):
    east, north, rise = np.diff(points, axis=0).T
    return (abs(rise) / np.hypot(east, north)).max()


@pytest.fixture(scope="module")
def alps():
    settings = {"regions.count": 8, "scatter.limit": 0}
    world, change = made_with_earthworks("alpine", seed=1, resolution=257, settings=settings)
    return world, world.features, change


def test_paths_in_mountains_move_the_ground_by_about_ten_metres_at_most(alps):
    world, features, change = alps
    assert 5 < abs(change).max() < 12
    assert steepest(world, features) <= 0.16
    assert not unreachable(world, features)


def test_tunnels_are_few_and_hold_no_gate(alps):
    world, features, _ = alps
    lines = [np.array(each["points"]) for each in features["tunnels"]]
    length_m = sum(apart(world, each[1:], each[:-1]).sum() for each in lines)
    assert 0 < length_m < 0.06 * sum(each["length_m"] for each in features["paths"])
    gates = np.array([each["position"] for each in sites(features, "gate")])
    assert len(gates)
    assert not on_bridges(world, {"tunnels": features["tunnels"]}, gates).any()


def test_the_land_over_a_tunnel_is_neither_moved_nor_painted(alps):
    world, features, change = alps
    cells = [
        cell_of(world, point)
        for points in (np.array(each["points"]) for each in features["tunnels"])
        for point in points
        # The cells at a portal belong to the cutting that leads to it.
        if apart(world, point, points[[0, -1]]).min() > 2 * world.cell_m
    ]
    assert cells
    assert not any(change[each] or world.fields["path"][each] for each in cells)


@pytest.mark.parametrize(("relief_m", "is_tunnel"), [(80, 1), (-80, 0)])
def test_a_ridge_is_tunnelled_and_a_gorge_is_spanned(relief_m, is_tunnel):
    land = dry(100 + relief_m * (1 - abs(X - 400) / 80).clip(0))
    design = design_paths(SETTINGS, GRID, land, [straight(400j, 800 + 400j)])
    (row,), (points,) = STRUCTURES.records(design.structures), design.lines
    assert row.is_tunnel == is_tunnel
    assert 320 <= points[int(row.first), 0] < 360 < 440 < points[int(row.last), 0] <= 480
    assert abs(points[abs(points[:, 0] - 400) > 160, 2] - 100).max() < 0.5
    assert steepest_step(points) <= 0.12


def test_a_knoll_is_only_cut_through():
    land = dry(100 + 8 * (1 - abs(X - 400) / 20).clip(0))
    assert not len(design_paths(SETTINGS, GRID, land, [straight(400j, 800 + 400j)]).structures)


def test_a_road_along_a_ridge_ignores_the_tunnel_under_it():
    land = dry(100 + 80 * (1 - abs(X - 400) / 80).clip(0))
    lines = [straight(400j, 800 + 400j), straight(400, 400 + 800j)]
    under, over = design_paths(SETTINGS, GRID, land, lines).lines
    assert under[:, 2].max() < 110
    assert over[:, 2].min() > 179


def test_a_height_that_the_grade_cannot_reach_is_a_fault():
    line = straight(400j, 200 + 400j)
    pinned = np.r_[100, np.full(len(line) - 2, np.nan), 160]
    assert design_paths(SETTINGS, GRID, dry(100 + 0 * X), [line], pinned).fault is not None


def test_a_route_climbs_a_slope_in_switchbacks_that_stay_near_the_ground():
    land, ends = dry(0.6 * Y), np.array([400 + 100j, 400 + 600j])
    line = route_through(SETTINGS, GRID, land, ends, np.zeros(GRID.shape))
    np.testing.assert_allclose(line[[0, -1]], ends)
    assert 300 / 0.12 < arc_lengths(line)[-1] < 1.5 * 300 / 0.12
    (points,) = design_paths(SETTINGS, GRID, land, [line]).lines
    assert abs(points[:, 2] - 0.6 * points[:, 1]).max() < 9
    assert steepest_step(points) <= 0.12
