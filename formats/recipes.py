"""Recipes as JSON: a format number, the world's own settings and an object per stage."""

import json
from pathlib import Path
from typing import Any

from ..generators.errors import OrogenError
from ..generators.recipe import FILE_KEYS, Recipe
from ..generators.settings import Spec
from .files import existing_file

FORMAT = 1
_FORMAT_NUMBER = Spec("integer", "Format", "The version of a file's layout", low=1, high=10**6)
_LARGEST_BYTES = 10_000_000


def to_document(recipe: Recipe) -> dict[str, Any]:
    """Return every setting, so that a later change of defaults cannot alter a stored world."""
    document: dict[str, Any] = {"format": FORMAT}
    for key, value in recipe.items():
        section, _, name = key.rpartition(".")
        (document.setdefault(section, {}) if section else document)[name] = value
    return document


def check_format(document: dict[str, Any], newest: int) -> None:
    found = _FORMAT_NUMBER.clean("format", document.get("format", newest))
    if found > newest:
        raise OrogenError(f"It has format {found}, and this Orogen reads up to {newest}. Upgrade.")


def from_document(document: Any) -> Recipe:
    if not isinstance(document, dict):
        raise OrogenError('A recipe is a JSON object, such as {"format": 1, "seed": 7}.')
    document = {name.strip().lower(): value for name, value in document.items()}
    check_format(document, FORMAT)
    # A world folder's world.json holds the recipe that made it.
    if "recipe" in document:
        return from_document(document["recipe"])
    changes = {}
    for name, value in document.items():
        if isinstance(value, dict):
            changes.update({f"{name}.{field.strip()}": each for field, each in value.items()})
        elif name not in ("format", "description"):
            changes[name] = value
    return Recipe().changed(changes)


def from_json(text: str | bytes) -> Recipe:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise OrogenError(f"It is not valid JSON at {place}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise OrogenError("It is not JSON in UTF-8 or UTF-16.") from None
    return from_document(document)


def read_recipe(name: str | Path) -> Recipe:
    """Read a recipe file. The files that it names are looked for from its folder."""
    path = existing_file(name, "recipe")
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise OrogenError("It is too large to be one.")
        recipe = from_json(path.read_bytes())
    except OrogenError as error:
        raise OrogenError(f"Cannot use the recipe {path}. {error}") from None
    named = [key for key in FILE_KEYS if recipe[key] and not recipe[key].startswith("~")]
    return recipe.changed({key: str(path.absolute().parent / recipe[key]) for key in named})
