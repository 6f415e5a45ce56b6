"""Prepares all that a scene shows of a world, so that Blender has only to copy arrays."""

import io
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.render_mesh import RenderMesh
from ..algorithms.mesh.surface import Lattice
from ..algorithms.mesh.top_view import top_view
from ..assets.plants.models import DETAILS
from ..core.grid import Grid, resample_nearest, sample
from ..core.srgb import to_linear
from ..pipeline.world import World
from .caves import cave_attributes, cave_geometry, cave_holes, replaced_faces, seam_of
from .chunks import Detail, cut_into_chunks, working_grid
from .labels import labels_of
from .land import (
    SHADED,
    attribute_fields,
    attribute_name,
    centred_scatter,
    terrain_attributes,
    terrain_geometry,
)
from .legends import Legend
from .materials import with_materials
from .pavement import pavement_of
from .plant_models import model_sheet, species_look
from .road_materials import road_attributes
from .structures.openings import with_openings
from .waters import fresh_water_geometry, is_surrounded_by_sea, sea_geometry

# The attributes of each face of a terrain in chunks.
CHUNK, LEVEL = attribute_name("chunk"), attribute_name("level")


class Instances(NamedTuple):
    """The scattered instances of one species, and its models."""

    # Rows of x, y, z, yaw and scale, and the linear RGB of the ground under each.
    rows: np.ndarray
    soil: np.ndarray
    models: Geometry


class CaveDisplay(NamedTuple):
    geometry: Geometry
    # The caves' boundary vertices, which meet the land, and the land's faces that the caves
    # replace.
    seam: np.ndarray
    holes: np.ndarray


@dataclass(frozen=True, eq=False)
class Display:
    """A world's meshes, texture and instances, with the map's centre at the origin."""

    # Its maps are dropped to save memory, unless it is playable: its lines are draped over them.
    world: World
    land: Geometry
    # The grid of the texture, and of what is sculpted or painted.
    grid: Grid
    # The colour map, as the bytes of a PNG file. It is empty in a preview.
    texture: bytes
    sea: Geometry | None
    fresh_water: Geometry | None
    # The plants and rocks, by species.
    stands: dict[str, Instances]
    caves: CaveDisplay | None
    labels: dict[str, Legend]
    is_sketchy: bool = False
    # The base, as the bytes that the .blend keeps. It is empty in a preview.
    archive: bytes = b""
    # Whether the land is that which the terrain had before.
    is_kept: bool = False
    # What the user should know: paths and sites that edits cut off, and boxes without caves.
    notes: tuple[str, ...] = ()
    pavement: RenderMesh | None = None
    # What the materials that replace the road read on it.
    pavement_attributes: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def coarsest_cell_m(self) -> float:
        levels = self.land.face_numbers.get(LEVEL)
        return self.world.cell_m * (1 if levels is None else 2 ** int(levels.max()))


def _texture(colour: np.ndarray) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(colour[::-1]).save(stream, "PNG", compress_level=0)
    return stream.getvalue()


def instances_of(world: World, finest: int = 0) -> dict[str, Instances]:
    placed, found = centred_scatter(world), {}
    for species in world.species:
        rows = placed.get(species, np.empty((0, 5), np.float32))
        x, y, _ = (rows[:, :3] + world.grid.centre_m).T
        soil = to_linear(sample(world.arrays["colour"], world.grid, x, y))[:, :3]
        found[species] = Instances(rows, soil, model_sheet(*species_look(species, world), finest))
    return found


def _abundances(world: World) -> dict[str, np.ndarray]:
    return {
        attribute_name(species, "abundance"): world.arrays[f"abundance.{species}"].ravel()
        for species in world.species
        if all(world.abundance(species))
    }


def _caves(world: World, land: Geometry) -> CaveDisplay | None:
    if (geometry := cave_geometry(world)) is None:
        return None
    geometry = replace(geometry, attributes=cave_attributes(world))
    return CaveDisplay(geometry, seam_of(world), replaced_faces(world, land))


def _without_fields(world: World) -> World:
    """Return the world without its maps, or unchanged if it is playable."""
    if any(name.startswith("play.") for name in world.arrays):
        return world
    kept = {n: each for n, each in world.arrays.items() if each.shape[:2] != world.grid.shape}
    return replace(world, arrays=kept)


def _snap_to_mesh(world: World, land: Geometry) -> World:
    """Return the world with the heights of a coarser mesh, and its plants moved onto that."""
    triangles = np.r_[land.faces[:, :3], land.faces[:, [0, 2, 3]], land.triangles]
    height = top_view(land.vertices, triangles, world.grid)
    made, shown = (Lattice(each, world.cell_m) for each in (world.arrays["height"], height))
    arrays = {**world.arrays, "height": height}
    for species, rows in world.scatter.items():
        arrays[f"scatter.{species}"] = rows = rows.copy()
        # Shift each plant rather than setting its height, since it may stand in a cave.
        rows[:, 2] += shown.heights(*rows.T[:2]) - made.heights(*rows.T[:2])
    return replace(world, arrays=arrays)


def _chunked_display(world: World, to_horizon: bool, detail: Detail) -> Display:
    arrays, cut = world.arrays, cut_into_chunks(world.grid, detail, cave_holes(world))
    at = np.unravel_index(cut.samples, world.grid.shape)
    land = Geometry(
        np.c_[cut.places, arrays["height"][at]],
        cut.quads,
        to_linear(arrays["colour"][at]),
        face_numbers={CHUNK: cut.chunk, LEVEL: cut.level},
        triangles=cut.triangles,
    )
    attributes = attribute_fields(world, at)
    attributes |= {name: each[cut.samples] for name, each in _abundances(world).items()}
    grid, snapped = working_grid(world.grid), _snap_to_mesh(world, land)
    channels = np.moveaxis(arrays["colour"], -1, 0)
    return Display(
        _without_fields(snapped),
        replace(land, attributes=attributes),
        grid,
        _texture(np.dstack([resample_nearest(each, grid.shape) for each in channels])),
        sea_geometry(world, to_horizon, grid.resolution),
        fresh_water_geometry(snapped, cut.blocks),
        instances_of(snapped),
        _caves(world, land),
        labels_of(world),
        pavement=(roads := pavement_of(snapped)),
        pavement_attributes=road_attributes(world, roads),
    )


def display_of(
    world: World, alone: bool = True, detail: Detail | None = None, sketchy: bool = False
) -> Display:
    """Prepare a world for a scene.

    Args:
        world: The world.
        alone: Whether a sea that surrounds it may extend to the horizon.
        detail: How a large map is split into chunks. With None, it never is.
        sketchy: Whether this is a quick preview. That has no texture, only the attributes that
            its material reads, and only the coarsest models of plants.
    """
    world = with_materials(with_openings(world))
    to_horizon = alone and is_surrounded_by_sea(world)
    if detail and detail.splits(world.grid) and not world.low_poly:
        return _chunked_display(world, to_horizon, detail)
    land = terrain_geometry(world)
    attributes = terrain_attributes(world, land) | _abundances(world)
    if sketchy:
        attributes = {name: each for name, each in attributes.items() if name in SHADED}
    return Display(
        _without_fields(world),
        replace(land, attributes=attributes),
        world.grid,
        b"" if sketchy else _texture(world.arrays["colour"]),
        sea_geometry(world, to_horizon),
        fresh_water_geometry(world),
        instances_of(world, DETAILS - 1 if sketchy else 0),
        _caves(world, land),
        labels_of(world),
        sketchy,
        pavement=(roads := pavement_of(world)),
        pavement_attributes=road_attributes(world, roads),
    )
