"""Any box at any zoom: which samples it holds, and that they do not depend on the box."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import assert_same_world, hills
from survey_files import survey

import orogen
from orogen.generators.core import strips
from orogen.generators.core.grid import Grid
from orogen.generators.core.mapped import is_mapped
from orogen.generators.core.wrapping import WRAPS
from orogen.generators.pipeline import assembly
from orogen.generators.pipeline import world as world_module
from orogen.generators.pipeline.box import Box, window_of
from orogen.generators.pipeline.fields import FIELDS

# Cells of 16 m.
SMALL = {"shape.size_m": 1024, "shape.height_m": 150, "scatter.limit": 4000}


@pytest.fixture(scope="module")
def base():
    return orogen.generate("island", resolution=65, settings=SMALL)


@pytest.fixture(scope="module")
def wrapping():
    return orogen.generate("highlands", resolution=65, settings=SMALL | {"shape.wrap": "both"})


def maps_in(world, box):
    """Return every map's samples within a box whose edges lie on samples."""
    (west, south), (east, north) = (
        np.rint(np.subtract(corner, world.origin_m) / world.cell_m).astype(int)
        for corner in (box[:2], box[2:])
    )
    assert 0 <= west < east < world.grid.columns and 0 <= south < north < world.grid.rows
    names = (e for e in world.arrays if FIELDS[e].is_on_grid and FIELDS[e].group != "base")
    return {name: world.arrays[name][south : north + 1, west : east + 1] for name in names}


def plants_in(world, box):
    """Return the plants within a box, with places from its corner, in the order of their yaw."""
    rows = np.vstack(list(world.scatter.values())).astype(float)
    rows[:, :2] += np.subtract(world.origin_m, box[:2])
    rows = rows[((rows[:, :2] > 0) & (rows[:, :2] < np.subtract(box[2:], box[:2]))).all(axis=1)]
    return rows[np.lexsort(rows[:, 2:].T)]


def assert_agree(one, other, box, other_box=None):
    ours, theirs = maps_in(one, box), maps_in(other, other_box or box)
    assert ours.keys() == theirs.keys() >= {"height", "water_depth", "colour"}
    for name, values in ours.items():
        assert values.tobytes() == theirs[name].tobytes(), name
    ours, theirs = plants_in(one, box), plants_in(other, other_box or box)
    assert len(ours)
    np.testing.assert_array_equal(ours[:, 2:], theirs[:, 2:])
    # Each world counts places from its own first sample, in float32.
    np.testing.assert_allclose(ours[:, :2], theirs[:, :2], atol=1e-3)


@given(
    st.lists(st.floats(-500, 500), min_size=2, max_size=2, unique=True).map(sorted),
    st.integers(0, 6),
    st.sampled_from(list(WRAPS.values())),
)
def test_a_box_grows_to_the_nearest_whole_samples(edges, zoom, wrap):
    (low, high), grid = edges, Grid.covering(1000, 1000, 51, None, wrap)
    window = window_of(grid, Box(low, low, high, high), zoom)
    cell_m, (first, _) = window.grid.cell_m, window.origin_m
    last = first + window.grid.width_m
    assert cell_m == 20 / 2**zoom
    assert first <= low + 1e-4 and last >= high - 1e-4
    assert window.grid.columns == 3 or (low - first < cell_m and last - high < cell_m)


def test_a_box_at_zoom_0_is_that_part_of_the_whole_world(base):
    box = orogen.generate(base=base, box=(-200, -90, 100, 300))
    assert (box.origin_m, box.grid.shape, box.cell_m) == ((-208, -96), (26, 21), 16)
    assert base.origin_m == (-512, -512)
    assert_agree(box, base, (-208, -96, 112, 304))


def test_a_box_is_the_same_from_a_recipe_and_from_its_world(base):
    asked = {"box": (0, 0, 100, 60), "zoom": 2}
    anew = orogen.generate(recipe=base.recipe, cache=None, **asked)
    assert_same_world(anew, orogen.generate(base=base, **asked))


@pytest.mark.parametrize("zoom", [1, 3])
def test_overlapping_boxes_agree_bit_for_bit(base, zoom):
    one = orogen.generate(base=base, box=(-200, -120, 96, 160), zoom=zoom)
    other = orogen.generate(base=base, box=(-104, -200, 230, 104), zoom=zoom)
    assert_agree(one, other, (-104, -120, 96, 104))


def test_boxes_agree_at_the_finest_cell(base):
    # Around a plant, so that there is one to compare.
    x, y = np.round(base.scatter["broadleaf"][0, :2]) + base.origin_m
    one = orogen.generate(base=base, box=(x - 20, y - 12, x + 9, y + 10), zoom=6)
    other = orogen.generate(base=base, box=(x - 11, y - 20, x + 20, y + 15), zoom=6)
    assert one.cell_m == 0.25
    assert_agree(one, other, (x - 11, y - 12, x + 9, y + 10))


@pytest.mark.parametrize("resolution", [129, 100])
def test_a_box_of_a_refined_world_is_that_part_of_it(base, resolution):
    whole = orogen.generate(base=base, resolution=resolution)
    box = orogen.generate(base=whole, box=(-200, -100, 100, 200))
    assert whole.grid.shape == (resolution, resolution) and whole.base is base
    far = np.add(box.origin_m, (box.grid.width_m, box.grid.length_m))
    assert_agree(box, whole, (*box.origin_m, *far))


