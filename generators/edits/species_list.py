"""Applies the recipe's list `species` to a base, after all of its local edits.

Each entry is sown on the unedited land, and then again wherever edits have changed what it reads.
No entry sees another, and the base keeps Orogen's own plants in `unedited`.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..algorithms.planar.distances import distance_transform
from ..core.filtering import maximum_filter_3x3
from ..core.stage import Arrays
from ..ecology.rules import reach_m, stored_mask
from ..ecology.scatter.entries import SpeciesEntry
from ..ecology.scatter.listed import habitat_giver, mask_name
from ..pipeline.cache import Cache
from ..pipeline.edited import EditedArrays
from ..pipeline.recipe import Recipe
from ..pipeline.world import World
from ..schema.caves import HOLES, VERTICES
from ..schema.paths import distance_to_paths
from ..schema.species import SOWN
from .sowing import Plot, Sower, Sown

_CACHE_SLOT = "species list"
# The maps under a plant's foot, and the others that any entry reads.
_GROUND = "height", "water_level"
_MAPS: tuple[str, ...] = "slope", "band", "snow", "lava", "base.density_mask"
_MAPS += "work.clearance", "work.glades", "work.lawn"
_MAPS_OF_RULES = {"forest": "forest", "shade": "forest", "wetness": "moisture", "biomes": "biome"}
# What `base.density_mask` and `work.clearance` are where a base lacks them. Other maps are 0.
_ABSENT = {"base.density_mask": 1, "work.clearance": 1e4}
_READ_GROUPS = "scatter.", "abundance.", "play.", "caves.", "mesh."


def _differs(name: str, land: Plot, edited: Plot) -> np.ndarray:
    before, after = (each.arrays.get(name, _ABSENT.get(name, 0)) for each in (land, edited))
    return np.broadcast_to(before != after, land.world.period.shape)


def _changed_for(entry: SpeciesEntry, land: Plot, edited: Plot) -> np.ndarray:
    """Tell at which samples local edits may have changed an entry's plants."""
    grid, usual = land.world.period, SpeciesEntry()
    found = maximum_filter_3x3(
        np.logical_or(*(_differs(name, land, edited) for name in _GROUND)), grid.wrap
    )
    names = [
        n for rule, n in _MAPS_OF_RULES.items() if getattr(entry, rule) != getattr(usual, rule)
    ]
    names += [] if entry.own_density else [f"abundance.{habitat_giver(entry)}"]
    for name in (*_MAPS, *names):
        found |= _differs(name, land, edited)
    if not _are_same(land.arrays.get(VERTICES), edited.arrays.get(VERTICES)):
        for holes in (each.arrays[HOLES] for each in (land, edited) if HOLES in each.arrays):
            found |= maximum_filter_3x3(grid.wrap.open(np.pad(holes > 0, (0, 1))), grid.wrap)

    def within(reach_m: float, sources: np.ndarray) -> np.ndarray:
        away_m = distance_transform(~sources, grid, edges=False)
        return sources.any() & (away_m <= reach_m + 3 * grid.cell_m)

    # A rule of distance reaches as far from new water, or a new road, as it says.
    if reach := reach_m(entry, "water_distance_m"):
        found |= within(reach, _differs("water_kind", land, edited))
    if reach := reach_m(entry, "road_distance_m"):
        before, after = (distance_to_paths(grid, e.arrays, grid.cell_m) for e in (land, edited))
        found |= within(reach, before != after)
    return found


class _Memo(NamedTuple):
    """The entries that were last sown on a base, each with its mask."""

    plot: Plot
    sown: dict[SpeciesEntry, tuple[np.ndarray | None, Sown]]


def _inputs(world: World) -> tuple[object, dict[str, np.ndarray]]:
    """Return the settings and the arrays that sowing reads."""
    recipe = world.recipe
    settings = replace(recipe.section("scatter"), needles="#000000", leaves="#000000", paint="")
    names = {*_GROUND, *_MAPS, *_MAPS_OF_RULES.values(), "water_kind"}
    arrays = {n: world.arrays[n] for n in world.arrays if n in names or n.startswith(_READ_GROUPS)}
    return (world.period, recipe["seed"], recipe["climate.latitude_degrees"], settings), arrays


def _are_same(one: np.ndarray | None, other: np.ndarray | None) -> bool:
    return one is other or (one is not None and other is not None and np.array_equal(one, other))


def _memo_for(world: World, former: _Memo | None) -> _Memo:
    """Return `former` if it holds for this base too, as after a change of colour."""
    if former:
        (settings, arrays), (former_settings, olds) = map(_inputs, (world, former.plot.world))
        is_same = (settings, arrays.keys()) == (former_settings, olds.keys())
        if is_same and all(_are_same(arrays[name], olds[name]) for name in arrays):
            return former
    return _Memo(Plot(world), {})


def _placing(entry: SpeciesEntry) -> SpeciesEntry:
    """Return an entry without what only changes its looks."""
    return entry.with_value("own_colour", False).with_value("colour", "#000000")


def _recalled(memo: _Memo, entry: SpeciesEntry, mask: np.ndarray | None) -> Sown | None:
    former_mask, sown = memo.sown.get(entry, (None, None))
    return sown if _are_same(mask, former_mask) else None


def with_species(base: World, recipe: Recipe, files: Arrays, cache: Cache | None = None) -> World:
    """Return a base with the recipe's list. `files` holds the masks, as `file.species.SLUG`."""
    grid, land = base.period, base.land
    former_land, former_edited = (cache and cache.find(_CACHE_SLOT, True)) or (None, None)
    on_land = _memo_for(land, former_land)
    on_edits = on_land if base.arrays is land.arrays else _memo_for(base, former_edited)
    if on_edits is not on_land and (on_land is not former_land or former_edited is former_land):
        on_edits = _Memo(on_edits.plot, {})
    kept = _Memo(on_land.plot, {}), _Memo(on_edits.plot, {})
    arrays, table = {}, [base.arrays["abundance.table"]]
    for slug, entry in recipe.section("species").acting.items():
        entry, mask = _placing(entry), None
        if entry.mask:
            arrays[mask_name(slug)] = mask = stored_mask(files[f"file.species.{slug}"], grid)
        sown = _recalled(on_land, entry, mask) or Sower(entry, on_land.plot, mask).everywhere()
        kept[0].sown[entry], sower = (mask, sown), Sower(entry, on_edits.plot, mask)
        if on_edits is not on_land:
            sown = _recalled(on_edits, entry, mask) or sower.again(
                sown, _changed_for(entry, on_land.plot, on_edits.plot)
            )
            kept[1].sown[entry] = mask, sown
        arrays[f"scatter.{slug}"] = sown.rows
        if entry.is_sown or slug in SOWN:
            arrays[f"abundance.{slug}"] = grid.wrap.close(sown.abundance)
        if entry.is_sown:
            table.append(np.array([[sower.peak_per_ha, sown.share * sown.last_rank]], np.float32))
    if cache:
        cache.keep(_CACHE_SLOT, True, kept)
    arrays["abundance.table"] = np.concatenate(table)
    for values in arrays.values():
        values.flags.writeable = False
    if isinstance(edited := base.arrays, EditedArrays):
        maps = {name: each for name, each in edited.maps.items() if name not in arrays}
        merged: Arrays = EditedArrays(land.arrays, maps, {**edited.others, **arrays})
    else:
        merged = {**base.arrays, **arrays}
    return replace(base, recipe=recipe, arrays=merged, unedited=land)
