"""Paints biomes and the density of plants straight over the colours of the land.

The canvas holds one brush at a time. Whatever differs from the canvas as it was laid counts as a
stroke of that brush, so the brush's colour is only a guide.
"""

from dataclasses import dataclass

import bpy
import numpy as np

from ...generators.core.grid import Grid, nearest, resample, sample
from ...generators.core.packing import pack, unpack
from ...generators.core.srgb import parse, to_linear
from ...generators.schema.biomes import LANDS, MAP_COLOURS, MAP_PALETTE
from ..data.fields import on_grid
from ..data.meshes import (
    COLOUR_ATTRIBUTE,
    add_point_values,
    read_points,
    read_values,
    remove_colours,
    set_point_colours,
)
from ..data.sculpting import grid_of

CANVAS = "orogen_canvas"
_AS_LAID, _BRUSH = ".orogen_canvas_laid", "orogen_brush"
_FAINTEST = 0.02


@dataclass(frozen=True)
class Brush:
    label: str
    # The section whose `paint` it changes, and the value that it lays there.
    section: str
    value: int
    colour: str


BRUSHES = {
    **{each.key: Brush(each.label, "biomes", each, MAP_COLOURS[each]) for each in LANDS},
    "climate": Brush("Back to Climate", "biomes", 0, "#ff00ff"),
    "more_plants": Brush("Plant Forest", "scatter", 1, "#00ff60"),
    "no_plants": Brush("Clear Plants", "scatter", -1, "#ff2020"),
    "usual_plants": Brush("Back to Usual", "scatter", 0, "#ff00ff"),
}


def _stored(sidebar: bpy.types.PropertyGroup, section: str, grid: Grid) -> np.ndarray:
    """Return the paint so far, on the grid or as finely as it was painted."""
    if not (text := getattr(sidebar, section).paint):
        return np.zeros(grid.shape, np.float32)
    shape = tuple(np.maximum((raster := np.nan_to_num(unpack(text))).shape, grid.shape).tolist())
    return nearest(raster, shape) if section == "biomes" else resample(raster, shape)


def _land_colours(mesh: bpy.types.Mesh) -> np.ndarray:
    colours = np.full((len(mesh.vertices), 4), 0.2, np.float32)
    if attribute := mesh.color_attributes.get(COLOUR_ATTRIBUTE):
        owners: slice | np.ndarray = slice(None)
        if attribute.domain == "CORNER":
            owners = read_values(mesh.attributes[".corner_vert"], "value", 1, np.int32).ravel()
        colours[owners] = read_values(attribute, "color", 4)
    return colours


def remove_canvas(mesh: bpy.types.Mesh) -> None:
    for name in (CANVAS, _AS_LAID):
        remove_colours(mesh, name)


def lay_canvas(sidebar: bpy.types.PropertyGroup, mesh: bpy.types.Mesh, name: str) -> None:
    """Show the land with the paint so far, ready for one brush."""
    section, grid, colours = BRUSHES[name].section, grid_of(mesh), _land_colours(mesh)
    x, y = (read_points(mesh) + grid.centre_m)[:, :2].clip(0, [grid.width_m, grid.length_m]).T
    values = sample(nearest(_stored(sidebar, section, grid), grid.shape), grid, x, y)
    if section == "biomes":
        paints, cover = MAP_PALETTE.take(values.astype(int), 0, mode="clip"), 1.0 * (values > 0)
    else:
        ends = np.array([parse(BRUSHES[each].colour) for each in ("no_plants", "more_plants")])
        paints, cover = ends[(values > 0).astype(int)], abs(values).clip(max=1)
    # Earlier paint stays a little see-through, so that a stroke over it still makes a difference.
    colours += 0.7 * cover[:, None] * (to_linear(paints) - colours)
    remove_canvas(mesh)
    set_point_colours(mesh, CANVAS, colours)
    add_point_values(mesh, _AS_LAID, colours[:, :3])
    mesh.color_attributes.active_color_name, mesh[_BRUSH] = CANVAS, name


def stroked_paint(sidebar: bpy.types.PropertyGroup, mesh: bpy.types.Mesh) -> tuple[str, str] | None:
    """Return a section and its paint with the new strokes, if there are any."""
    brush, canvas = BRUSHES.get(mesh.get(_BRUSH)), mesh.color_attributes.get(CANVAS)
    if not brush or not canvas or canvas.domain != "POINT" or _AS_LAID not in mesh.attributes:
        return None
    colours, laid = (
        read_values(canvas, "color", 4)[:, :3],
        read_values(mesh.attributes[_AS_LAID], "vector", 3),
    )
    full = np.linalg.norm(to_linear(parse(brush.colour))[:3] - laid, axis=1).clip(0.02)
    strength = np.nan_to_num(np.linalg.norm(colours - laid, axis=1) / full).clip(max=1)
    if strength.max(initial=0) < _FAINTEST:
        return None
    (cover,), before = on_grid(mesh, strength), _stored(sidebar, brush.section, grid_of(mesh))
    cover = resample(cover, before.shape)
    cover = cover > 0.4 if brush.section == "biomes" else cover
    paint = before + cover * (brush.value - before)
    return brush.section, pack(paint) if abs(paint).max() > _FAINTEST else ""


def take_strokes(sidebar: bpy.types.PropertyGroup, mesh: bpy.types.Mesh) -> bool:
    """Store what was painted since the last time, and tell whether anything was."""
    if (strokes := stroked_paint(sidebar, mesh)) is None:
        return False
    section, paint = strokes
    getattr(sidebar, section).paint = paint
    colours = read_values(mesh.color_attributes[CANVAS], "color", 4)[:, :3]
    mesh.attributes.remove(mesh.attributes[_AS_LAID])
    add_point_values(mesh, _AS_LAID, colours)
    return True
