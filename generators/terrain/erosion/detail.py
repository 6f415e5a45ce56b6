"""The small landforms that each finer grid adds: gullies, rills, crags and ledges.

These functions update a `SurfaceState` in place. They scale the processes of model.py and
droplets.py, which give the equations and boundary conditions. All constants are set by eye.
"""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core.filtering import gaussian
from ...core.grid import smoothstep, steepness
from ...core.seeds import derive_seed
from ...core.strips import in_strips
from .crests import round_crests
from .droplets import droplet_erosion
from .model import ErosionModel
from .sediment import SurfaceState

# Steps per grid. Above this resolution there are fewer, since rills only follow the gullies.
_GULLY_STEPS, _FULL_STEPS_RESOLUTION = 4, 1025
# Caps the discharge, in cells that get 1 m of rain. Coarser grids have carved larger streams.
_MAX_GULLY_DISCHARGE = 1000


def _seed(model: ErosionModel, name: str) -> int:
    return derive_seed(model.seed, f"{name} {model.grid.resolution}")


def _add_roughness(height: np.ndarray, model: ErosionModel, floors: np.ndarray) -> np.ndarray:
    """Add noise in proportion to slope. On a smooth slope, streams run parallel and never join."""
    grid, slope = model.grid, steepness(height, model.grid)
    min_slope = np.float32(0.06 * float(slope.mean()))
    amplitude_m = np.float32(0.85 * model.settings.maturity * grid.cell_m)

    def add_noise(
        height: np.ndarray, grain: np.ndarray, slope: np.ndarray, floors: np.ndarray
    ) -> np.ndarray:
        return height + amplitude_m * (grain * (slope * (1 - np.float32(0.7) * floors) + min_slope))

    grain = perlin(grid, _seed(model, "grain"), 12 * grid.cell_m, 3, 0.6)
    return in_strips(add_noise, grid.shape, height, grain, slope, floors)


def carve_gullies(land: SurfaceState, model: ErosionModel, floors: np.ndarray) -> None:
    """Incise the slopes, at a total rate of 1.2 * maturity * gullies.

    `floors` is 1 on valley floors, which are spared, and 0 on slopes.
    """
    grid, maturity = model.grid, model.settings.maturity
    land.height = height = _add_roughness(land.height, model, floors)
    # Treat valley floors as very hard rock, so that rivers do not cut into their own alluvium.
    hardness = model.rock.hardness(height) + np.float32(3.5) * floors
    steps = max(round(_GULLY_STEPS * min(_FULL_STEPS_RESOLUTION / grid.resolution, 1)), 1)
    rate = 1.2 * maturity / steps
    for _ in range(steps):
        height = model.step(
            height, hardness, rate * model.settings.gullies, min(rate, 1), _MAX_GULLY_DISCHARGE
        )
    land.set_height(round_crests(height, 1.5, 0.35 * maturity * model.hillside, grid.wrap))


def apply_droplet_erosion(land: SurfaceState, model: ErosionModel, share: float) -> None:
    """Run the fraction `share` of all droplet erosion.

    capacity = 0.2 * share * droplets * maturity * sqrt(rain in metres * hillslope share)
    """
    settings = model.settings
    if settings.droplets:
        amount = 0.2 * share * settings.droplets * settings.maturity
        capacity = np.float32(amount) * np.sqrt(model.runoff * np.float32(model.hillside))
        seed, wrap = _seed(model, "drops"), model.grid.wrap
        land.set_height(
            droplet_erosion(land.height, model.shore_m, capacity, settings.quality, seed, wrap)[0]
        )


def expose_rock(land: SurfaceState, model: ErosionModel) -> None:
    """Break up the planar faces that talus leaves, with crags and the benches of the strata.

    Crags are noise with an amplitude of size_m / 2500, on bare rock steeper than 0.45.
    """
    grid = model.grid
    crags = perlin(grid, derive_seed(model.seed, "crags"), grid.size_m / 90, 5, 0.55)
    crags *= np.float32(grid.size_m / 2500) * smoothstep(grid.size_m / 2000, 0, land.deposit)
    crags *= smoothstep(0.45, 1, steepness(land.height, grid))
    # Blur, because a cliff narrower than a cell would alias.
    benches = gaussian(model.rock.benches(land.height + crags), 0.7, grid.wrap)
    land.height = land.height + np.float32(model.settings.maturity) * (crags + benches)
