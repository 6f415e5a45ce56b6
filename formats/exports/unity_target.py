"""The export target that writes a level whose land is Unity Terrain tiles."""

from ...generators.level.chunks import ChunkSizes
from .glb import GLB
from .level import LEVEL_FILES, write_level
from .target import LEVEL_BYTES_PER_SAMPLE, Target

UNITY_TARGET = Target(
    key="unity",
    label="Unity Terrain",
    description="Tiles with layers, trees and grass, to edit further in Unity",
    summary="Unity Terrain",
    write=lambda request: write_level(request, on_terrain=True),
    mesh_format=GLB,
    # A Terrain's heightmap has from 33 to 4097 samples a side.
    chunk_sizes=ChunkSizes(smallest=32, default=256, largest=4096),
    bytes_per_sample=lambda options: LEVEL_BYTES_PER_SAMPLE,
    disk_bytes_per_sample=lambda options: 4,
    options=("name", "chunk_m", "hole_mask"),
    file_sets=(LEVEL_FILES,),
)
