"""Reads a world folder, or only its base."""

import json
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.grid import Grid
from ...generators.core.stage import Arrays
from ...generators.core.strips import is_large
from ...generators.pipeline.base import keeps_land, same_land, without_edits
from ...generators.pipeline.fields import FIELDS
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.world import World
from ...generators.schema.caves import HOLES
from ..files import existing_file, finish_pending_commit, user_path
from ..ledger import checksum, read_ledger, text_checksum
from ..materials import with_readable_files
from ..recipes import from_document
from ..sources import resolve_paths
from ..versions import check_format
from .unedited import with_unedited
from .world_checks import check_arrays
from .world_folder import (
    COPIES,
    FORMAT,
    MANIFEST,
    TIME_SLACK_S,
    array_file,
    base_file,
    unedited_file,
)


def _read_array(folder: Path, file: str, mapped: bool) -> np.ndarray:
    try:
        if mapped:
            return np.asarray(np.lib.format.open_memmap(folder / file, mode="r"))
        with (folder / file).open("rb") as stream:
            values = np.lib.format.read_array(stream)
    except OSError as error:
        raise OrogenError(f"Cannot open {file}: {error.strerror}.") from None
    except (ValueError, EOFError, SyntaxError, TokenError):
        raise OrogenError(f"{file} is truncated or damaged.") from None
    values.flags.writeable = False
    return values


def _holds_large_map(folder: Path, file: str) -> bool:
    shape = _read_array(folder, file, mapped=True).shape
    return len(shape) == 2 and is_large((shape[0], shape[1]))


def _read_arrays(folder: Path, files: dict[str, str], known: Arrays) -> Arrays:
    """Read the arrays that are not `known`. A large world's maps are left in their files."""
    are_mapped = "height" in files and _holds_large_map(folder, files["height"])

    def read(name: str) -> np.ndarray:
        is_map = name not in FIELDS or FIELDS[name].is_on_grid
        mapped = are_mapped and (is_map or name == HOLES)
        return known[name] if name in known else _read_array(folder, files[name], mapped)

    with ThreadPoolExecutor(2) as pool:
        return dict(zip(files, pool.map(read, files), strict=True))


def _finite(value: Any, key: str) -> float:
    if not isinstance(value, int | float) or not math.isfinite(value):
        raise OrogenError(f"{key} in {MANIFEST} is not a number.")
    return value


