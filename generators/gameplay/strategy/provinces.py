"""For each type of resource, groups the cells into a few provinces with a variant each."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...algorithms.planar.distances import distance
from ...core.errors import OrogenError
from ...core.fields import Field
from ...core.grid import Grid
from ...core.seeds import derive_seed
from ...core.stage import Arrays, Stage, any_of
from ...schema.play_kinds import VARIANTS, Resource
from ...schema.play_tables import CELLS, PROVINCES
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid
from ..common.strategy_settings import ResourceSettings
from ..common.walking_settings import WalkingSettings
from ..regions.layout import lloyd_relaxation
from .cells import mean_by_cell

# The weight of randomness against climate in the choice of a variant.
_CHANCE = 0.3


def province_field(resource: Resource, layer: int) -> str:
    """Return the name of the map of a resource's provinces. `layer` is 0 or 1.

    The map holds a row's number in `PROVINCES` plus 1, and 0 at sea.
    """
    return f"province_{resource.key}" + ("_2" if layer else "")


PROVINCE_MAPS = tuple(province_field(each, layer) for layer in range(2) for each in Resource)


def _run(
    settings: ResourceSettings, walking: WalkingSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    count, found = settings.provinces, {}
    plan, cells, layers = PlanningGrid(grid, arrays), CELLS.read(arrays), 1 + settings.twice
    land = plan.land if walking.ships else plan.mainland
    shares = mean_by_cell(plan.pick(arrays["cell"]), land & (plan.steepness < 0.6), len(cells))
    if len(used := np.flatnonzero(shares > 0.5)) < count:
        raise OrogenError(
            f"The land fills {len(used)} of the cells, too few for {count} provinces. Lower"
            " resources.provinces, raise cells.count, or make more land."
        )
    places, dry = cells.x + 1j * cells.y, arrays["water_kind"] != Water.SEA
    warmth = ((cells.temperature_c[used] - 2) / 24).clip(0, 1)
    rows: list[np.ndarray] = []
    for resource in Resource:
        random = np.random.default_rng(derive_seed(seed, resource.key))
        groups, centre_cells = [], []
        for _ in range(layers):
            # Relax only twice. With more rounds, all resources would converge on the same borders.
            centres = lloyd_relaxation(
                places[used], random.choice(places[used], count, replace=False), grid, 2
            )
            own = np.empty(count, int)
            for number, centre in enumerate(centres):
                free = np.setdiff1d(used, own[:number])
                own[number] = free[distance(places[free], complex(centre), grid).argmin()]
            groups.append(distance(places[:, None], places[own], grid).argmin(axis=1))
            centre_cells.append(cells[own])
        climates = np.concatenate([mean_by_cell(each[used], warmth, count) for each in groups])
        misfit = abs(climates[:, None] - [each.warmth for each in VARIANTS[resource]])
        # Give each province a different variant, so that the total mismatch in climate is least.
        _, variants = linear_sum_assignment(misfit + _CHANCE * random.random(misfit.shape))
        for layer, (group, seat) in enumerate(zip(groups, centre_cells, strict=True)):
            numbers = (group + count * len(rows) + 1).astype(np.uint8)
            found[province_field(resource, layer)] = numbers[arrays["cell"]] * dry
            columns = {"resource": resource, "layer": layer, "x": seat.x, "y": seat.y, "z": seat.z}
            rows.append(PROVINCES.rows(**columns, variant=variants.reshape(layers, -1)[layer]))
    return found | {PROVINCES.name: np.vstack(rows)}


_MEANING = "An index into `provinces` plus 1, or 0 at sea"
PROVINCE_STAGE = Stage(
    id="resources.provinces",
    label="Provinces",
    seed_key="resources",
    run=_run,
    settings=(ResourceSettings.only("provinces", "twice"), WalkingSettings.only("ships")),
    reads=("height", "water_depth", "water_kind", "cell", CELLS.name),
    creates=(
        *(Field(name, _MEANING, dtype=np.uint8, image="number") for name in PROVINCE_MAPS),
        *PROVINCES.fields,
    ),
    cost=6,
    switch=any_of("resources.provinces"),
)
