"""Colours the carved mesh: intact ground from the colour map, and carved ground by its strata."""

from functools import partial

import numpy as np

from ...caves.settings import CaveSettings
from ...caves.stone import layering, new_stone
from ...caves.surface import sample_bilinear
from ...caves.zones import has_caves
from ...core import portable
from ...core.fields import Field
from ...core.grid import Grid, smoothstep
from ...core.stage import Arrays, Stage
from ...schema.caves import BY_VERTEX, CHANGE, COLOURS, DAYLIGHT, NORMALS, ROCK, SAND, VERTICES
from ...schema.low_poly import is_low_poly
from ...terrain.geology.rock import Geology
from ...terrain.geology.settings import ErosionSettings
from .palette import as_bytes, flat_colour, mix, sea_colour, with_style_defaults
from .settings import ColourSettings

_LAYERING = "work.cave_layering"
# The height of the dark intertidal band, and the depth at which the sea hides its bed.
_TIDE_M, _MURKY_M = 2.2, 1.8
_NO_SEA_M = -1e6
# The thickness of rock over which the colours of the beds are averaged.
_BLEND_M = 1


def _sample_layering(
    settings: CaveSettings, erosion: ErosionSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    """Sample the rock's strata, beds and streaks at each vertex of the carved mesh."""
    if VERTICES not in arrays:
        return {}
    places, geology = arrays[VERTICES].astype(float), Geology(erosion, grid, seed)
    places[:, 2] += sample_bilinear(geology.offset_m, geology.grid, places)
    stone = new_stone(settings, geology, places[:, 2].min(), places[:, 2].max(), _BLEND_M)
    return {_LAYERING: layering(stone, places)}


CAVE_LAYERING = Stage(
    id="caves.layering",
    label="Cave strata",
    seed_key="erosion",
    run=_sample_layering,
    settings=(CaveSettings, ErosionSettings),
    reads=(VERTICES,),
    creates=(
        Field(
            _LAYERING,
            "At each vertex: the hardness of the strata and the thin beds, and noise for streaks",
            shape=(3, BY_VERTEX),
        ),
    ),
    switch=has_caves,
)


def _stone(settings: ColourSettings, arrays: Arrays) -> np.ndarray:
    (strata, beds, streaks), vary = arrays[_LAYERING][:, None], np.float32(settings.variation)
    soft = min(2 * vary, 1) * smoothstep(0.5, -0.7, portable.tanh(strata) + 0.6 * beds)
    stone = mix(flat_colour(settings.rock), flat_colour(settings.soft_rock), soft)
    return stone * (1 + vary * (0.14 * streaks + 0.1 * beds))


def _at_vertices(name: str, grid: Grid, arrays: Arrays) -> np.ndarray:
    found = sample_bilinear(arrays[name], grid, arrays[VERTICES])
    return found[None] if found.ndim == 1 else found.T[:, None]


def _above_sea_m(grid: Grid, arrays: Arrays) -> np.ndarray:
    sea_m = _NO_SEA_M if grid.sea_level_m is None else grid.sea_level_m
    return arrays[VERTICES][None, :, 2] - np.float32(sea_m)


def _rock_and_sand(rock_degrees: float, grid: Grid, arrays: Arrays) -> tuple[np.ndarray, ...]:
    """Return the cover [1, vertex] that each would have if the vertex were carved."""
    daylight, above_m = arrays[DAYLIGHT][None], _above_sea_m(grid, arrays)
    east, north, up = arrays[NORMALS].T[:, None]
    degrees = np.degrees(portable.arctan2(portable.hypot(east, north), up))
    limit = max(min(rock_degrees, 45), 24)
    # Low ledges in the open are bare rock, as if waves had swept them.
    swept = smoothstep(-1.4, -0.6, above_m) * smoothstep(7, 3, above_m) * (daylight == 1)
    rock = np.maximum(smoothstep(limit - 9, limit + 3, degrees), swept)
    # Floors are sediment under a roof, and near or below sea level.
    return rock, np.maximum(daylight < 1, smoothstep(3, 1, above_m))


def _classify(settings: ColourSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if VERTICES not in arrays:
        return {}
    (rock, sand), change = _rock_and_sand(settings.rock_degrees, grid, arrays), arrays[CHANGE][None]
    return {
        ROCK: mix(_at_vertices("rock", grid, arrays), rock, change)[0],
        SAND: (sand * change)[0].astype(np.float32),
    }


def _run(settings: ColourSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if VERTICES not in arrays:
        return {}
    settings = with_style_defaults(settings, is_low_poly(arrays))
    at_vertices = partial(_at_vertices, grid=grid, arrays=arrays)
    change, daylight = arrays[CHANGE][None], arrays[DAYLIGHT][None]
    above_m = _above_sea_m(grid, arrays)
    rock, sand = _rock_and_sand(settings.rock_degrees, grid, arrays)
    silt = (
        flat_colour(settings.sand) + flat_colour(settings.soft_rock) + flat_colour(settings.rock)
    ) / 3
    floor = mix(silt, flat_colour(settings.sand), smoothstep(1, -1, above_m))
    carved = mix(mix(at_vertices("surface.soil"), floor, sand), _stone(settings, arrays), rock)
    carved = mix(
        carved, flat_colour(settings.ice), at_vertices("snow") * (1 - rock) * (daylight == 1)
    )
    tide = above_m + 0.9 * arrays[_LAYERING][2]
    carved *= 1 - np.float32(settings.wetness) * rock * smoothstep(
        1.6 * _TIDE_M, 0.5 * _TIDE_M, tide
    )
    sea = sea_colour(settings, (-above_m).clip(0))
    carved = mix(carved, sea, smoothstep(0, -_MURKY_M, above_m))
    return {COLOURS: as_bytes(mix(at_vertices("colour"), carved, change))[0]}


# Apart from the colours, so that a new colour moves no plant.
CAVE_CLASSES = Stage(
    id="colour.cave_classes",
    label="Rock and sand in caves",
    seed_key="colour",
    run=_classify,
    settings=(ColourSettings.only("rock_degrees"),),
    reads=("rock", VERTICES, NORMALS, CHANGE, DAYLIGHT),
    creates=(
        Field(ROCK, "The cover of bare rock, from 0 to 1", shape=(BY_VERTEX,)),
        Field(SAND, "The cover of sand, from 0 to 1", shape=(BY_VERTEX,)),
    ),
    switch=has_caves,
)
CAVE_COLOUR = Stage(
    id="colour.caves",
    label="Cave colours",
    seed_key="colour",
    run=_run,
    settings=(ColourSettings,),
    reads=(
        *("colour", "surface.soil", "snow", "mesh.vertices"),
        *(VERTICES, NORMALS, CHANGE, DAYLIGHT, _LAYERING),
    ),
    creates=(Field(COLOURS, "Vertex colours in sRGB", dtype=np.uint8, shape=(BY_VERTEX, 3)),),
    cost=5,
    switch=has_caves,
)
