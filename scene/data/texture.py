"""The colour map as a packed image, and the UV map that projects it onto the terrain."""

import bpy
import numpy as np

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.core.grid import Grid

# The mesh's custom property that holds the image, and so keeps it in the file.
TEXTURE = "orogen_texture"
UV_MAP = "UVMap"


def add_uv_map(mesh: bpy.types.Mesh, geometry: Geometry, grid: Grid) -> None:
    """Add a top-down UV map that puts each grid sample at the centre of its pixel."""
    uvs = np.empty((len(geometry.vertices), 2), np.float32)
    for axis, count in enumerate((grid.columns, grid.rows)):
        uvs[:, axis] = geometry.vertices[:, axis] * np.float32(1 / (count * grid.cell_m)) + 0.5
    # Rounding to 1/16 of a pixel saves two thirds of the map in a compressed .blend.
    steps = np.float32(2 ** round(np.log2(16 * grid.resolution)))
    uvs = np.rint(uvs * steps) / steps
    corners = uvs.take(geometry.corners, axis=0)
    mesh.attributes.new(UV_MAP, "FLOAT2", "CORNER").data.foreach_set("vector", corners.ravel())
    mesh.uv_layers.active = mesh.uv_layers[UV_MAP]
    mesh.uv_layers[UV_MAP].active_render = True


def set_texture(mesh: bpy.types.Mesh, png: bytes) -> None:
    """Pack a PNG as the mesh's texture. It replaces the old image unless another mesh uses that."""
    # Make a new image, since undo does not restore pixels that were rewritten in place.
    former, image = mesh.get(TEXTURE), bpy.data.images.new("Orogen Colour", 1, 1)
    image.filepath_raw = "//orogen-colour.png"
    image.pack(data=png, data_len=len(png))
    image.source, mesh[TEXTURE] = "FILE", image
    image.buffers_free()
    if isinstance(former, bpy.types.Image) and not any(
        e.get(TEXTURE) == former for e in bpy.data.meshes
    ):
        name = former.name
        former.user_remap(image)
        bpy.data.images.remove(former)
        image.name = name
