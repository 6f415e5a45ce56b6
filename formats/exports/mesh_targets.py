"""The export targets that write a level whose land is meshes, and optionally one whole model."""

from ...generators.level.chunks import ChunkSizes
from .fbx import FBX
from .glb import GLB
from .items import MeshFormat
from .level import LEVEL_FILES, write_level
from .options import ExportOptions
from .tables import is_instance_table
from .target import LEVEL_BYTES_PER_SAMPLE, FileSet, Target, WriteRequest
from .whole import write_whole

# Peak memory with the one-file model. From benchmarks/memory.py, rounded up.
_WHOLE_BYTES_PER_SAMPLE = 500


def _write(request: WriteRequest) -> None:
    write_level(request, on_terrain=False)
    if request.options.whole:
        write_whole(request.output, request.level.world, request.overview())


def _bytes_per_sample(options: ExportOptions) -> int:
    return _WHOLE_BYTES_PER_SAMPLE if options.whole else LEVEL_BYTES_PER_SAMPLE


def _mesh_target(mesh_format: MeshFormat, disk_bytes: int) -> Target:
    suffix = mesh_format.suffix
    whole_files = FileSet(
        f"{suffix}.json",
        owns=lambda name: name == f"world.{suffix}" or is_instance_table(name),
        # Otherwise an export with `whole` off would leave an older world beside its level.
        is_outdated_by=lambda name: name.startswith("chunks/") and name.endswith(f".{suffix}"),
    )
    return Target(
        key=suffix,
        label=f"Meshes as {suffix.upper()}",
        description="Chunks with levels of detail. They keep the low-poly look",
        summary="meshes as GLB or FBX",
        write=_write,
        mesh_format=mesh_format,
        # A chunk of the default size has few enough vertices for 16-bit indices.
        chunk_sizes=ChunkSizes(smallest=8, default=128, largest=1024, default_facets=32),
        bytes_per_sample=_bytes_per_sample,
        # With a height error, the size depends on the land alone.
        disk_bytes_per_sample=lambda options: 0 if options.error_m else disk_bytes,
        options=("name", "chunk_m", "error_m", "colours", "whole", "hole_mask"),
        file_sets=(LEVEL_FILES, whole_files),
    )


GLB_TARGET, FBX_TARGET = _mesh_target(GLB, 55), _mesh_target(FBX, 40)
