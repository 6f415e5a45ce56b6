"""The plants of an edit's area. Those that still suit their place stay, and follow the ground.

Where a species' density has fallen from d0 to d1, a plant stays with the chance d1 / d0, by a hash
of its place. Where it has risen, the candidates that d1 would give and d0 would not are added.
Boulders go where the ground has moved, and those that fall there from its cliffs take their place.
"""

import numpy as np

from ..algorithms.mesh.surface import Lattice
from ..algorithms.planar.polylines import sample_at, wrap_onto_map
from ..core import portable
from ..core.seeds import derive_seed
from ..core.stage import Arrays
from ..ecology.scatter import boulders, rockfall
from ..ecology.scatter.clusters import thomas_process
from ..ecology.scatter.habitats import ABUNDANCE_PEAK
from ..ecology.scatter.settings import ScatterSettings
from ..ecology.scatter.spacing import SpacingGrid
from ..ecology.scatter.stage import HECTARE_M2, SCATTER, cluster_shape, quotas_of, scales_of
from ..pipeline.surface import seed_of
from ..pipeline.tiles.context import Context
from ..schema.caves import HOLES
from ..schema.species import BOULDER, SOWN, SPECIES
from .area import Area
from .draft import Draft, Maps
from .relief import Relief

# Candidates for each plant that is wanted, since slopes and spacing reject some.
_SURPLUS = 1.15
# Boulders stay on ground that has moved by less than this.
_SETTLING_M = 0.5
_F = np.float32


def abundance_table(settings: ScatterSettings, table: np.ndarray) -> np.ndarray:
    """Return a base's `abundance.table`, with a peak and a share for the species that it lacks."""
    filled, storeys = table.copy(), np.array([each.storey.value for each in SOWN.values()])
    for row, species in zip(filled, SOWN.values(), strict=False):
        if row[0] <= 1e-9:
            row[:] = (
                getattr(settings, species.amount),
                table[storeys == species.storey.value, 1].min(),
            )
    return filled


def chance(rows: np.ndarray) -> np.ndarray:
    """Return a number from 0 to 1 for each plant, which depends on its place alone."""
    x, y = np.ascontiguousarray(rows[:, :2].T).view(np.uint32)
    bits = x * np.uint32(0x9E3779B1) + y * np.uint32(0x85EBCA6B)
    return ((bits ^ (bits >> np.uint32(15))) * np.uint32(0x2C1B3C6D) >> np.uint32(8)) / 2**24


