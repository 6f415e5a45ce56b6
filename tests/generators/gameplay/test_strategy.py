from collections import Counter
from functools import partial

import numpy as np
import pytest
from playable import apart, cell_of, homes, made, pieces, sites, steepest, unfairness, unreachable
from scipy.spatial import KDTree

import orogen
from orogen.formats.worlds.preview import preview_image
from orogen.generators.schema.biomes import Biome

TYPES = ("grass", "bush", "tree", "metal", "stone", "animal")
strategy_map = partial(made, "strategy-map")


@pytest.fixture(scope="module")
def strategy():
    return strategy_map(resolution=400)


@pytest.mark.parametrize(("seed", "count"), [(2, 2), (3, 6), (4, 6), (5, 9)])
def test_starts_are_fair_and_apart_and_everything_can_be_reached(seed, count):
    world, features = strategy_map(resolution=300, seed=seed, **{"factions.count": count})
    starts, measures = sites(features, "start"), homes(world, features)
    assert [each["faction"] for each in starts] == list(range(count))
    assert measures.min() > 0
    assert unfairness(measures) <= 0.15
    stated = [[each[key] for key in ("land_m2", "water_m2", "resources")] for each in starts]
    np.testing.assert_allclose(stated, measures, rtol=0.01)
    scores = (measures / measures.mean(axis=0)).mean(axis=1)
    np.testing.assert_allclose([each["score"] for each in starts], scores, atol=0.01)
    places = np.array([each["position"] for each in starts])
    assert np.sort(apart(world, places[:, None], places))[:, 1].min() >= 1000
    assert not unreachable(world, features)
    assert steepest(world, features) <= 0.16


def test_a_narrower_tolerance_is_kept():
    assert (
        unfairness(homes(*strategy_map(**{"factions.tolerance": 0.05, "factions.count": 3})))
        <= 0.05
    )


@pytest.mark.parametrize("wrap", ["none", "both"])
def test_each_tile_has_the_id_of_its_nearest_cell(wrap):
    world, features = strategy_map(resolution=129, **{"shape.wrap": wrap, "cells.count": 300})
    centres = np.array([cell["position"] for cell in features["cells"]])
    tiles = np.stack(np.indices(world.grid.shape)[::-1], axis=-1) * world.cell_m
    away_m = apart(world, tiles[:, :, None], centres)
    own = np.take_along_axis(away_m, world.fields["cell"][..., None], 2)[..., 0]
    np.testing.assert_allclose(own, away_m.min(axis=2), atol=0.05)
    for cell in features["cells"]:
        assert all(cell["id"] in features["cells"][n]["neighbours"] for n in cell["neighbours"])
        corners = apart(world, np.array(cell["points"])[:, None], centres)
        np.testing.assert_allclose(corners[:, cell["id"]], corners.min(axis=1), atol=0.1)


def test_relaxed_cells_are_even_and_have_their_tiles_height_climate_and_biome(strategy):
    world, features = strategy
    cell, fields = world.fields["cell"].ravel(), world.fields
    sizes = np.bincount(cell)
    rough = np.bincount(
        strategy_map(resolution=400, **{"cells.relaxation": 0})[0].fields["cell"].ravel()
    )
    assert sizes.std() < 0.6 * rough.std()
    for key, name in (
        ("height_m", "height"),
        ("temperature_c", "temperature"),
        ("rain_mm", "rain"),
    ):
        means = np.bincount(cell, fields[name].ravel()) / sizes
        stated = [each[key] for each in features["cells"]]
        np.testing.assert_allclose(stated, means, atol=0.03 * np.ptp(means))
    biomes = np.array([Biome[each["biome"].upper()] for each in features["cells"]])
    assert np.mean(biomes[cell] == fields["biome"].ravel()) > 0.75


@pytest.mark.parametrize("twice", [False, True])
def test_no_two_provinces_share_a_variant_and_each_has_its_own_nodes(twice):
    world, features = strategy_map(**{"resources.twice": twice})
    provinces, nodes = features["provinces"], sites(features, "resource", "herd")
    assert Counter(each["resource"] for each in provinces) == dict.fromkeys(TYPES, 5 + 5 * twice)
    assert len({each["variant"] for each in provinces}) == len(provinces)
    assert ("province_tree_2" in world.fields) == twice
    for node in nodes:
        province = provinces[node["province"]]
        field = f"province_{node['resource']}" + "_2" * (province["layer"] == 2)
        assert node["variant"] == province["variant"]
        assert world.fields[field][cell_of(world, node["position"])] == node["province"] + 1
    assert {node["province"] for node in nodes} == set(range(len(provinces)))
    assert Counter(e["resource"] for e in nodes) == {**dict.fromkeys(TYPES, 72), "animal": 12}
    reachable = (world.fields["reachable"] > 0) & (world.fields["water_depth"] == 0)
    for name in TYPES:
        shares = Counter(world.fields[f"province_{name}"][reachable].tolist()).values()
        assert 0.05 < min(shares) / reachable.sum() < max(shares) / reachable.sum() < 0.45


