"""Builds a `Level` from a generated world and the user's edits to it in a Blender scene.

Throughout, `made` is the world or a value as it was generated, before any edit.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.render_mesh import triangles_of
from ..algorithms.mesh.surface import surface_of
from ..algorithms.mesh.top_view import SMALLEST_CHANGE_M, colours_from_above, top_view
from ..core.errors import OrogenError
from ..core.grid import Grid, sample
from ..core.srgb import to_bytes, to_linear
from ..core.stage import Arrays
from ..ecology.materials.files import TextureImages
from ..pipeline.world import World
from ..schema.caves import scaled_caves
from ..schema.play_tables import SITES, scaled_tables
from ..terrain.derivatives import terrain_derivatives
from ..terrain.water.surveyed import exclude_inland
from ..views.chunks import working_grid
from ..views.lines import shown_year
from ..views.materials import LEFT, SEEN, with_materials
from ..views.props import props_of
from ..views.waters import fresh_water_geometry, is_surrounded_by_sea
from .cave_edits import (
    EditedLand,
    follow_land,
    generated_caves,
    match_land_colours,
    restore_attributes,
    scale_cave_mesh,
    with_caves_following,
    without_caves,
)
from .gameplay_edits import lift_features, place_objects, scaled_objects, with_sites_at
from .level import Level, covered_cells, land_of
from .objects import Objects
from .own_objects import OwnObject
from .prototypes import Model
from .roads import with_roads
from .unchunking import sculpted_rise, under_paint
from .walkability import recompute_walkability

# The smallest change of colour that counts as paint, in sRGB bytes. Less is a rounding error.
_FAINTEST_PAINT = 3
# Plants are removed where an edit deepens the water by more than this.
_FLOOD_TOLERANCE_M = 0.1
# A smaller change in height, depth or a site does not have the walkable map recomputed.
_WALKING_TOLERANCE_M = 0.1


@dataclass(frozen=True, eq=False)
class Edits:
    """What a scene shows, in the terrain object's local space. A missing part is None."""

    # The grid that the mesh was generated on, or None if the user swapped in another mesh.
    grid: Grid | None
    # Triangles. Their colours are NaN if the colour attribute was deleted.
    land: Geometry
    sea_level_m: float | None
    fresh_water: Geometry | None
    # Rows of x, y, z, yaw and scale.
    scatter: Mapping[str, np.ndarray]
    models: Mapping[str, list[Model]]
    # The terrain object's horizontal and vertical scale.
    across: float = 1
    upward: float = 1
    # The objects of all years of history, and the year that is shown. None takes the world's own.
    objects: Objects | None = None
    year: int | None = None
    # Triangles, with the colours and attributes that the object still has.
    caves: Geometry | None = None
    # By `scatter.SPECIES` or kind of prop: how far above the ground the user has put each one.
    lifts: Mapping[str, np.ndarray] = field(default_factory=dict)
    own_objects: tuple[OwnObject, ...] = ()
    has_pavement: bool = True
    # Sentences for the user on what could not be read.
    notes: tuple[str, ...] = ()
    # The materials' images as the .blend has them, by the digests of their sets.
    textures: Mapping[str, TextureImages] = field(default_factory=dict)


def _heights(world: World, land: Geometry, in_chunks: bool) -> np.ndarray:
    """Return the edited land's heights on the world's grid."""
    made, wrap = world.arrays["height"], world.period.wrap
    if in_chunks:
        change = sculpted_rise(world, land)
    else:
        change = top_view(land.vertices, land.faces, world.grid) - made
    change[~(abs(change) > SMALLEST_CHANGE_M)] = 0
    # Opposite edges of a wrapping map are the same samples, so both take the larger change.
    for lines, wraps in zip((change, change.T), wrap, strict=True):
        if wraps:
            lines[0] = lines[-1] = np.where(abs(lines[0]) > abs(lines[-1]), lines[0], lines[-1])
    return made + change


def _fields_for_heights(
    world: World, height: np.ndarray, sea_m: float | None
) -> dict[str, np.ndarray]:
    """Return the fields that follow from new heights. Fresh water keeps its surface level."""
    arrays, period = world.arrays, world.period
    depth = arrays["water_depth"]
    fresh = (depth > 0) & ~world.below_the_sea
    depth = fresh * (depth + arrays["height"] - height).clip(0)
    if sea_m is not None:
        depth = np.maximum(
            depth, (np.float32(sea_m) - height) * exclude_inland(height < sea_m, arrays)
        )
    found = terrain_derivatives(period.wrap.open(height), period)
    return {"height": height, "water_depth": depth} | {
        name: period.wrap.close(values) for name, values in found.items()
    }


