"""One kind's points as a new world has them."""

from collections.abc import Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ....generators.schema.play_tables import NONE
from ...data.fields import point_values

# What a new vertex gets in place of Blender's zeros.
DEFAULTS = {"scale": 1, "year": NONE, "site": NONE, "soil": 0.1}


class Points(NamedTuple):
    """One kind's points as a world has them."""

    # Rows of x, y and z in map space, and each attribute's values.
    places: np.ndarray
    values: Mapping[str, np.ndarray]
    seed: int
    # Whether the world is on the terrain's stored land.
    is_kept: bool


def former_values(mesh: bpy.types.Mesh, made: Points) -> dict[str, np.ndarray]:
    """Return the mesh's values of the attributes in `made`, in the same shapes."""
    found = {}
    for name, values in made.values.items():
        own = np.full((len(mesh.vertices), *values.shape[1:]), DEFAULTS.get(name, 0), np.float32)
        if (given := point_values(mesh, name)) is not None:
            own[:] = given if own.ndim > 1 else given[:, 0]
        found[name] = own
    return found
