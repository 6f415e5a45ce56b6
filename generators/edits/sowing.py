"""Sows one entry of the list `species` on a finished base, or thins the species that it names.

A plant's place is a hash of the seed and its species' name. Candidates are spread evenly wherever
the rules may hold, and one stays if its rank is below the weight at its own place. It reads only
what a base stores, and of the plants only Orogen's own as they are without the list.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core import portable
from ..core.filtering import maximum_filter_3x3
from ..core.grid import Grid, sample
from ..core.seeds import derive_seed
from ..core.settings import Span
from ..core.stage import Arrays
from ..core.wrapping import NO_WRAP
from ..ecology.places import Places
from ..ecology.rules import DISTANCES, may_hold_nearby, weight, within_ranges
from ..ecology.scatter import boulders
from ..ecology.scatter.clusters import thomas_process
from ..ecology.scatter.entries import Population, SpeciesEntry, population_of
from ..ecology.scatter.footing import Footing
from ..ecology.scatter.listed import abundance_within, habitat_giver, room
from ..ecology.scatter.spacing import SpacingGrid, near_any
from ..ecology.scatter.stage import HECTARE_M2, SCATTER, cluster_shape, uneven_scales
from ..gameplay.sites.footprints import footprints
from ..pipeline.surface import is_map, seed_of
from ..pipeline.tiles.tile import Tile
from ..pipeline.world import World
from ..schema.species import BOULDER, SOWN, SPECIES, Storey
from .clearing import cleared
from .plants import chance

# The most candidates that are tried: this many, or this many times the limit if that is more.
_CANDIDATES, _CANDIDATES_PER_LIMIT = 2_000_000, 3
# How far local edits may take a species past the limit before all of it is thinned.
_OVERRUN = 1.25
# The share of their usual room that plants of different species keep between them.
_BETWEEN_SPECIES = 0.4
# Where only some triangles around a sample suit a species, they get up to this many times as many.
_MOST_GAIN = 2
_F = np.float32


class _Window(Arrays):
    """A rectangle of a base's maps, each cut out when it is first read."""

    def __init__(self, arrays: Arrays, tile: Tile) -> None:
        self._arrays, self._tile, self._cut = arrays, tile, dict[str, np.ndarray]()

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._cut:
            self._cut[name] = self._tile.take(self._arrays[name])
        return self._cut[name]

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


def _triangles_within(height: np.ndarray, grid: Grid, degrees: Span) -> np.ndarray:
    """Return the share of the drawn ground nearest to each sample whose slope is in a range."""
    low, high = (_F(portable.tan(math.radians(min(each, 89.9))) * grid.cell_m) for each in degrees)
    framed, suits = grid.wrap.pad(height, 1, mode="edge"), []
    for corner in (framed[:-1, 1:], framed[1:, :-1]):
        rise = np.square(corner - framed[:-1, :-1]) + np.square(framed[1:, 1:] - corner)
        suits.append(((rise >= low * low) & (rise <= high * high)).view(np.uint8))
    south_east, north_west = suits
    both = south_east + north_west
    eighths = both[1:, 1:] + both[:-1, :-1] + 2 * (south_east[1:, :-1] + north_west[:-1, 1:])
    return eighths * _F(1 / 8)


@dataclass(frozen=True, eq=False)
class Plot:
    """A base that the list has not been applied to, with what all entries read of it."""

    world: World

    @cached_property
    def arrays(self) -> Arrays:
        """Return one period of each map, with the clearings around paths and sites."""
        grid, stored = self.world.period, self.world.arrays
        found = {name: grid.wrap.open(e) if is_map(name) else e for name, e in stored.items()}
        built = footprints(grid, found, grid.cell_m)
        return found | {name: each for name, each in built.items() if name.startswith("work.")}

    @cached_property
    def footing(self) -> Footing:
        return Footing(self.world.period, self.arrays)

    def obstacles(self, but: str) -> np.ndarray:
        """Return the x, y and radius of Orogen's own trunks, bushes and stones."""
        settings, found = self.world.recipe.section("scatter"), [np.empty((0, 3), _F)]
        for name, rows in self.world.scatter.items():
            if name != but and name in SPECIES and SPECIES[name].storey != Storey.HERBS:
                usual_m = _BETWEEN_SPECIES * SPECIES[name].exclusion_radius_m
                radius_m = settings.spacing * (boulders.WIDTH_M / 3 if name == BOULDER else usual_m)
                found.append(np.c_[rows[:, :2], rows[:, 4] * _F(radius_m)])
        return np.concatenate(found)


class Sown(NamedTuple):
    """An entry's arrays, with one period of each map."""

    rows: np.ndarray
    abundance: np.ndarray
    # The share of the peak density that the ground and the rules allow, and where that may be.
    suitability: np.ndarray
    possible: np.ndarray
    # The share of that density that was tried, and the rank at which the limit was reached.
    share: float = 1
    last_rank: float = 1


