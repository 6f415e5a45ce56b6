"""The weight of each material, as a file of a world folder."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ...generators.core.strips import strips
from ...generators.pipeline.world import World
from ...generators.views.materials import SEEN, lazy_material_maps


def write_weights(world: World, folder: Path) -> dict[str, str]:
    """Write the weights a strip at a time, and return their files by the materials' keys."""
    files = {key: f"materials/{key}.npy" for key in world.recipe.section("materials").active()}
    if not files:
        return files
    maps, shape = lazy_material_maps(world), world.grid.shape
    (folder / "materials").mkdir(exist_ok=True)
    with ExitStack() as stack:
        streams = {key: stack.enter_context((folder / e).open("wb")) for key, e in files.items()}
        for stream in streams.values():
            header = {"descr": "|u1", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(stream, header)
        for rows in strips(shape):
            for key, stream in streams.items():
                stream.write(maps[f"{SEEN}.{key}"][rows, :].tobytes())
    return files
