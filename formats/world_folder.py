"""A world on disk, as NumPy arrays and JSON."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..generators.errors import OrogenError
from ..generators.grid import Grid
from ..generators.play.tables import NAVIGATION_TRIANGLES, NAVIGATION_VERTICES
from ..generators.water.features import listed
from ..generators.world import World
from .files import existing_file, staged
from .preview import preview_image
from .recipes import check_format, from_document, to_document

FORMAT = 1
_ROWS = 500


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


def without_navigation(world: World) -> World:
    arrays = {name: each for name, each in world.arrays.items() if name != NAVIGATION_TRIANGLES}
    return replace(world, arrays=arrays)


def _json_rows(rows: np.ndarray, as_list: Callable[[np.ndarray], Any]) -> str:
    """A few at a time, since the lists of a large navigation mesh would take half a gigabyte."""
    parts = (rows[first : first + _ROWS] for first in range(0, len(rows), _ROWS))
    return "[" + ", ".join(json.dumps(as_list(each))[1:-1] for each in parts) + "]"


def write_features(world: World, folder: Path) -> None:
    # Indenting would give each coordinate a line of its own.
    text = json.dumps({"format": FORMAT, **without_navigation(world).features})
    if NAVIGATION_TRIANGLES in world.arrays:
        vertices = _json_rows(world.arrays[NAVIGATION_VERTICES], listed)
        triangles = _json_rows(world.arrays[NAVIGATION_TRIANGLES], np.ndarray.tolist)
        mesh = f'{{"vertices": {vertices}, "triangles": {triangles}}}'
        text = f'{text[:-1]}, "navigation": [{mesh}]}}'
    with (folder / "features.json").open("w", encoding="utf-8") as stream:
        print(text, file=stream)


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
