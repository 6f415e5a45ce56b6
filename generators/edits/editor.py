"""Lays a recipe's edits on a base one after another, and redoes only those that it must."""

from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..caves.zones import has_cave_layers
from ..core.grid import Grid
from ..core.patched import Patched
from ..core.stage import Arrays
from ..pipeline.base import edit_numbers
from ..pipeline.cache import Cache
from ..pipeline.edited import EditedArrays
from ..pipeline.recipe import PAINT_KEYS, Recipe
from ..pipeline.run import content_key
from ..pipeline.runner import Progress
from ..pipeline.surface import is_map, seed_of
from ..pipeline.tiles.context import context_of
from ..pipeline.world import World
from ..schema.species import SOWN
from ..schema.water import Water
from ..terrain.erosion.stage import EROSION
from ..terrain.geology.rock import Geology
from ..terrain.layers.curves import Ridge
from ..terrain.layers.layer import Layer
from ..terrain.layers.stage import LATE_LAYERS, Applied, apply_layer
from ..terrain.layers.stamps import Placed
from ..terrain.layers.surfaces import Sculpt
from .area import Area
from .caves import with_caves_in_edits
from .courses import courses_of, river_arrays
from .draft import Change, Draft
from .features import has_features, with_features_following
from .ground import change_of
from .paint import painted
from .plants import abundance_table
from .snow import SNOW_MAPS
from .strokes import strokes_of
from .surface import Climate

_CACHE_SLOT = "edits"
# A brush moves the corners of the facets that it touches, and those the facets around them. That
# reaches this many times a facet's usual width.
_FACET_REACH = 4.4


class _Laid(NamedTuple):
    """A layer's changes, the areas that it has read, and the earlier changes in those."""

    changes: list[Change]
    read: list[Area]
    under: list[Change]


def _read_by(layer: Layer, applied: Applied | None, grid: Grid) -> list[Area]:
    """Return the land that a layer's heights depend on, beside that of its own strokes."""
    is_plain = layer.blend in ("add", "subtract") and layer.mask not in ("height", "slope")
    if isinstance(layer, Sculpt) and is_plain:
        return []
    window = np.s_[:, :]
    if applied and isinstance(layer, Placed | Ridge) and layer.blend != "multiply":
        window = applied.patch.window
    rows, columns = (np.arange(n)[own].ravel() for n, own in zip(grid.shape, window, strict=True))
    return [Area.around(grid, rows, columns)]


def _changes_in(areas: list[Area], draft: Draft) -> list[Change]:
    return [each for each in draft.changes if any(map(each.area.overlaps, areas))]


def _sea_level_m(base: World) -> float | None:
    """Return the level of the sea that the base has, or that an edit would let in."""
    if base.sea_level_m is not None or not base.recipe["shape.sea"]:
        return base.sea_level_m
    level_m = base.recipe["shape.sea_level_m"]
    return level_m if base.arrays["height"].min() >= level_m else None


