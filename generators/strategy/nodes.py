"""Places resource nodes and herds: the same number in each home, and the rest in between."""

from typing import Any

import numpy as np

from ..grid import Grid, smoothstep
from ..play.kinds import Resource, Site
from ..play.siting import READS, Siting
from ..play.survey import apart
from ..play.tables import FACTIONS, MIGRATIONS, PROVINCES, SITES
from ..stage import NOTHING, Arrays, Stage
from .herds import migrations, rangeland
from .provinces import FIELDS, province_field
from .settings import ResourceSettings

_NODES = tuple(each for each in Resource if each != Resource.ANIMAL)


def _habitat(resource: Resource, siting: Siting) -> np.ndarray:
    """Return how likely each place is to hold a node."""
    trees, mild = (siting.pick(siting.arrays[name]) for name in ("forest", "temperature"))
    mild, hilly = smoothstep(-4, 6, mild), smoothstep(0.05, 0.35, siting.steepness)
    match resource:
        case Resource.GRASS | Resource.ANIMAL:
            return mild * (1 - trees) * siting.level**4
        case Resource.BUSH:
            return mild * (0.2 + 4 * trees * (1 - trees)) * siting.level**2
        case Resource.TREE:
            return mild * (0.1 + trees) * siting.level**2
    return (0.15 + hilly) * siting.level * (1.1 - trees)


class _Sowing:
    def __init__(self, settings: ResourceSettings, siting: Siting) -> None:
        self.settings, self.siting = settings, siting
        self.factions, sites = FACTIONS.read(siting.arrays), SITES.read(siting.arrays)
        starts = sites[self.factions.site.astype(int)]
        self.starts, self.homes = starts.x + 1j * starts.y, []
        self.wilds = np.ones(siting.grid.shape, bool)
        for start, home_m in zip(self.starts, self.factions.home_m, strict=True):
            away_m = apart(siting.places, start, siting.fine)
            self.homes.append(away_m < 0.9 * home_m)
            self.wilds &= away_m > 1.01 * home_m

    def _add(self, resource: Resource, spots: np.ndarray, layers: np.ndarray) -> np.ndarray:
        siting = self.siting
        province = self._provinces(resource)[layers, spots].astype(int) - 1
        variant = PROVINCES.read(siting.arrays).variant[province]
        return siting.add(resource.site, siting.places.flat[spots], variant=variant, owner=province)

    def _provinces(self, resource: Resource) -> np.ndarray:
        names = (province_field(resource, layer) for layer in range(1 + self.settings.twice))
        return np.stack([self.siting.pick(self.siting.arrays[name]).ravel() for name in names])

    def _luck(self, resource: Resource) -> np.ndarray:
        """Return scores whose highest fall by chance, in proportion to the habitat."""
        chance = self.siting.random.standard_exponential(self.siting.grid.shape)
        return (_habitat(resource, self.siting) + 1e-3) / (chance + 1e-9)

    def at_home(self, resource: Resource) -> None:
        count, score = self.settings.home_nodes, self._luck(resource)
        for number, (home, home_m) in enumerate(zip(self.homes, self.factions.home_m, strict=True)):
            spots = self.siting.best(resource.site, score, home, count, home_m / (1 + count))
            what = f"{resource.key} nodes in the home of faction {number}"
            self.siting.require(spots, count, what, "resources.home_nodes")
            self._add(resource, spots, np.arange(count) % (1 + self.settings.twice))

    def in_the_wilds(self, resource: Resource, count: int, where: np.ndarray) -> tuple[Any, Any]:
        """Return the flat indices and the rows of the sites. Each province gets one, if it can."""
        siting, score, provinces = self.siting, self._luck(resource), self._provinces(resource)
        apart_m = 0.35 * siting.grid.cell_m * float(np.sqrt(siting.open.sum() / max(count, 1)))
        spots, layers = np.empty(0, int), np.empty(0, int)
        for layer, field in enumerate(provinces.reshape(-1, *score.shape)):
            for province in np.flatnonzero(np.bincount(field.ravel())[1:]) + 1:
                own = where & (field == province)
                spot = siting.best(resource.site, score, own, int(len(spots) < count), 0)
                spots, layers = np.r_[spots, spot], np.r_[layers, np.full(len(spot), layer)]
        rest = siting.best(resource.site, score, where, count - len(spots), apart_m)
        spots, layers = np.r_[spots, rest], np.r_[layers, np.arange(len(rest)) % len(provinces)]
        herds = resource == Resource.ANIMAL
        what, setting = ("herds", "herds") if herds else (f"{resource.key} nodes", "nodes")
        siting.require(spots, count, f"{what} outside the homes", f"resources.{setting}")
        return spots, self._add(resource, spots, layers)


def _run(settings: ResourceSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    found = {name: arrays[name] for name in (SITES.name, FACTIONS.name)}
    found |= dict.fromkeys(MIGRATIONS.names, NOTHING)
    if not settings.provinces:
        return found
    siting = Siting(grid, arrays, seed)
    sowing = _Sowing(settings, siting)
    for resource in _NODES:
        sowing.at_home(resource)
    if settings.herds:
        passable = rangeland(siting)
        spots, rows = sowing.in_the_wilds(Resource.ANIMAL, settings.herds, sowing.wilds & passable)
        found |= MIGRATIONS.written(migrations(siting, spots, passable), herd=rows)
    for resource in _NODES:
        sowing.in_the_wilds(resource, settings.nodes, sowing.wilds)
    sites, factions = SITES.read({SITES.name: siting.table()}), sowing.factions
    nodes = sites[sites.kind >= Site.GRASS_NODE]
    away_m = apart((nodes.x + 1j * nodes.y)[:, None], sowing.starts, grid)
    factions.resources = (away_m <= factions.home_m).sum(axis=0)
    return found | {SITES.name: siting.table(), FACTIONS.name: FACTIONS.stored(factions)}


NODES = Stage(
    "resources",
    ResourceSettings,
    (*READS, *FIELDS, "temperature", PROVINCES.name, FACTIONS.name),
    (SITES.name, FACTIONS.name, *MIGRATIONS.names),
    _run,
)
