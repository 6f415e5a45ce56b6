"""Inflow, meanders, terraces, braids and deltas."""

import numpy as np
import pytest
from local_edits import assert_sound_water, edit_at
from PIL import Image
from scipy import ndimage
from support import write_coast

import orogen
from orogen.generators.core.grid import Grid
from orogen.generators.schema.ground import GroundClass
from orogen.generators.schema.water import Water
from orogen.generators.terrain.water.inflow import admit_inflow
from orogen.generators.terrain.water.settings import WaterSettings
from orogen.generators.terrain.water.stage import WATER, YEAR_S

GRID = Grid(201, 401, 6.0)
BARE = {"scatter.limit": 0}


def flooded(slope, sea_m=None, walls_m=None, files=None, sediment=0.5, **settings):
    """Run the water stage on a plane that falls eastward, with a river of 30 m from a spring."""
    y, x = np.indices(GRID.shape, np.float32) * np.float32(GRID.cell_m)
    aside_m = abs(y - 600)
    height = slope * (1503 - x) + 0.002 * aside_m
    if walls_m:
        height += 0.6 * (aside_m - walls_m).clip(0)
    grid = Grid(*GRID.shape, GRID.cell_m, sea_m)
    arrays = {
        "height": height,
        **{name: np.zeros_like(height) for name in ("deposit", "sand")},
        "work.erosion_mask": np.ones_like(height),
        "work.handmade": np.zeros(GRID.shape, np.uint8),
        "work.springs": np.array([[0, 600, 25e6]], np.float32),
        "coarse.runoff_rain": np.full(grid.coarse().shape, 1000, np.float32),
        **(files or {}),
    }
    quiet = {"rivers": 0, "wetlands": 0, "meanders": 0, "braids": 0, "deltas": 0, "terraces_m": 0}
    water, erosion = (each.section for each in WATER.selections)
    made = WATER.run(water(**quiet | settings), erosion(sediment=sediment), grid, 1, arrays)
    counts = made["rivers.table"][:, 0].astype(int)
    lines = np.split(made["rivers.points"].astype(float), counts.cumsum()[:-1])
    assert all((np.diff(line[:, 2]) <= 0).all() for line in lines)
    return {**made, "lines": lines, "before": height}


def sinuosity(line):
    places = line[:, 0] + 1j * line[:, 1]
    return abs(np.diff(places)).sum() / abs(places[-1] - places[0])


def threads(kind):
    """Count the separate runs of river water in each column."""
    return (np.diff((kind == Water.RIVER).astype(int), axis=0) == 1).sum(axis=0)


def western_half(setting):
    return {f"file.water.{setting}": np.tile(np.arange(64) < 32, (8, 1)).astype(np.float32)}


@pytest.fixture(scope="module")
def swamp():
    return orogen.generate("swamp", resolution=257, settings=BARE)


def test_the_inflow_crosses_the_map_and_counts_in_drainage_and_flow(swamp):
    points = np.array(swamp.features["rivers"][0]["points"])
    area_m2, size_m = swamp.recipe["water.inflow_km2"] * 1e6, swamp.grid.size_m
    assert np.r_[points[0, :2], size_m - points[0, :2]].min() < 0.01
    carrying = swamp.fields["drainage"] > 0.999 * area_m2
    assert np.ptp(np.argwhere(carrying), axis=0).max() * swamp.cell_m > 0.6 * size_m
    assert (swamp.fields["flow"][carrying] > 0.99 * area_m2 / YEAR_S).all()


def test_an_inflow_finds_its_way_across_a_heightmap_to_the_sea(tmp_path):
    world = orogen.generate(
        heightmap=write_coast(tmp_path), settings=BARE | {"water.inflow_km2": 5000}
    )
    assert world.fields["drainage"][world.fields["water_kind"] == Water.SEA].max() > 4.99e9


