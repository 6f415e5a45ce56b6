"""Converts to other programs' axes. Orogen's are x east, y north and z up."""

import warnings
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...generators.algorithms.mesh.render_mesh import RenderMesh


def y_up(vectors: np.ndarray) -> np.ndarray:
    """Return vectors as GLB and FBX hold them, with north along -Z."""
    return vectors[..., [0, 2, 1]] * np.array([1, 1, -1], vectors.dtype)


def in_unity(vectors: np.ndarray) -> np.ndarray:
    """Return vectors in Unity's axes: X east, Y up and Z north."""
    return np.asarray(vectors)[..., [0, 2, 1]]


def yaw_in_unity(radians: np.ndarray) -> np.ndarray:
    """Convert anticlockwise radians to turns from 0 to 1, clockwise from above."""
    return -radians / (2 * np.pi) % 1


def rotation_in_unity(rotation: np.ndarray) -> np.ndarray:
    """Convert a model's rotation matrix to the one for its `facing_forward` mesh in Unity."""
    return in_unity(in_unity(rotation * [-1, -1, 1]).T).T


def euler_degrees(rotation: np.ndarray, axes: str) -> np.ndarray:
    """Return a rotation matrix as angles about `axes`: upper case if intrinsic, as in SciPy."""
    # SciPy warns of gimbal lock, in which the angles are still right.
    with warnings.catch_warnings(action="ignore"):
        return Rotation.from_matrix(rotation).as_euler(axes, degrees=True)


def facing_forward(mesh: RenderMesh) -> RenderMesh:
    """Turn a model that faces -Y, so that it faces along Unity's Z."""
    return for_unity(mesh)


def for_unity(mesh: RenderMesh) -> RenderMesh:
    """Rotate a mesh by 180 degrees about z.

    `y_up` and the mirroring of X by Unity's importer then leave it in the axes of `in_unity`.
    """
    turn = np.array([-1, -1, 1], np.float32)
    return replace(mesh, vertices=mesh.vertices * turn, normals=mesh.normals * turn)
