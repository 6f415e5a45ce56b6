"""Placed lakes and waterfalls are what was asked for, and leave all water sound."""

import json
import re

import numpy as np
import pytest
from local_edits import assert_sound_water
from scipy import ndimage
from support import assert_same_world
from water_checks import CHECKS, under

import orogen
from orogen.generators.schema.water import Water
from orogen.generators.views.waters import fresh_water_geometry


def lake(x, y, radius_m, **others):
    return {"kind": "lake", "x_m": x, "y_m": y, "radius_m": radius_m, **others}


def fall(x, y, drop_m, **others):
    return {"kind": "waterfall", "x_m": x, "y_m": y, "drop_m": drop_m, **others}


def placed(base, *layers, **options):
    return orogen.generate(base=base, settings={"layers": layers}, **options)


def assert_sound(world):
    assert_sound_water(world)
    for check in CHECKS:
        check(world)


def survey(folder, height, settings=None):
    """Return a world of 10 m cells on these heights."""
    np.save(folder / "land.npy", height.astype(np.float32))
    given = {"shape.file_cell_m": 10, "scatter.limit": 0, **(settings or {})}
    return orogen.generate(heightmap=folder / "land.npy", resolution=len(height), settings=given)


@pytest.fixture(scope="module")
def wall(tmp_path_factory):
    """A plain, and north of it a wall of 500 m and a plateau. It has no water."""
    north, east = np.mgrid[:129, :129]
    height = 50 + 0.2 * north + 14 * (north - 50).clip(0, 36) + 0.05 * abs(east - 60)
    dry = {"water.rivers": 0, "water.lakes": 0, "water.wetlands": 0}
    return survey(tmp_path_factory.mktemp("wall"), height, dry)


def on_river(world, share):
    """Return a place on the longest river, from the map's middle."""
    points = max((each["points"] for each in world.features["rivers"]), key=len)
    return (np.array(points[int(share * len(points))][:2]) + world.origin_m).tolist()


def lake_at(world, x, y):
    place = np.subtract((x, y), world.origin_m)
    assert under(world, "water_kind", place) == Water.LAKE
    level_m = under(world, "water_level", place)
    (found,) = (e for e in world.features["lakes"] if abs(e["level_m"] - level_m) < 0.01)
    return found


def fall_at(world, x, y, drop_m, within_m):
    (found,) = (e for e in world.features["waterfalls"] if abs(e["drop_m"] - drop_m) < 0.01)
    assert np.hypot(*(np.add(found["position"][:2], world.origin_m) - (x, y))) < within_m
    return found


def test_a_river_flows_into_a_lake_on_it_and_out_again(island):
    x, y = on_river(island, 0.5)
    world = placed(island, lake(x, y, 160))
    found, rivers = lake_at(world, x, y), world.features["rivers"]
    assert found["area_m2"] == pytest.approx(np.pi * 160**2, rel=0.2)
    for end in (0, -1):
        assert any(abs(each["points"][end][2] - found["level_m"]) < 0.01 for each in rivers)
    # It is no disc.
    shore = np.array(found["points"])[:, :2]
    away_m = np.hypot(*(shore - shore.mean(axis=0)).T)
    assert away_m.max() > 1.5 * away_m.min()
    assert_sound(world)
    x, y, _ = np.vstack(list(world.scatter.values()))[:, :3].T
    assert not under(world, "water_depth", np.c_[x, y]).any()


def test_a_lake_on_dry_land_deepens_drains_off_the_map_and_is_held_in_at_any_zoom(wall):
    world = placed(wall, layer := lake(0, -380, 90))
    found, (outlet,) = lake_at(world, 0, -380), world.features["rivers"]
    assert outlet["ends_in"] == "edge"
    assert_sound(world)
    assert lake_at(placed(wall, layer | {"depth": 2}), 0, -380)["depth_m"] > 1.8 * found["depth_m"]
    for shown in (world, placed(wall, layer, box=(-260, -630, 260, -150), zoom=2)):
        kind, depth = shown.fields["water_kind"], shown.fields["water_depth"]
        is_lake = kind == Water.LAKE
        shore = ndimage.binary_dilation(is_lake) & (kind == Water.NONE)
        assert shown.fields["height"][shore].min() > found["level_m"] - 0.01
        assert np.ptp(shown.fields["water_level"][is_lake]) < 1e-3
        assert depth[is_lake & ~ndimage.binary_erosion(is_lake)].mean() < depth[is_lake].max() / 4


