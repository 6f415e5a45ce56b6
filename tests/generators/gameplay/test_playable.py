import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from playable import (
    apart,
    cell_of,
    ground,
    keys_come_first,
    locks_hold,
    made,
    passages,
    pieces,
    sites,
    steepest,
    structures,
    unreachable,
)
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from support import COUNTS, assert_same_world, extremes, seam

import orogen
from orogen.formats.presets import read_preset
from orogen.generators.algorithms.planar.distances import distance_transform
from orogen.generators.core.grid import Grid
from orogen.generators.core.wrapping import WRAPS
from orogen.generators.gameplay.common.navigation import navigation_mesh
from orogen.generators.gameplay.regions.stage import REGION_DETAIL
from orogen.generators.pipeline.recipe import SPECS
from orogen.generators.pipeline.run import PipelineRun
from orogen.generators.pipeline.stages import STAGES
from orogen.generators.schema.biomes import Biome
from orogen.generators.schema.species import SPECIES
from orogen.generators.terrain.shape.stage import plan_grid

WRAPPING = {"shape.wrap": "both", "shape.kind": "landscape", "shape.sea": False}
PLAYABLE = ("regions", "paths", "sites", "walking", "cells", "resources", "factions", "history")


@pytest.fixture(scope="module")
def rpg():
    return made(resolution=513, **{"scatter.limit": 60_000})


@pytest.mark.parametrize("seed", range(2, 6))
def test_a_world_can_be_played_through(seed):
    world, features = made(seed=seed)
    counts = Counter(site["kind"] for site in features["sites"])
    assert counts == {**counts, "start": 1, "town": 3, "dungeon": 4, "key": 2, "spawner": 22}
    assert not unreachable(world, features)
    assert steepest(world, features) <= 0.16
    assert keys_come_first(world, features)


# Seeds on which no paths of different locks touch, under any NumPy that Blender ships with.
@pytest.mark.parametrize(
    ("seed", "changes"), [(2, {}), (2, {"history.peoples": 3, "history.towns": 6}), (3, WRAPPING)]
)
def test_nobody_walks_round_a_gate_unless_the_walls_are_left_out(seed, changes):
    world, features = made(resolution=513, seed=seed, **changes)
    assert locks_hold(world, features)
    assert keys_come_first(world, features)
    points = np.vstack([wall["points"] for wall in features["walls"]])
    assert np.median(abs(ground(world, points) - points[:, 2])) < 0.2
    plain, features = made(resolution=513, seed=seed, **changes, **{"sites.walls": False})
    assert "walls" not in features
    assert not locks_hold(plain, features)


def test_regions_are_open_floors_of_one_biome_between_mountains(rpg):
    world, features = rpg
    fields, dry = world.fields, world.fields["water_kind"] == 0
    region, height = fields["region"], fields["height"]
    ridges = (ndimage.maximum_filter(region, 3) != region) & (region > 0)
    for each in features["regions"]:
        own = (region == each["id"]) & dry
        floor = own & (fields["region_floor"] > 0.99)
        assert floor.sum() > 0.15 * own.sum()
        assert np.median(fields["slope"][floor]) < 15
        assert np.mean(fields["biome"][floor] == Biome[each["biome"].upper()]) > 0.7
        assert each["base_height_m"] == pytest.approx(height[floor].mean(), abs=15)
    assert np.median(height[ridges]) > np.median(height[fields["region_floor"] * dry > 0.99]) + 50
    bases = {each["biome"]: each["base_height_m"] for each in features["regions"]}
    assert bases["ice"] > bases["desert"] > bases["swamp"]
    areas = [each["area_m2"] for each in features["regions"]]
    assert max(areas) > 1.3 * min(areas)
    assert any(river["ends_in"] == "sea" for river in features["rivers"])


@pytest.mark.parametrize(("name", "on_floor"), [("terraces", False), ("lumps", True)])
def test_terraces_step_the_slopes_and_lumps_lie_on_the_floors(name, on_floor):
    def before_water(amount):
        # Rivers and paths would take other courses, and change the land elsewhere too.
        recipe = read_preset("rpg-world").changed({f"regions.{name}": amount})
        run, grid = PipelineRun(recipe, {}), plan_grid(recipe.section("shape"), 129, None)
        for stage in STAGES[: STAGES.index(REGION_DETAIL) + 1]:
            run.advance(stage, grid)
        return run.arrays

    plain, shaped = before_water(0), before_water(1)
    change, land = abs(shaped["height"] - plain["height"]), plain["region"] > 0
    floors, slopes = (change[land & (plain["region_floor"].round(2) == n)] for n in (1, 0))
    own, other = (floors, slopes) if on_floor else (slopes, floors)
    assert np.mean(own > 0.3) > (0.05 if on_floor else 0.2)
    assert own.mean() > 20 * other.mean()


