import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from playable import apart, cell_of, ground, made, offsets, on_bridges, sites, steepest, unreachable
from scipy import ndimage
from scipy.spatial import KDTree
from support import hills, pits

from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.algorithms.planar.least_cost import IMPASSABLE, cost_distance
from orogen.generators.algorithms.planar.polylines import arc_lengths, resample
from orogen.generators.core.grid import Grid
from orogen.generators.gameplay.paths.grading import heights_at, lattice_weights, limit_grade
from orogen.generators.gameplay.paths.profile import Network


@pytest.fixture(scope="module")
def rpg():
    return made(resolution=513, **{"scatter.limit": 60_000})


def lines(features, kind="path"):
    return [np.array(each["points"]) for each in features["paths"] if each["kind"] == kind]


@pytest.mark.parametrize("grade", [0.04, 0.16, 0.5])
@pytest.mark.parametrize("style", ["smooth", "low-poly"])
def test_no_path_is_steeper_than_the_limit_on_the_final_heights(grade, style):
    world, features = made(**{"paths.max_grade": grade, "mesh.style": style})
    assert grade / 2 < steepest(world, features) <= grade
    assert {path["max_grade"] for path in features["paths"]} == {grade}


@pytest.mark.parametrize("preset", ["alpine", "archipelago", "canyons", "low-poly-island", "swamp"])
def test_regions_make_any_preset_playable(preset):
    world, features = made(preset, **{"regions.count": 5, "sites.dungeons": 0})
    assert len(lines(features)) >= 4
    assert steepest(world, features) <= 0.16
    assert not unreachable(world, features)


def test_paths_lie_on_the_triangles_that_are_drawn(rpg):
    world, features = rpg
    for points in lines(features) + lines(features, "street"):
        x, y, z = points[~on_bridges(world, features, points)].T
        drawn = Lattice(world.fields["height"], world.cell_m).heights(x, y)
        np.testing.assert_allclose(z, drawn, atol=0.01)


def test_paths_are_cut_and_filled_and_the_land_far_from_them_stays(rpg):
    world, features = rpg
    before = made(resolution=513, **{"paths.loops": 0, "paths.width_m": 0.5, "sites.towns": 0})[0]
    change, on_path = world.fields["height"] - before.fields["height"], world.fields["path"] > 0.5
    assert change[on_path].min() < -2 < 2 < change[on_path].max()
    far = (
        ndimage.distance_transform_edt(~on_path & (before.fields["path"] == 0)) * world.cell_m > 150
    )
    assert (abs(change[far]) < 0.05).mean() > 0.99
    dry = (world.fields["water_kind"] == 0) & (world.fields["object_density"] < 1)
    assert pits(world.fields["height"], dry) < 0.001 * dry.sum()
    assert np.mean(ground(world, np.vstack(lines(features)))) > world.sea_level_m


def test_paths_curve_and_join_neighbours_through_low_ground(rpg):
    world, features = rpg
    region, height = world.fields["region"], world.fields["height"]
    detours, passes = [], []
    for path in (each for each in features["paths"] if each["kind"] == "path"):
        (a, b), points = path["regions"], np.array(path["points"])
        assert [region[cell_of(world, end)] for end in points[[0, -1]]] == [a, b]
        detours.append(path["length_m"] / apart(world, points[0], points[-1]))
        if (border := (region == a) & ndimage.binary_dilation(region == b)).any():
            crossing = next(p for p in points if region[cell_of(world, p)] != a)
            passes.append(crossing[2] < np.quantile(height[border], 0.6))
    assert min(detours) > 1.03
    assert np.mean(passes) > 0.8


def test_a_steep_slope_is_climbed_in_a_few_switchbacks():
    grid = Grid(41, 31, 10)
    height = 0.5 * 10 * np.indices(grid.shape)[0]
    ways = cost_distance(grid, height, np.ones(grid.shape), 0.15, np.array([15]))
    line = ways.line(ways.back(40 * 31 + 15), grid)
    assert arc_lengths(line)[-1] > 200 / 0.15
    turns = np.count_nonzero(np.diff(np.sign(steps := np.diff(line.real))[steps != 0]))
    assert 4 <= turns <= 16


def test_no_way_crosses_barred_ground():
    toll = np.ones((20, 20))
    toll[:, 10] = IMPASSABLE
    ways = cost_distance(Grid(20, 20, 1), np.zeros((20, 20)), toll, 0.1, np.array([0]))
    np.testing.assert_array_equal(ways.owner.reshape(20, 20) == 0, np.indices((20, 20))[1] < 10)


