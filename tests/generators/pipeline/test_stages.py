import os
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    COUNTS,
    PRESETS,
    assert_same_world,
    extremes,
    hills,
    other_value,
    run_python,
    seam,
)

import orogen
from orogen.formats.presets import read_preset
from orogen.generators.core.elevation import Elevation, Origin
from orogen.generators.core.fields import Field, axis_lengths
from orogen.generators.core.grid import Grid
from orogen.generators.core.packing import pack
from orogen.generators.core.stage import Stage
from orogen.generators.ecology.colour.settings import ColourSettings
from orogen.generators.pipeline.fields import FIELDS, collect_fields
from orogen.generators.pipeline.recipe import SPECS
from orogen.generators.pipeline.run import PipelineRun
from orogen.generators.pipeline.runner import build, file_arrays
from orogen.generators.pipeline.stages import STAGES
from orogen.generators.terrain.shape.stage import plan_grid


def keeps_the_contract(stage, settings, grid, arrays, lengths):
    """Run a stage twice on writable copies of its inputs, and return what it wrote."""
    inputs = {name: values.copy() for name, values in stage.inputs(arrays).items()}
    first, second = (stage.run(*settings, grid, 7, inputs) for _ in range(2))
    assert first.keys() == second.keys() <= set(stage.writes), stage.id
    for name, values in first.items():
        field = FIELDS[name]
        assert np.can_cast(values.dtype, field.dtype, "same_kind"), name
        assert field.fits(values, lengths), (name, values.shape)
        assert "NaN" in field.meaning or np.isfinite(values).all(), name
        assert not field.classes or values.max() < len(field.classes), name
        np.testing.assert_array_equal(values, second[name], err_msg=name)
    for name, values in inputs.items():
        np.testing.assert_array_equal(values, arrays[name], err_msg=f"{stage.id} changed {name}")
    return first


def stages_of(recipe):
    """Yield the stages that a recipe switches on, with the settings that each is given."""
    for stage in STAGES:
        if stage.switch(recipe):
            yield stage, [recipe.selected(each) for each in stage.selections]


def written_under_contract(recipe, elevation=None):
    """Return what each stage wrote, by its id."""
    grid = plan_grid(recipe.section("shape"), 65, elevation)
    if elevation:
        grid = replace(grid, sea_level_m=0)
    arrays, lengths, written = file_arrays(elevation, {}), axis_lengths(grid), {}
    for stage, settings in stages_of(recipe):
        written[stage.id] = keeps_the_contract(stage, settings, grid, arrays, lengths)
        arrays |= written[stage.id]
    return written


@pytest.mark.parametrize("wrap", ["none", "both"])
@pytest.mark.parametrize("preset", PRESETS)
def test_every_stage_keeps_the_contract(preset, wrap):
    assert written_under_contract(read_preset(preset).changed({"shape.wrap": wrap}))["erosion"]


def survey():
    """Return a heightmap with a sea, a polder and a level lake."""
    height = np.maximum(hills(1, 65, 65) - 280, 1) * (np.arange(65) > 9)
    height[20:30, 30:40], height[40:50, 20:30] = height[20:30, 30:40].min() - 0.5, -3
    return Elevation(height.astype(np.float32), 30, 30, Origin.SURVEY)


def recipe_that_runs(stage):
    """Return a landscape that is changed just enough to switch a stage on."""
    start = read_preset("island").changed({"shape.kind": "landscape"})
    sculpt = {"kind": "sculpt", "heights": pack(np.eye(9, dtype=np.float32))}
    changes = [{"layers": [sculpt]}, {"layers": [{"kind": "caves", "weight": 0.5, "radius_m": 60}]}]
    changes += [{"layers": [{"kind": "pin"}], "regions.count": 3, "walking.slope_degrees": 80}]
    changes += [{key: other_value(spec, start[key])} for key, spec in SPECS.items()]
    found = next(filter(stage.switch, map(start.changed, changes)), None)
    assert found, f"No one change switches {stage.id} on. Add changes that do to this function."
    return found


IN_NO_PRESET = [
    stage for stage in STAGES if not any(stage.switch(read_preset(name)) for name in PRESETS)
]


@pytest.mark.parametrize("stage", IN_NO_PRESET, ids=lambda stage: stage.id)
def test_a_stage_that_no_preset_runs_keeps_the_contract(stage):
    recipe = recipe_that_runs(stage)
    written = written_under_contract(recipe, survey() if recipe["heightmap"] else None)
    assert written[stage.id]


