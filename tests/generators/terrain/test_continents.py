import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree

import orogen
from orogen.generators.algorithms.planar.lloyd import relaxed_sites
from orogen.generators.core.grid import Grid
from orogen.generators.core.wrapping import WRAPS
from orogen.generators.terrain.shape.continents import bumps
from orogen.generators.terrain.shape.plates import Borders, tectonics

GRID = Grid(256, 256, 100, wrap=WRAPS["both"])


def heights(seed=1, strength=0, **shape):
    settings = {f"shape.{name}": value for name, value in shape.items()}
    settings |= {"erosion.strength": strength, "scatter.limit": 0}
    return orogen.generate("continents", seed=seed, resolution=257, settings=settings).fields[
        "height"
    ]


def test_relaxing_evens_the_cells_out():
    def spread(rounds):
        sites = relaxed_sites(GRID, 300, rounds, 5).astype(float) % GRID.size_m
        gaps = KDTree(sites, boxsize=GRID.size_m).query(sites, 2)[0][:, 1]
        return gaps.std() / gaps.mean()

    assert spread(0) > 0.45 > 0.25 > spread(2) > spread(8)


def test_bumps_do_not_pile_up():
    sites = relaxed_sites(GRID, 300, 1, 5)
    one, three = (bumps(sites, np.zeros((n, 2)), np.full(n, 4000), GRID) for n in (1, 3))
    np.testing.assert_array_equal(one, three)
    assert (one.min(), one.max()) == (0, 1)


@pytest.mark.parametrize(("ocean", "mountains"), [(0.3, 0.1), (0.66, 0.2), (0.9, 0.5)])
def test_the_shares_of_ocean_and_mountains_are_those_asked_for(ocean, mountains):
    shape = heights(ocean=ocean, mountains=mountains)
    assert np.mean(shape < 0) == pytest.approx(ocean, abs=0.003)
    assert np.mean(shape[shape > 0] > 4600 / 4) == pytest.approx(mountains, abs=0.01)
    assert np.mean(heights(strength=0.5, ocean=ocean) < 0) == pytest.approx(ocean, abs=0.02)


@pytest.mark.parametrize("seed", range(1, 5))
def test_land_gathers_in_a_few_large_masses_clear_of_the_poles(seed):
    land = heights(seed)[:, :-1] > 0
    sizes = np.sort(np.bincount(WRAPS["east-west"].label(land)[0].ravel())[1:])[::-1]
    assert sizes[:4].sum() > 0.85 * land.sum()
    assert len(sizes) > 8
    assert not land[[0, -1]].any()


def test_collisions_raise_ranges_on_land_and_arcs_behind_trenches_at_sea():
    def found(land, closing):
        place = 12_800 + 100j * np.arange(256)
        borders = Borders(place, np.ones(256, complex), np.full(256, closing))
        crust = tectonics(GRID, borders, np.broadcast_to(np.float32(land), GRID.shape), 1)
        return [each.mean(axis=0) for each in (crust.ranges, crust.arcs, crust.troughs)]

    ranges, arcs, troughs = found(1, 1)
    assert (ranges.argmax(), arcs.max(), troughs.max()) == (128, 0, 0)
    ranges, arcs, troughs = found(np.arange(256) > 128, 1)
    assert troughs.argmax() < 128 < ranges.argmax()
    ranges, arcs, troughs = found(0, 1)
    assert arcs.argmax() < 128 < troughs.argmax()
    assert ranges.max() == 0 < 0.5 < arcs.max()
    ranges, arcs, troughs = found(1, -1)
    assert ranges.max() == arcs.max() == 0 < troughs.max()


def test_plates_leave_more_islands_and_draw_mountains_out_into_ranges():
    def measures(collision):
        islands, lengths = 0, []
        for seed in range(1, 5):
            height = heights(seed, collision=collision)
            sizes = np.bincount(ndimage.label(height > 0)[0].ravel())
            islands += ((sizes > 8) & (sizes < 300)).sum()
            labels, _ = ndimage.label(height > np.quantile(height, 0.98))
            largest = np.argwhere(labels == np.bincount(labels.ravel())[1:].argmax() + 1)
            lengths.append(np.linalg.eigvalsh(np.cov(largest.T))[1] / len(largest))
        return np.array([islands, np.mean(lengths)])

    assert (measures(0.5) > 1.5 * measures(0)).all()


def test_continents_without_room_for_a_sea_are_refused():
    with pytest.raises(orogen.OrogenError, match=r"need shape\.sea_level_m"):
        heights(floor_m=10)
