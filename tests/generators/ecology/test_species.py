"""The recipe's list of species, and the rules that place them."""

import json
import re

import numpy as np
import pytest
from bases import base_of
from local_edits import assert_same_beyond, edit_at, margin_m
from PIL import Image
from scipy.spatial import KDTree
from support import assert_same_world

import orogen
from orogen.generators.algorithms.mesh.surface import surface_of
from orogen.generators.core.grid import sample
from orogen.generators.core.packing import pack
from orogen.generators.ecology.rules import Rules, weight
from orogen.generators.ecology.scatter.entries import slug_of
from orogen.generators.edits.sowing import Sower
from orogen.generators.pipeline.cache import Cache
from orogen.generators.pipeline.tiles import make_tile

FERN = {"name": "fern", "like": "bush", "per_ha": 300}
FERN |= {"slope_degrees": [0, 20], "height_m": [50, 200]}
SPARSE = {"name": "fern", "per_ha": 10}
PINE = {"name": "Pines", "per_ha": 20, "height_m": [150, 900], "clustering": 0.4}
LOW_BIRCH = {"name": "Birch", "height_m": [0, 100]}
ROAD = {"kind": "road", "lines": [[-300, -500], [200, -450]], "max_grade": 0.3}


def grown(base, *entries, cache=None, box=None, zoom=0, **settings):
    settings = {"species": entries, **settings}
    return orogen.generate(base=base, settings=settings, cache=cache, box=box, zoom=zoom)


def at(world, name, rows):
    return sample(world.arrays[name], world.grid, *rows.T[:2])


def assert_within_ranges(world, rows):
    assert len(rows) > 100
    assert rows[:, 2].min() >= 50 and rows[:, 2].max() <= 200
    z, slope = surface_of(world.grid, world.arrays).ground(*rows.T[:2])
    np.testing.assert_allclose(rows[:, 2], z, atol=0.02)
    assert max(slope.max(), 0 if world.low_poly else at(world, "slope", rows).max()) <= 20.001


@pytest.fixture(scope="module")
def land():
    return base_of("island")


def test_an_entry_has_its_density_where_its_rules_hold_and_no_plant_elsewhere(island):
    world = grown(island, FERN, **{"scatter.limit": 100_000})
    assert_within_ranges(world, rows := world.scatter["fern"])
    height, slope, depth = (world.fields[n] for n in ("height", "slope", "water_depth"))
    holds = (height >= 50) & (height <= 200) & (slope <= 20) & (depth == 0)
    assert 225 < len(rows) / (holds.sum() * world.cell_m**2 / 1e4) < 320
    assert KDTree(rows[:, :2]).query(rows[:, :2], 2)[0][:, 1].min() > 0.9


@pytest.mark.parametrize("kind", ["wrapping", "low-poly", "playable", "survey", "stored-smooth"])
def test_entries_grow_on_every_kind_of_land_and_in_its_zooms(kind):
    base = base_of(kind)
    low, high = np.quantile(base.fields["height"][base.fields["water_depth"] == 0], [0.2, 0.8])
    entry = {**SPARSE, "height_m": [float(low), float(high)]}
    world, finer = (grown(base, entry, zoom=zoom) for zoom in (0, 1))
    for each in (world, finer):
        rows = each.scatter["fern"]
        assert len(rows) > 20 and each.arrays["abundance.fern"].shape == each.grid.shape
        assert np.float32(low) <= rows[:, 2].min() and rows[:, 2].max() <= np.float32(high)
        assert not at(each, "water_depth", rows).any()
    assert KDTree(world.scatter["fern"][:, :2]).query(finer.scatter["fern"][:, :2])[0].max() < 0.01
    if kind == "playable":
        assert at(world, "path", world.scatter["fern"]).max() < 0.5


def test_changing_one_entry_moves_no_other_species_although_the_limit_binds(land):
    assert land.abundance("broadleaf")[1] > 0.5
    alone = {slug_of(e["name"]): grown(land, e) for e in (FERN, PINE, LOW_BIRCH)}
    for entries in ([FERN, PINE, LOW_BIRCH], [LOW_BIRCH, PINE, FERN]):
        for name, rows in grown(land, *entries).scatter.items():
            np.testing.assert_array_equal(rows, alone.get(name, land).scatter[name], name)
    assert 0.7 * 6000 < len(alone["fern"].scatter["fern"]) <= 6000
    assert alone["fern"].abundance("fern")[1] > 0.5
    assert alone["fern"].fields["height"] is land.fields["height"]
    assert_same_world(grown(grown(land, FERN, LOW_BIRCH)), land)
    assert grown(land, {**FERN, "mute": True}).scatter.keys() == land.scatter.keys()


def test_only_the_entry_that_changed_is_sown_again(land, monkeypatch):
    sown, everywhere, cache = [], Sower.everywhere, Cache()
    monkeypatch.setattr(Sower, "everywhere", lambda e: sown.append(e.entry.name) or everywhere(e))
    grown(land, FERN, PINE, cache=cache)
    recoloured = {**FERN, "colour": "#ff0000"}
    grown(land, {**PINE, "per_ha": 9}, recoloured, cache=cache, **{"colour.rock": "#101010"})
    assert sown == ["fern", "Pines", "Pines"]