def test_regions_leave_out_a_biome_that_may_not_occur():
    _, features = made(resolution=129, **{"biomes.ice_occurs": False})
    assert "ice" not in {each["biome"] for each in features["regions"]}


def test_the_land_of_wrapping_regions_shows_no_edge():
    world, _ = made(**WRAPPING)
    for name in ("height", "region_floor", "object_density"):
        assert max(seam(world.fields[name][:-1, :-1], axis) for axis in (0, 1)) < 1.3, name


def test_difficulty_rises_from_the_start_and_with_the_land(rpg):
    world, features = rpg
    regions, start = features["regions"], features["sites"][0]
    assert (start["kind"], regions[start["region"] - 1]["difficulty"]) == ("start", "easy")
    by_name = {n: [e for e in regions if e["difficulty"] == n] for n in ("easy", "medium", "hard")}
    assert min(map(len, by_name.values())) >= 3
    for measure in (
        lambda e: e["base_height_m"],
        lambda e: apart(world, e["position"], start["position"]),
    ):
        assert np.mean([*map(measure, by_name["hard"])]) > np.mean([*map(measure, by_name["easy"])])
    assert next(e for e in regions if e["biome"] == "ice")["difficulty"] == "hard"
    for spawner in sites(features, "spawner"):
        assert spawner["difficulty"] == regions[spawner["region"] - 1]["difficulty"]
        assert world.fields["region"][cell_of(world, spawner["position"])] == spawner["region"]


@pytest.mark.parametrize("locks", [0, 1, 4, 12])
def test_every_path_into_a_lock_has_a_gate_and_its_key_lies_before(locks):
    world, features = made(**{"sites.locks": locks})
    lock_of = {each["id"]: each["lock"] for each in features["regions"]}
    gates = {gate["path"]: gate for gate in sites(features, "gate")}
    for number, path in enumerate(features["paths"]):
        ends = {lock_of[region] for region in path.get("regions", [])}
        assert gates.get(number, {}).get("lock") == (max(ends) if len(ends) > 1 else None)
        if number in gates:
            assert apart(world, path["points"], gates[number]["position"]).min() < 0.01
    keys = sites(features, "key")
    assert [key["lock"] for key in keys] == list(range(1, min(locks, 10) + 1))
    assert all(lock_of[key["region"]] < key["lock"] for key in keys)
    assert keys_come_first(world, features)


@pytest.mark.parametrize("count", [0, 5])
def test_each_region_has_its_number_of_spawners(count):
    _, features = made(**{"sites.spawners": count})
    found = Counter(each["region"] for each in sites(features, "spawner"))
    assert found == Counter(dict.fromkeys(range(1, 12), count))


def test_spawners_have_flatter_more_open_and_remoter_ground_than_most(rpg):
    world, features = rpg
    fields, spawners = world.fields, np.array([e["position"] for e in sites(features, "spawner")])
    own, usual = tuple(np.array([cell_of(world, e) for e in spawners]).T), fields["reachable"] > 0
    from_paths = ndimage.distance_transform_edt(fields["path"] == 0)
    trees = ndimage.uniform_filter(fields["forest"], 9)
    assert fields["slope"][own].mean() < 0.5 * fields["slope"][usual].mean()
    assert trees[own].mean() < 0.5 * trees[usual].mean()
    assert from_paths[own].min() > np.quantile(from_paths[usual], 0.25)
    assert KDTree(spawners[:, :2]).query(spawners[:, :2], 2)[0][:, 1].min() > 60


def test_towns_are_level_and_their_houses_face_a_street(rpg):
    world, features = rpg
    streets = KDTree(np.vstack([path["points"] for path in features["paths"]])[:, :2])
    for town in sites(features, "town"):
        houses = [each for each in features["buildings"] if each["town"] == town["id"]]
        assert len(houses) >= 18
        assert any(path.get("towns") == [town["id"]] for path in features["paths"])
        places = np.array([each["position"] for each in houses])
        np.testing.assert_allclose(ground(world, places), town["position"][2], atol=0.3)
        bearings = np.radians([each["yaw_degrees"] for each in houses])
        doorsteps = places[:, :2] + 8.6 * np.c_[np.sin(bearings), np.cos(bearings)]
        assert streets.query(doorsteps)[0].max() < 0.4 * world.cell_m
        samples = np.argwhere(world.fields["walkable"] & (world.fields["path"] < 0.5))[:, ::-1]
        assert KDTree(samples * world.cell_m).query(places[:, :2])[0].min() > 4.7


