"""The models that a game instances for plants and rocks, with draw distances and colliders."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.render_mesh import UP, RenderMesh, normalised, render_mesh, vertex_normals
from ..assets.plants.models import DETAILS, VARIANTS, Look
from ..assets.plants.parts import opaque
from ..schema.species import CATALOGUE, Species
from ..views.plant_models import rounded_model

# The factors on the draw distances of low-poly models. Set by eye.
_LOW_POLY_FACTORS = (4, 3, 1.5)
# A trunk is measured below this height, clear of any branch.
_FOOT_M = 0.3


@dataclass(frozen=True, eq=False)
class ModelPart:
    """The part of a model that has one material."""

    mesh: RenderMesh
    # sRGB bytes and alpha, with row 0 at the bottom.
    texture: np.ndarray | None = None
    cutout: bool = False


# The parts of each level of detail, from fine to coarse.
Model = list[list[ModelPart]]


class Capsule(NamedTuple):
    """An upright capsule collider."""

    radius_m: float
    height_m: float


def plant_piece(geometry: Geometry, faceted: bool) -> ModelPart:
    """Give a built-in model its normals.

    Those of leaves point outward and up from the crown, so that it is lit as one volume. The
    weights of that blend were set by eye.
    """
    vertices, faces, normals = geometry.vertices, geometry.faces, None
    if not faceted:
        normals = vertex_normals(vertices, faces)
        if len(leafy := np.unique(faces[geometry.colours[:, 3] > 0.5])):
            low, high = vertices[leafy].min(axis=0), vertices[leafy].max(axis=0)
            outward = (vertices[leafy] - (low + high) / 2) / (high - low).clip(1e-3)
            own = normals[leafy] * (20 * normals[leafy, 2:]).clip(-1, 1)
            normals[leafy] = normalised(normalised(outward) + 0.75 * UP + 0.4 * own)
    return ModelPart(render_mesh(opaque(geometry), normals))


def builtin_models(species: str, look: Look) -> list[Model]:
    """Return the built-in model of each of a species' variants."""
    faceted = look.low_poly or CATALOGUE[species].is_stone
    return [
        [
            [plant_piece(rounded_model(species, variant, detail, look), faceted)]
            for detail in range(DETAILS)
        ]
        for variant in range(VARIANTS)
    ]


def variants_of(yaw: np.ndarray, count: int) -> np.ndarray:
    """Return each instance's variant: a hash of its yaw, the same as in the scene's modifier."""
    turns = yaw.astype(np.float32) * np.float32(1000)
    return ((turns - np.floor(turns)) * np.float32(count)).astype(int) % count


def distances_m(species: Species, low_poly: bool) -> list[float]:
    """Return the draw distance of each of a species' levels of detail."""
    return np.multiply(species.drawing.distances_m, _LOW_POLY_FACTORS if low_poly else 1.0).tolist()


def capsule_of(species: Species, found: Model) -> Capsule | None:
    """Return the collider of a trunk or a boulder, or None for a bush or a herb."""
    if not species.has_collider:
        return None
    x, y, z = np.concatenate([piece.mesh.vertices for piece in found[0]]).T
    foot = z <= (np.inf if species.is_stone else max(_FOOT_M, z.min()))
    radius_m, height_m = float(np.median(np.hypot(x, y)[foot])), float(z.max())
    return Capsule(max(round(radius_m, 2), 0.05), max(round(height_m, 2), 0.1))
