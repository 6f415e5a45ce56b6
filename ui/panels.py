"""The seven main panels in their order, with a subpanel for each section of settings."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import bpy

from ..generators.ecology.biomes.settings import IN_TABLE
from ..generators.pipeline.recipe import SECTIONS, SPECS
from ..scene.edit.sidebar import current_owner, locate, shown_settings
from .biome_panels import BiomeTablePanel, PlantsPanel
from .detail_boxes import DetailPanel
from .entries import (
    SECTION_BY_PANEL,
    AddMaterialMenu,
    AddSpeciesMenu,
    EntryRows,
    draw_entries,
    rules_panel,
)
from .export import draw_export
from .fields import InSidebar, SubPanel, draw_setting, main_id
from .hand_work import HandWorkPanel
from .layers import AddMenu, LayerRows, LayersPanel
from .light import ViewportPanel, draw_shot
from .play import ElapsedPanel, PropsPanel
from .things import ThingRows, draw_things
from .world import PresetMenu, ResolutionMenu, WorldPanel, draw_starting_point


class _Main(NamedTuple):
    # Its few main settings, each with the label that it has out of its section.
    settings: dict[str, str]
    # Sections of settings, and other subpanels.
    parts: tuple[str | type, ...]
    # Draws what comes before its settings.
    head: Callable[[bpy.types.UILayout, bpy.types.Context], None] | None = None


MAIN = {
    "land": _Main(
        {"shape.height_m": "Height", "erosion.strength": "Erosion"},
        (LayersPanel, "shape", "erosion", "canyons", "volcanoes", "dunes", "caves", "mesh"),
        draw_starting_point,
    ),
    "water": _Main(
        {"shape.sea": "Sea", "water.rivers": "Rivers", "water.lakes": "Lakes"},
        ("water", "falls", "coast", "ice"),
    ),
    "surface": _Main(
        {"colour.greenery": "Greenery", "colour.rock": "Rock", "colour.ice_m": "Snow Line"},
        ("colour", "climate", "biomes", BiomeTablePanel, "snow"),
    ),
    "plants": _Main(
        {"biomes.forest": "Forest Cover", "scatter.trees": "Trees"},
        (PlantsPanel, "scatter", "boulders"),
    ),
    "light": _Main({}, (ViewportPanel,), draw_shot),
    "game": _Main(
        {"regions.count": "Regions", "factions.count": "Factions"},
        (
            *("regions", "paths", "sites", "walking", "cells", "resources", "factions"),
            *("history", ElapsedPanel, PropsPanel),
        ),
    ),
    "export": _Main({}, (), draw_export),
}
_TITLES = {
    "water": "Rivers and Lakes",
    "falls": "Waterfalls",
    "ice": "Glaciers",
    "colour": "Colours",
}


def _draw_settings(
    layout: bpy.types.UILayout, context: bpy.types.Context, labels: dict[str, str]
) -> None:
    shown = shown_settings(owner := current_owner(context.scene))
    for key in filter(shown.__contains__, labels):
        draw_setting(layout, *locate(owner, key), SPECS[key], labels[key])


def _main_panel(name: str) -> type:
    def draw(panel: bpy.types.Panel, context: bpy.types.Context) -> None:
        if head := MAIN[name].head:
            head(panel.layout, context)
        _draw_settings(panel.layout.column(align=True), context, MAIN[name].settings)
        draw_things(panel.layout, context, name)
        draw_entries(panel.layout, context, name)

    members = {"bl_label": name.title(), "draw": draw, "bl_idname": main_id(name)}
    members["bl_options"] = set() if name == "land" else {"DEFAULT_CLOSED"}
    return type(main_id(name), (InSidebar, bpy.types.Panel), members)


def _section_panel(section: str, parent: str) -> type:
    """Return the class of one section's subpanel, which hides while none of its settings counts."""
    settings = SECTIONS[section]
    own = (settings.key(name) for name in settings.specs() if name not in IN_TABLE)
    keys = (*("heightmap",) * (section == "shape"), *own)
    labels = {key: "" for key in keys if SPECS[key].kind != "raster"}

    def poll(_: Any, context: bpy.types.Context) -> bool:
        return not shown_settings(current_owner(context.scene)).isdisjoint(labels)

    members = {
        "bl_idname": f"OROGEN_PT_{section}",
        "bl_label": _TITLES.get(section, section.replace("_", " ").title()),
        "bl_parent_id": main_id(parent),
        "poll": classmethod(poll),
        "draw": lambda panel, context: _draw_settings(panel.layout, context, labels),
    }
    return type(f"OROGEN_PT_{section}", (SubPanel, bpy.types.Panel), members)


def _panels() -> Iterator[type]:
    listed = {part for each in MAIN.values() for part in each.parts}
    for name, main in MAIN.items():
        yield _main_panel(name)
        if name in SECTION_BY_PANEL:
            yield rules_panel(name)
        parts: Iterable[str | type] = main.parts
        if name == "land":
            # A section that no main panel lists is taken to shape the land.
            parts = (*parts, *(e for e in SECTIONS if e not in listed), DetailPanel, HandWorkPanel)
        yield from (_section_panel(e, name) if isinstance(e, str) else e for e in parts)


PANELS: list[type] = [PresetMenu, ResolutionMenu, AddMenu, AddSpeciesMenu, AddMaterialMenu]
PANELS += [LayerRows, ThingRows, EntryRows, WorldPanel, *_panels()]
