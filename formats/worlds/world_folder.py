"""Writes a world to disk, as NumPy arrays and JSON. stored_world.py reads it."""

import json
import re
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.mapped import is_mapped
from ...generators.core.stage import Arrays
from ...generators.pipeline.fields import FIELDS
from ...generators.pipeline.world import World
from ...generators.schema.features import to_json_floats
from ...generators.schema.play_tables import NAVIGATION_TRIANGLES, NAVIGATION_VERTICES
from ..files import Staging, writing_to
from ..ledger import UNPROVEN, checksum, replace_own
from ..recipes import to_document
from ..sources import with_copies, without_paths
from .map_files import MapFolder, save_by_strips
from .material_maps import write_weights
from .preview import preview_image
from .unedited import under_edits

FORMAT = 1
MANIFEST = "world.json"
# Where the files that the recipe names are copied to.
COPIES = "world-files/"
_BESIDE_ARRAYS = (MANIFEST, "features.json", "preview.png")
# Copying a folder, or a coarse clock on its disk, can shift its files' times by this much.
TIME_SLACK_S = 2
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


def array_file(name: str) -> str:
    if not re.fullmatch(r"(\w+\.)?\w+", name):
        raise OrogenError(f"{name!r} is not the name of an array.")
    group, _, own_name = name.rpartition(".")
    return f"{group or 'fields'}/{own_name}.npy"


def base_file(shared: Collection[str], name: str) -> str:
    """Return the file of a base's array. One that the world shares is stored once, as its own."""
    return array_file(name) if name in shared else f"base/{array_file(name)}"


def unedited_file(name: str) -> str:
    return f"unedited/{array_file(name)}"


def is_world_file(name: str) -> bool:
    """Tell whether a file that Orogen wrote belongs to a world folder, and not to an export."""
    return name in _BESIDE_ARRAYS or name.endswith(".npy") or name.startswith(COPIES)


def _save(arrays: Arrays, stage: Path, file_of: Callable[[str], str]) -> None:
    for name, values in arrays.items():
        # A large world's maps may have been made in place.
        if not (path := stage / file_of(name)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            (save_by_strips if is_mapped(values) else np.save)(path, values)


def _write_arrays(world: World, stage: Path, destination: Path) -> None:
    """Write all that `read_world` needs, and the files from which the world can be made again."""
    _save(world.arrays, stage, array_file)
    base, about_base = world.base, None
    if base is not world:
        shared = [name for name, each in base.arrays.items() if world.arrays.get(name) is each]
        _save(base.arrays, stage, partial(base_file, shared))
        about_base = {
            "resolution": base.recipe["resolution"],
            "cell_m": base.cell_m,
            "arrays": list(base.arrays),
            "shared": shared,
        }
    about_edits = None
    if base.unedited:
        about_edits, under = under_edits(base)
        _save(under, stage, unedited_file)
    extras = {
        "recipe": to_document(with_copies(world.recipe, stage, "world", destination)),
        "arrays": list(world.arrays),
        "timings": world.timings,
        "is_box": world.is_box,
        "base": about_base,
        "unedited": about_edits,
        "file_resolution": base.file_resolution,
        "materials": write_weights(world, stage),
    }
    write_json(stage / MANIFEST, {"format": FORMAT, **describe(world), **extras})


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
    if MANIFEST in listed:
        return {}
    try:
        own = set(map(array_file, json.loads((folder / MANIFEST).read_bytes())["arrays"]))
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return {}
    latest = (folder / MANIFEST).stat().st_mtime + TIME_SLACK_S
    names = (name for name, field in FIELDS.items() if field.is_kept)
    found = {name: checksum(folder / name) for name in _BESIDE_ARRAYS if (folder / name).is_file()}
    for name in own.union(map(array_file, names)):
        if (path := folder / name).is_file() and path.stat().st_mtime <= latest:
            found[name] = checksum(path) if name in own else UNPROVEN
    return found


def _stage_world(world: World, staging: Staging) -> None:
    # Write the arrays in a thread while this one draws the preview.
    with ThreadPoolExecutor(1) as writer:
        arrays = writer.submit(_write_arrays, world, staging.path, staging.folder)
        write_features(world, staging.path)
        preview_image(world).save(staging.path / "preview.png", compress_level=3)
        arrays.result()


def write_new_world(make: Callable[[MapFolder], World], folder: Path) -> str:
    """Write the world that `make` returns, having told it where a large world's maps belong.

    Return a note if user files were moved aside. `make` must not hold on to the world, since
    Windows cannot move a file that an array still maps.
    """
    with closing(Staging(folder)) as staging, writing_to(folder):
        maps = MapFolder(folder, lambda name: staging.path / array_file(name))
        _stage_world(make(maps), staging)
        return replace_own(
            staging, lambda former, _: filter(is_world_file, former), unlisted=_files_without_ledger
        )


def write_world(world: World, folder: Path) -> str:
    """Write a world folder over any earlier one. Return a note if user files were moved aside."""
    arrays = {id(e): e.nbytes for each in (world, world.base) for e in each.arrays.values()}
    MapFolder(folder).check_room(sum(arrays.values()))
    return write_new_world(lambda maps: world, folder)
