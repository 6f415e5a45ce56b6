"""The base: the whole map as the stages make it, from which all finer land is refined."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.elevation import Elevation
from ..core.packing import unpack
from ..core.stage import Arrays
from ..ecology.biomes.stage import BIOME_TINTS
from ..terrain.layers.layer import Layer
from ..terrain.layers.pin import Pin
from ..terrain.layers.surfaces import Image, Sculpt
from .pinning import without_pins
from .recipe import LISTS, PAINT_KEYS, Recipe
from .stages import STAGES
from .world import BASE_RESOLUTION, World

_LAND_STAGES = STAGES[: STAGES.index(BIOME_TINTS)]
# Early stages read a few of these, but no height, river or site is moved for them.
_SURFACE_SECTIONS = ("colour", "scatter")


def file_resolution(elevation: Elevation | None, masks: Arrays) -> int:
    """Return the resolution of the finest heightmap or image layer, or 0 if there is none."""
    images = [max(each.shape) for key, each in masks.items() if key.startswith("layers.image:")]
    return max([elevation.resolution if elevation else 0, *images])


def sculpted_resolution(recipe: Recipe) -> int:
    """Return the resolution of the finest sculpting, or 0 if there is none."""
    layers = (each for each in recipe.section("layers").layers if not each.mute)
    return max([0, *(max(unpack(e.heights).shape) for e in layers if isinstance(e, Sculpt))])


def base_resolution(recipe: Recipe, finest: int) -> int:
    """Return the resolution at which the stages run. The user's heights have up to `finest`."""
    if recipe["resolution"] <= BASE_RESOLUTION:
        return recipe["resolution"]
    return min(recipe["resolution"], max(BASE_RESOLUTION, finest))


def _holds_all_heights(base: World) -> bool:
    """Tell whether a base is known to be as fine as all the heights that the user gave it."""
    recipe, of_files = base.recipe, base.file_resolution
    has_image = any(isinstance(e, Image) and not e.mute for e in recipe.section("layers").layers)
    if of_files is None and (recipe["heightmap"] or has_image):
        return False
    return max(of_files or 0, sculpted_resolution(recipe)) <= recipe["resolution"]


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


def _nameless(layer: Layer) -> Layer:
    return replace(layer, name="")


def edit_numbers(recipe: Recipe, land: Recipe | None) -> list[int]:
    """Return the indices of the layers that are to be laid on a base with the recipe `land`.

    A base from an earlier release has its edits worked into it, so those are left out.
    """
    own = [_nameless(each) for each in land.section("layers").layers] if land else []
    found = []
    for number, layer in enumerate(recipe.section("layers").layers):
        if _nameless(layer) in own:
            own.remove(_nameless(layer))
        elif layer.is_edit:
            found.append(number)
    return found


def without_edits(recipe: Recipe, land: Recipe | None = None, pinned: bool = False) -> Recipe:
    """Return the recipe of the base under a recipe's local edits, paint, species and materials.

    `land` is the recipe of a base that is to be kept. With `biomes.shaping`, painted biomes shape
    the base, unless that is `pinned`.
    """
    edits, layers = edit_numbers(recipe, land), enumerate(recipe.section("layers").layers)
    shaping = () if pinned or not recipe["biomes.shaping"] else ("biomes.paint",)
    paint = {key: land[key] if land else "" for key in PAINT_KEYS if key not in shaping}
    return recipe.with_layers(each for n, each in layers if n not in edits).changed(
        paint | {"species": (), "materials": ()}
    )


def keeps_land(world: World, recipe: Recipe, pinned: bool = False) -> bool:
    """Tell whether a recipe's world can be made from the base of `world`.

    It can if the recipe changes only local edits and the surface, such as colours and plants. A
    higher resolution refines the base, unless the user's files have more detail to give.
    """
    land = world.land
    rise = recipe["resolution"] - land.recipe["resolution"]
    fits = rise == 0 or (rise > 0 and (pinned or _holds_all_heights(land)))
    return fits and same_land(land.recipe, without_edits(recipe, land.recipe, pinned))


def _held_edits(made: Sequence[Layer], wanted: Sequence[Layer]) -> Iterator[Layer]:
    """Yield the wanted edits. A layer that is to join the base, or to leave it, stays as made.

    Layers are told apart by their kinds and seeds.
    """
    left = list(made)

    def take(layer: Layer, is_edit: bool) -> Layer | None:
        same = (e for e in left if (e.kind, e.seed, e.is_edit) == (layer.kind, layer.seed, is_edit))
        if found := next(same, None):
            left.remove(found)
        return found

    are_known = [take(each, each.is_edit) is not None for each in wanted]
    for layer, is_known in zip(wanted, are_known, strict=True):
        if (held := (not is_known and take(layer, not layer.is_edit)) or layer).is_edit:
            yield held


def with_land_of(made: Recipe, recipe: Recipe) -> Recipe:
    """Return `recipe`, with every setting and layer that would move the base as `made` has it."""
    changes = recipe.differences(made)
    moving = (
        key
        for key in changes.keys() - {*LISTS, *PAINT_KEYS}
        if not same_land(made, made.changed({key: changes[key]}))
    )
    recipe = recipe.changed({key: made[key] for key in moving})
    if same_land(*(without_pins(without_edits(each, pinned=True)) for each in (made, recipe))):
        return recipe
    own, wanted = (each.section("layers").layers for each in (without_pins(made), recipe))
    pins = (each for each in wanted if isinstance(each, Pin))
    return recipe.with_layers(
        [*(e for e in own if not e.is_edit), *_held_edits(own, wanted), *pins]
    )
