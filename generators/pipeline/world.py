"""The result of a recipe."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.grid import Grid
from ..core.mapped import read_rows
from ..core.stage import Arrays
from ..core.strips import is_large
from ..core.wrapping import NO_WRAP, WRAPS
from ..ecology.materials.files import NO_FILES, MaterialFiles
from ..ecology.places import Surroundings
from ..ecology.scatter.entries import Population, populations
from ..schema.caves import cave_features
from ..schema.features import Feature
from ..schema.low_poly import is_low_poly
from ..schema.species import SOWN
from ..terrain.water.surveyed import exclude_inland
from .play_features import play_features
from .recipe import Recipe
from .water_features import water_features

# The stages run at this resolution at most. Finer land is refined from theirs, tile by tile.
BASE_RESOLUTION = 2049


class _Thinned(Arrays):
    """A world's arrays, with every `step`th row and column of each map, read when first used."""

    def __init__(self, world: "World", step: int) -> None:
        self._arrays, self._step = world.arrays, slice(None, None, step)
        self._shape, self._read = world.grid.shape, dict[str, np.ndarray]()

    def __getitem__(self, name: str) -> np.ndarray:
        if (values := self._arrays[name]).shape[:2] != self._shape:
            return values
        if name not in self._read:
            self._read[name] = np.ascontiguousarray(read_rows(values, self._step, self._step))
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


@dataclass(frozen=True, eq=False)
class World:
    """A generated world: its recipe, its grid and its read-only arrays by name.

    Positions are in metres from the first sample, in the south-west. The maps of a large world stay
    in files: see core/mapped.py.
    """

    recipe: Recipe = field(repr=False)
    grid: Grid
    arrays: Arrays = field(repr=False)
    # Seconds by `Stage.timing_key`.
    timings: dict[str, float] = field(repr=False)
    # A message for the user on how a heightmap was read, if one was read for this world.
    source: str = field(default="", repr=False)
    # The base, if this world is a box of it or is finer.
    refined_from: "World | None" = field(default=None, repr=False)
    # The `origin_m` of a box, and None for a whole map.
    box_origin_m: tuple[float, float] | None = field(default=None, repr=False)
    # For a base: the resolution of the finest file of heights that went into it, if that is known.
    file_resolution: int | None = field(default=None, repr=False)
    # For a base with local edits: the base as it is without them.
    unedited: "World | None" = field(default=None, repr=False)
    # For a base: the textures and masks of the recipe's materials.
    material_files: MaterialFiles = field(default=NO_FILES, repr=False)

    @property
    def base(self) -> "World":
        """Return the whole map as the stages and the edits made it. It may be this world."""
        return self.refined_from or self

    @property
    def land(self) -> "World":
        """Return the base without its local edits."""
        return self.base.unedited or self.base

    @property
    def is_box(self) -> bool:
        return self.box_origin_m is not None

    @property
    def origin_m(self) -> tuple[float, float]:
        """Return the x and y of the first sample, from the middle of the whole map."""
        return self.box_origin_m or (-self.grid.width_m / 2, -self.grid.length_m / 2)

    @property
    def cell_m(self) -> float:
        return self.grid.cell_m

    @property
    def sea_level_m(self) -> float | None:
        return self.grid.sea_level_m

    @property
    def below_the_sea(self) -> np.ndarray:
        """Tell which samples lie below sea level, leaving out land that the sea cannot reach."""
        height = self.arrays["height"]
        return exclude_inland(height < self.grid.base_m(height), self.arrays)

    @property
    def low_poly(self) -> bool:
        return is_low_poly(self.arrays)

    @property
    def period(self) -> Grid:
        """Return the grid without the row and column that a wrapping world repeats."""
        return self.grid.opened(NO_WRAP if self.is_box else WRAPS[self.recipe["shape.wrap"]])

    @cached_property
    def surroundings(self) -> Surroundings:
        """Return the base as `Rules` measure it."""
        if self.refined_from:
            return self.refined_from.surroundings
        recipe = self.recipe
        return Surroundings(
            self.period, self.arrays, recipe["seed"], recipe["climate.latitude_degrees"]
        )

    @property
    def fields(self) -> dict[str, np.ndarray]:
        """Return the arrays indexed [y, x], such as `height` and `colour`."""
        return self.group("")

    @property
    def scatter(self) -> dict[str, np.ndarray]:
        """Return each species' rows of x, y, z, yaw and scale."""
        return self.group("scatter")

    @cached_property
    def species(self) -> dict[str, Population]:
        """Return Orogen's species and those of the recipe's list, by their names in `scatter`."""
        return populations(self.recipe.section("species"), self.recipe.section("scatter"))

    @property
    def features(self) -> dict[str, list[Feature]]:
        """Return the lists of features.json, such as `rivers` and `lakes`."""
        overview = self.overview()
        period, arrays = overview.period, overview.arrays
        return (
            water_features(period, arrays) | play_features(period, arrays) | cave_features(arrays)
        )

    @property
    def instance_count(self) -> int:
        return sum(len(rows) for rows in self.scatter.values())

    def overview(self) -> "World":
        """Return a refined world thinned to about `BASE_RESOLUTION`, to look at all at once."""
        grid = self.grid
        step = math.ceil(math.sqrt(grid.rows * grid.columns) / BASE_RESOLUTION)
        if not is_large(grid.shape) or self.refined_from is None:
            return self
        rows, columns = (len(range(0, side, step)) for side in grid.shape)
        thinned = replace(grid, rows=rows, columns=columns, cell_m=grid.cell_m * step)
        return replace(self, grid=thinned, arrays=_Thinned(self, step))

    def abundance(self, species: str) -> tuple[float, float]:
        """Return a species' peak density per hectare, and the fraction left to fill in.

        That fraction was not placed, and is added near the camera if `scatter.nearby` is on.
        """
        # The table ends with a row for each entry that has plants of its own.
        listed = [
            slug for slug, each in self.recipe.section("species").acting.items() if each.is_sown
        ]
        if species not in (*listed, *SOWN):
            return 0, 0
        row = listed.index(species) - len(listed) if species in listed else [*SOWN].index(species)
        peak, placed = self.arrays["abundance.table"][row].tolist()
        # Low-poly land is never filled in: its vertices are too sparse to keep plants out of water.
        fills_in = self.recipe["scatter.nearby"] and self.recipe["scatter.limit"]
        return peak, 1 - placed if fills_in and peak and not self.low_poly else 0

    def summary(self) -> str:
        """Return one line for the user on the world's size and contents."""
        grid, count = self.grid, self.instance_count
        return (
            f"{grid.width_m / 1000:.4g} by {grid.length_m / 1000:.4g} km,"
            f" {grid.columns} by {grid.rows} samples, {count:,} plants and rocks"
        )

    def group(self, name: str) -> dict[str, np.ndarray]:
        """Return the arrays named `name.KEY`, by KEY. An empty name gives those with no dot."""
        split = {key: key.rpartition(".") for key in self.arrays}
        return {parts[2]: self.arrays[key] for key, parts in split.items() if parts[0] == name}
