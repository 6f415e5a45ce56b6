import fastscapelib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from support import hills, pits

from orogen.generators.algorithms.flow.depressions import fill_depressions
from orogen.generators.algorithms.flow.routing import OUTLET, route
from orogen.generators.core.grid import Grid
from orogen.generators.terrain.erosion.alluvium import lay_alluvium
from orogen.generators.terrain.erosion.droplets import droplet_erosion
from orogen.generators.terrain.erosion.glaciers import carve_troughs
from orogen.generators.terrain.erosion.stream_power import AREA_EXPONENT, incise
from orogen.generators.terrain.erosion.talus import relax_talus

seeds = st.integers(0, 2**31 - 1)


def spill_levels(height):
    """Fill basins the slow, plain way: lower a flood until it stops."""
    level = height.copy()
    level[1:-1, 1:-1] = np.inf
    while not np.array_equal(level, lower := np.maximum(height, ndimage.minimum_filter(level, 3))):
        level = lower
    return level


@given(seeds)
def test_basins_fill_to_their_spill_points_and_drain(seed):
    height = hills(seed)
    filled = fill_depressions(height, 0)
    assert pits(height) > 0
    assert pits(filled) == 0
    np.testing.assert_allclose(filled, spill_levels(height), atol=0.03)


@given(seeds)
def test_water_runs_downhill_and_all_of_it_leaves(seed):
    filled = fill_depressions(hills(seed), 250)
    flow = route(filled, 250, np.ones_like(filled), seed)
    heading = flow.direction.ravel()
    cells = np.flatnonzero(heading != OUTLET)
    below = cells + flow.steps[heading[cells]]
    assert (filled.flat[below] < filled.flat[cells]).all()
    assert (np.argsort(flow.order)[below] > np.argsort(flow.order)[cells]).all()
    assert flow.discharge[flow.direction == OUTLET].sum() == filled.size
    assert ((flow.direction == OUTLET) <= (filled <= 250))[1:-1, 1:-1].all()


@given(seeds)
def test_incision_solves_the_stream_power_law(seed):
    filled = fill_depressions(hills(seed), 0)
    runoff, erodibility = np.full_like(filled, 100), np.full_like(filled, 0.05)
    flow, cut = route(filled, 0, runoff, seed), incise(filled, 10, 0, runoff, erodibility, seed)
    cells = np.flatnonzero(flow.direction != OUTLET)
    heading = flow.direction.flat[cells]
    drop = cut.flat[cells] - cut.flat[cells + flow.steps[heading]]
    slope = drop / np.where(heading < 4, 10, 10 * 2**0.5)
    expected = 0.05 * flow.discharge.flat[cells] ** AREA_EXPONENT * slope
    np.testing.assert_allclose((filled - cut).flat[cells], expected, atol=0.02)


def test_talus_keeps_its_mass_and_comes_to_rest_at_its_angle():
    tower = np.zeros((41, 41), np.float32)
    tower[19:22, 19:22] = 60
    heap = relax_talus(tower, 1, np.full_like(tower, 0.7), 2000)
    assert heap.sum() == pytest.approx(tower.sum(), rel=1e-4)
    assert abs(np.diff(heap)).max() == pytest.approx(0.7, abs=0.02)


@given(seeds)
def test_talus_and_creep_conserve_mass_on_any_rock(seed):
    height, random = hills(seed), np.random.default_rng(seed)
    repose, creep = random.random((2, *height.shape), np.float32)
    slid = relax_talus(height, 10, repose, 20, creep)
    assert abs(slid - height).mean() > 1
    assert abs((slid - height).mean(dtype=float)) < 1e-4


def test_a_talus_heap_is_round():
    tower = np.zeros((61, 61), np.float32)
    tower[28:33, 28:33] = 100
    heap = relax_talus(tower, 1, np.full_like(tower, 0.7), 3000)
    assert heap[30 + 5, 30 + 12] == pytest.approx(heap[30, 30 + 13], abs=0.15)


