"""A level's roads: models of those that have a surface, and history's, painted for one year."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.render_mesh import triangles_of
from ..assets.paving import paving_texture
from ..core.grid import sample
from ..core.lazy_maps import Map, elementwise, map_of
from ..core.srgb import parse, to_linear
from ..ecology.colour.bands import PATH_SNOW_LOSS
from ..gameplay.sites.footprints import path_cover
from ..pipeline.world import World
from ..schema.play_tables import PEOPLES
from ..views.lines import shown_year
from ..views.materials import under_roads
from ..views.pavement import pavement_pieces
from ..views.road_materials import road_entries, split_by_material
from ..views.waters import palette_of
from .own_objects import OwnObject
from .prototypes import ModelPart

# The share of each field that a road removes.
_CLEARED = {"rock": 1, "snow": PATH_SNOW_LOSS}


def _road_cover(world: World) -> Map:
    period, years = world.period, (0, shown_year(world))

    # Each of the maps that roads change asks for the same window in turn.
    @lru_cache(maxsize=8)
    def cover(rows: range, columns: range) -> np.ndarray:
        depth = world.arrays["water_depth"][rows.start : rows.stop, columns.start : columns.stop]
        return path_cover(period, {**world.arrays, "water_depth": depth}, years, (rows, columns))

    return map_of(world.grid.shape, lambda at: cover(*(range(e.start, e.stop) for e in at)))


def _painted(paint: np.ndarray, image: np.ndarray, cover: np.ndarray) -> np.ndarray:
    on, image = np.nonzero(cover), image.copy()
    image[on] = np.rint(image[on] + (paint.astype(float) - image[on]) * cover[on][:, None])
    return image


def _cleared(share: float, values: np.ndarray, cover: np.ndarray) -> np.ndarray:
    return values * (1 - np.float32(share) * cover)


def with_roads(world: World, facets: Geometry | None) -> tuple[World, Geometry | None]:
    """Return the world and its low-poly facets with the roads of the year that is shown."""
    arrays = dict(world.arrays)
    if PEOPLES.name not in arrays or "path" not in arrays:
        return world, facets
    cover, paint = _road_cover(world), parse(palette_of(world).path)
    for name in ("colour", "surface.soil"):
        arrays[name] = elementwise(partial(_painted, paint), arrays[name], cover)
    for name, share in _CLEARED.items():
        arrays[name] = elementwise(partial(_cleared, share), arrays[name], cover)
    arrays["path"] = elementwise(np.maximum, arrays["path"], cover)
    arrays |= under_roads(arrays, cover)
    if facets:
        grid = world.grid
        middles = facets.vertices[facets.faces].mean(axis=1) + grid.centre_m
        paved = sample(cover, grid, *middles[:, :2].clip(0, [grid.width_m, grid.length_m]).T)
        colours = facets.colours + (to_linear(paint) - facets.colours) * paved[:, None]
        facets = replace(facets, colours=colours)
    return replace(world, arrays=arrays), facets


def road_objects(world: World) -> tuple[OwnObject, ...]:
    """Return the pavement in pieces, each about its own middle so that a game can stream them."""
    found, sets = [], world.material_files.sets
    textures = {key: sets[key].albedo for key in road_entries(world) if key in sets}
    for number, (path, quads) in enumerate(pavement_pieces(world)):
        matrix, mesh = np.eye(4), replace(quads, faces=triangles_of(quads.faces))
        matrix[:3, 3] = middle = np.rint(mesh.vertices.mean(axis=0))
        parts = [
            ModelPart(
                replace(each, vertices=each.vertices - middle),
                textures.get(key) if key else paving_texture(),
            )
            for key, each in split_by_material(world, mesh).items()
        ]
        found.append(OwnObject(f"pavement {number} of path {path}", [parts], matrix))
    return tuple(found)