def _under_raised_water(world: World, shown: Geometry, arrays: Arrays) -> np.ndarray:
    """Return the water's depth over the edited land, where a lake or river was raised or moved."""
    grid, wrap, made = world.grid, world.period.wrap, fresh_water_geometry(world)
    former = world.arrays["height"] + world.arrays["water_depth"]
    if made and np.array_equal(made.vertices, shown.vertices):
        return arrays["water_depth"]
    if made:
        former = np.fmax(former, top_view(made.vertices, triangles_of(made.faces), grid))
    surface = top_view(shown.vertices, shown.faces, grid)
    depth = np.where(surface > former + _FLOOD_TOLERANCE_M, surface - arrays["height"], 0)
    return wrap.close(wrap.open(np.maximum(arrays["water_depth"], depth)))


def _painted_fields(world: World, land: Geometry, in_chunks: bool) -> dict[str, np.ndarray]:
    """Return the fields that vertex paint changes. Painted land counts as bare soil."""
    arrays, wrap, seen = world.arrays, world.period.wrap, colours_from_above(land, world.grid)
    if in_chunks:
        seen[~under_paint(world, land)] = np.nan
    made = to_linear(arrays["colour"])[..., :3]
    differs = np.nonzero((abs(seen - made) > 1e-3).any(axis=-1))
    colour = arrays["colour"].copy()
    colour[differs] = to_bytes(seen[differs])
    painted = (abs(colour.astype(np.int16) - arrays["colour"]) >= _FAINTEST_PAINT).any(axis=-1)
    names = ("colour", "surface.soil", "rock", "snow", "path")
    found = {name: arrays[name].copy() for name in names if name in arrays}
    for values in found.values():
        values[painted] = colour[painted] if values.ndim == 3 else 0
    for name in (each for each in arrays if each == LEFT or each.startswith(f"{SEEN}.")):
        found[name] = arrays[name].copy()
        found[name][painted] = 0
    return {name: wrap.close(wrap.open(values)) for name, values in found.items()}


def _facets(world: World, land: Geometry) -> Geometry:
    """Return low-poly land, with any lost colours taken from the world's colour map."""
    grid = world.grid
    middles = land.vertices[land.faces].mean(axis=1) + grid.centre_m
    x, y = middles[:, :2].clip(0, [grid.width_m, grid.length_m]).T
    made = to_linear(sample(world.arrays["colour"], grid, x, y))
    return replace(land, colours=np.where(np.isnan(land.colours), made, land.colours))


def _depth_m(sea_m: float | None, height: np.ndarray) -> np.ndarray:
    return np.zeros_like(height) if sea_m is None else (sea_m - height).clip(0)


def _snap_to_ground(
    level: Level, rows: np.ndarray, lifts: ArrayLike, former_sea_m: float | None
) -> np.ndarray:
    """Snap plants to the ground. Drop those off the map, over a hole, or flooded by an edit."""
    grid, rows = level.grid, np.c_[rows, np.broadcast_to(lifts, len(rows)).astype(rows.dtype)]
    rows[:, :3] += grid.centre_m
    on_map = (abs(rows[:, :2] - grid.centre_m[:2]) <= grid.centre_m[:2]).all(axis=1)
    rows = rows[on_map & np.isfinite(rows).all(axis=1)]
    z, ground = rows[:, 2] - rows[:, 5], level.ground(rows)
    drowned = _depth_m(grid.sea_level_m, ground) > _depth_m(former_sea_m, z) + _FLOOD_TOLERANCE_M
    rows[:, 2] = ground + rows[:, 5]
    return rows[np.isfinite(ground) & ~drowned, :5]


def _add_caves(level: Level, made: EditedLand, caves: Geometry) -> Level:
    """Add the caves to a level, moved up or down with the sculpted land."""
    land = EditedLand(level.grid, level.world.arrays["height"], made.colour, level.facets)
    world = with_caves_following(level.world, made, land)
    return replace(level, world=world).with_caves(follow_land(caves, made, land))


def _add_gameplay(level: Level, made: World, edits: Edits) -> Level:
    """Add the objects to a level, and update its sites, paths and walkable map for the edits."""
    has_tables = any(name.startswith("play.") for name in made.arrays)
    if not has_tables and not (edits.objects and edits.objects.poses):
        return level
    former, world = surface_of(made.grid, made.arrays), level.world

    def lift(places: np.ndarray) -> np.ndarray:
        rise = level.uncarved_heights(places) - former.ground(places[:, 0], places[:, 1])[0]
        return np.where(abs(rise) > SMALLEST_CHANGE_M, rise, 0)

    if edits.year not in (None, shown_year(world)):
        world = replace(world, recipe=world.recipe.changed({"history.year": edits.year}))
    world = lift_features(world, lift)
    objects = Objects(props_of(world))
    if edits.objects:
        objects = place_objects(edits.objects, made, world, lift, level.ground, edits.lifts)
        world = with_sites_at(world, objects)
    walking_inputs = (name for name in ("height", "water_depth", SITES.name) if name in made.arrays)
    if not all(
        np.allclose(world.arrays[n], made.arrays[n], 0, _WALKING_TOLERANCE_M)
        for n in walking_inputs
    ):
        world = recompute_walkability(world)
    world, facets = with_roads(world, level.facets)
    objects = objects.in_year(shown_year(world))
    return replace(level, world=world, facets=facets, objects=objects).clear_of_holes()


