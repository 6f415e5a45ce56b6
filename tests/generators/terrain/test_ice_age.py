"""The measurable forms that an ice age leaves."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import orogen
from orogen.generators.algorithms.flow.depressions import fill_depressions
from orogen.generators.core.grid import Grid
from orogen.generators.core.wrapping import Wrap
from orogen.generators.schema.water import Water
from orogen.generators.terrain.erosion import hillsides
from orogen.generators.terrain.erosion.ice.envelope import outside_discs
from orogen.generators.terrain.erosion.ice.glaciation import glaciate
from orogen.generators.terrain.erosion.ice.glaciers import IceAge
from orogen.generators.terrain.erosion.ice.moraines import moraine_depth
from orogen.generators.terrain.geology.rock import Geology
from orogen.generators.terrain.geology.settings import ErosionSettings

BARE = {"scatter.limit": 0, "ice.cover": 0}


@pytest.fixture(scope="module")
def alps():
    """The alpine preset without today's glaciers, and what its ice age made of the valleys."""
    made = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hillsides, "glaciate", lambda *a: made.append(glaciate(*a)) or made[0])
        world = orogen.generate("alpine", settings=BARE, cache=orogen.Cache())
    return world, made[0], made[0].age, made[0].glaciers


def sections(height, grid, lines, nodes, offsets_m):
    """Return the heights across the glaciers at some nodes, [node, offset]."""
    place = lines.place * (np.array(height.shape) - 1)
    along = place[lines.receiver[lines.receiver[nodes]]] - place[nodes]
    across = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1)[:, None]
    at = place[nodes].T[:, :, None] + across.T[:, :, None] * offsets_m / grid.cell_m
    return ndimage.map_coordinates(height, at, order=1, mode="nearest")


def exponent(height, grid, glaciers):
    """Fit rise = a * distance ^ b to the trunks' median section, and return b."""
    inside = (abs(glaciers.lines.place - 0.5) < 0.45).all(axis=1)
    nodes, offsets_m = np.flatnonzero((glaciers.trunk > 0.7) & inside), np.arange(-360, 361, 40)
    assert len(nodes) > 100
    across = sections(height, grid, glaciers.lines, nodes, offsets_m)
    rise = np.median((across + across[:, ::-1]) / 2 - across[:, [9]], axis=0)
    return np.polyfit(np.log(offsets_m[12:]), np.log(rise[12:]), 1)[0]


def test_a_glacier_turns_a_v_into_a_u():
    grid = Grid(129, 129, 40)
    y, x = np.indices(grid.shape) * 40
    valley = fill_depressions((600 + 0.05 * y + 0.5 * abs(x - 64 * 40)).astype(np.float32), -1)
    age = IceAge(valley, grid, Geology(ErosionSettings(glaciers=1), grid, 1), -1)
    ones = np.ones_like(valley)
    ice = glaciate(age, ones, ones)
    across, cells = ice.height[30:90].mean(0), np.arange(3, 10)
    rise = (across[64 + cells] + across[64 - cells]) / 2 - across[64]
    # The exponent of a V is 1. Surveyed troughs have about 1.5 to 2.5.
    assert 1.4 < np.polyfit(np.log(cells), np.log(rise), 1)[0] < 2.5
    assert ice.scoured[30:90, 64].min() > 0.5
    np.testing.assert_array_equal(glaciate(age, ones, 0 * ones).height, valley)


def test_later_detail_spares_the_troughs(alps):
    world, _, _, glaciers = alps
    assert 1.5 < exponent(world.fields["height"], world.grid, glaciers) < 3


def test_side_valleys_hang_above_their_trunks(alps):
    _, ice, _, glaciers = alps
    lines, smooth = glaciers.lines, ndimage.gaussian_filter(ice.height, 1.5)
    # Follow each node 800 m down, and keep the small glaciers that reach a trunk in that way.
    below = np.arange(len(lines.receiver))
    for _ in range(round(800 / np.median(lines.run))):
        below = lines.receiver[below]
    side = (glaciers.trunk == 0) & (glaciers.trunk[below] > 0.9)
    assert side.sum() > 50
    before, after = (np.median((e - e[below])[side]) for e in (lines.level, lines.at(smooth)))
    assert after > max(before + 100, 200)


def test_troughs_cut_the_spurs_short(alps):
    _, ice, age, glaciers = alps
    nodes = np.flatnonzero((glaciers.trunk > 0.9) & (glaciers.lines.run > 0))
    offsets_m = np.array([-200, 0, 200])

    def blocked(height):
        """Return the share of sections in which a spur stands near the glacier's line."""
        across = sections(height, age.grid, glaciers.lines, nodes, offsets_m)
        return np.mean(np.ptp(across, axis=1) > 90)

    assert blocked(ice.height) < 0.5 * blocked(age.height)