@pytest.mark.parametrize("zoom", [0, 2])
def test_boxes_agree_across_the_edge_of_a_wrapping_world(wrapping, zoom):
    across = orogen.generate(base=wrapping, box=(352, 352, 672, 672), zoom=zoom)
    before = orogen.generate(base=wrapping, box=(304, 304, 512, 512), zoom=zoom)
    beyond = orogen.generate(base=wrapping, box=(-512, -512, -304, -304), zoom=zoom)
    assert_agree(across, before, (352, 352, 512, 512))
    assert_agree(across, beyond, (512, 512, 672, 672), (-512, -512, -352, -352))


def test_a_refined_world_still_wraps(wrapping):
    for name, values in orogen.generate(base=wrapping, zoom=1).fields.items():
        np.testing.assert_array_equal(values[0], values[-1], err_msg=name)
        np.testing.assert_array_equal(values[:, 0], values[:, -1], err_msg=name)


def test_a_survey_keeps_its_heights_and_gains_ground_between_them(tmp_path):
    survey(path := tmp_path / "land.tif", hills(1, 41, 61))
    whole = orogen.generate(heightmap=path)
    one = orogen.generate(heightmap=path, box=(-300, -150, 150, 150), zoom=3)
    other = orogen.generate(base=whole, box=(-150, -240, 300, 90), zoom=3)
    assert (whole.cell_m, one.cell_m) == (30, 3.75)
    assert_agree(one, other, (-150, -150, 150, 90))
    # Without rivers, which cut a gorge out of each of this land's closed basins.
    asked = {"box": (-300, -150, 150, 150), "zoom": 3, "settings": {"water.rivers": 0}}
    fine = orogen.generate(heightmap=path, **asked).fields["height"]
    coarse = maps_in(whole, asked["box"])["height"]
    assert abs(fine[::8, ::8] - coarse).mean() < 0.02 * np.ptp(coarse)
    assert len(np.unique(fine)) > 0.9 * fine.size


def test_a_resolution_above_the_largest_base_is_refined_from_it(base, monkeypatch):
    monkeypatch.setattr("orogen.generators.pipeline.base.BASE_RESOLUTION", 65)
    doubled = orogen.generate("island", resolution=129, settings=SMALL)
    assert_same_world(doubled.base, base)
    zoomed = orogen.generate(base=base, zoom=1)
    assert_agree(doubled, zoomed, (-512, -512, 512, 512))


def test_tiles_and_files_leave_a_world_as_it_is(base, monkeypatch, tmp_path):
    in_one_piece = orogen.generate(base=base, zoom=1)
    monkeypatch.setattr(assembly, "TILE_SIDE", 50)
    monkeypatch.setattr(strips, "_LARGE_SAMPLES", 100**2)
    monkeypatch.setenv("OROGEN_CACHE_DIR", str(tmp_path))
    tiled = orogen.generate(base=base, zoom=1)
    assert is_mapped(tiled.fields["height"]) and not tiled.fields["height"].flags.writeable
    assert_same_world(tiled, in_one_piece)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("preset", ["sea-arches", "rpg-world", "strategy-map", "low-poly-island"])
def test_a_large_world_of_any_kind_is_saved_with_a_smaller_preview(preset, monkeypatch, tmp_path):
    whole = orogen.generate(preset, resolution=129, settings={"scatter.limit": 500})
    finer = orogen.generate(base=whole, zoom=1)
    monkeypatch.setattr(world_module, "BASE_RESOLUTION", 129)
    monkeypatch.setattr(strips, "_LARGE_SAMPLES", 129**2)
    orogen.save(finer, tmp_path)
    assert Image.open(tmp_path / "preview.png").size == whole.grid.shape[::-1]
    assert_same_world(loaded := orogen.load(tmp_path), finer)
    assert is_mapped(loaded.fields["height"])
    for name in ("sites", "paths", "rivers", "caves"):
        assert len(loaded.features.get(name, ())) == len(whole.features.get(name, ())), name


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"box": (0, 0, 600, 100)}, "off the map. From west to east it runs from 0 to 600 m"),
        ({"box": (0, -9000, 10, -8000)}, "off the map. From south to north"),
        ({"box": (100, 0, 0, 100)}, "west edge"),
        ({"box": (0, 5, 100, 5)}, "south edge"),
        ({"box": (0, 0, 100)}, "four numbers"),
        ({"box": "1234"}, "four numbers"),
        ({"box": (0, 0, float("nan"), 1)}, "finite"),
        ({"zoom": 7}, "the deepest zoom is 6"),
        ({"zoom": 10**9}, "the deepest zoom is 6"),
        ({"zoom": -1}, "zoom must be"),
        ({"zoom": 1.5}, "zoom must be"),
        ({"base": "folder"}, "base takes a World"),
    ],
)
def test_a_bad_request_is_refused_before_any_stage_runs(asked, message, monkeypatch):
    monkeypatch.delattr("orogen.formats.worlds.base_plan.build")
    with pytest.raises(orogen.OrogenError, match=message):
        orogen.generate(resolution=65, settings=SMALL, **asked)


def test_without_erosion_a_higher_resolution_adds_no_forms_and_a_zoom_does():
    settings = {"erosion.strength": 0, "scatter.limit": 0, "shape.size_m": 4000}
    base = orogen.generate("alpine", resolution=65, settings=settings)
    finer, zoomed = (
        orogen.generate(base=base, **change).fields["height"][::2, ::2]
        for change in ({"resolution": 129}, {"zoom": 1})
    )
    np.testing.assert_allclose(finer, base.fields["height"], atol=1e-3)
    assert abs(zoomed - base.fields["height"]).mean() > 0.05
