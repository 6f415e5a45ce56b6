"""Meshes of the sea and of fresh water, with the attributes that animate their materials.

These serve the look only, and all constants are set by eye.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..algorithms.mesh.blocks import (
    block_lines,
    block_quads,
    cells_touching,
    compact_quads,
    in_blocks,
)
from ..algorithms.mesh.geometry import Geometry, concatenate_faces, lattice_quads
from ..caves.surface import sample_bilinear
from ..core.grid import Grid, blur, sample, smoothstep
from ..core.lazy_maps import Map, Samples, bands
from ..core.srgb import to_linear
from ..ecology.colour.palette import as_bytes, fresh_colour, sea_colour, with_style_defaults
from ..ecology.colour.settings import ColourSettings
from ..pipeline.world import World
from ..schema.water import Water
from ..terrain.water.surveyed import exclude_inland
from .cave_waters import WaterPatch, cave_streams, sea_bed
from .ribbons import ribbons
from .streams import UNDER_SEA_M, Streams

# How far the sea extends beyond the map's edge, in map widths.
HORIZON = 60
# Water is white with air from the first of these speeds in m/s, and wholly so from the second.
_WHITE_SPEEDS, _WHITE = (2.9, 3.9), np.array([0.85, 0.87, 0.87, 1], np.float32)
# Away from the shore, the sea has this many quads a side.
_OPEN_QUADS = 192
# How far from the shore its distance matters for surf, and the blur that finds sheltered water.
_SURF_M, _SHELTER_M = 160, 220
_SHORE_RESOLUTION = 513
# Low-poly waves: their facets a side relative to the land's, and their height in facet widths.
_WAVE_FACETS, _WAVE_HEIGHT = 1.25, 0.085


def palette_of(world: World) -> ColourSettings:
    """Return the world's colour settings, adjusted for its style of mesh."""
    return with_style_defaults(world.recipe.section("colour"), world.low_poly)


def open_sides(height: Map, sea_level_m: float | None) -> np.ndarray:
    """Tell which edges lie wholly in the sea, as [[south, north], [west, east]]."""
    edges = np.s_[:1, :], np.s_[-1:, :], np.s_[:, :1], np.s_[:, -1:]
    highest = np.reshape([height[edge].max() for edge in edges], (2, 2))
    return highest < (-np.inf if sea_level_m is None else sea_level_m)


def is_surrounded_by_sea(world: World) -> bool:
    return bool(open_sides(world.arrays["height"], world.sea_level_m).all())


