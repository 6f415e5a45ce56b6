import json

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from support import NEIGHBOURS, assert_same_world, flat, hills, seam

import orogen
from orogen.generators.algorithms.flow.depressions import fill_depressions
from orogen.generators.algorithms.flow.routing import OUTLET, route
from orogen.generators.algorithms.noise.perlin import perlin
from orogen.generators.algorithms.talus import relax_talus
from orogen.generators.core.grid import Grid, blur, steepness
from orogen.generators.core.packing import pack
from orogen.generators.core.tiling import make_tileable
from orogen.generators.core.wrapping import WRAPS
from orogen.generators.schema.water import Water
from orogen.generators.views.land import terrain_geometry

BOTH = WRAPS["both"]
GRID = Grid(48, 64, 10, wrap=BOTH)
SEEDS, SHIFTS = st.integers(0, 2**31 - 1), st.tuples(st.integers(0, 47), st.integers(0, 63))


def wrapped(preset, wrap="both", resolution=257, **settings):
    settings = {"shape.wrap": wrap, "shape.kind": "landscape", "scatter.limit": 20_000, **settings}
    return orogen.generate(preset, resolution=resolution, settings=settings)


@given(SEEDS, SHIFTS)
def test_it_makes_no_difference_where_the_edge_lies(seed, shift):
    land = 300 + 60 * perlin(GRID, seed, 200, 4)
    jobs = {
        "fill": lambda height: fill_depressions(height, 0, BOTH),
        "flow": lambda height: route(height, 0, np.ones_like(height), wrap=BOTH).discharge,
        "talus": lambda height: relax_talus(height, 10, np.full_like(height, 0.3), 5, wrap=BOTH),
        "blur": lambda height: blur(height, 15, GRID),
        "slope": lambda height: steepness(height, GRID),
        "regions": lambda height: np.bincount((n := BOTH.label(height > 320)[0]).ravel())[n],
    }
    for name, job in jobs.items():
        moved, expected = job(np.roll(land, shift, (0, 1))), np.roll(job(land), shift, (0, 1))
        np.testing.assert_allclose(moved, expected, atol=0.02, err_msg=name)


@given(SEEDS)
def test_without_an_edge_all_water_meets_in_the_lowest_cell(seed):
    land = 300 + 60 * perlin(GRID, seed, 200, 4)
    flow = route(fill_depressions(land, 0, BOTH), 0, np.ones_like(land), seed, BOTH)
    assert np.flatnonzero(flow.direction == OUTLET).tolist() == [land.argmin()]
    assert flow.discharge.max() == land.size


def test_noise_is_as_strong_at_the_edge_as_anywhere():
    noise = np.array([perlin(GRID, seed, 100, 2) for seed in range(100)])
    for values in (noise, noise - np.roll(noise, 1, axis=2)):
        np.testing.assert_allclose(values.std(axis=(0, 1)), values.std(), rtol=0.12)


@pytest.mark.parametrize("wrap", ["east-west", "both"])
def test_a_world_repeats_its_first_row_and_column_and_says_so(tmp_path, wrap):
    world = wrapped("highlands", wrap, 129, **{"shape.length_m": 9000})
    for name, values in world.fields.items():
        assert values.shape[:2] == (97, 129)
        np.testing.assert_array_equal(values[:, 0], values[:, -1], err_msg=name)
        assert wrap != "both" or (values[0] == values[-1]).all(), name
    assert wrap == "both" or (world.fields["height"][0] != world.fields["height"][-1]).all()
    orogen.save(world, tmp_path)
    assert json.loads((tmp_path / "world.json").read_text())["wrap"] == wrap
    assert_same_world(orogen.load(tmp_path), world)


@pytest.mark.parametrize("preset", ["alpine", "canyons", "swamp"])
def test_rivers_cross_the_edge_fall_and_end_in_water(preset):
    world, crossings = wrapped(preset), 0
    size_m, kind = world.grid.size_m, world.fields["water_kind"]
    for river in world.features["rivers"]:
        points = np.array(river["points"])
        steps = np.diff(points[:, :2], axis=0)
        crossings += (abs(steps) > size_m / 2).sum()
        assert abs(steps - size_m * np.round(steps / size_m)).max() < 2 * world.cell_m
        assert (np.diff(points[:, 2]) <= 0).all()
        assert river["ends_in"] != "edge"
        x, y = np.rint(points[:, :2] / world.cell_m).astype(int).T
        assert min(x.min(), y.min()) >= 0
        assert (kind[y, x] != Water.NONE).all()
    assert crossings
    height = world.fields["height"][:-1, :-1]
    lowest = ndimage.minimum_filter(height, footprint=NEIGHBOURS, mode="wrap")
    assert not ((height <= lowest) & (kind[:-1, :-1] == Water.NONE)).any()


