"""Where a heightmap's sea and lakes are, and where they are not."""

import json

import numpy as np
import pytest
from heightmap_files import npy, png, saved
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from support import hills
from survey_files import elevation, north_up, survey

import orogen
from orogen.generators.schema.water import Water
from orogen.generators.views.waters import sea_geometry

NORTH, EAST = np.mgrid[:129, :129].astype(np.float32)
ROUGH = (hills(7, 129, 129) - 300) / 100
DYKE = 40


def made(path, preset=None, resolution=129, **settings):
    settings = {name.replace("__", "."): value for name, value in settings.items()}
    settings = {"scatter.limit": 500, **settings}
    return orogen.generate(preset, heightmap=path, resolution=resolution, settings=settings)


def polder(sea, enclosed=False, floor=ROUGH - 4):
    land = np.where(EAST < DYKE, sea, np.where(EAST < DYKE + 3, 4, floor)).astype(np.float32)
    if enclosed:
        land[[0, -1], DYKE:] = land[:, -1] = 3
    return land


POLDERS = {
    "deep sea": polder(EAST / 2 - 22, enclosed=True),
    "open to the edge": polder(EAST / 2 - 22),
    "shallow sea": polder(EAST / 20 - 2.1),
    "surface of the sea": polder(0),
    "level floor": polder(0, enclosed=True, floor=-4),
}


@pytest.mark.parametrize("name", POLDERS)
def test_a_polder_stays_dry_and_green_behind_its_dyke(tmp_path, name):
    world = made(survey(tmp_path / "a.tif", POLDERS[name], transform=north_up(5)))
    kind, behind = world.fields["water_kind"], np.s_[:, DYKE:]
    assert (kind[:, :DYKE] == Water.SEA).all()
    assert not np.isin(kind[behind], (Water.SEA, Water.LAKE)).any()
    assert_array_equal(world.fields["height"][behind], POLDERS[name][behind])
    red, green, blue = world.fields["colour"][:, DYKE + 5 :, :3].mean(axis=(0, 1))
    assert green > red > blue
    assert sum((rows[:, 2] < -2).sum() for rows in world.scatter.values()) > 100
    assert sea_geometry(world, False).vertices[:, 0].max() < (DYKE + 3 - 64) * 5


