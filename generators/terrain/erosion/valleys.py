"""The large forms, which are made once on the coarse grid: ranges, valleys and their floors."""

import math

import numpy as np
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.noise.perlin import perlin
from ...core.grid import smoothstep, steepness
from ...core.seeds import derive
from .alluvium import lay_alluvium
from .crests import round_crests
from .glaciers import carve_troughs
from .model import ErosionModel
from .sediment import SurfaceState
from .uplift import solve_steady_state

# In cells: the smallest stream that carries sediment.
_CARRYING_CELLS = 150


def _already_carved(
    shape: np.ndarray, filled: np.ndarray, mature: np.ndarray, model: ErosionModel
) -> float:
    """Return 1 for a shape that drains and is as rugged as rivers would make it, as a survey is."""
    land, cells = shape > model.base_m, model.grid.in_cells()
    modes = cells.wrap.modes()
    own, grown = (
        abs(ndimage.laplace(each, mode=modes))[land].mean() + 1e-9 for each in (shape, mature)
    )
    dammed = (filled - shape)[land].mean() / (steepness(shape, cells)[land].mean() + 1e-9)
    return float(smoothstep(0.6, 1, own / grown) * smoothstep(0.1, 0.03, dammed))


def _first_relief(
    shape: np.ndarray, filled: np.ndarray, model: ErosionModel, kept: np.ndarray
) -> np.ndarray:
    settings, base_m = model.settings, np.float32(model.base_m)
    mature = solve_steady_state(shape - base_m, model.runoff, model.grid, settings, model.seed)
    grown = filled + np.float32(settings.youth) * (base_m + mature - filled)
    # Without uplift, the same valleys are sunk into the shape: narrow at first, then ever wider.
    steepening = np.float32(1.1 / max(settings.strength, 1e-3))
    cut = np.minimum(filled, base_m + np.maximum(mature * steepening, mature))
    height = cut + np.float32(settings.uplift) * (grown - cut)
    kept = np.maximum(kept, np.float32(_already_carved(shape, filled, mature, model)))
    return height + kept * (filled - height)


def _wear_down(
    height: np.ndarray, shape: np.ndarray, model: ErosionModel, free: np.ndarray
) -> np.ndarray:
    settings, age = model.settings, model.settings.old_age
    work = settings.strength * (0.15 + 0.8 * (1 - settings.uplift)) + 1.6 * age**2
    steps = math.ceil(3 + 3 * work)
    for _ in range(steps):
        # Rivers have to find their way round protected land.
        height = shape + free * (height - shape)
        hardness = model.rock.hardness(height)
        height = model.step(height, hardness, work / steps, 0.08 + 0.3 * age**2)
    for _ in range(3):
        height = round_crests(
            height, 1 + 5 * age * model.hillside, age * model.hillside, model.grid.wrap
        )
    return height


def _lay_floors(height: np.ndarray, model: ErosionModel) -> np.ndarray:
    settings, cell_m = model.settings, model.grid.cell_m
    if not settings.sediment or not (dry := height > model.shore_m).any():
        return height
    slope = float(steepness(height, model.grid)[dry].mean())
    load = 0.45 * settings.sediment * settings.strength * slope * model.hillside
    runoff = model.runoff / np.float32(_CARRYING_CELLS * max(model.runoff.mean(), 1e-6))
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
    # A river feeds one part of its delta at a time, which leaves lobes.
    lobes = np.tanh(perlin(model.grid, derive(model.seed, "lobes"), 9 * cell_m, 3))
    starved = smoothstep(0, load * cell_m, model.shore_m - height) * (1 + lobes)
    return np.maximum(buried - np.float32(0.8 * load * cell_m) * starved, height)


def carve_valleys(
    shape: np.ndarray, model: ErosionModel, free: np.ndarray, kept: np.ndarray
) -> tuple[SurfaceState, np.ndarray, np.ndarray]:
    """Return land without basins, the depth of the basins that are left out, and its floors.

    The floors are 1 where ice or sediment has smoothed a valley, and 0 on the slopes. Where
    `kept` is 1, the shape is only worn, and no new relief grows.
    """
    settings, base_m, grid = model.settings, model.base_m, model.grid
    filled = fill_depressions(shape, base_m, grid.wrap)
    height = _wear_down(_first_relief(shape, filled, model, kept), shape, model, free)
    # The shape's own basins, such as a crater, last until uplift or silt has closed them.
    lasting = (1 - settings.uplift * settings.youth) * (1 - 0.5 * settings.strength)
    basins = np.float32(lasting) * np.maximum(np.minimum(height, filled) - shape, 0)
    usual_m = float(steepness(height, grid.in_cells()).mean()) + 1e-6
    floors = np.zeros_like(height)
    if amount := settings.glaciers * settings.youth:
        troughs = carve_troughs(
            height, grid, base_m, model.runoff, settings.snow_line, amount, model.seed
        )
        floors = smoothstep(0.3 * usual_m, 1.5 * usual_m, height - troughs)
        floors *= np.float32(0.7) * smoothstep(0.7, 0.3, steepness(troughs, grid))
        height = fill_depressions(troughs, base_m, grid.wrap)
        basins += height - troughs
    land = SurfaceState(height, np.zeros_like(height))
    land.set_height(_lay_floors(height, model))
    basins = np.maximum(basins, smoothstep(0.8, 1, kept) * (land.height - shape))
    return land, basins, np.maximum(floors, smoothstep(0, 0.25 * usual_m, land.deposit))
