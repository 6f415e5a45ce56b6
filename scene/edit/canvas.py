"""Lets the user paint biomes, plants and the masks of species and materials in Vertex Paint mode.

The "canvas" is a colour attribute that starts as a copy of the land's colours, and serves one brush
at a time. Any difference from that baseline counts as a stroke of the brush, whatever its colour.
"""

import uuid
from dataclasses import dataclass
from typing import Any, NamedTuple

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
from .entries import entry_lists

CANVAS = "orogen_canvas"
_BASELINE, _BRUSH, _ENTRY = ".orogen_canvas_laid", "orogen_brush", "orogen_brush_entry"
_MIN_STRENGTH = 0.02


@dataclass(frozen=True)
class Brush:
    """One thing that can be painted, and the colour that shows it on the canvas."""

    label: str
    # The section whose `paint` raster it changes, if not an entry's, and the value that it writes.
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
# These paint the mask of one species or material.
ENTRY_BRUSHES = {
    "here": Brush("Paint Here", "", 1, "#00ff60"),
    "not_here": Brush("Not Here", "", 0, "#ff2020"),
}


class Strokes(NamedTuple):
    # The property group whose `paint` they change, its key in a recipe, and its new value.
    group: Any
    key: str
    paint: str


def _stored(group: Any, brush: Brush, grid: Grid) -> np.ndarray:
    """Return the stored paint raster, at the grid's resolution or its own if that is finer."""
    if not group.paint:
        # An entry without a mask lies everywhere, unless the first stroke says where it does.
        return np.full(grid.shape, brush == ENTRY_BRUSHES["not_here"], np.float32)
    raster = np.nan_to_num(unpack(group.paint))
    shape = tuple(np.maximum(raster.shape, grid.shape).tolist())
    return resample_nearest(raster, shape) if brush.section == "biomes" else resample(raster, shape)


def _target(sidebar: Any, brush: Brush, token: str | None) -> tuple[Any, str]:
    """Return the group that a brush paints and its key, or None if that entry has gone."""
    if brush.section:
        return getattr(sidebar, brush.section), f"{brush.section}.paint"
    for entries in entry_lists(sidebar):
        for number, item in enumerate(entries.items, start=1):
            if item.token == token:
                return item, f"{entries.section}.{number}.paint"
    return None, ""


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


def create_canvas(sidebar: Any, mesh: bpy.types.Mesh, name: str, entry: Any = None) -> None:
    """Create the canvas for the brush `name`, showing the stored paint over the land."""
    brush, grid, colours = (BRUSHES | ENTRY_BRUSHES)[name], grid_of(mesh), _land_colours(mesh)
    if entry is not None:
        mesh[_ENTRY] = entry.token = entry.token or uuid.uuid4().hex
    group, _ = _target(sidebar, brush, mesh.get(_ENTRY))
    x, y = (read_points(mesh) + grid.centre_m)[:, :2].clip(0, [grid.width_m, grid.length_m]).T
    values = sample(resample_nearest(_stored(group, brush, grid), grid.shape), grid, x, y)
    if brush.section == "biomes":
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


def stroked_paint(sidebar: Any, mesh: bpy.types.Mesh) -> Strokes | None:
    """Return the packed paint with the new strokes, or None if there are none."""
    brush, canvas = (
        (BRUSHES | ENTRY_BRUSHES).get(mesh.get(_BRUSH)),
        mesh.color_attributes.get(CANVAS),
    )
    if not brush or not canvas or canvas.domain != "POINT" or _BASELINE not in mesh.attributes:
        return None
    colours, baseline = (
        read_values(canvas, "color", 4)[:, :3],
        read_values(mesh.attributes[_BASELINE], "vector", 3),
    )
    full = np.linalg.norm(to_linear(parse(brush.colour))[:3] - baseline, axis=1).clip(0.02)
    strength = np.nan_to_num(np.linalg.norm(colours - baseline, axis=1) / full).clip(max=1)
    group, key = _target(sidebar, brush, mesh.get(_ENTRY))
    if group is None or strength.max(initial=0) < _MIN_STRENGTH:
        return None
    (cover,), before = rasterise(mesh, strength), _stored(group, brush, grid_of(mesh))
    cover = resample(cover, before.shape)
    cover = cover > 0.4 if brush.section == "biomes" else cover
    paint = before + cover * (brush.value - before)
    is_blank = brush.section and abs(paint).max() <= _MIN_STRENGTH
    return Strokes(group, key, "" if is_blank else pack(paint))


def capture_strokes(sidebar: bpy.types.PropertyGroup, mesh: bpy.types.Mesh) -> bool:
    """Store the new strokes in the sidebar, and return whether there were any."""
    if (strokes := stroked_paint(sidebar, mesh)) is None:
        return False
    strokes.group.paint = strokes.paint
    colours = read_values(mesh.color_attributes[CANVAS], "color", 4)[:, :3]
    mesh.attributes.remove(mesh.attributes[_BASELINE])
    add_point_values(mesh, _BASELINE, colours)
    return True
