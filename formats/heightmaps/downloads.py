"""Finds and reads the elevation data in a file, a folder or an archive.

A download often has previews and quality layers beside its heights, and those are skipped.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.settings import ShapeSettings
from . import tables
from .archives import files_within
from .contents import SUFFIXES, TABLES, candidates
from .crop import kept_shares, uncropped
from .image_tiles import join_by_name, position
from .kinds import UnknownKindError, open_sheet
from .lidar import is_lidar, read_ground
from .mosaic import bounding_boxes, join
from .names import likeliest, rank
from .points import grid_cloud
from .raster import Raster, explain_failures
from .sheets import WHOLE, Sheet
from .units import in_metres

# Two maps that overlap by more than this fraction of the smaller are layers, not tiles.
_LAYERED = 0.6


def _clash(sheets: Sequence[Sheet]) -> tuple[Sheet, Sheet] | None:
    """Return two sheets that cannot both be tiles of one mosaic, or None."""
    places = [sheet.place for sheet in sheets if sheet.place]
    if len(places) < len(sheets):
        positions = {position(sheet.path) for sheet in sheets}
        are_tiles = not places and None not in positions and len(positions) == len(sheets)
        return None if are_tiles or len(sheets) == 1 else (sheets[0], sheets[1])
    found = bounding_boxes(places, places[0].crs)
    low, high = found[:, :2], found[:, 2:]
    areas = (high - low).prod(axis=1)
    for index in range(1, len(found)):
        sides = np.minimum(high[:index], high[index]) - np.maximum(low[:index], low[index])
        shares = sides.clip(0).prod(axis=1) / np.minimum(areas[:index], areas[index])
        if shares.max() > _LAYERED:
            return sheets[shares.argmax()], sheets[index]
    return None


def _heights_among(sheets: list[Sheet]) -> list[Sheet]:
    """Filter the sheets by ever weaker criteria, until one map or one set of tiles is left."""
    suffixes = [suffix for group in SUFFIXES for suffix in group]
    stems = Counter(sheet.path.stem for sheet in sheets)
    for doubt in (
        lambda sheet: sheet.is_coarse,
        lambda sheet: sheet.place is None,
        lambda sheet: rank(sheet.path.stem),
        # Prefer the finest cells: a survey over its own overview.
        lambda sheet: round(math.log2(min(sheet.place.cell_m or (1,)))) if sheet.place else 0,
        # Of one map in several formats, prefer the best format.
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
        with explain_failures(path.name if len(paths) > 1 else ""):
            try:
                sheets.append(open_sheet(path, settings, scratch))
            except UnknownKindError:
                if path.suffix.lower() not in (*TABLES, ".asc", ".dat"):
                    raise
                others.append(path)
    if sheets:
        chosen = _heights_among(sheets)
        raster, name = _from_sheets(chosen, settings), chosen[0].path.name
        notes = (f"They are from {name}.",) if len(chosen) == 1 and has_others else ()
        return replace(raster, notes=(*notes, *raster.notes))
    names, found = likeliest(path.stem for path in others), []
    for path in others:
        with explain_failures(path.name if len(others) > 1 else ""):
            found += [path] if path.stem in names and tables.is_table(path) else []
    if not found:
        raise UnknownKindError
    return join([grid_cloud(found[0], tables.read_tables(found), cell_m, "points")], settings)


def read_land(path: Path, settings: ShapeSettings, scratch: Path) -> Raster:
    """Read a download's heights as one raster. Archives are unpacked into `scratch`."""
    files = files_within(path, scratch)
    if files is None:
        return _from_files([path], False, settings, scratch)
    return _from_files(candidates(list(files), path), len(files) > 1, settings, scratch)
