"""A world as images with north up, for any engine."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...generators.core.fields import Field
from ...generators.core.lazy_maps import Map, elementwise
from ...generators.core.srgb import parse
from ...generators.level.cave_meshes import whole_caves
from ...generators.level.ground_textures import normal_bytes
from ...generators.level.level import Level
from ...generators.pipeline.fields import field_of
from ...generators.views.lines import shown_year
from ...generators.views.structures.layout import STRUCTURE_PROPS
from ..worlds.world_folder import describe, write_features, write_json
from .glb import write_glb
from .heights import write_heights
from .items import Item
from .materials import listed, write_materials
from .output import Output
from .own_objects import standalone_models
from .quick_png import as_white
from .tables import write_instance_tables
from .whole import prop_items

FORMAT = 1
_CAVES, _OBJECTS, _STRUCTURES = "caves.glb", "objects.glb", "structures.glb"


def _class_mask(number: int, values: np.ndarray) -> np.ndarray:
    return as_white(values == number)


def _images(field: Field, values: Map) -> dict[str, Callable[[np.ndarray], np.ndarray]]:
    """Return, by an image's name, what turns a field's values into its pixels.

    A `scaled` field has none here: see `_write_scaled_map`.
    """
    match field.image:
        case "rgb":
            return {field.name: np.asarray}
        case "normal":
            return {field.name: normal_bytes}
        case "share":
            # From 0 at black to 1 at white.
            return {field.name: lambda part: np.rint(part * 255.0).astype(np.uint8)}
        case "number":
            # The grey level is the value itself.
            dtype = np.uint8 if values.dtype.itemsize == 1 else np.uint16
            return {field.name: lambda part: part.astype(dtype)}
        case "palette":
            # Each class in its colour.
            return {
                field.name: np.array([parse(colour) for _, colour in field.classes]).__getitem__
            }
        case "masks":
            # One image for each class, white where the class is present.
            names = enumerate(label.lower() for label, _ in field.classes)
            return {name: partial(_class_mask, number) for number, name in names}
    return {}


def _write_scaled_map(output: Output, name: str, values: Map) -> list[float]:
    """Write a 16-bit map, and return the values of black and white in it."""
    low, high = float(values.min()), float(values.max())
    white = max(-low, high, 1e-9)
    black = -white if field_of(name).signed or low < 0 else 0.0

    def levels(part: np.ndarray) -> np.ndarray:
        return np.rint((part - black) * (65535 / (white - black))).astype(np.uint16)

    output.image(f"{name}.png", elementwise(levels, values))
    return [black, white]


def write_maps(output: Output, level: Level) -> None:
    """Write each field as an image, with the heights, instances, features, meshes and maps.json."""
    world, arrays = level.world, level.world.arrays
    images = {"holes": elementwise(as_white, level.land_cells)}
    for name, values in world.fields.items():
        jobs = _images(field_of(name), values)
        images |= {image: elementwise(job, values) for image, job in jobs.items()}
    if "people" in images:
        year, maps = shown_year(world), (images["people"], arrays["settled"])
        images["people"] = elementwise(lambda people, settled: people * (settled <= year), *maps)
    output.each("maps", lambda name: output.image(f"{name}.png", images[name]), images)
    measured = [name for name in world.fields if field_of(name).image == "scaled"]
    spans = output.each("measures", lambda n: _write_scaled_map(output, n, arrays[n]), measured)
    write_instance_tables(world, output.folder)
    write_features(world, output.folder)
    scale = {
        "width_m": world.grid.width_m,
        "length_m": world.grid.length_m,
        **write_heights(output.folder, world),
        "spans": dict(zip(measured, spans, strict=True)),
        **listed(write_materials(output, level)),
    }
    if caves := whole_caves(level):
        write_glb(output.path(_CAVES), [Item("caves", caves)])
        scale["caves"] = _CAVES
    if models := list(standalone_models(level)):
        write_glb(output.path(_OBJECTS), [], models)
        scale["objects"] = _OBJECTS
    if built := list(prop_items(level, STRUCTURE_PROPS)):
        write_glb(output.path(_STRUCTURES), built)
        scale["structures"] = _STRUCTURES
    write_json(output.path("maps.json"), {"format": FORMAT, **scale, **describe(world)})