def _scale_level(level: Level, across: float, upward: float) -> Level:
    """Apply the terrain object's horizontal and vertical scale to the whole level."""
    world, factors = level.world, np.array([across, across, upward], np.float32)
    by_name: dict[str, ArrayLike] = dict.fromkeys(("height", "water_level", "water_depth"), upward)
    by_name |= {"mesh.vertices": factors, "rivers.points": np.r_[factors, across]}
    by_name |= {"abundance.table": [across**-2, 1]}
    by_name |= {f"scatter.{species}": np.r_[factors, 1, across] for species in world.scatter}
    arrays = {
        name: values * np.asarray(by_name[name], np.float32) if name in by_name else values
        for name, values in world.arrays.items()
    } | scaled_tables(world.arrays, across, upward)
    arrays |= scaled_caves(world.arrays, across, upward)
    sea_m = world.sea_level_m and world.sea_level_m * upward
    grid = replace(world.grid, cell_m=world.cell_m * across, sea_level_m=sea_m)
    world = replace(world, grid=grid, arrays=arrays)
    world = replace(world, arrays=arrays | _fields_for_heights(world, arrays["height"], sea_m))
    facets, fresh_water = (
        each and replace(each, vertices=each.vertices * factors)
        for each in (level.facets, level.fresh_water)
    )
    objects = scaled_objects(level.objects, across, upward)
    level = replace(level, caves=level.caves and scale_cave_mesh(level.caves, factors))
    level = replace(level, own_objects=tuple(each.scaled(factors) for each in level.own_objects))
    return replace(level, world=world, facets=facets, fresh_water=fresh_water, objects=objects)


def edited_level(world: World, edits: Edits) -> Level:
    """Return the level that a scene shows. `world` is what its terrain was generated from."""
    world = with_materials(world)
    grid, land, made_on = world.grid, edits.land, edits.grid or world.grid
    in_chunks = made_on.resolution < grid.resolution
    expected = working_grid(grid) if in_chunks else grid
    if made_on.shape != expected.shape or not np.isclose(made_on.cell_m, expected.cell_m):
        raise OrogenError("The heightmap has changed since the terrain was made. Press Generate.")
    caves = None
    if edits.caves and len(edits.caves.faces) and (own := generated_caves(world)):
        caves = restore_attributes(edits.caves, own)
    else:
        world = without_caves(world)
    sea_m = edits.sea_level_m
    if sea_m is not None and sea_m == np.float32(grid.sea_level_m or 0):
        sea_m = grid.sea_level_m
    arrays, height = dict(world.arrays), _heights(world, land, in_chunks)
    if sea_m != grid.sea_level_m or not np.array_equal(height, arrays["height"]):
        arrays |= _fields_for_heights(world, height, sea_m)
    if edits.fresh_water and not in_chunks:
        arrays["water_depth"] = _under_raised_water(world, edits.fresh_water, arrays)
    if not land.flat:
        arrays |= _painted_fields(world, land, in_chunks)
    level = Level(
        replace(world, grid=replace(grid, sea_level_m=sea_m), arrays=arrays),
        covered_cells(land, grid),
        _facets(world, land) if land.flat else None,
        fresh_water_geometry(world) if in_chunks and edits.fresh_water else edits.fresh_water,
        is_surrounded_by_sea(world),
        edits.models,
        own_objects=edits.own_objects,
        has_pavement=edits.has_pavement,
    )
    if not level.solid.any():
        raise OrogenError("The terrain has no faces over its map. Press Generate.")
    # Species that were removed, and flooded plants, must not come back as Terrain details.
    stays = arrays["water_depth"] <= world.arrays["water_depth"] + _FLOOD_TOLERANCE_M
    for species in world.scatter:
        if (name := f"abundance.{species}") in arrays:
            arrays[name] = arrays[name] * (stays & (species in edits.scatter))
    if caves:
        level = _add_caves(level, made := land_of(world), caves)
    rows = dict.fromkeys(world.scatter, np.empty((0, 5), np.float32)) | dict(edits.scatter)
    level = level.with_scatter(
        {
            s: _snap_to_ground(level, each, edits.lifts.get(f"scatter.{s}", 0), grid.sea_level_m)
            for s, each in rows.items()
        }
    )
    level = _add_gameplay(level, world, edits)
    if level.caves:
        level = replace(level, caves=match_land_colours(level.caves, made, level.land))
    level = level.with_portals()
    if (edits.across, edits.upward) == (1, 1):
        return level
    return _scale_level(level, edits.across, edits.upward)
