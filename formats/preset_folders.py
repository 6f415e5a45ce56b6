"""Where the user's presets are. The add-on and the command line each write to a folder of their
own, as Blender asks of extensions, and both read all of them."""

import os
import sys
from pathlib import Path

from .files import user_path

# Within Blender's `extensions`, for any repository.
_IN_EXTENSIONS = ".user/*/orogen/presets"

_add_on_folder: Path | None = None


def use_add_on_folder(folder: Path) -> None:
    """From now on, save to the folder that Blender gives the add-on."""
    global _add_on_folder
    _add_on_folder = folder


def _config_folder() -> Path:
    variable = "APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME"
    return Path(os.environ.get(variable) or user_path("~/.config"))


def _blender_folder() -> Path:
    """Return the parent of Blender's user folders, of which each version has one."""
    if sys.platform == "darwin":
        return user_path("~/Library/Application Support/Blender")
    name = "Blender Foundation/Blender" if sys.platform == "win32" else "blender"
    return _config_folder() / name


def user_folders() -> list[Path]:
    """Return every folder that may hold presets, and first the one to save to."""
    if chosen := os.environ.get("OROGEN_PRESET_DIR"):
        return [user_path(chosen)]
    folders = [_add_on_folder] if _add_on_folder else []
    folders.append(_config_folder() / "orogen" / "presets")
    folders += sorted(_blender_folder().glob(f"*/extensions/{_IN_EXTENSIONS}"))
    if moved := os.environ.get("BLENDER_USER_RESOURCES"):
        folders += sorted(Path(moved).glob(f"extensions/{_IN_EXTENSIONS}"))
    return list(dict.fromkeys(folders))
