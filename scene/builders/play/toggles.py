"""Viewport-only parts, which a checkbox in `scene.orogen_view` shows or hides."""

from typing import NamedTuple

import bpy

from ...data.parts import ensure_part, find_part, find_parts

NAVIGATION = "navigation"


class _Toggle(NamedTuple):
    roles: tuple[str, ...]
    default: bool


TOGGLES = {
    "guides": _Toggle(("region border", "migration"), True),
    "navigation": _Toggle((NAVIGATION,), False),
}


def _is_on(scene: bpy.types.Scene, key: str) -> bool:
    # A script may show a world without registering the add-on.
    return getattr(getattr(scene, "orogen_view", None), key, TOGGLES[key].default)


def toggled_part(scene: bpy.types.Scene, terrain: bpy.types.Object, role: str) -> bpy.types.Object:
    """Like `ensure_part`. A new part's visibility follows its checkbox; an old one's is kept."""
    if found := find_part(scene, terrain, role):
        return found
    created = ensure_part(scene, terrain, role)
    for key, toggle in TOGGLES.items():
        if role in toggle.roles:
            created.hide_render, created.hide_viewport = True, not _is_on(scene, key)
    return created


def follow_toggle(scene: bpy.types.Scene, terrain: bpy.types.Object, key: str) -> None:
    """Show or hide the parts that the checkbox `key` controls."""
    for each in find_parts(scene, terrain, TOGGLES[key].roles):
        each.hide_viewport = not _is_on(scene, key)
