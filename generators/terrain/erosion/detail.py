"""The small forms that each finer grid has room for: gullies, rills, crags and ledges."""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core.filtering import gaussian
from ...core.grid import smoothstep, steepness
from ...core.seeds import derive
from ...core.strips import in_strips
from .crests import round_crests
from .droplets import droplet_erosion
from .model import ErosionModel
from .sediment import SurfaceState

# On grids finer than this, rills only follow the gullies above them, and need fewer steps.
_GULLY_STEPS, _FINEST_GULLIES = 4, 1025
# In cells. Larger streams were carved on a coarser grid, and cut no faster than this one.
_LARGEST_GULLY = 1000


def _seed(model: ErosionModel, name: str) -> int:
    return derive(model.seed, f"{name} {model.grid.resolution}")


def _roughened(height: np.ndarray, model: ErosionModel, floors: np.ndarray) -> np.ndarray:
    """Without some grain, streams on a smooth slope run side by side and never join."""
    grid, steep = model.grid, steepness(height, model.grid)
    least = np.float32(0.06 * float(steep.mean()))
    size_m = np.float32(0.85 * model.settings.youth * grid.cell_m)

    def rough(
        height: np.ndarray, grain: np.ndarray, steep: np.ndarray, floors: np.ndarray
    ) -> np.ndarray:
        return height + size_m * (grain * (steep * (1 - np.float32(0.7) * floors) + least))

    grain = perlin(grid, _seed(model, "grain"), 12 * grid.cell_m, 3, 0.6)
    return in_strips(rough, grid.shape, height, grain, steep, floors)


def carve_gullies(land: SurfaceState, model: ErosionModel, floors: np.ndarray) -> None:
    """Cut the slopes, and spare the valleys' `floors`."""
    grid, youth = model.grid, model.settings.youth
    land.height = height = _roughened(land.height, model, floors)
    # A river on its own sediment carries all that it can, and cuts no deeper.
    hardness = model.rock.hardness(height) + np.float32(3.5) * floors
    steps = max(round(_GULLY_STEPS * min(_FINEST_GULLIES / grid.resolution, 1)), 1)
    work = 1.2 * youth / steps
    for _ in range(steps):
        height = model.step(
            height, hardness, work * model.settings.gullies, min(work, 1), _LARGEST_GULLY
        )
    land.set_height(round_crests(height, 1.5, 0.35 * youth * model.hillside, grid.wrap))


def apply_droplet_erosion(land: SurfaceState, model: ErosionModel, share: float) -> None:
    """Let this share of all the raindrops fall."""
    settings = model.settings
    if settings.droplets:
        amount = 0.2 * share * settings.droplets * settings.youth
        work = np.float32(amount) * np.sqrt(model.runoff * np.float32(model.hillside))
        seed, wrap = _seed(model, "drops"), model.grid.wrap
        land.set_height(
            droplet_erosion(land.height, model.shore_m, work, settings.quality, seed, wrap)[0]
        )


def expose_rock(land: SurfaceState, model: ErosionModel) -> None:
    """Break steep faces, which talus leaves as flat as glass, into crags and benches."""
    grid = model.grid
    crags = perlin(grid, derive(model.seed, "crags"), grid.size_m / 90, 5, 0.55)
    crags *= np.float32(grid.size_m / 2500) * smoothstep(grid.size_m / 2000, 0, land.deposit)
    crags *= smoothstep(0.45, 1, steepness(land.height, grid))
    # A cliff that is narrower than a cell would show the grid's steps.
    benches = gaussian(model.rock.benches(land.height + crags), 0.7, grid.wrap)
    land.height = land.height + np.float32(model.settings.youth) * (crags + benches)