def test_an_inflow_enters_by_the_mainland_and_not_by_a_scrap_of_land_beyond_the_sea():
    y, x = np.indices((65, 65))
    height = np.where(x < 40, 40 - x + 0.3 * abs(y - 32), -5).astype(np.float32)
    height[:3, -3:] = 1
    arrays = {"height": height, "deposit": 0 * height, "work.erosion_mask": 0 * height + 1}
    arrays["work.trunk"] = np.array([[0, 640], [780, 640]], np.float32)
    made = admit_inflow(WaterSettings(inflow_km2=10), Grid(65, 65, 20, 0), 1, arrays)
    assert made["work.inflow"][0, 0] < 100
    assert height.flat[made["work.inflow_way"][-1]] < 0


@pytest.mark.parametrize(
    ("preset", "wrap", "cause"),
    [("island", "none", "along every edge"), ("swamp", "both", "wraps")],
)
def test_a_map_without_land_at_an_edge_says_why_no_river_can_enter(preset, wrap, cause):
    with pytest.warns(UserWarning, match=cause):
        orogen.generate(
            preset, resolution=65, settings={"water.inflow_km2": 10, "shape.wrap": wrap}
        )


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("preset", ["swamp", "canyons"])
def test_a_river_that_enters_gets_no_message(preset):
    world = orogen.generate(preset, resolution=65, settings={"caves.zones": 0})
    assert world.fields["drainage"].max() > 1e6 * world.recipe["water.inflow_km2"] > 0


def test_meanders_grow_with_age_and_then_leave_oxbows():
    young, old = (flooded(0.001, meanders=age) for age in (0.15, 1))
    assert sinuosity(young["lines"][0]) < 1.2 < 1.4 < sinuosity(old["lines"][0]) < 3.5
    assert not np.isin(young["water_kind"], (Water.LAKE, Water.WETLAND)).any()
    labels, count = ndimage.label(old["water_kind"] == Water.LAKE, np.ones((3, 3)))
    assert count
    for number in range(1, count + 1):
        lake = labels == number
        assert np.ptp(old["water_level"][lake]) == 0
        # It is as narrow as the river, and many times as long.
        half = ndimage.distance_transform_edt(lake).max()
        assert half * GRID.cell_m < 30
        assert lake.sum() > 3 * (2 * half) ** 2


def test_a_bend_has_a_steep_outer_bank_and_a_bare_bar_inside():
    made = flooded(0.001, meanders=0.5, terraces_m=3)
    line = made["lines"][0]
    places = line[:, 0] + 1j * line[:, 1]
    steps = np.gradient(places)
    turn = ndimage.uniform_filter1d(np.angle(steps / np.roll(steps, 1)), 15) / abs(steps)
    bends = (abs(turn) > 1 / 100) & (abs(places.real - 1200) < 1100)
    inward = (1j * steps / abs(steps) * np.sign(turn) * 27)[bends]

    def at(name, points):
        return made[name][
            np.rint(points.imag / 6).astype(int), np.rint(points.real / 6).astype(int)
        ]

    inner, outer = places[bends] + inward, places[bends] - inward
    assert bends.sum() > 50
    assert np.median(at("height", outer) - at("height", inner)) > 1
    assert at("bars", inner).mean() > 3 * at("bars", outer).mean()


def test_a_valley_confines_its_meanders():
    free, walled = (
        abs(flooded(0.001, walls_m=walls_m, meanders=1)["lines"][0][:, 1] - 600).max()
        for walls_m in (None, 70)
    )
    assert walled < 100 < 150 < free


def test_a_river_that_cuts_down_leaves_level_treads_between_its_banks_and_the_old_floor():
    made = flooded(0.001, meanders=1, terraces_m=20)
    cut_m = made["before"] - made["height"]
    is_level = np.hypot(*np.gradient(made["height"], GRID.cell_m)) < 0.08
    treads = cut_m[is_level & (made["water_kind"] == Water.NONE) & (cut_m > 2)]
    counts = np.histogram(treads, [3, 8, 9.5, 14, 15.5, 21])[0]
    assert counts[::2].min() > 2 * counts[1::2].max()
    assert counts[::2].min() > 100


