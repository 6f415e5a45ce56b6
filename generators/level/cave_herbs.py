"""Sows the grass that a Terrain would add as details, where caves have made holes in it."""

import numpy as np

from ..caves.surface import standing_ground
from ..core.seeds import derive
from ..ecology.scatter.stage import FULL, HECTARE_M2
from ..views.caves import cave_holes
from .level import Level

# For each species. Unlike a detail, each takes 20 bytes.
_MOST = 500_000
# Those of a Terrain's details.
_SCALES = 0.75, 1.25


def _sown(level: Level, species: str, cells: np.ndarray) -> np.ndarray:
    world, random = level.world, np.random.default_rng(derive(level.world.recipe["seed"], species))
    abundance = world.arrays[f"abundance.{species}"]
    shares = [(abundance[tuple((cells + step).T)] / FULL) ** 2 for step in np.ndindex(2, 2)]
    peak = world.abundance(species)[0] * level.detail_share(species) / HECTARE_M2
    expected = peak * world.cell_m**2 * np.mean(shares, axis=0)
    corners = cells[:, ::-1].repeat(random.poisson(expected / max(expected.sum() / _MOST, 1)), 0)
    rows = random.uniform(
        (0, 0, 0, 0, _SCALES[0]), (1, 1, 0, 2 * np.pi, _SCALES[1]), (len(corners), 5)
    )
    rows = np.c_[(corners + rows[:, :2]) * world.cell_m, rows[:, 2:]].astype(np.float32)
    rows[:, 2] = level.ground(rows)
    slope = standing_ground(world.arrays, rows, rows[:, 2], np.zeros(len(rows)))[1]
    dry = rows[:, 2] > (-np.inf if world.sea_level_m is None else world.sea_level_m)
    return rows[dry & (slope <= world.recipe["scatter.slope_degrees"])]


def with_cave_herbs(level: Level) -> Level:
    cells = np.argwhere(cave_holes(level.world) & level.solid)
    return level.with_scatter(
        {
            species: np.r_[rows, _sown(level, species, cells)]
            for species, rows in level.world.scatter.items()
            if level.detail_share(species)
        }
    )
