"""Keeps a terrain's base in the .blend.

The archive is held by a hidden text data-block. On the object or its mesh, Blender would copy it at
every change of those.
"""

from typing import NamedTuple

import bpy

from ...formats.bases.archive import read_header
from ..data.sculpting import recorded_grid

_BASE, _BASE_ID = "orogen_base", "orogen_base_id"
# A custom property holds less than 2 GB.
_PIECE_BYTES = 2**28


class BaseFacts(NamedTuple):
    """What the archive's header says, without reading the archive."""

    # It is new for each archive.
    id: str
    resolution: int
    is_legacy: bool
    # Whether the terrain shows only a box of the map, as `add_to_scene` may.
    is_box: bool


def _holder(terrain: bpy.types.Object) -> bpy.types.Text | None:
    holder = terrain.get(_BASE)
    return holder if isinstance(holder, bpy.types.Text) and "pieces" in holder else None


def base_facts(terrain: bpy.types.Object) -> BaseFacts | None:
    """Return None for a terrain without a stored base."""
    holder = _holder(terrain)
    return holder and BaseFacts(*(holder[name] for name in BaseFacts._fields))


def has_legacy_land(terrain: bpy.types.Object) -> bool:
    """Tell whether an earlier generator made the land, so that its recipe now gives another."""
    facts = base_facts(terrain)
    return facts.is_legacy if facts else recorded_grid(terrain.data) is not None


def read_base(terrain: bpy.types.Object) -> bytes:
    holder = _holder(terrain)
    return b"".join(holder[f"piece {n}"] for n in range(holder["pieces"])) if holder else b""


def store_base(terrain: bpy.types.Object, archive: bytes) -> None:
    """Replace the terrain's base, or remove it if `archive` is empty. A duplicate keeps its own."""
    terrain.pop(_BASE, None)
    for each in bpy.data.texts[:]:
        if "is_legacy" in each and "pieces" in each and not each.users:
            bpy.data.texts.remove(each)
    if not archive:
        return
    header, holder = read_header(archive), bpy.data.texts.new(".Orogen Base")
    # A new text has a user of its own, which would keep it after its terrain is deleted.
    holder.use_fake_user = False
    holder.user_clear()
    facts = header["id"], header["resolution"], header["legacy"], "box" in header.get("window", ())
    for name, value in zip(BaseFacts._fields, facts, strict=True):
        holder[name] = value
    starts = range(0, len(archive), _PIECE_BYTES)
    for number, start in enumerate(starts):
        holder[f"piece {number}"] = archive[start : start + _PIECE_BYTES]
    holder["pieces"], terrain[_BASE] = len(starts), holder
    # The new text may lie where the old one did in memory. Undo would then take the terrain for
    # unchanged, and leave it pointing at a text that it has freed.
    terrain[_BASE_ID] = header["id"]
