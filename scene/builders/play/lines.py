"""A curve object for each kind of line."""

import math
from functools import partial

import bpy
import numpy as np

from ....generators.core.srgb import parse, to_linear
from ....generators.pipeline.world import World
from ....generators.schema.play_kinds import Way
from ....generators.schema.play_tables import NONE
from ....generators.views.lines import LINES, WAYS, Stroke, strokes_of
from ...data.meshes import COLOUR_ATTRIBUTE, add_point_values, set_point_colours, set_points
from ...data.modifiers import OwnModifier
from ...data.parts import ROLE, part, parts_among, remove_part, role_of
from .draping import Laid, as_ribbons, as_wires
from .line_nodes import kind_tree
from .retiring import retire
from .toggles import toggled_part

LINE_ROLES = {role_of(kind): kind for kind in LINES}
DRAWER = OwnModifier("Orogen Lines", "Styles")
# The land's colours show these already, unless history made them or facets are too large.
_PAINTED = (Way.PATH.key, Way.STREET.key)
_STYLES = "line styles"

# A colour, a year and until when, and its number.
_Styles = dict[tuple[str, float, float], int]


def _set_splines(curve: bpy.types.Curve, laid: Laid, radii: np.ndarray, turns: np.ndarray) -> None:
    curve.splines.clear()
    curve.dimensions, curve.twist_mode = "3D", "Z_UP"
    columns = {
        "co": np.pad(laid.points, ((0, 0), (0, 1)), constant_values=1),
        "radius": radii[laid.line],
        "tilt": laid.bank + math.tau * turns[laid.line],
    }
    columns = {name: values.astype(np.float32) for name, values in columns.items()}
    ends = np.bincount(laid.line).cumsum().tolist()
    for start, end in zip([0, *ends], ends, strict=False):
        points = curve.splines.new("POLY").points
        points.add(end - start - 1)
        for name, values in columns.items():
            points.foreach_set(name, values[start:end].ravel())
    curve.update_tag()


def _show_kind(
    target: bpy.types.Object, world: World, kind: str, strokes: list[Stroke], styles: _Styles
) -> None:
    is_painted, turns = kind in _PAINTED and not world.low_poly, [0] * len(strokes)
    has_ribbons = not is_painted or any(each.year != NONE for each in strokes)
    # The user's own modifiers work best on a curve that has none of Orogen's.
    if has_ribbons or DRAWER.find(target):
        if not DRAWER.find(target):
            target.visible_shadow = False
        DRAWER.give(target, partial(kind_tree, is_way=kind in WAYS))
        DRAWER.set(target, "Lines", {"Painted": is_painted})
        turns = [styles.setdefault((e.colour, e.year, e.until), len(styles)) for e in strokes]
    laid = as_ribbons(strokes, world, kind) if has_ribbons else as_wires(strokes)
    radii = np.array([each.width_m / 2 for each in strokes])
    laid = laid._replace(points=laid.points - world.grid.centre_m)
    _set_splines(target.data, laid, radii, np.array(turns))


def _show_styles(scene: bpy.types.Scene, terrain: bpy.types.Object, styles: _Styles) -> None:
    holder = part(scene, terrain, _STYLES)
    holder.hide_viewport = holder.hide_render = True
    (colours, years, untils), mesh = zip(*styles, strict=True), holder.data
    set_points(mesh, np.zeros((len(styles), 3)))
    add_point_values(mesh, "year", np.array(years))
    add_point_values(mesh, "until", np.array(untils))
    set_point_colours(mesh, COLOUR_ATTRIBUTE, to_linear(np.array([parse(e) for e in colours])))
    mesh.color_attributes.active_color_name = COLOUR_ATTRIBUTE
    mesh.color_attributes.default_color_name = COLOUR_ATTRIBUTE
    mesh.update()
    for target in parts_among(scene, terrain, LINE_ROLES):
        DRAWER.unshare(target)
        DRAWER.set(target, "Styles", {"Object": holder})


def _is_customised(curve: bpy.types.Curve) -> bool:
    return bool(curve.bevel_depth or curve.bevel_object or curve.extrude or curve.materials)


def show_lines(scene: bpy.types.Scene, terrain: bpy.types.Object, world: World) -> None:
    found, styles = strokes_of(world), _Styles()
    for kind, strokes in found.items():
        _show_kind(toggled_part(scene, terrain, role_of(kind)), world, kind, strokes, styles)
    for target in parts_among(scene, terrain, LINE_ROLES):
        if LINE_ROLES[target[ROLE]] not in found:
            retire(target, DRAWER, _is_customised(target.data))
    if styles:
        _show_styles(scene, terrain, styles)
    else:
        remove_part(scene, terrain, _STYLES)
