"""The canyon stage: a river cuts into the solved land, and its walls retreat bed by bed.

    trunk river -> side canyons -> walls -> joints -> talus -> weathering -> ravines

The new ground is the lower of the old one and the walls, so what is left of the old one are the
plateau, its mesas and its buttes. All constants are set by eye.
"""

import numpy as np

from ...algorithms.flow.routing import route
from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import Grid, blur, smoothstep, steepness
from ...core.stage import Arrays, Stage, all_of
from ..detail.joints import blocks
from ..detail.patch import Patch
from ..detail.scree import REPOSE
from ..detail.weathering import Ground
from ..erosion.solved import SOLVED, packed, solved_grid, weathered
from ..erosion.streams.ravines import cut_ravines
from ..geology.rock import Geology
from ..geology.settings import ErosionSettings
from .network import Network
from .profile import Profile
from .settings import CanyonSettings
from .trunk import trunk_river

_MASK = "file.canyons.mask"
_F = np.float32


def _allowed(erosion: ErosionSettings, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Return where canyons may be cut, from 0 to 1."""
    allowed = grid.resample(arrays["work.erosion_mask"]) / _F(erosion.freedom)
    return (allowed * grid.drape(arrays[_MASK]) if _MASK in arrays else allowed).clip(0, 1)


def _jointing(settings: CanyonSettings, grid: Grid, geology: Geology) -> np.ndarray:
    """Return how far the blocks between joints stand out from a cliff, in metres."""
    patch, size_m = Patch.whole(grid, geology.seed), max(0.2 * settings.depth_m, 12 * grid.cell_m)
    large, small = (blocks(patch, geology.strike, share * size_m) for share in (1, 0.4))
    return _F(0.3 * size_m) * (large + _F(0.45) * small)


def _rills(grid: Grid, geology: Geology, setback: np.ndarray) -> np.ndarray:
    """Return how far the smallest channels have cut back into the walls, in metres."""
    rough = setback + _F(0.55 * grid.cell_m) * geology.noise("rills", 6 * grid.cell_m, grid=grid)
    cells = route(rough, -1e9, np.ones_like(rough), geology.seed, grid.wrap).discharge
    cut = smoothstep(1.2, 5, portable.log(cells))
    cut = _F(0.4) * gaussian(cut, 0.7, grid.wrap) + _F(0.6) * gaussian(cut, 1.6, grid.wrap)
    prone = smoothstep(-1.5, 1.2, geology.noise("rilled", 70 * grid.cell_m))
    return _F(6 * geology.settings.gullies * grid.cell_m) * cut * grid.resample(prone)


def _talus(
    settings: CanyonSettings,
    grid: Grid,
    geology: Geology,
    profile: Profile,
    level: np.ndarray,
    setback: np.ndarray,
) -> np.ndarray:
    """Return the level of the talus, which leans on the next cliff up. It may lie under ground."""
    supply = _F(0.35) * geology.noise("talus", 0.25 * settings.depth_m, 1, grid=grid)
    supply += grid.resample(_F(0.8) * geology.noise("rockfall", settings.depth_m))
    supply = portable.tanh(_F(0.45) * supply + _F(2 * settings.talus - 1.1))
    # Debris fills the gullies, and the ribs between them stand out of it.
    ahead_m = profile.at(profile.setback_at(profile.foot), level) - gaussian(setback, 3, grid.wrap)
    top = profile.at(profile.foot, level) + supply * profile.at(profile.talus_m, level)
    return top - _F(REPOSE) * ahead_m.clip(0)


def _run(
    settings: CanyonSettings, erosion: ErosionSettings, world: Grid, seed: int, arrays: Arrays
) -> Arrays:
    if SOLVED not in arrays:
        return {}
    geology, grid, old = Geology(erosion, world, seed), solved_grid(world), Ground(*arrays[SOLVED])
    coarse, allowed = geology.grid, _allowed(erosion, grid, arrays)
    land, free = coarse.resample(old.height), coarse.resample(allowed).clip(0, 1)
    trunk = trunk_river(settings, geology, land, free)
    lowest = float((trunk.level + trunk.at(geology.offset_m)).min())
    highest = float((old.height + old.offset_m).max()) + 0.5 * settings.depth_m
    profile = Profile.of(settings, geology, lowest - 1, highest, grid.cell_m)
    network = Network(settings, geology, profile, land, free, trunk)
    network.grow(grid)
    setback = network.setback(grid)

    # The ground is level along the streams.
    sides = smoothstep(0.25, 0.7, gaussian(steepness(setback, grid), 1, grid.wrap))
    near = gaussian(profile.at(profile.cliff, profile.level_at(setback)), 1.5, grid.wrap)
    jointing = sides * (_F(0.12) + smoothstep(0, 0.5, near)) * _jointing(settings, grid, geology)
    level = profile.level_at(setback + jointing - sides * _rills(grid, geology, setback))
    apron = _talus(settings, grid, geology, profile, level, setback)
    scale = _F(min(3.5 * grid.cell_m / erosion.strata_m, 0.3))
    ledges = scale * geology.look_up(geology.benches(0.1 * erosion.strata_m), level / scale)
    shown = smoothstep(-0.6, 1.2, geology.noise("thin beds", 30 * grid.cell_m, 3, grid=grid))
    level += sides * shown * ledges * (1 - profile.at(profile.bench, level))
    talus = (apron - level).clip(0) * sides * (settings.talus > 0)
    walls = level + talus - old.offset_m
    # Washes lead over the plateau to the heads of the canyons.
    behind = setback - grid.resample(profile.setback_at(land + geology.offset_m).astype(_F))
    worn = _F(0.07 * settings.depth_m) * portable.exp(behind.clip(0) * _F(-5 / settings.reach_m))
    height = np.minimum(walls, old.height - worn)
    talus = (talus - (walls - height)).clip(0)
    height = gaussian(height, 0.45, grid.wrap, mirror=False)
    if settings.rounding_m:
        height = blur(height, settings.rounding_m, grid)
    scree = smoothstep(0.02, 0.25, talus * _F(1 / grid.cell_m))
    hardness = geology.hardness(height, grid.resample(arrays["coarse.uneroded"]), grid)
    freedom = _F(erosion.maturity) * (1 - _F(0.75) * scree)
    ground = Ground(height, talus, scree, hardness, old.rockiness, old.offset_m, freedom)
    ground = weathered(ground, grid, geology)
    base_m = grid.base_m(ground.height)
    ground.height, silt = cut_ravines(ground.height, grid, geology, base_m, freedom, 0 * freedom)
    ground.deposit += silt
    return {SOLVED: arrays[SOLVED] + allowed * (packed(ground) - arrays[SOLVED])}


CANYONS = Stage(
    id="canyons",
    label="Canyons",
    seed_key="erosion",
    run=_run,
    settings=(CanyonSettings, ErosionSettings),
    reads=("work.erosion_mask", "coarse.uneroded", _MASK),
    updates=(SOLVED,),
    switch=all_of("canyons.depth_m", "erosion.strength"),
    cost=40,
)
