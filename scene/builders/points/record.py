"""The record that tells generated points from those moved, added or deleted by hand.

It is a table in a custom property of the points' mesh, so undo, saving and duplicating take it
along. A hidden attribute links each vertex to its row, and Blender copies that with the vertex.
"""

from collections.abc import Mapping
from enum import IntEnum

import bpy
import numpy as np

from ...data.fields import point_values
from ...data.meshes import read_points, read_values, set_point_values

_RECORD = "orogen_points"
# Each vertex's row plus 1. A new vertex has 0.
_ROW = ".orogen_row"
# True on points that were placed by hand, which the modifiers never leave out.
BY_HAND = "orogen_by_hand"
# The seed of points that were saved without a record.
UNKNOWN_SEED = -1
# The attributes that turn and scale a model and choose its variant. Plants have only the first two.
POSE = ("yaw", "scale", "pitch", "variant", "year")
# Homes are rounded to this, so that the record compresses well.
_STEP_M = 1 / 64


class State(IntEnum):
    GENERATED = 0
    # Moved, turned, scaled or added.
    PLACED = 1
    # A generated point that was deleted, or replaced by a placed one. It has no vertex.
    REMOVED = 2


# Stored in users' files: a change needs a new name for the property.
ROW = np.dtype(
    [
        # The x and y where the point, or its original, was generated. NaN for a new vertex.
        ("home", "<f4", 2),
        # The vertex's z and the checksum of its position and pose, when it was last recorded.
        ("z", "<f4"),
        ("checksum", "<u4"),
        # A placed point's height above the ground.
        ("lift_m", "<f4"),
        # The radius of the clearing around a removed point.
        ("clearing_m", "<f4"),
        ("seed", "<i4"),
        ("state", "u1"),
        # Whether it only corrects a recovered base, and ends with that land. See adopting.py.
        ("is_correction", "?"),
    ]
)


def new_rows(places: np.ndarray, seed: int) -> np.ndarray:
    """Return rows for generated points, given rows that start with their x and y."""
    rows = np.zeros(len(places), ROW)
    rows["home"], rows["seed"] = np.round(places[:, :2] / _STEP_M) * _STEP_M, seed
    return rows


def read_pose(mesh: bpy.types.Mesh) -> dict[str, np.ndarray]:
    """Return those attributes of `POSE` that the mesh has, with a row for each vertex."""
    found = ((name, point_values(mesh, name)) for name in POSE)
    return {name: values for name, values in found if values is not None}


def checksums(places: np.ndarray, pose: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return an FNV-1a hash of each point's position and pose, taken 32 bits at a time."""
    # Adding 0 turns -0.0 into 0.0.
    columns = np.column_stack([places, *pose.values()]).astype(np.float32) + np.float32(0)
    hashed = np.full(len(places), 2166136261, np.uint32)
    for column in columns.view(np.uint32).T:
        hashed = (hashed ^ column) * np.uint32(16777619)
        hashed ^= hashed >> 15
    # Three bytes are enough to notice an edit, and the fourth then takes no room in the file.
    return hashed >> 8


def read_record(mesh: bpy.types.Mesh) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the table and each vertex's row in it or -1. Without a record, return None."""
    stored = mesh.get(_RECORD)
    if not isinstance(stored, bytes) or len(stored) % ROW.itemsize:
        return None
    planes = np.frombuffer(stored, np.uint8).reshape(ROW.itemsize, -1)
    table, links = planes.T.copy().view(ROW).ravel(), np.full(len(mesh.vertices), -1)
    if (found := mesh.attributes.get(_ROW)) and (found.domain, found.data_type) == ("POINT", "INT"):
        links = read_values(found, "value", 1, np.int32).ravel() - 1
    return table, np.where((links >= 0) & (links < len(table)), links, -1)


def write_record(mesh: bpy.types.Mesh, rows: np.ndarray, removed: np.ndarray) -> None:
    """Record the mesh as it is now. `rows` has one for each vertex."""
    rows, places = rows.copy(), read_points(mesh)
    rows["z"], rows["checksum"] = places[:, 2], checksums(places, read_pose(mesh))
    table = np.concatenate([rows, removed])
    # Blender cuts bytes short at the first zero when they overwrite a property.
    mesh.pop(_RECORD, None)
    # The first byte of every row, then the second, and so on: this compresses far better.
    mesh[_RECORD] = table.view(np.uint8).reshape(-1, ROW.itemsize).T.tobytes()
    set_point_values(mesh, _ROW, np.arange(1, len(rows) + 1))
    if (is_placed := rows["state"] == State.PLACED).any() or BY_HAND in mesh.attributes:
        set_point_values(mesh, BY_HAND, is_placed)
