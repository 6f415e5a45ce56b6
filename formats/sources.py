"""Copies a recipe's input files into shared output, which never reveals the user's paths."""

import hashlib
import io
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from ..generators.pipeline.recipe import Recipe
from .companions import copy_name
from .files import HIDDEN, existing_file, user_path
from .heightmaps.contents import files_of
from .vrt import is_mosaic, portable_mosaic


def _unused_files(recipe: Recipe) -> Iterator[tuple[str, str]]:
    """Yield what `Recipe.files` leaves out, such as the image of a mask that is switched off."""
    used = recipe.files()
    for number, layer in enumerate(recipe.section("layers").layers, 1):
        for name, spec in layer.specs().items():
            if spec.kind == "file" and (key := f"layers.{number}.{name}") not in used:
                yield key, getattr(layer, name)


def _own_name(path: str) -> str:
    # A stored recipe may come from Windows, and this class knows both kinds of slash.
    return PureWindowsPath(os.path.normpath(path)).name


def without_paths(recipe: Recipe) -> Recipe:
    """Return the recipe with only the name of each file."""
    named = recipe.files() | dict(_unused_files(recipe))
    return recipe.changed({key: _own_name(path) for key, path in named.items() if path})


def resolve_paths(folder: Path, recipe: Recipe) -> Recipe:
    """Return a stored recipe with its relative paths resolved against `folder`."""
    named = {key: path for key, path in recipe.files().items() if not path.startswith("~")}
    return recipe.changed({key: str(folder.absolute() / path) for key, path in named.items()})


def check_sources(recipe: Recipe) -> None:
    """Refuse a recipe that names a missing, empty or unreadable file."""
    for key, name in recipe.files().items():
        if key != "heightmap" or not os.path.isdir(user_path(name)):  # noqa: PTH112
            existing_file(name, "file")


def _open_for_copy(path: Path) -> io.BytesIO | io.BufferedReader:
    """Open a file with the user's paths removed: from a world.json's recipe, or from a VRT."""
    if path.name == "world.json":
        with suppress(ValueError, AttributeError, RecursionError):
            kept = {k: v for k, v in json.loads(path.read_bytes()).items() if k != "recipe"}
            return io.BytesIO(json.dumps(kept).encode())
    return io.BytesIO(portable_mosaic(path)) if is_mosaic(path) else path.open("rb")


def _copy(source: Path, target: Path, final: Path) -> str:
    """Copy a file and its sidecars, and return the copy's path relative to `target`.

    The copy's folder is named by a hash of its content, so it never overwrites a different file.
    `final` is where `target` will be after the commit.
    """
    # The output may lie in a folder of tiles, whose copy must not take in earlier copies.
    is_nested = source.resolve() in final.parents
    files = {
        name: path
        for name, path in sorted(files_of(source).items())
        if not any(part.startswith(HIDDEN) for part in name.split("/")[1:])
        and not (is_nested and path.resolve().is_relative_to(final))
    }
    digest = hashlib.sha256()
    for name, path in files.items():
        with _open_for_copy(path) as stream:
            digest.update(os.fsencode(name))
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    folder = digest.hexdigest()[:12]
    for name, path in files.items():
        (copy := target / folder / name).parent.mkdir(parents=True, exist_ok=True)
        with _open_for_copy(path) as stream, copy.open("wb") as written:
            shutil.copyfileobj(stream, written)
    return f"{folder}/{copy_name(source)}"


def with_copies(recipe: Recipe, stage: Path, stem: str, destination: Path) -> Recipe:
    """Copy a recipe's files to `STEM-files` in a staging folder. Return a recipe that uses them.

    `destination` is where the staged files will go. Of a missing file, only the name is kept.
    """
    folder, copies = f"{stem}-files", {}
    for key, name in recipe.files().items():
        source = Path(os.path.abspath(user_path(name)))  # noqa: PTH100  (a link keeps its name)
        if os.path.exists(source):  # noqa: PTH110
            copy = _copy(source, stage / folder, (destination / folder).resolve())
        else:
            copy = _own_name(name)
        copies[key] = f"{folder}/{copy}"
    return without_paths(recipe).changed(copies)
