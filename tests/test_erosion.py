import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from support import hills

import orogen
from orogen.generators.erosion.stream_power import AREA_EXPONENT, incise
from orogen.generators.erosion.talus import relax_talus
from orogen.generators.flow.basins import fill_basins
from orogen.generators.flow.routing import OUTLET, route

NEIGHBOURS = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
seeds = st.integers(0, 2**31 - 1)


def pits(height, sea_level_m=-np.inf):
    lowest = ndimage.minimum_filter(height, footprint=NEIGHBOURS, mode="constant", cval=-np.inf)
    return int(((height <= lowest) & (height > sea_level_m)).sum())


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
    filled = fill_basins(height, 0)
    assert pits(height) > 0
    assert pits(filled) == 0
    np.testing.assert_allclose(filled, spill_levels(height), atol=0.03)


@given(seeds)
def test_water_runs_downhill_and_all_of_it_leaves(seed):
    filled = fill_basins(hills(seed), 250)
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
    filled = fill_basins(hills(seed), 0)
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


@pytest.mark.parametrize("preset", ["island", "alpine"])
def test_eroded_land_has_valleys_and_no_pits_or_spikes(preset):
    world = orogen.generate(preset, resolution=513)
    raw = orogen.generate(preset, resolution=513, settings={"erosion.strength": 0}).fields["height"]
    height, drainage = world.fields["height"], world.fields["drainage"]
    assert pits(raw, 0) > 0
    assert pits(height, 0) == 0
    assert (height - ndimage.maximum_filter(height, footprint=NEIGHBOURS)).max() < world.cell_m
    streams = (drainage > 300 * world.cell_m**2) & (raw > np.quantile(raw[raw > 0], 0.5))
    depth = ndimage.uniform_filter(height - raw, 25) - (height - raw)
    assert np.median(depth[streams]) > 5
