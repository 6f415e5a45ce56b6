"""The input of every export: a world, with the meshes, holes and models that a scene can add."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.raycast import heights_on, raycast_down
from ..algorithms.mesh.surface import Lattice
from ..algorithms.mesh.top_view import colours_from_above, top_view
from ..caves.surface import exposed_surface
from ..core.errors import OrogenError
from ..core.grid import Grid, resample_nearest, smoothstep
from ..core.lazy_maps import Map, Samples, bands, elementwise, in_windows, map_of
from ..core.srgb import to_bytes, to_linear
from ..core.strips import is_large
from ..pipeline.world import World
from ..schema.caves import HOLES, PORTAL, TRIANGLES, VERTICES
from ..schema.species import Storey
from ..views.caves import cave_holes, replaced_faces
from ..views.land import bare_ground, has_surfaces, terrain_geometry
from ..views.materials import with_materials
from ..views.plant_models import species_look
from ..views.structures.openings import with_openings
from ..views.waters import fresh_water_geometry, is_surrounded_by_sea, ribbon_geometry
from .cave_edits import EditedLand, filter_faces, generated_caves, joined_caves, match_land_colours
from .objects import Objects, objects_of, positions_of
from .own_objects import OwnObject
from .prototypes import Model, builtin_models
from .roads import road_objects, with_roads
from .walkability import cut_holes_from_navigation

# At this depth the water's colour hides the bed, as in the terrain's material.
_OPAQUE_DEPTH_M = 1.8
# Cave mesh whose attribute `change` is at most this counts as intact ground.
_CARVED_THRESHOLD = 0.05


@dataclass(frozen=True, eq=False)
class Level:
    """A world that is ready to export.

    Its meshes have the centre of the map at the origin, as in a scene. Methods take `places` as
    rows that start with x and y, in metres from the south-west corner.

    The maps of a large level are lazy (core/lazy_maps.py), so read them by windows or at points.
    """

    world: World
    # Whether each cell is ground, and not a hole that the user made. Cave openings are ground.
    solid: np.ndarray
    # The low-poly land, or None if the land is smooth.
    facets: Geometry | None
    fresh_water: Geometry | None
    # Whether the sea runs on beyond the map.
    has_horizon: bool
    # The variants of each species whose models replace the built-in ones.
    models: Mapping[str, list[Model]] = field(default_factory=dict)
    # The objects that exist in the year that is shown.
    objects: Objects = field(default_factory=Objects)
    # The cave mesh. The land that it replaces is still in `facets`.
    caves: Geometry | None = None
    # Whether `fresh_water` lacks the wide rivers and lakes, which each chunk then meshes itself.
    water_by_chunk: bool = False
    own_objects: tuple[OwnObject, ...] = ()
    # False if the user has deleted or hidden the mesh of the roads.
    has_pavement: bool = True

    @property
    def grid(self) -> Grid:
        return self.world.grid

    @cached_property
    def scenery(self) -> tuple[OwnObject, ...]:
        """Return the models that stand once each: the user's objects, and the roads."""
        return self.own_objects + (road_objects(self.world) if self.has_pavement else ())

    def _colour_of(self, window: Samples) -> np.ndarray:
        world, colour = self.world, self.world.arrays["colour"][window].copy()
        if self.facets:
            seen = colours_from_above(self.facets, self.grid, window)
            colour = np.where(np.isnan(seen), colour, to_bytes(np.nan_to_num(seen)))
        elif has_surfaces(world):
            depth = world.arrays["water_depth"][window]
            shallow = np.nonzero((depth > 0) & (depth < _OPAQUE_DEPTH_M))
            bed, water = bare_ground(world, window, shallow), to_linear(colour[shallow])[:, :3]
            opacity = smoothstep(0, _OPAQUE_DEPTH_M, depth[shallow])[:, None]
            colour[shallow] = to_bytes(bed + (water - bed) * opacity)
        return colour

    @cached_property
    def colour(self) -> Map:
        """Return the land's sRGB bytes as drawn: by facet, or with the bed seen in shallows."""
        colour, wrap = map_of(self.grid.shape, self._colour_of), self.world.period.wrap
        return wrap.close(wrap.open(colour)) if isinstance(colour, np.ndarray) else colour

    @cached_property
    def height_range(self) -> np.ndarray:
        """Return the land's lowest and highest height."""
        height = self.world.arrays["height"]
        return np.array([height.min(), height.max()])

    @property
    def land(self) -> EditedLand:
        return EditedLand(self.grid, self.world.arrays["height"], self.colour, self.facets)

    @cached_property
    def land_cells(self) -> Map:
        """Tell which cells show the heightfield, and neither a hole nor the caves."""
        if HOLES not in self.world.arrays:
            return self.solid
        return elementwise(lambda solid, holes: solid & ~holes, self.solid, cave_holes(self.world))

    @cached_property
    def land_facets(self) -> Geometry | None:
        """Return the facets that the caves do not replace."""
        if not (facets := self.facets) or not self.caves:
            return facets
        kept = ~replaced_faces(self.world, facets)
        return replace(facets, faces=facets.faces[kept], colours=facets.colours[kept])

    def models_of(self, species: str) -> list[Model]:
        """Return the model of each of a species' variants."""
        return self.models.get(species) or builtin_models(*species_look(species, self.world))

    def detail_share(self, species: str) -> float:
        """Return the share of a herb's density beyond `scatter.limit`, for an engine to add."""
        is_herb = self.world.species[species].traits.storey == Storey.HERBS
        share = self.world.abundance(species)[1] if is_herb else 0
        return share if share and self.world.arrays[f"abundance.{species}"].any() else 0

    def is_solid(self, places: np.ndarray) -> np.ndarray:
        """Tell which places have ground, and no hole."""
        return self.solid[self.cells_at(places)]

    def cells_at(self, places: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the row and the column of each place's cell, clamped to the map."""
        cells = (places[:, 1::-1] / self.grid.cell_m).clip(0, np.subtract(self.solid.shape, 1))
        return tuple(cells.astype(int).T)

    def _is_replaced(self, places: np.ndarray) -> np.ndarray:
        """Tell where the cave mesh replaces the land.

        This uses the generated mesh, since editing the scene's mesh does not move the openings.
        """
        return (
            exposed_surface(self.world.arrays[VERTICES], self.world.arrays[TRIANGLES], places)[1]
            >= 0
        )

    def on_caves(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the height and the index of the caves' topmost triangle, or NaN and -1."""
        if not (caves := self.caves):
            return np.full(len(places), np.nan), np.full(len(places), -1)
        return raycast_down(caves.vertices + self.grid.centre_m, caves.faces, places)

    def is_carved(self, places: np.ndarray) -> np.ndarray:
        """Tell at which places the caves have changed the topmost surface."""
        if not (caves := self.caves):
            return np.zeros(len(places), bool)
        under = self.on_caves(places)[1]
        change = caves.attributes["change"][caves.faces[under]].max(axis=1, initial=0)
        return self._is_replaced(places) & ((change > _CARVED_THRESHOLD) | (under < 0))

    def ground(self, places: np.ndarray) -> np.ndarray:
        """Return the height of the topmost surface, land or cave mesh, or NaN over a hole."""
        heights = self.uncarved_heights(places)
        if self.caves:
            replaced = np.isfinite(heights) & self._is_replaced(places)
            heights[replaced] = self.on_caves(places[replaced])[0]
        return heights

    def uncarved_heights(self, places: np.ndarray) -> np.ndarray:
        """Return the height that the land would have without caves, or NaN over a hole."""
        if facets := self.facets:
            return heights_on(facets.vertices + self.grid.centre_m, facets.faces, places)
        heights = Lattice(self.world.arrays["height"], self.grid.cell_m).heights(*places.T[:2])
        return np.where(self.is_solid(places), heights, np.nan)

    def clear_of_holes(self) -> "Level":
        """Return the level without the objects and the walkable land that are over holes."""
        solid = {kind: self.is_solid(positions_of(e)) for kind, e in self.objects.poses.items()}
        world = cut_holes_from_navigation(self.world, self.solid)
        return replace(self, world=world, objects=self.objects.on_ground(solid))

    def with_caves(self, caves: Geometry | None) -> "Level":
        """Return the level with `caves`, less any faces over or under its holes."""
        centre = self.grid.centre_m
        kept = caves and filter_faces(
            caves, lambda at: np.isfinite(self.uncarved_heights(at + centre))
        )
        return replace(self, caves=kept)

    def with_portals(self) -> "Level":
        """Return the level with its tunnels open. Any caves that it has must be cut already."""
        level = replace(self, world=(world := with_openings(self.world, self.facets)))
        if PORTAL not in world.arrays or not (opened := generated_caves(world)):
            return level
        return level.with_caves(joined_caves(opened, world.arrays[PORTAL], self.caves))

    def with_scatter(self, scatter: Mapping[str, np.ndarray]) -> "Level":
        """Return the level with other instances for the given species."""
        rows = {f"scatter.{species}": each for species, each in scatter.items()}
        return replace(self, world=replace(self.world, arrays={**self.world.arrays, **rows}))

    def with_holes(self, mask: np.ndarray) -> "Level":
        """Return the level with holes where a mask is below 0.5, and nothing left over them."""
        solid = resample_nearest(mask >= 0.5, self.solid.shape)
        solid &= self.solid
        level = replace(self, solid=solid)
        scatter = {name: rows[level.is_solid(rows)] for name, rows in self.world.scatter.items()}
        if facets := self.facets:
            vertices = facets.vertices + self.grid.centre_m
            kept = level.is_solid(vertices[facets.faces].mean(axis=1))
            facets = replace(facets, faces=facets.faces[kept], colours=facets.colours[kept])
            solid &= covered_cells(facets, self.grid)
            level = replace(level, facets=facets)
            for name, rows in scatter.items():
                scatter[name] = rows[np.isfinite(heights_on(vertices, facets.faces, rows))]
        if not level.solid.any():
            raise OrogenError("The hole mask leaves no ground.")
        if self.caves:
            level = level.with_caves(self.caves)
            scatter = {
                name: rows[np.isfinite(level.ground(rows))] for name, rows in scatter.items()
            }
        return level.with_scatter(scatter).clear_of_holes()


def covered_cells(land: Geometry, grid: Grid) -> np.ndarray:
    """Tell which cells have a triangle over their centre."""
    cells = Grid(grid.rows - 1, grid.columns - 1, grid.cell_m)
    covered = np.empty(cells.shape, bool)
    for band in bands(cells.shape):
        covered[band] = np.isfinite(top_view(land.vertices, land.faces, cells, samples=band))
    return covered


def land_of(world: World) -> EditedLand:
    facets = terrain_geometry(world) if world.low_poly else None
    return EditedLand(world.grid, world.arrays["height"], world.arrays["colour"], facets)


def _with_lazy_maps(world: World) -> World:
    maps: dict[str, Map] = {
        name: in_windows(values)
        for name, values in world.arrays.items()
        if values.shape[:2] == world.grid.shape or name == HOLES
    }
    # As a refined world, even a large base draws its outlines from an overview.
    return replace(world, arrays={**world.arrays, **maps}, refined_from=world.base)


def level_of(world: World) -> Level:
    """Return the level of a world that has no edits."""
    if large := is_large(world.grid.shape):
        world = _with_lazy_maps(world)
    world = with_materials(with_openings(world))
    solid, made = np.broadcast_to(True, np.subtract(world.grid.shape, 1)), land_of(world)
    world, facets = with_roads(world, made.facets)
    water = ribbon_geometry(world) if large else fresh_water_geometry(world)
    has_horizon, objects = is_surrounded_by_sea(world), objects_of(world)
    level = Level(world, solid, facets, water, has_horizon, objects=objects, water_by_chunk=large)
    if caves := generated_caves(world):
        return replace(level, caves=match_land_colours(caves, made, level.land))
    return level
