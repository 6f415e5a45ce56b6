"""Makes a terrain's next world, on its stored land if the new recipe allows."""

from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from ...generators.core.errors import OrogenError
from ...generators.pipeline.assembly import MapsInMemory, assemble, promoted
from ...generators.pipeline.base import keeps_land, same_land, without_edits
from ...generators.pipeline.box import window_of
from ...generators.pipeline.cache import Cache
from ...generators.pipeline.coarsening import coarse_tiles
from ...generators.pipeline.pinning import without_pins
from ...generators.pipeline.recipe import PAINT_KEYS, Recipe
from ...generators.pipeline.runner import Progress
from ...generators.pipeline.world import BASE_RESOLUTION, World
from ...generators.terrain.erosion.sampling import SOLVED_RESOLUTION
from ..choices import make_world
from ..files import user_path
from .repinning import repinned
from .sculpting import with_strokes_of
from .stored import Land, StoredBase, checksums_of

_DENSITY_MASK = "scatter.density_mask"
_WORKED_IN = (
    "Keep This Land is on, and a layer has changed that an earlier Orogen worked into the land."
    " Undo that change, or turn Keep This Land off to make new land."
)


def _land_files(recipe: Recipe) -> dict[str, str]:
    """Return a recipe's files but for those of its materials, which no base depends on."""
    return {key: path for key, path in recipe.files().items() if not key.startswith("materials.")}


def _has_hand_work(recipe: Recipe) -> bool:
    """Tell whether a base has anything placed or painted, which its cells may have blurred."""
    layers = (each for each in recipe.section("layers").layers if not each.mute)
    masks = _land_files(recipe).keys() - {"heightmap"}
    is_painted = masks or any(map(recipe.__getitem__, PAINT_KEYS))
    return bool(is_painted or any(each.handmade or each.mask_paint for each in layers))


def may_keep_land(made: Recipe, recipe: Recipe) -> bool:
    """Tell from the recipes alone whether it is worth opening the stored base."""
    made, recipe = (without_pins(without_edits(each, pinned=True)) for each in (made, recipe))
    files = recipe.files()
    return same_land(
        made.changed({key: files[key] for key in made.files() if key in files}), recipe
    )


def _is_same_file(former: str, path: str, former_sum: str | None, checksum: str | None) -> bool:
    """Compare by contents. Where those are unknown, a file may have moved with the .blend."""
    if former_sum and checksum:
        return former_sum == checksum
    same_name = PureWindowsPath(former).name == PureWindowsPath(path).name
    return former == path or (same_name and not user_path(former).exists())


def _former_checksums(former: Land) -> dict[str, str]:
    """Return the checksums of the files that shaped a base."""
    shaping = {e for key, e in _land_files(former.base.land.recipe).items() if key != _DENSITY_MASK}
    keys = (key for key, path in _land_files(former.base.recipe).items() if path in shaping)
    return {key: former.checksums[key] for key in keys if key in former.checksums}


def _with_files_of(recipe: Recipe, land: Land, checksums: dict[str, str]) -> World:
    """Return the base, whose recipe names the same path as `recipe` only for the same contents."""
    base, files, paths = land.base, recipe.files(), {}
    for key, former in base.recipe.files().items():
        if path := files.get(key):
            is_same = _is_same_file(former, path, land.checksums.get(key), checksums.get(key))
            paths[former] = path if is_same else f"{path}.former"

    def renamed(world: World) -> World:
        own = {key: paths[path] for key, path in world.recipe.files().items() if path in paths}
        recipe = world.recipe.changed(own)
        return world if recipe == world.recipe else replace(world, recipe=recipe)

    return (
        replace(renamed(base), unedited=renamed(base.unedited)) if base.unedited else renamed(base)
    )


def _world_on(
    base: World, recipe: Recipe, progress: Progress | None, cache: Cache, **options: Any
) -> World:
    """Like `make_world`, but a resolution below the base's keeps the land too."""
    if recipe["resolution"] >= base.recipe["resolution"]:
        return make_world(recipe, progress, cache=cache, base=base, lenient=True, **options)
    full = recipe.changed({"resolution": base.recipe["resolution"]})
    pinned = options.get("pinned", False)
    base = make_world(full, progress, cache=cache, base=base, pinned=pinned, lenient=True)
    window = window_of(base.period.at(recipe["resolution"]), None, 0)
    return assemble(base, recipe, window, MapsInMemory(), coarse_tiles)


def terrain_world(
    recipe: Recipe,
    stored: StoredBase | None,
    progress: Progress | None = None,
    cache: Cache | None = None,
    peak_bytes: int = 0,
) -> World:
    """Return the world that a terrain was made as, from `recipe`. With a base, no file is read."""
    if stored is None:
        return make_world(recipe, progress, peak_bytes, cache, lenient=True)
    land = stored.open(cache := cache or Cache())
    options = {"peak_bytes": peak_bytes, "pinned": True, **land.window}
    return _world_on(land.base, recipe, progress, cache, **options)


def next_world(
    recipe: Recipe, former: Land | None, progress: Progress, cache: Cache, pinned: bool = False
) -> tuple[World, Land, bool]:
    """Return the recipe's world and its land, and whether that is the `former` land.

    With `pinned`, neither a higher resolution nor a file that has changed makes new land.
    """
    checksums = checksums_of(recipe)
    if former:
        known = checksums | _former_checksums(former) if pinned else checksums
        base = _with_files_of(recipe, former, known)
        if former.is_legacy and (land := with_strokes_of(recipe, base.land)) is not base.land:
            base = land
        made = base.land.recipe
        if pinned and not same_land(made, wanted := without_edits(recipe, made, pinned)):
            if not same_land(without_pins(made), without_pins(wanted)):
                raise OrogenError(_WORKED_IN)
            is_as_made = known == checksums and not former.is_legacy
            base = repinned(base.land, recipe, is_as_made, progress, cache)
            return *next_world(recipe, Land(base, checksums=known), progress, cache, True)[
                :2
            ], False
        pinned = pinned or former.is_legacy
        finest = min(recipe["resolution"], BASE_RESOLUTION)
        is_finer = finest > made["resolution"]
        # Today's generator gives the same land again, with its own detail and that of hand work.
        has_more = made["resolution"] < SOLVED_RESOLUTION or _has_hand_work(made)
        is_remade = is_finer and has_more and not pinned
        at_least = recipe.changed({"resolution": max(recipe["resolution"], made["resolution"])})
        if keeps_land(base, at_least, pinned) and not is_remade:
            # Sculpting will need a base this fine. Refining it only then would move other land.
            has_edits = without_edits(recipe, made, pinned) != recipe
            if is_finer and (recipe["resolution"] > finest or has_edits):
                base = promoted(base.land, finest)
            world = _world_on(base, recipe, progress, cache, pinned=pinned)
            return world, Land(world.base, former.is_legacy, former.checksums | known), True
    world = make_world(recipe, progress, cache=cache, lenient=True)
    return world, Land(world.base, checksums=checksums), False
