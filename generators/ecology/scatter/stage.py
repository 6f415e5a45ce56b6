"""The scatter stage: places plants and rocks on dry ground, in clusters and without overlaps.

A plant's place, yaw and size are hashes of the seed, its species and its block (see clusters.py),
whatever the resolution. Candidates are tried in the order of their rank until the species has its
share of `limit`, so a change of the land or of the limit only adds and removes some.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...core import portable
from ...core.fields import Field
from ...core.grid import Grid, sample
from ...core.seeds import derive_seed
from ...core.stage import Arrays, Stage
from ...core.strips import is_large
from ...schema.caves import CHANGE, ROCK, SAND, TRIANGLES, VERTICES
from ...schema.low_poly import is_low_poly
from ...schema.species import MAX_SCALE_SIGMAS, SOWN, Species, Storey
from .boulders import quota_of
from .clusters import thomas_process
from .footing import Footing
from .habitats import ABUNDANCE_PEAK, READS, abundance, densities, meadow_patches, shore_belt
from .settings import ScatterSettings
from .spacing import SpacingGrid

HECTARE_M2 = 10_000
# Shares of `limit`: what each vegetation layer is guaranteed, and the most that it may take.
_ASSURED = {Storey.CANOPY: 0.8, Storey.UNDERGROWTH: 0.15, Storey.HERBS: 0.05}
_AT_MOST = {Storey.CANOPY: 1, Storey.UNDERGROWTH: 1, Storey.HERBS: 0.1}
# The factor by which candidates are oversampled, since water, slopes and spacing reject some. Trees
# get up to the second number more, since spacing rejects more in a dense forest.
_OVERSAMPLING, _TREE_OVERSAMPLING = 1.3, 0.6
# The limit shrinks clusters down to this size, and beyond that makes them fewer.
_FEWEST_MEMBERS = 4
# The scale of herbs in a low-poly world. At life size they would vanish on its large facets.
_LOW_POLY_HERBS = 2


def quotas_of(wanted: dict[str, float], limit: int) -> dict[str, float]:
    """Divide `limit` among the species. Trees have priority, because they show from afar."""
    totals = dict.fromkeys(Storey, 0.0)
    for name, count in wanted.items():
        totals[SOWN[name].storey] += count
    granted = {each: min(totals[each], _ASSURED[each] * limit) for each in Storey}
    for each in Storey:
        spare = max(limit - sum(granted.values()), 0)
        granted[each] = min(granted[each] + spare, totals[each], _AT_MOST[each] * limit)
    shares = {each: granted[each] / max(totals[each], 1e-9) for each in Storey}
    quotas = {name: count * shares[SOWN[name].storey] for name, count in wanted.items()}
    # Give herbs equal shares (max-min fairness). In proportion, grass would take nearly everything.
    herbs = [name for name in wanted if SOWN[name].storey == Storey.HERBS]
    left = granted[Storey.HERBS]
    for taken, name in enumerate(sorted(herbs, key=wanted.__getitem__)):
        quotas[name] = min(wanted[name], max(left, 0) / (len(herbs) - taken))
        left -= quotas[name]
    return quotas


def cluster_shape(species: Species, clustering: float, share: float) -> tuple[float, float]:
    """Return the spread in metres at scale 1, and the mean size, of a species' clusters.

    `share` is the part of its full density that the limit allows.
    """
    members = 1 + clustering * (species.cluster_size - 1)
    return species.cluster_sigma_m, max(members * share, min(members, _FEWEST_MEMBERS))


def uneven_scales(species: Species, low_poly: bool, normal: np.ndarray) -> np.ndarray:
    """Return log-normal scales for a species' instances."""
    deviates = normal.clip(-MAX_SCALE_SIGMAS, MAX_SCALE_SIGMAS)
    scale = portable.exp(np.float32(species.unevenness) * deviates)
    return scale * _LOW_POLY_HERBS if low_poly and species.storey == Storey.HERBS else scale


def scales_of(name: str, place: tuple, arrays: Arrays, normal: np.ndarray) -> np.ndarray:
    """Return the scales of a species' instances in its habitat. `place` is (grid, x, y)."""
    scale = uneven_scales(SOWN[name], is_low_poly(arrays), normal)
    if SOWN[name].storey == Storey.CANOPY:
        # Trees are smaller at the forest's edge, and stunted at the tree line.
        forest, vigour = (sample(arrays[each], *place) for each in ("forest", "work.vigour"))
        scale *= (0.78 + 0.22 * forest) * (0.6 + 0.4 * vigour)
    return scale


