import numpy as np
import pytest
from bases import STORED, base_of
from support import assert_same_world, hills

import orogen
from orogen.generators.core.packing import pack
from orogen.generators.pipeline.runner import build, file_arrays
from orogen.generators.pipeline.surface import resurface

PAINT = pack(np.tile(np.float32([-1, -1, 0, 0, 1, 1]), (2, 1)))
CHANGES = {
    "colour.sand_m": 9,
    "colour.rock_degrees": 31,
    "scatter.trees": 90,
    "scatter.paint": PAINT,
}
SURFACE = {"biome", "forest", "object_density", "band", "rock", "snow", "colour"}
SURFACE |= {"caves.colours", "caves.rock", "caves.sand"}


def differences(one, other):
    names = (name for name in one.arrays if not name.startswith("base."))
    return {name for name in names if not np.array_equal(one.arrays[name], other.arrays[name])}


def changed(base, changes, cache=None):
    return resurface(base, base.recipe.changed(changes), {}, cache)


@pytest.mark.parametrize("kind", ["island", "wrapping", "low-poly", "caves"])
def test_a_stored_base_gets_the_surface_that_the_stages_would_make(kind, tmp_path):
    orogen.save(base_of(kind), tmp_path)
    base, masks = orogen.load(tmp_path), {"scatter.density_mask": (hills(2) > 270).astype("f4")}
    recipe = base.recipe.changed(CHANGES | {"scatter.density_mask": "mask.png"})
    found = resurface(base, recipe, file_arrays(None, masks), None)
    assert_same_world(found, build(recipe, None, masks))


@pytest.mark.parametrize("kind", ["playable", "caves"])
def test_undoing_a_change_gives_the_world_back_and_no_site_moves(kind):
    base, cache = base_of(kind), orogen.Cache()
    other = changed(base, CHANGES, cache)
    groups = ("scatter.", "abundance.", "surface.")
    assert (
        {"forest", "colour"}
        <= {n for n in differences(base, other) if not n.startswith(groups)}
        <= SURFACE
    )
    assert_same_world(resurface(other, base.recipe, {}, cache), base)


def test_a_cache_saves_work_and_changes_no_result():
    base, cache = base_of("island"), orogen.Cache()
    first = changed(base, {"scatter.trees": 90}, cache)
    for changes in ({"colour.rock": "#ff0000"}, {"colour.sand_m": 9}, {"scatter.paint": PAINT}):
        found = changed(base, {"scatter.trees": 90} | changes, cache)
        assert_same_world(found, changed(base, {"scatter.trees": 90} | changes))
        is_reused = found.scatter["broadleaf"] is first.scatter["broadleaf"]
        assert is_reused == ("colour.rock" in changes)


@pytest.mark.parametrize("kind", STORED)
def test_an_earlier_releases_world_keeps_its_land_and_a_new_colour_moves_no_plant(kind):
    base = base_of(kind)
    recoloured = differences(base, changed(base, {"colour.greenery": "#ff0000"}))
    assert "colour" in recoloured
    assert recoloured <= {"colour", "surface.soil", "surface.stone", "caves.colours"}
    replanted = changed(base, {"scatter.limit": 3000, "colour.deep_m": 20})
    assert base.instance_count < replanted.instance_count <= 3000
    assert abs(replanted.fields["forest"] - base.fields["forest"]).mean() < 0.02
    groups = ("scatter.", "abundance.", "surface.")
    assert {name for name in differences(base, replanted) if not name.startswith(groups)} <= SURFACE
