"""Edits to the meshes of the sea, fresh water, caves, roads and navigation, and to curves.

Such an edit stays for as long as Generate makes the same part. After that, it is kept aside.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ...data.meshes import read_points, read_values
from ...data.parts import ROLE, find_part, mark_original, remove_object
from ..overlays import OVERLAY
from ..play.lines import LINE_ROLES
from ..play.pavement import PAVEMENT
from ..play.toggles import NAVIGATION
from .channels import data_attributes, read_channel
from .keeping import keep_aside, spare_copy

PART_ROLES = {"sea", "fresh water", "caves", PAVEMENT, NAVIGATION, *LINE_ROLES}
_CHECKSUM = "orogen_checksum"


def _contents(part: bpy.types.Object) -> Iterator[bytes]:
    data = part.data
    yield repr((bool(data.shape_keys), part.vertex_groups.keys())).encode()
    if part.type == "CURVE":
        for spline in data.splines:
            yield repr((spline.type, spline.use_cyclic_u)).encode()
            for name, width in (("co", 4), ("radius", 1), ("tilt", 1)):
                spline.points.foreach_get(name, values := np.empty(width * len(spline.points), "f"))
                yield values.tobytes()
        return
    if data.loops:
        yield read_values(data.attributes[".corner_vert"], "value", 1, np.int32).tobytes()
    for attribute in sorted(data_attributes(data), key=lambda each: each.name):
        values = read_channel(attribute).values
        # Edit Mode adds and drops Blender's own attributes, if they hold only zeros.
        if attribute.name != OVERLAY and (values.dtype.kind in "SU" or values.any()):
            yield attribute.name.encode() + values.tobytes()


def _checksum(part: bpy.types.Object) -> str:
    total = 0
    for each in _contents(part):
        total = zlib.crc32(each, total)
    return str(total)


def is_edited(part: bpy.types.Object) -> bool:
    if _CHECKSUM in part:
        return bool(part[_CHECKSUM] != _checksum(part))
    # An earlier release stored no checksum, so only what Generate never makes gives an edit away.
    if part.data.shape_keys or part.vertex_groups:
        return True
    if part.type == "CURVE":
        return any(each.type != "POLY" for each in part.data.splines)
    return part[ROLE] == "sea" and len(np.unique(read_points(part.data)[:, 2])) > 1


def mark_unedited(part: bpy.types.Object) -> None:
    part[_CHECKSUM] = _checksum(part)
    mark_original(part)


def watch_older_parts(scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
    """Give a checksum to each part that has none, so that edits are noticed from now on."""
    for part in filter(None, (find_part(scene, terrain, role) for role in PART_ROLES)):
        if _CHECKSUM not in part and not part.data.is_editmode and not is_edited(part):
            mark_unedited(part)


@contextmanager
def keeping_edited_parts(scene: bpy.types.Scene, terrain: bpy.types.Object) -> Iterator[None]:
    """Save the edits of the parts that the `with` block rewrites or removes."""
    edited = {}
    for role in sorted(PART_ROLES):
        if (part := find_part(scene, terrain, role)) and is_edited(part):
            edited[role] = part.get(_CHECKSUM), part.name, spare_copy(part)
    try:
        yield
    finally:
        for role in sorted(PART_ROLES):
            if part := find_part(scene, terrain, role):
                mark_unedited(part)
            if role not in edited:
                continue
            checksum, name, copy = edited[role]
            if part and part[_CHECKSUM] == checksum:
                part.data, copy.data = copy.data, part.data
                data_name = copy.data.name
                remove_object(copy)
                part.data.name = data_name
            else:
                keep_aside(copy, name, f"the edits to {name}")
