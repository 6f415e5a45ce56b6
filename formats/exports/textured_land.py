"""The land of a one-file model, split by its materials so that each part has their texture.

GLB and FBX cannot blend textures. So a face goes whole to the material that covers most of it, and
is mapped along the axis that it faces most nearly.
"""

from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image

from ...generators.algorithms.mesh.render_mesh import RenderMesh
from ...generators.core.grid import sample
from ...generators.level.level import Level
from ...generators.views.materials import SEEN
from .items import Item, Material

# For faces that look along X, Y and Z: the axes of U and V.
_UV_AXES = np.array([[1, 2], [0, 2], [0, 1]])


def _box_mapped(mesh: RenderMesh, tile_m: np.ndarray) -> RenderMesh:
    """Give a mesh UVs. A vertex is repeated for each axis that its faces look along."""
    axis = abs(mesh.normals[mesh.faces].sum(axis=1)).argmax(axis=1)
    pairs, faces = np.unique(3 * mesh.faces.astype(np.int64) + axis[:, None], return_inverse=True)
    used, axis = np.divmod(pairs, 3)
    uv = np.take_along_axis(mesh.vertices[used], _UV_AXES[axis], axis=1) / tile_m
    faces = faces.reshape(mesh.faces.shape).astype(np.int32)
    own = mesh.vertices[used], faces, mesh.normals[used], mesh.colours[used]
    return RenderMesh(*own, (uv.astype(np.float32),))


def _opaque(png: bytes) -> bytes:
    Image.open(BytesIO(png)).convert("RGB").save(stream := BytesIO(), "PNG", compress_level=1)
    return stream.getvalue()


def land_items(level: Level, land: RenderMesh) -> list[Item]:
    """Return the land as `terrain`, less a part `terrain_KEY` for each material with textures."""
    world, grid, items = level.world, level.grid, []
    sets = {} if level.facets else world.material_files.sets
    if not sets:
        return [Item("terrain", land)]
    x, y, _ = (land.vertices + grid.centre_m).T
    is_left = np.ones(len(land.faces), bool)
    for key, textures in sets.items():
        weights = sample(world.arrays[f"{SEEN}.{key}"], grid, x, y)
        own = weights[land.faces].mean(axis=1) > 128
        if not own.any() or not textures.images:
            continue
        is_left &= ~own
        size_m = world.recipe.section("materials").active()[key].size_m
        mesh = _box_mapped(land.only(own), size_m * np.array([1, textures.aspect]))
        # The vertex colours multiply the texture, and have its mean colour already.
        colours = (mesh.colours / np.array([*textures.mean, 1], np.float32).clip(1e-3)).clip(0, 1)
        name = f"material_{key}"
        material = Material(name, texture=f"{name}.png", png=_opaque(textures.images.colour))
        items.append(Item(f"terrain_{key}", replace(mesh, colours=colours), material))
    return [Item("terrain", land.only(is_left)), *items] if is_left.any() else items
