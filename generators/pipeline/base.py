"""The base: the whole map as the stages make it, from which all finer land is refined."""

from ..core.elevation import Elevation
from ..core.packing import unpack
from ..core.stage import Arrays
from ..ecology.biomes.stage import BIOME_TINTS
from ..terrain.layers.surfaces import Image, Sculpt
from .recipe import Recipe
from .stages import STAGES
from .world import BASE_RESOLUTION, World

_LAND_STAGES = STAGES[: STAGES.index(BIOME_TINTS)]
# Early stages read a few of these, but no height, river or site is moved for them.
_SURFACE_SECTIONS = ("colour", "scatter")


def file_resolution(elevation: Elevation | None, masks: Arrays) -> int:
    """Return the resolution of the finest heightmap or image layer, or 0 if there is none."""
    images = [max(each.shape) for key, each in masks.items() if key.startswith("layers.image:")]
    return max([elevation.resolution if elevation else 0, *images])


def _sculpted_resolution(recipe: Recipe) -> int:
    layers = (each for each in recipe.section("layers").layers if not each.mute)
    return max([0, *(max(unpack(e.heights).shape) for e in layers if isinstance(e, Sculpt))])


def base_resolution(recipe: Recipe, of_files: int) -> int:
    """Return the resolution at which the stages run, so that none of the user's heights is lost."""
    if recipe["resolution"] <= BASE_RESOLUTION:
        return recipe["resolution"]
    return min(recipe["resolution"], max(BASE_RESOLUTION, of_files, _sculpted_resolution(recipe)))


def _holds_all_heights(base: World) -> bool:
    """Tell whether a base is known to be as fine as all the heights that the user gave it."""
    recipe, of_files = base.recipe, base.file_resolution
    has_image = any(isinstance(e, Image) and not e.mute for e in recipe.section("layers").layers)
    if of_files is None and (recipe["heightmap"] or has_image):
        return False
    return max(of_files or 0, _sculpted_resolution(recipe)) <= recipe["resolution"]


def _land_settings(recipe: Recipe) -> list[object]:
    """Return all that a recipe tells the stages that make the land, but for its resolution."""
    # The shape's settings also say how a heightmap is read, and plan the grid.
    found = [recipe["seed"], recipe["heightmap"], recipe.section("shape")]
    for stage in _LAND_STAGES:
        if stage.switch(recipe):
            own = (e for e in stage.selections if e.section.section not in _SURFACE_SECTIONS)
            found += [repr(recipe.selected(each)) for each in own]
            found.append(stage.id)
    return found


def same_land(one: Recipe, other: Recipe) -> bool:
    """Tell whether two recipes differ in nothing but their surface and their resolution."""
    return _land_settings(one) == _land_settings(other)


def keeps_land(base: World, recipe: Recipe) -> bool:
    """Tell whether a recipe's world can be made from `base`, with the same land and play.

    It can if the recipe changes only the surface, such as colours and plants. A higher resolution
    refines the base, unless the user's own heights have more detail to give.
    """
    base = base.base
    rise = recipe["resolution"] - base.recipe["resolution"]
    fits = rise == 0 or (rise > 0 and _holds_all_heights(base))
    return fits and same_land(base.recipe, recipe)
