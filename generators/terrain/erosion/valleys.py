"""The large landforms, computed once on the coarse grid: ranges, valleys and valley floors.

The order is steady state (uplift.py), transient erosion (model.py), glaciers (glaciers.py) and
alluvium (alluvium.py). Those modules give the boundary conditions. The formulas here only blend
their results and map settings to their rates, and every constant in them is set by eye.
"""

import math

import numpy as np
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.noise.perlin import perlin
from ...core.grid import smoothstep, steepness
from ...core.seeds import derive_seed
from .alluvium import lay_alluvium
from .crests import round_crests
from .glaciers import carve_troughs
from .model import ErosionModel
from .sediment import SurfaceState
from .uplift import solve_steady_state

# The drainage area, in cells of mean rain, of the smallest stream that carries sediment.
_MIN_ALLUVIAL_CELLS = 150


def _fluvial_likeness(
    uneroded: np.ndarray, filled: np.ndarray, steady: np.ndarray, model: ErosionModel
) -> float:
    """Return how far the input already looks eroded by rivers, as a real DEM does, from 0 to 1.

    It must be about as rough as the steady state (by mean |Laplacian|), and have hardly any
    depressions (by mean depth against the mean rise per cell).
    """
    land, cells = uneroded > model.base_m, model.grid.in_cells()
    modes = cells.wrap.modes()
    roughness, steady_roughness = (
        abs(ndimage.laplace(each, mode=modes))[land].mean() + 1e-9 for each in (uneroded, steady)
    )
    depression_depth = (filled - uneroded)[land].mean() / (
        steepness(uneroded, cells)[land].mean() + 1e-9
    )
    return float(
        smoothstep(0.6, 1, roughness / steady_roughness) * smoothstep(0.1, 0.03, depression_depth)
    )


def _blend_steady_state(
    uneroded: np.ndarray, filled: np.ndarray, model: ErosionModel, preserve_shape: np.ndarray
) -> np.ndarray:
    """Blend the depression-filled land with its steady state. From base level, on land:

        uplifted = filled + maturity * (steady - filled)
        incised  = min(filled, steady * 1.1 / strength)
        z        = incised + uplift * (uplifted - incised)

    Where `preserve_shape` is 1, or if the land is already eroded, the result is `filled`.
    """
    settings, base_m = model.settings, np.float32(model.base_m)
    steady = solve_steady_state(uneroded - base_m, model.runoff, model.grid, settings, model.seed)
    uplifted = filled + np.float32(settings.maturity) * (base_m + steady - filled)
    # Without uplift, cut the same valleys into the land: narrow at first, wider with strength.
    steepening = np.float32(1.1 / max(settings.strength, 1e-3))
    incised = np.minimum(filled, base_m + np.maximum(steady * steepening, steady))
    height = incised + np.float32(settings.uplift) * (uplifted - incised)
    preserve_shape = np.maximum(
        preserve_shape, np.float32(_fluvial_likeness(uneroded, filled, steady, model))
    )
    return height + preserve_shape * (filled - height)


def _erode_transient(
    height: np.ndarray, uneroded: np.ndarray, model: ErosionModel, erosion_mask: np.ndarray
) -> np.ndarray:
    """Erode without uplift, and then round the crests. The steps share this total rate:

    strength * (0.15 + 0.8 * (1 - uplift)) + 1.6 * old_age^2
    """
    settings, age = model.settings, model.settings.old_age
    total_rate = settings.strength * (0.15 + 0.8 * (1 - settings.uplift)) + 1.6 * age**2
    steps = math.ceil(3 + 3 * total_rate)
    for _ in range(steps):
        # Restore protected land before each step, so that rivers are routed around it.
        height = uneroded + erosion_mask * (height - uneroded)
        hardness = model.rock.hardness(height)
        height = model.step(height, hardness, total_rate / steps, 0.08 + 0.3 * age**2)
    for _ in range(3):
        height = round_crests(
            height, 1 + 5 * age * model.hillside, age * model.hillside, model.grid.wrap
        )
    return height


def _deposit_valley_floors(height: np.ndarray, model: ErosionModel) -> np.ndarray:
    """Deposit alluvium, with load = 0.45 * sediment * strength * mean slope * hillslope share."""
    settings, cell_m = model.settings, model.grid.cell_m
    if not settings.sediment or not (dry := height > model.shore_m).any():
        return height
    slope = float(steepness(height, model.grid)[dry].mean())
    load = 0.45 * settings.sediment * settings.strength * slope * model.hillside
    runoff = model.runoff / np.float32(_MIN_ALLUVIAL_CELLS * max(model.runoff.mean(), 1e-6))
    buried = lay_alluvium(
        height,
        cell_m,
        model.shore_m,
        runoff,
        load,
        model.seed,
        model.grid.wrap,
        model.hillside,
    )
    # A delta grows one lobe at a time. Imitate that by thinning it with noise.
    lobes = np.tanh(perlin(model.grid, derive_seed(model.seed, "lobes"), 9 * cell_m, 3))
    starved = smoothstep(0, load * cell_m, model.shore_m - height) * (1 + lobes)
    return np.maximum(buried - np.float32(0.8 * load * cell_m) * starved, height)


def carve_valleys(
    uneroded: np.ndarray, model: ErosionModel, erosion_mask: np.ndarray, preserve_shape: np.ndarray
) -> tuple[SurfaceState, np.ndarray, np.ndarray]:
    """Erode the coarse grid.

    Args:
        uneroded: Heights in metres, [y, x].
        model: The model on the coarse grid.
        erosion_mask: From 0 where land is protected to 1 where it erodes freely.
        preserve_shape: 1 where the land is only worn down, and gets no steady-state relief.

    Returns:
        The surface with its depressions filled; the depth in metres of the lake basins that the
        caller subtracts at the end; and a mask that is 1 on glacial and alluvial valley floors.
    """
    settings, base_m, grid = model.settings, model.base_m, model.grid
    filled = fill_depressions(uneroded, base_m, grid.wrap)
    height = _erode_transient(
        _blend_steady_state(uneroded, filled, model, preserve_shape), uneroded, model, erosion_mask
    )
    # Depressions in the uneroded land, such as craters, fade with uplift and with silting.
    basin_share = (1 - settings.uplift * settings.maturity) * (1 - 0.5 * settings.strength)
    basins = np.float32(basin_share) * np.maximum(np.minimum(height, filled) - uneroded, 0)
    mean_rise_m = float(steepness(height, grid.in_cells()).mean()) + 1e-6
    floors = np.zeros_like(height)
    if amount := settings.glaciers * settings.maturity:
        troughs = carve_troughs(
            height, grid, base_m, model.runoff, settings.snow_line, amount, model.seed
        )
        floors = smoothstep(0.3 * mean_rise_m, 1.5 * mean_rise_m, height - troughs)
        floors *= np.float32(0.7) * smoothstep(0.7, 0.3, steepness(troughs, grid))
        height = fill_depressions(troughs, base_m, grid.wrap)
        basins += height - troughs
    land = SurfaceState(height, np.zeros_like(height))
    land.set_height(_deposit_valley_floors(height, model))
    basins = np.maximum(basins, smoothstep(0.8, 1, preserve_shape) * (land.height - uneroded))
    return land, basins, np.maximum(floors, smoothstep(0, 0.25 * mean_rise_m, land.deposit))
