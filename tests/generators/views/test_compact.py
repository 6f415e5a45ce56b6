"""Rounded attributes still tell the truth."""

import numpy as np
import pytest
from bases import base_of

from orogen.generators.views.compact import compact
from orogen.generators.views.display import display_of
from orogen.generators.views.land import STONE


@pytest.mark.parametrize("kind", ["island", "playable", "low-poly"])
def test_attributes_keep_their_types_and_the_precision_of_the_manual(kind):
    display = display_of(base_of(kind))
    exact, rounded = display.land.attributes, compact(display).land.attributes
    assert list(rounded) == list(exact)
    steps = {"slope": 1 / 2, "orogen_temperature": 1 / 8, "orogen_water_level": 1 / 2}
    steps |= dict.fromkeys(("deposit", "wear", "normal"), 1 / 32) | {"orogen_water_depth": 1 / 16}
    steps |= {"orogen_snow_depth": 1 / 32}
    steps |= {"curvature": 1 / 64 / display.world.cell_m, "flow": 0}
    for name in exact.keys() - {STONE, "orogen_bed_contrast"}:
        assert (rounded[name].dtype == np.uint8) == (exact[name].dtype == np.uint8)
        np.testing.assert_allclose(rounded[name], exact[name], 1 / 127, steps.get(name, 1 / 64) / 2)
    assert ((rounded["orogen_water_depth"] > 0) == (exact["orogen_water_depth"] > 0)).all()
    lowered = exact["orogen_water_level"] - rounded["orogen_water_level"]
    assert lowered.min() >= 0
    assert lowered[exact["orogen_water_depth"] > 0].max() <= 1 / 64


def test_every_face_with_rock_keeps_its_stone():
    display = display_of(base_of("island"))
    land = compact(display).land
    rocky = land.faces[(land.attributes["orogen_rock"][land.faces] > 0).any(axis=1)]
    assert 0 < len(rocky) < len(land.faces)
    assert abs(land.attributes[STONE] - display.land.attributes[STONE])[rocky].max() <= 1 / 1024
