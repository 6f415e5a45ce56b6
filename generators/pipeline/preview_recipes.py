"""Cheaper versions of a recipe, for previews and thumbnails."""

from ..core.grid import COARSE_RESOLUTION
from .base import without_edits
from .recipe import RULE_LISTS, Recipe

# The valleys are solved at this resolution, so a preview has the same ones as the full world.
PREVIEW_RESOLUTION = COARSE_RESOLUTION
_THUMBNAIL_RESOLUTION = 129
# Settings in these sections never change the terrain's heights.
_SURFACE_SECTIONS = ("biomes.", "boulders.", "colour.", "scatter.", *RULE_LISTS)


def _cave_layers(recipe: Recipe) -> list[object]:
    return [each for each in recipe["layers"] if each["kind"] == "caves"]


def _without_caves(recipe: Recipe) -> Recipe:
    layers = [{**e, "mute": True} if e["kind"] == "caves" else e for e in recipe["layers"]]
    return recipe.changed({"caves.whole": False, "caves.zones": 0, "layers": layers})


def preview_recipe(recipe: Recipe, made: Recipe | None = None) -> Recipe:
    """Return the recipe at the preview's resolution.

    Carving is slow, so caves are kept only if their settings differ from those of `made`, the
    recipe that was last generated.
    """
    small = recipe.changed({"resolution": min(recipe["resolution"], PREVIEW_RESOLUTION)})
    if made and (
        recipe.section("caves") != made.section("caves")
        or _cave_layers(recipe) != _cave_layers(made)
    ):
        return small
    return _without_caves(small)


def without_plants(recipe: Recipe) -> Recipe:
    return recipe.changed({"scatter.limit": 0})


def may_move_land(recipe: Recipe, former: Recipe) -> bool:
    """Tell whether the change from `former` to `recipe` can change the base's heights."""
    changes = without_edits(recipe).differences(without_edits(former))
    return not all(key.startswith(_SURFACE_SECTIONS) for key in changes)


def thumbnail_recipe(recipe: Recipe, seed: int) -> Recipe:
    """Return the recipe for a thumbnail of one seed, seen from above."""
    small = recipe.changed({"seed": seed, "resolution": _THUMBNAIL_RESOLUTION})
    return without_plants(_without_caves(small))