class StoredWorld:
    """A world folder whose world.json has been read, and whose arrays have not."""

    def __init__(self, folder: Path) -> None:
        finish_pending_commit(folder)
        self._folder, self._path = folder, existing_file(folder / MANIFEST, "world file")
        with self._reading():
            self._text = self._path.read_bytes()
            self._document = json.loads(self._text)
            check_format(self._document, FORMAT)
            self.recipe: Recipe = resolve_paths(folder, from_document(self._document["recipe"]))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"It lacks {error}." if isinstance(error, KeyError) else error
            raise OrogenError(f"Cannot read the world folder {self._folder}. {cause}") from None

    def _world(
        self, about: Any, file_of: Callable[[str], str], resolution: int | None, known: Arrays
    ) -> World:
        """Read the arrays that `about` lists, which is the whole document or its `base`."""
        document = self._document
        arrays = _read_arrays(self._folder, {e: file_of(e) for e in about["arrays"]}, known)
        # A commit removes world.json first, so an unchanged one means that the arrays are of one
        # world.
        if not self._path.is_file() or self._path.read_bytes() != self._text:
            raise OrogenError("Another run wrote to it meanwhile. Try again.")
        check_arrays(arrays, resolution, file_of)
        for name in (f"scatter.{slug}" for slug in self.recipe.section("species").acting):
            if name not in arrays:
                raise OrogenError(f"Its recipe lists a species, and it lacks {file_of(name)}.")
        rows, columns = arrays["height"].shape
        grid = Grid(rows, columns, _finite(about["cell_m"], "cell_m"), document["sea_level_m"])
        return World(self.recipe, grid, arrays, document["timings"])

    def edited_file(self) -> Path | None:
        """Return world.json or a file that it names, if that changed after the arrays were made.

        The ledger tells, or else the files' times do. A file that is gone has not changed.
        """
        ledger, inputs = read_ledger(self._folder), map(user_path, self.recipe.files().values())
        with self._reading():
            if MANIFEST in ledger:
                # Another layout or other line ends are no change.
                text = (json.dumps(self._document, indent=2) + "\n").encode()
                layouts = self._text, text, text.replace(b"\n", b"\r\n")
                if ledger[MANIFEST] not in map(text_checksum, layouts):
                    return self._path
                copies = {self._folder / name for name in ledger if name.startswith(COPIES)}
                for path in sorted(filter(Path.is_file, copies)):
                    if checksum(path) != ledger[path.relative_to(self._folder).as_posix()]:
                        return path
                return None
            arrays = self._folder.glob("*/*.npy")
            written = max((each.stat().st_mtime for each in arrays), default=math.inf)
            present = filter(Path.is_file, (self._path, *inputs))
            return next((e for e in present if e.stat().st_mtime > written + TIME_SLACK_S), None)

    @property
    def is_large(self) -> bool:
        return _holds_large_map(self._folder, array_file("height"))

    def base(self) -> World:
        with self._reading():
            if about := self._document.get("base"):
                recipe = self.recipe.changed({"resolution": about["resolution"]})
                file_of: Callable[[str], str] = partial(base_file, about["shared"])
            else:
                about, recipe, file_of = self._document, self.recipe, array_file
            of_files = self._document.get("file_resolution")
            base = replace(
                self._world(about, file_of, recipe["resolution"], {}),
                recipe=recipe,
                file_resolution=None if of_files is None else int(of_files),
            )
            if not (edits := self._document.get("unedited")):
                return base
            files = {name: unedited_file(name) for name in edits["stored"]}
            under = {n: _read_array(self._folder, e, mapped=False) for n, e in files.items()}
            return with_unedited(base, edits, under)

    def world(self) -> World:
        base, document = self.base(), self._document
        if not document.get("base"):
            return base
        with self._reading():
            shared = {name: base.arrays[name] for name in document["base"]["shared"]}
            x, y = (_finite(each, "origin_m") for each in document["origin_m"])
            return replace(
                self._world(document, array_file, None, shared),
                refined_from=base,
                box_origin_m=(x, y) if document["is_box"] else None,
            )


def read_world(folder: Path) -> World:
    """Read a world folder, and check that its arrays are consistent."""
    return with_readable_files(StoredWorld(folder).world())


def _is_in_world_folder(path: Path) -> bool:
    return path.name == MANIFEST and (path.parent / "fields").is_dir()


def stored_large_world(recipe_file: str | Path, recipe: Recipe) -> World | None:
    """Return the world beside `recipe_file` if it is the large, whole map that `recipe` asks for.

    That saves making its tiles again. `stored_base` tells the user of any fault in the folder.
    """
    if not _is_in_world_folder(path := user_path(recipe_file)):
        return None
    with suppress(OrogenError):
        stored = StoredWorld(path.parent)
        if stored.recipe == recipe and stored.is_large and not stored.edited_file():
            world = stored.world()
            if not world.is_box and world.grid.resolution == recipe["resolution"]:
                return with_readable_files(world)
    return None


def stored_base(
    recipe_file: str | Path, recipe: Recipe, warn: Callable[[str], None]
) -> World | None:
    """Return the base of the folder that `recipe_file` is the world.json of, if it suits `recipe`.

    If the folder's base cannot be trusted, `warn` is told why, and the recipe has to do alone.
    """
    if not _is_in_world_folder(path := user_path(recipe_file)):
        return None
    try:
        stored = StoredWorld(path.parent)
        if not same_land(without_edits(stored.recipe), without_edits(recipe)):
            return None
        if edited := stored.edited_file():
            raise OrogenError(f"{edited} has changed since the world was written.")
        base = stored.base()
    except OrogenError as error:
        warn(f"{error} The land is made again from the recipe.")
        return None
    return base if keeps_land(base, recipe) else None