@pytest.mark.parametrize(
    ("preset", "resolution"), [("island", 129), (None, 24), ("low-poly-island", 65)]
)
def test_a_dyke_holds_under_erosion_and_where_the_cells_are_wider(tmp_path, preset, resolution):
    path = survey(tmp_path / "a.tif", POLDERS["deep sea"], transform=north_up(5))
    world = made(path, preset, resolution)
    sea = world.fields["water_kind"] == Water.SEA
    assert sea[:, : resolution // 4].all() and not sea[:, resolution * 2 // 5 :].any()
    assert sea_geometry(world, False).vertices[:, 0].max() < -60


def test_a_polder_is_stored_and_exported_dry(tmp_path):
    world = made(survey(tmp_path / "a.tif", POLDERS["deep sea"], transform=north_up(5)))
    orogen.save(world, tmp_path / "world")
    assert_array_equal(orogen.load(tmp_path / "world").below_the_sea, EAST < DYKE)
    orogen.export(world, "glb", tmp_path / "level")
    start = json.loads((tmp_path / "level/level.json").read_text())["start"]
    assert start["position"][1] < 0 < start["position"][0] + 100


BASIN = np.hypot(EAST - 64, NORTH - 100) * 3 - 120 + ROUGH
DEATH_VALLEY = {"transform": north_up(30, 520_000, 4_010_000)}
MARS = {"crs": "+proj=eqc +R=3396190", "transform": north_up(30, 0, 0)}


@pytest.mark.parametrize(
    ("land", "place", "settings", "floods"),
    [
        (BASIN, {}, {}, True),
        (BASIN, DEATH_VALLEY, {}, False),
        (BASIN, DEATH_VALLEY, {"shape__file_sea": "edges"}, True),
        (BASIN - 2000, MARS, {}, False),
        (BASIN - 2000, MARS, {"shape__sea_level_m": -2000}, True),
        (BASIN + 60, {}, {}, False),
        (BASIN + 60, {}, {"shape__file_sea": "everywhere"}, True),
        (ROUGH - 3, {}, {}, False),
    ],
    ids=["bay", "desert", "desert flooded", "Mars", "Mars flooded", "closed", "all", "all polder"],
)
def test_only_open_water_is_sea_unless_more_is_asked_for(tmp_path, land, place, settings, floods):
    world = made(survey(tmp_path / "a.tif", land, **place), **settings)
    below = land < settings.get("shape__sea_level_m", 0)
    assert_array_equal(world.fields["water_kind"] == Water.SEA, below & floods)
    assert not (world.fields["water_kind"] == Water.LAKE).any()
    assert (world.sea_level_m is not None) == floods


HIGHLAND = 2700 + 100 * ROUGH
FRAMES = {
    "straight": (abs(EAST - 60) > 50) | (abs(NORTH - 64) > 55),
    "turned": abs(EAST - 64) + abs(NORTH - 64) > 80,
    "one line": EAST == 128,
}


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("land", [HIGHLAND, 12 + ROUGH], ids=["high", "low"])
def test_a_frame_of_zeros_is_a_void(tmp_path, frame, land):
    path = survey(tmp_path / "a.tif", land * ~FRAMES[frame])
    assert_array_equal(np.isnan(elevation(path).height), FRAMES[frame])
    world = made(path)
    assert world.sea_level_m is None and world.fields["height"].min() >= land.min()


@pytest.mark.parametrize("steepness", [1, 40])
def test_the_sea_around_an_island_is_no_frame_even_under_cliffs(tmp_path, steepness):
    land = ((45 - np.hypot(EAST - 64, NORTH - 64) + 9 * ROUGH) * steepness).clip(0, 200).round()
    world = made(survey(tmp_path / "a.tif", land))
    offshore = ~ndimage.binary_fill_holes(land > 0, np.ones((3, 3)))
    assert_array_equal(world.fields["water_kind"] == Water.SEA, offshore)


SHORE = 40 + 6 * ROUGH[:, :1]
COASTS = {
    "cliff": np.where(EAST < SHORE, 0, 70 + 9 * ROUGH),
    "straight cliff": np.where(EAST < 40, 0, 70 + 9 * ROUGH),
    "low tide": np.maximum((EAST - SHORE) / 2, 0) - 0.6,
    "lagoon": np.where(EAST < SHORE, ROUGH / 2 - 2.5, EAST - SHORE + 1),
    "no data": np.where(EAST < SHORE, np.nan, (EAST - SHORE + 1) * 4),
}


@pytest.mark.parametrize("name", COASTS)
def test_a_sea_is_found_however_a_survey_records_it(tmp_path, name):
    world = made(survey(tmp_path / "a.tif", COASTS[name]))
    assert_array_equal(world.fields["water_kind"] == Water.SEA, ~(COASTS[name] > 0))


def test_a_frame_that_cuts_a_coast_is_void_and_the_sea_stays(tmp_path):
    land = ((EAST - 30) * 9 + 20 * ROUGH).clip(0) * (NORTH < 110)
    world = made(survey(tmp_path / "a.tif", land))
    sea = world.fields["water_kind"] == Water.SEA
    assert sea[:105, :25].all() and not sea[:, 45:].any()


VALLEY = 800 + abs(EAST - 64) * 6 + NORTH * 2 + 3 * ROUGH


def with_lake(north, level):
    bowl = VALLEY - 60 * np.exp(-((EAST - 64) ** 2 + (NORTH - north) ** 2) / 300)
    labels, _ = ndimage.label((bowl < level) & (north - 20 < NORTH))
    lake = labels == labels[north, 64]
    return np.where(lake, level, np.maximum(bowl, level * ndimage.binary_dilation(lake))), lake


@pytest.mark.parametrize("form", ["survey", "whole metres", "array", "cut by the edge", "sunken"])
@pytest.mark.parametrize("resolution", [129, 300])
def test_a_level_lake_gets_water_at_its_level(tmp_path, form, resolution):
    land, lake = with_lake(64, level := 892)
    if form == "cut by the edge":
        land, lake = land[:, :65], lake[:, :65]
    if form == "sunken":
        land, level = land - 1300, level - 1300
    land = land.round() if form == "whole metres" else land
    path = survey(tmp_path / "a.tif", land.astype(np.float32), **DEATH_VALLEY)
    world = made(saved(tmp_path, "a.npy", npy(land)) if form == "array" else path, None, resolution)
    wet = world.fields["water_kind"] == Water.LAKE
    assert wet.mean() == pytest.approx(lake.mean(), rel=0.2)
    assert_allclose(world.fields["water_level"][wet], level, atol=0.5)


def test_without_lakes_a_survey_keeps_the_heights_of_its_level_ground(tmp_path):
    land = with_lake(64, 892)[0].astype(np.float32)
    assert_array_equal(
        made(survey(tmp_path / "a.tif", land), water__lakes=0).fields["height"], land
    )


def test_the_steps_of_a_rounded_plain_and_a_flat_summit_are_no_lakes(tmp_path):
    land = 200 + EAST / 20 + 3 * ROUGH + (40 - np.hypot(EAST - 64, NORTH - 64)).clip(0, 25) * 4
    land = np.minimum(land, 290).round()
    world = made(survey(tmp_path / "a.tif", land))
    assert not (world.fields["water_kind"] == Water.LAKE).any()
    assert_array_equal(world.fields["height"], land)


def gorge(ridge_cells, gap_cells):
    """Return a valley that a ridge dams, as cells show it that are wider than the way through."""
    ridge = (abs(NORTH - 30) < ridge_cells / 2) * np.where(EAST == 64, 1 - gap_cells, 1)
    return (VALLEY + 250 * ridge).astype(np.float32)


@pytest.mark.parametrize("ridge_cells", [1, 12])
@pytest.mark.parametrize("form", ["survey", "image", "eroded"])
def test_a_gorge_that_is_narrower_than_a_cell_does_not_fill(tmp_path, form, ridge_cells):
    land = gorge(ridge_cells, 0.45)
    if form == "image":
        path = saved(tmp_path, "a.png", png((land * 30).round().astype(int), 16))
        world = made(path, shape__file_white_m=65535 / 30, shape__file_cell_m=30)
    else:
        erosion = {"erosion__strength": 0.3 * (form == "eroded"), "erosion__uplift": 0}
        world = made(survey(tmp_path / "a.tif", land), **erosion)
    behind = np.s_[40:70]
    assert world.fields["water_depth"][behind].max() < 10
    # Nor does silt raise the valley's floor.
    assert (world.fields["height"].min(axis=1) - land.min(axis=1))[behind].max() < 1


def test_a_crater_in_an_image_still_gets_its_lake(tmp_path):
    land = 500 - abs(np.hypot(EAST - 64, NORTH - 64) - 14) * 6 + NORTH / 2
    path = saved(tmp_path, "a.png", png(((land + 100) * 100).round().astype(int), 16))
    world = made(path, shape__file_white_m=655.35, shape__file_cell_m=30, climate__rain_mm=3000)
    assert world.fields["water_kind"][64, 64] == Water.LAKE
