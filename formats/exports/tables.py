"""Where each plant and rock stands, as tables."""

from pathlib import Path

import numpy as np

from ...generators.pipeline.world import World


def write_instance_tables(world: World, folder: Path) -> None:
    for species, rows in world.scatter.items():
        path = folder / f"{species}.csv"
        np.savetxt(path, rows, fmt="%.3f", delimiter=",", header="x,y,z,yaw,scale", comments="")