def _density_maps(
    settings: ScatterSettings, grid: Grid, seed: int, arrays: Arrays
) -> Callable[[str], np.ndarray]:
    """Return a function from a species to its density map.

    A large world computes each on demand, to save memory.
    """
    shore = grid.lazy_resample(shore_belt(grid, arrays))
    fields = {**arrays, **meadow_patches(grid, seed), "shore": shore}
    maps = partial(densities, settings, grid.cell_m, fields, grid.lazy_resample)
    if is_large(grid.shape):
        return lambda name: maps([name])[name]
    return maps([*SOWN]).__getitem__


def _summarise_density(density: np.ndarray) -> tuple[float, float, np.ndarray]:
    """Return a density map's sum, its peak and its `abundance`."""
    peak = float(density.max())
    return float(density.sum(dtype=float)), peak, abundance(density, peak)


def _run(settings: ScatterSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    density_of, hectares = _density_maps(settings, grid, seed, arrays), grid.cell_m**2 / HECTARE_M2
    summaries = {name: _summarise_density(density_of(name)) for name in SOWN}
    wanted = {name: hectares * total for name, (total, _, _) in summaries.items()}
    quotas = quotas_of(wanted, settings.limit - quota_of(settings.limit))
    footing = Footing(grid, arrays)

    def candidates(name: str) -> np.ndarray:
        """Return rows of x, y, z, yaw, scale and rank."""
        species, share = SOWN[name], quotas[name] / wanted[name]
        surplus = _OVERSAMPLING + _TREE_OVERSAMPLING * share * (species.storey == Storey.CANOPY)
        expected = density_of(name) * np.float32(surplus * share * hectares)
        spread_m, members = cluster_shape(species, settings.clustering, share)
        points = thomas_process(
            expected, grid, spread_m * settings.size, members, derive_seed(seed, name)
        )
        x, y = points.x, points.y
        scale = scales_of(name, (grid, x, y), arrays, points.normal) * np.float32(settings.size)
        z, _, fits = footing.stand(species, x, y, scale, settings.slope_degrees)
        yaw = points.uniform * np.float32(2 * np.pi)
        return np.column_stack([x, y, z, yaw, scale, points.rank])[fits]

    rows = {
        name: candidates(name) if quotas[name] else np.empty((0, 6), np.float32) for name in SOWN
    }
    radii = {
        n: rows[n][:, 4] * np.float32(SOWN[n].exclusion_radius_m * settings.spacing) for n in SOWN
    }
    widest_m = max(float(each.max(initial=0)) for each in radii.values())
    spacing, written, table = SpacingGrid(grid, sum(map(len, rows.values())), widest_m), {}, []
    # Round the cumulative sum, so that the rounded quotas still add up to the limit.
    counts = np.diff(np.floor(np.cumsum([0, *quotas.values()]) + 1e-3).astype(int))
    for name, count in zip(SOWN, counts, strict=True):
        # Sorting by 16 bits of the rank is a radix sort, which is several times faster.
        order = (rows[name][:, 5] * np.float32(2**16 - 1)).astype(np.uint16).argsort(kind="stable")
        kept = np.sort(order[spacing.admit(rows[name][order, :2], radii[name][order], count)])
        _, peak, levels = summaries[name]
        written[f"scatter.{name}"] = rows[name][:, :5].take(kept, axis=0)
        written[f"abundance.{name}"] = levels
        table.append((peak, quotas[name] / wanted[name] if wanted[name] else 1))
    return {**written, "abundance.table": np.array(table, np.float32)}


_INSTANCES = "Rows of x, y and z in metres, yaw in radians, and scale"
_ABUNDANCE = f"The density before the limit: `peak * (value / {ABUNDANCE_PEAK})²` per hectare"
SCATTER = Stage(
    id="scatter",
    label="Plants and rocks",
    seed_key="scatter",
    run=_run,
    settings=(ScatterSettings.without("needles", "leaves", "nearby"),),
    reads=(
        *("height", "water_level", "mesh.vertices", "coarse.flora", "coarse.beach_flora", *READS),
        *(VERTICES, TRIANGLES, CHANGE, ROCK, SAND),
    ),
    creates=(
        *(Field(f"scatter.{name}", _INSTANCES, shape=(None, 5)) for name in SOWN),
        *(Field(f"abundance.{name}", _ABUNDANCE, dtype=np.uint8) for name in SOWN),
        Field(
            "abundance.table",
            "For each species: its peak density per hectare, and the share that the limit allows",
            shape=(None, 2),
        ),
    ),
    cost=20,
)
