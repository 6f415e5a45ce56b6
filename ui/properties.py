"""The properties behind the sidebar, derived from the stages' settings."""

import zlib
from collections.abc import Iterable
from typing import Any

import bpy
from bpy import props

from ..formats.presets import DEFAULT_PRESET, list_presets
from ..generators.recipe import WorldSettings
from ..generators.settings import Settings, Spec
from ..generators.stages import SECTIONS
from ..scene.sidebar import NO_PRESET, colour_parts, first_recipe
from .starting_points import heightmap_picked, preset_picked

_RELATIVE_PATHS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def _menu(entries: Iterable[tuple[str, str]]) -> list[tuple[str, str, str, int]]:
    # A .blend stores the number, so it comes from the name and outlives a change of order.
    return [
        (name, name.replace("-", " ").title(), help, zlib.crc32(name.encode()) % 2**23)
        for name, help in entries
    ]


def _number(spec: Spec, shared: dict[str, Any]) -> Any:
    shared |= {"min": spec.low, "max": spec.high}
    if spec.unit == "m":
        return props.FloatProperty(**shared, unit="LENGTH", step=100, precision=4)
    if spec.unit:
        shared["name"] += f" ({spec.unit})"
    if (spec.low, spec.high) == (0, 1):
        return props.FloatProperty(**shared, subtype="FACTOR", precision=2)
    coarse = spec.high - spec.low > 100 and spec.unit
    return props.FloatProperty(**shared, step=100 if coarse else 10, precision=0 if coarse else 2)


def _property(key: str, spec: Spec) -> Any:
    default = first_recipe()[key]
    # No option: a keyframe on a setting would change nothing.
    shared = {"name": spec.label, "description": spec.help, "default": default, "options": set()}
    match spec.kind:
        case "number":
            return _number(spec, shared)
        case "integer":
            return props.IntProperty(**shared, min=int(spec.low), max=int(spec.high))
        case "switch":
            return props.BoolProperty(**shared)
        case "choice":
            return props.EnumProperty(**shared, items=_menu((word, "") for word in spec.choices))
        case "colour":
            shared["default"] = colour_parts(default)
            return props.FloatVectorProperty(**shared, subtype="COLOR_GAMMA", min=0, max=1)
        case "curve":
            return props.PointerProperty(type=bpy.types.NodeTree, name=spec.label)
        case "file":
            shared["options"] = _RELATIVE_PATHS
            if key == "heightmap":
                shared["update"] = heightmap_picked
            return props.StringProperty(**shared, subtype="FILE_PATH")


def _group(settings: type[Settings], **others: Any) -> type:
    own = {name: _property(settings.key(name), spec) for name, spec in settings.specs().items()}
    name = f"Orogen{settings.__name__}"
    return type(name, (bpy.types.PropertyGroup,), {"__annotations__": own | others})


def _groups() -> list[type]:
    sections = {name: _group(settings) for name, settings in SECTIONS.items()}
    presets = {**list_presets(), NO_PRESET: "Settings that follow no preset"}
    root = _group(
        WorldSettings,
        preset=props.EnumProperty(
            name="Preset",
            description="Replace the settings with a ready-made world's",
            items=_menu(presets.items()),
            default=DEFAULT_PRESET,
            options=set(),
            update=preset_picked,
        ),
        # Whether the other settings were last fitted to a heightmap.
        has_file=props.BoolProperty(options={"HIDDEN"}),
        **{name: props.PointerProperty(type=group) for name, group in sections.items()},
    )
    return [*sections.values(), root]


# In the order of registration. The last is `scene.orogen`.
GROUPS = _groups()
