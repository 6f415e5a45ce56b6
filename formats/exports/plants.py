"""A level's prototypes, and the instances that stand in each chunk."""

import struct
from collections.abc import Callable

import numpy as np

from ...generators.level.chunks import Chunk, ChunkGrid
from ...generators.level.level import Level
from ...generators.level.prototypes import Model, capsule_of, distances_m, variants_of
from .axes import in_unity, yaw_in_unity
from .models import model_items
from .output import Entry, Output

FORMAT = 1
_RECORD = np.dtype([("foot", "<f4", 3), ("scale", "<f4"), ("yaw", "<u2"), ("prototype", "<u2")])


def _write_prototype(
    output: Output, level: Level, species: str, variant: int, model: Model
) -> Entry:
    name = f"{species}_{variant}"
    lods = model_items(output, "prototypes", name, model)
    meshes = output.meshes(f"prototypes/{name}", [item for items in lods for item in items])
    traits = level.world.species[species].traits
    capsule = capsule_of(traits, model)
    return {
        "name": name,
        "species": species,
        "variant": variant,
        "lods": [[meshes[item.name] for item in items] for items in lods],
        "distances_m": distances_m(traits, level.world.low_poly),
        "collider": capsule and capsule._asdict(),
    }


class Plants:
    """Writes the prototypes when it is created, and each chunk's instances on request."""

    def __init__(self, output: Output, level: Level, chunks: ChunkGrid, on_terrain: bool) -> None:
        variants: list[tuple[str, int, Model]] = []
        tables = [np.empty((0, 6), np.float32)]
        for species, rows in level.world.scatter.items():
            if len(rows) or level.detail_share(species):
                models = level.models_of(species)
                numbers = len(variants) + variants_of(rows[:, 3], len(models))
                tables.append(np.c_[rows, numbers.astype(np.float32)])
                variants += [(species, variant, each) for variant, each in enumerate(models)]
        self.prototypes = output.each(
            "prototypes", lambda each: _write_prototype(output, level, *each), variants
        )
        self._output, self._rows = output, np.concatenate(tables)
        if on_terrain and (caves := level.caves):
            # A Terrain removes trees over its holes, so those are stored with the cave mesh, in the
            # chunk of the triangle under them.
            over_holes = ~level.land_cells[level.cells_at(self._rows)]
            rows, self._rows = self._rows[over_holes], self._rows[~over_holes]
            middles = caves.vertices[caves.faces[level.on_caves(rows)[1]]].mean(axis=1)
            shares = chunks.partition(middles + level.grid.centre_m)
            self._on_caves = {chunk: rows[own] for chunk, own in shares.items()}
        self._own = chunks.partition(self._rows)

    def write(self, chunk: Chunk, ground: Callable[[np.ndarray], np.ndarray] | None) -> Entry:
        """Write a chunk's instances. If given, `ground` returns new heights for their rows."""
        rows = self._rows[self._own[chunk]]
        if ground:
            rows[:, 2] = np.where(np.isnan(found := ground(rows)), rows[:, 2], found)
        return self._write(chunk.name, rows)

    def write_on_caves(self, chunk: Chunk) -> Entry:
        """Write the instances that stand on a chunk's cave mesh, over a Terrain's holes."""
        return self._write(f"caves_{chunk.name}", self._on_caves[chunk])

    def _write(self, name: str, rows: np.ndarray) -> Entry:
        rows = rows[np.argsort(rows[:, 5], kind="stable")]
        records = np.empty(len(rows), _RECORD)
        records["foot"], records["scale"] = in_unity(rows[:, :3]), rows[:, 4]
        records["yaw"] = np.rint(yaw_in_unity(rows[:, 3].astype(float)) * 2**16) % 2**16
        records["prototype"] = rows[:, 5]
        head = struct.pack("<4sII", b"OINS", FORMAT, len(rows))
        file = self._output.data(f"instances/{name}.bytes", head, records.tobytes())
        return {"instances": file, "instance_count": len(rows)}
