"""What an export holds: a world, and what a scene can add to it that arrays cannot."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.raycast import heights_on, raycast_down
from ..algorithms.mesh.surface import Lattice
from ..algorithms.mesh.top_view import colours_from_above, top_view
from ..caves.surface import open_top
from ..core.errors import OrogenError
from ..core.grid import Grid, nearest, smoothstep
from ..core.srgb import to_bytes, to_linear
from ..pipeline.world import World
from ..schema.caves import TRIANGLES, VERTICES
from ..schema.species import SPECIES, Storey
from ..views.caves import cave_holes, replaced_faces
from ..views.land import bare_ground, has_surfaces, terrain_geometry
from ..views.plant_models import look_of
from ..views.waters import fresh_water_geometry, is_surrounded_by_sea
from .cave_edits import EditedLand, only_where, own_caves, tinted
from .objects import Objects, objects_of, positions_of
from .prototypes import Model, own_models
from .roads import with_roads
from .walkability import around_holes

# The ground's material shows the water's colour from this depth.
_MURKY_M = 1.8
# Ground with less of the caves' `change` than this is as good as intact.
_CARVED = 0.05


@dataclass(frozen=True, eq=False)
class Level:
    world: World
    # Whether each cell is ground, and no hole. That of a cave is ground.
    solid: np.ndarray
    # Like all that a scene shows, these have the middle of the map at the origin.
    facets: Geometry | None
    fresh_water: Geometry | None
    # Whether the sea runs on beyond the map.
    has_horizon: bool
    # The variants of each species that does not take Orogen's own as they are.
    models: Mapping[str, list[Model]] = field(default_factory=dict)
    # Those that stand in the year that is shown.
    objects: Objects = field(default_factory=Objects)
    # Centred too. The land that it replaces is still in `facets`.
    caves: Geometry | None = None

    @property
    def grid(self) -> Grid:
        return self.world.grid

    @cached_property
    def colour(self) -> np.ndarray:
        """Return the land's sRGB as it is drawn: in facets, or with the bed in the shallows."""
        world, colour = self.world, self.world.arrays["colour"].copy()
        if self.facets:
            seen = colours_from_above(self.facets, self.grid)
            colour = np.where(np.isnan(seen), colour, to_bytes(np.nan_to_num(seen)))
        elif has_surfaces(world):
            depth = world.arrays["water_depth"]
            shallow = np.nonzero((depth > 0) & (depth < _MURKY_M))
            bed, water = bare_ground(world, shallow), to_linear(colour[shallow])[:, :3]
            murk = smoothstep(0, _MURKY_M, depth[shallow])[:, None]
            colour[shallow] = to_bytes(bed + (water - bed) * murk)
        return world.period.wrap.close(world.period.wrap.open(colour))

    @property
    def land(self) -> EditedLand:
        return EditedLand(self.grid, self.world.arrays["height"], self.colour, self.facets)

    @cached_property
    def land_cells(self) -> np.ndarray:
        """Tell which cells show the heightfield, and neither a hole nor the caves."""
        return self.solid & ~cave_holes(self.world)

    @cached_property
    def land_facets(self) -> Geometry | None:
        """Return the facets that the caves do not replace."""
        if not (facets := self.facets) or not self.caves:
            return facets
        kept = ~replaced_faces(self.world, facets)
        return replace(facets, faces=facets.faces[kept], colours=facets.colours[kept])

    def models_of(self, species: str) -> list[Model]:
        return self.models.get(species) or own_models(species, look_of(self.world))

    def detail_share(self, species: str) -> float:
        """Return the share of a herb's density that the limit left out, for an engine to add."""
        share = self.world.abundance(species)[1] if SPECIES[species].storey == Storey.HERBS else 0
        return share if share and self.world.arrays[f"abundance.{species}"].any() else 0

    def is_solid(self, places: np.ndarray) -> np.ndarray:
        """Tell which places, in metres from the south-west corner, have ground."""
        return self.solid[self.cells_at(places)]

    def cells_at(self, places: np.ndarray) -> tuple[np.ndarray, ...]:
        cells = (places[:, 1::-1] / self.grid.cell_m).clip(0, np.subtract(self.solid.shape, 1))
        return tuple(cells.astype(int).T)

    def _is_replaced(self, places: np.ndarray) -> np.ndarray:
        """The world's own mesh decides, since the holes stay if a scene's is edited."""
        return open_top(self.world.arrays[VERTICES], self.world.arrays[TRIANGLES], places)[1] >= 0

    def on_caves(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the height and the index of the caves' topmost triangle, or NaN and -1."""
        if not (caves := self.caves):
            return np.full(len(places), np.nan), np.full(len(places), -1)
        return raycast_down(caves.vertices + self.grid.centre_m, caves.faces, places)

    def is_carved(self, places: np.ndarray) -> np.ndarray:
        """Tell at which places the ground that sees the sky is no longer the heightfield's."""
        if not (caves := self.caves):
            return np.zeros(len(places), bool)
        under = self.on_caves(places)[1]
        change = caves.attributes["change"][caves.faces[under]].max(axis=1, initial=0)
        return self._is_replaced(places) & ((change > _CARVED) | (under < 0))

    def ground(self, places: np.ndarray) -> np.ndarray:
        """Return the height of the land or the caves under the sky, or NaN over a hole."""
        heights = self.uncarved(places)
        if self.caves:
            replaced = np.isfinite(heights) & self._is_replaced(places)
            heights[replaced] = self.on_caves(places[replaced])[0]
        return heights

    def uncarved(self, places: np.ndarray) -> np.ndarray:
        """Return the height that the land would have without caves, or NaN over a hole."""
        if facets := self.facets:
            return heights_on(facets.vertices + self.grid.centre_m, facets.faces, places)
        heights = Lattice(self.world.arrays["height"], self.grid.cell_m).heights(*places.T[:2])
        return np.where(self.is_solid(places), heights, np.nan)

    def clear_of_holes(self) -> "Level":
        """Return the level without the objects and the walkable land that are over holes."""
        solid = {kind: self.is_solid(positions_of(e)) for kind, e in self.objects.poses.items()}
        world = around_holes(self.world, self.solid)
        return replace(self, world=world, objects=self.objects.on_ground(solid))

    def with_caves(self, caves: Geometry | None) -> "Level":
        """Return the level with those parts of caves that lie over or under its ground."""
        centre = self.grid.centre_m
        kept = caves and only_where(caves, lambda at: np.isfinite(self.uncarved(at + centre)))
        return replace(self, caves=kept)

    def with_scatter(self, scatter: Mapping[str, np.ndarray]) -> "Level":
        rows = {f"scatter.{species}": each for species, each in scatter.items()}
        return replace(self, world=replace(self.world, arrays={**self.world.arrays, **rows}))

    def with_holes(self, mask: np.ndarray) -> "Level":
        """Return the level without the ground, and all on it, under the black of an image."""
        level = replace(self, solid=self.solid & (nearest(mask, self.solid.shape) >= 0.5))
        scatter = {name: rows[level.is_solid(rows)] for name, rows in self.world.scatter.items()}
        if facets := self.facets:
            vertices = facets.vertices + self.grid.centre_m
            kept = level.is_solid(vertices[facets.faces].mean(axis=1))
            facets = replace(facets, faces=facets.faces[kept], colours=facets.colours[kept])
            level = replace(level, facets=facets, solid=level.solid & covered(facets, self.grid))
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


def covered(land: Geometry, grid: Grid) -> np.ndarray:
    """Tell which cells have a triangle over their middle."""
    cells = Grid(grid.rows - 1, grid.columns - 1, grid.cell_m)
    return np.isfinite(top_view(land.vertices, land.faces, cells))


def land_of(world: World) -> EditedLand:
    facets = terrain_geometry(world) if world.low_poly else None
    return EditedLand(world.grid, world.arrays["height"], world.arrays["colour"], facets)


def level_of(world: World) -> Level:
    solid, made = np.ones((world.grid.rows - 1, world.grid.columns - 1), bool), land_of(world)
    world, facets = with_roads(world, made.facets)
    water, has_horizon = fresh_water_geometry(world), is_surrounded_by_sea(world)
    level = Level(world, solid, facets, water, has_horizon, objects=objects_of(world))
    if caves := own_caves(world):
        return replace(level, caves=tinted(caves, made, level.land))
    return level
