"""A curve object for each kind of line."""

import math
from functools import partial

import bpy
import numpy as np

from ....generators.core.srgb import parse, to_linear
from ....generators.pipeline.world import World
from ....generators.schema.play_kinds import Way
from ....generators.schema.play_tables import NONE
from ....generators.views.lines import CENTRE_LINE, LINES, WAYS, Stroke, strokes_of
from ...data.meshes import COLOUR_ATTRIBUTE, add_point_values, set_point_colours, set_points
from ...data.modifiers import OwnModifier
from ...data.parts import ROLE, ensure_part, find_parts, remove_part, role_of
from .draping import DrapedLines, as_ribbons, as_wires
from .line_nodes import line_kind_tree
from .retiring import remove_or_empty
from .toggles import toggled_part

LINE_ROLES = {role_of(kind): kind for kind in LINES}
LINE_MODIFIER = OwnModifier("Orogen Lines", "Styles")
# Kinds that the land's colours already show, unless they have a year or the land is low-poly.
_PAINTED = (Way.PATH.key, Way.STREET.key)
STYLES = "line styles"

# Maps a colour, a first year and an end year to the index of their vertex in the styles mesh.
_Styles = dict[tuple[str, float, float], int]


def _set_splines(
    curve: bpy.types.Curve, draped: DrapedLines, radii: np.ndarray, turns: np.ndarray
) -> None:
    curve.splines.clear()
    curve.dimensions, curve.twist_mode = "3D", "Z_UP"
    columns = {
        "co": np.pad(draped.points, ((0, 0), (0, 1)), constant_values=1),
        "radius": radii[draped.line],
        "tilt": draped.bank + math.tau * turns[draped.line],
    }
    columns = {name: values.astype(np.float32) for name, values in columns.items()}
    ends = np.bincount(draped.line).cumsum().tolist()
    for start, end in zip([0, *ends], ends, strict=False):
        points = curve.splines.new("POLY").points
        points.add(end - start - 1)
        for name, values in columns.items():
            points.foreach_set(name, values[start:end].ravel())
    curve.update_tag()


def _show_kind(
    target: bpy.types.Object, world: World, kind: str, strokes: list[Stroke], styles: _Styles
) -> None:
    is_painted = kind == CENTRE_LINE or (kind in _PAINTED and not world.low_poly)
    turns = [0] * len(strokes)
    has_ribbons = not is_painted or any(each.year != NONE for each in strokes)
    # The user's own modifiers work best on a curve that has none of Orogen's.
    if has_ribbons or LINE_MODIFIER.find(target):
        if not LINE_MODIFIER.find(target):
            target.visible_shadow = False
        LINE_MODIFIER.ensure(target, partial(line_kind_tree, is_way=kind in WAYS))
        LINE_MODIFIER.set(target, "Lines", {"Painted": is_painted})
        turns = [styles.setdefault((e.colour, e.year, e.until), len(styles)) for e in strokes]
    draped = as_ribbons(strokes, world, kind) if has_ribbons else as_wires(strokes)
    radii = np.array([each.width_m / 2 for each in strokes])
    draped = draped._replace(points=draped.points - world.grid.centre_m)
    _set_splines(target.data, draped, radii, np.array(turns))


def _show_styles(scene: bpy.types.Scene, terrain: bpy.types.Object, styles: _Styles) -> None:
    holder = ensure_part(scene, terrain, STYLES)
    holder.hide_viewport = holder.hide_render = True
    (colours, years, untils), mesh = zip(*styles, strict=True), holder.data
    set_points(mesh, np.zeros((len(styles), 3)))
    add_point_values(mesh, "year", np.array(years))
    add_point_values(mesh, "until", np.array(untils))
    set_point_colours(mesh, COLOUR_ATTRIBUTE, to_linear(np.array([parse(e) for e in colours])))
    mesh.color_attributes.active_color_name = COLOUR_ATTRIBUTE
    mesh.color_attributes.default_color_name = COLOUR_ATTRIBUTE
    mesh.update()
    for target in find_parts(scene, terrain, LINE_ROLES):
        LINE_MODIFIER.unshare(target)
        LINE_MODIFIER.set(target, "Styles", {"Object": holder})


def _is_customised(curve: bpy.types.Curve) -> bool:
    return bool(curve.bevel_depth or curve.bevel_object or curve.extrude or curve.materials)


def show_lines(scene: bpy.types.Scene, terrain: bpy.types.Object, world: World) -> None:
    """Create, update or remove the curve of each kind of line, and the styles mesh."""
    found, styles = strokes_of(world), _Styles()
    for kind, strokes in found.items():
        _show_kind(toggled_part(scene, terrain, role_of(kind)), world, kind, strokes, styles)
    for target in find_parts(scene, terrain, LINE_ROLES):
        if LINE_ROLES[target[ROLE]] not in found:
            remove_or_empty(target, LINE_MODIFIER, _is_customised(target.data))
    if styles:
        _show_styles(scene, terrain, styles)
    else:
        remove_part(scene, terrain, STYLES)
