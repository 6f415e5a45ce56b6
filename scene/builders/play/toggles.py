"""The parts that are not rendered, and that a switch in `scene.orogen_view` shows."""

from typing import NamedTuple

import bpy

from ...data.parts import find_part, part, parts_among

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
    """Return a part. A new one follows its switch, and an old one stays as the user left it."""
    if found := find_part(scene, terrain, role):
        return found
    created = part(scene, terrain, role)
    for key, toggle in TOGGLES.items():
        if role in toggle.roles:
            created.hide_render, created.hide_viewport = True, not _is_on(scene, key)
    return created


def follow_toggle(scene: bpy.types.Scene, terrain: bpy.types.Object, key: str) -> None:
    for each in parts_among(scene, terrain, TOGGLES[key].roles):
        each.hide_viewport = not _is_on(scene, key)
