"""Carves valleys on a coarse grid, then refines them by doubling (Schott et al. 2024).

While rivers cut, smooth uplift gives back what the land has lost on average. So the user's shape
still decides where the mountains and the coast are, and the rivers decide all that is smaller.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..grid import Grid, blur, resample, smoothstep
from ..noise.perlin import perlin
from ..seeds import derive
from ..settings import Settings, number
from ..stage import Arrays, Stage
from .stream_power import AREA_EXPONENT, incise
from .talus import relax_talus

P = dict(steps=60, k=0.3, rad=12, gain=0.3, fine=6, kf=0.3, rough=0.5, hard=0.35, vary=0, drown=0.012, tal=1, talf=1, creep=0.45, low=0.8, soft=0.45)


@dataclass(frozen=True)
class ErosionSettings(Settings):
    section = "erosion"

    strength: float = number(
        0.6, 0, 1, "Strength", "How long rivers have carved the land. 0 leaves it untouched"
    )
    talus_degrees: float = number(
        55, 10, 80, "Talus Angle", "Rock slides off slopes that are steeper than this", unit="°"
    )
    gullies: float = number(0.5, 0, 1, "Gullies", "How deeply small streams cut the slopes")


@dataclass(frozen=True)
class _Weather:
    """What acts on the land at one resolution."""

    grid: Grid
    base_m: float
    runoff: np.ndarray
    erodibility: np.ndarray
    repose: np.ndarray
    soil: np.ndarray

    def wear(self, height: np.ndarray, rate: float, slides: int, seed: int) -> np.ndarray:
        cell_m, erodibility = self.grid.cell_m, self.erodibility * np.float32(rate)
        height = incise(height, cell_m, self.base_m, self.runoff, erodibility, seed)
        height += P['creep'] * self.soil * (ndimage.uniform_filter(height, 3) - height)
        return relax_talus(height, cell_m, self.repose, slides)


def _weather(
    settings: ErosionSettings, grid: Grid, base_m: float, rain: np.ndarray, seed: int, lowland
) -> _Weather:
    hardness = np.tanh(perlin(grid, derive(seed, "rock"), grid.size_m / 6, 6, 0.65) / 2)
    soil = resample(lowland, grid.shape)
    # Scaled so that a map of any size wears into valleys of the same proportions.
    scale = grid.coarse().cell_m ** (1 - 2 * AREA_EXPONENT)
    return _Weather(
        grid,
        base_m,
        runoff=resample(rain, grid.shape) * np.float32(grid.cell_m**2 / 1000),
        erodibility=np.float32(scale) * np.exp(-2*P["hard"] * hardness),
        repose=np.float32(np.tan(np.radians(settings.talus_degrees))) * (0.75 + 0.25 * hardness) * (1 - (1-P['soft']) * soil),
        soil=soil,
    )


def _carve_valleys(shape: np.ndarray, weather: _Weather, strength: float, seed: int) -> np.ndarray:
    grid, height = weather.grid, shape
    steps = int(np.ceil(P["steps"] * strength))
    rate = P["k"] * P["steps"] * strength / steps * strength
    above = np.maximum(shape - np.float32(weather.base_m), 0)
    spread = blur(above, grid.size_m / P["rad"], grid.cell_m)
    share = above / np.maximum(spread, np.float32(1e-3 * above.max() + 1e-9))
    for step in range(steps):
        height = weather.wear(height, rate, P["tal"], seed + step * P["vary"])
        lost = blur(shape - height, grid.size_m / P["rad"], grid.cell_m)
        height += np.float32(P["gain"]) * share * lost
    return height


def _finer_grids(grid: Grid) -> list[Grid]:
    grids, resolution = [], 2 * grid.coarse().resolution - 1
    while resolution * 1.4 < grid.resolution:
        grids.append(grid.at(resolution))
        resolution = 2 * resolution - 1
    return [*grids, grid] if grid.resolution > grid.coarse().resolution else []


def _run(settings: ErosionSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if settings.strength == 0:
        return {"height": arrays["height"]}
    shape, rain = arrays["coarse.height"], arrays["coarse.rain"]
    base_m = float(shape.min())
    if grid.sea_level_m is not None:
        # Rivers cut to a sea that stood lower, which leaves drowned valleys along the coast.
        base_m = max(base_m, grid.sea_level_m - P["drown"] * float(np.ptp(shape)))
    lowland = smoothstep(P['low'], 0, (shape - base_m) / (shape.max() - base_m))
    weather = _weather(settings, grid.coarse(), base_m, rain, seed, lowland)
    height = _carve_valleys(shape, weather, settings.strength, seed)
    for finer in _finer_grids(grid):
        finer_shape = resample(arrays["height"], finer.shape)
        height = finer_shape + resample(height - shape, finer.shape)
        shape = finer_shape
        weather = _weather(settings, finer, base_m, rain, seed, lowland)
        north, east = np.gradient(height)
        grain = perlin(finer, derive(seed, f"grain {finer.resolution}"), 5 * finer.cell_m, 2)
        height += np.float32(P["rough"] * settings.strength) * np.sqrt(north * north + east * east) * grain
        rate = P["kf"] * settings.gullies * settings.strength
        for step in range(P["fine"]):
            height = weather.wear(height, rate, P["talf"], seed + step * P["vary"])
    return {"height": resample(height, grid.shape)}


EROSION = Stage(
    "erosion", ErosionSettings, ("height", "coarse.height", "coarse.rain"), ("height",), _run
)
