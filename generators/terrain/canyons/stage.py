"""The canyon stage: a river cuts into the solved land, and its walls retreat bed by bed.

    trunk river -> side canyons -> retreat -> buttes -> walls -> creep -> ravines

The new ground is the lower of the old one and the walls, so what is left of the old one is the
plateau. That is worn down toward the rim, with the distance D behind it and all in metres:

    worn = 0.05 * depth * exp(-5 D / reach), and up to 0.035 * depth more along a stream

All constants are set by eye.
"""

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...core import portable
from ...core.fields import Field
from ...core.filtering import gaussian
from ...core.grid import Grid, blur, smoothstep, steepness
from ...core.stage import Arrays, Stage, all_of
from ..detail.patch import Patch
from ..detail.weathering import Ground
from ..erosion.solved import SOLVED, packed, solved_grid
from ..erosion.streams.channels import Channels
from ..erosion.streams.ravines import cut_ravines
from ..geology.rock import Geology
from ..geology.settings import ErosionSettings
from .buttes import with_buttes
from .network import Network
from .profile import Profile
from .settings import CanyonSettings
from .trunk import through_line, trunk_river
from .walls import Walls, dressed

_MASK, _RIVER = "file.canyons.mask", "work.canyon_river"
_F = np.float32


def _allowed(erosion: ErosionSettings, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Return where canyons may be cut, from 0 to 1."""
    allowed = grid.resample(arrays["work.erosion_mask"]) / _F(erosion.freedom)
    return (allowed * grid.drape(arrays[_MASK]) if _MASK in arrays else allowed).clip(0, 1)


def _cut(
    settings: CanyonSettings,
    grid: Grid,
    geology: Geology,
    old: Ground,
    free: np.ndarray,
    trunk: Channels,
) -> tuple[Walls, np.ndarray]:
    """Return the walls, and the heights of the plateau."""
    coarse = geology.grid
    land = coarse.resample(old.height)
    surface = land + geology.offset_m
    lowest = float((trunk.level + trunk.at(geology.offset_m)).min()) - 0.002 * settings.depth_m
    highest = float((old.height + old.offset_m).max()) + 0.5 * settings.depth_m
    profile = Profile.of(settings, geology, lowest, highest, grid.cell_m)
    network = Network(settings, geology, profile, land, free, trunk)
    network.grow(grid)
    rim = portable.quantile(surface, 0.5)
    setback = with_buttes(network.setback(grid), grid, geology, profile, rim, settings.buttes)
    # The hollows of the setback become washes, which lead to the heads of the canyons.
    behind = gaussian(setback, 1.5, grid.wrap, mirror=False)
    behind -= grid.resample(
        profile.setback_at(blur(surface, 0.1 * coarse.size_m, coarse)).astype(_F)
    )
    worn = _F(0.05 * settings.depth_m) * portable.exp(behind.clip(0) * _F(-5 / settings.reach_m))
    wash_m = 0.1 * settings.reach_m
    worn += _F(0.035 * settings.depth_m) * smoothstep(
        -0.3 * wash_m, 0.9 * wash_m, blur(behind, wash_m, grid) - behind
    )
    worn = np.minimum(worn, _F(0.2) * (old.height + old.offset_m - _F(lowest)).clip(0))
    if grid.sea_level_m is not None:
        worn = np.minimum(worn, _F(0.2) * (old.height - _F(grid.sea_level_m)).clip(0))
    # Tilted beds must not lead a floor below the river's mouth, or below the sea.
    deepest_m = float(trunk.level.min())
    if grid.sea_level_m is not None:
        deepest_m = max(deepest_m, grid.sea_level_m + 0.005 * settings.depth_m)
    walls = dressed(settings, grid, geology, profile, setback)
    np.maximum(
        walls.level, old.offset_m + _F(deepest_m - 0.002 * settings.depth_m), out=walls.level
    )
    return walls, old.height - worn


def _crept(height: np.ndarray, grid: Grid, width_m: float) -> np.ndarray:
    """Return the heights after soil has crept off the crests. Streams keep the hollows open."""
    height = blur(height, 0.18 * width_m, grid)
    for _ in range(4):
        height = np.minimum(height, blur(height, 0.5 * width_m, grid))
    return gaussian(height, 1, grid.wrap, mirror=False)


def _finished(
    settings: CanyonSettings,
    grid: Grid,
    geology: Geology,
    old: Ground,
    walls: Walls,
    top: np.ndarray,
) -> Ground:
    """Return the ground with its soil and ravines, but the old hardness."""
    cell_m, wrap, height = grid.cell_m, grid.wrap, walls.level - old.offset_m
    if settings.rounding_m:
        top = blur(top, 0.5 * settings.rounding_m, grid)
    cut = smoothstep(-0.3 * cell_m, 0.3 * cell_m, top - height)
    talus = (walls.talus - (height - top).clip(0)).clip(0)
    height = np.minimum(height, top)
    # An edge that is sharper than a cell would show as a flight of stairs.
    edges = gaussian(cut, 1, wrap)
    height += smoothstep(0, 0.2, edges) * (gaussian(height, 0.55, wrap, mirror=False) - height)
    if settings.rounding_m:
        height = _crept(height, grid, settings.rounding_m)
    slope, patch = steepness(height, grid), Patch.whole(grid, geology.seed)
    grain = gaussian(patch.grain("rubble"), 0.8, wrap) + patch.noise("hummocks", 9 * cell_m, 0.25)
    rough = 1 if settings.rounding_m else cut * (1 - walls.floor)
    height += rough * _F(0.16 * min(cell_m, 10)) * (slope + _F(0.15)).clip(max=1) * grain
    # Soil lies on the benches and floors, and deeper on land that creep has rounded.
    bare = smoothstep(0.25, 0.55, slope) * _F(max(1 - settings.rounding_m / 10, 0))
    deposit = _F(0.9) * (1 - bare) + talus + _F(min(0.05 * settings.depth_m, 4)) * walls.floor
    scree = smoothstep(0.03 * cell_m, 0.3 * cell_m, talus) * smoothstep(1.1, 0.85, slope)
    free = cut * _F(0.6) * (1 - _F(0.6) * scree) * (bare if settings.rounding_m else 1)
    height, silt = cut_ravines(height, grid, geology, grid.base_m(height), free, 0 * free)
    cut = np.maximum(cut, _F(min(settings.rounding_m / 10, 1)))
    deposit = old.deposit + cut * (deposit - old.deposit) + silt
    return Ground(height, deposit, old.scree + cut * (scree - old.scree), *old.maps()[3:])


def _pits(height: np.ndarray, grid: Grid) -> np.ndarray:
    return fill_depressions(height, grid.base_m(height), grid.wrap) - height


def _run(
    settings: CanyonSettings, erosion: ErosionSettings, world: Grid, seed: int, arrays: Arrays
) -> Arrays:
    if SOLVED not in arrays:
        return {}
    geology, grid, old = Geology(erosion, world, seed), solved_grid(world), Ground(*arrays[SOLVED])
    allowed = _allowed(erosion, grid, arrays)
    free = geology.grid.resample(allowed).clip(0, 1)
    trunk = trunk_river(settings, geology, geology.grid.resample(old.height), free)
    new = _finished(settings, grid, geology, old, *_cut(settings, grid, geology, old, free, trunk))
    new.hardness = geology.hardness(new.height, grid.resample(arrays["coarse.uneroded"]), grid)
    solved = arrays[SOLVED] + allowed * (packed(new) - arrays[SOLVED])
    ground = Ground(*solved)
    # New pits silt up. The land's own, such as craters and tarns, stay.
    silt = (_pits(ground.height, grid) - _pits(old.height, grid)).clip(0) * (allowed > 0)
    ground.height += silt
    ground.deposit += silt
    found = {SOLVED: solved}
    if (line := through_line(trunk, grid)) is not None:
        found[_RIVER] = line
    return found


CANYONS = Stage(
    id="canyons",
    label="Canyons",
    seed_key="erosion",
    run=_run,
    settings=(CanyonSettings, ErosionSettings),
    reads=("work.erosion_mask", "coarse.uneroded", _MASK),
    updates=(SOLVED,),
    creates=(
        Field(_RIVER, "The x and y along the canyon's river, going down", "m", shape=(None, 2)),
    ),
    switch=all_of("canyons.depth_m", "erosion.strength"),
    cost=40,
)
