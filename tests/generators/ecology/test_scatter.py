import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial import KDTree
from support import PRESETS

import orogen
from orogen.generators.assets.plants import models
from orogen.generators.core.grid import Grid, sample
from orogen.generators.core.packing import pack
from orogen.generators.core.wrapping import WRAPS
from orogen.generators.ecology.scatter.clusters import thomas_process
from orogen.generators.ecology.scatter.spacing import SpacingGrid
from orogen.generators.schema.species import SPECIES

MEADOW = {"shape.floor_m": 10, "shape.height_m": 10, "shape.size_m": 600, "erosion.strength": 0}
MEADOW |= {"water.rivers": 0, "water.wetlands": 0, "climate.span_degrees": 0}


def world(settings, resolution=65, preset="island"):
    return orogen.generate(preset, resolution=resolution, settings=settings)


def overlaps(places, radii, sides=None):
    """Count the pairs of discs that overlap by more than a centimetre."""
    pairs = KDTree(places, boxsize=sides).query_pairs(2 * radii.max(), output_type="ndarray")
    apart = abs(places[pairs[:, 0]] - places[pairs[:, 1]])
    apart = apart if sides is None else np.minimum(apart, sides - apart)
    return int((np.hypot(*apart.T) < radii[pairs].sum(axis=1) - 0.01).sum())


@pytest.mark.parametrize("preset", PRESETS)
def test_spacing_holds_between_all_species_and_none_stands_in_water(preset):
    made = world({"scatter.limit": 60_000}, 129, preset)
    rows = np.concatenate(list(made.scatter.values()))
    radii = np.concatenate(
        [SPECIES[name].exclusion_radius_m * each[:, 4] for name, each in made.scatter.items()]
    )
    assert len(rows) > 1000
    assert overlaps(rows[:, :2].astype(float), radii) == 0
    assert not sample(made.fields["water_depth"], made.grid, rows[:, 0], rows[:, 1]).any()


@given(st.integers(0, 2**31), st.sampled_from(list(WRAPS.values())), st.floats(0.5, 30))
def test_a_stand_refuses_just_those_that_would_overlap(seed, wrap, widest):
    grid, random = Grid(11, 16, 10).opened(wrap), np.random.default_rng(seed)
    places = (random.random((300, 2)) * [149.9, 99.9]).astype(np.float32)
    radii = (widest * random.uniform(0.1, 1, 300)).astype(np.float32)
    stand = SpacingGrid(grid, 300, float(radii.max()))
    kept = np.r_[
        stand.admit(places[:100], radii[:100], 100), stand.admit(places[100:], radii[100:], 200)
    ]
    apart = np.hypot(*grid.shortest(*(places[:, None] - places).T.astype(float)))
    room = np.where(np.tri(300, k=-1, dtype=bool) & kept, apart - radii - radii[:, None], np.inf)
    assert (room.min(axis=1)[kept] > -1e-3).all()
    assert (room.min(axis=1)[~kept] < 1e-3).all()


@settings(max_examples=8)
@given(st.integers(0, 2**31), st.sampled_from([3, 12, 40]))
def test_clusters_follow_the_density_even_on_a_narrow_bank(seed, spread_m):
    grid, expected = Grid(120, 120, 10, wrap=WRAPS["both"]), np.zeros((120, 120), np.float32)
    expected[:, 20:60], expected[:, 90] = 4, 40
    x = thomas_process(expected, grid, spread_m, 8, seed).x
    assert ((x > 190) & (x < 600)).sum() == pytest.approx(4 * 40 * 120, rel=0.1)
    assert (abs(x - 900) < 10).sum() == pytest.approx(40 * 120, rel=0.15)
    assert not ((x < 190) | (x > 910) | (abs(x - 745) < 145)).any()