def test_an_entry_for_one_of_ours_narrows_it_or_with_a_density_replaces_its_habitat(land):
    usual, narrowed = land.scatter["birch"], grown(land, LOW_BIRCH).scatter["birch"]
    assert usual[:, 2].max() > 150 and narrowed[:, 2].max() <= 100
    assert set(map(tuple, usual[abs(usual[:, 2] - 50) < 30])) <= set(map(tuple, narrowed))
    assert set(map(tuple, narrowed)) < set(map(tuple, usual))
    world = grown(land, {**LOW_BIRCH, "per_ha": 20}, {"name": "broadleaf", "per_ha": 0})
    assert (at(world, "forest", world.scatter["birch"]) == 0).mean() > 0.2
    assert not world.arrays["abundance.birch"][world.fields["height"] > 100].any()
    assert not len(world.scatter["broadleaf"]) and not world.abundance("broadleaf")[0]


def test_without_a_density_an_added_species_keeps_the_habitat_of_its_like(land):
    world = grown(land, {"name": "oak", "like": "broadleaf"})
    assert len(rows := world.scatter["oak"]) > 1000
    assert at(land, "abundance.broadleaf", rows).all()
    with pytest.warns(UserWarning, match='"date" grows nowhere'):
        grown(land, {"name": "date", "like": "cactus"})


def test_each_rule_keeps_plants_to_its_ground(land, tmp_path):
    Image.fromarray(np.uint8([[255] * 8 + [0] * 8] * 16)).save(tmp_path / "west.png")
    rules = {
        "wet": {"wetness": [0.8, 1]},
        "shady": {"shade": [0.6, 1], "forest": [0, 0.1]},
        "meadow": {"biomes": ["beach"], "per_ha": 200},
        "shore": {"water_distance_m": [40, 80]},
        "verge": {"road_distance_m": [25, 32], "per_ha": 300},
        "cliff": {"slope_degrees": [42, 70], "per_ha": 200},
        "west": {"mask": str(tmp_path / "west.png")},
        "north": {"paint": pack(np.float32([[0] * 4] * 8 + [[1] * 4] * 8))},
        "patchy": {"clustering": 0.9},
        "even": {},
    }
    entries = ({**SPARSE, "name": name, **each} for name, each in rules.items())
    world = grown(land, *entries, layers=[ROAD])
    rows = world.scatter
    assert all(len(rows[name]) > 10 for name in rules)
    assert at(world, "moisture", rows["wet"]).min() >= 0.8
    assert at(world, "normal", rows["shady"])[:, 1].min() > 0.2
    assert (at(world, "biome", rows["meadow"]) == 9).all()
    water = KDTree(np.argwhere(world.fields["water_kind"] > 0)[:, ::-1] * world.cell_m)
    away_m = water.query(rows["shore"][:, :2])[0] - world.cell_m / 2
    assert away_m.min() > 35 and away_m.max() < 85
    line = np.array(world.features["paths"][0]["points"])[:, :2]
    road = KDTree(np.concatenate(np.linspace(line[:-1], line[1:], 100)))
    away_m = road.query(rows["verge"][:, :2])[0] - 2.5
    assert away_m.min() > 24.9 and away_m.max() < 32.1
    assert at(world, "slope", rows["cliff"]).min() >= 42
    assert rows["west"][:, 0].max() < 0.54 * 2500 and rows["north"][:, 1].min() > 0.46 * 2500
    gaps = [np.median(KDTree(rows[n]).query(rows[n], 4)[0][:, 3]) for n in ("patchy", "even")]
    assert len(rows["patchy"]) < 0.4 * len(rows["even"]) and gaps[0] < 1.4 * gaps[1]


def test_the_rules_give_a_place_one_weight_in_every_window_and_period():
    base = base_of("wrapping")
    rules = Rules(slope_degrees=(0, 8), water_distance_m=(10, 300), clustering=0.4, softness=1)
    grid = base.period.at(257)

    def within(*spans):
        return weight(rules, base.surroundings.window(grid, *spans, make_tile(base, grid, *spans)))

    one, other = within(range(200, 290), range(0, 60)), within(range(-30, 50), range(276, 340))
    np.testing.assert_array_equal(one[26:, 20:], other[:64, :40])
    assert 0.02 < one.mean() < 0.9
    noise = base.surroundings.whole().noise("patches", 20 * base.cell_m)
    assert abs(noise[-1] - noise[-2]).mean() < 2 * abs(np.diff(noise, axis=0)).mean()


