from functools import cache

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from support import hills, pits, seam

import orogen
from orogen.formats.exports.heights import write_png
from orogen.generators.core.grid import Grid
from orogen.generators.core.wrapping import NO_WRAP, Wrap
from orogen.generators.terrain.canyons.retreat import UNREACHED, retreat

BARE = {"scatter.limit": 0, "caves.zones": 0}


def sketch(preset="canyons", **changes):
    """Return a quick world. `canyons_depth_m` stands for `canyons.depth_m`."""
    settings = {key.replace("_", ".", 1): value for key, value in changes.items()}
    return orogen.generate(preset, resolution=256, settings=BARE | settings)


@cache
def full(preset):
    return orogen.generate(preset, settings=BARE, cache=None)


def cut_share(world):
    return np.mean(world.fields["wear"] > 0.25 * world.recipe["canyons.depth_m"])


@pytest.mark.parametrize("wrap", [NO_WRAP, Wrap(True, True)])
def test_walls_retreat_alike_in_every_direction_and_across_a_wrapping_edge(wrap):
    grid, start = Grid(80, 80, 2.0, wrap=wrap), np.full((80, 80), UNREACHED)
    start[5, 70] = 0
    y, x = np.indices(grid.shape) * grid.cell_m
    exact = 3 * np.hypot(*grid.shortest(x - 140, y - 10))
    found = retreat(start, grid, np.full(grid.shape, 3, np.float32))
    np.testing.assert_allclose(found, exact, rtol=0.03, atol=3)


def test_the_river_runs_from_edge_to_edge_at_the_depth_that_was_asked():
    world = full("canyons")
    height = world.fields["height"]
    points = max((np.array(each["points"]) for each in world.features["rivers"]), key=len)
    assert points[0, 0] > 0.98 * world.grid.width_m
    assert points[-1, 0] < 0.02 * world.grid.width_m
    depth_m = np.quantile(height, 0.9) - np.median(points[:, 2])
    assert depth_m == pytest.approx(world.recipe["canyons.depth_m"], rel=0.1)
    assert pits(height, world.fields["water_depth"] == 0) == 0


def test_cliffs_stand_at_the_hard_beds_and_benches_on_top_of_them():
    found = full("canyons").fields
    inside, hardness, slope = found["wear"] > 130, found["hardness"], found["slope"]
    # A slope is measured across three samples, so that of a cliff also shows at its foot.
    assert np.mean(ndimage.maximum_filter(hardness, 3)[slope > 60] > 0.3) > 0.95
    benches = inside & (slope < 8) & (found["deposit"] < 2)
    assert benches.sum() > 0.05 * inside.sum()
    assert np.mean(hardness[benches] < 0.3) > 0.8
    assert np.mean(slope[inside & (hardness < -0.3)] < 45) > 0.9


def test_the_rim_is_unbroken_and_buttes_stand_before_it():
    world = full("canyons")
    height, slope = world.fields["height"], world.fields["slope"]
    high = height > world.recipe["erosion.caprock_m"] - 60
    rim = high & ~ndimage.binary_erosion(high, border_value=1)
    assert np.mean(ndimage.maximum_filter(slope, 3)[rim] > 50) > 0.9
    labels, _ = ndimage.label(high)
    areas_ha = np.bincount(labels.ravel())[1:] * world.cell_m**2 / 1e4
    assert np.count_nonzero((areas_ha > 0.3) & (areas_ha < 30)) >= 2


def test_talus_is_loose_and_lies_at_its_angle_of_repose():
    found = full("canyons").fields
    talus = found["scree"] > 0.8
    assert talus.mean() > 0.05
    assert 31 < np.median(found["slope"][talus]) < 37
    assert np.median(found["deposit"][talus]) > 2
    assert sketch(canyons_talus=0).fields["scree"].mean() < 0.1 * talus.mean()


def test_a_zoomed_rim_is_sharp_and_has_no_parapet():
    world = full("canyons")
    height, slope = world.fields["height"], world.fields["slope"]
    table = ndimage.binary_opening((slope < 5) & (world.fields["wear"] < 80), iterations=3)
    beside = ndimage.binary_dilation(table, iterations=3) * slope
    row, column = np.add(np.unravel_index(beside[50:-50, 50:-50].argmax(), (925, 925)), 50)
    x, y, half = (column - 512) * world.cell_m, (row - 512) * world.cell_m, 8 * world.cell_m
    box = orogen.generate(base=world, box=(x - half, y - half, x + half, y + half), zoom=3).fields
    assert box["slope"].max() > slope[row, column]
    assert box["height"].max() < height[row - 10 : row + 11, column - 10 : column + 11].max() + 2


