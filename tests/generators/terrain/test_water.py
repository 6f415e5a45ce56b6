import json

import numpy as np
import pytest
from scipy.spatial import KDTree
from support import write_coast
from water_checks import CHECKS, check_rivers_fall, under

import orogen
from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.schema.water import Water
from orogen.generators.views.waters import fresh_water_geometry

CARVED = [("island", 513), ("highlands", 385), ("swamp", 513), ("canyons", 257), ("volcano", 257)]


@pytest.fixture(scope="module", params=CARVED, ids=lambda each: each[0])
def carved(request):
    return orogen.generate(request.param[0], resolution=request.param[1])


@pytest.fixture(scope="module", params=["low-poly-landscape", "alpine"])
def uncut(request):
    """A world whose rivers may not change the land."""
    settings = {"erosion.strength": 0} if request.param == "alpine" else {}
    return orogen.generate(request.param, resolution=257, settings=settings)


@pytest.mark.parametrize("check", CHECKS)
def test_water_on_carved_land(carved, check):
    check(carved)


@pytest.mark.parametrize("check", CHECKS)
def test_water_on_land_that_may_not_be_cut(uncut, check):
    check(uncut)


def test_rivers_lie_in_beds_at_the_level_that_their_lines_give(carved):
    points = np.vstack([river["points"] for river in carved.features["rivers"]])
    # A heightfield shows a sheer drop as a ramp of one cell, which passes over the fall's foot.
    falls = [point for fall in carved.features["waterfalls"] for point in fall["points"]]
    x, y, z = points[KDTree(np.reshape(falls, (-1, 3))).query(points)[0] > 0].T
    ground, _ = Lattice(carved.fields["height"], carved.cell_m).ground(x, y)
    surface, _ = Lattice(carved.fields["water_level"], carved.cell_m).ground(x, y)
    assert np.mean(ground < z) > 0.98
    assert np.quantile(abs(surface - z), 0.95) < 0.05 * carved.cell_m


def test_the_water_on_the_grid_falls_along_each_river(carved):
    for river in carved.features["rivers"]:
        # A tributary's last points cross its trunk, whose surface slopes another way.
        points = river["points"][:-3] if river["ends_in"] == "river" else river["points"]
        surface = under(carved, "water_level", river["points"][:1] + points)
        # The nearest sample may lie a little upstream of a point.
        assert np.diff(surface).max() < 0.05 * carved.cell_m


def test_rivers_are_smooth_curves_that_widen_and_join(carved):
    rivers = carved.features["rivers"]
    steps = [np.diff(np.array(river["points"]) @ [1, 1j, 0]) for river in rivers]
    turns = np.concatenate([abs(np.angle(step[1:] / step[:-1], deg=True)) for step in steps])
    assert np.quantile(turns, 0.99) < 30
    assert np.mean(abs((np.angle(np.concatenate(steps), deg=True) + 2) % 45) < 4) < 0.2
    # Braids and deltas narrow where they part. There one line starts on another.
    lines = [KDTree(np.array(river["points"])[1:, :2]) for river in rivers]
    sources = np.array([river["points"][0][:2] for river in rivers])
    parts = np.array([line.query(sources)[0] < 0.6 * carved.cell_m for line in lines])
    np.fill_diagonal(parts, False)
    rivers = [each for n, each in enumerate(rivers) if not (parts[n].any() or parts[:, n].any())]
    assert all((np.diff(river["widths_m"]) >= -1e-3).all() for river in rivers)
    longest = max(rivers, key=lambda river: len(river["points"]))
    assert longest["widths_m"][-1] > longest["widths_m"][0]


def test_rivers_meander_on_plains_and_not_in_mountains():
    def length(preset, meanders):
        settings = {"water.meanders": meanders, "water.lakes": 0}
        rivers = orogen.generate(preset, resolution=513, settings=settings).features["rivers"]
        return sum(abs(np.diff(np.array(river["points"]) @ [1, 1j, 0])).sum() for river in rivers)

    assert length("swamp", 1) > 1.3 * length("swamp", 0)
    assert length("volcano", 1) < 1.1 * length("volcano", 0)


def test_features_json_lists_rivers_lakes_and_wetlands(tmp_path):
    world = orogen.generate("swamp", resolution=257)
    orogen.save(world, tmp_path)
    features = json.loads((tmp_path / "features.json").read_text())
    assert features == {"format": 1, **world.features}
    assert {river["ends_in"] for river in features["rivers"]} == {"river", "lake", "edge"}
    cell_m2, kind = world.cell_m**2, world.fields["water_kind"]
    np.testing.assert_array_equal(kind != Water.NONE, world.fields["water_depth"] > 0)
    for name, area, wet in (
        ("lakes", "area_m2", Water.LAKE),
        ("wetlands", "water_m2", Water.WETLAND),
    ):
        assert sum(each[area] for each in features[name]) == pytest.approx(
            (kind == wet).sum() * cell_m2
        )
        assert features[name]
    for lake in features["lakes"]:
        x, y, _ = np.array(lake["points"]).T
        assert abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 == pytest.approx(lake["area_m2"], rel=0.1)


def test_each_kind_of_fresh_water_can_be_switched_off():
    settings = {"water.rivers": 0, "water.lakes": 0, "water.wetlands": 0, "water.inflow_km2": 0}
    world = orogen.generate("swamp", resolution=129, settings=settings)
    assert not world.fields["water_depth"].any()
    assert fresh_water_geometry(world) is None


def test_a_heightmap_gains_rivers_that_reach_its_sea(tmp_path):
    world = orogen.generate(heightmap=write_coast(tmp_path), settings={"water.rivers": 0.8})
    check_rivers_fall(world)
    assert "sea" in {river["ends_in"] for river in world.features["rivers"]}


def test_rivers_on_wide_cells_leave_the_walls_of_their_valleys_in_place():
    coarse, fine = (
        orogen.generate("alpine", resolution=n, settings={"scatter.limit": 0}).fields["height"]
        for n in (257, 513)
    )
    assert abs(fine[::2, ::2] - coarse).mean() < 1