def test_steady_uplift_reaches_the_slope_area_law():
    uplift_m, erodibility, cell_m = 0.5, 0.2, 10
    height = (hills(3) - 100) / 100
    height[[0, -1]] = height[:, [0, -1]] = 0
    area, rock = np.full_like(height, cell_m**2), np.full_like(height, erodibility)
    for _ in range(1500):
        height[1:-1, 1:-1] += uplift_m
        height = incise(height, cell_m, 0, area, rock, seed=1)
    flow = route(height, 0, area, seed=1)
    cells = np.flatnonzero(flow.direction != OUTLET)
    heading = flow.direction.flat[cells]
    drop = height.flat[cells] - height.flat[cells + flow.steps[heading]]
    slope = drop / np.where(heading < 4, cell_m, cell_m * 2**0.5)
    law = uplift_m / erodibility * flow.discharge.flat[cells] ** -AREA_EXPONENT
    assert np.median(abs(slope / law - 1)) < 0.01
    exponent, _ = np.polyfit(np.log(flow.discharge.flat[cells]), np.log(slope), 1)
    assert exponent == pytest.approx(-AREA_EXPONENT, abs=0.02)


def test_drainage_agrees_with_fastscapelib(island):
    height, cell_m = island.fields["height"].astype(float), island.cell_m
    raster = fastscapelib.RasterGrid(
        list(height.shape), [cell_m] * 2, fastscapelib.NodeStatus.FIXED_VALUE
    )
    steps = [fastscapelib.PFloodSinkResolver(), fastscapelib.SingleFlowRouter()]
    graph = fastscapelib.FlowGraph(raster, steps)
    graph.base_levels = np.flatnonzero(height <= 0).tolist()
    graph.update_routes(height)
    theirs, ours = graph.accumulate(1.0), island.fields["drainage"]
    # Across a lake or a silted flat, every route is as good as another.
    assert np.isclose(ours, theirs, rtol=1e-3)[height > 0].mean() > 0.95
    mouths = (np.sort(each[height <= 0])[-10:] for each in (ours, theirs))
    np.testing.assert_allclose(*mouths, rtol=0.02)


@given(seeds, st.floats(0, 1))
def test_droplets_conserve_mass_apart_from_what_leaves_the_map(seed, quality):
    height = hills(seed, 150, 140)
    washed, lost = droplet_erosion(height, 250, np.full_like(height, 0.1), quality, seed)
    change = washed.astype(float) - height
    assert 0 < lost < abs(change).sum()
    assert abs(change.sum() + lost) < 1e-5 * abs(change).sum()


def test_more_droplets_do_the_same_work_more_evenly():
    height = hills(1, 100, 100)

    def change(quality, seed):
        return droplet_erosion(height, 0, np.full_like(height, 0.03), quality, seed)[0] - height

    low, high = (abs(change(quality, 1) - change(quality, 2)).mean() for quality in (0.2, 1))
    assert high < low / 2
    assert abs(change(1, 1)).mean() == pytest.approx(abs(change(0.6, 1)).mean(), rel=0.25)


def v_valley(fall):
    """Return a valley that falls to the south, 40 m a cell, with walls at 1 in 2."""
    y, x = np.indices((129, 129)) * 40
    return (fall * y + 0.5 * abs(x - 64 * 40)).astype(np.float32)


def test_a_glacier_turns_a_v_into_a_u():
    valley = v_valley(0.05)
    trough = carve_troughs(valley, Grid(129, 129, 40), 0, np.ones_like(valley), 0.2, 1, seed=1)
    cells = np.arange(2, 7)
    rise = trough[60, 64 + cells] - trough[60, 64]
    # The exponent of a V is 1. Surveyed troughs have about 1.5 to 2.5.
    assert 1.4 < np.polyfit(np.log(cells), np.log(rise), 1)[0] < 2.5
    assert (trough <= valley).all()


def test_sediment_lays_a_level_floor_in_a_valley():
    valley = v_valley(0.01)
    buried = lay_alluvium(valley, 40, -1, np.full_like(valley, 1 / 150), 0.1, seed=1)
    assert np.ptp(buried[60, 63:66]) < np.ptp(valley[60, 63:66]) / 10
    np.testing.assert_allclose(buried[:, :50], valley[:, :50], atol=2)


def test_sediment_spreads_a_fan_where_a_valley_meets_a_plain():
    plain = np.zeros((60, 129), np.float32) + np.linspace(-1, 0, 60, dtype=np.float32)[:, None]
    land = np.vstack([plain, v_valley(0.1)])
    runoff = np.where(land > 0, 1 / 150, 0).astype(np.float32)
    fan = (lay_alluvium(land, 40, -2, runoff, 0.1, seed=1) - land)[:60]
    assert fan[57, 64] > fan[57, 70] > 1
    assert fan[57, 64] > fan[5, 64]
    assert fan[57, 5] == 0
