"""A world with its materials laid on it, as scenes and exports show it.

`with_materials` adds these arrays, and gives `colour` the materials' own colours.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from ..algorithms.planar.polylines import clamp_to_map, wrap_onto_map
from ..caves.surface import sample_bilinear
from ..core.grid import Grid
from ..core.lazy_maps import LazyMap, Map, Samples, elementwise
from ..core.mapped import read_rows
from ..core.srgb import parse, to_linear
from ..core.stage import Arrays
from ..core.strips import strips
from ..ecology.materials.coverage import READS, coverage, covered_colour, ground_shares
from ..ecology.materials.entries import MaterialList
from ..ecology.places import Places
from ..pipeline.world import World
from ..schema.caves import CHANGE, COLOURS, NORMALS, ROCK, SAND, VERTICES
from .waters import palette_of

# The group that has, for each material's key, how much of a sample it covers. All are bytes.
SEEN = "material"
# The colour map without materials, and along the last axis each one's `Coverage.covers`.
OWN_COLOUR, COVERS = "surface.own_colour", "surface.covers"
# How much is left of the snow, the rock and the roads, along the last axis.
LEFT, LEFT_GROUNDS = "surface.left", ("snow", "rock", "road")
_CAVE_COLOUR, _CAVE_COVERS = "caves.own_colours", "caves.covers"
# EEVEE reads few attributes, so each has three values. The first is the sum of the channels of the
# vertex's colour, by which a shader can tell paint, and the materials' covers follow.
WEIGHTS = tuple(f"orogen_materials_{n + 1}" for n in range(MaterialList.most // 3 + 1))
_READS = (*READS, "colour", "surface.soil", "surface.stone", "water_depth")


def _as_bytes(shares: np.ndarray) -> np.ndarray:
    return (shares.clip(0, 1) * np.float32(255) + np.float32(0.5)).astype(np.uint8)


def _colours(base: World) -> list[np.ndarray]:
    entries = base.recipe.section("materials").active()
    return [base.material_files.colour_of(*each) for each in entries.items()]


def material_maps(
    base: World, grid: Grid, rows: range, columns: range, maps: Arrays
) -> dict[str, np.ndarray]:
    """Return the materials' arrays for the `maps` on some samples of `grid`, one whole period."""
    if not (entries := base.recipe.section("materials").active()):
        return {}
    base.material_files.check(entries)
    places = base.surroundings.window(grid, rows, columns, maps)
    found = coverage(entries, base.material_files, places, ground_shares(maps))
    snow, colour = parse(palette_of(base).ice), maps["colour"]
    own = {"soil": maps["surface.soil"], "rock": maps["surface.stone"], "snow": snow}
    covered = covered_colour(colour, found, own, _colours(base))
    return {
        "colour": np.where(maps["water_depth"][..., None] > 0, colour, covered),
        OWN_COLOUR: colour,
        COVERS: _as_bytes(np.stack(found.covers, axis=-1)),
        LEFT: _as_bytes(np.stack([found.left[each] for each in LEFT_GROUNDS], axis=-1)),
        **{f"{SEEN}.{k}": _as_bytes(each) for k, each in zip(entries, found.seen, strict=True)},
    }


def _corner_m(world: World) -> np.ndarray:
    return np.subtract(world.origin_m, world.base.origin_m)


def _reader(world: World) -> Callable[[Samples], Arrays]:
    """Return what gives `material_maps` for any window of a world."""
    base, period = world.base, world.base.period
    cells = (round(each / world.cell_m) for each in (period.length_m, period.width_m))
    rows, columns = (each + 1 for each in cells)
    grid = replace(period.closed(), rows=rows, columns=columns, cell_m=world.cell_m)
    east, north = np.rint(_corner_m(world) / world.cell_m).astype(int).tolist()

    # Each of the arrays asks for the same window in turn.
    @lru_cache(maxsize=4)
    def read(south: int, top: int, west: int, end: int) -> Arrays:
        at = np.s_[south:top, west:end]
        present = ((name, world.arrays[name]) for name in _READS if name in world.arrays)
        maps = {n: e[at] if isinstance(e, LazyMap) else read_rows(e, *at) for n, e in present}
        spans = range(north + south, north + top), range(east + west, east + end)
        return material_maps(base, grid.opened(period.wrap), *spans, maps)

    return lambda at: read(at[0].start, at[0].stop, at[1].start, at[1].stop)


def _one_of(read: Callable[[Samples], Arrays], name: str, at: Samples) -> np.ndarray:
    return read(at)[name]


