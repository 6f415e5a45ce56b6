"""The files that belong with a heightmap. Readers look among them, and presets copy them."""

import os
from pathlib import Path
from xml.etree import ElementTree

from ..generators.errors import OrogenError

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


def mosaic_sources(vrt: Path) -> list[Path]:
    """Return the files that a GDAL mosaic (.vrt) is made of. Refuse one that is more than that."""
    found = []
    for element in ElementTree.parse(vrt).iter():
        # GDAL takes a name in any case, as an attribute or as an element.
        terms = {key.lower(): value for key, value in element.items()}
        tag = element.tag.rpartition("}")[2].lower()
        if {tag, *terms} & {
            "subclass",
            "sourcedataset",
            "openoptions",
        } or "sourcefilename" in terms:
            raise OrogenError("It is a VRT that computes its heights. Save it as a GeoTIFF.")
        if tag == "sourcefilename":
            name = element.text or ""
            path = vrt.parent / name if terms.get("relativetovrt") == "1" else Path(name)
            is_remote = name.replace("\\", "/").startswith(("//", "/vsi")) or ":" in name[2:]
            if is_remote or not path.is_file():
                raise OrogenError(
                    f"It refers to {name[:200]!r}, which is not a file on this machine. Orogen"
                    " downloads nothing."
                )
            found.append(path)
    return list(dict.fromkeys(found))


def files_of(source: Path) -> dict[str, Path]:
    """Return all that a copy of a file, or of a folder of tiles, needs, by its path in the copy.

    The copy is then read under the name `source.name`.
    """
    if source.is_dir():
        return {path.relative_to(source.parent).as_posix(): path for path in visible_files(source)}
    if source.suffix.lower() == ".adf":
        return {path.name: path for path in source.parent.glob("*.[aA][dD][fF]")}
    files = [source, *data_files(source)]
    if source.suffix.lower() == ".vrt":
        files += mosaic_sources(source)
    files += [sidecar for path in files for sidecar in sidecars(path)]
    named = {Path(os.path.relpath(path, source.parent)): path for path in files}
    if outside := next((path for name, path in named.items() if ".." in name.parts), None):
        raise OrogenError(f"Cannot copy {source}: it needs {outside}, from outside its folder.")
    return {name.as_posix(): path for name, path in named.items()} | {
        path.name: path for path in world_files(source)
    }