@pytest.mark.parametrize("wrap", ["east-west", "both"])
def test_no_stage_shows_the_edge_of_a_wrapping_world(wrap):
    edges = defaultdict(dict)
    recipes = [
        *map(read_preset, ("alpine", "archipelago", "desert", "swamp", "low-poly-landscape"))
    ]
    others = map(recipe_that_runs, IN_NO_PRESET)
    # The edges of a heightmap have tests of their own.
    for start in (*recipes, *(each for each in others if not each["heightmap"])):
        recipe = start.changed({"shape.wrap": wrap, "shape.kind": "landscape"})
        grid, arrays = plan_grid(recipe.section("shape"), 300, None), {}
        for stage, settings in stages_of(recipe):
            arrays |= stage.run(*settings, grid, 7, stage.inputs(arrays))
            for name in arrays.keys() & stage.writes:
                if arrays[name].shape[:2] in (grid.shape, grid.coarse().shape):
                    for axis in np.flatnonzero(grid.wrap):
                        # The 12 lines on each side. Recipes that share a land count once.
                        lines = np.moveaxis(arrays[name], axis, 0)[np.r_[:12, -12:0]]
                        # North and south are also judged apart, as "east-west" judges the others.
                        for part in ("all", "north-south") if axis == 0 else ("all",):
                            edges[stage.id, name, part][lines.tobytes()] = lines.reshape(24, -1)
    for place, found in edges.items():
        # A river or shore may run along one edge, so all the edges are joined into a long one.
        assert seam(np.hstack([*found.values()]), 0) < 1.3, place
        if place[1].endswith("height"):
            assert max(seam(each, 0) for each in found.values()) < 1.3, place


def test_each_stage_has_a_label_of_its_own_and_the_timings_keep_their_keys(island):
    assert len({stage.label for stage in STAGES}) == len(STAGES)
    assert island.timings.keys() >= {
        *("shape", "climate", "biomes", "regions", "layers", "erosion", "coast", "dunes", "water"),
        *("mesh", "relief", "colour", "scatter", "sites", "walking", "resources", "factions"),
        *("history", "cells", "paths", "caves"),
    }


def test_progress_names_the_stages_that_are_on_and_never_goes_back():
    reports = []
    build(read_preset("island").changed({"resolution": 17}), progress=lambda *a: reports.append(a))
    labels, shares = zip(*reports, strict=True)
    assert "Erosion" in labels
    assert "Caves" not in labels
    assert list(shares) == sorted(set(shares))
    assert 0 == shares[0] < 0.7 < shares[-1] < 1


def trial_stage(**declared):
    return Stage(**{"id": "trial", "label": "Trial", "seed_key": "trial", "run": dict} | declared)


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"reads": ("hieght",)}, "trial needs hieght, which no earlier one .* mean 'height'"),
        ({"updates": ("frost",)}, "trial needs frost"),
        ({"creates": (Field("snow", "More snow"),)}, "trial creates snow, which exists already"),
        ({"updates": ("height",)}, "changes the height too late.* above LATE_LAYERS"),
        ({"id": "erosion"}, "Two stages have the id erosion"),
    ],
)
def test_a_pipeline_that_does_not_add_up_is_refused(declared, message):
    with pytest.raises(ValueError, match=message):
        collect_fields([*STAGES, trial_stage(**declared)])


def test_a_name_in_place_of_a_tuple_is_refused():
    with pytest.raises(TypeError, match="`reads` of the stage trial must be a tuple"):
        trial_stage(reads="rain")


def test_an_array_gets_its_fields_type_and_must_have_its_shape():
    def run_with(values):
        run = PipelineRun(orogen.Recipe(), {})
        run.advance(trial_stage(run=lambda *_: {"snow": values}, updates=("snow",)), Grid(3, 4, 1))
        return run.arrays["snow"]

    assert run_with(np.ones((3, 4), np.float64)).dtype == np.float32
    with pytest.raises(ValueError, match=r"snow as float64 \(4, 3\), and its field is .*\(3, 4\)"):
        run_with(np.ones((4, 3)))


def test_a_read_that_comes_before_its_writer_is_refused():
    with pytest.raises(ValueError, match=r"trial needs slope.* below the stage relief"):
        collect_fields([trial_stage(reads=("slope",)), *STAGES])


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda colour, grid, seed, arrays: colour.rock, r"reads colour\.rock, which its"),
        (lambda colour, grid, seed, arrays: arrays["file.height"], r"not given file\.height"),
        (lambda colour, grid, seed, arrays: {"snow": np.ones(1)}, "returned snow, which it lists"),
    ],
)
def test_a_stage_can_use_nothing_that_it_does_not_declare(job, message):
    stage = trial_stage(run=job, settings=(ColourSettings.only("sand_m"),))
    with pytest.raises((LookupError, ValueError), match=message):
        PipelineRun(orogen.Recipe(), {"file.height": np.ones((3, 3))}).advance(stage, Grid(3, 3, 1))


def test_neither_the_threads_nor_a_first_compilation_change_the_world(tmp_path, monkeypatch):
    monkeypatch.setenv("OROGEN_CACHE_DIR", str(tmp_path / "kernels"))
    code = "import sys, orogen; orogen.save(orogen.generate(resolution=300), sys.argv[1])"
    for threads in "13":
        run_python(code, tmp_path / threads, env={**os.environ, "NUMBA_NUM_THREADS": threads})
    assert_same_world(orogen.load(tmp_path / "1"), orogen.load(tmp_path / "3"))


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
