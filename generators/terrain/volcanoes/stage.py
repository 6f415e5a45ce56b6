"""The volcano stage: chooses the vents, builds on the eroded land, and weathers the new ground.

Volcanoes are younger than the valleys, so they bury those and leave the higher hills standing. A
crater is kept from silting up as a hollow made by hand is. All constants are set by eye.
"""

from collections.abc import Iterator

import numpy as np

from ...algorithms.planar.distances import distance_transform
from ...core import portable
from ...core.fields import Field
from ...core.filtering import gaussian
from ...core.grid import Grid, smoothstep, steepness
from ...core.stage import Arrays, Stage, all_of
from ...schema.protection import PROTECT_MASK, protected
from ..detail.weathering import Ground
from ..erosion.sampling import sampled
from ..erosion.sediment import blend
from ..erosion.solved import SOLVED, packed, solved_grid, weathered
from ..geology.rock import Geology
from ..geology.settings import ErosionSettings
from ..layers.stage import AFTER_EROSION
from .cones import collapse_crater
from .history import grow
from .settings import VolcanoSettings
from .site import Site, Vent

_MASK, _F = "file.volcanoes.mask", np.float32


def _room_m(grid: Grid, arrays: Arrays) -> np.ndarray | None:
    """Return the distance to land that masks keep free of volcanoes, if there is any."""
    allowed = ~protected(grid, arrays)
    if _MASK in arrays:
        allowed &= grid.drape(arrays[_MASK]) > 0.5
    return None if allowed.all() else distance_transform(allowed, grid, edges=False)


def _vents(settings: VolcanoSettings, site: Site, room_m: np.ndarray | None) -> Iterator[Vent]:
    """Yield the volcanoes, each on the ground that those before it have left."""
    grid, random = site.grid, site.tracker("vents").random
    slope = float(portable.tan(settings.slope_degrees * np.pi / 180))
    wanted = complex(grid.width_m / 2 + settings.x_m, grid.length_m / 2 + settings.y_m)
    size, free_m = 1.0, np.full(grid.shape, grid.size_m, _F) if room_m is None else room_m
    for _ in range(settings.count):
        height_m, crater_m = size * settings.height_m, size * settings.crater_m / 2
        # The nearest sample that has room for the cone, or else nearly the most room.
        needed_m = min(crater_m + 2 * height_m / slope, 0.9 * float(free_m.max()))
        if needed_m <= 0:
            return
        east, north = site.offsets(wanted)
        far = np.where(free_m >= needed_m, east * east + (north * north)[:, None], np.inf)
        row, column = divmod(int(far.argmin()), grid.columns)
        place = complex(column, row) * grid.cell_m
        if room_m is not None:
            fits = min(float(room_m[row, column]) / (crater_m + 1.6 * height_m / slope), 1)
            height_m, crater_m = fits * height_m, fits * crater_m
        under = site.old[site.around(place, crater_m + 2 * height_m / slope + grid.cell_m)[0]]
        lowland_m = max(portable.quantile(under[::4, ::4], 0.25), site.end_m)
        summit_m = float(site.height[site.around(place, crater_m + grid.cell_m)[0]].max())
        rim_m = max(lowland_m + height_m, summit_m + 0.3 * height_m)
        yield Vent(place, height_m, rim_m, crater_m, slope)

        east, north = site.offsets(place)
        apart_m = np.sqrt(east * east + (north * north)[:, None]) - _F(crater_m)
        free_m = np.minimum(free_m, _F(1.5) * (apart_m - _F(height_m / slope)))
        x, y, size = (0.15 + 0.7 * random.random(3)).tolist()
        wanted, size = complex(x * grid.width_m, y * grid.length_m), 0.4 + 0.5 * size


