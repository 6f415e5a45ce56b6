"""The Unity package that goes with a level."""

import json
from pathlib import Path

from ..files import writing_to

PACKAGE = "com.orogen.levels"
_NEWTONSOFT, _DEPENDENCIES = "com.unity.nuget.newtonsoft-json", "com.orogen.dependencies"
_SOURCE = Path(__file__).parents[2] / "unity"


def _assets_around(folder: Path) -> Path | None:
    """Return the `Assets` folder of the Unity project that a folder lies in, if any."""
    places = (folder, *folder.parents)
    assets = (p for p in places if p.name == "Assets" and (p.parent / "ProjectSettings").is_dir())
    return next(assets, None)


def _is_listed(package: str, assets: Path) -> bool:
    """Tell whether a Unity project embeds a package, or lists it in its manifest."""
    packages = assets.parent / "Packages"
    listed = packages / "manifest.json"
    return (packages / package).is_dir() or (
        listed.is_file() and package.encode() in listed.read_bytes()
    )


def _is_in_project(folder: Path) -> bool:
    """Tell whether a folder lies in a Unity project that has the package in another place."""
    if (found := _assets_around(folder)) is None:
        return False
    if _is_listed(PACKAGE, found):
        return True
    return any(
        each.parent.parent != folder
        and not any(p.startswith(".") or p.endswith("~") for p in each.relative_to(found).parts)
        for each in found.rglob(f"{PACKAGE}/package.json")
    )


def copy_package(stage: Path, destination: Path) -> None:
    """Stage the package, unless the destination's project has it: two copies would not compile."""
    if _is_in_project(destination.resolve()):
        return
    for source in filter(Path.is_file, _SOURCE.rglob("*")):
        target = stage / PACKAGE / source.relative_to(_SOURCE)
        target.parent.mkdir(parents=True, exist_ok=True)
        # Copy the bytes and not the permissions, since the add-on's own folder may be read-only.
        target.write_bytes(source.read_bytes())


def declare_dependencies(destination: Path) -> str:
    """Make Unity install the dependencies of a package in `Assets`. Return a note, or "".

    The Package Manager ignores a package.json there, so the project would stop compiling. An empty
    package in `Packages` declares the same dependencies without editing the project's manifest.
    """
    assets = _assets_around(destination.resolve())
    if assets is None or not (destination / PACKAGE).is_dir():
        return ""
    if (path := assets.parent / "Packages" / _DEPENDENCIES / "package.json").exists():
        return ""
    # A second Newtonsoft.Json.dll would clash with the project's own.
    if _is_listed(_NEWTONSOFT, assets) or any(assets.rglob("Newtonsoft.Json.dll")):
        return ""
    own = json.loads((_SOURCE / "package.json").read_bytes())
    manifest = {
        "name": _DEPENDENCIES,
        "version": own["version"],
        "displayName": "Orogen Dependencies",
        "description": "Installs what the copy of Orogen Levels in Assets needs.",
        "dependencies": {_NEWTONSOFT: own["dependencies"][_NEWTONSOFT]},
    }
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    return f"Added Packages/{_DEPENDENCIES}, so that Unity installs its Newtonsoft Json package."