def test_a_lake_on_the_edge_is_one_lake():
    world = wrapped("swamp")
    lakes = (world.fields["water_kind"] == Water.LAKE)[:-1, :-1]
    row, column = np.argwhere(ndimage.binary_erosion(lakes))[0]
    arrays = {
        name: BOTH.close(np.roll(BOTH.open(values), (-row, -column), (0, 1)))
        for name, values in world.fields.items()
    }
    moved = orogen.World(world.recipe, world.grid, {**world.arrays, **arrays}, {})
    before, after = (
        sorted((lake["area_m2"], len(lake["points"])) for lake in each.features["lakes"])
        for each in (world, moved)
    )
    assert before == after


def test_plants_stand_as_thick_along_the_edge():
    plain = {"shape.height_m": 80, "water.rivers": 0, "water.lakes": 0, "water.wetlands": 0}
    world = wrapped("highlands", resolution=33, **plain, **{"biomes.forest": 1})
    places = np.vstack(list(world.scatter.values()))[:, :2] / world.cell_m
    for counts in (np.bincount(np.rint(each).astype(int) % 32) for each in places.T):
        assert counts[0] == pytest.approx((counts[1] + counts[-1]) / 2, rel=0.15)


def test_facets_lie_across_the_edge_and_are_cut_there():
    world = wrapped("low-poly-landscape")
    mesh, half = terrain_geometry(world), world.grid.size_m / 2
    a, b, c = mesh.vertices[mesh.faces].astype(float).transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert (areas >= 0).all()
    assert areas.sum() == pytest.approx(4 * half**2)
    for axis in (0, 1):
        rims = (mesh.vertices[abs(mesh.vertices[:, axis] - at) < 1e-2] for at in (-half, half))
        near, far = (rim[np.argsort(rim[:, 1 - axis])][:, [1 - axis, 2]] for rim in rims)
        np.testing.assert_allclose(near, far, atol=0.05)


@given(SEEDS)
def test_an_image_is_mended_at_its_edges_and_kept_in_the_middle(seed):
    image = hills(seed, 129, 161) + np.arange(161, dtype=np.float32)
    period = make_tileable(image, BOTH)
    assert min(seam(image[:-1, :-1], axis) for axis in (0, 1)) > 2
    assert max(seam(period, axis) for axis in (0, 1)) < 1.3
    np.testing.assert_array_equal(period[33:96, 41:120], image[33:96, 41:120])


def test_a_stroke_at_the_edge_stays_whole_and_runs_on_across_it():
    stroke = np.zeros((129, 129), np.float32)
    stroke[60:70, -8:] = 50
    layer = {"kind": "sculpt", "heights": pack(stroke), "width_m": 5000, "length_m": 5000}
    land = flat([layer], **{"shape.wrap": "both"})
    np.testing.assert_array_equal(land[:, 10:], stroke[:, 10:])
    assert land[65, 0] == 50 > land[65, 1] > land[65, 4] > 0


def test_a_heightmap_wraps_at_its_true_scale_and_a_wrapping_one_stays_as_it_is(tmp_path):
    settings = {"shape.wrap": "both", "shape.file_cell_m": 10}
    tifffile.imwrite(tmp_path / "a.tif", hills(3, 101, 151) + np.arange(151, dtype=np.float32))
    world = orogen.generate(heightmap=tmp_path / "a.tif", resolution=121, settings=settings)
    height = world.fields["height"]
    assert (world.cell_m, height.shape) == (10, (81, 121))
    assert max(seam(height[:-1, :-1], axis) for axis in (0, 1)) < 1.3
    tifffile.imwrite(tmp_path / "b.tif", height[::-1])
    again = orogen.generate(heightmap=tmp_path / "b.tif", settings=settings)
    np.testing.assert_array_equal(again.fields["height"], height)
