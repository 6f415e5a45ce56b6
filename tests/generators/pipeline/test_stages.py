import os
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COUNTS, PRESETS, assert_same_world, extremes, run_python, seam

import orogen
from orogen.formats.presets import read_preset
from orogen.generators.pipeline.recipe import SPECS
from orogen.generators.pipeline.runner import file_arrays, forget
from orogen.generators.pipeline.stages import STAGES
from orogen.generators.terrain.shape.stage import plan_grid


@pytest.mark.parametrize("wrap", ["none", "both"])
@pytest.mark.parametrize("preset", PRESETS)
def test_every_stage_keeps_the_contract(preset, wrap):
    recipe = read_preset(preset).changed({"shape.wrap": wrap})
    grid = plan_grid(recipe.section("shape"), 65, None)
    arrays = file_arrays(None, {})
    for stage in STAGES:
        settings = recipe.section(stage.settings.section) if stage.settings else None
        inputs = {name: values.copy() for name, values in stage.inputs(arrays).items()}
        first, second = (stage.run(settings, grid, 7, inputs) for _ in range(2))
        assert set(first) == set(stage.writes), stage.name
        for name, values in first.items():
            assert np.isfinite(values).all(), name
            assert values.dtype in (np.float32, np.uint8, np.int32), name
            assert "." in name or values.shape[:2] == grid.shape or not values.size, name
            np.testing.assert_array_equal(values, second[name], err_msg=name)
        for name, values in inputs.items():
            np.testing.assert_array_equal(values, arrays[name], err_msg=f"{stage.name} {name}")
        arrays.update(first)


@pytest.mark.parametrize("wrap", ["east-west", "both"])
def test_no_stage_shows_the_edge_of_a_wrapping_world(wrap):
    seams = defaultdict(list)
    for preset in ("alpine", "archipelago", "desert", "swamp", "low-poly-landscape"):
        recipe = read_preset(preset).changed({"shape.wrap": wrap, "shape.kind": "landscape"})
        grid, arrays = plan_grid(recipe.section("shape"), 300, None), file_arrays(None, {})
        for number, stage in enumerate(STAGES):
            settings = recipe.section(stage.settings.section) if stage.settings else None
            arrays.update(stage.run(settings, grid, 7, arrays))
            for name in stage.writes:
                if arrays[name].shape[:2] in (grid.shape, grid.coarse().shape):
                    found = (seam(arrays[name], axis) for axis in np.flatnonzero(grid.wrap))
                    seams[number, stage.name, name].append(max(found))
    for place, found in seams.items():
        # In a sparse field, one river or shore may happen to run along the edge.
        assert sorted(found)[-1 if place[2].endswith("height") else -2] < 1.3, place


def test_neither_the_threads_nor_a_first_compilation_change_the_world(tmp_path, monkeypatch):
    monkeypatch.setenv("OROGEN_CACHE_DIR", str(tmp_path / "kernels"))
    code = "import sys, orogen; orogen.save(orogen.generate(resolution=300), sys.argv[1])"
    for threads in "13":
        run_python(code, tmp_path / threads, env={**os.environ, "NUMBA_NUM_THREADS": threads})
    assert_same_world(orogen.load(tmp_path / "1"), orogen.load(tmp_path / "3"))


def test_changing_a_colour_does_not_rerun_erosion():
    before = orogen.generate(resolution=65)
    after = orogen.generate(resolution=65, settings={"colour.rock": "#ff0000"})
    assert after.fields["height"] is before.fields["height"]
    assert (after.fields["colour"] != before.fields["colour"]).any()


@pytest.mark.parametrize("key", ["seed", "shape.octaves", "climate.wind_degrees", "biomes.forest"])
def test_kept_results_never_go_stale(key):
    orogen.generate(resolution=65)
    reusing = orogen.generate(resolution=65, settings={key: 0 if key != "shape.octaves" else 1})
    forget()
    assert_same_world(reusing, orogen.generate(recipe=reusing.recipe))


def test_one_stages_settings_do_not_reshuffle_another():
    one, other = (orogen.generate(resolution=65, settings={"scatter.rocks": n}) for n in (5, 9))
    np.testing.assert_array_equal(one.scatter["broadleaf"], other.scatter["broadleaf"])


EXTREMES = {
    key: extremes(replace(spec, high=5000) if key == "scatter.limit" else spec)
    for key, spec in SPECS.items()
    if key != "resolution" and spec.kind in ("number", "integer", "choice", "switch")
    # These ask for more than any land holds, which test_playable.py covers.
    if key not in COUNTS
}


@given(st.fixed_dictionaries({}, optional=EXTREMES), st.sampled_from([9, 10, 33]))
def test_settings_at_their_limits_give_a_finite_world(settings, resolution):
    recipe = read_preset("island").changed(settings)
    floor, top = sorted([recipe["shape.floor_m"], recipe["shape.height_m"]])
    recipe = recipe.changed({"shape.floor_m": floor, "shape.height_m": top})
    if recipe["shape.kind"] == "continents":
        # They are refused without room for both sea and land.
        sea_m = recipe["shape.sea_level_m"] / 2
        limits = {
            "floor_m": min(floor, sea_m - 1),
            "height_m": max(top, sea_m + 1),
            "sea_level_m": sea_m,
        }
        recipe = recipe.changed({f"shape.{name}": value for name, value in limits.items()})
    world = orogen.generate(recipe=recipe, resolution=resolution)
    assert all(np.isfinite(values).all() for values in world.arrays.values())
