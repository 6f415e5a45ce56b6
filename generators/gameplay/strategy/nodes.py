"""Places resource nodes and herds: the same number in each home, and the rest outside them."""

import numpy as np

from ...algorithms.planar.distances import distance
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...core.stage import Arrays, Stage, any_of
from ...schema.play_kinds import Resource, Site
from ...schema.play_tables import FACTIONS, MIGRATIONS, PROVINCES, SITES
from ..common.siting import LATE_READS, Siting
from ..common.strategy_settings import ResourceSettings
from ..sites.settings import SiteSettings
from .herds import migrations, rangeland
from .provinces import PROVINCE_MAPS, province_field

_NODES = tuple(each for each in Resource if each != Resource.ANIMAL)


def _habitat(resource: Resource, siting: Siting) -> np.ndarray:
    """Return each planning sample's relative chance of holding a node of this resource."""
    trees, mild = (siting.pick(siting.arrays[name]) for name in ("forest", "temperature"))
    mild, hilly = smoothstep(-4, 6, mild), smoothstep(0.05, 0.35, siting.steepness)
    match resource:
        case Resource.GRASS | Resource.ANIMAL:
            return mild * (1 - trees) * (siting.levelness**2) ** 2
        case Resource.BUSH:
            return mild * (0.2 + 4 * trees * (1 - trees)) * siting.levelness**2
        case Resource.TREE:
            return mild * (0.1 + trees) * siting.levelness**2
    return (0.15 + hilly) * siting.levelness * (1.1 - trees)


class _ResourcePlacer:
    """Places one type of resource."""

    def __init__(self, resource: Resource, settings: ResourceSettings, siting: Siting) -> None:
        self._resource, self._siting, arrays = resource, siting, siting.arrays
        names = (province_field(resource, layer) for layer in range(1 + settings.twice))
        self._provinces = np.stack([siting.pick(arrays[name]).ravel() for name in names])
        # Weighted sampling without replacement: rank by weight over an exponential variate.
        chance = 1e-9 - portable.log(1 - siting.random.random(siting.grid.shape, np.float32))
        self._ranked = siting.ranked(resource.site, (_habitat(resource, siting) + 1e-3) / chance)

    def _add(self, spots: np.ndarray, layers: np.ndarray) -> np.ndarray:
        siting, province = self._siting, self._provinces[layers, spots].astype(int) - 1
        columns = {"variant": PROVINCES.read(siting.arrays).variant[province], "owner": province}
        return siting.add(self._resource.site, siting.places.flat[spots], **columns)

    def place_in_homes(self, homes: np.ndarray, radii_m: np.ndarray, count: int) -> None:
        """Add `count` nodes to each home. `homes` holds each sample's faction, from 1."""
        siting, homes, found = self._siting, homes.ravel()[self._ranked], [np.empty(0, int)]
        for number, home_m in enumerate(radii_m.tolist()):
            own = self._ranked[homes == number + 1]
            spots = siting.claim(self._resource.site, own, count, home_m / (1 + count))
            what = f"{self._resource.key} nodes in the home of faction {number}"
            found.append(siting.require(spots, count, what, "resources.home_nodes"))
        spots = np.concatenate(found)
        self._add(spots, np.arange(len(spots)) % max(count, 1) % len(self._provinces))

    def place_outside_homes(self, where: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Add `count` sites within the mask `where`, with one in each province if possible.

        Return their flat indices, and their rows in `SITES`.
        """
        siting, kind = self._siting, self._resource.site
        ranked = self._ranked[where.ravel()[self._ranked]]
        spots: list[int] = []
        layers: list[int] = []
        for layer, field in enumerate(self._provinces.take(ranked, axis=1)):
            for province in np.flatnonzero(np.bincount(field)):
                first = siting.claim(kind, ranked[field == province], int(len(spots) < count))
                spots, layers = [*spots, *first], layers + [layer] * len(first)
        apart_m = 0.35 * siting.grid.cell_m * float(np.sqrt(len(ranked) / max(count, 1)))
        rest = siting.claim(kind, ranked, count - len(spots), apart_m)
        found, turns = np.array([*spots, *rest], int), np.arange(len(rest)) % len(self._provinces)
        setting = "herds" if kind == Site.HERD else "nodes"
        what = f"{self._resource.key} {setting} outside the homes"
        siting.require(found, count, what, f"resources.{setting}")
        return found, self._add(found, np.array([*layers, *turns], int))


def _run(
    settings: ResourceSettings, site: SiteSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    found: dict[str, np.ndarray] = {}
    siting, factions = Siting(grid, arrays, seed, site.size), FACTIONS.read(arrays)
    homes, outside = np.zeros(siting.grid.shape, int), np.ones(siting.grid.shape, bool)
    for number, faction in enumerate(factions, start=1):
        start = siting.sites()[int(faction.site)]
        reach = distance(siting.places, complex(start.x, start.y), grid) / faction.home_m
        # Nothing lies on a home's rim, where rounding would decide whose it is.
        homes[reach < 0.99], outside[reach < 1.01] = number, False
    for resource in _NODES:
        placer = _ResourcePlacer(resource, settings, siting)
        placer.place_in_homes(homes, factions.home_m, settings.home_nodes)
        placer.place_outside_homes(outside, settings.nodes)
    if settings.herds:
        passable, placer = rangeland(siting), _ResourcePlacer(Resource.ANIMAL, settings, siting)
        spots, rows = placer.place_outside_homes(outside & passable, settings.herds)
        found |= MIGRATIONS.to_arrays(migrations(siting, spots, passable), herd=rows)
    sites = siting.sites()
    nodes = sites[sites.kind >= Site.GRASS_NODE]
    owners = homes.flat[siting.index(nodes.x + 1j * nodes.y)]
    factions.resources = np.bincount(owners, minlength=len(factions) + 1)[1:]
    return found | {SITES.name: siting.table(), FACTIONS.name: FACTIONS.from_records(factions)}


RESOURCE_NODES = Stage(
    id="resources.nodes",
    label="Resources",
    seed_key="resources",
    run=_run,
    settings=(ResourceSettings, SiteSettings.only("size")),
    reads=(*LATE_READS, *PROVINCE_MAPS, "temperature", PROVINCES.name),
    updates=(SITES.name, FACTIONS.name),
    creates=MIGRATIONS.fields,
    cost=12,
    switch=any_of("resources.provinces"),
)