@dataclass(frozen=True, eq=False)
class Sower:
    entry: SpeciesEntry
    plot: Plot
    mask: np.ndarray | None

    @property
    def _population(self) -> Population:
        return population_of(self.entry, self.plot.world.recipe.section("scatter"))

    @property
    def peak_per_ha(self) -> float:
        entry = self.entry
        return (
            entry.per_ha
            if entry.own_density
            else self.plot.world.abundance(habitat_giver(entry))[0]
        )

    @property
    def _per_sample(self) -> float:
        return self.peak_per_ha * self.plot.world.cell_m**2 / HECTARE_M2

    def _weight(self, places: Places) -> np.ndarray:
        return weight(self.entry, places, self.mask, self.entry.slug)

    def _maps(self, former: Sown | None, where: np.ndarray) -> list[np.ndarray]:
        """Return the maps of `Sown`, worked out on the samples of `where`."""
        entry, world, grid = self.entry, self.plot.world, self.plot.world.period
        found = [np.zeros(grid.shape, each) for each in (np.uint8, _F, bool)]
        if not entry.is_sown and entry.slug not in SOWN:
            return found
        rows, columns = (np.flatnonzero(where.any(axis=axis)) for axis in (1, 0))
        tile = Tile(grid, *(range(e[0], e[-1] + 1) for e in (rows, columns))).grown(1)
        maps = _Window(self.plot.arrays, tile)
        window = world.surroundings.window(grid, *tile.spans, maps)
        free = room(entry, grid.cell_m, maps)
        share = free * self._weight(window) * (maps["slope"] <= self._population.steepest_degrees)
        possible = maximum_filter_3x3(free > 0, NO_WRAP)
        if entry.is_sown:
            possible &= may_hold_nearby(entry, window, self.mask)
        own = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        parts = abundance_within(entry, window, share), share, possible
        if former:
            found = [
                each.copy() for each in (former.abundance, former.suitability, former.possible)
            ]
        for whole, part in zip(found, parts, strict=True):
            np.copyto(whole[own], part[1:-1, 1:-1], where=where[own])
        return found

    def _holding(
        self, x: np.ndarray, y: np.ndarray, z: np.ndarray, slope: np.ndarray
    ) -> np.ndarray:
        """Return the rules' weight for plants at these heights, on triangles of this slope.

        It is 0 unless the ranges also hold on that triangle and at the nearest sample.
        """
        world = self.plot.world
        around, maps = world.surroundings, world.arrays
        nearest = {n: sample(maps[n], world.period, x, y) for n in ("slope", "moisture", "forest")}
        gentlest, steepest = self.entry.slope_degrees
        holds = within_ranges(
            self.entry, around.points(x, y, {"height": z, **nearest}), but=DISTANCES
        )
        holds &= (slope >= gentlest) & (slope <= steepest)
        found = np.zeros(len(x), _F)
        found[holds] = self._weight(around.points(x[holds], y[holds], {"height": z[holds]}))
        return found

    def _thinned(self) -> np.ndarray:
        """Return those of the species' usual plants that the rules let stay."""
        rows = self.plot.arrays.get(f"scatter.{self.entry.slug}", np.empty((0, 5), _F))
        x, y, z = rows[:, :3].T.copy()
        allowed = self._holding(x, y, z, self.plot.footing.ground(x, y)[1])
        # With x and y swapped, the draw is not the one by which edits thin the same plants.
        rows = rows[chance(np.c_[y, x]) < allowed]
        rows[:, 4] *= _F(self.entry.size)
        return rows

    def _crowding(self, share: float) -> tuple[float, float, float, float]:
        """Return a cluster's spread and size, a plant's radius at scale 1, and the oversampling.

        The radius shrinks as far as the density needs. Of random discs whose exclusion zones would
        cover the share c of the ground, 1 in 1 + c / 2 + c^2 / 3 finds room.
        """
        population, settings = self._population, self.plot.world.recipe.section("scatter")
        spread_m, members = cluster_shape(population.traits, settings.clustering, share)
        spread_m *= population.size
        per_m2 = share * self.peak_per_ha / HECTARE_M2 + (members - 1) / (4 * math.pi * spread_m**2)
        usual_m = population.traits.exclusion_radius_m * settings.spacing * population.size
        radius_m = min(usual_m, math.sqrt(1 / (4 * math.pi * per_m2)))
        cover = 4 * math.pi * radius_m * radius_m * per_m2
        return spread_m, members, radius_m / population.size, 1 + cover / 2 + cover * cover / 3

    def _new_plants(
        self, possible: np.ndarray, where: np.ndarray, share: float, staying: np.ndarray
    ) -> np.ndarray:
        """Return x, y, z, yaw, scale and rank of the plants on `where`, in the order of rank."""
        entry, population, plot = self.entry, self._population, self.plot
        world, grid, traits = plot.world, plot.world.period, population.traits
        if not share * self._per_sample:
            return np.empty((0, 6), _F)
        spread_m, members, radius_m, surplus = self._crowding(share)
        expected = possible & maximum_filter_3x3(where, grid.wrap)
        seed = derive_seed(seed_of(SCATTER, world.recipe), f"listed {entry.slug}")
        gain, most = _F(1), 1
        if entry.slope_degrees != SpeciesEntry.slope_degrees and not world.low_poly:
            within = _triangles_within(plot.arrays["height"], grid, entry.slope_degrees)
            gain, most = 1 / within.clip(1 / _MOST_GAIN), _MOST_GAIN
        per_sample = _F(surplus * share * self._per_sample * most)
        points = thomas_process(expected * per_sample, grid, spread_m, members, seed)
        free = room(entry, grid.cell_m, plot.arrays) * where
        wanted = sample(free * (gain / _F(most)), grid, points.x, points.y)
        own = np.flatnonzero(points.rank < wanted)
        x, y, rank, uniform, normal = (each[own] for each in points)
        scale = uneven_scales(traits, world.low_poly, normal) * _F(population.size)
        z, slope, fits = plot.footing.stand(traits, x, y, scale, population.steepest_degrees)
        rows = np.column_stack([x, y, z, uniform * _F(2 * np.pi), scale, rank / wanted[own]])[fits]
        allowed = self._holding(x[fits], y[fits], z[fits], slope[fits])
        rows, allowed = rows[is_kept := rows[:, 5] < allowed], allowed[is_kept]
        rows[:, 5] /= allowed
        if traits.storey == Storey.CANOPY:
            # Trees are smaller where they thin out.
            rows[:, 4] *= _F(0.7) + _F(0.3) * allowed * sample(free, grid, *rows.T[:2])
        if world.unedited:
            like = population.like if population.like in SPECIES else habitat_giver(entry)
            rows = cleared({like: rows}, world.arrays, world.land.arrays, grid)[like]
        discs = np.c_[rows[:, :2], rows[:, 4] * _F(_BETWEEN_SPECIES * radius_m)]
        rows = rows[~near_any(grid, discs, plot.obstacles(but=entry.slug))]
        rows = rows[rows[:, 5].argsort(kind="stable")]
        radii = [each[:, 4] * _F(radius_m) for each in (staying, rows)]
        widest_m = max(float(each.max(initial=0)) for each in radii)
        spacing = SpacingGrid(grid, len(staying) + len(rows), widest_m)
        spacing.place(staying[:, :2], radii[0])
        return rows[spacing.admit(rows[:, :2], radii[1], len(rows))]

    def _affordable(self, suitability: np.ndarray, possible: np.ndarray) -> float:
        """Return the share of the density that the limit allows, which may be above 1."""
        limit = self.plot.world.recipe["scatter.limit"]
        tries = max(_CANDIDATES, _CANDIDATES_PER_LIMIT * limit)
        wanted, tried = portable.total(suitability), np.count_nonzero(possible)
        return min(limit / max(wanted, 1e-9), tries / max(tried, 1)) / max(self._per_sample, 1e-12)

    def everywhere(self) -> Sown:
        """Return the entry's plants on the whole map."""
        everywhere = np.ones(self.plot.world.period.shape, bool)
        abundance, suitability, possible = self._maps(None, everywhere)
        if not self.entry.is_sown:
            return Sown(self._thinned(), abundance, suitability, possible)
        share = min(self._affordable(suitability, possible), 1)
        rows = self._new_plants(possible, everywhere, share, np.empty((0, 5), _F))
        limit = self.plot.world.recipe["scatter.limit"]
        last_rank = float(rows[limit, 5]) if len(rows) > limit else 1
        rows = rows[rows[:, 5] < last_rank, :5]
        # Neighbours in the array are neighbours on the map, so it compresses better.
        rows = rows[(rows[:, 1] // 64).astype(np.int32).argsort(kind="stable")]
        return Sown(rows, abundance, suitability, possible, share, last_rank)

    def again(self, former: Sown, changed: np.ndarray) -> Sown:
        """Return what `former` becomes when local edits have changed some samples."""
        if not changed.any():
            return former if self.entry.is_sown else former._replace(rows=self._thinned())
        abundance, suitability, possible = self._maps(former, changed)
        found = former._replace(abundance=abundance, suitability=suitability, possible=possible)
        if not self.entry.is_sown:
            return found._replace(rows=self._thinned())
        if former.share > _OVERRUN * self._affordable(suitability, possible):
            return self.everywhere()
        grid = self.plot.world.period
        staying = former.rows[~sample(changed, grid, *former.rows[:, :2].T)]
        # A cell at the rim has corners that have not changed.
        near = possible | maximum_filter_3x3(possible & changed, grid.wrap)
        rows = self._new_plants(near, changed, former.share, staying)
        return found._replace(rows=np.r_[staying, rows[rows[:, 5] < former.last_rank, :5]])
