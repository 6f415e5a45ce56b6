"""Turns the evolved valleys into finished land: ice, channels, beds, weathering and floors.

All but the weathering see the whole map. glaciers.py, channels.py, alluvium.py and the package
`detail` hold the equations. The constants here map the settings to their rates, and are set by eye.
"""

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...core.filtering import gaussian, maximum_filter_3x3
from ...core.grid import Grid, blur, smoothstep, steepness
from ..detail.patch import Patch
from ..detail.weathering import HALO, Ground, soil_depth, weather
from ..geology.rock import Geology
from .alluvium import lay_alluvium
from .channels import Channels, keep_falling
from .glaciers import glaciate
from .landslides import slide_hillsides
from .ravines import cut_ravines
from .valleys.uplift import Shape, channel_area

# A basin that ice has dug silts up, but for a tarn where it is deeper than the first of these.
_SILT_M, _DEEPEST_TARN_M = 14, 9
_F = np.float32


def _trace(
    height: np.ndarray, grid: Grid, shape: Shape, geology: Geology, base_m: float
) -> Channels:
    """Return the channels of land without pits. They start in hollows that drain enough land."""
    flow = route(height, base_m, grid.resample(shape.runoff) * _F(grid.cell_m**2), wrap=grid.wrap)
    least_m2, smooth = channel_area(shape, geology, grid), gaussian(height, 0.8, grid.wrap)
    hollow = gaussian(smooth, 1.2, grid.wrap) - smooth > _F(0.12 * grid.cell_m) * steepness(
        smooth, grid
    )
    heads = (flow.discharge > least_m2) & (hollow | (flow.discharge > 12 * least_m2))
    return Channels.trace(height, flow, heads & (height > base_m), grid)


def _ledges(height: np.ndarray, grid: Grid, geology: Geology, slope: np.ndarray) -> np.ndarray:
    """Return the change of height that turns hard beds into cliffs, and soft ones into benches."""
    level = height + grid.resample(geology.offset_m)
    shift = geology.look_up(geology.benches(0.9 * grid.cell_m), level)
    shift *= smoothstep(0.1, 0.35, slope) * (_F(0.3) + _F(0.7) * grid.resample(geology.rockiness))
    if grid.sea_level_m is not None:
        shift *= smoothstep(0, 0.5 * geology.settings.strata_m, height - _F(grid.sea_level_m))
    return shift


def _weathered(ground: Ground, grid: Grid, geology: Geology) -> Ground:
    """Weather the whole map, and give it soil."""
    patch = Patch(grid, 0, range(grid.rows), range(grid.columns), geology.seed).grown(HALO)
    wider = ground.patch(patch)
    soil = soil_depth(wider, patch) * wider.freedom
    wider = weather(wider, patch, geology, bands=2)
    wider.deposit = np.maximum(wider.deposit, soil)
    return Ground(*(each[HALO:-HALO, HALO:-HALO].copy() for each in wider.maps()))


