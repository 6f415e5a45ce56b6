"""Recipes by name: those that come with Orogen, and those in the user's own folder."""

import os
import re
from functools import cache, lru_cache
from pathlib import Path

from ..generators.core.errors import OrogenError, unknown_name_error
from ..generators.pipeline.recipe import Recipe
from .files import user_path
from .preset_folders import user_folders
from .recipes import read_description, read_recipe, write_recipe

DEFAULT_PRESET = "island"
# What the sidebar shows for settings that follow no preset.
NO_PRESET = "none"
_BUILT_IN = Path(__file__).parent.parent / "presets"
_LONGEST_NAME = 60
_WINDOWS_DEVICES = r"con|prn|aux|nul|(com|lpt)\d"


def preset_name(text: object) -> str:
    """Return a name in canonical form: "My Island" becomes "my-island"."""
    return "-".join(re.findall(r"\w+", str(text).lower()))


def _found_in(folder: Path) -> dict[str, Path]:
    # Skip the hidden `._` files that macOS adds on some disks.
    paths = sorted(folder.glob("[!.]*.[jJ][sS][oO][nN]")) if os.path.isdir(folder) else []  # noqa: PTH112
    return {name: path for path in paths if (name := preset_name(path.stem)) not in ("", NO_PRESET)}


def _copies() -> dict[str, list[Path]]:
    """Return the files of each of the user's presets, which several folders may hold."""
    copies: dict[str, list[Path]] = {}
    for folder in user_folders():
        for name, path in _found_in(folder).items():
            copies.setdefault(name, []).append(path)
    return copies


def user_presets() -> dict[str, Path]:
    """Return the file of each user preset. If several folders hold it, the newest wins."""
    copies = sorted(_copies().items())
    return {name: max(paths, key=lambda path: path.lstat().st_mtime_ns) for name, paths in copies}


def _paths() -> dict[str, Path]:
    built_in = _found_in(_BUILT_IN)
    default_first = dict(sorted(built_in.items(), key=lambda each: each[0] != DEFAULT_PRESET))
    # User presets override built-in ones, so that a later release cannot hide one of the user's.
    return default_first | user_presets()


@lru_cache(maxsize=1024)
def _description(path: Path, modified: int) -> str:
    """`modified` only keys the cache, so that an edited file is read again."""
    return read_description(path)


def list_presets() -> dict[str, str]:
    """Return each preset's name and description, with the default first and the user's last."""
    found = {}
    for name, path in _paths().items():
        try:
            found[name] = _description(path, path.stat().st_mtime_ns)
        except (OrogenError, OSError) as error:
            found[name] = str(error)
    return found


@cache
def _read_built_in(path: Path) -> Recipe:
    """Cached, since the sidebar compares its settings with every preset after each Generate."""
    return read_recipe(path)


def read_preset(name: str, built_in: bool = False) -> Recipe:
    """Return a preset's recipe. With `built_in`, ignore the user's presets."""
    known = _found_in(_BUILT_IN) if built_in else _paths()
    if preset_name(name) not in known:
        raise unknown_name_error("preset", name, known)
    path = known[preset_name(name)]
    return _read_built_in(path) if path.parent == _BUILT_IN else read_recipe(path)


def save_preset(
    recipe: Recipe, name: str, description: str = "", folder: Path | None = None
) -> Path:
    """Write a preset, replacing any of the user's with that name, and return its file."""
    if not 0 < len(stem := preset_name(name)) <= _LONGEST_NAME:
        raise OrogenError(
            f"A preset's name needs 1 to {_LONGEST_NAME} letters or digits: {name!r}."
        )
    own = _found_in(folder) if folder else user_presets()
    if stem not in own and (
        stem in (*_found_in(_BUILT_IN), NO_PRESET) or re.fullmatch(_WINDOWS_DEVICES, stem)
    ):
        raise OrogenError(f"The name {stem!r} is taken. Choose another for your preset.")
    folder = folder or user_folders()[0]
    path = _found_in(folder).get(stem, folder / f"{stem}.json")
    write_recipe(recipe, path, description)
    return path


def import_preset(file: str) -> str:
    """Copy a recipe file into the user's presets, under an unused name. Return that name."""
    recipe, path = read_recipe(file), user_path(file)
    stem, taken = preset_name(path.stem)[: _LONGEST_NAME - 8] or "preset", {*_paths(), NO_PRESET}
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3)))
    name = next(each for each in names if each not in taken)
    return save_preset(recipe, name, read_description(path)).stem


def remove_preset(name: str) -> None:
    """Delete one of the user's presets. The files that it names stay, since worlds may use them."""
    if (paths := _copies().get(preset_name(name))) is None:
        raise OrogenError(f"{name!r} is not one of your own presets.")
    try:
        for path in paths:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise OrogenError(f"Cannot delete {path}: {error.strerror}.") from None