def _colours(paint: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    colours = to_linear(as_bytes(paint)[0])
    colours[:, 3] = opacity
    return colours


def surface_waters(
    world: World, streams: Streams, blocks: np.ndarray | None = None, window: Samples = np.s_[:, :]
) -> Iterator[WaterPatch]:
    """Yield the lakes, pools and wide rivers within a window of the map, if it has any."""
    kind, (x, y) = world.arrays["water_kind"][window], world.grid.axes_m()
    x, y, wet = x[window[1]], y[window[0]], kind > Water.SEA
    row, column = np.nonzero(kind == Water.RIVER)
    wet[row, column] = ~streams.is_ribbon(np.c_[x[column], y[row]])
    if not wet.any():
        return
    grid = replace(world.grid, rows=kind.shape[0], columns=kind.shape[1])
    if blocks is None:
        corners = block_quads(grid, cells_touching(wet))
    elif not len(corners := blocks[wet.ravel()[blocks].any(axis=1)]):
        return
    cells, _, faces = compact_quads(corners, grid)
    row, column = np.divmod(cells, grid.columns)
    level, ground = (world.arrays[name][window][row, column] for name in ("water_level", "height"))
    # Sink a river's mouth under the sea's surface, because coplanar faces render black.
    level[kind.flat[cells] == Water.SEA] -= UNDER_SEA_M
    # Where a ribbon takes over, the surface ends under the ground.
    is_ribbon = (kind.flat[cells] == Water.RIVER) & ~wet.flat[cells]
    level[is_ribbon] = ground[is_ribbon] - UNDER_SEA_M
    vertices, flowing = np.c_[x[column], y[row], level], (kind.flat[corners] == Water.RIVER)
    current = streams.currents_on(vertices, faces[flowing.any(axis=1)], level - ground)
    yield vertices, faces, level - ground, current


def fresh_water_geometry(world: World, blocks: np.ndarray | None = None) -> Geometry | None:
    """Return rivers, lakes, pools and the streams of caves, with edges just under their banks.

    `blocks` are the corners of the land's quads, if those are not its cells.
    """
    streams = Streams(world)
    sheets = *surface_waters(world, streams, blocks), *ribbons(streams), *cave_streams(world)
    return water_geometry(world, [*sheets])


def ribbon_geometry(world: World) -> Geometry | None:
    """Return the water that `surface_waters` leaves out: narrow streams and those of caves."""
    return water_geometry(world, [*ribbons(Streams(world)), *cave_streams(world)])


def water_geometry(world: World, sheets: list[WaterPatch]) -> Geometry | None:
    """Join and colour patches of fresh water. Return None if there are none."""
    if not sheets:
        return None
    vertices, quads, depths, currents = zip(*sheets, strict=True)
    faces, depth = concatenate_faces(vertices, quads), np.concatenate(depths)
    paint = fresh_colour(palette_of(world), depth.clip(0)[None])
    colours = _colours(paint, 0.55 + 0.42 * smoothstep(0, 1.5, depth))
    attributes = {"current": np.vstack(currents), "depth": depth}
    foam = smoothstep(*_WHITE_SPEEDS, np.linalg.norm(attributes["current"], axis=1))
    colours += foam[:, None] * (_WHITE - colours)
    # The veil of a fall sinks straight down, and fades out as it thins.
    is_veil = ~attributes["current"][:, :2].any(axis=1) & (attributes["current"][:, 2] < 0)
    colours[is_veil, 3] = smoothstep(0, 0.35, depth[is_veil])
    return Geometry(np.vstack(vertices), faces, colours, attributes=attributes)


def _shore_and_exposure(period: Grid, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distance from the shore, and how open to the swell the water is, from 0 to 1."""
    grid, wrap = period.at(min(period.resolution, _SHORE_RESOLUTION)), period.wrap
    sea = grid.resample(wrap.open(depth)) > 0
    cells = wrap.around(ndimage.distance_transform_edt, sea, reach=int(_SURF_M / grid.cell_m) + 2)
    shore = blur(np.float32(grid.cell_m) * cells.astype(np.float32), grid.cell_m, grid)
    exposure = smoothstep(0.36, 0.58, blur(sea.astype(np.float32), _SHELTER_M, grid))
    if sea.all():
        shore[:] = _SURF_M
    return wrap.close(period.resample(shore)), wrap.close(period.resample(exposure))


def sea_maps(base: World, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `_shore_and_exposure` at rows of x and y on a whole map, from its corner."""
    period = base.period.at(min(base.grid.resolution, _SHORE_RESOLUTION))
    grid = period.closed()
    shore, exposure = _shore_and_exposure(period, _coarse_sea(base, grid)[0])
    places = np.where(period.wrap[::-1], places % (2 * base.grid.centre_m[:2]), places)
    return sample_bilinear(shore, grid, places), sample_bilinear(exposure, grid, places)


def _shore_of_box(box: World, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Return the whole map's shore and exposure on a box, since land outside it counts too."""
    few = grid.at(min(grid.resolution, _SHORE_RESOLUTION))
    places = np.stack(np.meshgrid(*few.axes_m()), -1).reshape(-1, 2) + box.grid.centre_m[:2]
    found = sea_maps(box.base, places + np.subtract(box.origin_m, box.base.origin_m))
    shore, exposure = (grid.resample(each.reshape(few.shape)) for each in found)
    return shore, exposure


def _smooth_sea(grid: Grid, wet: np.ndarray, shore: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return places and quads: one for each cell along the shore, and large ones further out."""
    step = max(grid.resolution // _OPEN_QUADS, 1)
    rows, columns = block_lines(grid, step)
    near = in_blocks(wet & cells_touching(shore < max(_SURF_M / 4, 2 * grid.cell_m)), grid, step)
    fine = wet & near.repeat(np.diff(rows), axis=0).repeat(np.diff(columns), axis=1)
    large = block_quads(grid, in_blocks(wet, grid, step) & ~near, step)
    return compact_quads(np.r_[large, block_quads(grid, fine)], grid)[1:]


def _skirt(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Return places and quads from the map's edge to the horizon."""
    beyond = grid.size_m * np.array([1e-3, 1, 8, HORIZON])
    x, y = (
        np.r_[-half - beyond[::-1], -half, half, half + beyond]
        for half in (grid.width_m / 2, grid.length_m / 2)
    )
    quads = lattice_quads(len(y), len(x))
    return np.stack(np.meshgrid(x, y), -1).reshape(-1, 2), np.delete(quads, len(quads) // 2, 0)


def _faceted_sea(world: World, to_horizon: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return x and y of jittered vertices, triangles, and each vertex's greatest wave height."""
    share = world.grid.size_m / world.base.grid.size_m if world.is_box else 1
    grid = world.grid.at(max(int(_WAVE_FACETS * world.recipe["mesh.detail"] * share), 2) + 1)
    x, y = (
        np.linspace(-side / 2, side / 2, count)
        for side, count in ((world.grid.width_m, grid.columns), (world.grid.length_m, grid.rows))
    )
    if to_horizon:
        beyond = np.cumsum(grid.cell_m * np.r_[1.03 ** np.arange(60), 6 * 1.5 ** np.arange(30)])
        beyond = np.r_[beyond[beyond < HORIZON / 2 * grid.size_m], HORIZON * grid.size_m]
        x, y = (np.r_[line[0] - beyond[::-1], line, line[-1] + beyond] for line in (x, y))
    random = np.random.default_rng(world.recipe["seed"])
    places, widths = (
        np.stack(np.meshgrid(*each), -1) for each in ((x, y), (np.gradient(x), np.gradient(y)))
    )
    inside = np.pad(np.ones((len(y) - 2, len(x) - 2)), 1)
    places += inside[..., None] * widths * random.uniform(-0.24, 0.24, places.shape)
    quads = lattice_quads(len(y), len(x))
    quads = np.where(random.random((len(quads), 1)) < 0.5, quads, np.roll(quads, 1, axis=1))
    tallest = _WAVE_HEIGHT * inside * widths.min(axis=2).clip(max=3 * grid.cell_m)
    return places.reshape(-1, 2), np.r_[quads[:, :3], quads[:, [0, 2, 3]]], tallest.ravel()


def _offshore(world: World, places: np.ndarray) -> np.ndarray:
    """Return 1 at and beyond the edges that lie wholly in the sea, fading to 0 inside the map."""
    grid, (x, y) = world.grid, places.T
    inside_m = (
        np.array([[y, -y], [x, -x]]) + np.array([grid.length_m, grid.width_m])[:, None, None] / 2
    )
    sides = open_sides(world.arrays["height"], world.sea_level_m)
    return smoothstep(
        0.06 * grid.size_m, 0, inside_m[sides].min(axis=0, initial=np.inf).clip(max=1e9)
    )


def _sea_depths(world: World) -> np.ndarray:
    depths = np.float32(world.sea_level_m or 0) - sea_bed(world)
    if (inland := world.arrays.get("inland")) is not None:
        depths[inland[:, :] > 0] = -1
    return depths


def _coarse_sea(world: World, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Return the depth at each sample of a coarser grid, and whether any sea is nearest to it."""
    arrays, sea_m = world.arrays, world.sea_level_m
    maps = {name: arrays[name] for name in ("height", "inland") if name in arrays}
    rows, columns = (
        np.rint(np.linspace(0, old - 1, new)).astype(int)
        for old, new in zip(world.grid.shape, grid.shape, strict=True)
    )
    picked: dict[str, list[np.ndarray]] = {name: [] for name in maps}
    # The first row and column that are nearest to each coarse one.
    south, west = (np.r_[0, (each[:-1] + each[1:]) // 2 + 1] for each in (rows, columns))
    wet = []
    for band in bands(world.grid.shape):
        part = {name: each[band] for name, each in maps.items()}
        own = rows[(rows >= band[0].start) & (rows < band[0].stop)] - band[0].start
        for name, values in part.items():
            picked[name].append(values[own][:, columns])
        below = exclude_inland(part["height"] < sea_m, part)
        wet.append(np.logical_or.reduceat(below, west, axis=1))
    coarse = {name: np.vstack(parts) for name, parts in picked.items()}
    depths = _sea_depths(replace(world, grid=grid, arrays={**arrays, **coarse}))
    # Pooling keeps the water of inlets that are narrower than a coarse cell.
    return depths, np.logical_or.reduceat(np.vstack(wet), south) | (depths > 0)


def sea_geometry(world: World, to_horizon: bool, resolution: int | None = None) -> Geometry | None:
    """Return a level surface that is clear in the shallows and opaque over deep water.

    Return None if there is no sea. `resolution` sets that of its grid, by default the world's.
    """
    if world.sea_level_m is None:
        return None
    period, settings = world.period.at(resolution or world.grid.resolution), palette_of(world)
    grid, inland = period.closed(), world.arrays.get("inland")
    if grid.shape == world.grid.shape:
        wet = (depths := _sea_depths(world)) > 0
    else:
        depths, wet = _coarse_sea(world, grid)
    # A coarser grid's shorter side is rounded to its own cells, so it is stretched to the map's.
    stretch = world.grid.centre_m[:2] / grid.centre_m[:2]
    shores, exposures = (
        _shore_of_box(world, grid) if world.is_box else _shore_and_exposure(period, depths)
    )
    if world.low_poly:
        places, faces, tallest = _faceted_sea(world, to_horizon)
    else:
        places, faces = _smooth_sea(grid, cells_touching(wet), shores)
        if to_horizon:
            skirt, quads = _skirt(grid)
            places, faces = np.r_[places, skirt], np.r_[faces, quads + len(places)]
    if world.low_poly and inland is not None:
        middles = stretch * (places[faces].mean(axis=1) + grid.centre_m[:2]).clip(
            0, [grid.width_m, grid.length_m]
        )
        used, faces = np.unique(
            faces[sample(inland, world.grid, *middles.T) == 0], return_inverse=True
        )
        places, faces, tallest = places[used], faces.reshape(-1, 3), tallest[used]
    if not len(faces):
        return None
    x, y = (places + grid.centre_m[:2]).clip(0, [grid.width_m, grid.length_m]).T
    depth, shore, exposure = (sample(each, grid, x, y) for each in (depths, shores, exposures))
    places = places * stretch
    # The sea runs on beyond a box's edge just as it is, unless that edge meets the horizon.
    if to_horizon or not world.is_box:
        offshore = _offshore(world, places)
        depth += offshore * smoothstep(0, 2, depth) * (settings.deep_m - depth).clip(0)
        depth[offshore == 1] = settings.deep_m
    sea = sea_surface(world, places, faces, depth, shore, exposure)
    if world.low_poly:
        # No wave may climb the shore, where plants stand.
        facet_m = (world.base.grid if world.is_box else grid).size_m / world.recipe["mesh.detail"]
        tallest = tallest * smoothstep(0.5, 2.5, shore / facet_m)
        sea.attributes["wave_height"] = tallest.clip(max=depth.clip(0) / 2)
    return sea


def sea_surface(
    world: World,
    places: np.ndarray,
    faces: np.ndarray,
    depth: np.ndarray,
    shore: np.ndarray,
    exposure: np.ndarray,
) -> Geometry:
    """Return a mesh at sea level from each vertex's x and y and its attributes."""
    settings = palette_of(world)
    swell = np.r_[world.recipe.section("climate").downwind(), 0] * np.ones((len(depth), 1))
    attributes = {"depth": depth, "shore": shore, "exposure": exposure, "swell": swell}
    if world.low_poly:
        depth = depth[faces].mean(axis=1)
    depth = depth.clip(0)
    opacity = (
        0.12 + 0.4 * smoothstep(0, 1.5, depth) + 0.48 * smoothstep(0, settings.deep_m / 2, depth)
    )
    colours = _colours(sea_colour(settings, depth[None]), opacity)
    vertices = np.c_[places, np.full(len(places), world.sea_level_m)].astype(np.float32)
    return Geometry(vertices, faces, colours, flat=world.low_poly, attributes=attributes)