def lazy_material_maps(world: World) -> dict[str, Map]:
    """Return `material_maps` for a whole world, to be worked out a window at a time."""
    read = _reader(world)
    names = read(np.s_[0:2, 0:2])
    return {name: LazyMap(world.grid.shape, partial(_one_of, read, name)) for name in names}


def _whole_maps(world: World) -> dict[str, Map]:
    read, shape, found = _reader(world), world.grid.shape, {}
    for rows in strips(shape):
        for name, part in read((rows, slice(0, shape[1]))).items():
            if name not in found:
                found[name] = np.empty(shape + part.shape[2:], np.uint8)
            found[name][rows] = part
    return found


def places_at(world: World, vertices: np.ndarray, normals: np.ndarray) -> Places:
    """Return a mesh's vertices, in metres from the world's first sample, as rules see them."""
    period, slope = world.base.period, np.degrees(np.arccos(normals[:, 2].clip(0, 1)))
    on_base = (vertices[:, :2] + _corner_m(world)) @ [1, 1j]
    on_map = wrap_onto_map(clamp_to_map(on_base, period), period)
    known = {"height": vertices[:, 2], "slope": slope, "normal": normals}
    return world.surroundings.points(on_map.real, on_map.imag, known)


def _on_caves(world: World, maps: dict[str, Map]) -> dict[str, np.ndarray]:
    """Return the caves' arrays. Intact ground is as the land is, and the rest by its own rules."""
    arrays, base = world.arrays, world.base
    vertices, normals, own = arrays[VERTICES], arrays[NORMALS], arrays[COLOURS]
    rock = arrays[ROCK].astype(np.float32)
    sand = (1 - rock) * arrays[SAND]
    grounds = {"rock": rock, "sand": sand, "soil": 1 - rock - sand, "snow": 0 * rock}
    entries = base.recipe.section("materials").active()
    found = coverage(entries, base.material_files, places_at(world, vertices, normals), grounds)
    carved = covered_colour(own, found, {"soil": own}, _colours(base))
    colour, bare, covers = (
        sample_bilinear(maps[name], world.grid, vertices) for name in ("colour", OWN_COLOUR, COVERS)
    )
    change, intact = arrays[CHANGE][:, None], own + (colour - bare)
    covers += (255 * np.stack(found.covers, axis=-1) - covers) * change
    return {
        COLOURS: _as_bytes((intact + (carved - intact) * change) / 255),
        _CAVE_COLOUR: own,
        _CAVE_COVERS: _as_bytes(covers / 255),
    }


def with_materials(world: World) -> World:
    """Return the world with its materials on it. Their maps are lazy if the world's are."""
    if COVERS in world.arrays or not world.recipe.section("materials").active():
        return world
    is_lazy = isinstance(world.arrays["height"], LazyMap)
    found = lazy_material_maps(world) if is_lazy else _whole_maps(world)
    if VERTICES in world.arrays:
        found |= _on_caves(world, found)
    return replace(
        world, arrays={**world.arrays, **found}, material_files=world.base.material_files
    )


def _worn(values: np.ndarray, cover: np.ndarray) -> np.ndarray:
    if values.ndim == 2:
        return _as_bytes(values / np.float32(255) * (1 - cover))
    road = np.array([each == "road" for each in LEFT_GROUNDS])
    return _as_bytes(values / np.float32(255) * (1 - cover[..., None]) + cover[..., None] * road)


def under_roads(arrays: Arrays, cover: Map) -> dict[str, Map]:
    """Return the materials' weights with more of Orogen's own road painted over them."""
    names = (name for name in arrays if name == LEFT or name.startswith(f"{SEEN}."))
    return {name: elementwise(_worn, arrays[name], cover) for name in names}


def weight_attributes(colours: np.ndarray, covers: np.ndarray) -> dict[str, np.ndarray]:
    """Return the attributes `WEIGHTS` that are needed, for linear colours and bytes of `COVERS`."""
    count = 1 + covers.shape[-1]
    values = np.zeros((*covers.shape[:-1], -(-count // 3) * 3), np.float32)
    values[..., 0], values[..., 1:count] = colours[..., :3].sum(axis=-1), covers / np.float32(255)
    return dict(zip(WEIGHTS, np.split(values, values.shape[-1] // 3, axis=-1), strict=False))


def cave_material_attributes(world: World) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return the caves' `WEIGHTS`, and the linear RGB that takes the materials off carved rock."""
    colours, own = (to_linear(world.arrays[name])[:, :3] for name in (COLOURS, _CAVE_COLOUR))
    change = world.arrays[CHANGE][:, None]
    return weight_attributes(colours, world.arrays[_CAVE_COVERS]), (own - colours) * change