def test_badlands_are_bare_ribs_between_a_grassy_table_and_level_washes():
    world = full("badlands")
    found, depth_m = world.fields, world.recipe["canyons.depth_m"]
    ribs = found["slope"] > 30
    table = (found["wear"] < 0.15 * depth_m) & ~ribs
    washes = (found["wear"] > 0.7 * depth_m) & (found["slope"] < 4)
    assert min(table.mean(), ribs.mean()) > 0.2
    assert washes.mean() > 0.03
    assert found["rock"][ribs].mean() > 0.9 > 0.1 > found["rock"][table].mean()
    # Along a row, the slope turns from east to west every few metres.
    turns = np.diff(np.sign(np.diff(found["height"]))) != 0
    assert world.cell_m / turns[ribs[:, 1:-1]].mean() < 20
    assert pits(found["height"]) == 0


def test_downs_are_round_and_dry_with_a_scarp_to_the_north():
    found = sketch("downs").fields
    profile = found["height"].mean(axis=1)
    assert np.mean(found["slope"] > 30) < 0.02
    assert found["rock"].mean() < 0.01
    assert np.mean(found["water_depth"] > 0) < 0.02
    assert -np.diff(profile)[128:].min() > 2 * np.diff(profile)[40:128].mean() > 0
    sharp = sketch("downs", canyons_rounding_m=0).fields
    assert np.quantile(found["curvature"], 0.99) < 0.6 * np.quantile(sharp["curvature"], 0.99)


@pytest.mark.parametrize(
    ("name", "little", "much"), [("reach_m", 600, 4000), ("dissection", 0, 1), ("bench_m", 0, 400)]
)
def test_longer_side_canyons_more_of_them_and_wider_benches_eat_the_plateau(name, little, much):
    # The longest side canyons need a larger map.
    size_m = 10_000 if name == "reach_m" else 5300
    less, more = (
        cut_share(sketch(shape_size_m=size_m, **{f"canyons_{name}": each}))
        for each in (little, much)
    )
    assert more > less + 0.08


def test_the_river_takes_its_course_and_position():
    height = sketch(canyons_course="north", canyons_shift=0.6).fields["height"]
    assert height[-1].min() < height[0].min() < height.max() - 400
    assert np.median(height.argmin(axis=1)) > 0.65 * 256


@pytest.mark.parametrize("key", ["canyons_mask", "erosion_protect_mask"])
def test_no_canyon_is_cut_where_a_mask_forbids_it(tmp_path, key):
    north = np.tile(np.arange(40)[:, None] < 18, 40)
    white = ~north if key == "canyons_mask" else north
    Image.fromarray(np.uint8(255 * white)).save(path := tmp_path / "mask.png")
    masked, uncut = (
        sketch(**{key: path}, canyons_depth_m=each, water_inflow_km2=0, water_rivers=0)
        for each in (480, 0)
    )
    change = abs(masked.fields["height"] - uncut.fields["height"])
    assert change[160:].max() < 2
    assert change[:140].max(axis=0).min() > 350


@pytest.mark.parametrize("wrap", ["east-west", "both"])
def test_canyons_cross_the_edges_of_a_long_map_that_wraps(wrap):
    world = sketch(shape_wrap=wrap, shape_length_m=3500)
    height = world.fields["height"][: -1 if wrap == "both" else None, :-1]
    assert np.ptp(height) > 400
    assert max(seam(height, axis) for axis in ((0, 1) if wrap == "both" else (1,))) < 1.3


def test_a_canyon_in_an_imported_island_drains_and_stays_above_the_sea(tmp_path):
    dome = np.hanning(65)[:, None] * np.hanning(65)
    write_png(tmp_path / "isle.png", 500 * dome + 0.1 * hills(1, 65, 65) * dome - 40, 60, -50, 950)
    before, after = (
        orogen.generate(
            heightmap=tmp_path / "isle.png",
            resolution=129,
            settings=BARE | {"canyons.depth_m": each, "erosion.strength": 0.3},
        )
        for each in (0, 300)
    )
    assert (before.fields["height"] - after.fields["height"]).max() > 150
    assert np.mean(after.fields["height"] > 0) > 0.95 * np.mean(before.fields["height"] > 0)
    assert pits(after.fields["height"], after.fields["water_depth"] == 0) == 0