class _Planting:
    def __init__(
        self,
        context: Context,
        area: Area,
        reach: np.ndarray,
        old: Maps,
        maps: Arrays,
        ground: Relief,
    ) -> None:
        self._context, self._area, self._reach, self._maps = context, area, reach, maps
        self._settings, self._ground = context.recipe.section("scatter"), ground
        self._water = Lattice(area.own.wrap.close(maps["water_level"]), area.own.cell_m)
        # Each species writes over the last one's.
        self._expected = np.zeros(area.grid.closed().shape, _F)
        self._disturbed = area.widened(
            (maps["height"] != old["height"]) | (maps["water_kind"] != old["water_kind"])
        )

    def _is_over_cave(self, rows: np.ndarray) -> np.ndarray:
        if (holes := self._context.arrays.get(HOLES)) is None:
            return np.zeros(len(rows), bool)
        cells = (rows[:, 1::-1] // self._area.grid.cell_m).astype(int)
        return holes[tuple(cells.clip(0, np.subtract(holes.shape, 1)).T)] > 0

    def _fits(self, name: str, places: np.ndarray, z: np.ndarray, slope: np.ndarray) -> np.ndarray:
        is_dry = sample_at(self._maps["water_depth"], self._area.own, places) == 0
        is_dry &= z > self._water.heights(places.real, places.imag) + SPECIES[name].freeboard_m
        return is_dry & (slope <= self._settings.slope_degrees)

    def survivors(
        self, name: str, rows: np.ndarray, places: np.ndarray, kept: np.ndarray
    ) -> np.ndarray:
        """Return the plants that stay. `kept` is a map of their chance."""
        grid, rows = self._area.own, rows.copy()
        z, slope, rise = self._ground.at(places)
        is_disturbed = sample_at(self._disturbed, grid, places)
        stood = np.where(self._is_over_cave(rows), rows[:, 2] + rise, z)
        rows[:, 2] = np.where(is_disturbed & (rise != 0), stood, rows[:, 2])
        fits = ~is_disturbed | self._fits(name, places, rows[:, 2], slope)
        return rows[fits & (chance(rows) < sample_at(kept, grid, places))]

    def newcomers(
        self, name: str, density: np.ndarray, former: np.ndarray, share: float
    ) -> np.ndarray:
        """Return the candidates for a rise in density, the likeliest first."""
        area, settings, maps = self._area, self._settings, self._maps
        is_denser = density > former
        if not (share and is_denser.any()):
            return np.empty((0, 5), _F)
        per_sample = _F(_SURPLUS * share * area.grid.cell_m**2 / HECTARE_M2)
        seed = derive_seed(seed_of(SCATTER, self._context.recipe), f"{name} added")
        expected = self._expected
        expected[np.ix_(*area.index)] = area.widened(is_denser) * density * per_sample
        area.grid.wrap.repeat_edges(expected)
        spread_m, members = cluster_shape(SOWN[name], settings.clustering, share)
        clusters = spread_m * settings.size, members
        points = thomas_process(expected, area.grid, *clusters, seed, area.index)
        inside, places = area.locate(np.c_[points.x, points.y])
        x, y, rank, uniform, normal = (each[inside] for each in points)
        z, slope, _ = self._ground.at(places)
        scale = scales_of(name, (area.own, places.real, places.imag), maps, normal) * _F(
            settings.size
        )
        rows = np.column_stack([x, y, z, uniform * _F(2 * np.pi), scale]).astype(_F)
        now, before, may_change = (
            sample_at(e, area.own, places) for e in (density, former, self._reach)
        )
        fits = may_change & (rank * now > before) & self._fits(name, places, z, slope)
        if "work.clearance" in maps:
            room_m = sample_at(maps["work.clearance"], area.own, places)
            fits &= room_m > SOWN[name].exclusion_radius_m * scale
        fits &= ~self._is_over_cave(rows)
        return rows[fits][rank[fits].argsort(kind="stable")]

    def _may_lie(self, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
        maps, base = dict(self._maps), self._context.arrays
        if boulders.MASK in base:
            maps[boulders.MASK] = self._area.take(base[boulders.MASK])
        return boulders.may_lie(maps, self._area.own, np.c_[places.real, places.imag], rows)

    def unmoved_boulders(self, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Return the boulders that stay."""
        stays = (abs(self._ground.at(places)[2]) < _SETTLING_M) & self._may_lie(rows, places)
        return self.survivors(BOULDER, rows[stays], places[stays], np.ones(self._area.shape))

    def fallen_boulders(self) -> np.ndarray:
        """Return the boulders that come to rest on ground that has moved, the largest first."""
        area, scatter, maps, recipe = self._area, self._settings, self._maps, self._context.recipe
        settings, quota = recipe.section("boulders"), boulders.quota_of(scatter.limit)
        shed = rockfall.shedding(settings, maps["slope"], area.grid.cell_m)
        shed *= maps["water_depth"] == 0
        if not (quota and shed.any() and self._disturbed.any()):
            return np.empty((0, 5), _F)
        share = min(quota / portable.total(shed), 1)
        # If the limit has left out the base's small boulders, it does so here too.
        if len(scales := self._context.arrays[f"scatter.{BOULDER}"][:, 4]) > quota / 2:
            smallest_m = float(scales.min()) * boulders.WIDTH_M / scatter.size
            share = min(share, rockfall.share_above(settings, smallest_m))
        self._expected[np.ix_(*area.index)] = shed * _F(share)
        area.grid.wrap.repeat_edges(self._expected)
        seed = seed_of(boulders.BOULDERS, recipe)
        points = boulders.sources_of(self._expected, area.grid, seed, area.index)
        inside, sources = area.locate(np.c_[points.x, points.y])
        width_m = rockfall.widths_m(settings, points, share)[inside]
        land = maps["height"], area.own
        resting, own = rockfall.run_out(
            settings, *land, np.c_[sources.real, sources.imag], width_m, scatter.slope_degrees
        )
        places = own[:, 0].astype(float) + 1j * own[:, 1]
        z, slope, rise = self._ground.at(places)
        on_map = wrap_onto_map(places + area.corner, area.grid)
        yaw = rockfall.yaws(*land, own, points.uniform[inside][resting])
        scale = width_m[resting] * (scatter.size / boulders.WIDTH_M)
        rows = np.column_stack([on_map.real, on_map.imag, z, yaw, scale]).astype(_F)
        fits = (abs(rise) >= _SETTLING_M) & sample_at(self._reach, area.own, places)
        fits &= self._fits(BOULDER, places, z, slope) & self._may_lie(rows, places)
        rows = rows[fits & ~self._is_over_cave(rows)]
        return rows[np.argsort(-rows[:, 4], kind="stable")]


def _spaced(
    settings: ScatterSettings, area: Area, staying: Arrays, coming: Arrays
) -> dict[str, np.ndarray]:
    """Return the plants that stay, and those of the newcomers that have room."""

    def radii(name: str, rows: np.ndarray) -> np.ndarray:
        return rows[:, 4] * _F(SPECIES[name].exclusion_radius_m * settings.spacing)

    both = [(name, each[name]) for each in (staying, coming) for name in each]
    widest_m = max(float(radii(*each).max(initial=0)) for each in both)
    spacing = SpacingGrid(area.grid, sum(len(rows) for _, rows in both), widest_m)
    for name, rows in staying.items():
        spacing.admit(rows[:, :2], radii(name, rows), len(rows))
    return {
        name: np.r_[staying[name], rows[spacing.admit(rows[:, :2], radii(name, rows), len(rows))]]
        for name, rows in coming.items()
    }


def replanted(
    context: Context,
    draft: Draft,
    area: Area,
    reach: np.ndarray,
    maps: Arrays,
    densities: Arrays,
    ground: Relief,
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Return the plants on the samples of `reach`, and the maps of abundance."""
    settings, old = context.recipe.section("scatter"), Maps(draft.maps, area)
    table = abundance_table(settings, context.arrays["abundance.table"])
    planting = _Planting(context, area, reach, old, maps, ground)
    found, formers, news = {}, {}, {}
    for name, (peak, _) in zip(SOWN, table.tolist(), strict=False):
        # Both are rounded as `abundance` is, so that a density that is the same compares equal.
        step, former = _F(peak / ABUNDANCE_PEAK**2), old[f"work.abundance.{name}"].astype(_F)
        levels = np.floor(np.sqrt(densities[name] / step) + _F(0.5)) if peak else former
        found[f"work.abundance.{name}"] = levels = np.where(reach, levels, former)
        found[f"abundance.{name}"] = levels.clip(max=ABUNDANCE_PEAK).astype(np.uint8)
        formers[name], news[name] = former * former * step, levels * levels * step
    hectares = area.grid.cell_m**2 / HECTARE_M2
    wanted = {n: hectares * float((news[n] - formers[n]).clip(0).sum(dtype=float)) for n in news}
    quotas, staying, coming = quotas_of(wanted, settings.limit), {}, {}
    for name, (_, share) in zip(news, table.tolist(), strict=False):
        own, places = draft.plants_on(name, area, reach)
        kept = (news[name] + _F(1e-9)) / (formers[name] + _F(1e-9))
        staying[name] = planting.survivors(name, draft.plants[name][own], places, kept)
        share = min(share, quotas[name] / wanted[name]) if wanted[name] else 0
        coming[name] = planting.newcomers(name, news[name], formers[name], share)
    # A base from an earlier release has no boulders.
    if BOULDER in draft.plants:
        own, places = draft.plants_on(BOULDER, area, reach)
        staying[BOULDER] = planting.unmoved_boulders(draft.plants[BOULDER][own], places)
        coming[BOULDER] = planting.fallen_boulders()
    return _spaced(settings, area, staying, coming), found
