"""The files that belong with a heightmap. Readers look among them, and presets copy them."""

import os
from pathlib import Path

from ..generators.core.errors import OrogenError
from .vrt import is_mosaic, mosaic_sources

_WORLD_FILES = (".tfw", ".tifw", ".tiffw", ".pgw", ".pngw", ".jgw", ".jpgw", ".bpw", ".j2w", ".wld")
# Those that state a file's layout, place, unit or voids, under its name with or without its suffix.
_SIDECARS = (
    *_WORLD_FILES,
    *(".prj", ".hdr", ".aux.xml", ".aux", ".msk", ".blw", ".tab", ".ige", ".lbl"),
    *(".sgrd", ".rdc", ".ers", ".grd", ".gri"),
)
# Headers that a user may pick in place of the samples, and the suffixes of those.
_DATA_OF = {
    ".hdr": (".bil", ".flt", ".bsq", ".bip", ".dem", ".img", ".dat", ".bin", ".raw", ""),
    ".sgrd": (".sdat",),
    ".rdc": (".rst",),
    ".lbl": (".img",),
    ".xml": (".img",),
    ".ers": ("",),
}
_WEB_TILES = (".png", ".pngraw", ".webp")
# More than any download has. A folder with more is likelier a home folder, named by mistake.
_MOST_FILES = 20_000


def _beside(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    stems = dict.fromkeys(
        (path.name, path.stem, Path(path.stem).stem)[: 2 + (path.suffix == ".gz")]
    )
    found: dict[str, Path] = {}
    for name in (
        stem + s for suffix in suffixes for s in (suffix, suffix.upper()) for stem in stems
    ):
        # Unlike pathlib, this does not raise on a name that is too long.
        if name != path.name and os.path.isfile(each := path.with_name(name)):  # noqa: PTH113
            found.setdefault(name.lower(), each)
    return list(found.values())


def sidecars(heightmap: Path) -> list[Path]:
    return _beside(heightmap, _SIDECARS)


def projection_files(heightmap: Path) -> list[Path]:
    return _beside(heightmap, (".prj",))


def has_world_file(heightmap: Path) -> bool:
    return bool(_beside(heightmap, _WORLD_FILES))


def has_header(heightmap: Path) -> bool:
    return bool(_beside(heightmap, (".hdr",)))


def label_of(heightmap: Path) -> Path | None:
    """Return the label through which a planetary archive's image is read, if that is apart."""
    return next(iter(_beside(heightmap, (".lbl",) * (heightmap.suffix.lower() == ".img"))), None)


def data_files(header: Path) -> list[Path]:
    return _beside(header, _DATA_OF.get(header.suffix.lower(), ()))


def world_files(heightmap: Path) -> list[Path]:
    """Return the world.json of the folder whose heights these are, or nothing."""
    folder = heightmap.parent
    document = (folder.parent if folder.name == "fields" else folder) / "world.json"
    return [document] if heightmap.name == "height.npy" and document.is_file() else []


def visible_files(folder: Path) -> list[Path]:
    """Return the files in and below a folder, but not the hidden twins that macOS adds."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if name[0] != "." and name != "__MACOSX")
        found += (Path(parent, name) for name in names if name[0] != ".")
        if len(found) > _MOST_FILES:
            raise OrogenError(f"{folder.name} holds over {_MOST_FILES:,} files. Name fewer.")
    return sorted(filter(Path.is_file, found))


def copy_name(source: Path) -> str:
    """The folders of a web tile, as in 12/654/1583.png, place it. A copy keeps their names."""
    parts = source.parts[-3:]
    is_tile = all(part.isdigit() for part in (*parts[:-1], source.stem)) and not sidecars(source)
    return "-".join(parts) if is_tile and source.suffix.lower() in _WEB_TILES else source.name


def with_companions(source: Path) -> dict[str, Path]:
    """Return a file and all that is read with it, by their paths in a copy."""
    if source.suffix.lower() == ".adf":
        return {path.name: path for path in source.parent.glob("*.[aA][dD][fF]")}
    files = [source, *data_files(source)]
    files += [sidecar for path in files for sidecar in sidecars(path)] + world_files(source)
    named = {copy_name(path) if path == source else path.name: path for path in files}
    for number, tile in enumerate(mosaic_sources(source) if is_mosaic(source) else ()):
        named |= {f"{number}/{each.name}": each for each in (tile, *sidecars(tile))}
    return named