@given(st.integers(0, 1000), st.floats(0.02, 0.4))
def test_a_profile_and_the_ground_under_it_keep_to_any_grade(seed, grade):
    height, grid, random = hills(seed), Grid(48, 64, 10), np.random.default_rng(seed)
    corners = random.uniform(0, 470, (3, 3)) + 1j * random.uniform(0, 470, (3, 3))
    network = Network(grid, [resample(each, 10)[0] for each in corners], 12)
    surfaces, steps = lattice_weights(grid, network.places), network.steps
    z = network.balanced(heights_at(height, surfaces[1]), grade)
    assert (abs(z[steps + 1] - z[steps]) <= grade * network.runs_m + 1e-4).all()
    values, free = height.ravel().copy(), np.full(height.size, 1e9)
    values[surfaces[0][0]] = z[:, None]
    assert limit_grade(values, (-free, free), surfaces, steps, grade * network.runs_m) is None
    for z in (heights_at(values, each) for each in surfaces):
        assert (abs(z[steps + 1] - z[steps]) <= grade * network.runs_m + 1e-4).all()


@pytest.mark.parametrize(("ford_m", "kinds"), [(0, {"bridge"}), (30, {"bridge", "ford"})])
def test_water_is_crossed_by_bridge_or_ford_and_still_flows(ford_m, kinds):
    world, features = made(resolution=513, **{"paths.ford_m": ford_m, "water.rivers": 0.8})
    depth, level = world.fields["water_depth"], world.fields["water_level"]
    assert {each["kind"] for each in features["crossings"]} - {"viaduct"} == kinds
    spans = features["crossings"] + features.get("tunnels", [])
    crossings = KDTree(np.vstack([each["points"] for each in spans])[:, :2])
    wet = [p for p in np.vstack(lines(features)) if depth[cell_of(world, p)]]
    assert crossings.query(np.array(wet)[:, :2])[0].max() < world.cell_m
    for crossing in features["crossings"]:
        for point in (p for p in crossing["points"] if depth[cell_of(world, p)]):
            if crossing["kind"] != "ford":
                assert point[2] > level[cell_of(world, point)]
            else:
                assert depth[cell_of(world, point)] < 0.3
    for river in features["rivers"]:
        assert np.mean([depth[cell_of(world, p)] > 0 for p in river["points"]]) > 0.97


def test_paths_are_coloured_and_clear_of_plants(rpg):
    world, features = rpg
    points = np.vstack([each["points"] for each in features["paths"]])
    built = [each for each in features["crossings"] if each["kind"] == "viaduct"]
    points = points[~on_bridges(world, {**features, "crossings": built}, points)]
    plants = np.vstack(list(world.scatter.values()))
    assert len(plants) > 20_000
    assert KDTree(points[:, :2]).query(plants[:, :2])[0].min() > features["paths"][0]["width_m"] / 2
    red = made(resolution=513, **{"colour.path": "#ff0000"})[0].fields["colour"].astype(int)
    samples = np.array([red[cell_of(world, point)] for point in points])
    assert np.mean(samples[:, 0] > samples[:, 1] + 60) > 0.95


def test_paths_leave_protected_land_alone(tmp_path):
    mask = np.zeros((64, 64), np.uint8)
    mask[28:36, 20:44] = 255
    Image.fromarray(mask).save(path := tmp_path / "keep.png")
    bare = made("island", **{"erosion.protect_mask": path})[0]
    world, features = made("island", **{"erosion.protect_mask": path, "regions.count": 6})
    inside = np.s_[116:141, 84:173]
    np.testing.assert_array_equal(world.fields["height"][inside], bare.fields["height"][inside])
    assert steepest(world, features) <= 0.16


@pytest.mark.parametrize("style", ["smooth", "low-poly"])
def test_paths_run_on_across_the_edges_of_a_wrapping_world(style):
    settings = {"shape.wrap": "both", "shape.kind": "landscape", "shape.sea": False}
    world, features = made(**settings, **{"mesh.style": style})
    steps = np.vstack([np.diff(points, axis=0) for points in lines(features)])
    assert (abs(steps[:, :2]) > 3000).any(axis=0).all()
    assert abs(offsets(world, steps)).max() < world.cell_m
    assert steepest(world, features) <= 0.16
    assert not unreachable(world, features)
    assert len(sites(features, "spawner")) == 22