def test_a_local_edit_changes_an_entry_only_within_its_margin(land):
    entries, cache = (FERN, PINE, LOW_BIRCH), Cache()
    before, hill = grown(land, *entries, cache=cache), edit_at("mountain", 300, -200, 200)
    after = grown(before, *entries, layers=[hill], cache=cache)
    assert_same_beyond(before, after, 300, -200, 200 + margin_m(land.cell_m))
    assert not np.array_equal(before.scatter["fern"], after.scatter["fern"])
    assert_within_ranges(after, after.scatter["fern"])
    assert_same_world(after, grown(land, *entries, layers=[hill]))
    assert_same_world(grown(after, *entries, layers=[], cache=cache), before)
    box = grown(after, *entries, box=(0, -600, 600, 0), zoom=2, **{"scatter.limit": 50_000})
    assert_within_ranges(box, box.scatter["fern"])
    assert not box.arrays["abundance.fern"][box.fields["height"] > 200].any()


def test_roads_pads_and_cleared_paint_are_free_of_added_species(land):
    pad = {"kind": "pad", "x_m": 300, "y_m": -200, "radius_m": 60}
    paint = pack(np.float32([[0] * 4] * 8 + [[-1] * 4] * 8))
    settings = {"scatter.paint": paint, "scatter.limit": 30_000}
    world = grown(land, {**SPARSE, "per_ha": 100}, layers=[ROAD, pad], **settings)
    plants = KDTree(world.scatter["fern"][:, :2])
    assert plants.query(np.array(world.features["paths"][0]["points"])[:, :2])[0].min() > 2.5
    assert 60 < plants.query((1550, 1050))[0] < 130
    assert plants.data[:, 1].max() < 0.55 * 2500


def test_a_folder_keeps_the_list_without_its_mask_and_drops_a_removed_species(land, tmp_path):
    Image.fromarray(np.uint8([[255, 255, 0]] * 3)).save(mask := tmp_path / "mask.png")
    hill, folder = edit_at("mountain", 300, -200, 200), tmp_path / "world"
    world = grown(land, {**FERN, "mask": str(mask)}, LOW_BIRCH, layers=[hill])
    box = orogen.generate(base=world, box=(-400, -400, 400, 400), zoom=1, cache=None)
    orogen.save(world, folder)
    np.testing.assert_array_equal(np.load(folder / "scatter/fern.npy"), world.scatter["fern"])
    mask.unlink()
    stored = orogen.load(folder)
    again = orogen.generate(base=stored, box=(-400, -400, 400, 400), zoom=1, cache=None)
    for name in ("scatter.fern", "abundance.fern", "scatter.birch", "abundance.birch"):
        np.testing.assert_array_equal(again.arrays[name], box.arrays[name], name)
    assert_same_world(bare := grown(stored), grown(land, layers=[hill]))
    orogen.save(bare, folder)
    assert not list(folder.rglob("*fern*"))


def test_every_export_has_an_added_species_with_its_own_model(land, tmp_path):
    entries = {**SPARSE, "name": "Red/Fern", "colour": "#ff0000"}, {"name": "moss", "like": "grass"}
    world = grown(land, *entries, PINE, **{"scatter.limit": 300})
    for target in ("maps", "glb", "unity"):
        orogen.export(world, target, tmp_path / target)
    table = np.loadtxt(tmp_path / "maps/red_fern.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(table, world.scatter["red_fern"], atol=1e-3)
    assert b'"red_fern_0"' in (tmp_path / "glb/world.glb").read_bytes()
    (manifest,) = (tmp_path / "unity").rglob("level.json")
    level = json.loads(manifest.read_text())
    prototypes = {each["species"]: each for each in level["prototypes"]}
    assert prototypes["pines"]["collider"] and not prototypes["red_fern"]["collider"]
    assert "moss" in prototypes and list((tmp_path / "unity").rglob("density_moss.png"))
    orogen.export(grown(world), "maps", tmp_path / "maps")
    assert not (tmp_path / "maps/red_fern.csv").exists()


def test_any_name_becomes_a_safe_and_distinct_file_name():
    names = "Silver Birch", "Föhre", "../../x", "CON", "com1", "table", "сосна", "ель", "🌲", "🌳"
    slugs = [slug_of(each) for each in (*names, "a" * 99, "a" * 98, "Terrain", 'a"b,c')]
    assert slugs[:4] == ["silver_birch", "fohre", "x", "con_species"]
    assert len(set(slugs)) == len(slugs)
    assert all(re.fullmatch("[a-z0-9]+(_[a-z0-9]+)*", e) and len(e) <= 32 for e in slugs)
    assert slugs == list(map(slug_of, slugs))


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([{"name": "Fern"}, {"name": " fern!"}], "Species 2.*both be stored as fern"),
        ([{"like": "bush"}], "needs a name"),
        ([{"name": "fern", "like": "bushh"}], "bush"),
    ],
)
def test_a_bad_entry_is_refused_with_its_cause(entries, cause):
    with pytest.raises(orogen.OrogenError, match=cause):
        orogen.Recipe().changed({"species": entries})


def test_setting_a_density_switches_it_on():
    recipe = orogen.Recipe().changed({"species.1.name": "birch"})
    assert not recipe["species"][0]["own_density"]
    assert recipe.changed({"species.birch.per_ha": 150})["species"][0]["own_density"]
