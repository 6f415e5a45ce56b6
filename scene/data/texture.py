"""The colour map as a packed image, and the UV map that projects it onto the terrain."""

import zlib

import bpy
import numpy as np

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.core.grid import Grid
from .parts import ROLE

# The mesh's custom property that holds the image, and so keeps it in the file.
TEXTURE = "orogen_texture"
UV_MAP = "UVMap"
# On the image: a checksum of the file that Generate packed.
_CHECKSUM = "orogen_checksum"


def uvs_of(points: np.ndarray, grid: Grid) -> np.ndarray:
    """Return top-down UVs that put each grid sample at the centre of its pixel."""
    uvs = np.empty((len(points), 2), np.float32)
    for axis, count in enumerate((grid.columns, grid.rows)):
        uvs[:, axis] = points[:, axis] * np.float32(1 / (count * grid.cell_m)) + 0.5
    # Rounding to 1/16 of a pixel saves two thirds of the map in a compressed .blend.
    steps = np.float32(2 ** round(np.log2(16 * grid.resolution)))
    return np.rint(uvs * steps) / steps


def add_uv_map(mesh: bpy.types.Mesh, geometry: Geometry, grid: Grid) -> None:
    corners = uvs_of(geometry.vertices, grid).take(geometry.corners, axis=0)
    mesh.attributes.new(UV_MAP, "FLOAT2", "CORNER").data.foreach_set("vector", corners.ravel())
    mesh.uv_layers.active = mesh.uv_layers[UV_MAP]
    mesh.uv_layers[UV_MAP].active_render = True


def _packed(mesh: bpy.types.Mesh) -> bytes:
    image = mesh.get(TEXTURE)
    return (
        image.packed_file.data if isinstance(image, bpy.types.Image) and image.packed_file else b""
    )


def generated_png(mesh: bpy.types.Mesh) -> bytes:
    """Return the mesh's packed texture, or nothing if it is missing or the user has replaced it."""
    png = _packed(mesh)
    checksum = str(zlib.crc32(png))
    return png if png and mesh[TEXTURE].get(_CHECKSUM, checksum) == checksum else b""


def is_texture_edited(mesh: bpy.types.Mesh) -> bool:
    image = mesh.get(TEXTURE)
    return isinstance(image, bpy.types.Image) and bool(
        image.is_dirty or (image.packed_file and not generated_png(mesh))
    )


def keep_texture(mesh: bpy.types.Mesh) -> str:
    """Leave the mesh's texture to the user, in the materials that show it. Return its new name."""
    image = mesh.pop(TEXTURE)
    if image.is_dirty:
        image.pack()
    image.name, image.use_fake_user = f"{image.name} (Kept)", True
    return str(image.name)


def _show_in_materials(mesh: bpy.types.Mesh, former: bpy.types.Image) -> None:
    """Show the mesh's new texture in its materials, or in copies of those that others use too."""

    def showing(material: bpy.types.Material | None) -> list[bpy.types.Node]:
        nodes = material.node_tree.nodes if material and material.node_tree else ()
        return [each for each in nodes if getattr(each, "image", None) == former]

    for slot, material in enumerate(mesh.materials):
        if showing(material) and material.users > 1 + material.use_fake_user:
            mesh.materials[slot] = material = material.copy()
            material.pop(ROLE, None)
        for node in showing(material):
            node.image = mesh[TEXTURE]


def set_texture(mesh: bpy.types.Mesh, png: bytes) -> None:
    """Pack a PNG as the mesh's texture. It replaces the old image unless another mesh uses that."""
    # Make a new image, since undo does not restore pixels that were rewritten in place.
    former, image = mesh.get(TEXTURE), bpy.data.images.new("Orogen Colour", 1, 1)
    image.filepath_raw = "//orogen-colour.png"
    image.pack(data=png, data_len=len(png))
    image.source, mesh[TEXTURE] = "FILE", image
    # Undo must see a change in the mesh, even if the new image lies where an old one did in memory.
    mesh[f"{TEXTURE}_id"] = str(image.session_uid)
    image.buffers_free()
    image[_CHECKSUM] = str(zlib.crc32(png))
    if not isinstance(former, bpy.types.Image):
        return
    if any(each.get(TEXTURE) == former for each in bpy.data.meshes):
        _show_in_materials(mesh, former)
    else:
        name = former.name
        former.user_remap(image)
        bpy.data.images.remove(former)
        image.name = name
