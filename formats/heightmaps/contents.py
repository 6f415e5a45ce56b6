"""Picks the files of a download that may hold heights, by name, and those that a copy needs."""

import re
from pathlib import Path

from ...generators.core.errors import OrogenError
from ..companions import label_of, with_companions, world_manifests
from .archives import files_within, scratch_folder
from .ascii_grids import is_ascii_grid
from .names import is_other_layer, names_heights
from .raster import explain_failures
from .raw import SAMPLE_BYTES
from .text import open_text

TABLES = (".xyz", ".csv", ".tsv", ".txt", ".pts")
_GRIDS = (
    *(".hgt", ".tif", ".tiff", ".asc", ".flt", ".bil", ".bsq", ".bip", ".dem", ".lbl", ".img"),
    *(".adf", ".nc", ".dt0", ".dt1", ".dt2", ".bag", ".sdat", ".rst", ".ers", ".cub", ".bt"),
    *(".hf2", ".hfz", ".ter", ".exr", ".npy", *SAMPLE_BYTES),
)
# Groups of suffixes, best first. A later group is usually previews or notes, and is used only if
# the download has nothing better.
SUFFIXES = (
    _GRIDS,
    (".las", ".laz"),
    (".xyz",),
    (".grd", ".jp2", ".h5", ".gpkg", ".dat"),
    (".png", ".pngraw", ".webp"),
    (".jpg", ".jpeg", ".bmp", ".tga"),
    TABLES,
)
_SURVEYS = {suffix for group in SUFFIXES[:5] for suffix in group}
_MANIFESTS = ("world.json", "maps.json", "level.json")
_COPIES = re.compile(r"-files/[0-9a-f]{12}/")


def _is_opened_indirectly(path: Path) -> bool:
    """Tell whether a file is opened through another: an ArcInfo hdr.adf or a PDS label."""
    return path.name.lower() != "hdr.adf" if path.suffix.lower() == ".adf" else bool(label_of(path))


def _suffix(path: Path) -> str:
    if path.suffix.lower() == ".txt":
        with open_text(path) as text:
            return ".asc" if is_ascii_grid(text.read(200)) else ".txt"
    return path.suffix.lower()


def _without_output(files: list[Path], root: Path) -> list[Path]:
    """Leave out what Orogen has written among the user's tiles, if there are any such tiles."""
    outputs = {path.parent for path in files if path.name in _MANIFESTS}

    def is_output(path: Path) -> bool:
        is_own = root in outputs and (path.suffix in (".npy", ".png") or path.stem == "height")
        is_copy = _COPIES.search(path.as_posix().removeprefix(root.as_posix()))
        return bool(is_own or is_copy or (outputs - {root}).intersection(path.parents))

    others = [path for path in files if not is_output(path)]
    return others if any(_suffix(path) in _SURVEYS for path in others) else files


def candidates(files: list[Path], root: Path) -> list[Path]:
    """Return the likeliest height files among `files`, from the folder or archive `root`."""
    files = _without_output(files, root)
    if len(own := list(filter(world_manifests, files))) == 1:
        return own
    maps = {path: _suffix(path) for path in files if not _is_opened_indirectly(path)}
    likely = [path for path in maps if not is_other_layer(path.stem)]
    # A terrain program may save its heights as a PNG, and other maps as TIFF.
    images = [path for path in likely if maps[path] == ".png" and names_heights(path.stem)]
    for among, groups in (
        (likely, SUFFIXES[:-1]),
        (maps, SUFFIXES[:-1]),
        (likely, SUFFIXES[-1:]),
    ):
        for group in groups:
            if found := [path for path in among if maps[path] in group]:
                is_named = any(names_heights(path.stem) for path in found)
                return found + images if group is _GRIDS and not is_named else found
    # A gzipped file may be of any name.
    if len(files) == 1 and files[0].suffix.lower() in ("", ".bin"):
        return files
    raise OrogenError("It holds no elevation file or image of a kind that Orogen reads.")


def files_of(source: Path) -> dict[str, Path]:
    """Return all that a copy of a file, or of a folder of tiles, needs, by its path in the copy.

    The copy is then read under its `copy_name`. Whatever else is in a folder stays behind.
    """
    if not source.is_dir():
        return with_companions(source)
    with scratch_folder() as scratch, explain_failures(source.name):
        files = files_within(source, scratch) or {}
        needed = {files[path] for path in candidates(list(files), source)}
    return {
        each.relative_to(source.parent).as_posix(): each
        for path in sorted(needed)
        for each in with_companions(path).values()
        if each.is_relative_to(source)
    }
