"""The properties behind the sidebar, derived from the stages' settings."""

import json
import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import bpy
from bpy import props

from ..formats.presets import DEFAULT_PRESET, NO_PRESET, list_presets
from ..generators.core.entries import Entry
from ..generators.core.errors import OrogenError
from ..generators.core.settings import Settings, Spec
from ..generators.ecology.scatter.entries import slug_of
from ..generators.pipeline.recipe import RULE_LISTS, SECTIONS, WorldSettings
from ..generators.terrain.layers.stack import KINDS
from ..operators.previewing import PREVIEW
from ..operators.status import STATUS
from ..scene.builders.plants.own_models import Models, choose_models
from ..scene.builders.plants.succession import note_renaming
from ..scene.builders.terrain import find_terrain, select_only
from ..scene.data.values import colour_to_floats, is_writing
from ..scene.edit.scrubbing import YEAR_KEY, follow_year
from ..scene.edit.sidebar import default_recipe
from .icons import thumbnail
from .starting_points import heightmap_picked, preset_picked

RELATIVE_PATHS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def _title(name: str) -> str:
    return " ".join(
        word.upper() if word == "rpg" else word.title() for word in re.split("[-_]", name)
    )


def menu(entries: Iterable[tuple[str, str]]) -> list[tuple[str, str, str, int]]:
    """Return `EnumProperty` items for pairs of a name and a description."""
    # A .blend stores the item's number. Deriving it from the name makes it survive reordering.
    return [(name, _title(name), help, zlib.crc32(name.encode()) % 2**23) for name, help in entries]


def _number(spec: Spec, shared: dict[str, Any], make: Any = props.FloatProperty) -> Any:
    shared |= {"min": spec.low, "max": spec.high}
    if spec.unit == "m":
        return make(**shared, unit="LENGTH", step=100, precision=4)
    if spec.unit:
        shared["name"] += f" ({spec.unit})"
    if (spec.low, spec.high) == (0, 1):
        # A pair has no slider.
        return make(**shared, subtype="NONE" if "size" in shared else "FACTOR", precision=2)
    coarse = spec.high - spec.low > 100 and spec.unit
    return make(**shared, step=100 if coarse else 10, precision=0 if coarse else 2)


def _changed(settings: Any, context: bpy.types.Context) -> None:
    if not is_writing():
        PREVIEW.schedule_check()


def _year_changed(history: Any, context: bpy.types.Context) -> None:
    if not is_writing():
        owner = history.id_data
        follow_year(owner, owner if isinstance(owner, bpy.types.Scene) else context.scene)
        PREVIEW.schedule_check()


def property_of(key: str, spec: Spec, default: Any) -> Any:
    """Return the Blender property for one setting."""
    # Empty options make it not animatable, since a keyframe on a setting would have no effect.
    shared = {"name": spec.label, "description": spec.help, "default": default, "options": set()}
    shared["update"] = _changed
    match spec.kind:
        case "number":
            return _number(spec, shared)
        case "integer":
            if key == YEAR_KEY:
                shared["update"] = _year_changed
            return props.IntProperty(**shared, min=int(spec.low), max=int(spec.high))
        case "span":
            return _number(spec, shared | {"size": 2}, props.FloatVectorProperty)
        case "choices":
            # A .blend stores a bit for each, so the words must keep their order.
            items = [
                (e, e.replace("_", " ").title(), "", 1 << n) for n, e in enumerate(spec.choices)
            ]
            shared |= {"default": set(default), "options": {"ENUM_FLAG"}}
            return props.EnumProperty(**shared, items=items)
        case "switch":
            return props.BoolProperty(**shared)
        case "choice":
            return props.EnumProperty(**shared, items=menu((word, "") for word in spec.choices))
        case "colour":
            shared["default"] = colour_to_floats(default)
            return props.FloatVectorProperty(**shared, subtype="COLOR_GAMMA", min=0, max=1)
        case "curve":
            return props.PointerProperty(type=bpy.types.NodeTree, name=spec.label)
        case "file" | "folder":
            shared["options"] = RELATIVE_PATHS
            if key == "heightmap":
                shared["update"] = heightmap_picked
            # A file's browser takes a folder too, when no file is chosen in it.
            return props.StringProperty(**shared, subtype="FILE_PATH")
        case "text" | "raster":
            return props.StringProperty(**shared)
        case "lines":
            return props.StringProperty(**shared | {"default": json.dumps(default)})


def _group(settings: type[Settings], **others: Any) -> type:
    """Create a `PropertyGroup` class with a property for each setting, plus `others`."""
    own = {}
    for name, spec in settings.specs().items():
        key = settings.key(name)
        default = getattr(settings, name) if issubclass(settings, Entry) else default_recipe()[key]
        own[name] = property_of(key, spec, default)
    name = f"Orogen{settings.__name__}"
    return type(name, (bpy.types.PropertyGroup,), {"__annotations__": own | others})


def _is_valid_target(item: Any, target: bpy.types.Object) -> bool:
    return target.type in (
        ("MESH", "SURFACE", "FONT", "META") if item.kind == "mesh" else ("CURVE",)
    )