def test_dungeons_open_out_of_hillsides(rpg):
    world, features = rpg
    for dungeon in sites(features, "dungeon"):
        bearing = np.radians(dungeon["yaw_degrees"])
        steps = np.outer([-10, 0, 10], [np.sin(bearing), np.cos(bearing), 0])
        behind, door, before = ground(world, dungeon["position"] + steps)
        assert behind - door > 3
        assert before - door < 1.5


@pytest.mark.parametrize("preset", ["rpg-world", "strategy-map"])
def test_nothing_overlaps(preset):
    world, features = made(resolution=513, preset=preset, **{"scatter.limit": 60_000})
    things = [e for e in features["sites"] if e["kind"] != "town"] + features["buildings"]
    places, radii = (np.array([each[key] for each in things]) for key in ("position", "radius_m"))
    gaps = apart(world, places[:, None], places) - radii - radii[:, None]
    assert (gaps + 1e3 * np.eye(len(things))).min() > -0.01
    points = KDTree(np.vstack([path["points"] for path in features["paths"]])[:, :2])
    beside = np.array([each["kind"] != "gate" for each in things])
    width_m = world.recipe["paths.width_m"]
    assert (points.query(places[:, :2])[0] - radii)[beside].min() > width_m / 2 - 0.01
    for name, rows in world.scatter.items():
        if len(rows):
            away_m, plant = KDTree(rows[:, :2]).query(places[:, :2])
            assert (
                away_m - radii > 0.5 * SPECIES[name].exclusion_radius_m * rows[plant, 4]
            ).all(), name
    density = world.fields["object_density"]
    assert min(density[cell_of(world, place)] for place in places) == 1
    assert np.median(density[world.fields["reachable"] > 0]) < 0.7


def by_structures(world, features, places):
    points = np.vstack([np.full((1, 3), 1e9), *(each["points"] for each in structures(features))])
    return KDTree(points[:, :2]).query(places)[0] < 2 * world.cell_m


def test_the_walkable_map_follows_slope_and_water_and_has_the_bridges(rpg):
    world, features = rpg
    fields = world.fields
    walkable, off_path = fields["walkable"] > 0, fields["object_density"] < 0.7
    expected = (
        (fields["slope"] <= 35) & (fields["water_depth"] <= 0.6) & (fields["water_kind"] != 1)
    )
    # A viaduct's deck and the way into a portal can be walked on, but claim no ground.
    y, x = np.nonzero(off_path & walkable & ~expected)
    off_path[y, x] = ~by_structures(world, features, np.c_[x, y] * world.cell_m)
    np.testing.assert_array_equal(walkable[off_path], expected[off_path])
    assert all(walkable[cell_of(world, p)] for e in features["crossings"] for p in e["points"])
    labels = pieces(world, walkable, passages(world, features))
    own = labels[cell_of(world, features["sites"][0]["position"])]
    y, x = np.nonzero(fields["reachable"] != (labels == own))
    assert by_structures(world, features, np.c_[x, y] * world.cell_m).all()


@given(st.integers(0, 1000), st.floats(0.3, 0.99), st.sampled_from(list(WRAPS.values())))
def test_room_is_the_distance_to_the_nearest_sample_outside(seed, share, wrap):
    inside = np.random.default_rng(seed).random((30, 41)) < share
    framed = wrap.pad(inside, 20, constant_values=False)
    expected = 3 * ndimage.distance_transform_edt(framed)[20:-20, 20:-20]
    found = distance_transform(inside, Grid(30, 41, 3, wrap=wrap))
    np.testing.assert_allclose(found.clip(max=30), expected.clip(max=30), rtol=1e-5)


