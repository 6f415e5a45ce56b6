"""The Generate button. A click runs in the worker; a script gets its world before it returns."""

import time
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ..formats.choices import choose_recipe, make_world
from ..generators.errors import OrogenError
from ..generators.recipe import PAINT_KEYS, SPECS, Recipe
from ..generators.world import World
from ..scene.capture import restore, take_hand_edits
from ..scene.editing import catch_up, current_recipe, follow_new_land, replace_world
from ..scene.independence import settled_owner
from ..scene.own_work import is_own_work, over_preset, take_preset
from ..scene.play.scrubbing import follow_year
from ..scene.renewal import retire_outdated_looks
from ..scene.sidebar import (
    adopt_terrain,
    claim,
    layers_of,
    owner_for,
    preset_of,
    read_setting,
    write_settings,
)
from ..scene.terrain import find_terrain, show_world, terrains
from ..scene.viewport import frame_world
from .arguments import FRESH
from .jobs import Job
from .refusal import refuse
from .running import WorkerOperator
from .status import STATUS

_NEW_HELP = "Add another terrain beside the others, with settings of its own"
_RENEW_HELP = "Generate, and swap an earlier release's materials and plant modifiers for new ones"


def _described(key: str) -> dict[str, Any]:
    return {"name": SPECS[key].label, "description": SPECS[key].help, **FRESH}


class Generate(WorkerOperator, bpy.types.Operator):
    """Make the world that these settings describe, in place of the current terrain"""

    bl_idname = "orogen.generate"
    bl_label = "Generate Terrain"
    bl_options = {"UNDO"}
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
        self._adding = self.new and terrain is not None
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

    def _update(self, scene: bpy.types.Scene, world: World) -> bpy.types.Object:
        if (terrain := self._terrain(scene)) and self.renew:
            retire_outdated_looks(terrain)
        terrain = show_world(world, scene, terrain)
        claim(terrain, scene)
        layers = layers_of(owner := owner_for(terrain, scene))
        if self.preset or self.heightmap:
            write_settings(owner, world.recipe, preset_of(self._fresh))
            take_preset(layers, self._fresh["layers"])
        else:
            # The user may have edited the sidebar meanwhile, so only the arguments go into it.
            write_settings(owner, self._given_numbers())
            adopt_terrain(owner)
        restore(replace(layers, terrain=terrain))
        follow_new_land(terrain, scene)
        follow_year(owner, scene)
        return terrain

    def conclude(
        self, context: bpy.types.Context, scene: bpy.types.Scene, world: World
    ) -> set[str]:
        before = None if self._adding else self._terrain(scene)
        size_before = max(before.dimensions) if before else 0
        terrain = replace_world(world, scene, True) if self._adding else self._update(scene, world)
        similar = size_before / 2 < world.grid.size_m * max(terrain.scale) < size_before * 2
        if not similar and context.screen and context.scene == scene:
            frame_world(context.screen, terrain, world)
        STATUS.say(f"Made in {time.perf_counter() - self._started:.1f} s: {world.summary()}")
        return {"FINISHED"}

    def _edited_meanwhile(self, scene: bpy.types.Scene) -> bool:
        if self._adding or (terrain := self._terrain(scene)) is None:
            return False
        return take_hand_edits(layers_of(settled_owner(terrain, scene)))

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            world = make_world(self._begin(context.scene), use="scene")
        except (OrogenError, MemoryError) as error:
            return refuse(self, error)
        return self.conclude(context, context.scene, world)

    def start(self, scene: bpy.types.Scene) -> Job:
        return Job(self._begin(scene))

    def collect(self, scene: bpy.types.Scene) -> World | None:
        world = self._job.poll()
        if world is None or not self._edited_meanwhile(scene):
            return world
        self._job.close()
        self._job = Job(self._choose(scene))
        return None
