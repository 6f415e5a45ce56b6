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
from ..pipeline.remarks import remark_arrays, title_of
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
from ..terrain.layers.things import CannotPlace, Thing
from .area import Area
from .caves import with_caves_in_edits
from .courses import courses_of, river_arrays
from .draft import Change, Draft
from .features import has_features, with_features_following
from .ground import change_of
from .paint import painted
from .plants import abundance_table
from .rows import Rows, tables_of
from .snow import SNOW_MAPS
from .strokes import strokes_of
from .surface import Climate
from .things.builders import BUILDERS
from .things.village import harm_to_houses
from .worksite import Worksite

_CACHE_SLOT = "edits"
# A brush moves the corners of the facets that it touches, and those the facets around them. That
# reaches this many times a facet's usual width.
_FACET_REACH = 4.4


class _Laid(NamedTuple):
    """A layer's changes, the areas that it has read, and the earlier changes in those."""

    changes: list[Change]
    read: list[Area]
    under: list[Change]
    # Of a placed thing: its rows, its builder's warnings, and why it was left out if it was.
    rows: Rows | None = None
    notes: tuple[str, ...] = ()
    refusal: str = ""

    def onto(self, draft: Draft) -> Draft | None:
        """Return a draft with these changes, or None if they do not hold for it."""
        if self.under != _changes_in(self.read, draft):
            return None
        draft = reduce(Draft.changed, self.changes, draft)
        return draft.with_rows(self.rows) if self.rows else draft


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
        for name in ("path", "base.earthworks"):
            sources.setdefault(name, np.broadcast_to(np.float32(0), grid.shape))
        maps = {name: Patched(grid, each) for name, each in sources.items()}
        rivers, vertices = courses_of(base.arrays), base.arrays["mesh.vertices"]
        draft = Draft(maps, base.scatter, rivers, vertices, tables_of(base.arrays))
        self._extra_m = base.low_poly * _FACET_REACH * grid.size_m / base.recipe["mesh.detail"]
        self._climate, self._start = painted(Climate(context), draft, recipe, files)

    def _build(self, thing: Thing, start: Draft) -> tuple[_Laid, Draft]:
        site = Worksite(thing, self._base, start, self._climate, self._geology, self._extra_m)
        try:
            BUILDERS[thing.kind](thing, site)
        except CannotPlace as error:
            return _Laid([], site.read, _changes_in(site.read, start), refusal=str(error)), start
        changes, rows = list(site.draft.changes[len(start.changes) :]), site.added_rows()
        read = [*site.read, *(each.area for each in changes)]
        draft = replace(site.draft, tables=start.tables)
        laid = _Laid(changes, read, _changes_in(read, start), rows, tuple(site.notes))
        return laid, (rows and draft.with_rows(rows)) or draft

    def _lay(self, layer: Layer, draft: Draft, files: Arrays) -> tuple[_Laid, Draft]:
        base, start = self._base, draft
        if (laid := self._laid.get(layer)) and (reused := laid.onto(draft)):
            return laid, reused
        if isinstance(layer, Thing):
            return self._build(layer, draft)
        heights, seed = draft.maps["height"], seed_of(LATE_LAYERS, base.recipe)
        grid = heights.grid
        height = grid.wrap.open(heights.closed()) if heights.pieces else heights.source
        applied = apply_layer(layer, grid, height, seed, files)
        for stroke in strokes_of(layer, applied, height, start, self._extra_m) if applied else ():
            draft = draft.changed(change_of(stroke, draft, self._climate, self._geology))
        changes = list(draft.changes[len(start.changes) :])
        read = [*_read_by(layer, applied, grid), *(each.area for each in changes)]
        return _Laid(changes, read, _changes_in(read, start)), draft

    def draft(
        self, layers: dict[int, Layer], files: Arrays, progress: Progress | None
    ) -> tuple[Draft, Arrays]:
        """Lay layers, by their indices in the stack. Return the draft and the builders' remarks."""
        draft, kept, refusals, notes = self._start, {}, [], []
        built: dict[str, Arrays] = {}
        for done, (number, layer) in enumerate(layers.items()):
            if progress:
                progress("Edits", done / len(layers))
            laid, draft = self._lay(nameless := replace(layer, name=""), draft, files)
            kept[nameless], title = laid, title_of(layer, number)
            refusals += [f"{title} cannot be placed. {laid.refusal}"] * bool(laid.refusal)
            notes += [f"{title}: {each}" for each in laid.notes]
            if laid.rows:
                built[title] = laid.rows.tables
        for title, rows in built.items():
            harm = harm_to_houses(rows, draft, self._climate.context.facets)
            notes += [f"{title}: {each}" for each in harm]
        self._laid = kept
        return draft, remark_arrays(refusals, notes)

    def world(self, draft: Draft, remarks: Arrays, recipe: Recipe, files: Arrays) -> World:
        base, context = self._base, self._climate.context
        if not draft.changes:
            arrays = {**base.arrays, **remarks} if remarks else base.arrays
            return replace(base, recipe=recipe, arrays=arrays, unedited=base)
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
        others |= remarks
        if draft.rows:
            others |= draft.tables
            maps["path"] = draft.maps["path"]
        if any(each.splices for each in draft.changes):
            others |= river_arrays(draft.rivers, context.grid)
        table = base.arrays["abundance.table"]
        grows = [any(np.any(e.maps.get(f"abundance.{n}", 0)) for e in draft.changes) for n in SOWN]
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
        is_same = "height" not in maps and not draft.rows
        if is_same or not (has_features(world) or has_cave_layers(recipe)):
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
    """Return a base with the recipe's paint and local edits. `files` is the group `file`.

    A thing that cannot be placed is left out, and pipeline/remarks.py tells why.
    """
    contents = {name: content_key(values) for name, values in files.items()}
    key = base, [recipe[each] for each in PAINT_KEYS], contents
    editor = (cache and cache.find(_CACHE_SLOT, key)) or _Editor(base, recipe, files)
    if cache:
        cache.keep(_CACHE_SLOT, key, editor)
    stack = recipe.section("layers").layers
    layers = {number: stack[number] for number in edit_numbers(recipe, base.recipe)}
    acting = {number: each for number, each in layers.items() if not each.mute and each.weight}
    draft, remarks = editor.draft(acting, files, progress)
    return editor.world(draft, remarks, recipe, files)
