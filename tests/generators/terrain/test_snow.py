"""Snow with a depth: where it lies, what moves it, and that boxes and edits agree on it."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from support import assert_same_world, hills

import orogen
from orogen.generators.core.grid import Grid
from orogen.generators.core.wrapping import NO_WRAP, WRAPS
from orogen.generators.schema.ground import GroundClass
from orogen.generators.terrain.derivatives import terrain_derivatives
from orogen.generators.terrain.snow.pack import Winter, snow_depth
from orogen.generators.terrain.snow.transport import slid, transport

GRID = Grid(129, 129, 10)
Y, X = np.mgrid[-640:641:10, -640:641:10].astype(np.float32)
# A calm winter without sun, on land that lies well above the snow line. The wind is from the west.
CALM = Winter(3, -800, 1000, 44, 1000, (1, 0), 45, variation=1, drift=0, avalanches=0, shade=0)
NO_GLACIERS = {"ice.cover": 0, "scatter.limit": 0}


def depth_on(height, **weather):
    winter, zero = CALM._replace(**weather), np.zeros(GRID.shape, np.float32)
    names = ("hardness", "water_depth", "work.ice_weight", "work.broad_noise", "work.fine_noise")
    arrays = {"height": height, "rain": zero + 1000} | dict.fromkeys(names, zero)
    arrays |= terrain_derivatives(height, GRID)
    return snow_depth(winter, GRID.cell_m, arrays | transport(winter, GRID, arrays))


def ridge(across):
    return 60 / (1 + np.square(across / 90))


@pytest.fixture(scope="module")
def snowy():
    land = orogen.generate("alpine", resolution=129, settings=NO_GLACIERS)
    height = land.fields["height"]
    line = {"colour.ice_m": round(float(np.quantile(height, 0.7))), "colour.ice_degrees": 44}
    return orogen.generate(recipe=land.recipe.changed(line), base=land)


def test_open_level_ground_is_white_from_the_snow_line_up_and_deeper_with_height():
    depths = [depth_on(0 * X + z, line_m=0)[64, 64] for z in (-20, 20, 500, 1000, 2000)]
    assert depths[0] == 0 < depths[1] < depths[2] < depths[3] == depths[4]
    assert depths[4] == pytest.approx(CALM.depth_m, abs=0.05)


def test_snow_thins_as_the_slope_steepens_and_none_lies_beyond_the_steepest():
    degrees = 10, 36, 40, 43, 45, 60
    depths = [depth_on(X * np.float32(np.tan(np.radians(e))))[64, 64] for e in degrees]
    assert depths[0] > depths[1] > depths[2] > depths[3] > depths[4] == depths[5] == 0


@pytest.mark.parametrize("wrap", [NO_WRAP, WRAPS["both"]])
def test_slides_keep_the_mass_of_the_snow(wrap):
    height = hills(3, 64, 64).astype(np.float32)
    lowest_near = ndimage.minimum_filter(height, 3, mode=wrap.modes("nearest"))
    # Only a pit, from which nothing can slide, holds any amount.
    held = np.where(height - lowest_near < 0.1, 1e9, 0.3 + (height < np.median(height)))
    fallen, held = np.ones_like(height), held.astype(np.float32)
    stays = np.minimum(slid(fallen, held, height, Grid(64, 64, 10, None, wrap)), held)
    assert stays.sum() == pytest.approx(fallen.sum(), rel=1e-4)
    assert stays[height > np.quantile(height, 0.6)].mean() < 0.5


def test_avalanches_pile_a_cone_under_a_gully():
    wall = np.clip(1.6 * (Y - 30 * np.exp(-np.square(X / 120))), 0, 700)
    height = (wall + 0.2 * Y).astype(np.float32)
    still, slid_down = depth_on(height), depth_on(height, avalanches=1)
    assert not slid_down[75:100, :30].any()
    assert slid_down[60, 10] > 2 * still[60, 10]
    under_gully, under_wall = (np.count_nonzero(slid_down[:64, x] > 6) for x in (64, 10))
    assert under_gully > 1.3 * under_wall


def test_wind_fills_the_lee_and_bares_the_crest():
    windward, crest, lee = depth_on(ridge(X), drift=1)[64, [57, 64, 71]]
    still = depth_on(ridge(X))[64]
    assert lee > 1.1 * still[71]
    assert lee > 1.25 * windward
    assert crest < 0.9 * still[64]


@pytest.mark.parametrize(("latitude", "poleward"), [(45, 1), (-45, -1)])
def test_snow_lingers_on_the_side_that_faces_the_pole(latitude, poleward):
    depth = depth_on(ridge(Y), line_m=45, shade=1, latitude_degrees=latitude)
    assert depth[64 + 5 * poleward, 64] > 0.3
    assert depth[64 - 5 * poleward, 64] == 0


def test_the_white_and_the_ground_class_follow_the_depth(snowy):
    depth, snow, band = (snowy.fields[name] for name in ("snow_depth", "snow", "band"))
    assert 0.1 < (depth > 0).mean() < 0.6
    assert not snow[depth == 0].any()
    assert (snow[depth > 2] == 1).all()
    np.testing.assert_array_equal(band == GroundClass.ICE, snow > 0.5)
    assert not depth[snowy.fields["water_depth"] > 0].any()


def test_a_world_without_snow_stores_none_and_a_new_snow_line_needs_no_new_land(snowy):
    warm = snowy.recipe.changed({"colour.ice_m": 9000, "climate.temperature_c": 25})
    names = {"snow_depth", "base.snow_gain", "base.shade"}
    bare = orogen.generate(recipe=warm)
    assert not names & bare.arrays.keys()
    cold = orogen.generate(recipe=warm.changed({"colour.ice_m": 2000}), base=bare)
    assert cold.fields["height"] is bare.fields["height"]
    assert_same_world(cold, orogen.generate(recipe=cold.recipe))
    assert_same_world(orogen.generate(recipe=warm, base=cold), bare)


def test_a_box_has_the_snow_of_the_whole_and_finer_ledges_get_finer_streaks(snowy):
    def box(west, zoom):
        corners = west, -7000, west + 5000, -2000
        return orogen.generate(recipe=snowy.recipe, base=snowy, box=corners, zoom=zoom).fields

    whole, fine = box(0, 0)["snow_depth"] > 0, box(0, 2)["snow_depth"]
    assert (fine > 0).mean() == pytest.approx(whole.mean(), abs=0.1)
    assert ndimage.label(fine > 0)[1] > 2 * ndimage.label(whole)[1]
    shifted = box(16 * snowy.cell_m, 2)["snow_depth"]
    np.testing.assert_array_equal(fine[:, 64:], shifted[:, :-64])


def test_a_new_mountain_gets_snow_and_the_land_around_it_none():
    settings = {"colour.ice_m": 1500, "scatter.limit": 0}
    land = orogen.generate("island", resolution=129, settings=settings)
    peak = {"kind": "mountain", "x_m": 0, "y_m": 0, "radius_m": 1500, "height_m": 1500}
    world = orogen.generate(recipe=land.recipe.changed({"layers": [peak]}), base=land)
    assert "snow_depth" not in land.fields
    assert world.fields["snow_depth"].max() > 1
    assert not world.fields["snow_depth"][world.fields["height"] == land.fields["height"]].any()


def test_no_snow_lies_where_the_mask_is_black(snowy, tmp_path):
    Image.fromarray(np.uint8(255 * (X > 0))).save(path := tmp_path / "east.png")
    depth = orogen.generate(recipe=snowy.recipe.changed({"snow.mask": str(path)}), base=snowy)
    depth, unmasked = depth.fields["snow_depth"], snowy.fields["snow_depth"]
    assert unmasked[:, :62].any()
    assert not depth[:, :62].any()
    np.testing.assert_array_equal(depth[:, 85:], unmasked[:, 85:])
