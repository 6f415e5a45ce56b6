import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import LinearNDInterpolator
from support import PRESETS

import orogen
from orogen.generators.algorithms.mesh.surface import Facets
from orogen.generators.core.grid import Grid, slope_degrees
from orogen.generators.schema.ground import GroundClass
from orogen.generators.schema.water import Water
from orogen.generators.terrain.derivatives import TERRAIN_DERIVATIVES
from orogen.generators.views.land import terrain_geometry


def test_crisp_bands_follow_their_heights_and_slopes():
    summit_m = orogen.generate(resolution=129).fields["height"].max()
    rock_m, ice_m = round(0.6 * summit_m), round(0.8 * summit_m)
    limits = {"sand_m": 10, "rock_m": rock_m, "rock_degrees": 30, "ice_m": ice_m, "ice_degrees": 90}
    limits |= {"blend": 0, "variation": 0, "sand": "#ff0000", "rock": "#00ff00", "ice": "#0000ff"}
    settings = {f"colour.{name}": value for name, value in limits.items()}
    world = orogen.generate(resolution=129, settings=settings)
    height, band, colour = (world.fields[name] for name in ("height", "band", "colour"))
    bare = (height > rock_m) | (slope_degrees(height, world.grid) > 30)
    rules = [world.fields["water_depth"] > 0, height > ice_m, bare, height <= 10]
    expected = np.select(
        rules,
        [GroundClass.WATER, GroundClass.ICE, GroundClass.ROCK, GroundClass.SAND],
        GroundClass.GREENERY,
    )
    np.testing.assert_array_equal(band, expected)
    for name, paint in zip(
        (GroundClass.SAND, GroundClass.ROCK, GroundClass.ICE), 255 * np.eye(3), strict=True
    ):
        np.testing.assert_array_equal(np.unique(colour[band == name], axis=0), [paint])


def test_scree_is_pale_and_treeless_and_rock_crops_out_where_the_soil_is_thin():
    fields = orogen.generate("alpine", resolution=257, settings={"scatter.limit": 0}).fields
    bare = (fields["snow"] == 0) & (fields["water_depth"] == 0)
    scree = bare & (fields["scree"] > 0.8)
    assert scree.sum() > 20
    assert (fields["band"][scree] == GroundClass.ROCK).all()
    assert not fields["forest"][scree].any()
    assert np.ptp(fields["colour"][scree], axis=1).mean() < 25
    alike = bare & (abs(fields["slope"] - 33) < 3) & (fields["scree"] < 0.2)
    thin, deep = alike & (fields["deposit"] < 0.05), alike & (fields["deposit"] > 0.35)
    assert fields["rock"][thin].mean() > fields["rock"][deep].mean() + 0.3


def test_the_sea_fills_the_land_to_its_level():
    world = orogen.generate(resolution=65, settings={"shape.sea_level_m": 40})
    height, depth = world.fields["height"], world.fields["water_depth"]
    assert world.sea_level_m == 40
    sea = world.fields["water_kind"] == Water.SEA
    np.testing.assert_array_equal(sea, height < 40)
    np.testing.assert_allclose((height + depth)[sea], 40, atol=1e-3)
    assert orogen.generate(resolution=65, settings={"shape.sea": False}).sea_level_m is None


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_has_bushes_and_rocks_and_trees_unless_it_is_dry(preset):
    counts = {n: len(rows) for n, rows in orogen.generate(preset, resolution=129).scatter.items()}
    assert min(counts["bush"], counts["rock"]) > 10
    assert counts["conifer"] + counts["broadleaf"] > 10 or preset in (
        "desert",
        "canyons",
        "badlands",
    )


@given(st.integers(0, 1000), st.integers(0, 400), st.sampled_from([1, 100, 1e6]))
def test_the_ground_of_facets_is_the_plane_of_the_one_below(seed, count, size_m):
    random = np.random.default_rng(seed)
    places = size_m * np.r_[[(0, 0), (0, 1), (1, 0), (1, 1)], random.random((count, 2))]
    heights = random.uniform(0, 100, len(places))
    x, y = np.r_[places[4:], size_m * random.uniform(0.01, 0.99, (200, 2))].T
    found, _ = Facets(np.c_[places, heights]).ground(x, y)
    np.testing.assert_allclose(found, LinearNDInterpolator(places, heights)(x, y), atol=1e-3)


def test_the_maps_of_a_dome_match_its_formula():
    grid = Grid(41, 41, 10)
    x, y = np.meshgrid(*grid.axes_m())
    height = 500 - 0.002 * (x * x + y * y)
    arrays = {"height": height, "deposit": np.full_like(x, 2), "work.uneroded": height + 5}
    maps = {name: a[1:-1, 1:-1] for name, a in TERRAIN_DERIVATIVES.run(grid, 0, arrays).items()}
    normal = np.stack([0.004 * x, 0.004 * y, np.ones_like(x)], -1)[1:-1, 1:-1]
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    np.testing.assert_allclose(maps["normal"], normal, atol=1e-4)
    np.testing.assert_allclose(np.cos(np.radians(maps["slope"])), normal[..., 2], atol=1e-4)
    np.testing.assert_allclose(maps["curvature"], 0.008, rtol=1e-2)
    np.testing.assert_allclose(maps["wear"], 7, atol=1e-3)


def test_the_limit_thins_the_plants(island):
    assert 1500 < sum(map(len, island.scatter.values())) <= 2000


@pytest.mark.parametrize("detail", [4, 20, 90])
def test_the_level_of_detail_sets_the_number_of_facets(detail):
    world = orogen.generate("low-poly-island", resolution=65, settings={"mesh.detail": detail})
    geometry = terrain_geometry(world)
    assert len(geometry.faces) == len(geometry.colours) == 2 * detail**2
    a, b, c = geometry.vertices[geometry.faces].transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(world.grid.size_m**2, rel=1e-4)
