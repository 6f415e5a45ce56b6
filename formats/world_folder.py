"""A world on disk, as NumPy arrays and JSON."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ..generators.errors import OrogenError
from ..generators.grid import Grid
from ..generators.world import World
from .files import existing_file, staged
from .preview import preview_image
from .recipes import check_format, from_document, to_document

FORMAT = 1


def write_json(path: Path, document: Any, indent: int | None = 2) -> None:
    path.write_text(json.dumps(document, indent=indent) + "\n", encoding="utf-8")


def describe(world: World) -> dict[str, Any]:
    """Return what every folder that holds a world says of it."""
    return {
        "cell_m": world.cell_m,
        "sea_level_m": world.sea_level_m,
        "wrap": any(world.period.wrap) and world.recipe["shape.wrap"],
        "recipe": to_document(world.recipe),
    }


def _array_path(folder: Path, name: str) -> Path:
    group, _, own_name = name.rpartition(".")
    return folder / (group or "fields") / f"{own_name}.npy"


def write_arrays(world: World, folder: Path) -> None:
    """Write all that `read_world` needs."""
    for name, values in world.arrays.items():
        path = _array_path(folder, name)
        path.parent.mkdir(exist_ok=True)
        np.save(path, values)
    extras = {"arrays": list(world.arrays), "timings": world.timings}
    write_json(folder / "world.json", {"format": FORMAT, **describe(world), **extras})


def write_features(world: World, folder: Path) -> None:
    # Indenting would give each coordinate a line of its own.
    write_json(folder / "features.json", {"format": FORMAT, **world.features}, indent=None)


def write_world(world: World, folder: Path) -> None:
    # The disk takes the arrays while the processor draws.
    with staged(folder) as stage, ThreadPoolExecutor(1) as writer:
        arrays = writer.submit(write_arrays, world, stage)
        write_features(world, stage)
        preview_image(world).save(stage / "preview.png", compress_level=3)
        arrays.result()


def read_world(folder: Path) -> World:
    path = existing_file(folder / "world.json", "world file")
    try:
        document = json.loads(path.read_bytes())
        check_format(document, FORMAT)
        arrays = {name: np.load(_array_path(folder, name)) for name in document["arrays"]}
        rows, columns = arrays["height"].shape
        grid = Grid(rows, columns, document["cell_m"], document["sea_level_m"])
        return World(from_document(document["recipe"]), grid, arrays, document["timings"])
    except (OSError, ValueError, EOFError, KeyError, TypeError, AttributeError) as error:
        cause = f"It lacks {error}." if isinstance(error, KeyError) else error
        raise OrogenError(f"Cannot read the world folder {folder}. {cause}") from None