@settings(max_examples=8)
@given(st.integers(0, 2**31), st.sampled_from(list(WRAPS.values())), st.floats(1, 12))
def test_a_point_stays_when_the_density_and_the_resolution_rise(seed, wrap, members):
    def points(resolution, per_m2):
        grid = Grid.covering(800, 400, resolution, None, wrap)
        expected = np.full(grid.shape, per_m2 * grid.cell_m**2, np.float32)
        return np.column_stack(thomas_process(expected, grid, 9, members, seed)[:2])

    few, many = points(41, 0.004), points(121, 0.008)
    assert len(many) == pytest.approx(2 * len(few), rel=0.3)
    assert KDTree(many).query(few)[0].max() < 1e-3


def test_most_trees_keep_their_place_when_the_resolution_doubles():
    coarse, fine = (world({"shape.size_m": 2500}, resolution) for resolution in (257, 513))
    trees = [name for name, species in SPECIES.items() if species.amount == "trees"]
    moved_m = np.concatenate(
        [KDTree(fine.scatter[n][:, :2]).query(coarse.scatter[n][:, :2])[0] for n in trees]
    )
    assert len(moved_m) > 5000
    assert (moved_m < 1e-3).mean() > 0.8


def test_clustering_makes_groves_and_gaps():
    def unevenness(clustering):
        bare = {"biomes.forest": 1, "scatter.spacing": 0, "scatter.clustering": clustering}
        x, y = world(MEADOW | bare).scatter["broadleaf"].T[:2]
        counts = np.histogram2d(x, y, 10, [[50, 550]] * 2)[0]
        return counts.var() / counts.mean()

    assert unevenness(0) < 1.5
    assert unevenness(1) > 4


def test_a_forest_has_its_number_of_trees_at_life_size():
    made = world(MEADOW | {"biomes.forest": 1})
    trees = np.concatenate([made.scatter[name] for name in ("conifer", "broadleaf", "birch")])
    assert len(trees) / 36 == pytest.approx(170, rel=0.15)
    thinned = world({"scatter.limit": 5000}, 65, "continents")
    for rows in (trees, thinned.scatter["broadleaf"]):
        assert 0.75 < np.median(rows[:, 4]) < 1.1


def test_a_mask_and_paint_thin_the_plants_and_paint_raises_forest(tmp_path):
    Image.fromarray(np.repeat([[255] * 20 + [0] * 20], 2, axis=0).astype(np.uint8)).save(
        tmp_path / "a.png"
    )
    masked = world(MEADOW | {"scatter.density_mask": tmp_path / "a.png"})
    assert 250 < np.concatenate(list(masked.scatter.values()))[:, 0].max() < 330
    paint = pack(np.repeat([[1.0] * 20 + [0] * 20 + [-1] * 20], 2, axis=0))
    made = world(MEADOW | {"scatter.paint": paint, "biomes.forest": 0})
    trees, grass = (
        np.histogram(made.scatter[n][:, 0], [0, 180, 220, 380, 430, 600])[0]
        for n in ("broadleaf", "grass")
    )
    assert trees[0] > 20 * trees[2] > 0
    assert grass[2] > 100
    assert trees[4] == grass[4] == 0


def test_each_species_keeps_to_its_own_country():
    def at(preset, species, field, average=np.median):
        made = world({"scatter.limit": 40_000}, 129, preset)
        x, y = made.scatter[species].T[:2]
        assert len(x) > 20, species
        return average(sample(made.fields[field], made.grid, x, y))

    assert (
        at("continents", "palm", "temperature")
        > 20
        > 12
        > at("continents", "conifer", "temperature")
    )
    assert at("continents", "cactus", "rain") < 500 < at("continents", "broadleaf", "rain")
    assert at("island", "reeds", "moisture") > at("island", "grass", "moisture")
    assert at("alpine", "rock", "rock", np.mean) > 2 * at("alpine", "conifer", "rock", np.mean)


def test_every_species_has_models():
    assert {*SPECIES, "pine"} == set(models.SPECIES)
