"""Finds the sidecar files of a heightmap, which readers consult and presets copy."""

import os
from pathlib import Path

from ..generators.core.errors import OrogenError
from .vrt import is_mosaic, mosaic_sources

_WORLD_FILES = (".tfw", ".tifw", ".tiffw", ".pgw", ".pngw", ".jgw", ".jpgw", ".bpw", ".j2w", ".wld")
# Sidecars state a file's layout, georeferencing, unit or no-data value. They take its name, with or
# without its suffix.
_SIDECARS = (
    *_WORLD_FILES,
    *(".prj", ".hdr", ".aux.xml", ".aux", ".msk", ".blw", ".tab", ".ige", ".lbl"),
    *(".sgrd", ".rdc", ".ers", ".grd", ".gri"),
)
# A user may pick a header in place of its data file. These are the data suffixes for each header.
_DATA_OF = {
    ".hdr": (".bil", ".flt", ".bsq", ".bip", ".dem", ".img", ".dat", ".bin", ".raw", ""),
    ".sgrd": (".sdat",),
    ".rdc": (".rst",),
    ".lbl": (".img",),
    ".xml": (".img",),
    ".ers": ("",),
}
_WEB_TILES = (".png", ".pngraw", ".webp")
# More than any download has. A larger folder is probably a home folder, chosen by mistake.
_MOST_FILES = 20_000


def _beside(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Return the files beside `path` that have its name or stem and one of `suffixes`."""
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
    """Tell whether an image has an ESRI world file, such as a .tfw, to georeference it."""
    return bool(_beside(heightmap, _WORLD_FILES))


def has_header(heightmap: Path) -> bool:
    return bool(_beside(heightmap, (".hdr",)))


def label_of(heightmap: Path) -> Path | None:
    """Return the detached PDS label (.lbl) of a planetary .img file, if it has one."""
    return next(iter(_beside(heightmap, (".lbl",) * (heightmap.suffix.lower() == ".img"))), None)


def data_files(header: Path) -> list[Path]:
    """Return the data files that a header, such as a .hdr, describes."""
    return _beside(header, _DATA_OF.get(header.suffix.lower(), ()))


def world_manifests(heightmap: Path) -> list[Path]:
    """Return the world.json that goes with a world folder's height.npy, or an empty list."""
    folder = heightmap.parent
    document = (folder.parent if folder.name == "fields" else folder) / "world.json"
    return [document] if heightmap.name == "height.npy" and document.is_file() else []


def visible_files(folder: Path) -> list[Path]:
    """Return the files in and below a folder, without hidden ones and macOS's metadata."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if name[0] != "." and name != "__MACOSX")
        found += (Path(parent, name) for name in names if name[0] != ".")
        if len(found) > _MOST_FILES:
            raise OrogenError(f"{folder.name} holds over {_MOST_FILES:,} files. Name fewer.")
    return sorted(filter(Path.is_file, found))


def copy_name(source: Path) -> str:
    """Return the file name for a copy of `source`.

    A web map tile is located by its folders, so 12/654/1583.png becomes 12-654-1583.png.
    """
    parts = source.parts[-3:]
    is_tile = all(part.isdigit() for part in (*parts[:-1], source.stem)) and not sidecars(source)
    return "-".join(parts) if is_tile and source.suffix.lower() in _WEB_TILES else source.name


def with_companions(source: Path) -> dict[str, Path]:
    """Return a file and every file that is read with it, keyed by relative path in a copy."""
    if source.suffix.lower() == ".adf":
        return {path.name: path for path in source.parent.glob("*.[aA][dD][fF]")}
    files = [source, *data_files(source)]
    files += [sidecar for path in files for sidecar in sidecars(path)] + world_manifests(source)
    named = {copy_name(path) if path == source else path.name: path for path in files}
    for number, tile in enumerate(mosaic_sources(source) if is_mosaic(source) else ()):
        named |= {f"{number}/{each.name}": each for each in (tile, *sidecars(tile))}
    return named
