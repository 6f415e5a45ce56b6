"""The recipes that come with Orogen. Each file holds only what differs from the defaults."""

import json
from pathlib import Path

from ..generators.errors import unknown
from ..generators.recipe import Recipe
from .recipes import read_recipe

DEFAULT_PRESET = "island"
_FOLDER = Path(__file__).parent.parent / "presets"


def list_presets() -> dict[str, str]:
    """Return each preset's name and description, with the default first."""
    paths = sorted(_FOLDER.glob("*.json"), key=lambda path: (path.stem != DEFAULT_PRESET, path))
    return {path.stem: json.loads(path.read_bytes())["description"] for path in paths}


def read_preset(name: str) -> Recipe:
    known = list_presets()
    if (found := str(name).strip().lower()) not in known:
        raise unknown("preset", name, known)
    return read_recipe(_FOLDER / f"{found}.json")
