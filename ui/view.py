"""`scene.orogen_view`: how terrains are shown. None of it is part of a recipe."""

from typing import Any

import bpy
from bpy import props

from ..generators.biomes.kinds import LANDS, Biome
from ..generators.errors import OrogenError
from ..generators.legends import FIELDS
from ..generators.scatter.species import SPECIES, label
from ..operators.looks import TAKE, TAKE_OVER, VIEWS
from ..operators.status import STATUS
from ..scene.overlays import NO_OVERLAY, show_overlay
from ..scene.plants.stands import VIEWPORT_LIMIT, limit_viewport
from ..scene.terrain import leave_editing, terrains
from ..scene.viewport import show_vertex_colours
from .properties import menu


def _overlay_picked(view: Any, context: bpy.types.Context) -> None:
    leave_editing(view.id_data)
    STATUS.say("")
    for terrain in terrains(view.id_data):
        try:
            show_overlay(terrain.data, view.overlay)
        except OrogenError as error:
            STATUS.say(str(error), failed=True)
    if view.overlay != NO_OVERLAY:
        show_vertex_colours(context.screen)


def _limit_changed(view: Any, context: bpy.types.Context) -> None:
    for terrain in terrains(view.id_data):
        limit_viewport(view.id_data, terrain)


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
            {NO_OVERLAY: "None", **{name: text for name, (text, _) in FIELDS.items()}},
            NO_OVERLAY,
            update=_overlay_picked,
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
        # What the panels show and pass to their buttons.
        "biome": _choice(
            "Biome", "The row of the table", {e.key: e.label for e in LANDS}, Biome.FOREST.key
        ),
        "species": _choice(
            "Species", "The one to replace", {e: label(e) for e in SPECIES}, "conifer"
        ),
        "shot": props.EnumProperty(name="View", items=menu(VIEWS.items()), options=set()),
        "take": props.IntProperty(**TAKE, options=set()),
        "take_over": props.BoolProperty(**TAKE_OVER, options=set()),
    }
