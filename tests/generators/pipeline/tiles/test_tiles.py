import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from bases import KINDS, base_of
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import KDTree

from orogen.formats.presets import read_preset
from orogen.generators.algorithms.mesh.surface import Facets, Lattice
from orogen.generators.core.elevation import Elevation, Origin
from orogen.generators.core.grid import sample
from orogen.generators.pipeline.recipe import Recipe
from orogen.generators.pipeline.runner import build
from orogen.generators.pipeline.tiles import make_tile
from orogen.generators.schema.play_tables import PATHS
from orogen.generators.schema.water import Water


def finer(base, factor):
    return base.period.at(round((base.grid.resolution - 1) * factor) + 1)


@cache
def whole(kind, factor=4):
    """Return a base, a finer grid, and the tile that covers all of it."""
    grid = finer(base := base_of(kind), factor)
    return base, grid, make_tile(base, grid, *map(range, grid.closed().shape))


def around(base, factor, place, side=129):
    """Return a grid, the x and y of a tile's corner, and that tile, which is centred on `place`."""
    grid = finer(base, factor)
    west, south = (int(each / grid.cell_m) - side // 2 for each in place[:2])
    tile = make_tile(base, grid, range(south, south + side), range(west, west + side))
    return grid, grid.cell_m * np.array([west, south]), tile


def maps_of(tile):
    return {name: each for name, each in tile.items() if not name.startswith("scatter.")}


def plants_of(*tiles):
    rows = np.vstack([e for tile in tiles for n, e in tile.items() if n.startswith("scatter.")])
    return rows[np.lexsort(rows.T)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_tile_has_the_maps_of_its_base_and_keeps_the_far_view(kind):
    base, grid, tile = whole(kind)
    expected = {n for n, e in base.arrays.items() if e.shape[:2] == base.grid.shape}
    assert maps_of(tile).keys() == {name for name in expected if not name.startswith("base.")}
    for name, values in maps_of(tile).items():
        own = base.arrays[name]
        assert (values.shape, values.dtype) == (grid.closed().shape + own.shape[2:], own.dtype), (
            name
        )
        assert np.isfinite(values).all(), name
    far = {name: values[::4, ::4] for name, values in maps_of(tile).items()}
    # No hillside moves sideways by as much as half of the base's cell.
    rise_m = base.cell_m * np.tan(np.radians(base.fields["slope"]))
    assert abs(far["height"] - base.fields["height"]).mean() < rise_m.mean() / 2
    assert (
        (far["water_kind"] == Water.SEA) == (base.fields["water_kind"] == Water.SEA)
    ).mean() > 0.98
    # The base's rivers are wider than they should be, and nothing grows in them.
    dry = base.fields["water_depth"] == 0
    assert abs(far["forest"] - base.fields["forest"])[dry].mean() < 0.12
    assert abs(far["colour"].astype(int) - base.fields["colour"]).mean() < 12
    assert 0.8 * base.instance_count < len(plants_of(tile)) <= 1.05 * base.instance_count


@settings(max_examples=30)
@given(st.sampled_from(KINDS), st.sampled_from([1.2, 2, 2.93, 4, 32]), st.integers(0, 2**31))
def test_tiles_are_identical_where_they_overlap(kind, factor, seed):
    base, random = base_of(kind), np.random.default_rng(seed)
    grid = finer(base, factor)
    # Start at water, where the most happens.
    wet = np.argwhere(base.fields["water_kind"] > Water.SEA)
    middle = random.choice(wet) if len(wet) else np.array(base.grid.shape) // 2
    first = (
        (middle * factor - random.integers(30, size=2))
        .astype(int)
        .clip(0, np.subtract(grid.shape, 60))
    )
    shift, size = random.integers(25, size=2), random.integers(1, 35, size=2)
    laps = random.integers(-1, 2, size=2) * grid.wrap * grid.shape
    one = make_tile(base, grid, *(range(each, each + 60) for each in first))
    other = make_tile(base, grid, *map(range, first + shift + laps, first + shift + laps + size))
    shared = tuple(map(slice, shift, shift + size))
    for name, values in maps_of(other).items():
        np.testing.assert_array_equal(values, one[name][shared], err_msg=name)
    assert set(map(tuple, plants_of(other)[:, 2:])) <= set(map(tuple, plants_of(one)[:, 2:]))


@pytest.mark.parametrize("factor", [1, 2.93, 4])
def test_a_tile_runs_on_across_the_edges_of_a_wrapping_world(factor):
    base, grid, period = whole("wrapping", factor)
    across = make_tile(base, grid, range(-20, 20), range(grid.columns - 20, grid.columns + 20))
    for name, values in maps_of(across).items():
        expected = np.roll(grid.wrap.open(period[name]), (20, 20), (0, 1))[:40, :40]
        np.testing.assert_array_equal(values, expected, err_msg=name)
    places = plants_of(across)[:, :2] / grid.cell_m - (grid.columns, 0)
    assert (abs(places) <= 20.001).all()
    assert len(np.unique(places > 0, axis=0)) == 4


@pytest.mark.parametrize("kind", ["island", "stored-playable"])
def test_at_the_bases_own_cell_a_tile_is_a_crop(kind):
    base = base_of(kind)
    tile = make_tile(base, base.period, range(10, 40), range(20, 35))
    for name, values in maps_of(tile).items():
        np.testing.assert_array_equal(values, base.arrays[name][10:40, 20:35], err_msg=name)
    rows = plants_of(base.arrays)
    x, y = rows[:, :2].T.astype(float) / base.cell_m
    np.testing.assert_array_equal(
        plants_of(tile), rows[(x >= 20) & (x < 35) & (y >= 10) & (y < 40)]
    )


def test_tiles_in_threads_from_a_pickled_base_share_out_the_plants():
    base, grid, expected = whole("playable")
    halves = [(range(100), range(100, side)) for side in grid.shape]
    copy = pickle.loads(pickle.dumps(base))
    with ThreadPoolExecutor(2) as pool:
        tiles = list(pool.map(lambda spans: make_tile(copy, grid, *spans), product(*halves)))
    np.testing.assert_array_equal(plants_of(*tiles), plants_of(expected))
    heights = [each["height"] for each in tiles]
    np.testing.assert_array_equal(np.block([heights[:2], heights[2:]]), expected["height"])


@pytest.mark.parametrize("kind", ["island", "survey", "stored-smooth"])
def test_plants_keep_their_place_and_stand_on_dry_ground(kind):
    base, grid, tile = whole(kind)
    x, y, z = plants_of(tile)[:, :3].T
    assert set(zip(x, y, strict=True)) <= set(map(tuple, plants_of(base.arrays)[:, :2]))
    np.testing.assert_allclose(z, Lattice(tile["height"], grid.cell_m).heights(x, y), atol=0.01)
    assert not sample(tile["water_depth"], grid, x, y).any()
    slopes = Lattice(tile["slope"], grid.cell_m).heights(x, y)
    assert slopes.max() <= base.recipe["scatter.slope_degrees"] + 0.01


@pytest.mark.parametrize("kind", KINDS)
def test_water_lies_on_its_bed_and_between_banks(kind):
    _, grid, tile = whole(kind)
    height, level, kinds = tile["height"], tile["water_level"], tile["water_kind"]
    wet = kinds != Water.NONE
    np.testing.assert_array_equal(wet, level > height)
    np.testing.assert_array_equal(tile["water_depth"], np.maximum(level - height, 0))
    if grid.sea_level_m is not None:
        assert (level[kinds == Water.SEA] == np.float32(grid.sea_level_m)).all()
    # No dry sample lies below all the water beside it by more than the land falls between them.
    overhang_m = ndimage.minimum_filter(np.where(wet, level, np.inf), 3) - height
    fall_m = np.sqrt(2) * grid.cell_m * np.tan(np.radians(ndimage.maximum_filter(tile["slope"], 3)))
    assert (overhang_m > 0.1 + fall_m)[~wet & np.isfinite(overhang_m)].mean() < 0.01


@pytest.mark.parametrize("kind", ["island", "survey", "stored-smooth"])
def test_a_river_has_its_own_width_and_level_and_never_runs_uphill(kind):
    base = base_of(kind)
    line = base.arrays["rivers.points"][: int(base.arrays["rivers.table"][0, 0])]
    _, _, level_m, width_m = middle = line[len(line) // 2]
    assert width_m < base.cell_m
    grid, corner, tile = around(base, 32, middle, 193)
    x, y = (line[:, :2] - corner).T
    inside = (np.minimum(x, y) > 0) & (np.maximum(x, y) < 192 * grid.cell_m)
    assert inside.sum() > 3
    levels = sample(tile["water_level"], grid, x[inside], y[inside])
    assert (sample(tile["water_kind"], grid, x[inside], y[inside]) != Water.NONE).all()
    assert (np.diff(levels) < 1e-3).all()
    # A survey's river lies on its land, and the tile sinks it.
    lowest_m = -np.inf if kind == "survey" else level_m - 1
    assert lowest_m < tile["water_level"][96, 96] < level_m + 0.2
    to_bank_m = grid.cell_m * ndimage.distance_transform_edt(tile["water_depth"] > 0)
    assert 2 * to_bank_m[95:99, 95:99].max() == pytest.approx(
        1.15 * width_m, abs=0.2 * width_m + 2 * grid.cell_m
    )


@pytest.mark.parametrize("kind", ["island", "survey", "stored-smooth"])
def test_every_river_runs_unbroken_into_the_water_that_it_ends_in(kind):
    base, grid, tile = whole(kind)
    bodies = ndimage.label(tile["water_kind"] != Water.NONE, np.ones((3, 3)))[0]
    counts, mouths, _ = base.arrays["rivers.table"].astype(int).T
    lines = np.split(base.arrays["rivers.points"], counts.cumsum()[:-1])
    assert (mouths == Water.SEA).any()
    for line, mouth in zip(lines, mouths, strict=True):
        (body,) = set(sample(bodies, grid, line[:, 0], line[:, 1]))
        assert body
        assert mouth == Water.NONE or (tile["water_kind"][bodies == body] == mouth).any()


def test_a_surveys_river_cuts_through_a_sill_and_leaves_the_valley_behind_it_unfilled():
    north, east = np.mgrid[:49, :49]
    valley = 100 + 1.5 * north + 9 * abs(east - 24)
    height = np.where(north == 16, np.maximum(valley, 150), valley).astype(np.float32)
    changes = {"resolution": 49, "heightmap": "a.tif", "erosion.strength": 0, "water.lakes": 0}
    changes |= {"shape.sea": False, "scatter.limit": 0}
    base = build(Recipe().changed(changes), Elevation(height, 30, 30, Origin.SURVEY))
    tile = make_tile(base, finer(base, 8), range(80, 260), range(160, 225))
    levels = np.where(tile["water_kind"] == Water.RIVER, tile["water_level"], np.inf).min(axis=1)
    assert (np.diff(levels) > -1e-3).all()
    assert abs(levels - (100 + 1.5 * np.arange(80, 260) / 8)).max() < 6


def test_a_path_is_drawn_from_its_line():
    base = base_of("playable")
    line = max(PATHS.lines(base.arrays), key=len)
    grid, corner, tile = around(base, 128, line[len(line) // 2])
    dense = [np.linspace(e[:-1], e[1:], 240).reshape(-1, 3) for e in PATHS.lines(base.arrays)]
    places = corner + grid.cell_m * np.indices((129, 129))[::-1].transpose(1, 2, 0)
    gap_m = KDTree(np.vstack(dense)[:, :2]).query(places)[0] - base.recipe["paths.width_m"] / 2
    assert tile["path"][(gap_m < -grid.cell_m) & (tile["water_depth"] == 0)].min() == 1
    assert tile["path"][gap_m > 2 * grid.cell_m].max() == 0


@pytest.mark.parametrize("kind", ["low-poly", "stored-low-poly"])
def test_facets_stay_facets(kind):
    base, grid, tile = whole(kind)
    y, x = grid.cell_m * np.indices(grid.shape).reshape(2, -1)
    expected = Facets(base.arrays["mesh.vertices"]).ground(x, y)[0]
    np.testing.assert_allclose(tile["height"].ravel(), expected, atol=1e-3)


def roughness(height):
    """Return what a cubic through every fourth sample of a row misses, halfway between them."""
    a, b, c, d = (height[:, first::4][:, : height.shape[1] // 4 - 2] for first in (0, 4, 8, 12))
    return abs(height[:, 6::4][:, : a.shape[1]] - (9 * (b + c) - (a + d)) / 16)


def test_a_survey_gains_forms_that_are_finer_than_its_cells():
    assert np.median(roughness(whole("survey")[2]["height"][:, 60:])) > 0.05


def test_protected_land_and_the_mouths_of_caves_are_not_roughened():
    mask = np.tile(np.arange(65) < 32, (65, 1)).astype(np.float32)
    recipe = read_preset("alpine").changed({"resolution": 65, "scatter.limit": 0})
    base = build(recipe, None, {"erosion.protect_mask": mask})
    rough = roughness(make_tile(base, finer(base, 4), range(257), range(257))["height"])
    assert rough[:, :27].max() < 0.01 < np.median(rough[:, 36:])
    caves, _, tile = whole("caves")
    rows, columns = np.nonzero(caves.arrays["caves.holes"])
    np.testing.assert_allclose(
        tile["height"][4 * rows, 4 * columns], caves.fields["height"][rows, columns], atol=1e-3
    )


def test_a_map_that_a_later_release_added_is_resampled():
    base = base_of("low-poly")
    later = replace(base, arrays={**base.arrays, "frost": base.arrays["height"]})
    tile = make_tile(later, finer(base, 2), range(41), range(41))
    np.testing.assert_array_equal(tile["frost"][::2, ::2], base.arrays["height"][:21, :21])
