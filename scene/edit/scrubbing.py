"""Applies the year slider without generating, since a world holds its whole history."""

from contextlib import suppress

import bpy

from ...generators.core.errors import OrogenError
from ..builders.play.showing import show_year
from ..builders.terrain import store_recipe, stored_recipe, terrains
from .sidebar import Owner, is_foreign, owner_for, read_setting

YEAR_KEY = "history.year"


def follow_year(owner: Owner, scene: bpy.types.Scene) -> None:
    """Show the owner's year on every terrain that uses its settings."""
    year = read_setting(owner, YEAR_KEY)
    for terrain in terrains(scene):
        if owner_for(terrain, scene) != owner or (owner == scene and is_foreign(terrain, scene)):
            continue
        # A slider cannot report a broken recipe. Generate and Export will.
        with suppress(OrogenError):
            if (recipe := stored_recipe(terrain))[YEAR_KEY] != year:
                store_recipe(terrain, recipe.changed({YEAR_KEY: year}))
                show_year(scene, terrain, min(year, recipe["history.years"]))
