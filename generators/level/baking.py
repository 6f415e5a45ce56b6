"""Moves the land's colours from its vertices into a texture for each chunk."""

from dataclasses import replace

import numpy as np

from ..algorithms.mesh.render_mesh import RenderMesh
from ..core.srgb import to_bytes

# Compressed textures keep a colour that fills a block of this side.
_BLOCK = 4


def to_texels(values: np.ndarray, side: int) -> np.ndarray:
    """Resample a square, corner on corner. Its border depends on the border alone."""
    for _ in range(2):
        places = np.linspace(0, len(values) - 1, side)
        before = np.minimum(places.astype(int), len(values) - 2)
        share = (places - before).astype(np.float32)[:, None, None]
        values = (values[before] * (1 - share) + values[before + 1] * share).swapaxes(0, 1)
    return values


def squared(values: np.ndarray, side: int) -> np.ndarray:
    """Fill out a chunk at the map's edge, by repeating its last row and column."""
    margins = [(0, side - count) for count in values.shape[:2]] + [(0, 0)] * (values.ndim - 2)
    return np.pad(values, margins, mode="edge")


def _textured(mesh: RenderMesh, uv: np.ndarray) -> RenderMesh:
    return replace(mesh, colours=np.ones_like(mesh.colours), uvs=(uv.astype(np.float32),))


def bake_map(
    meshes: list[RenderMesh], colour: np.ndarray, corner_m: np.ndarray, side_m: float
) -> tuple[list[RenderMesh], np.ndarray]:
    """Lay a chunk's square of the colour map on its meshes."""
    side = 2 * (len(colour) - 1)
    uvs = (((m.vertices[:, :2] - corner_m) / side_m * (side - 1) + 0.5) / side for m in meshes)
    return list(map(_textured, meshes, uvs)), (to_texels(colour, side) + 0.5).astype(np.uint8)


def bake_palette(meshes: list[RenderMesh]) -> tuple[list[RenderMesh], np.ndarray]:
    """Point each facet at one swatch of a palette, so that it keeps its one colour."""
    every = to_bytes(np.concatenate([mesh.colours[:, :3] for mesh in meshes]))
    colours, swatch = np.unique(every, axis=0, return_inverse=True)
    side = 2 ** int(np.ceil(np.log2(len(colours)) / 2))
    image = np.resize(colours, (side, side, 3)).repeat(_BLOCK, axis=0).repeat(_BLOCK, axis=1)
    uv = (np.stack(np.divmod(swatch.ravel(), side)[::-1], axis=1) + 0.5) / side
    uvs = np.split(uv, np.cumsum([len(mesh.vertices) for mesh in meshes[:-1]]))
    return list(map(_textured, meshes, uvs)), image
