"""`scene.orogen_view`: how terrains are shown. None of it is part of a recipe."""

from typing import Any

import bpy
from bpy import props

from ..generators.core.errors import OrogenError
from ..generators.schema.biomes import LANDS, Biome
from ..generators.schema.species import SPECIES, label
from ..generators.views.chunks import Detail
from ..generators.views.detail_boxes.plan import DEFAULT_VERTICES
from ..generators.views.legends import OVERLAYS
from ..generators.views.props import PROPS
from ..operators.detailing import BOXES
from ..operators.looks import TAKE, TAKE_OVER, VIEWS
from ..operators.previewing import PREVIEW
from ..operators.status import STATUS
from ..scene.builders.overlays import NO_OVERLAY, show_overlay
from ..scene.builders.plants.stands import VIEWPORT_LIMIT, limit_viewport
from ..scene.builders.play.toggles import TOGGLES, follow_toggle
from ..scene.builders.terrain import enter_object_mode, terrains
from ..scene.data.parts import role_of
from ..scene.data.viewport import show_vertex_colours
from ..scene.edit.sidebar import current_owner
from .properties import menu

_OVERLAYS = sorted(OVERLAYS.values(), key=lambda field: field.title)


def _overlay_picked(view: Any, context: bpy.types.Context) -> None:
    PREVIEW.dismiss()
    enter_object_mode(view.id_data)
    STATUS.say("")
    for terrain in terrains(view.id_data):
        try:
            show_overlay(terrain, view.overlay)
        except OrogenError as error:
            STATUS.say(str(error), failed=True)
    if view.overlay != NO_OVERLAY:
        show_vertex_colours(context.screen)


def _limit_changed(view: Any, context: bpy.types.Context) -> None:
    for terrain in terrains(view.id_data):
        limit_viewport(view.id_data, terrain)


def _preview_toggled(view: Any, context: bpy.types.Context) -> None:
    PREVIEW.start_afresh()
    PREVIEW.schedule_check()


def _toggle(key: str, name: str, help: str) -> Any:
    def toggled(view: Any, context: bpy.types.Context) -> None:
        for terrain in terrains(view.id_data):
            follow_toggle(view.id_data, terrain, key)

    default = TOGGLES[key].default
    return props.BoolProperty(
        name=name, description=help, default=default, options=set(), update=toggled
    )


def _elapsed(view: Any) -> float:
    history = current_owner(view.id_data).orogen.history
    return 100 * min(history.year / history.years, 1)


def _set_elapsed(view: Any, percent: float) -> None:
    history = current_owner(view.id_data).orogen.history
    history.year = round(percent / 100 * history.years)


def _choice(name: str, help: str, entries: dict[str, str], default: str, **more: Any) -> Any:
    items = [
        (key, entries[key], "", number) for key, _, _, number in menu((e, "") for e in entries)
    ]
    return props.EnumProperty(
        name=name, description=help, items=items, default=default, options=set(), **more
    )


class OrogenView(bpy.types.PropertyGroup):
    __annotations__ = {
        "overlay": _choice(
            "Overlay",
            "The field that the viewport shows on the terrain, in Solid shading",
            {NO_OVERLAY: "None", **{field.name: field.title for field in _OVERLAYS}},
            NO_OVERLAY,
            update=_overlay_picked,
        ),
        "live_preview": props.BoolProperty(
            name="Live Preview",
            description="Show a coarse preview in the terrain's place as soon as a setting changes",
            default=True,
            options=set(),
            update=_preview_toggled,
        ),
        "vertices": props.IntProperty(
            name="Vertices",
            description="About how many vertices the chunks of a large terrain have in all",
            default=Detail().vertices,
            min=100_000,
            step=100_000,
            options=set(),
        ),
        "detail_vertices": props.IntProperty(
            name="Most Vertices",
            description="The most vertices that a terrain's Detail Boxes may have in all",
            default=DEFAULT_VERTICES,
            min=1000,
            max=16_000_000,
            step=100_000,
            options=set(),
            update=lambda view, context: BOXES.follow(view.id_data),
        ),
        "plant_limit": props.IntProperty(
            name="Viewport Plants",
            description="The most plants that the viewport draws on a terrain. A render has all",
            default=VIEWPORT_LIMIT,
            min=0,
            step=1000,
            options=set(),
            update=_limit_changed,
        ),
        "nearby_plants": props.BoolProperty(
            name="Nearby Plants in Viewport",
            description="Draw the grass and trees that a render adds around the camera",
            options=set(),
            update=_limit_changed,
        ),
        "guides": _toggle(
            "guides", "Guide Lines", "Draw the borders of regions and the routes of herds"
        ),
        "navigation": _toggle(
            "navigation",
            "Navigation Mesh",
            "Draw where a character can walk, if the world has sites",
        ),
        # The year's own slider spans the longest possible history, which is too coarse for
        # scrubbing.
        "elapsed": props.FloatProperty(
            name="Elapsed",
            description="Set the year as a share of the whole history",
            subtype="PERCENTAGE",
            min=0,
            max=100,
            options=set(),
            get=_elapsed,
            set=_set_elapsed,
        ),
        # The selections in the panels, which they pass to their operators.
        "biome": _choice(
            "Biome", "The row of the table", {e.key: e.label for e in LANDS}, Biome.FOREST.key
        ),
        "species": _choice(
            "Species", "The one to replace", {e: label(e) for e in SPECIES}, "conifer"
        ),
        "prop": _choice(
            "Kind", "The one to replace", {e: role_of(e).title() for e in PROPS}, "building"
        ),
        "shot": props.EnumProperty(name="View", items=menu(VIEWS.items()), options=set()),
        "take": props.IntProperty(**TAKE, options=set()),
        "take_over": props.BoolProperty(**TAKE_OVER, options=set()),
    }