def test_cirques_have_gentle_floors_between_sharp_walls(alps):
    _, ice, age, _ = alps
    slope = np.degrees(np.arctan(np.hypot(*np.gradient(ice.height, age.grid.cell_m))))
    walls = ice.shattered > 0.7
    floors = ndimage.binary_dilation(walls, iterations=16) & (ice.shattered + ice.troughs < 0.02)
    assert np.median(slope[walls]) > 36 > 26 > np.median(slope[floors])
    # An arête falls steeply on both sides, and a horn on all.
    lowest = ndimage.minimum_filter(ice.height, 11)
    ring = np.hypot(*np.indices((13, 13)) - 6).round() == 6
    around = ndimage.maximum_filter(ice.height, footprint=ring)
    horns = (ice.height == ndimage.maximum_filter(ice.height, 13)) & walls
    assert (horns & (ice.height - around > 30) & (ice.height - lowest > 140)).sum() >= 5


def test_tarns_lie_in_the_cirques(alps):
    world, ice, _, _ = alps
    near_walls = ndimage.distance_transform_edt(ice.shattered < 0.5) * 2 * world.cell_m < 600
    lakes, count = ndimage.label(world.fields["water_kind"][::2, ::2] == Water.LAKE)
    in_cirques = ndimage.mean(near_walls & (ice.troughs < 0.1), lakes, range(1, count + 1)) > 0.5
    assert in_cirques.sum() >= 4


def test_moraines_are_narrow_ridges_on_the_valley_floors(alps):
    world, _, age, glaciers = alps
    depth = moraine_depth(age, glaciers, world.fields["height"], world.grid)
    ridges = depth > 8
    assert 15 < depth.max() < 45
    assert 0.001 < ridges.mean() < 0.05
    assert ndimage.distance_transform_edt(ridges).max() * world.cell_m < 90
    assert np.median(world.fields["deposit"][ridges]) > 3 * np.median(world.fields["deposit"])


def test_scree_rests_near_its_angle_of_repose(alps):
    world = alps[0]
    slope = world.fields["slope"][world.fields["scree"] > 0.9]
    assert len(slope) > 5000
    assert 27 < np.median(slope) < 37
    assert np.quantile(slope, 0.95) < 43


@pytest.mark.parametrize("seed", [1, 2])
def test_fjords_reach_far_inland_deep_between_high_walls(seed):
    world = orogen.generate("fjords", seed=seed, resolution=513, settings=BARE)
    height, sea = world.fields["height"], world.fields["water_kind"] == Water.SEA
    open_sea = ndimage.distance_transform_edt(sea) * world.cell_m > 1000
    waters, _ = ndimage.label(sea)
    arms = np.isin(waters, waters[open_sea]) & (height < -80)
    inland_m = ndimage.distance_transform_edt(~open_sea) * world.cell_m
    assert inland_m[arms].max() > 8000
    tops = ndimage.maximum_filter(height, round(2000 / world.cell_m))
    assert np.quantile(tops[arms & (inland_m > 4000)], 0.1) > 400
    assert sum(fall["drop_m"] > 100 for fall in world.features["waterfalls"]) >= 5


def test_a_shelf_and_beaches_do_not_fill_a_fjord():
    def depths(amount):
        changes = {f"coast.{name}": amount for name in ("shelf", "beaches", "spits")}
        return -orogen.generate("fjords", resolution=129, settings=BARE | changes).fields["height"]

    assert (depths(1)[:, 64:] > 80).sum() > 0.95 * (depths(0)[:, 64:] > 80).sum() > 100


def test_ice_shapes_only_the_white_of_its_mask(tmp_path):
    Image.fromarray(np.uint8(255 * np.tile(np.arange(40) < 20, (40, 1)))).save(tmp_path / "w.png")
    masked, without = (
        orogen.generate("alpine", resolution=129, settings=BARE | changes).fields["height"]
        for changes in ({"erosion.ice_mask": str(tmp_path / "w.png")}, {"erosion.glaciers": 0})
    )
    change = abs(masked - without)
    assert change[:, :56].mean() > 60
    assert np.median(change[:, 72:]) < 5


def test_the_distance_from_a_disc_crosses_an_edge_that_wraps():
    grid = Grid(64, 64, 10, wrap=Wrap(True, True))
    found = outside_discs(grid, np.array([[0.0, 0.5]]), np.array([40.0]), 100)
    assert found[[0, 4, 60, 54], 32] == pytest.approx([-40, 0, 0, 60], abs=0.01)
