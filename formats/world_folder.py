"""A world on disk, as NumPy arrays and JSON."""

import json
import re
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from ..generators.core.errors import OrogenError
from ..generators.core.grid import Grid
from ..generators.pipeline.fields import FIELDS
from ..generators.pipeline.world import World
from ..generators.schema.features import to_json_floats
from ..generators.schema.play_tables import NAVIGATION_TRIANGLES, NAVIGATION_VERTICES
from .files import Staging, existing_file, finish_pending_commit, writing_to
from .ledger import UNPROVEN, checksum, replace_own
from .preview import preview_image
from .recipes import from_document, to_document
from .sources import resolve_paths, with_copies, without_paths
from .versions import check_format
from .world_checks import check_arrays

FORMAT = 1
_MANIFEST = "world.json"
_BESIDE_ARRAYS = (_MANIFEST, "features.json", "preview.png")
# Copying a folder, or a coarse clock on its disk, can shift its files' times by this much.
_TIME_SLACK_SECONDS = 2
_ROWS = 500


def write_json(path: Path, document: Any, indent: int | None = 2) -> None:
    path.write_text(json.dumps(document, indent=indent) + "\n", encoding="utf-8")


def describe(world: World) -> dict[str, Any]:
    """Return the metadata that the manifests of world folders and of exports share."""
    return {
        "cell_m": world.cell_m,
        "origin_m": list(world.origin_m),
        "sea_level_m": world.sea_level_m,
        "wrap": any(world.period.wrap) and world.recipe["shape.wrap"],
        "recipe": to_document(without_paths(world.recipe)),
    }


def _array_file(name: str) -> str:
    if not re.fullmatch(r"(\w+\.)?\w+", name):
        raise OrogenError(f"{name!r} is not the name of an array.")
    group, _, own_name = name.rpartition(".")
    return f"{group or 'fields'}/{own_name}.npy"


def is_world_file(name: str) -> bool:
    """Tell whether a file that Orogen wrote belongs to a world folder, and not to an export."""
    return name in _BESIDE_ARRAYS or name.endswith(".npy") or name.startswith("world-files/")


def _write_arrays(world: World, stage: Path, destination: Path) -> None:
    """Write all that `read_world` needs, and the files from which the world can be made again."""
    for name, values in world.arrays.items():
        (path := stage / _array_file(name)).parent.mkdir(exist_ok=True)
        np.save(path, values)
    extras = {
        "recipe": to_document(with_copies(world.recipe, stage, "world", destination)),
        "arrays": list(world.arrays),
        "timings": world.timings,
    }
    write_json(stage / _MANIFEST, {"format": FORMAT, **describe(world), **extras})


def without_navigation(world: World) -> World:
    """Return a world whose `features` leave out the navigation mesh."""
    arrays = {name: each for name, each in world.arrays.items() if name != NAVIGATION_TRIANGLES}
    return replace(world, arrays=arrays)


def _json_rows(rows: np.ndarray, as_list: Callable[[np.ndarray], Any]) -> str:
    """Encode rows in batches: as Python lists, a large navigation mesh takes half a gigabyte."""
    parts = (rows[first : first + _ROWS] for first in range(0, len(rows), _ROWS))
    return "[" + ", ".join(json.dumps(as_list(each))[1:-1] for each in parts) + "]"


def write_features(world: World, folder: Path) -> None:
    """Write features.json, with the world's lines, sites and navigation mesh."""
    # Indenting would give each coordinate a line of its own.
    text = json.dumps({"format": FORMAT, **without_navigation(world).features})
    if NAVIGATION_TRIANGLES in world.arrays:
        vertices = _json_rows(world.arrays[NAVIGATION_VERTICES], to_json_floats)
        triangles = _json_rows(world.arrays[NAVIGATION_TRIANGLES], np.ndarray.tolist)
        mesh = f'{{"vertices": {vertices}, "triangles": {triangles}}}'
        text = f'{text[:-1]}, "navigation": [{mesh}]}}'
    with (folder / "features.json").open("w", encoding="utf-8") as stream:
        print(text, file=stream)


def _files_without_ledger(folder: Path, listed: Collection[str]) -> dict[str, str]:
    """Return the checksums of the files of a world that has a world.json but no ledger entry.

    world.json was written after the arrays, so a newer array is the user's. An older one that it
    does not list, under a name that Orogen uses, is probably left from an earlier world.
    """
    if _MANIFEST in listed:
        return {}
    try:
        own = set(map(_array_file, json.loads((folder / _MANIFEST).read_bytes())["arrays"]))
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return {}
    latest = (folder / _MANIFEST).stat().st_mtime + _TIME_SLACK_SECONDS
    names = (name for name, field in FIELDS.items() if field.is_kept)
    found = {name: checksum(folder / name) for name in _BESIDE_ARRAYS if (folder / name).is_file()}
    for name in own.union(map(_array_file, names)):
        if (path := folder / name).is_file() and path.stat().st_mtime <= latest:
            found[name] = checksum(path) if name in own else UNPROVEN
    return found


def write_world(world: World, folder: Path) -> str:
    """Write a world folder over any earlier one. Return a note if user files were moved aside."""
    with closing(Staging(folder)) as staging, writing_to(folder):
        # Write the arrays in a thread while this one draws the preview.
        with ThreadPoolExecutor(1) as writer:
            arrays = writer.submit(_write_arrays, world, staging.path, folder)
            write_features(world, staging.path)
            preview_image(world).save(staging.path / "preview.png", compress_level=3)
            arrays.result()
        return replace_own(
            staging, lambda former, _: filter(is_world_file, former), unlisted=_files_without_ledger
        )


def _read_array(folder: Path, name: str) -> np.ndarray:
    file = _array_file(name)
    try:
        with (folder / file).open("rb") as stream:
            return np.lib.format.read_array(stream)
    except OSError as error:
        raise OrogenError(f"Cannot open {file}: {error.strerror}.") from None
    except (ValueError, EOFError, SyntaxError, TokenError):
        raise OrogenError(f"{file} is truncated or damaged.") from None


def read_world(folder: Path) -> World:
    """Read a world folder, and check that its arrays are consistent."""
    finish_pending_commit(folder)
    path = existing_file(folder / _MANIFEST, "world file")
    try:
        document = json.loads(text := path.read_bytes())
        check_format(document, FORMAT)
        arrays = {name: _read_array(folder, name) for name in document["arrays"]}
        # A commit removes world.json first, so an unchanged one means that the arrays are of one
        # world.
        if not path.is_file() or path.read_bytes() != text:
            raise OrogenError("Another run wrote to it meanwhile. Try again.")
        recipe = resolve_paths(folder, from_document(document["recipe"]))
        check_arrays(arrays, recipe["resolution"], _array_file)
        rows, columns = arrays["height"].shape
        grid = Grid(rows, columns, document["cell_m"], document["sea_level_m"])
        return World(recipe, grid, arrays, document["timings"])
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"It lacks {error}." if isinstance(error, KeyError) else error
        raise OrogenError(f"Cannot read the world folder {folder}. {cause}") from None