def test_a_steep_laden_river_braids_round_bare_bars():
    made = flooded(0.01, braids=0.5)
    assert np.median(threads(made["water_kind"])) >= 3
    labels, count = ndimage.label(made["water_kind"] == Water.NONE)
    islands = ~np.isin(labels, (0, labels[0, 200], labels[-1, 200]))
    assert count > 20
    assert made["bars"][islands].mean() > 0.7
    for line, (_, mouth, joins) in zip(made["lines"][1:], made["rivers.table"][1:], strict=True):
        assert mouth == Water.RIVER
        assert (made["lines"][int(joins)][:, :3] == line[-1, :3]).all(axis=1).any()


@pytest.mark.parametrize(
    "lacking", [{"slope": 0.0005}, {"sediment": 0}, {"walls_m": 12}], ids="".join
)
def test_a_river_does_not_braid_without_slope_load_and_room(lacking):
    assert len(flooded(**{"slope": 0.01, "braids": 0.5} | lacking)["lines"]) == 1


def test_a_delta_builds_land_and_reaches_the_sea_by_several_narrower_mouths():
    made = flooded(0.005, sea_m=0, deltas=0.7)
    kind, lines = made["water_kind"], made["lines"]
    new = (made["before"] < 0) & (kind != Water.SEA)
    assert new.sum() * GRID.cell_m**2 > 100 * 30**2
    assert (made["height"][new] > 0).all()
    assert made["height"][new].max() < 3
    ends = np.array([line[-1] for line in lines])
    assert len(ends) >= 4
    assert (kind[tuple(np.rint(ends[:, 1::-1].T / 6).astype(int))] == Water.SEA).all()
    # Widths go with the square root of the discharge, and the mouths share all of it.
    assert (ends[:, 3] ** 2).sum() == pytest.approx(lines[0][:, 3].max() ** 2, rel=0.05)
    # Levees stand above the marsh behind them.
    away = ndimage.distance_transform_edt(kind != Water.RIVER)
    levee, marsh = (made["height"][new & (away > a) & (away <= b)] for a, b in ((1, 3), (6, 99)))
    assert levee.mean() > marsh.mean() + 0.1


def test_each_form_keeps_to_its_mask():
    line = flooded(0.001, meanders=1, files=western_half("meander_mask"))["lines"][0]
    assert abs(line[line[:, 0] > 1300, 1] - 600).max() < 1 < 60 < abs(line[:, 1] - 600).max()
    count = threads(flooded(0.01, braids=0.5, files=western_half("braid_mask"))["water_kind"])
    assert count[220:].max() == 1 < 3 <= count[:200].max()
    assert len(flooded(0.005, 0, deltas=0.7, files=western_half("delta_mask"))["lines"]) == 1


def test_meanders_spare_protected_land(tmp_path):
    mask = np.zeros((64, 64), np.uint8)
    mask[:, 26:38] = 255
    Image.fromarray(mask).save(path := tmp_path / "mask.png")
    settings = BARE | {"erosion.protect_mask": str(path)}
    made, raw = (
        orogen.generate("swamp", resolution=129, settings=settings | more).fields["height"]
        for more in ({}, {"erosion.strength": 0})
    )
    np.testing.assert_allclose(made[:, 58:71], raw[:, 58:71], atol=1e-3)


def test_braids_show_in_a_zoomed_box_and_outlast_an_edit():
    base = orogen.generate("swamp", resolution=257, settings=BARE | {"water.braids": 1})
    side = [each for each in base.features["rivers"] if each["joins"] == 0]
    x, y, _ = np.array(side[0]["points"]).mean(axis=0) - base.grid.centre_m
    box = orogen.generate(base=base, box=(x - 150, y - 150, x + 150, y + 150), zoom=2).fields
    assert max(threads(box["water_kind"]).max(), threads(box["water_kind"].T).max()) >= 3
    bare = (box["bars"] > 0.9) & (box["water_kind"] == Water.NONE)
    assert bare.sum() > 100
    assert (box["band"][bare] == GroundClass.SAND).mean() > 0.9
    assert box["forest"][bare].max() < 0.11
    hill = edit_at("brush", x, y, 60, height_m=8)
    edited = orogen.generate(base=base, settings={"layers": [hill]})
    assert_sound_water(edited)
    assert len(edited.features["rivers"]) > 0.9 * len(base.features["rivers"])
