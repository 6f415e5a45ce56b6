"""Roads and the user's own objects: as models and entries of a level, and in a standalone file."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image

from ...generators.level.level import Level
from ...generators.level.objects import lod_distances_m
from ...generators.level.own_objects import Placement, placed_models
from ...generators.level.prototypes import ModelPart
from .axes import euler_degrees, facing_forward, in_unity, rotation_in_unity
from .items import MATTE, Item, Material, PlacedModel
from .models import model_items
from .output import Entry, Output

KIND = "own"


def _model_name(placements: list[Placement]) -> str:
    """Return a name that is safe in a path, and stays when other objects are added."""
    return f"{KIND}_{hashlib.sha256(placements[0].name.encode()).hexdigest()[:12]}"


def _entry(placement: Placement, model: int, level: Level) -> Entry:
    yaw, pitch, roll = euler_degrees(rotation_in_unity(placement.rotation), "YXZ").round(4).tolist()
    return {
        "model": model,
        "name": placement.name,
        "position": in_unity(placement.position + level.grid.centre_m).round(4).tolist(),
        "yaw_degrees": yaw % 360,
        "pitch_degrees": pitch,
        "roll_degrees": roll,
        "scale": in_unity(placement.scale).round(8).tolist(),
        **dict.fromkeys(("site", "crossing", "wall")),
    }


def write_own_objects(output: Output, level: Level, first: int) -> tuple[list[Entry], list[Entry]]:
    """Write the models. Return their entries, numbered from `first`, and those of the objects."""
    models: list[Entry] = []
    listed: list[Entry] = []
    textures: dict[int, Material] = {}
    for number, (model, placements) in enumerate(placed_models(level.scenery)):
        name = _model_name(placements)
        lods = model_items(output, "objects", name, model, textures)
        turned = [replace(item, mesh=facing_forward(item.mesh)) for each in lods for item in each]
        meshes = output.meshes(f"objects/{name}", turned)
        entries = [[meshes[item.name] for item in each] for each in lods]
        about = {"name": name, "kind": KIND, "variant": number, "lods": entries}
        models.append(about | {"distances_m": lod_distances_m(model), "colliders": entries[0]})
        listed += [_entry(each, first + number, level) for each in placements]
    return models, listed


def _png(pixels: np.ndarray) -> bytes:
    Image.fromarray(pixels[::-1]).save(stream := BytesIO(), "PNG", compress_level=1)
    return stream.getvalue()


def standalone_models(level: Level) -> Iterator[PlacedModel]:
    """Yield the finest level of detail of each model, with its textures embedded."""
    materials = {id(None): MATTE}

    def material_of(part: ModelPart) -> Material:
        if part.texture is not None and id(part.texture) not in materials:
            name, png = f"{KIND}_{len(materials)}", _png(part.texture)
            materials[id(part.texture)] = Material(name, False, f"{name}.png", part.cutout, png)
        return materials[id(part.texture)]

    for model, placements in placed_models(level.scenery):
        parts = [Item(placements[0].name, each.mesh, material_of(each)) for each in model[0]]
        yield PlacedModel(parts, placements)
