"""The recipe's materials in an export: a weight map for each, and its textures."""

import numpy as np

from ...generators.ecology.materials.files import TextureImages
from ...generators.level.ground_textures import normal_bytes
from ...generators.level.level import Level
from ...generators.views.materials import SEEN
from .output import Entry, Output


def _engine_maps(images: TextureImages) -> dict[str, np.ndarray]:
    """Return a set's albedo, its normal map (green up), and its mask map as Unity packs one."""
    colour, surface = images.decoded()
    x, y = (surface[..., axis] / np.float32(127.5) - 1 for axis in (0, 1))
    up = normal_bytes(np.sqrt((1 - x * x - y * y).clip(0)))
    # Metalness, occlusion, height and smoothness.
    mask = np.zeros_like(up), np.full_like(up, 255), colour[..., 3], 255 - surface[..., 2]
    return {
        "albedo": colour[..., :3],
        "normal": np.dstack([surface[..., :2], up]),
        "mask": np.dstack(mask),
    }


def write_materials(output: Output, level: Level, folder: str = "") -> dict[str, Entry]:
    """Write the materials into `folder`, which ends in a slash. Return their entries, by key."""
    world, files = level.world, level.world.material_files
    entries = world.recipe.section("materials").active()

    def write(key: str) -> Entry:
        entry, stem = entries[key], f"{folder}material_{key}"
        found = {
            "key": key,
            "name": entry.name,
            "replaces": entry.replaces,
            "colour": "#" + files.colour_of(key, entry).tobytes().hex(),
            "weights": output.image(f"{stem}.png", world.arrays[f"{SEEN}.{key}"]),
            "textures": None,
        }
        if (textures := files.sets.get(key)) and textures.images:
            maps = _engine_maps(textures.images).items()
            sizes = {"tile_m": entry.size_m, "tile_length_m": entry.size_m * textures.aspect}
            found["textures"] = {n: output.image(f"{stem}-{n}.png", e) for n, e in maps} | sizes
        return found

    return dict(zip(entries, output.each("materials", write, entries), strict=True))


def listed(materials: dict[str, Entry]) -> Entry:
    """Return the part of a manifest that lists the materials. Without any, it has no key."""
    return {"materials": list(materials.values())} if materials else {}
