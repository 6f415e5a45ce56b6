"""Moves the land's colours from its vertices into a texture for each chunk."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..algorithms.mesh.render_mesh import RenderMesh
from ..core.srgb import to_bytes

# Pixels along a palette swatch. GPU texture compression works on blocks of 4 by 4.
_BLOCK = 4


def _between_rows(values: np.ndarray, places: np.ndarray, first: int, count: int) -> np.ndarray:
    """Interpolate at fractional rows of `count`, of which `values` has those from `first` on."""
    before = np.minimum(places.astype(int), count - 2)
    share = (places - before).astype(np.float32)[:, None, None]
    return values[before - first] * (1 - share) + values[before - first + 1] * share


def to_texels(values: np.ndarray, side: int) -> np.ndarray:
    """Resample a square [y, x, channel] array bilinearly to `side` texels a side.

    Corners map to corners, so the border depends only on the border, and neighbouring chunks match.
    """
    return texel_rows(values.__getitem__, len(values), side, slice(None))


def texel_rows(
    read: Callable[[slice], np.ndarray], count: int, side: int, rows: slice
) -> np.ndarray:
    """Return some rows of `to_texels`, for a square of `count` samples whose rows `read` gives."""
    places = np.linspace(0, count - 1, side)
    first, last = np.minimum(places[rows][[0, -1]].astype(int), count - 2).tolist()
    values = _between_rows(read(slice(first, last + 2)), places[rows], first, count)
    return _between_rows(values.swapaxes(0, 1), places, 0, count).swapaxes(0, 1)


def pad_to_square(values: np.ndarray, side: int) -> np.ndarray:
    """Pad a partial chunk at the map's edge to a square, by repeating its last row and column."""
    margins = [(0, side - count) for count in values.shape[:2]] + [(0, 0)] * (values.ndim - 2)
    return np.pad(values, margins, mode="edge")


def _with_uvs(mesh: RenderMesh, uv: np.ndarray) -> RenderMesh:
    return replace(mesh, colours=np.ones_like(mesh.colours), uvs=(uv.astype(np.float32),))


def bake_map(
    meshes: list[RenderMesh], colour: np.ndarray, corner_m: np.ndarray, side_m: float
) -> tuple[list[RenderMesh], np.ndarray]:
    """Return a chunk's meshes with UVs, and its square of the colour map as their texture.

    `corner_m` is the chunk's south-west corner. The texture has two texels for each cell.
    """
    side = 2 * (len(colour) - 1)
    uvs = (((m.vertices[:, :2] - corner_m) / side_m * (side - 1) + 0.5) / side for m in meshes)
    return list(map(_with_uvs, meshes, uvs)), (to_texels(colour, side) + 0.5).astype(np.uint8)


def bake_palette(meshes: list[RenderMesh]) -> tuple[list[RenderMesh], np.ndarray]:
    """Return flat-shaded meshes whose UVs point each facet at one swatch, and the palette."""
    every = to_bytes(np.concatenate([mesh.colours[:, :3] for mesh in meshes]))
    colours, swatch = np.unique(every, axis=0, return_inverse=True)
    side = 2 ** int(np.ceil(np.log2(len(colours)) / 2))
    image = np.resize(colours, (side, side, 3)).repeat(_BLOCK, axis=0).repeat(_BLOCK, axis=1)
    uv = (np.stack(np.divmod(swatch.ravel(), side)[::-1], axis=1) + 0.5) / side
    uvs = np.split(uv, np.cumsum([len(mesh.vertices) for mesh in meshes[:-1]]))
    return list(map(_with_uvs, meshes, uvs)), image
