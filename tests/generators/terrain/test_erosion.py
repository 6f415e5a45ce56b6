import fastscapelib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from support import hills, pits

from orogen.generators.algorithms.flow.depressions import fill_depressions
from orogen.generators.algorithms.flow.routing import OUTLET, STEP_X, STEP_Y, route
from orogen.generators.core.grid import Grid
from orogen.generators.core.wrapping import Wrap
from orogen.generators.terrain.erosion import slopes
from orogen.generators.terrain.erosion.landslides import slide_hillsides
from orogen.generators.terrain.erosion.sampling import without_new_spikes
from orogen.generators.terrain.erosion.streams.alluvium import lay_alluvium
from orogen.generators.terrain.erosion.streams.channels import Channels
from orogen.generators.terrain.erosion.streams.ravines import cut_ravines
from orogen.generators.terrain.erosion.valleys.evolution import Coefficients, evolve
from orogen.generators.terrain.erosion.valleys.nodes import Nodes
from orogen.generators.terrain.geology.rock import Geology
from orogen.generators.terrain.geology.settings import ErosionSettings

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
def test_the_jittered_nodes_find_no_curvature_in_a_plane(seed):
    nodes = Nodes(Grid(20, 24, 10), seed)
    y, x = np.indices((20, 24), np.float32)
    plane = np.pad(nodes.from_samples(3 * y - 2 * x), 1)
    around = [
        np.roll(plane, (-dy, -dx), (0, 1)) - plane for dy, dx in zip(STEP_Y, STEP_X, strict=True)
    ]
    curvature = (nodes.weights * np.array(around)[:OUTLET, 1:-1, 1:-1]).sum(0)
    assert np.median(abs(curvature[1:-1, 1:-1])) < 1e-5


@pytest.mark.parametrize("wrap", [Wrap(False, True), Wrap(True, False), Wrap(True, True)])
def test_a_coarser_grid_loses_a_spike_unless_it_leans_on_land_across_an_edge_that_wraps(wrap):
    grid = Grid.covering(640, 640, 33, None, wrap)
    height, flat = np.zeros((2, *grid.shape), np.float32)
    height[0, 16] = height[-2:, 14:19] = 100
    found = without_new_spikes(height, flat, grid)
    assert found[0, 16] == pytest.approx(100 if wrap.y else 0.8 * grid.cell_m)
    # One that was there before erosion is the user's own.
    np.testing.assert_array_equal(without_new_spikes(height, height, grid), height)


def steady_land(**terms):
    """Return the slope to each node's receiver and its drained area, after long uplift."""
    grid = Grid(64, 64, 10)
    nodes, uneroded = Nodes(grid, 1), np.pad(np.full((62, 62), 100, np.float32), 1)
    maps = dict.fromkeys(Coefficients._fields[:-3], 0)
    maps |= {"uneroded": uneroded, "uplift": 1, "upland": 1e6, "threshold_slope": 5}
    maps |= {"steepness": 0.02, "channel_area": 1e-3, "off_map": 1e-3, "runoff": 100} | terms
    maps = {name: np.full(grid.shape, each, np.float32) for name, each in maps.items()}
    rock = Coefficients(*maps.values(), np.zeros(4, np.float32), np.float32(1), np.float32(0))
    height = fill_depressions(hills(3, 64, 64) / 100 * (uneroded > 0), 0)
    for _ in range(300):
        flow = evolve(height, nodes, rock, 30, 100)
    cells = np.flatnonzero(uneroded)
    heading = flow.direction.flat[cells]
    drop = height.flat[cells] - height.flat[cells + flow.steps[heading]]
    return drop * nodes.per_length.reshape(8, -1)[heading, cells], flow.discharge.flat[cells]


def test_steady_uplift_reaches_the_slope_area_law():
    slope, area = steady_land()
    np.testing.assert_allclose(slope, 5 * 0.02 / (1.15 * (area / 1e4) ** (7 / 16)), rtol=0.01)


def test_hillsides_are_straight_and_channels_start_only_past_a_threshold():
    terms = {"threshold_slope": 0.6, "wasting": 1, "steepness": 0.3, "channel_area": 4000}
    slope, area = steady_land(**terms)
    np.testing.assert_allclose(slope[area < 500], 0.6, rtol=0.03)
    assert slope[area > 8000].max() < 0.2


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


def v_valley(fall):
    """Return a valley that falls to the south, 40 m a cell, with walls at 1 in 2."""
    y, x = np.indices((129, 129)) * 40
    return (fall * y + 0.5 * abs(x - 64 * 40)).astype(np.float32)