def measure_mesh(vertices, triangles):
    """Return the area from above, and the number of parts that hang together by their edges."""
    a, b, c = vertices[triangles, :2].astype(float).transpose(1, 0, 2)
    areas = ((b - a)[:, 0] * (c - a)[:, 1] - (b - a)[:, 1] * (c - a)[:, 0]) / 2
    assert (areas > 0).all()
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=-1)).reshape(-1, 2)
    edge = np.unique(edges[:, 0].astype(np.int64) << 32 | edges[:, 1], return_inverse=True)[1]
    uses = sparse.csr_matrix((np.ones(len(edge)), (np.arange(len(edge)) // 3, edge)))
    return areas.sum(), connected_components(uses @ uses.T)[0]


@given(st.integers(0, 1000), st.floats(0.5, 6))
def test_a_navigation_mesh_covers_its_samples_and_hangs_together_as_they_do(seed, smoothness):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(70, 50)), smoothness)
    inside = np.pad(noise > np.quantile(noise, 0.3), 1)
    mesh = navigation_mesh(inside, np.pad(40 * noise, 1).astype(np.float32), Grid(72, 52, 2))
    assert measure_mesh(*mesh) == (4 * inside.sum(), ndimage.label(inside)[1])


def test_the_navigation_mesh_is_one_piece_near_the_ground_and_on_the_bridges(rpg):
    world, features = rpg
    vertices, triangles = (
        np.array(features["navigation"][0][n]) for n in ("vertices", "triangles")
    )
    area, parts = measure_mesh(vertices, triangles)
    # In a tunnel and on a viaduct it is a strip as wide as the path, and not squares.
    strips_m2 = sum(len(each["points"]) for each in structures(features)) * world.cell_m**2
    squares_m2 = world.fields["reachable"].sum() * world.cell_m**2
    assert (area, parts) == (pytest.approx(squares_m2, rel=1e-6, abs=strips_m2), 1)
    assert len(triangles) < world.fields["reachable"].sum()
    assert np.median(abs(vertices[:, 2] - ground(world, vertices))) < 0.3
    decks = np.array([e["position"] for e in features["crossings"] if e["kind"] == "bridge"])
    nearest = KDTree(vertices[:, :2]).query(decks[:, :2])[1]
    assert np.median(abs(vertices[nearest, 2] - decks[:, 2])) < 1


def test_any_world_can_have_a_walkable_map_and_has_none_unless_asked():
    plain, features = made(preset="island", resolution=65)
    assert "walkable" not in plain.fields
    assert (features["paths"], features["sites"], "regions" in features) == ([], [], False)
    world, features = made(preset="island", resolution=65, **{"walking.always": True})
    assert features["navigation"][0]["triangles"]
    np.testing.assert_array_equal(world.fields["height"], plain.fields["height"])


def test_a_world_that_is_hard_to_walk_is_joined_by_its_paths():
    world, features = made(**{"walking.slope_degrees": 12, "walking.wade_m": 0})
    assert not unreachable(world, features)
    off_path = pieces(world, world.fields["walkable"] & (world.fields["path"] == 0))
    assert len({off_path[cell_of(world, e["position"])] for e in sites(features, "spawner")}) > 3


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"factions.count": 50, "shape.size_m": 600}, "no room for 50 homes of radius 300 m"),
        ({"regions.count": 100, "shape.height_m": 20}, "regions and not 100. Lower regions.count"),
        ({"regions.count": 3, "sites.spawners": 50, "sites.size": 20}, "sites.s"),
        ({"regions.count": 3, "shape.floor_m": 9, "shape.height_m": 9}, "0 of the 4 dungeons"),
        ({"resources.provinces": 6, "cells.count": 4}, "too few for 6 provinces"),
        ({"history.peoples": 5, "climate.temperature_c": -40}, "too few for 5"),
    ],
)
def test_an_impossible_request_names_its_cause(changes, message):
    with pytest.raises(orogen.OrogenError, match=message):
        made(preset="island", resolution=129, **changes)


LIMITS = {
    key: extremes(spec)
    for key, spec in SPECS.items()
    if key.partition(".")[0] in PLAYABLE and key not in COUNTS
}


@settings(max_examples=40)
@given(
    st.fixed_dictionaries({key: st.sampled_from([0, 1, 2, 6]) for key in COUNTS}),
    st.lists(st.sampled_from(list(LIMITS)), max_size=4).flatmap(
        lambda keys: st.fixed_dictionaries({key: LIMITS[key] for key in keys})
    ),
    st.sampled_from(["none", "east-west", "both"]),
    st.sampled_from([9, 40, 100]),
)
def test_settings_at_their_limits_give_a_playable_world_or_a_reason(counts, limits, wrap, size):
    try:
        world, features = made(resolution=size, **counts, **limits, **{"shape.wrap": wrap})
    except orogen.OrogenError as error:
        assert any(key in str(error) for key in SPECS if "." in key)
        return
    json.dumps(features, allow_nan=False)
    assert steepest(world, features) <= world.recipe["paths.max_grade"]
    assert (
        not features["sites"] or world.recipe["walking.ships"] or not unreachable(world, features)
    )


def test_a_world_folder_holds_all_of_it(rpg, tmp_path):
    world, features = rpg
    orogen.save(world, tmp_path)
    assert_same_world(orogen.load(tmp_path), world)
    assert json.loads((tmp_path / "features.json").read_text()) == {"format": 1, **features}
    preview = np.array(Image.open(tmp_path / "preview.png"))[::-1].astype(int)
    for spawner in sites(features, "spawner"):
        red, green, _ = preview[cell_of(world, spawner["position"])]
        assert {"easy": green - red, "medium": red - 130, "hard": red - green - 50}[
            spawner["difficulty"]
        ] > 40
