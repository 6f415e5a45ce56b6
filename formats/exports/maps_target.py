"""The export target that writes a world as images, for any engine."""

from .glb import GLB
from .maps import write_maps
from .tables import is_instance_table
from .target import LEVEL_BYTES_PER_SAMPLE, FileSet, Target

_FILES = FileSet(
    "maps.json",
    owns=lambda name: name == "features.json" or is_instance_table(name),
    # The images are named after the world's fields, so they cannot be listed here.
    owns_unclaimed=lambda name: "/" not in name,
)

MAPS_TARGET = Target(
    key="maps",
    label="Maps",
    description="Heights and other images, for any engine",
    summary="image maps for any engine",
    write=lambda request: write_maps(request.output, request.level),
    mesh_format=GLB,
    chunk_sizes=None,
    bytes_per_sample=lambda options: LEVEL_BYTES_PER_SAMPLE,
    disk_bytes_per_sample=lambda options: 12,
    options=("hole_mask",),
    file_sets=(_FILES,),
)
