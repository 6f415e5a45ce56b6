"""Recipes as JSON: a format number, the world's own settings and an object per stage."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from ..generators.core.entries import EntryError
from ..generators.core.errors import OrogenError
from ..generators.pipeline.recipe import LISTS, Recipe
from .files import check_file, existing_file, finish_pending_commit, staged, user_path
from .lenient_json import Key, loads
from .sources import check_sources, resolve_paths, with_copies
from .versions import check_format

FORMAT = 2
# Defaults for a recipe of format 1, which switch off the features that it predates.
_BEFORE_FORMAT_2 = {
    "climate.span_degrees": 0,
    "climate.shadow": 0,
    "scatter.grass": 0,
    "scatter.flowers": 0,
    "scatter.reeds": 0,
    "scatter.nearby": False,
    "boulders.amount": 0,
}
# Sculpting is stored in the recipe, at a few bytes a sample.
_LARGEST_BYTES = 500_000_000

T = TypeVar("T")


def to_document(recipe: Recipe) -> dict[str, Any]:
    """Return every setting, so that a later change of defaults cannot alter a stored world."""
    document: dict[str, Any] = {"format": FORMAT}
    for key, value in recipe.items():
        section, _, name = key.rpartition(".")
        (document.setdefault(section, {}) if section else document)[name] = value
    return document


@contextmanager
def _error_line(key: str, entries: Any = None) -> Iterator[None]:
    """Add to an error the line of the key at fault, if that was read from text."""
    try:
        yield
    except OrogenError as error:
        if isinstance(error, EntryError) and isinstance(entries, list):
            keys = list(entries[error.index]) if isinstance(entries[error.index], dict) else []
            key = next((k for k in keys if k.strip().lower() == error.field), [*keys, key][0])
        raise OrogenError(f"Line {key.line}: {error}" if isinstance(key, Key) else error) from None


def from_document(document: Any) -> Recipe:
    """Return the recipe in parsed JSON: a recipe of any format, or a world.json."""
    if not isinstance(document, dict):
        raise OrogenError('A recipe is a JSON object, such as {"format": 2, "seed": 7}.')
    keys = {key.strip().lower(): key for key in document}
    with _error_line(keys.get("format", "")):
        version = check_format({name: document[key] for name, key in keys.items()}, FORMAT)
    # A world folder's world.json holds the recipe that made it.
    if "recipe" in keys:
        return from_document(document[keys["recipe"]])
    recipe = Recipe().changed(_BEFORE_FORMAT_2 if version < 2 else {})
    for key, value in document.items():
        if (name := key.strip().lower()) in ("format", "description"):
            continue
        grouped = isinstance(value, dict) and name not in LISTS
        for field, each in value.items() if grouped else [(key, value)]:
            with _error_line(field, each):
                recipe = recipe.changed({f"{name}.{field.strip()}" if grouped else name: each})
    return recipe


def from_json(text: str | bytes) -> Recipe:
    return from_document(loads(text))


def _read(name: str | Path, convert: Callable[[Any], T]) -> T:
    path = existing_file(name, "recipe")
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise OrogenError("It is too large to be one.")
        return convert(loads(path.read_bytes()))
    except OrogenError as error:
        raise OrogenError(f"Cannot use the recipe {path}. {error}") from None


def read_recipe(name: str | Path) -> Recipe:
    """Read a recipe file. Relative paths in it are resolved against its folder."""
    finish_pending_commit(folder := user_path(name).parent)
    return resolve_paths(folder, _read(name, from_document))


def read_description(name: str | Path) -> str:
    """Return a recipe's description, on one line."""
    document = _read(name, lambda found: found if isinstance(found, dict) else {})
    texts = (str(text) for key, text in document.items() if key.strip().lower() == "description")
    return " ".join("".join(c if c.isprintable() else " " for c in " ".join(texts)).split())


def write_recipe(recipe: Recipe, path: Path, description: str = "") -> None:
    """Write a recipe for sharing, with copies of its input files beside it."""
    check_file(path, ".json")
    check_sources(recipe)
    with staged(path.parent) as stage:
        portable = with_copies(recipe, stage, path.stem, path.parent)
        document = {"description": str(description), **to_document(portable)}
        (stage / path.name).write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
