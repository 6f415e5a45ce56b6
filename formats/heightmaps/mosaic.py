"""Merges georeferenced sheets into one grid with north up, and reprojects them where needed."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rasterio import warp
from rasterio.crs import CRS
from rasterio.transform import Affine

from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.settings import ShapeSettings
from .crop import kept_samples
from .depressions import is_landlocked
from .frames import flood_void_sea, void_frame
from .places import WEB_MERCATOR, Georeference
from .raster import Raster, check_limits, explain_failures
from .samples import are_levels
from .sheets import Sheet, Window
from .units import in_metres

# In cells: grids that are offset by less than this are copied without resampling.
_ALIGNED = 0.02
# Tiles that cover less than this fraction of their bounding box are not one mosaic.
_LEAST_COVER = 0.1
# Points along each side of an outline, since a projection bends it.
_ALONG = np.linspace(0, 1, 17)


def _is_same(crs: CRS | None, other: CRS | None) -> bool:
    return crs is None or other is None or crs == other


def _outline(place: Georeference, crs: CRS | None) -> np.ndarray:
    """Return the x and y, in `crs`, of points along a grid's boundary."""
    zero, (rows, columns) = 0 * _ALONG, place.shape
    across, down = np.r_[_ALONG, _ALONG, zero, zero + 1], np.r_[zero, zero + 1, _ALONG, _ALONG]
    points = np.array(place.transform @ (across * columns, down * rows))
    if _is_same(place.crs, crs):
        return points
    points = np.array(warp.transform(place.crs, crs, *points))
    return points[:, np.isfinite(points).all(axis=0)]


def _unwrap_longitude(place: Georeference, other: Georeference) -> Georeference:
    """Shift longitudes by whole turns to lie nearest to `other`, as across the antimeridian."""
    if not (place.crs and place.crs.is_geographic and place.crs == other.crs):
        return place
    turns = round((other.centre[0] - place.centre[0]) / 360)
    return replace(place, transform=Affine.translation(360 * turns, 0) @ place.transform)


def bounding_boxes(places: Sequence[Georeference], crs: CRS | None) -> np.ndarray:
    """Return a row for each grid, with its west, south, east and north in `crs`."""
    outlines = (_outline(_unwrap_longitude(place, places[0]), crs) for place in places)
    return np.array([[*each.min(axis=1), *each.max(axis=1)] for each in outlines])


def _whole_grid(places: Sequence[Georeference]) -> Georeference:
    """Return a grid around all the places, with the cells of the finest."""
    finest = min(places, key=lambda place: round(math.prod(place.cell_m or (1, 1)), 6))
    crs, (across, along) = finest.crs, finest.steps
    if not finest.is_upright:
        crs, across = finest.local, min(finest.cell_m or finest.steps)
    if crs is not finest.crs or abs(finest.transform.b) > 1e-9 * along:
        across = along = across if crs is not finest.crs else min(across, along)
    found = bounding_boxes(places, crs)
    (west, south), (east, north) = found[:, :2].min(axis=0), found[:, 2:].max(axis=0)
    if (found[:, 2:] - found[:, :2]).prod(axis=1).sum() < _LEAST_COVER * (
        (east - west) * (north - south)
    ):
        raise OrogenError(f"Its {len(places)} maps lie too far apart to be tiles of one land.")
    shape = max(1, round((north - south) / along)), max(1, round((east - west) / across))
    return Georeference(Affine(across, 0, west, 0, -along, north), shape, crs)


def _part(place: Georeference, window: Window) -> Georeference:
    rows, columns = window
    transform = place.transform @ Affine.translation(columns.start, rows.start)
    shape = rows.stop - rows.start, columns.stop - columns.start
    return replace(place, transform=transform, shape=shape)


def _window(place: Georeference, seen: Georeference, margin: int) -> Window:
    """Return the window of `place` that `seen` covers, grown by `margin` samples."""
    columns, rows = ~place.transform @ tuple(_outline(seen, place.crs))
    down, across = (
        slice(
            int(np.clip(np.floor(each.min() + _ALIGNED) - margin, 0, size)),
            int(np.clip(np.ceil(each.max() - _ALIGNED) + margin, 0, size)),
        )
        for each, size in zip((rows, columns), place.shape, strict=True)
    )
    return down, across