def test_a_fall_on_a_wall_has_a_stream_above_a_pool_below_and_a_white_veil(wall):
    world = placed(wall, layer := fall(0, 110, 250))
    found = fall_at(world, 0, 110, 250, 25)
    river = world.features["rivers"][found["river"]]
    lip, foot = np.array(found["points"])[[0, -1]]
    assert river["points"][0][2] > lip[2] and river["ends_in"] == "edge"
    assert_sound(world)
    fields = world.fields
    is_pool = (fields["water_depth"] > 0) & (abs(fields["water_level"] - foot[2]) < 1)
    assert is_pool.sum(axis=1).max() * world.cell_m > 2 * found["width_m"]

    assert fields["water_depth"][is_pool].max() > 3 * under(world, "water_depth", lip)

    water = fresh_water_geometry(world)
    x, y, z = (water.vertices + world.grid.centre_m).T
    falling = (z > foot[2] + 20) & (z < lip[2] - 20) & (water.attributes["depth"] > 0.15)
    assert water.colours[falling, :3].min() > 0.8
    assert np.ptp(x[falling]) > 1.5 * found["width_m"]
    # It stands clear of the rock.
    assert (z - under(world, "height", np.c_[x, y]))[falling].max() > 30
    thin = fall_at(placed(wall, layer | {"flow": 0.5}), 0, 110, 250, 25)
    assert thin["width_m"] == pytest.approx(found["width_m"] / 2, rel=0.1)


def test_a_fall_on_a_plain_makes_a_cliff_of_bare_rock(wall):
    world = placed(wall, fall(0, -400, 30))
    foot = fall_at(world, 0, -400, 30, 25)["points"][-1]
    column, row = np.rint(np.array(foot[:2]) / world.cell_m).astype(int)
    near = np.s_[row - 6 : row + 7, column - 6 : column + 7]
    assert wall.fields["rock"][near].max() < 0.5
    assert (world.fields["rock"][near] > 0.5).sum() > 8
    assert_sound(world)


@pytest.mark.parametrize("share", [0.3, 0.85])
def test_a_fall_on_a_river_uses_it_and_changes_nothing_far_away(island, share):
    x, y = on_river(island, share)
    world = placed(island, fall(x, y, 25))
    fall_at(world, x, y, 25, 70)
    assert len(world.features["rivers"]) == len(island.features["rivers"])
    assert_sound(world)
    for name, values in island.fields.items():
        assert np.mean(world.fields[name] != values) < 0.1, name
    assert_same_world(placed(world), island)


def test_a_fall_drains_a_placed_lake_and_both_are_stored_and_exported(wall, tmp_path):
    upper = lake(0, 430, 70)
    points = np.array(placed(wall, upper).features["rivers"][0]["points"])
    x, y = points[abs(points[:, 2] - 420).argmin(), :2] + wall.origin_m
    world = placed(wall, upper, fall(x, y, 120))
    river = world.features["rivers"][fall_at(world, x, y, 120, 25)["river"]]
    assert river["points"][0][2] == pytest.approx(lake_at(world, 0, 430)["level_m"], abs=0.01)
    assert_sound(world)
    orogen.save(world, tmp_path / "world")
    orogen.export(orogen.load(tmp_path / "world"), "unity", tmp_path / "level")
    features = json.loads((tmp_path / "level/level.json").read_text())["features"]
    assert len(features["lakes"]) == 1
    assert pytest.approx(120, abs=0.01) in [each["drop_m"] for each in features["waterfalls"]]


@pytest.mark.parametrize(
    ("preset", "settings", "x_m", "size_m"),
    [("desert", {"shape.wrap": "east-west"}, -3000, 200), ("low-poly-island", {}, 0, 35)],
)
def test_both_are_sound_on_a_seam_and_on_facets(preset, settings, x_m, size_m):
    base = orogen.generate(preset, resolution=129, settings={"scatter.limit": 0, **settings})
    world = placed(base, lake(x_m, -4 * size_m, size_m), fall(x_m, 2 * size_m, 12))
    assert len(world.features["lakes"]) == len(base.features["lakes"]) + 1
    assert pytest.approx(12, abs=0.01) in [each["drop_m"] for each in world.features["waterfalls"]]
    assert_sound_water(world)


def refusal(base, layer):
    with pytest.raises(orogen.OrogenError) as error:
        placed(base, layer)
    return str(error.value)


@pytest.mark.parametrize("thing", [lake, fall])
def test_neither_goes_in_the_sea_or_off_the_map(island, thing):
    assert "in the sea" in refusal(island, thing(2450, 2450, 100))
    assert "off the map" in refusal(island, thing(9000, 0, 100))


def test_a_refusal_gives_a_figure_that_fits(wall):
    message = refusal(wall, fall(0, -400, 500))
    drop_m = float(re.search(r"A drop of (\d+) m fits", message)[1])
    fall_at(placed(wall, fall(0, -400, drop_m)), 0, -400, drop_m, 25)
    message = refusal(wall, lake(0, 40, 60))
    assert "too steep" in message
    x, y = map(float, re.search(r"It fits at x (\S+) m, y (\S+) m", message).groups())
    lake_at(placed(wall, lake(x, y, 60)), x, y)