def _layer_item(kinds: dict[str, type]) -> type:
    hidden = {"options": {"HIDDEN"}}
    fields = {
        "kind": props.StringProperty(**hidden),
        "target": props.PointerProperty(
            type=bpy.types.Object,
            name="Object",
            description="What the layer follows",
            poll=_is_valid_target,
        ),
        "had_target": props.BoolProperty(**hidden),
        "from_preset": props.BoolProperty(**hidden),
        # `token` is the id on its handle. The others are hashes, for detecting changes: of its
        # object, of its painted mask, and of the layer as a preset holds it.
        **{n: props.StringProperty(**hidden) for n in ("token", "seen", "painted", "origin")},
        **{name: props.PointerProperty(type=group) for name, group in kinds.items()},
    }
    members = {
        "__annotations__": fields,
        "settings": property(lambda item: getattr(item, item.kind)),
    }
    return type("OrogenLayer", (bpy.types.PropertyGroup,), members)


def _layer_picked(sidebar: Any, context: bpy.types.Context) -> None:
    if is_writing() or context.mode != "OBJECT" or sidebar.active_layer >= len(sidebar.layers):
        return
    if target := sidebar.layers[sidebar.active_layer].target:
        select_only(target, context.view_layer)


def _models_picked(item: Any, context: bpy.types.Context) -> None:
    if is_writing():
        return
    try:
        models = Models(item.object, item.collection)
        choose_models(context.scene, find_terrain(context.scene), slug_of(item.name), models)
        STATUS.say("")
    except OrogenError as error:
        STATUS.say(str(error), failed=True)


def _species_named(item: Any, context: bpy.types.Context) -> None:
    former, item["slug"] = item.get("slug"), slug_of(item.name)
    if former and not is_writing():
        note_renaming(context.scene, find_terrain(context.scene), former, item["slug"])
    _changed(item, context)


@lru_cache(maxsize=8)
def _keep_alive(items: tuple[Any, ...]) -> tuple[Any, ...]:
    # Blender reads dynamic enum strings after the callback returns, so Python must keep them.
    return items


def _presets(sidebar: Any, context: bpy.types.Context) -> tuple[Any, ...]:
    items = menu((*list_presets().items(), (NO_PRESET, "Settings that follow no preset")))
    return _keep_alive(tuple((*texts, thumbnail(texts[0]), number) for *texts, number in items))


def _groups() -> list[type]:
    sections = {name: _group(settings) for name, settings in SECTIONS.items()}
    kinds = {name: _group(kind) for name, kind in KINDS.items()}
    item = _layer_item(kinds)
    # `token` tells an entry's paint from another's. `origin` is its hash as a preset gave it.
    marks = {name: props.StringProperty(options={"HIDDEN"}) for name in ("token", "origin")}
    # A species' models stand here only until it has points, whose modifier then holds them.
    models = {
        kind.__name__.lower(): props.PointerProperty(
            type=kind, description="Your own model, in place of Orogen's", update=_models_picked
        )
        for kind in (bpy.types.Object, bpy.types.Collection)
    }
    named = RULE_LISTS["species"].entry_class.specs()["name"]
    models["name"] = props.StringProperty(
        name=named.label, description=named.help, options=set(), update=_species_named
    )
    entries = {
        name: _group(each.entry_class, **marks, **(models if name == "species" else {}))
        for name, each in RULE_LISTS.items()
    }
    root = _group(
        WorldSettings,
        preset=props.EnumProperty(
            name="Preset",
            description="Replace the settings with a ready-made world's",
            items=_presets,
            default=menu([(DEFAULT_PRESET, "")])[0][-1],
            options=set(),
            update=preset_picked,
        ),
        keep_land=props.BoolProperty(
            name="Keep This Land",
            description="Pin the land. Edits, paint, colours and plants still change, and any other"
            " setting waits until you let go",
            options=set(),
            update=_changed,
        ),
        # Whether the other settings were last fitted to a heightmap.
        has_file=props.BoolProperty(options={"HIDDEN"}),
        # For a scene: the name of the terrain that these settings belong to, and an id that is
        # stored on every terrain generated from them.
        terrain=props.StringProperty(options={"HIDDEN"}),
        home=props.StringProperty(options={"HIDDEN"}),
        layers=props.CollectionProperty(type=item),
        active_layer=props.IntProperty(name="Layer", min=0, options=set(), update=_layer_picked),
        # Whether `layers` was ever written, which tells "no layers" from "not loaded yet".
        has_layers=props.BoolProperty(options={"HIDDEN"}),
        **{name: props.PointerProperty(type=group) for name, group in sections.items()},
        **{name: props.CollectionProperty(type=group) for name, group in entries.items()},
        **{f"active_{e}": props.IntProperty(name=e.title(), min=0, options=set()) for e in entries},
    )
    return [*sections.values(), *kinds.values(), *entries.values(), item, root]


# In the order of registration. The last is `scene.orogen` and `object.orogen`.
GROUPS = _groups()