VALLEY = Grid(129, 129, 40)


def rock_of(grid, seed=1, **settings):
    return Geology(ErosionSettings(**settings), grid, seed)


def channels_of(land, least_m2):
    grid, filled = Grid(*land.shape, 40), fill_depressions(land, -2)
    flow = route(filled, -2, np.full_like(land, 1600))
    return grid, flow, Channels.trace(filled, flow, flow.discharge > least_m2, grid)


@given(seeds)
def test_every_channel_grows_and_runs_to_an_outlet_without_a_break(seed):
    _, flow, channels = channels_of(hills(seed), 5e4)
    assert len(channels.cells) > 20
    assert (channels.area[channels.receiver] >= channels.area).all()
    assert channels.run.max() < 1.5 * 40 * 2
    ends = channels.receiver == np.arange(len(channels.cells))
    assert (flow.direction.flat[channels.cells[ends]] == OUTLET).all()


def buried(land, load):
    grid, _, channels = channels_of(land, 3e5)
    return lay_alluvium(land, grid, channels, channels.level, channels.at(load), -2, seed=1)


def test_sediment_lays_a_floor_that_meets_its_walls_at_a_line():
    valley = v_valley(0.005) / 5
    filled = buried(valley, np.ones_like(valley))
    depth = (filled - valley)[40:90]
    assert (depth[:, 63:66] > 0).all()
    assert (depth[:, :56] == 0).all()
    across = abs(np.diff(filled[40:90]))[(depth[:, 1:] > 0) & (depth[:, :-1] > 0)]
    assert np.median(across) < (valley[60, 63] - valley[60, 64]) / 2


def test_sediment_spreads_a_fan_where_a_valley_meets_a_plain():
    plain = np.zeros((60, 129), np.float32) + np.linspace(-1, 0, 60, dtype=np.float32)[:, None]
    land = np.vstack([plain, v_valley(0.1)])
    load = np.zeros_like(land)
    load[52:, 60:69] = 1
    fan = (buried(land, load) - land)[:60]
    away = np.hypot(*(np.indices(fan.shape) - [[[59]], [[64]]]))
    assert fan[abs(away - 7) < 1].mean() > fan[abs(away - 12) < 1].mean() > 1
    assert fan[5, 64] == fan[57, 5] == 0


@given(seeds)
def test_ravines_lie_where_water_gathers_and_leave_no_pits_but_tarns(seed):
    land, grid = hills(seed, 100, 100), Grid(100, 100, 10)
    ones, rock = np.ones_like(land), rock_of(grid, seed)
    cut, silt = cut_ravines(land, grid, rock, 0, ones, 0 * ones)
    np.testing.assert_allclose(land + silt, fill_depressions(land, 0), atol=1e-3)
    water, depth = route(land + silt, 0, ones, seed).discharge, (land - cut)[silt == 0]
    assert depth[water[silt == 0] > 60].mean() > 2 * depth[water[silt == 0] < 3].mean()
    tarns = silt - cut_ravines(land, grid, rock, 0, ones, ones)[1]
    np.testing.assert_array_equal(tarns > 1e-3, silt > 4.002)


def test_a_landslide_sinks_at_its_head_and_bulges_at_its_toe():
    grid = Grid(400, 400, 5)
    slope = np.indices(grid.shape, np.float32)[0] * np.float32(2.5)
    change, debris = slide_hillsides(slope, grid, rock_of(grid))
    rows = np.indices(grid.shape)[0]
    slides, count = ndimage.label(debris > 0)
    heads, toes = (
        ndimage.mean(rows, slides * side, range(1, count + 1)) for side in (change < 0, change > 0)
    )
    assert count > 5
    assert np.nanmedian(heads - toes) > 3
    assert not slide_hillsides(0 * slope, grid, rock_of(grid))[0].any()


def test_a_hard_bed_makes_a_cliff_that_runs_along_the_whole_slope():
    grid = Grid(200, 400, 10)
    rock = rock_of(grid, strata=1, dip_degrees=0, strata_m=200, talus_degrees=60)
    land = np.indices(grid.shape, np.float32)[0] * np.float32(5)
    stepped = land + slopes.ledges(land, grid, rock, np.full_like(land, 0.5))
    cliffs = np.diff(stepped, axis=0) > 10
    found, _ = ndimage.label(cliffs, np.ones((3, 3)))
    assert max(across.stop - across.start for _, across in ndimage.find_objects(found)) == 400
    assert np.mean(np.diff(stepped, axis=0) < 3.5) > 0.3