def _surface(old: Ground, site: Site, walls: np.ndarray, buried: np.ndarray) -> Ground:
    """Return the weathered ground: ash on the flanks, and rock in cliffs and on fresh lava."""
    grid, geology, height, lava = site.grid, site.geology, site.height, site.lava
    cliffs, talus = walls.clip(0), (-walls).clip(0)
    slope = steepness(gaussian(height, 1, grid.wrap), grid)
    # Old lava crops out of the ash in crags.
    crags = _F(0.12) * site.noise("crags", 420, 2)
    rocky = np.maximum(smoothstep(0.62, 1.1, slope + crags) * (1 - talus), cliffs)
    ash = (1 - rocky) * (1 - lava)
    scree = np.maximum(talus, _F(0.6) * site.cinders)
    # Lava and ash lie in beds that slope with the flanks, so the walls of ravines show ledges.
    hardness = np.maximum(
        geology.hardness(height, height, grid) * _F(0.5) + _F(0.5) - _F(0.9) * ash, 2 * lava - 1
    )
    freedom = buried * (_F(0.75) + _F(0.25) * cliffs) * (1 - site.cinders * _F(0.6))
    new = Ground(
        height, _F(0.8) * ash, scree, hardness, _F(0.15) + _F(0.85) * rocky, old.offset_m, freedom
    )
    new = weathered(new, grid, geology)
    new.deposit *= 1 - lava
    new.scree = np.maximum(np.maximum(new.scree, lava), site.ash * ash * (walls == 0))
    maps = (blend(a, b, buried) for a, b in zip(old.maps()[1:], new.maps()[1:], strict=True))
    return Ground(new.height, *maps)


def _run(
    settings: VolcanoSettings, erosion: ErosionSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    source, geology = solved_grid(grid), Geology(erosion, grid, seed)
    if SOLVED in arrays:
        old, kept = Ground(*arrays[SOLVED]), arrays["coarse.kept"]
    else:
        # Land that is dead level has not been eroded.
        height, kept = source.resample(arrays["coarse.uneroded"]), np.ones(geology.grid.shape, _F)
        old = Ground(height, *np.zeros((6, *source.shape), _F))
    site, room_m = Site(old.height, source, geology), _room_m(source, arrays)
    ceiling = None if room_m is None else old.height + _F(0.7) * room_m - _F(10)
    vents = []
    for number, vent in enumerate(_vents(settings, site, room_m)):
        grow(site, vent, str(number), settings, ceiling)
        vents.append(vent)
    walls = np.zeros_like(old.height)
    for number, vent in enumerate(vents):
        if vent.crater_m > source.cell_m:
            own = collapse_crater(site, vent, f"{number} crater")
            walls = np.where(own != 0, own, walls)
    if room_m is not None:
        site.height[:] += (old.height - site.height) * smoothstep(8 * source.cell_m, 0, room_m)
        for cover in (site.lava, site.cinders, site.ash, walls):
            cover *= room_m > 0
    buried = np.maximum(
        smoothstep(0.5, 5, abs(site.height - old.height)), np.maximum(site.lava, abs(walls))
    )
    craters = sampled(abs(walls), grid) > 0.3
    return {
        SOLVED: packed(_surface(old, site, walls, buried)),
        "coarse.kept": kept * (1 - geology.grid.resample(buried).clip(0, 1)),
        "work.handmade": np.maximum(arrays["work.handmade"], craters * np.uint8(AFTER_EROSION)),
        "lava": np.rint(sampled(site.lava, grid).clip(0, 1) * 16) / 16,
    }


VOLCANOES = Stage(
    id="volcanoes",
    label="Volcanoes",
    seed_key="erosion",
    run=_run,
    settings=(VolcanoSettings, ErosionSettings),
    reads=("coarse.uneroded", _MASK, PROTECT_MASK),
    updates=(SOLVED, "coarse.kept", "work.handmade"),
    creates=(Field("lava", "The cover of fresh lava, from 0 to 1", image="share"),),
    cost=40,
    switch=all_of("volcanoes.count", "erosion.strength"),
)