def _is_aligned(place: Georeference, grid: Georeference) -> bool:
    corners = np.array([[0, place.shape[1], 0], [0, 0, place.shape[0]]])
    shifts = np.array(~grid.transform @ place.transform @ tuple(corners)) - corners
    return _is_same(place.crs, grid.crs) and abs(shifts - shifts[:, :1].round()).max() < _ALIGNED


def _resampled(values: np.ndarray, place: Georeference, target: Georeference) -> np.ndarray:
    # GDAL needs a CRS. If source and target have the same one, any will do.
    source, crs = (
        (WEB_MERCATOR,) * 2 if _is_same(place.crs, target.crs) else (place.crs, target.crs)
    )
    return warp.reproject(
        np.ascontiguousarray(values),
        np.full(target.shape, np.nan, np.float32),
        src_transform=place.transform,
        src_crs=source,
        src_nodata=np.nan,
        dst_transform=target.transform,
        dst_crs=crs,
        dst_nodata=np.nan,
        resampling=warp.Resampling.bilinear,
        # The target is never coarser than the source. GDAL would guess a scale from the shapes, and
        # blur.
        XSCALE=1,
        YSCALE=1,
    )[0]


def _paste_sheet(
    sheet: Sheet, place: Georeference, grid: Georeference, land: np.ndarray, settings: ShapeSettings
) -> Raster | None:
    """Fill the voids of `land` from a sheet. Return its metadata, or None if it lies outside."""
    is_aligned = _is_aligned(place, grid)
    window = _window(place, grid, 0 if is_aligned else 2)
    if not min((part := _part(place, window)).shape):
        return None
    raster = in_metres(sheet.read(window), place, settings)
    values = raster.values[::-1]
    if settings.file_sea == "auto" and not are_levels(raster, settings) and void_frame(values):
        raster = replace(raster, notes=(*raster.notes, "Its frame of zeros is a void."))
    under = _window(grid, part, 0)
    if land[under].size:
        values = values if is_aligned else _resampled(values, part, _part(grid, under))
        np.copyto(land[under], values, where=np.isnan(land[under]))
    return replace(raster, values=values[:0].copy())


def join(sheets: Sequence[Sheet], settings: ShapeSettings) -> Raster:
    """Return the mosaic of georeferenced sheets, within the user's crop."""
    places = [sheet.place for sheet in sheets if sheet.place]
    whole = _whole_grid(places)
    rows, columns = kept_samples(whole.shape, settings)
    grid = _part(whole, (slice(whole.shape[0] - rows.stop, whole.shape[0] - rows.start), columns))
    check_limits(*grid.shape)
    land = np.full(grid.shape, np.nan, np.float32)
    # Where tiles overlap, the finer one comes first and stays.
    pairs = sorted(zip(sheets, places, strict=True), key=lambda each: each[1].cell_m or (1, 1))
    parts = []
    for sheet, place in pairs:
        with explain_failures(sheet.path.name if len(sheets) > 1 else ""):
            if part := _paste_sheet(
                sheet, _unwrap_longitude(place, places[0]), grid, land, settings
            ):
                parts.append(part)
    if not parts:
        raise OrogenError("The crop lies where it has no tile.")
    # If any tile holds grey levels, all do, even one so dark that its values look like metres.
    first = min(parts, key=lambda part: part.like_metres)
    doubt = next((place.doubt for place in places if place.doubt), "")
    if not grid.cell_m:
        doubt = "Its system is in degrees, and it lies off the globe."
    notes = dict.fromkeys(note for part in parts for note in part.notes)
    # Orogen's own GeoTIFF has a local CRS, and so does not count as a survey.
    surveyed = (grid.is_on_a_planet or not grid.crs) and not are_levels(first, settings)
    if surveyed and settings.sea and not is_landlocked(grid) and flood_void_sea(land):
        notes["The void off its coast is sea."] = None
    return replace(
        first,
        values=land[::-1],
        cell_m=grid.cell_m,
        cell_doubt=doubt,
        placed=True,
        surveyed=surveyed,
        landlocked=is_landlocked(grid),
        heights=" and ".join(dict.fromkeys(part.heights for part in parts)),
        notes=(*[f"It is joined from {len(parts)} tiles."] * (len(parts) > 1), *notes),
    )
