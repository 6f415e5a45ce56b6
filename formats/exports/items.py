"""What a GLB or FBX file is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...generators.algorithms.mesh.render_mesh import RenderMesh
from ...generators.core.errors import OrogenError
from ...generators.level.own_objects import Placement

_MOST_BYTES = 2**32 - 2**10


@dataclass(frozen=True)
class Material:
    """The material of an exported mesh."""

    name: str
    # Whether the vertex colours' alpha is opacity.
    clear: bool = False
    # A path from the mesh file's folder.
    texture: str | None = None
    # Whether the texture's alpha clips the surface, as for leaves.
    cutout: bool = False
    # The texture as a PNG file, if the mesh file is to embed it.
    png: bytes | None = None

    @property
    def roughness(self) -> float:
        return 0.22 if self.clear else 0.85


MATTE, WATER = Material("Matte"), Material("Water", clear=True)


@dataclass(frozen=True, eq=False)
class Item:
    """A named mesh in a file, or a group of instances of it."""

    name: str
    mesh: RenderMesh
    material: Material = MATTE
    # Rows of x, y, z, yaw and scale, which make the item a group of copies of its mesh. In place
    # of the scale, a row may have a pitch about the mesh's X and a scale along each of its axes.
    copies: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class PlacedModel:
    """A model with an item for each material, and the named nodes that show it."""

    parts: list[Item]
    placements: list[Placement]


@dataclass(frozen=True)
class MeshFormat:
    """A file format for meshes, and its writers."""

    suffix: str
    # For the parts of a level, which a game engine imports.
    write_for_engine: Callable[[Path, Sequence[Item]], None]
    # For the one-file model, which viewers and 3D programs open.
    write_standalone: Callable[[Path, Sequence[Item], Sequence[PlacedModel]], None]


def instance_transforms(copies: np.ndarray) -> np.ndarray:
    """Return the yaw, the pitch and the three scales of `Item.copies`, as five rows."""
    yaw, *rest = copies[:, 3:].astype(float).T
    return np.array([yaw, *rest] if len(rest) > 1 else [yaw, np.zeros_like(yaw), *rest * 3])


def check_file_size(path: Path, size: int) -> None:
    """Refuse a file that is too large for the 32-bit offsets of GLB and FBX."""
    if size > _MOST_BYTES:
        raise OrogenError(
            f"{path.name} would exceed the 4 GB that its format allows. Lower the resolution, or"
            " set export.whole=false."
        )
