"""Multires sculpting, as an offset in metres for each vertex of the subdivided terrain.

Blender stores it relative to the surface's normals, so new ground would tilt and tear it. As plain
offsets, it rises and sinks with the ground and keeps its shape.
"""

from typing import NamedTuple

import bpy
import numpy as np

from ....generators.core.grid import Grid
from ...data.meshes import read_points, set_points
from ...data.modifiers import find_multires
from ...data.scratch import evaluated_mesh, unmodified_copy
from .channels import Channel
from .holes import find_holes
from .layout import Layout, places_of
from .record import Record
from .sheets import blank, projected, with_edits

_OFFSETS = "offsets"
# A denser terrain gets fewer levels, rather than more faces than this and than it had.
_MOST_FACES = 2**22


class Relief(NamedTuple):
    layout: Layout
    offsets: np.ndarray
    # The subdivision that the offsets start from: CATMULL_CLARK or SIMPLE.
    method: str


def _subdivided(terrain: bpy.types.Object, method: str, grid: Grid) -> tuple[Layout, np.ndarray]:
    """Return the layout and the vertices that Multires would give without any sculpting."""
    multires = find_multires(terrain)
    with unmodified_copy(terrain) as copy:
        plain = copy.modifiers.new("", "SUBSURF")
        plain.subdivision_type, plain.levels = method, multires.total_levels
        for name in ("quality", "boundary_smooth", "use_creases"):
            setattr(plain, name, getattr(multires, name))
        # Blender may leave a last Subdivision Surface modifier to the graphics card.
        copy.modifiers.new("", "DISPLACE").strength = 0
        points = read_points(mesh := evaluated_mesh(copy))
        return Layout.of_mesh(mesh, places_of(points, grid)), points


def _at_top_level(copy: bpy.types.Object) -> bpy.types.MultiresModifier:
    multires = find_multires(copy)
    multires.levels, multires.show_viewport = multires.total_levels, True
    return multires


def _rounding_m(grid: Grid) -> float:
    return 1e-6 * grid.size_m


def read_relief(terrain: bpy.types.Object, grid: Grid) -> Relief:
    with unmodified_copy(terrain, but="MULTIRES") as copy:
        _at_top_level(copy)
        points = read_points(evaluated_mesh(copy))
    found = []
    # The modifier does not say which button subdivided it. Take the one that explains more.
    for method in ("CATMULL_CLARK", "SIMPLE"):
        layout, plain = _subdivided(terrain, method, grid)
        offsets = points - plain
        offsets[abs(offsets).max(axis=1) < _rounding_m(grid)] = 0
        found.append(Relief(layout, offsets, method))
    return min(found, key=lambda e: (np.count_nonzero(e.offsets), abs(e.offsets).sum()))


def _reshape(terrain: bpy.types.Object, points: np.ndarray) -> None:
    with unmodified_copy(terrain, but="MULTIRES") as copy:
        shape = bpy.data.objects.new("", bpy.data.meshes.new(""))
        set_points(shape.data, points)
        bpy.context.scene.collection.objects.link(shape)
        name = _at_top_level(copy).name
        bpy.context.view_layer.update()
        with bpy.context.temp_override(object=copy, selected_editable_objects=[shape]):
            bpy.ops.object.multires_reshape(modifier=name)
    terrain.data.update()


def move_relief(terrain: bpy.types.Object, relief: Relief, grid: Grid) -> None:
    """Lay the sculpting on new ground that has the same topology."""
    _reshape(terrain, _subdivided(terrain, relief.method, grid)[1] + relief.offsets)


def _subdivide_anew(terrain: bpy.types.Object, levels: int) -> None:
    multires, names = find_multires(terrain), ("levels", "sculpt_levels", "render_levels")
    below_top = [multires.total_levels - getattr(multires, name) for name in names]
    multires.levels = multires.sculpt_levels = 0
    with bpy.context.temp_override(object=terrain):
        bpy.ops.object.multires_higher_levels_delete(modifier=multires.name)
        for _ in range(levels):
            bpy.ops.object.multires_subdivide(modifier=multires.name)
    for name, count in zip(names, below_top, strict=True):
        setattr(multires, name, max(levels - count, 0))


def resample_relief(terrain: bpy.types.Object, relief: Relief, grid: Grid, record: Record) -> None:
    """Lay the sculpting on a new mesh by place, and update the record."""
    present = Channel("FLOAT_VECTOR", "POINT", relief.offsets)
    plain = {_OFFSETS: present._replace(values=blank(present, len(relief.offsets)))}
    holes = find_holes(relief.layout) if len(record.holes) else record.holes
    record.multires = with_edits(
        record.multires, relief.layout, {_OFFSETS: present}, plain, holes, 4 * _rounding_m(grid)
    )
    wanted = levels = find_multires(terrain).total_levels + record.spared_levels
    most = max(len(relief.layout.sizes), _MOST_FACES)
    while levels > 1 and len(terrain.data.loops) * 4 ** (levels - 1) > most:
        levels -= 1
    record.spared_levels = wanted - levels
    _subdivide_anew(terrain, levels)
    layout, points = _subdivided(terrain, relief.method, grid)
    plain = {_OFFSETS: present._replace(values=blank(present, len(points)))}
    _reshape(terrain, points + projected(record.multires, layout, plain)[_OFFSETS].values)
