"""The meshes and textures of a plant's or an object's model."""

from ...generators.level.prototypes import Model
from .items import MATTE, Item, Material
from .output import Output


def model_items(
    output: Output, folder: str, name: str, model: Model, written: dict[int, Material] | None = None
) -> list[list[Item]]:
    """Write a model's textures, and return the items of each level of detail.

    Models that are given the same `written`, which starts empty, share their textures' files.
    """
    materials = {} if written is None else written
    materials[id(None)] = MATTE
    lods: list[list[Item]] = [[] for _ in model]
    for detail, pieces in enumerate(model):
        for number, piece in enumerate(pieces):
            if piece.texture is not None and id(piece.texture) not in materials:
                own = f"{name}_{len(materials)}"
                file = output.image(f"{folder}/{own}.png", piece.texture)
                materials[id(piece.texture)] = Material(own, texture=file, cutout=piece.cutout)
            label = f"{name}{f'_part{number}' if number else ''}_LOD{detail}"
            lods[detail].append(Item(label, piece.mesh, materials[id(piece.texture)]))
    return lods
