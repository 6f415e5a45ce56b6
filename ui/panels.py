"""The panels in their order, with one for each section of settings."""

from functools import partial

import bpy

from ..generators.core.settings import Settings
from ..generators.ecology.biomes.settings import IN_TABLE
from ..generators.pipeline.recipe import SECTIONS, SPECS
from ..scene.edit.sidebar import current_owner, locate, read_setting
from .biome_panels import BiomeTablePanel, PlantsPanel, ViewPanel
from .detail_boxes import DetailPanel
from .export import ExportPanel
from .fields import AmongStages, InSidebar, draw_setting
from .layers import AddMenu, LayerRows, LayersPanel
from .play import ElapsedPanel, PropsPanel
from .world import PresetMenu, ResolutionMenu, WorldPanel


class StagesPanel(InSidebar, bpy.types.Panel):
    bl_idname = AmongStages.bl_parent_id
    bl_label = "Stages"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.orogen_view, "live_preview")


def _stage_panel(settings: type[Settings], *first: str) -> type:
    """Return a panel class for one section of settings, with the keys `first` above its own."""
    keys = [*first, *(settings.key(name) for name in settings.specs() if name not in IN_TABLE)]

    def draw(panel: bpy.types.Panel, context: bpy.types.Context) -> None:
        owner = current_owner(context.scene)
        for key in keys:
            if SPECS[key].kind != "raster" and SPECS[key].matters(partial(read_setting, owner)):
                draw_setting(panel.layout, *locate(owner, key), SPECS[key])

    members = {"bl_label": settings.section.replace("_", " ").title(), "draw": draw}
    return type(f"OROGEN_PT_{settings.section}", (AmongStages, bpy.types.Panel), members)


_SHAPE, *_LATER = SECTIONS.values()
PANELS: list[type] = [PresetMenu, ResolutionMenu, AddMenu, LayerRows, WorldPanel, StagesPanel]
PANELS += [_stage_panel(_SHAPE, "heightmap"), LayersPanel, *map(_stage_panel, _LATER)]
PANELS += [
    BiomeTablePanel,
    PlantsPanel,
    PropsPanel,
    ElapsedPanel,
    DetailPanel,
    ViewPanel,
    ExportPanel,
]
