"""Brushes, stamps and curves."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from support import flat, laid

import orogen
from orogen.generators.schema.water import Water

X, Y = np.meshgrid(*[np.linspace(-2500, 2500, 129)] * 2)
PLACE = {"x_m": 625, "y_m": -312.5}
AWAY = np.hypot(X - 625, Y + 312.5)
LINE = [[-100, 200], [-500, -400], [300, -800], [700, -1300]]


@pytest.mark.parametrize("profile", ["round", "flat"])
@pytest.mark.parametrize("blend", ["add", "subtract", "elevate", "set"])
def test_a_brush_does_its_operation_within_its_circle(profile, blend):
    bare, inside = laid([]), AWAY < 600
    brush = {"kind": "brush", **PLACE, "profile": profile, "blend": blend, "rim": 0}
    change = laid([{**brush, "height_m": 90, "level_m": 333}]) - bare
    whole = {
        "add": np.full_like(bare, 90),
        "subtract": np.full_like(bare, -90),
        "elevate": np.maximum(bare[inside].min() + 90 - bare, 0),
        "set": 333 - bare,
    }[blend]
    assert not change[~inside].any()
    assert blend != "elevate" or 0.02 < np.mean(change[inside] > 0) < 0.98
    acting = inside & (abs(whole) > 5)
    share = (change[acting] / whole[acting])[np.argsort(AWAY[acting])]
    if profile == "flat":
        np.testing.assert_allclose(share, 1, atol=1e-3)
    else:
        assert (np.diff(share) < 1e-3).all()
        assert share[-1] < 0.01 < 0.05 < share[0]


def test_a_brush_stretches_turns_and_crosses_a_wrapping_edge():
    oval = flat([{"kind": "brush", "radius_m": 1500, "stretch": 0.2, "turn_degrees": 45}]) > 0
    assert np.corrcoef(X[oval], Y[oval])[0, 1] > 0.9
    middle, edge = (
        flat([{"kind": "volcano", "x_m": x}], **{"shape.wrap": "east-west"}) for x in (0, 2500)
    )
    np.testing.assert_allclose(np.roll(middle[:, :-1], 64, axis=1), edge[:, :-1], atol=0.01)


def eroded(*layers, preset="island", **settings):
    plain = {"shape.kind": "landscape", "shape.floor_m": 200, "shape.height_m": 330}
    settings = {**plain, "layers": layers, "scatter.limit": 0, **settings}
    return orogen.generate(preset, resolution=129, settings=settings)


@pytest.mark.parametrize("rain_mm", [1100, 50])
def test_stamps_are_recognisable_after_erosion_and_water(rain_mm):
    def rings(kind, *radii_m):
        world = eroded({"kind": kind, **PLACE}, **{"climate.rain_mm": rain_mm})
        height = world.fields["height"]
        return [np.median(height[abs(AWAY - radius) < 40]) for radius in radii_m]

    top, side, foot = rings("mountain", 0, 400, 1100)
    assert top > side + 80 > foot + 160
    floor, rim, foot = rings("volcano", 0, 190, 1300)
    assert rim > floor + 50 > foot + 250
    floor, rim, foot = rings("crater", 0, 270, 700)
    assert rim > floor + 50
    assert floor < foot - 20
    middle, brink, foot = rings("plateau", 0, 350, 1000)
    assert abs(middle - brink) < 10
    assert brink > foot + 100


def test_rain_fills_a_crater_halfway_and_no_river_leaves_it():
    fields = eroded({"kind": "crater", **PLACE}, **{"climate.rain_mm": 2000}).fields
    kind, height = fields["water_kind"], fields["height"]
    assert (kind[AWAY < 100] == Water.LAKE).all()
    assert (kind[abs(AWAY - 280) < 60] == Water.NONE).all()
    assert fields["water_level"][AWAY < 100].max() < np.median(height[abs(AWAY - 270) < 40]) - 25


@pytest.mark.parametrize(("kind", "sign"), [("ridge", 1), ("valley", -1)])
def test_a_curve_raises_a_ridge_or_sinks_a_valley_along_itself(kind, sign):
    layer = {"kind": kind, "lines": [[-1800, 300], [1800, 300]], "height_m": 150}
    change = sign * flat([layer])
    assert change.min() == 0
    assert not change[abs(Y - 300) > 650].any()
    assert (abs(Y[change.argmax(axis=0), 0] - 300)[abs(X[0]) < 1500] < 150).all()
    height, along = sign * eroded(layer).fields["height"], abs(X) < 1200
    on, beside = (np.median(height[along & (abs(abs(Y - 300) - d) < 40)]) for d in (0, 700))
    assert on > beside + 70


@pytest.mark.parametrize("preset", ["island", "highlands", "desert"])
@pytest.mark.parametrize("backwards", [False, True])
def test_a_river_keeps_to_its_curve_whichever_way_it_was_drawn(preset, backwards):
    layer = {"kind": "river", "lines": LINE[:: -1 if backwards else 1]}
    settings = {"layers": [layer], "scatter.limit": 0, "shape.size_m": 5000}
    world = orogen.generate(preset, resolution=257, settings=settings)
    column, row = np.rint((np.array(LINE) + 2500) / world.cell_m).astype(int).T
    water = np.argwhere(world.fields["water_kind"] != Water.NONE)
    assert KDTree(water).query(np.c_[row, column])[0].max() < 4
    points = np.vstack([river["points"] for river in world.features["rivers"]])
    gaps_m, _ = KDTree(points[:, :2] - 2500).query(LINE)
    on_land = ~np.isin(world.fields["water_kind"][row, column], [Water.SEA, Water.LAKE])
    assert on_land.sum() >= 2
    assert (gaps_m[on_land] < 80).all()
