"""The glaciers of today: their flow, their surface, their water and their crevasses."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import orogen
from orogen.generators.core.grid import Grid, sample
from orogen.generators.schema.ground import GroundClass
from orogen.generators.terrain.climate.settings import ClimateSettings
from orogen.generators.terrain.detail.patch import Patch
from orogen.generators.terrain.snow.crevasses import crevasses
from orogen.generators.terrain.snow.glaciers import GLACIERS
from orogen.generators.terrain.snow.ice_flow import steady_ice
from orogen.generators.terrain.snow.settings import IceSettings


def valley(resolution):
    """Return a trough that falls eastward for 10 km from a wide basin."""
    grid = Grid.covering(10_000, 5000, resolution, None)
    x, y = grid.axes_m()
    across = np.hypot(y[:, None], 300)
    walls = 0.15 * across + 200 * np.tanh(np.square(across / 600)) * np.clip(x / 3000 + 1.5, 0, 1)
    return grid, (2000 - 0.15 * x + walls + 700 * np.exp(-(x + 5000) / 500)).astype(np.float32)


def glaciated(resolution=513, **settings):
    grid, bed = valley(resolution)
    arrays = {"height": bed, "work.erosion_mask": np.ones_like(bed)}
    arrays |= {"work.springs": np.empty((0, 3), np.float32)}
    arrays |= dict.fromkeys(("deposit", "scree", "sand"), 0 * bed)
    arrays["coarse.runoff_rain"] = np.full(grid.coarse().shape, 1000, np.float32)
    ice = IceSettings(**{"cover": 0.15, "tongues": 0.4} | settings)
    return grid, bed, GLACIERS.run(ice, ClimateSettings(latitude_degrees=0), grid, 1, arrays)


@pytest.fixture(scope="module")
def tongue():
    return glaciated()


@pytest.fixture(scope="module")
def alpine():
    return orogen.generate("alpine", resolution=385, settings={"scatter.limit": 30_000})


def box_at(world, row, column, radius_m, zoom):
    x, y = np.array([column, row]) * world.cell_m - world.grid.size_m / 2
    corners = x - radius_m, y - radius_m, x + radius_m, y + radius_m
    return orogen.generate(recipe=world.recipe, base=world, box=corners, zoom=zoom).fields


def peak_of(values):
    inner = ndimage.uniform_filter(np.asarray(values, float), 5)[30:-30, 30:-30]
    return np.add(np.unravel_index(inner.argmax(), inner.shape), 30)


def test_a_steady_ice_cap_melts_as_much_as_it_gains_and_is_round():
    grid = Grid(257, 257, 40)
    x, y = grid.axes_m()
    away_m = np.hypot(x, y[:, None])
    gain = 1 - away_m / 2000
    ice = steady_ice(1000 - 0.15 * away_m, gain, grid, 80, 800)
    # That gain adds up to nothing within 3 km.
    for line in (ice[128], ice[:, 128]):
        assert np.count_nonzero(line > 1) * 20 == pytest.approx(3000, rel=0.06)
    assert np.count_nonzero(ice.diagonal() > 1) * 20 * 2**0.5 == pytest.approx(3000, rel=0.06)


def test_a_tongue_falls_downstream_is_arched_and_ends_in_a_steep_snout(tongue):
    grid, bed, found = tongue
    height, depth = found["height"], found["ice_depth"]
    np.testing.assert_allclose(height - depth, bed, atol=1e-3)
    head, *_, snout = np.flatnonzero(depth[128])
    slope = -np.diff(height[128, head : snout + 2]) / grid.cell_m
    assert slope.min() > 0
    assert slope[-6:].max() > 2 * np.median(slope)
    assert bed[128, snout] < np.quantile(bed, 0.85) - 300
    across = height[:, snout - 30][depth[:, snout - 30] > 0]
    assert across[len(across) // 2] > max(across[1], across[-2]) + 2
    assert 50 < depth.max() < 180


def test_a_glacier_is_the_same_at_any_resolution_and_follows_its_settings(tongue):
    depth = tongue[2]["ice_depth"][::2, ::2]
    assert abs(glaciated(257)[2]["ice_depth"] - depth).max() < 3
    longer, thicker = (glaciated(257, **e)[2] for e in ({"tongues": 0.7}, {"thickness_m": 150}))
    assert np.flatnonzero(longer["ice_depth"][64])[-1] > np.flatnonzero(depth[64])[-1] + 10
    assert thicker["ice_depth"].max() > 1.3 * depth.max()
    clean = glaciated(257, crevasses=0, moraines=0)[2]
    assert not clean["crevasses"].any() | clean["moraine"].any()


def test_rubble_stripes_a_tongue_along_its_flow_and_its_water_leaves_at_the_snout(tongue):
    grid, _, found = tongue
    snout, moraine = np.flatnonzero(found["ice_depth"][128])[-1], found["moraine"]
    part = moraine[120:137, snout - 80 : snout - 30]
    assert abs(np.diff(part, axis=0)).mean() > 4 * abs(np.diff(part, axis=1)).mean() > 0
    assert not moraine[found["base.firn"] == 255].any()
    x, y, volume = max(found["work.springs"], key=lambda spring: spring[2])
    assert np.hypot(x - snout * grid.cell_m, y - 2500) < 3 * grid.cell_m
    assert volume > 0.5 * np.count_nonzero(found["ice_depth"]) * grid.cell_m**2


@pytest.mark.parametrize("degrees", [0, 35, 90])
def test_crevasses_run_across_the_flow_and_crowd_with_the_strain(degrees):
    patch, ones = Patch.whole(Grid(300, 300, 2), 4), np.ones((300, 300), np.float32)
    north, east = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    slopes = np.stack([north * ones, east * ones], dtype=np.float32)
    few, many = (crevasses(patch, strain * ones, slopes)[1] for strain in (0.15, 0.8))
    assert many.mean() > 5 * few.mean() > 0
    up, right = np.gradient(many)
    assert abs(up * north + right * east).mean() > 3 * abs(up * east - right * north).mean()


def test_nothing_lies_on_the_ice_and_streams_start_beside_it(alpine):
    fields, grid = alpine.fields, alpine.grid
    on_ice = fields["ice_depth"] > 0
    assert 0.05 < on_ice.mean() < 0.35
    for name in ("water_kind", "wetland", "rock", "forest", "scree", "deposit"):
        assert not fields[name][on_ice].any(), name
    beside = ndimage.binary_dilation(on_ice) & ~on_ice
    assert fields["scree"][beside & (fields["slope"] < 30)].mean() > 0.5
    assert fields["scree"][beside & (fields["slope"] > 45)].mean() < 0.15
    assert (fields["band"][on_ice] == GroundClass.ICE).all()
    for name, rows in alpine.scatter.items():
        assert not sample(on_ice, grid, *rows[:, :2].T).any(), name
    counts, points = alpine.arrays["rivers.table"][:, 0].astype(int), alpine.arrays["rivers.points"]
    sources = points[np.cumsum(counts) - counts, :2]
    assert sample(ndimage.binary_dilation(on_ice, iterations=3), grid, *sources.T).sum() >= 3
    # No river has had to cut a slot through a glacier.
    was_ice = ndimage.binary_erosion((alpine.arrays["base.firn"] > 0) | on_ice, iterations=2)
    assert not fields["water_kind"][was_ice].any()


def test_boxes_agree_on_the_ice_and_cut_its_crevasses(alpine):
    row, column = peak_of(alpine.arrays["base.ice_strain"])
    one, other = (box_at(alpine, row, column + shift, 4.5 * alpine.cell_m, 4) for shift in (0, 3))
    for name in ("height", "ice_depth", "crevasses", "moraine", "snow_depth", "colour"):
        np.testing.assert_array_equal(one[name][:, 48:], other[name][:, :-48], err_msg=name)
    sunk = ndimage.gaussian_filter(one["height"], 4) - one["height"]
    assert sunk[one["crevasses"] > 0.8].mean() > 2
    assert not one["rock"][one["ice_depth"] > 0].any()


def test_uncracked_ice_stays_smooth_at_any_zoom(alpine):
    firn = (alpine.arrays["base.firn"] > 250) & (alpine.arrays["base.ice_strain"] == 0)
    place = peak_of(ndimage.binary_erosion(firn, iterations=3) * alpine.fields["ice_depth"])
    height = box_at(alpine, *place, alpine.cell_m, 4)["height"]
    assert abs(np.diff(height, 2)).max() < 0.05


def test_digging_thins_the_ice_and_changes_nothing_beyond_the_margin(alpine):
    row, column = peak_of(alpine.fields["ice_depth"])
    x, y = np.array([column, row]) * alpine.cell_m - alpine.grid.size_m / 2
    pit = {"kind": "crater", "x_m": x, "y_m": y, "radius_m": 200, "height_m": 40}
    world = orogen.generate(recipe=alpine.recipe.changed({"layers": [pit]}), base=alpine)
    lowered = alpine.fields["height"] - world.fields["height"]
    thinned = alpine.fields["ice_depth"] - world.fields["ice_depth"]
    assert thinned[row, column] >= lowered[row, column] - 0.01 > 5
    far = ~ndimage.binary_dilation(lowered != 0, np.ones((3, 3)), iterations=9)
    for name in ("ice_depth", "snow_depth", "colour"):
        np.testing.assert_array_equal(world.fields[name][far], alpine.fields[name][far])


@pytest.mark.parametrize(
    ("key", "white"), [("ice.mask", np.greater), ("erosion.protect_mask", np.less)]
)
def test_ice_keeps_to_its_mask_and_off_protected_land(key, white, tmp_path):
    image = np.uint8(255 * white(np.arange(64), 32) * np.ones((64, 1)))
    Image.fromarray(image).save(path := tmp_path / "mask.png")
    settings = {key: str(path), "ice.cover": 0.3, "scatter.limit": 0}
    depth = orogen.generate("alpine", resolution=129, settings=settings).fields["ice_depth"]
    assert not depth[:, :60].any()
    assert depth[:, 70:].any()