def finish_land(
    height: np.ndarray,
    source: Grid,
    grid: Grid,
    shape: Shape,
    geology: Geology,
    base_m: float,
    shore_m: float,
) -> Ground:
    """Return the land on `grid`, given the evolved heights on `source`, which may be coarser.

    Rivers cut down to `base_m`, and drop their load at `shore_m`.
    """
    settings, wrap = geology.settings, grid.wrap
    free = _F(settings.maturity) * (1 - source.resample(shape.preserved))
    scoured = shattered = np.zeros(source.shape, _F)
    if settings.glaciers:
        rain_m = source.resample(shape.rain) * _F(1e-3)
        height = fill_depressions(height, base_m, wrap)
        height, scoured, shattered = glaciate(height, source, geology, base_m, rain_m, free)
    # Joints leave knolls and hollows on the other slopes too, the more so in hard rock.
    size_m, unglaciated = max(200, 9 * source.cell_m), free * (1 - scoured - shattered).clip(0)
    rugged = blur(steepness(height, source), size_m / 3, source) * source.resample(
        _F(0.55) + _F(0.9) * geology.rockiness
    )
    carved = height + unglaciated * rugged * (height > base_m) * _F(
        min(200 / size_m, 1)
    ) * geology.jointed(source, size_m)
    height = fill_depressions(carved, base_m, wrap)
    basins = (height - carved) * (scoured > 0)
    channels, slope = _trace(height, source, shape, geology, base_m), steepness(height, source)
    around = blur(slope, max(100, 2 * source.cell_m), source)
    # The slope of the walls, carried across the bottom of each valley.
    walls = gaussian(maximum_filter_3x3(slope, wrap), 1, wrap) * _F(1.15) + _F(0.02)
    walls = grid.resample(walls + _F(0.3) * scoured)

    # A stream lies a little below the smoothed ground, least so at its head and in a trough.
    grown = smoothstep(0.8, 5, channels.area / channels.at(channel_area(shape, geology, source)))
    notch = (
        (0.5 + settings.gullies) * (3 + 0.25 * source.cell_m) * grown * channels.at(around * free)
    )
    # Since the ice left, some streams have cut gorges into its floors.
    gorges = (
        scoured
        * (basins == 0)
        * source.resample(smoothstep(-1.2, 1.2, geology.noise("gorges", 1200)))
    )
    bed = channels.level - notch * (smoothstep(3e6, 2e5, channels.area) + 6 * channels.at(gorges))
    bed = np.maximum(bed, np.minimum(channels.level, base_m))
    keep_falling(bed, channels.receiver)
    fine = grid.resample(
        height + (1 - shattered) * (gaussian(height, 0.65, wrap, mirror=False) - height)
    )
    everywhere, no_width = np.ones(len(bed), bool), np.zeros(len(bed))
    cut = channels.cut(fine, grid, walls, bed, no_width, everywhere) - fine
    # A V that is sharper than a cell would show as a string of beads.
    fine += grid.resample(free) * gaussian(cut, 0.6, wrap)

    load = 2 * settings.sediment * channels.at(free * np.minimum(around * _F(2.5), 1))
    alluvium = lay_alluvium(fine, grid, channels, bed, load, shore_m, geology.seed)
    floor = np.where(alluvium > fine, alluvium, fine.min())
    silted = grid.resample(smoothstep(0, 0.15 * source.cell_m, gaussian(basins, 0.7, wrap)))
    # Streams keep their beds open, so the weathering spares them.
    streams = np.zeros(source.shape, _F)
    streams.flat[channels.cells] = smoothstep(
        1, 12, channels.area / channels.at(channel_area(shape, geology, source))
    )
    open_bed = grid.resample(gaussian(streams, 0.8, wrap)) * _F(1.9)
    dry = smoothstep(0, 0.5 * grid.cell_m, fine - _F(base_m))
    freedom = grid.resample(_F(0.7) * free + _F(0.3 * settings.maturity)) * dry
    freedom *= (1 - open_bed.clip(max=0.85)) * (1 - silted)
    fine += freedom * _ledges(fine, grid, geology, grid.resample(gaussian(slope, 1.5, wrap)))
    if scoured.any():
        knobs = geology.noise("roches", 130, 3, grid=grid) * _F(2.6)
        fine += freedom * grid.resample(scoured) * knobs
    hardness = geology.hardness(fine, grid.resample(shape.height) + _F(base_m), grid)
    rockiness = np.maximum(source.resample(geology.rockiness) * (1 - _F(0.4) * scoured), shattered)
    nothing, rock = np.zeros_like(fine), map(grid.resample, (rockiness, geology.offset_m))
    ground = _weathered(Ground(fine, nothing, nothing, hardness, *rock, freedom), grid, geology)

    slid, debris = slide_hillsides(fine, grid, geology)
    sliding = freedom * grid.resample(unglaciated)
    ground.height += sliding * slid
    ground.deposit += 3 * sliding * debris
    ground.height = cut_ravines(ground.height, grid, geology, base_m, grid.resample(free) * dry)

    # The foot of each wall is where the ground rises out of the alluvium.
    depth = np.maximum(floor - ground.height, 0)
    ground.scree *= depth == 0
    ground.deposit += depth
    ground.height += depth - grid.resample((basins - _F(_SILT_M)).clip(0, _DEEPEST_TARN_M))
    return ground
