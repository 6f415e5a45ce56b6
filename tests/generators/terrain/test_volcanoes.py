import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from support import seam

import orogen
from orogen.generators.core.grid import Grid
from orogen.generators.schema.water import Water
from orogen.generators.terrain.geology.rock import Geology
from orogen.generators.terrain.geology.settings import ErosionSettings
from orogen.generators.terrain.volcanoes.cones import heap_cinders
from orogen.generators.terrain.volcanoes.lava import Eruption, erupt
from orogen.generators.terrain.volcanoes.site import Site

PLAIN = {"shape.kind": "landscape", "shape.floor_m": 100, "shape.height_m": 100}
PLAIN |= {"volcanoes.count": 1, "scatter.limit": 0}


def small(settings):
    return orogen.generate(resolution=129, settings=PLAIN | settings)


@pytest.fixture(scope="module")
def volcano():
    return orogen.generate("volcano", settings={"scatter.limit": 0})


def polar(world, name, radii_m):
    """Return a field around the first volcano, indexed [bearing in half degrees, radius]."""
    middle = world.grid.centre_m[:2] + [world.recipe[f"volcanoes.{axis}_m"] for axis in "xy"]
    at = complex(*middle) + np.outer(np.exp(2j * np.pi * np.arange(720) / 720), radii_m)
    return ndimage.map_coordinates(world.fields[name], np.array([at.imag, at.real]) / world.cell_m)


def test_the_rim_is_sharp_all_round(volcano):
    height = polar(volcano, "height", np.arange(200, 1000, 10))
    rays, rim = np.arange(720), height.argmax(axis=1)
    assert np.median(200 + 10 * rim) == pytest.approx(
        volcano.recipe["volcanoes.crater_m"] / 2, rel=0.15
    )
    inward, outward = (height[rays, rim] - height[rays, rim + step] for step in (-3, 3))
    # Within 30 m, the ground falls at over 35 degrees on one side and 20 on the other.
    assert np.median(inward) > 21
    assert np.median(outward) > 11


def test_the_crater_is_closed_and_holds_a_lake_below_its_rim(volcano):
    row, column = np.rint(np.array([4700, 5350]) / volcano.cell_m).astype(int)
    fields = volcano.fields
    assert fields["water_kind"][row, column] == Water.LAKE
    assert fields["water_depth"][row, column] > 40
    lowest_rim_m = polar(volcano, "height", np.arange(200, 900, 10)).max(axis=1).min()
    assert fields["water_level"][row, column] < lowest_rim_m - 40


def test_a_dry_crater_does_not_silt_up():
    made = small({"climate.rain_mm": 200, "volcanoes.crater_m": 700})
    assert made.fields["water_kind"][64, 64] == Water.NONE
    assert made.fields["height"][64, 64] < polar(made, "height", [330]).min() - 80


def test_the_flanks_are_concave_and_intact_between_a_few_deep_ravines(volcano):
    rings = polar(volcano, "height", [800, 1200, 1500, 2100, 2500])
    level = np.median(rings, axis=0)
    assert 0.7 > (level[0] - level[1]) / 400 > 1.5 * (level[3] - level[4]) / 400 > 0
    depth = ndimage.grey_closing(rings[:, 2], 31, mode="wrap") - rings[:, 2]
    assert 2 <= ndimage.label(depth > 30)[1] <= 12
    assert (depth < 10).mean() > 0.55


def test_fresh_lava_is_bare_dark_and_rough_in_a_zoom(volcano):
    fields = volcano.fields
    dry = fields["water_depth"] == 0
    lava, other = dry & (fields["lava"] == 1), dry & (fields["lava"] == 0)
    assert 0.02 < lava.sum() / dry.sum() < 0.25
    assert fields["forest"][lava].mean() < 0.02
    assert fields["colour"][lava].mean() < 0.8 * fields["colour"][other].mean()
    y, x = np.unravel_index(ndimage.distance_transform_edt(lava).argmax(), lava.shape)
    x, y = np.array([x, y]) * volcano.cell_m - volcano.grid.centre_m[:2]
    box = orogen.generate(base=volcano, box=(x - 50, y - 50, x + 50, y + 50), zoom=3).fields
    assert box["lava"].min() > 0.9
    assert (box["height"] - ndimage.gaussian_filter(box["height"], 3))[9:-9, 9:-9].std() > 0.15


def hillside():
    grid = Grid(200, 400, 5)
    height = np.tile(np.float32(500) - np.arange(400, dtype=np.float32), (200, 1))
    return Site(height, grid, Geology(ErosionSettings(), grid, 1))


def test_lava_runs_downhill_between_levees_and_ends_in_a_steep_front():
    site = hillside()
    erupt(site, site.tracker("flow"), Eruption(200 + 500j, 1400, 80, 15, is_fresh=True))
    added = site.height - site.old
    reached = np.flatnonzero(added.max(axis=0) > 1)
    assert 150 < 5 * reached[0] < 300 < 1400 < 5 * reached[-1] < 1800
    sections = [each[each > 1] for each in added.T[90:220]]
    assert np.mean([each[len(each) // 2] < 0.75 * each.max() for each in sections]) > 0.5
    # It rises by over half its thickness within 25 m of its tip.
    assert added[:, reached[-1] - 5].max() > 8
    assert (site.lava[added > 2] == 1).all()
    assert not site.lava[added == 0].any()


def test_a_side_cone_has_a_crater_that_opens_downhill():
    site = hillside()
    heap_cinders(site, site.tracker("cone"), 1000 + 500j, 80, 1 + 0j)
    height = site.height
    assert (height - site.old).max() > 60
    walls = height[:100, 200].max(), height[100:, 200].max(), height[100, 170:200].max()
    assert min(walls) > height[100, 200] + 20
    assert height[100, 200:].max() < height[100, 200] + 5


def test_a_volcano_has_its_height_and_more_of_them_stand_apart():
    one = small({"volcanoes.x_m": -1200, "volcanoes.height_m": 400, "volcanoes.crater_m": 200})
    assert one.fields["height"].max() == pytest.approx(500, abs=60)
    assert abs(one.fields["height"].argmax() % 129 - 33) < 6
    three = orogen.generate(recipe=one.recipe, settings={"volcanoes.count": 3}).fields["height"]
    assert ndimage.label((three == ndimage.maximum_filter(three, 19)) & (three > 260))[1] == 3


@pytest.mark.parametrize(
    ("key", "west"), [("volcanoes.mask", 0), ("erosion.protect_mask", 255)], ids=["own", "protect"]
)
def test_masks_keep_a_volcano_off_the_land(tmp_path, key, west):
    Image.fromarray(np.uint8([[west] * 32 + [255 - west] * 32] * 2)).save(tmp_path / "mask.png")
    fields = small({key: tmp_path / "mask.png"}).fields
    assert abs(fields["height"][:, :60] - 100).max() < 3
    assert not fields["lava"][:, :60].any()
    assert fields["height"].max() > 600


def test_a_volcano_on_the_edge_of_a_wrapping_map_is_whole():
    settings = {"shape.wrap": "both", "shape.length_m": 4000, "volcanoes.x_m": 2400}
    height = small(settings).fields["height"][:-1, :-1]
    assert height[:, :4].max() > 650 < height[:, -4:].max()
    assert seam(height, 0) < 1.3 > seam(height, 1)
