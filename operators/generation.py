"""One run of Generate: from the sidebar to a recipe, and from its world back into the scene."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import bpy

from ..formats.choices import choose_recipe
from ..generators.core.errors import OrogenError
from ..generators.pipeline.base import with_land_of
from ..generators.pipeline.preview_recipes import PREVIEW_RESOLUTION, preview_recipe, without_plants
from ..generators.pipeline.recipe import PAINT_KEYS, RULE_LISTS, Recipe
from ..generators.pipeline.remarks import refusals
from ..generators.views.costs import check_scene
from ..generators.views.display import Display
from ..scene.builders.base import has_legacy_land
from ..scene.builders.restoring import restore_trees
from ..scene.builders.terrain import (
    detail_for,
    find_terrain,
    show_display,
    stays_alone,
    stored_recipe,
    terrains,
)
from ..scene.data.notes import collected_notes
from ..scene.data.sculpting import grid_of
from ..scene.data.viewport import frame_world
from ..scene.edit.capture import capture_hand_edits, restore_layers
from ..scene.edit.entries import entry_lists
from ..scene.edit.own_work import apply_preset, is_own_work, merge_with_preset
from ..scene.edit.preview_object import show_preview_object
from ..scene.edit.remains import base_or_remains, may_keep
from ..scene.edit.scrubbing import follow_year
from ..scene.edit.sidebar import (
    adopt_terrain,
    current_owner,
    layers_of,
    mark_made_from,
    owner_for,
    preset_of,
    read_setting,
    terrain_layers,
    write_settings,
)
from ..scene.editing import (
    capture_scene_edits,
    current_recipe,
    refresh_shot_and_overlay,
    replace_world,
)
from ..scene.single_user import resolve_owner
from .detailing import BOXES
from .jobs import Job
from .previewing import PREVIEW
from .processes import FULL, QUICK
from .running import Run
from .status import STATUS
from .tasks import Preview, Show

_CAPTURE_STEP = "Keep Hand Edits"
_KEPT = "The land is the stored one"
_HELD = "Keep This Land is on, so what would reshape the land waits"
_REPLACED = (
    "The former land came from an earlier Orogen, so this one differs. Your sculpting, paint and"
    " layers are on it, in their places. Undo brings the former land back"
)


def _captured_edits(scene: bpy.types.Scene) -> object:
    """Return the stored layers and paint, to tell by comparison whether any were captured."""
    owner = current_owner(scene)
    return (
        owner,
        layers_of(owner).read(),
        [read_setting(owner, key) for key in (*PAINT_KEYS, *RULE_LISTS)],
    )


@dataclass
class Generation(Run):
    """The fields are the Generate operator's arguments."""

    preset: str
    heightmap: str
    # The seed and the resolution, if they were given.
    numbers: dict[str, Any]
    new: bool
    renew: bool
    afresh: bool = False
    drop: frozenset[str] = frozenset()
    _coarse: Job | None = None
    _is_framed: bool = False
    _is_done: bool = False
    _is_holding: bool = False

    @property
    def _is_afresh(self) -> bool:
        return bool(self.afresh or self.preset or self.heightmap)

    def _terrain(self, scene: bpy.types.Scene) -> bpy.types.Object | None:
        """Return the terrain that was current at the start, whatever is selected by now."""
        return next(
            (each for each in terrains(scene) if each.session_uid == self._terrain_id), None
        )

    def _begin(self, scene: bpy.types.Scene) -> Recipe:
        self._started, terrain = time.perf_counter(), find_terrain(scene)
        self._terrain_id = terrain and terrain.session_uid
        self._adding = self.new and terrain is not None
        owner = resolve_owner(terrain, scene)
        if terrain and owner.orogen.keep_land and self._is_afresh and not self._adding:
            raise OrogenError("Keep This Land is on. Turn it off to make new land.")
        return self._choose(scene)

    def _choose(self, scene: bpy.types.Scene) -> Recipe:
        """Capture the user's edits, and return the recipe that they and the arguments make."""
        owner, changes = owner_for(self._terrain(scene), scene), dict(self.numbers)
        if self.heightmap:
            changes["heightmap"] = bpy.path.abspath(self.heightmap)
        if self.preset or self.heightmap:
            self._fresh = choose_recipe(self.preset or None, None, changes)
            if self._adding:
                return self._fresh
            capture_scene_edits(owner)
            paint = {key: read_setting(owner, key) or self._fresh[key] for key in PAINT_KEYS}
            layers = merge_with_preset(layers_of(owner), self._fresh["layers"])
            lists = {
                e.section: e.with_preset(self._fresh[e.section]) for e in entry_lists(owner.orogen)
            }
            return self._fresh.changed({**paint, **lists, "layers": layers})
        # Validate the arguments before anything is captured.
        Recipe().changed(changes)
        recipe = current_recipe(owner)
        if self._adding:
            general = [each for each in recipe["layers"] if not is_own_work(each)]
            recipe = recipe.changed({"layers": general, "seed": (recipe["seed"] + 1) % 2**31})
            recipe = recipe.changed(dict.fromkeys(PAINT_KEYS, ""))
            # What was painted for one map has no place on another.
            recipe = recipe.changed(
                {k: [e for e in recipe[k] if not e["paint"]] for k in RULE_LISTS}
            )
        return choose_recipe(None, recipe, changes)

    def _update(self, scene: bpy.types.Scene, display: Display) -> bpy.types.Object:
        """Show the world on the existing terrain, or on the first one, and update the sidebar."""
        if (terrain := self._terrain(scene)) and self.renew:
            restore_trees(scene, terrain)
        terrain = show_display(display, scene, terrain, self.drop)
        mark_made_from(terrain, scene)
        layers = layers_of(owner := owner_for(terrain, scene))
        if self.preset or self.heightmap:
            for each in entry_lists(owner.orogen):
                each.apply_preset(self._fresh[each.section])
            write_settings(owner, display.world.recipe, preset_of(self._fresh))
            apply_preset(layers, self._fresh["layers"])
        else:
            # The user may have edited the sidebar meanwhile, so only the arguments go into it.
            write_settings(owner, self.numbers)
            adopt_terrain(owner)
        restore_layers(replace(layers, terrain=terrain))
        refresh_shot_and_overlay(terrain, scene)
        follow_year(owner, scene)
        return terrain

    def _task(self, scene: bpy.types.Scene, recipe: Recipe) -> Show:
        terrain = None if self._adding else self._terrain(scene)
        pinned = bool(terrain and owner_for(terrain, scene).orogen.keep_land)
        wanted, recipe = recipe, with_land_of(stored_recipe(terrain), recipe) if pinned else recipe
        self._is_holding = recipe != wanted
        check_scene(recipe, detail := detail_for(scene, terrain), FULL.held_bytes())
        stored = None
        if terrain and not self._is_afresh and may_keep(terrain, recipe):
            stored = base_or_remains(terrain_layers(terrain, scene))
        return Show(recipe, stays_alone(scene, terrain), detail, stored, pinned)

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

    def _conclude(self, scene: bpy.types.Scene, display: Display) -> None:
        """Put the finished world into the scene, frame it and report it."""
        PREVIEW.start_afresh()
        former_m, before = (
            self._former_size_m(scene),
            None if self._adding else self._terrain(scene),
        )
        was_legacy = bool(before and has_legacy_land(before))
        with collected_notes() as notes:
            if self._adding:
                terrain = replace_world(display, scene, new=True)
            else:
                terrain = self._update(scene, display)
        self._frame(scene, terrain, former_m)
        BOXES.follow(scene)
        seconds = time.perf_counter() - self._started
        made = f"Made in {seconds:.1f} s: {display.world.summary()}"
        news = _KEPT if display.is_kept else _REPLACED * was_legacy
        news = _HELD if self._is_holding else news
        refused = refusals(display.world)
        notes += [each.removesuffix(".") for each in display.notes if each not in refused]
        STATUS.say(". ".join(filter(None, (made, display.world.source, news, *notes))))
        STATUS.warning = " ".join(refused)

    def run_blocking(self, scene: bpy.types.Scene) -> None:
        task = self._task(scene, self._begin(scene))
        self._conclude(scene, task.run(lambda *_: None, FULL.local_cache))

    def start(self, scene: bpy.types.Scene) -> Job:
        before = _captured_edits(scene)
        try:
            task = self._task(scene, self._begin(scene))
        finally:
            # Without a step here, undo would remove the new layer but leave the mesh marked as
            # captured, which would lose the edit.
            if _captured_edits(scene) != before:
                bpy.ops.ed.undo_push(message=_CAPTURE_STEP)
        job = Job(task)
        if task.recipe["resolution"] > 1.5 * PREVIEW_RESOLUTION and not (
            self._adding or task.stored
        ):
            # The preview is optional, so go on if its process cannot be started.
            with suppress(OrogenError):
                sketch = without_plants(preview_recipe(task.recipe))
                self._coarse = Job(Preview(sketch, task.alone), QUICK)
        return job

    def _show_coarse(self, scene: bpy.types.Scene, coarse: Job) -> None:
        # Ignore errors here: the full run reports them.
        with suppress(OrogenError):
            if (display := coarse.poll()) is None:
                return
            if bpy.context.scene == scene and bpy.context.mode == "OBJECT":
                shown = show_preview_object(display, bpy.context.view_layer, self._terrain(scene))
                self._frame(scene, shown, self._former_size_m(scene))
        coarse.close()
        self._coarse = None

    def _edited_meanwhile(self, scene: bpy.types.Scene) -> bool:
        """Capture any sculpting or paint from during the run, and return whether there was some."""
        if self._adding or (terrain := self._terrain(scene)) is None:
            return False
        return capture_hand_edits(layers_of(resolve_owner(terrain, scene)))

    def advance(self, scene: bpy.types.Scene) -> bool:
        if (display := self.job.poll()) is None:
            if self._coarse:
                self._show_coarse(scene, self._coarse)
            return False
        if self._edited_meanwhile(scene):
            bpy.ops.ed.undo_push(message=_CAPTURE_STEP)
            self.job.close()
            self.job = Job(self._task(scene, self._choose(scene)))
            return False
        self._conclude(scene, display)
        bpy.ops.ed.undo_push(message="Generate Terrain")
        self._is_done = True
        return True

    def close(self) -> None:
        super().close()
        if self._coarse:
            self._coarse.close()
        PREVIEW.dismiss()
        # Settings may have changed in the meantime.
        PREVIEW.schedule_check(quietly=not self._is_done)
