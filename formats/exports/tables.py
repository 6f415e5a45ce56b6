"""Where each plant and rock stands, as tables."""

from pathlib import Path

import numpy as np

from ...generators.pipeline.world import World


def is_instance_table(name: str) -> bool:
    """Tell whether a path within an export is one that `write_instance_tables` writes."""
    return name.endswith(".csv") and "/" not in name


def write_instance_tables(world: World, folder: Path) -> None:
    """Write a CSV file for each species."""
    for species, rows in world.scatter.items():
        path = folder / f"{species}.csv"
        np.savetxt(path, rows, fmt="%.3f", delimiter=",", header="x,y,z,yaw,scale", comments="")
