import numpy as np
import pytest

import orogen
from orogen.formats.recipes import from_json

BARE = {"scatter.limit": 0, "climate.span_degrees": 0}
CONE = {**BARE, "shape.unevenness": 0, "shape.raggedness": 0}


def world(resolution=65, **settings):
    return orogen.generate(resolution=resolution, settings=settings)


def sides(made, bearing):
    """Return the dry land that faces the wind, and that in its lee."""
    x, y = np.meshgrid(*made.grid.axes_m())
    upwind_m = x * np.sin(np.radians(bearing)) + y * np.cos(np.radians(bearing))
    land = made.fields["height"] > 0
    return land & (upwind_m > 200), land & (upwind_m < -200)


@pytest.mark.parametrize("bearing", [90, 270, 0, 215])
def test_the_lee_side_is_drier_and_flips_with_the_wind(bearing):
    wind = {} if bearing == 90 else {"climate.wind_degrees": bearing}
    made = world(**BARE, **wind)
    windward, lee = (made.fields["rain"][side].mean() for side in sides(made, bearing))
    assert windward > 1.4 * lee


def test_the_shadow_reaches_the_level_land_behind_a_range():
    ridge = {"kind": "ridge", "erosion": "full", "lines": [[0, -4000], [0, 4000]]}
    plain = {**BARE, "shape.floor_m": 50, "shape.height_m": 50, "erosion.strength": 0}
    rain = world(**plain, layers=[ridge]).fields["rain"]
    assert rain[:, 10:18].mean() < 0.8 * rain[:, -18:-10].mean()
    np.testing.assert_allclose(world(**plain).fields["rain"], 1100, rtol=1e-4)


def test_the_rivers_carry_the_rain_that_the_world_shows():
    made = world(257, **BARE, **{"shape.kind": "landscape", "shape.sea": False})
    flow, rain = made.fields["flow"], made.fields["rain"]
    own = rain / 1000 * made.cell_m**2 / (365.25 * 86_400)
    springs = made.fields["drainage"] < 1.5 * made.cell_m**2
    assert springs.sum() > 1000
    # Flow and rain each have 11 significant bits.
    np.testing.assert_allclose(flow[springs], own[springs], rtol=2 * 2**-11)


def test_the_windward_side_has_the_larger_rivers_and_the_deeper_valleys():
    settings = {**CONE, "erosion.uplift": 0, "coast.waves": 0, "water.lakes": 0}
    east, west = (world(129, **settings, **{"climate.wind_degrees": b}) for b in (90, 270))
    eastern, western = sides(east, 90)
    for name, factor in (("flow", 1.5), ("wear", 1.03)):
        assert east.fields[name][eastern].mean() > factor * west.fields[name][eastern].mean()
        assert west.fields[name][western].mean() > factor * east.fields[name][western].mean()


@pytest.mark.parametrize("latitude", [50, -50])
def test_it_is_colder_toward_the_pole(latitude):
    level = {"shape.floor_m": 0, "shape.height_m": 0, "climate.latitude_degrees": latitude}
    rows = world(**level, **{"climate.span_degrees": 30}).fields["temperature"].mean(axis=1)
    poleward = rows[:: 8 * np.sign(latitude)]
    assert (np.diff(poleward) < 0).all()
    assert poleward[0] - poleward[-1] > 15


def test_it_is_colder_with_height():
    fields = world(**BARE, **{"climate.cooling_c": 10}).fields
    surface = fields["height"] + fields["water_depth"]
    np.testing.assert_allclose(fields["temperature"], 16 - surface / 100, atol=1e-3)


def test_a_new_temperature_or_table_does_not_rerun_erosion():
    before = world()
    after = world(**{"climate.temperature_c": 27, "biomes.forest_birch": 2})
    assert after.fields["height"] is before.fields["height"]
    assert (after.fields["biome"] != before.fields["biome"]).any()


def test_a_recipe_of_format_1_keeps_its_climate():
    old = from_json('{"format": 1}')
    assert old["climate.shadow"] == old["climate.span_degrees"] == old["scatter.grass"] == 0
    assert from_json('{"format": 1, "climate": {"shadow": 0.3}}')["climate.shadow"] == 0.3
    assert from_json("{}") == from_json('{"format": 2}') == orogen.Recipe()
