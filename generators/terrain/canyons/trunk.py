"""The river that crosses the map, and keeps its bends as it cuts down.

Its course is the cheapest way between two opposite edges, which prefers low ground and fracture
zones and shuns land that may not be cut. Meanders of the wavelength L move it across and along:

    offset = a * L * (i sin(phase) + 0.35 a' sin(2 phase)),    phase = 2 pi * distance / L

The second term narrows their necks. The bed lies `depth_m` below the usual land beside it and falls
evenly, but no lower than can drain. On a map that wraps both ways the course is a loop, which falls
to one point. All constants are set by eye.
"""

from dataclasses import replace

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import OUTLET, route
from ...algorithms.planar import polylines
from ...algorithms.planar.distances import distance_transform
from ...core import portable
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive_seed
from ...core.wrapping import NO_WRAP
from ..erosion.streams.channels import Channels
from ..geology.rock import Geology
from .retreat import UNREACHED, retreat
from .settings import CanyonSettings

# The river's slope, and the slope at which it rises from a coast.
_GRADIENT, _COAST_GRADIENT = 0.004, 0.02
_F = np.float32


def _course(
    settings: CanyonSettings, geology: Geology, height: np.ndarray, allowed: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Return the cheapest line across the coarse grid, and whether its ends meet."""
    grid = geology.grid
    axis, forward = int(settings.course in ("west", "east")), settings.course in ("east", "north")
    if grid.wrap[axis] and not grid.wrap[1 - axis]:
        axis = 1 - axis
    loops, last = grid.wrap[axis], -1 if forward else 0
    aside = np.linspace(-1, 1, grid.shape[1 - axis], dtype=_F) - _F(0.9 * settings.shift)
    cost = _F(0.55) * geology.noise("river", grid.size_m / 4) - _F(0.3) * geology.fractures()
    # Where there is a sea, the low ground would lead round the island and not across it.
    if grid.sea_level_m is None:
        relief_m = max(float(np.ptp(height)), settings.depth_m)
        cost += _F(1.5 / relief_m) * (height - height.min())
    else:
        cost += _F(1.5) * (height < grid.sea_level_m)
    cost = portable.exp(
        cost
        + np.expand_dims(_F(4 + 10 * abs(settings.shift)) * (aside * aside).clip(max=0.5), axis)
    )
    cost *= 1 + _F(200) * blur(1 - allowed, 3 * grid.cell_m, grid).clip(0, 1)
    mouths = np.full(grid.shape, UNREACHED)
    middle = abs(aside).argmin()
    np.moveaxis(mouths, axis, 0)[last, middle if loops else slice(None)] = 0
    far = retreat(mouths, replace(grid, wrap=NO_WRAP), cost)
    flow = route(far, 0, np.ones_like(far))
    sources = np.moveaxis(np.arange(far.size).reshape(far.shape), axis, 0)[-1 - last]
    cells, steps = [sources[middle if loops else far.flat[sources].argmin()]], flow.steps
    while (heading := flow.direction.flat[cells[-1]]) != OUTLET:
        cells.append(cells[-1] + steps[heading])
    line = polylines.cells_to_polyline(np.array(cells), grid)
    return polylines.smooth(line, 7), loops


def _meandering(line: np.ndarray, settings: CanyonSettings, grid: Grid, seed: int) -> np.ndarray:
    (line,) = polylines.resample(line, grid.cell_m / 2)
    along, random = polylines.arc_lengths(line), np.random.default_rng(seed)
    wave_m = max(2.2 * settings.depth_m + 5 * settings.floor_m, 20 * grid.cell_m)
    knots = np.arange(0, along[-1] + wave_m, 0.7 * wave_m)
    pace, swing = (np.interp(along, knots, random.random(len(knots))) for _ in range(2))
    phase = (np.diff(along, prepend=0) * (0.5 + 1.1 * pace)).cumsum() / wave_m + random.random()
    phase *= 2 * np.pi
    swing = settings.winding * (0.3 + 1.1 * swing * swing)
    swing *= smoothstep(0, 0.6 * wave_m, np.minimum(along, along[-1] - along))
    offset = swing * (0.36j * portable.sin(phase) - 0.12 * portable.sin(2 * phase))
    heading = np.gradient(line)
    heading /= portable.absolute(heading) + 1e-9
    line = line + portable.multiply(heading, offset) * wave_m
    return polylines.resample(polylines.clamp_to_map(polylines.smooth(line, 8), grid), grid.cell_m)[
        0
    ]


def through_line(trunk: Channels, grid: Grid) -> np.ndarray | None:
    """Return the river's x and y in metres, if it falls all the way from one edge to the other."""
    dry = grid.sea_level_m is None or trunk.level.min() > grid.sea_level_m
    if all(grid.wrap) or not dry or (np.diff(trunk.level) > 0).any():
        return None
    return trunk.place[:, ::-1] * (grid.width_m, grid.length_m)


def trunk_river(
    settings: CanyonSettings, geology: Geology, height: np.ndarray, allowed: np.ndarray
) -> Channels:
    """Return the river's nodes. `height` and `allowed`, from 0 to 1, lie on the coarse grid."""
    grid = geology.grid
    line, loops = _course(settings, geology, height, allowed)
    line = _meandering(line, settings, grid, derive_seed(geology.seed, "bends"))
    cells, along = polylines.cells_at(grid, line), polylines.arc_lengths(line)
    land = height.flat[cells].astype(float)
    fall_m = min(_GRADIENT * along[-1], 0.2 * settings.depth_m)
    left = abs(along / along[-1] - 0.5) if loops else 1 - along / along[-1]
    bed = (
        portable.quantile(land[land >= min(grid.base_m(height), land.max())], 0.6)
        - settings.depth_m
        + fall_m * (left - 0.5)
    )
    if grid.sea_level_m is not None:
        inland_m = distance_transform(height > grid.sea_level_m, grid, edges=False).flat[cells]
        if inland_m.min() < grid.size_m:
            bed = np.maximum(bed, grid.sea_level_m - 1 + _COAST_GRADIENT * inland_m)
        bed = np.maximum(bed, np.minimum(grid.sea_level_m + fall_m * left + 1, land))
    trench = height.copy()
    np.minimum.at(trench.ravel(), cells, (land + allowed.flat[cells] * (bed - land)).astype(_F))
    drained = fill_depressions(trench, grid.base_m(trench), grid.wrap)
    dammed = (drained - trench).flat[cells] > 0.01 * settings.depth_m
    bed = np.where(dammed | (allowed.flat[cells] < 0.99), drained.flat[cells], bed)
    # A wide floor needs few nodes.
    step = max(int(min(settings.floor_m / 8, grid.size_m / 40) / along[1]), 1)
    kept = np.r_[: len(line) - 1 : step, -1]
    line, cells, along, bed = (each[kept] for each in (line, cells, along, np.minimum(bed, land)))
    receiver = np.minimum(np.arange(len(line)) + 1, len(line) - 1)
    place = np.column_stack([line.imag / grid.length_m, line.real / grid.width_m])
    area, run = np.full(len(line), grid.width_m * grid.length_m), along[receiver] - along
    return Channels(cells, receiver, place, np.zeros_like(place), bed, area, run)
