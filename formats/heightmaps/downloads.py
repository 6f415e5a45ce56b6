"""Finds the one land in a file, a folder or an archive, among its previews and quality layers."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...generators.errors import OrogenError
from ...generators.shape.settings import ShapeSettings
from ..companions import label_of, world_files
from . import tables
from .archives import files_within
from .ascii_grids import is_ascii_grid
from .crop import kept_shares, uncropped
from .image_tiles import join_by_name, position
from .kinds import UnknownKindError, open_sheet
from .lidar import is_lidar, read_ground
from .mosaic import boxes, join
from .names import is_other_layer, likeliest, names_heights, rank
from .points import grid_cloud
from .raster import Raster, failures_named
from .raw import SAMPLE_BYTES
from .sheets import WHOLE, Sheet
from .text import open_text
from .units import in_metres

_GRIDS = (
    *(".hgt", ".tif", ".tiff", ".asc", ".flt", ".bil", ".bsq", ".bip", ".dem", ".lbl", ".img"),
    *(".adf", ".nc", ".dt0", ".dt1", ".dt2", ".bag", ".sdat", ".rst", ".ers", ".cub", ".bt"),
    *(".hf2", ".hfz", ".ter", ".exr", ".npy", *SAMPLE_BYTES),
)
# What to take from a download, best first. These are previews or notes, unless they are all it has.
_SUFFIXES = (
    _GRIDS,
    (".las", ".laz"),
    (".xyz",),
    (".grd", ".jp2", ".h5", ".gpkg", ".dat"),
    (".png", ".pngraw", ".webp"),
    (".jpg", ".jpeg", ".bmp", ".tga"),
    tables.SUFFIXES,
)
# Maps that share more of the smaller one than this are layers of one place, not tiles.
_LAYERED = 0.6


def _is_second_half(path: Path) -> bool:
    """Tell whether a file is read through another."""
    return path.name.lower() != "hdr.adf" if path.suffix.lower() == ".adf" else bool(label_of(path))


def _suffix(path: Path) -> str:
    if path.suffix.lower() == ".txt":
        with open_text(path) as text:
            return ".asc" if is_ascii_grid(text.read(200)) else ".txt"
    return path.suffix.lower()


def _candidates(files: list[Path]) -> list[Path]:
    if len(own := list(filter(world_files, files))) == 1:
        return own
    maps = {path: _suffix(path) for path in files if not _is_second_half(path)}
    likely = [path for path in maps if not is_other_layer(path.stem)]
    # A terrain program may save its heights as a PNG, and other maps as TIFF.
    images = [path for path in likely if maps[path] == ".png" and names_heights(path.stem)]
    for among, groups in (
        (likely, _SUFFIXES[:-1]),
        (maps, _SUFFIXES[:-1]),
        (likely, _SUFFIXES[-1:]),
    ):
        for group in groups:
            if found := [path for path in among if maps[path] in group]:
                is_named = any(names_heights(path.stem) for path in found)
                return found + images if group is _GRIDS and not is_named else found
    # A gzipped file may be of any name.
    if len(files) == 1 and files[0].suffix.lower() in ("", ".bin"):
        return files
    raise OrogenError("It holds no elevation file or image of a kind that Orogen reads.")


def _clash(sheets: Sequence[Sheet]) -> tuple[Sheet, Sheet] | None:
    """Return two sheets that cannot both be tiles of one land."""
    places = [sheet.place for sheet in sheets if sheet.place]
    if len(places) < len(sheets):
        positions = {position(sheet.path) for sheet in sheets}
        are_tiles = not places and None not in positions and len(positions) == len(sheets)
        return None if are_tiles or len(sheets) == 1 else (sheets[0], sheets[1])
    found = boxes(places, places[0].crs)
    low, high = found[:, :2], found[:, 2:]
    areas = (high - low).prod(axis=1)
    for index in range(1, len(found)):
        sides = np.minimum(high[:index], high[index]) - np.maximum(low[:index], low[index])
        shares = sides.clip(0).prod(axis=1) / np.minimum(areas[:index], areas[index])
        if shares.max() > _LAYERED:
            return sheets[shares.argmax()], sheets[index]
    return None


def _heights_among(sheets: list[Sheet]) -> list[Sheet]:
    """Narrow the sheets down, by ever weaker signs, until they are one map or its tiles."""
    suffixes = [suffix for group in _SUFFIXES for suffix in group]
    stems = Counter(sheet.path.stem for sheet in sheets)
    for doubt in (
        lambda sheet: sheet.is_coarse,
        lambda sheet: sheet.place is None,
        lambda sheet: rank(sheet.path.stem),
        # A survey and its own overview.
        lambda sheet: round(math.log2(min(sheet.place.cell_m or (1,)))) if sheet.place else 0,
        # One map in several formats.
        lambda sheet: stems[sheet.path.stem] > 1 and suffixes.index(sheet.path.suffix.lower()),
    ):
        if not _clash(sheets):
            break
        least = min(doubts := list(map(doubt, sheets)))
        sheets = [sheet for sheet, each in zip(sheets, doubts, strict=True) if each == least]
    if not (clash := _clash(sheets)):
        return sheets
    first, second = (sheet.path.name for sheet in clash)
    raise OrogenError(
        f"It holds {len(sheets)} maps, such as {first} and {second}, which are not tiles of one"
        " land. Unpack it if need be, and choose one."
    )


def _from_sheets(sheets: list[Sheet], settings: ShapeSettings) -> Raster:
    if sheets[0].place:
        return join(sheets, settings)
    whole = sheets[0].read(WHOLE) if len(sheets) == 1 else join_by_name(sheets)
    return in_metres(whole, None, settings)


def _from_files(
    paths: list[Path], has_others: bool, settings: ShapeSettings, scratch: Path
) -> Raster:
    cell_m = settings.file_cell_m
    if is_lidar(paths[0]):
        cloud = read_ground(paths, kept_shares(settings))
        return join([grid_cloud(paths[0], cloud, cell_m, "ground returns")], uncropped(settings))
    sheets, others = [], []
    for path in paths:
        with failures_named(path.name if len(paths) > 1 else ""):
            try:
                sheets.append(open_sheet(path, settings, scratch))
            except UnknownKindError:
                if path.suffix.lower() not in (*tables.SUFFIXES, ".asc", ".dat"):
                    raise
                others.append(path)
    if sheets:
        chosen = _heights_among(sheets)
        raster, name = _from_sheets(chosen, settings), chosen[0].path.name
        notes = (f"They are from {name}.",) if len(chosen) == 1 and has_others else ()
        return replace(raster, notes=(*notes, *raster.notes))
    names, found = likeliest(path.stem for path in others), []
    for path in others:
        with failures_named(path.name if len(others) > 1 else ""):
            found += [path] if path.stem in names and tables.is_table(path) else []
    if not found:
        raise UnknownKindError
    return join([grid_cloud(found[0], tables.read_tables(found), cell_m, "points")], settings)


def read_land(path: Path, settings: ShapeSettings, scratch: Path) -> Raster:
    """Return all that a download holds of one land. `scratch` is a folder to unpack it in."""
    files = files_within(path, scratch)
    if files is None:
        return _from_files([path], False, settings, scratch)
    return _from_files(_candidates(files), len(files) > 1, settings, scratch)
