"""Lets the user paint biomes and plant density in Vertex Paint mode.

The "canvas" is a colour attribute that starts as a copy of the land's colours, and serves one brush
at a time. Any difference from that baseline counts as a stroke of the brush, whatever its colour.
"""

from dataclasses import dataclass

import bpy
import numpy as np

from ...generators.core.grid import Grid, resample, resample_nearest, sample
from ...generators.core.packing import pack, unpack
from ...generators.core.srgb import parse, to_linear
from ...generators.schema.biomes import LANDS, MAP_COLOURS, MAP_PALETTE
from ..data.fields import rasterise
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
_BASELINE, _BRUSH = ".orogen_canvas_laid", "orogen_brush"
_MIN_STRENGTH = 0.02


@dataclass(frozen=True)
class Brush:
    """One thing that can be painted, and the colour that shows it on the canvas."""

    label: str
    # The settings section whose `paint` raster it changes, and the value that it writes there.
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
    """Return the stored paint raster, at the grid's resolution or its own if that is finer."""
    if not (text := getattr(sidebar, section).paint):
        return np.zeros(grid.shape, np.float32)
    shape = tuple(np.maximum((raster := np.nan_to_num(unpack(text))).shape, grid.shape).tolist())
    return resample_nearest(raster, shape) if section == "biomes" else resample(raster, shape)


def _land_colours(mesh: bpy.types.Mesh) -> np.ndarray:
    colours = np.full((len(mesh.vertices), 4), 0.2, np.float32)
    if attribute := mesh.color_attributes.get(COLOUR_ATTRIBUTE):
        owners: slice | np.ndarray = slice(None)
        if attribute.domain == "CORNER":
            owners = read_values(mesh.attributes[".corner_vert"], "value", 1, np.int32).ravel()
        colours[owners] = read_values(attribute, "color", 4)
    return colours


def remove_canvas(mesh: bpy.types.Mesh) -> None:
    for name in (CANVAS, _BASELINE):
        remove_colours(mesh, name)


def create_canvas(sidebar: bpy.types.PropertyGroup, mesh: bpy.types.Mesh, name: str) -> None:
    """Create the canvas for the brush `name`, showing the stored paint over the land."""
    section, grid, colours = BRUSHES[name].section, grid_of(mesh), _land_colours(mesh)
    x, y = (read_points(mesh) + grid.centre_m)[:, :2].clip(0, [grid.width_m, grid.length_m]).T
    values = sample(resample_nearest(_stored(sidebar, section, grid), grid.shape), grid, x, y)
    if section == "biomes":
        paints, cover = MAP_PALETTE.take(values.astype(int), 0, mode="clip"), 1.0 * (values > 0)
    else:
        ends = np.array([parse(BRUSHES[each].colour) for each in ("no_plants", "more_plants")])
        paints, cover = ends[(values > 0).astype(int)], abs(values).clip(max=1)
    # Stored paint is drawn translucent, so that a new stroke over it can still be detected.
    colours += 0.7 * cover[:, None] * (to_linear(paints) - colours)
    remove_canvas(mesh)
    set_point_colours(mesh, CANVAS, colours)
    add_point_values(mesh, _BASELINE, colours[:, :3])
    mesh.color_attributes.active_color_name, mesh[_BRUSH] = CANVAS, name


def stroked_paint(sidebar: bpy.types.PropertyGroup, mesh: bpy.types.Mesh) -> tuple[str, str] | None:
    """Return the section and its packed paint with the new strokes, or None if there are none."""
    brush, canvas = BRUSHES.get(mesh.get(_BRUSH)), mesh.color_attributes.get(CANVAS)
    if not brush or not canvas or canvas.domain != "POINT" or _BASELINE not in mesh.attributes:
        return None
    colours, baseline = (
        read_values(canvas, "color", 4)[:, :3],
        read_values(mesh.attributes[_BASELINE], "vector", 3),
    )
    full = np.linalg.norm(to_linear(parse(brush.colour))[:3] - baseline, axis=1).clip(0.02)
    strength = np.nan_to_num(np.linalg.norm(colours - baseline, axis=1) / full).clip(max=1)
    if strength.max(initial=0) < _MIN_STRENGTH:
        return None
    (cover,), before = rasterise(mesh, strength), _stored(sidebar, brush.section, grid_of(mesh))
    cover = resample(cover, before.shape)
    cover = cover > 0.4 if brush.section == "biomes" else cover
    paint = before + cover * (brush.value - before)
    return brush.section, pack(paint) if abs(paint).max() > _MIN_STRENGTH else ""


def capture_strokes(sidebar: bpy.types.PropertyGroup, mesh: bpy.types.Mesh) -> bool:
    """Store the new strokes in the sidebar, and return whether there were any."""
    if (strokes := stroked_paint(sidebar, mesh)) is None:
        return False
    section, paint = strokes
    getattr(sidebar, section).paint = paint
    colours = read_values(mesh.color_attributes[CANVAS], "color", 4)[:, :3]
    mesh.attributes.remove(mesh.attributes[_BASELINE])
    add_point_values(mesh, _BASELINE, colours)
    return True
