"""Takes back the hand work on a terrain's plants and props."""

import bpy

from ...data.parts import unshare_data
from .ground import Ground
from .hand_work import instancers_of, read_hand_work
from .record import write_record
from .writing import keep_vertices


def forget_hand_work(scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
    """Delete the placed points and forget the removed ones, which the next Generate brings back."""
    ground = Ground(scene, terrain)
    for points in instancers_of(scene, terrain):
        if not (work := read_hand_work(points, ground)).is_empty:
            unshare_data(points)
            keep_vertices(points.data, ~work.is_placed)
            write_record(points.data, work.rows[~work.is_placed], work.removed[:0])
        points.matrix_parent_inverse.identity()
        points.matrix_basis.identity()
