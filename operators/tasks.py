"""What a worker can be asked to do. Nothing here loads Blender."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from PIL import Image

from ..formats.bases.archive import read_header
from ..formats.bases.keeping import next_world, terrain_world
from ..formats.bases.stored import Land, StoredBase, checksums_of, forget_stored, with_archive
from ..formats.choices import make_world
from ..formats.exports.exporting import write_export
from ..formats.exports.settings import ExportSettings
from ..formats.files import writing_to
from ..formats.worlds.preview import preview_image
from ..generators.core.errors import OrogenError
from ..generators.level.cut_off import cut_off_by_edits
from ..generators.level.edits import Edits
from ..generators.pipeline.box import zoomed
from ..generators.pipeline.cache import Cache
from ..generators.pipeline.notes import world_notes
from ..generators.pipeline.recipe import Recipe
from ..generators.pipeline.remarks import refusals
from ..generators.pipeline.runner import Progress
from ..generators.pipeline.world import World
from ..generators.views.chunks import Detail
from ..generators.views.detail_boxes.layout import lattice_layout
from ..generators.views.detail_boxes.patch import Patch, patch_of
from ..generators.views.detail_boxes.plan import LOW_POLY, DetailBox
from ..generators.views.display import Display, display_of

SEED_PIXELS = 128
# The fraction of the progress bar that is reserved for building the mesh.
_MESH_SHARE = 0.2

# The cache slot for a map so large that it is shown in chunks. None of its stages is cached, so the
# finished world is.
_WHOLE_WORLD = "whole world"


class Task(Protocol):
    """A picklable request to the worker process."""

    def run(self, progress: Progress, cache: Cache) -> Any:
        """Return anything but None."""


class Show(NamedTuple):
    """Generate a world, and prepare it for display in the scene."""

    recipe: Recipe
    alone: bool
    detail: Detail
    # The terrain's base, if its land may be kept.
    stored: StoredBase | None = None
    # Whether Keep This Land is on.
    pinned: bool = False

    def _cache_key(self, base_id: str | None) -> tuple[object, ...]:
        return self.recipe, base_id, checksums_of(self.recipe), self.pinned

    def _world(self, progress: Progress, cache: Cache) -> tuple[World, Land, bool]:
        former = self.stored and self.stored.open(cache)
        if not former:
            forget_stored(cache)
        key = self._cache_key(self.stored.id if self.stored else None)
        if found := cache.find(_WHOLE_WORLD, key):
            return found
        share = 1 - _MESH_SHARE
        return next_world(
            self.recipe, former, lambda s, done: progress(s, share * done), cache, self.pinned
        )

    def run(self, progress: Progress, cache: Cache) -> Display:
        world, land, is_kept = self._world(progress, cache)
        progress("mesh", 1 - _MESH_SHARE)
        display = with_archive(display_of(world, self.alone, self.detail), land)
        if self.detail.splits(world.grid):
            key = self._cache_key(read_header(display.archive)["id"])
            cache.keep(_WHOLE_WORLD, key, (world, land, True))
        notes = *cut_off_by_edits(world), *world_notes(world)
        return replace(display, is_kept=is_kept, notes=notes)


class Preview(NamedTuple):
    """Generate a world from a coarse recipe, for the live preview."""

    recipe: Recipe
    alone: bool
    # The terrain's base, if the recipe alone would give other land.
    stored: StoredBase | None = None

    def run(self, progress: Progress, cache: Cache) -> Display:
        if self.stored:
            world = next_world(self.recipe, self.stored.open(cache), progress, cache)[0]
        else:
            world = make_world(self.recipe, progress, cache=cache, lenient=True)
        display = display_of(
            replace(world, refined_from=None, unedited=None), self.alone, sketchy=True
        )
        return replace(display, notes=tuple(refusals(world)))


class Refine(NamedTuple):
    """Make the patch of fine land for a terrain's Detail Boxes."""

    stored: StoredBase
    boxes: list[DetailBox]
    budget: int
    # The numbers of the terrain's vertices and faces.
    counts: tuple[int, int]

    def run(self, progress: Progress, cache: Cache) -> Patch | Literal[False]:
        """Return False if the base was sent without its archive, and is not in the cache."""
        if not (self.stored.archive or self.stored.cached(cache)):
            return False
        land, resolution = self.stored.open(cache), self.stored.recipe["resolution"]
        if land.base.low_poly:
            raise OrogenError(LOW_POLY)
        if "box" in land.window:
            raise OrogenError("This terrain is itself a box. Press Generate for the whole map.")
        layout = land.layout or lattice_layout(land.base)
        is_known = land.layout or resolution == land.base.recipe["resolution"]
        if not is_known or self.counts != (len(layout.samples), len(layout.corners)):
            raise OrogenError("The terrain's mesh is not as Orogen makes it. Press Generate.")
        grid = zoomed(land.base.period.at(resolution), land.window.get("zoom", 0))
        return patch_of(land.base, grid, layout, self.boxes, self.budget)


class SeedThumbnail(NamedTuple):
    """Draw one seed's thumbnail for the contact sheet."""

    recipe: Recipe

    def run(self, progress: Progress, cache: Cache) -> np.ndarray:
        """Return a square map as RGBA from 0 to 1, with the southern row first."""
        cache.discard(_WHOLE_WORLD)
        world = make_world(self.recipe, progress, cache=cache, lenient=True)
        picture = preview_image(world).convert("RGBA")
        picture.thumbnail((SEED_PIXELS, SEED_PIXELS))
        square = Image.new("RGBA", (SEED_PIXELS, SEED_PIXELS))
        square.paste(picture, [(SEED_PIXELS - side) // 2 for side in picture.size])  # type: ignore[arg-type]
        return np.asarray(square, np.float32)[::-1] / 255


class ExportRequest(NamedTuple):
    """What to export and where, with the user's edits from the scene."""

    settings: ExportSettings
    destination: Path
    edits: Edits


class WriteExport(NamedTuple):
    """Generate a world, and write its export into a staging folder."""

    recipe: Recipe
    order: ExportRequest
    # The staging folder, from which Blender's process moves the files into place.
    folder: Path
    stored: StoredBase | None = None

    def run(self, progress: Progress, cache: Cache) -> list[str]:
        """Return the notes for the user."""
        cache.discard(_WHOLE_WORLD)
        settings, destination, edits = self.order
        world = terrain_world(self.recipe, self.stored, progress, cache, settings.peak_bytes)
        with writing_to(destination):
            return write_export(world, settings, self.folder, destination, edits, progress)
