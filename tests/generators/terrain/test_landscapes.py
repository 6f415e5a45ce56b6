import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from support import NEIGHBOURS, pits

import orogen
from orogen.formats.exports.heights import write_png
from orogen.generators.schema.water import Water


def fields(preset, resolution=257, seed=None, **erosion):
    changes = {f"erosion.{name}": value for name, value in erosion.items()}
    changes["scatter.limit"] = 0
    return orogen.generate(preset, seed=seed, resolution=resolution, settings=changes).fields


def correlation(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


def assert_no_pits_or_spikes(world):
    height = world.fields["height"]
    assert pits(height, world.fields["water_depth"] == 0) == 0
    assert (height - ndimage.maximum_filter(height, footprint=NEIGHBOURS)).max() < world.cell_m


@pytest.mark.parametrize("preset", ["island", "alpine"])
def test_eroded_land_has_valleys_and_no_pits_or_spikes(preset):
    world, raw = orogen.generate(preset, resolution=513), fields(preset, 513, strength=0)["height"]
    height, drainage = world.fields["height"], world.fields["drainage"]
    assert pits(raw, raw > 0) > 0
    assert_no_pits_or_spikes(world)
    streams = (drainage > 300 * world.cell_m**2) & (raw > np.quantile(raw[raw > 0], 0.5))
    depth = ndimage.uniform_filter(height - raw, 25) - (height - raw)
    assert np.median(depth[streams]) > 5


SLIDERS = ["uplift", "gullies", "sediment", "droplets", "quality", "hardness", "strata", "glaciers"]


@settings(max_examples=12, phases=[Phase.generate])
@given(
    st.fixed_dictionaries({f"erosion.{name}": st.sampled_from([1, 0]) for name in SLIDERS}),
    st.sampled_from([1, 0.5, 0.1]),
)
def test_no_setting_makes_pits_or_spikes(sliders, strength):
    changes = {**sliders, "erosion.strength": strength, "scatter.limit": 0}
    assert_no_pits_or_spikes(orogen.generate(resolution=400, settings=changes))


@pytest.mark.parametrize("preset", ["island", "alpine"])
def test_strength_ages_the_land_and_the_shape_still_decides(preset):
    shape, *aged = (fields(preset, strength=each)["height"] for each in (0, 0.01, 0.3, 0.6, 1))
    changes = [abs(each - shape).mean() for each in aged]
    assert changes == sorted(changes)
    assert changes[0] < changes[-1] / 10
    for height in aged:
        assert correlation(*(ndimage.gaussian_filter(each, 8) for each in (height, shape))) > 0.9
        assert np.mean((height > 0) == (shape > 0)) > 0.93


@pytest.mark.parametrize("preset", ["island", "alpine", "highlands"])
def test_resolution_keeps_the_landscape_and_its_large_rivers(preset):
    coarse, fine = fields(preset), fields(preset, 1025)
    assert correlation(coarse["height"], fine["height"][::4, ::4]) > 0.98
    large = np.quantile(coarse["drainage"][coarse["water_kind"] != Water.SEA], 0.99)
    rivers = (coarse["drainage"] > large) & (coarse["water_kind"] == Water.RIVER)
    away = ndimage.distance_transform_edt(fine["water_kind"] == Water.NONE)[::4, ::4] / 4
    assert np.mean(away[rivers] <= 3) > 0.9


def test_sediment_builds_deltas_at_the_mouths_of_rivers():
    bare, buried = (fields("island", sediment=each) for each in (0, 1))
    delta = (buried["height"] > 0) & (bare["height"] < 0)
    mouths = (bare["height"] < 0) & (bare["drainage"] > 2e5)
    assert delta.sum() > 100
    away, shore = ndimage.distance_transform_edt(~mouths), abs(bare["height"]) < 1
    assert np.median(away[delta]) < 0.7 * np.median(away[shore])


def test_wear_and_flow_follow_the_valleys():
    # A glacier's water runs under it, and not over the surface.
    settings = {"ice.cover": 0, "scatter.limit": 0}
    found = orogen.generate("alpine", resolution=257, settings=settings).fields
    streams = found["drainage"] > np.quantile(found["drainage"], 0.97)
    assert found["wear"][streams].mean() > found["wear"].mean()
    assert found["deposit"][streams].mean() > 2 * found["deposit"].mean()
    rain_m = found["flow"] * 365.25 * 86_400 / found["drainage"]
    assert np.median(rain_m[streams]) == pytest.approx(found["rain"].mean() / 1000, rel=0.15)


def test_level_strata_make_cliffs_of_the_hard_layers_and_benches_of_the_soft():
    # Erosion alone cuts this plateau. The canyon stage's cliffs are in test_canyons.py.
    plateau = {"canyons.depth_m": 0, "caves.zones": 0, "scatter.limit": 0, "water.inflow_km2": 0}
    plateau |= {"shape.size_m": 8000, "erosion.downcut_m": 560, "erosion.strength": 0.75}
    plateau |= {"erosion.strata_m": 115, "erosion.caprock_m": 0, "erosion.talus_degrees": 58}
    layered, even = (
        orogen.generate("canyons", resolution=513, settings=plateau | {"erosion.strata": s}).fields
        for s in (0.8, 0)
    )
    walls = layered["wear"] > 60
    hard, soft = walls & (layered["hardness"] > 0.5), walls & (layered["hardness"] < -0.3)
    assert np.median(layered["slope"][hard]) > 2 * np.median(layered["slope"][soft])
    assert np.mean(layered["slope"] > 55) > 2 * np.mean(even["slope"] > 55)


def test_tilted_strata_cross_level_ground_in_bands():
    changes = {"shape.curve": "[[0,0],[1,0]]", "erosion.hardness": 0, "erosion.dip_degrees": 2}
    changes |= {"erosion.dip_bearing_degrees": 90}
    hardness = orogen.generate("alpine", resolution=257, settings=changes).fields["hardness"]
    assert abs(np.diff(hardness, axis=1)).mean() > 1.5 * abs(np.diff(hardness, axis=0)).mean()


def test_rock_that_hardens_with_depth_keeps_canyons_shallower():
    soft, hard = (fields("canyons", depth_hardness=each)["wear"].mean() for each in (0, 1))
    assert hard < soft


@pytest.mark.parametrize(("bearing", "downwind"), [(270, 1), (90, -1)])
def test_dunes_have_slip_faces_downwind_at_the_angle_of_sand(bearing, downwind):
    world = orogen.generate("desert", resolution=513, settings={"climate.wind_degrees": bearing})
    sand = ndimage.binary_erosion(world.fields["sand"] == 1, iterations=8)
    rise = downwind * np.gradient(world.fields["height"], world.cell_m, axis=1)[sand]
    assert np.mean(rise > 0) > 0.6
    assert 25 < np.degrees(np.arctan(-np.quantile(rise, 0.002))) < 38


def paint(path, values):
    Image.fromarray(np.uint8(255 * values[::-1])).save(path)
    return path


def test_a_mask_protects_land_from_every_stage(tmp_path):
    south_west = np.zeros((40, 40))
    south_west[:20, :20] = 1
    masked = fields("island", protect_mask=paint(tmp_path / "keep.png", south_west))["height"]
    shape = fields("island", strength=0)["height"]
    np.testing.assert_array_equal(masked[:120, :120], shape[:120, :120])
    assert abs(masked - shape)[150:, 150:].mean() > 3


def test_a_mask_steers_rain_and_with_it_rivers(tmp_path):
    west = np.tile(np.arange(40) < 20, (40, 1))
    changes = {"climate.rain_mask": paint(tmp_path / "rain.png", west)}
    masked = orogen.generate("alpine", resolution=257, settings=changes)
    assert masked.fields["rain"][:, 140:].max() < 1 < masked.fields["rain"][:, :120].min()
    wet, dry = (abs(masked.fields["curvature"][:, half]) for half in (slice(120), slice(140, None)))
    assert wet.mean() > 1.2 * dry.mean()
    sources = np.array([river["points"][0] for river in masked.features["rivers"]])
    assert np.median(sources[:, 0]) < 0.45 * masked.grid.width_m


@pytest.mark.parametrize("preset", ["island", "highlands", "desert", "canyons"])
@pytest.mark.parametrize("land", ["flat", "sea", "peak"])
def test_odd_land_gives_a_finite_world(tmp_path, preset, land):
    height = np.full((33, 33), {"flat": 100.0, "sea": -50.0, "peak": -1.0}[land])
    height[16, 16] += 800 * (land == "peak")
    write_png(tmp_path / "odd.png", height, 30, -50, 950)
    world = orogen.generate(preset, heightmap=tmp_path / "odd.png", resolution=65)
    assert all(np.isfinite(values).all() for values in world.arrays.values())
    assert np.ptp(world.fields["height"]) < 1500
