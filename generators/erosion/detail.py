"""The small forms that each finer grid has room for: gullies, rills, crags and ledges."""

import numpy as np

from ..filtering import gaussian
from ..grid import smoothstep, steepness
from ..noise.perlin import perlin
from ..seeds import derive
from ..strips import in_strips
from .crests import round_crests
from .droplets import wash
from .sediment import Land
from .weather import Weather

# On grids finer than this, rills only follow the gullies above them, and need fewer steps.
_GULLY_STEPS, _FINEST_GULLIES = 4, 1025
# In cells. Larger streams were carved on a coarser grid, and cut no faster than this one.
_LARGEST_GULLY = 1000


def _seed(weather: Weather, name: str) -> int:
    return derive(weather.seed, f"{name} {weather.grid.resolution}")


def _roughened(height: np.ndarray, weather: Weather, floors: np.ndarray) -> np.ndarray:
    """Without some grain, streams on a smooth slope run side by side and never join."""
    grid, steep = weather.grid, steepness(height, weather.grid)
    least = np.float32(0.06 * float(steep.mean()))
    size_m = np.float32(0.85 * weather.settings.youth * grid.cell_m)

    def rough(
        height: np.ndarray, grain: np.ndarray, steep: np.ndarray, floors: np.ndarray
    ) -> np.ndarray:
        return height + size_m * (grain * (steep * (1 - np.float32(0.7) * floors) + least))

    grain = perlin(grid, _seed(weather, "grain"), 12 * grid.cell_m, 3, 0.6)
    return in_strips(rough, grid.shape, height, grain, steep, floors)


def carve_gullies(land: Land, weather: Weather, floors: np.ndarray) -> None:
    """Cut the slopes, and spare the valleys' `floors`."""
    grid, youth = weather.grid, weather.settings.youth
    land.height = height = _roughened(land.height, weather, floors)
    # A river on its own sediment carries all that it can, and cuts no deeper.
    hardness = weather.rock.hardness(height) + np.float32(3.5) * floors
    steps = max(round(_GULLY_STEPS * min(_FINEST_GULLIES / grid.resolution, 1)), 1)
    work = 1.2 * youth / steps
    for _ in range(steps):
        height = weather.wear(
            height, hardness, work * weather.settings.gullies, min(work, 1), _LARGEST_GULLY
        )
    land.become(round_crests(height, 1.5, 0.35 * youth * weather.hillside, grid.wrap))


def rain_on(land: Land, weather: Weather, share: float) -> None:
    """Let this share of all the raindrops fall."""
    settings = weather.settings
    if settings.droplets:
        amount = 0.2 * share * settings.droplets * settings.youth
        work = np.float32(amount) * np.sqrt(weather.runoff * np.float32(weather.hillside))
        seed, wrap = _seed(weather, "drops"), weather.grid.wrap
        land.become(wash(land.height, weather.shore_m, work, settings.quality, seed, wrap)[0])


def expose_rock(land: Land, weather: Weather) -> None:
    """Break steep faces, which talus leaves as flat as glass, into crags and benches."""
    grid = weather.grid
    crags = perlin(grid, derive(weather.seed, "crags"), grid.size_m / 90, 5, 0.55)
    crags *= np.float32(grid.size_m / 2500) * smoothstep(grid.size_m / 2000, 0, land.deposit)
    crags *= smoothstep(0.45, 1, steepness(land.height, grid))
    # A cliff that is narrower than a cell would show the grid's steps.
    benches = gaussian(weather.rock.benches(land.height + crags), 0.7, grid.wrap)
    land.height = land.height + np.float32(weather.settings.youth) * (crags + benches)
