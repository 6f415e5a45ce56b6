"""The user's own objects on a terrain, such as a castle, which an export takes along."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..algorithms.mesh.raycast import heights_on
from ..algorithms.mesh.render_mesh import normalised
from .prototypes import Model, ModelPart

# A smaller scale would be rounded to nothing in a file, so it is applied to the model instead.
_SMALLEST_SCALE = 1e-4


@dataclass(frozen=True, eq=False)
class OwnObject:
    """A named model in its place. Linked duplicates hold the very same `model`."""

    name: str
    model: Model
    # 4 by 4, from the model's space to metres from the middle of the map.
    matrix: np.ndarray

    def scaled(self, factors: np.ndarray) -> "OwnObject":
        """Return the object as it stands when the whole map is scaled along x, y and z."""
        return replace(self, matrix=np.r_[factors, 1][:, None] * self.matrix)

    def triangles(self) -> np.ndarray:
        """Return the corners [triangle, corner, axis] of the finest level of detail, in place."""
        return triangles_of_model(self.model) @ self.matrix[:3, :3].T + self.matrix[:3, 3]


class Placement(NamedTuple):
    """A transform as engines and mesh files hold it: scaled, then rotated, then moved."""

    name: str
    position: np.ndarray
    # A 3 by 3 rotation matrix.
    rotation: np.ndarray
    # Positive, along each of the model's axes.
    scale: np.ndarray


def triangles_of_model(model: Model) -> np.ndarray:
    return np.concatenate([part.mesh.vertices[part.mesh.faces] for part in model[0]])


def _decomposed(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split a 3 by 3 matrix, by QR decomposition, into rotation @ diag(scale) @ rest.

    The rest is any shear or mirroring, and otherwise the identity.
    """
    rotation, upper = np.linalg.qr(matrix)
    signs = np.where(np.diag(upper) < 0, -1.0, 1.0)
    if np.linalg.det(rotation * signs) < 0:
        signs[0] *= -1
    scale = np.where(abs(np.diag(upper)) < _SMALLEST_SCALE, 1, abs(np.diag(upper)))
    return rotation * signs, scale, upper * (signs / scale)[:, None]


def _transformed(part: ModelPart, matrix: np.ndarray) -> ModelPart:
    mesh = replace(
        part.mesh,
        vertices=(part.mesh.vertices @ matrix.T).astype(np.float32),
        faces=part.mesh.faces[:, ::-1] if np.linalg.det(matrix) < 0 else part.mesh.faces,
        normals=normalised(part.mesh.normals @ np.linalg.pinv(matrix)),
    )
    return replace(part, mesh=mesh)


def placed_models(objects: tuple[OwnObject, ...]) -> Iterator[tuple[Model, list[Placement]]]:
    """Yield each distinct model with its placements.

    A placement cannot shear or mirror, so such an object gets a model that is sheared or mirrored.
    """
    found: dict[tuple[float, ...], tuple[Model, list[Placement]]] = {}
    for each in objects:
        rotation, scale, rest = _decomposed(each.matrix[:3, :3])
        if (key := (id(each.model), *rest.round(4).flat)) not in found:
            model = each.model
            if not np.array_equal(rest.round(4), np.eye(3)):
                model = [[_transformed(part, rest) for part in parts] for parts in model]
            found[key] = model, []
        found[key][1].append(Placement(each.name, each.matrix[:3, 3], rotation, scale))
    yield from found.values()


def top_of(objects: tuple[OwnObject, ...], places: np.ndarray) -> np.ndarray:
    """Return the height of the topmost object over each x and y, or NaN where there is none."""
    top = np.full(len(places), np.nan)
    for each in objects:
        corners = each.triangles().reshape(-1, 3)
        low, high = corners[:, :2].min(axis=0), corners[:, :2].max(axis=0)
        if (near := ((places[:, :2] >= low) & (places[:, :2] <= high)).all(axis=1)).any():
            faces = np.arange(len(corners)).reshape(-1, 3)
            top[near] = np.fmax(top[near], heights_on(corners, faces, places[near]))
    return top
