"""Copies a recipe's input files into shared output, which never reveals the user's paths."""

import hashlib
import io
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from ..generators.core.settings import PATH_KINDS
from ..generators.pipeline.recipe import LISTS, Recipe
from .companions import copy_name
from .files import HIDDEN, existing_file, user_path
from .heightmaps.contents import files_of
from .textures.finding import files_of_set
from .vrt import is_mosaic, portable_mosaic


def _unused_files(recipe: Recipe) -> Iterator[tuple[str, str]]:
    """Yield what `Recipe.files` leaves out, such as the image of a mask that is switched off."""
    used = recipe.files()
    for section in LISTS:
        for number, entry in enumerate(recipe.section(section).entries, 1):
            for name, spec in entry.specs().items():
                if spec.kind in PATH_KINDS and (key := f"{section}.{number}.{name}") not in used:
                    yield key, getattr(entry, name)


def _pixels_of(recipe: Recipe, key: str) -> int:
    """Return the size that is wanted of a material's textures, or 0 for any other kind of file."""
    if not (found := re.fullmatch(r"materials\.(\d+)\.textures", key)):
        return 0
    return int(recipe.section("materials").entries[int(found[1]) - 1].pixels)


def files_needed(recipe: Recipe, key: str, source: Path) -> dict[str, Path]:
    """Return all that a copy of the file or folder of a setting needs, by its path in the copy."""
    pixels = _pixels_of(recipe, key)
    return files_of_set(source, pixels) if pixels else files_of(source)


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
        if pixels := _pixels_of(recipe, key):
            files_of_set(user_path(name), pixels)
        elif key != "heightmap" or not os.path.isdir(user_path(name)):  # noqa: PTH112
            existing_file(name, "file")


def _open_for_copy(path: Path) -> io.BytesIO | io.BufferedReader:
    """Open a file with the user's paths removed: from a world.json's recipe, or from a VRT."""
    if path.name == "world.json":
        with suppress(ValueError, AttributeError, RecursionError):
            kept = {k: v for k, v in json.loads(path.read_bytes()).items() if k != "recipe"}
            return io.BytesIO(json.dumps(kept).encode())
    return io.BytesIO(portable_mosaic(path)) if is_mosaic(path) else path.open("rb")


def _copy(source: Path, needed: dict[str, Path], target: Path, final: Path) -> str:
    """Copy a file and its sidecars, and return the copy's path relative to `target`.

    The copy's folder is named by a hash of its content, so it never overwrites a different file.
    `final` is where `target` will be after the commit.
    """
    # The output may lie in a folder of tiles, whose copy must not take in earlier copies.
    is_nested = source.resolve() in final.parents
    files = {
        name: path
        for name, path in sorted(needed.items())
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
            needed = files_needed(recipe, key, source)
            copy = _copy(source, needed, stage / folder, (destination / folder).resolve())
        else:
            copy = _own_name(name)
        copies[key] = f"{folder}/{copy}"
    return without_paths(recipe).changed(copies)
