"""Stands trees, bushes and rocks on dry ground that is not too steep."""

from dataclasses import dataclass

import numpy as np

from ..biomes.stage import BROADLEAF_FROM_C
from ..colour.stage import Band
from ..grid import Grid, sample, smoothstep
from ..mesh.surface import Lattice, surface_of
from ..seeds import derive
from ..settings import Settings, colour, degrees, integer, number
from ..stage import Arrays, Stage

SPECIES = ("conifer", "broadleaf", "bush", "rock")
_HECTARE_M2 = 10_000
_FREEBOARD_M = 0.3
_PER_HECTARE = {"unit": "per ha"}


@dataclass(frozen=True)
class ScatterSettings(Settings):
    section = "scatter"

    trees: float = number(170, 0, 5000, "Trees", "Trees in a hectare of forest", **_PER_HECTARE)
    bushes: float = number(
        45, 0, 5000, "Bushes", "Bushes in a hectare at the forest's edge", **_PER_HECTARE
    )
    rocks: float = number(
        14, 0, 5000, "Rocks", "Boulders in a hectare of bare ground", **_PER_HECTARE
    )
    size: float = number(1, 0.05, 100, "Size", "Scales all plants and rocks. 1 is life size")
    slope_degrees: float = degrees(40, 0, 60, "Steepest Ground", "Nothing stands on steeper land")
    limit: int = integer(
        300_000, 0, 5_000_000, "Limit", "A world that would hold more than this is thinned evenly"
    )
    needles: str = colour("#2c4526", "Needles", "The colour of conifers")
    leaves: str = colour("#4a652a", "Leaves", "The colour of broadleaf trees and bushes")


def _densities(settings: ScatterSettings, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return each species' number per hectare."""
    forest, band, temperature = arrays["forest"], arrays["band"], arrays["temperature"]
    green = band == Band.GREENERY
    trees = np.float32(settings.trees) * forest * green
    leafy = 0.85 * smoothstep(BROADLEAF_FROM_C - 3, BROADLEAF_FROM_C + 3, temperature)
    edge = (0.2 + 3.2 * forest * (1 - forest)) * smoothstep(-3, 3, temperature) * green
    bare = np.zeros(len(Band), np.float32)
    bare[[Band.ROCK, Band.SAND, Band.GREENERY]] = 1, 0.2, 0.1
    return {
        "conifer": trees * (1 - leafy),
        "broadleaf": trees * leafy,
        "bush": np.float32(settings.bushes) * edge,
        "rock": np.float32(settings.rocks) * bare[band],
    }


def _spots(expected: np.ndarray, grid: Grid, random: np.random.Generator) -> np.ndarray:
    """Return x and y of random points, as many around each sample as are expected there."""
    counts = (expected + random.random(grid.shape, np.float32)).astype(np.int32).ravel()
    cells = np.flatnonzero(counts)
    rows, columns = np.divmod(np.repeat(cells, counts[cells]), grid.columns)
    spots = np.stack([columns, rows]) + random.uniform(-0.49, 0.49, (2, len(rows)))
    for axis, period, wraps in zip(spots[::-1], grid.shape, grid.wrap, strict=True):
        if wraps:
            axis %= period
    spots = (spots * grid.cell_m).astype(np.float32)
    return spots[
        :, (spots > 0).all(axis=0) & (spots[0] < grid.width_m) & (spots[1] < grid.length_m)
    ]


def _run(settings: ScatterSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    gentle = arrays["slope"] <= settings.slope_degrees
    hectares = gentle * np.float32(grid.cell_m**2 / _HECTARE_M2)
    expected = {name: each * hectares for name, each in _densities(settings, arrays).items()}
    total = sum(float(each.sum()) for each in expected.values())
    thinning = np.float32(min(1, settings.limit / max(total, 1e-9)))
    surface, room = surface_of(grid, arrays), settings.limit
    water = Lattice(grid.wrap.close(arrays["water_level"]), grid.cell_m)
    placed = {}
    for name in SPECIES:
        random = np.random.default_rng(derive(seed, name))
        x, y = _spots(expected[name] * thinning, grid, random)
        z, slope = surface.ground(x, y)
        yaw = random.uniform(0, 2 * np.pi, len(x))
        if name == "rock":
            scale = np.exp(random.normal(0, 0.45, len(x)).clip(-1, 1))
        else:
            # Plants are smaller at the forest's edge.
            shelter = sample(arrays["forest"], grid, x, y)
            scale = random.uniform(0.7, 1.3, len(x)) * (0.7 + 0.3 * shelter)
        rows = np.column_stack([x, y, z, yaw, scale * settings.size]).astype(np.float32)
        rows = rows[(z > water.ground(x, y)[0] + _FREEBOARD_M) & (slope <= settings.slope_degrees)]
        if len(rows) > room:
            rows = rows[np.sort(random.choice(len(rows), room, replace=False))]
        placed[f"scatter.{name}"] = rows
        room -= len(rows)
    return placed


SCATTER = Stage(
    "scatter",
    ScatterSettings,
    ("height", "slope", "water_level", "mesh.vertices", "temperature", "forest", "band"),
    tuple(f"scatter.{name}" for name in SPECIES),
    _run,
)
