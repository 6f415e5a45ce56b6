"""The Generate button. A click runs in the worker; a script gets its world before it returns."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ..formats.choices import choose_recipe
from ..generators.costs import check_scene
from ..generators.errors import OrogenError
from ..generators.mesh.display import Display
from ..generators.recipe import PAINT_KEYS, SPECS, Recipe
from ..generators.sketches import PREVIEW_RESOLUTION, sketch_of
from ..scene.capture import restore, take_hand_edits
from ..scene.editing import catch_up, current_recipe, follow_new_land, replace_world
from ..scene.independence import settled_owner
from ..scene.own_work import is_own_work, over_preset, take_preset
from ..scene.play.scrubbing import follow_year
from ..scene.renewal import retire_outdated_looks
from ..scene.sculpting import grid_of
from ..scene.sidebar import (
    adopt_terrain,
    claim,
    current_owner,
    layers_of,
    owner_for,
    preset_of,
    read_setting,
    write_settings,
)
from ..scene.stand_in import show_stand_in
from ..scene.terrain import detail_for, find_terrain, show_display, stays_alone, terrains
from ..scene.viewport import frame_world
from .arguments import FRESH
from .jobs import Job
from .previewing import PREVIEW
from .processes import FULL, QUICK
from .refusal import refuse
from .running import WorkerOperator
from .status import STATUS
from .tasks import Preview, Show

_NEW_HELP = "Add another terrain beside the others, with settings of its own"
_RENEW_HELP = "Generate, and swap an earlier release's materials and plant modifiers for new ones"


def _described(key: str) -> dict[str, Any]:
    return {"name": SPECS[key].label, "description": SPECS[key].help, **FRESH}


def _hand_work(scene: bpy.types.Scene) -> object:
    owner = current_owner(scene)
    return owner, layers_of(owner).read(), [read_setting(owner, key) for key in PAINT_KEYS]


class Generate(WorkerOperator, bpy.types.Operator):
    """Make the world that these settings describe, in place of the current terrain"""

    bl_idname = "orogen.generate"
    bl_label = "Generate Terrain"
    bl_options = {"UNDO"}
    _coarse: Job | None = None
    # Free text and unbounded numbers: Blender would clamp a mistake, where Orogen explains it.
    __annotations__ = {
        "preset": StringProperty(name="Preset", description="Start from this preset", **FRESH),
        "seed": IntProperty(**_described("seed")),
        "resolution": IntProperty(**_described("resolution")),
        "heightmap": StringProperty(**_described("heightmap")),
        "new": BoolProperty(name="New Terrain", description=_NEW_HELP, **FRESH),
        "renew": BoolProperty(name="Renew Looks", description=_RENEW_HELP, **FRESH),
    }

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return _NEW_HELP if properties.new else _RENEW_HELP if properties.renew else ""

    def _given_numbers(self) -> dict[str, Any]:
        given = filter(self.properties.is_property_set, ("seed", "resolution"))
        return {key: getattr(self, key) for key in given}

    def _terrain(self, scene: bpy.types.Scene) -> bpy.types.Object | None:
        """Return the terrain that was current at the start, whatever is selected by now."""
        return next(
            (each for each in terrains(scene) if each.session_uid == self._terrain_id), None
        )

    def _begin(self, scene: bpy.types.Scene) -> Recipe:
        self._started, terrain = time.perf_counter(), find_terrain(scene)
        self._terrain_id = terrain and terrain.session_uid
        self._adding, self._is_framed = self.new and terrain is not None, False
        settled_owner(terrain, scene)
        return self._choose(scene)

    def _choose(self, scene: bpy.types.Scene) -> Recipe:
        owner, changes = owner_for(self._terrain(scene), scene), self._given_numbers()
        if self.heightmap:
            changes["heightmap"] = bpy.path.abspath(self.heightmap)
        if self.preset or self.heightmap:
            self._fresh = choose_recipe(self.preset or None, None, changes)
            if self._adding:
                return self._fresh
            catch_up(owner)
            paint = {key: read_setting(owner, key) or self._fresh[key] for key in PAINT_KEYS}
            layers = over_preset(layers_of(owner), self._fresh["layers"])
            return self._fresh.changed({**paint, "layers": layers})
        # A mistake in the arguments is found before anything is captured.
        Recipe().changed(changes)
        recipe = current_recipe(owner)
        if self._adding:
            general = [each for each in recipe["layers"] if not is_own_work(each)]
            recipe = recipe.changed({"layers": general, "seed": (recipe["seed"] + 1) % 2**31})
            recipe = recipe.changed(dict.fromkeys(PAINT_KEYS, ""))
        return choose_recipe(None, recipe, changes)

    def _update(self, scene: bpy.types.Scene, display: Display) -> bpy.types.Object:
        if (terrain := self._terrain(scene)) and self.renew:
            retire_outdated_looks(terrain)
        terrain = show_display(display, scene, terrain)
        claim(terrain, scene)
        layers = layers_of(owner := owner_for(terrain, scene))
        if self.preset or self.heightmap:
            write_settings(owner, display.world.recipe, preset_of(self._fresh))
            take_preset(layers, self._fresh["layers"])
        else:
            # The user may have edited the sidebar meanwhile, so only the arguments go into it.
            write_settings(owner, self._given_numbers())
            adopt_terrain(owner)
        restore(replace(layers, terrain=terrain))
        follow_new_land(terrain, scene)
        follow_year(owner, scene)
        return terrain

    def _task(self, scene: bpy.types.Scene, recipe: Recipe) -> Show:
        terrain = None if self._adding else self._terrain(scene)
        check_scene(recipe, detail := detail_for(scene, terrain), FULL.held_bytes())
        return Show(recipe, stays_alone(scene, terrain), detail)

    def _frame(self, scene: bpy.types.Scene, shown: bpy.types.Object, former_m: float) -> None:
        """Bring a world into view once, unless it replaces one of about its size."""
        size_m, context = grid_of(shown.data).size_m * max(shown.scale), bpy.context
        is_similar = former_m / 2 < size_m < former_m * 2
        if not (is_similar or self._is_framed) and context.screen and context.scene == scene:
            frame_world(context.screen, shown)
        self._is_framed = True

    def _former_size_m(self, scene: bpy.types.Scene) -> float:
        before = None if self._adding else self._terrain(scene)
        return max(before.dimensions) if before else 0

    def conclude(
        self, context: bpy.types.Context, scene: bpy.types.Scene, display: Display
    ) -> set[str]:
        PREVIEW.start_afresh()
        former_m = self._former_size_m(scene)
        if self._adding:
            terrain = replace_world(display, scene, new=True)
        else:
            terrain = self._update(scene, display)
        self._frame(scene, terrain, former_m)
        seconds = time.perf_counter() - self._started
        STATUS.say(f"Made in {seconds:.1f} s: {display.world.summary()}")
        PREVIEW.nudge()
        return {"FINISHED"}

    def _edited_meanwhile(self, scene: bpy.types.Scene) -> bool:
        if self._adding or (terrain := self._terrain(scene)) is None:
            return False
        return take_hand_edits(layers_of(settled_owner(terrain, scene)))

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            display = self._task(context.scene, self._begin(context.scene)).run(lambda *_: None)
        except (OrogenError, MemoryError) as error:
            return refuse(self, error)
        return self.conclude(context, context.scene, display)

    def start(self, scene: bpy.types.Scene) -> Job:
        before = _hand_work(scene)
        try:
            task = self._task(scene, self._begin(scene))
        finally:
            # Undo would take back only half of what was just stored, which would lose it.
            if _hand_work(scene) != before:
                bpy.ops.ed.undo_push(message="Keep Hand Edits")
        job = Job(task)
        if task.recipe["resolution"] > 1.5 * PREVIEW_RESOLUTION and not self._adding:
            self._coarse = Job(Preview(sketch_of(task.recipe), task.alone), QUICK)
        return job

    def _show_coarse(self, scene: bpy.types.Scene, coarse: Job) -> None:
        # The full run reports any mistake.
        with suppress(OrogenError):
            if (display := coarse.poll()) is None:
                return
            if bpy.context.scene == scene and bpy.context.mode == "OBJECT":
                shown = show_stand_in(display, bpy.context.view_layer, self._terrain(scene))
                self._frame(scene, shown, self._former_size_m(scene))
        coarse.close()
        self._coarse = None

    def collect(self, scene: bpy.types.Scene) -> Display | None:
        if (display := self._job.poll()) is None:
            if self._coarse:
                self._show_coarse(scene, self._coarse)
            return None
        if not self._edited_meanwhile(scene):
            return display
        self._job.close()
        self._job = Job(self._task(scene, self._choose(scene)))
        bpy.ops.ed.undo_push(message="Keep Hand Edits")
        return None

    def cancel(self, context: bpy.types.Context) -> None:
        super().cancel(context)
        if self._coarse:
            self._coarse.close()
        PREVIEW.dismiss()