def test_herds_migrate_far_over_passable_land(strategy):
    world, features = strategy
    herds = {each["id"]: each for each in sites(features, "herd")}
    assert [route["herd"] for route in features["migrations"]] == list(herds)
    spans = []
    for route in features["migrations"]:
        points = np.array(route["points"])
        assert apart(world, points[0], herds[route["herd"]]["position"]) < 0.01
        assert apart(world, points[1:], points[:-1]).max() < world.cell_m
        assert all(world.fields["walkable"][cell_of(world, point)] for point in points)
        spans.append(apart(world, points[0], points[-1]))
    assert np.median(spans) > 500


def test_ships_bring_other_lands_into_play():
    changes = {"shape.ocean": 0.72, "history.peoples": 0, "factions.home_m": 250}
    for ships, fewest, most in ((False, 1, 1), (True, 2, 20)):
        world, features = strategy_map(seed=2, **changes, **{"walking.ships": ships})
        lands = pieces(world, world.fields["walkable"])
        used = {lands[cell_of(world, each["position"])] for each in sites(features, "start")}
        assert fewest <= len(used) <= most


def test_peoples_arise_on_good_land_and_spread_from_there(strategy):
    world, features = strategy
    cells, fields = features["cells"], world.fields
    cradles = [cells[people["cell"]] for people in features["peoples"]]
    assert [(cell["people"], cell["year"]) for cell in cradles] == [(n, 0) for n in range(5)]
    assert not {cell["biome"] for cell in cradles} & {"desert", "cold_desert", "ice", "tundra"}
    settled = [cell for cell in cells if cell["year"]]
    assert max(cell["year"] for cell in settled) > 950

    def has_forebear(cell):
        beside = (cells[n] for n in cell["neighbours"])
        return any(e["people"] == cell["people"] and e["year"] <= cell["year"] for e in beside)

    assert np.mean([*map(has_forebear, settled)]) > 0.97
    held = {
        e: np.mean(fields["people"][fields["biome"] == e] > 0) for e in (Biome.FOREST, Biome.DESERT)
    }
    assert held[Biome.FOREST] > 0.8 > 0.5 > held[Biome.DESERT]


def test_a_climate_barrier_keeps_each_people_to_climates_like_its_own():
    def estrangement(inertia):
        found = []
        for seed in (1, 2):
            changes = {"history.inertia": inertia, "history.reach": 0.4, "history.towns": 0}
            cells, peoples = (
                strategy_map(seed=seed, **changes)[1][name] for name in ("cells", "peoples")
            )
            warmth = [cells[people["cell"]]["temperature_c"] for people in peoples]
            found += [abs(e["temperature_c"] - warmth[e["people"]]) for e in cells if e["year"]]
        return np.mean(found)

    assert estrangement(1) < 0.9 * estrangement(0)


def test_history_leaves_towns_roads_and_borders_in_order(strategy):
    world, features = strategy
    towns = {town["id"]: town for town in sites(features, "town")}
    assert len(towns) == 14
    for town in towns.values():
        cell = features["cells"][world.fields["cell"][cell_of(world, town["position"])]]
        assert cell["people"] == town["people"]
        assert cell["year"] <= town["year"] <= 1000
    assert all(towns[e["town"]]["year"] <= e["year"] <= 1000 for e in features["buildings"])
    roads = [path for path in features["paths"] if path["kind"] == "road"]
    assert {end for road in roads for end in road["towns"]} == set(towns)
    assert all(road["year"] == max(towns[end]["year"] for end in road["towns"]) for road in roads)
    centres = KDTree([cell["position"][:2] for cell in features["cells"]])
    for year in (0, 400, 1000):
        standing = [e for e in features["borders"] if e["year"] <= year < (e["until"] or 1e9)]
        assert standing
        for border in standing:
            cell = features["cells"][centres.query(border["points"][0][:2])[1]]
            assert cell["people"] == border["people"]
            assert cell["year"] <= year


def test_the_year_changes_what_is_shown_and_not_the_world():
    early, late = (strategy_map(**{"history.year": year})[0] for year in (100, 900))
    assert all(values is late.arrays[name] for name, values in early.arrays.items() if "." in name)
    assert preview_image(early) != preview_image(late)
    assert strategy_map(seed=2)[1]["peoples"] != late.features["peoples"]


def test_history_is_optional_and_needs_no_resources():
    _, features = strategy_map(**{"history.peoples": 0})
    assert not {"peoples", "borders", "buildings"} & set(features)
    assert (features["paths"], len(sites(features, "start"))) == ([], 6)
    changes = {"scatter.limit": 0, "history.peoples": 2, "history.towns": 4}
    world = orogen.generate("island", resolution=257, settings=changes)
    assert len(sites(world.features, "town")) == 4
