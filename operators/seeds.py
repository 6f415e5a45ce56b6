"""The buttons that choose a seed: at random, or from a contact sheet of thumbnails."""

import random
from typing import Any

import bpy
import bpy.utils.previews
import numpy as np
from bpy.props import IntProperty

from ..generators.pipeline.preview_recipes import thumbnail_recipe
from ..generators.pipeline.recipe import SPECS
from ..scene.data.viewport import redraw_sidebars
from ..scene.edit.pending import HandEdits, pending_recipe
from ..scene.edit.sidebar import Owner, current_owner
from .arguments import SKIP_SAVE
from .error_reporting import SidebarOperator
from .jobs import Job
from .previewing import PREVIEW
from .processes import FULL
from .running import Run, WorkerOperator
from .status import STATUS
from .tasks import SeedThumbnail

SHEET_SEEDS = 9
# Keeps random seeds short enough to read out or type.
_MAX_RANDOM_SEED = 99_999


class SeedThumbnails:
    """The contact sheet's pictures. They are preview icons, so neither saved nor undone."""

    def __init__(self) -> None:
        self._pictures: Any = None

    @property
    def icons(self) -> dict[int, int]:
        """Return the icon id of each seed."""
        return {int(seed): each.icon_id for seed, each in (self._pictures or {}).items()}

    def add(self, seed: int, rgba: np.ndarray) -> None:
        if self._pictures is None:
            self._pictures = bpy.utils.previews.new()
        picture = self._pictures.new(str(seed))
        picture.image_size = rgba.shape[:2]
        picture.image_pixels_float.foreach_set(rgba.ravel())

    def clear(self) -> None:
        if self._pictures is not None:
            bpy.utils.previews.remove(self._pictures)
        self._pictures = None


SHEET = SeedThumbnails()


class PickSeed(SidebarOperator, bpy.types.Operator):
    """Take another seed by chance"""

    bl_idname = "orogen.pick_seed"
    bl_label = "Pick Seed"
    __annotations__ = {"seed": IntProperty(name="Seed", min=0, **SKIP_SAVE)}

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return "Take this seed" if properties.is_property_set("seed") else ""

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        if self.properties.is_property_set("seed"):
            owner.orogen.seed = self.seed
        else:
            step = random.randint(1, _MAX_RANDOM_SEED)
            owner.orogen.seed = (owner.orogen.seed + step) % (_MAX_RANDOM_SEED + 1)


class ContactSheetRun(Run):
    """Draws a small map of each of the next seeds, one job after another."""

    def _begin(self, scene: bpy.types.Scene) -> None:
        self._recipe = pending_recipe(current_owner(scene), HandEdits())
        first = [self._recipe["seed"] - 1, *SHEET.icons][-1] + 1
        count = int(SPECS["seed"].high) + 1
        self._seeds = [(first + each) % count for each in range(SHEET_SEEDS)]
        SHEET.clear()

    def _task(self) -> SeedThumbnail:
        return SeedThumbnail(thumbnail_recipe(self._recipe, self._seeds[0]))

    def run_blocking(self, scene: bpy.types.Scene) -> None:
        self._begin(scene)
        while self._seeds:
            picture = self._task().run(lambda *_: None, FULL.local_cache)
            SHEET.add(self._seeds.pop(0), picture)

    def start(self, scene: bpy.types.Scene) -> Job:
        self._begin(scene)
        return Job(self._task())

    def progress(self) -> tuple[str, float]:
        return f"Seed {self._seeds[0]}", 1 - (len(self._seeds) - self.job.done) / SHEET_SEEDS

    def advance(self, scene: bpy.types.Scene) -> bool:
        if (picture := self.job.poll()) is None:
            return False
        SHEET.add(self._seeds.pop(0), picture)
        if not self._seeds:
            STATUS.say("")
            return True
        self.job.close()
        self.job = Job(self._task())
        return False

    def close(self) -> None:
        super().close()
        # A seed may have been picked before the last picture came.
        PREVIEW.schedule_check()


class ContactSheet(WorkerOperator, bpy.types.Operator):
    """Picture the next nine seeds with these settings, to pick one by eye"""

    bl_idname = "orogen.contact_sheet"
    bl_label = "Contact Sheet"

    def new_run(self) -> ContactSheetRun:
        return ContactSheetRun()


class CloseSheet(bpy.types.Operator):
    """Put the contact sheet away"""

    bl_idname = "orogen.close_contact_sheet"
    bl_label = "Close"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        SHEET.clear()
        redraw_sidebars()
        return {"FINISHED"}
