"""Scatters herbs on the cave mesh, since a Unity Terrain draws no details over its holes."""

import numpy as np

from ..caves.surface import ground_for_scatter
from ..core.lazy_maps import bands
from ..core.seeds import derive_seed
from ..core.strips import is_large
from ..ecology.scatter.stage import ABUNDANCE_PEAK, HECTARE_M2
from ..views.caves import cave_holes
from .level import Level

# The cap on a species' expected count. Unlike a Terrain detail, an instance takes 20 bytes.
_MAX_INSTANCES = 500_000
# Of more cells than this, a random share takes all of the herbs.
_MOST_CELLS = 2049**2 // 2
# The same range of scales as a Terrain's details have.
_SCALES = 0.75, 1.25


def _scatter_in_cells(level: Level, species: str, cells: np.ndarray, share: float) -> np.ndarray:
    """Return rows of x, y, z, yaw and scale in `cells`, which are pairs of row and column.

    A cell's count is Poisson with mean peak * area * mean((abundance / FULL)^2) over its corners,
    where peak is the density per m2 left to details. Herbs in the sea or on steep ground are
    dropped. `cells` are this `share` of all that are to have herbs.
    """
    world, random = (
        level.world,
        np.random.default_rng(derive_seed(level.world.recipe["seed"], species)),
    )
    abundance = world.arrays[f"abundance.{species}"]
    shares = [
        (abundance[tuple((cells + step).T)] / ABUNDANCE_PEAK) ** 2 for step in np.ndindex(2, 2)
    ]
    peak = world.abundance(species)[0] * level.detail_share(species) / HECTARE_M2
    expected = peak * world.cell_m**2 / share * np.mean(shares, axis=0)
    corners = cells[:, ::-1].repeat(
        random.poisson(expected / max(expected.sum() / _MAX_INSTANCES, 1)), 0
    )
    rows = random.uniform(
        (0, 0, 0, 0, _SCALES[0]), (1, 1, 0, 2 * np.pi, _SCALES[1]), (len(corners), 5)
    )
    rows = np.c_[(corners + rows[:, :2]) * world.cell_m, rows[:, 2:]].astype(np.float32)
    rows[:, 2] = level.ground(rows)
    slope = ground_for_scatter(world.arrays, rows, rows[:, 2], np.zeros(len(rows)))[1]
    dry = rows[:, 2] > (-np.inf if world.sea_level_m is None else world.sea_level_m)
    return rows[dry & (slope <= world.recipe["scatter.slope_degrees"])]


def with_cave_herbs(level: Level) -> Level:
    """Return the level with herb instances added in the cells that the cave mesh replaces."""
    holes, random, found = cave_holes(level.world), np.random.default_rng(0), []
    count = sum(np.count_nonzero(holes[band]) for band in bands(holes.shape))
    share = min(_MOST_CELLS / max(count, 1), 1) if is_large(level.grid.shape) else 1
    for band in bands(holes.shape):
        own = np.argwhere(holes[band] & level.solid[band]) + np.array([band[0].start, 0])
        found.append(own[random.random(len(own)) < share])
    cells = np.vstack(found)
    return level.with_scatter(
        {
            species: np.r_[rows, _scatter_in_cells(level, species, cells, share)]
            for species, rows in level.world.scatter.items()
            if level.detail_share(species)
        }
    )
