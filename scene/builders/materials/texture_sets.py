"""A .blend's own copy of each set of textures: two packed images, and the groups around them."""

import re

import bpy

from ....generators.ecology.materials.files import TextureImages, TextureSet
from .projection import set_groups

# On the images and the groups of a set: its digest, and then which of them this is.
_DIGEST, _PART = "orogen_textures", "orogen_part"
_OUTERMOST = "group 0"


def _find(blocks: bpy.types.bpy_prop_collection, digest: str, part: str) -> bpy.types.ID | None:
    own = (each for each in blocks if each.get(_DIGEST) == digest and not each.library)
    return next((each for each in own if each.get(_PART) == part), None)


def _packed_image(name: str, part: str, png: bytes) -> bpy.types.Image:
    image = bpy.data.images.new(f"{name} {part.title()}", 1, 1)
    image.filepath_raw = "//textures/" + re.sub(r"\W+", "_", f"{name} {part}").lower() + ".png"
    image.pack(data=png, data_len=len(png))
    image.source, image.alpha_mode = "FILE", "CHANNEL_PACKED"
    image.colorspace_settings.is_data = part != "colour"
    image.buffers_free()
    return image


def find_group(textures: TextureSet) -> bpy.types.NodeTree | None:
    """Return the file's group for a set, edits included."""
    return _find(bpy.data.node_groups, textures.digest, _OUTERMOST)


def add_set(textures: TextureSet, images: TextureImages) -> bpy.types.NodeTree:
    """Pack a set's images into the file, and return its group."""
    name = textures.name.replace("_", " ").title()[:40]
    blocks = {part: _packed_image(name, part, png) for part, png in images._asdict().items()}
    mean = (*(max(each, 1e-4) for each in textures.mean), 1)
    groups = set_groups(name, list(blocks.values()), mean, textures.aspect)
    blocks |= {f"group {number}": each for number, each in enumerate(groups)}
    for part, block in blocks.items():
        block[_DIGEST], block[_PART] = textures.digest, part
    return groups[0]


def remove_unused_sets() -> None:
    for blocks in (bpy.data.node_groups, bpy.data.images):
        while unused := [each for each in blocks if _DIGEST in each and not each.users]:
            for each in unused:
                blocks.remove(each)


def packed_sets() -> dict[str, TextureImages]:
    """Return the images of each set in the file, by its digest."""
    found = {}
    for digest in {each[_DIGEST] for each in bpy.data.images if _DIGEST in each}:
        both = [_find(bpy.data.images, digest, part) for part in TextureImages._fields]
        if all(each and each.packed_file for each in both):
            found[digest] = TextureImages(*(each.packed_file.data for each in both if each))
    return found
