"""The sparse volume, the drops that carve it, and its surface."""

import numpy as np
import pytest
from caves import filled_out, floating_pieces, open_edges
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from orogen.generators.algorithms.mesh.edge_collapse import decimate_mesh
from orogen.generators.algorithms.mesh.render_mesh import area_normals
from orogen.generators.caves.drops import (
    SPACING,
    erode_along_path,
    erode_by_drops,
    resample_path,
    trace,
)
from orogen.generators.caves.frame import Frame
from orogen.generators.caves.hollowing import Cut, apply_cut
from orogen.generators.caves.joining import (
    ZoneMesh,
    drop_closed_components,
    hole_in_lattice,
    stitch,
)
from orogen.generators.caves.marching import extract_surface
from orogen.generators.caves.settings import CaveSettings
from orogen.generators.caves.stone import new_stone
from orogen.generators.caves.volume import AIR, SIDE, new_volume
from orogen.generators.caves.weathering import refine, undercut
from orogen.generators.core.grid import Grid
from orogen.generators.terrain.geology.rock import Geology
from orogen.generators.terrain.geology.settings import ErosionSettings

Y, X = np.indices((48, 48))
EVEN = {"hardness": 0, "strata": 0, "depth_hardness": 0}


def block_of(top, levels=48, strata=(100, 0), **rock):
    """Return a volume that may be carved but for its edge, and a frame of voxels of a metre."""
    top = np.broadcast_to(np.array(top, float), np.shape(top) or X.shape)
    freedom, nothing = (
        np.pad(np.ones(np.subtract(top.shape, 12)), 6),
        np.zeros(top.shape, np.float32),
    )
    geology = Geology(ErosionSettings(strata=2 / 3), Grid(257, 257, 3), 1)
    # A period of the thick beds in metres, and then the hardness of each.
    geology.column = np.repeat(np.float32(strata[1:]), len(geology.column) // len(strata[1:]))
    geology.steps_per_m = len(geology.column) / strata[0]
    stone = new_stone(CaveSettings(**EVEN | rock), geology, 0, levels, 1)
    return new_volume(levels, top, freedom, nothing, nothing), Frame(
        0.0, 0.0, 0.0, 1.0, nothing, stone
    )


def pit(radius, floor, **section):
    away = np.hypot(X - 24, Y - 24)
    return Cut(np.nonzero(away < radius + 4), away[away < radius + 4], radius, floor, **section)


def traced(volume, frame, start, base=0.0):
    path = np.zeros((160, 3))
    path[0] = start
    count, found = trace(volume, frame, base, path)
    return path[:count], found


def test_only_what_is_carved_is_stored_however_large_the_volume():
    stored = []
    for levels in (48, 4800):
        volume, frame = block_of(levels - 10.3, levels)
        stored.append(apply_cut(volume, frame, pit(5, levels - 20)).used[0])
    assert stored[0] == stored[1] < 20


def test_emptied_rock_takes_no_blocks_in_the_fine_volume():
    volume, frame = block_of(40.3)
    fine, fine_frame = block_of(np.full((96, 96), 80.6), 96)
    fine = refine(
        apply_cut(volume, frame, pit(16, 6)), fine, fine_frame._replace(voxel=0.5), np.ones(X.shape)
    )
    assert (fine.rows == AIR).sum() > 100
    rock = filled_out(fine)
    assert rock[40, 48, 48] == 0
    assert rock[40, 48, 8] == rock[4, 48, 48] == 1


def test_a_drop_traces_its_path_before_it_carves_and_runs_to_an_outlet():
    volume, frame = block_of(38 - 0.6 * X)
    path, found = traced(volume, frame, (10, 24, 34))
    assert found
    assert path[-1, 0] > 40
    assert volume.used[0] == 2
    assert not traced(*block_of(20 + 0.03 * ((X - 24) ** 2 + (Y - 24) ** 2)), (22, 24, 22))[1]
    assert traced(volume, frame, (10, 24, 34), base=25.0)[0][-1, 2] == pytest.approx(24, abs=1.1)


def test_a_drop_slows_when_it_is_enclosed():
    volume, frame = block_of(24.3)
    in_air, in_rock = (traced(volume, frame, (24, 24, z))[0][:12] for z in (43, 15))
    assert 0 < np.ptp(in_rock[:, 2]) < np.ptp(in_air[:, 2]) / 4


@given(st.lists(st.floats(0.01, 1), min_size=8, max_size=60))
def test_a_drop_carves_at_equal_steps_whatever_its_speed(speeds):
    path, even = np.cumsum([0, *speeds])[:, None] * [0.6, 0, -0.8], np.zeros((161, 3))
    steps = np.linalg.norm(np.diff(even[: resample_path(path, even)], axis=0), axis=1)
    np.testing.assert_allclose(steps, SPACING)
    assert len(steps) == pytest.approx(sum(speeds) / SPACING, abs=1.001)


def loss_along_a_slope(found, **rock):
    volume, frame = block_of(38 - 0.6 * X, **rock)
    before, x = filled_out(volume), np.arange(9.0, 39)
    erode_along_path(
        volume, frame, np.c_[x, 0 * x + 24, 38 - 0.6 * x], found, np.full(X.shape, 0.02, np.float32)
    )
    return before - filled_out(volume)


def test_a_drop_without_an_outlet_carves_half_as_hard_and_only_its_first_half():
    out, lost = (loss_along_a_slope(found) for found in (True, False))
    np.testing.assert_allclose(out[..., :20], 2 * lost[..., :20], atol=1e-5)
    assert lost[..., 12:20].sum(axis=(0, 1)).all()
    assert not lost[..., 26:].any()
    assert out[..., 26:36].sum(axis=(0, 1)).all()
    assert np.flatnonzero(out.sum(axis=(0, 2))).tolist() == [23, 24, 25]


def test_noise_strata_and_depth_each_make_rock_harder():
    usual = loss_along_a_slope(True).sum(axis=(0, 1))[12:30]
    patchy = loss_along_a_slope(True, hardness=1).sum(axis=(0, 1))[12:30]
    assert np.ptp(patchy / usual) > 0.3
    # The upper half of these strata is hard.
    layered = loss_along_a_slope(True, strata=(50, -1, 1)).sum(axis=(0, 1))[12:30] / usual
    assert layered[:6].max() < 0.5 < 2 < layered[-4:].min()
    volume, frame = block_of(44.3, depth_hardness=1)
    rock = filled_out(apply_cut(volume, frame, pit(8, 4, rough=6)))
    assert (1 - rock[36]).sum() > 1.4 * (1 - rock[10]).sum()


def test_rain_deepens_a_valley_and_soft_beds_weather_into_overhangs():
    volume, frame = block_of(top := 30 - 0.4 * X + 0.5 * abs(Y - 24))
    x, y = np.random.default_rng(0).uniform(8, 40, (2, 400))
    rock = filled_out(
        erode_by_drops(volume, frame, np.c_[x, y, 0 * x + 42], 0, np.full(X.shape, 0.2))
    )
    cut = top - (rock > 0.5).sum(axis=0)
    assert cut[24, 20:34].mean() > 1 + cut[12, 20:34].mean()
    volume, frame = block_of((22 + 4 * (X - 20)).clip(6, 42), strata=(13, -1, 1), strata_m=5)
    vertices, triangles, _ = extract_surface(undercut(volume, frame, np.ones(X.shape)))
    assert area_normals(vertices, triangles)[:, 2].clip(max=0).sum() < -100


@given(st.integers(0, 999), st.sampled_from([0, 1.5]))
def test_any_carving_gives_a_closed_surface_that_simplifying_keeps_closed(seed, blur):
    random = np.random.default_rng(seed)
    volume, frame = block_of(20 + ndimage.gaussian_filter(random.normal(0, 25, X.shape), 2))
    volume = apply_cut(volume, frame, pit(9, 4))
    # Noise has every case of marching cubes, and many pieces that float.
    noise = ndimage.gaussian_filter(random.normal(size=(SIDE,) * 3), blur).ravel()
    volume.blocks[volume.rows[1:3, 2:4, 2:4]] = (0.5 + noise / noise.std()).clip(0, 1)
    vertices, triangles, cells = extract_surface(volume)
    x, y, z = vertices[np.unique(rim := open_edges(triangles))].T
    np.testing.assert_allclose(z, ndimage.map_coordinates(volume.top, [y, x], order=1), atol=0.06)
    assert ndimage.binary_dilation(~cells, np.ones((3, 3)))[y.astype(int), x.astype(int)].all()
    assert blur or floating_pieces(vertices, triangles)
    vertices, triangles = drop_closed_components(vertices, triangles)
    assert floating_pieces(vertices, triangles) == 0
    fewer = decimate_mesh(vertices, triangles, 0.2, 4)[0]
    assert len(fewer) < 0.7 * len(triangles)
    assert len(open_edges(fewer)) == len(rim)
    # Euler's number tells that no tunnel has closed.
    assert 2 * len(np.unique(fewer)) - len(fewer) == 2 * len(vertices) - len(triangles)


def test_a_tunnel_under_the_land_opens_no_hole_in_it():
    volume, frame = block_of(30.3)
    vertices, triangles, cells = extract_surface(
        apply_cut(volume, frame, pit(6, 10, springline=12, rise=4))
    )
    assert not cells.any()
    assert not len(open_edges(triangles))
    # Its faces look inward, at the air.
    assert (area_normals(vertices, triangles) * vertices[triangles[:, 0]]).sum() < 0


def test_a_collar_leaves_only_the_edges_of_its_hole_open_where_they_run_on_a_diagonal():
    grid, corner = Grid(400, 400, 1200 / 399), np.array([300.0, 410.0])
    for voxel_m in np.linspace(1, 3, 25):
        y, x = np.indices((60, 60))
        cells = abs(x - 30) + abs(y - 30) < 25
        flat = np.c_[corner + voxel_m * np.c_[x.ravel(), y.ravel()], np.zeros(x.size)]
        triangles = (np.flatnonzero(cells)[:, None] + [0, 1, 61, 0, 61, 60]).reshape(-1, 3)
        pieces = [ZoneMesh(*drop_closed_components(flat, triangles), cells, corner, voxel_m)]
        holes = np.zeros((399, 399), bool)
        _, faces = stitch(pieces, hole_in_lattice(pieces, np.zeros(grid.shape), grid, holes))
        border = sum(np.diff(holes, axis=axis).sum() for axis in (0, 1))
        assert len(open_edges(faces)) == border