class _Editor:
    """Keeps what was worked out for one base and one paint."""

    def __init__(self, base: World, recipe: Recipe, files: Arrays) -> None:
        context = context_of(base)
        self._base, self._laid = base, dict[Layer, _Laid]()
        grid = replace(context.grid, sea_level_m=_sea_level_m(base))
        self._geology = Geology(recipe.section("erosion"), grid, seed_of(EROSION, recipe))
        sources = {name: each for name, each in context.arrays.items() if is_map(name)}
        sources |= {f"work.abundance.{n}": sources[f"abundance.{n}"] for n in SOWN}
        sources["base.convexity"] = context.broad["work.convexity"]
        sources["work.level"] = np.broadcast_to(False, grid.shape)
        for name in SNOW_MAPS.keys() - sources.keys():
            sources[name] = np.broadcast_to(np.zeros((), SNOW_MAPS[name]), grid.shape)
        maps = {name: Patched(grid, each) for name, each in sources.items()}
        draft = Draft(maps, base.scatter, courses_of(base.arrays), base.arrays["mesh.vertices"])
        self._climate, self._start = painted(Climate(context), draft, recipe, files)

    def _lay(self, layer: Layer, draft: Draft, files: Arrays) -> tuple[_Laid, Draft]:
        base, start = self._base, draft
        laid = self._laid.get(layer)
        if laid and laid.under == _changes_in(laid.read, draft):
            return laid, reduce(Draft.changed, laid.changes, draft)
        heights, seed = draft.maps["height"], seed_of(LATE_LAYERS, base.recipe)
        grid = heights.grid
        height = grid.wrap.open(heights.closed()) if heights.pieces else heights.source
        applied = apply_layer(layer, grid, height, seed, files)
        extra_m = base.low_poly * _FACET_REACH * grid.size_m / base.recipe["mesh.detail"]
        for stroke in strokes_of(layer, applied, height, start, extra_m) if applied else ():
            draft = draft.changed(change_of(stroke, draft, self._climate, self._geology))
        changes = list(draft.changes[len(start.changes) :])
        read = [*_read_by(layer, applied, grid), *(each.area for each in changes)]
        return _Laid(changes, read, _changes_in(read, start)), draft

    def draft(self, layers: list[Layer], files: Arrays, progress: Progress | None) -> Draft:
        draft, kept = self._start, {}
        for number, layer in enumerate(layers):
            if progress:
                progress("Edits", number / len(layers))
            kept[layer], draft = self._lay(layer, draft, files)
        self._laid = kept
        return draft

    def world(self, draft: Draft, recipe: Recipe, files: Arrays) -> World:
        base, context = self._base, self._climate.context
        if not draft.changes:
            return replace(base, recipe=recipe, unedited=base)
        maps = {n: e for n, e in draft.maps.items() if e.pieces and not n.startswith("work.")}
        if "base.woods" not in base.arrays:
            # A base from an earlier release has these only as its context has worked them out.
            maps |= {n: each for n, each in draft.maps.items() if n.startswith("base.")}
        maps["base.convexity"] = draft.maps["base.convexity"]
        others = {f"scatter.{species}": rows for species, rows in draft.plants.items()}
        others |= {
            "mesh.vertices": draft.vertices,
            "base.measures": np.array(context.measures, float),
        }
        if any(each.splices for each in draft.changes):
            others |= river_arrays(draft.rivers, context.grid)
        table = base.arrays["abundance.table"]
        grows = [any(e.maps[f"abundance.{n}"].any() for e in draft.changes) for n in SOWN]
        wanted = abundance_table(recipe.section("scatter"), table)
        others["abundance.table"] = np.where(np.array(grows)[:, None], wanted, table)
        kinds = draft.maps["water_kind"]
        has_sea = base.sea_level_m is not None or (
            any((each.values == Water.SEA).any() for each in kinds.pieces)
            and bool((kinds.closed() == Water.SEA).any())
        )
        world = replace(
            base,
            recipe=recipe,
            grid=replace(base.grid, sea_level_m=kinds.grid.sea_level_m if has_sea else None),
            arrays=EditedArrays(base.arrays, maps, others),
            unedited=base,
        )
        if "height" not in maps or not (has_features(base) or has_cave_layers(recipe)):
            return world
        world = with_caves_in_edits(with_features_following(base, world), files)
        for values in world.arrays.values():
            values.flags.writeable = False
        return world


def edited(
    base: World,
    recipe: Recipe,
    files: Arrays,
    cache: Cache | None = None,
    progress: Progress | None = None,
) -> World:
    """Return a base with the recipe's paint and local edits. `files` is the group `file`."""
    contents = {name: content_key(values) for name, values in files.items()}
    key = base, [recipe[each] for each in PAINT_KEYS], contents
    editor = (cache and cache.find(_CACHE_SLOT, key)) or _Editor(base, recipe, files)
    if cache:
        cache.keep(_CACHE_SLOT, key, editor)
    stack = recipe.section("layers").layers
    layers = (replace(stack[number], name="") for number in edit_numbers(recipe, base.recipe))
    acting = [each for each in layers if not each.mute and each.weight]
    return editor.world(editor.draft(acting, files, progress), recipe, files)
